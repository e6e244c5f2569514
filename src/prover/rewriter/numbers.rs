//! Working terms out in numbers, written term by term where they are short.

use super::{Depth, Rewriter, below};
use crate::kernel::error::{Fault, Result};
use crate::kernel::eval::Weight;
use crate::kernel::rules::Rule;
use crate::kernel::term::{Fold, Head, Op, Term};
use crate::kernel::value::Value;
use crate::prover::polynomial::atoms;
use crate::prover::tidy::tidy;

/// The most terms that a sum is written out with.
pub(super) const WRITTEN_TERMS: u64 = 100;
/// The most outcomes for which a comparison is written out.
const WRITTEN_OUTCOMES: u64 = 16;
/// The longest written sum, and the longest value that gets a link of its own, in machine words.
const WRITTEN_SIZE: u64 = 4_000;
const VALUE_SIZE: u64 = 200;

fn length(term: &Term) -> u64 {
    let own = term.as_number().map_or(1, |number| 1 + number.bits() / 16);
    own + term.children().iter().map(length).sum::<u64>()
}

/// Whether an expectation, a value or a sum stands in the term's arithmetic.
fn has_average(term: &Term) -> bool {
    let is_average =
        |head: &Head| matches!(head, Head::Op(Op::Expect | Op::Value) | Head::Fold(Fold::Sum, _));
    atoms(term).iter().any(|(_, atom)| is_average(atom.head()))
}

impl Rewriter<'_, '_> {
    /// The value of the term at a position, for all values of the variables there.
    pub(super) fn value(&self, position: &[usize]) -> Result<Value> {
        let (term, here) = self.chain.focus(position)?;
        here.evaluator().eval(&term, &here.symbols())
    }

    fn literal(&mut self, position: &[usize]) -> Option<Term> {
        let term = self.at(position);
        let uses = self.uses(&term);
        if uses.abstractions || uses.draws || !self.here(position)?.is_steady(&term) {
            return None;
        }
        let value = self.value(position).map_err(|error| self.note(error)).ok()?;
        Some(value.to_term_with(&tidy))
    }

    /// Replaces a term by its value, if that is another term.
    pub(super) fn evaluate(&mut self, position: &[usize]) -> bool {
        let value = self.literal(position).filter(|value| *value != self.at(position));
        value.is_some_and(|value| self.rewrite(position, Rule::Compute, &value))
    }

    /// Evaluates a number that the rules would otherwise take apart.
    pub(super) fn evaluate_constant(&mut self, position: &[usize]) -> bool {
        let term = self.at(position);
        let uses = self.uses(&term);
        let is_number = |this: &Self| {
            this.here(position).is_some_and(|here| here.shape(&term).is_ok_and(|shape| shape.is_number()))
        };
        let is_closed = !uses.expectations && !uses.abstractions && !uses.draws;
        let is_named =
            matches!(term.head(), Head::Call(_) | Head::Op(Op::Lookup | Op::Grad | Op::Choose | Op::Value));
        // The logs in a definition are worth seeing before they are taken apart.
        let is_kept = self.is_thorough && uses.unknowns && self.shop.theory.definition(&term).is_some();
        self.depth == Depth::Whole
            && !is_kept
            && is_closed
            && is_named
            && is_number(self)
            && self.evaluate(position)
    }

    /// Whether the draws that a term reads have few outcomes between them.
    fn has_few_outcomes(&self, position: &[usize], term: &Term, most: u64) -> bool {
        let Some(here) = self.here(position) else { return false };
        let (env, mut count) = (here.symbols(), 0);
        let mut visit = |_: &mut _, _, _: &_| {
            count += 1;
            if count > most { Err(Fault::TooManyOutcomes(String::new()).into()) } else { Ok(()) }
        };
        here.evaluator().explore(&Weight::whole(most), &|this| this.eval(term, &env), &mut visit).is_ok()
    }

    fn has_few_terms(&self, position: &[usize]) -> bool {
        let term = self.at(position);
        match (term.head(), term.children()) {
            (Head::Op(Op::Expect), [body]) => {
                self.shop.draws.longest_group(body).is_some_and(|longest| longest < 8)
                    && self.has_few_outcomes(position, body, WRITTEN_TERMS)
            }
            (Head::Fold(Fold::Sum, _), [domain, ..]) => {
                let members = self
                    .here(position)
                    .and_then(|here| here.evaluator().domain(domain, &here.symbols()).ok());
                members.is_some_and(|members| members.entries().len() as u64 <= WRITTEN_TERMS)
            }
            (Head::Op(Op::Value), [mdp, _]) => {
                let field = |name: &str| {
                    self.here(position)?.evaluate(&mdp.binary(Op::Lookup, &Term::label(name))).ok()
                };
                let (states, horizon) = (field("states"), field("horizon"));
                let steps = horizon.and_then(|horizon| horizon.as_rational()?.to_i64()).unwrap_or(0);
                states.is_some_and(|states| states.entries().len() <= 4) && steps <= 4
            }
            _ => false,
        }
    }

    /// Writes out an expectation, sum or value if it is short, and then replaces it by its value.
    pub(super) fn work_out(&mut self, position: &[usize]) -> bool {
        let Some(value) = self.literal(position) else { return false };
        self.write_out(position);
        self.rewrite(position, Rule::Compute, &value)
    }

    fn write_out(&mut self, position: &[usize]) {
        if self.has_few_terms(position) {
            self.all_or_nothing(|this| {
                this.apply(position, Rule::Enumerate) && length(&this.at(position)) <= WRITTEN_SIZE
            });
        }
    }

    /// Gives each quantity in the arithmetic at a position its value, where that is short.
    fn show_values(&mut self, position: &[usize]) {
        let term = self.at(position);
        if term.as_op(Op::Div).map_or(&term, |parts| &parts[0]).is_long_constant() {
            return;
        }
        for (inner, atom) in self.atoms_at(position) {
            let uses = self.uses(&atom);

            if uses.draws || uses.abstractions || self.cite(&inner, &|known| known.is_written_lemma()) {
                continue;
            }
            if self.shop.draws.unfolded(&atom).is_some_and(|body| has_average(&body)) && self.unfold(&inner) {
                self.show_values(&inner);
            } else if let Some(value) = self.literal(&inner).filter(|value| length(value) <= VALUE_SIZE) {
                self.write_out(&inner);
                self.rewrite(&inner, Rule::Compute, &value);
            }
        }
    }

    /// Proves a condition by evaluation, after showing the values that it compares.
    pub(super) fn compute(&mut self, position: &[usize]) -> bool {
        let term = self.at(position);
        let uses = self.uses(&term);
        if uses.abstractions {
            return false;
        }
        if term.as_comparison().is_some() {
            if !uses.draws {
                (0..2).for_each(|side| self.show_values(&below(position, side)));
            } else if self.statement.variables.is_empty()
                && self.has_few_outcomes(position, &term, WRITTEN_OUTCOMES)
            {
                self.apply(position, Rule::Enumerate);
            }
        }
        self.holds_by(position, Rule::Compute)
    }
}
