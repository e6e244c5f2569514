//! A `Verified` as a certificate.

use super::{Document, FORMAT, StoredEvidence, StoredLink, StoredStep, VERSION};
use crate::kernel::chain::Link;
use crate::kernel::eval::mdp::solution::Used;
use crate::kernel::example::{Example, Failure};
use crate::kernel::rules::Rule;
use crate::kernel::verified::{Evidence, Step, Verified};

impl Verified {
    pub fn to_json(&self) -> serde_json::Result<String> {
        let preamble = self.frame().preamble().clone();
        let document = Document {
            format: FORMAT.into(),
            version: VERSION,
            title: preamble.title,
            entry: preamble.entry,
            declarations: preamble.declarations,
            settings: preamble.settings,
            instances: preamble.instances,
            steps: self.steps().iter().map(|step| self.stored_step(step)).collect(),
            solutions: self.solutions().into_keys().collect(),
        };
        serde_json::to_string_pretty(&document).map(|json| json + "\n")
    }

    /// Those used under the settings that a replay meets, and not under those only tried in a search.
    pub fn solutions(&self) -> Used {
        let frame = self.frame();
        let instances = frame.preamble().instances.iter().map(|instance| Some(&*instance.name));
        let mut theories =
            Vec::from_iter(instances.chain([None]).map(|instance| frame.theory(instance, &[])));
        for step in self.steps() {
            let theory = frame.theory(step.instance.as_deref(), &step.at);
            let example = match &step.evidence {
                Evidence::Proof(_, example) => example,
                Evidence::Refutation(refutation) => refutation.example(),
                Evidence::None(_) => &Example::default(),
            };
            theories.extend([theory.clone().and_then(|theory| theory.under(&example.setting)), theory]);
        }
        theories.iter().flatten().flat_map(|theory| theory.solutions.used()).collect()
    }

    fn stored_step(&self, step: &Step) -> StoredStep {
        let chain = |links: &[Link]| links.iter().map(|link| self.stored_link(link)).collect();
        let evidence = match &step.evidence {
            Evidence::Proof(theorem, example) => StoredEvidence::Proof {
                chains: theorem.chains().iter().map(|links| chain(links)).collect(),
                example: example.clone(),
            },
            Evidence::Refutation(refutation) => StoredEvidence::Counterexample {
                part: refutation.part(),
                chain: chain(refutation.links()),
                example: refutation.example().clone(),
                sides: match refutation.failure() {
                    Failure::False(Some(sides)) => Some(sides.each_ref().map(|side| side.to_term())),
                    _ => None,
                },
            },
            Evidence::None(reason) => StoredEvidence::None(reason.clone()),
        };
        let Step { label, kind, derived, instance, at, statement, .. } = step.clone();
        StoredStep { label, kind, derived, instance, at, statement, verdict: step.verdict(), evidence }
    }

    fn stored_link(&self, link: &Link) -> StoredLink {
        let (step, part) = match &link.rule {
            Rule::Cite(theorem, part, _) => {
                (self.step_of(theorem).map(|step| step.label.clone()), Some(*part))
            }
            _ => (None, None),
        };
        StoredLink {
            rule: link.rule.name().into(),
            step,
            part,
            with: link.rule.witnesses().to_vec(),
            reversed: link.reversed,
            position: Vec::from_iter(link.position.iter().map(usize::to_string)).join("."),
            before: link.before.clone(),
            after: link.after.clone(),
        }
    }
}
