//! The operations on long integers at which `dashu-int` is several times as fast as `num-bigint`.

use dashu_int::{UBig, ops::Gcd};
use num_bigint::{BigInt, BigUint, Sign};
use num_integer::Integer;
use num_traits::{One, Signed, ToPrimitive};

fn to_dashu(x: &BigUint) -> UBig {
    let mut bytes = Vec::with_capacity(8 * x.iter_u64_digits().len());
    x.iter_u64_digits().for_each(|word| bytes.extend_from_slice(&word.to_le_bytes()));
    UBig::from_le_bytes(&bytes)
}

fn from_dashu(x: &UBig) -> BigInt {
    BigInt::from_bytes_le(Sign::Plus, &x.to_le_bytes())
}

/// `b` is not zero.
pub(super) fn gcd(a: &BigInt, b: &BigInt) -> BigInt {
    let (a, b) = (a.magnitude(), b.magnitude());
    let with_word = |long: &BigUint, word: u64| {
        Integer::gcd(&(long % &BigUint::from(word)).to_u64().unwrap_or(0), &word).into()
    };
    match (a.to_u64(), b.to_u64()) {
        (Some(1), _) | (_, Some(1)) => BigInt::one(),
        (Some(a), Some(b)) => Integer::gcd(&a, &b).into(),
        (_, Some(word)) => with_word(a, word),
        (Some(word @ 1..), _) => with_word(b, word),
        _ if a == b => a.clone().into(),
        _ => from_dashu(&to_dashu(a).gcd(to_dashu(b))),
    }
}

/// In decimal.
pub(super) fn digits(x: &BigInt) -> String {
    format!("{}{}", if x.is_negative() { "-" } else { "" }, to_dashu(x.magnitude()))
}

/// The number with these decimal digits.
pub fn from_digits(digits: &str) -> Option<BigInt> {
    digits.parse().ok().map(|whole| from_dashu(&whole))
}
