//! Exact rationals.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::{Arc, OnceLock};

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Pow, Signed, ToPrimitive, Zero};

use super::integers::{gcd, to_dashu};
use super::{MAX_BITS, MAX_SUM_WORK, NumberError, Result, limit};

const LONG_WORDS: u64 = 1024;
const TOO_MANY_BITS: &str = "a number has more than 2^22 bits";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rational(Form);

/// In lowest terms with a positive denominator, and `Small` exactly when both parts fit in 63 bits.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Form {
    Small(i64, i64),
    Big(Arc<(BigInt, BigInt, Text)>),
}

/// A long number is turned into digits once, however often it is printed. They are no part of its value.
#[derive(Debug, Default)]
struct Text(OnceLock<Box<str>>);

impl PartialEq for Text {
    fn eq(&self, _: &Text) -> bool {
        true
    }
}

impl Eq for Text {}

impl std::hash::Hash for Text {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

use Form::{Big, Small};

impl Rational {
    pub const ZERO: Rational = Rational(Small(0, 1));
    pub const ONE: Rational = Rational(Small(1, 1));
    pub const HALF: Rational = Rational(Small(1, 2));

    /// The reduced fraction, or `None` if the denominator is zero.
    pub fn new(numerator: BigInt, denominator: BigInt) -> Option<Self> {
        Rational::from(numerator).checked_div(&denominator.into())
    }

    /// From coprime parts, of which the second is positive.
    fn reduced<T: ToPrimitive + Into<BigInt>>(top: T, bottom: T) -> Self {
        match (top.to_i64(), bottom.to_i64()) {
            (Some(top), Some(bottom)) if top != i64::MIN => Rational(Small(top, bottom)),
            _ => Rational(Big(Arc::new((top.into(), bottom.into(), Text::default())))),
        }
    }

    fn parts(&self) -> (Cow<'_, BigInt>, Cow<'_, BigInt>) {
        match &self.0 {
            Small(top, bottom) => (Cow::Owned((*top).into()), Cow::Owned((*bottom).into())),
            Big(parts) => (Cow::Borrowed(&parts.0), Cow::Borrowed(&parts.1)),
        }
    }

    pub fn numerator(&self) -> BigInt {
        self.parts().0.into_owned()
    }

    pub fn denominator(&self) -> BigInt {
        self.parts().1.into_owned()
    }

    pub fn is_zero(&self) -> bool {
        matches!(self.0, Small(0, _))
    }

    /// Whether both parts fit in 63 bits.
    pub fn is_small(&self) -> bool {
        matches!(self.0, Small(..))
    }

    pub fn is_one(&self) -> bool {
        matches!(self.0, Small(1, 1))
    }

    pub fn is_integer(&self) -> bool {
        match &self.0 {
            Small(_, bottom) => *bottom == 1,
            Big(parts) => parts.1.is_one(),
        }
    }

    pub fn is_positive(&self) -> bool {
        !self.is_zero() && !self.is_negative()
    }

    pub fn is_negative(&self) -> bool {
        match &self.0 {
            Small(top, _) => *top < 0,
            Big(parts) => parts.0.is_negative(),
        }
    }

    /// The value, if it is an integer that fits.
    pub fn to_i64(&self) -> Option<i64> {
        match &self.0 {
            Small(top, bottom) => (*bottom == 1).then_some(*top),
            Big(parts) => parts.0.to_i64().filter(|_| parts.1.is_one()),
        }
    }

    /// The length of the numerator or of the denominator, whichever is longer.
    pub fn bits(&self) -> u64 {
        match &self.0 {
            Small(top, bottom) => (64 - (top.abs() | bottom).leading_zeros()).into(),
            Big(parts) => parts.0.bits().max(parts.1.bits()),
        }
    }

    pub(super) fn words(&self) -> u64 {
        self.bits().div_ceil(64)
    }

    /// This number, if it is within [`MAX_BITS`]. The operators do not check that themselves.
    pub fn bounded(self) -> Result<Self> {
        self.check_size().map(|()| self)
    }

    pub(super) fn check_size(&self) -> Result<()> {
        limit(self.is_small() || self.bits() <= MAX_BITS, TOO_MANY_BITS)
    }

    pub fn abs(&self) -> Self {
        if self.is_negative() { -self } else { self.clone() }
    }

    pub fn floor(&self) -> Self {
        match &self.0 {
            Small(top, bottom) => top.div_euclid(*bottom).into(),
            Big(parts) => parts.0.div_floor(&parts.1).into(),
        }
    }

