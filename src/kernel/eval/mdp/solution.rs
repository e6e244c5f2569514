//! Bellman equations with rational coefficients are not solved here. A solution is handed in, by
//! the prover or by a certificate, and checked in integers.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use num_bigint::{BigInt, Sign};
use num_integer::Integer;
use num_traits::{Signed, Zero};

use super::equations::{Choice, Equations, clearing};
use super::quantities::SharedAnswers;
use super::stored::{Derivation, Solution};
use super::text;
use crate::kernel::dual::Dual;
use crate::kernel::error::{Error, ProofFault, Result, too_large};
use crate::kernel::limits;
use crate::kernel::number::Rational;
use crate::kernel::value::Value;

/// One number for each state, over a common denominator.
#[derive(Clone, Debug)]
pub struct Values<N = BigInt> {
    pub denominator: N,
    pub numerators: Vec<N>,
}

/// What a choice gives beyond the value of its state, times the least `scale` that makes this whole.
pub struct WholeChoice {
    pub scale: BigInt,
    pub reward: BigInt,
    /// By state, in ascending order. Its own is among them.
    pub weights: Vec<(usize, BigInt)>,
}

/// Equations with rational coefficients.
pub struct Problem<'a> {
    pub equations: &'a Equations,
    pub choices: Vec<Vec<WholeChoice>>,
}

pub type Offers<'p> = Box<dyn Iterator<Item = Arc<Solution>> + 'p>;

/// Where solutions come from. Neither source is trusted.
#[derive(Clone, Debug)]
pub enum Solver {
    Guess(for<'p> fn(&'p Problem) -> Offers<'p>),
    /// With an empty list the kernel eliminates, as it does for symbolic models.
    Listed(Arc<[Arc<Solution>]>),
}

impl Default for Solver {
    fn default() -> Solver {
        Solver::Listed(Arc::default())
    }
}

/// Solutions that have passed a check, each with its numbers if they were shown to be values.
pub type Used = BTreeMap<Arc<Solution>, Option<Values<Dual>>>;

/// The solutions of one theory.
#[derive(Debug, Default)]
pub struct Solutions {
    pub solver: Solver,
    used: Mutex<Used>,
    pub(super) answers: SharedAnswers,
}

/// What a solution shows.
pub(super) enum Shown {
    /// No choice gives more than these values, and this policy gives them and ends.
    Values(Values<Dual>, Vec<usize>),
    /// With these choices a set of states is never left, and the return grows without bound.
    Gaining(Vec<Vec<usize>>),
}

impl WholeChoice {
    fn of(state: usize, choice: &Choice) -> Option<WholeChoice> {
        let numbers = || choice.coefficients().map(Dual::as_rational);
        let scale = numbers().try_fold(Rational::ONE, |scale, number| Some(clearing(scale, number?)))?;
        let mut whole = numbers().flatten().map(|number| (&scale * number).numerator());
        let (reward, scale) = (whole.next()?, scale.numerator());
        let mut weights = Vec::with_capacity(choice.next.len() + 1);
        weights.extend(choice.next.iter().map(|(next, _)| *next).zip(whole));
        match weights.binary_search_by_key(&state, |(next, _)| *next) {
            Ok(own) => weights[own].1 -= &scale,
            Err(own) => weights.insert(own, (state, -&scale)),
        }
        Some(WholeChoice { scale, reward, weights })
    }

    pub fn weight(&self, state: usize) -> Option<&BigInt> {
        let at = self.weights.binary_search_by_key(&state, |(next, _)| *next).ok()?;
        Some(&self.weights[at].1).filter(|weight| !weight.is_zero())
    }

    /// At these values, and times their denominator.
    pub fn excess(&self, values: &Values) -> BigInt {
        let parts = self.weights.iter().map(|(next, weight)| weight * &values.numerators[*next]);
        parts.fold(&self.reward * &values.denominator, |total, part| total + part)
    }
}

