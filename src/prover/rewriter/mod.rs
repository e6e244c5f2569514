//! Extends a chain toward `true`. A rule that the kernel refuses just leaves the term as it is.

mod bounded;
mod calculus;
mod citing;
mod closed_form;
mod closing;
mod conditions;
mod deriving;
mod events;
mod expectations;
mod hypotheses;
mod induction;
mod inequalities;
mod knowing;
mod numbers;
mod powers;
mod products;
mod recursion;
mod simplify;
mod sums;
mod thorough;

use std::rc::Rc;
use std::sync::Arc;

use super::polynomial::atoms;
use super::workshop::Workshop;
use crate::kernel::chain::{Chain, Theorem};
use crate::kernel::context::Context;
use crate::kernel::error::{Error, Fault, Result};
use crate::kernel::rules::Rule;
use crate::kernel::statement::Statement;
use crate::kernel::term::{Op, Term};
use crate::kernel::theory::Uses;
pub use closing::Stuck;

/// Links that are tried for one part of a statement.
const MAX_ATTEMPTS: usize = 60_000;
/// What running into one of the kernel's limits counts as.
const COST_OF_A_LIMIT: usize = MAX_ATTEMPTS / 3;

/// How much of a term is rewritten.
#[derive(Clone, Copy, PartialEq)]
enum Depth {
    /// The expectations that the rules are the better way for.
    Preferred,
    /// Every expectation.
    Expectations,
    /// Everything, down to sums of monomials in the givens.
    Whole,
}

/// What the context says of some conditions.
enum Status {
    Hold,
    Fail,
    /// It depends on this one.
    Open(Term),
}

pub struct Rewriter<'w, 't> {
    shop: &'w Workshop<'t>,
    chain: Chain<'t>,
    statement: Statement,
    /// The steps that the author asked to reuse.
    by: Vec<Arc<Theorem>>,
    depth: Depth,
    /// Whether an index sum has been taken apart, so that what is left is less than the statement.
    has_opened: bool,
    /// Whether the costlier tactics are in use, and how many of them enclose this place.
    is_thorough: bool,
    nesting: usize,
    /// Terms that are likely not negative, about the logs that have been taken apart.
    tangents: Vec<Term>,
    attempts: usize,
    /// The most telling of the kernel's refusals.
    obstacle: Option<Error>,
}

fn below(position: &[usize], index: usize) -> Vec<usize> {
    [position, &[index]].concat()
}

impl<'w, 't> Rewriter<'w, 't> {
    /// Fails unless the part is plainly defined.
    pub fn start(
        shop: &'w Workshop<'t>,
        statement: &Statement,
        part: usize,
        by: &[Arc<Theorem>],
    ) -> Result<Self> {
        Ok(Rewriter::new(shop, statement, Chain::start(shop.theory, statement, part)?, by))
    }

    pub fn new(shop: &'w Workshop<'t>, statement: &Statement, chain: Chain<'t>, by: &[Arc<Theorem>]) -> Self {
        Rewriter {
            shop,
            chain,
            statement: statement.clone(),
            by: by.to_vec(),
            depth: Depth::Preferred,
            has_opened: false,
            is_thorough: false,
            nesting: 0,
            tangents: vec![],
            attempts: 0,
            obstacle: None,
        }
    }

    fn uses(&self, term: &Term) -> Uses {
        self.shop.theory.uses(term)
    }

    fn at(&self, position: &[usize]) -> Term {
        self.chain.term().at(position).cloned().unwrap_or(Term::truth(false))
    }

