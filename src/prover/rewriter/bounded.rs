//! Statements whose integers are bounded, proved case by case.

use std::rc::Rc;

use super::{Rewriter, below};
use crate::kernel::context::Context;
use crate::kernel::rules::Rule;
use crate::kernel::term::{Op, Term};
use crate::prover::workshop::whole_givens;

/// The most values of one given, the most cases in all, and the largest bound that is looked for.
const MAX_VALUES: i64 = 128;
const MAX_CASES: i64 = 1_024;
const MAX_BOUND: i64 = 1 << 20;

/// The greatest whole number that the context puts at or below `x`.
pub(super) fn lower_bound(here: &Rc<Context>, x: &Term) -> Option<i64> {
    here.renew();
    let holds = |bound: i64| here.holds(&x.binary(Op::Ge, &Term::number(bound))).unwrap_or(false);
    let (mut low, mut high) = (Some(-MAX_BOUND).filter(|low| holds(*low))?, MAX_BOUND);
    while high - low > 1 {
        let middle = low.midpoint(high);
        *(if holds(middle) { &mut low } else { &mut high }) = middle;
    }
    Some(low)
}

/// The goal beneath an `if` for each value of those givens that have few, in at most `room` copies.
fn case_tree(here: &Rc<Context>, givens: &[Term], goal: &Term, room: i64) -> Term {
    let Some((given, others)) = givens.split_first() else { return goal.clone() };
    let ends = lower_bound(here, given).zip(lower_bound(here, &Term::op(Op::Neg, [given.clone()])));
    let Some((low, high)) = ends
        .map(|(low, high)| (low, -high))
        .filter(|(low, high)| (0..room.min(MAX_VALUES)).contains(&(high - low)))
    else {
        return case_tree(here, others, goal, room);
    };
    (low..=high).rev().fold(Term::truth(false), |rest, value| {
        let case = given.binary(Op::Eq, &Term::number(value));
        let within = case_tree(&here.with_fact(&case, true), others, goal, room / (high - low + 1));
        Term::op(Op::If, [case, within, rest])
    })
}

impl Rewriter<'_, '_> {
    /// Proves the whole part for each value of the integer givens that are bounded.
    pub(super) fn by_each_value(&mut self) -> bool {
        let (goal, Some(here)) = (self.at(&[]), self.here(&[])) else { return false };
        let tree = case_tree(&here, &whole_givens(self.shop.theory), &goal, MAX_CASES);
        tree != goal
            && self.all_or_nothing(|this| this.rewrite(&[], Rule::Guard, &tree) && this.each_case(&[], &goal))
    }

    fn each_case(&mut self, position: &[usize], goal: &Term) -> bool {
        if self.at(position) == *goal {
            return self.holds_by(position, Rule::Compute) || self.reason(position);
        }
        let branches = if self.at(position).as_op(Op::If).is_some() { 1..3 } else { 0..0 };
        branches.into_iter().all(|branch| self.each_case(&below(position, branch), goal))
            && self.holds_by(position, Rule::Decide)
    }
}
