//! Finding the values at which a proved statement speaks of a term. Factors may be in any order.

use crate::kernel::term::{Head, Name, Op, Term};

/// Pairs of terms that are compared in one search.
const MAX_COMPARISONS: usize = 20_000;

type Accept<'a> = &'a mut dyn FnMut(&[Option<Term>]) -> bool;

/// Offers `accept` each way to give `variables` values that turn `pattern` into `term`, until it takes one.
pub fn find(pattern: &Term, term: &Term, variables: &[Name], accept: Accept) -> bool {
    may_match(pattern, term)
        && Search { variables, values: vec![None; variables.len()], comparisons: 0, accept }
            .all(&[(pattern.clone(), term.clone())])
}

/// A quick test that looks at no variable, and into no product. It errs toward yes.
fn may_match(pattern: &Term, term: &Term) -> bool {
    let is_alike = match (pattern.head(), term.head()) {
        (Head::Var(_), _) | (Head::Op(Op::Mul), Head::Op(Op::Mul)) => return true,
        (Head::Fold(own, _), Head::Fold(other, _)) => own == other,
        (own, other) => own == other && pattern.children().len() == term.children().len(),
    };
    is_alike && pattern.children().iter().zip(term.children()).all(|(own, other)| may_match(own, other))
}

struct Search<'a> {
    variables: &'a [Name],
    values: Vec<Option<Term>>,
    comparisons: usize,
    accept: Accept<'a>,
}

impl Search<'_> {
    fn all(&mut self, pairs: &[(Term, Term)]) -> bool {
        let Some(((pattern, term), rest)) = pairs.split_last() else { return (self.accept)(&self.values) };
        self.comparisons += 1;
        if self.comparisons > MAX_COMPARISONS {
            return false;
        }
        if !self.variables.iter().any(|variable| pattern.mentions(variable)) && pattern == term {
            return self.all(rest);
        }
        let mut then = |more: Vec<(Term, Term)>| self.all(&[rest, &more].concat());
        let zipped = |pattern: &Term, term: &Term| {
            Vec::from_iter(pattern.children().iter().cloned().zip(term.children().iter().cloned()))
        };
        match (pattern.head(), term.head()) {
            (Head::Op(Op::Mul), Head::Op(Op::Mul)) => {
                let (mut patterns, factors) = (pattern.operands(Op::Mul), term.operands(Op::Mul));
                let Some(last) = patterns.pop().filter(|_| patterns.len() + 1 == factors.len()) else {
                    return false;
                };
                (0..factors.len()).rev().any(|position| {
                    let mut others = factors.clone();
                    let factor = others.remove(position);
                    let others = (Term::join(Op::Mul, patterns.clone()), Term::join(Op::Mul, others));
                    then(vec![others, (last.clone(), factor)])
                })
            }
            (Head::Fold(fold, own), Head::Fold(same, other)) if fold == same => {
                // No variable of a statement has such a name.
                let bound = Term::var(&format!("#{}", pattern.depth()).into());
                let opened = |term: &Term, name: &Name| {
                    let opened =
                        |child: &Term| child.substitute(&[(name.clone(), bound.clone())], &|_| false);
                    Term::op(Op::Tuple, Vec::from_iter(term.children().iter().map(opened)))
                };
                then(zipped(&opened(pattern, own), &opened(term, other)))
            }
            (Head::Var(name), _) => match self.variables.iter().position(|variable| variable == name) {
                Some(slot) => self.bind(slot, term, rest),
                None => false,
            },
            (own, other) => {
                own == other
                    && pattern.children().len() == term.children().len()
                    && then(zipped(pattern, term))
            }
        }
    }

    fn bind(&mut self, slot: usize, term: &Term, rest: &[(Term, Term)]) -> bool {
        if let Some(value) = &self.values[slot] {
            return value == term && self.all(rest);
        }
        self.values[slot] = Some(term.clone());
        let found = term.free_variables().iter().all(|name| !name.starts_with('#')) && self.all(rest);
        self.values[slot] = None;
        found
    }
}
