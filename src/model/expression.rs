//! Operators, comparisons and literals.

use std::collections::HashSet;

use super::names::Sort;
use super::{Elaborator, Outcome};
use crate::diagnostic::{Diagnostic, Span};
use crate::kernel::number::Rational;
use crate::kernel::term::{Op, Term};
use crate::syntax::tree::{Expr, Form, Member, Relation};
use crate::syntax::{MAX_NESTING, too_deep};

impl Elaborator<'_> {
    pub(super) fn expression(&mut self, expr: &Expr) -> Outcome<Term> {
        if self.nesting >= MAX_NESTING && !self.prelude.is_being_read() {
            return Err(too_deep(expr.span));
        }
        self.nesting += 1;
        let term = match &expr.form {
            Form::Number { value, .. } => Ok(Term::number(value.clone())),
            Form::Load(load) => self.loaded_table(load, false),
            Form::Name(name) => self.named(name, expr.span, &[]),
            Form::Op(op, operands) => self.expressions(operands).map(|operands| Term::op(*op, operands)),
            Form::Product(factors) => self.product(factors, expr.span),
            Form::Parenthesized(inner) => self.expression(inner),
            Form::Compare(operands, relations) => self.comparisons(operands, relations),
            Form::Apply(head, suffixes) => self.application(head, suffixes),
            Form::Curly(members) => self.literal(members),
            Form::Comprehension(member, clauses) => self.comprehension(member, clauses),
            Form::Generator(body, clauses) => self.list(clauses, &mut |this| this.expression(body)),
        };
        self.nesting -= 1;
        self.located(term?, expr.span)
    }

    pub(super) fn expressions(&mut self, exprs: &[Expr]) -> Outcome<Vec<Term>> {
        let mut terms = Vec::with_capacity(exprs.len());
        for expr in exprs {
            terms.push(self.expression(expr)?);
        }
        Ok(terms)
    }

    fn product(&mut self, written: &[(Expr, bool)], span: Span) -> Outcome<Term> {
        let mut factors = vec![];
        let mut so_far = span;
        for (factor, divides) in written {
            let term = self.expression(factor)?;
            if *divides {
                let dividend = self.located(Term::join(Op::Mul, factors), so_far)?;
                factors = vec![self.located(dividend.binary(Op::Div, &term), span.to(factor.span))?];
            } else {
                factors.push(term);
            }
            so_far = span.to(factor.span);
        }
        Ok(Term::join(Op::Mul, factors))
    }

    /// What a variable runs over.
    pub(super) fn domain(&mut self, expr: &Expr) -> Outcome<Term> {
        let domain = self.expression(expr)?;
        if self.names.sort_of(&domain) == Sort::Number {
            return Err(Diagnostic::at(expr.span, "this is a number, so nothing can run over it")
                .hint("write a range with both its ends, as in `1..n`"));
        }
        Ok(domain)
    }

    fn comparisons(&mut self, operands: &[Expr], relations: &[Relation]) -> Outcome<Term> {
        let mut left = self.expression(&operands[0])?;
        let mut links = vec![];
        for (relation, sides) in relations.iter().zip(operands.windows(2)) {
            let written = &sides[1];
            let right = self.expression(written)?;
            let link = match relation {
                Relation::RoundsTo => {
                    self.rounds_to(left, written).map(|links| Term::join(Op::And, links))?
                }
                Relation::NotIn => Term::op(Op::Not, [self.membership(&left, &right, written.span)?]),
                Relation::Op(Op::In) => self.membership(&left, &right, written.span)?,
                Relation::Op(op) => left.binary(*op, &right),
            };
            links.push(self.located(link, sides[0].span.to(written.span))?);
            left = right;
        }
        Ok(Term::join(Op::And, links))
    }

    fn membership(&self, member: &Term, collection: &Term, span: Span) -> Outcome<Term> {
        match collection.as_op(Op::Tuple) {
            Some(ends @ [_, _]) if ends.iter().any(|end| self.names.sort_of(end) == Sort::Number) => {
                Err(Diagnostic::at(span, "this looks like an interval, but it is a pair")
                    .hint("write `0 <= x <= 1` for an interval, or `x in {0, 1}` for one of two values"))
            }
            _ => Ok(member.binary(Op::In, collection)),
        }
    }

    /// The conjuncts of `value ~= digits`.
    fn rounds_to(&mut self, value: Term, digits: &Expr) -> Outcome<Vec<Term>> {
        if let Some((rounded, places)) = decimal(digits) {
            let left = self.standard("rounded", vec![value, Term::number(places)], digits.span)?;
            return Ok(vec![left.binary(Op::Eq, &Term::number(rounded))]);
        }
        let mut entries = vec![];
        match &digits.form {
            Form::Op(Op::Tuple, items) => entries.extend((0..).map(Term::number).zip(items)),
            Form::Curly(members) => {
                for Member { key, value } in members {
                    let key = self.key(key)?;
                    entries.extend(value.as_ref().map(|value| (key, value)));
                }
            }
            _ => {}
        }
        if entries.is_empty() {
            return Err(Diagnostic::at(digits.span, "a decimal must follow `~=`").hint(
                "`x ~= 0.2647` says that x rounds to these digits; a table or tuple of decimals will do too",
            ));
        }
        let keys = Term::op(Op::Set, entries.iter().map(|(key, _)| key.clone()).collect::<Vec<_>>());
        let mut conjuncts = vec![Term::op(Op::Keys, [value.clone()]).binary(Op::Eq, &keys)];
        for (key, digits) in entries {
            for conjunct in self.rounds_to(value.binary(Op::Lookup, &key), digits)? {
                conjuncts.push(self.located(conjunct, digits.span)?);
            }
        }
        Ok(conjuncts)
    }

    /// A set or table. Its keys come first, so that its values may use them as labels.
    fn literal(&mut self, members: &[Member]) -> Outcome<Term> {
        let mut keys = vec![];
        let mut seen = HashSet::new();
        for member in members {
            if let (Form::Compare(_, relations), None) = (&member.key.form, &member.value)
                && relations[0] == Relation::Op(Op::Eq)
            {
                return Err(Diagnostic::at(member.key.span, "an entry of a table has `:`, not `=`")
                    .hint("write `{a: 1, b: 2}`"));
            }
            let key = self.key(&member.key)?;
            if !seen.insert(key.clone()) {
                let message = format!("`{}` is repeated", key.readable(&|_| false));
                return Err(Diagnostic::at(member.key.span, message)
                    .hint("the keys of a table and the members of a set must differ"));
            }
            keys.push(key);
        }
        let mut children = vec![];
        for (key, member) in keys.into_iter().zip(members) {
            children.push(key);
            if let Some(value) = &member.value {
                children.push(self.expression(value)?);
            }
        }
        Ok(Term::op(if children.len() > members.len() { Op::Table } else { Op::Set }, children))
    }

    /// A table key, set member, state or action: here a bare word is a label unless it is a variable.
    pub(super) fn key(&mut self, expr: &Expr) -> Outcome<Term> {
        match &expr.form {
            Form::Name(word) if self.is_free_word(word) => {
                let label = self.introduce_label(word, expr.span)?;
                self.located(label, expr.span)
            }
            _ => self.key_or_name(expr),
        }
    }

    /// Like [`Self::key`], but a declared name keeps its meaning, as it does within a tuple.
    pub(super) fn key_or_name(&mut self, expr: &Expr) -> Outcome<Term> {
        self.introduce_labels(expr)?;
        self.expression(expr)
    }

    fn introduce_labels(&mut self, expr: &Expr) -> Outcome<()> {
        match &expr.form {
            Form::Name(word) if !self.names.announced.contains_key(word) && self.is_free_word(word) => {
                self.introduce_label(word, expr.span).map(drop)
            }
            Form::Op(Op::Tuple, items) => items.iter().try_for_each(|item| self.introduce_labels(item)),
            Form::Op(Op::If, parts) => parts[1..].iter().try_for_each(|branch| self.introduce_labels(branch)),
            Form::Parenthesized(inner) if inner.as_name().is_none() => self.introduce_labels(inner),
            _ => Ok(()),
        }
    }

    fn is_free_word(&self, word: &str) -> bool {
        self.scope.meaning(word).is_none() && !matches!(word, "true" | "false")
    }
}

/// The value of a number that may have a sign, and the place of its last digit.
fn decimal(expr: &Expr) -> Option<(Rational, i64)> {
    match &expr.form {
        Form::Number { value, places } => Some((value.clone(), *places)),
        Form::Op(Op::Neg, operand) => decimal(&operand[0]).map(|(value, places)| (-&value, places)),
        _ => None,
    }
}
