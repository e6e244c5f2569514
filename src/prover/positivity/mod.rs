//! Writing a number so that its sign is evident: as a sum of squares times what is known to be nonnegative.

pub mod lemmas;
mod simplex;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::polynomial::{as_power, product, raised};
use super::tidy::{fully_factored, tidy};
use crate::kernel::context::Context;
use crate::kernel::number::{Rational, Scalar, Signs};
use crate::kernel::rules::quotient;
use crate::kernel::term::{Op, Term};
use simplex::Column;

/// Polynomials whose sign is sought for one question.
const MAX_QUESTIONS: usize = 24;
/// Products of bounds, and those times squares, among which a sum is sought.
const MAX_PRODUCTS: usize = 250;
const MAX_COLUMNS: usize = 1_200;
const MAX_HALVES: usize = 15;

/// A polynomial that is not negative, and a term for it whose sign the kernel sees.
#[derive(Clone)]
struct Bound {
    term: Term,
    value: Scalar,
    is_strict: bool,
    /// The lemmas that the kernel must know first.
    needs: BTreeSet<usize>,
}

impl Bound {
    fn new(term: Term, is_strict: bool) -> Option<Bound> {
        Some(Bound { value: quotient(&term).ok()?, term, is_strict, needs: BTreeSet::new() })
    }

    fn times(&self, other: &Bound) -> Option<Bound> {
        Some(Bound {
            term: product(&[self.term.clone(), other.term.clone()]),
            value: self.value.times(&other.value).ok()?,
            is_strict: self.is_strict && other.is_strict,
            needs: &self.needs | &other.needs,
        })
    }
}

fn degree(value: &Scalar) -> u32 {
    let terms = value.terms().unwrap_or_default();
    terms.iter().map(|(_, powers)| powers.iter().map(|(_, power)| power).sum()).max().unwrap_or(0)
}

/// The terms that a comparison says are not negative, and whether they are positive.
pub fn gaps(condition: &Term, truth: bool) -> Vec<(Term, bool)> {
    let Some((op, a, b)) = condition.as_comparison() else { return vec![] };
    let signs = if truth { op.signs() } else { op.signs().complement() };
    let gap = |x: &Term, y: &Term| if *y == Term::number(0) { x.clone() } else { x.minus(y) };
    let sides = [(gap(a, b), signs), (gap(b, a), signs.negated())].into_iter();
    sides
        .filter(|side| side.1.within(Signs::NONNEGATIVE))
        .map(|(gap, signs)| (gap, signs == Signs::POSITIVE))
        .collect()
}

pub struct Positivity<'t> {
    here: Rc<Context<'t>>,
    bounds: Vec<Bound>,
    questions: usize,
    /// The lemmas that the terms found so far rest on.
    pub needs: BTreeSet<usize>,
}

impl<'t> Positivity<'t> {
    /// `lemmas` are comparisons that can be shown here, if they are needed.
    pub fn new(here: &Rc<Context<'t>>, lemmas: &[Term]) -> Self {
        let mut search =
            Positivity { here: here.clone(), bounds: vec![], questions: 0, needs: BTreeSet::new() };
        let known = here.conditions().map(|(condition, truth)| (gaps(condition, truth), None));
        let further = lemmas.iter().enumerate().map(|(at, lemma)| (gaps(lemma, true), Some(at)));
        for (gaps, lemma) in known.chain(further) {
            for (gap, is_strict) in gaps {
                search.add_bound(here.substitute(&gap, &[]), is_strict, lemma);
            }
        }
        search
    }

    fn add_bound(&mut self, term: Term, is_strict: bool, lemma: Option<usize>) -> Option<()> {
        self.here.shape(&term).ok().filter(|shape| shape.is_number())?;
        let mut bound = Bound { needs: lemma.into_iter().collect(), ..Bound::new(term, is_strict)? };
        for (factor, power) in bound.value.denominator() {
            bound = bound.times(&self.signed(raised(&factor.to_term(), power.into()))?)?;
        }
        let is_new = |other: &Bound| other.value != bound.value || bound.is_strict && !other.is_strict;
        (!bound.value.is_constant() && self.bounds.iter().all(is_new)).then(|| self.bounds.push(bound))
    }

    fn signs(&self, term: &Term) -> Signs {
        self.here.renew();
        let term = self.here.substitute(term, &[]);
        self.here.shape(&term).and_then(|_| self.here.signs(&term)).unwrap_or(Signs::ANY)
    }

