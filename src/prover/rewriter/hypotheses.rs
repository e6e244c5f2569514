//! Using the conditions that hold at a place: equations, bounds on tables and alternatives.

use std::cmp::Reverse;

use super::{Rewriter, below};
use crate::kernel::rules::{Rule, quotient};
use crate::kernel::term::{Fold, Op, Term};
use crate::prover::matching;

impl Rewriter<'_, '_> {
    /// The conditions that hold at a position.
    pub(super) fn known_conditions(&self, position: &[usize]) -> Vec<Term> {
        let Some(here) = self.here(position) else { return vec![] };
        Vec::from_iter(here.conditions().filter(|known| known.1).map(|known| here.substitute(known.0, &[])))
    }

    /// Rewrites an entry by a known equation between its table and another, or under an `all`.
    pub(super) fn entry_by_hypothesis(&mut self, position: &[usize]) -> bool {
        let term = self.at(position);
        let (mut table, mut keys) = (&term, vec![]);
        let mut equations = vec![];
        let known = self.known_conditions(position);
        while let Some([outer, key]) = table.as_op(Op::Lookup) {
            table = outer;
            keys.insert(0, key.clone());
            for known in &known {
                if matches!(known.as_op(Op::Eq), Some([left, right]) if left == table && !right.contains(table))
                {
                    equations.push([std::slice::from_ref(known), &keys].concat());
                }
            }
        }
        for known in &known {
            let (mut body, mut variables) = (known, vec![]);
            while let Some(all) = body.as_fold().filter(|all| all.fold == Fold::All) {
                variables.push(all.variable.clone());
                body = all.body;
            }
            if let Some([left, right]) = body.as_op(Op::Eq).filter(|_| !variables.is_empty())
                && !right.contains(table)
            {
                matching::find(left, &term, &variables, &mut |values| {
                    equations
                        .extend([Some(known.clone())].iter().chain(values).cloned().collect::<Option<_>>());
                    true
                });
            }
        }
        equations.into_iter().any(|witnesses| self.apply(position, Rule::Assumption(witnesses)))
    }

    /// Solves each known equation of numbers for one of its atoms, and writes the solution into the goal.
    pub(super) fn substitute_equations(&mut self, position: &[usize]) -> bool {
        let mut changed = false;
        for known in self.known_conditions(position).iter().rev() {
            let Some([a, b]) = known.as_op(Op::Eq).filter(|_| self.compares_numbers(position, known)) else {
                continue;
            };
            let Ok(gap) = quotient(&a.minus(b)).map(|gap| gap.numerator()) else { continue };
            let goal = self.at(position);
            let solved = gap.symbols().into_iter().filter_map(|atom| {
                let [offset, slope] = &gap.coefficients(&atom)?[..] else { return None };
                let value = offset.negated().over(slope).ok()?.to_term();
                let is_usable = goal.contains(&atom) && !value.contains(&atom);
                // Best is one on the left, then one with a constant slope, then the largest.
                let rank = (!a.contains(&atom), !slope.is_constant(), Reverse(atom.size()));
                is_usable.then_some((rank, atom, value))
            });
            let mut solved = Vec::from_iter(solved);
            solved.sort();
            changed |= solved.iter().any(|(_, atom, value)| self.replace(position, atom, value));
        }
        changed
    }

    /// Proves the goal under each operand of a known `or` in turn.
    pub(super) fn by_alternatives(&mut self, position: &[usize]) -> bool {
        let known = self.known_conditions(position);
        let mut choices = known.iter().filter_map(|known| known.as_op(Op::Or));
        let open = choices.find(|parts| {
            parts.iter().all(|part| !part.operands(Op::And).iter().all(|one| known.contains(one)))
        });
        open.is_some_and(|parts| self.all_or_nothing(|this| this.under_each(position, parts)))
    }

    fn under_each(&mut self, position: &[usize], alternatives: &[Term]) -> bool {
        let Some((first, rest)) = alternatives.split_first() else { return false };
        self.split_cases(position, first)
            && self.reason(&below(position, 1))
            && match rest {
                [] => self.holds_by(&below(position, 0), Rule::Decide),
                _ => self.under_each(&below(position, 2), rest),
            }
            && self.apply(position, Rule::Branch)
    }
}
