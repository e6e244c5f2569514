//! Outcomes. A term is evaluated until it needs a draw; the enumeration then branches on that draw.

use std::rc::Rc;

use super::calls::Key;
use super::laws::Support;
use super::{Env, Evaluator};
use crate::kernel::dual::Dual;
use crate::kernel::error::{Error, Fault, Gap, ProofFault, Result, require, too_large};
use crate::kernel::limits;
use crate::kernel::number::Signs;
use crate::kernel::term::{Name, Op, Term};
use crate::kernel::theory::Draw;
use crate::kernel::value::Value;

/// One draw and how it came out.
#[derive(Clone, Debug, PartialEq)]
pub struct Drawn {
    pub name: Name,
    pub indices: Vec<Value>,
    pub value: Value,
}

/// The draws made so far, and the values of calls that depend on them.
#[derive(Default)]
pub(super) struct Outcome {
    pub(super) draws: Vec<Drawn>,
    pub(super) remembered: rustc_hash::FxHashMap<Key, Value>,
    /// Whether a sum over a statistic vouches that a draw at an anonymous index is no other draw.
    pub(super) is_summing: bool,
}

impl Outcome {
    pub(super) fn forget_after(&mut self, draws: usize) {
        self.draws.truncate(draws);
        self.remembered.clear();
    }
}

/// The mass of an outcome, and how many outcomes an enumeration may still split it into.
#[derive(Clone)]
pub struct Weight {
    pub mass: Dual,
    /// False if the mass may be 0.
    pub is_positive: bool,
    pub(super) room: u64,
    /// The number of outcomes, if all split as often as this one has.
    pub(super) ways: u64,
    pub(super) visits_null: bool,
}

impl Weight {
    /// The whole space, to be split into at most `room` outcomes, or those of a single draw.
    pub fn whole(room: u64) -> Weight {
        Weight { mass: 1.into(), is_positive: true, room, ways: 1, visits_null: false }
    }
}

type Visit<'a, 't> = &'a mut dyn FnMut(&mut Evaluator<'t>, Value, &Weight) -> Result<()>;
type Work<'a, 't> = &'a dyn Fn(&mut Evaluator<'t>) -> Result<Value>;

impl<'t> Evaluator<'t> {
    pub fn draws(&self) -> &[Drawn] {
        &self.outcome.draws
    }

    pub(super) fn drawn(&mut self, name: &Name, draw: &Draw, indices: Vec<Value>) -> Result<Value> {
        let is_summing = self.outcome.is_summing;
        let is_exact = |index: &Value| index.is_key() || is_summing && matches!(index, Value::Index(_));
        let exact = indices.iter().all(is_exact);
        self.spend(self.outcome.draws.len() as u64 / 4)?;
        if let Some(drawn) =
            self.outcome.draws.iter().find(|drawn| drawn.name == *name && drawn.indices == indices)
        {
            return Ok(drawn.value.clone());
        }
        self.index_env(draw, &indices)?;
        let others = self.outcome.draws.iter().filter(|drawn| drawn.name == *name);
        let comparable = others.filter(|drawn| !exact || !drawn.indices.iter().all(is_exact));
        for drawn in comparable.cloned().collect::<Vec<_>>() {
            if self.compare(Op::Eq, &Value::tuple(drawn.indices), &Value::tuple(&indices[..]))? {
                return Ok(drawn.value);
            }
        }
        Err(Fault::Needs(name.clone(), indices).into())
    }

    pub(super) fn index_env(&mut self, draw: &Draw, indices: &[Value]) -> Result<Env> {
        let mut env = Env::default();
        for (binder, index) in draw.indices.iter().zip(indices) {
            require(self.contains(&binder.domain, index, &env)?, Gap::OutOfRange)?;
            env = env.with(&binder.name, index.clone());
        }
        Ok(env)
    }

