//! Integers in the base of a prime, with digits from -prime/2 to prime/2 and the lowest first.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{ToPrimitive, Zero};

use super::modular::Prime;

/// So many products of digits sum to less than `2^125` in size.
const PRODUCTS: usize = 127;
/// Fewer zeros than this are multiplied rather than skipped.
const GAP: usize = 8;

#[derive(Clone, Copy)]
pub struct Base {
    pub prime: Prime,
    /// Of the prime, modulo `2^128`.
    inverse: i128,
}

/// Modulo `2^128`.
fn dot<'a>(pairs: impl Iterator<Item = (&'a i64, &'a i64)>) -> i128 {
    pairs.fold(0, |total, (a, b)| total.wrapping_add(i128::from(*a).wrapping_mul((*b).into())))
}

/// A row of digits, as runs of neighbours with the place at which each starts.
pub struct Runs(Vec<(usize, Vec<i64>)>);

impl Runs {
    pub fn of(mut digits: Vec<(usize, i64)>) -> Runs {
        digits.sort_unstable();
        let mut runs = Vec::<(usize, Vec<i64>)>::new();
        for (place, digit) in digits {
            match runs.last_mut() {
                Some((start, run)) if place - *start < PRODUCTS.min(run.len() + GAP) => {
                    run.resize(place - *start, 0);
                    run.push(digit);
                }
                _ => runs.push((place, vec![digit])),
            }
        }
        Runs(runs)
    }

    pub fn size(&self) -> usize {
        self.0.iter().map(|(_, run)| run.len()).sum()
    }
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
            let (higher, residue) = rest.div_rem(&prime.into());
            let residue = residue.to_i64()?;
            let digit = self.digit(self.residue(residue.into()));
            rest = higher + (residue - digit).signum();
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
    pub fn sum(self, start: i128, row: &Runs, vector: &[i64]) -> (i128, u64) {
        self.total(start, row.0.iter().map(|(place, run)| dot(run.iter().zip(&vector[*place..]))))
    }

    /// Such a sum over the prime, which divides it. The quotient is short, so an overflow does no harm.
    pub fn carry(self, start: i128, row: &[(usize, i64)], vector: &[i64]) -> i128 {
        start
            .wrapping_add(dot(row.iter().map(|(place, digit)| (digit, &vector[*place]))))
            .wrapping_mul(self.inverse)
    }

    /// The lowest digits of the product, as many as `b` has.
    pub fn product(self, a: &[i64], b: &[i64]) -> Vec<i64> {
        let mut carry = 0;
        Vec::from_iter((0..b.len()).map(|place| {
            let parts = a.chunks(PRODUCTS).zip(b[..=place].rchunks(PRODUCTS));
            let parts = parts.map(|(a, b)| dot(a.iter().zip(b.iter().rev())));
            let (total, residue) = self.total(carry, parts);
            let digit = self.digit(residue);
            carry = total.wrapping_sub(digit.into()).wrapping_mul(self.inverse);
            digit
        }))
    }
}
