//! Episodes: the steps that may be taken at each time, and the list of all episodes.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use super::{Chance, address, field};
use crate::kernel::dual::Dual;
use crate::kernel::error::{Fault, Result, require, too_large};
use crate::kernel::eval::{Env, Evaluator};
use crate::kernel::limits;
use crate::kernel::term::{Op, Term};
use crate::kernel::value::{Keys, Value};

pub(super) struct Step {
    /// The table that a term sees, keyed `time state action reward next`.
    pub fields: Value,
    pub mass: Dual,
    pub state: usize,
    pub next: usize,
}

/// An episode ends at the first time that has no step from its state.
pub(super) struct Timeline {
    pub starts: Vec<(usize, Chance)>,
    /// By time, and within it by state.
    pub steps: Vec<Vec<Step>>,
    /// How many episodes there are, up to the greatest `u64`.
    pub count: u64,
}

/// By the addresses of the MDP and the policy, which are kept so that those are not used again.
#[derive(Default)]
pub struct Timelines(HashMap<[usize; 2], ([Value; 2], Rc<Timeline>)>);

impl Timeline {
    /// The positions, among the steps of this time, of those that leave the state.
    pub fn leaving(&self, time: usize, state: usize) -> std::ops::Range<usize> {
        let steps = self.steps.get(time).map_or(&[][..], Vec::as_slice);
        steps.partition_point(|step| step.state < state)..steps.partition_point(|step| step.state <= state)
    }

    pub fn check_room(&self, room: u64) -> Result<()> {
        require(self.count <= room, Fault::TooManyOutcomes(format!("more than {room} episodes to list")))
    }

    fn count_episodes(&self) -> u64 {
        let from = |later: &BTreeMap<usize, u64>, state| later.get(&state).copied().unwrap_or(1);
        let counts = self.steps.iter().rev().fold(BTreeMap::new(), |later, steps| {
            let mut counts = BTreeMap::<usize, u64>::new();
            for step in steps {
                let count = counts.entry(step.state).or_default();
                *count = count.saturating_add(from(&later, step.next));
            }
            counts
        });
        self.starts.iter().fold(0, |total, (state, _)| total.saturating_add(from(&counts, *state)))
    }
}

impl Evaluator<'_> {
    pub(super) fn timeline(&mut self, mdp: &Value, policy: &Value) -> Result<Rc<Timeline>> {
        let key = [address(mdp)?, address(policy)?];
        if let Some((_, known)) = self.timelines.0.get(&key) {
            return Ok(known.clone());
        }
        let model = self.model(mdp)?;
        let names = Keys::distinct(&["time", "state", "action", "reward", "next"].map(Value::label))?;
        let states = model.states.list();
        let mut timeline = Timeline { starts: self.starts(&model)?, steps: vec![], count: 0 };
        let mut reached = Vec::from_iter(timeline.starts.iter().map(|(state, _)| *state));
        let (mut earlier, mut held) = (HashSet::new(), 0);
        for time in 0..model.horizon.unwrap_or(usize::MAX) {
            reached.sort_unstable();
            reached.dedup();
            if model.horizon.is_none() {
                require(time <= states.len() && earlier.insert(reached.clone()), Fault::EndlessEpisode)?;
            }
            let mut steps = vec![];
            for state in reached {
                for step in self.moves(&model, policy, state)? {
                    self.spend_on_entries(names.list().len())?;
                    let (from, to) = (states[state].clone(), states[step.next].clone());
                    let fields = vec![Value::count(time), from, step.action.clone(), step.reward.clone(), to];
                    let fields = Value::table(names.clone(), fields);
                    steps.push(Step { fields, mass: step.chance.mass, state, next: step.next });
                }
            }
            if steps.is_empty() {
                break;
            }
            held += steps.len();
            if held > limits::TIMED_STEPS {
                return too_large(format!(
                    "episodes that may take over {} different steps",
                    limits::TIMED_STEPS
                ));
            }
            reached = steps.iter().map(|step| step.next).collect();
            timeline.steps.push(steps);
        }
        let timeline = Rc::new(Timeline { count: timeline.count_episodes(), ..timeline });
        self.timelines.0.insert(key, ([mdp.clone(), policy.clone()], timeline.clone()));
        Ok(timeline)
    }

    /// `episode(M, pi)` as a table, whose keys a term can see.
    pub(in crate::kernel::eval) fn episode_law(&mut self, term: &Term, env: &Env) -> Result<Value> {
        let law = self.possible_episodes(term, env)?;
        self.support(&law)?.check_signs_are_known().map(|()| law)
    }

    /// The same with each episode that may happen. It is listed only once if it has no variables.
    pub(in crate::kernel::eval) fn possible_episodes(&mut self, term: &Term, env: &Env) -> Result<Value> {
        self.once_if_closed(term, &|this| {
            let [mdp, policy] = [0, 1].map(|index| this.eval(&term.children()[index], env));
            this.episodes(&mdp?, &policy?)
        })
    }

    /// Checks that `episode(M, pi)` is a law, without listing it.
    pub fn check_episodes(&mut self, mdp: &Value, policy: &Value) -> Result<()> {
        self.timeline(mdp, policy).map(drop)
    }

    /// The law of an episode, with only those that may happen.
    fn episodes(&mut self, mdp: &Value, policy: &Value) -> Result<Value> {
        let timeline = self.timeline(mdp, policy)?;
        timeline.check_room(limits::EPISODES)?;
        let (mut episodes, mut masses) = (Keys::default(), Vec::<Value>::new());
        let starts = timeline.starts.iter().rev();
        let mut open = Vec::from_iter(starts.map(|(state, chance)| (vec![], *state, chance.mass.clone())));
        while let Some((taken, state, mass)) = open.pop() {
            self.spend_on_entries(taken.len() + 1)?;
            let leaving = timeline.leaving(taken.len(), state);
            if leaving.is_empty() {
                let position = episodes.insert(&Value::tuple(&taken[..]))?;
                masses.resize(episodes.list().len(), 0.into());
                masses[position] = masses[position].number()?.plus(&mass)?.into();
            }
            for step in leaving.rev().map(|at| &timeline.steps[taken.len()][at]) {
                let longer = [&taken[..], std::slice::from_ref(&step.fields)].concat();
                open.push((longer, step.next, mass.times(&step.mass)?));
            }
        }
        Ok(Value::table(Arc::new(episodes), masses))
    }

    /// The mass and the discounted return of each episode.
    pub fn returns(&mut self, mdp: &Value, policy: &Value) -> Result<Vec<[Value; 2]>> {
        let (episodes, discount) = (self.episodes(mdp, policy)?, field(mdp, "discount")?);
        let pairs = episodes.as_table()?.entries().map(|(steps, mass)| {
            let total = steps.entries().iter().rev().try_fold(0.into(), |later: Value, step| {
                let later = self.binary(Op::Mul, &discount, &later)?;
                self.sum(&[field(step, "reward")?, later])
            });
            Ok([mass.clone(), total?])
        });
        pairs.collect()
    }
}
