//! Values for a statement's variables and free draws, once the givens have theirs.

use std::cell::Cell;

use super::Dice;
use crate::kernel::error::{Error, Fault, Result};
use crate::kernel::eval::{Drawn, Env, Evaluator, Weight};
use crate::kernel::limits;
use crate::kernel::number::Facts;
use crate::kernel::statement::Statement;
use crate::kernel::term::{Name, Op, Term};
use crate::kernel::theory::Theory;
use crate::kernel::value::Value;

/// Values of the variables that are visited, and that are taken from the start of one range.
const MAX_PLACES: usize = 20_000;
const RANGE_START: i64 = 4_096;
/// Outcomes that are tried where there are too many to list.
const SAMPLES: u64 = 48;

pub type Bindings = Vec<(Name, Term)>;

/// Looks for a place where the hypotheses hold and `part`, if there is one, is false or undefined.
pub struct Places<'a> {
    theory: &'a Theory,
    statement: &'a Statement,
    part: Option<&'a Term>,
    facts: Facts,
    visited: Cell<usize>,
}

impl<'a> Places<'a> {
    pub fn new(theory: &'a Theory, statement: &'a Statement, part: Option<&'a Term>) -> Self {
        Places { theory, statement, part, facts: Facts::default(), visited: Cell::new(0) }
    }

    /// The variables' values and the outcome, as an example holds them.
    pub fn find(&self) -> Result<Option<(Bindings, Vec<Term>)>> {
        self.extend(&mut Evaluator::new(self.theory, &self.facts), &Env::default(), &[])
    }

    fn extend(
        &self,
        evaluator: &mut Evaluator,
        env: &Env,
        bound: &[(Name, Term)],
    ) -> Result<Option<(Bindings, Vec<Term>)>> {
        self.visited.set(self.visited.get() + 1);
        let is_told = |hypothesis: &&Term| {
            hypothesis.free_variables().iter().all(|free| bound.iter().any(|(name, _)| name == free))
                && !self.theory.uses(hypothesis).draws
        };
        for hypothesis in self.statement.hypotheses.iter().filter(is_told) {
            if !evaluator.test(hypothesis, env)? {
                return Ok(None);
            }
        }
        let Some(variable) = self.statement.variables.get(bound.len()) else {
            let equation = |drawn: &Drawn| {
                Term::call(drawn.name.clone(), drawn.indices.iter().map(Value::to_term).collect())
                    .binary(Op::Eq, &drawn.value.to_term())
            };
            return Ok(self
                .outcome(evaluator, env)?
                .map(|outcome| (bound.to_vec(), outcome.iter().map(equation).collect())));
        };
        for member in self.members(evaluator, &variable.domain, env)? {
            let bound = [bound, &[(variable.name.clone(), member.to_term())]].concat();
            let found = self.extend(evaluator, &env.with(&variable.name, member), &bound)?;
            if found.is_some() || self.visited.get() > MAX_PLACES {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// Of a long range, only its start and its end.
    fn members(&self, evaluator: &mut Evaluator, domain: &Term, env: &Env) -> Result<Vec<Value>> {
        if let Some([low]) = domain.as_op(Op::Upward) {
            let start = low.binary(Op::Range, &low.binary(Op::Add, &Term::number(64)));
            return self.members(evaluator, &start, env);
        }
        let Some([low, high]) = self.theory.reveal(domain).as_op(Op::Range) else {
            return Ok(evaluator.domain(domain, env)?.members()?.to_vec());
        };
        let length =
            if self.part.is_some() && self.statement.variables.len() == 1 { RANGE_START } else { 24 };
        let end = high.binary(Op::Min, &low.binary(Op::Add, &Term::number(length)));
        let mut members = evaluator.domain(&low.binary(Op::Range, &end), env)?.members()?.to_vec();
        if evaluator.test(&end.binary(Op::Lt, high), env)? {
            members.push(evaluator.eval(high, env)?);
        }
        Ok(members)
    }

    fn is_wanted(&self, evaluator: &mut Evaluator, env: &Env) -> Result<bool> {
        for hypothesis in &self.statement.hypotheses {
            if !evaluator.test(hypothesis, env)? {
                return Ok(false);
            }
        }
        match self.part.map(|part| evaluator.test(part, env)) {
            Some(Err(error)) if !matches!(error.fault(), Fault::Undefined(_)) => Err(error),
            result => Ok(!matches!(result, Some(Ok(true)))),
        }
    }

    fn outcome(&self, evaluator: &mut Evaluator, env: &Env) -> Result<Option<Vec<Drawn>>> {
        let mut found = None;
        let work = |this: &mut Evaluator| self.is_wanted(this, env).map(Value::Truth);
        let result = evaluator.explore(&Weight::whole(limits::OUTCOMES), &work, &mut |this, wanted, _| {
            if wanted.truth()? {
                found = Some(this.draws().to_vec());
                return Err(Fault::Unshown("more than one".into()).into());
            }
            Ok(())
        });
        match result {
            Err(error) if found.is_none() && matches!(error.fault(), Fault::TooManyOutcomes(_)) => {
                (0..SAMPLES).find_map(|seed| self.sample(env, seed)).map(Some).ok_or(error)
            }
            Err(error) if found.is_none() => Err(error),
            _ => Ok(found),
        }
    }

    /// One outcome, if it is wanted. The first seeds give every draw the same value.
    fn sample(&self, env: &Env, seed: u64) -> Option<Vec<Drawn>> {
        let (mut evaluator, mut dice) = (Evaluator::new(self.theory, &self.facts), Dice(seed));
        let mut choose = |count: usize| if seed < 4 { seed as usize % count } else { dice.below(count) };
        loop {
            match self.is_wanted(&mut evaluator, env) {
                Ok(wanted) => return wanted.then(|| evaluator.draws().to_vec()),
                Err(error) => self.draw(&mut evaluator, &error, &mut choose)?,
            }
        }
    }

    /// Fixes the draw that an error asks for, or else an ancestor of it.
    fn draw(
        &self,
        evaluator: &mut Evaluator,
        error: &Error,
        choose: &mut dyn FnMut(usize) -> usize,
    ) -> Option<()> {
        let Fault::Needs(name, indices) = error.fault().clone() else { return None };
        let call = Term::call(name.clone(), indices.iter().map(Value::to_term).collect());
        let law = self.theory.instantiate(&call, &self.theory.draw(&call)?.law, &|_| false).ok()?;
        let law = match evaluator.eval(&law, &Env::default()) {
            Ok(law) => law,
            Err(earlier) => return self.draw(evaluator, &earlier, choose),
        };
        let values = law.members().ok()?;
        let start = choose(values.len().max(1));
        let mut values = values.iter().cycle().skip(start).take(values.len());
        values.find_map(|value| {
            evaluator.fix(Drawn { name: name.clone(), indices: indices.clone(), value: value.clone() }).ok()
        })
    }
}
