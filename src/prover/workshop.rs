//! Everything that the statements about one theory share.

use std::cell::RefCell;
use std::collections::HashSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::draws::Draws;
use super::polynomial::collected;
use crate::kernel::chain::Theorem;
use crate::kernel::example::Example;
use crate::kernel::rules::quotient;
use crate::kernel::statement::{Kind, Setting};
use crate::kernel::term::{Op, Term};
use crate::kernel::theory::Theory;

/// Above this size of group, a polynomial estimator is quicker by the rules than by evaluation.
/// Their cost doubles with each further index sum in a product.
const LARGE_GROUP: i64 = 64;
/// A product of more index sums than this has too many cross terms to be worth reading.
const READABLE_DEGREE: u32 = 2;

/// A proved statement that later ones may cite.
#[derive(Clone)]
pub struct Known {
    pub theorem: Arc<Theorem>,
    pub example: Example,
    pub kind: Kind,
    /// `None` if the prover derived it.
    pub label: Option<String>,
}

pub struct Workshop<'t> {
    pub theory: &'t Arc<Theory>,
    pub draws: Draws<'t>,
    pub known: RefCell<Vec<Known>>,
    /// The kinds of statement that may be derived.
    pub derives: Vec<Kind>,
    /// Quantities that the file has names for, such as `grad(J)`, in which results are stated.
    pub named: Vec<Term>,
    /// The written instances, which are the first examples to try.
    pub instances: Vec<Setting>,
    /// What [`Workshop::as_the_rules_write`] has given so far.
    respelled: RefCell<FxHashMap<Term, Term>>,
}

impl<'t> Workshop<'t> {
    pub fn new(theory: &'t Arc<Theory>) -> Self {
        let draws = Draws::new(theory);
        Workshop {
            theory,
            draws,
            known: RefCell::default(),
            derives: vec![],
            named: vec![],
            instances: vec![],
            respelled: RefCell::default(),
        }
    }

    /// The term with its monomial, if it is the expectation of one, in the form that the rules leave.
    pub fn as_the_rules_write(&self, term: &Term) -> Term {
        let Some([body]) = term.as_op(Op::Expect) else { return term.clone() };
        let monomial = || {
            let is_monomial = quotient(body).ok()?.terms()?.len() == 1;
            collected(body, &|_| true, &[]).filter(|_| is_monomial)
        };
        let respelled = || monomial().map_or(term.clone(), |monomial| term.with_children(vec![monomial]));
        self.respelled.borrow_mut().entry(term.clone()).or_insert_with(respelled).clone()
    }

    /// Whether the rules should reduce `E[body]`, rather than the evaluator.
    pub fn prefers_rules(&self, body: &Term) -> bool {
        let longest = self.draws.longest_group(body);
        self.theory.uses(body).abstractions
            || longest.is_none()
            || !body.free_variables().is_empty()
                && self.draws.is_local(body)
                && !self.draws.is_of_one_member(body)
            || self.draws.degree(body).is_some_and(|degree| {
                let is_shown = degree <= READABLE_DEGREE && !self.derives.is_empty();
                degree > 0 && (is_shown || longest > Some(LARGE_GROUP << (degree - 1).min(32)))
            })
    }

    /// The bodies of the expectations in a term, through definitions.
    pub fn averaged_in(&self, term: &Term) -> Vec<Term> {
        let (mut bodies, mut seen, mut pending) = (vec![], HashSet::new(), vec![term.clone()]);
        while let Some(term) = pending.pop() {
            if self.theory.uses(&term).expectations && seen.insert(term.clone()) {
                bodies.extend(term.as_op(Op::Expect).map(|body| body[0].clone()));
                match self.draws.unfolded(&term) {
                    Some(body) => pending.push(body),
                    None => pending.extend(term.children().iter().rev().cloned()),
                }
            }
        }
        bodies
    }

    pub fn has_work_for_rules(&self, term: &Term) -> bool {
        self.averaged_in(term).iter().any(|body| self.prefers_rules(body))
    }
}

impl Known {
    /// Whether its author wrote it as a part of a proof.
    pub fn is_written_lemma(&self) -> bool {
        self.label.is_some() && matches!(self.kind, Kind::Fact | Kind::Step)
    }
}
