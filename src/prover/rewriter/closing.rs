//! Rewriting a condition to `true`.

use std::ops::Range;

use super::{Depth, Rewriter, below};
use crate::kernel::chain::Chain;
use crate::kernel::error::Error;
use crate::kernel::rules::Rule;
use crate::kernel::term::{Fold, Head, Op, Term};
use crate::prover::polynomial::have_same_arithmetic;

/// Where a proof got to.
pub struct Stuck<'t> {
    /// With its expectations reduced and its two sides kept apart, so that it is quick to evaluate.
    pub chain: Chain<'t>,
    /// What is left to show.
    pub goal: Term,
    /// A limit that was in the way.
    pub obstacle: Option<Error>,
}

impl<'t> Rewriter<'_, 't> {
    pub fn prove(mut self) -> Result<Chain<'t>, Box<Stuck<'t>>> {
        let is_proved = self.cite_whole(&[])
            || self.all_or_nothing(|this| {
                this.cite_by(&[]);
                !this.chain.links().is_empty() && this.close(&[])
            })
            || self.close(&[]);
        if is_proved {
            return Ok(self.chain);
        }
        let goal = self.chain.term().clone();
        let kept = self.chain.links().iter().take_while(|link| !link.position.is_empty()).count();
        self.chain.truncate(kept);
        Err(Box::new(Stuck { chain: self.chain, goal, obstacle: self.obstacle }))
    }

    pub(super) fn close(&mut self, position: &[usize]) -> bool {
        if self.at(position).is_true() || !position.is_empty() && self.cite_whole(position) {
            return true;
        }
        for depth in [Depth::Preferred, Depth::Expectations, Depth::Whole] {
            let length = self.chain.links().len();
            self.at_depth(depth, |this| this.simplify_condition(position));
            let is_new = depth == Depth::Preferred || self.chain.links().len() > length;
            if is_new
                && (self.by_algebra(position)
                    || self.compute_or_keep(position)
                    || self.holds_by(position, Rule::Decide))
            {
                return true;
            }
            if self.is_false_in_numbers(position) {
                return false;
            }
        }
        self.is_thorough && self.finish(position) || self.by_structure(position)
    }

    /// The plain attempt keeps the values that it finds, to show them if it is stuck.
    fn compute_or_keep(&mut self, position: &[usize]) -> bool {
        if self.is_thorough {
            self.all_or_nothing(|this| this.compute(position))
        } else {
            self.compute(position)
        }
    }

    fn simplify_condition(&mut self, position: &[usize]) {
        if self.at(position).as_comparison().is_some() {
            self.simplify_children(position)
        } else {
            self.simplify(position)
        }
    }

    fn is_false_in_numbers(&self, position: &[usize]) -> bool {
        let uses = self.uses(&self.at(position));
        let is_abstract = uses.unknowns || uses.gradients && self.shop.theory.has_given_policy();
        !is_abstract && self.obstacle.is_none() && self.at(position).free_variables().is_empty()
    }

    /// Whether the condition is an equation whose sides have the same arithmetic.
    pub(super) fn is_balanced(&self, position: &[usize]) -> bool {
        let term = self.at(position);
        matches!(term.as_op(Op::Eq), Some([a, b]) if have_same_arithmetic(a, b))
    }

    pub(super) fn by_algebra(&mut self, position: &[usize]) -> bool {
        let uses = self.uses(&self.at(position));
        // Numbers are for `compute` to show.
        (uses.unknowns || !self.chain.links().is_empty())
            && self.is_balanced(position)
            && self.holds_by(position, Rule::Algebra)
    }

    /// Proves the conditions that this one is made of, or its cases.
    fn by_structure(&mut self, position: &[usize]) -> bool {
        let term = self.at(position);
        let mut close_children = |children: Range<usize>| {
            children.into_iter().all(|index| self.close(&below(position, index)))
                && self.holds_by(position, Rule::Decide)
        };
        match term.head() {
            Head::Op(Op::And) => close_children(0..term.children().len()),
            Head::Op(Op::Or) => close_children(term.children().len() - 1..term.children().len()),
            Head::Op(Op::If) => close_children(1..3),
            Head::Fold(Fold::All, _) => close_children(2..3),
            _ if term.as_comparison().is_none() => false,
            _ => self.open_choice(position).is_some_and(|condition| {
                self.all_or_nothing(|this| {
                    this.split_cases(position, &condition) && this.by_structure(position)
                })
            }),
        }
    }
}
