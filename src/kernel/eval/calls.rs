//! Calls of declared names, and remembering their values.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::gradient::Direction;
use super::{Env, Evaluator, Slot};
use crate::kernel::error::{Gap, Result, ScopeFault, require, unshown};
use crate::kernel::limits;
use crate::kernel::number::{Facts, Scalar};
use crate::kernel::statement::Type;
use crate::kernel::term::{Head, Name, Op, Term};
use crate::kernel::theory::{Definition, Entry, Meaning, Uses};
use crate::kernel::value::{Keys, Value};

/// A term, the values of its arguments or variables, and the directions in which it moves.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key(pub(super) Term, pub(super) Vec<Value>, pub(super) Vec<Direction>);

impl Key {
    pub(super) fn new(term: Term, mut values: Vec<Value>, directions: Vec<Direction>) -> Key {
        // Equal sets and tables may differ in their order, which a `for` can see.
        let mut order = vec![];
        values
            .iter()
            .filter(|value| !value.entries().is_empty())
            .for_each(|value| value.push_keys(&mut order));
        values.append(&mut order);
        Key(term, values, directions)
    }
}

/// The values of terms without variables, draws or unknowns, with the steps that each took.
/// Each is found once, by a fresh evaluator, so none depends on who asked first.
#[derive(Debug, Default)]
pub struct SharedValues(Mutex<HashMap<Key, Arc<OnceLock<Costed>>>>);

#[derive(Clone, Debug)]
struct Costed {
    result: Result<Value>,
    spent: u64,
    /// The depth at which it was asked for, and how much deeper it went.
    depth: usize,
    height: usize,
}

/// Whether a call is worth remembering by this argument, which is then hashed at every call.
fn is_brief(value: &Value, is_recursive: bool) -> bool {
    let mut nodes = 0..256;
    value.entries().is_empty()
        || value.entries().len() <= 16 && (is_recursive || !value.any(&mut |_| nodes.next().is_none()))
}

impl<'t> Evaluator<'t> {
    #[inline(never)]
    pub(super) fn call(&mut self, name: &Name, term: &Term, env: &Env) -> Result<Value> {
        let entry = self.theory.entry(name).ok_or_else(|| ScopeFault::Unknown(name.clone()))?;
        self.deeper(|this| this.called(name, entry, term, env)).map_err(|error| error.at(term))
    }

    /// A term without variables. A constant one is evaluated only once.
    #[inline(never)]
    pub(super) fn hoisted(&mut self, term: &Term) -> Result<Value> {
        self.spend_on_search(term)?;
        match self.constants.get(term).cloned() {
            Some(Some(value)) => self.spend(1).map(|()| value),
            Some(None) => self.eval(term, &Env::default()),
            None => {
                let value = self.eval(term, &Env::default())?;
                if self.constants.len() < limits::ENTRIES / 4 {
                    self.constants
                        .insert(term.clone(), self.theory.uses(term).is_constant().then(|| value.clone()));
                }
                Ok(value)
            }
        }
    }

    fn called(&mut self, name: &Name, entry: &Entry, term: &Term, env: &Env) -> Result<Value> {
        match &entry.meaning {
            Meaning::Given(kind) => self.given(term, kind, limits::SYMBOLS),
            Meaning::Param(None) => self.perturbed(name, Scalar::symbol(term.clone()).into()),
            Meaning::Param(Some(value)) => self.remember(term, entry.uses, vec![], &|this| {
                let uses = Uses { params: false, ..entry.uses };
                let value = this.remember(&Term::op(Op::Detach, [term.clone()]), uses, vec![], &|this| {
                    this.eval(value, &Env::default())
                })?;
                this.perturbed(name, value)
            }),
            Meaning::Draw(draw) => {
                let indices = self.each(term.children(), env)?;
                self.drawn(name, draw, indices)
            }
            Meaning::Definition(definition) => {
                let (inner, values) = self.arguments(definition, term.children(), env)?;
                let work = |this: &mut Evaluator| this.eval(&definition.body, &inner);
                match values {
                    Some(values) => self.remember(&definition.callee, entry.uses, values, &work),
                    None => work(self),
                }
            }
        }
    }

