//! Real numbers as quotients of polynomials.
//!
//! Each operation is an identity wherever its inputs are defined. The caller has shown that a
//! divisor is not zero, so no factor of a denominator is.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::polynomial::{Atom, Collector, Monomial, Polynomial, TOO_HIGH, TOO_LONG};
use super::rational::Total;
use super::{MAX_DEGREE, MAX_PRODUCT_WORK, MAX_SIZE, NumberError, Rational, Result, Work, limit};
use crate::kernel::term::Term;

/// Constants with more terms than this are not multiplied out with each other, and a sum of constants
/// with more denominators than this is not put over a common one.
const LONG_CONSTANT: usize = 100;
const MANY_DENOMINATORS: usize = 12;

/// A real number. Equal forms are equal numbers; different forms may be equal numbers too.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Scalar(Form);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Form {
    Rational(Rational),
    Quotient(Arc<(Polynomial, Denominator)>),
}

/// Factors of two or more terms, as [`Polynomial::split`] leaves them, and their powers. Beneath a long
/// constant a factor may also be a long positive integer, which then is not cancelled against each term.
type Denominator = BTreeMap<Polynomial, u32>;

/// A rational coefficient and powers of symbols.
pub type SymbolicTerm = (Rational, Vec<(Term, u32)>);

/// A value as a product.
pub(super) struct Factored {
    pub coefficient: Rational,
    pub exponentials: Vec<(Atom, Rational)>,
    pub factors: Vec<(Polynomial, i64)>,
}

impl From<Rational> for Scalar {
    fn from(value: Rational) -> Self {
        Scalar(Form::Rational(value))
    }
}

impl From<i64> for Scalar {
    fn from(value: i64) -> Self {
        Rational::from(value).into()
    }
}

impl From<Polynomial> for Scalar {
    fn from(top: Polynomial) -> Self {
        Scalar::assemble(top, Denominator::new())
    }
}

impl Scalar {
    pub fn symbol(term: Term) -> Scalar {
        Polynomial::atom(Atom::Symbol(term)).into()
    }

    pub(super) fn assemble(top: Polynomial, bottom: Denominator) -> Scalar {
        match &*top.terms {
            [] => 0.into(),
            [(monomial, value)] if monomial.is_one() && bottom.is_empty() => value.clone().into(),
            _ => Scalar(Form::Quotient(Arc::new((top, bottom)))),
        }
    }

    fn cancelled(mut top: Polynomial, mut bottom: Denominator) -> Result<Scalar> {
        let mut work = Work(MAX_PRODUCT_WORK);
        for (factor, power) in &mut bottom {
            limit(*power <= MAX_DEGREE, TOO_HIGH)?;
            while *power > 0
                && let Some(quotient) = top.divided_by(factor, &mut work)
            {
                (top, *power) = (quotient, *power - 1);
            }
        }
        bottom.retain(|_, power| *power > 0);
        let value = Scalar::assemble(top, bottom);
        let value = if value.is_long() { value } else { value.without_integers_below()? };
        limit(value.cost() <= MAX_SIZE, TOO_LONG).map(|()| value)
    }

    /// The same value, with each integer of the denominator moved into the coefficients.
    fn without_integers_below(&self) -> Result<Scalar> {
        if self.bottom().keys().all(|factor| factor.terms.len() > 1) {
            return Ok(self.clone());
        }
        let (mut top, mut bottom) = (self.top(), self.bottom().clone());
        for (integer, power) in self.bottom().iter().filter(|(factor, _)| factor.terms.len() == 1) {
            top = top.scaled(&integer.terms[0].1.pow(-i64::from(*power))?)?;
            bottom.remove(integer);
        }
        Ok(Scalar::assemble(top, bottom))
    }

    /// A product of ascending atoms, among which a root may have any power.
    pub(super) fn product(mut powers: Vec<(Atom, Rational)>) -> Result<Scalar> {
        let mut whole = Scalar::from(1);
        for (atom, power) in &mut powers {
            if let (Atom::Root(base), floor) = (atom, power.floor())
                && !floor.is_zero()
            {
                whole = whole.times(&base.power(floor.to_i64().ok_or(NumberError::TooLarge(TOO_LONG))?)?)?;
                *power = &*power - &floor;
            }
        }
        powers.retain(|(_, power)| !power.is_zero());
        whole.times(&Polynomial::term(Monomial(powers), Rational::ONE).bounded()?.into())
    }

    pub(super) fn top(&self) -> Polynomial {
        match &self.0 {
            Form::Rational(value) => Polynomial::term(Monomial::default(), value.clone()),
            Form::Quotient(parts) => parts.0.clone(),
        }
    }

