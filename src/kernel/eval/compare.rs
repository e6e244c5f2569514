//! Deciding comparisons. Beneath `grad`, only where the answer is locally constant.

use super::Evaluator;
use super::arithmetic::{aligned, model_of};
use crate::kernel::dual::Dual;
use crate::kernel::error::{Gap, Result, brief, unshown};
use crate::kernel::number::Signs;
use crate::kernel::term::Op;
use crate::kernel::value::Value;

impl Op {
    /// The signs of `a - b` at which the comparison `a op b` holds.
    pub fn signs(self) -> Signs {
        match self {
            Op::Lt => Signs::NEGATIVE,
            Op::Le => Signs::NONPOSITIVE,
            Op::Gt => Signs::POSITIVE,
            Op::Ge => Signs::NONNEGATIVE,
            Op::Ne => Signs::NONZERO,
            _ => Signs::ZERO,
        }
    }
}

impl Evaluator<'_> {
    /// The signs that `x` may have, here and wherever the params move to nearby.
    pub(super) fn signs(&self, x: &Dual) -> Result<Signs> {
        let signs = self.facts.signs(x.value());
        if x.level() == 0 || signs.within(Signs::NONZERO) {
            return Ok(signs);
        }
        let crosses = x.slopes().iter().any(|slope| self.facts.signs(slope).within(Signs::NONZERO));
        if signs.within(Signs::ZERO) && crosses {
            return Err(Gap::Kink.into());
        }
        unshown("that a condition beneath grad is locally constant")
    }

    /// Whether the sign of `x` is one of `wanted`.
    pub(super) fn has_sign(&self, x: &Dual, wanted: Signs) -> Result<bool> {
        let signs = self.signs(x)?;
        if signs.within(wanted) || signs.within(wanted.complement()) {
            return Ok(signs.within(wanted));
        }
        unshown(format!("the sign of {}", brief(&x.value().to_term())))
    }

    /// The larger of two. Under one `grad`, a tie is no kink if the slopes agree too.
    pub(super) fn larger<'a>(&self, a: &'a Dual, b: &'a Dual) -> Result<&'a Dual> {
        let excess = a.minus(b)?;
        if self.directions.len() == 1 && excess.value().is_zero() && excess.is_flat() {
            // The result moves if either does.
            return Ok(if a.level() > b.level() { a } else { b });
        }
        let first =
            !self.signs(&excess)?.within(Signs::NONPOSITIVE) && self.has_sign(&excess, Signs::NONNEGATIVE)?;
        Ok(if first { a } else { b })
    }

    /// `!=` negates `=`; the others hold at every key.
    pub fn compare(&mut self, op: Op, a: &Value, b: &Value) -> Result<bool> {
        self.spend(1)?;
        if let (Some(a), Some(b)) = (a.as_rational(), b.as_rational()) {
            self.spend(a.bits().max(b.bits()) / 128)?;
            return Ok(Signs::of(&(a.cmp(b) as i64).into()).within(op.signs()));
        }
        match (a, b) {
            _ if op == Op::Ne => Ok(!self.compare(Op::Eq, a, b)?),
            (Value::Number(a), Value::Number(b)) => {
                let gap = a.minus(b)?;
                self.spend(if gap.value().as_rational().is_some() { gap.value().cost() / 4 } else { 256 })?;
                self.has_sign(&gap, op.signs())
            }
            (Value::Tuple(x), Value::Tuple(y)) if op == Op::Eq && x.len() != y.len() => Ok(false),
            (Value::Table(_), _) | (_, Value::Table(_)) | (Value::Tuple(_), Value::Tuple(_)) => {
                if op != Op::Eq && !matches!((a, b), (Value::Table(_), _) | (_, Value::Table(_))) {
                    return Err(a.mistyped("a number or a table"));
                }
                let model = model_of([a, b])?.unwrap_or(a);
                let mut everywhere = true;
                for position in 0..model.entries().len() {
                    let (x, y) = (aligned(a, model, position)?, aligned(b, model, position)?);
                    everywhere &= self.deeper(|this| this.compare(op, x, y))?;
                }
                Ok(everywhere)
            }
            _ if op != Op::Eq => a.number().and(b.number()).map(|_| false),
            (Value::Label(_), _) | (_, Value::Label(_)) => Ok(a == b),
            (Value::Index(_), _) if a == b => Ok(true),
            (Value::Index(index), other) | (other, Value::Index(index)) if index.apart.contains(other) => {
                Ok(false)
            }
            (Value::Truth(_), Value::Truth(_)) | (Value::Set(_), Value::Set(_)) => Ok(a == b),
            _ => Err(b.mistyped("the same kind of value on both sides")),
        }
    }
}
