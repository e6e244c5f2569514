//! Exact numbers, and what can be shown about their signs.

mod enclosure;
mod facts;
mod integers;
mod linear;
mod logarithm;
mod polynomial;
mod primes;
mod query;
mod rational;
mod scalar;
mod signs;
mod spelling;

pub use facts::Facts;
pub use integers::{from_dashu, from_digits, gcd, to_dashu};
pub use rational::Rational;
pub use scalar::{Scalar, Sum, SymbolicTerm};
pub use signs::Signs;

/// Bits in the numerator or the denominator of a rational.
pub const MAX_BITS: u64 = 1 << 22;
/// Terms in a polynomial.
pub const MAX_TERMS: usize = 1 << 18;
/// The [`Scalar::cost`] of one value.
pub const MAX_SIZE: u64 = 1 << 23;
/// The power of an unknown, a logarithm or a factor of a denominator.
pub const MAX_DEGREE: u32 = 1 << 20;
/// Logarithms, exponentials and roots within one another.
pub const MAX_NESTING: u32 = 32;
/// Steps in one product or quotient of polynomials. A pair of small terms takes about four.
pub const MAX_PRODUCT_WORK: u64 = 1 << 24;
/// Products of machine words spent on the long denominators of one sum.
pub const MAX_SUM_WORK: u64 = 1 << 29;
/// Significant bits in an enclosure.
pub const MAX_PRECISION: i64 = 1 << 14;
/// Products of machine words spent on the enclosures of one constant.
pub const MAX_ENCLOSURE_WORK: u64 = 1 << 31;
/// Steps spent on one question about signs.
pub const MAX_SIGN_WORK: u64 = 1 << 21;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NumberError {
    #[error("division by zero")]
    DivisionByZero,
    #[error("{0}")]
    TooLarge(&'static str),
    #[error("{0}")]
    Undecided(&'static str),
}

type Result<T> = std::result::Result<T, NumberError>;

/// Fails with the given text unless a quantity is within its limit.
fn limit(within: bool, otherwise: &'static str) -> Result<()> {
    if within { Ok(()) } else { Err(NumberError::TooLarge(otherwise)) }
}

/// The steps that are left for a job.
struct Work(u64);

impl Work {
    fn spend(&mut self, steps: impl TryInto<u64>) -> Option<()> {
        self.0 = self.0.saturating_sub(steps.try_into().unwrap_or(u64::MAX));
        (self.0 > 0).then_some(())
    }
}

/// Applies `op` key by key to two lists sorted by key, in which zeros are left out.
fn merge<K: Ord + Clone>(
    mut left: &[(K, Rational)],
    mut right: &[(K, Rational)],
    op: impl Fn(&Rational, &Rational) -> Rational,
) -> Vec<(K, Rational)> {
    let mut merged = Vec::with_capacity(left.len() + right.len());
    loop {
        let order = match (left, right) {
            ([], []) => return merged,
            ([a, ..], [b, ..]) => a.0.cmp(&b.0),
            _ => right.len().cmp(&left.len()),
        };
        let (key, value) = match order {
            std::cmp::Ordering::Less => (&left[0].0, op(&left[0].1, &Rational::ZERO)),
            std::cmp::Ordering::Equal => (&left[0].0, op(&left[0].1, &right[0].1)),
            std::cmp::Ordering::Greater => (&right[0].0, op(&Rational::ZERO, &right[0].1)),
        };
        if !value.is_zero() {
            merged.push((key.clone(), value));
        }
        left = &left[usize::from(order.is_le())..];
        right = &right[usize::from(order.is_ge())..];
    }
}
