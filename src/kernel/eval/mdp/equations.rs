//! Bellman equations: the value of a state is the greatest that any of its choices gives.
//! Under a fixed policy each state has one choice.

use std::collections::VecDeque;

use crate::kernel::dual::Dual;
use crate::kernel::number::Rational;
use crate::kernel::value::Value;

/// It gives `reward + sum of weight * value(next)`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Choice {
    pub(super) reward: Dual,
    /// Each state that may come next, once, with its mass times the discount.
    pub(super) next: Vec<(usize, Dual)>,
    /// The states that certainly come next with positive probability.
    pub(super) sure: Vec<usize>,
    /// Every reward on the way is 0.
    pub(super) is_silent: bool,
    /// It stops, or is discounted, so no loop through it goes on for ever.
    pub(super) ends: bool,
    pub(super) action: Option<Value>,
}

impl Choice {
    /// The reward, then the weights.
    pub(super) fn coefficients(&self) -> impl Iterator<Item = &Dual> {
        [&self.reward].into_iter().chain(self.next.iter().map(|(_, weight)| weight))
    }

    /// With other coefficients.
    pub(super) fn map(&self, change: &dyn Fn(&Dual) -> Dual) -> Choice {
        let next = self.next.iter().map(|(next, weight)| (*next, change(weight))).collect();
        Choice { reward: change(&self.reward), next, ..self.clone() }
    }

    /// Nothing more is earned.
    pub(super) fn stop(action: Option<Value>) -> Choice {
        Choice { reward: 0.into(), next: vec![], sure: vec![], is_silent: true, ends: true, action }
    }
}

/// The choices of each state.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Equations(pub(super) Vec<Vec<Choice>>);

/// Tells whether a state and one of its choices, each by position, may be used.
pub type Allowed<'a> = &'a dyn Fn(usize, usize) -> bool;

/// A choice, and the state through which it comes closer to a goal; at the goal, its own state.
#[derive(Clone, Copy)]
pub struct Hop {
    pub choice: usize,
    pub next: usize,
}

/// The least multiple of `scale` that makes the number whole.
pub(super) fn clearing(scale: Rational, number: &Rational) -> Rational {
    let rest = &scale * number;
    if rest.is_integer() { scale } else { &scale * &rest.denominator().into() }
}

impl Equations {
    pub fn has_options(&self) -> bool {
        self.0.iter().any(|choices| choices.len() > 1)
    }

    pub(super) fn size(&self) -> usize {
        self.0.iter().flatten().map(|choice| 1 + choice.next.len()).sum()
    }

    /// A positive number that makes the rational coefficients whole, if a short one does; otherwise 1.
    pub(super) fn scale(&self) -> Rational {
        let mut numbers = self.0.iter().flatten().flat_map(Choice::coefficients);
        let scale = numbers.try_fold(Rational::ONE, |scale, number| {
            Some(clearing(scale, number.value().as_rational()?)).filter(|scale| scale.bits() <= 64)
        });
        scale.unwrap_or(Rational::ONE)
    }

    /// For each state, the allowed states and choices whose `successors` name it.
    fn users(&self, allowed: Allowed, successors: fn(&Choice) -> Vec<usize>) -> Vec<Vec<(usize, usize)>> {
        let mut users = vec![vec![]; self.0.len()];
        for (state, choices) in self.0.iter().enumerate() {
            for (at, choice) in choices.iter().enumerate().filter(|(at, _)| allowed(state, *at)) {
                successors(choice).into_iter().for_each(|next| users[next].push((state, at)));
            }
        }
        users
    }

    /// The greatest set of states that allowed choices never have to leave, with the choices that stay.
    pub fn staying(&self, allowed: Allowed) -> Vec<Vec<usize>> {
        let users = self.users(allowed, |choice| choice.next.iter().map(|(next, _)| *next).collect());
        let own = |state: usize| (0..self.0[state].len()).filter(|&at| allowed(state, at)).collect();
        let mut staying: Vec<Vec<usize>> = (0..self.0.len()).map(own).collect();
        let mut left = Vec::from_iter((0..self.0.len()).filter(|&state| staying[state].is_empty()));
        while let Some(outside) = left.pop() {
            for &(state, at) in &users[outside] {
                let Ok(position) = staying[state].binary_search(&at) else { continue };
                staying[state].remove(position);
                left.extend(staying[state].is_empty().then_some(state));
            }
        }
        staying
    }

    /// For each state, a shortest way by allowed choices to one that is a goal, if there is any.
    fn toward(&self, allowed: Allowed, is_goal: Allowed) -> Vec<Option<Hop>> {
        let mut hops = Vec::from_iter(self.0.iter().enumerate().map(|(state, choices)| {
            let choice = (0..choices.len()).find(|&at| allowed(state, at) && is_goal(state, at))?;
            Some(Hop { choice, next: state })
        }));
        if hops.iter().all(Option::is_some) {
            return hops;
        }
        let users = self.users(allowed, |choice| choice.sure.clone());
        let mut open = VecDeque::from_iter((0..hops.len()).filter(|&state| hops[state].is_some()));
        while let Some(next) = open.pop_front() {
            for &(state, choice) in &users[next] {
                if hops[state].is_none() {
                    hops[state] = Some(Hop { choice, next });
                    open.push_back(state);
                }
            }
        }
        hops
    }

    /// If every state has a way to the end, these choices get there with probability 1, and their
    /// equations have just one solution.
    pub fn ways_to_end(&self, allowed: Allowed) -> Vec<Option<Hop>> {
        self.toward(allowed, &|state, at| self.0[state][at].ends)
    }

    /// The choices of [`Equations::ways_to_end`], if every state has one.
    pub fn ending_policy(&self, allowed: Allowed) -> Option<Vec<usize>> {
        self.ways_to_end(allowed).into_iter().map(|hop| Some(hop?.choice)).collect()
    }

    /// For each state with a way to a goal choice, the state after it on that way or by that choice.
    pub(super) fn leads(&self, allowed: Allowed, is_goal: Allowed) -> Vec<Option<usize>> {
        let hops = self.toward(allowed, is_goal).into_iter().enumerate();
        hops.map(|(state, hop)| match hop? {
            Hop { choice, next } if next == state => self.0[state][choice].sure.first().copied(),
            Hop { next, .. } => Some(next),
        })
        .collect()
    }
}
