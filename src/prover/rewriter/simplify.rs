//! Bringing a term to its normal form: which tactic each kind of term gets, and those of the simple kinds.

use super::{Depth, Rewriter, below};
use crate::kernel::rules::{Rule, quotient};
use crate::kernel::term::{Fold, Head, Op, Term};
use crate::prover::polynomial::{collected, have_same_arithmetic};

impl Rewriter<'_, '_> {
    fn has_work(&self, term: &Term) -> bool {
        let uses = self.uses(term);
        match self.depth {
            Depth::Preferred => uses.expectations && self.shop.has_work_for_rules(term),
            Depth::Expectations => uses.expectations,
            Depth::Whole => {
                !matches!(term.head(), Head::Number(_) | Head::Truth(_) | Head::Label(_) | Head::Var(_))
            }
        }
    }

    /// Brings the term toward a quotient of polynomials in atoms that no rule takes apart.
    pub(super) fn simplify(&mut self, position: &[usize]) {
        let term = self.at(position);
        let is_arithmetic = matches!(term.head(), Head::Op(op) if op.is_arithmetic());
        if !self.has_work(&term) || self.here(position).is_none() {
            return;
        }
        if !is_arithmetic && (self.cite_in_closed_form(position) || self.evaluate_constant(position)) {
            return self.simplify(position);
        }
        match term.head() {
            Head::Op(Op::Expect) => self.expectation(position),
            Head::Op(Op::If) => self.conditional(position),
            Head::Op(Op::Lookup) => self.lookup(position),
            Head::Op(Op::Grad) => self.gradient(position),
            Head::Fold(..) if term.as_series().is_some() => self.series(position),
            Head::Fold(Fold::Sum, _) => self.sum(position),
            Head::Fold(Fold::Prod, _) => self.product(position),
            Head::Call(_) if self.depth == Depth::Whole && self.recursion_index(&term).is_some() => {
                self.recursive_call(position)
            }
            _ if self.unfold(position) => self.simplify(position),
            _ => {
                self.simplify_children(position);
                self.real_function(position);
            }
        }
    }

    /// The same at [`Depth::Whole`].
    pub(super) fn normalise(&mut self, position: &[usize]) {
        self.at_depth(Depth::Whole, |this| this.simplify(position));
    }

    pub(super) fn normalise_sides(&mut self, position: &[usize]) {
        for side in [below(position, 0), below(position, 1)] {
            self.normalise(&side);
            self.gather(&side);
        }
    }

    /// Rewrites a number to `target`, by showing that their difference is 0.
    pub(super) fn transform(&mut self, position: &[usize], target: &Term) -> bool {
        let (difference, zero) = (below(position, 1), Term::number(0));
        if have_same_arithmetic(&self.at(position), target) {
            return self.rewrite(position, Rule::Algebra, target);
        }
        self.all_or_nothing(|this| {
            let padded = target.binary(Op::Add, &this.at(position).minus(target));
            if !this.rewrite(position, Rule::Algebra, &padded) {
                return false;
            }
            this.normalise(&difference);
            this.align_powers(&difference);
            (this.rewrite(&difference, Rule::Algebra, &zero)
                || this.rewrite(&difference, Rule::Decide, &zero))
                && this.rewrite(position, Rule::Algebra, target)
        })
    }

    pub(super) fn simplify_children(&mut self, position: &[usize]) {
        let term = self.at(position);
        let first = if term.as_fold().is_some() { 2 } else { 0 };
        (first..term.children().len()).for_each(|index| self.simplify(&below(position, index)));
    }

