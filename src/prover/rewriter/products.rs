//! Products over an index, and their expectations.

use super::{Rewriter, Status, below};
use crate::kernel::rules::Rule;
use crate::kernel::term::{Fold, FoldParts, Head, Op, Term};
use crate::prover::polynomial::as_power;

impl Rewriter<'_, '_> {
    /// A product over an index, of factors that are then all equal.
    pub(super) fn product(&mut self, position: &[usize]) {
        let body = below(position, 2);
        self.simplify(&body);
        self.gather(&body);
        self.normalise_range(position);
        let term = self.at(position);
        let Some(product) = term.as_fold() else { return };
        if self.narrow_by_condition(position, product) {
            self.normalise(position);
        } else if !product.body.mentions(product.variable) {
            self.remove_exceptions(position, product);
        } else if matches!(product.body.head(), Head::Op(Op::Mul | Op::Div))
            && self.apply(position, Rule::Linear)
        {
            self.simplify_children(position);
        }
    }

    fn remove_exceptions(&mut self, position: &[usize], product: FoldParts) {
        let Some(ends) = self.shop.theory.reveal(product.domain).as_op(Op::Range) else { return };
        let is_ordered = ends[0].minus(&Term::number(1)).binary(Op::Le, &ends[1]);
        match self.status(position, &[is_ordered]) {
            Some(Status::Hold) if self.apply(position, Rule::Count) => self.normalise(position),
            Some(Status::Open(condition)) => self.by_cases(position, &condition),
            _ => drop(self.rewrite(position, Rule::Restrict, &Term::number(1))),
        }
    }

    /// The expectation of products over one range becomes the product of the expectations of their factors.
    pub(super) fn average_product(&mut self, position: &[usize]) -> bool {
        let inner = below(position, 0);
        let mut products = vec![];
        for factor in self.at(&inner).operands(Op::Mul) {
            let (base, power) = as_power(&factor);
            products.extend(vec![base.clone(); power as usize]);
        }
        let Some(first) = products.first().and_then(Term::as_fold).filter(|first| first.fold == Fold::Prod)
        else {
            return false;
        };
        let body_of = |other: &Term| {
            let other = other.as_fold()?;
            Some(other.body.substitute(&[(other.variable.clone(), Term::var(first.variable))], &|_| false))
        };
        let Some(bodies) = products.iter().map(body_of).collect::<Option<Vec<_>>>() else { return false };
        let body = Term::join(Op::Mul, bodies);
        let averaged = first.with_body(Term::op(Op::Expect, [body.clone()]));
        let is_done = self.all_or_nothing(|this| {
            let is_one_product = products.len() == 1
                || this.rewrite(&inner, Rule::Algebra, &Term::op(Op::Mul, products.clone()))
                    && this.rewrite_back(&inner, Rule::Linear, &first.with_body(body));
            is_one_product && this.rewrite(position, Rule::Independent, &averaged)
        });
        if is_done {
            self.has_opened = true;
            self.product(position);
        }
        is_done
    }
}
