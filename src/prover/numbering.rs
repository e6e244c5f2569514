//! Labels and order for the derived facts and steps. A step that cites no step is in phase 1,
//! any other is one phase above the highest that it cites, and the last stands alone.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::known::Known;
use crate::kernel::chain::{Chain, Theorem};
use crate::kernel::rules::Rule;
use crate::kernel::statement::Kind;
use crate::kernel::term::Term;
use crate::kernel::verified::{Evidence, Step};

#[derive(Default)]
struct Steps {
    all: Vec<Step>,
    /// The position of the step that proves each theorem.
    positions: HashMap<*const Theorem, usize>,
}

impl Steps {
    fn cited(&self, step: &Step) -> Vec<usize> {
        let cited = step.links().into_iter().filter_map(|link| match &link.rule {
            Rule::Cite(theorem, ..) => self.positions.get(&Arc::as_ptr(theorem)).copied(),
            _ => None,
        });
        cited.collect()
    }

    fn push(&mut self, step: Step) {
        if let Evidence::Proof(theorem, _) = &step.evidence {
            self.positions.entry(Arc::as_ptr(theorem)).or_insert(self.all.len());
        }
        self.all.push(step);
    }

    fn is_numbered(&self, at: usize) -> bool {
        self.all[at].derived && self.all[at].kind == Kind::Step
    }
}

/// The written steps, with the lemmas that they rest on, each after all that it cites.
/// An imported statement is such a lemma: it becomes a fact, and keeps its label.
pub fn with_derived(imported: Vec<Step>, written: Vec<Step>, known: &[Known]) -> Vec<Step> {
    let lemma = |known: &Known| Step {
        label: String::new(),
        kind: known.kind,
        derived: true,
        instance: None,
        at: vec![],
        statement: known.theorem.statement().clone(),
        evidence: Evidence::Proof(known.theorem.clone(), known.example.clone()),
    };
    let named = imported.len();
    let mut steps = Steps::default();
    imported.into_iter().for_each(|step| steps.push(Step { kind: Kind::Fact, derived: true, ..step }));
    known.iter().filter(|known| known.label.is_none()).for_each(|known| steps.push(lemma(known)));
    for step in written {
        let rests_on_steps = steps.cited(&step).into_iter().any(|at| steps.is_numbered(at));
        match (step.kind == Kind::Claim && rests_on_steps).then(|| restated(&step)).flatten() {
            Some(claim) => {
                steps.push(Step { kind: Kind::Step, derived: true, ..step });
                steps.push(claim);
            }
            None => steps.push(step),
        }
    }
    labelled(&steps, named)
}

/// The steps that the written ones need, in order. The first `named` keep their labels, as written ones do.
fn labelled(steps: &Steps, named: usize) -> Vec<Step> {
    let needs = Vec::from_iter(steps.all.iter().map(|step| steps.cited(step)));
    let mut used = in_order_of_need((0..needs.len()).filter(|&at| !steps.all[at].derived), &needs);
    let numbered = Vec::from_iter(used.iter().copied().filter(|&at| steps.is_numbered(at)));
    let steps = &steps.all;
    let mut phases = vec![0; steps.len()];
    for &at in &numbered {
        phases[at] = 1 + needs[at].iter().map(|&cited| phases[cited]).max().unwrap_or(0);
    }
    // A lemma has no label yet; a restated claim still has the claim's.
    if let Some((&last, others)) = numbered.split_last().filter(|(last, _)| !steps[**last].label.is_empty()) {
        phases[last] = 1 + others.iter().map(|&at| phases[at]).max().unwrap_or(0);
    }
    used.sort_by_key(|&at| (!steps[at].derived, phases[at], at));
    let order = in_order_of_need(used.into_iter(), &needs);
    let keeps_label = |at: usize| at < named || !steps[at].derived;
    let mut taken: HashSet<String> =
        order.iter().filter(|&&at| keeps_label(at)).map(|&at| steps[at].label.clone()).collect();
    let mut numbers = HashMap::new();
    let with_label = |at: usize| {
        let mut step = steps[at].clone();
        if !keeps_label(at) {
            let label = |number| {
                if phases[at] == 0 { format!("F{number}") } else { format!("{}.{number}", phases[at]) }
            };
            let numbers = numbers.entry(phases[at]).or_insert(1..);
            step.label = numbers.map(label).find(|label| taken.insert(label.clone())).unwrap_or_default();
        }
        step
    };
    order.into_iter().map(with_label).collect()
}

fn in_order_of_need(wanted: impl Iterator<Item = usize>, needs: &[Vec<usize>]) -> Vec<usize> {
    fn visit(at: usize, needs: &[Vec<usize>], seen: &mut [bool], order: &mut Vec<usize>) {
        if !std::mem::replace(&mut seen[at], true) {
            needs[at].iter().for_each(|&needed| visit(needed, needs, seen, order));
            order.push(at);
        }
    }
    let (mut seen, mut order) = (vec![false; needs.len()], vec![]);
    wanted.for_each(|at| visit(at, needs, &mut seen, &mut order));
    order
}

/// The same statement, proved by citing this one.
fn restated(step: &Step) -> Option<Step> {
    let Evidence::Proof(theorem, example) = &step.evidence else { return None };
    let values = Vec::from_iter(step.statement.variable_names().iter().map(Term::var));
    let chains = (0..step.statement.parts.len()).map(|part| {
        let mut chain = Chain::start(theorem.theory(), &step.statement, part).ok()?;
        chain.rewrite(&[], Rule::Cite(theorem.clone(), part, values.clone()), None).ok().map(|()| chain)
    });
    let again =
        Theorem::new(theorem.theory(), step.statement.clone(), chains.collect::<Option<_>>()?).ok()?;
    Some(Step { evidence: Evidence::Proof(again, example.clone()), ..step.clone() })
}
