//! What was checked in an entry, and how far that certifies each of its passages.

use std::fmt::Display;

use serde::{Serialize, Serializer};

use super::entry::{Entry, Passage, Place, Role};
use super::finding::{Code, Finding};
use crate::render::values::abridged;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Certified,
    PartlyCertified,
    Refuted,
    NotChecked,
}

impl Status {
    pub const ALL: [Status; 4] =
        [Status::Certified, Status::PartlyCertified, Status::Refuted, Status::NotChecked];

    pub fn name(self) -> &'static str {
        match self {
            Status::Certified => "certified",
            Status::PartlyCertified => "partly certified",
            Status::Refuted => "refuted",
            Status::NotChecked => "not checked",
        }
    }
}

impl Serialize for Status {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Certified,
    Refuted,
    /// True only of the entry's numbers, or only to fewer digits than it prints.
    Flawed,
    /// False on purpose, or about another structure.
    SetAside,
    NotChecked,
}

impl Verdict {
    pub const ALL: [Verdict; 5] =
        [Verdict::Certified, Verdict::Refuted, Verdict::Flawed, Verdict::SetAside, Verdict::NotChecked];

    pub fn name(self) -> &'static str {
        match self {
            Verdict::Certified => "certified",
            Verdict::Refuted => "refuted",
            Verdict::Flawed => "flawed",
            Verdict::SetAside => "set aside",
            Verdict::NotChecked => "not checked",
        }
    }
}

impl Serialize for Verdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// One printed relation, or one statement of the companion.
#[derive(Clone, Debug, Serialize)]
pub struct Check {
    #[serde(flatten)]
    pub place: Place,
    /// In LaTeX, as printed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub formula: Option<String>,
    /// What the kernel was asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reading: Option<String>,
    /// It has only numbers, and so needs no companion.
    pub closed: bool,
    /// If so, the position of its formula among those of the passage.
    #[serde(skip)]
    pub position: Option<usize>,
    pub verdict: Verdict,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reason: String,
    /// Under which it is also a finding.
    #[serde(skip)]
    pub code: Option<Code>,
}

/// How a companion stands to a passage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cover {
    NoCompanion,
    NotPinned,
    Stale,
    /// Unchanged, but what the model was written for is not.
    ModelStale,
    Pinned,
}

#[derive(Debug, Serialize)]
pub struct PassageRecord {
    pub label: String,
    pub role: Role,
    pub line: usize,
    pub status: Status,
    /// Why it is not certified.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reason: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<Check>,
}

#[derive(Debug, Serialize)]
pub struct Record {
    pub id: String,
    pub file: String,
    pub title: String,
    pub kind: String,
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub companion: Option<String>,
    pub deps: Vec<String>,
    /// The refuted entries that it depends on, directly or not.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rests_on_refuted: Vec<String>,
    pub steps: Vec<PassageRecord>,
    /// The others in which something was checked.
    pub passages: Vec<PassageRecord>,
}

impl Check {
    pub fn new(place: Place, formula: Option<String>, reading: Option<String>) -> Check {
        Check {
            place,
            formula,
            reading,
            closed: false,
            position: None,
            verdict: Verdict::NotChecked,
            reason: String::new(),
            code: None,
        }
    }

    pub fn certified(self) -> Check {
        Check { verdict: Verdict::Certified, ..self }
    }

    pub fn found(self, verdict: Verdict, code: impl Into<Option<Code>>, reason: impl Into<String>) -> Check {
        Check { verdict, code: code.into(), reason: reason.into(), ..self }
    }

    pub fn unchecked(self, code: impl Into<Option<Code>>, why: impl Display) -> Check {
        self.found(Verdict::NotChecked, code, format!("is not checked: {why}"))
    }

    pub fn set_aside(self, why: &str) -> Check {
        self.found(Verdict::SetAside, Code::SET_ASIDE, format!("is set aside: {why}"))
    }

    /// As printed, or else as the companion states it.
    pub fn subject(&self) -> &str {
        self.formula.as_deref().or(self.reading.as_deref()).unwrap_or_default()
    }

    /// The formula, then what is wrong with it.
    fn sentence(&self) -> String {
        format!("`{}` {}", abridged(self.subject()), self.reason)
    }

    pub fn finding(&self, passage: &str) -> Option<Finding> {
        let subject = self.subject().replace(' ', "");
        let finding = Finding::new(self.code?, self.place, self.sentence()).about(passage, subject);
        Some(Finding { formula: self.formula.clone(), reading: self.reading.clone(), ..finding })
    }
}

impl PassageRecord {
    /// Words are never checked, so only a companion that pins them can make a passage certified.
    pub fn new(entry: &Entry, passage: &Passage, mut checks: Vec<Check>, cover: Cover) -> PassageRecord {
        checks.sort_by_key(|check| check.place);
        let first = |verdict: Verdict| checks.iter().find(|check| check.verdict == verdict);
        let uses_model = checks.iter().any(|check| check.verdict == Verdict::Certified && !check.closed);
        let gap = match (cover, first(Verdict::Flawed).or(first(Verdict::NotChecked))) {
            (Cover::Stale, _) => Some("it has changed since the companion pinned it".into()),
            (Cover::ModelStale, _) => {
                Some("what it assumes has changed since the companion pinned it".into())
            }
            (Cover::NotPinned, _) => Some("the companion does not cover it".into()),
            (_, Some(check)) => Some(check.sentence()),
            (Cover::NoCompanion, _) if first(Verdict::Certified).is_none() => {
                Some("no companion, and it asserts no relation between numbers".into())
            }
            (Cover::NoCompanion, _) => {
                Some("no companion, so only relations between numbers were checked".into())
            }
            (Cover::Pinned, None) if !uses_model => Some("the companion says nothing of it".into()),
            (Cover::Pinned, None) => None,
        };
        let (status, reason) = match (first(Verdict::Refuted), gap) {
            (Some(check), _) => (Status::Refuted, check.sentence()),
            (None, None) => (Status::Certified, String::new()),
            (None, Some(gap)) if first(Verdict::Certified).is_some() => (Status::PartlyCertified, gap),
            (None, Some(gap)) => (Status::NotChecked, gap),
        };
        let (label, role, line) = (passage.label.clone(), passage.role, entry.place(passage.start).line);
        PassageRecord { label, role, line, status, reason, checks }
    }
}

impl Record {
    pub fn all_passages(&self) -> impl Iterator<Item = &PassageRecord> {
        self.steps.iter().chain(&self.passages)
    }

    /// An entry is certified when it has steps, all of them are, it has no error, and no relation in its
    /// statement or in what is given is left open.
    pub fn judge(&mut self, has_errors: bool, is_refuted: bool) {
        let has = |passage: &PassageRecord, verdicts: &[Verdict]| {
            passage.checks.iter().any(|check| verdicts.contains(&check.verdict))
        };
        let is_open = |passage: &PassageRecord| {
            matches!(passage.role, Role::Statement | Role::Given)
                && has(passage, &[Verdict::NotChecked, Verdict::Flawed])
        };
        let is_whole = !self.steps.is_empty()
            && self.steps.iter().all(|step| step.status == Status::Certified)
            && !self.passages.iter().any(is_open);
        self.status = if is_refuted {
            Status::Refuted
        } else if is_whole && !has_errors {
            Status::Certified
        } else if self.all_passages().any(|passage| has(passage, &[Verdict::Certified])) {
            Status::PartlyCertified
        } else {
            Status::NotChecked
        };
    }
}
