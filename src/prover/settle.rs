//! The verdict on one statement: a proof, a counterexample, or why there is neither.

use std::sync::Arc;

use super::advice;
use super::examples::{FIRST_ROUNDS, ROUNDS, Search, Unrefuted, witness};
use super::rewriter::{Rewriter, Stuck};
use super::tidy::tidy;
use super::workshop::Workshop;
use crate::diagnostic::printable;
use crate::kernel::answer::{Answer, leaves_alike};
use crate::kernel::chain::{Chain, Theorem};
use crate::kernel::context::Context;
use crate::kernel::error::{Error, Fault, Result, brief};
use crate::kernel::example::Refutation;
use crate::kernel::rules::quotient;
use crate::kernel::statement::{Kind, Statement};
use crate::kernel::term::{Op, Term};
use crate::kernel::verified::Evidence;

/// Whether the input is at fault, whatever the values of its givens.
fn is_mistake(error: &Error) -> bool {
    matches!(error.fault(), Fault::Mistyped { .. } | Fault::NotALaw(_) | Fault::NotAnMdp(_) | Fault::Scope(_))
}

/// Fails if the part could be evaluated nowhere, through a fault of the input.
fn check_for_mistake(unrefuted: &Unrefuted) -> Result<()> {
    match &unrefuted.error {
        Some(error) if unrefuted.passed.is_empty() && is_mistake(error) => Err(error.clone()),
        _ => Ok(()),
    }
}

fn undecided(reason: &str) -> Evidence {
    Evidence::None(printable(reason))
}

fn explained(error: &Error) -> String {
    match error.trail().first().filter(|_| matches!(error.fault(), Fault::Unshown(_) | Fault::Undefined(_))) {
        Some(term) => format!("{error}, in {}", brief(term)),
        None => error.to_string(),
    }
}

/// The statement that answers a goal, with its evidence. An error is a mistake in the input.
pub fn settle(
    shop: &Workshop,
    kind: Kind,
    asked: &Statement,
    by: &[Arc<Theorem>],
) -> Result<(Statement, Evidence)> {
    let with_parts = |parts: Vec<Term>| Statement { parts, ..asked.clone() };
    if !matches!(kind, Kind::Find | Kind::Compare) {
        return Ok((asked.clone(), decide(shop, asked, by)?));
    }
    let values = asked.parts.iter().map(|term| Rewriter::closed_form(shop, asked, term));
    let answer = values.collect::<Result<Vec<_>>>().and_then(|values| {
        let equations = asked.parts.iter().zip(&values).map(|(term, value)| term.binary(Op::Eq, value));
        let multiple = values.get(1).and_then(|of_y| ratio(shop, asked, &values[0], of_y));
        let statement = with_parts(match multiple {
            Some(factor) => vec![asked.parts[0].binary(Op::Eq, &factor.binary(Op::Mul, &asked.parts[1]))],
            None => equations.collect(),
        });
        Answer::read(shop.theory, kind, &statement).map(|_| statement)
    });
    let reason = match answer {
        Ok(statement) => match decide(shop, &statement, by)? {
            evidence @ Evidence::Proof(..) => return Ok((statement, evidence)),
            Evidence::None(reason) => reason,
            Evidence::Refutation(_) => "the closed form that was found does not hold everywhere".into(),
        },
        Err(error) if is_mistake(&error) => return Err(error),
        Err(error) => explained(&error),
    };
    // Such a statement fails only where a term is undefined.
    let defined = with_parts(asked.parts.iter().map(|term| term.binary(Op::Eq, term)).collect());
    for part in 0..defined.parts.len() {
        if Rewriter::start(shop, &defined, part, &[]).is_err() {
            match Search::new(shop, &defined, part, None).counterexample(ROUNDS) {
                Ok(refutation) => return Ok((defined, Evidence::Refutation(refutation))),
                Err(unrefuted) => check_for_mistake(&unrefuted)?,
            }
        }
    }
    Ok((defined, undecided(&reason)))
}

