//! Reusing what has been proved.

use std::sync::Arc;

use super::{Rewriter, below};
use crate::kernel::answer::is_closed_form;
use crate::kernel::chain::Theorem;
use crate::kernel::rules::Rule;
use crate::kernel::statement::Kind;
use crate::kernel::term::{Fold, Head, Op, Term};
use crate::prover::known::Known;
use crate::prover::matching;
use crate::prover::polynomial::{collected, have_same_arithmetic};

impl Rewriter<'_, '_> {
    /// The theorems named after `by`, then in order the wanted ones that may be about the term at a position.
    pub(super) fn theorems_for(
        &self,
        position: &[usize],
        is_wanted: &dyn Fn(&Known) -> bool,
    ) -> Vec<Arc<Theorem>> {
        let mut known = self.shop.known.borrow_mut();
        let others = known.that_may_match(&self.at(position)).into_iter();
        let others = others.filter(|known| !self.is_named(known) && is_wanted(known));
        self.by.iter().chain(others.map(|known| &known.theorem)).cloned().collect()
    }

    /// Whether it stands after `by`.
    pub(super) fn is_named(&self, known: &Known) -> bool {
        self.by.iter().any(|theorem| Arc::ptr_eq(theorem, &known.theorem))
    }

    /// Rewrites by the first equation that fits and whose right side is free of `E` and draws.
    pub(super) fn cite(&mut self, position: &[usize], is_wanted: &dyn Fn(&Known) -> bool) -> bool {
        let (theory, term) = (self.shop.theory, self.at(position));
        let is_progress = |right: &Term| is_closed_form(theory, right) && !theory.uses(right).expectations;
        (!term.children().is_empty() || theory.definition(&term).is_some())
            && self
                .theorems_for(position, is_wanted)
                .iter()
                .any(|theorem| self.cite_equation(position, theorem, &is_progress))
    }

    /// Cites only what removes an expectation, so that rewriting comes to an end.
    pub(super) fn cite_in_closed_form(&mut self, position: &[usize]) -> bool {
        self.uses(&self.at(position)).expectations
            && self.cite(position, &|known| known.kind != Kind::Compare)
    }

    pub(super) fn cite_equation(
        &mut self,
        position: &[usize],
        theorem: &Arc<Theorem>,
        accepts: &dyn Fn(&Term) -> bool,
    ) -> bool {
        theorem.statement().parts.iter().enumerate().any(|(part, equation)| match equation.as_op(Op::Eq) {
            Some([left, right]) => {
                std::mem::discriminant(left.head()) == std::mem::discriminant(self.at(position).head())
                    && accepts(right)
                    && self.cite_as(position, theorem, part, left)
            }
            _ => false,
        })
    }

    /// Proves a condition that is a part of a theorem.
    pub(super) fn cite_whole(&mut self, position: &[usize]) -> bool {
        self.theorems_for(position, &|_| true).iter().any(|theorem| {
            let mut parts = theorem.statement().parts.iter().enumerate();
            parts.any(|(part, condition)| self.cite_as(position, theorem, part, condition))
        })
    }

    fn cite_as(&mut self, position: &[usize], theorem: &Arc<Theorem>, part: usize, pattern: &Term) -> bool {
        let (statement, term) = (theorem.statement(), self.at(position));
        let names = statement.variable_names();
        let normal = self.shop.known.borrow_mut().as_the_rules_write(pattern);
        let mut cite_at = |found: &[Option<Term>]| {
            let Some(here) = self.here(position) else { return false };
            // A variable that only other parts mention takes some value that the hypotheses allow.
            let spare = |at: usize| {
                let ends =
                    self.shop.theory.reveal(&statement.variables[at].domain).as_op(Op::Range).unwrap_or(&[]);
                here.variables().iter().map(Term::var).chain(ends.iter().cloned()).collect()
            };
            let mut choices: Vec<Vec<Term>> = vec![vec![]];
            for (at, value) in found.iter().enumerate() {
                let options: Vec<Term> = value.clone().map_or_else(|| spare(at), |value| vec![value]);
                let extended = |values: &Vec<Term>| {
                    Vec::from_iter(
                        options.iter().map(|one| [&values[..], std::slice::from_ref(one)].concat()),
                    )
                };
                choices = choices.iter().flat_map(extended).take(32).collect();
            }
            choices.into_iter().any(|values| {
                let replacements = Vec::from_iter(names.iter().cloned().zip(values.iter().cloned()));
                self.all_or_nothing(|this| {
                    this.align(position, &here.substitute(pattern, &replacements))
                        && this.apply(position, Rule::Cite(theorem.clone(), part, values))
                })
            })
        };
        matching::find(pattern, &term, &names, &mut cite_at)
            || normal != *pattern && matching::find(&normal, &term, &names, &mut cite_at)
    }

