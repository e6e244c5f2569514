//! One question about the sign of a value, given some facts.

use std::collections::BTreeSet;

use super::facts::{Facts, is_linear, origin, with_same_sign};
use super::linear::Range;
use super::polynomial::{Atom, Monomial, Polynomial};
use super::{MAX_SIGN_WORK, Rational, Scalar, Signs, Work};

/// Questions within questions.
const MAX_DEPTH: u32 = 48;

pub(super) struct Query<'a> {
    facts: &'a Facts,
    work: Work,
    depth: u32,
}

impl<'a> Query<'a> {
    pub fn new(facts: &'a Facts) -> Self {
        Query { facts, work: Work(MAX_SIGN_WORK), depth: 0 }
    }

    pub fn scalar(&mut self, x: &Scalar) -> Signs {
        let below =
            x.bottom().iter().map(|(factor, power)| self.polynomial(factor).power(-i64::from(*power)));
        let below = below.fold(Signs::POSITIVE, Signs::times);
        let signs = self.polynomial(&x.top()).times(below);
        if below == Signs::NONZERO
            && let Ok(polynomial) = with_same_sign(x)
        {
            return signs.intersection(self.polynomial(&polynomial));
        }
        signs
    }

    pub fn polynomial(&mut self, polynomial: &Polynomial) -> Signs {
        let methods: &[fn(&mut Self, &Polynomial) -> Option<Signs>] = if polynomial.is_constant {
            &[Self::by_terms, Self::by_enclosure]
        } else if is_linear(polynomial) {
            &[Self::by_elimination]
        } else {
            &[Self::by_elimination, Self::by_content, Self::by_known_factor, Self::by_bounds]
        };
        let mut signs = Signs::ANY;
        self.depth += 1;
        for method in methods {
            if !signs.is_decided() && self.depth <= MAX_DEPTH && self.work.spend(16).is_some() {
                signs = signs.intersection(method(self, polynomial).unwrap_or(Signs::ANY));
            }
        }
        self.depth -= 1;
        signs
    }

    fn monomial(&mut self, monomial: &Monomial) -> Option<Signs> {
        monomial.0.iter().try_fold(Signs::POSITIVE, |signs, (atom, power)| {
            let base = match atom {
                Atom::Exp(_) | Atom::Root(_) => return Some(signs),
                Atom::Log(x) => match x.as_rational() {
                    Some(x) => Signs::of(&(x - &Rational::ONE)),
                    None => self.scalar(&x.minus(&1.into()).ok()?),
                },
                Atom::Sealed(x) => self.scalar(x),
                Atom::Symbol(_) => self.polynomial(&Polynomial::atom(atom.clone())),
            };
            Some(signs.times(base.power(power.to_i64()?)))
        })
    }

    /// What the form of a monomial says about it.
    pub fn monomial_range(&mut self, monomial: &Monomial) -> Range {
        if monomial.is_symbol() {
            return Range::default();
        }
        let value = Scalar::from(Polynomial::term(monomial.clone(), Rational::ONE));
        let mut range = Range::around(&Rational::ZERO, self.monomial(monomial).unwrap_or(Signs::ANY));
        if value.is_constant() && self.work.spend(1024).is_some() {
            let [low, high] = value.bounds().map_or([None, None], |ends| ends.map(Some));
            range.intersect(Range { low, high, holes: vec![] }, false);
        } else if monomial.0.iter().all(|(atom, _)| atom.is_exponential()) {
            let logarithm = monomial.0.iter().fold(Signs::ZERO, |sum, (atom, power)| {
                sum.plus(atom.logarithm().map_or(Signs::ANY, |log| self.scalar(&log)).times(Signs::of(power)))
            });
            range.intersect(Range::around(&Rational::ONE, logarithm), false);
        }
        range
    }

    fn by_terms(&mut self, polynomial: &Polynomial) -> Option<Signs> {
        polynomial.terms.iter().try_fold(Signs::ZERO, |sum, (monomial, coefficient)| {
            Some(sum.plus(self.monomial(monomial)?.times(Signs::of(coefficient))))
                .filter(|s| *s != Signs::ANY)
        })
    }

    fn by_enclosure(&mut self, polynomial: &Polynomial) -> Option<Signs> {
        let sign = Scalar::from(polynomial.clone()).enclosed_sign();
        // A failure has used up a limit of its own, so it may not happen again and again.
        self.work.spend(if sign.is_some() { 256 } else { MAX_SIGN_WORK / 2 });
        sign
    }

    fn by_elimination(&mut self, polynomial: &Polynomial) -> Option<Signs> {
        let (system, origin) = (&self.facts.system, origin(polynomial));
        let (form, rest) = self.facts.form(polynomial);
        if rest.is_empty() {
            let stated = system.stated(&form).signs(&origin);
            if stated.is_decided()
                || stated == Signs::NONZERO && origin.is_zero() && system.is_symmetric_in(&form)
            {
                return Some(stated);
            }
        }
        Some(self.range(polynomial).map_or(Signs::NONE, |range| range.signs(&origin)))
    }

