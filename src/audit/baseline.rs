//! A file of accepted findings. A line names one by its entry, passage, code and a hash of its
//! subject, so that it survives edits elsewhere and accepts nothing else.

use std::collections::HashMap;

use super::digest;
use super::entry::Place;
use super::finding::{Code, Finding, Severity};
use crate::diagnostic::{Diagnostic, Span};

const HEADER: &str =
    "# Findings that `probcert audit` accepts: entry, passage, code and a hash of the subject.\n";

#[derive(Default)]
pub struct Baseline {
    file: String,
    lines: Vec<Line>,
}

struct Line {
    number: usize,
    entry: String,
    key: String,
    /// With any comment.
    written: String,
}

fn key(finding: &Finding) -> String {
    let word = |text: &str| match text {
        "" => "-".into(),
        _ => text.replace(|c: char| c.is_whitespace() || c.is_control() || c == '#', "_"),
    };
    format!(
        "{} {} {} {}",
        word(&finding.entry),
        word(&finding.passage),
        finding.code.name,
        digest::of(&finding.subject)
    )
}

/// A finding that follows from another goes when that one is accepted. An edit is accepted by pinning it.
fn can_be_accepted(code: Code) -> bool {
    code.severity > Severity::Note
        && ![Code::RESTS_ON_REFUTED, Code::UNUSED_BASELINE, Code::STALE, Code::BAD_COMPANION].contains(&code)
}

impl Baseline {
    pub fn read(file: &str, text: &str) -> Result<Baseline, Diagnostic> {
        let (mut lines, mut start) = (vec![], 0);
        for (number, line) in text.split('\n').enumerate() {
            let span = Span { start, end: start + line.len() };
            start = span.end + 1;
            let words = Vec::from_iter(line.split('#').next().unwrap_or_default().split_whitespace());
            match words[..] {
                [] => {}
                [entry, _, code, _] if Code::ALL.iter().any(|known| known.name == code) => {
                    lines.push(Line {
                        number: number + 1,
                        entry: entry.into(),
                        key: words.join(" "),
                        written: line.trim().into(),
                    });
                }
                _ => {
                    let message = "a line of a baseline has an entry, a passage, a code and a hash";
                    return Err(Diagnostic::at(span, message).hint("`--update-baseline` writes such lines"));
                }
            }
        }
        Ok(Baseline { file: file.into(), lines })
    }

    /// Marks the findings that it accepts. Gives a finding for each idle line about an audited entry.
    pub fn apply(&self, findings: &mut [Finding], is_audited: &dyn Fn(&str) -> bool) -> Vec<Finding> {
        let mut idle = self.by_key();
        for finding in findings.iter_mut().filter(|finding| can_be_accepted(finding.code)) {
            if idle.get_mut(key(finding).as_str()).and_then(Vec::pop).is_some() {
                (finding.accepted, finding.severity) = (true, Severity::Note);
            }
        }
        let report = |line: &Line| {
            let message = format!("the audit no longer finds `{}`; remove this line", line.key);
            Finding::new(Code::UNUSED_BASELINE, Place { line: line.number, column: 1 }, message)
                .in_file(&self.file)
        };
        idle.into_values().flatten().filter(|line| is_audited(&line.entry)).map(report).collect()
    }

    fn by_key(&self) -> HashMap<&str, Vec<&Line>> {
        let mut lines = HashMap::<_, Vec<_>>::new();
        self.lines.iter().rev().for_each(|line| lines.entry(line.key.as_str()).or_default().push(line));
        lines
    }

    /// The text that accepts just these findings. It keeps comments at the ends of lines, and the
    /// lines about entries that were not audited.
    pub fn updated(&self, findings: &[Finding], is_audited: &dyn Fn(&str) -> bool) -> String {
        let mut old = self.by_key();
        let keys = findings.iter().filter(|finding| can_be_accepted(finding.code)).map(key);
        let mut lines = Vec::from_iter(keys.map(|key| {
            old.get_mut(key.as_str()).and_then(Vec::pop).map_or(key, |line| line.written.clone())
        }));
        lines.extend(
            self.lines.iter().filter(|line| !is_audited(&line.entry)).map(|line| line.written.clone()),
        );
        lines.sort();
        lines.iter().fold(HEADER.into(), |text, line| text + line + "\n")
    }
}
