//! A chain as a Lean proof: congruences down to the places where its links stand, and their rules there.

use indexmap::IndexSet;

use super::super::Exported;
use super::super::text::{name, quoted};
use super::General;
use super::write::Sort;
use crate::kernel::chain::{Link, replaced};
use crate::kernel::rules::Rule;
use crate::kernel::term::{Fold, Head, Op, Term};

/// Two flat terms that differ by a link.
struct Change<'a> {
    from: Term,
    to: Term,
    link: &'a Link,
    /// The link comes again, and needs nothing from the place where it stands.
    is_repeated: bool,
}

/// The links of one step that are proved once, as lemmas.
#[derive(Default)]
pub struct Repeated {
    /// The start of their names, and what they are applied to. Without these no link is shared.
    pub naming: Option<(String, String)>,
    /// Each equation, with its proof.
    pub proofs: IndexSet<(String, String)>,
}

impl Change<'_> {
    fn within(&self, index: usize) -> Self {
        Change { from: self.from.children()[index].clone(), to: self.to.children()[index].clone(), ..*self }
    }

    fn differing(&self) -> Vec<usize> {
        let pairs = self.from.children().iter().zip(self.to.children()).enumerate();
        pairs.filter(|(_, (a, b))| a != b).map(|(index, _)| index).collect()
    }
}