    pub fn ceil(&self) -> Self {
        -&(-self).floor()
    }

    pub fn recip(&self) -> Option<Self> {
        match &self.0 {
            Small(0, _) => None,
            Small(top, bottom) => Some(Rational(Small(bottom * top.signum(), top.abs()))),
            Big(parts) => Some(Rational::reduced(&parts.1 * parts.0.signum(), parts.0.abs())),
        }
    }

    pub fn checked_div(&self, divisor: &Self) -> Option<Self> {
        Some(self * &divisor.recip()?)
    }

    /// `0^0` is 1.
    pub fn pow(&self, exponent: i64) -> Result<Self> {
        let base = if exponent < 0 { self.recip().ok_or(NumberError::DivisionByZero)? } else { self.clone() };
        let count = exponent.unsigned_abs();
        if count == 1 {
            return base.bounded();
        }
        limit((base.bits() - 1).saturating_mul(count) < MAX_BITS, TOO_MANY_BITS)?;
        let (top, bottom) = base.parts();
        Rational::reduced(Pow::pow(&*top, count), Pow::pow(&*bottom, count)).bounded()
    }

    /// The same divisor for all multiples of a list: it leaves the first entry positive and all of
    /// them coprime integers, or, where those would be huge, the first entry 1. It is never zero.
    pub(super) fn content<'a>(mut entries: impl Iterator<Item = &'a Rational>) -> Self {
        let Some(first) = entries.next().filter(|first| !first.is_zero()) else { return Rational::ONE };
        let mut content = first.clone();
        let mut growth = Rational::ONE;
        for entry in entries {
            if let Some(ratio) = entry.checked_div(&content).filter(|ratio| !ratio.is_integer()) {
                let step = Rational::reduced(BigInt::one(), ratio.denominator());
                (content, growth) = (&content * &step, &growth * &step);
                if growth.bits() > 1024 {
                    return first.clone();
                }
            }
        }
        content
    }
}

impl Default for Rational {
    fn default() -> Self {
        Rational::ZERO
    }
}

impl From<i64> for Rational {
    fn from(value: i64) -> Self {
        Rational::reduced(value, 1)
    }
}

impl From<BigInt> for Rational {
    fn from(value: BigInt) -> Self {
        Rational::reduced(value, BigInt::one())
    }
}

impl std::ops::Neg for &Rational {
    type Output = Rational;
    fn neg(self) -> Rational {
        match &self.0 {
            Small(top, bottom) => Rational(Small(-top, *bottom)),
            Big(parts) => Rational::reduced(-&parts.0, parts.1.clone()),
        }
    }
}

fn cancelled<'a>(top: Cow<'a, BigInt>, bottom: Cow<'a, BigInt>) -> (Cow<'a, BigInt>, Cow<'a, BigInt>) {
    match gcd(&top, &bottom) {
        common if common.is_one() => (top, bottom),
        common => (Cow::Owned(&*top / &common), Cow::Owned(&*bottom / &common)),
    }
}

/// Whether sums of products of these parts fit in a word.
fn are_half_words(parts: [i64; 4]) -> bool {
    parts.iter().fold(0, |all, part| all | part.unsigned_abs()) < 1 << 31
}

/// `bottom` is positive.
fn lowest(top: i64, bottom: i64) -> Rational {
    let (mut common, mut rest) = (bottom.unsigned_abs(), top.unsigned_abs());
    while rest != 0 {
        (common, rest) = (rest, common % rest);
    }
    Rational(Small(top / common as i64, bottom / common as i64))
}

fn wide(a: i64, b: i64) -> i128 {
    i128::from(a) * i128::from(b)
}

