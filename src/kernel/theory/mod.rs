//! A checked list of declarations: what the names in a statement mean.

mod declare;
mod scope;
mod setting;
mod uses;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use super::error::{ProofFault, Result, require};
use super::eval::SharedValues;
use super::eval::mdp::solution::Solutions;
use super::statement::{Binder, Declaration, Parameter, Setting, Type};
use super::term::{Head, Name, Term};
pub use uses::{Passing, Places, Uses};

#[derive(Debug, Default)]
pub struct Theory {
    declarations: Vec<Declaration>,
    /// Every name and param of the whole list, even while only a part of it is entered.
    names: HashSet<Name>,
    params: Vec<Name>,
    entries: rustc_hash::FxHashMap<Name, Entry>,
    assumptions: Vec<Term>,
    settings: Mutex<HashMap<Setting, Arc<Theory>>>,
    pub(super) shared: SharedValues,
    pub(super) solutions: Solutions,
}

#[derive(Debug)]
pub struct Entry {
    pub meaning: Meaning,
    /// What a call depends on, apart from its arguments.
    pub uses: Uses,
    unfolded_depth: usize,
}

#[derive(Debug)]
pub enum Meaning {
    Given(Type),
    Param(Option<Term>),
    Definition(Definition),
    Draw(Draw),
}

#[derive(Debug)]
pub struct Definition {
    /// A call of it, without the arguments.
    pub callee: Term,
    pub parameters: Arc<[Parameter]>,
    pub passing: Vec<Passing>,
    pub body: Term,
    pub recursive: bool,
    /// The position of the parameter that drops in each recursive call.
    pub index: usize,
    /// Whether a call costs enough to remember its value.
    pub costly: bool,
}

#[derive(Debug)]
pub struct Draw {
    pub indices: Vec<Binder>,
    pub law: Term,
    pub recursive: bool,
}

impl Entry {
    fn arity(&self) -> usize {
        match &self.meaning {
            Meaning::Definition(definition) => definition.parameters.len(),
            Meaning::Draw(draw) => draw.indices.len(),
            _ => 0,
        }
    }

    fn passing(&self) -> &[Passing] {
        match &self.meaning {
            Meaning::Definition(definition) => &definition.passing,
            _ => &[],
        }
    }
}

impl Theory {
    pub fn declarations(&self) -> &[Declaration] {
        &self.declarations
    }

    pub fn assumptions(&self) -> &[Term] {
        &self.assumptions
    }

    pub fn params(&self) -> &[Name] {
        &self.params
    }

    pub fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries.get(name)
    }

    /// What the term's head means, if it is a call.
    pub fn meaning(&self, term: &Term) -> Option<&Meaning> {
        match term.head() {
            Head::Call(name) => self.entry(name).map(|entry| &entry.meaning),
            _ => None,
        }
    }

    pub fn definition(&self, term: &Term) -> Option<&Definition> {
        match self.meaning(term) {
            Some(Meaning::Definition(definition)) => Some(definition),
            _ => None,
        }
    }

    pub fn draw(&self, term: &Term) -> Option<&Draw> {
        match self.meaning(term) {
            Some(Meaning::Draw(draw)) => Some(draw),
            _ => None,
        }
    }

    pub fn has_given_policy(&self) -> bool {
        self.declarations.iter().any(|declaration| {
            matches!(declaration, Declaration::Given { ranges_over, .. } if matches!(ranges_over.innermost(), Type::Policy(_)))
        })
    }

    pub fn has_chained_draws(&self) -> bool {
        self.entries.values().any(|entry| matches!(&entry.meaning, Meaning::Draw(draw) if draw.recursive))
    }

    /// Whether nothing is left to choose: no given, and no param without a value.
    pub fn is_concrete(&self) -> bool {
        self.entries.values().all(|entry| !entry.uses.unknowns)
    }

    /// Writes the arguments of a call into `term`, which is a part of the called declaration.
    /// No binder of the result has a name that is `taken`.
    pub fn instantiate(&self, call: &Term, term: &Term, taken: &dyn Fn(&str) -> bool) -> Result<Term> {
        let names: Vec<&Name> = match self.meaning(call) {
            Some(Meaning::Definition(definition)) => definition.parameters.iter().map(|p| &p.name).collect(),
            Some(Meaning::Draw(draw)) => draw.indices.iter().map(|index| &index.name).collect(),
            _ => vec![],
        };
        let mut replacements = vec![];
        for (position, (name, argument)) in names.into_iter().zip(call.children()).enumerate() {
            let by_name =
                self.definition(call).is_some_and(|definition| definition.passing[position].by_name);
            require(by_name || !self.would_capture(self.places(name, term), argument), ProofFault::Capture)?;
            replacements.push((name.clone(), argument.clone()));
        }
        Ok(term.substitute(&replacements, &|name| self.is_taken(name) || taken(name)))
    }
}
