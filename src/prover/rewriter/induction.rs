//! Induction on an integer that ends a sum, indexes a recursion or is an exponent.

use super::bounded::lower_bound;
use super::{Rewriter, below};
use crate::kernel::rules::Rule;
use crate::kernel::term::{Fold, Op, Term, fresh_name};
use crate::prover::workshop::whole_givens;

/// The furthest that an induction step looks back.
const MAX_LOOKBACK: i64 = 3;

impl Rewriter<'_, '_> {
    /// The goal's sides must be in normal form.
    pub(super) fn by_induction(&mut self, position: &[usize]) -> bool {
        let (goal, Some(here)) = (self.at(position), self.here(position)) else { return false };
        let exponent = |atom: &Term| Some(atom.as_op(Op::Pow)?[1].clone());
        let atoms = self.atoms_within(position);
        let reaches =
            Vec::from_iter(atoms.iter().filter_map(|(_, atom)| self.reach(atom).or_else(|| exponent(atom))));
        let mut counts =
            [whole_givens(self.shop.theory), self.statement.variable_names().iter().map(Term::var).collect()]
                .concat();
        counts.retain(|count| reaches.iter().any(|reach| reach.contains(count)));
        counts.iter().any(|count| {
            let Some(base) = lower_bound(&here, count) else { return false };
            let index = fresh_name(&"k".into(), |word| here.is_taken(word) || goal.binds(word));
            let body = goal.with_replaced(count, &Term::var(&index));
            let range = Term::number(base).binary(Op::Range, count);
            let all = Term::fold(Fold::All, &index, range, Term::truth(true), body);
            let (place, step) = (below(position, 0), [position, &[0, 2]].concat());
            self.all_or_nothing(|this| {
                this.split_cases(position, &all)
                    && this.holds_by(&below(position, 1), Rule::Assumption(vec![all.clone(), count.clone()]))
                    && this.apply(&place, Rule::Induction)
                    && (1..=MAX_LOOKBACK)
                        .any(|back| this.all_or_nothing(|this| this.induction_step(&step, base, back)))
                    && this.holds_by(&place, Rule::Decide)
                    && this.apply(position, Rule::Branch)
            })
        })
    }

    /// Proves the body of an `all` at its first `back` indices, and at any other from the `back` before it.
    fn induction_step(&mut self, position: &[usize], base: i64, back: i64) -> bool {
        let term = self.at(&position[..position.len() - 1]);
        let Some(all) = term.as_fold() else { return false };
        let (index, mut place) = (Term::var(all.variable), position.to_vec());
        for value in (base..base + back).map(Term::number) {
            if !self.split_cases(&place, &index.binary(Op::Eq, &value)) {
                return false;
            }
            self.replace(&below(&place, 1), &index, &value);
            if !self.close(&below(&place, 1)) {
                return false;
            }
            place.push(2);
        }
        let earlier = |steps: i64| {
            let at = index.minus(&Term::number(steps));
            let written = all.body.with_replaced(&index, &at);
            self.lemma_at(&place, written, Some(Rule::Assumption(vec![all.condition.clone(), at])))
        };
        let lemmas = Vec::from_iter((1..=back).filter_map(earlier));
        self.knowing(&place, &lemmas, &mut |this, goal| this.close(goal))
            && self.holds_by(position, Rule::Decide)
    }
}
