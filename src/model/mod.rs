//! Names and sugar: the tree of a `.claim` file becomes kernel declarations and statements.

mod builtins;
mod calls;
mod capture;
mod declarations;
mod expression;
mod generators;
mod goals;
mod gradients;
mod imports;
mod mdp;
mod names;
mod prelude;
mod scope;
mod tables;

use std::cell::Cell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Span};
use crate::kernel::limits::{TERM_TOKENS, tokens};
use crate::kernel::statement::{Declaration, Kind, Setting, Statement};
use crate::kernel::term::{Name, Term};
use crate::kernel::theory::Theory;
use crate::syntax::tree::{Item, Word};
use crate::syntax::{self, MAX_NESTING};
pub use imports::Imports;
pub use prelude::compare_with_prelude;

/// The most nodes in one term. Sugar such as `a < b < c` repeats a part, and can do so repeatedly.
const MAX_SIZE: usize = 10_000_000;

pub const NOTHING_TO_PROVE: &str = "this file has no statement to prove";

/// A file in the kernel's terms.
#[derive(Debug, Default)]
pub struct Model {
    pub title: Option<String>,
    pub entry: Option<String>,
    /// Each mentions only earlier ones. The prelude definitions in use come first.
    pub declarations: Vec<Declaration>,
    /// The values from `--set`, which have not been applied to the declarations.
    pub settings: Vec<(Name, Term)>,
    /// The names declared with `law` or `policy`, in instances too. Their masses are not yet checked.
    pub laws: Vec<(Name, Span)>,
    pub goals: Vec<Goal>,
    /// The statements of used files, which serve only as lemmas.
    pub imported: Vec<Goal>,
    pub imports: Imports,
    pub instances: Vec<Instance>,
    /// By address. Holding the term keeps the address from being used again.
    term_spans: HashMap<usize, (Term, Span)>,
    declaration_spans: HashMap<Name, Span>,
}

#[derive(Clone, Debug)]
pub struct Goal {
    pub kind: Kind,
    pub label: String,
    /// Its parts are the conjuncts; for `find` the one term, and for `compare` the two.
    pub statement: Statement,
    pub by: Vec<String>,
    pub at: Vec<(Name, Term)>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Instance {
    pub name: String,
    pub setting: Setting,
    pub goals: Vec<Goal>,
    /// The whole block.
    pub span: Span,
}

impl Model {
    /// Whether the values of `--set` conflict with an instance. `base` is the theory with those values.
    pub fn rules_out(&self, instance: &Instance, base: &Arc<Theory>) -> bool {
        let differs = |(name, value): &(Name, Term)| {
            self.settings.iter().any(|(set, other)| set == name && other != value)
        };
        !self.settings.is_empty()
            && (instance.setting.bindings.iter().any(differs) || base.under(&instance.setting).is_err())
    }

    /// Where this very node was written. An equal term built elsewhere has no span.
    pub fn span_of(&self, term: &Term) -> Option<Span> {
        self.term_spans.get(&term.address()).map(|(_, span)| *span)
    }

    /// Where the name that the kernel knows as `name` was first declared.
    pub fn span_of_declaration(&self, name: &str) -> Option<Span> {
        self.declaration_spans.get(name).copied()
    }
}

/// Gives the text of the file that `load` or `use` names.
pub type Files<'a> = &'a dyn Fn(&str) -> Result<String, Diagnostic>;

/// Reads a file that names no other. `settings` are the `NAME=VALUE` pairs of `--set`.
pub fn elaborate(source: &str, settings: &[(String, String)]) -> Result<Model, Diagnostic> {
    elaborate_with(source, settings, None)
}

pub fn elaborate_with(source: &str, settings: &[(String, String)], files: Option<Files>) -> Outcome<Model> {
    let read = Cell::new(0);
    let count = |text: &str| {
        read.set(read.get() + tokens(text));
        let limit = format!("more than {TERM_TOKENS} words, numbers and signs, with the files that it names");
        if read.get() > TERM_TOKENS { Err(Diagnostic::new(format!("this file has {limit}"))) } else { Ok(()) }
    };
    count(source)?;
    let counted =
        files.map(|files| move |path: &str| files(path).and_then(|text| count(&text).map(|()| text)));
    let files = counted.as_ref().map(|counted| counted as Files);
    let (items, imports) = imports::read(source, files)?;
    let mut elaborator = Elaborator { files, ..Elaborator::new(source, &items) };
    let texts = imports.texts().chain([source]).chain(settings.iter().map(|(_, value)| &**value));
    elaborator.names.uncalled = prelude::uncalled(&Vec::from_iter(texts));
    elaborator.model.imports = imports;
    elaborator.file(&items).map_err(|error| elaborator.model.imports.place(error))?;
    elaborator.settings(settings)?;
    elaborator.finish()
}

type Outcome<T> = Result<T, Diagnostic>;

#[derive(Default)]
struct Elaborator<'a> {
    source: &'a str,
    files: Option<Files<'a>>,
    model: Model,
    names: names::Names,
    scope: scope::Scope,
    prelude: prelude::Prelude,
    labels: goals::Labels,
    capture: capture::Summaries,
    gradients: gradients::Gradients,
    /// The text being read is not the file, so its spans mean nothing there.
    outside_file: bool,
    /// How many expressions enclose the one being read.
    nesting: usize,
}

