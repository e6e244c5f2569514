//! A few unknowns from which the others follow by substitution, one equation at a time.
//!
//! Such *torn* unknowns are all that a certificate needs. If they are very few, it is also quickest
//! to solve for them alone, by the equations that are left over.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use super::lifting;
use crate::kernel::eval::mdp::solution::{Values, WholeChoice};

/// Below so many unknowns, any method is quick.
const MANY_UNKNOWNS: usize = 100;
/// The most bits of a weight in the equations that are left over.
const WIDTH: u64 = 4096;
/// Those equations may take so many words for each weight of the whole system.
const SWELLING: usize = 8;
/// The most words that are held while they are found.
const WORDS: usize = 1 << 25;

pub struct Tearing<'a> {
    choices: &'a [&'a WholeChoice],
    /// In ascending order.
    pub torn: Vec<usize>,
    /// Each other unknown in turn, with the equation that gives it.
    pub derived: Vec<(usize, usize)>,
    left_over: Vec<usize>,
}

fn unknowns(choice: &WholeChoice) -> impl Iterator<Item = usize> {
    choice.weights.iter().filter(|(_, weight)| !weight.is_zero()).map(|(unknown, _)| *unknown)
}

impl<'a> Tearing<'a> {
    /// Takes the equation with the fewest open unknowns, tears all but one of them, and repeats.
    pub fn of(choices: &'a [&'a WholeChoice]) -> Tearing<'a> {
        let mut users = vec![vec![]; choices.len()];
        for (user, choice) in choices.iter().enumerate() {
            unknowns(choice).for_each(|unknown| users[unknown].push(user));
        }
        let mut open = Vec::from_iter(choices.iter().map(|choice| unknowns(choice).count()));
        let mut queue = BinaryHeap::from_iter(open.iter().copied().zip(0..).map(Reverse));
        let mut tearing = Tearing { choices, torn: vec![], derived: vec![], left_over: vec![] };
        while let Some(Reverse((count, equation))) = queue.pop() {
            if count != open[equation] {
                continue;
            }
            let is_open = |unknown: &usize| !users[*unknown].is_empty();
            let own = Vec::from_iter(unknowns(choices[equation]).filter(is_open));
            let Some((last, others)) = own.split_last() else {
                tearing.left_over.push(equation);
                continue;
            };
            tearing.torn.extend(others);
            tearing.derived.push((*last, equation));
            for user in own.iter().flat_map(|unknown| std::mem::take(&mut users[*unknown])) {
                open[user] -= 1;
                queue.extend((user != equation).then_some(Reverse((open[user], user))));
            }
        }
        tearing.torn.sort_unstable();
        tearing
    }

    /// The torn unknowns, over a denominator that serves all. Nothing if that is not the quicker way.
    pub fn solve(&self) -> Option<Values> {
        let (count, torn) = (self.choices.len(), self.torn.len());
        let room = SWELLING * self.choices.iter().map(|choice| choice.weights.len()).sum::<usize>();
        (count >= MANY_UNKNOWNS && torn > 0 && torn * torn <= room).then_some(())?;
        let (unit, words) = self.scales()?;
        (torn * torn * words <= room && count * torn * words <= WORDS).then_some(())?;
        let Values { denominator, numerators } =
            lifting::solve(&Vec::from_iter(&self.reduced(&unit, words)?))?;
        let numerators = numerators.into_iter().map(|numerator| numerator * &unit).collect();
        Some(Values { denominator: denominator * unit, numerators })
    }

    /// Each unknown is a sum of multiples of the torn ones and of 1. This gives a common denominator
    /// of those multiples, and enough words for a numerator in any equation, with its sign.
    fn scales(&self) -> Option<(BigInt, usize)> {
        let size = |choice: &WholeChoice| -> BigInt {
            choice.weights.iter().map(|(_, weight)| weight).chain([&choice.reward]).map(Signed::abs).sum()
        };
        // For each depth of substitution, what all its divisors divide and by how many bits it grows.
        let (mut depths, mut layers) = (vec![0; self.choices.len()], Vec::<(BigInt, u64)>::new());
        for &(unknown, equation) in &self.derived {
            let choice = self.choices[equation];
            let depth = unknowns(choice).map(|other| depths[other]).max()?;
            depths[unknown] = depth + 1;
            layers.resize(layers.len().max(depth + 1), (BigInt::one(), 0));
            let (divisor, (multiple, growth)) = (choice.weight(unknown)?, &mut layers[depth]);
            if !multiple.is_multiple_of(divisor) {
                *multiple = Some(multiple.lcm(divisor)).filter(|multiple| multiple.bits() <= WIDTH)?;
            }
            *growth = (size(choice) / divisor).bits().max(*growth);
        }
        let last = self.left_over.iter().map(|equation| size(self.choices[*equation]).bits()).max()?;
        let bits = layers.iter().map(|(multiple, growth)| multiple.bits() + growth).sum::<u64>() + last + 2;
        (bits <= WIDTH).then(|| (layers.iter().map(|layer| &layer.0).product(), bits.div_ceil(64) as usize))
    }

    /// The equations that are left over, in the torn unknowns alone. One substitution finds all their
    /// weights, as the parts of one long integer.
    fn reduced(&self, unit: &BigInt, words: usize) -> Option<Vec<WholeChoice>> {
        let mut values =
            Values { denominator: unit.clone(), numerators: vec![BigInt::ZERO; self.choices.len()] };
        for (at, unknown) in self.torn.iter().enumerate() {
            values.numerators[*unknown] = unit << (64 * words * (at + 1));
        }
        for &(unknown, equation) in &self.derived {
            values.numerators[unknown] = self.choices[equation].solved_for(unknown, &values)?;
        }
        let equations = self.left_over.iter().map(|equation| {
            let mut parts = parts(&self.choices[*equation].excess(&values), words);
            let reward = parts.next().unwrap_or_default();
            WholeChoice { scale: BigInt::one(), reward, weights: (0..self.torn.len()).zip(parts).collect() }
        });
        Some(equations.collect())
    }
}

/// The signed digits of so many words each, from the lowest on and without end.
fn parts(number: &BigInt, words: usize) -> impl Iterator<Item = BigInt> + use<> {
    let (bytes, mut is_short) = (number.to_signed_bytes_le(), false);
    (0..).map(move |at| {
        let own = bytes.chunks(8 * words).nth(at).map(BigInt::from_signed_bytes_le);
        let Some(own) = own else { return BigInt::ZERO };
        // A negative digit has borrowed 1 from the next.
        let borrowed = std::mem::replace(&mut is_short, own.is_negative());
        own + u8::from(borrowed)
    })
}
