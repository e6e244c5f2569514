//! Finite sums: distributed over monomials, freed of their conditions, and added up.

use super::{Depth, Rewriter, Status, below};
use crate::kernel::context::{Domain, bound_on};
use crate::kernel::rules::{Rule, quotient};
use crate::kernel::term::{FoldParts, Head, Name, Op, Term};
use crate::prover::polynomial::linear_in;
use crate::prover::tidy::{antidifference, tidy};

/// The most members of a set over which a sum is written out.
const WRITTEN_MEMBERS: usize = 24;

/// A condition as `variable op bound`, through `not` and shifts.
fn as_bound(variable: &Name, condition: &Term) -> Option<(Op, Term)> {
    if let Some([inner]) = condition.as_op(Op::Not) {
        let (op, bound) = as_bound(variable, inner)?;
        let all = [Op::Eq, Op::Ne, Op::Lt, Op::Le, Op::Gt, Op::Ge];
        return Some((all.into_iter().find(|other| other.signs() == op.signs().complement())?, bound));
    }
    let (op, a, b) = condition.as_comparison()?;
    bound_on(variable, condition).or_else(|| {
        let (rises, root) = linear_in(variable, &a.minus(b))?;
        let own = Term::var(variable);
        bound_on(variable, &if rises { own.binary(op, &root) } else { root.binary(op, &own) })
    })
}

fn shifted(term: &Term, by: i64) -> Term {
    let sum = term.binary(Op::Add, &Term::number(by));
    quotient(&sum).map_or(sum, |value| value.to_term())
}

