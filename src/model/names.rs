//! Declared names and labels, and what the kernel calls them.

use std::collections::{HashMap, HashSet};

use super::{Elaborator, Outcome, builtins, prelude};
use crate::diagnostic::{Diagnostic, Span};
use crate::kernel::statement::{Binder, Parameter};
use crate::kernel::term::{Head, Name, Op, Term, is_keyword, is_reserved};
use crate::syntax::tree::{Item, Word};

pub const UNKNOWN_NAME: &str = "unknown name";

/// Words from other languages, and what to write for each.
const HABITS: &[(&[&str], &str)] = &[
    (&["range"], "write `1..n`, which includes both ends"),
    (&["len", "length"], "write `size(t)`"),
    (&["ln"], "write `log`, which is the natural logarithm"),
    (&["log2", "log10"], "write `log(x) / log(2)` for another base"),
    (&["e"], "write `exp(1)` for Euler's number"),
    (&["P", "Prob", "prob"], "write `Pr[event]` for a probability"),
    (&["pow"], "write `x^y`"),
    (
        &["std", "stdev"],
        "write `sqrt(Var[x])`; for a group's own, `sqrt(sum((R[j] - mean(R))^2 for j) / (G - 1))`",
    ),
    (&["ddof"], "arguments have no names: write `grpo(R, i, 1, 1e-4)`"),
    (&["median"], "write `sorted(R)[k]` for the entry of rank k, from 0"),
    (&["sign", "sgn"], "write `if x > 0 then 1 else if x < 0 then -1 else 0`"),
    (&["indicator", "ind"], "write `if condition then 1 else 0`"),
    (&["comb", "binom"], "write `choose(n, k)`"),
    (&["factorial"], "write `prod(k for k in 1..n)`"),
    (&["clamp"], "write `clip(x, low, high)`"),
    (&["sg", "stopgrad", "stop_grad", "stop_gradient"], "write `detach(x)`"),
    (&["np", "numpy", "math", "torch"], "functions need no prefix: write `log(x)` or `sqrt(x)`"),
    (&["float", "double", "rational", "number"], "the type of a number is `real`"),
    (&["integer", "nat", "natural"], "the type of a whole number is `int`"),
    (&["bool"], "write the set `{true, false}`"),
];

/// What a declared name stands for.
#[derive(Clone)]
pub enum Symbol {
    /// `order` counts the indices declared before it. Its range may mention those, as variables.
    Index {
        order: usize,
        binder: Binder,
    },
    Declared(Declared),
}

#[derive(Clone)]
pub struct Declared {
    pub name: Name,
    pub role: Role,
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// `keys` is how many keys in a row its type takes.
    Given {
        keys: usize,
    },
    Param,
    Definition,
    Draw,
}

/// What is plain from the way that a term is written. It serves errors and sugar; it is no type.
#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Number,
    Set,
    Unknown,
}

#[derive(Default)]
pub struct Names {
    /// The kernel's name for each name in the file, instances included, except indices.
    in_kernel: HashMap<Name, Name>,
    taken: HashSet<Name>,
    /// Where each name of the file and of the current instance is declared, sooner or later.
    pub announced: HashMap<Name, Span>,
    /// How many parameters each definition of the file has, even before it is declared.
    pub arities: HashMap<Name, usize>,
    /// The names declared so far.
    pub symbols: HashMap<Name, Symbol>,
    /// The indices in order, each with the name of its variable.
    pub indices: Vec<(Name, Name)>,
    /// The labels met so far: as the kernel spells them, and as the file does.
    labels: HashMap<Name, Name>,
    /// By kernel name, for names without parameters.
    pub sorts: HashMap<Name, Sort>,
    /// Standard names that the file is known not to call.
    pub uncalled: Vec<&'static str>,
}

impl Names {
    pub fn new(items: &[Item]) -> Names {
        let rows = items.iter().flat_map(|item| match item {
            Item::Instance(instance) => instance.rows.as_slice(),
            Item::Index { .. } => &[],
            other => std::slice::from_ref(other),
        });
        let written: Vec<&Name> = rows.flat_map(Item::names).map(|word| &word.text).collect();
        let mut names = Names::default();
        for item in items {
            if let Item::Define { head, .. } = item {
                names.arities.insert(head.name.text.clone(), head.parameters.len());
            }
        }
        // Names that the kernel accepts as they are come first, so that they keep their spelling.
        let (legal, illegal): (Vec<_>, Vec<_>) =
            written.into_iter().partition(|name| !is_reserved(name) && !name.contains('\''));
        for name in legal.into_iter().chain(illegal) {
            if !names.in_kernel.contains_key(name) {
                let in_kernel = names.untaken(&spelled_out(name));
                names.taken.insert(in_kernel.clone());
                names.in_kernel.insert(name.clone(), in_kernel);
            }
        }
        names
    }

    /// `wanted`, with underscores added until neither the kernel nor the file has that name.
    pub fn untaken(&self, wanted: &str) -> Name {
        let mut name = wanted.to_string();
        while is_reserved(&name) || self.taken.contains(name.as_str()) {
            name.push('_');
        }
        name.into()
    }

