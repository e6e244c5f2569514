//! The text of a `.claim` file as a tree with spans.

pub mod covers;
mod errors;
mod expression;
mod items;
mod layout;
pub mod tree;

use pest::Parser;
use pest::iterators::{Pair, Pairs};

use crate::diagnostic::{Diagnostic, Span};
pub use expression::decimal;
use tree::{Expr, Item, Word};

/// The deepest nesting of an expression, and of the term that it becomes.
pub const MAX_NESTING: usize = 200;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/language.pest"]
struct Grammar;

type Parsed<T> = Result<T, Diagnostic>;

pub fn parse_file(source: &str) -> Parsed<Vec<Item>> {
    let text = layout::join_lines(source)?;
    parse(Rule::file, &text, source)?.filter_map(|pair| items::item(pair).transpose()).collect()
}

pub fn parse_expression(source: &str) -> Parsed<Expr> {
    let text = layout::join_lines(source)?;
    expression::expression(next(&mut parse(Rule::expression, &text, source)?, Rule::expr), 0)
}

pub fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::at(span, format!("this expression nests more than {MAX_NESTING} deep"))
        .hint("give some of its parts names with `let`")
}

fn parse<'a>(rule: Rule, text: &'a str, source: &str) -> Parsed<Pairs<'a, Rule>> {
    Grammar::parse(rule, text).map_err(|error| errors::explain(&error, text, source))
}

fn span(pair: &Pair<Rule>) -> Span {
    let start = pair.as_span().start();
    Span { start, end: start + pair.as_str().trim_end().len() }
}

fn word(pair: Pair<Rule>) -> Word {
    Word { text: pair.as_str().into(), span: span(&pair) }
}

/// What is between the first character and the last.
fn inside(pair: Pair<Rule>) -> Word {
    let Word { text, span } = word(pair);
    let mut rest = text.chars();
    let [first, last] = [rest.next(), rest.next_back()].map(|c| c.map_or(0, char::len_utf8));
    Word { text: rest.as_str().into(), span: Span { start: span.start + first, end: span.end - last } }
}

/// The next pair of a rule that the grammar requires here.
fn next<'a>(pairs: &mut Pairs<'a, Rule>, rule: Rule) -> Pair<'a, Rule> {
    pairs.find(|pair| pair.as_rule() == rule).expect("the grammar requires this part")
}

/// The children of `pair` that match `rule`.
fn children<'a>(pair: &Pair<'a, Rule>, rule: Rule) -> impl Iterator<Item = Pair<'a, Rule>> + use<'a> {
    pair.clone().into_inner().filter(move |child| child.as_rule() == rule)
}

fn child<'a>(pair: &Pair<'a, Rule>, rule: Rule) -> Pair<'a, Rule> {
    next(&mut pair.clone().into_inner(), rule)
}

fn has(pair: &Pair<Rule>, rule: Rule) -> bool {
    children(pair, rule).next().is_some()
}
