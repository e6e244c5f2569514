//! A number for each state: by backward induction, or as the fixed point of the equations.

use std::rc::Rc;

use super::Model;
use super::equations::{Choice, Equations};
use super::solution::{Problem, Shown, Values};
use crate::kernel::dual::Dual;
use crate::kernel::error::{Result, too_large, unshown};
use crate::kernel::eval::Evaluator;
use crate::kernel::limits;
use crate::kernel::number::{Rational, Signs};
use crate::kernel::term::Op;
use crate::kernel::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    Value,
    Optimal,
    Occupancy,
}

#[derive(Debug)]
pub struct Solved {
    /// For each state, at time 0.
    pub numerators: Vec<Dual>,
    pub denominator: Dual,
    /// The values at time 1, if there is a horizon.
    pub later: Option<Vec<Dual>>,
    /// For each state whose return does not exist, the next one on the way into a loop and round it.
    pub leads: Vec<Option<usize>>,
    /// Whether the leads are there for every value of the symbols.
    pub is_certain: bool,
    /// A best action for each state: one list for each time, or one for all. Empty unless rational.
    pub actions: Vec<Vec<Option<Value>>>,
}

impl Solved {
    fn of(numerators: Vec<Dual>) -> Solved {
        let leads = vec![None; numerators.len()];
        Solved { numerators, denominator: 1.into(), later: None, leads, is_certain: true, actions: vec![] }
    }
}

fn either(first: Vec<Option<usize>>, second: Vec<Option<usize>>) -> Vec<Option<usize>> {
    first.into_iter().zip(second).map(|(first, second)| first.or(second)).collect()
}

