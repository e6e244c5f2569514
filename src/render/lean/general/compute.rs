//! `compute` and `enumerate` with unknowns: every outcome is written out, and arithmetic does the rest.

use indexmap::IndexSet;

use super::super::text::list;
use super::super::{Exported, beyond};
use super::General;
use super::flatten::Flattener;
use super::rules::constant;
use super::write::Sort;
use crate::kernel::term::{Fold, Head, Op, Term};

/// The longest range whose draws are named one by one.
const LISTED_INDICES: i64 = 4;

impl General<'_> {
    pub(super) fn compute(&self, from: &Term, to: &Term, sort: Sort) -> Exported<String> {
        self.by_outcomes(from, to, sort).or_else(|_| {
            let flat = self.model.writer.flat(from)?;
            // Lean's tactics would work long on the roots, and fail.
            if flat.any(&mut |term| term.as_op(Op::Sqrt).is_some() && self.theory().uses(term).draws) {
                return beyond("the root of a random number that is evaluated with unknowns");
            }
            let (ranges, listed) =
                (self.list_ranges(&flat)?, unrolled(&Flattener::new(self.theory()), &flat)?);
            Ok(format!(
                "refine Eq.trans (b := {}) (by {ranges} <;> list_sums <;> list_members <;> alike) ?_; {}",
                self.model.writer.write(&listed, sort)?,
                self.by_outcomes(&listed, to, sort)?,
            ))
        })
    }

    /// Each expectation becomes a sum over the outcomes of the draws that it names, which is written out.
    fn by_outcomes(&self, from: &Term, to: &Term, sort: Sort) -> Exported<String> {
        let (writer, numbers) = (&self.model.writer, if sort.is_proposition() { Sort::Real } else { sort });
        let mut preparation = String::new();
        let mut open = vec![(writer.flat(from)?, numbers), (writer.flat(to)?, numbers)];
        let mut expectations = IndexSet::new();
        while let Some((term, numbers)) = open.pop() {
            match term.head() {
                Head::Op(Op::Expect) => drop(expectations.insert((term, numbers))),
                Head::Op(Op::Grad) => open.push((term.children()[0].clone(), Sort::Moving)),
                Head::Op(op) if op.is_arithmetic() || op.is_comparison() => {
                    open.extend(term.children().iter().map(|child| (child.clone(), numbers)))
                }
                _ if self.theory().uses(&term).expectations => {
                    return beyond("this evaluation with unknowns");
                }
                _ => {}
            }
        }
        for (expectation, numbers) in expectations {
            let (mut body, mut steps) = (expectation.children()[0].clone(), String::new());
            while let Some(draw) = self.last_draw(&body)? {
                let (proof, rest) = self.expanded(&body, &draw, numbers)?;
                steps += &format!("refine {proof}.trans ?_; dsimp only; ");
                body = rest;
            }
            let [left, right] = [&expectation, &body].map(|term| writer.write(term, numbers));
            preparation +=
                &format!("(try rw [show {} = {} by {steps}{}alike]) <;> ", left?, right?, constant(numbers));
        }
        self.arithmetic(
            &format!("{preparation}differentiate <;> list_sums <;> take_apart <;> "),
            from,
            to,
            sort,
        )
    }

    /// A draw of the flat term that no other descends from.
    fn last_draw(&self, term: &Term) -> Exported<Option<Term>> {
        let (mut draws, free) = (vec![], term.free_variables());
        term.any(&mut |inner| {
            draws.extend(self.theory().draw(inner).map(|_| inner.clone()));
            false
        });
        let is_named = |draw: &Term| draw.free_variables().iter().all(|variable| free.contains(variable));
        if !draws.iter().all(is_named) || term.any(&mut |inner| inner.as_op(Op::Expect).is_some()) {
            return beyond("a sum over draws that is evaluated with unknowns");
        }
        Ok(draws.into_iter().max_by_key(|draw| self.model.writer.site(draw).map(|site| site.0).ok()))
    }

    /// A tactic that lists the short ranges in a flat term.
    fn list_ranges(&self, term: &Term) -> Exported<String> {
        let (writer, mut ranges) = (&self.model.writer, IndexSet::new());
        term.any(&mut |inner| {
            ranges.extend(short_range(inner).map(|members| (inner.clone(), members)));
            false
        });
        let equation = |(range, members): &(Term, Vec<Term>)| {
            Ok(format!(
                "show {} = {} by decide +kernel",
                writer.domain(range)?,
                list(&writer.integers(members)?)
            ))
        };
        Ok(format!("(try simp only {})", list(&ranges.iter().map(equation).collect::<Exported<Vec<_>>>()?)))
    }
}

fn short_range(term: &Term) -> Option<Vec<Term>> {
    let [low, high] = term.as_op(Op::Range)? else { return None };
    let (low, high) = (low.as_number()?.to_i64()?, high.as_number()?.to_i64()?);
    (high.checked_sub(low)? < LISTED_INDICES).then(|| (low..=high).map(Term::number).collect())
}

/// The flat term, with the sums, products, `all` and `any` over short ranges written out.
fn unrolled(flattener: &Flattener, term: &Term) -> Exported<Term> {
    flattener.visit()?;
    let within = || {
        let children = term.children().iter().map(|child| unrolled(flattener, child));
        Ok(term.with_children(children.collect::<Exported<_>>()?))
    };
    let Some((parts, members)) = term.as_fold().and_then(|parts| Some((parts, short_range(parts.domain)?)))
    else {
        return within();
    };
    // A quotient, so that the result is still written as a real number.
    let real = |n: i64| Term::number(n).binary(Op::Div, &Term::number(1));
    let (op, nothing) = match parts.fold {
        Fold::Sum => (Op::Add, real(0)),
        Fold::Prod => (Op::Mul, real(1)),
        Fold::All => (Op::And, Term::truth(true)),
        Fold::Any => (Op::Or, Term::truth(false)),
        _ => return within(),
    };
    let one = match parts.condition.is_true() {
        true => parts.body.clone(),
        false => Term::op(Op::If, [parts.condition.clone(), parts.body.clone(), nothing.clone()]),
    };
    members.into_iter().try_rfold(nothing, |rest, member| {
        let own = one.substitute(&[(parts.variable.clone(), member)], &|_| false);
        Ok(unrolled(flattener, &own)?.binary(op, &rest))
    })
}