    fn here(&self, position: &[usize]) -> Option<Rc<Context<'t>>> {
        self.chain.focus(position).ok().map(|(_, context)| context).filter(|_| self.attempts < MAX_ATTEMPTS)
    }

    fn attempt(&mut self, link: impl FnOnce(&mut Chain<'t>) -> Result<()>) -> bool {
        self.attempts += 1;
        if self.attempts >= MAX_ATTEMPTS {
            let what = format!("the rules take more than {MAX_ATTEMPTS} links");
            self.obstacle.get_or_insert(Fault::TooLarge(what).into());
            return false;
        }
        let result = link(&mut self.chain);
        result.map_err(|error| self.note(error)).is_ok()
    }

    fn note(&mut self, error: Error) {
        if error.is_fatal() {
            self.attempts += COST_OF_A_LIMIT;
        }
        if matches!(error.fault(), Fault::TooLarge(_) | Fault::TooManyOutcomes(_)) {
            self.obstacle.get_or_insert(error);
        }
    }

    fn apply(&mut self, position: &[usize], rule: Rule) -> bool {
        self.attempt(|chain| chain.rewrite(position, rule, None))
    }

    /// Rewrites to `after`, unless the term is that already.
    fn rewrite(&mut self, position: &[usize], rule: Rule, after: &Term) -> bool {
        self.at(position) == *after
            || self.here(position).is_some_and(|here| {
                self.attempt(|chain| chain.rewrite(position, rule, Some(here.substitute(after, &[]))))
            })
    }

    fn holds_by(&mut self, position: &[usize], rule: Rule) -> bool {
        self.rewrite(position, rule, &Term::truth(true))
    }

    fn rewrite_back(&mut self, position: &[usize], rule: Rule, after: &Term) -> bool {
        self.here(position).is_some_and(|here| {
            self.attempt(|chain| chain.rewrite_back(position, rule, here.substitute(after, &[])))
        })
    }

    /// Keeps the links that `work` adds only if it succeeds.
    fn all_or_nothing(&mut self, work: impl FnOnce(&mut Self) -> bool) -> bool {
        let length = self.chain.links().len();
        let succeeded = work(self);
        if !succeeded {
            self.chain.truncate(length);
        }
        succeeded
    }

    fn at_depth<T>(&mut self, depth: Depth, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.depth, depth);
        let result = work(self);
        self.depth = outer;
        result
    }

    /// The atoms of the arithmetic at a position, with their own positions.
    fn atoms_at(&self, position: &[usize]) -> Vec<(Vec<usize>, Term)> {
        let term = self.at(position);
        atoms(&term).into_iter().map(|(inner, atom)| ([position, &inner].concat(), atom.clone())).collect()
    }

    /// The atoms of the number at a position, or of both sides of the comparison there.
    fn atoms_within(&self, position: &[usize]) -> Vec<(Vec<usize>, Term)> {
        match self.at(position).as_comparison() {
            Some(_) => (0..2).flat_map(|side| self.atoms_at(&below(position, side))).collect(),
            None => self.atoms_at(position),
        }
    }

    fn status(&self, position: &[usize], conditions: &[Term]) -> Option<Status> {
        let (here, mut open) = (self.here(position)?, None);
        for condition in conditions.iter().map(|condition| here.substitute(condition, &[])) {
            here.shape(&condition).ok()?;
            // Where the context is contradictory both are shown, and failing ends the work.
            if here.holds_as(&condition, false).ok()? {
                return Some(Status::Fail);
            }
            if !here.holds(&condition).ok()? {
                open.get_or_insert(condition);
            }
        }
        Some(open.map_or(Status::Hold, Status::Open))
    }

    /// Whether the context shows neither the condition nor its negation.
    fn is_open(&self, position: &[usize], condition: &Term) -> bool {
        matches!(self.status(position, std::slice::from_ref(condition)), Some(Status::Open(_)))
    }

    /// The condition of an `if` among the atoms at a position, which the context leaves open.
    fn open_choice(&self, position: &[usize]) -> Option<Term> {
        let atoms = self.atoms_within(position).into_iter();
        let mut conditions = atoms.filter_map(|(_, atom)| Some(atom.as_op(Op::If)?[0].clone()));
        conditions.find(|condition| self.is_open(position, condition))
    }

    fn split_cases(&mut self, position: &[usize], condition: &Term) -> bool {
        let term = self.at(position);
        self.rewrite(position, Rule::Cases, &Term::op(Op::If, [condition.clone(), term.clone(), term]))
    }
}