impl Evaluator<'_> {
    /// The policy is not read for the optimal values.
    pub(super) fn solve(&mut self, question: Question, model: &Model, policy: &Value) -> Result<Solved> {
        let is_discounted = self.facts.signs(Dual::from(1).minus(&model.discount)?.value());
        let mut is_certain = is_discounted.within(Signs::ZERO);
        let mut equations = self.equations(question, model, policy, &mut is_certain)?;
        equations
            .0
            .iter_mut()
            .flatten()
            .for_each(|choice| choice.ends |= is_discounted.within(Signs::POSITIVE));
        let horizon = model.horizon.or(model.discount.is_zero().then_some(1));
        let mut leads = vec![None; equations.0.len()];
        if horizon.is_none() && !is_discounted.within(Signs::POSITIVE) {
            if question == Question::Optimal && !is_certain {
                return unshown("which loops earn nothing and which go on for ever");
            }
            let mut whole = equations.clone();
            leads = self.cut_loops(&mut equations)?;
            if question == Question::Optimal && leads.iter().any(Option::is_some) {
                // A loop without a way out is to be avoided, unless it gains.
                whole.0.iter_mut().for_each(|choices| choices.push(Choice::stop(None)));
                leads = either(self.fixed_point(model, whole)?.leads, leads);
            }
        }
        if question == Question::Occupancy {
            equations = self.inflows(model, &equations)?;
        }
        let solved = match horizon {
            Some(horizon) => self.induce(equations, horizon)?,
            None => self.fixed_point(model, equations)?,
        };
        Ok(Solved { is_certain, leads: either(leads, solved.leads), ..solved })
    }

    /// Backward induction, from the horizon to time 0. The values of one time share a denominator.
    fn induce(&mut self, mut equations: Equations, horizon: usize) -> Result<Solved> {
        if horizon > limits::TIMED_STEPS {
            return too_large(format!("a horizon of more than {} steps", limits::TIMED_STEPS));
        }
        let scale = Dual::from(equations.scale());
        for (_, weight) in equations.0.iter_mut().flatten().flat_map(|choice| &mut choice.next) {
            *weight = weight.times(&scale)?;
        }
        let (mut values, mut denominator) = (vec![Dual::from(0); equations.0.len()], Dual::from(1));
        let (mut later, mut actions, mut is_rational) = (values.clone(), vec![], true);
        for _ in 0..horizon {
            (later, denominator) = (std::mem::take(&mut values), denominator.times(&scale)?);
            self.spend_on_entries(later.len())?;
            let mut best_actions = vec![];
            for choices in &equations.0 {
                let options =
                    choices.iter().map(|choice| self.gives(choice, &later, &denominator).map(Value::from));
                let options = options.collect::<Result<Vec<_>>>()?;
                // A kink in one state may not bear on the others.
                let best = self.extreme(Op::Max, &Vec::from_iter(&options));
                let best = best.map_err(|error| error.doubted())?;
                is_rational &= options.iter().all(Value::is_key);
                let first = options.iter().position(|option| *option == best);
                best_actions.push(first.and_then(|at| choices[at].action.clone()));
                values.push(best.number()?.clone());
            }
            actions.extend(best_actions.iter().any(Option::is_some).then_some(best_actions));
        }
        actions.reverse();
        actions.retain(|_| is_rational);
        let later = later.iter().map(|value| value.times(&scale)).collect::<Result<_>>()?;
        Ok(Solved { later: Some(later), denominator, actions, ..Solved::of(values) })
    }

    /// From `v = r + P v` follows `v' = (r' + P' v) + P v'`, so the slopes solve equations of the same kind.
    fn with_slopes(&mut self, model: &Model, equations: &Equations, level: usize) -> Result<Solved> {
        let part = |pick: &dyn Fn(&Dual) -> Dual| {
            Equations(equations.0.iter().map(|choices| vec![choices[0].map(pick)]).collect())
        };
        self.spend_on_entries(equations.size())?;
        let (mut here, moving) = (part(&|x| x.split(level).0), part(&|x| x.split(level).1));
        let values = self.part(model, here.clone())?;
        let rewards = moving.0.iter().map(|own| self.gives(&own[0], &values.numerators, &values.denominator));
        let rewards = rewards.collect::<Result<Vec<_>>>()?;
        // Without this factor, the coordinates that move one state all have the same solution.
        let first = rewards.iter().find_map(|reward| reward.value().as_rational().filter(|x| !x.is_zero()));
        let unit = Dual::from(first.map_or(Rational::ONE, Rational::clone));
        for (choices, reward) in here.0.iter_mut().zip(&rewards) {
            choices[0].reward = reward.over(&unit)?;
        }
        let slopes = self.part(model, here)?;
        let numerators = equations.0.iter().enumerate().map(|(state, own)| {
            let value = values.numerators[state].times(&slopes.denominator)?;
            let is_fixed = own[0].next.is_empty() && own[0].reward.level() < level;
            Ok(if is_fixed {
                value
            } else {
                Dual::moving(level, value, slopes.numerators[state].times(&unit)?)
            })
        });
        let solved = Solved::of(numerators.collect::<Result<_>>()?);
        Ok(Solved { denominator: values.denominator.times(&slopes.denominator)?, ..solved })
    }

    /// The values are the same along each coordinate of a gradient, and many of the slopes are.
    fn part(&mut self, model: &Model, equations: Equations) -> Result<Rc<Solved>> {
        if let Some(known) = self.answered.parts.get(&equations) {
            return Ok(known.clone());
        }
        let solved = Rc::new(self.fixed_point(model, equations.clone())?);
        self.answered.parts.insert(equations, solved.clone());
        Ok(solved)
    }

    /// The states that can reach a loop that gains have no value. They are set aside, and the rest is solved.
    fn fixed_point(&mut self, model: &Model, mut equations: Equations) -> Result<Solved> {
        let numbers = || equations.0.iter().flatten().flat_map(Choice::coefficients);
        if let Some(level @ 1..) = numbers().map(Dual::level).max()
            && numbers().all(|number| number.value().as_rational().is_some())
            && !equations.has_options()
        {
            return self.with_slopes(model, &equations, level);
        }
        let mut leads = vec![None; equations.0.len()];
        loop {
            let shown = match Problem::of(&equations) {
                Some(problem) => self.theory.solutions.settle(&problem, model.states.list())?,
                None => None,
            };
            let gaining = match shown {
                None => return Ok(Solved { leads, ..Solved::of(self.improve(&equations)?) }),
                Some(Shown::Gaining(gaining)) => gaining,
                Some(Shown::Values(Values { denominator, numerators }, policy)) => {
                    let actions = equations.0.iter().zip(policy).map(|(own, at)| own[at].action.clone());
                    let actions = vec![actions.collect()];
                    return Ok(Solved { denominator, actions, leads, ..Solved::of(numerators) });
                }
            };
            self.spend_on_entries(equations.size())?;
            leads = either(leads, equations.leads(&|_, _| true, &|state, at| gaining[state].contains(&at)));
            for (choices, _) in equations.0.iter_mut().zip(&leads).filter(|(_, lead)| lead.is_some()) {
                *choices = vec![Choice::stop(choices[0].action.clone())];
            }
        }
    }
}
