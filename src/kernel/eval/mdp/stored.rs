//! A solution of Bellman equations, as a certificate holds it.

use std::fmt::Write;

use num_bigint::BigInt;
use num_traits::Signed;
use serde::{Deserialize, Serialize};

use crate::kernel::number::MAX_BITS;

pub const DECIMAL_BITS: u64 = 256;

/// One number for each state, over a common denominator.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Solution {
    pub denominator: Integer,
    /// Of the states that are not derived, in the order of the MDP's states.
    pub numerators: Vec<Integer>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub derived: Vec<Derivation>,
}

/// The number of `state` is such that this choice of the state `by` gives the number of `by`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Derivation {
    pub state: usize,
    pub by: usize,
    pub choice: usize,
}

impl From<Derivation> for String {
    fn from(Derivation { state, by, choice }: Derivation) -> String {
        format!("{state} {by} {choice}")
    }
}

impl TryFrom<String> for Derivation {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Derivation, Self::Error> {
        let mut positions = text.split(' ').map(|position| position.parse().ok());
        let mut next = || positions.next()?;
        let mut read = || Some(Derivation { state: next()?, by: next()?, choice: next()? });
        read().filter(|read| String::from(*read) == text).ok_or("a derivation is not three plain positions")
    }
}

/// In decimal if it is short, and otherwise in hexadecimal, which takes linear time.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Integer(pub BigInt);

impl From<Integer> for String {
    fn from(Integer(number): Integer) -> String {
        if number.bits() <= DECIMAL_BITS {
            return number.to_string();
        }
        let mut words = number.iter_u64_digits().rev();
        let sign = if number.is_negative() { "-" } else { "" };
        let mut text = format!("{sign}0x{:x}", words.next().unwrap_or(0));
        words.for_each(|word| write!(text, "{word:016x}").unwrap_or(()));
        text
    }
}

impl TryFrom<String> for Integer {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Integer, Self::Error> {
        let magnitude = text.strip_prefix('-').unwrap_or(&text);
        let (digits, radix, most) = magnitude
            .strip_prefix("0x")
            .map_or((magnitude, 10, DECIMAL_BITS), |digits| (digits, 16, MAX_BITS / 4));
        let number = (digits.len() as u64 <= most).then(|| BigInt::parse_bytes(digits.as_bytes(), radix));
        let read = number.flatten().map(|number| Integer(if magnitude == text { number } else { -number }));
        read.filter(|read| String::from(read.clone()) == text)
            .ok_or("a number of a solution is not a plain integer")
    }
}
