//! Making the free draws of one group: all at once on a lattice, or class of outcomes by class.

use std::rc::Rc;

use super::dot::Dot;
use super::lattice::{Lattice, Power};
use super::machine::Machine;
use super::mass::Mass;
use super::states::{Drew, Entry, Lead, States, Trail, Unit};
use super::{Goal, Map, Summation};
use crate::kernel::dual::Dual;
use crate::kernel::error::Result;
use crate::kernel::limits;

/// Machine words that a power may take while it is kept for the next sum, and masses while they wait
/// to be merged.
const SPARE_WORDS: u64 = 2_000_000;

/// The outcomes of a group that add the same to each count.
pub struct Class {
    pub steps: Vec<i64>,
    pub outcomes: Vec<usize>,
}

pub struct Drawing<'a, 'e, 't> {
    pub summation: &'a mut Summation<'e, 't>,
    pub machine: &'a mut Machine,
    pub group: usize,
    /// The places of the group's counts, in the order of the steps of a class.
    pub counts: Vec<usize>,
    pub classes: Vec<Class>,
    pub unit: Unit,
}

/// A class that the lead may fall in, an outcome of it and its weight.
type Start = (usize, usize, Mass);

impl Drawing<'_, '_, '_> {
    pub fn run(&mut self, mut states: States, lead: Option<&Lead>) -> Result<States> {
        let outcomes = &self.summation.groups[self.group].outcomes;
        let mass = |class: &Class| {
            Dual::sum(&Vec::from_iter(class.outcomes.iter().map(|&at| outcomes[at].mass.clone())))
        };
        let (masses, unit) = Mass::scaled(self.classes.iter().map(mass).collect::<Result<_>>()?);
        let all = self.summation.free(self.group);
        let draws = all - i64::from(lead.is_some());
        let starts = lead.map(|lead| self.starts(lead)).transpose()?;
        let bits = u64::try_from(draws).unwrap_or(0).saturating_mul(unit.bits() - 1);
        if (bits / 64).saturating_mul(draws.unsigned_abs()) > limits::STATISTIC_WORDS {
            return Err(self.summation.too_many());
        }
        // So that `long` is the same with a lead and without.
        self.unit.long = &self.unit.long * &unit.pow(all - 1)?;
        self.unit.short = &self.unit.short * &unit.pow(draws - (all - 1))?;
        if let Some(lattice) = Lattice::new(&self.classes, &masses, all) {
            return self.by_lattice(&states, lattice, draws, starts);
        }
        if let Some(starts) = starts {
            let mut next = States::default();
            for (class, outcome, weight) in starts {
                let steps = self.classes[class].steps.clone();
                let drew = |trail: &Trail, group| trail.then(group, Drew::Repeated { outcome, times: 1 });
                self.jump(&states, (&steps, &[]), &weight, drew, &mut next)?;
            }
            states = next;
        }
        states.entries.values_mut().flatten().for_each(|entry| entry.left = draws);
        self.by_class(states, &masses)
    }

    fn starts(&mut self, lead: &Lead) -> Result<Vec<Start>> {
        let (mut places, mut weights) = (vec![], vec![]);
        for (at, class) in self.classes.iter().enumerate() {
            let own = lead.weights.iter().filter(|weight| class.outcomes.binary_search(&weight.0).is_ok());
            let (outcomes, own): (Vec<_>, Vec<_>) = own.cloned().unzip();
            if !own.is_empty() {
                places.push((at, self.summation.example(self.group, outcomes)));
                weights.push(Dual::sum(&own)?);
            }
        }
        let (weights, unit) = Mass::scaled(weights);
        self.unit.short = &self.unit.short * &unit;
        Ok(places
            .into_iter()
            .zip(weights)
            .map(|((class, outcome), weight)| (class, outcome, weight))
            .collect())
    }

    fn example(&self, class: usize) -> usize {
        self.summation.example(self.group, self.classes[class].outcomes.iter().copied())
    }

    /// Adds the same amounts to the counts of every state. Some counts are in the weight already.
    fn jump(
        &mut self,
        states: &States,
        (amounts, weighed): (&[i64], &[usize]),
        weight: &Mass,
        drew: impl Fn(&Trail, usize) -> Trail,
        next: &mut States,
    ) -> Result<()> {
        for (cells, entries) in &states.entries {
            let additions = self.counts.iter().copied().zip(amounts.iter().copied());
            if self.machine.advance(self.summation, cells, additions)? {
                let entry = &entries[0];
                self.summation.evaluator.spend(weight.steps(&entry.mass))?;
                weighed.iter().for_each(|&at| self.machine.cells[self.counts[at]] = 1);
                let mass = entry.mass.times(weight)?;
                let position = next.position(&self.machine.cells);
                next.add(position, 0, mass, || drew(&entry.trail, self.group))?;
                self.summation.check_memory(states.words + next.words)?;
            }
        }
        Ok(())
    }

    /// The products of one estimator mostly need the same power, so the last is kept.
    fn power(&mut self, lattice: Lattice, draws: usize) -> Result<Rc<Power>> {
        let kept = self.summation.power.take().filter(|kept| *kept.lattice == lattice && kept.draws == draws);
        let power = match kept {
            Some(kept) => kept,
            None => {
                let power = lattice.power(draws, self.summation.evaluator, limits::STATISTIC_WORDS / 2)?;
                power.ok_or_else(|| self.summation.too_many())?.into()
            }
        };
        self.summation.power = (power.terms.len() as u64 * power.words <= SPARE_WORDS).then(|| power.clone());
        Ok(power)
    }

    /// Makes all the draws at once. Exponents that the graph cannot tell apart are merged first.
    fn by_lattice(
        &mut self,
        states: &States,
        lattice: Lattice,
        draws: i64,
        starts: Option<Vec<Start>>,
    ) -> Result<States> {
        let power = self.power(lattice, usize::try_from(draws).unwrap_or(0))?;
        let (lattice, terms) = (&power.lattice, &power.terms);
        if terms.len().saturating_mul(states.entries.len()) > limits::TRANSITIONS {
            return Err(self.summation.too_many());
        }
        let shift = |(class, outcome, weight): Start| (lattice.exponents[class], Some(outcome), weight);
        let starts =
            starts.map_or(vec![(0, None, Mass::of(1))], |starts| starts.into_iter().map(shift).collect());
        let examples = (0..self.classes.len()).map(|class| self.example(class)).collect();
        let shared = Rc::new((lattice.clone(), examples, power.draws));
        self.counts.iter().for_each(|&count| self.machine.close(count));
        let view = self.machine.view(&self.counts, matches!(self.summation.goal, Goal::Mean));
        let room = if view.is_likely_to_merge() { SPARE_WORDS } else { 0 };

        let (mut next, mut merged) = (States::default(), Map::<Vec<i64>, (usize, usize, Dot)>::default());
        let (mut cursors, mut amounts, mut seen) = (vec![0; starts.len()], vec![], vec![]);
        // The copies of the power, one shifted by each start, are gone through together.
        loop {
            let heads =
                (0..starts.len()).filter_map(|at| Some((terms.get(cursors[at])?.0 + starts[at].0, at)));
            let head = heads.min();
            if head.is_none() || merged.len() as u64 * (32 + 3 * power.words) > room {
                for (_, (exponent, start, mut mass)) in merged.drain(..) {
                    let (shift, outcome, _) = starts[start];
                    let drew = |trail: &Trail, group| {
                        let trail = trail.then(group, Drew::Exponent(shared.clone(), exponent - shift));
                        let lead = |outcome| trail.then(group, Drew::Repeated { outcome, times: 1 });
                        outcome.map_or(trail.clone(), lead)
                    };
                    lattice.counts(exponent, &mut amounts);
                    self.jump(states, (&amounts, &view.factors), &mass.take()?, drew, &mut next)?;
                }
            }
            let Some((exponent, start)) = head else { return Ok(next) };
            lattice.counts(exponent, &mut amounts);
            view.of(&amounts, &mut seen);
            let position = merged.get_index_of(&seen);
            let position = position
                .unwrap_or_else(|| merged.insert_full(seen.clone(), (exponent, start, Dot::default())).0);
            for ((shift, _, weight), at) in starts.iter().zip(&mut cursors) {
                if let Some((_, own)) = terms.get(*at).filter(|own| own.0 + shift == exponent) {
                    let mut factors = view.factors.iter().map(|&count| amounts[count]);
                    let weight =
                        factors.try_fold(weight.clone(), |weight, count| weight.rescaled(count, 1))?;
                    self.summation.evaluator.spend(weight.steps(own))?;
                    merged[position].2.add(own, &weight)?;
                    *at += 1;
                }
            }
        }
    }

    /// Chooses how many of the draws left fall in each class in turn.
    fn by_class(&mut self, mut states: States, masses: &[Mass]) -> Result<States> {
        let mut done = States::default();
        for (class, mass) in masses.iter().enumerate() {
            let (mut settled, mut rest) = (States::default(), Mass::ZERO);
            settled.entries.extend(states.entries.extract_if(.., |cells, _| self.machine.is_settled(cells)));
            masses[class..].iter().try_for_each(|mass| rest.add(mass.clone()))?;
            self.finish(&settled, class, &rest, &mut done)?;
            for (at, &count) in self.counts.iter().enumerate() {
                if self.classes[class + 1..].iter().all(|later| later.steps[at] == 0) {
                    self.machine.close(count);
                }
            }
            if class + 1 == masses.len() {
                self.finish(&states, class, mass, &mut done)?;
            } else {
                states = self.spread(&states, class, mass)?;
            }
        }
        Ok(done)
    }

    /// Where among `next` a state goes if so many draws fall in the class, unless it is dropped.
    fn target(
        &mut self,
        cells: &[i64],
        class: usize,
        times: i64,
        next: &mut States,
    ) -> Result<Option<usize>> {
        let amounts = self.classes[class].steps.iter().map(|step| step * times);
        let is_kept =
            self.machine.advance(self.summation, cells, self.counts.iter().copied().zip(amounts))?;
        Ok(is_kept.then(|| next.position(&self.machine.cells)))
    }

    /// All the draws left fall in the class.
    fn finish(&mut self, states: &States, class: usize, mass: &Mass, done: &mut States) -> Result<()> {
        let all =
            states.entries.iter().flat_map(|(cells, entries)| entries.iter().map(move |one| (cells, one)));
        let mut all = Vec::from_iter(all);
        all.sort_by_key(|(_, entry)| entry.left);
        let (outcome, mut power, mut times) = (self.example(class), Mass::of(1), 0);
        for (cells, entry) in all {
            while times < entry.left {
                self.summation.evaluator.spend(power.steps(mass))?;
                (power, times) = (power.times(mass)?, times + 1);
            }
            if let Some(position) = self.target(cells, class, times, done)? {
                self.summation.evaluator.spend(power.steps(&entry.mass))?;
                let trail = || entry.trail.then(self.group, Drew::Repeated { outcome, times });
                done.add(position, 0, entry.mass.times(&power)?, trail)?;
                self.summation.check_memory(states.words + done.words)?;
            }
        }
        Ok(())
    }

    /// Of `left` draws, k fall in the class with weight `choose(left, k) * mass^k`.
    fn spread(&mut self, states: &States, class: usize, mass: &Mass) -> Result<States> {
        let most = |entries: &Vec<Entry>| entries.last().map_or(0, |entry| entry.left);
        if states.entries.values().map(most).fold(0, i64::saturating_add) > limits::TRANSITIONS as i64 {
            return Err(self.summation.too_many());
        }
        let place = |count: i64| usize::try_from(count).unwrap_or(0);
        let length = 1 + place(states.entries.values().map(most).max().unwrap_or(0));
        // For each `left`: the weights so far, and how many entries have yet to use them.
        let (mut weights, mut uses, mut words) = (vec![vec![Mass::of(1)]; length], vec![0; length], 0);
        states.entries.values().flatten().for_each(|entry| uses[place(entry.left)] += 1);
        let mut sums = Vec::from_iter((0..length).map(|_| Dot::default()));
        let (outcome, mut next, mut reached) = (self.example(class), States::default(), vec![]);
        for (cells, entries) in &states.entries {
            let targets =
                (0..=most(entries)).map(|times| Ok((times, self.target(cells, class, times, &mut next)?)));
            // A run of counts that lead to one state is summed before it is entered.
            for run in targets.collect::<Result<Vec<_>>>()?.chunk_by(|a, b| a.1 == b.1) {
                let (low, Some(position)) = run[0] else { continue };
                for entry in &entries[entries.partition_point(|entry| entry.left < low)..] {
                    let (row, high) = (&mut weights[place(entry.left)], run[run.len() - 1].0.min(entry.left));
                    for times in row.len() as i64..=high {
                        let weight =
                            row[row.len() - 1].times(mass)?.rescaled(entry.left - times + 1, times)?;
                        self.summation.evaluator.spend(2 * weight.steps(mass))?;
                        words += 4 + weight.words();
                        self.summation.check_memory(words)?;
                        row.push(weight);
                    }
                    let steps = row[place(high)].steps(&entry.mass);
                    self.summation.evaluator.spend(steps * (high - low + 1).unsigned_abs())?;
                    for times in low..=high {
                        let sum = &mut sums[place(entry.left - times)];
                        reached.extend(sum.is_empty().then_some((entry, times)));
                        sum.add(&entry.mass, &row[place(times)])?;
                    }
                }
                for (entry, times) in reached.drain(..) {
                    let (left, drew) = (entry.left - times, Drew::Repeated { outcome, times });
                    next.add(position, left, sums[place(left)].take()?, || {
                        entry.trail.then(self.group, drew)
                    })?;
                }
                self.summation.check_memory(states.words + next.words + words)?;
            }
            for left in entries.iter().map(|entry| place(entry.left)) {
                uses[left] -= 1;
                if uses[left] == 0 {
                    words -= weights[left].drain(1..).map(|weight| 4 + weight.words()).sum::<u64>();
                }
            }
        }
        Ok(next)
    }
}