impl<'a> Elaborator<'a> {
    fn new(source: &'a str, items: &[Item]) -> Self {
        Elaborator {
            source,
            names: names::Names::new(items),
            labels: goals::Labels::new(items),
            gradients: gradients::Gradients::new(items),
            ..Elaborator::default()
        }
    }

    fn file(&mut self, items: &[Item]) -> Outcome<()> {
        self.announce(items)?;
        items.iter().try_for_each(|item| self.item(item))?;
        // An instance binds all the givens, wherever it stands.
        items.iter().try_for_each(|item| match item {
            Item::Instance(instance) => self.instance(instance),
            _ => Ok(()),
        })
    }

    fn item(&mut self, item: &Item) -> Outcome<()> {
        match item {
            Item::Title(title) => set_once(&mut self.model.title, title, "title"),
            Item::Entry(entry) => set_once(&mut self.model.entry, entry, "entry"),
            Item::Given { names, type_parts, hypotheses } => self.given(names, type_parts, hypotheses),
            Item::Param { entries, hypotheses } => self.param(entries, hypotheses),
            Item::Index { names, range } => self.index(names, range),
            Item::Draw { heads, law } => heads.iter().try_for_each(|head| self.draw(head, law)),
            Item::Define { head, is_law, body } => self.define(head, *is_law, body),
            Item::Mdp(mdp) => self.mdp(mdp),
            Item::Goal(goal) => self.goal(goal),
            Item::Use(_) | Item::Instance(_) | Item::Binding(_) | Item::Notation(_) | Item::Cover(_) => {
                Ok(())
            }
        }
    }

    fn finish(mut self) -> Outcome<Model> {
        if self.model.goals.is_empty() && self.model.instances.iter().all(|one| one.goals.is_empty()) {
            return Err(Diagnostic::new(NOTHING_TO_PROVE)
                .hint("add one, such as `claim name: E[X] = 1/2` or `find name: E[X]`"));
        }
        self.model.declarations.splice(0..0, self.prelude.into_declarations());
        Ok(self.model)
    }

    /// Checks the limits on a term, and gives `span` to each of its nodes that has none.
    fn located(&mut self, term: Term, span: Span) -> Outcome<Term> {
        if term.depth() > MAX_NESTING {
            return Err(syntax::too_deep(span));
        }
        if term.size() > MAX_SIZE {
            return Err(Diagnostic::at(span, format!("written out, this has more than {MAX_SIZE} parts"))
                .hint("give some of its parts names with `let`"));
        }
        if !self.outside_file {
            self.locate(&term, span);
        }
        Ok(term)
    }

    fn locate(&mut self, term: &Term, span: Span) {
        if let Entry::Vacant(slot) = self.model.term_spans.entry(term.address()) {
            slot.insert((term.clone(), span));
            term.children().iter().for_each(|child| self.locate(child, span));
        }
    }

    fn line_of(&self, span: Span) -> String {
        self.model.imports.line(span, self.source)
    }
}

fn set_once(slot: &mut Option<String>, word: &Word, keyword: &str) -> Outcome<()> {
    match slot.replace(word.text.to_string()) {
        Some(_) => Err(Diagnostic::at(word.span, format!("a file has only one `{keyword}`"))),
        None => Ok(()),
    }
}
