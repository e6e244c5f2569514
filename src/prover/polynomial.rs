//! Arithmetic rearranged into the forms that the rules act on.

use std::collections::BTreeMap;

use num_integer::Integer;

use super::tidy::tidy;
use crate::kernel::number::{Rational, Scalar, Sum};
use crate::kernel::rules::quotient;
use crate::kernel::term::{Head, Name, Op, Term};

/// Atoms and their powers, which are not zero.
pub type Powers = Vec<(Term, i64)>;

/// The value of `variable` at which `own` is `other`, if `own` is that variable or its negative, shifted.
pub fn solved(variable: &Name, own: &Term, other: &Term) -> Option<Term> {
    if *own == Term::var(variable) && !other.mentions(variable) {
        return Some(other.clone());
    }
    linear_in(variable, &own.minus(other)).map(|(_, root)| root)
}

/// For `x = variable - root` or `x = root - variable`: whether it rises, and the root.
pub fn linear_in(variable: &Name, x: &Term) -> Option<(bool, Term)> {
    let [offset, slope] = &quotient(x).ok()?.coefficients(&Term::var(variable))?[..] else { return None };
    let slope = slope.as_rational().filter(|slope| slope.abs().is_one())?;
    let root = if slope.is_positive() { offset.negated() } else { offset.clone() }.to_term();
    (!root.mentions(variable)).then_some((slope.is_positive(), root))
}

/// The subterms within arithmetic that are not arithmetic, each with its position.
pub fn atoms(term: &Term) -> Vec<(Vec<usize>, &Term)> {
    let operands = match (term.head(), term.children()) {
        (Head::Op(Op::Pow), [base, exponent]) if exponent.as_number().is_some_and(Rational::is_integer) => {
            std::slice::from_ref(base)
        }
        (Head::Op(Op::Add | Op::Mul | Op::Neg | Op::Div) | Head::Number(_), operands) => operands,
        _ => return vec![(vec![], term)],
    };
    let within = |(index, operand)| {
        atoms(operand).into_iter().map(move |(rest, atom)| ([vec![index], rest].concat(), atom))
    };
    operands.iter().enumerate().flat_map(within).collect()
}

/// Whether algebra alone takes one to the other.
pub fn have_same_arithmetic(a: &Term, b: &Term) -> bool {
    quotient(&a.minus(b)).is_ok_and(|gap| gap.is_zero())
}

/// The terms of the numerator, each as its coefficient and its monomial.
pub fn terms_of(value: &Scalar) -> Option<Vec<(Rational, Powers)>> {
    let signed = |(atom, power): (Term, u32)| (atom, i64::from(power));
    let terms = value.terms()?.into_iter();
    Some(terms.map(|(coefficient, powers)| (coefficient, powers.into_iter().map(signed).collect())).collect())
}

/// The greatest number of which all these are whole multiples; 0 if they are all 0.
pub fn common_measure<'a>(numbers: impl Iterator<Item = &'a Rational>) -> Option<Rational> {
    let (mut top, mut bottom) = (0.into(), 1.into());
    for number in numbers {
        (top, bottom) = (number.numerator().gcd(&top), number.denominator().lcm(&bottom));
    }
    Rational::new(top, bottom)
}

/// The base and the positive power of a factor.
pub fn as_power(factor: &Term) -> (&Term, i64) {
    let power = |exponent: &Term| exponent.as_number()?.to_i64().filter(|power| *power > 0);
    match factor.as_op(Op::Pow) {
        Some([base, exponent]) => power(exponent).map_or((factor, 1), |power| (base, power)),
        _ => (factor, 1),
    }
}

pub fn raised(base: &Term, power: i64) -> Term {
    match power {
        0 => Term::number(1),
        1 => base.clone(),
        _ => base.binary(Op::Pow, &Term::number(power)),
    }
}

pub fn product(factors: &[Term]) -> Term {
    Term::join(Op::Mul, factors.iter().flat_map(|factor| factor.operands(Op::Mul)).collect())
}

