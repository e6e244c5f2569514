//! Finite MDPs: the checked model, and the moves that it allows.

mod choices;
mod elimination;
mod episodes;
pub mod equations;
mod over_time;
mod quantities;
pub mod solution;
mod solve;
pub mod stored;

use std::sync::Arc;

use super::Evaluator;
use crate::kernel::dual::Dual;
use crate::kernel::error::{Error, Fault, Result, brief};
use crate::kernel::number::Signs;
use crate::kernel::value::{Keys, Table, Value};
pub(super) use episodes::Timelines;
pub(super) use quantities::Answered;

/// The fields of an MDP. Any table may pose as one, so each is checked where it is read.
struct Model {
    discount: Dual,
    horizon: Option<usize>,
    start: Value,
    states: Arc<Keys>,
    terminal: Arc<Keys>,
    rows: Arc<Table>,
}

/// The probability of something that may happen.
#[derive(Clone)]
struct Chance {
    mass: Dual,
    /// False if the mass may be 0.
    is_positive: bool,
}

/// The masses of a row, which are often those of the next, and the positions of those that may happen.
#[derive(Default)]
pub(super) struct CheckedRow {
    masses: Vec<Value>,
    possible: Vec<(usize, Chance)>,
}

/// One way to leave a state.
struct Move<'m> {
    chance: Chance,
    action: &'m Value,
    reward: &'m Value,
    /// A position among the states.
    next: usize,
}

fn field(mdp: &Value, name: &str) -> Result<Value> {
    mdp.lookup(&Value::label(name)).map_err(|_| mdp.mistyped("an mdp"))
}

fn address(table: &Value) -> Result<usize> {
    Ok(Arc::as_ptr(table.as_table()?).addr())
}

fn faulty(what: String) -> Error {
    Fault::NotAnMdp(what).into()
}

fn text(value: &Value) -> String {
    brief(&value.to_term())
}

fn position(states: &Keys, state: &Value) -> Result<usize> {
    let missing = || faulty(format!("the state {} has no rows and is not terminal", text(state)));
    states.position(state)?.ok_or_else(missing)
}

impl Model {
    fn name(&self, state: usize) -> String {
        text(&self.states.list()[state])
    }

    fn is_terminal(&self, state: usize) -> bool {
        matches!(self.terminal.position(&self.states.list()[state]), Ok(Some(_)))
    }

    /// The branches of each action of a state that is not terminal.
    fn actions(&self, state: usize) -> Result<&Arc<Table>> {
        let state = &self.states.list()[state];
        let rows = self.rows.get(state)?.filter(|rows| !rows.entries().is_empty());
        rows.ok_or_else(|| faulty(format!("the state {} has no rows", text(state))))?.as_table()
    }
}

