//! A `.claim` file that gives an entry's model and notation, so that its own formulas can be proved.

pub mod draft;
mod hypotheses;
mod names;
pub mod pins;
mod plan;
mod planner;
mod verdicts;

use super::closed::Checker;
use super::entry::{Entry, Place};
use super::finding::{Code, Finding};
use super::questions::Questions;
use super::record::{Check, Cover};
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::tree::Item;
use crate::syntax::{covers, parse_file};

/// Gives the text of a file that the companion names.
pub type Files = Box<dyn Fn(&str) -> Result<String, Diagnostic> + Send + Sync>;

/// For each passage.
type Checks = [Vec<Check>];

pub struct Companion {
    pub file: String,
    /// The id that it names.
    pub entry: String,
    pub text: String,
    files: Files,
    items: Result<Vec<Item>, Diagnostic>,
}

impl Companion {
    /// `None` if the file names no entry.
    pub fn read(file: &str, text: String, files: Files) -> Option<Companion> {
        let items = parse_file(&text);
        let entry = match &items {
            Ok(items) => items.iter().find_map(|item| match item {
                Item::Entry(id) => Some(id.text.to_string()),
                _ => None,
            }),
            // Its entry must not pass as one that has no companion.
            Err(_) => text
                .lines()
                .find_map(|line| Some(line.trim().strip_prefix("entry ")?.split_whitespace().next()?.into())),
        };
        Some(Companion { file: file.into(), entry: entry?, text, files, items })
    }

    fn items(&self) -> &[Item] {
        self.items.as_deref().unwrap_or_default()
    }

    fn covers(&self) -> impl Iterator<Item = &covers::Cover> {
        self.items().iter().filter_map(|item| match item {
            Item::Cover(cover) => Some(cover),
            _ => None,
        })
    }

    fn cover(&self, label: &str) -> Option<&covers::Cover> {
        self.covers().find(|cover| *cover.label.text == *label)
    }

    fn questions(&self, questions: &[&str]) -> Result<Questions, Diagnostic> {
        Questions::new(&self.text, Some(&*self.files), questions)
    }

    /// A finding in this file.
    fn finding(&self, code: Code, span: Option<Span>, message: impl Into<String>) -> Finding {
        let place = span
            .map(|span| span.position(&self.text))
            .map_or(Place::START, |(line, column)| Place { line, column });
        Finding::new(code, place, message).in_file(&self.file)
    }

    fn mistake(&self, error: Diagnostic) -> Finding {
        let hint = error.hint.map(|hint| format!("; {hint}")).unwrap_or_default();
        self.finding(Code::BAD_COMPANION, error.span, error.message + &hint)
    }

    /// Its entry was not found.
    pub(super) fn orphaned(&self, is_library_whole: bool) -> Finding {
        let code = if is_library_whole { Code::BAD_COMPANION } else { Code::OUTSIDE };
        self.finding(code, None, format!("its entry `{}` is not among those audited", self.entry))
    }

    /// Adds to the checks of the closed relations, and says how each passage is pinned.
    pub(super) fn check(
        &self,
        entry: &Entry,
        closed: &Checker,
        checks: &mut Checks,
        findings: &mut Vec<Finding>,
    ) -> Vec<Cover> {
        let unused = vec![Cover::NotPinned; checks.len()];
        if let Err(error) = &self.items {
            findings.push(self.mistake(error.clone()));
            return unused;
        }
        let covers = pins::compare(self, entry, findings);
        let plan = planner::plan(self, entry, closed, &covers);
        match plan.and_then(|plan| verdicts::settle(self, entry, plan, checks, findings)) {
            Ok(()) => covers,
            Err(error) => {
                findings.push(self.mistake(error));
                unused
            }
        }
    }
}

/// An entry has one companion.
pub(super) fn rivals(companions: &[&Companion]) -> Vec<Finding> {
    let second = |other: &&Companion| {
        let message = format!("{} is already the companion of {}", companions[0].file, other.entry);
        other.finding(Code::BAD_COMPANION, None, message)
    };
    companions.iter().skip(1).map(second).collect()
}
