//! The joint law of some nodes: the states that the draws of one group after another lead to.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::drawing::{Class, Drawing};
use super::graph::{Id, Kind};
use super::lattice::Lattice;
use super::machine::Machine;
use super::mass::Mass;
use super::{Goal, Map, Summation};
use crate::kernel::dual::Dual;
use crate::kernel::error::{Error, Fault, Result, unshown};
use crate::kernel::limits;
use crate::kernel::number::Rational;
use crate::kernel::value::Value;

/// The most draws, and outcomes, for which the groups are first tried with all their draws alike.
const PROBED_DRAWS: i64 = 4_096;
const PROBED_OUTCOMES: usize = 32;

/// One free draw of a group is singled out. Its outcome is among those listed, which have these
/// weights in place of their masses.
pub struct Lead {
    pub group: usize,
    pub weights: Vec<(usize, Dual)>,
}

/// The outcomes of some draws that lead to a state, last first. They are listed only after a failure.
#[derive(Clone, Default)]
pub struct Trail(Option<Rc<(usize, Drew, Trail)>>);

pub enum Drew {
    Repeated {
        outcome: usize,
        times: i64,
    },
    /// A lattice, an outcome of each of its classes, and the number of draws.
    Exponent(Rc<(Rc<Lattice>, Vec<usize>, usize)>, usize),
}

/// The mass of a state with this many draws left in the current group.
pub struct Entry {
    pub left: i64,
    pub mass: Mass,
    pub trail: Trail,
}

/// By group, the places of its counts and their steps.
type Counts = Map<usize, Vec<(usize, Rc<[i64]>)>>;

/// Entries are in ascending order of the draws left.
#[derive(Default)]
pub struct States {
    pub entries: Map<Box<[i64]>, Vec<Entry>>,
    pub words: u64,
}

/// The masses of states are multiples of the product of both. Only `long` grows with the draws.
#[derive(Clone)]
pub struct Unit {
    pub long: Rational,
    pub short: Rational,
}

impl Trail {
    pub fn then(&self, group: usize, drew: Drew) -> Trail {
        Trail(Some(Rc::new((group, drew, self.clone()))))
    }

    fn outcomes(&self, wanted: usize) -> Vec<usize> {
        let Some((group, drew, earlier)) = self.0.as_deref() else { return vec![] };
        let mut outcomes = earlier.outcomes(wanted);
        match drew {
            _ if *group != wanted => {}
            Drew::Repeated { outcome, times } => outcomes.extend((0..*times).map(|_| outcome)),
            Drew::Exponent(power, exponent) => {
                outcomes.extend(power.0.split(power.2, *exponent).into_iter().map(|class| power.1[class]));
            }
        }
        outcomes
    }
}

impl States {
    pub fn position(&mut self, cells: &[i64]) -> usize {
        self.entries.get_index_of(cells).unwrap_or_else(|| {
            self.words += 16 + cells.len() as u64;
            self.entries.insert_full(cells.into(), Vec::with_capacity(1)).0
        })
    }

    pub fn add(
        &mut self,
        position: usize,
        left: i64,
        mass: Mass,
        trail: impl FnOnce() -> Trail,
    ) -> Result<()> {
        let entries = &mut self.entries[position];
        match entries.binary_search_by_key(&left, |entry| entry.left) {
            Ok(at) => entries[at].mass.add(mass)?,
            Err(at) => {
                self.words += 20 + mass.words();
                entries.insert(at, Entry { left, mass, trail: trail() });
            }
        }
        Ok(())
    }
}

impl Summation<'_, '_> {
    pub(super) fn check_memory(&self, words: u64) -> Result<()> {
        if words + self.graph.words > limits::STATISTIC_WORDS { Err(self.too_many()) } else { Ok(()) }
    }

    pub(super) fn too_many(&self) -> Error {
        let size = |group: usize| {
            format!("{} draws of {} outcomes", self.free(group), self.groups[group].outcomes.len())
        };
        let groups = (0..self.groups.len()).filter(|&group| !self.groups[group].is_blank());
        let mut sizes = Map::<String, usize>::default();
        groups.for_each(|group| *sizes.entry(size(group)).or_default() += 1);
        let sizes = sizes.into_iter().take(4).map(|(size, groups)| match groups {
            1 => size,
            _ => format!("{groups} groups of {size}"),
        });
        let sizes = Vec::from_iter(sizes).join(" and ");
        let advice = "Use fewer draws, or fewer distinct rewards or weights";
        Fault::TooManyOutcomes(format!("the statistic of {sizes} takes too many values. {advice}")).into()
    }

    /// One of positive probability if there is any.
    pub(super) fn example(&self, group: usize, outcomes: impl IntoIterator<Item = usize>) -> usize {
        outcomes.into_iter().min_by_key(|&at| !self.groups[group].outcomes[at].is_positive).unwrap_or(0)
    }

