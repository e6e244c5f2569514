//! `value`, `qvalue`, `optimal`, `optimal_actions` and `occupancy`. Each model is solved once for
//! all its states.

use std::rc::Rc;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::equations::Equations;
use super::solve::{Question, Solved};
use super::{Chance, Model, address};
use crate::kernel::dual::Dual;
use crate::kernel::error::{Error, Gap, ProofFault, Result, unshown};
use crate::kernel::eval::Evaluator;
use crate::kernel::number::Facts;
use crate::kernel::term::Op;
use crate::kernel::value::Value;

/// The most states of a loop that a message names.
const NAMED_STATES: usize = 12;

/// The answers that one evaluator has had, by the addresses of the MDP and the policy, which are
/// kept so that those addresses are not used again.
#[derive(Default)]
pub struct Answered {
    models: FxHashMap<(Question, [usize; 2]), Answer>,
    /// Of the equations into which those with derivatives split.
    pub(super) parts: FxHashMap<Equations, Rc<Solved>>,
}

type Answer = ([Value; 2], Arc<Solved>);

/// The answers about models without symbols or derivatives, with the steps that each took, for every evaluator of a
/// theory. The MDP goes by its address, as the order of its states matters.
#[derive(Debug, Default)]
pub struct SharedAnswers(Mutex<FxHashMap<(Question, usize, Value), Shared>>);

type Shared = (Value, Arc<OnceLock<(Result<Arc<Solved>>, u64)>>);

fn is_constant(value: &Value) -> bool {
    match value {
        Value::Number(number) => {
            number.as_rational().is_some() || number.level() == 0 && number.value().is_constant()
        }
        Value::Index(_) => false,
        _ => value.entries().iter().all(is_constant),
    }
}

impl Solved {
    /// Fails, naming a loop, unless the return exists from each of these states.
    fn check_all_exist(&self, model: &Model, law: &[(usize, Chance)]) -> Result<()> {
        let Some((start, chance)) = law.iter().find(|(state, _)| self.leads[*state].is_some()) else {
            return Ok(());
        };
        let (mut path, mut visited, mut state) = (vec![], vec![None; self.leads.len()], *start);
        while visited[state].is_none() {
            visited[state] = Some(path.len());
            path.push(state);
            state = self.leads[state].unwrap_or(state);
        }
        let cycle = path[visited[state].unwrap_or(0)..].iter().map(|&state| model.name(state));
        let mut names = Vec::from_iter(cycle.take(NAMED_STATES + 1));
        names.splice(NAMED_STATES.min(names.len()).., (names.len() > NAMED_STATES).then(|| "...".into()));
        let error = Error::from(Gap::Endless(format!("{} -> {}", names.join(" -> "), names[0]).into()));
        Err(if self.is_certain && chance.is_positive { error } else { error.doubted() })
    }
}

