//! The one evaluator. A concrete value is a symbolic one without symbols.

mod arithmetic;
mod averages;
mod calls;
mod collections;
mod compare;
mod draws;
mod env;
mod folds;
mod fuel;
mod gradient;
mod laws;
pub mod mdp;
mod series;
mod statistic;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::error::{Fault, Result};
use super::number::Facts;
use super::term::{Head, Op, Term};
use super::theory::{Theory, Uses};
use super::value::Value;
pub use averages::Method;
pub use calls::SharedValues;
use draws::Outcome;
pub use draws::{Drawn, Weight};
pub use env::Env;
use env::Slot;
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
    remembered: FxHashMap<calls::Key, Value>,
    /// Terms without variables that were met within a fold or a call; `None` if one is not constant.
    constants: FxHashMap<Term, Option<Value>>,
    checked_laws: FxHashMap<usize, Rc<laws::Support>>,
    possible_values: FxHashMap<calls::Key, Rc<[Value]>>,
    answered: mdp::Answered,
    last_row: mdp::CheckedRow,
    timelines: mdp::Timelines,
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
            remembered: FxHashMap::default(),
            constants: FxHashMap::default(),
            checked_laws: FxHashMap::default(),
            possible_values: FxHashMap::default(),
            answered: mdp::Answered::default(),
            last_row: mdp::CheckedRow::default(),
            timelines: mdp::Timelines::default(),
        }
    }

    /// The term must have passed [`Theory::check_scope`].
    pub fn eval(&mut self, term: &Term, env: &Env) -> Result<Value> {
        let value = match term.head() {
            Head::Number(value) => value.clone().into(),
            Head::Truth(value) => Value::Truth(*value),
            Head::Label(name) => Value::Label(name.clone()),
            Head::Var(name) => match env.slot(name)? {
                Slot::Value(value) => value.clone(),
                Slot::Written(argument, env) => return self.deeper(|this| this.eval(argument, env)),
            },
            _ if !term.has_variables() && !env.is_empty() => return self.hoisted(term),
            Head::Call(name) => return self.call(name, term, env),
            Head::Fold(..) => {
                return self.deeper(|this| this.fold(term, env)).map_err(|error| error.first_at(term));
            }
            Head::Op(op) => return self.primitive(*op, term, env),
        };
        self.spend(1).map(|()| value)
    }

    pub fn test(&mut self, condition: &Term, env: &Env) -> Result<bool> {
        self.eval(condition, env)?.truth().map_err(|error| error.at(condition))
    }

    #[inline(never)]
    fn primitive(&mut self, op: Op, term: &Term, env: &Env) -> Result<Value> {
        let value = self.deeper(|this| match (op, term.children()) {
            (Op::Add | Op::Mul | Op::Div | Op::Min | Op::Max, [a, b]) => {
                let (a, b) = (this.eval(a, env)?, this.eval(b, env)?);
                this.binary(op, &a, &b)
            }
            _ => this.directed(op, term, env),
        });
        value.map_err(|error| error.first_at(term))
    }

    /// Some primitives decide which of their arguments are evaluated, and where.
    #[inline(never)]
    fn directed(&mut self, op: Op, term: &Term, env: &Env) -> Result<Value> {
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
            (Op::Grad, _) => self.once_if_closed(term, &|this| this.gradient(term, env)),
            (Op::Detach, [x]) if !self.directions.is_empty() => self.detached(x, env),
            (Op::Episode, _) => self.episode_law(term, env),
            (Op::Expect | Op::Law, _) => self.averaged(op, term, env),
            (Op::Add, terms) if term.is_long_constant() => {
                self.remember(term, Uses::default(), vec![], &|this| this.applied(op, terms, env))
            }
            (Op::Value | Op::Optimal, arguments) if self.directions.is_empty() => {
                self.once_if_closed(term, &|this| this.applied(op, arguments, env))
            }
            (Op::Tuple, entries) => {
                let values = match entries {
                    [a, b] => [self.eval(a, env)?, self.eval(b, env)?].into(),
                    [a, b, c] => [self.eval(a, env)?, self.eval(b, env)?, self.eval(c, env)?].into(),
                    _ => self.each(entries, env)?.into(),
                };
                self.tuple(values, entries)
            }
            (_, arguments) => self.applied(op, arguments, env),
        }
    }

    fn each(&mut self, terms: &[Term], env: &Env) -> Result<Vec<Value>> {
        let mut values = Vec::with_capacity(terms.len());
        for term in terms {
            values.push(self.eval(term, env)?);
        }
        Ok(values)
    }

    fn applied(&mut self, op: Op, arguments: &[Term], env: &Env) -> Result<Value> {
        match arguments {
            [x] => self.eval(x, env).and_then(|x| self.apply(op, &[x])),
            [a, b] => {
                let values = [self.eval(a, env)?, self.eval(b, env)?];
                self.apply(op, &values)
            }
            _ => self.each(arguments, env).and_then(|values| self.apply(op, &values)),
        }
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