    /// Calls `visit` with the result of `work` on each way in which the draws that it needs can
    /// extend the current outcome. `visit` may explore further.
    pub fn explore(&mut self, weight: &Weight, work: Work<'_, 't>, visit: Visit<'_, 't>) -> Result<()> {
        let error = match work(self) {
            Ok(value) => return visit(self, value, weight),
            Err(error) => error,
        };
        self.check_room_for_episodes(&error, weight.room)?;
        let (name, indices, law) = match self.next_draw(error) {
            Ok(next) => next,
            Err(error) if weight.mass.is_zero() && matches!(error.fault(), Fault::Undefined(_)) => {
                return Ok(());
            }
            Err(error) => {
                return Err(if weight.is_positive { error } else { error.doubted() }.on(self.draws()));
            }
        };
        if weight.visits_null {
            self.check_outcomes_are_fixed(&name, &law)?;
        }
        let branches = law.table.entries().zip(&law.signs);
        let branches =
            Vec::from_iter(branches.filter(|(_, signs)| weight.visits_null || !signs.within(Signs::ZERO)));
        let room = weight.room / branches.len().max(1) as u64;
        if room == 0 && !self.outcome.draws.is_empty() {
            let draws = self.outcome.draws.len() + 1;
            return Err(
                Fault::TooManyOutcomes(format!("too many outcomes to list, after {draws} draws")).into()
            );
        }
        let (ways, mut last_cost) = (weight.ways.saturating_mul(branches.len() as u64), 0);
        for ((value, mass), signs) in branches {
            let start = self.spent;
            let is_positive = weight.is_positive && signs.within(Signs::POSITIVE);
            let inner =
                Weight { mass: weight.mass.times(mass.number()?)?, is_positive, room, ways, ..*weight };
            self.spend(8 + inner.mass.value().cost())?;
            let drawn = Drawn { name: name.clone(), indices: indices.clone(), value: value.clone() };
            self.supposing(drawn, |this| this.explore(&inner, work, visit))?;
            // Two costly branches in a row show what all would cost, long before that is spent.
            let cost = (self.spent - start).min(std::mem::replace(&mut last_cost, self.spent - start));
            if ways > limits::FEW_OUTCOMES && cost > limits::FUEL / 200 && cost > 2 * limits::FUEL / ways {
                let steps = cost.saturating_mul(ways);
                return too_large(format!(
                    "listing the outcomes would take about {steps} steps of evaluation, of {} allowed. \
                     Use fewer draws, or write the estimator in terms of sums and counts",
                    limits::FUEL
                ));
            }
        }
        Ok(())
    }

    pub(super) fn supposing<T>(
        &mut self,
        drawn: Drawn,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.outcome.draws.push(drawn);
        let result = self.deeper(work);
        self.outcome.forget_after(self.outcome.draws.len() - 1);
        result
    }

    /// The draw that `error` asks for, or the first ancestor of it that is not yet drawn.
    fn next_draw(&mut self, mut error: Error) -> Result<(Name, Vec<Value>, Rc<Support>)> {
        loop {
            let Fault::Needs(name, indices) = error.fault().clone() else { return Err(error) };
            match self.law_of(&name, &indices) {
                Ok(law) => return Ok((name, indices, law)),
                Err(earlier) => error = earlier,
            }
        }
    }

    /// Every value that a draw can take, and perhaps more: its law is checked with each parent at each of
    /// its own possible values. No further ancestor is listed, so a failure shows nothing.
    pub fn possible_values(&mut self, name: &Name, indices: &[Value]) -> Result<Rc<[Value]>> {
        let call = Term::call(name.clone(), vec![]);
        let key = |values: &[Value]| Key::new(call.clone(), values.to_vec(), vec![]);
        if let Some(known) = self.possible_values.get(&key(indices)) {
            return Ok(known.clone());
        }
        require(indices.iter().all(Value::is_key), Fault::Unshown("which draw this is".into()))?;
        let mut values = indexmap::IndexMap::new();
        self.with_fresh_draws(|this| {
            this.for_possible_parents(limits::PARENT_OUTCOMES, &mut |this| {
                let law = this.law_of(name, indices)?;
                let possible =
                    law.table.keys.list().iter().zip(&law.signs).filter(|own| *own.1 != Signs::ZERO);
                values.extend(possible.map(|(value, _)| (key(std::slice::from_ref(value)), value.clone())));
                this.spend_on_entries(law.signs.len())
            })
        })?;
        let values = Rc::from_iter(values.into_values());
        self.possible_values.insert(key(indices), values.clone());
        Ok(values)
    }

    fn for_possible_parents(
        &mut self,
        room: usize,
        work: &mut dyn FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let Err(error) = work(self) else { return Ok(()) };
        let Fault::Needs(name, indices) = error.fault() else { return Err(error) };
        let values = self.deeper(|this| this.possible_values(name, indices))?;
        require(values.len() <= room, Fault::TooManyOutcomes("too many outcomes of parents".into()))?;
        values.iter().try_for_each(|value| {
            let drawn = Drawn { name: name.clone(), indices: indices.clone(), value: value.clone() };
            self.supposing(drawn, |this| this.for_possible_parents(room / values.len(), work))
        })
    }

    /// Fixes the outcome of one more draw, which must have positive mass given those before it.
    pub fn fix(&mut self, drawn: Drawn) -> Result<()> {
        let repeated =
            self.draws().iter().any(|other| (&other.name, &other.indices) == (&drawn.name, &drawn.indices));
        let law = self.law_of(&drawn.name, &drawn.indices)?;
        let distinct = !repeated && drawn.indices.iter().all(Value::is_key);
        let possible = law.table.keys.position(&drawn.value)?;
        let at = possible.filter(|&at| distinct && law.signs[at].within(Signs::POSITIVE));
        let at = at.ok_or(ProofFault::BadExample("has an outcome of probability 0".into()))?;
        self.outcome.draws.push(Drawn { value: law.table.keys.list()[at].clone(), ..drawn });
        Ok(())
    }

    pub(super) fn with_fresh_draws<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::take(&mut self.outcome);
        let result = work(self);
        self.outcome = outer;
        result
    }
}
