//! Finds steps, examples and counterexamples. Nobody trusts it: the kernel checks each as it is made.

mod advice;
mod draws;
mod examples;
mod input;
mod known;
mod matching;
pub mod mdp;
mod numbering;
mod polynomial;
mod positivity;
mod rewriter;
mod settle;
pub mod tidy;
mod workshop;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use indexmap::IndexSet;

use crate::diagnostic::Diagnostic;
use crate::kernel::error::Error;
use crate::kernel::statement::{Declaration, Kind, Setting};
use crate::kernel::term::{Fold, Head, Op, Term};
use crate::kernel::theory::Theory;
use crate::kernel::threads::in_parallel;
use crate::kernel::verified::{Evidence, Frame, Instance, Preamble, Step, Verified};
use crate::model::{self, Goal, Model};
pub use examples::needed_names;
use input::{check_laws, diagnostic};
use known::Known;
use workshop::Workshop;

/// The name of the instance that is found when none is written.
const FOUND_INSTANCE: &str = "example";

/// How far the work has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    pub done: usize,
    pub total: usize,
    /// The statement that is being worked on.
    pub label: &'a str,
}

/// Settles every statement of a file. Run it within [`with_stack`](crate::kernel::limits::with_stack).
pub fn prove(model: &Model, progress: &(dyn Fn(Progress) + Sync)) -> Result<Verified, Diagnostic> {
    settle_file(model, progress).map_err(|error| model.imports.place(error))
}

fn settle_file(model: &Model, progress: &(dyn Fn(Progress) + Sync)) -> Result<Verified, Diagnostic> {
    let unplaced = |error: Error| diagnostic(model, &error, None);
    let preamble = Preamble {
        title: model.title.clone(),
        entry: model.entry.clone(),
        declarations: model.declarations.clone(),
        settings: model.settings.clone(),
        instances: vec![],
    };
    let mut frame = Frame::with_solver(preamble, &mdp::SOLVER).map_err(unplaced)?;
    let base = frame.theory(None, &[]).map_err(unplaced)?;
    check_laws(model, &base)?;
    let instances = add_instances(model, &mut frame, &base)?;
    let total = model.goals.len() + instances.iter().map(|instance| instance.goals.len()).sum::<usize>();
    let mut file = File { model, frame, progress, done: 0.into(), total: total + model.imported.len() };

    let mut shop = Workshop::new(&base);
    shop.named = named_quantities(model, &base);
    shop.instances = instances.iter().map(|instance| instance.setting.clone()).collect();
    let mut settle_in_general = |goals: &[Goal]| {
        let has_steps = goals.iter().any(|goal| goal.kind == Kind::Step);
        shop.derives = if has_steps { vec![Kind::Fact] } else { vec![Kind::Fact, Kind::Step] };
        file.settle_goals(&shop, None, goals)
    };
    let (imported, written) = (settle_in_general(&model.imported)?, settle_in_general(&model.goals)?);
    let general = numbering::with_derived(imported, written, shop.known.borrow().all());

    let mut steps = general.clone();
    for instance in &instances {
        steps.extend(file.work_instance(&instance.name, &general, &instance.goals)?);
    }
    if let Some(setting) = found_setting(&general).filter(|_| instances.is_empty()) {
        file.frame.add_instance(Instance { name: FOUND_INSTANCE.into(), setting }).map_err(unplaced)?;
        steps.extend(file.work_instance(FOUND_INSTANCE, &general, &[])?);
    }
    let mut verified = Verified::new(file.frame);
    steps.into_iter().try_for_each(|step| verified.push(step)).map_err(unplaced)?;
    Ok(verified)
}

/// Adds the written instances, but for those that conflict with values from the command line.
fn add_instances<'m>(
    model: &'m Model,
    frame: &mut Frame,
    base: &Arc<Theory>,
) -> Result<Vec<&'m model::Instance>, Diagnostic> {
    let mut added = vec![];
    for instance in model.instances.iter().filter(|instance| !model.rules_out(instance, base)) {
        let located = |error: Error| diagnostic(model, &error, Some(instance.span));
        let theory = base.under(&instance.setting).map_err(located)?;
        let mut names = theory.declarations().iter().filter_map(Declaration::name);
        if let Some(open) = names.find(|name| theory.entry(name).is_some_and(|entry| entry.uses.unknowns)) {
            let message = format!("the instance `{}` gives `{open}` no value", instance.name);
            return Err(Diagnostic::at(instance.span, message).hint(format!("add a row `{open} = ...`")));
        }
        check_laws(model, &theory)?;
        frame
            .add_instance(Instance { name: instance.name.clone(), setting: instance.setting.clone() })
            .map_err(located)?;
        added.push(instance);
    }
    Ok(added)
}

/// The example of the proved step with the most variables, which leaves room for the others.
fn found_setting(steps: &[Step]) -> Option<Setting> {
    let examples =
        steps.iter().rev().filter(|step| step.at.is_empty()).filter_map(|step| match &step.evidence {
            Evidence::Proof(_, example) if !example.setting.is_empty() => Some(example),
            _ => None,
        });
    examples.max_by_key(|example| example.variables.len()).map(|example| example.setting.clone())
}