impl Evaluator<'_> {
    /// Checks the parts of an MDP and gathers its rows by state and action.
    pub(super) fn mdp(&mut self, parts: &[Value]) -> Result<Value> {
        let parts = Value::tuple(parts);
        let [discount, start, terminal, horizon, rows] = parts.unpack()?;
        let start = match start {
            Value::Table(_) => start.clone(),
            state => Value::tabulate([(state.clone(), 1.into())])?,
        };
        let (mut sources, mut actions) = (Keys::default(), vec![]);
        for row in rows.members()? {
            let [state, action, branches] = row.unpack()?;
            let position = sources.insert(state)?;
            actions.resize(sources.list().len(), vec![]);
            actions[position].push((action.clone(), branches.clone()));
        }
        let actions = actions.into_iter().zip(sources.list()).map(|(rows, state)| {
            Value::tabulate(rows).map_err(|error| match error.fault() {
                Fault::Mistyped { found, .. } => {
                    faulty(format!("the state {} has the action {found}", text(state)))
                }
                _ => error,
            })
        });
        let actions = actions.collect::<Result<_>>()?;
        let states = Value::Set(Keys::distinct(&[sources.list(), terminal.members()?].concat())?);
        let terminal = Value::Set(Keys::distinct(terminal.members()?)?);
        let rows = Value::table(Arc::new(sources), actions);
        let names = ["discount", "start", "terminal", "horizon", "states", "rows"].map(Value::label);
        let fields = [discount.clone(), start, terminal, horizon.clone(), states, rows];
        let mdp = Value::tabulate(names.into_iter().zip(fields))?;
        let model = self.model(&mdp)?;
        self.starts(&model)?;
        for state in (0..model.states.list().len()).filter(|&state| !model.is_terminal(state)) {
            for row in model.actions(state)?.entries() {
                self.branches(&model, state, row, &mut drop)?;
            }
        }
        Ok(mdp)
    }

    fn model(&mut self, mdp: &Value) -> Result<Model> {
        let discount = field(mdp, "discount")?.number()?.clone();
        for margin in [discount.clone(), Dual::from(1).minus(&discount)?] {
            if !self.has_sign(&margin, Signs::NONNEGATIVE)? {
                return Err(Value::from(discount).mistyped("a discount from 0 to 1"));
            }
        }
        let horizon = match field(mdp, "horizon")? {
            Value::Truth(false) => None,
            steps => {
                let count = usize::try_from(self.whole(steps.number()?)?);
                Some(count.map_err(|_| steps.mistyped("a horizon of 0 or more steps"))?)
            }
        };
        let (Value::Set(states), Value::Set(terminal)) = (field(mdp, "states")?, field(mdp, "terminal")?)
        else {
            return Err(mdp.mistyped("an mdp"));
        };
        let (start, rows) = (field(mdp, "start")?, field(mdp, "rows")?.as_table()?.clone());
        Ok(Model { discount, horizon, start, states, terminal, rows })
    }

    /// Checks that the masses are a law, and keeps the outcomes that may happen. `row` says whose they are.
    fn possible<'v>(
        &mut self,
        masses: &'v [Value],
        row: &dyn Fn() -> String,
    ) -> Result<impl Iterator<Item = (usize, Chance)> + use<'v>> {
        self.spend_on_entries(masses.len())?;
        let signs = self.check_masses(masses).map_err(|error| match error.fault() {
            Fault::NotALaw(what) => Fault::NotALaw(format!("{what}, in {}", row())).into(),
            _ => error,
        })?;
        Ok(masses.iter().zip(signs).enumerate().filter_map(|(at, (mass, signs))| {
            let chance =
                Chance { mass: mass.number().ok()?.clone(), is_positive: signs.within(Signs::POSITIVE) };
            (!signs.within(Signs::ZERO)).then_some((at, chance))
        }))
    }

    fn starts(&mut self, model: &Model) -> Result<Vec<(usize, Chance)>> {
        let law = model.start.as_table()?;
        let starts = self.possible(&law.values, &|| "the start law".into())?;
        starts.map(|(at, chance)| Ok((position(&model.states, &law.keys.list()[at])?, chance))).collect()
    }

    /// Visits the moves of one action, in a state that is not terminal.
    fn branches<'m>(
        &mut self,
        model: &Model,
        state: usize,
        (action, branches): (&'m Value, &'m Value),
        visit: &mut impl FnMut(Move<'m>),
    ) -> Result<()> {
        let (branches, row) =
            (branches.members()?, || format!("the row {}, {}", model.name(state), text(action)));
        let is_same =
            |(branch, mass): (&Value, &Value)| branch.unpack::<3>().is_ok_and(|[own, ..]| own == mass);
        let last = &self.last_row.masses;
        if branches.is_empty() || branches.len() != last.len() || !branches.iter().zip(last).all(is_same) {
            let masses = branches
                .iter()
                .map(|branch| Ok(branch.unpack::<3>()?[0].clone()))
                .collect::<Result<Vec<_>>>()?;
            let possible = self.possible(&masses, &row)?.collect();
            self.last_row = CheckedRow { masses, possible };
        }
        self.spend_on_entries(branches.len())?;
        for (at, chance) in self.last_row.possible.iter().cloned() {
            let [_, next, reward] = branches[at].unpack()?;
            visit(Move { chance, action, reward, next: position(&model.states, next)? });
        }
        Ok(())
    }

    /// The moves under a policy. There are none from a terminal state.
    fn moves<'m>(&mut self, model: &'m Model, policy: &'m Value, state: usize) -> Result<Vec<Move<'m>>> {
        if model.is_terminal(state) {
            return Ok(vec![]);
        }
        let missing = || faulty(format!("the policy has no entry for the state {}", model.name(state)));
        let law = policy.as_table()?.get(&model.states.list()[state])?.ok_or_else(missing)?;
        let law = law.as_table().map_err(|_| law.mistyped("a law of actions in each state"))?;
        let taken = self.possible(&law.values, &|| format!("the policy at {}", model.name(state)))?;
        let (actions, mut moves) = (model.actions(state)?, Vec::with_capacity(16));
        for (at, taken) in taken {
            let (action, first) = (&law.keys.list()[at], moves.len());
            let missing =
                || faulty(format!("the state {} has no action {}", model.name(state), text(action)));
            let branches = actions.get(action)?.ok_or_else(missing)?;
            self.branches(model, state, (action, branches), &mut |step| moves.push(step))?;
            for Move { chance, .. } in &mut moves[first..] {
                chance.mass = chance.mass.times(&taken.mass)?;
                chance.is_positive &= taken.is_positive;
            }
        }
        Ok(moves)
    }
}
