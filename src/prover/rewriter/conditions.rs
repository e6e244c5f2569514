//! Freeing a sum or product of its condition: by taking a term out, putting one back or narrowing the range.

use super::{Depth, Rewriter, Status, below};
use crate::kernel::context::{Domain, bound_on};
use crate::kernel::rules::{Rule, quotient};
use crate::kernel::term::{FoldParts, Name, Op, Term};
use crate::prover::polynomial::linear_in;

/// A condition as `variable op bound`, through `not` and shifts.
pub(super) fn as_bound(variable: &Name, condition: &Term) -> Option<(Op, Term)> {
    if let Some([inner]) = condition.as_op(Op::Not) {
        let (op, bound) = as_bound(variable, inner)?;
        let all = [Op::Eq, Op::Ne, Op::Lt, Op::Le, Op::Gt, Op::Ge];
        return Some((all.into_iter().find(|other| other.signs() == op.signs().complement())?, bound));
    }
    let (op, a, b) = condition.as_comparison()?;
    bound_on(variable, condition).or_else(|| {
        let (rises, root) = linear_in(variable, &a.minus(b))?;
        let own = Term::var(variable);
        bound_on(variable, &if rises { own.binary(op, &root) } else { root.binary(op, &own) })
    })
}

pub(super) fn shifted(term: &Term, by: i64) -> Term {
    let sum = term.binary(Op::Add, &Term::number(by));
    quotient(&sum).map_or(sum, |value| value.to_term())
}

/// Each conjunct of the condition that reads `variable op bound`, last first, and the others without it.
fn bounds(fold: FoldParts) -> Vec<(Op, Term, Term)> {
    let conditions = fold.condition.operands(Op::And);
    let bound_at = |at: usize| {
        let (op, bound) = as_bound(fold.variable, &conditions[at])?;
        Some((op, bound, Term::join(Op::And, [&conditions[..at], &conditions[at + 1..]].concat())))
    };
    (0..conditions.len()).rev().filter_map(bound_at).collect()
}

impl Rewriter<'_, '_> {
    /// Whether the sum at `position` has a term at `point`.
    pub(super) fn membership(&self, position: &[usize], sum: FoldParts, point: &Term) -> Option<Status> {
        let here = self.here(position)?;
        let mut conditions = match here.domain(sum.domain).ok()? {
            Domain::Range(range) if here.is_whole(point).ok()? => {
                vec![range.children()[0].binary(Op::Le, point), point.binary(Op::Le, &range.children()[1])]
            }
            _ => vec![point.binary(Op::In, sum.domain)],
        };
        conditions.extend(
            here.substitute(sum.condition, &[(sum.variable.clone(), point.clone())]).operands(Op::And),
        );
        self.status(position, &conditions)
    }

    pub(super) fn drop_condition(&mut self, position: &[usize], sum: FoldParts) {
        if self.rewrite(position, Rule::Restrict, &Term::number(0)) {
            return;
        }
        let first = bounds(sum).into_iter().min_by_key(|(op, ..)| (*op != Op::Eq, *op == Op::Ne));
        let Some((op, bound, others)) = first.filter(|(_, bound, _)| self.uses(bound).is_constant()) else {
            // What is left says nothing about where in the range the index is.
            if self.depth == Depth::Whole && self.apply(position, Rule::Indicator) {
                let body = below(position, 2);
                self.conditional(&body);
                if self.at(&body).as_op(Op::If).is_some_and(|parts| parts[1] != Term::number(1)) {
                    self.apply(&body, Rule::Indicator);
                }
                self.sum(position);
            }
            return;
        };
        let wider = FoldParts { condition: &others, ..sum };
        let changed = match op {
            Op::Eq | Op::Ne => match self.membership(position, wider, &bound) {
                Some(Status::Open(condition)) => self.split_cases(position, &condition),
                Some(Status::Hold) if op == Op::Eq => self.all_or_nothing(|this| {
                    this.apply(position, Rule::Split(bound))
                        && this.rewrite(&below(position, 1), Rule::Restrict, &Term::number(0))
                }),
                Some(Status::Hold) => self.restore_term(position, wider, &bound),
                _ => op == Op::Ne && self.rewrite(position, Rule::Restrict, &wider.to_term()),
            },
            _ => self.narrow_range(position, wider, op, &bound),
        };
        if changed {
            self.normalise(position);
        }
    }

    /// The sum without the term at `point` becomes the `whole` sum, less that term.
    fn restore_term(&mut self, position: &[usize], whole: FoldParts, point: &Term) -> bool {
        let Some(here) = self.here(position) else { return false };
        let exception = Term::var(whole.variable).binary(Op::Ne, point);
        let rest = whole.with(
            Term::join(Op::And, [whole.condition.operands(Op::And), vec![exception]].concat()),
            whole.body.clone(),
        );
        let missing = here.substitute(whole.body, &[(whole.variable.clone(), point.clone())]);
        self.all_or_nothing(|this| {
            this.rewrite(position, Rule::Restrict, &rest)
                && this.rewrite(position, Rule::Algebra, &missing.binary(Op::Add, &rest).minus(&missing))
                && this.rewrite_back(&below(position, 0), Rule::Split(point.clone()), &whole.to_term())
        })
    }

    /// Moves a condition that bounds the variable into the range.
    pub(super) fn narrow_by_condition(&mut self, position: &[usize], fold: FoldParts) -> bool {
        let last = bounds(fold).into_iter().find(|(op, ..)| !matches!(op, Op::Eq | Op::Ne));
        last.is_some_and(|(op, bound, others)| {
            self.narrow_range(position, FoldParts { condition: &others, ..fold }, op, &bound)
        })
    }

    /// Moves the condition `variable op bound` into the range of the sum `wider`.
    fn narrow_range(&mut self, position: &[usize], wider: FoldParts, op: Op, bound: &Term) -> bool {
        let Some(Ok(Domain::Range(range))) = self.here(position).map(|here| here.domain(wider.domain)) else {
            return false;
        };
        let mut ends = range.children().to_vec();
        let end = usize::from(matches!(op, Op::Lt | Op::Le));
        let new = shifted(bound, i64::from(op == Op::Gt) - i64::from(op == Op::Lt));
        match self.status(position, &[new.binary(if end == 1 { Op::Le } else { Op::Ge }, &ends[end])]) {
            Some(Status::Open(condition)) => return self.split_cases(position, &condition),
            Some(Status::Hold) => ends[end] = new,
            _ => {}
        }
        let domain = Term::op(Op::Range, ends);
        self.rewrite(position, Rule::Restrict, &FoldParts { domain: &domain, ..wider }.to_term())
    }
}