    pub(super) fn bottom(&self) -> &Denominator {
        static NONE: Denominator = Denominator::new();
        match &self.0 {
            Form::Rational(_) => &NONE,
            Form::Quotient(parts) => &parts.1,
        }
    }

    /// The polynomials above and below the line. A rational has none.
    fn polynomials(&self) -> impl Iterator<Item = &Polynomial> {
        let top = if let Form::Quotient(parts) = &self.0 { Some(&parts.0) } else { None };
        top.into_iter().chain(self.bottom().keys())
    }

    pub fn as_rational(&self) -> Option<&Rational> {
        if let Form::Rational(value) = &self.0 { Some(value) } else { None }
    }

    /// True means zero; false proves nothing.
    pub fn is_zero(&self) -> bool {
        self.as_rational().is_some_and(Rational::is_zero)
    }

    pub fn is_constant(&self) -> bool {
        self.polynomials().all(|part| part.is_constant)
    }

    /// Roughly the machine words that it takes to write the value out.
    pub fn cost(&self) -> u64 {
        self.as_rational().map_or_else(|| self.polynomials().map(|part| part.size).sum(), Rational::words)
    }

    pub(super) fn nesting(&self) -> u32 {
        self.polynomials().map(|part| part.nesting).max().unwrap_or(0)
    }

    /// Every symbol at any depth, once, in ascending order.
    pub fn symbols(&self) -> Vec<Term> {
        let (mut symbols, mut pending) = (BTreeSet::new(), vec![self]);
        while let Some(value) = pending.pop() {
            for (atom, _) in value.polynomials().filter(|part| !part.is_constant).flat_map(Polynomial::powers)
            {
                if let Atom::Symbol(term) = atom {
                    symbols.insert(term);
                }
                pending.extend(atom.argument());
            }
        }
        symbols.into_iter().cloned().collect()
    }

    pub fn negated(&self) -> Scalar {
        match &self.0 {
            Form::Rational(value) => (-value).into(),
            Form::Quotient(parts) => Scalar::assemble(parts.0.map(|m, c| (m.clone(), -c)), parts.1.clone()),
        }
    }

    pub fn plus(&self, other: &Scalar) -> Result<Scalar> {
        match (self.as_rational(), other.as_rational()) {
            (Some(a), Some(b)) => return Ok((a + b).bounded()?.into()),
            (Some(a), _) if a.is_zero() => return Ok(other.clone()),
            (_, Some(b)) if b.is_zero() => return Ok(self.clone()),
            _ => {}
        }
        let mut bottom = self.bottom().clone();
        for (factor, power) in other.bottom() {
            let own = bottom.entry(factor.clone()).or_default();
            *own = *power.max(own);
        }
        Scalar::cancelled(self.top_over(&bottom)?.plus(&other.top_over(&bottom)?)?, bottom)
    }

    /// The top, times the powers in `bottom` that exceed those in its own denominator.
    fn top_over(&self, bottom: &Denominator) -> Result<Polynomial> {
        bottom.iter().try_fold(self.top(), |top, (factor, power)| {
            top.times_power(factor, power.saturating_sub(*self.bottom().get(factor).unwrap_or(&0)).into())
        })
    }

    pub fn minus(&self, other: &Scalar) -> Result<Scalar> {
        if self == other { Ok(0.into()) } else { self.plus(&other.negated()) }
    }

    pub fn times(&self, other: &Scalar) -> Result<Scalar> {
        match (self.as_rational(), other.as_rational()) {
            (Some(a), Some(b)) => Ok((a * b).bounded()?.into()),
            (Some(_), None) => other.times(self),
            (None, Some(b)) if b.is_zero() => Ok(0.into()),
            (None, Some(b)) if b.is_one() => Ok(self.clone()),
            (None, Some(b)) if self.is_long() && b.denominator().bits() > 64 => {
                let mut bottom = self.bottom().clone();
                *bottom.entry(Scalar::from(Rational::from(b.denominator())).top()).or_default() += 1;
                Scalar::cancelled(self.top().scaled(&b.numerator().into())?, bottom)
            }
            (None, Some(b)) => Ok(Scalar::assemble(self.top().scaled(b)?, self.bottom().clone())),
            (None, None) if self.is_long() && other.is_long() => self.sealed()?.times(&other.sealed()?),
            (None, None) => {
                let mut bottom = self.bottom().clone();
                for (factor, power) in other.bottom() {
                    *bottom.entry(factor.clone()).or_default() += power;
                }
                Scalar::cancelled(self.top().times(&other.top())?, bottom)
            }
        }
    }