    /// Reorders products until the term is `target`.
    fn align(&mut self, position: &[usize], target: &Term) -> bool {
        let term = self.at(position);
        if term == *target || have_same_arithmetic(&term, target) {
            return self.rewrite(position, Rule::Algebra, target);
        }
        let renamed = |child: &Term| match (target.head(), term.head()) {
            (Head::Fold(_, theirs), Head::Fold(_, own)) => {
                child.substitute(&[(theirs.clone(), Term::var(own))], &|_| false)
            }
            _ => child.clone(),
        };
        let mut children = target.children().iter().enumerate();
        !term.children().is_empty()
            && term.children().len() == children.len()
            && children.all(|(index, child)| self.align(&below(position, index), &renamed(child)))
            && self.at(position) == *target
    }

    /// Applies each equation named after `by` wherever its left side is written.
    pub(super) fn cite_by(&mut self, position: &[usize]) {
        let term = self.at(position);
        let is_open = |right: &Term| !is_closed_form(self.shop.theory, right);
        let by = self.by.clone();
        if !by.is_empty()
            && term.as_number().is_none()
            && !by.iter().any(|theorem| self.cite_equation(position, theorem, &is_open))
        {
            (0..term.children().len()).for_each(|index| self.cite_by(&below(position, index)));
        }
    }

    /// `E[mean(a - b for i)]` becomes `E[mean(a for i)] - E[mean(b for i)]`, if a written step is about either.
    pub(super) fn cite_pieces_of_a_mean(&mut self, position: &[usize]) -> bool {
        let inner = below(position, 0);
        if !self.shop.known.borrow().has_lemma_on_folds {
            return false;
        }
        let is_cited = self.all_or_nothing(|this| {
            while this.shop.theory.definition(&this.at(&inner)).is_some() && this.unfold(&inner) {}
            let body = this.at(&inner);
            let Head::Fold(Fold::Mean | Fold::Sum, variable) = body.head() else { return false };
            let is_random = |atom: &Term| atom.mentions(variable) || this.uses(atom).draws;
            let Some(expanded) = this
                .here(&below(&inner, 2))
                .and_then(|here| collected(&body.children()[2], &is_random, &here.variables()))
            else {
                return false;
            };
            let Some(terms) = expanded.as_op(Op::Add) else { return this.cite_in_closed_form(position) };
            let pieces =
                Term::op(Op::Add, Vec::from_iter(terms.iter().map(|term| this.piece_of(&body, term))));
            this.rewrite(&below(&inner, 2), Rule::Algebra, &expanded)
                && this.apply(&inner, Rule::Linear)
                && this.regather(&inner, &pieces)
                && this.apply(position, Rule::Linear)
                && this.atoms_at(position).iter().filter(|(piece, _)| this.cite_in_closed_form(piece)).count()
                    > 0
        });
        if is_cited {
            self.simplify(position);
        }
        is_cited
    }

    /// The fold over one signed term.
    fn piece_of(&self, fold: &Term, term: &Term) -> Term {
        match (term.as_op(Op::Neg), fold.as_fold()) {
            (Some([inner]), _) => Term::op(Op::Neg, [self.piece_of(fold, inner)]),
            (_, Some(parts)) => parts.with_body(term.clone()),
            _ => term.clone(),
        }
    }

    /// Puts back into each fold the factors that `linear` took out of it.
    fn regather(&mut self, position: &[usize], pieces: &Term) -> bool {
        if pieces.as_fold().is_some() {
            return self.at(position) == *pieces || self.rewrite_back(position, Rule::Linear, pieces);
        }
        let mut children = pieces.children().iter().enumerate();
        children.all(|(index, piece)| self.regather(&below(position, index), piece))
    }
}
