//! Flat terms as Lean expressions.

use std::cell::RefCell;

use indexmap::IndexSet;

use super::super::text::{applied, list, name};
use super::super::{Exported, beyond};
use super::flatten::{Flattener, given_entry};
use crate::kernel::statement::Type;
use crate::kernel::term::{Fold, FoldParts, Head, Name, Op, Term};
use crate::kernel::theory::{Meaning, Theory};

/// Labels are numbered from here.
pub const FIRST_LABEL: usize = 1_000_001;

/// The Lean type that a term is written at.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sort {
    Integer,
    Real,
    /// A number with its derivative, beneath `grad`.
    Moving,
    /// A proposition that compares integers as integers.
    Condition,
    /// A proposition that compares all numbers as reals, so that no link changes a side's type.
    Claim,
}

impl Sort {
    pub fn text(self) -> &'static str {
        match self {
            Sort::Integer => "Int",
            Sort::Real => "K",
            Sort::Moving => "Dual K",
            Sort::Condition | Sort::Claim => "Prop",
        }
    }

    pub fn is_proposition(self) -> bool {
        matches!(self, Sort::Condition | Sort::Claim)
    }

    /// The list of draws whose masses are of this sort.
    pub fn draws(self) -> &'static str {
        if self == Sort::Moving { "movingDraws" } else { "draws" }
    }
}

pub struct Writer<'t> {
    pub theory: &'t Theory,
    /// The families of draws, in the order of their numbers.
    pub families: Vec<Name>,
    pub labels: RefCell<IndexSet<Name>>,
}

