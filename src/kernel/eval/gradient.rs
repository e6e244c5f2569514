//! `grad` at a point: one evaluation for each coordinate, with numbers that carry a slope.

use super::{Env, Evaluator, Slot};
use crate::kernel::dual::Dual;
use crate::kernel::error::{Result, too_large, unshown};
use crate::kernel::limits;
use crate::kernel::term::{Head, Name, Op, Term};
use crate::kernel::value::Value;

/// A param, and the positions that lead to one of its numbers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Direction(Name, Vec<usize>);

impl Evaluator<'_> {
    /// The param's value, with slope 1 in each direction that is one of its coordinates.
    pub(super) fn perturbed(&mut self, param: &Name, mut value: Value) -> Result<Value> {
        fn perturb(value: &Value, path: &[usize], level: usize) -> Result<Value> {
            let Some((&position, rest)) = path.split_first() else {
                return Ok(Dual::moving(level, value.number()?.clone(), 1.into()).into());
            };
            let mut entries = value.entries().to_vec();
            entries[position] = perturb(&entries[position], rest, level)?;
            Ok(value.with_entries(entries))
        }
        for (index, Direction(name, path)) in self.directions.clone().iter().enumerate() {
            if name == param {
                self.spend_on_entries(value.entries().len())?;
                value = perturb(&value, path, index + 1)?;
            }
        }
        Ok(value)
    }

    /// The name and value of the param in which `gradient` differentiates.
    fn param(&mut self, gradient: &Term) -> Result<(Name, Value)> {
        match self.theory.param_of(gradient)? {
            Some(param) => Ok((param.to_string().into(), self.eval(&param, &Env::default())?)),
            None => unshown("this by evaluation: the policy is a given"),
        }
    }

    /// Runs `work` once for each coordinate of the param of `gradient`. The results are shaped as the param is.
    pub fn along_each_coordinate(
        &mut self,
        gradient: &Term,
        work: &mut dyn FnMut(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        let (name, value) = self.param(gradient)?;
        self.along(&value, Direction(name, vec![]), work)
    }

    fn along(
        &mut self,
        part: &Value,
        direction: Direction,
        work: &mut dyn FnMut(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        if let Value::Table(_) | Value::Tuple(_) = part {
            let entries = part.entries().iter().enumerate().map(|(position, entry)| {
                self.along(
                    entry,
                    Direction(direction.0.clone(), [&direction.1[..], &[position]].concat()),
                    work,
                )
            });
            return Ok(part.with_entries(entries.collect::<Result<_>>()?));
        }
        if self.directions.len() == limits::GRADIENTS {
            return too_large(format!("more than {} derivatives within one another", limits::GRADIENTS));
        }
        let inner = self.directions.iter().cloned().chain([direction]).collect();
        let outer = std::mem::replace(&mut self.directions, inner);
        let result = work(self);
        self.directions = outer;
        result
    }

    /// The value of x with no param moving, so that a kink within it does no harm.
    pub(super) fn detached(&mut self, x: &Term, env: &Env) -> Result<Value> {
        let env = self.held_still(x, env)?;
        let outer = std::mem::take(&mut self.directions);
        let value = self.eval(x, &env);
        self.directions = outer;
        value
    }

    /// The variables of the term, without their slopes.
    fn held_still(&mut self, term: &Term, env: &Env) -> Result<Env> {
        term.free_variables().iter().try_fold(Env::default(), |still, name| {
            let slot = match env.slot(name)? {
                Slot::Value(value) if value.is_key() => Slot::Value(value.clone()),
                Slot::Value(value) => Slot::Value(self.unary(Op::Detach, value)?),
                Slot::Written(argument, env) => {
                    Slot::Written(argument.clone(), self.held_still(argument, env)?)
                }
            };
            Ok(still.with_slot(name, slot))
        })
    }

    fn slope(&mut self, x: &Term, env: &Env) -> Result<Value> {
        let value = self.eval(x, env)?;
        self.slope_at(self.directions.len(), &value)
    }

    fn slope_at(&mut self, level: usize, value: &Value) -> Result<Value> {
        self.by_key(&[value], &mut |_, x| Ok(x[0].number()?.split(level).1.into()))
    }

    /// For a table x, the keys of x are outermost and the param's coordinates within them.
    pub(super) fn gradient(&mut self, term: &Term, env: &Env) -> Result<Value> {
        let mut values = vec![];
        let coordinates = self.along_each_coordinate(term, &mut |this| {
            values.push(this.eval(&term.children()[0], env)?);
            Ok(0.into())
        })?;
        self.gradient_from(&coordinates, &values)
    }

    /// The gradient of what has these values along the coordinates, in turn.
    pub(super) fn gradient_from(&mut self, coordinates: &Value, values: &[Value]) -> Result<Value> {
        let level = self.directions.len() + 1;
        let slopes = values.iter().map(|value| self.slope_at(level, value)).collect::<Result<Vec<_>>>()?;
        self.by_key(&Vec::from_iter(&slopes), &mut |this, row| {
            let mut row = row.iter();
            this.by_key(&[coordinates], &mut |_, _| Ok(row.next().map_or(0.into(), |&slope| slope.clone())))
        })
    }

    /// `table[key]`. One entry of a gradient or an occupancy is found without the others.
    pub(super) fn entry(&mut self, table: &Term, key: &Value, env: &Env) -> Result<Value> {
        if let Head::Var(name) = table.head()
            && let Slot::Written(argument, env) = env.slot(name)?
        {
            return self.deeper(|this| this.entry(argument, key, env));
        }
        if let Head::Call(name) = table.head()
            && self.theory.entry(name).is_some_and(|entry| entry.uses.gradients)
            && let Some(definition) = self.theory.definition(table)
            && (definition.body.as_op(Op::Grad).is_some()
                || self.theory.definition(&definition.body).is_some())
        {
            let (inner, _) = self.arguments(definition, table.children(), env)?;
            return self
                .deeper(|this| this.entry(&definition.body, key, &inner))
                .map_err(|error| error.at(table));
        }
        if let Some([x, ..]) = table.as_op(Op::Grad)
            && let (name, Value::Table(param)) = self.param(table)?
            && let Some(position) = param.keys.position(key)?
        {
            let mut of_a_number = true;
            let slope =
                self.along(&param.values[position], Direction(name, vec![position]), &mut |this| {
                    let slope = this.slope(x, env)?;
                    of_a_number &= matches!(slope, Value::Number(_));
                    Ok(slope)
                })?;
            if of_a_number {
                return Ok(slope);
            }
        }
        if let Some([mdp, policy]) = table.as_op(Op::Occupancy) {
            let arguments = [self.eval(mdp, env)?, self.eval(policy, env)?, key.clone()];
            return self.quantity(Op::Occupancy, &arguments).map_err(|error| error.first_at(table));
        }
        self.eval(table, env)?.lookup(key)
    }
}
