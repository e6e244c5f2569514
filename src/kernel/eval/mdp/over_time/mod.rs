//! The mean of a term over episodes that are too many to list: the term is read as a diagram.
//! Whatever the evaluator would evaluate in some episode is evaluated here too, so success shows
//! that the term is defined. A failure may be about steps that never come together.

mod cases;
mod diagram;
mod folds;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::episodes::Timeline;
use crate::kernel::error::{Error, Fault, Result, brief, unshown};
use crate::kernel::eval::{Env, Evaluator, Slot};
use crate::kernel::limits;
use crate::kernel::number::Rational;
use crate::kernel::term::{Fold, Head, Name, Op, Term};
use crate::kernel::theory::{Definition, Meaning};
use crate::kernel::value::Value;
use diagram::{Diagram, Mix, NOTHING, ONE};
use folds::{Seen, seen};

/// So few episodes are listed.
const FEW_EPISODES: u64 = 64;
/// The greatest power that is multiplied out.
const GREATEST_POWER: i64 = 8;

struct Reader<'e, 't> {
    diagram: Diagram<'e, 't>,
    /// The name and indices of each episode of the diagram.
    draws: Vec<(Name, Vec<Value>)>,
    /// The node that is present just where the enclosing branches are taken.
    guard: usize,
    /// With the variables, so that the addresses of their tables are not used again.
    folds: FxHashMap<(Term, Vec<Seen>, usize), (usize, Env)>,
}

impl Evaluator<'_> {
    /// The value of x, or if it needs a long episode, its mean over the long episodes not yet drawn.
    pub(in crate::kernel::eval) fn eval_over_time(&mut self, x: &Term, env: &Env) -> Result<Value> {
        let needs = match self.eval(x, env) {
            Ok(value) => return Ok(value),
            Err(error) => error,
        };
        let Some(timeline) = self.long_episode(&needs)? else { return Err(needs) };
        let room = timeline.count.saturating_mul(timeline.steps.len() as u64 * 4).min(limits::DIAGRAM_NODES);
        let mut reader = Reader {
            diagram: Diagram::new(self, room),
            draws: vec![],
            guard: ONE,
            folds: FxHashMap::default(),
        };
        match reader.read(x, env).and_then(|mix| reader.diagram.mean(mix)) {
            Ok(mean) => Ok(mean.unwrap_or(0.into())),
            Err(error) if error.is_fatal() || timeline.count > limits::EPISODES => Err(error.doubted()),
            Err(error) if matches!(error.fault(), Fault::Needs(..)) => Err(error),
            Err(_) => Err(needs),
        }
    }

    /// Fails if the error asks for a draw of more episodes than there is room for.
    pub(in crate::kernel::eval) fn check_room_for_episodes(
        &mut self,
        error: &Error,
        room: u64,
    ) -> Result<()> {
        match self.long_episode(error) {
            Ok(Some(timeline)) => timeline.check_room(room),
            _ => Ok(()),
        }
    }

    /// The timeline of the draw that the error asks for, if that is one of many episodes.
    fn long_episode(&mut self, error: &Error) -> Result<Option<Rc<Timeline>>> {
        let Fault::Needs(name, indices) = error.fault() else { return Ok(None) };
        let Some(Meaning::Draw(draw)) = self.theory.entry(name).map(|entry| &entry.meaning) else {
            return Ok(None);
        };
        let Some([mdp, policy]) = self.theory.reveal(&draw.law).as_op(Op::Episode) else { return Ok(None) };
        let env = self.index_env(draw, indices)?;
        let (mdp, policy) = (self.eval(mdp, &env)?, self.eval(policy, &env)?);
        Ok(Some(self.timeline(&mdp, &policy)?).filter(|timeline| timeline.count > FEW_EPISODES))
    }
}

fn unreadable<T>(term: &Term) -> Result<T> {
    unshown(format!(
        "the mean of {} as sums and products over time, and the episodes are too many to list",
        brief(term)
    ))
}

/// The exponent, or 0 if it is not one that is multiplied out.
fn small_power(exponent: &Term) -> i64 {
    exponent.as_number().and_then(Rational::to_i64).filter(|power| *power <= GREATEST_POWER).unwrap_or(0)
}

impl Reader<'_, '_> {
    /// The term's value, or `None` if it needs a long episode.
    fn fixed(&mut self, term: &Term, env: &Env) -> Result<Option<Value>> {
        match self.diagram.evaluator.eval(term, env) {
            Err(error) if self.episode_of(&error)?.is_some() => Ok(None),
            other => other.map(Some),
        }
    }