/// The atoms of a monomial with coefficient 1, and their powers.
pub fn powers_of(term: &Term) -> Option<Powers> {
    let value = quotient(term).ok()?;
    let [(coefficient, above)] = &terms_of(&value)?[..] else { return None };
    let below = value.denominator().into_iter().map(|(factor, power)| (factor.to_term(), -i64::from(power)));
    coefficient.is_one().then(|| above.iter().cloned().chain(below).collect())
}

pub fn monomial(powers: &Powers) -> Term {
    let side = |sign: i64| {
        let factors = powers.iter().filter(|(_, power)| power.signum() == sign);
        Term::join(Op::Mul, factors.map(|(atom, power)| raised(atom, power.abs())).collect())
    };
    if powers.iter().all(|(_, power)| *power > 0) { side(1) } else { side(1).binary(Op::Div, &side(-1)) }
}

/// The term as a sum of coefficients times distinct monomials in the atoms that vary. Factors are
/// ordered by where `variables` were bound, so that the names of those do not matter.
pub fn collected(term: &Term, varies: &dyn Fn(&Term) -> bool, variables: &[Name]) -> Option<Term> {
    let value = quotient(term).ok()?;
    let (mut divisor, mut below) = (Scalar::from(1), BTreeMap::new());
    for (factor, power) in value.denominator() {
        match factor.to_term() {
            atom if varies(&atom) => *below.entry(atom).or_default() -= i64::from(power),
            _ => divisor = divisor.times(&factor.power(-i64::from(power)).ok()?).ok()?,
        }
    }
    let depth_name = |depth: usize| Term::var(&format!("#{depth:03}").into());
    let by_depth =
        Vec::from_iter(variables.iter().enumerate().map(|(depth, name)| (name.clone(), depth_name(depth))));
    let order = |atom: &Term| atom.substitute(&by_depth, &|_| false);
    let mut groups: BTreeMap<Powers, (Powers, Sum)> = BTreeMap::new();
    for (coefficient, factors) in value.terms()? {
        let (mut coefficient, mut powers) = (Scalar::from(coefficient), below.clone());
        for (atom, power) in factors {
            if varies(&atom) {
                *powers.entry(atom).or_default() += i64::from(power);
            } else {
                coefficient = coefficient.times(&Scalar::symbol(atom).power(power.into()).ok()?).ok()?;
            }
        }
        let mut powers = Vec::from_iter(powers.into_iter().filter(|(_, power)| *power != 0));
        powers.sort_by_cached_key(|(atom, _)| order(atom));
        let key = powers.iter().map(|(atom, power)| (order(atom), *power)).collect();
        groups.entry(key).or_insert((powers, Sum::default())).1.add(&coefficient).ok()?;
    }
    let mut terms = vec![];
    for (powers, coefficient) in groups.into_values() {
        let coefficient = coefficient.finish().ok()?.times(&divisor).ok()?;
        terms.push(match coefficient.as_rational() {
            Some(number) if number.is_zero() => continue,
            Some(number) if (-number).is_one() => Term::op(Op::Neg, [monomial(&powers)]),
            _ => product(&[tidy(&coefficient), monomial(&powers)]),
        });
    }
    Some(Term::join(Op::Add, terms))
}

/// The value with one tidy term for each monomial in the chosen atoms, those that are added first.
pub fn by_monomials(value: &Scalar, is_chosen: &dyn Fn(&Term) -> bool) -> Option<Term> {
    let signed = |term: Term| {
        let value = quotient(&term).ok()?;
        let (plain, opposite) = (tidy(&value), tidy(&value.negated()));
        let is_negative = plain.to_string().trim_start_matches('(').starts_with('-');
        Some(if is_negative { Term::op(Op::Neg, [opposite]) } else { plain })
    };
    let terms = collected(&value.to_term(), is_chosen, &[])?.operands(Op::Add).into_iter().map(signed);
    let mut terms = terms.collect::<Option<Vec<_>>>()?;
    terms.sort_by_key(|term| term.as_op(Op::Neg).is_some());
    Some(Term::join(Op::Add, terms))
}
