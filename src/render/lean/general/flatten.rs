//! Terms without definitions or tables: a lookup moves inward until it reaches a given, and a
//! domain becomes a range, a listed set or a given set.

use std::cell::Cell;

use super::super::{Exported, beyond};
use crate::kernel::rules::quotient;
use crate::kernel::statement::Type;
use crate::kernel::term::{Fold, Head, Name, Op, Term, fresh_name};
use crate::kernel::theory::{Meaning, Theory};

/// The most nodes that are visited for one term.
const VISITS: usize = 200_000;

pub struct Flattener<'t> {
    theory: &'t Theory,
    /// Whether a call stays as it is, outside `grad`. Means then stay too.
    keeps: Option<&'t dyn Fn(&Term) -> bool>,
    visits: Cell<usize>,
}

/// The given that a chain of lookups starts from, the type that it reaches, and its keys.
pub fn given_entry<'t>(theory: &'t Theory, term: &Term) -> Option<(Name, &'t Type, Vec<Term>)> {
    match (term.head(), term.children(), theory.meaning(term)) {
        (Head::Call(name), _, Some(Meaning::Given(kind))) => Some((name.clone(), kind, vec![])),
        (Head::Op(Op::Lookup), [table, key], _) => {
            let (name, kind, mut keys) = given_entry(theory, table)?;
            keys.push(key.clone());
            match kind {
                Type::Table(_, entry) => Some((name, entry, keys)),
                Type::Law(_) | Type::Policy(_) => Some((name, &Type::Real, keys)),
                _ => None,
            }
        }
        _ => None,
    }
}

/// Arithmetic on integers alone becomes a number, which as an exponent Lean can multiply out.
fn worked_out(term: Term) -> Term {
    let is_plain =
        |part: &Term| matches!(part.head(), Head::Number(_) | Head::Op(Op::Add | Op::Mul | Op::Neg));
    if term.any(&mut |part| !is_plain(part)) {
        term
    } else {
        quotient(&term).map_or(term, |value| value.to_term())
    }
}

impl<'t> Flattener<'t> {
    pub fn new(theory: &'t Theory) -> Self {
        Flattener { theory, keeps: None, visits: Cell::new(0) }
    }

    pub fn keeping(theory: &'t Theory, keeps: &'t dyn Fn(&Term) -> bool) -> Self {
        Flattener { keeps: Some(keeps), ..Flattener::new(theory) }
    }

    pub fn visit(&self) -> Exported<()> {
        self.visits.set(self.visits.get() + 1);
        if self.visits.get() > VISITS {
            beyond("a term this large, with its definitions written out")
        } else {
            Ok(())
        }
    }

    pub fn term(&self, term: &Term) -> Exported<Term> {
        if self.keeps.is_some_and(|keeps| keeps(term)) {
            return Ok(term.clone());
        }
        if let Some(body) = self.body(term)? {
            return self.term(&body);
        }
        let term = self.exposed(term)?;
        if let Some(by_key) = self.compared_by_key(&term)? {
            return self.term(&by_key);
        }
        let mut children = term.children().to_vec();
        for (index, child) in children.iter_mut().enumerate() {
            *child = match (term.head(), index) {
                (Head::Fold(..), 0) | (Head::Op(Op::In), 1) => self.domain(child)?,
                (Head::Op(Op::Pow), 1) => worked_out(self.term(child)?),
                (Head::Op(Op::Grad), 0) => Flattener::new(self.theory).term(child)?,
                _ => self.term(child)?,
            };
        }
        Ok(match (term.head(), &children[..]) {
            (Head::Fold(Fold::Mean, variable), [domain, condition, body]) if self.keeps.is_none() => {
                let sum = |body| Term::fold(Fold::Sum, variable, domain.clone(), condition.clone(), body);
                sum(body.clone()).binary(Op::Div, &sum(Term::number(1)))
            }
            (Head::Op(Op::Pow), [base, power])
                if power.as_number().is_some_and(|power| power.is_negative()) =>
            {
                let power = power.as_number().map_or(power.clone(), |power| Term::number(-power));
                Term::number(1).binary(Op::Div, &base.binary(Op::Pow, &power))
            }
            _ => term.with_children(children),
        })
    }

    /// A comparison of tables, as one of their entries at every key. Beneath `grad` a tie at one
    /// key would go unnoticed, so tables that move are left alone, and not exported.
    fn compared_by_key(&self, term: &Term) -> Exported<Option<Term>> {
        let Some((op, a, b)) = term.as_comparison().filter(|(op, ..)| *op != Op::Ne) else { return Ok(None) };
        if self.theory.uses(term).params || self.tables_within(&a.minus(b))?.is_empty() {
            return Ok(None);
        }
        let key = fresh_name(&"a key".into(), |word| term.mentions(&word.into()));
        let entry = |side: &Term| -> Exported<Term> {
            Ok(self.keys(side)?.map_or(side.clone(), |_| side.binary(Op::Lookup, &Term::var(&key))))
        };
        let keys = self.domain(&a.minus(b))?;
        Ok(Some(Term::fold(Fold::All, &key, keys, Term::truth(true), entry(a)?.binary(op, &entry(b)?))))
    }

