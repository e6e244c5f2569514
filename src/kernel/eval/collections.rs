//! Tuples, sets, ranges and tables.

use num_bigint::BigInt;

use super::{Env, Evaluator};
use crate::kernel::error::{Gap, ProofFault, Result, require, too_large, unshown};
use crate::kernel::limits;
use crate::kernel::number::Rational;
use crate::kernel::term::{Op, Term};
use crate::kernel::value::{Keys, Value, check_length};

impl Evaluator<'_> {
    pub(super) fn collection(&mut self, op: Op, values: &[Value]) -> Result<Value> {
        let result = match (op, values) {
            (Op::Tuple, _) => Value::tuple(values),
            (Op::Set, _) => Value::Set(Keys::distinct(values)?),
            (Op::Table, _) => {
                Value::tabulate(values.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone())))?
            }
            (Op::Range, [low, high]) => Value::Set(Keys::distinct(&self.range(low, high)?)?),
            (Op::Lookup, [table, key]) => return table.lookup(key),
            (Op::Keys, [Value::Table(table)]) => return Ok(Value::Set(table.keys.clone())),
            (Op::Keys, [Value::Tuple(entries)]) => {
                Value::Set(Keys::distinct(&Vec::from_iter((0..entries.len()).map(Value::count)))?)
            }
            (Op::Keys | Op::Distinct, [domain]) => Value::Set(Keys::distinct(domain.members()?)?),
            (Op::Concat, [parts]) => {
                let parts = parts.members()?.iter().map(Value::members).collect::<Result<Vec<_>>>()?;
                self.spend_on_entries(parts.iter().map(|part| part.len()).sum())?;
                return Ok(Value::tuple(parts.concat()));
            }
            (Op::Tabulate, [pairs]) => {
                let pairs =
                    pairs.members()?.iter().map(|pair| pair.unpack().cloned().map(<(Value, Value)>::from));
                Value::tabulate(pairs.collect::<Result<Vec<_>>>()?)?
            }
            (Op::Leaves, [table]) => {
                let mut leaves = vec![];
                self.collect_leaves(table, &mut vec![], &mut leaves)?;
                Value::tabulate(leaves)?
            }
            (Op::Sorted, [entries]) => {
                // In advance, so that too many slow comparisons are refused at once.
                let slow =
                    entries.members()?.iter().filter(|entry| entry.as_rational().is_none()).count() as u64;
                self.spend(128 * slow * u64::from(slow.max(1).ilog2()))?;
                Value::tuple(self.sorted(entries.members()?)?)
            }
            (Op::Subsets, [set, size]) => self.subsets(Keys::distinct(set.members()?)?.list(), size)?,
            _ => return Err(ProofFault::NotApplicable("a primitive with all its arguments").into()),
        };
        self.spend_on_nesting(&result)?;
        Ok(result)
    }

    pub(super) fn range(&mut self, low: &Value, high: &Value) -> Result<Vec<Value>> {
        let members = self.integers(low, high)?;
        self.spend_on_entries(members.len())?;
        Ok(members.collect())
    }

    pub(super) fn integers(
        &self,
        low: &Value,
        high: &Value,
    ) -> Result<impl ExactSizeIterator<Item = Value> + use<>> {
        let (low, high) = (self.whole(low.number()?)?, self.whole(high.number()?)?);
        let length = usize::try_from((high - &low + 1_u8).max(BigInt::ZERO)).unwrap_or(limits::ENTRIES + 1);
        check_length(length)?;
        let low = Rational::from(low);
        Ok((0..length).map(move |offset| (&low + &Rational::from(offset as i64)).into()))
    }

    /// What a `for` over the domain meets, as a value whose `members` they are.
    pub fn domain(&mut self, domain: &Term, env: &Env) -> Result<Value> {
        let Some([low, high]) = domain.as_op(Op::Range) else { return self.eval(domain, env) };
        let (low, high) = (self.eval(low, env)?, self.eval(high, env)?);
        self.range(&low, &high).map(Value::tuple).map_err(|error| error.at(domain))
    }

    /// A range is never listed, so its ends and the member may be symbolic.
    pub fn contains(&mut self, domain: &Term, member: &Value, env: &Env) -> Result<bool> {
        if let Some([low]) = domain.as_op(Op::Upward) {
            let low = self.eval(low, env)?;
            require(self.is_whole(&low)?, Gap::NotWhole)?;
            if let Value::Index(_) = member {
                return unshown("that an index is in this range");
            }
            return Ok(matches!(member, Value::Number(_))
                && self.is_whole(member)?
                && self.compare(Op::Le, &low, member)?);
        }
        if let Some([low, high]) = self.theory.reveal(domain).as_op(Op::Range) {
            let (low, high) = (self.eval(low, env)?, self.eval(high, env)?);
            for end in [&low, &high] {
                require(self.is_whole(end)?, Gap::NotWhole)?;
            }
            if let Value::Index(index) = member {
                let holds_all = self.compare(Op::Le, &low, &index.low.into())?
                    && self.compare(Op::Le, &index.high.into(), &high)?;
                return if holds_all { Ok(true) } else { unshown("that an index is in this range") };
            }
            let whole = matches!(member, Value::Number(_)) && self.is_whole(member)?;
            return Ok(whole
                && self.compare(Op::Le, &low, member)?
                && self.compare(Op::Le, member, &high)?);
        }
        match self.eval(domain, env)? {
            Value::Set(keys) => Ok(keys.position(member)?.is_some()),
            Value::Table(table) => Ok(table.get(member)?.is_some()),
            other => other
                .members()?
                .iter()
                .try_fold(false, |found, entry| Ok(found || self.compare(Op::Eq, entry, member)?)),
        }
    }

    fn is_whole(&self, value: &Value) -> Result<bool> {
        let number = value.number()?;
        if number.level() == 0 && value.as_rational().is_none() && self.facts.is_integer(number.value()) {
            return Ok(true);
        }
        value.as_rational().map_or_else(|| self.whole(number).map(|_| true), |value| Ok(value.is_integer()))
    }

    fn collect_leaves(
        &mut self,
        value: &Value,
        path: &mut Vec<Value>,
        leaves: &mut Vec<(Value, Value)>,
    ) -> Result<()> {
        self.spend_on_entries(1)?;
        if !matches!(value, Value::Table(_) | Value::Tuple(_)) {
            leaves.push((Value::tuple(&path[..]), value.clone()));
            return Ok(());
        }
        for (position, entry) in value.entries().iter().enumerate() {
            path.push(
                value.as_table().map_or(Value::count(position), |table| table.keys.list()[position].clone()),
            );
            self.collect_leaves(entry, path, leaves)?;
            path.pop();
        }
        Ok(())
    }

    /// A stable merge sort, as a comparison can fail.
    pub(super) fn sorted(&mut self, values: &[Value]) -> Result<Vec<Value>> {
        if values.len() < 2 {
            return values.iter().map(|value| value.number().map(|_| value.clone())).collect();
        }
        let (left, right) = values.split_at(values.len() / 2);
        let (left, mut right) = (self.sorted(left)?, self.sorted(right)?.into_iter().peekable());
        let mut merged = vec![];
        for value in left {
            while let Some(smaller) = right.peek()
                && self.compare(Op::Lt, smaller, &value)?
            {
                merged.extend(right.next());
            }
            merged.push(value);
        }
        merged.extend(right);
        Ok(merged)
    }

    fn subsets(&mut self, members: &[Value], size: &Value) -> Result<Value> {
        let size = self.whole(size.number()?)?;
        let count = self.choose(&members.len().into(), &size)?.numerator();
        let entries = usize::try_from(count * &size).unwrap_or(usize::MAX);
        if entries > limits::ENTRIES {
            let among = members.len();
            return too_large(format!(
                "listing the subsets of {size} among {among}. Count them with `choose`"
            ));
        }
        self.spend_on_entries(entries)?;
        let mut subsets = vec![];
        let Some(size) = usize::try_from(size).ok().filter(|size| *size <= members.len()) else {
            return Ok(Value::Set(Keys::distinct(&subsets)?));
        };
        let mut chosen = Vec::from_iter(0..size);
        loop {
            subsets.push(Value::Set(Keys::distinct(&Vec::from_iter(
                chosen.iter().map(|&at| members[at].clone()),
            ))?));
            let Some(last) = (0..size).rfind(|&slot| chosen[slot] < members.len() - size + slot) else {
                return Ok(Value::Set(Keys::distinct(&subsets)?));
            };
            let start = chosen[last] + 1;
            chosen.splice(last.., start..start + size - last);
        }
    }
}
