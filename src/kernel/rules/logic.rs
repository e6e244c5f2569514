//! `cases`, `branch`, `guard`, `induction`, `each`, `indicator` and `decide`: conditions.

use super::{Here, only, show};
use crate::kernel::context::Shape;
use crate::kernel::error::{ProofFault, Result, brief, require, unshown};
use crate::kernel::term::{Fold, FoldParts, Head, Op, Term};

/// `x` becomes `if c then x else x`, so that each copy can be rewritten knowing c or its negation.
pub fn cases(_: Here, before: &Term, after: &Term) -> Result<()> {
    let parts = only(after.as_op(Op::If), "a result of the form if c then x else x")?;
    require(parts[1] == *before && parts[2] == *before, ProofFault::NotEqual)
}

/// An `if` becomes the branch that is certainly taken, or its branches' common value.
pub fn branch(here: Here, before: &Term) -> Result<Term> {
    let [condition, yes, no] = only(before.as_op(Op::If), "an if")? else { return only(None, "an if") };
    if yes == no || here.holds_as(condition, true)? {
        return Ok(yes.clone());
    }
    if here.holds_as(condition, false)? {
        Ok(no.clone())
    } else {
        unshown(format!("whether {}", brief(condition)))
    }
}

/// A condition becomes `if`s that each end in it or in `false`, so it need be defined only beneath them.
pub fn guard(_: Here, before: &Term, after: &Term) -> Result<()> {
    fn implies(term: &Term, goal: &Term) -> bool {
        term == goal
            || *term == Term::truth(false)
            || term.as_op(Op::If).is_some_and(|parts| parts[1..].iter().all(|branch| implies(branch, goal)))
    }
    only(implies(after, before).then_some(()), "a result whose every branch is the part or false")
}

/// An `all` over a range need hold only where it does at every smaller index.
pub fn induction(before: &Term) -> Result<Term> {
    let what = "an all over a range, without a condition";
    let all = only(before.as_fold().filter(|all| all.fold == Fold::All && all.condition.is_true()), what)?;
    let low = &only(all.domain.as_op(Op::Range), what)?[0];
    let range = low.binary(Op::Range, &Term::var(all.variable).minus(&Term::number(1)));
    // The inner `all` binds the name again, but not in its own range.
    Ok(all.with(FoldParts { domain: &range, ..all }.with_body(all.body.clone()), all.body.clone()))
}

/// A bound on a max or min, or that a sum of nonnegative numbers is 0, becomes a condition on the terms.
pub fn each(here: Here, before: &Term) -> Result<Term> {
    let what = "a max or min of numbers that is bounded by a number, or a sum of numbers that is 0";
    let (op, left, bound) = only(before.as_comparison(), what)?;
    let (parts, inside) = (only(left.as_fold(), what)?, here.child(left, 2)?);
    only((inside.shape(parts.body)?.is_number() && here.shape(bound)?.is_number()).then_some(()), what)?;
    let fold = match (parts.fold, op) {
        (Fold::Max, Op::Le | Op::Lt) | (Fold::Min, Op::Ge | Op::Gt) => Fold::All,
        (Fold::Max, Op::Ge | Op::Gt) | (Fold::Min, Op::Le | Op::Lt) => Fold::Any,
        (Fold::Sum, Op::Eq) if *bound == Term::number(0) => {
            show(&inside, &parts.body.binary(Op::Ge, bound)).map(|()| Fold::All)?
        }
        _ => return only(None, what),
    };
    Ok(FoldParts { fold, ..parts }.with_body(parts.body.binary(op, bound)))
}

/// An `if`, or the last condition of a sum, becomes a factor that is 1 or 0.
pub fn indicator(before: &Term) -> Result<Term> {
    let (one, zero) = (Term::number(1), Term::number(0));
    if let Some(sum) = before.as_sum() {
        let mut conditions = sum.condition.operands(Op::And);
        let last = only(conditions.pop(), "a sum with a condition")?;
        return Ok(
            sum.with(Term::join(Op::And, conditions), Term::op(Op::If, [last, sum.body.clone(), zero]))
        );
    }
    let what = "an if or a sum with a condition";
    let [condition, yes, no] = only(before.as_op(Op::If), what)? else { return only(None, what) };
    let of = |condition: &Term| Term::op(Op::If, [condition.clone(), one.clone(), zero.clone()]);
    if *before != of(condition) {
        let otherwise = one.minus(&of(condition)).binary(Op::Mul, no);
        return Ok(of(condition).binary(Op::Mul, yes).binary(Op::Add, &otherwise));
    }
    let unless = |condition: &Term| one.minus(&of(condition));
    let product =
        |body: Term| condition.as_fold().map(|parts| FoldParts { fold: Fold::Prod, ..parts }.with_body(body));
    let result = match (condition.head(), condition.children()) {
        (Head::Op(Op::Not), [inner]) => Some(unless(inner)),
        (Head::Op(Op::And), parts) => Some(Term::op(Op::Mul, Vec::from_iter(parts.iter().map(of)))),
        (Head::Op(Op::Or), parts) => {
            Some(one.minus(&Term::op(Op::Mul, Vec::from_iter(parts.iter().map(unless)))))
        }
        (Head::Fold(Fold::All, _), [.., body]) => product(of(body)),
        (Head::Fold(Fold::Any, _), [.., body]) => product(unless(body)).map(|none| one.minus(&none)),
        _ => None,
    };
    only(result, "the indicator of not, and, or, all or any")
}

/// A condition becomes `true` or `false`, or a term one that is equal to it, by the procedure that
/// shows side conditions.
pub fn decide(here: Here, before: &Term, after: &Term) -> Result<()> {
    let Head::Truth(truth) = *after.head() else { return show(here, &before.binary(Op::Eq, after)) };
    only(here.shape(before).ok().filter(|shape| *shape == Shape::Truth), "a condition")?;
    if here.holds_as(before, truth)? { Ok(()) } else { unshown(format!("that {} is {truth}", brief(before))) }
}
