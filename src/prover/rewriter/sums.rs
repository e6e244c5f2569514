//! Finite sums: distributed over monomials, put in order and added up.

use super::conditions::{as_bound, shifted};
use super::{Depth, Rewriter, Status, below};
use crate::kernel::context::Domain;
use crate::kernel::rules::{Rule, quotient};
use crate::kernel::term::{FoldParts, Head, Op, Term};
use crate::prover::tidy::{antidifference, tidy};

/// The most members of a set over which a sum is written out.
const WRITTEN_MEMBERS: usize = 24;

impl Rewriter<'_, '_> {
    pub(super) fn sum(&mut self, position: &[usize]) {
        let body = below(position, 2);
        if self.depth == Depth::Whole {
            self.name_domain(position);
        }
        self.normalise_range(position);
        let term = self.at(position);
        let Some(sum) = term.as_sum() else { return };
        let is_empty =
            self.here(&body).is_some_and(|inside| inside.holds(&Term::truth(false)).unwrap_or(false));
        if is_empty && self.rewrite(position, Rule::Restrict, &Term::number(0)) {
            return;
        }
        if self.write_listed(position) {
            return;
        }
        let varies = |atom: &Term| atom.mentions(sum.variable);
        // A factor that is the same in every term leaves as it is.
        let factors = sum.body.operands(Op::Mul);
        if factors.iter().any(|factor| !varies(factor) && self.uses(factor).draws)
            && self.apply(position, Rule::Linear)
        {
            let is_whole = self.depth == Depth::Whole;
            for (inner, atom) in self.atoms_at(position) {
                if atom.head() == term.head() {
                    self.sum(&inner);
                } else if is_whole {
                    self.simplify(&inner);
                }
            }
            return;
        }
        self.simplify(&body);
        self.normalise_functions(&body);
        if !self.distribute(position, 2, &varies) {
            return self.plain_sum(position);
        }
        for (inner, _) in self.atoms_at(position).into_iter().filter(|(_, atom)| atom.head() == term.head()) {
            self.plain_sum(&inner);
        }
        self.gather(position);
    }

    /// Writes out a sum over a few listed members, where the plain normal form has not been enough.
    fn write_listed(&mut self, position: &[usize]) -> bool {
        let term = self.at(position);
        let sum = term
            .as_sum()
            .filter(|sum| self.is_thorough && self.depth == Depth::Whole && sum.condition.is_true());
        let domain = sum.zip(self.here(position)).map(|(sum, here)| here.domain(sum.domain));
        let is_written =
            matches!(domain, Some(Ok(Domain::Listed(_)))) && self.write_terms(position, WRITTEN_MEMBERS);
        if is_written {
            self.simplify(position);
        }
        is_written
    }

    /// Writes out a sum or product over at most this many members.
    pub(super) fn write_terms(&mut self, position: &[usize], most: usize) -> bool {
        let term = self.at(position);
        let Some((sum, here)) = term.as_sum_or_product().zip(self.here(position)) else { return false };
        let members = here
            .domain(sum.domain)
            .and_then(|domain| here.evaluator().domain(&domain.to_term(), &here.symbols()));
        let Some(members) = members.ok().filter(|members| members.entries().len() <= most) else {
            return false;
        };
        let mut rest = position.to_vec();
        self.all_or_nothing(|this| {
            for member in members.entries() {
                if this.apply(&rest, Rule::Split(member.to_term())) {
                    rest.push(1);
                }
            }
            this.rewrite(&rest, Rule::Restrict, &Term::join(sum.operator(), vec![]))
        })
    }

    /// Lets a sum range over the set itself, where it was written over a table's keys.
    pub(super) fn name_domain(&mut self, position: &[usize]) -> bool {
        let term = self.at(position);
        let Some((sum, here)) = term.as_sum().zip(self.here(position)) else { return false };
        let Ok(domain) = here.domain(sum.domain).map(|domain| domain.to_term()) else { return false };
        let after = FoldParts { domain: &domain, ..sum }.to_term();
        domain != *sum.domain && self.rewrite(position, Rule::Restrict, &after)
    }

