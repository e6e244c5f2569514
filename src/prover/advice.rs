//! What is said of a statement that is neither proved nor refuted.

use super::examples::{Unrefuted, needed_names};
use super::polynomial::atoms;
use super::workshop::whole_givens;
use crate::kernel::error::brief;
use crate::kernel::statement::Statement;
use crate::kernel::term::{Op, Term};
use crate::kernel::theory::Theory;

/// The instances in which the part holds.
pub fn instances(theory: &Theory, statement: &Statement, unrefuted: &Unrefuted) -> Option<String> {
    let needed = needed_names(theory, statement);
    let bindings = unrefuted.passed.first()?.bindings.iter().filter(|(name, _)| needed.contains(name));
    let first = Vec::from_iter(bindings.map(|(name, value)| format!("{name} = {}", brief(value)))).join(", ");
    Some(match unrefuted.passed.len() {
        1 => format!("it holds at {first}, which proves nothing"),
        count => {
            format!("it holds in the {count} instances tried, which proves nothing; the first is {first}")
        }
    })
}

/// A step that might help with the goal that is left.
pub fn suggestion(theory: &Theory, goal: &Term) -> String {
    let sides = goal.as_comparison().map_or(vec![], |(_, a, b)| vec![a, b]);
    let mut parts = sides.iter().flat_map(|side| atoms(side)).map(|(_, atom)| atom);
    let is_unreduced = |part: &&Term| {
        theory.uses(part).expectations
            || theory.definition(part).is_some_and(|definition| definition.recursive)
            || part.as_fold().is_some_and(|fold| fold.domain.as_op(Op::Range).is_some())
    };
    let step = match parts.find(is_unreduced) {
        Some(part) => format!("try a step that gives {} a closed form", brief(part)),
        None if goal.as_op(Op::Eq).is_none() && !sides.is_empty() => {
            "try a step that writes the difference of the sides with squares, `Var` or `kl`, and name it after `by`".into()
        }
        None => "try a step between the two sides, or one for each case".into(),
    };
    let count = whole_givens(theory).into_iter().find(|given| goal.contains(given));
    match count.filter(|_| !theory.uses(goal).abstractions) {
        Some(count) => format!("{step}, or add a bound such as `where {count} <= 8` to go case by case"),
        None => step,
    }
}
