//! What must hold for a term to have a value. `E[c]` stands for "c in every outcome".

use super::super::Exported;
use super::flatten::Flattener;
use crate::kernel::term::{Fold, Head, Op, Term};
use crate::kernel::theory::Theory;

pub struct Conditions<'t> {
    theory: &'t Theory,
    flattener: Flattener<'t>,
    /// Flat conditions that hold here, or are already asked for.
    known: Vec<Term>,
    is_beneath_grad: bool,
}

impl<'t> Conditions<'t> {
    /// A flat condition.
    pub fn of(theory: &'t Theory, known: Vec<Term>, terms: &[Term]) -> Exported<Term> {
        let mut conditions =
            Conditions { theory, flattener: Flattener::new(theory), known, is_beneath_grad: false };
        conditions.supposing(vec![], terms)
    }

    fn supposing(&mut self, facts: Vec<Term>, terms: &[Term]) -> Exported<Term> {
        let outer = self.known.len();
        self.known.extend(facts);
        let own = self.known.len();
        terms.iter().try_for_each(|term| self.collect(term))?;
        let asked = self.known.split_off(own);
        self.known.truncate(outer);
        Ok(Term::join(Op::And, asked))
    }

    fn ask_flat(&mut self, condition: Term) {
        if !self.known.contains(&condition) {
            self.known.push(condition);
        }
    }

    fn ask(&mut self, condition: Term) -> Exported<()> {
        let flat = self.flattener.term(&condition)?;
        self.ask_flat(flat);
        Ok(())
    }

    fn ask_where(&mut self, guard: &Term, terms: &[Term]) -> Exported<()> {
        let guard = self.flattener.term(guard)?;
        let inner = self.supposing(vec![guard.clone()], terms)?;
        if !inner.is_true() {
            self.ask_flat(Term::op(Op::If, [guard, inner, Term::truth(true)]));
        }
        Ok(())
    }

    fn collect(&mut self, term: &Term) -> Exported<()> {
        self.flattener.visit()?;
        let not = |condition: &Term| Term::op(Op::Not, [condition.clone()]);
        match (term.head(), term.children()) {
            (Head::Call(_), _) => self.call(term),
            (Head::Fold(..), _) => self.fold(term),
            (Head::Op(Op::If), [condition, yes, no]) => {
                self.collect(condition)?;
                self.ask_where(condition, std::slice::from_ref(yes))?;
                self.ask_where(&not(condition), std::slice::from_ref(no))
            }
            (Head::Op(op @ (Op::And | Op::Or)), [first, rest @ ..]) => {
                self.collect(first)?;
                let guard = if *op == Op::And { first.clone() } else { not(first) };
                self.ask_where(&guard, &[Term::join(*op, rest.to_vec())])
            }
            (Head::Op(Op::Expect), inner) => {
                // What is known of the draws out here says nothing of those within.
                let kept = self.known.iter().filter(|fact| !self.theory.uses(fact).draws).cloned().collect();
                let outer = std::mem::replace(&mut self.known, kept);
                let inner = self.supposing(vec![], inner)?;
                self.known = outer;
                let (random, fixed): (Vec<_>, Vec<_>) =
                    inner.operands(Op::And).into_iter().partition(|asked| self.theory.uses(asked).draws);
                fixed.into_iter().for_each(|asked| self.ask_flat(asked));
                if !random.is_empty() {
                    self.ask_flat(Term::op(Op::Expect, [Term::join(Op::And, random)]));
                }
                Ok(())
            }
            (Head::Op(Op::Grad), [x, ..]) => {
                let outer = std::mem::replace(&mut self.is_beneath_grad, true);
                self.collect(x).map(|()| self.is_beneath_grad = outer)
            }
            (head, children) => {
                children.iter().try_for_each(|child| self.collect(child))?;
                self.own(head, children).map_or(Ok(()), |condition| self.ask(condition))
            }
        }
    }

    fn own(&self, head: &Head, children: &[Term]) -> Option<Term> {
        let against_zero = |op, x: &Term| Some(x.binary(op, &Term::number(0)));
        match (head, children) {
            (Head::Op(Op::Div), [_, x]) if x.as_number().is_none_or(|x| x.is_zero()) => {
                against_zero(Op::Ne, x)
            }
            (Head::Op(Op::Log), [x]) => against_zero(Op::Gt, x),
            (Head::Op(Op::Sqrt), [x]) => against_zero(if self.is_beneath_grad { Op::Gt } else { Op::Ge }, x),
            (Head::Op(Op::Pow), [x, power]) => match power.as_number() {
                Some(power) => against_zero(Op::Ne, x).filter(|_| power.is_negative()),
                None => Some(against_zero(Op::Ge, power)?.binary(Op::Or, &against_zero(Op::Ne, x)?)),
            },
            // Two sides that differ at a point are in the same order nearby.
            (Head::Op(op), [a, b]) if op.is_comparison() && self.is_beneath_grad => {
                Some(a.binary(Op::Ne, b)).filter(|apart| self.theory.uses(apart).params)
            }
            (Head::Op(Op::Lookup), [table, key]) => Some(key.binary(Op::In, table)),
            _ => None,
        }
    }

    fn call(&mut self, call: &Term) -> Exported<()> {
        let mut domains = vec![];
        if let Some(definition) = self.theory.definition(call) {
            let evaluated =
                call.children().iter().zip(&definition.passing).filter(|(_, passing)| !passing.by_name);
            evaluated.into_iter().try_for_each(|(argument, _)| self.collect(argument))?;
            domains.extend(definition.parameters.iter().map(|parameter| parameter.domain.as_ref()));
        } else if let Some(draw) = self.theory.draw(call) {
            call.children().iter().try_for_each(|index| self.collect(index))?;
            domains.extend(draw.indices.iter().map(|index| Some(&index.domain)));
        }
        for (argument, domain) in call.children().iter().zip(domains) {
            if let Some(domain) = domain {
                self.ask(argument.binary(Op::In, &self.flattener.written_in(call, domain)?))?;
            }
        }
        let body = match self.theory.draw(call).filter(|draw| !draw.recursive) {
            Some(draw) => Some(self.flattener.written_in(call, &draw.law)?),
            None => self.flattener.body(call)?,
        };
        body.map_or(Ok(()), |body| self.collect(&body))
    }

    fn fold(&mut self, term: &Term) -> Exported<()> {
        let is_known = |word: &str| self.known.iter().any(|fact| fact.mentions(&word.into()));
        let term = term.substitute(&[], &is_known);
        let Some(parts) = term.as_fold() else { return Ok(()) };
        self.collect(parts.domain)?;
        let (domain, condition) =
            (self.flattener.domain(parts.domain)?, self.flattener.term(parts.condition)?);
        let member = Term::var(parts.variable).binary(Op::In, &domain);
        let over = |fold, condition, body| Term::fold(fold, parts.variable, domain.clone(), condition, body);
        for (guard, inner) in [(Term::truth(true), parts.condition), (condition.clone(), parts.body)] {
            let inner = self.supposing(vec![member.clone(), guard.clone()], std::slice::from_ref(inner))?;
            if !inner.is_true() {
                self.ask_flat(over(Fold::All, guard, inner));
            }
        }
        if matches!(parts.fold, Fold::Mean | Fold::Min | Fold::Max) {
            self.ask_flat(over(Fold::Any, Term::truth(true), condition));
        }
        Ok(())
    }
}