impl Writer<'_> {
    pub fn flat(&self, term: &Term) -> Exported<Term> {
        Flattener::new(self.theory).term(term)
    }

    /// Any term, flattened first.
    pub fn text(&self, term: &Term, sort: Sort) -> Exported<String> {
        self.write(&self.flat(term)?, sort)
    }

    pub fn is_integer(&self, term: &Term) -> bool {
        match (term.head(), term.children()) {
            (Head::Number(value), _) => value.is_integer(),
            (Head::Label(_) | Head::Var(_), _) => true,
            (Head::Op(Op::Add | Op::Mul | Op::Neg), terms) | (Head::Op(Op::If), [_, terms @ ..]) => {
                terms.iter().all(|term| self.is_integer(term))
            }
            _ => {
                let is_given =
                    matches!(given_entry(self.theory, term), Some((_, Type::Int | Type::Member(_), _)));
                is_given || self.theory.draw(term).is_some()
            }
        }
    }

    /// The sort of a child of a term of this sort.
    pub fn sort_within(&self, term: &Term, index: usize, sort: Sort) -> Sort {
        match (term.head(), index) {
            (Head::Op(op), _) if op.is_comparison() => {
                let is_whole =
                    sort == Sort::Condition && term.children().iter().all(|side| self.is_integer(side));
                if is_whole { Sort::Integer } else { Sort::Real }
            }
            (Head::Op(Op::If), 0) | (Head::Fold(..), 1) => Sort::Condition,
            (Head::Op(Op::Grad), _) => Sort::Moving,
            (Head::Op(Op::Detach), _) => Sort::Real,
            (Head::Op(Op::In | Op::Lookup) | Head::Call(_), _) | (Head::Op(Op::Pow), 1) => Sort::Integer,
            _ => sort,
        }
    }

    fn child(&self, term: &Term, index: usize, sort: Sort) -> Exported<String> {
        self.write(&term.children()[index], self.sort_within(term, index, sort))
    }

    /// In brackets, unless it needs none.
    pub fn write(&self, term: &Term, sort: Sort) -> Exported<String> {
        if sort.is_proposition() {
            return self.proposition(term, sort);
        }
        if sort == Sort::Integer && !self.is_integer(term) {
            return beyond("a key, index or exponent that may not be an integer, with unknowns");
        }
        let child = |index| self.child(term, index, sort);
        let space = if sort == Sort::Moving { "Dual" } else { "Reals" };
        Ok(match (term.head(), term.children()) {
            (Head::Number(value), _) => format!("({value} : {})", sort.text()),
            (Head::Op(Op::Add), _) => self.infix(term, "+", sort)?,
            (Head::Op(Op::Mul), _) => self.infix(term, "*", sort)?,
            (Head::Op(Op::Div), _) => self.infix(term, "/", sort)?,
            (Head::Op(Op::Neg), _) => format!("(-{})", child(0)?),
            (Head::Op(Op::If), _) => format!("(if? {} then {} else {})", child(0)?, child(1)?, child(2)?),
            _ if self.is_integer(term) && sort == Sort::Integer => self.item(term)?,
            _ if self.is_integer(term) => format!("(Int.cast {} : {})", self.item(term)?, sort.text()),
            (Head::Op(Op::Pow), [_, power]) => match power.as_number() {
                Some(power) if power.is_integer() => format!("({} ^ ({power} : Nat))", child(0)?),
                _ if sort == Sort::Real => format!("({} ^ {})", child(0)?, child(1)?),
                _ => return beyond("the gradient of a power with an unknown exponent"),
            },
            (Head::Op(op @ (Op::Log | Op::Exp | Op::Sqrt)), _) => {
                format!("({space}.{} {})", op.function_name().unwrap_or_default(), child(0)?)
            }
            (Head::Op(Op::Abs), _) if sort == Sort::Real => format!("(absolute {})", child(0)?),
            (Head::Op(op @ (Op::Min | Op::Max)), _) if sort == Sort::Real => {
                format!("({} {} {})", pick(*op == Op::Max), child(0)?, child(1)?)
            }
            (Head::Fold(fold @ (Fold::Min | Fold::Max), variable), _) if sort == Sort::Real => format!(
                "(extreme {} {} fun {} => {})",
                pick(*fold == Fold::Max),
                self.over(term, sort)?,
                name(variable),
                child(2)?
            ),
            (Head::Op(Op::Detach), _) => constant(child(0)?, sort),
            (Head::Op(Op::Grad), _) if sort == Sort::Real => {
                self.check_one_coordinate()?;
                format!("(Dual.slope {})", child(0)?)
            }
            (Head::Op(Op::Expect), _) => format!("(E ({} g) fun ω => {})", sort.draws(), child(0)?),
            (Head::Fold(fold @ (Fold::Sum | Fold::Prod | Fold::Mean), variable), _) => {
                format!(
                    "({} {} fun {} => {})",
                    fold.name(),
                    self.over(term, sort)?,
                    name(variable),
                    child(2)?
                )
            }
            (Head::Call(_) | Head::Op(Op::Lookup), _) => self.named(term, sort)?,
            _ => return uncovered(term),
        })
    }

    /// All slopes are along one coordinate, so there must be only one to speak of.
    fn check_one_coordinate(&self) -> Exported<()> {
        let is_table = |param: &Name| match self.theory.entry(param).map(|entry| &entry.meaning) {
            Some(Meaning::Param(Some(value))) => self.text(value, Sort::Real).is_err(),
            _ => false,
        };
        match self.theory.params() {
            [] => Ok(()),
            [param] if !is_table(param) => Ok(()),
            _ => beyond("a gradient in several coordinates, with unknowns"),
        }
    }

    fn infix(&self, term: &Term, symbol: &str, sort: Sort) -> Exported<String> {
        let operands = (0..term.children().len()).map(|index| self.child(term, index, sort));
        Ok(format!("({})", operands.collect::<Exported<Vec<_>>>()?.join(&format!(" {symbol} "))))
    }

    /// The domain and condition of a fold.
    pub fn over(&self, fold: &Term, sort: Sort) -> Exported<String> {
        let Some(FoldParts { variable, domain, condition, .. }) = fold.as_fold() else {
            return uncovered(fold);
        };
        let condition = match condition.is_true() {
            true => "every".into(),
            false => format!("(fun {} => {})", name(variable), self.child(fold, 1, sort)?),
        };
        Ok(format!("{} {condition}", self.domain(domain)?))
    }

    pub fn integers(&self, terms: &[Term]) -> Exported<Vec<String>> {
        terms.iter().map(|term| self.write(term, Sort::Integer)).collect()
    }

    pub fn domain(&self, domain: &Term) -> Exported<String> {
        let is_literal = |term: &Term| matches!(term.head(), Head::Number(_) | Head::Label(_));
        let is_listed = |members: &[Term]| {
            members.iter().all(is_literal) && IndexSet::<&Term>::from_iter(members).len() == members.len()
        };
        match (domain.head(), domain.children()) {
            (Head::Op(Op::Range), ends) => Ok(applied("range", self.integers(ends)?)),
            (Head::Op(Op::Set), members) if is_listed(members) => Ok(list(&self.integers(members)?)),
            (Head::Call(given), _) => Ok(format!("g.{}", name(given))),
            _ => beyond("a set with unknown members"),
        }
    }

    /// The number of a draw's family, and its index.
    pub fn site(&self, draw: &Term) -> Exported<(usize, String)> {
        let family = self.families.iter().position(|family| *draw.head() == Head::Call(family.clone()));
        let Some(family) = family else { return beyond(format!("the draw `{draw}` with unknowns")) };
        Ok((family, self.integers(draw.children())?.pop().unwrap_or("0".into())))
    }

    fn item(&self, term: &Term) -> Exported<String> {
        match (term.head(), given_entry(self.theory, term)) {
            (Head::Var(variable), _) => Ok(name(variable)),
            (Head::Label(label), _) => {
                Ok(format!("({} : Int)", FIRST_LABEL + self.labels.borrow_mut().insert_full(label.clone()).0))
            }
            (_, Some((given, _, keys))) => Ok(applied(&format!("g.{}", name(&given)), self.integers(&keys)?)),
            _ => self.site(term).map(|(family, index)| format!("(ω {family} {index})")),
        }
    }

    /// A given number, a param, or a call of a definition that Lean has too.
    fn named(&self, term: &Term, sort: Sort) -> Exported<String> {
        if let Some((given, Type::Real, _)) = given_entry(self.theory, term) {
            let meaning = self.theory.entry(&given).map(|entry| &entry.meaning);
            let moves =
                matches!(meaning, Some(Meaning::Given(kind)) if matches!(kind.innermost(), Type::Policy(_)));
            return Ok(match (moves, sort) {
                (true, Sort::Moving) => self.item(term)?,
                (true, _) => format!("{}.value", self.item(term)?),
                (false, _) => constant(self.item(term)?, sort),
            });
        }
        let value = match (term.head(), self.theory.meaning(term)) {
            (Head::Call(param), Some(Meaning::Param(None))) => format!("g.{}", name(param)),
            (_, Some(Meaning::Param(Some(value)))) => self.text(value, Sort::Real)?,
            (Head::Call(called), Some(Meaning::Definition(_))) => {
                let world = if self.theory.uses(term).draws { " ω" } else { "" };
                return Ok(format!(
                    "({} g{world}{})",
                    name(called),
                    spaced(&self.integers(term.children())?)
                ));
            }
            _ => return beyond("a whole table or set in this place, with unknowns"),
        };
        Ok(if sort == Sort::Moving { format!("(Dual.mk {value} 1)") } else { value })
    }

    fn proposition(&self, term: &Term, sort: Sort) -> Exported<String> {
        let child = |index| self.child(term, index, sort);
        Ok(match (term.head(), term.children()) {
            (Head::Truth(truth), _) => if *truth { "True" } else { "False" }.into(),
            (Head::Op(op), _) if op.is_comparison() || matches!(op, Op::And | Op::Or) => {
                self.infix(term, symbol(*op), sort)?
            }
            (Head::Op(Op::Not), _) => format!("(¬{})", child(0)?),
            (Head::Op(Op::In), [_, domain]) => format!("({} ∈ {})", child(0)?, self.domain(domain)?),
            (Head::Op(Op::If), [.., no]) if no.is_true() && sort == Sort::Condition => {
                format!("({} → {})", child(0)?, child(1)?)
            }
            (Head::Op(Op::If), _) => format!("(if? {} then {} else {})", child(0)?, child(1)?, child(2)?),
            (Head::Op(Op::Expect), _) => format!("(∀ ω, Possible (draws g) ω → {})", child(0)?),
            (Head::Fold(fold @ (Fold::All | Fold::Any), variable), [domain, condition, _]) => {
                let (quantifier, link) = if *fold == Fold::All { ("∀", "→") } else { ("∃", "∧") };
                let condition =
                    if condition.is_true() { String::new() } else { format!("{} {link} ", child(1)?) };
                format!(
                    "({quantifier} {} ∈ {}, {condition}{})",
                    name(variable),
                    self.domain(domain)?,
                    child(2)?
                )
            }
            _ => return uncovered(term),
        })
    }
}

pub fn spaced(words: &[String]) -> String {
    String::from_iter(words.iter().map(|word| format!(" {word}")))
}

fn pick(is_max: bool) -> &'static str {
    if is_max { "larger" } else { "smaller" }
}

fn constant(real: String, sort: Sort) -> String {
    if sort == Sort::Moving { format!("(Dual.const {real})") } else { real }
}

pub fn symbol(op: Op) -> &'static str {
    match op {
        Op::Eq => "=",
        Op::Ne => "≠",
        Op::Lt => "<",
        Op::Le => "≤",
        Op::Gt => ">",
        Op::Ge => "≥",
        Op::And => "∧",
        _ => "∨",
    }
}

fn uncovered<T>(term: &Term) -> Exported<T> {
    let word = match term.head() {
        Head::Op(op) => op.function_name(),
        Head::Fold(fold, _) => Some(fold.name()),
        _ => None,
    };
    beyond(word.map_or("tuples, sets or tables as values, with unknowns".into(), |word| {
        format!("this use of `{word}` with unknowns")
    }))
}
