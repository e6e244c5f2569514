//! `verify --source`: that a certificate is about exactly the statements of a file.

use std::collections::HashMap;
use std::path::Path;

use super::inputs::name_of;
use super::report::{Report, Usable};
use super::source::{Settings, Source, goals};
use super::verify;
use crate::kernel::answer::Answer;
use crate::kernel::certificate::Rejection;
use crate::kernel::error::ProofFault;
use crate::kernel::statement::Kind;
use crate::kernel::term::{Op, Term};
use crate::kernel::verified::{Step, Verdict, Verified};
use crate::model::{Goal, Model};
use crate::render::spelling::Spelling;
use crate::render::{self, text::Style};

pub fn run(report: &mut Report, certificate: &Path, file: &Path, settings: &Settings) -> Usable<()> {
    let source = Source::read(file)?;
    let model = source.model(settings)?;
    let differs = |difference: Difference| {
        let message = format!("it is not a certificate of {}: {}", source.name, difference.what);
        let (instance, step) = difference.place;
        Box::new(Rejection { step, instance, link: None, error: ProofFault::Malformed(message).into() })
    };
    let checked = verify::replay(certificate)?.and_then(|verified| {
        let dropped = same_preamble(&model, &verified).map_err(differs)?;
        same_statements(&model, &verified, &dropped).map_err(differs)?;
        Ok((verified, dropped))
    });
    match checked {
        Err(rejection) => report.rejected(&name_of(certificate), &rejection),
        Ok((verified, dropped)) => {
            let mut notes =
                vec![verify::validity(&verified), format!("Its statements are those of {}.", source.name)];
            notes.extend(
                dropped
                    .iter()
                    .map(|name| format!("The instance {name} conflicts with `--set`, and is left out.")),
            );
            let place_of = |step: &_| source.place_of(&model, step);
            let style = Style { place_of: Some(&place_of), ..render::style(&verified) };
            report.settled(&name_of(certificate), &verified, &style, &notes);
        }
    }
    Ok(())
}

struct Difference {
    /// The instance and the label.
    place: (Option<String>, Option<String>),
    what: String,
}

fn differ<T>(what: impl Into<String>) -> Result<T, Difference> {
    Err(Difference { place: (None, None), what: what.into() })
}

/// The names of the instances that the settings rule out.
fn same_preamble<'a>(model: &'a Model, verified: &Verified) -> Result<Vec<&'a str>, Difference> {
    let preamble = verified.frame().preamble();
    if (&preamble.title, &preamble.entry) != (&model.title, &model.entry) {
        return differ("the title or the entry differs");
    }
    let (ours, theirs) = (&model.declarations, &preamble.declarations);
    if ours != theirs {
        // The prelude's come first, so a name that only one side has says less than a changed meaning.
        let mut unmatched = ours
            .iter()
            .filter(|one| !theirs.contains(one))
            .chain(theirs.iter().filter(|one| !ours.contains(one)));
        return differ(match unmatched.next().map(|declaration| declaration.name()) {
            Some(Some(name)) => format!("the declaration of {name} differs"),
            Some(None) => "a hypothesis differs".into(),
            None => "the order of the declarations differs".into(),
        });
    }
    let is_within = |some: &[_], others: &[_]| some.iter().all(|one| others.contains(one));
    if !(is_within(&model.settings, &preamble.settings) && is_within(&preamble.settings, &model.settings)) {
        return differ(match Spelling::new(theirs).equations(&preamble.settings).join(", ") {
            none if none.is_empty() => "it was made without `--set`".into(),
            settings => format!("it holds only at {settings}; give the same `--set` to accept that"),
        });
    }
    let is_ruled_out =
        |instance| verified.frame().theory(None, &[]).is_ok_and(|base| model.rules_out(instance, &base));
    let mut dropped = vec![];
    for instance in &model.instances {
        match preamble.instances.iter().find(|other| other.name == instance.name) {
            Some(other) if other.setting == instance.setting => {}
            Some(_) => return differ(format!("the instance {} has other values", instance.name)),
            None if is_ruled_out(instance) => dropped.push(&*instance.name),
            None => return differ(format!("it lacks the instance {}", instance.name)),
        }
    }
    let is_written = |name: &str| model.instances.iter().any(|instance| instance.name == name);
    let is_added = |name: &str| name == render::EXAMPLE;
    match preamble.instances.iter().find(|instance| !is_written(&instance.name) && !is_added(&instance.name))
    {
        Some(extra) => differ(format!("the file has no instance {}", extra.name)),
        None => Ok(dropped),
    }
}

fn same_statements(model: &Model, verified: &Verified, dropped: &[&str]) -> Result<(), Difference> {
    let written = || verified.steps().iter().filter(|step| !step.derived);
    let mut steps: HashMap<_, _> =
        written().map(|step| ((step.instance.as_deref(), &*step.label), step)).collect();
    let at = |instance: Option<&str>, label: &str, what: &str| Difference {
        place: (instance.map(String::from), Some(label.into())),
        what: what.into(),
    };
    for (instance, goal) in
        goals(model).filter(|(instance, _)| instance.is_none_or(|name| !dropped.contains(&name)))
    {
        let step = steps.remove(&(instance, &*goal.label));
        if let Some(what) = step.map_or(Some("it lacks this statement"), |step| difference(goal, step)) {
            return Err(at(instance, &goal.label, what));
        }
    }
    match written().find(|step| steps.contains_key(&(step.instance.as_deref(), &*step.label))) {
        Some(extra) => Err(at(extra.instance.as_deref(), &extra.label, "the file has no such statement")),
        None => Ok(()),
    }
}

fn difference(goal: &Goal, step: &Step) -> Option<&'static str> {
    let (written, stored) = (&goal.statement, &step.statement);
    let checks = [
        (goal.kind == step.kind, "it is another kind of statement"),
        (goal.at == step.at, "its `at` differs"),
        (written.variables == stored.variables, "its variables differ"),
        (written.hypotheses == stored.hypotheses, "its hypotheses differ"),
        (is_about(step, &written.parts), "it says something else"),
    ];
    checks.into_iter().find(|(is_same, _)| !is_same).map(|(_, what)| what)
}

fn is_about(step: &Step, written: &[Term]) -> bool {
    let parts = &step.statement.parts;
    match step.answer() {
        Some(Answer::Value { of, .. }) => written == [of],
        Some(Answer::Multiple { x, y, .. } | Answer::OtherDirection { x, y, .. }) => written == [x, y],
        None if !matches!(step.kind, Kind::Find | Kind::Compare) => parts == written,
        // A question without an answer is stored as its terms, each equal to itself.
        None => {
            let itself = Vec::from_iter(written.iter().map(|term| term.binary(Op::Eq, term)));
            step.verdict() != Verdict::Refuted && *parts == itself
        }
    }
}
