//! Terms as text. Parsing the text gives the same term back.

use std::fmt::{self, Display, Formatter};

use super::{Fold, Head, Op, Term};

/// How tightly a form binds; a looser one is bracketed inside a tighter one.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Level {
    If,
    Or,
    And,
    Not,
    Comparison,
    Range,
    Sum,
    Product,
    Negation,
    Power,
    Atom,
}

/// Each infix operator with its text, its level and the level of its operands.
pub(super) const INFIX: &[(Op, &str, Level, Level)] = &[
    (Op::Or, " or ", Level::Or, Level::And),
    (Op::And, " and ", Level::And, Level::Not),
    (Op::Eq, " = ", Level::Comparison, Level::Range),
    (Op::Ne, " != ", Level::Comparison, Level::Range),
    (Op::Lt, " < ", Level::Comparison, Level::Range),
    (Op::Le, " <= ", Level::Comparison, Level::Range),
    (Op::Gt, " > ", Level::Comparison, Level::Range),
    (Op::Ge, " >= ", Level::Comparison, Level::Range),
    (Op::In, " in ", Level::Comparison, Level::Range),
    (Op::Range, "..", Level::Range, Level::Sum),
    (Op::Add, " + ", Level::Sum, Level::Product),
    (Op::Mul, "*", Level::Product, Level::Power),
    (Op::Div, "/", Level::Product, Level::Power),
    (Op::Pow, "^", Level::Power, Level::Atom),
];

fn level(term: &Term) -> Level {
    match term.head() {
        Head::Number(value) if !value.is_integer() => Level::Product,
        Head::Number(value) if value.is_negative() => Level::Negation,
        Head::Op(Op::If) => Level::If,
        Head::Op(Op::Not) => Level::Not,
        Head::Op(Op::Neg) => Level::Negation,
        Head::Op(op) => INFIX.iter().find(|entry| entry.0 == *op).map_or(Level::Atom, |entry| entry.2),
        _ => Level::Atom,
    }
}

#[derive(Clone, Copy)]
struct Printer<'a> {
    term: &'a Term,
    least: Level,
    /// Which labels are quoted, in text for people. That has the claim language's notation, and is not read back.
    for_people: Option<&'a dyn Fn(&str) -> bool>,
}

impl<'a> Printer<'a> {
    fn child(self, term: &'a Term, least: Level) -> Self {
        Printer { term, least, ..self }
    }

    fn list(self, f: &mut Formatter, terms: &'a [Term]) -> fmt::Result {
        for (index, term) in terms.iter().enumerate() {
            write!(f, "{}{}", if index > 0 { ", " } else { "" }, self.child(term, Level::If))?;
        }
        Ok(())
    }

    fn enclosed(self, f: &mut Formatter, open: &str, close: &str) -> fmt::Result {
        f.write_str(open)?;
        self.list(f, self.term.children())?;
        f.write_str(close)
    }

    fn infix(self, f: &mut Formatter, op: Op, text: &str, operands: Level) -> fmt::Result {
        for (index, term) in self.term.children().iter().enumerate() {
            let fraction = term.as_number().is_some_and(|value| !value.is_integer());
            match (index, op, term.head(), term.children()) {
                (0, Op::Mul, Head::Op(Op::Mul), _) => write!(f, "{}", self.child(term, Level::Atom))?,
                (0, Op::Mul | Op::Div, ..) if !fraction => write!(f, "{}", self.child(term, Level::Product))?,
                (0, ..) => write!(f, "{}", self.child(term, operands))?,
                (_, Op::Add, Head::Number(value), _) if value.is_negative() => {
                    write!(f, " - {}", &value.to_string()[1..])?
                }
                (_, Op::Add, Head::Op(Op::Neg), [x]) => write!(f, " - {}", self.child(x, operands))?,
                _ => write!(f, "{text}{}", self.child(term, operands))?,
            }
        }
        Ok(())
    }