    pub fn in_kernel(&self, name: &Name) -> Name {
        self.in_kernel.get(name).unwrap_or(name).clone()
    }

    /// Whether a variable may not have this name. A prelude name may yet come into use.
    pub fn is_taken(&self, name: &str) -> bool {
        let is_standard = prelude::defines(name.trim_end_matches('_')) && !self.uncalled.contains(&name);
        is_reserved(name) || self.taken.contains(name) || is_standard
    }

    pub fn label(&self, word: &str) -> Option<Term> {
        let (name, written) = self.labels.get_key_value(&spelled_out(word))?;
        (**written == *word).then(|| Term::label(name.clone()))
    }

    pub fn labels(&self) -> impl Iterator<Item = &str> {
        self.labels.values().map(|label| &**label)
    }

    pub fn sort_of(&self, term: &Term) -> Sort {
        match term.head() {
            Head::Number(_) => Sort::Number,
            Head::Call(name) => self.sorts.get(name).copied().unwrap_or(Sort::Unknown),
            Head::Op(Op::Set | Op::Range | Op::Keys | Op::Distinct | Op::Subsets) => Sort::Set,
            Head::Op(op)
                if op.is_arithmetic() && term.children().iter().all(|x| self.sort_of(x) == Sort::Number) =>
            {
                Sort::Number
            }
            _ => Sort::Unknown,
        }
    }
}

/// The name without primes, which the kernel's names cannot have.
pub fn spelled_out(name: &str) -> Name {
    name.replace('\'', "_prime").into()
}

impl Elaborator<'_> {
    /// Notes every name that the items declare, before any of them is read.
    pub(super) fn announce(&mut self, items: &[Item]) -> Outcome<()> {
        for word in items.iter().flat_map(Item::names) {
            let name = &word.text;
            if is_keyword(name) {
                let message = format!("`{name}` has a fixed meaning, so it cannot be declared");
                return Err(Diagnostic::at(word.span, message).hint("choose another name"));
            }
            if self.names.label(name).is_some() {
                let message = format!("`{name}` is already a label, so it cannot be declared");
                return Err(Diagnostic::at(word.span, message).hint("choose another name"));
            }
            if let Some(first) = self.names.announced.insert(name.clone(), word.span) {
                return Err(Diagnostic::at(word.span, format!("`{name}` is declared twice"))
                    .hint(format!("it is also declared on {}", self.line_of(first))));
            }
        }
        Ok(())
    }

    /// Makes a name usable from here on, and returns what the kernel calls it.
    pub(super) fn declare(&mut self, word: &Word, role: Role, parameters: Vec<Parameter>) -> Name {
        let name = self.names.in_kernel(&word.text);
        self.model.declaration_spans.entry(name.clone()).or_insert(word.span);
        self.names.sorts.remove(&name);
        let declared = Declared { name: name.clone(), role, parameters };
        self.names.symbols.insert(word.text.clone(), Symbol::Declared(declared));
        name
    }

    /// What the file has declared under this name. The prelude sees none of it.
    pub(super) fn symbol(&self, name: &str) -> Option<&Symbol> {
        self.names.symbols.get(name).filter(|_| !self.prelude.is_being_read())
    }

    pub(super) fn introduce_label(&mut self, word: &Name, span: Span) -> Outcome<Term> {
        if let Some(declaration) = self.names.announced.get(word) {
            let line = self.line_of(*declaration);
            let message = format!("`{word}` is a label here, but {line} declares that name");
            return Err(Diagnostic::at(span, message)
                .hint(format!("rename one of them; to use the declared value here, write `({word})`")));
        }
        let name = spelled_out(word);
        let written = self.names.labels.entry(name.clone()).or_insert_with(|| word.clone());
        if written != word {
            let message = format!("the labels `{word}` and `{written}` would both be `{name}`");
            return Err(Diagnostic::at(span, message).hint("rename one of them"));
        }
        Ok(Term::label(name))
    }

    pub(super) fn unknown_name(&self, name: &str, span: Span) -> Diagnostic {
        if let Some(declaration) = self.names.announced.get(name) {
            if self.scope.declaring.as_deref() == Some(name) {
                return Diagnostic::at(span, format!("`{name}` is defined in terms of itself"))
                    .hint("only a name with parameters may mention itself, as in `V(k - 1)`");
            }
            return Diagnostic::at(span, format!("`{name}` is used before it is declared"))
                .hint(format!("move its declaration, on {}, above this one", self.line_of(*declaration)));
        }
        let error = Diagnostic::at(span, format!("{UNKNOWN_NAME} `{name}`"));
        if let Some((_, hint)) = HABITS.iter().find(|(words, _)| words.contains(&name)) {
            return error.hint(*hint);
        }
        let declared = self.names.announced.keys().map(|name| &**name);
        let own = declared.chain(self.scope.written_names()).chain(self.names.labels());
        error
            .hint(
                "declare it above this line; a label must first appear as a key, set member, state or action",
            )
            .suggest(name, builtins::names().chain(["true", "false"]))
            .suggest(name, own)
    }
}
