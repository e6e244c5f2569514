//! Everything that the statements about one theory share.

use std::cell::RefCell;
use std::collections::HashSet;
use std::sync::Arc;

use super::draws::Draws;
use super::known::Theorems;
use crate::kernel::statement::{Declaration, Kind, Setting, Type};
use crate::kernel::term::{Op, Term};
use crate::kernel::theory::Theory;

/// Above this size of group, a polynomial estimator is quicker by the rules than by evaluation.
/// Their cost doubles with each further index sum in a product.
const LARGE_GROUP: i64 = 64;
/// A product of more index sums than this has too many cross terms to be worth reading.
const READABLE_DEGREE: u32 = 2;

pub struct Workshop<'t> {
    pub theory: &'t Arc<Theory>,
    pub draws: Draws<'t>,
    pub known: RefCell<Theorems>,
    /// The kinds of statement that may be derived.
    pub derives: Vec<Kind>,
    /// Quantities that the file has names for, such as `grad(J)`, in which results are stated.
    pub named: Vec<Term>,
    /// The written instances, which are the first examples to try.
    pub instances: Vec<Setting>,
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
        }
    }

    /// Whether the rules should reduce `E[body]`, rather than the evaluator.
    fn prefers_rules(&self, body: &Term) -> bool {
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

/// The givens that are integers.
pub fn whole_givens(theory: &Theory) -> Vec<Term> {
    let whole = |declaration: &Declaration| match declaration {
        Declaration::Given { name, ranges_over: Type::Int } => Some(Term::named(name)),
        _ => None,
    };
    theory.declarations().iter().filter_map(whole).collect()
}