    /// Multiplies out the body at `inner`, then distributes the `E`, sum or mean at `position` over it.
    pub(super) fn distribute(
        &mut self,
        position: &[usize],
        inner: usize,
        varies: &dyn Fn(&Term) -> bool,
    ) -> bool {
        let inner = below(position, inner);
        let body = self.at(&inner);
        if let Some(expanded) = self.here(&inner).and_then(|here| collected(&body, varies, &here.variables()))
        {
            self.rewrite(&inner, Rule::Algebra, &expanded);
        }
        let body = self.at(&inner);
        let factors = body.operands(Op::Mul);
        let is_monomial = match (body.head(), body.children()) {
            (Head::Op(Op::Add | Op::Neg), _) => false,
            (Head::Op(Op::Div), [_, divisor]) => varies(divisor),
            _ => factors.iter().all(varies) && (!factors.is_empty() || self.at(position).as_fold().is_some()),
        };
        !is_monomial && self.apply(position, Rule::Linear)
    }

    /// Gathers like terms, if that leaves the arithmetic shorter.
    pub(super) fn gather(&mut self, position: &[usize]) {
        let term = self.at(position);
        if let Ok(value) = quotient(&term)
            && let Some(shorter) = Some(value.to_term()).filter(|gathered| gathered.size() < term.size())
        {
            self.rewrite(position, Rule::Algebra, &shorter);
        }
    }

    /// Unfolds a definition that is not recursive, a mean or `detach`.
    pub(super) fn unfold(&mut self, position: &[usize]) -> bool {
        let term = self.at(position);
        match term.head() {
            Head::Fold(Fold::Mean, _) => {
                let unfolded = self.apply(position, Rule::Unfold);
                if unfolded {
                    self.plain_sum(&below(position, 1));
                }
                unfolded
            }
            Head::Op(Op::Detach) => self.apply(position, Rule::Unfold),
            Head::Op(Op::Eq) => {
                term.children()[0].as_op(Op::Tuple).is_some() && self.apply(position, Rule::Unfold)
            }
            Head::Op(Op::Abs | Op::Min | Op::Max) => {
                let is_opened = self.is_thorough && self.depth == Depth::Whole && !self.uses(&term).draws;
                is_opened && self.apply(position, Rule::Unfold)
            }
            _ => {
                let definition = self.shop.theory.definition(&term);
                definition.is_some_and(|definition| !definition.recursive)
                    && self.apply(position, Rule::Unfold)
            }
        }
    }

    /// Simplifies the term where the condition holds, and where it does not.
    pub(super) fn by_cases(&mut self, position: &[usize], condition: &Term) {
        if self.split_cases(position, condition) {
            self.conditional(position);
        }
    }

    pub(super) fn conditional(&mut self, position: &[usize]) {
        // Equal branches are cases that have just been split, and are yet to be worked on.
        let term = self.at(position);
        let is_open = self.is_open(position, &term.children()[0]);
        if !(is_open && term.children()[1] == term.children()[2]) && self.apply(position, Rule::Branch) {
            return self.simplify(position);
        }
        for branch in [below(position, 1), below(position, 2)] {
            self.simplify(&branch);
            self.gather(&branch);
        }
        if self.depth == Depth::Whole {
            self.simplify(&below(position, 0));
        }
        self.apply(position, Rule::Branch);
    }

    fn lookup(&mut self, position: &[usize]) {
        if self.push_lookup(position) {
            return self.simplify(position);
        }
        self.simplify_children(position);
        if self.push_lookup(position) || self.is_thorough && self.entry_by_hypothesis(position) {
            self.simplify(position);
        }
    }

    /// Moves a lookup into its table, unfolding that as far as needed.
    pub(super) fn push_lookup(&mut self, position: &[usize]) -> bool {
        self.all_or_nothing(|this| {
            let table = below(position, 0);
            while this.shop.theory.definition(&this.at(&table)).is_some() && this.unfold(&table)
                || this.at(&table).as_op(Op::Lookup).is_some() && this.push_lookup(&table)
            {}
            let inner = this.at(&table);
            let is_listed = inner.as_op(Op::Table).is_some() && this.uses(&inner).abstractions;
            let is_built = is_listed
                || inner.as_fold().is_some()
                || (0..inner.children().len()).any(|index| inner.acts_by_key_on(index));
            is_built && this.apply(position, Rule::Entry)
        })
    }
}
