//! What is known about symbols.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::linear::{Form, Range, System};
use super::polynomial::{Atom, Monomial, Polynomial};
use super::query::Query;
use super::{MAX_SIGN_WORK, Rational, Result, Scalar, Signs, Work};
use crate::kernel::term::Term;

/// How many answers are kept, and the cost of the longest value that one is kept for.
const KEPT_ANSWERS: usize = 1 << 10;
const KEPT_COST: u64 = 64;

#[derive(Clone, Debug, Default)]
pub struct Facts {
    integers: BTreeSet<Term>,
    /// Each monomial is a variable of the linear system.
    pub(super) variables: BTreeMap<Monomial, usize>,
    pub(super) system: System,
    /// The sums that were assumed to have some sign, which may be factors of other polynomials.
    pub(super) sums: Vec<Polynomial>,
    answers: Answers,
}

/// The signs found since the last assumption. A copy starts without them, as it is made to assume more.
#[derive(Debug, Default)]
struct Answers(RefCell<FxHashMap<Scalar, Signs>>);

impl Clone for Answers {
    fn clone(&self) -> Answers {
        Answers::default()
    }
}

impl Facts {
    /// Records that `x` is defined and has one of these signs.
    pub fn assume(&mut self, x: &Scalar, signs: Signs) {
        self.answers = Answers::default();
        if x.is_constant() || !is_linear(&x.top()) || !x.bottom().is_empty() {
            let known = x.as_rational().map_or_else(|| Query::new(self).scalar(x), Signs::of);
            self.system.is_contradictory |= known.intersection(signs) == Signs::NONE;
            if x.is_constant() {
                return;
            }
            self.assume_factors(x, signs);
        }
        if let Ok(polynomial) = with_same_sign(x) {
            self.record(&polynomial, signs);
        }
    }

    /// A factor has the sign of the product times that of the other factors, if those are not zero.
    fn assume_factors(&mut self, x: &Scalar, signs: Signs) {
        let Ok(product) = x.factored() else { return };
        let allowed = if signs.within(Signs::NONZERO) { Signs::NONZERO } else { Signs::ANY };
        let mut query = Query::new(self);
        let known = product.factors.iter().map(|(factor, power)| query.polynomial(factor).power(*power));
        let known: Vec<_> = known.map(|signs| signs.intersection(allowed)).collect();
        for (index, (factor, power)) in product.factors.iter().enumerate() {
            let others = known[..index].iter().chain(&known[index + 1..]);
            let others = others.fold(Signs::of(&product.coefficient), |all, one| all.times(*one));
            let powered = if others.within(Signs::NONZERO) { signs.times(others) } else { Signs::ANY };
            let fits = |sign: Signs| sign.power(*power).intersection(powered) != Signs::NONE;
            self.record(
                factor,
                Signs::possible(fits(Signs::NEGATIVE), fits(Signs::ZERO), fits(Signs::POSITIVE)),
            );
        }
    }

    fn record(&mut self, polynomial: &Polynomial, signs: Signs) {
        for (monomial, _) in polynomial.terms.iter().filter(|term| !term.0.is_one()) {
            if !self.variables.contains_key(monomial) {
                let range = Query::new(self).monomial_range(monomial);
                let variable = self.system.variable(self.is_integer_monomial(monomial));
                self.variables.insert(monomial.clone(), variable);
                self.system.restrict(&vec![(variable, Rational::ONE)], &range);
            }
        }
        self.system.restrict(&self.form(polynomial).0, &Range::around(&origin(polynomial), signs));
        if polynomial.terms.len() > 1 && !self.sums.contains(polynomial) {
            self.sums.push(polynomial.clone());
        }
    }

    /// The terms other than the rational one: those that are variables, and the rest.
    pub(super) fn form<'a>(&self, polynomial: &'a Polynomial) -> (Form, Vec<&'a (Monomial, Rational)>) {
        let (mut form, mut rest) = (vec![], vec![]);
        for term in polynomial.terms.iter().filter(|term| !term.0.is_one()) {
            match self.variables.get(&term.0) {
                Some(variable) => form.push((*variable, term.1.clone())),
                None => rest.push(term),
            }
        }
        form.sort();
        (form, rest)
    }

    pub fn assume_integer(&mut self, symbol: &Term) {
        self.answers = Answers::default();
        self.integers.insert(symbol.clone());
        for (monomial, variable) in &self.variables {
            if self.is_integer_monomial(monomial) {
                self.system.make_integer(*variable);
            }
        }
    }

    pub(super) fn is_integer_monomial(&self, monomial: &Monomial) -> bool {
        let is_integer = |atom: &Atom| matches!(atom, Atom::Symbol(term) if self.integers.contains(term));
        monomial.0.iter().all(|(atom, power)| is_integer(atom) && power.is_positive())
    }

    /// True means that it is an integer; false proves nothing.
    pub fn is_integer(&self, x: &Scalar) -> bool {
        let is_integer =
            |term: &(Monomial, Rational)| term.1.is_integer() && self.is_integer_monomial(&term.0);
        x.as_rational().map_or_else(
            || x.bottom().is_empty() && x.top().terms.iter().all(is_integer),
            Rational::is_integer,
        )
    }

    /// The number that the facts fix a symbol at, if they plainly do.
    pub fn value_of(&self, symbol: &Term) -> Option<Rational> {
        let variable = self.variables.get(&Monomial(vec![(Atom::Symbol(symbol.clone()), Rational::ONE)]))?;
        self.system.stated(&vec![(*variable, Rational::ONE)]).point().cloned()
    }

    /// Every sign that `x` has where it is defined and the facts hold, and maybe more.
    pub fn signs(&self, x: &Scalar) -> Signs {
        if let Some(x) = x.as_rational() {
            return Signs::of(x);
        }
        let mut answers = self.answers.0.borrow_mut();
        if x.cost() > KEPT_COST || answers.len() == KEPT_ANSWERS {
            return Query::new(self).scalar(x);
        }
        *answers.entry(x.clone()).or_insert_with(|| Query::new(self).scalar(x))
    }

    /// True means that the facts cannot all hold; false proves nothing.
    pub fn is_contradictory(&self) -> bool {
        self.system.clone().implied(&vec![], &mut Work(MAX_SIGN_WORK)).is_none()
    }
}

pub(super) fn is_linear(polynomial: &Polynomial) -> bool {
    polynomial.terms.iter().all(|(monomial, _)| monomial.is_one() || monomial.is_symbol())
}

/// The value of the other terms at which the polynomial is zero.
pub(super) fn origin(polynomial: &Polynomial) -> Rational {
    polynomial.terms.iter().find(|term| term.0.is_one()).map_or(Rational::ZERO, |term| -&term.1)
}

/// The value times an even power of each factor of its denominator.
pub(super) fn with_same_sign(x: &Scalar) -> Result<Polynomial> {
    x.bottom().iter().try_fold(x.top(), |top, (factor, power)| top.times_power(factor, (power % 2).into()))
}
