//! Looking for a setting at which a part fails, and then for a simpler one.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::example_at;
use super::settings::Settings;
use crate::kernel::chain::Chain;
use crate::kernel::error::{Error, Fault, Result};
use crate::kernel::example::Refutation;
use crate::kernel::statement::{Setting, Statement};
use crate::kernel::term::Term;
use crate::kernel::theory::Theory;
use crate::prover::workshop::Workshop;

/// The lists of choices that are tried before the costlier ways to a proof.
pub const FIRST_ROUNDS: usize = 12;
/// Settings that may turn out too large before the search stops.
const OVERSIZED: usize = 3;
/// Once this many settings have passed, none is tried in which a group to evaluate is above this size.
const SMALL_INSTANCES: usize = 3;
const SMALL_GROUP: i64 = 8;
/// Where the laws are written out, so many more are tried with groups of up to this size.
const LARGER_INSTANCES: usize = 12;
const LARGER_GROUP: i64 = 64;
/// The most draws outside `E`, whose outcomes are visited one by one.
const SMALL_FREE_GROUP: i64 = 3;

fn has_groups_within(concrete: &Arc<Theory>, part: &Term, most: i64) -> bool {
    let shop = Workshop::new(concrete);
    let is_within =
        |body: &Term, most: i64| shop.draws.longest_group(body).is_some_and(|longest| longest <= most);
    is_within(part, SMALL_FREE_GROUP) && shop.averaged_in(part).iter().all(|body| is_within(body, most))
}

/// Why no counterexample was found.
#[derive(Default)]
pub struct Unrefuted {
    /// The settings at which the part holds.
    pub passed: Vec<Setting>,
    /// The first failure to evaluate it.
    pub error: Option<Error>,
}

/// A refutation, or none if the part holds at that setting.
type Trial = Result<Option<Arc<Refutation>>>;

pub struct Search<'a, 't> {
    shop: &'a Workshop<'t>,
    statement: &'a Statement,
    part: usize,
    /// The part in a form that is quicker to evaluate.
    chain: Option<&'a Chain<'t>>,
    /// A longer search meets the settings of a shorter one again.
    trials: RefCell<HashMap<Setting, Trial>>,
}

impl<'a, 't> Search<'a, 't> {
    pub fn new(
        shop: &'a Workshop<'t>,
        statement: &'a Statement,
        part: usize,
        chain: Option<&'a Chain<'t>>,
    ) -> Self {
        Search { shop, statement, part, chain, trials: RefCell::default() }
    }

    /// What is evaluated at each setting.
    fn term(&self) -> &'a Term {
        self.chain.map_or(&self.statement.parts[self.part], Chain::term)
    }

    pub fn counterexample(&self, rounds: usize) -> std::result::Result<Arc<Refutation>, Unrefuted> {
        let (settings, term) = (Settings::new(self.shop.theory, self.statement, 1), self.term());
        let (mut seen, mut unrefuted, mut oversized) = (HashSet::new(), Unrefuted::default(), 0);
        let affords_larger = rounds > FIRST_ROUNDS && !self.shop.theory.uses(term).abstractions;
        let mut larger_left = if affords_larger { LARGER_INSTANCES } else { 0 };
        let made = settings
            .choice_lists()
            .take(rounds)
            .filter_map(|choices| Some((settings.make(&choices)?, choices)));
        let written = self.shop.instances.iter().map(|setting| (setting.clone(), vec![]));
        for (setting, choices) in made.chain(written).filter(|(setting, _)| seen.insert(setting.clone())) {
            let Ok(concrete) = self.shop.theory.under(&setting) else { continue };
            if unrefuted.passed.len() >= SMALL_INSTANCES && !has_groups_within(&concrete, term, SMALL_GROUP) {
                if larger_left == 0 || !has_groups_within(&concrete, term, LARGER_GROUP) {
                    continue;
                }
                larger_left -= 1;
            }
            match self.refute_at(setting.clone()) {
                Ok(Some(found)) => return Ok(self.plain(self.shrunk(&settings, choices, found))),
                Ok(None) => unrefuted.passed.push(setting),
                Err(error) => {
                    oversized +=
                        usize::from(matches!(error.fault(), Fault::TooLarge(_) | Fault::TooManyOutcomes(_)));
                    unrefuted.error.get_or_insert(error);
                }
            }
            if oversized == OVERSIZED {
                break;
            }
        }
        Err(unrefuted)
    }

    fn refute_at(&self, setting: Setting) -> Trial {
        let refutation =
            |example| Refutation::new(self.shop.theory, self.statement, self.part, self.chain, example);
        let trial = |setting: &Setting| {
            example_at(self.shop, self.statement, Some(self.term()), setting.clone())?
                .map(refutation)
                .transpose()
        };
        self.trials.borrow_mut().entry(setting).or_insert_with_key(trial).clone()
    }

    /// Lowers each choice as far as the part still fails.
    fn shrunk(
        &self,
        settings: &Settings,
        mut choices: Vec<usize>,
        mut best: Arc<Refutation>,
    ) -> Arc<Refutation> {
        for slot in (0..choices.len()).chain(0..choices.len()) {
            let own = choices[slot];
            let lower = (0..own).find(|&lower| {
                choices[slot] = lower;
                let Some(setting) = settings.make(&choices) else { return false };
                setting == best.example().setting
                    || self.refute_at(setting).ok().flatten().map(|found| best = found).is_some()
            });
            choices[slot] = lower.unwrap_or(own);
        }
        (0..best.example().setting.bindings.len()).fold(best, |best, at| self.with_smaller_whole(at, best))
    }

    /// Lowers one large whole number, by halving the gap to a value at which the part does not fail.
    fn with_smaller_whole(&self, at: usize, mut best: Arc<Refutation>) -> Arc<Refutation> {
        let whole = |found: &Refutation| found.example().setting.bindings[at].1.as_number()?.to_i64();
        let mut passes = SMALL_GROUP;
        while let Some(fails) = whole(&best).filter(|fails| *fails > passes + 1) {
            let (middle, mut setting) = (passes.midpoint(fails), best.example().setting.clone());
            setting.bindings[at].1 = Term::number(middle);
            match self.refute_at(setting) {
                Ok(Some(found)) => best = found,
                _ => passes = middle,
            }
        }
        best
    }

    /// The same refutation by evaluation alone, if the groups are small enough for that.
    fn plain(&self, found: Arc<Refutation>) -> Arc<Refutation> {
        let concrete = self.shop.theory.under(&found.example().setting);
        let is_small = concrete.is_ok_and(|concrete| {
            has_groups_within(&concrete, &self.statement.parts[self.part], SMALL_GROUP)
        });
        let again = || {
            Refutation::new(self.shop.theory, self.statement, self.part, None, found.example().clone()).ok()
        };
        (is_small && self.chain.is_some()).then(again).flatten().unwrap_or(found)
    }
}
