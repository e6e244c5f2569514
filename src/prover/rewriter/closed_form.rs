//! A term's value without `E` or draws, in the file's own names.

use super::{Depth, Rewriter};
use crate::kernel::answer::is_closed_form;
use crate::kernel::context::arithmetic;
use crate::kernel::error::{Error, Fault, Result, brief};
use crate::kernel::limits;
use crate::kernel::number::Scalar;
use crate::kernel::rules::quotient;
use crate::kernel::statement::Statement;
use crate::kernel::term::{Op, Term};
use crate::kernel::value::Value;
use crate::prover::polynomial::by_monomials;
use crate::prover::tidy::tidy;
use crate::prover::workshop::Workshop;

impl<'w, 't> Rewriter<'w, 't> {
    /// A chain that is thrown away, in which `term` stands at position 0.
    fn scratch(shop: &'w Workshop<'t>, within: &Statement, term: &Term) -> Result<Self> {
        Rewriter::start(shop, &Statement { parts: vec![term.binary(Op::Eq, term)], ..within.clone() }, 0, &[])
    }

    /// A term without `E` or draws that is probably equal to `term` under the statement's hypotheses.
    pub fn closed_form(shop: &'w Workshop<'t>, within: &Statement, term: &Term) -> Result<Term> {
        let mut scratch = Rewriter::scratch(shop, within, term)?;
        for depth in [Depth::Preferred, Depth::Expectations, Depth::Whole] {
            scratch.at_depth(depth, |this| this.simplify(&[0]));
            let uses = shop.theory.uses(&scratch.at(&[0]));
            if !uses.abstractions {
                match scratch.constant_value() {
                    Ok(value) => return Ok(value.to_term_with(&tidy)),
                    Err(error) if matches!(error.fault(), Fault::Undefined(_) | Fault::Mistyped { .. }) => {
                        return Err(error);
                    }
                    Err(error) => scratch.note(error),
                }
            }
        }
        let reached = scratch.with_recurrences_solved(&[0]);
        if !is_closed_form(shop.theory, &reached) || shop.theory.uses(&reached).expectations {
            let left = || Fault::Unshown(format!("a closed form for {}", brief(&reached))).into();
            return Err(scratch.obstacle.unwrap_or_else(left));
        }
        Ok(scratch.in_named_quantities(&reached))
    }

    /// The value at position 0, which may have free draws if it does not depend on them.
    fn constant_value(&self) -> Result<Value> {
        let (term, here) = self.chain.focus(&[0])?;
        if !self.uses(&term).draws {
            return self.value(&[0]);
        }
        match &here.survey(&term, limits::OUTCOMES, &|_| true)?[..] {
            [only] => Ok(only.clone()),
            _ => Err(Error::from(Fault::Mistyped {
                expected: "one value for all outcomes (put E[..] or law(..) around it)",
                found: "a random one".into(),
            })),
        }
    }

    /// Tidies a normal form, with the file's own names for the sums in it.
    fn in_named_quantities(&self, normal: &Term) -> Term {
        if let Some([condition, yes, no]) = normal.as_op(Op::If) {
            let [yes, no] = [yes, no].map(|branch| self.in_named_quantities(branch));
            return normal.with_children(vec![condition.clone(), yes, no]);
        }
        let Ok(mut value) = quotient(normal) else { return normal.clone() };
        for name in &self.shop.named {
            let meaning =
                Rewriter::scratch(self.shop, &Statement::default(), name).ok().and_then(|mut scratch| {
                    scratch.normalise(&[0]);
                    quotient(&scratch.at(&[0])).ok()
                });
            let Some(meaning) = meaning else { continue };
            let rewritten =
                meaning.symbols().into_iter().filter_map(|atom| with_name(&value, &atom, &meaning, name));
            let shortest = rewritten.min_by_key(|one| one.to_term().size());
            value = shortest.filter(|one| one.to_term().size() < value.to_term().size()).unwrap_or(value);
        }
        let is_moment = |atom: &Term| atom.as_fold().is_some() || self.shop.named.contains(atom);
        [tidy(&value)]
            .into_iter()
            .chain(by_monomials(&value, &is_moment))
            .min_by_key(Term::size)
            .unwrap_or(normal.clone())
    }
}

/// The value with `atom` eliminated, where `name` stands for a `meaning` that is linear in that atom.
fn with_name(value: &Scalar, atom: &Term, meaning: &Scalar, name: &Term) -> Option<Scalar> {
    let [offset, slope] = &meaning.coefficients(atom)?[..] else { return None };
    let solved =
        Scalar::symbol(name.clone()).minus(offset).ok()?.over(&slope.as_rational()?.clone().into()).ok()?;
    let mut meaning =
        |other: &Term| Ok(if other == atom { solved.clone() } else { Scalar::symbol(other.clone()) });
    arithmetic(&value.to_term(), &mut meaning).ok()
}
