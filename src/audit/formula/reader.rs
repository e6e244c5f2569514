//! A row of LaTeX as an expression of the claim language. What could be read in two ways is refused.

use std::collections::HashMap;

use super::chains::{Link, is_relation};
use super::layout::{Base, Node, Spelled};
use super::notation::Notation;
use super::phrase::{Grip, Phrase};

/// How many operands are tried for one reading.
const FUEL: u32 = 20_000;
const DEEPEST: usize = 60;

/// Why a row has no reading.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Unread {
    #[error("`{0}` has no notation")]
    Unbound(String),
    #[error("{0}")]
    Unclear(&'static str),
}

pub type Read<T> = Result<T, Unread>;

/// What a name of the model is, as far as reading depends on it.
#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Value,
    /// Brackets after it hold arguments, not a factor.
    Function,
    Index,
}

pub type Names = HashMap<String, Sort>;

/// What a link asserts.
#[derive(Clone)]
pub struct Assertion {
    pub text: String,
    /// Its conjuncts bound the exact side, which stands on their left.
    pub is_approximate: bool,
    /// For `\approx`: that the digits are right if cut off, and not rounded.
    pub if_truncated: Option<String>,
}

pub struct Reader<'n> {
    /// Of two that match equally well, the earlier is meant.
    pub(super) notations: Vec<&'n Notation<'n>>,
    /// Absent where there is no model, so that only numbers have a meaning.
    pub(super) names: Option<&'n Names>,
    /// The variables of the sums around the row: each symbol, and its name in the reading.
    pub(super) bound: Vec<(String, String)>,
    fuel: u32,
    depth: usize,
}

pub(super) type Rest<'c, 'r, 'a> = &'c mut &'r [Node<'a>];

pub(super) fn ends_term(node: &Node) -> bool {
    node.is("+") || node.is("-")
}

fn product_sign(node: &Node) -> Option<&'static str> {
    match node.symbol()? {
        "\\cdot" | "\\times" => Some("*"),
        "/" | "\\div" => Some("/"),
        "\\bmod" => Some("mod"),
        _ => None,
    }
}

pub(super) fn is_big_operator(node: &Node) -> bool {
    matches!(node.base, Base::Symbol("\\sum" | "\\prod"))
}

pub(super) fn is_list(row: &[Node]) -> bool {
    row.iter().any(|node| node.is(",")) && !row.iter().any(is_relation)
}

/// Whether a factor stands next with no sign before it.
pub(super) fn is_juxtaposed(rest: &[Node]) -> bool {
    rest.first().is_some_and(|next| !ends_term(next) && product_sign(next).is_none())
}

impl<'n> Reader<'n> {
    pub fn new(notations: impl IntoIterator<Item = &'n Notation<'n>>, names: Option<&'n Names>) -> Self {
        Reader { notations: notations.into_iter().collect(), names, bound: vec![], fuel: FUEL, depth: 0 }
    }

    /// A value, a list of them, or the conjunction of the row's relations.
    pub fn formula(&mut self, row: &[Node]) -> Read<Phrase> {
        self.fuel = FUEL;
        let end = row.iter().rposition(|node| !node.is(".") && !node.is(",")).map_or(0, |last| last + 1);
        match &row[..end] {
            row if is_list(row) => self.list(row).map(|items| Phrase::new(format!("({items})"), Grip::Atom)),
            row => self.anything(row),
        }
    }

    pub fn link(&mut self, link: Link) -> Read<Assertion> {
        self.fuel = FUEL;
        self.assertion(link)
    }

    pub fn value(&mut self, mut row: &[Node]) -> Read<Phrase> {
        let rest = &mut row;
        let mut sum = self.term(rest, false)?;
        while let Some((sign, after)) = rest.split_first() {
            *rest = after;
            sum = sum.join(sign.symbol().unwrap_or_default(), &self.term(rest, false)?);
        }
        Ok(sum)
    }

    /// Factors, up to a `+` or `-`. The body of a sum ends too where it is divided by another sum.
    pub(super) fn term(&mut self, rest: Rest, is_body: bool) -> Read<Phrase> {
        if let Some((sign, after)) = rest
            .split_first()
            .filter(|(sign, after)| ends_term(sign) && !after.first().is_some_and(ends_term))
        {
            *rest = after;
            let term = self.term(rest, is_body)?;
            let negative = Phrase::new(format!("-{}", term.within(Grip::Product)), Grip::Sum);
            return Ok(if sign.is("-") { negative } else { term });
        }
        let mut product = self.factor(rest)?;
        while let Some((next, after)) = rest.split_first().filter(|(next, _)| !ends_term(next)) {
            let Some(sign) = product_sign(next) else {
                product = product.join("*", &self.factor(rest)?);
                continue;
            };
            if is_body && sign == "/" && after.first().is_some_and(is_big_operator) {
                break;
            }
            let is_negative = after.first().is_some_and(|next| next.is("-"));
            *rest = &after[usize::from(is_negative)..];
            let mut factor = self.factor(rest)?;
            if is_negative {
                factor = Phrase::new(format!("-{}", factor.within(Grip::Power)), Grip::Sum);
            }
            product = match sign {
                "/" | "mod" if is_juxtaposed(rest) => {
                    return Err(Unread::Unclear("it is unclear where a divisor ends"));
                }
                "mod" => Phrase::new(format!("mod({}, {})", product.text, factor.text), Grip::Atom),
                _ => product.join(sign, &factor),
            };
        }
        Ok(product)
    }

    pub(super) fn factor(&mut self, rest: Rest) -> Read<Phrase> {
        if self.fuel == 0 || self.depth == DEEPEST {
            self.fuel = 0;
            return Err(Unread::Unclear("it is too long or too deeply nested"));
        }
        (self.fuel, self.depth) = (self.fuel - 1, self.depth + 1);
        let operand = self.operand(rest);
        self.depth -= 1;
        let mut factor = operand?;
        if let [Node { base: Base::Symbol(sign @ ("!" | "\\%")), sub: None, sup, .. }, after @ ..] = *rest {
            *rest = after;
            factor = match *sign {
                "!" => {
                    Phrase::new(format!("prod(n_ for n_ in 1..{})", factor.within(Grip::Atom)), Grip::Atom)
                }
                _ => Phrase::new(format!("({}/100)", factor.within(Grip::Product)), Grip::Atom),
            };
            factor = self.raised(factor, sup.as_deref())?;
        }
        Ok(factor)
    }

    pub(super) fn raised(&mut self, base: Phrase, power: Option<&[Node]>) -> Read<Phrase> {
        let Some(power) = power else { return Ok(base) };
        // `x^{(k)}` is a label or a derivative.
        if let [Node { base: Base::Bracket("(", inner, _), sup: None, .. }] = power
            && inner.len() == 1
        {
            return Err(Unread::Unbound(format!("^{{{}}}", Spelled(power))));
        }
        let exponent = self.value(power)?.within(Grip::Atom);
        Ok(Phrase::new(format!("{}^{exponent}", base.within(Grip::Atom)), Grip::Power))
    }

    /// Values between commas.
    pub(super) fn list(&mut self, row: &[Node]) -> Read<String> {
        let items = row.split(|node| node.is(",")).map(|item| self.value(item).map(|item| item.text));
        Ok(items.collect::<Read<Vec<_>>>()?.join(", "))
    }

    pub(super) fn sort(&self, name: &str) -> Option<Sort> {
        self.names?.get(name).copied()
    }
}
