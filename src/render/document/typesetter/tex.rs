//! Brackets, lists and numerals in TeX.

use crate::render::document::formula::{BREAK, TALL_CLOSE, TALL_OPEN, width};
use crate::render::document::names::word;
use crate::render::joined;
use crate::render::values::Approximation;

/// Past these, the rest is left out, and the formula says so.
pub const MOST_DIGITS: usize = 40;
const KEPT_DIGITS: usize = 10;
const MOST_ENTRIES: usize = 24;
const SHORT_LIST: usize = 16;

/// How tightly a form binds; a looser one is bracketed inside a tighter one.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Level {
    If,
    Or,
    And,
    Not,
    Relation,
    Sum,
    /// It starts with a minus sign.
    Signed,
    /// It would swallow a factor on its right, as a sum or a gradient does.
    Open,
    Product,
    Power,
    Atom,
}

/// Some TeX, and how tightly it binds.
pub struct Piece(pub String, pub Level);

impl Piece {
    pub fn at(self, least: Level) -> String {
        if self.1 < least { round(&self.0) } else { self.0 }
    }
}

pub fn enclosed(open: &str, inside: &str, close: &str) -> String {
    let is_tall =
        ["\\frac", "\\sum", "\\prod", "\\binom", "\\underset"].iter().any(|tall| inside.contains(tall));
    let gap = if open.starts_with('\\') { " " } else { "" };
    match is_tall {
        true => format!("{TALL_OPEN}{open}{gap}{inside}{TALL_CLOSE}{close}{gap}"),
        false => format!("{open}{gap}{inside}{close}{gap}"),
    }
}

pub fn round(inside: &str) -> String {
    enclosed("(", inside, ")")
}

pub fn curly(inside: &str) -> String {
    enclosed("\\lbrace", inside, "\\rbrace")
}

pub fn words(words: &str) -> String {
    format!("{BREAK}\\text{{ {words} }}")
}

pub fn left_out(count: usize, what: &str) -> String {
    format!("\\langle\\text{{{count} {what}}}\\rangle ")
}

pub fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().checked_sub(MOST_ENTRIES + 1).map(|more| left_out(more + 1, "more"));
    let list = joined(items.take(MOST_ENTRIES).chain(more), &format!(", {BREAK}"));
    if width(&list) <= SHORT_LIST { list.replace(BREAK, "") } else { list }
}

pub fn digits(digits: &str) -> String {
    if digits.len() <= MOST_DIGITS {
        return digits.into();
    }
    let hidden = left_out(digits.len() - 2 * KEPT_DIGITS, "digits");
    format!("{}{hidden}{}", &digits[..KEPT_DIGITS], &digits[digits.len() - KEPT_DIGITS..])
}

pub fn approximation(value: &Approximation) -> String {
    match value {
        Approximation::Number(number) => match number.split_once('e') {
            Some((digits, power)) => format!("{digits} \\times 10^{{{}}}", power.trim_start_matches('+')),
            None => number.clone(),
        },
        Approximation::Tuple(entries) => round(&listed(entries.iter().map(approximation))),
        Approximation::Table(entries) => curly(&listed(entries.iter().map(|(key, entry)| {
            let key = if key.starts_with(char::is_alphabetic) {
                word("mathsf", key)
            } else {
                word("mathrm", &key.replace('{', "\\lbrace ").replace('}', "\\rbrace "))
            };
            format!("{key} \\mapsto {}", approximation(entry))
        }))),
    }
}
