//! Checking that a table of masses is a law.

use std::rc::Rc;
use std::sync::Arc;

use super::Evaluator;
use crate::kernel::error::{Fault, Result, ScopeFault, brief, unshown};
use crate::kernel::number::Signs;
use crate::kernel::term::{Name, Op};
use crate::kernel::theory::Meaning;
use crate::kernel::value::{Table, Value};

/// A checked law.
pub(super) struct Support {
    /// Kept so that its address, by which it is found, is not reused.
    pub(super) table: Arc<Table>,
    /// The signs that each mass may have.
    pub(super) signs: Vec<Signs>,
}

impl Support {
    pub(super) fn check_signs_are_known(&self) -> Result<()> {
        if self.signs.contains(&Signs::NONNEGATIVE) {
            return unshown("which episodes may happen, as a mass may be 0");
        }
        Ok(())
    }
}

impl Evaluator<'_> {
    /// The law of one draw, given the draws made so far.
    pub(super) fn law_of(&mut self, name: &Name, indices: &[Value]) -> Result<Rc<Support>> {
        let Some(Meaning::Draw(draw)) = self.theory.entry(name).map(|entry| &entry.meaning) else {
            return Err(ScopeFault::Unknown(name.clone()).into());
        };
        let env = self.index_env(draw, indices)?;
        let revealed = self.theory.reveal(&draw.law);
        let law = match revealed.as_op(Op::Episode) {
            Some(_) => self.possible_episodes(revealed, &env)?,
            None => self.eval(&draw.law, &env)?,
        };
        self.support(&law).map_err(|error| error.at(&draw.law))
    }

    /// An episode of mass 0 is left out of its law, so with a mass that may be 0 the keys are not known.
    pub(super) fn check_outcomes_are_fixed(&self, name: &Name, law: &Support) -> Result<()> {
        let is_of_episodes = self.theory.entry(name).is_some_and(|entry| entry.uses.episodes);
        if is_of_episodes { law.check_signs_are_known() } else { Ok(()) }
    }

    pub fn check_law(&mut self, law: &Value) -> Result<()> {
        self.support(law).map(drop)
    }

    pub(super) fn support(&mut self, law: &Value) -> Result<Rc<Support>> {
        let Value::Table(table) = law else { return Err(law.mistyped("a table of masses")) };
        let address = Arc::as_ptr(table).addr();
        if let Some(support) = self.checked_laws.get(&address) {
            return Ok(support.clone());
        }
        let support = Rc::new(Support { table: table.clone(), signs: self.check_masses(&table.values)? });
        if self.checked_laws.len() < 1 << 12 {
            self.checked_laws.insert(address, support.clone());
        }
        Ok(support)
    }

    /// Checks that the masses are nonnegative and sum to 1, here and as the params move.
    pub(super) fn check_masses(&mut self, masses: &[Value]) -> Result<Vec<Signs>> {
        let not_a_law = |what: String| Err(Fault::NotALaw(what).into());
        let mut signs = vec![];
        for mass in masses {
            let text = || brief(&mass.to_term());
            signs.push(match self.signs(mass.number()?)? {
                own if own.within(Signs::NONNEGATIVE) => own,
                Signs::NEGATIVE => return not_a_law(format!("the mass {} is negative", text())),
                _ => return unshown(format!("that the mass {} is nonnegative", text())),
            });
        }
        let total = self.sum(masses)?;
        let excess = total.number()?.minus(&1.into())?;
        match self.facts.signs(excess.value()) {
            own if own.within(Signs::ZERO) && excess.is_flat() => Ok(signs),
            own if own.within(Signs::ZERO) => {
                not_a_law("the masses do not sum to 1 as the params move".into())
            }
            _ => not_a_law(format!("the masses sum to {}, not 1", brief(&total.to_term()))),
        }
    }
}
