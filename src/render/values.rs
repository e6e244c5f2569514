//! Exact values, and the same as decimals.

use std::fmt::{self, Display, Formatter};

use serde::{Serialize, Serializer, ser::Error};
use serde_json::value::RawValue;

use super::joined;
use super::spelling::Spelling;
use crate::kernel::context::Context;
use crate::kernel::term::Term;
use crate::kernel::theory::Theory;
use crate::kernel::value::Value;

const SIGNIFICANT_DIGITS: u8 = 15;
/// A value with more characters is abridged on a terminal.
const LONGEST: usize = 320;
const KEPT: usize = 56;

/// A value as it is reported.
#[derive(Debug, Serialize)]
pub struct Reported {
    pub value: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approx: Option<Approximation>,
}

/// A value with each number rounded. It keeps the digits as text, so no float limits their range.
#[derive(Debug)]
pub enum Approximation {
    Number(String),
    Tuple(Vec<Approximation>),
    Table(Vec<(String, Approximation)>),
}

impl Reported {
    pub fn of_value(spelling: &Spelling, value: &Value) -> Reported {
        Reported { value: spelling.side(&value.to_term()), approx: Approximation::of(value) }
    }

    pub fn of_closed_form(spelling: &Spelling, theory: &Theory, term: &Term) -> Reported {
        let value = term.free_variables().is_empty().then(|| Context::root(theory).evaluate(term).ok());
        Reported { value: spelling.side(term), approx: value.flatten().as_ref().and_then(Approximation::of) }
    }

    /// Empty if there is none.
    pub fn decimal(&self) -> String {
        self.approx.as_ref().map(Approximation::to_string).unwrap_or_default()
    }

    /// The exact value, and the decimals if they say more.
    pub fn text(&self, is_whole: bool) -> String {
        let shown = |text: &str| if is_whole { text.into() } else { abridged(text) };
        match Some(self.decimal()).filter(|approx| !approx.is_empty() && *approx != self.value) {
            Some(approx) => format!("{} ~= {}", shown(&self.value), shown(&approx)),
            None => shown(&self.value),
        }
    }
}

pub fn abridged(text: &str) -> String {
    let length = text.chars().count();
    // A formula is read to its end, where a run of digits is not.
    let is_formula = || text.bytes().filter(u8::is_ascii_digit).count() < LONGEST / 4;
    if length <= LONGEST || length <= 4 * LONGEST && is_formula() {
        return text.into();
    }
    let start = String::from_iter(text.chars().take(KEPT));
    let end = text.char_indices().nth_back(KEPT - 1).map_or("", |(at, _)| &text[at..]);
    format!("{start} <{} more characters> {end}", length - 2 * KEPT)
}

/// Pairs as a JSON object, in their order.
pub fn as_object<S: Serializer, T: Serialize>(
    pairs: &[(String, T)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}

impl Approximation {
    /// `None` unless the value is made of numbers, none of which depends on an unknown.
    pub fn of(value: &Value) -> Option<Approximation> {
        let entries = || value.entries().iter().map(Approximation::of).collect::<Option<Vec<_>>>();
        match value {
            Value::Number(number) if number.value().is_constant() => {
                Some(Approximation::Number(without_zeros(&number.value().decimal(SIGNIFICANT_DIGITS).ok()?)))
            }
            Value::Tuple(_) => entries().map(Approximation::Tuple),
            Value::Table(table) => {
                Some(Approximation::Table(table.keys.list().iter().map(key_text).zip(entries()?).collect()))
            }
            _ => None,
        }
    }
}

/// The entries beneath all tables and tuples, each with its keys, such as `[a][0]`.
pub fn leaves(value: &Value) -> Vec<(String, &Value)> {
    let keys = match value {
        Value::Table(table) => table.keys.list().iter().map(key_text).collect(),
        Value::Tuple(entries) => Vec::from_iter((0..entries.len()).map(|position| position.to_string())),
        _ => return vec![(String::new(), value)],
    };
    let mut all = vec![];
    for (key, entry) in keys.iter().zip(value.entries()) {
        all.extend(leaves(entry).into_iter().map(|(path, leaf)| (format!("[{key}]{path}"), leaf)));
    }
    all
}

fn without_zeros(decimal: &str) -> String {
    let (digits, exponent) = decimal.split_at(decimal.find('e').unwrap_or(decimal.len()));
    let kept = if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits };
    format!("{kept}{exponent}")
}

/// A key holds no names, so none of its labels needs a quote.
pub fn key_text(key: &Value) -> String {
    key.to_term().readable(&|_| false)
}

impl Display for Approximation {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Approximation::Number(digits) => f.write_str(digits),
            Approximation::Tuple(entries) => {
                let comma = if entries.len() == 1 { "," } else { "" };
                write!(f, "({}{comma})", joined(entries.iter().map(Approximation::to_string), ", "))
            }
            Approximation::Table(entries) => {
                write!(
                    f,
                    "{{{}}}",
                    joined(entries.iter().map(|(key, entry)| format!("{key}: {entry}")), ", ")
                )
            }
        }
    }
}

impl Serialize for Approximation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Approximation::Number(digits) => {
                RawValue::from_string(digits.clone()).map_err(S::Error::custom)?.serialize(serializer)
            }
            Approximation::Tuple(entries) => serializer.collect_seq(entries),
            Approximation::Table(entries) => as_object(entries, serializer),
        }
    }
}
