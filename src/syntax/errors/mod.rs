//! Says why the grammar stopped, in the words of the language.

mod mistakes;
mod unexpected;

use pest::error::{Error, ErrorVariant, InputLocation};

use super::layout::BLOCKS;
use super::{Rule, too_deep};
use crate::diagnostic::{Diagnostic, Span};

const GOALS: [&str; 6] = ["fact", "step", "claim", "find", "compare", "refute"];
const RESERVED: [&str; 12] =
    ["for", "if", "then", "else", "in", "and", "or", "not", "where", "by", "with", "at"];

const MDP_ROWS: &str =
    "a row is `discount 9/10`, `start s`, `terminal t`, `horizon 5` or `s, a -> 1/2: t reward 1 | 1/2: s`";

/// `text` is the source with its lines joined.
pub fn explain(error: &Error<Rule>, text: &str, source: &str) -> Diagnostic {
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
    let ErrorVariant::ParsingError { positives, .. } = &error.variant else {
        return too_deep(Span { start: at, end: at });
    };
    let stop = Stop::new(text, source, at, positives);
    stop.unprintable()
        .or_else(|| stop.unknown_start())
        .or_else(|| stop.foreign_symbol())
        .or_else(|| stop.indented_statement())
        .or_else(|| stop.missing_colon())
        .unwrap_or_else(|| stop.unexpected())
}

/// The place where the grammar stopped.
struct Stop<'a> {
    source: &'a str,
    expected: &'a [Rule],
    /// The statement or row up to here, without white space at its ends, and its offset.
    before: &'a str,
    start: usize,
    /// The rest of the statement or row, and its offset.
    after: &'a str,
    at: usize,
    /// `mdp` or `instance`, in a row of such a block.
    block: Option<&'a str>,
}

impl<'a> Stop<'a> {
    fn new(text: &'a str, source: &'a str, at: usize, expected: &'a [Rule]) -> Stop<'a> {
        let mut open = vec![];
        let (mut start, mut statement) = (0, 0);
        let mut block = None;
        let mut is_quoted = false;
        for (offset, c) in text[..at].char_indices().filter(|(_, c)| "{}\n\r\"“”$".contains(*c)) {
            match c {
                '"' | '“' | '”' | '$' => is_quoted = !is_quoted,
                '{' | '}' if is_quoted => {}
                '{' => open.push(offset),
                '}' => drop(open.pop()),
                _ => (start, is_quoted) = (offset + 1, false),
            }
            if open.is_empty() {
                (statement, block) = (start, None);
            } else if open == [offset] {
                block = Some(token(text[statement..].trim_start())).filter(|w| BLOCKS.contains(w));
                start = if block.is_some() { offset + 1 } else { start };
            }
        }
        let line = text[at..].split(['\n', '\r']).next().unwrap_or("");
        let (before, after) = (text[start..at].trim_start(), line.trim_start());
        let ends_row = block.is_some() && open.len() == 1 && after.starts_with('}');
        let after = if ends_row { "" } else { after };
        let start = at - before.len();
        let at =
            if after.is_empty() { start + before.trim_end().len() } else { at + line.len() - after.len() };
        Stop { source, expected, before: before.trim_end(), start, after, at, block }
    }

    fn expects(&self, rule: Rule) -> bool {
        self.expected.contains(&rule)
    }

    fn found(&self) -> &'a str {
        token(self.after)
    }

    /// Whether no white space comes before what was found.
    fn is_touching(&self) -> bool {
        self.start + self.before.len() == self.at
    }

    fn keyword(&self) -> &'a str {
        token(if self.before.is_empty() { self.after } else { self.before })
    }

    fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::at(Span { start: self.at, end: self.at + self.found().len() }, message)
    }
}

fn is_letter(c: char) -> bool {
    c.is_alphabetic() || c.is_ascii_digit() || c == '_'
}

/// The word, arrow or single character that starts the text.
fn token(text: &str) -> &str {
    if text.starts_with("->") {
        return "->";
    }
    let word = text.find(|c| !is_letter(c)).unwrap_or(text.len());
    &text[..if word > 0 { word } else { text.chars().next().map_or(0, char::len_utf8) }]
}
