//! Summing over exchangeable draws through the law of a statistic (docs/statistic.md).
//!
//! A term is staged: everything that does not depend on how often each outcome is drawn is evaluated
//! now, and the rest becomes a graph over a few counts. The graph is then evaluated once for each
//! value of those counts. This method never calls a term undefined by itself: it proposes an outcome,
//! and the plain evaluator is run on that.

mod algebra;
mod average;
mod dot;
mod drawing;
mod folds;
mod graph;
mod groups;
mod lattice;
mod machine;
mod mass;
mod reduce;
mod stage;
mod states;
mod sums;

use std::cell::Cell;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::calls::Key;
use super::gradient::Direction;
use super::{Env, Evaluator, Weight};
use crate::kernel::error::{Error, Fault, Result, unshown};
use crate::kernel::term::Term;
use crate::kernel::value::Value;
use folds::{Pick, Ranking};
use graph::{Graph, Id};
use groups::{Group, Member, Span};

type Map<K, V> = IndexMap<K, V, FxBuildHasher>;
type Set<T> = IndexSet<T, FxBuildHasher>;

/// What is wanted of the term.
#[derive(Clone, Copy)]
pub(super) enum Goal<'a> {
    Mean,
    /// A tuple of (value, mass) pairs, in which a value may be repeated.
    Law,
    /// That each value of positive probability passes the check.
    Check(&'a dyn Fn(&mut Evaluator, Value) -> Result<()>),
}

/// Why staging ends early.
enum Stop {
    /// The nearest fold over an anonymous index may list its range instead.
    Error(Error),
    /// Ends the attempt: a draw must be made first, or a limit is passed.
    Fail(Error),
    /// The fold that bound the member at this depth must run over this group.
    Join(usize, usize),
    /// The fold that bound the member at this depth must list its range.
    List(usize),
    /// The groups have changed.
    Restart,
    /// The term must be staged once for each outcome that this `argmax` or `first` may pick.
    Pick(Box<Ranking>),
}

impl<E: Into<Error>> From<E> for Stop {
    fn from(error: E) -> Stop {
        let error = error.into();
        if error.is_past_a_limit() { Stop::Fail(error) } else { Stop::Error(error) }
    }
}

type Staged<T = Id> = std::result::Result<T, Stop>;

/// Where `guard` holds, the term has `value` with probability `share`.
struct Case {
    guard: Id,
    share: Id,
    value: Id,
    pick: Option<Pick>,
}

/// One attempt, given the draws that the evaluator has made so far.
struct Summation<'e, 't> {
    evaluator: &'e mut Evaluator<'t>,
    term: &'e Term,
    env: &'e Env,
    goal: Goal<'e>,
    /// Those of the sum itself, in which the masses are taken.
    directions: Rc<[Direction]>,
    groups: Vec<Group>,
    /// Ranges that overlap a longer one, and indices that a condition names. Neither is anonymous.
    listed: Vec<Span>,
    named: Vec<i64>,
    pick: Option<Pick>,
    /// The pick, then the variables of the enclosing folds.
    scope: Vec<Member>,
    staged: Map<Key, Id>,
    graph: Graph,
    power: Option<Rc<lattice::Power>>,
    /// Set when an error is the plain evaluator's, on a whole outcome.
    is_confirmed: &'e Cell<bool>,
}

impl<'t> Evaluator<'t> {
    /// Visits the goal's result on each outcome of the draws that must be made one by one. Fails with
    /// [`Fault::TooManyOutcomes`] wherever listing every outcome might do better.
    pub(super) fn by_statistic(
        &mut self,
        weight: &Weight,
        (term, env): (&Term, &Env),
        goal: Goal,
        visit: &mut dyn FnMut(&mut Self, Value, &Weight) -> Result<()>,
    ) -> Result<()> {
        let (is_confirmed, is_too_large) = (Cell::new(false), Cell::new(false));
        let attempt = |evaluator: &mut Evaluator<'t>| {
            if is_confirmed.replace(false) {
                // It was on an outcome of probability 0, whose other values `law` would miss.
                return unshown("which values have probability 0");
            }
            if evaluator.draws().iter().any(|drawn| drawn.indices.iter().any(groups::is_anonymous)) {
                // It was made at an index of an enclosing sum, and may be any draw of a group.
                return unshown("which draw has been made");
            }
            let was_summing = std::mem::replace(&mut evaluator.outcome.is_summing, true);
            let result = Summation::new(evaluator, term, env, goal, &is_confirmed).run();
            evaluator.outcome.is_summing = was_summing;
            is_too_large.set(result.as_ref().is_err_and(Error::is_past_a_limit));
            result
        };
        let reason = match self.explore(weight, &attempt, visit) {
            Ok(()) if !is_confirmed.get() => return Ok(()),
            Err(error) if is_confirmed.get() => return Err(error),
            Err(error) if is_too_large.get() => error.to_string().replace("too large: ", ""),
            _ => NOT_SYMMETRIC.into(),
        };
        Err(Fault::TooManyOutcomes(reason).into())
    }
}

const NOT_SYMMETRIC: &str = "no symmetry among the draws was found. Use fewer draws or outcomes, \
    or use an index only to pick a draw or in `j != i`";

impl<'e, 't> Summation<'e, 't> {
    fn new(
        evaluator: &'e mut Evaluator<'t>,
        term: &'e Term,
        env: &'e Env,
        goal: Goal<'e>,
        is_confirmed: &'e Cell<bool>,
    ) -> Self {
        let directions = evaluator.directions.clone();
        let (groups, listed, named, pick, scope, staged, graph, power) = Default::default();
        Summation {
            evaluator,
            term,
            env,
            goal,
            directions,
            groups,
            listed,
            named,
            pick,
            scope,
            staged,
            graph,
            power,
            is_confirmed,
        }
    }

    fn run(mut self) -> Result<Value> {
        let cases = loop {
            self.graph = Graph::default();
            match self.cases() {
                Ok(cases) => break cases,
                Err(Stop::Restart) => self.evaluator.spend(1_000)?,
                Err(Stop::Error(error) | Stop::Fail(error)) => return Err(error),
                Err(_) => return unshown("a symmetry"),
            }
        };
        match self.goal {
            Goal::Mean => self.mean(cases),
            _ => self.values(cases),
        }
    }

    fn cases(&mut self) -> Staged<Vec<Case>> {
        match self.stage_with(None) {
            Ok(value) => {
                let (guard, share) = (self.constant(Value::Truth(true))?, self.constant(1.into())?);
                Ok(vec![Case { guard, share, value, pick: None }])
            }
            Err(Stop::Pick(ranking)) => self.picks(&ranking),
            Err(stop) => Err(stop),
        }
    }

    fn stage_with(&mut self, pick: Option<Pick>) -> Staged {
        self.staged.clear();
        self.pick = pick;
        let (term, env) = (self.term, self.env);
        match self.pick.as_ref().and_then(|pick| pick.member.clone()) {
            Some(member) => self.supposing(member, |this| this.stage(term, env)),
            None => self.stage(term, env),
        }
    }
}
