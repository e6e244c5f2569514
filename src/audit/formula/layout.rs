//! A formula as rows of symbols. Spellings that print alike give the same tree.

use std::fmt::{self, Display, Formatter};
use std::ops::Range;

use pest::Parser;
use pest::iterators::Pair;

use crate::text::on_one_line;

/// The longest formula that is read, in bytes. It bounds the depth of the tree too.
pub const LONGEST: usize = 10_000;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/formula.pest"]
struct Grammar;

pub type Row<'a> = Vec<Node<'a>>;

#[derive(Clone, Debug)]
pub struct Node<'a> {
    pub base: Base<'a>,
    pub sub: Option<Row<'a>>,
    pub sup: Option<Row<'a>>,
    /// In the formula, with the space and `\left` before it.
    pub span: Range<usize>,
}

#[derive(Clone, Debug)]
pub enum Base<'a> {
    Numeral(&'a str),
    Symbol(&'a str),
    /// Upright words, from `\text` or `\operatorname`.
    Text(&'a str),
    /// With its arguments. The degree of a root comes last.
    Command(&'a str, Vec<Row<'a>>),
    /// The closing bracket is empty if it is missing.
    Bracket(&'a str, Row<'a>, &'a str),
    Hole(&'a str),
}

/// `None` if the formula is too long.
pub fn parse(tex: &str) -> Option<Row<'_>> {
    let pairs = (tex.len() <= LONGEST).then(|| Grammar::parse(Rule::formula, tex).ok())??;
    Some(row(pairs, 0))
}

fn row<'a>(pairs: impl Iterator<Item = Pair<'a, Rule>>, mut start: usize) -> Row<'a> {
    let mut nodes = vec![];
    for pair in pairs {
        let span = start..pair.as_span().end();
        start = span.end;
        match pair.as_rule() {
            Rule::node => nodes.push(node(pair, span)),
            Rule::stray | Rule::stray_brace => nodes.push(Node::plain(Base::Symbol(pair.as_str()), span)),
            _ => {}
        }
    }
    nodes
}

fn node<'a>(pair: Pair<'a, Rule>, span: Range<usize>) -> Node<'a> {
    let mut parts = pair.into_inner();
    let mut node = Node::plain(parts.next().map_or(Base::Symbol(""), base), span);
    for script in parts {
        let slot = if script.as_rule() == Rule::subscript { &mut node.sub } else { &mut node.sup };
        let row = match script.as_rule() {
            Rule::prime => vec![Node::plain(Base::Symbol("\\prime"), node.span.clone())],
            _ => script.into_inner().next().map(argument).unwrap_or_default(),
        };
        match slot {
            // TeX refuses a second script, so the two are kept apart and mean nothing.
            Some(first) => first.extend([vec![Node::plain(Base::Symbol("^"), 0..0)], row].concat()),
            None => *slot = Some(row),
        }
    }
    node
}

