//! Gradients and the real functions.

use super::{Depth, Rewriter, below};
use crate::kernel::context::above_tangent;
use crate::kernel::rules::{Rule, quotient};
use crate::kernel::term::{Head, Op, Term};
use crate::prover::polynomial::{have_same_arithmetic, product};
use crate::prover::tidy::tidy;

impl Rewriter<'_, '_> {
    pub(super) fn gradient(&mut self, position: &[usize]) {
        let inner = below(position, 0);
        self.simplify(&inner);
        let (term, x) = (self.at(position), self.at(&inner));
        let is_covered = !matches!(x.head(), Head::Op(Op::Lookup | Op::Expect)) || !self.uses(&x).params;
        if is_covered
            && self.all_or_nothing(|this| this.apply(position, Rule::Derive) && this.at(position) != term)
        {
            self.simplify(position);
        } else if !self.uses(&term).abstractions {
            self.evaluate(position);
        }
    }

    /// Puts a function and its arguments into one form, so that equal calls become one atom.
    pub(super) fn real_function(&mut self, position: &[usize]) {
        if self.depth == Depth::Whole && is_function(&self.at(position)) {
            self.normalise_arguments(position);
            let term = self.at(position);
            if self.is_thorough && term.as_op(Op::Log).is_some() {
                self.remember_tangents(position);
            }
            if !self.normalise_functions(position) && self.at(position) == term && self.spread_power(position)
            {
                self.simplify_children(position);
            }
        }
    }

    /// Keeps the tangent bounds on a log, weighted and summed as it is, before it is taken apart.
    fn remember_tangents(&mut self, position: &[usize]) {
        let x = self.at(&below(position, 0));
        let mut place = &position[..position.len().saturating_sub(1)];
        let mut weights = self.at(place).as_op(Op::Mul).map(<[Term]>::to_vec).unwrap_or_default();
        weights.retain(|factor| *factor != self.at(position));
        place = if weights.is_empty() { place } else { &place[..place.len().saturating_sub(1)] };
        let outer = self.at(place);
        for tangent in [Term::number(1).binary(Op::Div, &x), x.clone()].iter().map(above_tangent) {
            let summed = outer
                .as_sum()
                .map(|sum| sum.with_body(product(&[&weights[..], std::slice::from_ref(&tangent)].concat())));
            let lemma = summed.unwrap_or(tangent);
            if x.as_number().is_none() && !self.tangents.contains(&lemma) {
                self.tangents.push(lemma);
            }
        }
    }

    pub(super) fn normalise_arguments(&mut self, position: &[usize]) {
        for (index, argument) in self.at(position).children().iter().enumerate() {
            if let Ok(value) = quotient(argument) {
                self.rewrite(&below(position, index), Rule::Algebra, &tidy(&value));
            }
        }
    }

    pub(super) fn normalise_range(&mut self, fold: &[usize]) {
        if self.depth == Depth::Whole && self.at(&below(fold, 0)).as_op(Op::Range).is_some() {
            self.normalise_arguments(&below(fold, 0));
        }
    }

    /// Applies the laws of logs, exponentials and roots to the arithmetic at a position.
    pub(super) fn normalise_functions(&mut self, position: &[usize]) -> bool {
        let (term, atoms) = (self.at(position), self.atoms_at(position));
        if self.depth != Depth::Whole || !atoms.iter().any(|(_, atom)| is_function(atom)) {
            return false;
        }
        let here = self.here(position).filter(|here| here.is_steady(&term));
        let here = here.filter(|here| here.shape(&term).is_ok_and(|shape| shape.is_number()));
        let Some(normal) = here.and_then(|here| here.scalar(&term).ok()).map(|value| value.to_term()) else {
            return false;
        };
        let is_same = have_same_arithmetic(&term, &normal);
        if atoms.iter().any(|(_, atom)| atom.as_op(Op::Sqrt).is_some()) && is_same {
            self.rewrite(position, Rule::Algebra, &normal);
            self.square_roots(position);
        }
        !is_same && self.rewrite(position, Rule::Decide, &normal)
    }
}

fn is_function(term: &Term) -> bool {
    match (term.head(), term.children()) {
        (Head::Op(Op::Pow), [_, exponent]) => !exponent.as_number().is_some_and(|power| power.is_integer()),
        (head, _) => {
            matches!(head, Head::Op(Op::Log | Op::Exp | Op::Sqrt | Op::Abs | Op::Min | Op::Max | Op::Floor))
        }
    }
}
