//! Which draws a term reads, and what that says about the best way to average it.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::polynomial::solved;
use crate::kernel::context::Context;
use crate::kernel::term::{Fold, Head, Name, Op, Term};
use crate::kernel::theory::Theory;

/// Calls that are unfolded for one file. Past them, a call may read anything.
const MAX_UNFOLDED: usize = 200_000;

/// Stands for an index that is bound within the term, or random.
fn many() -> Term {
    Term::label("*")
}

/// Whether a read is of one particular draw.
pub fn is_single(read: &Term) -> bool {
    !read.children().contains(&many())
}

pub struct Draws<'t> {
    theory: &'t Theory,
    reads: RefCell<HashMap<Term, Rc<BTreeSet<Term>>>>,
    degrees: RefCell<HashMap<Term, Option<u32>>>,
}

impl<'t> Draws<'t> {
    pub fn new(theory: &'t Theory) -> Self {
        Draws { theory, reads: RefCell::default(), degrees: RefCell::default() }
    }

    /// The body of a call of a definition that is not recursive.
    pub fn unfolded(&self, call: &Term) -> Option<Term> {
        let definition = self.theory.definition(call).filter(|definition| !definition.recursive)?;
        let body = self.theory.instantiate(call, &definition.body, &|_| false).ok()?;
        (self.reads.borrow().len() < MAX_UNFOLDED && self.theory.check_size(&body).is_ok()).then_some(body)
    }

    /// The free draws of the term, and their ancestors.
    pub fn reads(&self, term: &Term) -> Rc<BTreeSet<Term>> {
        if !self.theory.uses(term).draws {
            return Rc::default();
        }
        if let Some(known) = self.reads.borrow().get(term) {
            return known.clone();
        }
        let reads = Rc::new(self.find_reads(term).unwrap_or_else(|| [Term::call("*", vec![many()])].into()));
        self.reads.borrow_mut().insert(term.clone(), reads.clone());
        reads
    }

    fn find_reads(&self, term: &Term) -> Option<BTreeSet<Term>> {
        if self.theory.definition(term).is_some() {
            return Some(BTreeSet::clone(&self.reads(&self.unfolded(term)?)));
        }
        let blurred = |read: &Term, is_many: &dyn Fn(&Term) -> bool| {
            let indices =
                read.children().iter().map(|index| if is_many(index) { many() } else { index.clone() });
            read.with_children(indices.collect())
        };
        let mut reads = BTreeSet::new();
        for child in term.children() {
            reads.extend(self.reads(child).iter().map(|read| match term.head() {
                Head::Fold(_, variable) => blurred(read, &|index| index.mentions(variable)),
                _ => read.clone(),
            }));
        }
        if self.theory.draw(term).is_some() {
            reads.insert(blurred(term, &|index| self.theory.uses(index).draws));
            reads.extend(self.ancestors(term)?.iter().cloned());
        }
        Some(reads)
    }

    pub fn ancestors(&self, draw: &Term) -> Option<Rc<BTreeSet<Term>>> {
        let declared = self.theory.draw(draw).filter(|declared| !declared.recursive)?;
        Some(self.reads(&self.theory.instantiate(draw, &declared.law, &|_| false).ok()?))
    }

    /// Whether the term reads a fixed list of draws, however large the group is.
    pub fn is_local(&self, term: &Term) -> bool {
        self.reads(term).iter().all(is_single)
    }

    /// Whether the term is about one member of a group, as `R[i]` is.
    pub fn is_of_one_member(&self, term: &Term) -> bool {
        let reads = self.reads(term);
        let indices: BTreeSet<_> = reads.iter().map(Term::children).filter(|list| !list.is_empty()).collect();
        self.is_local(term) && indices.len() <= 1
    }

    /// The single indices that `variable` may meet, where `body` reads draws indexed by it.
    pub fn meetings(&self, variable: &Name, body: &Term, others: &BTreeSet<Term>) -> Vec<Term> {
        let mut points = vec![];
        for read in self.reads(body).iter() {
            for other in others.iter().filter(|other| other.head() == read.head()) {
                let pairs = read.children().iter().zip(other.children());
                let met = pairs.filter(|(own, other)| own.mentions(variable) && **other != many());
                points.extend(met.filter_map(|(own, other)| solved(variable, own, other)));
            }
        }
        points
    }

    /// The most index sums that are multiplied together, if the term is a polynomial in such sums.
    pub fn degree(&self, term: &Term) -> Option<u32> {
        if self.is_local(term) {
            return Some(0);
        }
        if let Some(known) = self.degrees.borrow().get(term) {
            return *known;
        }
        let degree = self.find_degree(term);
        self.degrees.borrow_mut().insert(term.clone(), degree);
        degree
    }

    fn find_degree(&self, term: &Term) -> Option<u32> {
        let combined = |terms: &[Term], combine: fn(u32, u32) -> u32| {
            terms.iter().try_fold(0, |degree, term| Some(combine(degree, self.degree(term)?)))
        };
        match (term.head(), term.children()) {
            (Head::Op(Op::Add | Op::Neg | Op::Grad | Op::Detach), terms) => combined(terms, u32::max),
            (Head::Op(Op::Mul), factors) => combined(factors, u32::saturating_add),
            (Head::Op(Op::Div | Op::Lookup), [x, other]) if self.is_local(other) => self.degree(x),
            (Head::Op(Op::If), [condition, branches @ ..]) if self.is_local(condition) => {
                combined(branches, u32::max)
            }
            (Head::Op(Op::Pow), [base, exponent]) => {
                let power = Context::root(self.theory).evaluate(exponent).ok()?.as_rational()?.to_i64()?;
                self.degree(base)?.checked_mul(power.try_into().ok()?)
            }
            (Head::Fold(fold @ (Fold::Sum | Fold::Mean), variable), [_, condition, body]) => {
                let is_fixed = |term| !self.theory.uses(term).draws;
                let fits = if *fold == Fold::Sum { self.is_local(condition) } else { is_fixed(condition) };
                let is_indexed = |term| self.reads(term).iter().any(|read| read.mentions(variable));
                let own = u32::from(is_indexed(body) || is_indexed(condition));
                fits.then(|| self.degree(body)?.checked_add(own))?
            }
            (Head::Call(_), _) => self.degree(&self.unfolded(term)?),
            _ => None,
        }
    }

    /// The longest range of a draw that the term reads throughout; `None` if one has no fixed length.
    pub fn longest_group(&self, term: &Term) -> Option<i64> {
        let (context, mut longest) = (Context::root(self.theory), 0);
        for read in self.reads(term).iter() {
            let indices = self.theory.draw(read).map_or(&[][..], |draw| &draw.indices);
            for (binder, _) in indices.iter().zip(read.children()).filter(|(_, index)| **index == many()) {
                if let Some([low, high]) = self.theory.reveal(&binder.domain).as_op(Op::Range)
                    && binder.domain.free_variables().is_empty()
                {
                    let gap = context.evaluate(&high.minus(low)).ok()?;
                    longest = longest.max(gap.as_rational()?.to_i64().unwrap_or(i64::MAX).saturating_add(1));
                }
            }
        }
        Some(longest)
    }
}
