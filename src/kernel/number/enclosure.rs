//! Constants between two binary fractions. Every step rounds outward.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use super::Work;
use super::polynomial::{Atom, Polynomial};
use super::{MAX_ENCLOSURE_WORK, MAX_PRECISION, NumberError, Rational, Result, Scalar, Signs};

/// From `low * 2^shift` to `high * 2^shift`.
#[derive(Clone)]
struct Interval {
    low: BigInt,
    high: BigInt,
    shift: i64,
}

fn floor_shifted(value: &BigInt, by: i64) -> BigInt {
    if by >= 0 { value << by } else { value >> -by }
}

impl Interval {
    fn point(value: impl Into<BigInt>) -> Interval {
        let value = value.into();
        Interval { low: value.clone(), high: value, shift: 0 }
    }

    fn is_zero(&self) -> bool {
        self.low.is_zero() && self.high.is_zero()
    }

    /// Every member is less than `2^magnitude` in size.
    fn magnitude(&self) -> i64 {
        self.low.bits().max(self.high.bits()).cast_signed() + self.shift
    }

    fn at(&self, shift: i64) -> Interval {
        let by = self.shift - shift;
        Interval { low: floor_shifted(&self.low, by), high: -floor_shifted(&-&self.high, by), shift }
    }

    fn doubled(self, times: i64) -> Interval {
        Interval { shift: self.shift + times, ..self }
    }

    /// Every number that is no larger in size than some member.
    fn either_way(&self) -> Interval {
        let size = self.low.abs().max(self.high.abs());
        Interval { low: -&size, high: size, shift: self.shift }
    }

    fn ends(&self) -> Option<[Rational; 2]> {
        let unit = Rational::from(2).pow(self.shift).ok()?;
        Some([&self.low, &self.high].map(|end| &Rational::from(end.clone()) * &unit))
    }
}

/// Arithmetic to a number of significant bits. `None` means that no enclosure was found.
struct Arithmetic {
    bits: i64,
    work: Work,
    log_two: Option<Interval>,
    powers: BTreeMap<(Atom, Rational), Interval>,
}

impl Arithmetic {
    fn add(&self, a: &Interval, b: &Interval) -> Interval {
        if a.is_zero() || b.is_zero() {
            return if a.is_zero() { b.clone() } else { a.clone() };
        }
        let shift = a.magnitude().max(b.magnitude()) - self.bits;
        let (a, b) = (a.at(shift), b.at(shift));
        Interval { low: a.low + b.low, high: a.high + b.high, shift }
    }

    fn multiply(&mut self, a: &Interval, b: &Interval) -> Option<Interval> {
        self.work.spend((24 + self.bits / 64).pow(2))?;
        let (low, high) = if b.low.is_negative() {
            let mut ends = [&a.low * &b.low, &a.low * &b.high, &a.high * &b.low, &a.high * &b.high];
            ends.sort();
            let [low, _, _, high] = ends;
            (low, high)
        } else {
            let times = |end: &BigInt, is_outward: bool| end * if is_outward { &b.high } else { &b.low };
            (times(&a.low, a.low.is_negative()), times(&a.high, a.high.is_positive()))
        };
        let product = Interval { low, high, shift: a.shift + b.shift };
        (product.shift.abs() < 1 << 48)
            .then(|| product.at(product.shift.max(product.magnitude() - self.bits)))
    }

    fn reciprocal(&self, x: &Interval) -> Option<Interval> {
        let places = x.magnitude() - x.shift + self.bits;
        let one = BigInt::one() << places;
        let ends =
            || Interval { low: one.div_floor(&x.high), high: one.div_ceil(&x.low), shift: -places - x.shift };
        (x.low.is_positive() || x.high.is_negative()).then(ends)
    }

    fn divide(&mut self, a: &Interval, b: &Interval) -> Option<Interval> {
        self.multiply(a, &self.reciprocal(b)?)
    }

    fn power(&mut self, x: &Interval, exponent: i64) -> Option<Interval> {
        match exponent {
            ..0 => self.power(&self.reciprocal(x)?, exponent.checked_neg()?),
            0 => Some(Interval::point(1)),
            1 => Some(x.clone()),
            _ => {
                let (half, odd) = (self.power(x, exponent / 2)?, self.power(x, exponent % 2)?);
                let square = self.multiply(&half, &half)?;
                self.multiply(&square, &odd)
            }
        }
    }

    fn sqrt(&self, x: &Interval) -> Option<Interval> {
        let x = x.at(2 * (x.magnitude() / 2 - self.bits));
        (!x.low.is_negative()).then(|| Interval {
            low: x.low.sqrt(),
            high: x.high.sqrt() + 1,
            shift: x.shift / 2,
        })
    }

    fn exp(&mut self, x: &Interval) -> Option<Interval> {
        let halvings = Some((x.magnitude() + 8).max(0)).filter(|halvings| *halvings <= 48)?;
        let small = x.clone().doubled(-halvings);
        let (mut sum, mut term, mut index) = (Interval::point(1), Interval::point(1), 0);
        while !term.is_zero() && term.magnitude() > -self.bits {
            index += 1;
            term = self.multiply(&term, &small)?;
            term = self.divide(&term, &Interval::point(index))?;
            sum = self.add(&sum, &term);
        }
        // Each term is less than half the one before, so the rest is smaller than the last.
        self.power(&self.add(&sum, &term.either_way()), 1 << halvings)
    }

