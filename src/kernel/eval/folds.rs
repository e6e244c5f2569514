//! Sums, products and the other operators that bind a variable.

use super::{Env, Evaluator};
use crate::kernel::error::{Gap, ProofFault, Result, too_large};
use crate::kernel::limits;
use crate::kernel::term::{Fold, Op, Term};
use crate::kernel::value::Value;

impl Evaluator<'_> {
    pub(super) fn fold(&mut self, term: &Term, env: &Env) -> Result<Value> {
        let parts = term.as_fold().ok_or(ProofFault::NotApplicable("a fold"))?;
        if let (Fold::Sum, Some([start])) = (parts.fold, parts.domain.as_op(Op::Upward)) {
            return self.series(parts, start, env);
        }
        // A range is not listed first, as the body may ask for a draw at once.
        let listed;
        let domain: &mut dyn Iterator<Item = Value> = if let Some([low, high]) = parts.domain.as_op(Op::Range)
        {
            let (low, high) = (self.eval(low, env)?, self.eval(high, env)?);
            &mut self.integers(&low, &high).map_err(|error| error.at(parts.domain))?
        } else {
            listed = self.eval(parts.domain, env)?;
            &mut listed.members().map_err(|error| error.at(parts.domain))?.iter().cloned()
        };
        let (mut members, mut values, mut symbolic) = (vec![], vec![], 0);
        for member in domain {
            self.spend(4)?;
            let env = env.with(parts.variable, member.clone());
            if parts.condition.is_true() || self.test(parts.condition, &env)? {
                let value = self.eval(parts.body, &env)?;
                symbolic += usize::from(matches!(value, Value::Number(_)) && value.as_rational().is_none());
                if symbolic > limits::SYMBOLS {
                    return too_large(format!("more than {} terms that are not rational", limits::SYMBOLS));
                }
                values.push(value);
                members.extend(matches!(parts.fold, Fold::Table | Fold::Argmax).then_some(member));
            }
        }
        match parts.fold {
            Fold::List => self.tuple(values.into(), std::iter::repeat(parts.body)),
            other => self.reduce(other, members, values),
        }
    }

    /// `values` holds the body's value at each of `members`, which only a table and `argmax` need.
    pub(super) fn reduce(&mut self, fold: Fold, members: Vec<Value>, values: Vec<Value>) -> Result<Value> {
        match (fold, values.first()) {
            (Fold::Sum, _) => self.sum(&values),
            (Fold::Prod, _) => self.product(&values),
            (Fold::All | Fold::Any, _) => {
                let truths = values.iter().map(Value::truth).collect::<Result<Vec<_>>>()?;
                Ok(Value::Truth(if fold == Fold::All {
                    !truths.contains(&false)
                } else {
                    truths.contains(&true)
                }))
            }
            (Fold::List, _) => self.collection(Op::Tuple, &values),
            (Fold::Table, _) => {
                let table = Value::tabulate(members.into_iter().zip(values))?;
                self.spend_on_nesting(&table).map(|()| table)
            }
            (_, None) => Err(Gap::Empty.into()),
            (Fold::Mean, _) => {
                let total = self.sum(&values)?;
                self.binary(Op::Div, &total, &Value::count(values.len()))
            }
            (Fold::Argmax, Some(_)) => Ok(members[self.first_greatest(&values, Op::Gt)?].clone()),
            (Fold::Min | Fold::Max, Some(_)) => self.by_key(&Vec::from_iter(&values), &mut |this, row| {
                this.extreme(if fold == Fold::Min { Op::Min } else { Op::Max }, row)
            }),
        }
    }

    /// The position of the first value that none beats. Only ties with the winner can be kinks.
    fn first_greatest(&mut self, values: &[Value], beats: Op) -> Result<usize> {
        let best = self.best_here(&Vec::from_iter(values), beats)?;
        for (position, value) in values.iter().enumerate() {
            if position != best && !self.directions.is_empty() {
                self.compare(beats, value, &values[best])?;
            }
        }
        Ok(best)
    }

    /// The position of the first best value at this point, whatever the derivatives.
    fn best_here(&mut self, values: &[&Value], beats: Op) -> Result<usize> {
        let here = |value: &Value| Ok(Value::from(value.number()?.value().clone()));
        let values = values.iter().map(|value| here(value)).collect::<Result<Vec<_>>>()?;
        (1..values.len()).try_fold(0, |best, next| {
            Ok(if self.compare(beats, &values[next], &values[best])? { next } else { best })
        })
    }

    pub(super) fn extreme(&mut self, op: Op, values: &[&Value]) -> Result<Value> {
        let beats = if op == Op::Max { Op::Gt } else { Op::Lt };
        let start = if self.directions.is_empty() { 0 } else { self.best_here(values, beats)? };
        let mut best = Value::from(values[start].number()?.clone());
        for (_, value) in values.iter().enumerate().filter(|(position, _)| *position != start) {
            best = self.binary(op, &best, value)?;
        }
        Ok(best)
    }
}
