//! The rules. Each takes a subterm that is defined in its context, and gives one that is equal to
//! it provided that it is defined too. The chain checks both.

mod algebra;
mod cite;
mod compute;
mod derive;
mod draws;
mod linear;
mod logic;
mod powers;
mod sums;
mod unfold;

use std::rc::Rc;
use std::sync::Arc;

use super::chain::Theorem;
use super::context::Context;
use super::error::{ProofFault, Result, brief, require, unshown};
use super::term::Term;
pub use algebra::quotient;
pub use draws::may_share_draws;

/// A rule with its witnesses.
#[derive(Clone, Debug)]
pub enum Rule {
    Unfold,
    Entry,
    /// A part of a proved statement, with a value for each of its variables.
    Cite(Arc<Theorem>, usize, Vec<Term>),
    /// A condition that holds here, and then the members or keys at which it is used.
    Assumption(Vec<Term>),
    Algebra,
    Power,
    Monotone,
    Linear,
    Swap,
    /// At a point of the domain.
    Split(Term),
    /// By a condition on the sum's variable.
    Partition(Term),
    Restrict,
    Count,
    /// The partial sums, as a term in the sum's variable.
    Telescope(Term),
    Independent,
    /// One draw.
    Expand(Term),
    Total,
    Derive,
    Cases,
    Branch,
    Indicator,
    Each,
    Guard,
    Induction,
    Decide,
    Compute,
    Enumerate,
}

type Here<'a, 't> = &'a Rc<Context<'t>>;

impl Rule {
    pub fn name(&self) -> &'static str {
        match self {
            Rule::Unfold => "unfold",
            Rule::Entry => "entry",
            Rule::Cite(..) => "cite",
            Rule::Assumption(_) => "assumption",
            Rule::Algebra => "algebra",
            Rule::Power => "power",
            Rule::Monotone => "monotone",
            Rule::Linear => "linear",
            Rule::Swap => "swap",
            Rule::Split(_) => "split",
            Rule::Partition(_) => "partition",
            Rule::Restrict => "restrict",
            Rule::Count => "count",
            Rule::Telescope(_) => "telescope",
            Rule::Independent => "independent",
            Rule::Expand(_) => "expand",
            Rule::Total => "total",
            Rule::Derive => "derive",
            Rule::Cases => "cases",
            Rule::Branch => "branch",
            Rule::Indicator => "indicator",
            Rule::Each => "each",
            Rule::Guard => "guard",
            Rule::Induction => "induction",
            Rule::Decide => "decide",
            Rule::Compute => "compute",
            Rule::Enumerate => "enumerate",
        }
    }

    /// Any rule but `cite`, if it takes exactly these witnesses.
    pub fn named(name: &str, witnesses: &[Term]) -> Option<Rule> {
        use Rule::*;
        let rules = match witnesses {
            [_, ..] if name == "assumption" => vec![Assumption(witnesses.to_vec())],
            [] => vec![
                Unfold,
                Entry,
                Algebra,
                Power,
                Monotone,
                Each,
                Guard,
                Induction,
                Linear,
                Swap,
                Restrict,
                Count,
                Independent,
                Total,
                Derive,
                Cases,
                Branch,
                Indicator,
                Decide,
                Compute,
                Enumerate,
            ],
            [witness] => [Split, Partition, Telescope, Expand].map(|rule| rule(witness.clone())).into(),
            _ => vec![],
        };
        rules.into_iter().find(|rule| rule.name() == name)
    }

    pub fn witnesses(&self) -> &[Term] {
        match self {
            Rule::Cite(_, _, values) | Rule::Assumption(values) => values,
            Rule::Split(term) | Rule::Partition(term) | Rule::Telescope(term) | Rule::Expand(term) => {
                std::slice::from_ref(term)
            }
            _ => &[],
        }
    }

    /// Whether both sides are the very same value, down to its shape and the order of its keys.
    pub(super) fn is_identity(&self) -> bool {
        matches!(self, Rule::Unfold | Rule::Cases | Rule::Branch)
    }

    /// Whether the rule is true of labels and tuples too. Arithmetic is not: an empty sum of tuples is 0.
    pub(super) fn applies_to_items(&self) -> bool {
        matches!(self, Rule::Entry | Rule::Cite(..) | Rule::Assumption(_) | Rule::Decide | Rule::Compute)
    }

    /// Whether the rule may rest on where the params are, and so says nothing about derivatives.
    pub(super) fn is_pointwise(&self) -> bool {
        matches!(
            self,
            Rule::Cite(..)
                | Rule::Assumption(_)
                | Rule::Monotone
                | Rule::Each
                | Rule::Decide
                | Rule::Compute
                | Rule::Enumerate
        )
    }

    /// The result of the rule on `before`. The rules that only check a result are given it.
    pub(super) fn apply(&self, here: Here, before: &Term, proposed: Option<&Term>) -> Result<Term> {
        let checked = |check: fn(Here, &Term, &Term) -> Result<()>| {
            let after = proposed.ok_or(ProofFault::NotApplicable("a link that states its result"))?;
            check(here, before, after).map(|()| after.clone())
        };
        let after = match self {
            Rule::Unfold => unfold::unfold(here, before),
            Rule::Entry => unfold::entry(here, before),
            Rule::Cite(theorem, part, values) => cite::cite(here, before, theorem, *part, values),
            Rule::Assumption(witnesses) => cite::assumption(here, before, witnesses),
            Rule::Algebra => checked(algebra::algebra),
            Rule::Power => checked(powers::power),
            Rule::Monotone => checked(powers::monotone),
            Rule::Linear => linear::linear(here, before),
            Rule::Swap => linear::swap(here, before),
            Rule::Split(point) => sums::split(here, before, point),
            Rule::Partition(condition) => sums::partition(before, condition),
            Rule::Restrict => checked(sums::restrict),
            Rule::Count => sums::count(here, before),
            Rule::Telescope(partial) => sums::telescope(here, before, partial),
            Rule::Independent => checked(draws::independent),
            Rule::Expand(draw) => draws::expand(here, before, draw),
            Rule::Total => sums::total(here, before),
            Rule::Derive => derive::derive(here, before),
            Rule::Cases => checked(logic::cases),
            Rule::Branch => logic::branch(here, before),
            Rule::Indicator => logic::indicator(before),
            Rule::Each => logic::each(here, before),
            Rule::Guard => checked(logic::guard),
            Rule::Induction => logic::induction(before),
            Rule::Decide => checked(logic::decide),
            Rule::Compute => checked(compute::compute),
            Rule::Enumerate => compute::enumerate(here, before),
        }?;
        match proposed {
            Some(proposed) if *proposed == after => Ok(proposed.clone()),
            Some(_) => Err(ProofFault::OtherAfter(brief(&after)).into()),
            None => Ok(here.substitute(&after, &[])),
        }
    }
}

fn only<T>(found: Option<T>, what: &'static str) -> Result<T> {
    Ok(found.ok_or(ProofFault::NotApplicable(what))?)
}

/// Shows that a side condition is defined and true.
fn show(here: Here, condition: &Term) -> Result<()> {
    let condition = here.substitute(condition, &[]);
    here.shape(&condition)?;
    if here.holds(&condition)? { Ok(()) } else { unshown(brief(&condition)) }
}

/// Checks a witness that will be written in beneath `E` and `grad`.
fn check_constant(here: Here, witness: &Term) -> Result<()> {
    here.theory.check_scope(witness, &here.variables())?;
    require(here.theory.uses(witness).is_constant(), ProofFault::Capture)
}
