//! Expectations and laws of a staged term.

use std::collections::BTreeMap;

use super::graph::{Graph, Id, Kind};
use super::states::Lead;
use super::sums::Sums;
use super::{Case, Goal, Summation};
use crate::kernel::error::{Result, unshown};
use crate::kernel::term::Op;
use crate::kernel::value::Value;

/// A product of nodes that is averaged where a condition holds, with only the counts that it needs.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Product {
    guard: Id,
    factors: Vec<Id>,
    /// The group of a draw that is singled out, if there is one.
    lead: Option<usize>,
}

/// The coefficients of each product, by the outcome of its lead; at 0 if it has none.
type Products = BTreeMap<Product, BTreeMap<usize, Vec<Value>>>;

impl Summation<'_, '_> {
    pub(super) fn mean(&mut self, cases: Vec<Case>) -> Result<Value> {
        let mut sums = Sums::default();
        for case in cases {
            self.pick = case.pick;
            let (mut products, x) = (Products::new(), self.product(case.share, case.value)?);
            self.expand(x, case.guard, &mut products)?;
            self.share_leads(&mut products)?;
            for (product, coefficients) in products {
                self.average(&product, coefficients, &mut sums)?;
            }
        }
        sums.total(self.evaluator)
    }

    /// Makes a product that singles out no draw a part of the same one that does, so that it needs no
    /// pass of its own: `c` is `sum(c/n for i)`.
    fn share_leads(&mut self, products: &mut Products) -> Result<()> {
        for product in Vec::from_iter(products.keys().filter(|product| product.lead.is_some()).cloned()) {
            let (plain, Some(group)) = (Product { lead: None, ..product.clone() }, product.lead) else {
                continue;
            };
            let Some(coefficients) = products.remove(&plain) else { continue };
            let whole = self.evaluator.sum(&Vec::from_iter(coefficients.into_values().flatten()))?;
            let share = self.evaluator.binary(Op::Div, &whole, &self.free(group).into())?;
            let led = products.entry(product).or_default();
            (0..self.groups[group].outcomes.len())
                .for_each(|at| led.entry(at).or_default().push(share.clone()));
        }
        Ok(())
    }

    /// By symmetry, `E[g * sum(h(i) for i)] = n * E[g * h(1)]`, so the sum is not a part of the statistic.
    fn expand(&mut self, x: Id, guard: Id, products: &mut Products) -> Result<()> {
        for (mut factors, coefficient) in self.terms(x) {
            if let Some((condition, inside)) = self.take_condition(&mut factors, &coefficient) {
                let (outside, guard) =
                    (self.polynomial(vec![(factors, coefficient)])?, self.connect(true, guard, condition)?);
                let x = self.product(outside, inside)?;
                self.expand(x, guard, products)?;
                continue;
            }
            let mut add = |graph: &Graph, mut factors: Vec<Id>, lead, outcome, coefficient| {
                // Counts go last, so that products that differ only in those meet them in one order.
                factors.sort_unstable_by_key(|&id| (graph.is_count(id), id));
                let coefficients = products.entry(Product { guard, factors, lead }).or_default();
                coefficients.entry(outcome).or_default().push(coefficient);
            };
            let Some((group, bodies)) = self.take_sum(&mut factors, guard)? else {
                add(&self.graph, factors, None, 0, coefficient);
                continue;
            };
            for (outcome, body) in bodies.into_iter().enumerate() {
                for (own, scale) in self.terms(body) {
                    let coefficient = self.evaluator.binary(Op::Mul, &coefficient, &scale)?;
                    add(&self.graph, [&factors[..], &own].concat(), Some(group), outcome, coefficient);
                }
            }
        }
        Ok(())
    }

    /// Removes a factor `if condition then inside else 0`, if the rest is always a number.
    fn take_condition(&self, factors: &mut Vec<Id>, coefficient: &Value) -> Option<(Id, Id)> {
        let graph = &self.graph;
        let at = (0..factors.len()).find(|&at| {
            let node = graph.node(factors[at]);
            let mut others = factors.iter().enumerate().filter(|other| other.0 != at);
            node.kind == Kind::If
                && graph.is_zero(node.children[2])
                && others.all(|other| graph.is_rational(*other.1))
        });
        let node = graph.node(factors.remove(at.filter(|_| matches!(coefficient, Value::Number(_)))?));
        Some((node.children[0], node.children[1]))
    }

    /// Removes a factor that is a sum over a group's free draws, and gives its body at each outcome.
    fn take_sum(&mut self, factors: &mut Vec<Id>, guard: Id) -> Result<Option<(usize, Vec<Id>)>> {
        if let Some(at) = factors.iter().position(|factor| self.graph.totals.contains_key(factor)) {
            return Ok(self.graph.totals.get(&factors.remove(at)).cloned());
        }
        let unneeded = (0..factors.len()).filter_map(|at| {
            let Kind::Count { group, steps } = &self.graph.node(factors[at]).kind else { return None };
            let needed = self.graph.reach(&[&[guard], &factors[..at], &factors[at + 1..]].concat());
            (!needed.contains(&factors[at])).then(|| (at, *group, steps.clone()))
        });
        let Some((at, group, steps)) = unneeded.max_by_key(|count| count.2.iter().copied().max()) else {
            return Ok(None);
        };
        factors.remove(at);
        Ok(Some((group, steps.iter().map(|&step| self.constant(step.into())).collect::<Result<_>>()?)))
    }

