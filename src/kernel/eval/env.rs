//! The values of variables.

use std::rc::Rc;
use std::sync::Arc;

use crate::kernel::error::{Result, ScopeFault};
use crate::kernel::statement::Parameter;
use crate::kernel::term::{Name, Term};
use crate::kernel::value::Value;

/// Innermost first.
#[derive(Clone, Default)]
pub struct Env(Option<Rc<Frame>>);

enum Frame {
    Variable(Name, Slot, Env),
    /// The first parameters of a definition, whose body sees nothing else.
    Arguments(Arc<[Parameter]>, Vec<Slot>),
}

#[derive(Clone)]
pub(super) enum Slot {
    Value(Value),
    /// An argument that is evaluated wherever it is used.
    Written(Term, Env),
}

/// Names are short, so this is quicker than a call of `memcmp`.
fn is_same(a: &str, b: &str) -> bool {
    a.len() == b.len() && a.bytes().zip(b.bytes()).all(|(a, b)| a == b)
}

impl Env {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn with(&self, name: &Name, value: Value) -> Env {
        self.with_slot(name, Slot::Value(value))
    }

    pub(super) fn with_slot(&self, name: &Name, slot: Slot) -> Env {
        Env(Some(Rc::new(Frame::Variable(name.clone(), slot, self.clone()))))
    }

    pub(super) fn of_arguments(parameters: &Arc<[Parameter]>, slots: Vec<Slot>) -> Env {
        Env((!slots.is_empty()).then(|| Rc::new(Frame::Arguments(parameters.clone(), slots))))
    }

    /// The values of the term's variables, unless one stands for a term.
    pub(super) fn values_in(&self, term: &Term) -> Option<Vec<Value>> {
        let value = |name: Name| {
            if let Ok(Slot::Value(value)) = self.slot(&name) { Some(value.clone()) } else { None }
        };
        term.free_variables().into_iter().map(value).collect()
    }

    /// The term, with the arguments that have no variables written in.
    pub(super) fn written_into(&self, term: &Term) -> Term {
        let written = term.free_variables().into_iter().filter_map(|name| match self.slot(&name) {
            Ok(Slot::Written(argument, _)) => Some((name, argument.clone())),
            _ => None,
        });
        let closed = Vec::from_iter(written.filter(|(_, argument)| argument.free_variables().is_empty()));
        if closed.is_empty() { term.clone() } else { term.substitute(&closed, &|_| false) }
    }

    pub(super) fn slot(&self, name: &Name) -> Result<&Slot> {
        let mut env = self;
        let found = loop {
            match env.0.as_deref() {
                Some(Frame::Variable(own, slot, _)) if is_same(own, name) => break Some(slot),
                Some(Frame::Variable(.., outer)) => env = outer,
                Some(Frame::Arguments(parameters, slots)) => {
                    break parameters
                        .iter()
                        .position(|own| is_same(&own.name, name))
                        .and_then(|at| slots.get(at));
                }
                None => break None,
            }
        };
        found.ok_or_else(|| ScopeFault::Unknown(name.clone()).into())
    }
}