/// The number c with `x = c*y`, for closed forms x and y.
fn ratio(shop: &Workshop, within: &Statement, x: &Term, y: &Term) -> Option<Term> {
    let context = Context::of(shop.theory, within).ok()?;
    let (mut evaluator, env) = (context.evaluator(), context.symbols());
    let (Ok(x), Ok(y)) = (evaluator.eval(x, &env), evaluator.eval(y, &env)) else {
        return Some(tidy(&quotient(&x.binary(Op::Div, y)).ok()?));
    };
    let [xs, ys] = leaves_alike(&mut evaluator, [&x, &y]).ok()?;
    let mut pairs =
        xs.entries().iter().zip(ys.entries()).filter_map(|(x, y)| Some((x.number().ok()?, y.number().ok()?)));
    let factor =
        pairs.find(|(_, y)| !y.is_zero()).map_or(Some(1.into()), |(x, y)| x.value().over(y.value()).ok())?;
    let multiple = evaluator.binary(Op::Mul, &factor.clone().into(), &y).ok()?;
    evaluator.compare(Op::Eq, &x, &multiple).ok()?.then(|| tidy(&factor))
}

fn decide(shop: &Workshop, statement: &Statement, by: &[Arc<Theorem>]) -> Result<Evidence> {
    let (mut chains, mut reason) = (vec![], None);
    for part in 0..statement.parts.len() {
        match decide_part(shop, statement, part, by)? {
            Part::Proved(chain) => chains.push(chain),
            Part::Refuted(refutation) => return Ok(Evidence::Refutation(refutation)),
            Part::Undecided(why) => reason = reason.or(Some(why)),
        }
    }
    if let Some(reason) = reason {
        return Ok(undecided(&reason));
    }
    let theorem = Theorem::new(shop.theory, statement.clone(), chains)?;
    Ok(match witness(shop, statement) {
        Some(example) => Evidence::Proof(theorem, example),
        None => undecided(
            "no values were found that meet all the hypotheses, which may contradict each other; write an instance that meets them",
        ),
    })
}

enum Part<'t> {
    Proved(Chain<'t>),
    Refuted(Arc<Refutation>),
    Undecided(String),
}

/// Tries a plain proof, a few instances, a thorough proof and then more instances.
fn decide_part<'t>(
    shop: &Workshop<'t>,
    statement: &Statement,
    part: usize,
    by: &[Arc<Theorem>],
) -> Result<Part<'t>> {
    let (chain, why, suggestion) = match Rewriter::start(shop, statement, part, by).map(Rewriter::prove) {
        Ok(Ok(chain)) => return Ok(Part::Proved(chain)),
        Ok(Err(stuck)) => {
            let Stuck { chain, goal, obstacle } = *stuck;
            let left = || format!("what is left to show is {}", brief(&goal));
            let why = obstacle.as_ref().map_or_else(left, explained);
            (Some(chain), why, Some(advice::suggestion(shop.theory, &goal)))
        }
        Err(error) if is_mistake(&error) => return Err(error),
        Err(error) => (None, explained(&error), None),
    };
    let search = Search::new(shop, statement, part, chain.as_ref().filter(|chain| !chain.links().is_empty()));
    let (mut found, is_general) = (search.counterexample(FIRST_ROUNDS), !shop.theory.is_concrete());
    if found.is_err() && is_general {
        if let Ok(chain) = Chain::start_in_doubt(shop.theory, statement, part)
            && let Some(chain) = Rewriter::new(shop, statement, chain, by).prove_thoroughly()
        {
            return Ok(Part::Proved(chain));
        }
        found = search.counterexample(ROUNDS);
    }
    let unrefuted = match found {
        Ok(refutation) => return Ok(Part::Refuted(refutation)),
        Err(unrefuted) => unrefuted,
    };
    check_for_mistake(&unrefuted)?;
    let mut reasons = vec![why];
    if is_general {
        reasons.extend(advice::instances(shop.theory, statement, &unrefuted).into_iter().chain(suggestion));
    }
    Ok(Part::Undecided(reasons.join("; ")))
}
