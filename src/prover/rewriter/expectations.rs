//! Taking an expectation apart: into monomials, diagonal and cross terms, and independent factors.

use super::{Depth, Rewriter, Status, below};
use crate::kernel::rules::{Rule, may_share_draws};
use crate::kernel::statement::Kind;
use crate::kernel::term::{Fold, Head, Op, Term};
use crate::prover::draws::is_single;
use crate::prover::polynomial::{as_power, product, raised};

/// The largest group whose draws are each summed over, for any policy.
const SMALL_GROUP: usize = 4;

fn expect(body: Term) -> Term {
    Term::op(Op::Expect, [body])
}

impl Rewriter<'_, '_> {
    pub(super) fn expectation(&mut self, position: &[usize]) {
        let depth = if self.depth == Depth::Preferred { Depth::Expectations } else { self.depth };
        self.at_depth(depth, |this| {
            if this.shop.theory.reveal(&this.at(&below(position, 0))).as_series().is_some() {
                if this.apply(position, Rule::Swap) {
                    this.series(position);
                }
                return;
            }
            if this.cite_pieces_of_a_mean(position) {
                return;
            }
            this.open(&below(position, 0));
            let theory = this.shop.theory;
            if !this.distribute(position, 0, &|atom| theory.uses(atom).draws) {
                return this.monomial(position);
            }
            for (inner, atom) in this.atoms_at(position) {
                if atom.as_op(Op::Expect).is_some() { this.monomial(&inner) } else { this.simplify(&inner) }
            }
            this.gather(position);
        });
    }

    /// Unfolds a random term until it is arithmetic on index sums and on terms about one member each.
    fn open(&mut self, position: &[usize]) {
        for (inner, atom) in self.atoms_at(position) {
            let is_choice = atom.as_op(Op::If).is_some_and(|parts| !self.uses(&parts[0]).draws);
            if (is_choice || !self.shop.draws.is_of_one_member(&atom)) && self.open_atom(&inner, &atom) {
                self.open(&inner);
            }
        }
    }

    fn open_atom(&mut self, position: &[usize], atom: &Term) -> bool {
        let (theory, draws) = (self.shop.theory, &self.shop.draws);
        match (atom.head(), atom.children()) {
            (Head::Op(Op::Lookup), [table, _]) => {
                !draws.is_of_one_member(table) && self.push_lookup(position)
            }
            (Head::Op(Op::Pow), _) => self.evaluate(&below(position, 1)),
            (Head::Op(Op::Grad), _) => self.all_or_nothing(|this| {
                this.open(&below(position, 0));
                this.apply(position, Rule::Derive) && this.at(position).as_op(Op::Grad).is_none()
            }),
            (Head::Op(Op::If), [condition, ..]) if !theory.uses(condition).draws => {
                self.apply(position, Rule::Branch) || self.apply(position, Rule::Indicator)
            }
            (Head::Op(Op::If), [condition, yes, no]) => {
                let is_indicator = [yes, no] == [&Term::number(1), &Term::number(0)];
                !draws.is_local(condition) && self.open_event(position)
                    || is_indicator && self.unfold(&below(position, 0))
                    || (is_indicator || draws.is_local(condition)) && self.apply(position, Rule::Indicator)
            }
            (Head::Fold(Fold::Sum, _), [domain, condition, _]) => {
                theory.uses(domain).draws && self.name_domain(position)
                    || theory.uses(condition).draws && self.apply(position, Rule::Indicator)
            }
            _ => self.unfold(position),
        }
    }

    /// The factors of the monomial at `position` that are sums or products over an index, with their positions.
    fn index_folds(&self, position: &[usize]) -> Vec<(Vec<usize>, Term)> {
        let factors = self.at(position).operands(Op::Mul);
        let is_factor = |atom: &Term| factors.iter().any(|factor| as_power(factor).0 == atom);
        let is_index_sum =
            |atom: &Term| atom.as_sum_or_product().is_some() && !self.shop.draws.is_local(atom);
        self.atoms_at(position)
            .into_iter()
            .filter(|(_, atom)| is_index_sum(atom) && is_factor(atom))
            .collect()
    }