    /// The position of the long episode that the error asks for.
    fn episode_of(&mut self, error: &Error) -> Result<Option<usize>> {
        let Fault::Needs(name, indices) = error.fault() else { return Ok(None) };
        if let Some(known) = self.draws.iter().position(|draw| (&draw.0, &draw.1) == (name, indices)) {
            return Ok(Some(known));
        }
        let Some(timeline) = self.diagram.evaluator.long_episode(error)? else { return Ok(None) };
        for (known, (_, others)) in self.draws.iter().enumerate().filter(|(_, draw)| draw.0 == *name) {
            let [own, others] = [indices, others].map(|indices| Value::tuple(&indices[..]));
            if self.diagram.evaluator.compare(Op::Eq, &own, &others)? {
                return Ok(Some(known));
            }
        }
        self.diagram.timelines.push(timeline);
        self.draws.push((name.clone(), indices.clone()));
        Ok(Some(self.draws.len() - 1))
    }

    /// The position of the long episode that the term is.
    fn episode(&mut self, term: &Term, env: &Env) -> Result<Option<usize>> {
        let (theory, (term, env)) = (self.diagram.evaluator.theory, &self.resolved(term, env)?);
        if theory.draw(term).is_none() || term.children().iter().any(|index| theory.uses(index).draws) {
            return Ok(None);
        }
        for index in term.children() {
            self.fixed(index, env)?.map_or_else(|| unreadable(term), Ok)?;
        }
        self.diagram.evaluator.eval(term, env).map_or_else(|error| self.episode_of(&error), |_| Ok(None))
    }

    /// What a variable, or an entry of a family, stands for.
    fn resolved(&mut self, term: &Term, env: &Env) -> Result<(Term, Env)> {
        if let Head::Var(name) = term.head()
            && let Slot::Written(argument, env) = env.slot(name)?
        {
            return self.resolved(argument, env);
        }
        if let Some([table, key]) = term.as_op(Op::Lookup)
            && let Some((keys, family, inner)) = self.family(table, env)?
            && let Some((parts, key)) = family.as_fold().zip(self.fixed(key, env)?)
        {
            return self.resolved(parts.body, &inner.with(parts.variable, keys.lookup(&key)?));
        }
        Ok((term.clone(), env.clone()))
    }

    /// If the term is `{k: x for k in D}`: its keys, and itself. Every entry is seen to be defined.
    fn family(&mut self, term: &Term, env: &Env) -> Result<Option<(Value, Term, Env)>> {
        let (term, env) = self.resolved(term, env)?;
        let parts = term.as_fold().filter(|parts| parts.fold == Fold::Table && parts.condition.is_true());
        let Some(parts) = parts else { return Ok(None) };
        let Some(keys @ Value::Set(_)) = self.fixed(parts.domain, &env)? else { return Ok(None) };
        let key = (term.clone(), seen(&term, &env)?, self.guard);
        if self.folds.insert(key, (NOTHING, env.clone())).is_none() {
            for key in keys.members()? {
                self.check_defined(parts.body, &env.with(parts.variable, key.clone()))?;
            }
        }
        Ok(Some((keys, term, env)))
    }

    fn check_defined(&mut self, term: &Term, env: &Env) -> Result<()> {
        let is_whole = self.episode(term, env)?.is_some() || self.family(term, env)?.is_some();
        if !is_whole && self.cases(term, env)?.is_none() {
            self.read(term, env)?;
        }
        Ok(())
    }

    fn read(&mut self, term: &Term, env: &Env) -> Result<Mix> {
        let (term, env) = &self.resolved(term, env)?;
        if let Some(value) = self.fixed(term, env)? {
            return Ok(Mix::from([(ONE, value)]));
        }
        self.within(ONE, |this| this.read_parts(term, env))
    }

    /// Reads a part of a term that is evaluated only where `taken` is present.
    fn within<T>(&mut self, taken: usize, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (outer, inner) = (self.guard, self.diagram.combine(Op::Mul, self.guard, taken)?);
        self.diagram.evaluator.deeper(|_| Ok(()))?;
        (self.guard, self.diagram.evaluator.depth) = (inner, self.diagram.evaluator.depth + 1);
        let result = work(self);
        (self.guard, self.diagram.evaluator.depth) = (outer, self.diagram.evaluator.depth - 1);
        result
    }

    /// Fails with `gap` if the enclosing branches are taken in an episode where the node is present.
    fn check_unreached(&mut self, node: usize, gap: Error) -> Result<()> {
        let reached = self.diagram.combine(Op::Mul, self.guard, node)?;
        let reached = self.diagram.mix_of(reached)?;
        self.diagram.mean(reached)?.map_or(Ok(()), |_| Err(gap))
    }

