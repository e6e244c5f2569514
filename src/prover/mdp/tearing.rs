//! A few unknowns from which the others follow by substitution, one equation at a time.
//!
//! Such *torn* unknowns are all that a certificate needs. If they are very few, it is also quickest
//! to solve for them alone, by the equations that are left over.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Zero};

use super::combination::Combination;
use super::lifting;
use crate::kernel::eval::mdp::solution::{Values, WholeChoice};

/// Below so many unknowns, any method is quick.
const MANY_UNKNOWNS: usize = 100;
/// The most bits of a denominator that substitution brings in.
const BITS: u64 = 4096;
/// The most digits of a weight in the equations that are left over.
const DIGITS: usize = 128;
/// Those equations may take so many digits for each weight of the whole system.
const SWELLING: usize = 12;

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
        let room = SWELLING * self.choices.iter().map(|choice| choice.weights.len()).sum::<usize>();
        let room = room.checked_div(self.torn.len()).filter(|room| *room > self.torn.len())?;
        (self.choices.len() >= MANY_UNKNOWNS).then_some(())?;
        let (depths, units) = self.layers()?;
        let reduced = self.reduced(&depths, &units, room.min(DIGITS * (self.torn.len() + 1)))?;
        let (Values { denominator, numerators }, unit) =
            (lifting::solve(&Vec::from_iter(&reduced))?, units.last()?);
        Some(Values {
            denominator: denominator * unit,
            numerators: numerators.iter().map(|x| x * unit).collect(),
        })
    }

    /// Each unknown is a sum of multiples of the torn ones and of 1. This gives the depth of
    /// substitution of each, and for each depth a common denominator of those multiples.
    fn layers(&self) -> Option<(Vec<usize>, Vec<BigInt>)> {
        let (mut depths, mut units) = (vec![0; self.choices.len()], vec![BigInt::one()]);
        for &(unknown, equation) in &self.derived {
            let choice = self.choices[equation];
            depths[unknown] = 1 + unknowns(choice).map(|other| depths[other]).max()?;
            units.resize(units.len().max(depths[unknown] + 1), BigInt::one());
            let (divisor, multiple) = (choice.weight(unknown)?, &mut units[depths[unknown]]);
            if !multiple.is_multiple_of(divisor) {
                *multiple = Some(multiple.lcm(divisor)).filter(|multiple| multiple.bits() <= BITS)?;
            }
        }
        for depth in 1..units.len() {
            units[depth] = Some(&units[depth - 1] * &units[depth]).filter(|unit| unit.bits() <= BITS)?;
        }
        Some((depths, units))
    }

    /// The equations that are left over, in the torn unknowns alone, unless one needs more than `room` digits.
    fn reduced(&self, depths: &[usize], units: &[BigInt], room: usize) -> Option<Vec<WholeChoice>> {
        let width = self.torn.len() + 1;
        let (mut rows, one) =
            (vec![Combination::default(); depths.len()], Combination::unit(width - 1, width));
        for (position, unknown) in self.torn.iter().enumerate() {
            rows[*unknown] = Combination::unit(position, width);
        }
        let mut uses = vec![0_usize; depths.len()];
        self.choices.iter().flat_map(|choice| unknowns(choice)).for_each(|unknown| uses[unknown] += 1);
        // A multiple of an equation's excess, without the unknown that it is about to give.
        let mut excess =
            |rows: &mut [Combination], choice: &WholeChoice, own: Option<usize>, factor: &BigInt| {
                let others =
                    choice.weights.iter().filter(|(other, weight)| Some(*other) != own && !weight.is_zero());
                let terms =
                    others.map(|(other, weight)| (factor / &units[depths[*other]] * weight, &rows[*other]));
                let sum = Combination::sum(terms.chain([(factor * &choice.reward, &one)]), width);
                for unknown in unknowns(choice) {
                    uses[unknown] -= 1;
                    if uses[unknown] == 0 {
                        rows[unknown] = Combination::default();
                    }
                }
                (sum.size() <= room).then_some(sum)
            };
        for &(unknown, equation) in &self.derived {
            let choice = self.choices[equation];
            let factor = -(&units[depths[unknown]] / choice.weight(unknown)?);
            rows[unknown] = excess(&mut rows, choice, Some(unknown), &factor)?;
        }
        let equations = self.left_over.iter().map(|equation| {
            let choice = self.choices[*equation];
            let depth = unknowns(choice).map(|unknown| depths[unknown]).max()?;
            let row = excess(&mut rows, choice, None, &units[depth])?;
            let weights = (0..width - 1).map(|at| (at, row.integer(at, width))).collect();
            Some(WholeChoice { scale: BigInt::one(), reward: row.integer(width - 1, width), weights })
        });
        equations.collect()
    }
}
