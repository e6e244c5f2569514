//! What a `Verified` says, for people and for programs. It reads only the terms that the kernel checked.

mod answers;
mod decimal;
mod declarations;
#[cfg(feature = "prover")]
mod document;
pub mod failures;
#[cfg(feature = "prover")]
mod format;
pub mod lean;
pub mod page;
pub mod results;
pub mod spelling;
mod steps;
pub mod text;
pub mod values;
mod working;

#[cfg(feature = "prover")]
pub use format::{Format, style, whole};

use std::ptr;

use indexmap::IndexSet;

use crate::kernel::rules::Rule;
use crate::kernel::statement::Kind;
use crate::kernel::verified::{Step, Verdict, Verified};

/// The name of the instance that the prover adds when the source has none.
pub const EXAMPLE: &str = "example";

/// The steps that are reported one by one: all but those that only hold again in the prover's example.
pub fn reported(verified: &Verified) -> impl Iterator<Item = &Step> {
    let is_in_example = |step: &Step| step.instance.as_deref() == Some(EXAMPLE);
    let is_written = verified.steps().iter().any(|step| is_in_example(step) && !step.derived);
    let only_repeats = move |step: &Step| is_in_example(step) && !is_written && holds(step);
    verified.steps().iter().filter(move |step| !only_repeats(step))
}

/// The steps that a step cites, in their order.
fn cited<'v>(verified: &'v Verified, step: &Step) -> Vec<&'v Step> {
    let mut cited = Vec::from_iter(step.links().into_iter().filter_map(|link| match &link.rule {
        Rule::Cite(theorem, ..) => verified.step_of(theorem),
        _ => None,
    }));
    cited.sort_by_key(|step| ptr::from_ref(*step));
    cited.dedup_by_key(|step| ptr::from_ref(*step));
    cited
}

/// The rules that a step uses, but for `cite`, in order of first use.
fn rule_names(step: &Step) -> Vec<&'static str> {
    let rules =
        step.links().into_iter().map(|link| &link.rule).filter(|rule| !matches!(rule, Rule::Cite(..)));
    IndexSet::<_>::from_iter(rules.map(Rule::name)).into_iter().collect()
}

fn holds(step: &Step) -> bool {
    step.verdict() == Verdict::Proved && step.is_ok()
}

pub fn kind_word(kind: Kind) -> &'static str {
    match kind {
        Kind::Fact => "fact",
        Kind::Step => "step",
        Kind::Claim => "claim",
        Kind::Find => "find",
        Kind::Compare => "compare",
        Kind::Refute => "refute",
    }
}

pub fn verdict_word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Proved => "proved",
        Verdict::Refuted => "refuted",
        Verdict::Undefined => "undefined",
        Verdict::Undecided => "undecided",
    }
}

fn joined(items: impl IntoIterator<Item = String>, separator: &str) -> String {
    Vec::from_iter(items).join(separator)
}
