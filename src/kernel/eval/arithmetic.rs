//! Arithmetic on values: key by key on tables and tuples, with every side condition checked.

use num_bigint::BigInt;

use super::Evaluator;
use crate::kernel::dual::Dual;
use crate::kernel::error::{Fault, Gap, Result, brief, too_large, unshown};
use crate::kernel::number::{Rational, Scalar, Signs};
use crate::kernel::term::Op;
use crate::kernel::value::Value;

fn is_compound(value: &Value) -> bool {
    matches!(value, Value::Table(_) | Value::Tuple(_))
}

/// The entry of `value` that goes with the entry of `model` at `position`. Anything else is broadcast.
pub(super) fn aligned<'a>(value: &'a Value, model: &Value, position: usize) -> Result<&'a Value> {
    let entry = match (value, model) {
        (Value::Table(own), Value::Table(other)) if std::sync::Arc::ptr_eq(&own.keys, &other.keys) => {
            own.values.get(position)
        }
        (Value::Table(own), Value::Table(other)) => own.get(&other.keys.list()[position])?,
        (Value::Tuple(own), Value::Tuple(_)) => own.get(position),
        _ if is_compound(value) => None,
        _ => Some(value),
    };
    entry.ok_or_else(|| mismatch(value, model))
}

fn mismatch(a: &Value, b: &Value) -> crate::kernel::error::Error {
    let keys = |value: &Value| match value {
        Value::Table(table) => brief(&Value::Set(table.keys.clone()).to_term()),
        _ => format!("a tuple of {}", value.entries().len()),
    };
    Fault::Mistyped { expected: "the same keys on both sides", found: format!("{} and {}", keys(b), keys(a)) }
        .into()
}

/// The first table or tuple among the values, which every other one must match in length.
pub(super) fn model_of<'a>(values: impl IntoIterator<Item = &'a Value>) -> Result<Option<&'a Value>> {
    let mut compounds = values.into_iter().filter(|value| is_compound(value));
    let model = compounds.next();
    match model
        .zip(compounds.find(|other| Some(other.entries().len()) != model.map(|model| model.entries().len())))
    {
        Some((model, other)) => Err(mismatch(other, model)),
        None => Ok(model),
    }
}

/// Most of the arithmetic in a model, which needs no keys, derivatives or signs. A function of one
/// number reads `a`.
fn on_small_rationals(op: Op, a: &Value, b: &Value) -> Option<Rational> {
    let [a, b] = [a.as_rational()?, b.as_rational()?];
    match op {
        _ if !a.is_small() || !b.is_small() => None,
        Op::Add => Some(a + b),
        Op::Mul => Some(a * b),
        Op::Div => a.checked_div(b),
        Op::Pow => Some(a.to_i64()?.checked_pow(b.to_i64()?.try_into().ok()?)?.into()),
        Op::Neg => Some(-a),
        Op::Floor => Some(a.floor()),
        Op::Min => Some(a.min(b).clone()),
        Op::Max => Some(a.max(b).clone()),
        _ => None,
    }
}