/// The file's own names for sums and gradients that have no `E` in them.
fn named_quantities(model: &Model, theory: &Theory) -> Vec<Term> {
    let mut named = IndexSet::new();
    let mut consider = |term: &Term| {
        let is_sum = || matches!(theory.reveal(term).head(), Head::Fold(Fold::Sum, _));
        if term.as_op(Op::Grad).is_some() || theory.definition(term).is_some() && is_sum() {
            let uses = theory.uses(term);
            if !uses.draws && !uses.expectations && term.free_variables().is_empty() {
                named.insert(term.clone());
            }
        }
    };
    for part in model.goals.iter().filter(|goal| goal.at.is_empty()).flat_map(|goal| &goal.statement.parts) {
        part.for_each(&mut consider);
    }
    let calls = theory.declarations().iter().filter_map(Declaration::name).map(Term::named);
    calls.filter(|call| theory.check_scope(call, &[]).is_ok()).for_each(|call| consider(&call));
    named.into_iter().collect()
}

struct File<'m> {
    model: &'m Model,
    frame: Frame,
    progress: &'m (dyn Fn(Progress) + Sync),
    done: AtomicUsize,
    total: usize,
}

impl File<'_> {
    /// Those that can use no other statement go first, on all cores. Which they are depends on the
    /// file alone, and so does the certificate.
    fn settle_goals(
        &self,
        shop: &Workshop,
        instance: Option<&str>,
        goals: &[Goal],
    ) -> Result<Vec<Step>, Diagnostic> {
        let has_lemmas = goals.iter().any(|goal| matches!(goal.kind, Kind::Fact | Kind::Step))
            || shop.known.borrow().all().iter().any(|known| known.label.is_some());
        let is_in_numbers = shop.theory.is_concrete() && !has_lemmas;
        let is_independent = |goal: &Goal| {
            let needs_rules = || goal.statement.parts.iter().any(|part| shop.has_work_for_rules(part));
            !goal.at.is_empty() || is_in_numbers && goal.by.is_empty() && !needs_rules()
        };
        let early = Vec::from_iter((0..goals.len()).filter(|&at| is_independent(&goals[at])));
        let settled = Vec::from_iter(goals.iter().map(|_| OnceLock::new()));
        in_parallel(early.len(), &|job| {
            settled[early[job]].get_or_init(|| self.settle_apart(instance, &goals[early[job]])).is_ok()
        });
        let mut steps = vec![];
        for (goal, settled) in goals.iter().zip(settled) {
            let step = settled.into_inner().unwrap_or_else(|| self.settle_goal(shop, instance, goal))?;
            if goal.at.is_empty() {
                remember(shop, &step);
            }
            steps.push(step);
        }
        Ok(steps)
    }

    fn settle_apart(&self, instance: Option<&str>, goal: &Goal) -> Result<Step, Diagnostic> {
        let theory = self.frame.theory(instance, &goal.at);
        let theory = theory.map_err(|error| diagnostic(self.model, &error, Some(goal.span)))?;
        if !goal.at.is_empty() {
            check_laws(self.model, &theory)?;
        }
        self.settle_goal(&Workshop::new(&theory), instance, goal)
    }

    fn settle_goal(&self, shop: &Workshop, instance: Option<&str>, goal: &Goal) -> Result<Step, Diagnostic> {
        let done = self.done.load(Ordering::Relaxed);
        (self.progress)(Progress { done, total: self.total, label: &goal.label });
        let cited = |label: &String| {
            let known = shop.known.borrow();
            known
                .all()
                .iter()
                .find(|known| known.label.as_ref() == Some(label))
                .map(|known| known.theorem.clone())
        };
        let by = Vec::from_iter(goal.by.iter().filter_map(cited));
        let (statement, evidence) = settle::settle(shop, goal.kind, &goal.statement, &by)
            .map_err(|error| diagnostic(self.model, &error, Some(goal.span)))?;
        self.done.fetch_add(1, Ordering::Relaxed);
        let (label, instance) = (goal.label.clone(), instance.map(String::from));
        Ok(Step {
            label,
            kind: goal.kind,
            derived: false,
            instance,
            at: goal.at.clone(),
            statement,
            evidence,
        })
    }

    /// Every proved general step again in numbers, each on its own, and then the instance's statements.
    fn work_instance(
        &mut self,
        name: &str,
        general: &[Step],
        goals: &[Goal],
    ) -> Result<Vec<Step>, Diagnostic> {
        let theory =
            self.frame.theory(Some(name), &[]).map_err(|error| diagnostic(self.model, &error, None))?;
        let shop = Workshop::new(&theory);
        let is_repeated = |step: &&Step| {
            step.at.is_empty()
                && step.kind != Kind::Refute
                && matches!(step.evidence, Evidence::Proof(..))
                && goals.iter().all(|goal| goal.label != step.label)
        };
        let repeated = general.iter().filter(is_repeated).filter_map(|step| {
            examples::witness(&shop, &step.statement)?;
            let kind = if matches!(step.kind, Kind::Find | Kind::Compare) { Kind::Claim } else { step.kind };
            let (_, evidence) = settle::settle(&shop, Kind::Claim, &step.statement, &[]).ok()?;
            let again = Step { kind, derived: true, instance: Some(name.into()), evidence, ..step.clone() };
            (!matches!(again.evidence, Evidence::None(_))).then_some(again)
        });
        let repeated = Vec::from_iter(repeated);
        Ok([repeated, self.settle_goals(&shop, Some(name), goals)?].concat())
    }
}

fn remember(shop: &Workshop, step: &Step) {
    if let Evidence::Proof(theorem, example) = &step.evidence {
        let (theorem, example, label) = (theorem.clone(), example.clone(), Some(step.label.clone()));
        shop.known.borrow_mut().push(Known { theorem, example, kind: step.kind, label });
    }
}
