//! Sums, products and means within a term over long episodes. Each is read once for the same inputs.

use std::sync::Arc;

use super::diagram::{Level, Mix, NOTHING, ONE};
use super::{Reader, unreadable};
use crate::kernel::error::Result;
use crate::kernel::eval::{Env, Slot};
use crate::kernel::term::{Fold, FoldParts, Name, Op, Term};
use crate::kernel::value::Value;

/// What a term can see of one of its variables.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Seen {
    Value(Value),
    /// By its address.
    Table(usize),
    Written(Term, Vec<Seen>),
    /// It is the variable of a fold, which includes these of the steps at a level.
    Level(Fold, Name, Level, Vec<Option<bool>>),
}

/// The operation of a sum or a product, and the node from which it starts.
fn operation(fold: Fold) -> (Op, usize) {
    if fold == Fold::Sum { (Op::Add, NOTHING) } else { (Op::Mul, ONE) }
}

pub fn seen(term: &Term, env: &Env) -> Result<Vec<Seen>> {
    fn reads_only(term: &Term, part: &Term, name: &Name) -> bool {
        term == part || *term != Term::var(name) && term.children().iter().all(|x| reads_only(x, part, name))
    }
    let of = |name: Name| {
        let time = Term::var(&name).binary(Op::Lookup, &Term::label("time"));
        Ok(match env.slot(&name)? {
            Slot::Written(argument, env) => Seen::Written(argument.clone(), seen(argument, env)?),
            Slot::Value(step @ Value::Table(table)) => match step.lookup(&Value::label("time")) {
                Ok(own) if reads_only(term, &time, &name) => Seen::Written(time, vec![Seen::Value(own)]),
                _ => Seen::Table(Arc::as_ptr(table).addr()),
            },
            Slot::Value(value) => {
                // Equal sets may differ in their order, which a `for` can see.
                let mut with_order = vec![value.clone()];
                value.push_keys(&mut with_order);
                Seen::Value(Value::tuple(with_order))
            }
        })
    };
    term.free_variables().into_iter().map(of).collect()
}

impl Reader<'_, '_> {
    pub fn known_fold(&mut self, term: &Term, parts: FoldParts, env: &Env) -> Result<Mix> {
        let key = (term.clone(), seen(term, env)?, self.guard);
        let node = match self.folds.get(&key) {
            Some((node, _)) => *node,
            None => self.fold(parts, env)?,
        };
        self.folds.entry(key).or_insert((node, env.clone()));
        self.diagram.mix_of(node)
    }

    fn fold(&mut self, parts: FoldParts, env: &Env) -> Result<usize> {
        if parts.fold == Fold::Mean {
            let sum = FoldParts { fold: Fold::Sum, ..parts };
            let (total, count) =
                (self.fold(sum, env)?, self.fold(FoldParts { body: &Term::number(1), ..sum }, env)?);
            let (total, count) = (self.diagram.mix_of(total)?, self.diagram.mix_of(count)?);
            let mean = self.over(&total, count)?;
            return self.diagram.node_of(mean);
        }
        let (op, mut total) = operation(parts.fold);
        let keyed = parts.domain.as_op(Op::Keys).map(|table| &table[0]);
        if let Some(episode) = self.episode(keyed.unwrap_or(parts.domain), env)? {
            let inputs = seen(parts.body, &env.with(parts.variable, 0.into()))?;
            // From the last time to the first, as a node is quickly put before those of later levels.
            for time in (0..self.diagram.timelines[episode].steps.len()).rev() {
                let part = match keyed {
                    Some(_) => self.part_for_time(parts, (episode, time), env)?,
                    None => self.part_for_step(parts, (episode, time), env, inputs.clone())?,
                };
                total = self.diagram.combine(op, part, total)?;
            }
            return Ok(total);
        }
        let domain = match (self.fixed(parts.domain, env)?, keyed) {
            (None, Some(table)) => self.family(table, env)?.map(|(keys, ..)| keys),
            (domain, _) => domain,
        };
        let domain = domain.map_or_else(|| unreadable(parts.domain), Ok)?;
        let bodies = domain
            .members()?
            .iter()
            .map(|member| self.part(parts, &env.with(parts.variable, member.clone())));
        let bodies = bodies.collect::<Result<Vec<_>>>()?;
        bodies.into_iter().rev().try_fold(total, |total, mix| {
            let part = self.diagram.node_of(mix)?;
            self.diagram.combine(op, part, total)
        })
    }

    fn is_included(&mut self, parts: FoldParts, env: &Env) -> Result<Option<bool>> {
        self.fixed(parts.condition, env)?.map(|holds| holds.truth()).transpose()
    }

    /// What a member that is left out adds to a sum or a product.
    fn skipped(&mut self, parts: FoldParts) -> Result<Mix> {
        self.diagram.mix_of(operation(parts.fold).1)
    }

    /// What the member in `env` adds to a sum or a product.
    fn part(&mut self, parts: FoldParts, env: &Env) -> Result<Mix> {
        match self.is_included(parts, env)? {
            Some(true) => self.read(parts.body, env),
            Some(false) => self.skipped(parts),
            None => {
                let neutral = Term::number(i64::from(parts.fold == Fold::Prod));
                self.read(&Term::op(Op::If, [parts.condition.clone(), parts.body.clone(), neutral]), env)
            }
        }
    }

    /// What one level adds to a fold over the times of an episode.
    fn part_for_time(&mut self, parts: FoldParts, level: Level, env: &Env) -> Result<usize> {
        let (steps, env) = (self.diagram.width(level) - 1, env.with(parts.variable, Value::count(level.1)));
        let goes_on = self.diagram.indicator(level, 0..steps)?;
        let mut mixes = vec![self.within(goes_on, |this| this.part(parts, &env))?; steps];
        mixes.push(self.skipped(parts)?);
        self.diagram.by_step(level, mixes)
    }

    /// What one level adds to a fold over the steps of an episode. Folds that differ only in their
    /// conditions, such as the products up to each time, share these. `inputs` is what the body sees.
    fn part_for_step(
        &mut self,
        parts: FoldParts,
        level: Level,
        env: &Env,
        mut inputs: Vec<Seen>,
    ) -> Result<usize> {
        let timeline = self.diagram.timelines[level.0].clone();
        let envs = timeline.steps[level.1].iter().map(|step| env.with(parts.variable, step.fields.clone()));
        let envs = Vec::from_iter(envs);
        let included = envs.iter().map(|env| self.is_included(parts, env)).collect::<Result<Vec<_>>>()?;
        inputs.push(Seen::Level(parts.fold, parts.variable.clone(), level, included.clone()));
        let key = (parts.body.clone(), inputs, self.guard);
        if let Some((node, _)) = self.folds.get(&key) {
            return Ok(*node);
        }
        let mut mixes = envs.iter().map(|env| self.part(parts, env)).collect::<Result<Vec<_>>>()?;
        mixes.push(self.skipped(parts)?);
        let node = self.diagram.by_step(level, mixes)?;
        if !included.contains(&None) {
            self.folds.insert(key, (node, env.clone()));
        }
        Ok(node)
    }
}
