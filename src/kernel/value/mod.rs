//! What terms evaluate to.

mod keys;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::dual::Dual;
use super::error::{Error, Fault, Gap, Result, brief, too_large};
use super::limits;
use super::number::{Rational, Scalar};
use super::term::{Name, Op, Term};
pub use keys::{Keys, Table};

/// Equality here is identity of normal forms. It decides equality only for keys.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Number(Dual),
    Truth(bool),
    Label(Name),
    Tuple(Arc<[Value]>),
    Set(Arc<Keys>),
    Table(Arc<Table>),
    /// Occurs only within a sum over a statistic.
    Index(Arc<Anonymous>),
}

/// An integer in a range. All that can be learned of it is that it differs from those it is `apart` from.
#[derive(Debug, PartialEq, Eq)]
pub struct Anonymous {
    pub(super) serial: u64,
    pub(super) low: i64,
    pub(super) high: i64,
    pub(super) apart: Vec<Value>,
}

/// Most keys are made of small integers, each of which takes one round of hashing.
impl Hash for Value {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.as_rational().and_then(Rational::to_i64) {
            Some(integer) => state.write_i64(integer),
            None => self.hash_in_full(state),
        }
    }
}

impl Value {
    fn hash_in_full(&self, state: &mut impl Hasher) {
        match self {
            Value::Number(number) => number.hash(state),
            Value::Truth(truth) => truth.hash(state),
            Value::Label(name) => name.hash(state),
            Value::Tuple(entries) => entries.hash(state),
            Value::Set(keys) => keys.hash(state),
            Value::Table(table) => table.hash(state),
            Value::Index(index) => index.serial.hash(state),
        }
    }
}

pub fn check_length(length: usize) -> Result<()> {
    if length > limits::ENTRIES {
        too_large(format!("more than {} entries", limits::ENTRIES))
    } else {
        Ok(())
    }
}

impl<T: Into<Dual>> From<T> for Value {
    fn from(value: T) -> Value {
        Value::Number(value.into())
    }
}

impl Value {
    pub fn table(keys: Arc<Keys>, values: Vec<Value>) -> Value {
        Value::Table(Arc::new(Table { keys, values }))
    }

    pub fn tabulate(entries: impl IntoIterator<Item = (Value, Value)>) -> Result<Value> {
        let entries = entries.into_iter();
        let count = entries.size_hint().0;
        let (mut keys, mut values) = (Keys::with_room(count), Vec::with_capacity(count));
        for (key, value) in entries {
            if keys.insert(&key)? < values.len() {
                return Err(Fault::Mistyped {
                    expected: "each key once",
                    found: format!("{} twice", brief(&key.to_term())),
                }
                .into());
            }
            values.push(value);
        }
        Ok(Value::table(Arc::new(keys), values))
    }

    pub fn label(name: &str) -> Value {
        Value::Label(name.into())
    }

    pub fn count(count: usize) -> Value {
        Rational::from(num_bigint::BigInt::from(count)).into()
    }

    pub fn tuple(entries: impl Into<Arc<[Value]>>) -> Value {
        Value::Tuple(entries.into())
    }

    /// The values directly within this one.
    pub fn entries(&self) -> &[Value] {
        match self {
            Value::Tuple(entries) => entries,
            Value::Set(keys) => keys.list(),
            Value::Table(table) => &table.values,
            _ => &[],
        }
    }

    /// Whether this value or any within it passes the test.
    pub fn any(&self, test: &mut impl FnMut(&Value) -> bool) -> bool {
        test(self) || self.entries().iter().any(|entry| entry.any(test))
    }

    /// Lists the keys of every set and table within it, in order.
    pub fn push_keys(&self, list: &mut Vec<Value>) {
        let keys = if let Value::Table(table) = self { table.keys.list() } else { &[] };
        list.extend_from_slice(if let Value::Set(members) = self { members.list() } else { keys });
        keys.iter().chain(self.entries()).for_each(|inner| inner.push_keys(list));
    }

    /// Whether its normal form is unique, so that it can be told from other keys by looking.
    pub fn is_key(&self) -> bool {
        match self {
            Value::Number(_) | Value::Index(_) => self.as_rational().is_some(),
            _ => self.entries().iter().all(Value::is_key),
        }
    }

