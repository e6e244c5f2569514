//! Inequalities: by a witness of the sign, or through an increasing function.

use super::knowing::Lemma;
use super::{Rewriter, below};
use crate::kernel::number::{Scalar, Signs};
use crate::kernel::rules::{Rule, quotient};
use crate::kernel::term::{Head, Op, Term};
use crate::prover::polynomial::{monomial, product, raised, terms_of};
use crate::prover::positivity::Positivity;
use crate::prover::positivity::lemmas::Lemmas;
use crate::prover::tidy::tidy;

/// Lemmas that are proposed for one inequality.
const MAX_LEMMAS: usize = 24;

impl Rewriter<'_, '_> {
    /// The goal's sides must be in normal form.
    pub(super) fn by_signs(&mut self, position: &[usize]) -> bool {
        let term = self.at(position);
        let Some((op, a, b)) = term.as_comparison().filter(|(op, ..)| *op != Op::Eq) else { return false };
        let Ok(gap) = quotient(&a.minus(b)) else { return false };
        let is_strict = op.signs().within(Signs::NONZERO);
        let directions = [(Signs::POSITIVE, false), (Signs::NEGATIVE, true)].into_iter();
        let mut directions = directions.filter(|(sign, _)| sign.within(op.signs()));
        directions.any(|(_, flips)| {
            let value = if flips { gap.negated() } else { gap.clone() };
            let Some((witness, lemmas)) = self.witness(position, &value, is_strict) else { return false };
            let zero = Term::number(0);
            let after = if flips { zero.binary(op, &witness) } else { witness.binary(op, &zero) };
            self.knowing(position, &lemmas, &mut |this, position| {
                this.all_or_nothing(|this| {
                    this.rewrite(position, Rule::Algebra, &after) && this.holds_by(position, Rule::Decide)
                })
            })
        })
    }

    /// A term for the value whose sign is evident once the lemmas are known.
    fn witness(&mut self, position: &[usize], value: &Scalar, is_strict: bool) -> Option<(Term, Vec<Lemma>)> {
        let here = self.here(position)?;
        if let Some(witness) = Positivity::new(&here, &[]).evident(value, is_strict) {
            return Some((witness, vec![]));
        }
        let mut proposed = Lemmas::new(&here, value).proposed();
        proposed.extend(self.centered_squares());
        proposed.extend_from_slice(&self.tangents);
        let mut lemmas = self.earlier_inequalities(position);
        for term in proposed.iter().take(MAX_LEMMAS).map(|term| here.substitute(term, &[])) {
            let is_in_scope = self.shop.theory.check_scope(&term, &here.variables());
            let signs = is_in_scope
                .and_then(|()| here.shape(&term))
                .and_then(|_| here.signs(&term))
                .unwrap_or(Signs::ANY);
            if signs.within(Signs::NONNEGATIVE) {
                let op = if signs.within(Signs::POSITIVE) { Op::Gt } else { Op::Ge };
                lemmas.extend(self.lemma_at(position, term.binary(op, &Term::number(0)), Some(Rule::Decide)));
            }
        }
        let normal = Vec::from_iter(lemmas.iter().map(|lemma| lemma.normal.clone()));
        let mut search = Some(Positivity::new(&here, &normal)).filter(|_| !normal.is_empty())?;
        let witness = search.evident(value, is_strict)?;
        Some((witness, search.needs.iter().map(|&at| lemmas[at].clone()).collect()))
    }

    /// Writes the difference of the sides as one sum, and shows that each of its terms has the right sign.
    pub(super) fn by_each_term(&mut self, position: &[usize]) -> bool {
        let term = self.at(position);
        let Some(((op, a, b), here)) = term.as_comparison().zip(self.here(position)) else { return false };
        let (side, zero) = (usize::from(matches!(op, Op::Lt | Op::Le)), Term::number(0));
        let Ok(gap) = quotient(&if side == 0 { a.minus(b) } else { b.minus(a) }) else { return false };
        let (place, divisor) = (below(position, side), tidy(&gap.numerator().over(&gap).unwrap_or(1.into())));
        let after = if side == 0 { gap.to_term().binary(op, &zero) } else { zero.binary(op, &gap.to_term()) };
        Lemmas::new(&here, &gap).merged().iter().any(|sum| {
            self.all_or_nothing(|this| {
                this.rewrite(position, Rule::Algebra, &after)
                    && this.transform(&place, &sum.binary(Op::Div, &divisor))
                    && this.make_evident(&[&place[..], &[0, 2]].concat(), op.signs().within(Signs::NONZERO))
                    && this.holds_by(position, Rule::Decide)
            })
        })
    }

