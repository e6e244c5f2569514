//! The proved statements that later ones may cite, filed so that a term meets only those that may fit it.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::polynomial::collected;
use crate::kernel::chain::Theorem;
use crate::kernel::example::Example;
use crate::kernel::rules::quotient;
use crate::kernel::statement::Kind;
use crate::kernel::term::{Head, Op, Term};

pub struct Known {
    pub theorem: Arc<Theorem>,
    pub example: Example,
    pub kind: Kind,
    /// `None` if the prover derived it.
    pub label: Option<String>,
}

impl Known {
    /// Whether its author wrote it as a part of a proof.
    pub fn is_written_lemma(&self) -> bool {
        self.label.is_some() && matches!(self.kind, Kind::Fact | Kind::Step)
    }
}

#[derive(Default)]
pub struct Theorems {
    all: Vec<Known>,
    /// Whether a written lemma has a sum, a mean or another fold in it.
    pub has_lemma_on_folds: bool,
    /// The positions of the first `filed` of them. Each pattern is under the one of its heads that was
    /// least in use, or under `None` if it has no head that a matching term must have too.
    by_head: FxHashMap<Option<Head>, Vec<usize>>,
    filed: usize,
    /// What [`Theorems::as_the_rules_write`] has given so far.
    respelled: FxHashMap<Term, Term>,
}

/// The heads in a pattern that every term that matches it has too. A factor 1 may be dropped.
fn fixed_heads(pattern: &Term) -> Vec<Option<Head>> {
    let mut heads = vec![];
    pattern.for_each(&mut |term| match term.head() {
        Head::Var(_) | Head::Fold(..) => {}
        Head::Number(number) if number.is_one() => {}
        head => heads.push(Some(head.clone())),
    });
    heads
}

impl Theorems {
    /// In the order in which they were proved.
    pub fn all(&self) -> &[Known] {
        &self.all
    }

    pub fn push(&mut self, known: Known) {
        let has_fold = |part: &Term| part.any(&mut |term| term.as_fold().is_some());
        self.has_lemma_on_folds |=
            known.is_written_lemma() && known.theorem.statement().parts.iter().any(has_fold);
        self.all.push(known);
    }

    /// In order, all of which a part, or the left side of an equation, matches the term; and maybe others.
    pub fn that_may_match(&mut self, term: &Term) -> Vec<&Known> {
        (self.filed..self.all.len()).for_each(|position| self.file(position));
        self.filed = self.all.len();
        let heads = if self.all.is_empty() { vec![] } else { fixed_heads(term) };
        let lists = heads.iter().chain([&None]).filter_map(|head| self.by_head.get(head));
        BTreeSet::from_iter(lists.flatten()).into_iter().map(|&position| &self.all[position]).collect()
    }

    fn file(&mut self, position: usize) {
        for part in self.all[position].theorem.statement().parts.clone() {
            let patterns = match part.as_op(Op::Eq) {
                Some([left, _]) => BTreeSet::from([left.clone(), self.as_the_rules_write(left)]),
                _ => BTreeSet::from([part]),
            };
            for heads in patterns.iter().map(fixed_heads) {
                let rarest = heads.into_iter().min_by_key(|head| self.by_head.get(head).map_or(0, Vec::len));
                self.by_head.entry(rarest.flatten()).or_default().push(position);
            }
        }
    }

    /// The term with its monomial, if it is the expectation of one, in the form that the rules leave.
    pub fn as_the_rules_write(&mut self, term: &Term) -> Term {
        let Some([body]) = term.as_op(Op::Expect) else { return term.clone() };
        let monomial = || {
            let is_monomial = quotient(body).ok()?.terms()?.len() == 1;
            collected(body, &|_| true, &[]).filter(|_| is_monomial)
        };
        let respelled = || monomial().map_or(term.clone(), |monomial| term.with_children(vec![monomial]));
        self.respelled.entry(term.clone()).or_insert_with(respelled).clone()
    }
}