    fn read_parts(&mut self, term: &Term, env: &Env) -> Result<Mix> {
        if let Some(definition) = self.diagram.evaluator.theory.definition(term) {
            let inner = self.arguments(definition, term, env)?;
            return self.read(&definition.body, &inner);
        }
        if let Some(parts) =
            term.as_fold().filter(|parts| matches!(parts.fold, Fold::Sum | Fold::Prod | Fold::Mean))
        {
            return self.known_fold(term, parts, env);
        }
        let number = |number: i64| Mix::from([(ONE, number.into())]);
        match (term.head(), term.children()) {
            (Head::Op(Op::Add), parts) => parts.iter().try_fold(Mix::new(), |total, part| {
                let part = self.read(part, env)?;
                self.plus(total, &part)
            }),
            (Head::Op(op @ (Op::Mul | Op::Neg)), parts) => {
                parts.iter().try_fold(number(if *op == Op::Neg { -1 } else { 1 }), |total, part| {
                    let part = self.read(part, env)?;
                    self.diagram.times(&total, &part)
                })
            }
            (Head::Op(Op::Div), [top, bottom]) => {
                let (top, bottom) = (self.read(top, env)?, self.read(bottom, env)?);
                self.over(&top, bottom)
            }
            (Head::Op(Op::Pow), [base, exponent]) if small_power(exponent) > 0 => {
                let base = self.read(base, env)?;
                (0..small_power(exponent)).try_fold(number(1), |total, _| self.diagram.times(&total, &base))
            }
            (Head::Op(Op::If), [condition, yes, no]) => {
                let [holds, fails] = self.condition(condition, env)?;
                let (yes, no) = (self.branch(holds, yes, env)?, self.branch(fails, no, env)?);
                self.plus(yes, &no)
            }
            (
                Head::Op(
                    op @ (Op::Pow | Op::Min | Op::Max | Op::Abs | Op::Log | Op::Exp | Op::Sqrt | Op::Floor),
                ),
                parts,
            ) => {
                let parts = parts.iter().map(|part| self.read(part, env)).collect::<Result<_>>()?;
                self.applied(*op, parts)
            }
            _ => {
                let mut mix = Mix::new();
                for (value, node) in self.cases(term, env)?.map_or_else(|| unreadable(term), Ok)? {
                    self.diagram.include(&mut mix, node, &value)?;
                }
                Ok(mix)
            }
        }
    }

    /// An argument that needs a long episode is read where it is used, once it is seen to be defined.
    fn arguments(&mut self, definition: &Definition, call: &Term, env: &Env) -> Result<Env> {
        let mut inner = Env::default();
        for ((parameter, passing), argument) in
            definition.parameters.iter().zip(&definition.passing).zip(call.children())
        {
            let value = if passing.by_name { None } else { self.fixed(argument, env)? };
            match (&parameter.domain, &value) {
                (Some(domain), Some(value)) if self.diagram.evaluator.contains(domain, value, &inner)? => {}
                (Some(_), _) => return unreadable(call),
                (None, None) if !passing.by_name => self.check_defined(argument, env)?,
                (None, _) => {}
            }
            let slot = match (value, argument.head()) {
                (Some(value), _) => Slot::Value(value),
                (None, Head::Var(name)) => env.slot(name)?.clone(),
                (None, _) => Slot::Written(argument.clone(), env.clone()),
            };
            inner = inner.with_slot(&parameter.name, slot);
        }
        Ok(inner)
    }

    fn plus(&mut self, mut total: Mix, part: &Mix) -> Result<Mix> {
        part.iter()
            .try_for_each(|(node, coefficient)| self.diagram.include(&mut total, *node, coefficient))?;
        Ok(total)
    }

    fn over(&mut self, top: &Mix, bottom: Mix) -> Result<Mix> {
        let inverse = self.applied(Op::Div, vec![Mix::from([(ONE, 1.into())]), bottom])?;
        self.diagram.times(top, &inverse)
    }

    /// A function that is not polynomial. It may have no value where no episodes lead.
    fn applied(&mut self, op: Op, arguments: Vec<Mix>) -> Result<Mix> {
        let mut gap = None;
        let mut function = |evaluator: &mut Evaluator, values: &[Value]| match evaluator.apply(op, values) {
            Err(error) if matches!(error.fault(), Fault::Undefined(_)) => {
                gap = Some(error);
                Ok([None, Some(1.into())])
            }
            other => Ok([Some(other?), None]),
        };
        let [result, undefined] = self.diagram.mapped(arguments, &mut function, &mut FxHashMap::default())?;
        gap.map_or(Ok(()), |gap| self.check_unreached(undefined, gap))?;
        self.diagram.mix_of(result)
    }

    /// The term where `taken` is present, and nothing elsewhere.
    fn branch(&mut self, taken: usize, term: &Term, env: &Env) -> Result<Mix> {
        if taken == NOTHING {
            return Ok(Mix::new());
        }
        let value = self.within(taken, |this| this.read(term, env))?;
        let taken = self.diagram.mix_of(taken)?;
        self.diagram.times(&taken, &value)
    }
}
