//! The costlier ways to a proof, which are tried once the plain one has failed and no counterexample is found.

use super::{Depth, Rewriter, below};
use crate::kernel::chain::Chain;
use crate::kernel::error::Error;
use crate::kernel::rules::Rule;
use crate::kernel::term::{Head, Op, Term};
use crate::prover::polynomial::atoms;

/// How many times one proof may start afresh on a transformed goal, one within another.
const MAX_NESTING: usize = 4;
/// Side conditions that are proved before the goal can be stated.
const MAX_GUARDS: usize = 8;

/// The conditions, any one of which gives a value to the term at fault.
fn guards_for(doubt: &Error) -> Vec<Term> {
    let (Some(term), zero) = (doubt.trail().first(), Term::number(0)) else { return vec![] };
    match (term.head(), term.children()) {
        (Head::Op(Op::Div), [_, x]) => [Op::Gt, Op::Lt, Op::Ne].map(|op| x.binary(op, &zero)).into(),
        (Head::Op(Op::Log | Op::Pow), [x, ..]) => vec![x.binary(Op::Gt, &zero)],
        (Head::Op(Op::Sqrt), [x]) => [Op::Gt, Op::Ge].map(|op| x.binary(op, &zero)).into(),
        _ => vec![],
    }
}

impl<'t> Rewriter<'_, 't> {
    pub fn prove_thoroughly(mut self) -> Option<Chain<'t>> {
        self.is_thorough = true;
        let is_proved = self.by_guards(&[]) || {
            // A limit that the general proof ran into says nothing of the single cases.
            self.attempts = 0;
            self.by_each_value()
        };
        is_proved.then_some(self.chain)
    }

    /// Proves the goal beneath the conditions that it needs in order to be defined, and then those.
    fn by_guards(&mut self, guards: &[Term]) -> bool {
        let Some(root) = self.here(&[]).filter(|_| guards.len() <= MAX_GUARDS) else { return false };
        let guarded = |goal: Term, guard: &Term| Term::op(Op::If, [guard.clone(), goal, Term::truth(false)]);
        let within = guards.iter().fold(root, |here, guard| here.with_fact(guard, true));
        if let Err(doubt) = within.check_condition(&self.at(&[])) {
            let is_new = |guard: &Term| {
                self.shop.theory.check_scope(guard, &within.variables()).is_ok() && !guards.contains(guard)
            };
            let options =
                guards_for(&doubt).into_iter().map(|guard| within.substitute(&guard, &[])).filter(is_new);
            let holds = |guard: &Term| {
                let mut statement = self.statement.clone();
                statement.hypotheses.extend_from_slice(guards);
                statement.parts = vec![guard.clone()];
                Rewriter::start(self.shop, &statement, 0, &self.by)
                    .ok()
                    .and_then(Rewriter::prove_thoroughly)
                    .is_some()
            };
            let found = Vec::from_iter(options).into_iter().find(holds);
            return found.is_some_and(|guard| self.by_guards(&[guards, &[guard]].concat()));
        }
        let tree = guards.iter().rfold(self.at(&[]), guarded);
        self.all_or_nothing(|this| {
            this.rewrite(&[], Rule::Guard, &tree)
                && this.reason(&vec![1; guards.len()])
                && (0..guards.len()).rev().all(|depth| {
                    let place = vec![1; depth];
                    this.reason(&below(&place, 0)) && this.apply(&place, Rule::Branch)
                })
        })
    }

    /// Proves the condition at a position by any means, or leaves it as it is.
    pub(super) fn reason(&mut self, position: &[usize]) -> bool {
        if self.nesting == MAX_NESTING {
            return false;
        }
        self.nesting += 1;
        let is_proved = self.holds_by(position, Rule::Decide)
            || self.cite_whole(position)
            || self.by_monotony(position)
            || self.by_alternatives(position)
            || self.with_lemmas(position);
        self.nesting -= 1;
        is_proved
    }

    /// Proves the condition outright or by induction, knowing the hypotheses and what `by` names.
    fn with_lemmas(&mut self, position: &[usize]) -> bool {
        let lemmas = [self.hypotheses(position), self.totals(position), self.named_lemmas(position)].concat();
        self.knowing(position, &lemmas, &mut |this, goal| {
            let may_induct = this.nesting == 1 && this.at(goal).as_comparison().is_some();
            this.all_or_nothing(|this| this.close(goal))
                || may_induct
                    && this.all_or_nothing(|this| {
                        this.normalise_sides(goal);
                        this.by_induction(goal)
                    })
        })
    }

    /// Finishes a comparison whose sides are in normal form.
    pub(super) fn finish(&mut self, position: &[usize]) -> bool {
        if self.at(position).as_comparison().is_none() {
            return false;
        }
        self.unroll(position);
        self.align_powers(position);
        if self.substitute_equations(position) {
            self.normalise_sides(position);
            self.align_powers(position);
        }
        for side in [below(position, 0), below(position, 1)] {
            self.at_depth(Depth::Whole, |this| this.normalise_functions(&side));
        }
        self.by_algebra(position)
            || self.holds_by(position, Rule::Decide)
            || self.by_summands(position)
            || self.by_each_term(position)
            || self.by_signs(position)
            || self.without_functions(position)
    }

    /// The atoms of the comparisons that hold at a position.
    pub(super) fn known_atoms(&self, position: &[usize]) -> Vec<Term> {
        let known = self.known_conditions(position);
        let sides = known.iter().filter(|known| known.as_comparison().is_some()).flat_map(Term::children);
        sides.flat_map(atoms).map(|(_, atom)| atom.clone()).collect()
    }
}