fn argument(pair: Pair<'_, Rule>) -> Row<'_> {
    let span = pair.as_span().start()..pair.as_span().end();
    match pair.into_inner().next().map(base) {
        Some(Base::Bracket("{", row, "}")) => row,
        other => Vec::from_iter(other.map(|base| Node::plain(base, span))),
    }
}

fn base(pair: Pair<'_, Rule>) -> Base<'_> {
    let (text, start) = (pair.as_str(), pair.as_span().start());
    match pair.as_rule() {
        Rule::numeral | Rule::digit => Base::Numeral(text),
        Rule::hole => Base::Hole(&text[1..]),
        Rule::text => Base::Text(pair.into_inner().as_str().trim()),
        Rule::group | Rule::bracket => {
            let spelling = |end: Option<Pair<'_, Rule>>, rules: [Rule; 2]| {
                let end = end.filter(|end| rules.contains(&end.as_rule()))?.as_span();
                Some(usual(&text[end.start() - start..end.end() - start]))
            };
            let parts = pair.into_inner();
            let open = spelling(parts.peek(), [Rule::opening; 2]);
            let close = spelling(parts.clone().next_back(), [Rule::closing, Rule::brace]);
            let inside = parts.peek().map_or(start, |first| match first.as_rule() {
                Rule::opening => first.as_span().end(),
                _ => start + 1,
            });
            Base::Bracket(open.unwrap_or("{"), row(parts, inside), close.unwrap_or(""))
        }
        Rule::command => {
            let mut parts = pair.into_inner();
            Base::Command(parts.next().map_or("", |name| usual(name.as_str())), parts.map(argument).collect())
        }
        Rule::root => {
            let part = |pair| match pair {
                pair if Pair::as_rule(&pair) == Rule::argument => argument(pair),
                pair => match base(pair) {
                    Base::Bracket("[", degree, "]") => degree,
                    _ => vec![],
                },
            };
            Base::Command("\\sqrt", pair.into_inner().rev().map(part).collect())
        }
        _ => Base::Symbol(usual(text)),
    }
}

/// One spelling for each symbol.
fn usual(symbol: &str) -> &str {
    match symbol {
        "\\tfrac" | "\\dfrac" | "\\cfrac" => "\\frac",
        "\\tbinom" | "\\dbinom" => "\\binom",
        "\\leq" | "\\leqslant" | "≤" => "\\le",
        "\\geq" | "\\geqslant" | "≥" => "\\ge",
        "\\neq" | "≠" => "\\ne",
        "\\lt" => "<",
        "\\gt" => ">",
        "\\coloneqq" => ":=",
        "≈" => "\\approx",
        "∈" => "\\in",
        "−" => "-",
        "·" | "⋅" => "\\cdot",
        "×" => "\\times",
        "\\ast" => "*",
        "\\lvert" | "\\rvert" | "\\vert" => "|",
        "\\lVert" | "\\rVert" | "\\Vert" => "\\|",
        "\\lbrace" => "\\{",
        "\\rbrace" => "\\}",
        "\\ldots" | "\\cdots" | "…" => "\\dots",
        "\\qquad" => "\\quad",
        "\\ln" => "\\log",
        "\\implies" | "\\Longrightarrow" => "\\Rightarrow",
        "\\Leftrightarrow" | "\\Longleftrightarrow" => "\\iff",
        _ => match symbol.strip_prefix("\\not").map(str::trim_start) {
            Some("=") => "\\ne",
            Some("\\in") => "\\notin",
            Some("\\mid") => "\\nmid",
            Some("\\equiv") => "\\not\\equiv",
            _ => symbol,
        },
    }
}

impl<'a> Node<'a> {
    pub fn plain(base: Base<'a>, span: Range<usize>) -> Node<'a> {
        Node { base, sub: None, sup: None, span }
    }

    pub fn has_scripts(&self) -> bool {
        self.sub.is_some() || self.sup.is_some()
    }

    /// If it is one without scripts.
    pub fn symbol(&self) -> Option<&'a str> {
        match self.base {
            Base::Symbol(symbol) if !self.has_scripts() => Some(symbol),
            _ => None,
        }
    }

    pub fn is(&self, symbol: &str) -> bool {
        self.symbol() == Some(symbol)
    }

    /// If it is one without scripts.
    pub fn numeral(&self) -> Option<&'a str> {
        match self.base {
            Base::Numeral(numeral) if !self.has_scripts() => Some(numeral),
            _ => None,
        }
    }

    /// The rows directly within it.
    pub fn rows(&self) -> impl Iterator<Item = &Row<'a>> {
        let inner = match &self.base {
            Base::Command(_, rows) => rows.as_slice(),
            Base::Bracket(_, row, _) => std::slice::from_ref(row),
            _ => &[],
        };
        inner.iter().chain(&self.sub).chain(&self.sup)
    }
}

/// Whether a node of the row, at any depth, passes the test.
pub fn any(row: &[Node], test: &dyn Fn(&Node) -> bool) -> bool {
    row.iter().any(|node| test(node) || node.rows().any(|row| any(row, test)))
}

/// Where the row's first symbol is in `tex`, and the row as it is written there, on one line.
pub fn written(tex: &str, row: &[Node]) -> (usize, String) {
    let (Some(first), Some(last)) = (row.first(), row.last()) else { return (0, String::new()) };
    let text = tex[first.span.start..last.span.end].trim_start();
    (last.span.end - text.len(), on_one_line(text))
}

/// Prints a row in one spelling, whatever its spacing.
pub struct Spelled<'r, 'a>(pub &'r [Node<'a>]);

impl Display for Spelled<'_, '_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for (position, node) in self.0.iter().enumerate() {
            let space = if position == 0 { "" } else { " " };
            match &node.base {
                Base::Numeral(text) | Base::Symbol(text) => write!(f, "{space}{text}")?,
                Base::Text(words) => write!(f, "{space}\\text{{{words}}}")?,
                Base::Hole(name) => write!(f, "{space}#{name}")?,
                Base::Command(name, rows) => {
                    write!(f, "{space}{name}")?;
                    rows.iter().try_for_each(|row| write!(f, "{{{}}}", Spelled(row)))?;
                }
                Base::Bracket(open, row, close) => {
                    let pad = if open.ends_with(char::is_alphabetic) { " " } else { "" };
                    write!(f, "{space}{open}{pad}{}{close}", Spelled(row))?;
                }
            }
            node.sub.iter().try_for_each(|row| write!(f, "_{{{}}}", Spelled(row)))?;
            node.sup.iter().try_for_each(|row| write!(f, "^{{{}}}", Spelled(row)))?;
        }
        Ok(())
    }
}