    fn is_long(&self) -> bool {
        self.polynomials().next().is_some_and(|top| top.terms.len() > LONG_CONSTANT) && self.is_constant()
    }

    /// The same constant, with one term above the line. Its multiples get the same atom.
    fn sealed(&self) -> Result<Scalar> {
        let (content, common, rest) = self.top().split()?;
        let top = Polynomial::term(common, content).times(&Polynomial::atom(Atom::Sealed(rest.into())))?;
        Scalar::assemble(top, self.bottom().clone()).without_integers_below()
    }

    /// The same constant as a polynomial, in which each factor of the denominator is an atom.
    fn with_sealed_bottom(&self) -> Result<Polynomial> {
        self.bottom().iter().try_fold(self.top(), |top, (factor, power)| {
            let inverse = (Atom::Sealed(factor.clone().into()), (-i64::from(*power)).into());
            top.times(&Polynomial::term(Monomial(vec![inverse]), Rational::ONE))
        })
    }

    /// The caller has shown that the divisor is not zero.
    pub fn over(&self, divisor: &Scalar) -> Result<Scalar> {
        if let Some(value) = divisor.as_rational() {
            return self.times(&value.recip().ok_or(NumberError::DivisionByZero)?.into());
        }
        let mut bottom = self.bottom().clone();
        for (factor, power) in &mut bottom {
            *power = power.saturating_sub(*divisor.bottom().get(factor).unwrap_or(&0));
        }
        let top = self.top_over(divisor.bottom())?;
        if let Some((conjugates, norm)) = rationalise(divisor.top()) {
            return Scalar::cancelled(top, bottom)?.over(&norm)?.times(&conjugates);
        }
        let (content, common, rest) = divisor.top().split()?;
        if rest.terms.len() > 1 {
            *bottom.entry(rest).or_default() += 1;
        }
        let inverse = Scalar::product(Monomial::default().over(&common).0)?.over(&content.into())?;
        Scalar::cancelled(top, bottom)?.times(&inverse)
    }

    /// `0^0` is 1. For a negative exponent, the caller has shown that the base is not zero.
    pub fn power(&self, exponent: i64) -> Result<Scalar> {
        if let Some(value) = self.as_rational() {
            return Ok(value.pow(exponent)?.into());
        }
        if exponent > 1 && self.is_long() {
            return self.sealed()?.power(exponent);
        }
        let base = if exponent < 0 { Scalar::from(1).over(self)? } else { self.clone() };
        let count = exponent.unsigned_abs();
        let mut bottom = base.bottom().clone();
        for power in bottom.values_mut() {
            *power = u32::try_from(count.saturating_mul((*power).into())).unwrap_or(u32::MAX);
        }
        Scalar::cancelled(Scalar::from(1).top().times_power(&base.top(), count)?, bottom)
    }

    pub(super) fn factored(&self) -> Result<Factored> {
        let value = self.without_integers_below()?;
        let (coefficient, common, rest) = value.top().split()?;
        let (exponentials, others) = common.0.into_iter().partition::<Vec<_>, _>(|x| x.0.is_exponential());
        let mut factors = vec![];
        for (atom, power) in others {
            factors.push((Polynomial::atom(atom), power.to_i64().ok_or(NumberError::TooLarge(TOO_HIGH))?));
        }
        factors.extend((rest.terms.len() > 1).then_some((rest, 1)));
        factors.extend(value.bottom().iter().map(|(factor, power)| (factor.clone(), -i64::from(*power))));
        Ok(Factored { coefficient, exponentials, factors })
    }

    /// The symbols and logarithms that divide some term, with their (negative) powers.
    fn dividing_atoms(&self) -> Monomial {
        let mut common = self.top().common_monomial();
        common.0.retain(|(atom, power)| power.is_negative() && !atom.is_exponential());
        common
    }

    /// The value times its [`Scalar::denominator`].
    pub fn numerator(&self) -> Scalar {
        let below = self.dividing_atoms();
        self.top().map(|monomial, coefficient| (monomial.over(&below), coefficient.clone())).into()
    }

    /// Factors that are not zero, and their powers.
    pub fn denominator(&self) -> Vec<(Scalar, u32)> {
        let atoms = self.dividing_atoms().0.into_iter();
        let atoms = atoms.filter_map(|(atom, power)| Some((Polynomial::atom(atom), degree(&-&power)?)));
        atoms.chain(self.bottom().clone()).map(|(factor, power)| (factor.into(), power)).collect()
    }

