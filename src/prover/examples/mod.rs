//! The search for examples and counterexamples: simple values first, in the same order on every run.

mod maker;
mod places;
mod search;
mod settings;

use std::collections::HashSet;

use super::workshop::Workshop;
use crate::kernel::error::Result;
use crate::kernel::example::Example;
use crate::kernel::statement::{Setting, Statement};
use crate::kernel::term::{Head, Name, Term};
use crate::kernel::theory::Theory;
use places::Places;
pub use search::{FIRST_ROUNDS, Search, Unrefuted};
use settings::Settings;

/// Lists of choices that are tried for one statement.
pub const ROUNDS: usize = 240;

/// SplitMix64.
struct Dice(u64);

impl Dice {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % count as u64) as usize
    }
}

/// The declared names that a statement mentions, at any remove.
pub fn needed_names(theory: &Theory, statement: &Statement) -> HashSet<Name> {
    let domains = statement.variables.iter().map(|variable| &variable.domain);
    let mut pending = Vec::from_iter(domains.chain(&statement.hypotheses).chain(&statement.parts));
    let mut names = HashSet::new();
    for declaration in theory.declarations().iter().rev() {
        for term in pending.drain(..) {
            term.for_each(&mut |part| {
                if let Head::Call(name) = part.head() {
                    names.insert(name.clone());
                }
            });
        }
        if declaration.name().is_some_and(|name| names.contains(name)) {
            pending = declaration.terms();
        }
    }
    names
}

fn example_at(
    shop: &Workshop,
    statement: &Statement,
    part: Option<&Term>,
    setting: Setting,
) -> Result<Option<Example>> {
    let concrete = shop.theory.under(&setting)?;
    let place = Places::new(&concrete, statement, part).find()?;
    Ok(place.map(|(variables, outcome)| Example { setting, variables, outcome }))
}

/// An example at which the hypotheses hold: a written instance if one will do.
pub fn witness(shop: &Workshop, statement: &Statement) -> Option<Example> {
    let settings = Settings::new(shop.theory, statement, 2);
    let made = settings.choice_lists().filter_map(|choices| settings.make(&choices));
    shop.instances.iter().cloned().chain(made).find_map(|setting| {
        let example = example_at(shop, statement, None, setting).ok()??;
        example.check(shop.theory, statement).is_ok().then_some(example)
    })
}
