//! Rows of long integers that are added up all at once.

use num_bigint::BigInt;
use num_traits::ToPrimitive;

/// Of a digit. The product of two leaves room in 128 bits for a sum of very many.
const BITS: u32 = 52;

/// The lowest signed digit of each integer, then the next of each, and so on.
#[derive(Clone, Default)]
pub struct Combination(Vec<i64>);

/// Takes the lowest digit off a total.
fn lowest(total: &mut i128) -> i64 {
    let digit = (*total as i64) << (64 - BITS) >> (64 - BITS);
    *total = total.wrapping_sub(digit.into()) >> BITS;
    digit
}

/// They have the number's sign.
fn digits(number: &BigInt) -> impl Iterator<Item = i64> {
    let (mask, sign) = ((1 << BITS) - 1, if *number < BigInt::ZERO { -1 } else { 1 });
    (0..number.bits()).step_by(BITS as usize).map(move |shift| {
        let word = (number.magnitude() >> shift).iter_u64_digits().next().unwrap_or(0);
        sign * (word & mask).to_i64().unwrap_or(0)
    })
}

impl Combination {
    /// Of `width` integers, this one is 1 and the others are 0.
    pub fn unit(position: usize, width: usize) -> Combination {
        Combination((0..width).map(|at| i64::from(at == position)).collect())
    }

    pub fn sum<'a>(terms: impl Iterator<Item = (BigInt, &'a Combination)>, width: usize) -> Combination {
        let mut totals = Vec::<i128>::new();
        for (factor, row) in terms {
            for (start, digit) in (0..).step_by(width).zip(digits(&factor)) {
                totals.resize(totals.len().max(start + row.0.len()), 0);
                for (total, other) in totals[start..].iter_mut().zip(&row.0) {
                    *total = total.wrapping_add(i128::from(digit).wrapping_mul((*other).into()));
                }
            }
        }
        let (mut carries, mut sum) = (vec![0_i128; width], Vec::with_capacity(totals.len() + width));
        for place in totals.chunks(width) {
            sum.extend(carries.iter_mut().zip(place).map(|(carry, total)| {
                *carry = carry.wrapping_add(*total);
                lowest(carry)
            }));
        }
        while carries.iter().any(|carry| *carry != 0) {
            sum.extend(carries.iter_mut().map(lowest));
        }
        Combination(sum)
    }

    /// The digits of all its integers.
    pub fn size(&self) -> usize {
        self.0.len()
    }

    pub fn integer(&self, position: usize, width: usize) -> BigInt {
        self.0.chunks(width).rev().fold(BigInt::ZERO, |higher, place| (higher << BITS) + place[position])
    }
}
