//! Counterexamples: where a statement is false or undefined, and what to do about it.

use serde::Serialize;

use super::spelling::Spelling;
use super::values::{Reported, abridged, as_object};
use super::{declarations, joined};
use crate::kernel::error::{Error, Fault, Gap};
use crate::kernel::eval::Drawn;
use crate::kernel::example::{Example, Failure};
use crate::kernel::term::{Head, Op, Term};
use crate::kernel::theory::Theory;
use crate::kernel::value::Value;
use crate::kernel::verified::{Evidence, Step, Verified};

/// How many of the calls that lead to an undefined term are named.
const MOST_CALLS: usize = 3;
/// How many runs of like draws may be interleaved.
const MOST_OPEN_RUNS: usize = 64;

/// An example as text.
#[derive(Debug, Serialize)]
pub struct Point {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    declarations: Vec<String>,
    /// Of givens and params, then of the statement's variables.
    #[serde(serialize_with = "as_object")]
    values: Vec<(String, String)>,
    #[serde(serialize_with = "as_object")]
    outcome: Vec<(String, String)>,
}

#[derive(Debug, Serialize)]
pub struct Counterexample {
    /// The conjunct that fails.
    pub part: String,
    #[serde(flatten)]
    pub point: Point,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sides: Option<[Reported; 2]>,
    #[serde(flatten)]
    pub undefined: Option<Undefined>,
}

#[derive(Debug, Serialize)]
pub struct Undefined {
    pub cause: String,
    /// The term at fault, then the calls that led to it.
    pub trail: Vec<String>,
    /// The outcome within an `E` at which it arises. Like draws in a row are given as a range.
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "as_object")]
    pub draws: Vec<(String, String)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

impl Point {
    pub fn of(spelling: &Spelling, example: &Example) -> Point {
        let spelling = spelling.under(&example.setting);
        let values = example.setting.bindings.iter().chain(&example.variables);
        let sides = example.outcome.iter().filter_map(Term::as_comparison);
        Point {
            declarations: example
                .setting
                .declarations
                .iter()
                .map(|one| declarations::text(&spelling, one))
                .collect(),
            values: values.map(|(name, value)| (name.to_string(), spelling.side(value))).collect(),
            outcome: sides.map(|(_, draw, value)| (spelling.side(draw), spelling.side(value))).collect(),
        }
    }

    pub fn lines(&self) -> Vec<String> {
        let equation = |(name, value): &(String, String)| format!("{name} = {value}");
        let mut lines = self.declarations.clone();
        lines.extend(self.values.iter().map(equation));
        if !self.outcome.is_empty() {
            lines.push(format!("the outcome {}", joined(self.outcome.iter().map(equation), ", ")));
        }
        lines
    }
}

impl Counterexample {
    pub fn of(spelling: &Spelling, verified: &Verified, step: &Step) -> Option<Counterexample> {
        let Evidence::Refutation(refutation) = &step.evidence else { return None };
        let theory = &verified.frame().theory(step.instance.as_deref(), &step.at).ok()?;
        let point = Point::of(spelling, refutation.example());
        let part = spelling.operand(&step.statement.parts[refutation.part()]);
        let spelling = &spelling.under(&refutation.example().setting);
        let (sides, undefined) = match refutation.failure() {
            Failure::False(sides) => (sides.as_ref(), None),
            Failure::Undefined(error) => (None, Some(Undefined::of(spelling, theory, error))),
        };
        let sides = sides.map(|sides| sides.each_ref().map(|side| Reported::of_value(spelling, side)));
        Some(Counterexample { part, point, sides, undefined })
    }
}

impl Undefined {
    fn of(spelling: &Spelling, theory: &Theory, error: &Error) -> Undefined {
        Undefined {
            cause: error.to_string(),
            trail: error.trail().iter().take(1 + MOST_CALLS).map(|term| spelling.term(term)).collect(),
            draws: in_runs(spelling, error.outcome()),
            hint: guard(spelling, theory, error),
        }
    }
}

