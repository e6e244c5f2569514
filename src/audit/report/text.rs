//! A line for each finding, in the form that editors and CI read, and then the coverage.

use std::collections::HashMap;

use super::Summary;
use crate::audit::Audit;
use crate::audit::finding::{Code, Finding, Severity};
use crate::audit::record::Record;
use crate::diagnostic::printable;
use crate::text::counted;

/// Of the entries that rest on one refuted entry, how many are listed without `--all`.
const MOST_DEPENDENTS: usize = 5;

pub fn line(finding: &Finding) -> String {
    let Finding { file, place, severity, code, message, .. } = finding;
    let accepted = if finding.accepted { " (accepted)" } else { "" };
    let (line, column, severity, code) = (place.line, place.column, severity.name(), code.name);
    let mut text =
        printable(&format!("{file}:{line}:{column}: {severity}[{code}]: {message}{accepted}")) + "\n";
    let uses_model = [Code::REFUTED, Code::COINCIDENCE, Code::UNDECIDED].contains(&finding.code);
    if let Some(reading) = finding.reading.as_ref().filter(|_| uses_model && finding.formula.is_some()) {
        text += &format!("    read as: {}\n", printable(reading));
    }
    text
}

fn steps(entry: &Record) -> String {
    let lines = entry.steps.iter().map(|step| {
        let reason = if step.reason.is_empty() { String::new() } else { format!(": {}", step.reason) };
        printable(&format!(
            "{}:{}:1: step {}: {}{reason}",
            entry.file,
            step.line,
            step.label,
            step.status.name()
        )) + "\n"
    });
    lines.collect()
}

/// With `is_complete` it has the notes and the status of every step too.
pub fn report(audit: &Audit, is_complete: bool) -> String {
    let first_source =
        audit.entries.iter().filter_map(|entry| Some((&entry.id, entry.rests_on_refuted.first()?)));
    let first_source = HashMap::<_, _>::from_iter(first_source);
    let (mut text, mut dependents, mut hidden) = (String::new(), HashMap::new(), 0);
    for finding in audit.findings.iter().filter(|finding| is_complete || finding.severity > Severity::Note) {
        if finding.code == Code::RESTS_ON_REFUTED && !is_complete {
            let count = dependents.entry(first_source.get(&finding.entry)).or_insert(0);
            *count += 1;
            if *count > MOST_DEPENDENTS {
                hidden += 1;
                continue;
            }
        }
        text += &line(finding);
    }
    if hidden > 0 {
        text += &format!("... and {hidden} more that depend on a refuted entry\n");
    }
    if is_complete {
        text.extend(audit.entries.iter().map(steps));
    }
    if !text.is_empty() {
        text.push('\n');
    }
    let summary = Summary::of(audit);
    for (name, parts) in summary.rows() {
        let total = parts.iter().map(|(_, count)| count).sum::<usize>();
        let shown = parts.iter().filter(|(name, count)| *count > 0 || *name == "certified");
        let parts = Vec::from_iter(shown.map(|(name, count)| format!("{count} {name}"))).join(", ");
        text += &format!("{name:<16} {total:>6}: {parts}\n");
    }
    let counts = [(summary.errors, "error"), (summary.warnings, "warning"), (summary.notes, "note")];
    text += &counts.map(|(count, noun)| counted(count, noun)).join(", ");
    if summary.accepted > 0 {
        text += &format!(", {} accepted by the baseline", summary.accepted);
    }
    text + if is_complete { "\n" } else { "; --all lists notes and steps\n" }
}