    /// The body of a called definition, with the arguments written in.
    pub fn body(&self, call: &Term) -> Exported<Option<Term>> {
        self.visit()?;
        let Some(definition) = self.theory.definition(call) else { return Ok(None) };
        if definition.recursive {
            return beyond("a recursive definition with unknowns");
        }
        self.written_in(call, &definition.body).map(Some)
    }

    pub fn written_in(&self, call: &Term, part: &Term) -> Exported<Term> {
        self.theory
            .instantiate(call, part, &|_| false)
            .or_else(|_| beyond("an argument that is held fixed beneath E or grad"))
    }

    /// The same term with no definition at its head, and no lookup but one in a given.
    fn exposed(&self, term: &Term) -> Exported<Term> {
        if let Some(body) = self.body(term)? {
            return self.exposed(&body);
        }
        let Some([table, key]) = term.as_op(Op::Lookup) else { return Ok(term.clone()) };
        let table = self.exposed(table)?;
        let mut written = table.as_op(Op::Table).unwrap_or_default().chunks(2);
        if let Some(pair) = written.find(|pair| pair[0] == *key) {
            return self.exposed(&pair[1]);
        }
        let entry = match (table.head(), table.children()) {
            _ if given_entry(self.theory, &table).is_some() => return Ok(table.binary(Op::Lookup, key)),
            (Head::Fold(Fold::Table, variable), [.., body]) => {
                if self.theory.would_capture(self.theory.places(variable, body), key) {
                    return beyond("a key that is held fixed beneath E or grad");
                }
                body.substitute(&[(variable.clone(), key.clone())], &|_| false)
            }
            (Head::Op(Op::Table), [earlier @ .., _, last]) => {
                earlier.rchunks(2).fold(last.clone(), |other, pair| {
                    Term::op(Op::If, [key.binary(Op::Eq, &pair[0]), pair[1].clone(), other])
                })
            }
            _ => self.looked_up_within(&table, key)?,
        };
        self.exposed(&entry)
    }

    fn looked_up_within(&self, table: &Term, key: &Term) -> Exported<Term> {
        let binds =
            matches!(table.head(), Head::Op(Op::Expect | Op::Grad)) && !self.theory.uses(key).is_constant();
        // The table's own variable is renamed if the key mentions its name.
        let table = table.substitute(&[], &|word| key.mentions(&word.into()));
        let mut children = table.children().to_vec();
        for index in self.tables_within(&table)?.into_iter().map(|(index, _)| index) {
            children[index] = children[index].binary(Op::Lookup, key);
        }
        if binds || children == table.children() {
            return beyond("this kind of lookup with unknowns");
        }
        Ok(table.with_children(children))
    }

    /// The children on which the term acts key by key and that are tables, with their keys.
    fn tables_within(&self, term: &Term) -> Exported<Vec<(usize, Term)>> {
        let mut tables = vec![];
        for (index, child) in term.children().iter().enumerate() {
            if term.acts_by_key_on(index) || term.as_op(Op::Grad).is_some() && index == 0 {
                tables.extend(self.keys(child)?.map(|keys| (index, keys)));
            }
        }
        let is_uneven = term.as_op(Op::If).is_some() && tables.len() == 1;
        if is_uneven || tables.iter().any(|(_, keys)| *keys != tables[0].1) {
            return beyond("tables whose keys are described in different ways");
        }
        Ok(tables)
    }

    pub fn domain(&self, term: &Term) -> Exported<Term> {
        self.keys(term)?.map_or_else(|| beyond("a domain of this kind with unknowns"), Ok)
    }

    /// The members of a set or the keys of a table; nothing for any other term.
    fn keys(&self, term: &Term) -> Exported<Option<Term>> {
        let term = self.exposed(term)?;
        let flattened = |op, terms: Vec<&Term>| {
            Ok(Some(Term::op(
                op,
                terms.into_iter().map(|term| self.term(term)).collect::<Exported<Vec<_>>>()?,
            )))
        };
        match (term.head(), term.children(), given_entry(self.theory, &term)) {
            (.., Some((_, Type::Set, _))) => Ok(Some(term)),
            (.., Some((_, Type::Table(set, _) | Type::Law(set) | Type::Policy(set), _))) => self.keys(set),
            (Head::Op(op @ (Op::Range | Op::Set)), children, _) => flattened(*op, children.iter().collect()),
            (Head::Op(Op::Table), children, _) => flattened(Op::Set, children.iter().step_by(2).collect()),
            (Head::Op(Op::Keys), [table], _) => self.keys(table),
            (Head::Fold(Fold::Table, _), [domain, condition, _], _) if condition.is_true() => {
                self.keys(domain)
            }
            (Head::Fold(_, variable), ..) => {
                let keys = self.tables_within(&term)?.pop().map(|(_, keys)| keys);
                Ok(keys.filter(|keys| !keys.mentions(variable)))
            }
            _ => Ok(self.tables_within(&term)?.pop().map(|(_, keys)| keys)),
        }
    }
}