    fn monomial(&mut self, position: &[usize]) {
        let inner = below(position, 0);
        if self.cite_in_closed_form(position) {
            return;
        }
        let mut sums = self.index_folds(&inner);
        if self.separate_indices(position, &sums) {
            return;
        }
        sums.retain(|(_, fold)| fold.as_sum().is_some());
        let is_last_sum = match &sums[..] {
            [(_, sum)] => {
                self.at(&inner).operands(Op::Mul).contains(sum) && self.shop.draws.degree(sum) == Some(1)
            }
            _ => false,
        };
        if sums.is_empty() && self.has_opened && self.cite_new_lemma(position, Kind::Step)
            || !is_last_sum && self.factorise(position)
        {
            return;
        }
        match sums.first() {
            Some((_, sum)) => self.pull_out(position, sum),
            None if self.shop.draws.longest_group(&self.at(&inner)).is_none()
                && self.average_product(position) => {}
            None => self.average(position),
        }
    }

    /// Takes the diagonal out of an index sum, or tells two indices apart, and simplifies what results.
    fn separate_indices(&mut self, position: &[usize], sums: &[(Vec<usize>, Term)]) -> bool {
        let reads = self.shop.draws.reads(&self.at(&below(position, 0)));
        for (inner, sum) in sums.iter().filter_map(|(inner, sum)| Some((inner, sum.as_sum_or_product()?))) {
            for point in self.shop.draws.meetings(sum.variable, sum.body, &reads) {
                match self.membership(inner, sum, &point) {
                    Some(Status::Hold) if self.apply(inner, Rule::Split(point)) => {
                        self.has_opened = true;
                        self.expectation(position);
                    }
                    Some(Status::Open(condition)) => self.by_cases(position, &condition),
                    _ => continue,
                }
                return true;
            }
        }
        let singles = Vec::from_iter(reads.iter().filter(|read| is_single(read)));
        for (a, b) in singles.iter().enumerate().flat_map(|(at, a)| singles[..at].iter().map(move |b| (a, b)))
        {
            let pairs = Vec::from_iter(a.children().iter().zip(b.children()).filter(|(x, y)| x != y));
            let equations = Vec::from_iter(pairs.iter().map(|(x, y)| x.binary(Op::Eq, y)));
            match (a.head() == b.head()).then(|| self.status(position, &equations)).flatten() {
                Some(Status::Open(condition)) => self.by_cases(position, &condition),
                Some(Status::Hold) if self.identify(&below(position, 0), pairs[0]) => {
                    self.expectation(position)
                }
                _ => continue,
            }
            return true;
        }
        false
    }

    /// Writes one of two equal terms for the other, which is a variable if either is.
    fn identify(&mut self, position: &[usize], (a, b): (&Term, &Term)) -> bool {
        let (old, new) = if matches!(a.head(), Head::Var(_)) { (a, b) } else { (b, a) };
        !new.contains(old) && self.replace(position, old, new)
    }

    /// Rewrites each occurrence of a term to one that the context shows to be equal.
    pub(super) fn replace(&mut self, position: &[usize], old: &Term, new: &Term) -> bool {
        let term = self.at(position);
        if term == *old {
            return self.rewrite(position, Rule::Decide, new);
        }
        let mut replaced = false;
        for (index, child) in term.children().iter().enumerate() {
            if child.contains(old) {
                if self.here(&below(position, index)).is_none() {
                    return self.unfold(position) && self.replace(position, old, new) || replaced;
                }
                replaced |= self.replace(&below(position, index), old, new);
            }
        }
        replaced
    }

    fn factorise(&mut self, position: &[usize]) -> bool {
        let inner = below(position, 0);
        let factors = self.spread_divisors(&inner);
        let Some(inside) = self.here(&inner) else { return false };
        let mut groups: Vec<Vec<Term>> = vec![];
        for factor in &factors {
            let shares = |other: &Term| may_share_draws(&inside, other, factor).unwrap_or(true);
            let (joined, apart): (Vec<_>, Vec<_>) =
                groups.into_iter().partition(|group| group.iter().any(shares));
            groups = [apart, vec![[joined.concat(), vec![factor.clone()]].concat()]].concat();
        }
        let after = Term::join(Op::Mul, groups.iter().map(|group| expect(product(group))).collect());
        let is_done = groups.len() > 1
            && self.all_or_nothing(|this| {
                this.rewrite(&inner, Rule::Algebra, &product(&factors))
                    && this.rewrite(position, Rule::Independent, &after)
            });
        if is_done {
            self.average_factors(position, groups.len());
        }
        is_done
    }

    /// The factors of a monomial, with a factor `1/x` for each divisor.
    fn spread_divisors(&self, position: &[usize]) -> Vec<Term> {
        let body = self.at(position);
        let Some([top, bottom]) = body.as_op(Op::Div) else { return body.operands(Op::Mul) };
        let inverses =
            bottom.operands(Op::Mul).into_iter().map(|factor| Term::number(1).binary(Op::Div, &factor));
        top.operands(Op::Mul).into_iter().chain(inverses).collect()
    }