    fn average(
        &mut self,
        product: &Product,
        coefficients: BTreeMap<usize, Vec<Value>>,
        sums: &mut Sums,
    ) -> Result<()> {
        let roots = self.guarded(product.guard, &product.factors)?;
        let Some(group) = product.lead else {
            let coefficient = self.evaluator.sum(&Vec::from_iter(coefficients.into_values().flatten()))?;
            return self.accumulate(&roots, None, &coefficient, sums);
        };
        // Numbers serve as the lead's weights. Tables wait outside, one for each class of outcomes.
        let (mut weights, mut tables) = (vec![], BTreeMap::<Vec<i64>, (usize, Vec<Value>)>::new());
        let counts = self.graph.reach(&roots);
        for (outcome, coefficients) in coefficients {
            let own = &self.groups[group].outcomes[outcome];
            let (chance, is_positive) = (own.mass.times(&self.free(group).into())?.into(), own.is_positive);
            let weight = self.evaluator.sum(&coefficients)?;
            match self.evaluator.binary(Op::Mul, &chance, &weight)? {
                Value::Number(weight) => weights.push((outcome, weight)),
                table => {
                    let steps = counts.iter().filter_map(|&id| match &self.graph.node(id).kind {
                        Kind::Count { group: own, steps } if *own == group => Some(steps[outcome]),
                        _ => None,
                    });
                    let class = tables.entry(steps.collect()).or_insert((outcome, vec![]));
                    class.0 = if is_positive { outcome } else { class.0 };
                    class.1.push(table);
                }
            }
        }
        if !weights.is_empty() {
            self.accumulate(&roots, Some(Lead { group, weights }), &1.into(), sums)?;
        }
        for (outcome, tables) in tables.into_values() {
            let (lead, table) =
                (Lead { group, weights: vec![(outcome, 1.into())] }, self.evaluator.sum(&tables)?);
            self.accumulate(&roots, Some(lead), &table, sums)?;
        }
        Ok(())
    }

    /// The guard, then the nodes, each evaluated only where it holds.
    fn guarded(&mut self, guard: Id, ids: &[Id]) -> Result<Vec<Id>> {
        let (zero, yes) = (self.constant(0.into())?, self.constant(Value::Truth(true))?);
        let mut roots = vec![self.connect(true, guard, yes)?];
        for &id in ids {
            roots.push(if self.graph.is_rational(id) { id } else { self.choice(guard, id, zero)? });
        }
        Ok(roots)
    }

    fn accumulate(
        &mut self,
        roots: &[Id],
        lead: Option<Lead>,
        coefficient: &Value,
        sums: &mut Sums,
    ) -> Result<()> {
        let (machine, states, unit) = self.states(roots, lead.as_ref())?;
        let (counts, others): (Vec<usize>, Vec<_>) =
            machine.roots[1..].iter().partition(|&&root| self.graph.is_count(machine.id(root)));
        let mut add = sums.adder(unit.long, self.evaluator.binary(Op::Mul, coefficient, &unit.short.into())?);
        for (cells, entries) in states.entries {
            for entry in entries {
                let mass =
                    counts.iter().try_fold(entry.mass, |mass, &count| mass.rescaled(cells[count], 1))?;
                let words =
                    add(others.iter().map(|&root| machine.value(self, root, cells[root])).collect(), mass)?;
                self.graph.words += words;
            }
        }
        self.check_memory(0)
    }

    /// For [`Goal::Law`] and [`Goal::Check`].
    pub(super) fn values(&mut self, cases: Vec<Case>) -> Result<Value> {
        let mut pairs = vec![];
        for case in cases {
            self.pick = case.pick;
            let roots = self.guarded(case.guard, &[case.value, case.share])?;
            let (machine, states, unit) = self.states(&roots, None)?;
            let unit = &unit.long * &unit.short;
            for (cells, entries) in &states.entries {
                let [value, share] =
                    [1, 2].map(|at| machine.value(self, machine.roots[at], cells[machine.roots[at]]));
                if value.any(&mut |inner| matches!(inner, Value::Index(_))) {
                    return unshown("which index is picked");
                }
                match self.goal {
                    Goal::Check(check) if check(self.evaluator, value.clone()).is_err() => {
                        return Err(self.replay(&entries[0].trail));
                    }
                    Goal::Check(_) => {}
                    _ => {
                        let mass = entries[0].mass.clone().into_dual().times(&unit.clone().into())?;
                        pairs.push(Value::tuple([
                            value,
                            self.evaluator.binary(Op::Mul, &share, &mass.into())?,
                        ]));
                    }
                }
            }
        }
        Ok(Value::tuple(pairs))
    }
}
