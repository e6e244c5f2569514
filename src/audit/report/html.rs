//! One page that needs no other file. Its script only filters; without it everything is shown.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use askama::Template;
use indexmap::IndexMap;

use super::graph::{self, Graph, Links};
use super::{Summary, typeset};
use crate::audit::Audit;
use crate::audit::finding::{Code, Finding, Severity};
use crate::audit::record::{PassageRecord, Record, Status};
use crate::text::counted;

#[derive(Template)]
#[template(path = "audit/page.html")]
struct Page<'a> {
    summary: Summary,
    codes: BTreeSet<&'static str>,
    cards: Vec<Card<'a>>,
    entries: &'a [Record],
    links: &'a Links<'a>,
}

struct Card<'a> {
    finding: &'a Finding,
    /// Of its entry.
    position: Option<usize>,
    graph: Option<Graph<'a>>,
}

/// The CSS class of a status or verdict.
pub fn class(name: &str) -> &'static str {
    match name {
        "certified" => "certified",
        "partly certified" | "flawed" => "partly",
        "refuted" => "refuted",
        "set aside" => "aside",
        _ => "unchecked",
    }
}

/// Pieces of a message, each with whether it is between backticks.
fn pieces(message: &str) -> impl Iterator<Item = (bool, &str)> {
    message.split('`').enumerate().map(|(position, piece)| (position % 2 == 1, piece))
}

impl Card<'_> {
    /// Without the formula, which is typeset above it.
    fn message(&self) -> &str {
        let Finding { message, formula, .. } = self.finding;
        let rest = formula.as_ref().and_then(|formula| message.strip_prefix(&format!("`{formula}` ")));
        rest.unwrap_or(message)
    }
}

impl Record {
    /// Those with checks, in the order of the entry.
    fn checked_passages(&self) -> Vec<&PassageRecord> {
        let mut passages = Vec::from_iter(self.all_passages().filter(|passage| !passage.checks.is_empty()));
        passages.sort_by_key(|passage| passage.line);
        passages
    }

    /// The labels of the steps without checks, by the reason.
    fn bare_steps(&self) -> Vec<(&str, String)> {
        let mut reasons = IndexMap::<_, Vec<_>>::new();
        for step in self.steps.iter().filter(|step| step.checks.is_empty()) {
            reasons.entry(step.reason.as_str()).or_default().push(step.label.as_str());
        }
        reasons.into_iter().map(|(reason, labels)| (reason, labels.join(", "))).collect()
    }

    fn certified_steps(&self) -> usize {
        self.steps.iter().filter(|step| step.status == Status::Certified).count()
    }
}

pub fn page(audit: &Audit) -> askama::Result<String> {
    let links = &Links::new(&audit.entries);
    // An entry that only rests on a refuted one is marked in the list of entries, and drawn in the other's graph.
    let mut findings =
        Vec::from_iter(audit.findings.iter().filter(|finding| finding.code != Code::RESTS_ON_REFUTED));
    findings.sort_by_key(|finding| Reverse(finding.severity));
    let mut drawn = HashSet::new();
    let card = |finding| {
        let &Finding { ref entry, severity, .. } = finding;
        let position = links.position(entry);
        let is_first = severity > Severity::Note && drawn.insert(position);
        let graph = position.filter(|_| is_first).and_then(|position| links.around(&audit.entries[position]));
        Card { finding, position, graph }
    };
    let codes = findings.iter().map(|finding| finding.code.name).collect();
    let cards = findings.iter().copied().map(card).collect();
    Page { summary: Summary::of(audit), codes, cards, entries: &audit.entries, links }.render()
}