impl<'a> Problem<'a> {
    pub(super) fn of(equations: &'a Equations) -> Option<Problem<'a>> {
        let own =
            |(state, own): (usize, &Vec<Choice>)| own.iter().map(|one| WholeChoice::of(state, one)).collect();
        Some(Problem { equations, choices: equations.0.iter().enumerate().map(own).collect::<Option<_>>()? })
    }

    /// The numbers that a solution lists or derives, and for each state a choice that has no excess, if
    /// it was used to derive one.
    pub fn values(&self, solution: &Solution) -> Option<(Values, Vec<Option<usize>>)> {
        let (count, denominator) = (self.choices.len(), solution.denominator.0.clone());
        (solution.numerators.len() + solution.derived.len() == count && denominator.is_positive())
            .then_some(())?;
        let mut is_known = vec![true; count];
        for Derivation { state, .. } in &solution.derived {
            std::mem::take(is_known.get_mut(*state)?).then_some(())?;
        }
        let mut values = Values { denominator, numerators: vec![BigInt::ZERO; count] };
        for (state, listed) in (0..count).filter(|state| is_known[*state]).zip(&solution.numerators) {
            values.numerators[state].clone_from(&listed.0);
        }
        let (mut room, mut exact) = (2 * limits::SOLUTION_BITS, vec![None; count]);
        for &Derivation { state, by, choice: at } in &solution.derived {
            let choice = self.choices.get(by)?.get(at)?;
            is_known[state] = true;
            choice.weights.iter().all(|(next, weight)| is_known[*next] || weight.is_zero()).then_some(())?;
            // The state's own numerator is still 0.
            let (quotient, rest) = choice.excess(&values).div_rem(choice.weight(state)?);
            room = room.checked_sub(quotient.bits()).filter(|_| rest.is_zero())?;
            (values.numerators[state], exact[by]) = (-quotient, Some(at));
        }
        Some((values, exact))
    }

    /// The sign of the excess of each choice of the state.
    fn signs(&self, values: &Values, state: usize, exact: Option<usize>) -> Vec<Sign> {
        let sign = |(at, choice): (usize, &WholeChoice)| {
            if exact == Some(at) { Sign::NoSign } else { choice.excess(values).sign() }
        };
        self.choices[state].iter().enumerate().map(sign).collect()
    }

    /// The choices that stay within a set of states and give more than the values at every step.
    /// Each step then adds a fixed amount to the expected return plus the last state's number.
    pub fn gaining(&self, values: &Values) -> Option<Vec<Vec<usize>>> {
        let goes_on = |state: usize, at: usize| !self.equations.0[state][at].ends;
        let may_loop = self.equations.0.iter().flatten().any(|choice| !choice.ends);
        if !may_loop || !self.equations.has_options() {
            return None;
        }
        let signs = Vec::from_iter((0..self.choices.len()).map(|state| self.signs(values, state, None)));
        let staying =
            self.equations.staying(&|state, at| goes_on(state, at) && signs[state][at] == Sign::Plus);
        staying.iter().any(|choices| !choices.is_empty()).then_some(staying)
    }

    fn check(&self, solution: &Solution) -> std::result::Result<Shown, Misfit> {
        let ((values, exact), mut signs) = (self.values(solution).ok_or(Misfit::Form)?, vec![]);
        for (state, exact) in exact.into_iter().enumerate() {
            signs.push(self.signs(&values, state, exact));
            if signs[state].iter().max() != Some(&Sign::NoSign) {
                return self.gaining(&values).map(Shown::Gaining).ok_or(Misfit::Equation(state));
            }
        }
        let hops = self.equations.ways_to_end(&|state, at| signs[state][at] == Sign::NoSign);
        let policy =
            hops.iter().enumerate().map(|(state, hop)| Ok(hop.ok_or(Misfit::Endless(state))?.choice));
        let number = |whole: BigInt| Dual::from(Rational::from(whole));
        let numerators = values.numerators.into_iter().map(number).collect();
        let values = Values { denominator: number(values.denominator), numerators };
        Ok(Shown::Values(values, policy.collect::<std::result::Result<_, _>>()?))
    }
}

/// Why a solution is not that of a problem, from the earliest failure to the latest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Misfit {
    Form,
    Equation(usize),
    Endless(usize),
}

impl Misfit {
    fn error(self, states: &[Value]) -> Error {
        let why = match self {
            Misfit::Form => format!("none has {} numerators over a positive denominator", states.len()),
            Misfit::Equation(state) => format!("the equation of the state {} fails", text(&states[state])),
            Misfit::Endless(state) => format!("its best actions never end from {}", text(&states[state])),
        };
        ProofFault::NoSolution(why).into()
    }
}

impl Solutions {
    pub fn from(solver: Solver) -> Solutions {
        Solutions { solver, ..Solutions::default() }
    }

    pub fn used(&self) -> Used {
        self.used.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// What the first solution that fits shows; nothing if there is no source of solutions.
    pub(super) fn settle(&self, problem: &Problem, states: &[Value]) -> Result<Option<Shown>> {
        let offered = match &self.solver {
            Solver::Listed(listed) if listed.is_empty() => return Ok(None),
            Solver::Listed(listed) => Box::new(listed.iter().cloned()),
            Solver::Guess(guess) => guess(problem),
        };
        let mut nearest = Misfit::Form;
        for solution in offered {
            match problem.check(&solution) {
                Ok(shown) => {
                    let values =
                        if let Shown::Values(values, _) = &shown { Some(values.clone()) } else { None };
                    let mut used = self.used.lock().unwrap_or_else(PoisonError::into_inner);
                    let known = used.entry(solution).or_default();
                    *known = known.take().or(values);
                    return Ok(Some(shown));
                }
                Err(misfit) => nearest = nearest.max(misfit),
            }
        }
        match self.solver {
            Solver::Listed(_) => Err(nearest.error(states)),
            Solver::Guess(_) => too_large(format!("the Bellman equations of {} states", states.len())),
        }
    }
}