/// Draws and their values, with `Y[1..64]` for those that come out alike along one index.
fn in_runs(spelling: &Spelling, outcome: &[Drawn]) -> Vec<(String, String)> {
    let follows =
        |a: &Value, b: &Value| a.as_rational().zip(b.as_rational()).is_some_and(|(a, b)| (b - a).is_one());
    let differing = |a: &Drawn, b: &Drawn| {
        Vec::from_iter((0..a.indices.len()).filter(|&at| a.indices[at] != b.indices[at]))
    };
    let mut runs: Vec<[&Drawn; 2]> = vec![];
    for next in outcome {
        let run = runs.iter_mut().rev().take(MOST_OPEN_RUNS).find(|[first, last]| {
            (&last.name, &last.value) == (&next.name, &next.value)
                && matches!(differing(first, next)[..], [at] if follows(&last.indices[at], &next.indices[at]))
                && differing(last, next).len() == 1
        });
        match run {
            Some(run) => run[1] = next,
            None => runs.push([next; 2]),
        }
    }
    let index = |(low, high): (&Value, &Value)| {
        if low == high { low.to_term() } else { low.to_term().binary(Op::Range, &high.to_term()) }
    };
    Vec::from_iter(runs.into_iter().map(|[first, last]| {
        let draw =
            Term::call(first.name.clone(), first.indices.iter().zip(&last.indices).map(index).collect());
        (spelling.side(&draw), spelling.side(&first.value.to_term()))
    }))
}

/// What to write so that the term has a value.
fn guard(spelling: &Spelling, theory: &Theory, error: &Error) -> Option<String> {
    let Fault::Undefined(gap) = error.fault() else { return None };
    let (term, calls) = error.trail().split_first()?;
    let conditioning = |call: &&Term| match call.head() {
        Head::Call(name) => name.ends_with("_given") && theory.definition(call).is_some(),
        _ => false,
    };
    // The only division in the body of such a definition is by the probability of its event.
    if let Some([.., event]) = calls.first().filter(conditioning).map(Term::children)
        && *gap == Gap::DivisionByZero
        && term.children().last().is_some_and(|divisor| divisor.is_call_of("Pr"))
    {
        let event = abridged(&spelling.term(event));
        return Some(format!("the event `{event}` has probability 0; condition on one that can happen"));
    }
    let needs = |operand: &Term, [good, bad]: [Op; 2]| {
        let [good, bad] =
            [good, bad].map(|op| abridged(&spelling.term(&operand.binary(op, &Term::number(0)))));
        let branch = format!("guard it, as in `if {bad} then 0 else ...`");
        let uses = theory.uses(operand);
        let is_open = uses.unknowns && !uses.draws && operand.free_variables().is_empty();
        if is_open { format!("add the hypothesis `where {good}`, or {branch}") } else { branch }
    };
    Some(match (gap, term.head(), term.children()) {
        (Gap::DivisionByZero, Head::Op(Op::Div), [_, x])
        | (Gap::DivisionByZero, Head::Op(Op::Pow), [x, _]) => needs(x, [Op::Ne, Op::Eq]),
        (Gap::LogOfNonpositive, Head::Op(Op::Log), [x]) => needs(x, [Op::Gt, Op::Le]),
        (Gap::RootOfNegative, Head::Op(Op::Sqrt | Op::Pow), [x, ..]) => needs(x, [Op::Ge, Op::Lt]),
        (Gap::Empty, ..) => "add a hypothesis that leaves it an entry, or guard it with `if`".into(),
        (Gap::OutOfRange, ..) => "keep the index or key in range with `where`, or guard it with `if`".into(),
        (Gap::NotWhole, ..) => "declare the number as `int`, or apply `floor` to it".into(),
        (Gap::Diverges, ..) => {
            "keep its ratio strictly between -1 and 1 with `where`, or state `diverges(..)`".into()
        }
        (Gap::Kink, ..) => {
            "move the param off the kink, or write the slope that you mean with `if` and `detach`".into()
        }
        _ => return None,
    })
}