    /// A range that holds the terms other than the rational one, or `None` if the facts cannot hold.
    fn range(&mut self, polynomial: &Polynomial) -> Option<Range> {
        let (mut form, _) = self.facts.form(polynomial);
        let mut system = self.facts.system.near(&form, &mut self.work);
        for (monomial, coefficient) in polynomial.terms.iter().filter(|term| !term.0.is_one()) {
            let variable = self.facts.variables.get(monomial).copied().unwrap_or_else(|| {
                let variable = system.variable(self.facts.is_integer_monomial(monomial));
                form.push((variable, coefficient.clone()));
                variable
            });
            system.restrict(&vec![(variable, Rational::ONE)], &self.monomial_range(monomial));
        }
        let missed = Some(origin(polynomial)).filter(|origin| system.steps_over(&form, origin));
        let mut range = system.implied(&form, &mut self.work)?;
        range.holes.extend(missed);
        Some(range)
    }

    fn by_content(&mut self, polynomial: &Polynomial) -> Option<Signs> {
        let (content, common, rest) = polynomial.split().ok().filter(|parts| !parts.1.is_one())?;
        Some(Signs::of(&content).times(self.monomial(&common)?).times(self.polynomial(&rest)))
    }

    fn by_known_factor(&mut self, polynomial: &Polynomial) -> Option<Signs> {
        self.facts.sums.iter().find_map(|factor| {
            let mut rest =
                polynomial.divided_by(factor, &mut self.work).filter(|rest| rest.terms.len() > 1)?;
            let mut power = 1;
            while let Some(quotient) = rest.divided_by(factor, &mut self.work) {
                (rest, power) = (quotient, power + 1);
            }
            Some(self.polynomial(factor).power(power).times(self.polynomial(&rest)))
        })
    }

    /// Writes the polynomial in powers of the distance of one atom from its bounds.
    fn by_bounds(&mut self, polynomial: &Polynomial) -> Option<Signs> {
        let atoms: BTreeSet<_> = polynomial.powers().map(|entry| &entry.0).collect();
        let (range, mut coefficients) = atoms.into_iter().find_map(|atom| {
            self.work.spend(polynomial.size)?;
            let base = Some(Polynomial::atom(atom.clone())).filter(|base| !base.is_constant)?;
            let coefficients = Scalar::from(polynomial.clone()).coefficients_of(atom)?;
            Some((self.range(&base).filter(Range::is_bounded)?, coefficients))
        })?;
        let start = range.low.as_ref().or(range.high.as_ref())?;
        let direction = Rational::from(if range.low.is_some() { 1 } else { -1 });
        let end = range.high.as_ref().filter(|_| range.low.is_some());
        // The atom is start + step*u, with u at least 0.
        self.substitute(&mut coefficients, start, &end.map_or(direction, |end| end - start))?;
        if end.is_some() {
            // Here u is at most 1, so it is 0 or 1/(1 + v), with v at least 0.
            coefficients.reverse();
            self.substitute(&mut coefficients, &Rational::ONE, &Rational::ONE)?;
            coefficients.reverse();
        }
        let mut signs = vec![];
        for coefficient in &coefficients {
            signs.push(Some(self.scalar(coefficient)).filter(|signs| *signs != Signs::ANY)?);
        }
        let inside = signs.iter().fold(Signs::ZERO, |sum, term| sum.plus(*term));
        let ends = [(Some(start), *signs.first()?), (end, *signs.last()?)].into_iter();
        let ends = ends.filter(|(end, _)| end.is_some_and(|end| range.contains(end)));
        Some(ends.fold(inside, |all, (_, signs)| all.union(signs)))
    }

    /// Turns the coefficients of powers of `x` into those of `u`, where `x = start + step*u`.
    fn substitute(&mut self, coefficients: &mut [Scalar], start: &Rational, step: &Rational) -> Option<()> {
        let (start, step) = (Scalar::from(start.clone()), Scalar::from(step.clone()));
        let mut scale = Scalar::from(1);
        for done in 0..coefficients.len() {
            for index in (done + 1..coefficients.len()).rev() {
                self.work.spend(coefficients[index].cost() * start.cost())?;
                coefficients[index - 1] =
                    coefficients[index - 1].plus(&coefficients[index].times(&start).ok()?).ok()?;
            }
            self.work.spend(coefficients[done].cost() * scale.cost())?;
            coefficients[done] = coefficients[done].times(&scale).ok()?;
            scale = scale.times(&step).ok()?;
        }
        Some(())
    }
}
