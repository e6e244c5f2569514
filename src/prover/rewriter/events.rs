//! Conditions on a whole group that say something of each of its members.

use super::numbers::WRITTEN_TERMS;
use super::{Rewriter, below};
use crate::kernel::rules::{Rule, quotient};
use crate::kernel::term::{Fold, Head, Op, Term};
use crate::prover::polynomial::{monomial, product, terms_of};

impl Rewriter<'_, '_> {
    /// Rewrites an `if` on a group's count or extreme into one on `all` or `any` of its members.
    pub(super) fn open_event(&mut self, position: &[usize]) -> bool {
        let condition = below(position, 0);
        let is_comparison = self.at(&condition).as_comparison().is_some();
        is_comparison
            && self.all_or_nothing(|this| {
                this.name_folds(&condition);
                (this.all_or_nothing(|this| this.by_zero_total(position))
                    || this.apply(&condition, Rule::Each))
                    && this.apply(position, Rule::Indicator)
            })
    }

    /// Unfolds the names of a comparison's folds, and a mean into its sum.
    fn name_folds(&mut self, position: &[usize]) {
        for (place, atom) in self.atoms_within(position) {
            let is_named = matches!(atom.head(), Head::Call(_) | Head::Fold(Fold::Mean, _));
            if is_named && !self.shop.draws.is_local(&atom) && self.unfold(&place) {
                self.name_folds(&place);
            }
        }
    }

    /// Splits on whether the sum in the condition is 0, if that settles the condition.
    fn by_zero_total(&mut self, position: &[usize]) -> bool {
        let mut atoms = self.atoms_within(&below(position, 0)).into_iter().map(|(_, atom)| atom);
        let Some(total) = atoms.find(|atom| atom.as_sum().is_some() && !self.shop.draws.is_local(atom))
        else {
            return false;
        };
        let [zero, other] = [below(position, 1), below(position, 2)];
        self.split_cases(position, &total.binary(Op::Eq, &Term::number(0)))
            && self.take_branch(&zero)
            && self.take_branch(&other)
            && {
                self.cancel_sums(&other, &total);
                self.name_folds(&zero);
                self.replace(&zero, &total, &Term::number(0));
                self.apply(&below(position, 0), Rule::Each)
            }
    }

    fn take_branch(&mut self, position: &[usize]) -> bool {
        self.at(position).as_op(Op::If).is_some() && self.apply(position, Rule::Branch)
    }

    /// Writes each sum that is a multiple of `total` as that, so that a ratio of them cancels.
    fn cancel_sums(&mut self, position: &[usize], total: &Term) {
        self.name_folds(position);
        for (place, atom) in self.atoms_at(position).into_iter().filter(|(_, atom)| atom != total) {
            if let Some(factor) = self.ratio_of_terms(&place, &atom, total) {
                self.by_terms(&place, &product(&[factor, total.clone()]));
            }
        }
        self.gather(position);
    }

    /// The ratio of the terms of two sums over one range, at the first outcome where it has a value.
    fn ratio_of_terms(&self, position: &[usize], sum: &Term, other: &Term) -> Option<Term> {
        let (own, other) = (sum.as_sum()?, other.as_sum()?);
        let inside = self.here(&below(position, 2))?;
        let body = inside.substitute(other.body, &[(other.variable.clone(), Term::var(own.variable))]);
        let zero = Term::number(0);
        let ratio =
            Term::op(Op::If, [body.binary(Op::Eq, &zero), zero.clone(), own.body.binary(Op::Div, &body)]);
        let values = inside.survey(&ratio, WRITTEN_TERMS, &|_| true).ok()?;
        values
            .iter()
            .map(|value| value.to_term())
            .find(|ratio| *ratio != zero && !ratio.mentions(own.variable))
    }

    /// Proves an equation between sums over one range by evaluating the difference of their terms.
    pub(super) fn by_summands(&mut self, position: &[usize]) -> bool {
        let term = self.at(position);
        let Some([_, right]) = term.as_op(Op::Eq).filter(|_| self.uses(&term).draws) else {
            return false;
        };
        self.all_or_nothing(|this| this.by_terms(&below(position, 0), right) && this.by_algebra(position))
    }

    /// Rewrites a combination of sums over one range to another, whose terms are equal on every outcome.
    fn by_terms(&mut self, position: &[usize], target: &Term) -> bool {
        let Some(merged) = merged(&self.at(position).minus(target)) else { return false };
        let (rest, zero) = (below(position, 1), Term::number(0));
        self.all_or_nothing(|this| {
            this.transform(position, &target.binary(Op::Add, &merged))
                && this.rewrite(&below(&rest, 2), Rule::Compute, &zero)
                && this.apply(&rest, Rule::Linear)
                && this.rewrite(position, Rule::Algebra, target)
        })
    }
}

/// A combination of sums over one range as one sum.
fn merged(term: &Term) -> Option<Term> {
    let value = quotient(term).ok().filter(|value| value.denominator().is_empty())?;
    let (mut bodies, mut first) = (vec![], None::<Term>);
    for (coefficient, mut powers) in terms_of(&value)? {
        let sum =
            powers.remove(powers.iter().position(|(atom, power)| *power == 1 && atom.as_sum().is_some())?).0;

        let (own, common) = (sum.as_sum()?, first.get_or_insert(sum.clone()).as_sum()?);
        let body = own.body.substitute(&[(own.variable.clone(), Term::var(common.variable))], &|_| false);
        bodies.push(product(&[Term::number(coefficient), monomial(&powers), body]));
    }
    Some(first?.as_sum()?.with_body(Term::join(Op::Add, bodies)))
}
