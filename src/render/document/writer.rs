//! Filling a document from a certificate.

use std::collections::HashMap;

use super::numbering::{Numbered, Numbering};
use super::prose::{Phrase, Prose, prose};
use super::sentences::Sentences;
use super::typesetter::Typesetter;
use super::{Document, Finding, Item, Passage, Worked, model};
use crate::kernel::statement::{Declaration, Kind};
use crate::kernel::verified::{Instance, Step, Verdict, Verified};
use crate::render::page::{Tone, escaped};
use crate::render::spelling::Spelling;
use crate::render::text::{self, Style};
use crate::render::{kind_word, reported};

fn status(step: &Step) -> (&'static str, Tone) {
    match (step.verdict(), step.is_ok()) {
        (Verdict::Proved, true) => ("proved", Tone::Good),
        (Verdict::Proved, false) => ("true, not refuted", Tone::Bad),
        (Verdict::Refuted, true) => ("refuted, as asked", Tone::Good),
        (Verdict::Refuted, false) => ("refuted", Tone::Bad),
        (Verdict::Undefined, _) => ("undefined", Tone::Bad),
        (Verdict::Undecided, _) => ("undecided", Tone::Unsure),
    }
}

impl Document {
    /// `id` names the library entry, and is the title if the certificate has none.
    pub fn new(verified: &Verified, style: &Style, id: &str) -> Document {
        let preamble = verified.frame().preamble();
        let spelling = Spelling::with_notation(verified, &style.standard);
        let is_repeat = |step: &Step| {
            step.derived && step.instance.is_some() && step.is_ok() && step.kind != Kind::Refute
        };
        let steps = Vec::from_iter(reported(verified).filter(|step| !is_repeat(step)));
        let within = |instance: &Instance| Typesetter::new(spelling.under(&instance.setting));
        let instances = Vec::from_iter(preamble.instances.iter().map(|one| (one, within(one))));
        let mut in_instances = HashMap::<_, Vec<_>>::new();
        for step in verified.steps().iter().filter(|step| step.derived && step.instance.is_some()) {
            in_instances.entry(step.label.as_str()).or_default().push(step);
        }
        let writer = Writer {
            verified,
            numbering: Numbering::new(verified, &steps),
            general: Typesetter::new(spelling),
            instances,
            in_instances,
        };

        let is_result =
            |step: &Step| !step.is_ok() || !step.derived && !matches!(step.kind, Kind::Fact | Kind::Step);
        let has_results = steps.iter().any(|step| is_result(step) && step.is_ok());
        let results = steps.iter().filter(|step| is_result(step) || !has_results && !step.derived);
        let passages = writer.numbering.in_order.iter().map(|numbered| writer.passage(numbered));
        let (facts, steps): (Vec<_>, Vec<_>) = passages.partition(|passage| passage.phase == 0);
        let ((verdict, tone), summary) = text::verdict(verified);
        Document {
            id: id.into(),
            title: preamble.title.clone().unwrap_or_else(|| escaped(id)),
            verdict,
            tone,
            summary,
            model: writer.model(style),
            results: results.map(|step| writer.finding(step)).collect(),
            instances: writer.instances.iter().map(|one| worked(one, facts.iter().chain(&steps))).collect(),
            facts,
            steps,
        }
    }
}

fn worked<'p>(
    (instance, typesetter): &(&Instance, Typesetter),
    passages: impl Iterator<Item = &'p Passage>,
) -> Worked {
    let again = |passage: &Passage| {
        let (_, forms) = passage.instances.iter().find(|(name, _)| *name == instance.name)?;
        Some(prose!["In ", Phrase::Reference(passage.number.clone()), ", ", forms.clone(), "."])
    };
    let values = Prose::list(model::setting(typesetter, &instance.setting)).between("Take ", ".");
    Worked { name: instance.name.clone(), values, steps: passages.filter_map(again).collect() }
}

struct Writer<'v> {
    verified: &'v Verified,
    numbering: Numbering<'v>,
    general: Typesetter,
    instances: Vec<(&'v Instance, Typesetter)>,
    /// The steps that are worked again in an instance, by label.
    in_instances: HashMap<&'v str, Vec<&'v Step>>,
}

impl Writer<'_> {
    fn sentences<'s>(&'s self, step: &'s Step) -> Sentences<'s> {
        let instance = self.instances.iter().find(|(one, _)| step.instance.as_ref() == Some(&one.name));
        let typesetter = instance.map_or(&self.general, |(_, typesetter)| typesetter);
        Sentences { verified: self.verified, numbering: &self.numbering, typesetter, step }
    }

    fn model(&self, style: &Style) -> Vec<(&'static str, Vec<Item>)> {
        let preamble = self.verified.frame().preamble();
        let (mut given, mut defined) = (vec![], vec![]);
        for declaration in &preamble.declarations {
            if !text::is_among(&style.standard, declaration) {
                let mut item = model::item(&self.general, declaration);
                if text::is_among(&style.redefined, declaration) {
                    item.prose = prose![item.prose, model::not_standard()];
                }
                match (declaration, given.last_mut()) {
                    (Declaration::Assume(_), Some(Item { prose, .. })) => {
                        prose.0.extend(prose![", ", item.prose].0)
                    }
                    _ if text::is_definition(&declaration) => defined.push(item),
                    _ => given.push(item),
                }
            }
        }
        let has_draws = preamble.declarations.iter().any(|one| matches!(one, Declaration::Draw { .. }));
        let lead = if has_draws {
            "Define these, with draws independent but for those that their laws mention:"
        } else {
            "Define:"
        };
        let settings = model::equations(&self.general, &preamble.settings)
            .into_iter()
            .map(|prose| Item { prose, listing: vec![] });
        let lists = [
            ("Suppose that:", given),
            (lead, defined),
            ("Everything below holds only with these values in place of the above:", settings.collect()),
        ];
        lists.into_iter().filter(|(_, items)| !items.is_empty()).collect()
    }

    fn finding(&self, step: &Step) -> Finding {
        let ((status, tone), sentences) = (status(step), self.sentences(step));
        Finding {
            name: format!("{} {}", kind_word(step.kind), step.label),
            verdict: step.verdict(),
            status,
            tone,
            assertion: sentences.assertion(),
            grounds: sentences.grounds(),
            number: self.numbering.number(step).unwrap_or_default().into(),
        }
    }

    fn passage(&self, Numbered { step, number, phase }: &Numbered) -> Passage {
        let sentences = self.sentences(step);
        let repeats = self.in_instances.get(step.label.as_str()).into_iter().flatten();
        let repeats = repeats.filter(|other| step.instance.is_none() && other.statement == step.statement);
        let instances =
            repeats.filter_map(|other| Some((other.instance.clone()?, self.sentences(other).in_numbers())));
        let is_numbered =
            step.derived && step.label.trim_start_matches('F').starts_with(|c: char| c.is_ascii_digit());
        let (links, more_links) = sentences.links();
        Passage {
            number: number.clone(),
            phase: *phase,
            label: Some(step.label.clone()).filter(|label| label != number && !is_numbered),
            tone: status(step).1,
            assertion: sentences.assertion(),
            grounds: sentences.grounds(),
            cites: sentences.cites(),
            methods: sentences.methods(),
            numbers: sentences.in_numbers(),
            instances: instances.filter(|(_, forms)| !forms.is_empty()).collect(),
            links,
            more_links,
        }
    }
}
