//! A good first policy, by value iteration in floating point.

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::float::FloatCore;
use num_traits::{FromPrimitive, ToPrimitive};

use crate::kernel::eval::mdp::solution::{Problem, Values, WholeChoice};

/// The most weights that are read, over all sweeps.
const WORK: usize = 200_000_000;
const SWEEPS: usize = 20_000;
/// Relative differences below this are rounding errors.
const NOISE: f64 = 4.0 * f64::EPSILON;
/// Choices that are closer than this, beside the largest value, may be in the wrong order.
const NEAR_TIE: f64 = 1e-12;
/// A choice that leads by so many times the change in one sweep will most likely stay ahead.
const CLEAR_LEAD: f64 = 100.0;
/// With so many states, another exact solution costs far more than more digits of the estimate do.
const MANY_STATES: usize = 500;
const REFINEMENTS: usize = 8;

struct Choice {
    reward: f64,
    next: Vec<(usize, f64)>,
}

impl Choice {
    /// For what must be added to the guess, in units of one over its denominator.
    fn of(whole: &WholeChoice, state: usize, guess: &Values) -> Choice {
        let ratio = |top: &BigInt| match (top.to_i64(), whole.scale.to_i64()) {
            (Some(top), Some(bottom)) => top as f64 / bottom as f64,
            _ => BigRational::new_raw(top.clone(), whole.scale.clone()).to_f64().unwrap_or(0.0),
        };
        let next = whole.weights.iter().map(|(next, weight)| {
            (*next, if *next == state { ratio(&(weight + &whole.scale)) } else { ratio(weight) })
        });
        Choice {
            reward: ratio(&whole.excess(guess)),
            next: next.filter(|(_, weight)| *weight != 0.0).collect(),
        }
    }

    fn gives(&self, values: &[f64]) -> f64 {
        self.next.iter().fold(self.reward, |total, (next, weight)| total + weight * values[*next])
    }
}

fn best(choices: &[Choice], values: &[f64]) -> f64 {
    choices.iter().map(|choice| choice.gives(values)).fold(f64::NEG_INFINITY, f64::max)
}

/// A policy that ends, and is greedy wherever that allows it to.
pub fn policy(problem: &Problem) -> Option<Vec<usize>> {
    let any = problem.equations.ending_policy(&|_, _| true)?;
    if !problem.equations.has_options() {
        return Some(any);
    }
    let mut guess = Values { denominator: 1.into(), numerators: vec![BigInt::ZERO; any.len()] };
    let (mut round, mut earlier_ties) = (0, usize::MAX);
    let (choices, values) = loop {
        let choices =
            Vec::from_iter(problem.choices.iter().enumerate().map(|(state, own)| {
                Vec::from_iter(own.iter().map(|whole| Choice::of(whole, state, &guess)))
            }));
        let values = iterate(&choices, if round == 0 { 0.0 } else { 1.0 });
        let largest = values.iter().fold(f64::MIN_POSITIVE, |largest, value| value.abs().max(largest));
        let ties = near_ties(&choices, &values, NEAR_TIE * largest);
        // Those that outlast a refinement are most likely exact.
        let is_done = ties == 0 || ties == earlier_ties || round == REFINEMENTS || any.len() < MANY_STATES;
        if is_done || refine(&mut guess, &values, largest).is_none() {
            break (choices, values);
        }
        (round, earlier_ties) = (round + 1, ties);
    };
    let greedy = problem
        .equations
        .ways_to_end(&|state, at| choices[state][at].gives(&values) >= best(&choices[state], &values));
    Some(greedy.iter().zip(any).map(|(hop, any)| hop.map_or(any, |hop| hop.choice)).collect())
}

fn near_ties(choices: &[Vec<Choice>], values: &[f64], margin: f64) -> usize {
    let rivals = |own: &Vec<Choice>| {
        let least = best(own, values) - margin;
        own.iter().filter(|choice| choice.gives(values) >= least).count().saturating_sub(1)
    };
    choices.iter().map(rivals).sum()
}

/// Adds the corrections to the guess, over a denominator that keeps their digits.
fn refine(guess: &mut Values, corrections: &[f64], largest: f64) -> Option<()> {
    let shift =
        Some(-i32::from(FloatCore::integer_decode(largest).1)).filter(|shift| (0..=128).contains(shift))?;
    guess.denominator <<= shift;
    for (numerator, correction) in guess.numerators.iter_mut().zip(corrections) {
        *numerator = (&*numerator << shift) + BigInt::from_f64(correction * 2_f64.powi(shift))?;
    }
    Some(())
}

/// Sweeps forward and backward in turn, so that the order of the states matters little.
/// A value below `floor` need be no more exact than one of that size.
fn iterate(choices: &[Vec<Choice>], floor: f64) -> Vec<f64> {
    let weights: usize = choices.iter().flatten().map(|choice| 1 + choice.next.len()).sum();
    let mut values = vec![0.0; choices.len()];
    for sweep in 0..SWEEPS.min(WORK / weights.max(1)) {
        let (mut has_moved, mut change) = (false, 0.0);
        for step in 0..choices.len() {
            let state = if sweep % 2 == 0 { choices.len() - 1 - step } else { step };
            let value = best(&choices[state], &values);
            has_moved |= (value - values[state]).abs() > NOISE * value.abs().max(floor);
            change = (value - values[state]).abs().max(change);
            values[state] = value;
        }
        if !has_moved || sweep % 16 == 15 && near_ties(choices, &values, CLEAR_LEAD * change) == 0 {
            break;
        }
    }
    values
}