    /// The term or its negative, if the kernel sees that it is not negative.
    fn signed(&self, term: Term) -> Option<Bound> {
        match self.signs(&term) {
            signs if signs.within(Signs::NONNEGATIVE) => Bound::new(term, signs.within(Signs::POSITIVE)),
            signs if signs.within(Signs::NONPOSITIVE) => {
                Bound::new(Term::op(Op::Neg, [term]), signs.within(Signs::NEGATIVE))
            }
            _ => None,
        }
    }

    /// A term for the value that is evidently positive or, unless `is_strict`, zero.
    pub fn evident(&mut self, value: &Scalar, is_strict: bool) -> Option<Term> {
        let (term, wanted) =
            (fully_factored(value), if is_strict { Signs::POSITIVE } else { Signs::NONNEGATIVE });
        if self.signs(&term).within(wanted) {
            return Some(term);
        }
        self.questions += 1;
        (self.questions < MAX_QUESTIONS && !value.is_constant()).then_some(())?;
        let needs = self.needs.clone();
        let found = self.by_factors(&term, is_strict);
        if found.is_none() {
            self.needs = needs;
        }
        found.or_else(|| self.whole(value, is_strict))
    }

    fn whole(&mut self, value: &Scalar, is_strict: bool) -> Option<Term> {
        value.denominator().is_empty().then_some(())?;
        let plain = self.by_combination(value, is_strict, 0).or_else(|| self.by_square(value, is_strict));
        plain.or_else(|| self.by_combination(value, is_strict, 1))
    }

    fn by_factors(&mut self, term: &Term, is_strict: bool) -> Option<Term> {
        let (top, bottom) = match term.as_op(Op::Div) {
            Some([top, bottom]) => (top.operands(Op::Mul), bottom.operands(Op::Mul)),
            _ => (term.operands(Op::Mul), vec![]),
        };
        let varying = top.iter().chain(&bottom).filter(|factor| factor.as_number().is_none());
        (varying.map(|factor| as_power(factor).1).sum::<i64>() > 1 || !bottom.is_empty()).then_some(())?;
        let mut is_negated = false;
        let mut side = |factors: &[Term], is_strict: bool| {
            let mut evident = |factor: &Term| {
                let (base, power) = as_power(factor);
                let wanted = if is_strict { Signs::POSITIVE } else { Signs::NONNEGATIVE };
                if self.signs(factor).within(wanted) {
                    return Some(factor.clone());
                }
                let value = quotient(base).ok()?;
                let mut values = [(value.negated(), true), (value, false)];
                // A number's sign is plain; for the rest, the way it is written is the better guess.
                values.sort_by_key(|(value, flips)| (!self.signs(&value.to_term()).within(wanted), *flips));
                let (base, flips) = values
                    .iter()
                    .find_map(|(value, flips)| Some((self.evident(value, is_strict)?, *flips)))?;
                is_negated ^= flips && power % 2 == 1;
                Some(raised(&base, power))
            };
            factors.iter().map(&mut evident).collect::<Option<Vec<_>>>().map(|factors| product(&factors))
        };
        let (top, bottom) = (side(&top, is_strict)?, side(&bottom, true)?);
        (!is_negated).then(|| if bottom == Term::number(1) { top } else { top.binary(Op::Div, &bottom) })
    }

    /// `a*x^2 + b*x + c` is `((2*a*x + b)^2 + 4*a*c - b^2)/(4*a)`.
    fn by_square(&mut self, value: &Scalar, is_strict: bool) -> Option<Term> {
        value.symbols().iter().find_map(|symbol| {
            let [c, b, a] = &value.coefficients(symbol)?[..] else { return None };
            let four_a = a.times(&4.into()).ok()?;
            let root = Scalar::symbol(symbol.clone()).times(&a.plus(a).ok()?).ok()?.plus(b).ok()?;
            let divisor = self.evident(&four_a, true)?;
            let rest = self.evident(&four_a.times(c).ok()?.minus(&b.power(2).ok()?).ok()?, is_strict)?;
            Some(raised(&tidy(&root), 2).binary(Op::Add, &rest).binary(Op::Div, &divisor))
        })
    }

