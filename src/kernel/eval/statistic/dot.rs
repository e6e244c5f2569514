//! Sums of products of masses. `num-bigint` allocates for each product, which takes longer than a
//! short product does, so those are added word by word in place.

use num_bigint::{BigInt, BigUint, Sign};

use super::mass::Mass;
use crate::kernel::error::Result;

/// The words of the shorter factor, above which the library's product is the faster.
const SHORT: usize = 32;

fn length(x: &BigInt) -> usize {
    x.iter_u64_digits().len()
}

#[derive(Default)]
pub struct Dot {
    /// For each place, least significant first, the signed sum of the words of the short products.
    columns: Vec<i128>,
    rest: Option<Mass>,
}

impl Dot {
    pub fn is_empty(&self) -> bool {
        self.rest.is_none()
    }

    pub fn add(&mut self, a: &Mass, b: &Mass) -> Result<()> {
        match (&mut self.rest, a, b) {
            (None, ..) => self.rest = Some(a.times(b)?),
            (_, Mass::Whole(a), Mass::Whole(b)) if length(a).min(length(b)) <= SHORT => {
                self.add_in_place(a, b)
            }
            (Some(rest), ..) => rest.add(a.times(b)?)?,
        }
        Ok(())
    }

    /// Nothing wraps: a column would need 2^63 words for that.
    fn add_in_place(&mut self, a: &BigInt, b: &BigInt) {
        let (short, long) = if length(a) <= length(b) { (a, b) } else { (b, a) };
        if self.columns.len() < length(a) + length(b) {
            self.columns.resize(length(a) + length(b), 0);
        }
        for (shift, word) in short.iter_u64_digits().enumerate() {
            let columns = &mut self.columns[shift..=shift + length(long)];
            if a.sign() == b.sign() {
                add_row(columns, word, long, i128::wrapping_add);
            } else {
                add_row(columns, word, long, i128::wrapping_sub);
            }
        }
    }

    /// The sum, which then starts again from 0.
    #[expect(clippy::cast_possible_truncation, reason = "the high half is carried")]
    pub fn take(&mut self) -> Result<Mass> {
        let mut sum = self.rest.take().unwrap_or(Mass::ZERO);
        if !self.columns.is_empty() {
            // The columns have the sign of what they carry out.
            let is_negative = self.columns.iter().fold(0, |carry, column| (carry + column) >> 64) < 0;
            let (mut halves, mut carry) = (Vec::with_capacity(2 * self.columns.len() + 2), 0);
            for column in self.columns.drain(..).chain([0]) {
                carry += if is_negative { -column } else { column };
                halves.extend([carry as u32, (carry >> 32) as u32]);
                carry >>= 64;
            }
            let sign = if is_negative { Sign::Minus } else { Sign::Plus };
            sum.add(Mass::Whole(BigInt::from_biguint(sign, BigUint::new(halves))))?;
        }
        Ok(sum)
    }
}

/// Joins each word of `word * |long|` to its column. There is one more column than `long` has words.
#[expect(clippy::cast_possible_truncation, reason = "the high half is carried")]
fn add_row(columns: &mut [i128], word: u64, long: &BigInt, join: impl Fn(i128, i128) -> i128) {
    let mut carry = 0_u64;
    for (column, other) in columns.iter_mut().zip(long.iter_u64_digits()) {
        let product = u128::from(word).wrapping_mul(other.into()).wrapping_add(carry.into());
        (*column, carry) = (join(*column, (product as u64).into()), (product >> 64) as u64);
    }
    columns[length(long)] = join(columns[length(long)], carry.into());
}