impl Evaluator<'_> {
    fn solved(&mut self, question: Question, mdp: &Value, policy: &Value) -> Result<Arc<Solved>> {
        let key = (question, [address(mdp)?, address(policy)?]);
        if let Some((_, solved)) = self.answered.models.get(&key) {
            return Ok(solved.clone());
        }
        let model = self.model(mdp)?;
        self.spend_on_entries(model.states.list().len())?;
        let shared =
            (question, key.1[0], if question == Question::Optimal { 0.into() } else { policy.clone() });
        let cells = || self.theory.solutions.answers.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = cells().get(&shared).map(|(_, cell)| cell.clone());
        let cell = known.or_else(|| {
            (is_constant(&shared.2) && is_constant(mdp))
                .then(|| cells().entry(shared).or_insert((mdp.clone(), Arc::default())).1.clone())
        });
        let solved = if let Some(cell) = cell {
            let (solved, spent) = cell.get_or_init(|| {
                let facts = Facts::default();
                let mut fresh = Evaluator::new(self.theory, &facts);
                (fresh.solve(question, &model, policy).map(Arc::new), fresh.spent)
            });
            let solved = solved.clone()?;
            self.borrowed = self.borrowed.saturating_add(*spent);
            solved
        } else {
            Arc::new(self.solve(question, &model, policy)?)
        };
        self.answered.models.insert(key, ([mdp.clone(), policy.clone()], solved.clone()));
        Ok(solved)
    }

    pub(in crate::kernel::eval) fn quantity(&mut self, op: Op, arguments: &[Value]) -> Result<Value> {
        let (question, mdp, policy, rest) = match (op, arguments) {
            (Op::Optimal | Op::OptimalActions, [mdp, rest @ ..]) => (Question::Optimal, mdp, mdp, rest),
            (Op::Occupancy, [mdp, policy, rest @ ..]) => (Question::Occupancy, mdp, policy, rest),
            (_, [mdp, policy, rest @ ..]) => (Question::Value, mdp, policy, rest),
            _ => return Err(ProofFault::NotApplicable("a primitive with all its arguments").into()),
        };
        let model = self.model(mdp)?;
        let solved = self.solved(question, mdp, policy)?;
        let position = |state: &Value| Ok::<_, Error>(model.states.position(state)?.ok_or(Gap::OutOfRange)?);
        let surely = |state| (state, Chance { mass: 1.into(), is_positive: true });
        match (op, rest) {
            (Op::OptimalActions, _) => {
                solved.check_all_exist(&model, &self.starts(&model)?)?;
                optimal_actions(&model, &solved)
            }
            (Op::Occupancy, _) => {
                solved.check_all_exist(&model, &self.starts(&model)?)?;
                if let [state] = rest {
                    return self.quotient(&solved.numerators[position(state)?], &solved);
                }
                let visits = solved.numerators.iter().map(|visits| self.quotient(visits, &solved));
                Ok(Value::table(model.states.clone(), visits.collect::<Result<_>>()?))
            }
            (_, []) => {
                let starts = self.starts(&model)?;
                self.average(&model, &solved, &solved.numerators, &starts)
            }
            (_, [state]) => self.average(&model, &solved, &solved.numerators, &[surely(position(state)?)]),
            (_, [state, action, ..]) => self.action_value(&model, &solved, position(state)?, action),
        }
    }

    fn quotient(&mut self, numerator: &Dual, solved: &Solved) -> Result<Value> {
        self.binary(Op::Div, &numerator.clone().into(), &solved.denominator.clone().into())
    }

    fn average(
        &mut self,
        model: &Model,
        solved: &Solved,
        of: &[Dual],
        law: &[(usize, Chance)],
    ) -> Result<Value> {
        solved.check_all_exist(model, law)?;
        let parts = law.iter().map(|(state, chance)| chance.mass.times(&of[*state]));
        self.quotient(&Dual::sum(&parts.collect::<Result<Vec<_>>>()?)?, solved)
    }

    fn action_value(
        &mut self,
        model: &Model,
        solved: &Solved,
        state: usize,
        action: &Value,
    ) -> Result<Value> {
        if model.is_terminal(state) || model.horizon == Some(0) {
            return Ok(0.into());
        }
        let branches = model.actions(state)?.get(action)?.ok_or(Gap::OutOfRange)?;
        let (mut moves, mut parts, mut successors) = (vec![], vec![], vec![]);
        self.branches(model, state, (action, branches), &mut |step| moves.push(step))?;
        for step in moves {
            parts.push(step.chance.mass.times(step.reward.number()?)?);
            successors.push((step.next, step.chance));
        }
        let later = solved.later.as_ref().unwrap_or(&solved.numerators);
        parts.push(self.average(model, solved, later, &successors)?.number()?.times(&model.discount)?);
        Ok(Dual::sum(&parts)?.into())
    }
}

/// A table from states to actions, or with a horizon a tuple of such tables, by time.
fn optimal_actions(model: &Model, solved: &Solved) -> Result<Value> {
    let tables = solved.actions.iter().map(|actions| {
        let entries = model.states.list().iter().zip(actions);
        Value::tabulate(entries.filter_map(|(state, action)| Some((state.clone(), action.clone()?))))
    });
    let mut tables = tables.collect::<Result<Vec<_>>>()?;
    match (model.horizon, tables.len()) {
        (Some(horizon), count) if count == horizon => Ok(Value::tuple(tables)),
        (None, 1) => Ok(tables.remove(0)),
        _ => unshown("which actions are best, in a model that is not rational"),
    }
}
