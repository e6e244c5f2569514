//! The Bellman equations of a model.

use super::equations::{Choice, Equations};
use super::solve::Question;
use super::{Model, Move};
use crate::kernel::error::Result;
use crate::kernel::eval::Evaluator;
use crate::kernel::number::Signs;
use crate::kernel::value::Value;

impl Evaluator<'_> {
    /// Clears `is_certain` if a mass or a reward may or may not be 0.
    pub(super) fn equations(
        &mut self,
        question: Question,
        model: &Model,
        policy: &Value,
        is_certain: &mut bool,
    ) -> Result<Equations> {
        let (mut equations, one) = (Equations(vec![]), Value::from(1));
        for state in 0..model.states.list().len() {
            let mut choices = Vec::with_capacity(1);
            if model.is_terminal(state) {
                choices.push(Choice::stop(None));
            } else if question == Question::Optimal {
                for row @ (action, _) in model.actions(state)?.entries() {
                    let mut moves = vec![];
                    self.branches(model, state, row, &mut |step| moves.push(step))?;
                    let choice = self.choice(model, &moves, is_certain)?;
                    choices.push(Choice { action: Some(action.clone()), ..choice });
                }
            } else {
                let mut moves = self.moves(model, policy, state)?;
                if question == Question::Occupancy {
                    moves.iter_mut().for_each(|step| step.reward = &one);
                }
                choices.push(self.choice(model, &moves, is_certain)?);
            }
            equations.0.push(choices);
        }
        Ok(equations)
    }

    fn choice(&mut self, model: &Model, moves: &[Move], is_certain: &mut bool) -> Result<Choice> {
        let sure = Vec::with_capacity(moves.len());
        let mut choice = Choice { ends: false, sure, ..Choice::stop(None) };
        for Move { chance, reward, next, .. } in moves {
            let reward = reward.number()?;
            let is_earned = self.facts.signs(reward.value()).within(Signs::NONZERO);
            *is_certain &= chance.is_positive && (is_earned || reward.is_zero());
            choice.is_silent &= reward.is_zero();
            choice.reward = choice.reward.plus(&chance.mass.times(reward)?)?;
            choice.sure.extend(chance.is_positive.then_some(*next));
        }
        let mut masses = Vec::from_iter(moves.iter().map(|step| (step.next, &step.chance.mass)));
        masses.sort_by_key(|(next, _)| *next);
        for same in masses.chunk_by(|a, b| a.0 == b.0) {
            let mass = same[1..].iter().try_fold(same[0].1.clone(), |total, (_, mass)| total.plus(mass))?;
            choice.next.push((same[0].0, mass.times(&model.discount)?));
        }
        Ok(choice)
    }

    /// Without a discount, a return exists just when the rewards stop with probability 1. So a state
    /// that can earn 0 for ever may stop, and a choice that risks a loop of rewards without end is
    /// dropped. Gives the leads of the states that are left without a choice.
    pub(super) fn cut_loops(&mut self, equations: &mut Equations) -> Result<Vec<Option<usize>>> {
        let has_options = equations.has_options();
        let silent = equations.staying(&|state, at| equations.0[state][at].is_silent);
        for (choices, silent) in equations.0.iter_mut().zip(silent) {
            let Some(&at) = silent.first() else { continue };
            let stop = Choice::stop(choices[at].action.clone());
            choices.splice(..if has_options && !choices[at].ends { 0 } else { 1 }, [stop]);
        }
        let (whole, exits) = (equations.clone(), equations.ways_to_end(&|_, _| true));
        loop {
            let before = equations.size();
            self.spend(before as u64)?;
            let ways = equations.ways_to_end(&|_, _| true);
            let safe = equations.staying(&|state, _| ways[state].is_some());
            for (choices, safe) in equations.0.iter_mut().zip(safe) {
                *choices = safe.into_iter().map(|at| choices[at].clone()).collect();
            }
            if equations.size() == before {
                break;
            }
        }
        let is_trap = |state: usize, at: usize| exits[state].is_none() && !whole.0[state][at].is_silent;
        let leads = whole.leads(&|state, _| equations.0[state].is_empty(), &is_trap);
        let states = equations.0.iter_mut().zip(leads).enumerate();
        let leads = states.map(|(state, (choices, lead))| {
            let is_endless = choices.is_empty();
            choices.extend(is_endless.then(|| Choice::stop(whole.0[state][0].action.clone())));
            is_endless.then_some(lead.unwrap_or(state))
        });
        Ok(leads.collect())
    }

    /// The equations of the discounted visits: those to a state are its start mass and what flows in.
    pub(super) fn inflows(&mut self, model: &Model, equations: &Equations) -> Result<Equations> {
        let mut inflows = vec![Choice::stop(None); equations.0.len()];
        for (state, chance) in self.starts(model)? {
            inflows[state].reward = chance.mass;
        }
        for (state, choices) in equations.0.iter().enumerate() {
            for (next, weight) in &choices[0].next {
                inflows[*next].next.push((state, weight.clone()));
            }
        }
        let counted =
            |(state, inflow)| vec![if model.is_terminal(state) { Choice::stop(None) } else { inflow }];
        Ok(Equations(inflows.into_iter().enumerate().map(counted).collect()))
    }
}
