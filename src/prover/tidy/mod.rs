//! Closed forms as a person would write them. The kernel checks whatever is proposed here.

mod factoring;
mod spelling;

use std::collections::BTreeMap;

use super::polynomial::common_measure;
use crate::kernel::context::arithmetic;
use crate::kernel::error::Result;
use crate::kernel::number::{Rational, Scalar, Sum};
use crate::kernel::term::{Op, Term};
use factoring::Search;
use spelling::spell_quotient;

/// Steps spent on one search for factors. Past them, a polynomial is left whole.
const MAX_WORK: u64 = 1 << 19;

/// An equal term: cancelled, and factored where that is shorter. A denominator is factored unless
/// that is much longer.
pub fn tidy(value: &Scalar) -> Term {
    factored(value, true).unwrap_or_else(|| value.to_term())
}

/// An equal term, in as many factors as can be found.
pub fn fully_factored(value: &Scalar) -> Term {
    factored(value, false).unwrap_or_else(|| value.to_term())
}

/// The `F` with `F(j) - F(j - 1) = f(j)` and `F(0) = 0`, if `f` is a polynomial in the symbol `j`.
pub fn antidifference(f: &Scalar, j: &Term) -> Option<Scalar> {
    let mut rest = f.coefficients(j)?;
    if rest.iter().flat_map(Scalar::symbols).any(|symbol| symbol.contains(j)) {
        return None;
    }
    let index = Scalar::symbol(j.clone());
    let mut total = Sum::default();
    while let Some(leading) = rest.pop() {
        let degree = i64::try_from(rest.len() + 1).ok()?;
        let weight = leading.over(&degree.into()).ok()?;
        total.add(&weight.times(&index.power(degree).ok()?).ok()?).ok()?;
        // The difference of weight*j^degree also has the lower terms of -weight*(j - 1)^degree.
        let lower = index.minus(&1.into()).ok()?.power(degree).ok()?.coefficients(j)?;
        for (coefficient, binomial) in rest.iter_mut().zip(lower) {
            *coefficient = coefficient.plus(&weight.times(&binomial).ok()?).ok()?;
        }
    }
    total.finish().ok()
}

fn factored(value: &Scalar, is_for_reading: bool) -> Option<Term> {
    (!value.is_constant()).then_some(())?;
    let is_plain = value.terms().is_some() && value.denominator().iter().all(|x| x.0.terms().is_some());
    let value = if is_plain { value.clone() } else { with_opaque_functions(&value.to_term())? };
    let mut search = Search { work: MAX_WORK };
    let (mut top, mut bottom) = (Product::one(), Product::one());
    for (factor, power) in value.denominator() {
        search.factor(&factor, power, &mut bottom)?;
    }
    let mut numerator = value.numerator();
    // Cancelling by greatest common divisors also catches factors that the search cannot find.
    let mut pending: Vec<_> = std::mem::take(&mut bottom.factors).into_iter().collect();
    while let Some((factor, power)) = pending.pop() {
        match search.gcd(&numerator, &factor).filter(|common| !common.is_constant()) {
            Some(common) => {
                numerator = exact_quotient(&numerator, &common)?;
                pending.extend([(exact_quotient(&factor, &common)?, 1)]);
                pending.extend((power > 1).then_some((factor, power - 1)));
            }
            None => bottom.insert(&factor, power)?,
        }
    }
    Search { work: MAX_WORK }.factor(&numerator, 1, &mut top)?;
    if is_for_reading {
        spell_quotient(top.shortest(1)?, bottom.shortest(2)?)
    } else {
        spell_quotient(top, bottom)
    }
}

/// The arithmetic of a term, with every other part of it as a symbol.
fn with_opaque_functions(term: &Term) -> Option<Scalar> {
    let mut atom = |atom: &Term| match atom.as_op(Op::Exp) {
        Some([exponent]) => exponential(exponent),
        _ => Ok(Scalar::symbol(atom.clone())),
    };
    arithmetic(term, &mut atom).ok()
}

/// `exp(2*x + y)` as `exp(x)^2*exp(y)`, so that it has factors in common with `exp(x)`.
fn exponential(exponent: &Term) -> Result<Scalar> {
    exponent.operands(Op::Add).iter().try_fold(Scalar::from(1), |product, part| {
        let mut factors = part.operands(Op::Mul);
        let multiple = factors.first().and_then(|x| x.as_number()?.to_i64()).filter(|_| factors.len() > 1);
        factors.drain(..usize::from(multiple.is_some()));
        let base = Scalar::symbol(Term::op(Op::Exp, [Term::join(Op::Mul, factors)]));
        Ok(product.times(&base.power(multiple.unwrap_or(1))?)?)
    })
}

/// The quotient, if it is a polynomial.
fn exact_quotient(dividend: &Scalar, divisor: &Scalar) -> Option<Scalar> {
    dividend.over(divisor).ok().filter(|quotient| quotient.denominator().is_empty())
}

/// A rational, and a polynomial with coprime integer coefficients of which the last is positive.
fn primitive(polynomial: &Scalar) -> Option<(Rational, Scalar)> {
    let terms = polynomial.terms()?;
    let measure = common_measure(terms.iter().map(|term| &term.0))?;
    let content = if terms.last()?.0.is_negative() { -&measure } else { measure };
    Some((content.clone(), polynomial.over(&content.into()).ok()?))
}

/// A rational times powers of primitive polynomials.
#[derive(Clone)]
struct Product {
    coefficient: Rational,
    factors: BTreeMap<Scalar, u32>,
}

impl Product {
    fn one() -> Product {
        Product { coefficient: Rational::ONE, factors: BTreeMap::new() }
    }

    fn insert(&mut self, polynomial: &Scalar, power: u32) -> Option<()> {
        let (content, rest) = primitive(polynomial)?;
        self.coefficient = &self.coefficient * &content.pow(power.into()).ok()?;
        if !rest.is_constant() {
            *self.factors.entry(rest).or_default() += power;
        }
        Some(())
    }

    /// The product as it is, unless multiplying out its sums, or all of it, is `slack` times shorter.
    fn shortest(self, slack: usize) -> Option<Product> {
        let is_sum = |factor: &Scalar| factor.terms().is_some_and(|terms| terms.len() > 1);
        let others = [self.multiplied_out(is_sum), self.multiplied_out(|_| true)];
        let forms = [(self, 1)].into_iter().chain(others.into_iter().flatten().map(|form| (form, slack)));
        let length = |form: &Product| spell_quotient(form.clone(), Product::one()).as_ref().map(length);
        Some(forms.min_by_key(|(form, weight)| length(form).map_or(usize::MAX, |length| length * weight))?.0)
    }

    /// The chosen factors as one, if that is not very long.
    fn multiplied_out(&self, is_chosen: impl Fn(&Scalar) -> bool) -> Option<Product> {
        let (chosen, factors) = self.factors.clone().into_iter().partition(|entry| is_chosen(&entry.0));
        let mut product = Product { coefficient: self.coefficient.clone(), factors };
        let mut copies = chosen.iter().flat_map(|(factor, power)| (0..*power).map(move |_| factor));
        let expanded = copies.try_fold(Scalar::from(1), |all, factor| {
            all.times(factor).ok().filter(|all| all.cost() < 1024 && chosen[factor] <= 1024)
        })?;
        product.insert(&expanded, 1).map(|()| product)
    }
}

/// The numbers and names in a term.
fn length(term: &Term) -> usize {
    term.children().iter().map(length).sum::<usize>().max(1)
}