    /// Stops at a factor that is 0, so those most likely to be come first.
    fn average_factors(&mut self, position: &[usize], count: usize) {
        let mut factors = Vec::from_iter((0..count).map(|index| below(position, index)));
        factors.sort_by_cached_key(|factor| {
            let body = self.at(&below(factor, 0));
            (!self.shop.draws.is_local(&body), !self.uses(&body).gradients, body.size())
        });
        for factor in factors {
            let body = self.at(&below(&factor, 0));
            let is_cited = self.cite_in_closed_form(&factor)
                || self.shop.draws.is_local(&body) && self.cite_new_lemma(&factor, Kind::Fact);
            if !is_cited {
                self.expectation(&factor);
            }
            if self.at(&factor) == Term::number(0) && self.rewrite(position, Rule::Algebra, &Term::number(0))
            {
                return;
            }
        }
    }

    fn pull_out(&mut self, position: &[usize], sum: &Term) {
        let inner = below(position, 0);
        let mut factors = self.at(&inner).operands(Op::Mul);
        let Some(at) = factors.iter().position(|factor| as_power(factor).0 == sum) else { return };
        let power = as_power(&factors[at]).1;
        if power > 1 || factors[..at].iter().any(|factor| factor.as_sum().is_some()) {
            factors[at] = raised(sum, power - 1);
            factors.insert(0, sum.clone());
        }
        if self.rewrite(&inner, Rule::Algebra, &product(&factors)) && self.apply(position, Rule::Swap) {
            self.has_opened = true;
            self.sum(position);
        }
    }

    /// An expectation that neither splits nor factorises: in numbers, or as a sum over one draw's outcomes.
    fn average(&mut self, position: &[usize]) {
        let body = self.at(&below(position, 0));
        if !self.uses(&body).abstractions
            && (self.shop.draws.longest_group(&body).is_some() && self.work_out(position)
                || !self.is_thorough
                    && self.shop.draws.is_local(&body)
                    && self.here(position).is_some_and(|here| here.is_beneath_grad()))
        {
            return;
        }
        if self.is_thorough
            && !self.shop.draws.is_local(&body)
            && self.all_or_nothing(|this| this.write_group(&below(position, 0)))
        {
            return self.expectation(position);
        }
        let reads = self.shop.draws.reads(&body);
        let is_ancestor = |draw: &Term| {
            reads.iter().any(|other| self.shop.draws.ancestors(other).is_some_and(|all| all.contains(draw)))
        };
        let mut leaves = Vec::from_iter(reads.iter().filter(|read| is_single(read) && !is_ancestor(read)));
        let factors = body.operands(Op::Mul);
        let is_scored = |draw: &Term| {
            factors
                .iter()
                .any(|factor| self.uses(factor).gradients && self.shop.draws.reads(factor).contains(draw))
        };
        leaves.sort_by_key(|draw| !is_scored(draw));
        for draw in leaves {
            let expanded = self.all_or_nothing(|this| {
                this.expose(&below(position, 0), draw);
                this.apply(position, Rule::Expand(draw.clone()))
            });
            if expanded {
                let is_left = self.at(position).as_op(Op::Expect).is_some();
                let sum = if is_left { below(position, 0) } else { position.to_vec() };
                self.at_depth(Depth::Whole, |this| this.sum(&sum));
                if is_left {
                    let has_opened = std::mem::take(&mut self.has_opened);
                    self.expectation(position);
                    self.has_opened = has_opened;
                }
                return;
            }
        }
    }

    /// Writes out the sums and products over a small group, until the term reads its members one by one.
    fn write_group(&mut self, position: &[usize]) -> bool {
        let term = self.at(position);
        self.shop.draws.is_local(&term)
            || match term.head() {
                Head::Fold(Fold::Sum | Fold::Prod, _) => {
                    self.write_terms(position, SMALL_GROUP) && self.write_group(position)
                }
                Head::Fold(..) | Head::Call(_) => self.unfold(position) && self.write_group(position),
                _ => (0..term.children().len()).all(|index| self.write_group(&below(position, index))),
            }
    }

    /// Unfolds the definitions that hide a draw.
    fn expose(&mut self, position: &[usize], draw: &Term) {
        let term = self.at(position);
        if term == *draw || !self.shop.draws.reads(&term).contains(draw) {
            return;
        }
        if self.shop.theory.definition(&term).is_some() && self.unfold(position) {
            return self.expose(position, draw);
        }
        (0..term.children().len()).for_each(|index| self.expose(&below(position, index), draw));
    }
}
