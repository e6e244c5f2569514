//! A certificate as a document. [`Document`] says everything, and each format only sets it.

mod formula;
mod graph;
mod html;
mod latex;
mod markdown;
mod model;
mod names;
mod numbering;
mod prose;
mod sentences;
mod typesetter;
mod writer;

use super::page::Tone;
use crate::audit::entry::tags::is_fact;
use crate::kernel::verified::Verdict;
use formula::Formula;
use prose::{Phrase, Prose, prose};

const PROVENANCE: &str = "Every formula here is set from a term of a certificate that probcert's kernel has checked. \
    The title and the labels are free text.";

pub struct Document {
    /// What the library calls the entry.
    id: String,
    title: String,
    verdict: &'static str,
    tone: Tone,
    summary: String,
    /// The lists that the results are about, each with the words that lead to it.
    model: Vec<(&'static str, Vec<Item>)>,
    results: Vec<Finding>,
    facts: Vec<Passage>,
    steps: Vec<Passage>,
    instances: Vec<Worked>,
}

struct Item {
    prose: Prose,
    /// Lines in the claim language that complete it.
    listing: Vec<String>,
}

/// A statement that the file exists to settle.
struct Finding {
    name: String,
    verdict: Verdict,
    /// The verdict in a word or two.
    status: &'static str,
    tone: Tone,
    assertion: Prose,
    grounds: Prose,
    /// The step that settles it.
    number: String,
}

/// A fact or a step.
struct Passage {
    number: String,
    phase: usize,
    /// Its label in the certificate, if that is another.
    label: Option<String>,
    tone: Tone,
    assertion: Prose,
    grounds: Prose,
    cites: Vec<String>,
    methods: Vec<&'static str>,
    /// Its own working in numbers.
    numbers: Prose,
    /// The same in each instance, by its name.
    instances: Vec<(String, Prose)>,
    links: Vec<Link>,
    more_links: usize,
}

struct Link {
    rule: Prose,
    before: Formula,
    after: Formula,
}

/// An instance: its values, and the general steps again in numbers.
struct Worked {
    name: String,
    values: Prose,
    steps: Vec<Prose>,
}

impl Passage {
    /// All but its number and its links.
    fn prose(&self) -> Prose {
        let label = Prose::list(self.label.clone().map(Phrase::Code)).between("(", ") ");
        let numbers = self.numbers.clone().between(" In numbers, ", ".");
        prose![label, self.assertion.clone(), " ", self.grounds.clone(), numbers]
    }
}

/// "F1" or "step 1.1".
fn reference(number: &str) -> String {
    if is_fact(number) { number.into() } else { format!("step {number}") }
}