/// Sums and products keep their gcds small, as in Knuth, TAOCP volume 2, section 4.5.1.
impl std::ops::Add for &Rational {
    type Output = Rational;
    fn add(self, other: &Rational) -> Rational {
        match (&self.0, &other.0) {
            (Small(0, _), _) => other.clone(),
            (_, Small(0, _)) => self.clone(),
            (&Small(a, 1), &Small(c, d)) | (&Small(c, d), &Small(a, 1)) => {
                Rational::reduced(wide(a, d) + i128::from(c), d.into())
            }
            (&Small(a, b), &Small(c, d)) if are_half_words([a, b, c, d]) => lowest(a * d + c * b, b * d),
            (&Small(a, b), &Small(c, d)) => {
                let shared = Integer::gcd(&b, &d);
                let top = wide(a, d / shared) + wide(c, b / shared);
                if shared == 1 {
                    return Rational::reduced(top, wide(b, d));
                }
                let common = Integer::gcd(&(top % i128::from(shared)), &shared.into());
                Rational::reduced(top / common, wide(b / shared, d) / common)
            }
            _ => {
                let ((a, b), (c, d)) = (self.parts(), other.parts());
                if b.is_one() && d.is_one() {
                    return (&*a + &*c).into();
                }
                let shared = gcd(&b, &d);
                if shared.is_one() {
                    return Rational::reduced(&*a * &*d + &*c * &*b, &*b * &*d);
                }
                let rest = &*b / &shared;
                let top = &*a * (&*d / &shared) + &*c * &rest;
                if top.is_zero() {
                    return Rational::ZERO;
                }
                let common = gcd(&top, &shared);
                Rational::reduced(top / &common, rest * (&*d / &common))
            }
        }
    }
}

impl std::ops::Sub for &Rational {
    type Output = Rational;
    fn sub(self, other: &Rational) -> Rational {
        self + &-other
    }
}

impl std::ops::Mul for &Rational {
    type Output = Rational;
    fn mul(self, other: &Rational) -> Rational {
        match (&self.0, &other.0) {
            (Small(1, 1), _) | (_, Small(0, _)) => other.clone(),
            (_, Small(1, 1)) | (Small(0, _), _) => self.clone(),
            (&Small(a, 1), &Small(c, 1)) => Rational::reduced(wide(a, c), 1),
            (&Small(a, b), &Small(c, d)) if are_half_words([a, b, c, d]) => lowest(a * c, b * d),
            (&Small(a, b), &Small(c, d)) => {
                let (first, second) = (Integer::gcd(&(a % d), &d), Integer::gcd(&(c % b), &b));
                Rational::reduced(wide(a / first, c / second), wide(b / second, d / first))
            }
            _ => {
                let ((a, b), (c, d)) = (self.parts(), other.parts());
                let ((a, d), (c, b)) = (cancelled(a, d), cancelled(c, b));
                Rational::reduced(&*a * &*c, &*b * &*d)
            }
        }
    }
}

impl Ord for Rational {
    fn cmp(&self, other: &Self) -> Ordering {
        if let (&Small(a, b), &Small(c, d)) = (&self.0, &other.0) {
            return wide(a, d).cmp(&wide(c, b));
        }
        let ((a, b), (c, d)) = (self.parts(), other.parts());
        if b == d { a.cmp(&c) } else { (&*a * &*d).cmp(&(&*c * &*b)) }
    }
}

impl PartialOrd for Rational {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl std::fmt::Display for Rational {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.0 {
            Small(top, 1) => write!(f, "{top}"),
            Small(top, bottom) => write!(f, "{top}/{bottom}"),
            Big(parts) => f.write_str(parts.2.0.get_or_init(|| match self.is_integer() {
                true => to_dashu(&parts.0).to_string().into(),
                false => format!("{}/{}", to_dashu(&parts.0), to_dashu(&parts.1)).into(),
            })),
        }
    }
}

/// A running total that adds numbers of like length to each other, as a balanced tree would.
#[derive(Clone, Debug, Default)]
pub(super) struct Total {
    /// Each is more than twice as long as the next.
    longer: Vec<Rational>,
    last: Rational,
    /// Products of words spent on the common factors of long denominators.
    work: u64,
}

impl Total {
    pub fn add(&mut self, value: &Rational) -> Result<()> {
        let alike = |long: &Rational, short: &Rational| long.words() <= 2 * short.words();
        if !alike(&self.last, value) {
            self.longer.push(std::mem::take(&mut self.last));
        }
        self.add_to_last(value)?;
        while let Some(long) = self.longer.pop_if(|long| alike(long, &self.last)) {
            self.add_to_last(&long)?;
        }
        Ok(())
    }

    fn add_to_last(&mut self, value: &Rational) -> Result<()> {
        if value.words() > LONG_WORDS {
            self.work += (self.last.denominator().bits() / 64) * (value.denominator().bits() / 64);
            limit(self.work <= MAX_SUM_WORK, "a sum of too many fractions with long denominators")?;
        }
        self.last = (&self.last + value).bounded()?;
        Ok(())
    }

    pub fn finish(self) -> Result<Rational> {
        self.longer.iter().rev().try_fold(self.last, |total, long| (&total + long).bounded())
    }
}
