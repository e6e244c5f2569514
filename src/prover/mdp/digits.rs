//! Integers in the base of a prime, with digits from -prime/2 to prime/2 and the lowest first.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{ToPrimitive, Zero};

use super::modular::Prime;

/// So many products of digits sum to less than `2^125` in size.
const PRODUCTS: usize = 127;

#[derive(Clone, Copy)]
pub struct Base {
    pub prime: Prime,
    /// Of the prime, modulo `2^128`.
    inverse: i128,
}

fn times(a: i64, b: i64) -> i128 {
    i128::from(a).wrapping_mul(b.into())
}

/// Modulo `2^128`.
fn dot(row: &[(usize, i64)], vector: &[i64]) -> i128 {
    row.iter().fold(0, |total, &(at, digit)| total.wrapping_add(times(digit, vector[at])))
}

impl Base {
    pub fn new(prime: Prime) -> Base {
        let odd = i128::from(prime.0);
        let newton = |x: i128, _| x.wrapping_mul(2_i128.wrapping_sub(odd.wrapping_mul(x)));
        Base { prime, inverse: (0..6).fold(odd, newton) }
    }

    /// Of a number below `2^125` in size.
    pub fn residue(self, x: i128) -> u64 {
        self.prime.reduce((u128::from(self.prime.0) << 66).wrapping_add_signed(x))
    }

    pub fn digit(self, residue: u64) -> i64 {
        residue as i64 - if residue > self.prime.0 / 2 { self.prime.0 as i64 } else { 0 }
    }

    pub fn digits(self, number: &BigInt) -> impl Iterator<Item = i64> + use<> {
        let (prime, mut rest) = (self.prime.0, number.clone());
        std::iter::from_fn(move || {
            if rest.bits() < 59 {
                return std::mem::take(&mut rest).to_i64().filter(|digit| *digit != 0);
            }
            let (higher, residue) = rest.div_mod_floor(&prime.into());
            let digit = self.digit(residue.to_u64()?);
            rest = higher + u8::from(digit < 0);
            Some(digit)
        })
    }

    pub fn number<D: Copy>(self, digits: &[D]) -> BigInt
    where
        BigInt: std::ops::AddAssign<D>,
    {
        digits.iter().rev().fold(BigInt::zero(), |mut total, digit| {
            total *= self.prime.0;
            total += *digit;
            total
        })
    }

    pub fn power(self, exponent: usize) -> BigInt {
        num_traits::pow(self.prime.0.into(), exponent)
    }

    /// The sum of `start` and the parts, modulo `2^128` and modulo the prime.
    fn total(self, start: i128, parts: impl Iterator<Item = i128>) -> (i128, u64) {
        parts.fold((start, self.residue(start)), |(total, residue), part| {
            (total.wrapping_add(part), self.residue(part + i128::from(residue)))
        })
    }

    /// `start` plus the product of a sparse row and a vector, modulo `2^128` and modulo the prime.
    pub fn sum(self, start: i128, row: &[(usize, i64)], vector: &[i64]) -> (i128, u64) {
        self.total(start, row.chunks(PRODUCTS).map(|chunk| dot(chunk, vector)))
    }

    /// The same sum over the prime, which divides it. The quotient is short, so an overflow does no harm.
    pub fn carry(self, start: i128, row: &[(usize, i64)], vector: &[i64]) -> i128 {
        start.wrapping_add(dot(row, vector)).wrapping_mul(self.inverse)
    }

    /// The lowest digits of the product, as many as `b` has.
    pub fn product(self, a: &[i64], b: &[i64]) -> Vec<i64> {
        let mut carry = 0;
        Vec::from_iter((0..b.len()).map(|place| {
            let parts = a.chunks(PRODUCTS).zip(b[..=place].rchunks(PRODUCTS)).map(|(a, b)| {
                a.iter().zip(b.iter().rev()).fold(0, |total: i128, (x, y)| total.wrapping_add(times(*x, *y)))
            });
            let (total, residue) = self.total(carry, parts);
            let digit = self.digit(residue);
            carry = total.wrapping_sub(digit.into()).wrapping_mul(self.inverse);
            digit
        }))
    }
}