/// Each conjunct of the condition that reads `variable op bound`, last first, and the others without it.
fn bounds(fold: FoldParts) -> Vec<(Op, Term, Term)> {
    let conditions = fold.condition.operands(Op::And);
    let bound_at = |at: usize| {
        let (op, bound) = as_bound(fold.variable, &conditions[at])?;
        Some((op, bound, Term::join(Op::And, [&conditions[..at], &conditions[at + 1..]].concat())))
    };
    (0..conditions.len()).rev().filter_map(bound_at).collect()
}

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
        if factors.iter().any(|factor| !varies(factor) && self.shop.theory.uses(factor).draws)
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
        let after = FoldParts { domain: &domain, ..sum }.with_body(sum.body.clone());
        domain != *sum.domain && self.rewrite(position, Rule::Restrict, &after)
    }

    /// Whether the sum at `position` has a term at `point`.
    pub(super) fn membership(&self, position: &[usize], sum: FoldParts, point: &Term) -> Option<Status> {
        let here = self.here(position)?;
        let mut conditions = match here.domain(sum.domain).ok()? {
            Domain::Range(range) if here.is_whole(point).ok()? => {
                vec![range.children()[0].binary(Op::Le, point), point.binary(Op::Le, &range.children()[1])]
            }
            _ => vec![point.binary(Op::In, sum.domain)],
        };
        conditions.extend(
            here.substitute(sum.condition, &[(sum.variable.clone(), point.clone())]).operands(Op::And),
        );
        self.status(position, &conditions)
    }

    /// A sum of one monomial.
    pub(super) fn plain_sum(&mut self, position: &[usize]) {
        let term = self.at(position);
        let Some(sum) = term.as_sum() else { return };
        let mut choices = self.atoms_at(&below(position, 2)).into_iter();
        let choice = choices.find_map(|(_, atom)| {
            let condition = atom.as_op(Op::If)?[0].clone();
            let is_bound = as_bound(sum.variable, &condition)
                .is_some_and(|(_, bound)| self.shop.theory.uses(&bound).is_constant());
            let is_open = matches!(
                self.status(&below(position, 2), std::slice::from_ref(&condition)),
                Some(Status::Open(_))
            );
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
            let mut names = self
                .shop
                .theory
                .declarations()
                .iter()
                .map(|declaration| declaration.name().cloned().map(Head::Call));
            names.position(|name| name.as_ref() == Some(domain.head()))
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

    fn drop_condition(&mut self, position: &[usize], sum: FoldParts) {
        if self.rewrite(position, Rule::Restrict, &Term::number(0)) {
            return;
        }
        let first = bounds(sum).into_iter().min_by_key(|(op, ..)| (*op != Op::Eq, *op == Op::Ne));
        let Some((op, bound, others)) =
            first.filter(|(_, bound, _)| self.shop.theory.uses(bound).is_constant())
        else {
            // What is left says nothing about where in the range the index is.
            if self.depth == Depth::Whole && self.apply(position, Rule::Indicator) {
                let body = below(position, 2);
                self.conditional(&body);
                if self.at(&body).as_op(Op::If).is_some_and(|parts| parts[1] != Term::number(1)) {
                    self.apply(&body, Rule::Indicator);
                }
                self.sum(position);
            }
            return;
        };
        let wider = FoldParts { condition: &others, ..sum };
        let changed = match op {
            Op::Eq | Op::Ne => match self.membership(position, wider, &bound) {
                Some(Status::Open(condition)) => self.split_cases(position, &condition),
                Some(Status::Hold) if op == Op::Eq => self.all_or_nothing(|this| {
                    this.apply(position, Rule::Split(bound))
                        && this.rewrite(&below(position, 1), Rule::Restrict, &Term::number(0))
                }),
                Some(Status::Hold) => self.restore_term(position, wider, &bound),
                _ => {
                    op == Op::Ne && self.rewrite(position, Rule::Restrict, &wider.with_body(sum.body.clone()))
                }
            },
            _ => self.narrow_range(position, wider, op, &bound),
        };
        if changed {
            self.at_depth(Depth::Whole, |this| this.simplify(position));
        }
    }

    /// The sum without the term at `point` becomes the `whole` sum, less that term.
    fn restore_term(&mut self, position: &[usize], whole: FoldParts, point: &Term) -> bool {
        let Some(here) = self.here(position) else { return false };
        let exception = Term::var(whole.variable).binary(Op::Ne, point);
        let rest = whole.with(
            Term::join(Op::And, [whole.condition.operands(Op::And), vec![exception]].concat()),
            whole.body.clone(),
        );
        let missing = here.substitute(whole.body, &[(whole.variable.clone(), point.clone())]);
        self.all_or_nothing(|this| {
            this.rewrite(position, Rule::Restrict, &rest)
                && this.rewrite(position, Rule::Algebra, &missing.binary(Op::Add, &rest).minus(&missing))
                && this.rewrite_back(
                    &below(position, 0),
                    Rule::Split(point.clone()),
                    &whole.with_body(whole.body.clone()),
                )
        })
    }

    /// Moves a condition that bounds the variable into the range.
    pub(super) fn narrow_by_condition(&mut self, position: &[usize], fold: FoldParts) -> bool {
        let last = bounds(fold).into_iter().find(|(op, ..)| !matches!(op, Op::Eq | Op::Ne));
        last.is_some_and(|(op, bound, others)| {
            self.narrow_range(position, FoldParts { condition: &others, ..fold }, op, &bound)
        })
    }

    /// Moves the condition `variable op bound` into the range of the sum `wider`.
    fn narrow_range(&mut self, position: &[usize], wider: FoldParts, op: Op, bound: &Term) -> bool {
        let Some(Ok(Domain::Range(range))) = self.here(position).map(|here| here.domain(wider.domain)) else {
            return false;
        };
        let mut ends = range.children().to_vec();
        let end = usize::from(matches!(op, Op::Lt | Op::Le));
        let new = shifted(bound, i64::from(op == Op::Gt) - i64::from(op == Op::Lt));
        match self.status(position, &[new.binary(if end == 1 { Op::Le } else { Op::Ge }, &ends[end])]) {
            Some(Status::Open(condition)) => return self.split_cases(position, &condition),
            Some(Status::Hold) => ends[end] = new,
            _ => {}
        }
        let domain = Term::op(Op::Range, ends);
        self.rewrite(
            position,
            Rule::Restrict,
            &FoldParts { domain: &domain, ..wider }.with_body(wider.body.clone()),
        )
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
