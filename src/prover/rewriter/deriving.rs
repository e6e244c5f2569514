//! The facts and steps that are derived when none are written.

use std::collections::BTreeSet;

use super::{Rewriter, Status};
use crate::kernel::chain::Theorem;
use crate::kernel::context::Context;
use crate::kernel::statement::{Binder, Kind, Statement};
use crate::kernel::term::{Op, Term};
use crate::prover::examples;
use crate::prover::known::Known;

impl Rewriter<'_, '_> {
    /// Proves the value of the expectation at `position` as a statement of its own, and cites it.
    pub(super) fn cite_new_lemma(&mut self, position: &[usize], kind: Kind) -> bool {
        let term = self.at(position);
        let may_cite = self.here(position).is_some_and(|here| here.is_steady(&term));
        let known =
            (may_cite && self.shop.derives.contains(&kind)).then(|| self.lemma(position, kind)).flatten();
        known.is_some_and(|known| {
            let theorem = known.theorem.clone();
            self.shop.known.borrow_mut().push(known);
            self.cite_equation(position, &theorem, &|_| true)
        })
    }

    fn lemma(&self, position: &[usize], kind: Kind) -> Option<Known> {
        let term = self.at(position);
        let mut statement = self.generalised(position)?;
        let example = examples::witness(self.shop, &statement)?;
        let value = Rewriter::closed_form(self.shop, &statement, &term).ok()?;
        let is_same = |name: &&Term| {
            let equation = Statement { parts: vec![name.binary(Op::Eq, &value)], ..Statement::default() };
            let context = Context::of(self.shop.theory, &equation);
            context.and_then(|context| context.evaluate(&equation.parts[0])?.truth()).unwrap_or(false)
        };
        let is_zero = !value.any(&mut |part| part.as_number().is_some_and(|number| !number.is_zero()))
            && !self.uses(&value).unknowns;
        let gradients = self.uses(&term).gradients;
        let mut names = self.shop.named.iter().filter(|name| self.uses(name).gradients == gradients);
        let named = if is_zero { Some(Term::number(0)) } else { names.find(is_same).cloned() };
        statement.parts = vec![term.binary(Op::Eq, &named.unwrap_or(value))];
        let chain = Rewriter::start(self.shop, &statement, 0, &[]).ok()?.prove().ok()?;
        let theorem = Theorem::new(self.shop.theory, statement, vec![chain]).ok()?;
        Some(Known { theorem, example, kind, label: None })
    }

    /// The variables of the term at `position`, and which of its indices are known to differ.
    fn generalised(&self, position: &[usize]) -> Option<Statement> {
        let term = self.at(position);
        let mut variables = self.statement.variables.clone();
        for depth in 0..position.len() {
            let outer = self.at(&position[..depth]);
            if let Some(fold) = outer.as_fold() {
                variables.push(Binder { name: fold.variable.clone(), domain: fold.domain.clone() });
            }
        }
        variables.retain(|variable| term.mentions(&variable.name));
        let is_fixed = |domain: &Term| domain.free_variables().is_empty() && !self.uses(domain).draws;
        variables.iter().all(|variable| is_fixed(&variable.domain)).then_some(())?;
        let reads = self.shop.draws.reads(&term.children()[0]);
        let mut hypotheses = BTreeSet::new();
        for (a, b) in reads
            .iter()
            .flat_map(|a| reads.range(..a).map(move |b| (a, b)))
            .filter(|(a, b)| a.head() == b.head())
        {
            let differences = b.children().iter().zip(a.children()).map(|(x, y)| x.binary(Op::Ne, y));
            let is_known = |difference: &Term| {
                matches!(self.status(position, std::slice::from_ref(difference)), Some(Status::Hold))
            };
            hypotheses.extend(
                differences.filter(|difference| !difference.free_variables().is_empty()).find(is_known),
            );
        }
        Some(Statement {
            variables,
            hypotheses: hypotheses.into_iter().collect(),
            parts: vec![Term::truth(true)],
        })
    }
}