impl General<'_> {
    /// The tactics that prove a part, flattened.
    pub(super) fn chain(&self, part: &Term, links: &[Link]) -> Exported<String> {
        let writer = &self.model.writer;
        let (mut term, mut changes) = (part.clone(), vec![]);
        let links = without_listings(links);
        for link in &links {
            let from = writer.flat(&term)?;
            let is_repeated = links.iter().filter(|other| other.before == link.before).count() > 1
                && self.stands_alone(&term, link);
            term = replaced(&term, &link.position, &link.after);
            changes.push(Change { from, to: writer.flat(&term)?, link, is_repeated });
        }
        Ok(format!("  exact of_eq_true {}\n", self.equal(changes, Sort::Claim)?))
    }

    fn stands_alone(&self, whole: &Term, link: &Link) -> bool {
        let tells_something = |length: usize| {
            let above = whole.at(&link.position[..length]).map(Term::head);
            matches!(above, Some(Head::Fold(..) | Head::Op(Op::If | Op::And | Op::Or)))
        };
        !(0..link.position.len()).any(tells_something)
            && !self.theory().uses(&link.before.minus(&link.after)).draws
    }

    /// A proof that the first term is the last. A run of links within one child shares the way down to it.
    fn equal(&self, mut changes: Vec<Change>, sort: Sort) -> Exported<String> {
        changes.retain(|change| change.from != change.to);
        let place = |change: &Change| {
            Some(change.differing()).filter(|places| places.len() == 1 && self.descends(change, sort))
        };
        let mut runs = changes.chunk_by(|a, b| place(a).is_some() && place(a) == place(b)).rev();
        let Some(last) = runs.next() else { return Ok("rfl".into()) };
        runs.try_fold(self.run(last, sort)?, |later, run| {
            Ok(format!("(Eq.trans {} {later})", self.run(run, sort)?))
        })
    }

    fn is_at_link(&self, change: &Change) -> bool {
        let is_flat = |term: &Term, flat: &Term| self.model.writer.flat(term).as_ref() == Ok(flat);
        is_flat(&change.link.before, &change.from) && is_flat(&change.link.after, &change.to)
    }

    /// Whether the link stands further down, beneath something that has a congruence.
    fn descends(&self, change: &Change, sort: Sort) -> bool {
        let (a, b, writer) = (&change.from, &change.to, &self.model.writer);
        let has_congruence = match a.head() {
            Head::Fold(Fold::Sum | Fold::Prod | Fold::Min | Fold::Max, _) => !change.differing().contains(&0),
            Head::Fold(Fold::All, _) => change.differing() == [2],
            Head::Op(Op::And | Op::Or | Op::Not | Op::Grad) => true,
            Head::Op(op) => op.is_comparison() || a.acts_by_key_on(1),
            _ => false,
        };
        let keeps_sort = |index| writer.sort_within(a, index, sort) == writer.sort_within(b, index, sort);
        let count = a.children().len();
        let is_alike = a.head() == b.head() && count == b.children().len() && (0..count).all(keeps_sort);
        has_congruence && is_alike && !self.is_at_link(change)
    }

    fn run(&self, run: &[Change], sort: Sort) -> Exported<String> {
        let (first, term) = (&run[0], &run[0].from);
        if !self.descends(first, sort) {
            return if self.is_at_link(first) {
                self.local(first, sort)
            } else {
                self.elsewhere(first, sort)
            };
        }
        let proofs = (0..term.children().len()).map(|index| {
            let within = run.iter().map(|change| change.within(index)).collect();
            self.equal(within, self.model.writer.sort_within(term, index, sort))
        });
        let proofs = proofs.collect::<Exported<Vec<_>>>()?;
        Ok(match (term.head(), &proofs[..]) {
            (Head::Fold(fold, variable), [_, condition, body]) if *fold != Fold::All => {
                let own = if matches!(fold, Fold::Min | Fold::Max) { "extreme" } else { fold.name() };
                format!("({own}_congr (fun {0} _ => {condition}) fun {0} _ _ => {body})", name(variable))
            }
            (Head::Fold(_, variable), [.., body]) => {
                let guards =
                    "forall_congr fun _ => ".repeat(if term.children()[1].is_true() { 1 } else { 2 });
                format!("(forall_congr fun {} => {guards}{body})", name(variable))
            }
            (Head::Op(Op::Expect), [body]) => {
                format!("(({}_valid g h).congr {})", sort.draws(), self.in_outcome(body))
            }
            (Head::Op(Op::If), [condition, yes, no]) => {
                format!("(branch_congr {condition} (fun _ => {yes}) fun _ => {no})")
            }
            (Head::Op(Op::Detach), [only]) if sort == Sort::Real => only.clone(),
            (Head::Op(Op::Grad), [only, _]) | (_, [only]) => format!("(inside {only})"),
            (Head::Op(Op::And | Op::Or), _) => {
                proofs.into_iter().rev().reduce(|right, left| both(&left, &right)).unwrap_or_default()
            }
            _ => proofs.into_iter().reduce(|left, right| both(&left, &right)).unwrap_or_default(),
        })
    }

    /// Where flattening has changed the terms around the link, Lean is left to find the way.
    fn elsewhere(&self, change: &Change, sort: Sort) -> Exported<String> {
        let own = if sort.is_proposition() { Sort::Real } else { sort };
        let equation = self.local(change, own).or_else(|_| self.local(change, Sort::Condition))?;
        let [from, to] = [&change.from, &change.to].map(|term| self.model.writer.write(term, sort));
        let (from, to) = (from?, to?);
        Ok(format!(
            "(show {from} = {to} by have equation := {equation}; first | (simp only [equation]; done) | grind)"
        ))
    }

    fn local(&self, change: &Change, sort: Sort) -> Exported<String> {
        let link = change.link;
        let (from, to) =
            if link.reversed { (&link.after, &link.before) } else { (&link.before, &link.after) };
        let (left, right) = (self.model.writer.text(from, sort)?, self.model.writer.text(to, sort)?);
        let equation = format!("{left} = {right} /- {} -/", link.rule.name());
        let tactic = self.by_rule(&link.rule, from, to, sort)?;
        let Repeated { naming, proofs } = &mut *self.repeated.borrow_mut();
        let proof = match naming.as_ref().filter(|_| change.is_repeated) {
            Some((stem, arguments)) => {
                format!("({}{arguments})", link_name(stem, proofs.insert_full((equation, tactic)).0))
            }
            None => format!("(show {equation} by {tactic})"),
        };
        Ok(if link.reversed { format!("{proof}.symm") } else { proof })
    }
}

pub fn link_name(stem: &str, position: usize) -> String {
    quoted(&format!("{stem} link {}", position + 1))
}

/// A sum that `enumerate` writes out only for `compute` to add it up is left out.
fn without_listings(links: &[Link]) -> Vec<Link> {
    let adds_up = |a: &Link, b: &Link| {
        matches!((&a.rule, &b.rule), (Rule::Enumerate, Rule::Compute))
            && a.position == b.position
            && !(a.reversed || b.reversed)
    };
    let joined = |run: &[Link]| Link { before: run[0].before.clone(), ..run[run.len() - 1].clone() };
    links.chunk_by(adds_up).map(joined).collect()
}

/// From proofs about the two operands of an operator.
fn both(left: &str, right: &str) -> String {
    match (left, right) {
        ("rfl", "rfl") => "rfl".into(),
        _ => format!("(both {left} {right})"),
    }
}