    /// The terms of the numerator, if it is a polynomial in symbols alone.
    pub fn terms(&self) -> Option<Vec<SymbolicTerm>> {
        let symbol = |(atom, power): &(Atom, Rational)| match atom {
            Atom::Symbol(term) => Some((term.clone(), degree(power)?)),
            _ => None,
        };
        let term = |(monomial, coefficient): &(Monomial, Rational)| {
            Some((coefficient.clone(), monomial.0.iter().map(symbol).collect::<Option<_>>()?))
        };
        self.numerator().top().terms.iter().map(term).collect()
    }

    /// The coefficients of the powers 0, 1, 2, ... of a symbol, unless one is negative or above 512.
    /// They may still hold the symbol, in a denominator or within another atom.
    pub fn coefficients(&self, symbol: &Term) -> Option<Vec<Scalar>> {
        self.coefficients_of(&Atom::Symbol(symbol.clone()))
    }

    pub(super) fn coefficients_of(&self, atom: &Atom) -> Option<Vec<Scalar>> {
        let mut sums: Vec<Collector> = vec![];
        for (monomial, coefficient) in self.top().terms.iter() {
            let power = degree(&monomial.power_of(atom)).filter(|power| *power <= 512)? as usize;
            sums.resize_with(sums.len().max(power + 1), Collector::default);
            let rest = monomial.0.iter().filter(|entry| entry.0 != *atom).cloned().collect();
            sums[power].add_term(Monomial(rest), coefficient).ok()?;
        }
        sums.into_iter()
            .map(|sum| Scalar::cancelled(sum.finish().ok()?, self.bottom().clone()).ok())
            .collect()
    }
}

fn degree(power: &Rational) -> Option<u32> {
    power.to_i64()?.try_into().ok()
}

/// For a sum of a few square roots: a multiplier, and the nonzero rational product that it gives.
fn rationalise(mut value: Polynomial) -> Option<(Scalar, Scalar)> {
    let is_square_root = |(atom, power): &(Atom, Rational)| {
        matches!(atom, Atom::Root(base) if base.as_rational().is_some()) && *power == Rational::HALF
    };
    let mut multiplier = Scalar::from(1);
    for _ in 0..=4 {
        if !(1..=16).contains(&value.terms.len()) || !value.powers().all(is_square_root) {
            return None;
        }
        let Some((root, _)) = value.powers().next() else { return Some((multiplier, value.into())) };
        let conjugate =
            value.map(|m, c| (m.clone(), if m.power_of(root).is_zero() { c.clone() } else { -c }));
        value = match &*value.terms {
            // (a + b*sqrt(m))*(a - b*sqrt(m)), which is most of them.
            [(one, a), (roots, b)] if one.is_one() => {
                let bases = roots.0.iter().filter_map(|(root, _)| root.argument()?.as_rational());
                let norm = &(a * a) - &bases.fold(b * b, |square, base| &square * base);
                Scalar::from(norm.bounded().ok()?).top()
            }
            _ => value.times(&conjugate).ok()?,
        };
        multiplier = multiplier.times(&conjugate.into()).ok()?;
    }
    None
}

/// Adds many scalars in nearly linear time.
#[derive(Clone, Debug, Default)]
pub struct Sum {
    rational: Total,
    tops: BTreeMap<Denominator, Collector>,
}

impl Sum {
    pub fn add(&mut self, value: &Scalar) -> Result<()> {
        match &value.0 {
            Form::Rational(value) => self.rational.add(value),
            Form::Quotient(parts) => self.tops.entry(parts.1.clone()).or_default().add(&parts.0),
        }
    }

    pub fn finish(self) -> Result<Scalar> {
        fn balanced(parts: &[Scalar]) -> Result<Scalar> {
            match parts {
                [] => Ok(0.into()),
                [only] => Ok(only.clone()),
                _ => balanced(&parts[..parts.len() / 2])?.plus(&balanced(&parts[parts.len() / 2..])?),
            }
        }
        let parts = self.tops.into_iter().map(|(bottom, top)| Scalar::cancelled(top.finish()?, bottom));
        let mut parts = parts.collect::<Result<Vec<_>>>()?;
        if parts.len() > MANY_DENOMINATORS && parts.iter().all(Scalar::is_constant) {
            let mut sum = Collector::default();
            parts
                .iter()
                .try_for_each(|part| sum.add(&part.without_integers_below()?.with_sealed_bottom()?))?;
            parts = vec![sum.finish()?.into()];
        }
        balanced(&parts)?.plus(&self.rational.finish()?.into())
    }
}
