//! Exact solutions of linear equations, digit by digit in the base of a prime (Dixon's method).
//!
//! Digits are found until a random mix of the unknowns shows their common denominator. The
//! numerators are then the unknowns times that denominator, whose digits come to an end.

use num_bigint::BigInt;

use super::digits::{Base, Runs};
use super::modular::{Factors, Prime, Row};
use super::reconstruction;
use crate::kernel::eval::mdp::solution::{Values, WholeChoice};
use crate::kernel::limits::SOLUTION_BITS;

const PRIMES: [u64; 4] = [(1 << 60) - 93, (1 << 60) - 107, (1 << 60) - 173, (1 << 60) - 179];
/// The most products of digits.
const WORK: usize = 1 << 36;
/// The most digits of an unknown, which are twice as many as a number of the solution has.
const DIGITS: usize = 1 << 14;
/// Digits beyond those of a numerator, which tell it from a fraction.
const SPARE_DIGITS: usize = 4;

/// The values at which each choice has no excess, in lowest terms.
pub fn solve(choices: &[&WholeChoice]) -> Option<Values> {
    for prime in PRIMES {
        let Some(mut lifting) = Lifting::new(choices, Prime(prime)) else { continue };
        let (denominator, bits) = lifting.mix()?;
        if let Some(values) = lifting.values(denominator, bits as usize / 59 + SPARE_DIGITS) {
            return Some(values);
        }
    }
    None
}

struct Equation {
    /// The lowest digit of each weight, with its unknown.
    lowest: Vec<(usize, i64)>,
    /// The other digits, each with the place of its factor among the last digits of the unknowns.
    higher: Runs,
    reward: Vec<i64>,
    carry: i128,
}

struct Lifting {
    base: Base,
    factors: Factors,
    equations: Vec<Equation>,
    /// The lowest digit of each unknown, then the next of each, and so on. Before them are `reach`
    /// zeros, as far as the longest weight looks back.
    digits: Vec<i64>,
    reach: usize,
    found: usize,
}

impl Lifting {
    fn new(choices: &[&WholeChoice], prime: Prime) -> Option<Lifting> {
        let (base, count) = (Base::new(prime), choices.len());
        let weights = choices.iter().flat_map(|choice| &choice.weights);
        let reach = count * weights.map(|(_, weight)| weight.bits() as usize / 59).max().unwrap_or(0);
        let equations = Vec::from_iter(choices.iter().map(|choice| {
            let (mut lowest, mut higher) = (vec![], vec![]);
            for (unknown, weight) in &choice.weights {
                let mut digits = base.digits(weight);
                lowest.push((*unknown, digits.next().unwrap_or(0)));
                higher.extend(digits.zip(1..).map(|(digit, back)| (reach + unknown - back * count, digit)));
            }
            Equation {
                lowest,
                higher: Runs::of(higher),
                reward: base.digits(&choice.reward).collect(),
                carry: 0,
            }
        }));
        let negated = |&(unknown, digit): &(usize, i64)| (unknown, base.residue((-digit).into()));
        let rows = equations.iter().map(|equation| Row::from_iter(equation.lowest.iter().map(negated)));
        let factors = Factors::new(rows.collect(), prime)?;
        Some(Lifting { base, factors, equations, digits: vec![0; reach], reach, found: 0 })
    }

    /// The digits of all unknowns at one place.
    fn at(&self, place: usize) -> &[i64] {
        &self.digits[self.reach + place * self.equations.len()..][..self.equations.len()]
    }

    /// Finds the next digit of each unknown, which makes that digit of each excess 0.
    fn step(&mut self) {
        let (base, known) = (self.base, self.digits.len());
        let last = &self.digits[known - self.reach..];
        let residues = Vec::from_iter(self.equations.iter_mut().map(|equation| {
            let start = equation.carry + i128::from(*equation.reward.get(self.found).unwrap_or(&0));
            let residue;
            (equation.carry, residue) = base.sum(start, &equation.higher, last);
            residue
        }));
        self.digits.extend(self.factors.solve(&residues).into_iter().map(|residue| base.digit(residue)));
        for equation in &mut self.equations {
            equation.carry = base.carry(equation.carry, &equation.lowest, &self.digits[known..]);
        }
        self.found += 1;
    }

    /// A random mix of the unknowns, by its denominator and the bits of its numerator.
    fn mix(&mut self) -> Option<(BigInt, u64)> {
        let seeds = std::iter::successors(Some(self.base.prime.0), |seed| {
            Some(seed.wrapping_mul(0xd134_2543_de82_ef95).wrapping_add(1))
        });
        let mix = Vec::from_iter(seeds.skip(1).take(self.equations.len()).map(|seed| (seed >> 40) as i64));
        let products =
            self.factors.size() + self.equations.iter().map(|own| own.higher.size()).sum::<usize>();
        let most = DIGITS.min(WORK / products.max(1)).min(SOLUTION_BITS as usize / (64 * mix.len().max(1)));
        let (mut mixed, mut next_try) = (vec![], 4);
        while next_try <= most {
            while self.found < next_try {
                self.step();
                let parts = self.at(mixed.len()).iter().zip(&mix);
                mixed.push(
                    parts.map(|(digit, weight)| i128::from(*digit) * i128::from(*weight)).sum::<i128>(),
                );
            }
            if let Some(fraction) =
                reconstruction::denominator(&self.base.number(&mixed), &self.base.power(mixed.len()))
            {
                return Some(fraction);
            }
            next_try += 2 + next_try / 6;
        }
        None
    }

    /// The unknowns over a multiple of the denominator, from which a small factor may have cancelled
    /// in the mix. Fails unless each numerator has fewer digits than `length`.
    fn values(&mut self, denominator: BigInt, length: usize) -> Option<Values> {
        (self.found..length).for_each(|_| self.step());
        let mut factor = Vec::from_iter(self.base.digits(&denominator));
        let mut values = Values { denominator, numerators: vec![] };
        for unknown in 0..self.equations.len() {
            let own = Vec::from_iter((0..length).map(|place| self.at(place)[unknown]));
            let mut digits = self.base.product(&factor, &own);
            if digits[length - 1] != 0 {
                let (missing, _) =
                    reconstruction::denominator(&self.base.number(&digits), &self.base.power(length))?;
                values.numerators.iter_mut().for_each(|earlier| *earlier *= &missing);
                values.denominator *= missing;
                factor = self.base.digits(&values.denominator).collect();
                digits = self.base.product(&factor, &own);
            }
            values.numerators.push(self.base.number(&digits));
        }
        Some(values)
    }
}
