//! A `Verified` as one Lean file: the library, the definitions, and a theorem for each statement.

mod concrete;
mod file;
mod findings;
mod general;
mod text;

use std::sync::Arc;

use indexmap::IndexMap;

use crate::kernel::example::Refutation;
use crate::kernel::statement::Declaration;
use crate::kernel::term::{Op, Term};
use crate::kernel::theory::Theory;
use crate::kernel::verified::{Evidence, Step, Verified};
use crate::text::counted;
use concrete::Concrete;
pub use file::{Export, LIBRARY, Source, Theorem};
use file::{Part, Section};
pub use findings::{Finding, Findings, summarise};
use general::General;
use text::{comment, list, quoted};

/// The error says what the export does not cover.
type Exported<T> = Result<T, String>;

fn beyond<T>(what: impl Into<String>) -> Exported<T> {
    Err(format!("the export does not cover {}", what.into()))
}

/// The steps that are put to Lean: those that were written, and are proved or refuted.
pub fn is_asked(step: &Step) -> bool {
    !step.derived && !matches!(step.evidence, Evidence::None(_))
}

/// The steps that are about one theory, with their positions.
struct Group<'v> {
    theory: Arc<Theory>,
    steps: Vec<(usize, &'v Step)>,
}

pub fn export(verified: &Verified) -> Export {
    let heading = verified.frame().preamble().title.as_deref().map(comment).unwrap_or_default();
    let mut export = Export { heading, ..Export::default() };
    let mut groups = IndexMap::<usize, Group>::new();
    for (position, step) in verified.steps().iter().enumerate().filter(|(_, step)| is_asked(step)) {
        match theory_of(verified, step) {
            Ok(theory) => {
                let group =
                    groups.entry(Arc::as_ptr(&theory).addr()).or_insert(Group { theory, steps: vec![] });
                group.steps.push((position, step));
            }
            Err(error) => export.omit(position, step, error.to_string()),
        }
    }
    for group in groups.values() {
        let left = add_concrete(&mut export, group);
        add_general(&mut export, verified, &group.theory, left);
    }
    if export.parts.contains(&Part::Mdps) {
        export.shared = offered(verified);
    }
    export
}

/// A refutation is about the values of its counterexample.
fn theory_of(verified: &Verified, step: &Step) -> crate::kernel::error::Result<Arc<Theory>> {
    let theory = verified.frame().theory(step.instance.as_deref(), &step.at)?;
    match &step.evidence {
        Evidence::Refutation(refutation) => theory.under(&refutation.example().setting),
        _ => Ok(theory),
    }
}

/// Gives back the steps that cannot be evaluated, each with the reason.
fn add_concrete(export: &mut Export, group: &Group) -> Vec<(usize, String)> {
    let mut concrete = Concrete::new(&group.theory);
    let (mut theorems, mut left) = (vec![], vec![]);
    for &(position, step) in &group.steps {
        let conditions = match &step.evidence {
            Evidence::Refutation(refutation) => refuted(&mut concrete, group, step, refutation),
            _ => step
                .statement
                .parts
                .iter()
                .map(|part| Ok((true, concrete.part(&step.statement, part)?)))
                .collect(),
        };
        match conditions {
            Ok(conditions) => theorems.push(by_evaluation(position, step, &conditions)),
            Err(reason) => left.push((position, reason)),
        }
    }
    if !theorems.is_empty() {
        export.parts.extend(&concrete.parts);
        export.sections.push(Section { opening: format!("open Term\n{}", concrete.declarations), theorems });
    }
    left
}

fn add_general(export: &mut Export, verified: &Verified, theory: &Theory, steps: Vec<(usize, String)>) {
    if steps.is_empty() {
        return;
    }
    let mut general = General::new(verified, theory);
    let mut theorems = vec![];
    for (position, unevaluated) in steps {
        let step = &verified.steps()[position];
        let has_unknowns = step.statement.parts.iter().any(|part| theory.uses(part).unknowns);
        match general.as_mut().map_err(|reason| reason.clone()).and_then(|general| general.theorem(step)) {
            Ok(text) => {
                theorems.push(Theorem { step: position, name: theorem_name(step), text, opposite: None })
            }
            Err(reason) => export.omit(position, step, if has_unknowns { reason } else { unevaluated }),
        }
    }
    if let (Ok(general), false) = (general, theorems.is_empty()) {
        export.parts.extend([Part::Reals, Part::General]);
        export.sections.push(Section { opening: general.opening(), theorems });
    }
}

/// The values of the counterexample are of the givens' types and meet the hypotheses, and the part fails.
fn refuted(
    concrete: &mut Concrete,
    group: &Group,
    step: &Step,
    refutation: &Refutation,
) -> Exported<Vec<(bool, String)>> {
    let mut conditions = vec![];
    if !refutation.example().setting.is_empty() {
        let typed = refutation.theory().declarations().iter().filter_map(|declaration| match declaration {
            Declaration::Given { name, ranges_over } => {
                Some(group.theory.being_of_kind(&Term::call(name.clone(), vec![]), ranges_over, &mut vec![]))
            }
            _ => None,
        });
        let hypotheses = typed.chain(group.theory.assumptions().iter().cloned()).collect();
        conditions.push((true, concrete.term(&Term::join(Op::And, hypotheses))?));
    }
    conditions.push((false, concrete.part(&step.statement, &step.statement.parts[refutation.part()])?));
    Ok(conditions)
}

/// Each condition holds or fails, as its flag says. The opposite is that one of them does the other.
fn by_evaluation(position: usize, step: &Step, conditions: &[(bool, String)]) -> Theorem {
    let stated = |flipped: bool, connective: &str| {
        let word = |holds: bool| if holds != flipped { "Holds" } else { "Fails" };
        let conditions = conditions.iter().map(|(holds, text)| format!("{} {text}", word(*holds)));
        let statement = Vec::from_iter(conditions).join(&format!("\n    {connective} "));
        format!("theorem {} :\n    {statement} := by\n  decide +kernel\n", theorem_name(step))
    };
    Theorem {
        step: position,
        name: theorem_name(step),
        text: remark(step) + &stated(false, "∧"),
        opposite: Some(stated(true, "∨")),
    }
}

fn described(step: &Step) -> String {
    let instance = step.instance.as_ref().map(|instance| format!(" in {instance}"));
    format!("{} {}{}", super::kind_word(step.kind), step.label, instance.unwrap_or_default())
}

/// The space in it keeps it apart from the names of definitions.
fn theorem_name(step: &Step) -> String {
    quoted(&described(step))
}

/// The statement as the certificate has it.
fn remark(step: &Step) -> String {
    let at = step.at.iter().map(|(name, value)| format!(", at {name} = {value}"));
    let parts = Term::join(Op::And, step.statement.parts.clone());
    comment(&format!("{parts}{}", String::from_iter(at)))
}

/// The certificate's solutions of Bellman equations, which Lean checks before it uses one.
fn offered(verified: &Verified) -> String {
    let solutions = Vec::from_iter(verified.solutions().into_values().flatten());
    let rows = solutions.iter().map(|values| {
        let numerators = values.numerators.iter().map(|numerator| numerator.value().to_term().to_string());
        format!(
            "\n  {}.map (mkRat · {})",
            list(&Vec::from_iter(numerators)),
            values.denominator.value().to_term()
        )
    });
    let remark = comment(&format!("{} of Bellman's equations", counted(solutions.len(), "guessed solution")));
    format!("{remark}def offered : List (List Rat) := {}\n", list(&Vec::from_iter(rows)))
}
