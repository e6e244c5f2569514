//! What a term depends on, seen through definitions.

use super::{Entry, Meaning, Theory};
use crate::kernel::term::{Head, Name, Op, Term};

/// Every flag errs toward true.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Uses {
    /// A draw that no `E` within the term binds.
    pub draws: bool,
    /// A param or a given policy, with the draws held fixed.
    pub params: bool,
    /// An unbound draw whose law depends on a param.
    pub moving_laws: bool,
    /// A given, or a param without a value.
    pub unknowns: bool,
    /// A given that the evaluator cannot hold as a symbol.
    pub abstractions: bool,
    pub gradients: bool,
    pub expectations: bool,
    pub episodes: bool,
    /// A fold over a range, whose length is not bounded by the size of any table.
    pub ranges: bool,
}

impl Uses {
    pub(super) fn union(self, other: Uses) -> Uses {
        Uses {
            draws: self.draws | other.draws,
            params: self.params | other.params,
            moving_laws: self.moving_laws | other.moving_laws,
            unknowns: self.unknowns | other.unknowns,
            abstractions: self.abstractions | other.abstractions,
            gradients: self.gradients | other.gradients,
            expectations: self.expectations | other.expectations,
            episodes: self.episodes | other.episodes,
            ranges: self.ranges | other.ranges,
        }
    }

    fn averaged(self) -> Uses {
        Uses {
            draws: false,
            moving_laws: false,
            params: self.params | self.moving_laws,
            expectations: true,
            ..self
        }
    }

    /// The same in every outcome and wherever the params move, so safe beneath `E` and `grad`.
    pub fn is_constant(self) -> bool {
        !self.draws && !self.params
    }
}

/// The places in which a variable occurs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Places {
    pub outside_e: bool,
    pub beneath_e: bool,
    pub beneath_grad: bool,
}

/// How a definition receives one argument.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Passing {
    pub places: Places,
    /// The argument is written into the body, so `E` and `grad` reach it. Otherwise it is evaluated first.
    pub by_name: bool,
}

impl Passing {
    /// The places in which the argument is evaluated.
    fn reach(self) -> Places {
        if self.by_name { self.places } else { Places { outside_e: true, ..Places::default() } }
    }
}

impl Theory {
    pub fn uses(&self, term: &Term) -> Uses {
        let (own, passing) = match term.head() {
            _ if term.is_numeric() => return Uses::default(),
            Head::Call(name) => {
                self.entry(name).map_or_else(Default::default, |entry| (entry.uses, entry.passing()))
            }
            Head::Op(Op::Grad) => (Uses { gradients: true, ..Uses::default() }, &[][..]),
            Head::Op(Op::Episode) => (Uses { episodes: true, ..Uses::default() }, &[][..]),
            Head::Fold(..) => {
                let ranges = self.reveal(&term.children()[0]).as_op(Op::Range).is_some();
                (Uses { ranges, ..Uses::default() }, &[][..])
            }
            _ => Default::default(),
        };
        let mut total = own;
        for (index, child) in term.children().iter().enumerate() {
            let (inner, reach) = (self.uses(child), passing.get(index).copied().unwrap_or_default().reach());
            if reach.outside_e {
                total = total.union(inner);
            }
            if reach.beneath_e {
                total = total.union(inner.averaged());
            }
        }
        if matches!(term.head(), Head::Op(op) if op.binds_draws()) { total.averaged() } else { total }
    }

    pub fn places(&self, variable: &Name, term: &Term) -> Places {
        let passing = match term.head() {
            Head::Var(name) => return Places { outside_e: name == variable, ..Places::default() },
            Head::Call(name) => self.entry(name).map_or(&[][..], Entry::passing),
            _ => &[],
        };
        let mut total = Places::default();
        for (index, child) in term.children().iter().enumerate() {
            let inner = self.places(variable, child);
            let reach = match term.head() {
                _ if inner == Places::default() => continue,
                Head::Op(op) if op.binds_draws() => Places { beneath_e: true, ..Places::default() },
                Head::Op(Op::Grad) => Places { outside_e: true, beneath_e: false, beneath_grad: true },
                _ => passing.get(index).copied().unwrap_or_default().reach(),
            };
            total.outside_e |= inner.outside_e && reach.outside_e;
            total.beneath_e |= inner.beneath_e || reach.beneath_e;
            total.beneath_grad |= inner.beneath_grad || reach.beneath_grad;
        }
        total
    }

    /// Whether writing `value` in these places would let an `E` or a `grad` reach into it.
    pub fn would_capture(&self, places: Places, value: &Term) -> bool {
        let uses = self.uses(value);
        places.beneath_e && uses.draws || places.beneath_grad && uses.params
    }

    /// The term, with a call of a definition without parameters replaced by its body.
    pub fn reveal<'a>(&'a self, term: &'a Term) -> &'a Term {
        match self.meaning(term) {
            Some(Meaning::Definition(definition)) if definition.parameters.is_empty() => {
                self.reveal(&definition.body)
            }
            _ => term,
        }
    }
}