    /// The final states, none with a root undefined, and the unit of their masses.
    pub(super) fn states(&mut self, roots: &[Id], lead: Option<&Lead>) -> Result<(Machine, States, Unit)> {
        let mut machine = Machine::new(self, roots)?;
        let mut groups = Counts::default();
        for &place in &machine.counts {
            if let Kind::Count { group, steps } = &self.graph.node(machine.id(place)).kind {
                groups.entry(*group).or_default().push((place, steps.clone()));
            }
        }
        groups.extend(lead.filter(|lead| !groups.contains_key(&lead.group)).map(|lead| (lead.group, vec![])));
        self.probe(roots, &groups)?;
        let (mut states, mut unit) = (States::default(), Unit { long: Rational::ONE, short: Rational::ONE });
        let start = machine.cells.clone();
        if machine.advance(self, &start, std::iter::empty())? {
            let position = states.position(&machine.cells);
            states.add(position, 0, Mass::of(1), Trail::default)?;
        }
        for (group, counts) in groups {
            let mut classes = BTreeMap::<Vec<i64>, Vec<usize>>::new();
            for outcome in 0..self.groups[group].outcomes.len() {
                classes
                    .entry(counts.iter().map(|count| count.1[outcome]).collect())
                    .or_default()
                    .push(outcome);
            }
            let classes =
                classes.into_iter().rev().map(|(steps, outcomes)| Class { steps, outcomes }).collect();
            let counts = counts.into_iter().map(|count| count.0).collect();
            let mut fold = Drawing { summation: self, machine: &mut machine, group, counts, classes, unit };
            states = fold.run(states, lead.filter(|lead| lead.group == group))?;
            unit = fold.unit;
        }
        match states.entries.iter().find(|state| machine.fails(state.0)) {
            Some((_, entries)) => Err(self.replay(&entries[0].trail)),
            None => Ok((machine, states, unit)),
        }
    }

    /// A 0/0 mostly arises where all the draws are alike. That is tried first, as the sum may be too large.
    fn probe(&mut self, roots: &[Id], groups: &Counts) -> Result<()> {
        let draws = groups.keys().map(|&group| self.free(group)).sum::<i64>();
        if !(8..=PROBED_DRAWS).contains(&draws) || groups.values().flatten().count() < 2 {
            return Ok(());
        }
        let mut machine = Machine::new(self, roots)?;
        groups.values().flatten().for_each(|count| machine.close(count.0));
        let start = machine.cells.clone();
        let most = groups.keys().map(|&group| self.groups[group].outcomes.len()).max().unwrap_or(0);
        for turn in 0..most.min(PROBED_OUTCOMES) {
            let (mut trail, mut additions, mut is_positive) = (Trail::default(), vec![], true);
            for (&group, counts) in groups {
                let (outcome, times) = (turn % self.groups[group].outcomes.len(), self.free(group));
                is_positive &= self.groups[group].outcomes[outcome].is_positive;
                additions.extend(counts.iter().map(|(place, steps)| (*place, steps[outcome] * times)));
                trail = trail.then(group, Drew::Repeated { outcome, times });
            }
            if is_positive
                && machine.advance(self, &start, additions.into_iter())?
                && machine.fails(&machine.cells)
            {
                let error = self.replay(&trail);
                return if self.is_confirmed.get() { Err(error) } else { Ok(()) };
            }
        }
        Ok(())
    }

    /// What goes wrong when the plain evaluator is run on an outcome with this trail.
    pub(super) fn replay(&mut self, trail: &Trail) -> Error {
        let (made, mut is_positive) = (self.evaluator.draws().len(), true);
        for (at, group) in self.groups.iter().enumerate().filter(|(_, group)| !group.is_blank()) {
            let picked = self.pick.iter().flat_map(|pick| &pick.member).filter(|member| member.group == at);
            let any = std::iter::repeat(self.example(at, 0..group.outcomes.len()));
            let outcomes = picked.map(|member| member.outcome).chain(trail.outcomes(at)).chain(any);
            let indices = (group.span.0..=group.span.1).filter(|index| !group.named.contains(index));
            for (index, outcome) in indices.zip(outcomes).take(limits::ENTRIES / 4) {
                is_positive &= group.outcomes[outcome].is_positive;
                self.evaluator.outcome.draws.extend(group.draws(&Value::from(index), outcome));
            }
        }
        let result = match (self.evaluator.eval(self.term, self.env), self.goal) {
            (Ok(value), Goal::Check(check)) => check(self.evaluator, value),
            (other, _) => other.map(drop),
        };
        let result = match result.map_err(|error| error.on(self.evaluator.draws())) {
            Err(error) if !matches!(error.fault(), Fault::Needs(..)) => {
                self.is_confirmed.set(true);
                Err(if is_positive { error } else { error.doubted() })
            }
            _ => unshown::<std::convert::Infallible>("on which outcome this fails"),
        };
        self.evaluator.outcome.forget_after(made);
        let Err(error) = result;
        error
    }
}