    /// Rewrites a number, case by case, so that the kernel sees that it is positive or, unless `is_strict`, zero.
    fn make_evident(&mut self, position: &[usize], is_strict: bool) -> bool {
        if let Some(condition) = self.open_choice(position) {
            return self.split_cases(position, &condition)
                && [below(position, 1), below(position, 2)].iter().all(|branch| {
                    self.normalise(branch);
                    self.make_evident(branch, is_strict)
                });
        }
        let value = quotient(&self.at(position)).ok().zip(self.here(position));
        let witness = value.and_then(|(value, here)| Positivity::new(&here, &[]).evident(&value, is_strict));
        witness.is_some_and(|witness| self.rewrite(position, Rule::Algebra, &witness))
    }

    /// `E[(x - E[x])^2]`, for each `E[x^2]` in the statement.
    fn centered_squares(&self) -> Vec<Term> {
        let terms = self.statement.parts.iter().flat_map(|part| self.shop.averaged_in(part));
        let centered = |body: Term| {
            let [x, _] = body.as_op(Op::Pow).filter(|parts| parts[1] == Term::number(2))? else {
                return None;
            };
            Some(Term::op(Op::Expect, [raised(&x.minus(&Term::op(Op::Expect, [x.clone()])), 2)]))
        };
        terms.filter_map(centered).collect()
    }

    /// Takes one increasing function off both sides.
    pub(super) fn by_monotony(&mut self, position: &[usize]) -> bool {
        let term = self.at(position);
        let Some((op, a, b)) = term.as_comparison().filter(|(_, a, b)| a.head() == b.head()) else {
            return false;
        };
        matches!(a.head(), Head::Op(Op::Exp | Op::Log | Op::Sqrt | Op::Pow))
            && self.all_or_nothing(|this| {
                this.rewrite_back(position, Rule::Monotone, &a.children()[0].binary(op, &b.children()[0]))
                    && this.reason(position)
            })
    }

    /// Compares the arguments of a combination of logs, or the squares of sides with roots in them.
    pub(super) fn without_functions(&mut self, position: &[usize]) -> bool {
        let term = self.at(position);
        let Some((op, a, b)) = term.as_comparison() else { return false };
        let Some(gap) = quotient(&a.minus(b)).ok().filter(|gap| gap.denominator().is_empty()) else {
            return false;
        };
        let (terms, atoms) = (terms_of(&gap).unwrap_or_default(), gap.symbols());
        let side = |is_left: bool| {
            let own = terms.iter().filter(move |term| term.0.is_positive() == is_left);
            own.map(|(coefficient, powers)| (coefficient.abs(), powers))
        };
        let sums = [true, false].map(|is_left| {
            let terms = side(is_left).map(|(size, powers)| product(&[Term::number(size), monomial(powers)]));
            Term::join(Op::Add, terms.collect())
        });
        let logs = [true, false].map(|is_left| {
            let factors = side(is_left).map(|(size, powers)| match &powers[..] {
                [(log, 1)] => Some(log.as_op(Op::Log)?[0].binary(Op::Pow, &Term::number(size))),
                _ => None,
            });
            Some(Term::op(Op::Log, [product(&factors.collect::<Option<Vec<_>>>()?)]))
        });
        self.all_or_nothing(|this| match &logs {
            _ if !this.rewrite(position, Rule::Algebra, &sums[0].binary(op, &sums[1])) => false,
            [Some(left), Some(right)] if !atoms.is_empty() => {
                this.rewrite(&below(position, 0), Rule::Decide, left)
                    && this.rewrite(&below(position, 1), Rule::Decide, right)
                    && this.by_monotony(position)
            }
            _ => {
                let squared = raised(&sums[0], 2).binary(op, &raised(&sums[1], 2));
                atoms.iter().any(|atom| atom.as_op(Op::Sqrt).is_some())
                    && this.rewrite(position, Rule::Monotone, &squared)
                    && this.reason(position)
            }
        })
    }
}
