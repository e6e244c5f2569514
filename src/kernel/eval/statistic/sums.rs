//! Adding up `unit * coefficient * mass * factors`. Coefficients and masses meet as integers, each costly
//! product of factors is taken once, and the long fraction of the unit is reduced only at the end.

use super::Map;
use super::dot::Dot;
use super::mass::Mass;
use crate::kernel::error::Result;
use crate::kernel::eval::Evaluator;
use crate::kernel::number::Rational;
use crate::kernel::term::Op;
use crate::kernel::value::Value;

#[derive(Default)]
pub struct Sums {
    coefficients: Vec<Value>,
    /// By their unit, and then by those of their factors that are not numbers.
    parts: Map<Rational, Map<Vec<Value>, Part>>,
}

#[derive(Default)]
struct Part {
    /// The positions of the coefficients that it has.
    coefficients: Vec<usize>,
    /// By the numbers that they multiply: masses, each with one of those coefficients.
    masses: Map<Vec<Value>, Vec<(usize, Mass)>>,
}

impl Sums {
    /// A function that adds one term with this unit and coefficient, and gives the words that it takes.
    pub fn adder(
        &mut self,
        unit: Rational,
        coefficient: Value,
    ) -> impl FnMut(Vec<Value>, Mass) -> Result<u64> {
        let (position, parts) = (self.coefficients.len(), self.parts.entry(unit).or_default());
        self.coefficients.push(coefficient);
        move |mut factors, mass| {
            let others = Vec::from_iter(factors.extract_if(.., |factor| !matches!(factor, Value::Number(_))));
            let part = parts.entry(others).or_default();
            if part.coefficients.last() != Some(&position) {
                part.coefficients.push(position);
            }
            let (own, words) = (part.coefficients.len() - 1, 32 + 4 * mass.words());
            let masses = part.masses.entry(factors).or_insert_with(|| Vec::with_capacity(1));
            if let Some((_, earlier)) = masses.last_mut().filter(|last| last.0 == own) {
                return earlier.add(mass).map(|()| 0);
            }
            masses.push((own, mass));
            Ok(words)
        }
    }

    pub fn total(self, evaluator: &mut Evaluator) -> Result<Value> {
        let mut totals = vec![];
        for (unit, parts) in &self.parts {
            // Where one part has the unit to itself, its long sum is scaled only once.
            let (inner, outer) =
                if parts.len() == 1 { (unit, &Rational::ONE) } else { (&Rational::ONE, unit) };
            let mut sums = vec![];
            for (others, part) in parts {
                let coefficients = Vec::from_iter(part.coefficients.iter().map(|&at| &self.coefficients[at]));
                let products = part.masses.keys().map(|numbers| evaluator.product(numbers));
                let products = products.collect::<Result<Vec<_>>>()?;
                let sum = evaluator.by_key(&coefficients, &mut |evaluator, row| {
                    part.at_one_key(evaluator, row, &products, inner)
                })?;
                sums.push(others.iter().try_fold(sum, |sum, other| evaluator.binary(Op::Mul, &sum, other))?);
            }
            let sum = added(evaluator, sums)?;
            totals.push(evaluator.binary(Op::Mul, &sum, &outer.clone().into())?);
        }
        added(evaluator, totals)
    }
}

/// Each is a number or a table of numbers, so one alone is its own sum.
fn added(evaluator: &mut Evaluator, mut terms: Vec<Value>) -> Result<Value> {
    if terms.len() == 1 { Ok(terms.remove(0)) } else { evaluator.sum(&terms) }
}

impl Part {
    fn at_one_key(
        &self,
        evaluator: &mut Evaluator,
        coefficients: &[&Value],
        products: &[Value],
        scale: &Rational,
    ) -> Result<Value> {
        let coefficients = coefficients.iter().map(|coefficient| coefficient.number().cloned());
        let (weights, unit) = Mass::scaled(coefficients.collect::<Result<_>>()?);
        let (mut terms, mut dot) = (vec![], Dot::default());
        for (masses, product) in self.masses.values().zip(products) {
            for (at, mass) in masses {
                evaluator.spend(mass.steps(&weights[*at]))?;
                dot.add(mass, &weights[*at])?;
            }
            terms.push(evaluator.binary(Op::Mul, &dot.take()?.into_dual().into(), product)?);
        }
        let sum = evaluator.sum(&terms)?;
        evaluator.binary(Op::Mul, &sum, &(&unit * scale).into())
    }
}
