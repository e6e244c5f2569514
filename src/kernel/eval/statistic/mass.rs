//! Masses as integers over one denominator wherever they are rational, so that no sum is reduced.

use dashu_int::IBig;
use num_bigint::BigInt;
use num_traits::{One, Zero};

use crate::kernel::dual::Dual;
use crate::kernel::error::Result;
use crate::kernel::number::{Rational, from_dashu, gcd, to_dashu};

#[derive(Clone)]
pub enum Mass {
    Whole(IBig),
    Other(Dual),
}

/// Coprime integers, and the positive unit of which the values are those multiples.
pub fn whole_multiples(values: &[Rational]) -> (Vec<BigInt>, Rational) {
    let bottom = values.iter().fold(BigInt::one(), |bottom, value| {
        &bottom / gcd(&bottom, &value.denominator()) * value.denominator()
    });
    let tops = Vec::from_iter(values.iter().map(|value| value.numerator() * (&bottom / value.denominator())));
    let common = tops
        .iter()
        .filter(|top| !top.is_zero())
        .fold(BigInt::ZERO, |common, top| gcd(&common, top))
        .max(BigInt::one());
    (tops.iter().map(|top| top / &common).collect(), Rational::new(common, bottom).unwrap_or(Rational::ONE))
}

impl Mass {
    pub const ZERO: Mass = Mass::Whole(IBig::ZERO);

    pub fn of(count: i64) -> Mass {
        Mass::Whole(count.into())
    }

    /// The masses as multiples of a unit.
    pub fn scaled(masses: Vec<Dual>) -> (Vec<Mass>, Rational) {
        let rational = |mass: &Dual| mass.value().as_rational().filter(|_| mass.level() == 0).cloned();
        match masses.iter().map(rational).collect::<Option<Vec<_>>>() {
            Some(masses) => {
                let (multiples, unit) = whole_multiples(&masses);
                (multiples.iter().map(to_dashu).map(Mass::Whole).collect(), unit)
            }
            None => (masses.into_iter().map(Mass::Other).collect(), Rational::ONE),
        }
    }

    pub fn into_dual(self) -> Dual {
        match self {
            Mass::Whole(whole) => Rational::from(from_dashu(whole)).into(),
            Mass::Other(other) => other,
        }
    }

    /// Roughly the machine words that it takes.
    pub fn words(&self) -> u64 {
        match self {
            Mass::Whole(whole) => size_of_val(whole.as_sign_words().1).div_ceil(8) as u64,
            Mass::Other(other) => (16 + 4 * other.value().cost()) << other.level().min(8),
        }
    }

    /// The steps of evaluation that a product counts as.
    pub fn steps(&self, other: &Mass) -> u64 {
        2 + self.words() * other.words() / 32
    }

    pub fn times(&self, other: &Mass) -> Result<Mass> {
        Ok(match (self, other) {
            (Mass::Whole(a), Mass::Whole(b)) => Mass::Whole(a * b),
            _ => Mass::Other(self.clone().into_dual().times(&other.clone().into_dual())?),
        })
    }

    pub fn add(&mut self, other: Mass) -> Result<()> {
        match (&mut *self, other) {
            (Mass::Whole(own), other) if own.is_zero() => *self = other,
            (Mass::Whole(own), Mass::Whole(other)) => *own += other,
            (_, other) => *self = Mass::Other(self.clone().into_dual().plus(&other.into_dual())?),
        }
        Ok(())
    }

    /// Times `up / down`. An integer must stay one.
    pub fn rescaled(self, up: i64, down: i64) -> Result<Mass> {
        Ok(match self {
            Mass::Whole(whole) if up == down || whole.is_zero() => Mass::Whole(whole),
            Mass::Whole(whole) if down == 1 => Mass::Whole(whole * up),
            Mass::Whole(whole) => Mass::Whole(whole * up / down),
            Mass::Other(other) => Mass::Other(other.times(&Dual::from(up).over(&down.into())?)?),
        })
    }
}
