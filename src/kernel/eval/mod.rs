//! The one evaluator. A concrete value is a symbolic one without symbols.

mod arithmetic;
mod averages;
mod calls;
mod collections;
mod compare;
mod draws;
mod folds;
mod gradient;
pub mod mdp;
mod series;
mod statistic;

use std::collections::HashMap;
use std::rc::Rc;

use super::error::{Fault, Result, ScopeFault, too_large};
use super::limits;
use super::number::Facts;
use super::term::{Head, Name, Op, Term};
use super::theory::{Theory, Uses};
use super::value::Value;
pub use averages::Method;
pub use calls::SharedValues;
use draws::Outcome;
pub use draws::{Drawn, Weight};
use gradient::Direction;

pub struct Evaluator<'t> {
    theory: &'t Theory,
    /// What is known about the symbols.
    facts: &'t Facts,
    /// Steps taken here, and steps that values taken from [`SharedValues`] once cost.
    spent: u64,
    borrowed: u64,
    depth: usize,
    /// The greatest depth so far.
    deepest: usize,
    outcome: Outcome,
    /// Anonymous indices made so far.
    anonymous: u64,
    /// One for each enclosing `grad`.
    directions: Rc<[Direction]>,
    remembered: rustc_hash::FxHashMap<calls::Key, Value>,
    checked_laws: HashMap<usize, Rc<draws::Support>>,
    possible_values: HashMap<calls::Key, Rc<[Value]>>,
    answered: mdp::Answered,
    timelines: mdp::Timelines,
}

/// The values of variables, innermost first.
#[derive(Clone, Default)]
pub struct Env(Option<Rc<(Name, Slot, Env)>>);

#[derive(Clone)]
enum Slot {
    Value(Value),
    /// An argument that is evaluated wherever it is used.
    Written(Term, Env),
}

impl Env {
    pub fn with(&self, name: &Name, value: Value) -> Env {
        self.with_slot(name, Slot::Value(value))
    }

    fn with_slot(&self, name: &Name, slot: Slot) -> Env {
        Env(Some(Rc::new((name.clone(), slot, self.clone()))))
    }

    /// The values of the term's variables, unless one stands for a term.
    fn values_in(&self, term: &Term) -> Option<Vec<Value>> {
        let value = |name: Name| {
            if let Ok(Slot::Value(value)) = self.slot(&name) { Some(value.clone()) } else { None }
        };
        term.free_variables().into_iter().map(value).collect()
    }

    /// The term, with the arguments that have no variables written in.
    fn written_into(&self, term: &Term) -> Term {
        let written = term.free_variables().into_iter().filter_map(|name| match self.slot(&name) {
            Ok(Slot::Written(argument, _)) => Some((name, argument.clone())),
            _ => None,
        });
        let closed = Vec::from_iter(written.filter(|(_, argument)| argument.free_variables().is_empty()));
        if closed.is_empty() { term.clone() } else { term.substitute(&closed, &|_| false) }
    }

    fn slot(&self, name: &Name) -> Result<&Slot> {
        let mut env = self;
        while let Some(frame) = &env.0 {
            if frame.0 == *name {
                return Ok(&frame.1);
            }
            env = &frame.2;
        }
        Err(ScopeFault::Unknown(name.clone()).into())
    }
}

impl<'t> Evaluator<'t> {
    pub fn new(theory: &'t Theory, facts: &'t Facts) -> Self {
        Evaluator {
            theory,
            facts,
            spent: 0,
            borrowed: 0,
            depth: 0,
            deepest: 0,
            outcome: Outcome::default(),
            anonymous: 0,
            directions: Rc::default(),
            remembered: Default::default(),
            checked_laws: HashMap::new(),
            possible_values: HashMap::new(),
            answered: mdp::Answered::default(),
            timelines: mdp::Timelines::default(),
        }
    }

    fn spend(&mut self, steps: u64) -> Result<()> {
        self.spent = self.spent.saturating_add(steps);
        if self.spent.saturating_add(self.borrowed) > limits::FUEL {
            return too_large(format!("more than {} steps of evaluation", limits::FUEL));
        }
        Ok(())
    }

    fn spend_on_entries(&mut self, count: usize) -> Result<()> {
        super::value::check_length(count)?;
        self.spend(16 * count as u64)
    }

    fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.deepest = self.deepest.max(self.depth);
        if self.depth >= limits::EVALUATION_DEPTH {
            return too_large(format!("an evaluation nested more than {} deep", limits::EVALUATION_DEPTH));
        }
        self.spend(1)?;
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    /// The term must have passed [`Theory::check_scope`].
    pub fn eval(&mut self, term: &Term, env: &Env) -> Result<Value> {
        self.deeper(|this| match term.head() {
            Head::Number(value) => Ok(value.clone().into()),
            Head::Truth(value) => Ok(Value::Truth(*value)),
            Head::Label(name) => Ok(Value::Label(name.clone())),
            Head::Var(name) => match env.slot(name)? {
                Slot::Value(value) => Ok(value.clone()),
                Slot::Written(argument, env) => this.eval(argument, env),
            },
            Head::Call(name) => this.call(name, term, env).map_err(|error| error.at(term)),
            Head::Fold(..) => this.fold(term, env).map_err(|error| error.first_at(term)),
            Head::Op(op) => this.primitive(*op, term, env).map_err(|error| error.first_at(term)),
        })
    }

    pub fn test(&mut self, condition: &Term, env: &Env) -> Result<bool> {
        self.eval(condition, env)?.truth().map_err(|error| error.at(condition))
    }

    /// The primitives that decide which of their arguments are evaluated, and where.
    fn primitive(&mut self, op: Op, term: &Term, env: &Env) -> Result<Value> {
        match (op, term.children()) {
            (Op::If, [condition, yes, no]) => {
                let branch = if self.test(condition, env)? { yes } else { no };
                self.eval(branch, env)
            }
            (Op::And | Op::Or, conditions) => {
                for condition in conditions {
                    if self.test(condition, env)? == (op == Op::Or) {
                        return Ok(Value::Truth(op == Op::Or));
                    }
                }
                Ok(Value::Truth(op == Op::And))
            }
            (Op::In, [member, domain]) => {
                let member = self.eval(member, env)?;
                self.contains(domain, &member, env).map(Value::Truth)
            }
            (Op::Lookup, [table, key]) => {
                let key = self.eval(key, env)?;
                self.entry(table, &key, env)
            }
            (Op::Undefined, [x]) => match self.eval(x, env) {
                _ if !self.directions.is_empty() => {
                    super::error::unshown("that undefined(..) is locally constant")
                }
                Err(error) if matches!(error.fault(), Fault::Undefined(_)) => Ok(Value::Truth(true)),
                other => other.map(|_| Value::Truth(false)),
            },
            (Op::Grad, _) => self.gradient(term, env),
            (Op::Detach, [x]) if !self.directions.is_empty() => self.detached(x, env),
            (Op::Episode, _) => self.episode_law(term, env),
            (Op::Expect | Op::Law, _) => self.averaged(op, term, env),
            (Op::Add, terms) if term.is_long_constant() => {
                self.remember(term, Uses::default(), vec![], &|this| this.applied(op, terms, env))
            }
            (_, arguments) => self.applied(op, arguments, env),
        }
    }

    fn applied(&mut self, op: Op, arguments: &[Term], env: &Env) -> Result<Value> {
        if let [a, b] = arguments {
            let values = [self.eval(a, env)?, self.eval(b, env)?];
            return self.apply(op, &values);
        }
        let mut values = Vec::with_capacity(arguments.len());
        for argument in arguments {
            values.push(self.eval(argument, env)?);
        }
        self.apply(op, &values)
    }

    /// The primitives that are functions of their arguments' values.
    pub fn apply(&mut self, op: Op, values: &[Value]) -> Result<Value> {
        match (op, values) {
            (Op::Add, _) => self.sum(values),
            (Op::Mul, _) => self.product(values),
            (Op::Div | Op::Pow | Op::Min | Op::Max | Op::Choose, [a, b]) => self.binary(op, a, b),
            (Op::Neg | Op::Log | Op::Exp | Op::Sqrt | Op::Abs | Op::Floor | Op::Detach, [x]) => {
                self.unary(op, x)
            }
            (Op::Not, [x]) => Ok(Value::Truth(!x.truth()?)),
            (_, [a, b]) if op.is_comparison() => self.compare(op, a, b).map(Value::Truth),
            (Op::Mdp, _) => self.mdp(values),
            (Op::Value | Op::QValue | Op::Optimal | Op::OptimalActions | Op::Occupancy, _) => {
                self.quantity(op, values)
            }
            _ => self.collection(op, values),
        }
    }
}