    /// A sum of one monomial.
    pub(super) fn plain_sum(&mut self, position: &[usize]) {
        let term = self.at(position);
        let Some(sum) = term.as_sum() else { return };
        let mut choices = self.atoms_at(&below(position, 2)).into_iter();
        let choice = choices.find_map(|(_, atom)| {
            let condition = atom.as_op(Op::If)?[0].clone();
            let is_bound =
                as_bound(sum.variable, &condition).is_some_and(|(_, bound)| self.uses(&bound).is_constant());
            let is_open = self.is_open(&below(position, 2), &condition);
            (is_open && (is_bound || !condition.mentions(sum.variable))).then_some(condition)
        });
        match choice {
            Some(condition) if !condition.mentions(sum.variable) => {
                self.at_depth(Depth::Whole, |this| this.by_cases(position, &condition))
            }
            Some(condition) if self.apply(position, Rule::Partition(condition.clone())) => {
                self.at_depth(Depth::Whole, |this| this.simplify_children(position))
            }
            _ if self.reorder(position, sum) => {}
            _ if sum.condition.is_true() => self.add_up(position, sum),
            _ if *sum.body == Term::number(1) && self.apply(position, Rule::Count) => {}
            _ => self.drop_condition(position, sum),
        }
    }

    /// Puts nested sums over different sets into one order: the set that is declared first is outermost.
    fn reorder(&mut self, position: &[usize], outer: FoldParts) -> bool {
        let rank = |domain: &Term| {
            let mut declarations = self.shop.theory.declarations().iter();
            declarations.position(|one| one.name().is_some_and(|name| domain.is_call_of(name)))
        };
        let sums = Vec::from_iter(
            outer.body.operands(Op::Mul).into_iter().filter(|factor| factor.as_sum().is_some()),
        );
        let is_misplaced = match &sums[..] {
            [inner] => {
                rank(&inner.children()[0]).zip(rank(outer.domain)).is_some_and(|(inner, outer)| inner < outer)
            }
            _ => false,
        };
        let is_swapped = self.depth == Depth::Whole && is_misplaced && self.apply(position, Rule::Swap);
        if is_swapped {
            self.sum(position);
        }
        is_swapped
    }

    fn add_up(&mut self, position: &[usize], sum: FoldParts) {
        let Some(Ok(domain)) = self.here(position).map(|here| here.domain(sum.domain)) else { return };
        match (sum.body.head(), sum.body.children()) {
            (Head::Op(Op::Lookup), _) if self.apply(position, Rule::Total) => return,
            (Head::Op(Op::Grad), [mass, ..]) if self.sum_of_slopes(position, sum, mass) => return,
            _ => {}
        }
        let Domain::Range(range) = domain else { return };
        let index = Term::var(sum.variable);
        let partial = quotient(sum.body).ok().and_then(|body| antidifference(&body, &index));
        let is_geometric = || {
            self.atoms_at(&below(position, 2))
                .iter()
                .any(|(_, atom)| matches!(atom.head(), Head::Op(Op::Pow | Op::Exp)))
        };
        if partial.is_none() && !is_geometric() {
            return;
        }
        let is_ordered = shifted(&range.children()[0], -1).binary(Op::Le, &range.children()[1]);
        let is_count = *sum.body == Term::number(1);
        let rule =
            partial.map(|partial| if is_count { Rule::Count } else { Rule::Telescope(tidy(&partial)) });
        match self.status(position, &[is_ordered]) {
            Some(Status::Hold) => match rule {
                Some(rule) => drop(self.apply(position, rule)),
                None => drop(self.geometric_sum(position, sum)),
            },
            Some(Status::Open(condition)) => {
                self.at_depth(Depth::Whole, |this| this.by_cases(position, &condition))
            }
            _ => drop(self.rewrite(position, Rule::Restrict, &Term::number(0))),
        }
    }

    /// The slopes of masses that sum to 1 sum to 0.
    fn sum_of_slopes(&mut self, position: &[usize], sum: FoldParts, mass: &Term) -> bool {
        let total =
            sum.body.with_children([&[sum.with_body(mass.clone())], &sum.body.children()[1..]].concat());
        mass.as_op(Op::Lookup).is_some()
            && self.all_or_nothing(|this| {
                this.rewrite_back(position, Rule::Derive, &total)
                    && this.apply(&below(position, 0), Rule::Total)
                    && this.apply(position, Rule::Derive)
            })
    }
}
