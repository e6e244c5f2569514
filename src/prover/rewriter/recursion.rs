//! Calls of recursive definitions: solved, or unrolled until they meet one another.

use super::bounded::lower_bound;
use super::{Rewriter, below};
use crate::kernel::chain::replaced;
use crate::kernel::number::Scalar;
use crate::kernel::rules::{Rule, quotient};
use crate::kernel::term::{FoldParts, Op, Term};
use crate::prover::tidy::tidy;

/// The furthest that a recursion or a sum is unrolled.
const MAX_UNROLLED: i64 = 8;

/// `a - b`, if that is a whole number.
fn offset(a: &Term, b: &Term) -> Option<i64> {
    quotient(&a.minus(b)).ok()?.as_rational()?.to_i64()
}

impl Rewriter<'_, '_> {
    /// The index of a call of a recursive definition.
    pub(super) fn recursion_index(&self, term: &Term) -> Option<Term> {
        let definition = self.shop.theory.definition(term).filter(|definition| definition.recursive)?;
        Some(term.children()[definition.index].clone())
    }

    /// The index of a recursive call, or the end of a sum's or product's range.
    pub(super) fn reach(&self, atom: &Term) -> Option<Term> {
        let end = || Some(atom.as_sum_or_product()?.domain.as_op(Op::Range)?[1].clone());
        self.recursion_index(atom).or_else(end)
    }

    /// A recursive call in closed form, in numbers or unrolled, or else with its arguments in normal form.
    pub(super) fn recursive_call(&mut self, position: &[usize]) {
        self.simplify_children(position);
        self.normalise_arguments(position);
        let term = self.at(position);
        let is_near = |index: Term| {
            index.as_number().and_then(|index| index.to_i64()).is_some_and(|index| index <= MAX_UNROLLED)
        };
        let is_solved = |right: &Term| !right.any(&mut |part| part.head() == term.head());
        if self
            .theorems_for(position, &|_| true)
            .iter()
            .any(|theorem| self.cite_equation(position, theorem, &is_solved))
            || self.recursion_index(&term).is_some_and(is_near) && self.apply(position, Rule::Unfold)
        {
            self.simplify(position);
        }
    }

    /// The number at a position, with a guess in place of each call of a recursion `f(k) = a*f(k - 1) + b`.
    pub(super) fn with_recurrences_solved(&mut self, position: &[usize]) -> Term {
        self.atoms_at(position).iter().fold(self.at(position), |term, (place, call)| {
            self.solved(place).map_or(term.clone(), |solution| term.with_replaced(call, &solution))
        })
    }

    fn solved(&self, position: &[usize]) -> Option<Term> {
        let (call, here) = (self.at(position), self.here(position)?);
        let definition = self.shop.theory.definition(&call).filter(|definition| definition.recursive)?;
        let index = &call.children()[definition.index];
        let at = |index: Term| replaced(&call, &[definition.index], &index);
        let value =
            |step: i64| here.evaluate(&at(Term::number(step))).ok()?.number().ok().map(|x| x.value().clone());
        // From 0 where it can be, so that the exponent is the index itself.
        let base = Some(0).filter(|_| value(0).is_some()).or_else(|| lower_bound(&here, index))?;
        let [first, second, third] = [value(base)?, value(base + 1)?, value(base + 2)?];
        let (rise, steps) =
            (second.minus(&first).ok()?, tidy(&quotient(&index.minus(&Term::number(base))).ok()?));
        let ratio = third.minus(&second).ok()?.over(&rise).ok()?;
        let (scale, growth) = match rise.over(&Scalar::from(1).minus(&ratio).ok()?) {
            Ok(gap) => (gap, Term::number(1).minus(&tidy(&ratio).binary(Op::Pow, &steps))),
            Err(_) => (rise, steps.clone()),
        };
        let guess = tidy(&first).binary(Op::Add, &tidy(&scale).binary(Op::Mul, &growth));
        let check = guess.with_replaced(&steps, &Term::number(4)).binary(Op::Eq, &at(Term::number(base + 4)));
        here.evaluate(&check).ok()?.truth().ok()?.then_some(guess)
    }

    /// Takes a step off each recursion, sum or product that is met here with a smaller index too.
    pub(super) fn unroll(&mut self, position: &[usize]) {
        let known = self.known_atoms(position);
        for _ in 0..2 * MAX_UNROLLED {
            let mut atoms = self.atoms_within(position);
            let others =
                Vec::from_iter(atoms.iter().map(|(_, atom)| atom.clone()).chain(known.iter().cloned()));
            atoms.retain(|(_, atom)| !known.contains(atom));
            let lead = |atom: &Term| others.iter().filter_map(|other| self.lead(atom, other)).max();
            let leads = Vec::from_iter(atoms.iter().map(|(_, atom)| lead(atom)));
            let furthest = leads.iter().flatten().max().filter(|lead| (1..=MAX_UNROLLED).contains(lead));
            let ahead =
                atoms.iter().zip(&leads).filter(|(_, lead)| furthest.is_some() && lead.as_ref() == furthest);
            if self.is_balanced(position)
                || ahead.filter(|((place, _), _)| self.step_back(place)).count() == 0
            {
                return;
            }
        }
    }

    /// By how much one recursive call, sum or product reaches further than another of its kind.
    fn lead(&self, atom: &Term, other: &Term) -> Option<i64> {
        let is_alike = match (atom.as_fold(), other.as_fold()) {
            (Some(own), Some(theirs)) => *other == FoldParts { domain: theirs.domain, ..own }.to_term(),
            _ => atom.head() == other.head(),
        };
        offset(&self.reach(atom).filter(|_| is_alike)?, &self.reach(other)?)
    }

    fn step_back(&mut self, position: &[usize]) -> bool {
        let term = self.at(position);
        let shorter = term.as_fold().and_then(|fold| {
            let [low, high] = fold.domain.children() else { return None };
            let domain = low.binary(Op::Range, &high.minus(&Term::number(1)));
            Some((high.clone(), FoldParts { domain: &domain, ..fold }.to_term()))
        });
        self.all_or_nothing(|this| {
            let is_opened = match shorter {
                Some((last, shorter)) => {
                    this.apply(position, Rule::Split(last))
                        && this.rewrite(&below(position, 1), Rule::Restrict, &shorter)
                }
                None => this.apply(position, Rule::Unfold),
            };
            this.normalise(position);
            // It is no step if it is not known whether the recursion stops here.
            is_opened && this.at(position).as_op(Op::If).is_none()
        })
    }
}
