//! Counting the steps and the depth of an evaluation.

use std::sync::Arc;

use super::Evaluator;
use crate::kernel::error::{Result, too_large};
use crate::kernel::limits;
use crate::kernel::term::{Fold, Head, MAX_DEPTH, Op, Term};
use crate::kernel::value::{Value, check_length};

/// The steps that an entry of a tuple, set or table costs.
const ENTRY_STEPS: u64 = 16;

#[cold]
fn past_limit<T>(before: &str, limit: u64, after: &str) -> Result<T> {
    too_large(format!("{before} {limit} {after}"))
}

/// Whether each evaluation of the term makes and charges for its value anew. Such terms add
/// little depth to the values within them.
fn is_built(term: &Term) -> bool {
    let is_list = match term.head() {
        Head::Op(Op::Concat) => term.children().iter().all(is_built),
        head => matches!(head, Head::Op(Op::Tuple) | Head::Fold(Fold::List, _)),
    };
    is_list && term.has_variables() && term.depth() <= MAX_DEPTH / 8
}

impl Evaluator<'_> {
    pub(super) fn spend(&mut self, steps: u64) -> Result<()> {
        self.spent = self.spent.saturating_add(steps);
        if self.spent.saturating_add(self.borrowed) > limits::FUEL {
            return past_limit("more than", limits::FUEL, "steps of evaluation");
        }
        Ok(())
    }

    pub(super) fn spend_on_entries(&mut self, count: usize) -> Result<()> {
        check_length(count)?;
        self.spend(ENTRY_STEPS * count as u64)
    }

    /// Charges for finding a term among those remembered, which may read even the branches not taken.
    pub(super) fn spend_on_search(&mut self, term: &Term) -> Result<()> {
        self.spend(term.size() as u64 / 4)
    }

    pub(super) fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.deepest = self.deepest.max(self.depth);
        if self.depth >= limits::EVALUATION_DEPTH {
            return past_limit("an evaluation nested more than", limits::EVALUATION_DEPTH as u64, "deep");
        }
        self.spend(1)?;
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    /// The tuple of these values of these terms. A part that was just built has been charged for.
    pub(super) fn tuple<'a>(
        &mut self,
        values: Arc<[Value]>,
        terms: impl IntoIterator<Item = &'a Term>,
    ) -> Result<Value> {
        self.spend_on_entries(values.len())?;
        for (value, term) in values.iter().zip(terms) {
            if !value.entries().is_empty() && !is_built(term) {
                self.spend_at_depth(value, 1)?;
            }
        }
        Ok(Value::tuple(values))
    }

    /// Charges for every entry as if none were shared, which bounds all later walks over the value.
    pub(super) fn spend_on_nesting(&mut self, value: &Value) -> Result<()> {
        self.spend_at_depth(value, 0)
    }

    fn spend_at_depth(&mut self, value: &Value, depth: usize) -> Result<()> {
        /// Stops at `limits::FUEL`. Tells whether the value is shallow enough.
        fn add_up(value: &Value, depth: usize, steps: &mut u64) -> bool {
            let keys = if let Value::Table(table) = value { table.keys.list() } else { &[] };
            *steps += ENTRY_STEPS * value.entries().len() as u64;
            let mut is_shallow = |inner: &Value| {
                inner.entries().is_empty() || *steps > limits::FUEL || add_up(inner, depth + 1, steps)
            };
            depth <= MAX_DEPTH / 4
                && value.entries().iter().all(&mut is_shallow)
                && keys.iter().all(is_shallow)
        }
        check_length(value.entries().len())?;
        let mut steps = 0;
        if add_up(value, depth, &mut steps) { self.spend(steps) } else { too_large("a deeply nested value") }
    }
}
