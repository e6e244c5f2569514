//! Solves the Bellman equations of rational MDPs. The kernel checks each solution.

mod combination;
mod digits;
mod estimate;
mod lifting;
mod modular;
mod reconstruction;
mod tearing;

use std::sync::Arc;

use num_bigint::BigInt;

use crate::kernel::eval::mdp::solution::{Offers, Problem, Solver, Values, WholeChoice};
use crate::kernel::eval::mdp::stored::{DECIMAL_BITS, Derivation, Integer, Solution};
use crate::kernel::limits::SOLUTION_BITS;
use tearing::Tearing;

pub const SOLVER: Solver = Solver::Guess(solve);

/// The most policies that are evaluated exactly. The first is nearly always the best.
const POLICIES: usize = 200;
/// Fewer states than this are listed rather than derived.
const FEW_STATES: usize = 16;

/// Policy iteration in exact numbers, from the policy that floating point suggests. It goes on only
/// if the kernel finds that the last values are not the best.
fn solve<'p>(problem: &'p Problem) -> Offers<'p> {
    let (mut policy, mut last) = (estimate::policy(problem), None::<Arc<Solution>>);
    let next = move || {
        let chosen = policy.as_mut()?;
        if let Some(last) = &last {
            improve(problem, &problem.values(last)?.0, chosen).then_some(())?;
            if problem.equations.ending_policy(&|state, at| chosen[state] == at).is_none() {
                return gain_without_bound(problem, &policy.take()?).map(Arc::new);
            }
        }
        last = evaluate(problem, chosen).map(Arc::new);
        last.clone()
    };
    Box::new(std::iter::from_fn(next).take(POLICIES))
}

fn chosen<'a>(problem: &'a Problem, policy: &[usize]) -> Vec<&'a WholeChoice> {
    problem.choices.iter().zip(policy).map(|(choices, at)| &choices[*at]).collect()
}

fn stored(Values { denominator, numerators }: Values, derived: Vec<Derivation>) -> Solution {
    Solution {
        denominator: Integer(denominator),
        numerators: numerators.into_iter().map(Integer).collect(),
        derived,
    }
}

/// The values of a policy. If they are long and most follow from the others, those are left out.
fn evaluate(problem: &Problem, policy: &[usize]) -> Option<Solution> {
    let choices = chosen(problem, policy);
    let tearing = Tearing::of(&choices);
    let torn = match tearing.solve() {
        Some(torn) => torn,
        None => {
            let mut all = lifting::solve(&choices)?;
            if all.denominator.bits() <= DECIMAL_BITS
                || tearing.derived.len() < FEW_STATES.max(tearing.torn.len())
            {
                return Some(stored(all, vec![]));
            }
            let numerators = tearing.torn.iter().map(|state| std::mem::take(&mut all.numerators[*state]));
            Values { numerators: numerators.collect(), denominator: all.denominator }
        }
    };
    let derived = tearing.derived.iter().map(|&(state, by)| Derivation { state, by, choice: policy[by] });
    (torn.denominator.bits() * policy.len() as u64 <= SOLUTION_BITS).then(|| stored(torn, derived.collect()))
}

/// Switches each state to its best choice, where that is strictly better. Tells whether any was.
fn improve(problem: &Problem, values: &Values, policy: &mut [usize]) -> bool {
    let mut improved = false;
    for (choices, chosen) in problem.choices.iter().zip(policy) {
        let (own, mut best) = (*chosen, BigInt::ZERO);
        for (at, choice) in choices.iter().enumerate().filter(|(at, _)| *at != own) {
            let excess = choice.excess(values);
            if excess > BigInt::ZERO && &excess * &choices[*chosen].scale > &best * &choice.scale {
                (best, *chosen, improved) = (excess, at, true);
            }
        }
    }
    improved
}

/// A strict improvement that never ends has a loop with a positive mean reward. Under a discount
/// near enough to 1 its values there are positive, so each undiscounted step gives more than they do.
fn gain_without_bound(problem: &Problem, policy: &[usize]) -> Option<Solution> {
    (3..12).find_map(|doublings| {
        let whole = BigInt::from(1) << (1 << doublings);
        let discounted = chosen(problem, policy).into_iter().enumerate().map(|(state, choice)| {
            let weight = |(next, weight): &(usize, BigInt)| {
                (*next, weight * (&whole - 1) - &choice.scale * u8::from(*next == state))
            };
            let weights = choice.weights.iter().map(weight).collect();
            WholeChoice { scale: &choice.scale * &whole, reward: &choice.reward * &whole, weights }
        });
        let values = lifting::solve(&Vec::from_iter(&Vec::from_iter(discounted)))?;
        problem.gaining(&values).map(|_| stored(values, vec![]))
    })
}
