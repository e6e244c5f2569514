//! The kernel's answers to a plan, as checks of the entry's formulas.

use super::plan::{Plan, Purpose, Subject, Task};
use super::{Checks, Companion, hypotheses};
use crate::audit::closed::false_as_printed;
use crate::audit::entry::{Entry, Role};
use crate::audit::finding::{Code, Finding};
use crate::audit::questions::{Answer, Answers};
use crate::audit::record::{Check, Verdict};
use crate::diagnostic::Diagnostic;
use crate::kernel::statement::Kind;
use crate::syntax::tree::Item;
use crate::text::on_one_line;

pub fn settle(
    companion: &Companion,
    entry: &Entry,
    plan: Plan,
    checks: &mut Checks,
    findings: &mut Vec<Finding>,
) -> Result<(), Diagnostic> {
    let answers = companion.questions(&plan.asked())?.settle()?;
    let weak = hypotheses::too_weak(companion, &plan, &answers.asked)?;

    for &(passage, formula) in &plan.unasserted {
        for check in &mut checks[passage] {
            if check.position == Some(formula) && check.verdict == Verdict::Refuted {
                *check = check.clone().set_aside("the companion says that it is not asserted");
            }
        }
    }
    for (number, task) in plan.tasks.iter().enumerate() {
        for (position, subject) in task.subjects.iter().enumerate() {
            let check = match &weak {
                Some(weak) if weak.task == number => weak.check.clone(),
                Some(weak) if weak.lapsed.contains(&task.question) => subject.check.clone().found(
                    Verdict::NotChecked,
                    None,
                    "is not proved from the hypotheses that the entry prints",
                ),
                _ => verdict(task, position, subject, &answers.asked),
            };
            checks[subject.passage].push(check);
        }
    }
    plan.unasked.into_iter().for_each(|subject| checks[subject.passage].push(subject.check));
    own_statements(companion, entry, &answers, checks, findings);
    Ok(())
}

fn verdict(task: &Task, position: usize, subject: &Subject, answers: &[Answer]) -> Check {
    let check = subject.check.clone();

    match (&answers[task.question], &task.purpose) {
        (Answer::Undecided(why), _) => check.unchecked(Code::UNDECIDED, why),
        (Answer::Unusable(why), _) => {
            check.unchecked(Code::UNBOUND, format!("its reading does not fit the model: {why}"))
        }
        (Answer::Proved, Purpose::Row { is_denial: false }) => check.certified(),
        (Answer::Proved, Purpose::Row { is_denial: true }) => {
            check.found(Verdict::Refuted, Code::REFUTED, "is true, but the entry denies it")
        }
        (Answer::Fails(refuted), Purpose::Row { is_denial: true }) if refuted.gap.is_none() => {
            check.found(Verdict::Certified, None, format!("is denied, and {}", refuted.reason))
        }
        (Answer::Fails(refuted), Purpose::Row { .. }) => {
            let overlaps = |subject: &Subject| {
                subject.span.zip(refuted.span).is_some_and(|(a, b)| a.start < b.end && b.start < a.end)
            };
            match task.subjects.iter().position(overlaps).unwrap_or(0) == position {
                true if subject.is_value => {
                    let reason =
                        format!("does not fit the companion's statement about it, which {}", refuted.reason);
                    check.found(Verdict::Refuted, Code::REFUTED, reason)
                }
                true => check.found(Verdict::Refuted, Code::REFUTED, &refuted.reason),
                false => check.unchecked(None, "it is stated along with a formula that fails"),
            }
        }
        (Answer::Fails(refuted), Purpose::Link { assertion, truncated, .. }) => {
            let is_truncated = truncated.is_some_and(|question| matches!(answers[question], Answer::Proved));
            false_as_printed(check, assertion, refuted.clone(), is_truncated, Code::REFUTED)
        }
        (Answer::Proved, Purpose::Link { general, .. }) => {
            let coincidence = general.iter().find_map(|(name, question)| match &answers[*question] {
                Answer::Fails(refuted) if refuted.gap.is_none() => Some(format!(
                    "holds only for the entry's own `{name}`; for another it {}",
                    refuted.reason
                )),
                _ => None,
            });
            match coincidence {
                Some(reason) => check.found(Verdict::Flawed, Code::COINCIDENCE, reason),
                None => check.certified(),
            }
        }
    }
}

/// A statement with the label of a step or fact says what that passage says in words.
fn own_statements(
    companion: &Companion,
    entry: &Entry,
    answers: &Answers,
    checks: &mut Checks,
    findings: &mut Vec<Finding>,
) {
    for item in companion.items() {
        let Item::Goal(goal) = item else { continue };
        let Some((label, answer)) =
            goal.label.as_ref().and_then(|label| answers.own.get_key_value(&*label.text))
        else {
            continue;
        };
        let fault = match answer {
            Answer::Proved if goal.kind != Kind::Refute => None,
            Answer::Fails(refuted) if goal.kind == Kind::Refute && refuted.gap.is_none() => None,
            Answer::Proved => Some((Code::BAD_COMPANION, "is true".into())),
            Answer::Fails(refuted) => Some((Code::BAD_COMPANION, refuted.reason.clone())),
            Answer::Undecided(why) | Answer::Unusable(why) => {
                Some((Code::UNDECIDED, format!("is undecided: {why}")))
            }
        };
        if let Some((code, why)) = &fault {
            findings.push(
                companion
                    .finding(*code, Some(goal.span), format!("the companion's statement `{label}` {why}"))
                    .about(label, "own"),
            );
        }
        let passage = entry
            .passages
            .iter()
            .position(|one| one.label == *label && matches!(one.role, Role::Step | Role::Fact));
        if let Some(passage) = passage {
            let reading = on_one_line(&companion.text[goal.span.start..goal.span.end]);
            let check = Check::new(entry.place(entry.passages[passage].start), None, Some(reading));
            checks[passage].push(match fault {
                Some((_, why)) => check.found(Verdict::NotChecked, None, why),
                None => check.certified(),
            });
        }
    }
}
