//! Terms that are evidently not negative, and may account for the sums and logs in a number.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::gaps;
use crate::kernel::context::{Context, above_tangent};
use crate::kernel::number::{Rational, Scalar};
use crate::kernel::statement::{Declaration, Type};
use crate::kernel::term::{Fold, Name, Op, Term, fresh_name};
use crate::prover::polynomial::{Powers, common_measure, monomial, powers_of, product, raised, terms_of};

/// Sums that are paired with one another.
const MAX_SUMS: usize = 12;

/// A domain, and a monomial that is summed over it.
type Summand = (Term, Powers);

/// The arguments of some logs, each with its coefficient.
type Logs = Vec<(Term, Rational)>;

pub struct Lemmas<'a, 't> {
    here: &'a Rc<Context<'t>>,
    /// The variable of every sum.
    variable: Name,
    /// The numerator: its coefficients and monomials.
    terms: Vec<(Rational, Powers)>,
    /// Each sum of a monomial.
    sums: BTreeMap<Term, Summand>,
}

impl<'a, 't> Lemmas<'a, 't> {
    pub fn new(here: &'a Rc<Context<'t>>, value: &Scalar) -> Self {
        let variable = fresh_name(&"member".into(), |word| here.is_taken(word));
        let opened = |atom: Term| {
            let sum = atom.as_sum().filter(|sum| sum.condition.is_true())?;
            let body = here.substitute(sum.body, &[(sum.variable.clone(), Term::var(&variable))]);
            Some((atom.clone(), (sum.domain.clone(), powers_of(&body)?)))
        };
        let sums = value.symbols().into_iter().filter_map(opened).take(MAX_SUMS).collect();
        Lemmas { here, variable, terms: terms_of(value).unwrap_or_default(), sums }
    }

    pub fn proposed(&self) -> Vec<Term> {
        [self.tangents(), self.cauchy_schwarz(), self.within_bounds()].concat()
    }

    fn summed(&self, domain: &Term, body: Term) -> Term {
        Term::fold(Fold::Sum, &self.variable, domain.clone(), Term::truth(true), body)
    }

    /// The masses, at the variable, of each given law on the domain.
    fn masses(&self, domain: &Term) -> Vec<Term> {
        let mass = |declaration: &Declaration| match declaration {
            Declaration::Given { name, ranges_over: Type::Law(set) | Type::Policy(set) } if set == domain => {
                Some(Term::named(name).binary(Op::Lookup, &Term::var(&self.variable)))
            }
            _ => None,
        };
        self.here.theory.declarations().iter().filter_map(mass).collect()
    }

    /// The number as one sum, with what stands outside its sums spread over each given law in turn.
    pub fn merged(&self) -> Vec<Term> {
        let Some((domain, _)) = self.sums.values().next() else { return vec![] };
        let over = |mass: Option<Term>| {
            let term = |(coefficient, powers): &(Rational, Powers)| {
                let is_own = |(atom, power): &(Term, i64)| {
                    *power == 1 && self.sums.get(atom).is_some_and(|sum| sum.0 == *domain)
                };
                let mut outer = powers.clone();
                let inner = match powers.iter().position(is_own) {
                    Some(at) => monomial(&self.sums[&outer.remove(at).0].1),
                    None => mass.clone()?,
                };
                Some(product(&[Term::number(coefficient.clone()), monomial(&outer), inner]))
            };
            let terms = self.terms.iter().map(term).collect::<Option<_>>()?;
            Some(self.summed(domain, Term::join(Op::Add, terms)))
        };
        match over(None) {
            Some(sum) => vec![sum],
            None => self.masses(domain).into_iter().map(Some).filter_map(over).collect(),
        }
    }

    /// `x - 1 - log(x)`, where x gathers the logs that have one weight; and the same for exponentials.
    fn tangents(&self) -> Vec<Term> {
        // The powers of the logs' arguments, by the factor outside, the sum's domain and the weight within it.
        let mut groups: BTreeMap<(Powers, Option<Summand>), Logs> = BTreeMap::new();
        let mut lemmas = vec![];
        for (coefficient, powers) in &self.terms {
            for (at, (atom, _)) in powers.iter().enumerate().filter(|(_, (_, power))| *power == 1) {
                let outer = [&powers[..at], &powers[at + 1..]].concat();
                let (sum, argument) = match self.sums.get(atom) {
                    Some((domain, inner)) => match without_log(inner) {
                        Some((weight, argument)) => (Some((domain.clone(), weight)), argument),
                        None => continue,
                    },
                    None if atom.as_op(Op::Log).is_some() => (None, atom.children()[0].clone()),
                    None => {
                        lemmas.extend(atom.as_op(Op::Exp).map(|_| above_tangent(atom)));
                        continue;
                    }
                };
                groups.entry((outer, sum)).or_default().push((argument, -coefficient));
            }
        }
        // Each log alone, against the logs of numbers, as in `entropy(p) <= log(2)`.
        let (numbers, others): (Vec<_>, Vec<_>) = groups
            .get(&(vec![], None))
            .into_iter()
            .flatten()
            .cloned()
            .partition(|(x, _)| x.as_number().is_some());
        let weighted = groups
            .iter()
            .filter(|((outer, sum), _)| !outer.is_empty() && sum.is_none())
            .flat_map(|group| group.1);
        if let Some(level) = coprime_powers(&numbers).filter(|_| !numbers.is_empty()) {
            let arguments = BTreeSet::from_iter(others.iter().chain(weighted).map(|log| &log.0));
            lemmas.extend(arguments.into_iter().map(|x| above_tangent(&monomial(&level).binary(Op::Div, x))));
        }
        for ((outer, sum), logs) in &groups {
            let beside = groups.get(&(outer.clone(), None)).filter(|_| sum.is_some());
            for logs in [logs.clone()].into_iter().chain(beside.map(|beside| [&logs[..], beside].concat())) {
                let lemma = coprime_powers(&logs).map(|x| above_tangent(&monomial(&x)));
                lemmas.extend(lemma.map(|lemma| match sum {
                    Some((domain, weight)) => self.summed(domain, product(&[monomial(weight), lemma])),
                    None => lemma,
                }));
            }
        }
        lemmas
    }