impl Evaluator<'_> {
    /// Applies `combine` to the numbers at each key.
    pub(super) fn by_key(
        &mut self,
        values: &[&Value],
        combine: &mut dyn FnMut(&mut Self, &[&Value]) -> Result<Value>,
    ) -> Result<Value> {
        let Some(model) = model_of(values.iter().copied())? else {
            let words = |value: &&Value| if let Value::Number(x) = value { x.value().cost() } else { 0 };
            self.spend(values.iter().map(|value| 1 + words(value) / 4).sum())?;
            let result = combine(self, values)?;
            if let Value::Number(number) = &result {
                self.spend(number.cost())?;
            }
            return Ok(result);
        };
        self.spend_on_entries(model.entries().len())?;
        let mut entries = vec![];
        for position in 0..model.entries().len() {
            let row =
                values.iter().map(|value| aligned(value, model, position)).collect::<Result<Vec<_>>>()?;
            entries.push(self.deeper(|this| this.by_key(&row, combine))?);
        }
        Ok(model.with_entries(entries))
    }

    pub fn sum(&mut self, terms: &[Value]) -> Result<Value> {
        if let [a, b] = terms {
            return self.binary(Op::Add, a, b);
        }
        let plus = |total: Value, term| on_small_rationals(Op::Add, &total, term).map(Value::from);
        if let Some(total) = terms.iter().try_fold(0.into(), plus) {
            return self.spend(1 + terms.len() as u64).map(|()| total);
        }
        self.by_key(&Vec::from_iter(terms), &mut |_, terms| {
            let terms = terms.iter().map(|term| term.number().cloned());
            Ok(Dual::sum(&terms.collect::<Result<Vec<_>>>()?)?.into())
        })
    }

    pub fn product(&mut self, factors: &[Value]) -> Result<Value> {
        match factors {
            [] => Ok(1.into()),
            [only] => self.binary(Op::Mul, only, &1.into()),
            [a, b] => self.binary(Op::Mul, a, b),
            _ => {
                let (left, right) = factors.split_at(factors.len() / 2);
                let (left, right) = (self.product(left)?, self.product(right)?);
                self.binary(Op::Mul, &left, &right)
            }
        }
    }

    pub fn binary(&mut self, op: Op, a: &Value, b: &Value) -> Result<Value> {
        if let Some(result) = on_small_rationals(op, a, b) {
            return self.spend(3).map(|()| result.into());
        }
        self.binary_by_key(op, a, b)
    }

    #[inline(never)]
    fn binary_by_key(&mut self, op: Op, a: &Value, b: &Value) -> Result<Value> {
        self.by_key(&[a, b], &mut |this, pair| {
            let (a, b) = (pair[0].number()?, pair[1].number()?);
            Ok(Value::Number(match op {
                Op::Add => a.plus(b)?,
                Op::Mul => a.times(b)?,
                Op::Div => a.over(this.checked(b, Signs::NONZERO, Gap::DivisionByZero)?)?,
                Op::Pow => this.power(a, b)?,
                Op::Choose => this.choose(&this.whole(a)?, &this.whole(b)?)?.into(),
                Op::Max => this.larger(a, b)?.clone(),
                _ => this.larger(&a.negated(), &b.negated())?.negated(),
            }))
        })
    }

    pub(super) fn unary(&mut self, op: Op, x: &Value) -> Result<Value> {
        if let Some(result) = on_small_rationals(op, x, x) {
            return self.spend(2).map(|()| result.into());
        }
        self.by_key(&[x], &mut |this, x| {
            if op == Op::Detach && !matches!(x[0], Value::Number(_)) {
                return Ok(x[0].clone());
            }
            let x = x[0].number()?;
            Ok(Value::Number(match op {
                Op::Neg => x.negated(),
                Op::Exp => x.exp()?,
                Op::Log => this.checked(x, Signs::POSITIVE, Gap::LogOfNonpositive)?.log(this.facts)?,
                Op::Sqrt => this.power(x, &Rational::HALF.into())?,
                Op::Abs => this.larger(x, &x.negated())?.clone(),
                Op::Floor if x.level() == 0 && this.facts.is_integer(x.value()) => x.clone(),
                Op::Floor => {
                    let floor = Dual::from(x.value().floor()?);
                    this.signs(&x.minus(&floor)?)?;
                    floor
                }
                _ => x.value().clone().into(),
            }))
        })
    }

    /// `x`, if its sign is one of `allowed`.
    fn checked<'a>(&self, x: &'a Dual, allowed: Signs, gap: Gap) -> Result<&'a Dual> {
        let signs = self.facts.signs(x.value());
        if signs.within(allowed) {
            Ok(x)
        } else if signs.within(allowed.complement()) {
            Err(gap.into())
        } else {
            Err(crate::kernel::error::Error::from(gap).doubted())
        }
    }

    fn power(&mut self, base: &Dual, exponent: &Dual) -> Result<Dual> {
        let fixed = exponent.value().as_rational().filter(|_| exponent.level() == 0);
        if let Some(whole) = fixed.filter(|exponent| exponent.is_integer()) {
            if whole.is_negative() {
                self.checked(base, Signs::NONZERO, Gap::DivisionByZero)?;
            }
            let Some(whole) = whole.to_i64().and_then(|whole| i32::try_from(whole).ok()) else {
                return too_large("an exponent of more than 31 bits");
            };
            return base.power(whole);
        }
        if fixed.is_some() {
            self.checked(base, Signs::NONNEGATIVE, Gap::RootOfNegative)?;
        }
        if self.signs(base)?.within(Signs::POSITIVE) {
            if let (Some(exponent), Some(base)) =
                (fixed, base.value().as_rational().filter(|_| base.level() == 0))
            {
                self.spend(400)?;
                return Ok(base.real_power(exponent)?.into());
            }
            return exponent.times(&base.log(self.facts)?)?.exp();
        }
        let is_count =
            self.facts.is_integer(exponent.value()) && self.signs(exponent)?.within(Signs::NONNEGATIVE);
        if is_count && !base.is_zero() && base.level() == 0 && exponent.level() == 0 {
            return Ok(
                Scalar::symbol(base.value().to_term().binary(Op::Pow, &exponent.value().to_term())).into()
            );
        }
        if !base.is_zero() || !self.signs(exponent)?.within(Signs::NONZERO) {
            return unshown(format!("that the base {} is positive", brief(&base.value().to_term())));
        }
        self.checked(exponent, Signs::POSITIVE, Gap::DivisionByZero).map(|_| 0.into())
    }

    pub(super) fn whole(&self, x: &Dual) -> Result<BigInt> {
        match x.value().as_rational().filter(|_| x.level() == 0) {
            Some(value) if value.is_integer() => Ok(value.numerator()),
            Some(_) => Err(Gap::NotWhole.into()),
            None => unshown(format!("which whole number {} is", brief(&x.value().to_term()))),
        }
    }

    /// 0 unless 0 <= k <= n. A negative n is out of range.
    pub(super) fn choose(&mut self, n: &BigInt, k: &BigInt) -> Result<Rational> {
        if *n < BigInt::ZERO {
            return Err(Gap::OutOfRange.into());
        }
        let steps = k.clone().min(n - k);
        let mut value = BigInt::from(u8::from(steps >= BigInt::ZERO));
        let mut step = BigInt::ZERO;
        while step < steps {
            self.spend(1 + value.bits() / 64 * (1 + n.bits() / 64))?;
            value = value * (n - &step) / (&step + 1);
            step += 1;
        }
        Ok(value.into())
    }
}
