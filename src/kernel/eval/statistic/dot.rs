//! Sums of products of masses. A library allocates for each product, which takes longer than a short
//! product does, so those are added word by word in place.

use dashu_int::{IBig, Sign, UBig, Word};

use super::mass::Mass;
use crate::kernel::error::Result;

/// The words of the shorter factor, above which the library's product is the faster.
const SHORT: usize = 32;

#[derive(Default)]
pub struct Dot {
    /// For each place, least significant first, the signed sum of the words of the short products.
    columns: Vec<i128>,
    rest: Option<Mass>,
    /// Room for the words of the sum.
    words: Vec<Word>,
}

#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "the high half of each sum is carried"
)]
impl Dot {
    pub fn is_empty(&self) -> bool {
        self.rest.is_none() && self.columns.is_empty()
    }

    pub fn add(&mut self, a: &Mass, b: &Mass) -> Result<()> {
        if let (Mass::Whole(a), Mass::Whole(b)) = (a, b) {
            let ((a_sign, a), (b_sign, b)) = (a.as_sign_words(), b.as_sign_words());
            let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
            if short.len() <= SHORT {
                match a_sign * b_sign {
                    Sign::Positive => self.join(short, long, i128::wrapping_add),
                    Sign::Negative => self.join(short, long, i128::wrapping_sub),
                }
                return Ok(());
            }
        }
        self.rest.get_or_insert(Mass::ZERO).add(a.times(b)?)
    }

    /// Joins each word of the product to its column. Nothing wraps: a column would need 2^63 words for that.
    fn join(&mut self, short: &[Word], long: &[Word], join: impl Fn(i128, i128) -> i128) {
        if self.columns.len() <= short.len() + long.len() {
            self.columns.resize(short.len() + long.len() + 1, 0);
        }
        for (shift, &word) in short.iter().enumerate() {
            let ((columns, above), mut carry) = (self.columns[shift..].split_at_mut(long.len()), 0 as Word);
            for (column, &other) in columns.iter_mut().zip(long) {
                let product = u128::from(word).wrapping_mul(other.into()).wrapping_add(carry.into());
                (*column, carry) = (join(*column, (product as Word).into()), (product >> Word::BITS) as Word);
            }
            above[0] = join(above[0], carry.into());
        }
    }

    /// The sum, which then starts again from 0.
    pub fn take(&mut self) -> Result<Mass> {
        let mut carry = 0;
        self.words.clear();
        self.words.extend(self.columns.drain(..).map(|column| {
            let sum = carry + column;
            carry = sum >> Word::BITS;
            sum as Word
        }));
        let mut whole = IBig::from(UBig::from_words(&self.words));
        if carry != 0 {
            whole += IBig::from(carry) << (self.words.len() * Word::BITS as usize);
        }
        let mut sum = Mass::Whole(whole);
        self.rest.take().map_or(Ok(()), |rest| sum.add(rest)).map(|()| sum)
    }
}