    /// Whether a number within it carries a derivative.
    pub fn moves(&self) -> bool {
        self.any(&mut |value| matches!(value, Value::Number(Dual::Moving(_))))
    }

    pub fn as_rational(&self) -> Option<&Rational> {
        if let Value::Number(number) = self { number.as_rational() } else { None }
    }

    pub fn mistyped(&self, expected: &'static str) -> Error {
        let kind = match self {
            Value::Number(_) => "the number",
            Value::Truth(_) => "the truth value",
            Value::Label(_) => "the label",
            Value::Tuple(_) => "the tuple",
            Value::Set(_) => "the set",
            Value::Table(_) => "the table",
            Value::Index(_) => "the index",
        };
        Fault::Mistyped { expected, found: format!("{kind} {}", brief(&self.to_term())) }.into()
    }

    pub fn number(&self) -> Result<&Dual> {
        match self {
            Value::Number(number) => Ok(number),
            other => Err(other.mistyped("a number")),
        }
    }

    pub fn truth(&self) -> Result<bool> {
        match self {
            Value::Truth(truth) => Ok(*truth),
            other => Err(other.mistyped("a condition")),
        }
    }

    pub fn as_table(&self) -> Result<&Arc<Table>> {
        match self {
            Value::Table(table) => Ok(table),
            other => Err(other.mistyped("a table")),
        }
    }

    /// What a `for` over this value meets.
    pub fn members(&self) -> Result<&[Value]> {
        match self {
            Value::Tuple(_) | Value::Set(_) => Ok(self.entries()),
            Value::Table(table) => Ok(table.keys.list()),
            other => Err(other.mistyped("a set, range, table or tuple")),
        }
    }

    pub fn lookup(&self, key: &Value) -> Result<Value> {
        let found = match self {
            Value::Table(table) => table.get(key)?,
            Value::Set(keys) => keys.position(key)?.map(|_| key),
            Value::Tuple(entries) => {
                Keys::default().position(key)?;
                let position = key.as_rational().and_then(Rational::to_i64);
                position.and_then(|position| entries.get(usize::try_from(position).ok()?))
            }
            other => return Err(other.mistyped("a table to look up in")),
        };
        Ok(found.ok_or(Gap::OutOfRange)?.clone())
    }

    /// The entries of a tuple of exactly this length.
    pub(super) fn unpack<const LENGTH: usize>(&self) -> Result<&[Value; LENGTH]> {
        let entries = if let Value::Tuple(entries) = self { entries.as_ref().try_into().ok() } else { None };
        entries.ok_or_else(|| self.mistyped("a tuple of another length"))
    }

    /// The same table or tuple with other entries.
    pub fn with_entries(&self, entries: Vec<Value>) -> Value {
        match self {
            Value::Table(table) => Value::table(table.keys.clone(), entries),
            _ => Value::tuple(entries),
        }
    }

    /// A literal for the value, without its derivatives.
    pub fn to_term(&self) -> Term {
        self.to_term_with(&Scalar::to_term)
    }

    pub fn to_term_with(&self, number: &dyn Fn(&Scalar) -> Term) -> Term {
        let terms =
            |values: &[Value]| values.iter().map(|value| value.to_term_with(number)).collect::<Vec<_>>();
        match self {
            Value::Number(value) => number(value.value()),
            Value::Truth(truth) => Term::truth(*truth),
            Value::Label(name) => Term::label(name.clone()),
            Value::Index(_) => Term::var(&"i".into()),
            Value::Tuple(entries) => Term::op(Op::Tuple, terms(entries)),
            Value::Set(keys) => Term::op(Op::Set, terms(keys.list())),
            Value::Table(table) if table.values.is_empty() => {
                Term::op(Op::Tabulate, [Term::op(Op::Tuple, [])])
            }
            Value::Table(table) => {
                let pairs = terms(table.keys.list()).into_iter().zip(terms(&table.values));
                Term::op(Op::Table, pairs.flat_map(|(key, value)| [key, value]).collect::<Vec<_>>())
            }
        }
    }
}
