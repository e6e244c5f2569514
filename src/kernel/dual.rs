//! Numbers that carry their derivatives, one level for each enclosing `grad`.

use std::sync::Arc;

use super::error::Result;
use super::number::{Facts, Rational, Scalar, Sum};

/// A number that moves with a param stays `Moving` even where its slope is 0: a tie between such
/// numbers does not make a condition locally constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Dual {
    Fixed(Scalar),
    Moving(Arc<Jet>),
}

/// `value` and `slope` move only at lower levels.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Jet {
    level: usize,
    value: Dual,
    slope: Dual,
}

impl<T: Into<Scalar>> From<T> for Dual {
    fn from(value: T) -> Dual {
        Dual::Fixed(value.into())
    }
}

impl Dual {
    pub fn moving(level: usize, value: Dual, slope: Dual) -> Dual {
        Dual::Moving(Arc::new(Jet { level, value, slope }))
    }

    pub fn level(&self) -> usize {
        match self {
            Dual::Fixed(_) => 0,
            Dual::Moving(jet) => jet.level,
        }
    }

    /// The value and slope at `level`, which is at least this number's own.
    pub fn split(&self, level: usize) -> (Dual, Dual) {
        match self {
            Dual::Moving(jet) if jet.level == level => (jet.value.clone(), jet.slope.clone()),
            _ => (self.clone(), 0.into()),
        }
    }

    pub fn value(&self) -> &Scalar {
        match self {
            Dual::Fixed(value) => value,
            Dual::Moving(jet) => jet.value.value(),
        }
    }

    /// Its value, if that is rational and does not move.
    pub fn as_rational(&self) -> Option<&Rational> {
        if let Dual::Fixed(value) = self { value.as_rational() } else { None }
    }

    /// Roughly the steps of evaluation that it takes to make, beyond those of a small rational.
    pub fn cost(&self) -> u64 {
        let cost = self.value().cost();
        let of_form = if self.value().as_rational().is_some() { 0 } else { 32 };
        (of_form + cost.saturating_mul(1 + cost.isqrt() / 8)) << (2 * self.level().saturating_sub(1))
    }

    /// The first derivatives, at every level.
    pub fn slopes(&self) -> Vec<&Scalar> {
        match self {
            Dual::Fixed(_) => vec![],
            Dual::Moving(jet) => [jet.value.slopes(), vec![jet.slope.value()]].concat(),
        }
    }

    /// Whether every derivative that it carries is 0.
    pub fn is_flat(&self) -> bool {
        match self {
            Dual::Fixed(_) => true,
            Dual::Moving(jet) => jet.value.is_flat() && jet.slope.is_flat() && jet.slope.value().is_zero(),
        }
    }

    /// Zero here and wherever the params move.
    pub fn is_zero(&self) -> bool {
        matches!(self, Dual::Fixed(value) if value.is_zero())
    }

    pub fn negated(&self) -> Dual {
        match self {
            Dual::Fixed(value) => value.negated().into(),
            Dual::Moving(jet) => Dual::moving(jet.level, jet.value.negated(), jet.slope.negated()),
        }
    }

    pub fn plus(&self, other: &Dual) -> Result<Dual> {
        if let (Dual::Fixed(a), Dual::Fixed(b)) = (self, other) {
            return Ok(a.plus(b)?.into());
        }
        let level = self.level().max(other.level());
        let ((a, da), (b, db)) = (self.split(level), other.split(level));
        Ok(Dual::moving(level, a.plus(&b)?, da.plus(&db)?))
    }

    pub fn minus(&self, other: &Dual) -> Result<Dual> {
        self.plus(&other.negated())
    }

    pub fn times(&self, other: &Dual) -> Result<Dual> {
        if self.is_zero() || other.is_zero() {
            return Ok(0.into());
        }
        if let (Dual::Fixed(a), Dual::Fixed(b)) = (self, other) {
            return Ok(a.times(b)?.into());
        }
        let level = self.level().max(other.level());
        let ((a, da), (b, db)) = (self.split(level), other.split(level));
        Ok(Dual::moving(level, a.times(&b)?, da.times(&b)?.plus(&a.times(&db)?)?))
    }

    /// The caller has shown that `other` is not 0.
    pub fn over(&self, other: &Dual) -> Result<Dual> {
        if self.is_zero() {
            return Ok(0.into());
        }
        if let (Dual::Fixed(a), Dual::Fixed(b)) = (self, other) {
            return Ok(a.over(b)?.into());
        }
        let level = self.level().max(other.level());
        let ((a, da), (b, db)) = (self.split(level), other.split(level));
        let quotient = a.over(&b)?;
        let slope = da.minus(&quotient.times(&db)?)?.over(&b)?;
        Ok(Dual::moving(level, quotient, slope))
    }

    /// The caller has shown that the base is not 0 if the exponent is negative.
    pub fn power(&self, exponent: i32) -> Result<Dual> {
        match self {
            _ if exponent == 0 => Ok(1.into()),
            Dual::Fixed(value) => Ok(value.power(exponent.into())?.into()),
            Dual::Moving(_) if exponent < 0 => Dual::from(1).over(&self.power(-1 - exponent)?.times(self)?),
            Dual::Moving(jet) => {
                let lower = jet.value.power(exponent - 1)?;
                let slope = lower.times(&i64::from(exponent).into())?.times(&jet.slope)?;
                Ok(Dual::moving(jet.level, lower.times(&jet.value)?, slope))
            }
        }
    }

    pub fn exp(&self) -> Result<Dual> {
        match self {
            Dual::Fixed(value) => Ok(value.exp()?.into()),
            Dual::Moving(jet) => {
                let value = jet.value.exp()?;
                Ok(Dual::moving(jet.level, value.clone(), value.times(&jet.slope)?))
            }
        }
    }

    /// The caller has shown that this is positive.
    pub fn log(&self, facts: &Facts) -> Result<Dual> {
        match self {
            Dual::Fixed(value) => Ok(value.log(facts)?.into()),
            Dual::Moving(jet) => {
                Ok(Dual::moving(jet.level, jet.value.log(facts)?, jet.slope.over(&jet.value)?))
            }
        }
    }

    pub fn sum(terms: &[Dual]) -> Result<Dual> {
        let level = terms.iter().map(Dual::level).max().unwrap_or(0);
        if level > 0 {
            let (values, slopes): (Vec<_>, Vec<_>) = terms.iter().map(|term| term.split(level)).unzip();
            return Ok(Dual::moving(level, Dual::sum(&values)?, Dual::sum(&slopes)?));
        }
        let mut sum = Sum::default();
        for term in terms {
            sum.add(term.value())?;
        }
        Ok(sum.finish()?.into())
    }
}
