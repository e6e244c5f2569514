//! The library's numbers for facts and steps: `F1`, and `phase.index` with each step in a later phase
//! than all that it cites. A written number is kept where that allows.

use std::collections::{BTreeSet, HashMap};
use std::ptr;

use crate::audit::entry::tags::is_fact;
use crate::kernel::rules::Rule;
use crate::kernel::statement::Kind;
use crate::kernel::verified::{Step, Verified};
use crate::render::cited;

pub struct Numbered<'v> {
    pub step: &'v Step,
    pub number: String,
    /// 0 for a fact.
    pub phase: usize,
}

pub struct Numbering<'v> {
    pub in_order: Vec<Numbered<'v>>,
    positions: HashMap<*const Step, usize>,
}

/// The step that a claim only repeats.
fn repeated<'v>(verified: &'v Verified, step: &Step) -> Option<&'v Step> {
    let only_cites = step.links().iter().all(|link| matches!(link.rule, Rule::Cite(..)));
    let [source] = cited(verified, step)[..] else { return None };
    let is_restated =
        step.kind == Kind::Claim && source.kind == Kind::Step && source.statement == step.statement;
    (only_cites && is_restated && step.is_ok()).then_some(source)
}

/// The steps that get numbers of their own, by phase. The phases may have gaps.
fn in_phases<'v>(verified: &'v Verified, steps: &[&'v Step]) -> Vec<(usize, &'v Step)> {
    let has_proof = steps.iter().any(|step| step.kind != Kind::Fact);
    let (mut phases, mut own) = (HashMap::<*const Step, usize>::new(), vec![]);
    let is_lemma = |step: &Step| matches!(step.kind, Kind::Fact | Kind::Step);
    for &step in steps {
        let after = cited(verified, step).into_iter().filter_map(|one| phases.get(&ptr::from_ref(one)));
        let after = after.copied().max().unwrap_or(0);
        let written = step.label.split_once('.').and_then(|(phase, _)| phase.parse::<u16>().ok());
        let stays_fact =
            has_proof && step.kind == Kind::Fact && after == 0 && step.is_ok() && step.instance.is_none();
        let is_repeat =
            repeated(verified, step).is_some_and(|source| phases.contains_key(&ptr::from_ref(source)));
        let phase =
            if stays_fact || is_repeat { after } else { (after + 1).max(written.map_or(0, usize::from)) };
        phases.insert(step, phase);
        own.extend((!is_repeat).then_some((phase, step)));
    }
    // Results follow all the lemmas, unless one of those cites a result.
    let is_cited_by_lemma =
        own.iter().any(|(_, step)| is_lemma(step) && !cited(verified, step).into_iter().all(is_lemma));
    let last_lemma =
        own.iter().filter(|(_, step)| is_lemma(step)).map(|(phase, _)| *phase).max().unwrap_or(0);
    for (phase, step) in own.iter_mut().filter(|(_, step)| !is_cited_by_lemma && !is_lemma(step)) {
        let results = cited(verified, step).into_iter().filter(|one| !is_lemma(one));
        let after = results.filter_map(|one| phases.get(&ptr::from_ref(one))).copied().max().unwrap_or(0);
        *phase = 1 + after.max(last_lemma);
        phases.insert(*step, *phase);
    }
    own.sort_by_key(|(phase, _)| *phase);
    own
}

impl<'v> Numbering<'v> {
    /// Each of `steps` cites only those before it.
    pub fn new(verified: &'v Verified, steps: &[&'v Step]) -> Numbering<'v> {
        let own = in_phases(verified, steps);
        let used = BTreeSet::from_iter(own.iter().map(|(phase, _)| *phase).chain([0]));
        let (mut in_order, mut positions) = (vec![], HashMap::new());
        let mut free =
            (1..).map(|n| format!("F{n}")).filter(|label| steps.iter().all(|step| step.label != *label));
        for run in own.chunk_by(|a, b| a.0 == b.0) {
            let phase = used.range(..run[0].0).count();
            for (index, &(_, step)) in run.iter().enumerate() {
                let number = match phase {
                    0 if is_fact(&step.label) => step.label.clone(),
                    0 => free.next().unwrap_or_default(),
                    _ => format!("{phase}.{}", index + 1),
                };
                positions.insert(ptr::from_ref(step), in_order.len());
                in_order.push(Numbered { step, number, phase });
            }
        }
        for &step in steps {
            if let Some(&position) =
                repeated(verified, step).and_then(|source| positions.get(&ptr::from_ref(source)))
            {
                positions.entry(ptr::from_ref(step)).or_insert(position);
            }
        }
        Numbering { in_order, positions }
    }

    /// That of the step itself, or of the one that it repeats.
    pub fn number(&self, step: &Step) -> Option<&str> {
        Some(&self.in_order[*self.positions.get(&ptr::from_ref(step))?].number)
    }
}
