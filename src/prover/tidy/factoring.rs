//! Factors and greatest common divisors of polynomials.

use num_traits::Zero;

use super::{Product, exact_quotient, primitive};
use crate::kernel::number::{Scalar, Sum, SymbolicTerm};
use crate::kernel::term::Term;

/// Candidates for each coefficient of a linear factor.
const MAX_DIVISORS: usize = 256;

/// A bounded search for factors of polynomials in symbols.
pub(super) struct Search {
    pub work: u64,
}

impl Search {
    fn spend(&mut self, steps: u64) -> Option<()> {
        self.work = self.work.saturating_sub(steps + 16);
        (self.work > 0).then_some(())
    }

    /// Multiplies the product by a power of the polynomial, in as many factors as can be found.
    pub(super) fn factor(&mut self, polynomial: &Scalar, power: u32, product: &mut Product) -> Option<()> {
        let terms = polynomial.terms()?;
        let mut rest = polynomial.clone();
        for (symbol, _) in &terms.first()?.1 {
            let power_in = |term: &SymbolicTerm| term.1.iter().find(|x| x.0 == *symbol).map_or(0, |x| x.1);
            if let Some(least) = terms.iter().map(power_in).min().filter(|least| *least > 0) {
                let symbol = Scalar::symbol(symbol.clone());
                rest = exact_quotient(&rest, &symbol.power(least.into()).ok()?)?;
                product.insert(&symbol, least.checked_mul(power)?)?;
            }
        }
        let Some((divisor, cofactor)) =
            self.divisor(&rest).and_then(|d| Some((exact_quotient(&rest, &d)?, d)))
        else {
            return product.insert(&rest, power);
        };
        self.factor(&divisor, power, product)?;
        self.factor(&cofactor, power, product)
    }

    /// A divisor that is neither a constant nor a multiple of the polynomial.
    fn divisor(&mut self, polynomial: &Scalar) -> Option<Scalar> {
        let polynomial = &primitive(polynomial)?.1;
        let views = polynomial.symbols().into_iter().map(|symbol| {
            self.spend(polynomial.cost())?;
            Some((polynomial.coefficients(&symbol)?, symbol))
        });
        let (coefficients, symbol) = views.min_by_key(|view| view.as_ref().map(|view| view.0.len()))??;
        if let Some(content) = self.content(&coefficients).filter(|content| !content.is_constant()) {
            return Some(content);
        }
        let [first, _, .., last] = &coefficients[..] else { return None };
        let x = Scalar::symbol(symbol);
        let mut derivative = Sum::default();
        for (power, coefficient) in (1..).zip(&coefficients[1..]) {
            let slope = x.power(power - 1).ok()?.times(&power.into()).ok()?;
            derivative.add(&coefficient.times(&slope).ok()?).ok()?;
        }
        let derivative = derivative.finish().ok()?;
        // A repeated factor also divides the derivative. That test may use only half of the work.
        self.work /= 2;
        let saved = self.work;
        let repeated = self.gcd(polynomial, &derivative).filter(|repeated| !repeated.is_constant());
        self.work += saved;
        repeated.or_else(|| self.linear_factor(polynomial, &x, first, last))
    }

    /// In a factor `a*x + b`, `a` divides the last coefficient and `b` the first.
    fn linear_factor(
        &mut self,
        polynomial: &Scalar,
        x: &Scalar,
        first: &Scalar,
        last: &Scalar,
    ) -> Option<Scalar> {
        let constants = self.divisors(first)?;
        for slope in self.divisors(last)? {
            for constant in constants.iter().flat_map(|constant| [constant.negated(), constant.clone()]) {
                let candidate = slope.times(x).ok()?.plus(&constant).ok()?;
                self.spend(polynomial.cost())?;
                if exact_quotient(polynomial, &candidate).is_some() {
                    return Some(candidate);
                }
            }
        }
        None
    }

    fn divisors(&mut self, polynomial: &Scalar) -> Option<Vec<Scalar>> {
        let mut product = Product::one();
        self.factor(polynomial, 1, &mut product)?;
        let whole = product.coefficient.numerator();
        let small = (1..=1000_i64).filter(|divisor| (&whole % divisor).is_zero());
        let mut divisors: Vec<Scalar> = small.map(Scalar::from).take(MAX_DIVISORS / 8).collect();
        for (factor, power) in product.factors {
            let count = divisors.len();
            for index in 0..(count * power as usize).min(MAX_DIVISORS - count) {
                self.spend(divisors[index].cost() * factor.cost())?;
                divisors.push(divisors[index].times(&factor).ok()?);
            }
        }
        Some(divisors)
    }

    fn content(&mut self, coefficients: &[Scalar]) -> Option<Scalar> {
        let mut shortest_first: Vec<_> = coefficients.iter().collect();
        shortest_first.sort_by_key(|coefficient| coefficient.cost());
        shortest_first.into_iter().try_fold(Scalar::from(0), |common, next| self.gcd(&common, next))
    }

    /// The polynomial without its content in the symbol, and that content.
    fn without_content(&mut self, polynomial: &Scalar, symbol: &Term) -> Option<(Scalar, Scalar)> {
        let content = self.content(&polynomial.coefficients(symbol)?)?;
        Some((primitive(&exact_quotient(polynomial, &content)?)?.1, content))
    }

    /// A greatest common divisor, by a sequence of primitive remainders.
    pub(super) fn gcd(&mut self, a: &Scalar, b: &Scalar) -> Option<Scalar> {
        if a.is_zero() || b.is_zero() {
            return a.plus(b).ok();
        }
        self.spend(a.cost() + b.cost())?;
        let others = b.symbols();
        let Some(symbol) = a.symbols().into_iter().find(|x| others.contains(x)) else {
            return Some(1.into());
        };
        let (mut a, first) = self.without_content(a, &symbol)?;
        let (mut b, second) = self.without_content(b, &symbol)?;
        while !b.is_constant() {
            let remainder = self.remainder(a, &b, &symbol)?;
            if remainder.is_zero() {
                break;
            }
            (a, b) = (b, self.without_content(&remainder, &symbol)?.0);
        }
        self.gcd(&first, &second)?.times(&b).ok()
    }

    /// What is left of some multiple of `a` after division by `b`.
    fn remainder(&mut self, mut a: Scalar, b: &Scalar, symbol: &Term) -> Option<Scalar> {
        let divisor = b.coefficients(symbol)?;
        loop {
            let dividend = a.coefficients(symbol)?;
            let Some(excess) = dividend.len().checked_sub(divisor.len()) else { return Some(a) };
            let (mine, theirs) = (dividend.last()?, divisor.last()?);
            self.spend(a.cost() * theirs.cost() + b.cost() * mine.cost())?;
            let shift = Scalar::symbol(symbol.clone()).power(excess.try_into().ok()?).ok()?;
            a = a.times(theirs).ok()?.minus(&b.times(&mine.times(&shift).ok()?).ok()?).ok()?;
        }
    }
}
