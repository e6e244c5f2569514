//! What Lean made of each statement, for people and for programs.

use std::collections::BTreeMap;

use serde::Serialize;

use super::described;
use crate::kernel::verified::Verified;
use crate::render::page::{Page, Tone};
use crate::text::counted;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "verdict", content = "reason", rename_all = "snake_case")]
pub enum Finding {
    Checked,
    NotChecked(String),
    /// Lean proves the opposite of the certificate's verdict.
    Contradicted,
}

/// By the position of the step.
pub type Findings = BTreeMap<usize, Finding>;

pub fn summarise(page: &mut Page, verified: &Verified, findings: &Findings) {
    let checked = findings.values().filter(|finding| **finding == Finding::Checked).count();
    page.line(2, &format!("Lean checked {checked} of {}.", counted(findings.len(), "statement")));
    for (&step, finding) in findings {
        let step = described(&verified.steps()[step]);
        match finding {
            Finding::Checked => {}
            Finding::NotChecked(why) => page.remark(2, &format!("not checked by Lean: {step}: {why}")),
            Finding::Contradicted => {
                page.headed(2, ("CONTRADICTED", Tone::Bad), &format!(" by Lean: {step}"), 2)
            }
        }
    }
}