    /// A sum, with positive weights, of products of bounds times simple squares.
    /// Their degree may exceed that of the value and the bounds by `excess`.
    fn by_combination(&mut self, value: &Scalar, is_strict: bool, excess: u32) -> Option<Term> {
        let bounds_on = |symbols: &BTreeSet<Term>| {
            let is_about =
                |bound: &&Bound| bound.value.symbols().iter().any(|symbol| symbols.contains(symbol));
            Vec::from_iter(self.bounds.iter().filter(is_about).cloned())
        };
        // The value's own symbols, and those that a bound ties to them.
        let mut symbols = BTreeSet::from_iter(value.symbols());
        symbols.extend(bounds_on(&symbols).iter().flat_map(|bound| bound.value.symbols()));
        let mut bounds = bounds_on(&symbols);
        let distances = symbols.iter().flat_map(|symbol| [symbol.clone(), symbol.minus(&Term::number(1))]);
        let own = Vec::from_iter(distances.filter_map(|distance| self.signed(distance)));
        bounds.extend(own.into_iter().filter(|new| self.bounds.iter().all(|old| old.value != new.value)));
        let highest = bounds.iter().map(|bound| degree(&bound.value)).fold(degree(value), u32::max) + excess;
        let (products, squares) =
            (products(&bounds, highest)?, squares(&value.symbols(), (degree(value) + excess) / 2));
        let mut terms = products.clone();
        for (product, square) in
            products.iter().flat_map(|product| squares.iter().map(move |square| (product, square)))
        {
            if terms.len() < MAX_COLUMNS && degree(&product.value) + degree(&square.value) <= highest {
                terms.push(product.times(square)?);
            }
        }
        let weights = combination(&terms, value, is_strict)?;
        self.needs.extend(weights.iter().flat_map(|(bound, _)| &bound.needs));
        let weighted =
            |(bound, weight): (&Bound, Rational)| product(&[Term::number(weight), bound.term.clone()]);
        Some(Term::join(Op::Add, weights.into_iter().map(weighted).collect()))
    }
}

/// 1, the bounds, and their products of at most this degree, the shortest first.
fn products(bounds: &[Bound], highest: u32) -> Option<Vec<Bound>> {
    let (mut products, mut next) = (vec![(Bound::new(Term::number(1), true)?, 0)], 0);
    while let Some((product, first)) = products.get(next).cloned() {
        for (at, bound) in bounds.iter().enumerate().skip(first) {
            if products.len() < MAX_PRODUCTS && degree(&product.value) + degree(&bound.value) <= highest {
                products.push((product.times(bound)?, at));
            }
        }
        next += 1;
    }
    Some(products.into_iter().map(|(product, _)| product).collect())
}

/// The squares of monomials of at most this degree, and of simple combinations of two of them.
fn squares(symbols: &[Term], highest: u32) -> Vec<Bound> {
    let symbols = Vec::from_iter(symbols.iter().filter_map(|symbol| Bound::new(symbol.clone(), false)));
    let halves = products(&symbols, highest).unwrap_or_default();
    let halves = Vec::from_iter(halves.into_iter().take(MAX_HALVES).map(|half| half.term));
    let mut roots = halves[1..].to_vec();
    for (at, a) in halves.iter().enumerate() {
        roots.extend(halves[..at].iter().flat_map(|b| [a.minus(b), a.binary(Op::Add, b)]));
        roots.extend((at > 0).then(|| product(&[Term::number(2), a.clone()]).minus(&halves[0])));
    }
    roots.iter().filter_map(|root| Bound::new(raised(root, 2), false)).collect()
}

/// Positive weights with which some of the terms add up to the value.
fn combination<'a>(
    terms: &'a [Bound],
    value: &Scalar,
    is_strict: bool,
) -> Option<Vec<(&'a Bound, Rational)>> {
    /// The row that counts the weight on strict terms. The others are monomials.
    const STRICT: usize = usize::MAX;
    let mut rows = BTreeMap::new();
    let mut column = |value: &Scalar| {
        let entry = |(coefficient, powers)| {
            let next = rows.len();
            (*rows.entry(powers).or_insert(next), coefficient)
        };
        Some(Column::from_iter(value.terms()?.into_iter().map(entry)))
    };
    let (mut target, mut columns) = (column(value)?, vec![]);
    for term in terms {
        let weight = (is_strict && term.is_strict).then_some((STRICT, Rational::ONE));
        columns.push(column(&term.value)?.into_iter().chain(weight).collect());
    }
    // Some multiple of the value, of at least 1, has a weight of at least 1 on strict terms.
    if is_strict {
        columns.extend([column(&value.negated())?, Column::from([(STRICT, -&Rational::ONE)])]);
        target.insert(STRICT, Rational::ONE);
    }
    let weights = simplex::solve(&columns, &target)?;
    let more =
        weights.iter().find(|(at, _)| *at == terms.len()).map_or(Rational::ZERO, |(_, more)| more.clone());
    let scale = (&more + &Rational::ONE).recip()?;
    Some(weights.into_iter().filter_map(|(at, weight)| Some((terms.get(at)?, &weight * &scale))).collect())
}
