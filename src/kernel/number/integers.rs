//! Long integers in `dashu-int`, whose gcd, digits and short sums are faster than those of `num-bigint`.

use dashu_int::ops::{Gcd, UnsignedAbs};
use dashu_int::{IBig, UBig};
use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{One, Signed, ToPrimitive};

pub fn to_dashu(x: &BigInt) -> IBig {
    let bytes = Vec::from_iter(x.iter_u64_digits().map(u64::to_le_bytes));
    let size = IBig::from(UBig::from_le_bytes(bytes.as_flattened()));
    if x.is_negative() { -size } else { size }
}

pub fn from_dashu(x: IBig) -> BigInt {
    let (is_negative, mut bytes) = (x < IBig::ZERO, x.unsigned_abs().to_le_bytes().into_vec());
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    let size =
        BigInt::from(BigUint::new(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()));
    if is_negative { -size } else { size }
}

/// `b` is not zero.
pub fn gcd(a: &BigInt, b: &BigInt) -> BigInt {
    let with_word = |long: &BigInt, word: u64| {
        Integer::gcd(&(long.magnitude() % &BigUint::from(word)).to_u64().unwrap_or(0), &word).into()
    };
    match (a.magnitude().to_u64(), b.magnitude().to_u64()) {
        (Some(1), _) | (_, Some(1)) => BigInt::one(),
        (Some(a), Some(b)) => Integer::gcd(&a, &b).into(),
        (_, Some(word)) => with_word(a, word),
        (Some(word @ 1..), _) => with_word(b, word),
        _ if a == b => a.abs(),
        _ => from_dashu(to_dashu(a).gcd(to_dashu(b)).into()),
    }
}

/// The number with these decimal digits.
pub fn from_digits(digits: &str) -> Option<BigInt> {
    digits.parse().ok().map(from_dashu)
}