    fn log(&mut self, x: &Interval) -> Option<Interval> {
        let log_two = match self.log_two.take() {
            Some(known) => known,
            None => self.log_near_one(&Interval::point(2))?,
        };
        let whole = self.multiply(&log_two, &Interval::point(x.magnitude()))?;
        self.log_two = Some(log_two);
        let rest = self.log_near_one(&x.clone().doubled(-x.magnitude()))?;
        Some(self.add(&whole, &rest))
    }

    /// `log(x) = 2*(z + z^3/3 + z^5/5 + ...)` with `z = (x - 1)/(x + 1)`, if `|z| < 1/2`.
    fn log_near_one(&mut self, x: &Interval) -> Option<Interval> {
        let z = self.divide(&self.add(x, &Interval::point(-1)), &self.add(x, &Interval::point(1)));
        let z = z.filter(|z| z.magnitude() < 0)?;
        let square = self.multiply(&z, &z)?;
        let (mut sum, mut power, mut index) = (z.clone(), z, 1);
        while !power.is_zero() && power.magnitude() > -self.bits {
            index += 2;
            power = self.multiply(&power, &square)?;
            let term = self.divide(&power, &Interval::point(index))?;
            sum = self.add(&sum, &term);
        }
        // Each power is less than a quarter of the one before, so the rest is smaller than the last.
        Some(self.add(&sum, &power.either_way()).doubled(1))
    }

    fn rational(&mut self, value: &Rational) -> Option<Interval> {
        let (top, bottom) = (value.numerator(), value.denominator());
        self.work.spend(value.words() * (2 + self.bits.unsigned_abs() / 64))?;
        let shift = top.bits().cast_signed() - bottom.bits().cast_signed() - self.bits;
        let (top, bottom) = (top << (-shift).max(0), bottom << shift.max(0));
        let (low, rest) = top.div_mod_floor(&bottom);
        Some(Interval { high: &low + u8::from(!rest.is_zero()), low, shift })
    }

    fn atom(&mut self, atom: &Atom, power: &Rational) -> Option<Interval> {
        let argument = self.scalar(atom.argument()?)?;
        let logarithm = match atom {
            Atom::Symbol(_) => return None,
            Atom::Sealed(_) => return self.power(&argument, power.to_i64()?),
            Atom::Log(_) => return self.log(&argument).and_then(|log| self.power(&log, power.to_i64()?)),
            Atom::Root(_) if *power == Rational::HALF => return self.sqrt(&argument),
            Atom::Root(_) => self.log(&argument)?,
            Atom::Exp(_) => argument,
        };
        let power = self.rational(power)?;
        let exponent = self.multiply(&logarithm, &power)?;
        self.exp(&exponent)
    }

    fn polynomial(&mut self, polynomial: &Polynomial) -> Option<Interval> {
        polynomial.terms.iter().try_fold(Interval::point(0), |sum, (monomial, coefficient)| {
            let mut term = self.rational(coefficient)?;
            for power in &monomial.0 {
                let factor = self.powers.get(power).cloned().or_else(|| self.atom(&power.0, &power.1))?;
                self.powers.entry(power.clone()).or_insert_with(|| factor.clone());
                term = self.multiply(&term, &factor)?;
            }
            Some(self.add(&sum, &term))
        })
    }

    fn scalar(&mut self, value: &Scalar) -> Option<Interval> {
        value.bottom().iter().try_fold(self.polynomial(&value.top())?, |quotient, (factor, power)| {
            let factor = self.polynomial(factor)?;
            let factor = self.power(&factor, (*power).into())?;
            self.divide(&quotient, &factor)
        })
    }
}

impl Scalar {
    /// The first answer that ever tighter enclosures give.
    fn enclosed<T>(&self, answer: impl Fn(&Interval) -> Option<T>) -> Option<T> {
        let mut arithmetic =
            Arithmetic { bits: 128, work: Work(MAX_ENCLOSURE_WORK), log_two: None, powers: BTreeMap::new() };
        while self.is_constant() && arithmetic.bits <= MAX_PRECISION {
            if let Some(answer) = arithmetic.scalar(self).as_ref().and_then(&answer) {
                return Some(answer);
            }
            (arithmetic.bits, arithmetic.log_two) = (2 * arithmetic.bits, None);
            arithmetic.powers.clear();
        }
        None
    }

    /// The sign of a constant, if an enclosure leaves out zero.
    pub(super) fn enclosed_sign(&self) -> Option<Signs> {
        self.enclosed(|x| {
            x.low.is_positive().then_some(Signs::POSITIVE).or(x.high.is_negative().then_some(Signs::NEGATIVE))
        })
    }

    /// A lower and an upper bound of a constant.
    pub(super) fn bounds(&self) -> Option<[Rational; 2]> {
        self.enclosed(|x| Some(x.ends()))?
    }

    /// The value of a monotone function at a constant: it is that at both ends of an enclosure.
    pub fn rounded<T: PartialEq>(&self, round: impl Fn(&Rational) -> T) -> Result<T> {
        if let Some(value) = self.as_rational() {
            return Ok(round(value));
        }
        let answer = self.enclosed(|x| match x.ends().map(|ends| ends.each_ref().map(&round)) {
            Some([low, high]) => (low == high).then_some(Ok(low)),
            None => Some(Err(NumberError::TooLarge("a number is too far from 1 to round"))),
        });
        answer.unwrap_or(Err(NumberError::Undecided("no enclosure of a value is tight enough to round it")))
    }

    pub fn floor(&self) -> Result<Rational> {
        self.rounded(Rational::floor)
    }
}
