//! Mistakes that have a message of their own.

use super::{GOALS, MDP_ROWS, RESERVED, Stop, is_letter};
use crate::diagnostic::{Diagnostic, Span, nearest};
use crate::kernel::verified::is_unprintable;
use crate::syntax::Rule;

const STATEMENTS: [&str; 20] = [
    "title", "entry", "use", "given", "param", "index", "draw", "let", "law", "policy", "mdp", "instance",
    "fact", "step", "claim", "find", "compare", "refute", "notation", "cover",
];
const PROPERTIES: [&str; 4] = ["discount", "start", "terminal", "horizon"];

/// Symbols from other languages, and what to write for each.
const HABITS: &[(&str, &str)] = &[
    (":=", "write `=`"),
    ("<-", "write `let x = ...` for a definition, or `draw X ~ ...` for a draw"),
    ("&", "write `and`"),
    ("∧", "write `and`"),
    ("||", "write `or`"),
    ("∨", "write `or`"),
    ("=>", "write `>=` to compare; for \"if a then b\", write `b where a` or `not a or b`"),
    ("=<", "write `<=`"),
    ("<>", "write `!=`"),
    ("!", "write `not x` to negate, `!=` to compare and `prod(k for k in 1..n)` for a factorial"),
    ("¬", "write `not`"),
    ("%", "write `mod(a, n)` for a remainder; a comment starts with `#`"),
    ("//", "write `floor(a / b)` to divide and round down; a comment starts with `#`"),
    ("/*", "a comment starts with `#`"),
    ("...", "a range has two dots, as in `1..n`"),
    ("…", "a range has two dots, as in `1..n`"),
    (";", "put each statement or row on a line of its own"),
    ("\\", "to continue a line, indent the next one; names such as `pi` and `theta` need no backslash"),
    ("@", "write `dot(x, y)` for a product, or `pass_at_k(n, c, k)`"),
    ("?", "write `if condition then x else y`"),
    ("√", "write `sqrt(x)`"),
    ("∇", "write `grad(x)`"),
    ("∑", "write `sum(x for i in 1..n)`"),
];

impl Stop<'_> {
    pub(super) fn unprintable(&self) -> Option<Diagnostic> {
        let c = self.after.chars().next().filter(|c| is_unprintable(*c))?;
        Some(self.error(format!("the control character U+{:04X} may not stand here", u32::from(c))))
    }

    /// The first word of a statement or row is not one that can start it.
    pub(super) fn unknown_start(&self) -> Option<Diagnostic> {
        let word = self.keyword();
        let start = if self.before.is_empty() { self.at } else { self.start };
        let error = |message| Diagnostic::at(Span { start, end: start + word.len() }, message);
        let alone = self.before.is_empty() || self.before == word;
        if self.before.is_empty()
            && (RESERVED.contains(&word) || "+-*/|=<>".contains(word))
            && !word.is_empty()
        {
            return Some(error(format!("a line cannot start with `{word}`")).hint(
                "to continue the line above, indent this one deeper than the statement or row that it belongs to",
            ));
        }
        let rest = self.before.strip_prefix(word).unwrap_or("").trim_start();
        let has_separator = if rest.is_empty() { self.after } else { rest }.starts_with(['=', ':']);
        match self.block {
            Some("mdp") if PROPERTIES.contains(&word) && has_separator => {
                Some(error(format!("`{word}` takes its value without `=` or `:`")).hint(MDP_ROWS))
            }
            Some("mdp") if alone && !PROPERTIES.contains(&word) => nearest(word, PROPERTIES)
                .map(|_| error(format!("an mdp has no `{word}`")).suggest(word, PROPERTIES)),
            Some("instance")
                if alone && ["title", "given", "index", "draw", "mdp", "instance"].contains(&word) =>
            {
                Some(
                    error(format!("`{word}` cannot stand in an instance")).hint("move it above the instance"),
                )
            }
            Some("instance") if alone && !STATEMENTS.contains(&word) => nearest(word, STATEMENTS).map(|_| {
                error(format!("no row of an instance starts with `{word}`")).suggest(word, STATEMENTS)
            }),
            None if self.before.is_empty() && word.starts_with(is_letter) && self.expects(Rule::EOI) => {
                let error = error(format!("no statement starts with `{word}`"));
                Some(with_hint_on_start(error, word, self.after[word.len()..].trim_start()))
            }
            _ => None,
        }
    }

    pub(super) fn foreign_symbol(&self) -> Option<Diagnostic> {
        // The grammar may have taken the first character or two for an operator.
        let touching = if self.is_touching() { self.before } else { "" };
        HABITS.iter().find_map(|(symbol, hint)| {
            let (taken, _) = symbol.char_indices().find(|(taken, _)| {
                touching.ends_with(&symbol[..*taken]) && self.after.starts_with(&symbol[*taken..])
            })?;
            let span = Span { start: self.at - taken, end: self.at - taken + symbol.len() };
            let is_other = *symbol == "!" && self.after.starts_with("!=");
            (!is_other).then(|| {
                Diagnostic::at(span, format!("`{symbol}` is not part of the language"))
                    .hint(if self.block == Some("mdp") && *symbol == "=>" { "write `->`" } else { hint })
            })
        })
    }

    pub(super) fn indented_statement(&self) -> Option<Diagnostic> {
        let gap = &self.source[self.start + self.before.len()..self.at];
        let is_statement = STATEMENTS.contains(&self.found()) || PROPERTIES.contains(&self.found());
        (is_statement && !self.before.is_empty() && gap.contains(['\n', '\r'])).then(|| {
            self.error("this line is indented deeper than the one before, so it continues that one")
                .hint("line it up with the statement or row above")
        })
    }

    pub(super) fn missing_colon(&self) -> Option<Diagnostic> {
        let keyword = self.keyword();
        let label = self.before.strip_prefix(keyword)?.trim_start();
        let is_label = !label.is_empty() && label.chars().all(|c| is_letter(c) || ".-".contains(c));
        (GOALS.contains(&keyword) && is_label && self.expects(Rule::colon)).then(|| {
            let end = self.start + self.before.len();
            Diagnostic::at(
                Span { start: end - label.len(), end },
                format!("a `:` is missing after the label `{label}`"),
            )
            .hint(format!("write `{keyword} {label}: ...`; a label is one word"))
        })
    }
}

/// What may have been meant by a line that starts with this word and goes on with `rest`.
fn with_hint_on_start(error: Diagnostic, word: &str, rest: &str) -> Diagnostic {
    match word {
        _ if rest.starts_with('~') => error.hint(format!("a draw is written `draw {word} ~ ...`")),
        _ if rest.starts_with(['=', '(', '[']) => {
            error.hint(format!("a definition starts with `let`, as in `let {word} = ...`"))
        }
        "def" | "fn" | "var" | "const" | "define" => error.hint("a definition is `let f(x) = ...`"),
        "assert" | "prove" | "theorem" | "lemma" | "check" => error.hint("write `claim name: ...`"),
        "assume" => error.hint("write a hypothesis after `where`, on a given or a statement"),
        _ => error
            .hint(format!("a statement starts with one of: {}", STATEMENTS.join(", ")))
            .suggest(word, STATEMENTS),
    }
}
