//! The order and signs in which factors and their terms are written.

use super::{Product, length};
use crate::kernel::number::{Rational, Scalar, SymbolicTerm};
use crate::kernel::term::{Op, Term};
use crate::prover::polynomial::raised;

/// Whether its names are by custom those of counts, which are written first: `G - 1`, but `1 - p`.
fn is_in_counts(polynomial: &Scalar) -> bool {
    let is_count =
        |name: String| name.len() == 1 && name.chars().all(|c| c.is_uppercase() || "kmn".contains(c));
    polynomial.symbols().iter().all(|symbol| is_count(symbol.to_string()))
}

/// The terms in the order in which they are written if all are positive.
fn ordered_terms(polynomial: &Scalar) -> Option<Vec<SymbolicTerm>> {
    let mut terms = polynomial.terms()?;
    let direction = if is_in_counts(polynomial) { -1 } else { 1 };
    terms.reverse();
    terms.sort_by_key(|term| direction * term.1.iter().map(|power| i64::from(power.1)).sum::<i64>());
    Some(terms)
}

fn spell_sum(polynomial: &Scalar) -> Option<Term> {
    let mut terms = ordered_terms(polynomial)?;
    let first_positive = terms.iter().position(|term| term.0.is_positive())?;
    terms[..=first_positive].rotate_right(1);
    let spell = |(coefficient, powers): SymbolicTerm| {
        let size = spell_product(coefficient.abs(), powers);
        if coefficient.is_negative() { Term::op(Op::Neg, [size]) } else { size }
    };
    let expanded = Term::join(Op::Add, terms.into_iter().map(spell).collect());
    Some(as_complement(polynomial).filter(|form| length(form) < length(&expanded)).unwrap_or(expanded))
}

/// `1 - (1 - p)^k`, the chance of a success in k tries, is long in any other form.
fn as_complement(polynomial: &Scalar) -> Option<Term> {
    let [symbol] = &polynomial.symbols()[..] else { return None };
    let tries = u32::try_from(polynomial.coefficients(symbol)?.len() - 1).ok()?;
    let failure = Scalar::from(1).minus(&Scalar::symbol(symbol.clone())).ok()?;
    let one = Term::number(1);
    let matches = polynomial.plus(&failure.power(tries.into()).ok()?).ok()? == 1.into();
    matches.then(|| one.minus(&spell_product(Rational::ONE, vec![(one.minus(symbol), tries)])))
}

fn spell_product(coefficient: Rational, powers: Vec<(Term, u32)>) -> Term {
    let mut factors = Vec::from_iter(powers.iter().map(|(base, power)| raised(base, (*power).into())));
    match factors.first_mut() {
        Some(first) if (-&coefficient).is_one() => *first = Term::op(Op::Neg, [first.clone()]),
        Some(_) if coefficient.is_one() => {}
        _ => factors.insert(0, Term::number(coefficient)),
    }
    Term::join(Op::Mul, factors)
}

pub(super) fn spell_quotient(top: Product, bottom: Product) -> Option<Term> {
    let mut coefficient = top.coefficient.checked_div(&bottom.coefficient)?;
    let mut sides = [top, bottom].map(|side| Vec::from_iter(side.factors));
    let negate = |(factor, power): &mut (Scalar, u32), coefficient: &mut Rational| {
        *factor = factor.negated();
        *coefficient = if *power % 2 == 1 { -&*coefficient } else { coefficient.clone() };
    };
    for entry in sides.iter_mut().flatten() {
        if ordered_terms(&entry.0)?.first()?.0.is_negative() {
            negate(entry, &mut coefficient);
        }
    }
    // A difference above the line can take up a minus sign.
    let is_difference =
        |factor: &Scalar| factor.terms().into_iter().flatten().any(|term| term.0.is_negative());
    let mut differences =
        sides[0].iter_mut().filter(|(factor, power)| power % 2 == 1 && is_difference(factor));
    if let Some(entry) = differences.rfind(|entry| coefficient.is_negative() && !is_in_counts(&entry.0)) {
        negate(entry, &mut coefficient);
    }
    let [top, bottom] = sides.map(|side| {
        let spell = |(factor, power): &(Scalar, u32)| {
            let term = spell_sum(factor)?;
            Some(((!is_in_counts(factor), term.as_op(Op::Add).is_some(), term.size()), (term, *power)))
        };
        let mut factors = side.iter().map(spell).collect::<Option<Vec<_>>>()?;
        factors.sort();
        Some(factors.into_iter().map(|entry| entry.1).collect())
    });
    let top = spell_product(coefficient.numerator().into(), top?);
    let bottom = spell_product(coefficient.denominator().into(), bottom?);
    Some(if bottom == Term::number(1) { top } else { top.binary(Op::Div, &bottom) })
}