    /// `sum(w*a^2)*sum(w*b^2) - sum(w*a*b)^2` as a double sum of squares, where the last sum stands squared.
    fn cauchy_schwarz(&self) -> Vec<Term> {
        let other = fresh_name(&self.variable, |word| self.here.is_taken(word) || *word == *self.variable);
        let there = |term: &Term| self.here.substitute(term, &[(self.variable.clone(), Term::var(&other))]);
        let is_squared = |sum: &Term| {
            self.terms.iter().flat_map(|term| &term.1).any(|(atom, power)| atom == sum && *power > 1)
        };
        let mut lemmas = vec![];
        for (_, (domain, cross)) in self.sums.iter().filter(|(sum, _)| is_squared(sum)) {
            let masses = self.masses(domain).into_iter().map(|mass| vec![(mass, 1)]);
            let others = self.sums.values().filter(|sum| sum.0 == *domain).map(|sum| sum.1.clone());
            for first in masses.chain([vec![]]).chain(others).filter(|first| first != cross) {
                // The first monomial is `w*a^2`, so the cross one over it is `b/a`.
                let Some(ratio) = powers_of(&monomial(cross).binary(Op::Div, &monomial(&first))) else {
                    continue;
                };
                let side = |sign: i64| {
                    let own = ratio.iter().filter(|(_, power)| power.signum() == sign);
                    monomial(&own.map(|(atom, power)| (atom.clone(), power.abs())).collect())
                };
                let (a, b) = (side(-1), side(1));
                let Some(weight) = powers_of(&monomial(&first).binary(Op::Div, &raised(&a, 2))) else {
                    continue;
                };
                let (weight, minor) =
                    (monomial(&weight), product(&[a.clone(), there(&b)]).minus(&product(&[there(&a), b])));
                let body = product(&[there(&weight), weight, raised(&minor, 2)]);
                let inner = Term::fold(Fold::Sum, &other, domain.clone(), Term::truth(true), body);
                lemmas.push(self.summed(domain, inner));
            }
        }
        lemmas
    }

    /// A sum with the distances of an entry from its table's bounds in place of that entry.
    fn within_bounds(&self) -> Vec<Term> {
        let mut lemmas = vec![];
        for (domain, powers) in self.sums.values() {
            for (at, (entry, power)) in powers.iter().enumerate() {
                let Some([table, _]) = entry.as_op(Op::Lookup) else { continue };
                let at_entry = |(condition, truth): (&Term, bool)| {
                    let sides = condition.children();
                    let side = |side: &Term| if side == table { entry.clone() } else { side.clone() };
                    sides
                        .contains(table)
                        .then(|| gaps(&condition.with_children(sides.iter().map(side).collect()), truth))
                };
                let mut distances =
                    Vec::from_iter(self.here.conditions().filter_map(at_entry).flatten().map(|gap| gap.0));
                distances.extend(self.masses(domain).contains(entry).then(|| Term::number(1).minus(entry)));
                let mut add = |factors: &[Term]| {
                    let mut rest = powers.clone();
                    rest[at].1 -= factors.len() as i64;
                    rest.retain(|(_, power)| *power != 0);
                    lemmas.push(self.summed(domain, product(&[&[monomial(&rest)], factors].concat())));
                };
                distances.chunks(1).filter(|_| *power > 0).for_each(&mut add);
                distances.windows(2).filter(|_| *power > 1).for_each(&mut add);
            }
        }
        lemmas
    }
}

/// The other factors of a monomial with one log in it, and that log's argument.
fn without_log(powers: &Powers) -> Option<(Powers, Term)> {
    let (logs, rest): (Powers, Powers) =
        powers.iter().cloned().partition(|(atom, _)| atom.as_op(Op::Log).is_some());
    let [(log, 1)] = &logs[..] else { return None };
    Some((rest, log.children()[0].clone()))
}

/// The powers scaled to whole numbers without a common factor.
fn coprime_powers(powers: &[(Term, Rational)]) -> Option<Powers> {
    let scale = common_measure(powers.iter().map(|(_, power)| power))?.recip()?;
    let scaled = |power: &Rational| (power * &scale).to_i64().filter(|power| power.abs() <= 64);
    powers.iter().map(|(base, power)| Some((base.clone(), scaled(power)?))).collect()
}
