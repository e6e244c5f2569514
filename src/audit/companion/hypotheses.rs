//! An entry's formulas must follow from the hypotheses that it prints, not only from the companion's.

use super::Companion;
use super::plan::{Plan, Purpose, Task};
use crate::audit::finding::Code;
use crate::audit::questions::{Answer, Questions};
use crate::audit::record::{Check, Verdict};
use crate::diagnostic::Diagnostic;
use crate::kernel::statement::Declaration;
use crate::kernel::term::{Head, Name, Op, Term};

/// A printed hypothesis from which some formulas do not follow.
pub struct Weakness {
    /// The position of its task.
    pub task: usize,
    pub check: Check,
    /// The questions that are proved only under the companion's hypotheses.
    pub lapsed: Vec<usize>,
}

/// The givens and params that a term mentions.
fn unknowns(term: &Term, declarations: &[Declaration]) -> Vec<Name> {
    let open = declarations
        .iter()
        .filter(|one| matches!(one, Declaration::Given { .. } | Declaration::Param { value: None, .. }));
    let is_mentioned = |name: &&Name| term.contains(&Term::named(name));
    open.filter_map(Declaration::name).filter(is_mentioned).cloned().collect()
}

/// Whether it compares a given or a param with something that mentions no other declaration.
fn is_bound(term: &Term, declarations: &[Declaration]) -> bool {
    let unknowns = unknowns(term, declarations);
    let is_other = |part: &Term| matches!(part.head(), Head::Call(name) if !unknowns.contains(name));
    term.as_comparison().is_some_and(|(op, a, b)| {
        op != Op::Eq && [a, b].iter().any(|side| matches!(side.head(), Head::Call(_)))
    }) && !term.any(&mut |part| is_other(part) || matches!(part.head(), Head::Var(_)))
}

/// With `a > b` as `b < a`.
fn rising(term: &Term) -> Term {
    match term.as_comparison() {
        Some((Op::Gt, a, b)) => b.binary(Op::Lt, a),
        Some((Op::Ge, a, b)) => b.binary(Op::Le, a),
        _ => term.clone(),
    }
}

/// Each bound that the entry prints among what is given, with the position of its task.
fn printed(questions: &Questions, plan: &Plan) -> Vec<(usize, Term)> {
    let mut bounds = vec![];
    for (number, task) in plan.tasks.iter().enumerate() {
        let goal = questions
            .goal(task.question)
            .filter(|_| matches!(task.purpose, Purpose::Link { may_be_hypothesis: true, .. }));
        let parts = goal
            .filter(|goal| goal.statement.hypotheses.is_empty())
            .into_iter()
            .flat_map(|goal| &goal.statement.parts);
        bounds.extend(
            parts
                .filter(|part| is_bound(part, &questions.model.declarations))
                .map(|part| (number, rising(part))),
        );
    }
    bounds
}

/// The declarations with the printed bounds in place of the companion's on the same names; and those.
fn with_bounds(all: &[Declaration], printed: &[(usize, Term)]) -> (Vec<Declaration>, Vec<Term>) {
    let bounded = Vec::from_iter(printed.iter().flat_map(|(_, bound)| unknowns(bound, all)));
    let is_replaced =
        |term: &Term| is_bound(term, all) && unknowns(term, all).iter().all(|name| bounded.contains(name));
    let (mut declarations, mut replaced) = (vec![], vec![]);
    for declaration in all {
        let Declaration::Assume(hypothesis) = declaration else {
            declarations.push(declaration.clone());
            let follows = |bound: &&Term| {
                unknowns(bound, all).last().is_some_and(|last| Some(last) == declaration.name())
            };
            declarations.extend(
                printed.iter().map(|(_, bound)| bound).filter(follows).cloned().map(Declaration::Assume),
            );
            continue;
        };
        let (own, kept): (Vec<_>, Vec<_>) = hypothesis.operands(Op::And).into_iter().partition(is_replaced);
        replaced.extend(own);
        declarations.extend(kept.into_iter().map(Declaration::Assume));
    }
    (declarations, replaced)
}

/// Proves everything again with the printed bounds in place of the companion's, if they differ.
pub fn too_weak(
    companion: &Companion,
    plan: &Plan,
    answers: &[Answer],
) -> Result<Option<Weakness>, Diagnostic> {
    let mut questions = companion.questions(&plan.asked())?;
    let is_proved = |task: &Task| matches!(answers[task.question], Answer::Proved);
    let printed = printed(&questions, plan);
    if !printed.iter().all(|(task, _)| is_proved(&plan.tasks[*task])) {
        return Ok(None);
    }
    let all = std::mem::take(&mut questions.model.declarations);
    let (declarations, replaced) = with_bounds(&all, &printed);
    let Some(lost) = replaced.iter().find(|own| printed.iter().all(|(_, bound)| *bound != rising(own)))
    else {
        return Ok(None);
    };
    let names = unknowns(lost, &all);
    let about =
        printed.iter().filter(|(_, bound)| unknowns(bound, &all).iter().any(|name| names.contains(name)));
    let Some((blamed, _)) = about.min_by_key(|(_, bound)| replaced.iter().any(|own| rising(own) == *bound))
    else {
        return Ok(None);
    };

    questions.model.declarations = declarations;
    questions.forget_own_statements();
    let again = questions.settle()?.asked;
    let lapsed =
        plan.tasks.iter().filter(|task| is_proved(task) && !matches!(again[task.question], Answer::Proved));
    let first = lapsed
        .clone()
        .min_by_key(|task| (!matches!(again[task.question], Answer::Fails(_)), task.subjects[0].check.place));
    Ok(first.map(|first| {
        let (own, other) = (plan.tasks[*blamed].subjects[0].check.clone(), &first.subjects[0].check);
        let other = format!("`{}` on line {}", other.subject(), other.place.line);
        let check = match &again[first.question] {
            Answer::Fails(refuted) => own.found(
                Verdict::Refuted,
                Code::WEAK_HYPOTHESIS,
                format!("allows too much: {other} {}", refuted.reason),
            ),
            _ => {
                let lost = lost.readable(&|_| false);
                let reason =
                    format!("is weaker than the companion's `{lost}`, without which {other} is not proved");
                own.found(Verdict::NotChecked, Code::UNDECIDED, reason)
            }
        };
        Weakness { task: *blamed, check, lapsed: lapsed.map(|task| task.question).collect() }
    }))
}
