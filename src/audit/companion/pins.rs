//! Hashes of the passages that a companion was written for.

use super::Companion;
use crate::audit::digest;
use crate::audit::entry::{Entry, FORMULA, Passage, Role, tags};
use crate::audit::finding::{Code, Finding, Severity};
use crate::audit::formula::layout::{self, Spelled};
use crate::audit::record::Cover;
use crate::text::on_one_line;

/// Of its words and formulas. Spacing, emphasis, the sizes of brackets and a step's tags do not count.
pub fn of(passage: &Passage) -> String {
    let tags = tags::of(passage).filter(|_| passage.role == Role::Step);
    let prose = &passage.prose[..tags.map_or(passage.prose.len(), |tags| tags.start)];
    let mut text = on_one_line(prose);
    for formula in &passage.formulas {
        text.push(FORMULA);
        text += &layout::parse(&formula.tex)
            .map_or_else(|| formula.tex.to_string(), |row| Spelled(&row).to_string());
    }
    digest::of(&text)
}

pub fn pinnable<'e, 't>(entry: &'e Entry<'t>) -> impl Iterator<Item = &'e Passage<'t>> {
    entry.passages.iter().filter(|passage| passage.role != Role::Aside)
}

pub fn line(passage: &Passage) -> String {
    format!("cover {} \"{}\"", passage.label, of(passage))
}

/// How each passage stands to its pin.
pub(super) fn compare(companion: &Companion, entry: &Entry, findings: &mut Vec<Finding>) -> Vec<Cover> {
    const HINT: &str = "if the companion still fits, run `probcert accept`";
    for cover in companion.covers() {
        let label = &cover.label;
        if companion.cover(&label.text).is_some_and(|first| first.span != cover.span) {
            findings.push(companion.finding(
                Code::BAD_COMPANION,
                Some(label.span),
                format!("`{}` is covered twice", label.text),
            ));
        } else if pinnable(entry).all(|passage| passage.label != *label.text) {
            let message = format!("the entry no longer has a passage `{}`; {HINT}", label.text);
            findings.push(companion.finding(Code::STALE, Some(label.span), message).about(&label.text, ""));
        }
    }
    let has_pins = companion.covers().next().is_some();
    if !has_pins {
        findings.push(companion.finding(Code::STALE, None, format!("it pins nothing of its entry; {HINT}")));
    }
    let compare = |passage: &Passage| {
        let (cover, fault) = match companion.cover(&passage.label) {
            _ if passage.role == Role::Aside || !has_pins => return Cover::NotPinned,
            Some(cover) if *cover.pin.text == *of(passage) => return Cover::Pinned,
            Some(_) => (Cover::Stale, "has changed since it was pinned in"),
            None => (Cover::NotPinned, "is not pinned in"),
        };
        let message = format!("{} {fault} {}; {HINT}", passage.name(), companion.file);
        findings
            .push(Finding::new(Code::STALE, entry.place(passage.start), message).about(&passage.label, ""));
        cover
    };
    let covers = Vec::from_iter(entry.passages.iter().map(compare));
    let is_assumed = |passage: &Passage| !matches!(passage.role, Role::Step | Role::Aside);
    let is_model_stale = entry
        .passages
        .iter()
        .zip(&covers)
        .any(|(passage, cover)| is_assumed(passage) && *cover != Cover::Pinned);
    covers
        .into_iter()
        .map(|cover| if is_model_stale && cover == Cover::Pinned { Cover::ModelStale } else { cover })
        .collect()
}

/// The companion with the pins of the entry as it is now, and the labels whose pins have changed.
pub fn renewed(companion: &Companion, entry: &Entry) -> (String, Vec<String>) {
    let (mut text, mut done, mut labels) = (String::new(), 0, vec![]);
    for cover in companion.covers() {
        let (span, new) = match pinnable(entry).find(|passage| passage.label == *cover.label.text).map(of) {
            Some(pin) if pin != *cover.pin.text => (cover.pin.span, pin),
            // Statements are never deleted: their passage may only have a new label.
            None if cover.span.end <= cover.pin.span.end + '”'.len_utf8() => (cover.span, String::new()),
            _ => continue,
        };
        text.extend([&companion.text[done..span.start], &new]);
        done = span.end;
        labels.push(cover.label.text.to_string());
    }
    text += &companion.text[done..];
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    for passage in pinnable(entry).filter(|passage| companion.cover(&passage.label).is_none()) {
        if !labels.contains(&passage.label) {
            text.extend([if text.ends_with('\n') { "" } else { line_end }, &line(passage), line_end]);
            labels.push(passage.label.clone());
        }
    }
    (text, labels)
}

/// Whether a finding that remains under the new pins shows that the edit was not harmless. A formula
/// may be refuted by an edit to another passage, so that counts anywhere.
pub fn forbids_accepting(finding: &Finding, changed: &[String]) -> bool {
    let is_fault =
        finding.severity == Severity::Error || [Code::UNDECIDED, Code::TRUNCATED].contains(&finding.code);
    finding.refutes()
        || [Code::STALE, Code::BAD_COMPANION].contains(&finding.code)
        || is_fault && changed.contains(&finding.passage)
}