    /// The body's environment, and the arguments if the call is worth remembering by them.
    pub(super) fn arguments(
        &mut self,
        definition: &Definition,
        arguments: &[Term],
        env: &Env,
    ) -> Result<(Env, Option<Vec<Value>>)> {
        let mut slots = Vec::with_capacity(arguments.len());
        for ((parameter, passing), argument) in
            definition.parameters.iter().zip(&definition.passing).zip(arguments)
        {
            let slot = match argument.head() {
                Head::Var(name) if passing.by_name => env.slot(name)?.clone(),
                Head::Number(_) | Head::Label(_) => Slot::Value(self.eval(argument, env)?),
                _ if passing.by_name => Slot::Written(argument.clone(), env.clone()),
                _ => Slot::Value(self.eval(argument, env)?),
            };
            if let (Some(domain), Slot::Value(value)) = (&parameter.domain, &slot) {
                let earlier = Env::of_arguments(&definition.parameters, slots.clone());
                require(self.contains(domain, value, &earlier)?, Gap::OutOfRange)?;
            }
            slots.push(slot);
        }
        let mut values = Vec::new();
        if definition.costly {
            values.reserve_exact(slots.len());
            values.extend(slots.iter().map_while(|slot| match slot {
                Slot::Value(value) if is_brief(value, definition.recursive) => Some(value.clone()),
                _ => None,
            }));
        }
        let values = (values.len() == slots.len()).then_some(values);
        Ok((Env::of_arguments(&definition.parameters, slots), values))
    }

    /// The result of `work`, which evaluates `term`. It is remembered if the term has no variables.
    pub(super) fn once_if_closed(
        &mut self,
        term: &Term,
        work: &dyn Fn(&mut Evaluator) -> Result<Value>,
    ) -> Result<Value> {
        self.spend_on_search(term)?;
        if term.free_variables().is_empty() {
            self.remember(term, self.theory.uses(term), vec![], work)
        } else {
            work(self)
        }
    }

    /// The result of `work`, which evaluates `term` and depends only on `values` and what it `uses`.
    pub(super) fn remember(
        &mut self,
        term: &Term,
        uses: Uses,
        values: Vec<Value>,
        work: &dyn Fn(&mut Evaluator) -> Result<Value>,
    ) -> Result<Value> {
        let moves = !self.directions.is_empty() && (uses.params || values.iter().any(Value::moves));
        let key = Key::new(term.clone(), values, if moves { self.directions.to_vec() } else { vec![] });
        let known = if uses.draws { &self.outcome.remembered } else { &self.remembered };
        if let Some(value) = known.get(&key) {
            return Ok(value.clone());
        }
        self.spend(16)?;
        let value = if key.1.is_empty() && !uses.draws && !uses.unknowns {
            self.shared(&key, work)?
        } else {
            work(self)?
        };
        let known = if uses.draws { &mut self.outcome.remembered } else { &mut self.remembered };
        if known.len() < limits::ENTRIES / 4 {
            known.insert(key, value.clone());
        }
        Ok(value)
    }

    fn shared(&mut self, key: &Key, work: &dyn Fn(&mut Evaluator) -> Result<Value>) -> Result<Value> {
        let cell = {
            let mut cells = self.theory.shared.0.lock().unwrap_or_else(PoisonError::into_inner);
            cells.entry(key.clone()).or_default().clone()
        };
        let afresh = || {
            let facts = Facts::default();
            let mut fresh = Evaluator::new(self.theory, &facts);
            (fresh.depth, fresh.deepest, fresh.directions) =
                (self.depth, self.depth, key.2.as_slice().into());
            let result = work(&mut fresh);
            Costed { result, spent: fresh.spent, depth: self.depth, height: fresh.deepest - self.depth }
        };
        let known = cell.get_or_init(afresh);
        let is_same = known.depth == self.depth
            || known.depth.max(self.depth) + known.height < limits::EVALUATION_DEPTH;
        let Costed { result, spent, height, .. } = if is_same { known.clone() } else { afresh() };
        self.deepest = self.deepest.max(self.depth + height);
        let value = result?;
        self.borrowed = self.borrowed.saturating_add(spent);
        self.spend(0).map(|()| value)
    }

    /// A given number is a symbol, and so is each entry of a given table over a known set.
    fn given(&mut self, term: &Term, kind: &Type, room: usize) -> Result<Value> {
        match kind {
            Type::Int => {
                Ok(self.facts.value_of(term).map_or_else(|| Scalar::symbol(term.clone()).into(), Value::from))
            }
            Type::Real => Ok(Scalar::symbol(term.clone()).into()),
            Type::Table(set, entry) => {
                let keys = Keys::distinct(self.domain(set, &Env::default())?.members()?)?;
                self.spend_on_entries(keys.list().len())?;
                let room = room / keys.list().len().max(1);
                if room == 0 {
                    return unshown(format!("this by evaluation: {term} has too many entries"));
                }
                let at = |key: &Value| term.binary(Op::Lookup, &key.to_term());
                let entries = keys.list().iter().map(|key| self.given(&at(key), entry, room));
                Ok(Value::table(keys.clone(), entries.collect::<Result<_>>()?))
            }
            _ => unshown(format!("this by evaluation: {term} is a given")),
        }
    }
}
