//! Putting comparisons into the context, in normal form, and proving them afterwards.

use std::sync::Arc;

use super::{Rewriter, below};
use crate::kernel::chain::Theorem;
use crate::kernel::context::Domain;
use crate::kernel::rules::Rule;
use crate::kernel::statement::{Declaration, Type};
use crate::kernel::term::{Fold, Head, Op, Term, fresh_name};
use crate::prover::polynomial::have_same_arithmetic;

/// Earlier statements that are brought to bear on one goal without being named.
const MAX_RECALLED: usize = 8;

/// A comparison that can be shown at some place.
#[derive(Clone)]
pub struct Lemma {
    written: Term,
    /// What takes it to `true`; `None` if it needs a plain proof.
    rule: Option<Rule>,
    /// The same with its sides in normal form.
    pub normal: Term,
}

/// Rewrites the condition at a position to `true`.
pub type Work<'a, 'w, 't> = &'a mut dyn FnMut(&mut Rewriter<'w, 't>, &[usize]) -> bool;

impl<'w, 't> Rewriter<'w, 't> {
    fn show(&mut self, position: &[usize], rule: &Option<Rule>) -> bool {
        if let Some(rule) = rule {
            return self.holds_by(position, rule.clone());
        }
        let is_thorough = std::mem::take(&mut self.is_thorough);
        let is_shown = self.close(position);
        self.is_thorough = is_thorough;
        is_shown
    }

    /// A comparison of numbers as a lemma, if it can be shown at the position.
    pub(super) fn lemma_at(
        &mut self,
        position: &[usize],
        written: Term,
        rule: Option<Rule>,
    ) -> Option<Lemma> {
        let (length, place) = (self.chain.links().len(), below(position, 0));
        let is_shown = self.compares_numbers(position, &written)
            && self.split_cases(position, &written)
            && self.show(&place, &rule);
        let normal = is_shown.then(|| {
            self.chain.truncate(length + 1);
            self.normalise_sides(&place);
            self.at(&place)
        });
        self.chain.truncate(length);
        Some(Lemma { written, rule, normal: normal? })
    }

    /// Does `work` on the goal where the normal forms of the lemmas are known, and then shows the lemmas.
    pub(super) fn knowing(&mut self, position: &[usize], lemmas: &[Lemma], work: Work<'_, 'w, 't>) -> bool {
        let Some((lemma, rest)) = lemmas.split_first() else { return work(self, position) };
        let (place, mut sides) = (below(position, 0), lemma.written.children().iter().enumerate());
        self.all_or_nothing(|this| {
            this.split_cases(position, &lemma.normal)
                && this.knowing(&below(position, 1), rest, work)
                && sides.all(|(index, side)| this.transform(&below(&place, index), side))
                && this.show(&place, &lemma.rule)
                && this.apply(position, Rule::Branch)
        })
    }

    pub(super) fn compares_numbers(&self, position: &[usize], condition: &Term) -> bool {
        let is_number = |(_, a, b): (Op, &Term, &Term)| {
            let here = self.here(position)?;
            Some(here.shape(&here.substitute(&a.minus(b), &[])).ok()?.is_number())
        };
        condition.as_comparison().and_then(is_number).unwrap_or(false)
    }

    /// The hypotheses that say more once they are in normal form.
    pub(super) fn hypotheses(&mut self, position: &[usize]) -> Vec<Lemma> {
        let theory = self.shop.theory;
        let is_compound = |term: &Term| match term.head() {
            Head::Op(op) if op.is_comparison() || op.is_arithmetic() && *op != Op::Pow => false,
            _ => !term.children().is_empty() || theory.definition(term).is_some(),
        };
        let known = self.known_conditions(position).into_iter();
        let known = known.filter(|known| known.any(&mut |part| is_compound(part)));
        let lemmas = known.filter_map(|known| self.lemma_at(position, known, Some(Rule::Decide)));
        let differs = |lemma: &Lemma| {
            let mut sides = lemma.written.children().iter().zip(lemma.normal.children());
            sides.any(|(written, normal)| !have_same_arithmetic(written, normal))
        };
        lemmas.filter(differs).collect()
    }

    /// That the masses of each given law on a listed set sum to 1, and their slopes to 0.
    pub(super) fn totals(&mut self, position: &[usize]) -> Vec<Lemma> {
        let (Some(here), goal) = (self.here(position), self.at(position)) else { return vec![] };
        let key = fresh_name(&"y".into(), |word| here.is_taken(word));
        let mut equations = vec![];
        for declaration in self.shop.theory.declarations() {
            if let Declaration::Given { name, ranges_over: Type::Law(set) | Type::Policy(set) } = declaration
                && let Ok(Domain::Listed(_)) = here.domain(set)
            {
                let mass = Term::named(name).binary(Op::Lookup, &Term::var(&key));
                let total = |body, value| {
                    Term::fold(Fold::Sum, &key, set.clone(), Term::truth(true), body)
                        .binary(Op::Eq, &Term::number(value))
                };
                let moves = self.uses(&goal).gradients && self.uses(&mass).params;
                equations.extend(moves.then(|| total(Term::op(Op::Grad, [mass.clone()]), 0)));
                equations.push(total(mass, 1));
            }
        }
        equations.into_iter().filter_map(|equation| self.lemma_at(position, equation, None)).collect()
    }

    /// What the statements named after `by` say here.
    pub(super) fn named_lemmas(&mut self, position: &[usize]) -> Vec<Lemma> {
        let mut lemmas = vec![];
        for theorem in self.by.clone() {
            let parts = 0..theorem.statement().parts.len();
            lemmas.extend(parts.filter_map(|part| self.recalled(position, &theorem, part)));
        }
        lemmas
    }

    /// What the latest inequalities among the other written statements say here.
    pub(super) fn earlier_inequalities(&mut self, position: &[usize]) -> Vec<Lemma> {
        let mut inequalities = vec![];
        for known in self.shop.known.borrow().all().iter().rev() {
            let parts = known.theorem.statement().parts.iter().enumerate();
            let wanted = parts.filter(|(_, part)| part.as_op(Op::Eq).is_none());
            if known.label.is_some() && !self.is_named(known) {
                inequalities.extend(wanted.map(|(part, _)| (known.theorem.clone(), part)));
            }
        }
        let lemmas =
            inequalities.iter().filter_map(|(theorem, part)| self.recalled(position, theorem, *part));
        lemmas.take(MAX_RECALLED).collect()
    }

    /// A part of a theorem, at the variables here that have the same names.
    fn recalled(&mut self, position: &[usize], theorem: &Arc<Theorem>, part: usize) -> Option<Lemma> {
        let (here, names) = (self.here(position)?, theorem.statement().variable_names());
        names.iter().all(|name| here.is_taken(name)).then_some(())?;
        let rule = Rule::Cite(theorem.clone(), part, names.iter().map(Term::var).collect());
        self.lemma_at(position, here.substitute(&theorem.statement().parts[part], &[]), Some(rule))
    }
}
