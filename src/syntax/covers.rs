//! `notation` and `cover`, which tie a file to a library entry. Only an audit gives them a meaning,
//! by writing the entry's formulas into their expressions, so those are kept as text.

use pest::iterators::Pair;

use super::tree::Word;
use super::{Parsed, Rule, child, children, has, inside, span, word};
use crate::diagnostic::{Diagnostic, Span};
use crate::text::on_one_line;

/// `notation $pattern$ = meaning`.
pub struct Notation {
    pub pattern: Word,
    pub meaning: Word,
}

/// `cover 2.1 "pin" { rows }`.
pub struct Cover {
    pub label: Word,
    /// Without its quotation marks.
    pub pin: Word,
    pub notations: Vec<Notation>,
    /// The `where` and `at` rows, which hold for all of the passage.
    pub shared: Clauses,
    pub rows: Vec<Row>,
    /// Formulas that are left unchecked, each with the reason.
    pub skips: Vec<(Word, Word)>,
    pub span: Span,
}

#[derive(Default)]
pub struct Clauses {
    pub hypotheses: Vec<Word>,
    pub at: Vec<(Word, Word)>,
    pub by: Vec<Word>,
}

pub struct Row {
    /// `refute`: the entry prints it in order to deny it.
    pub is_denial: bool,
    pub body: Word,
    pub clauses: Clauses,
}

fn text(pair: Pair<Rule>) -> Word {
    Word { text: on_one_line(pair.as_str()).into(), ..word(pair) }
}

pub fn notation(pair: &Pair<Rule>) -> Notation {
    Notation { pattern: inside(child(pair, Rule::latex)), meaning: text(child(pair, Rule::expr)) }
}

fn clauses(pair: &Pair<Rule>) -> Clauses {
    let within = |clause, part| children(pair, clause).flat_map(move |clause| children(&clause, part));
    let binding = |pair: Pair<Rule>| (word(child(&pair, Rule::name)), text(child(&pair, Rule::expr)));
    Clauses {
        hypotheses: within(Rule::hypotheses, Rule::expr).map(text).collect(),
        at: within(Rule::pins, Rule::binding).map(binding).collect(),
        by: within(Rule::citations, Rule::label).map(word).collect(),
    }
}

fn row(pair: Pair<Rule>) -> Parsed<Row> {
    let keyword = word(child(&pair, Rule::kind));
    if matches!(&*keyword.text, "find" | "compare") || has(&pair, Rule::with_) {
        return Err(Diagnostic::at(keyword.span, "a statement in a `cover` is a `claim` or a `refute`"));
    }
    Ok(Row {
        is_denial: &*keyword.text == "refute",
        body: text(child(&pair, Rule::expr)),
        clauses: clauses(&pair),
    })
}

pub fn cover(pair: &Pair<Rule>) -> Parsed<Cover> {
    let skip = |skip: Pair<'_, Rule>| {
        let formulas =
            children(&skip, Rule::printed).map(|formula| (word(formula), inside(child(&skip, Rule::text))));
        Vec::from_iter(formulas)
    };
    Ok(Cover {
        label: word(child(pair, Rule::label)),
        pin: inside(child(pair, Rule::text)),
        notations: children(pair, Rule::notation).map(|pair| notation(&pair)).collect(),
        shared: clauses(pair),
        rows: children(pair, Rule::goal).map(row).collect::<Parsed<_>>()?,
        skips: children(pair, Rule::skip).flat_map(skip).collect(),
        span: span(pair),
    })
}