    fn primitive(self, f: &mut Formatter, op: Op) -> fmt::Result {
        if let Some(&(_, text, _, operands)) = INFIX.iter().find(|entry| entry.0 == op) {
            return self.infix(f, op, text, operands);
        }
        let any = |term| self.child(term, Level::If);
        match (op, self.term.children()) {
            (Op::Neg, [x]) => write!(f, "-{}", self.child(x, Level::Power)),
            (Op::Not, [x]) => write!(f, "not {}", self.child(x, Level::Range)),
            (Op::If, [c, a, b]) => {
                write!(f, "if {} then {} else {}", self.child(c, Level::Or), self.child(a, Level::Or), any(b))
            }
            (Op::Lookup, [table, key]) => write!(f, "{}[{}]", self.child(table, Level::Atom), any(key)),
            (Op::Expect, _) => self.enclosed(f, "E[", "]"),
            (Op::Tuple, [_]) => self.enclosed(f, "(", ",)"),
            (Op::Set, _) => self.enclosed(f, "{", "}"),
            (Op::Table, entries) => {
                for (index, term) in entries.iter().enumerate() {
                    let before = if index == 0 { "{" } else { [", ", ": "][index % 2] };
                    write!(f, "{before}{}", any(term))?;
                }
                f.write_str("}")
            }
            _ => self.enclosed(f, &format!("{}(", op.function_name().unwrap_or("")), ")"),
        }
    }
}

impl Display for Printer<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if level(self.term) < self.least {
            return write!(f, "({})", self.child(self.term, Level::If));
        }
        let is_for_people = self.for_people.is_some();
        match (self.term.head(), self.term.children()) {
            (Head::Op(Op::Upward), [start]) if is_for_people => {
                write!(f, "{}..inf", self.child(start, Level::Sum))
            }
            (Head::Op(Op::Distinct), [x])
                if is_for_people && matches!(x.head(), Head::Fold(Fold::List, _)) =>
            {
                let list = self.child(x, Level::If).to_string();
                write!(f, "{{{}}}", &list[1..list.len() - 1])
            }
            (Head::Op(Op::Undefined), [x]) if is_for_people && x.as_series().is_some() => {
                self.enclosed(f, "diverges(", ")")
            }
            (Head::Number(value), _) => value.fmt(f),
            (Head::Truth(value), _) => value.fmt(f),
            (Head::Label(name), _) if self.for_people.is_none_or(|quoted| quoted(name)) => {
                write!(f, "'{name}")
            }
            (Head::Label(name) | Head::Var(name) | Head::Call(name), []) => f.write_str(name),
            (Head::Op(op), _) => self.primitive(f, *op),
            (Head::Fold(fold, variable), [domain, condition, body]) => {
                let (body, domain) = (self.child(body, Level::If), self.child(domain, Level::Range));
                let (open, close) = match fold {
                    Fold::List if is_for_people => ("[".into(), "]"),
                    Fold::Table if is_for_people => (format!("{{{variable}: "), "}"),
                    _ => (format!("{}(", fold.name()), ")"),
                };
                write!(f, "{open}{body} for {variable} in {domain}")?;
                if !condition.is_true() {
                    write!(f, " if {}", self.child(condition, Level::Or))?;
                }
                f.write_str(close)
            }
            (Head::Label(name) | Head::Var(name) | Head::Call(name) | Head::Fold(_, name), _) => {
                self.enclosed(f, &format!("{name}("), ")")
            }
        }
    }
}

impl Display for Term {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        Printer { term: self, least: Level::If, for_people: None }.fmt(f)
    }
}

impl serde::Serialize for Term {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Term {
    /// For people: a label is written bare unless it could be taken for a name.
    pub fn readable(&self, is_name: &dyn Fn(&str) -> bool) -> String {
        let mut variables = vec![];
        self.any(&mut |term| {
            if let Head::Var(name) | Head::Fold(_, name) = term.head()
                && !variables.contains(name)
            {
                variables.push(name.clone());
            }
            false
        });
        let quoted = |label: &str| {
            is_name(label) || super::is_keyword(label) || variables.iter().any(|name| **name == *label)
        };
        Printer { term: self, least: Level::If, for_people: Some(&quoted) }.to_string()
    }
}
