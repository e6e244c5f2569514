//! Terms as TeX, in the part of it that pdfLaTeX, MathJax, KaTeX and our MathML converter all read.

mod folds;
mod primitives;
mod tex;

use std::collections::HashMap;

use crate::kernel::statement::Type;
use crate::kernel::term::{Head, Name, Op, Term};
use crate::render::document::formula::{BREAK, Formula, braced, width};
use crate::render::document::names::{Symbol, symbol, word};
use crate::render::joined;
use crate::render::spelling::Spelling;
pub use tex::approximation;
use tex::{Level, Piece, enclosed, left_out, listed, round};

/// A wider formula is left out.
const WIDEST: usize = 6000;
/// TeX allows 255 groups within each other.
const DEEPEST: usize = 40;

#[derive(Clone)]
pub struct Typesetter {
    pub spelling: Spelling,
    /// How many declared names would be set as each symbol.
    symbols: HashMap<Symbol, usize>,
}

/// Where in a formula a term is being set.
#[derive(Clone, Copy)]
struct Place<'a> {
    typesetter: &'a Typesetter,
    /// In a subscript or an exponent, where a fraction would be too small.
    is_script: bool,
    depth: usize,
}

impl Typesetter {
    pub fn new(spelling: Spelling) -> Typesetter {
        let mut symbols = HashMap::new();
        for (_, symbol) in spelling.declared_names().filter_map(symbol) {
            *symbols.entry(symbol).or_default() += 1;
        }
        Typesetter { spelling, symbols }
    }

    fn top(&self) -> Place<'_> {
        Place { typesetter: self, is_script: false, depth: 0 }
    }

    pub fn term(&self, term: &Term) -> Formula {
        Formula(self.tex(term, Level::If))
    }

    /// A term beside a relation.
    pub fn side(&self, term: &Term) -> String {
        self.tex(term, Level::Sum)
    }

    fn tex(&self, term: &Term, least: Level) -> String {
        let tex = self.top().at(term, least);
        if width(&tex) > WIDEST { left_out(term.size(), "parts") } else { tex }
    }

    /// `left`, a relation such as `=`, and `right`.
    pub fn related(&self, left: &Term, relation: &str, right: &Term) -> Formula {
        Formula(format!("{} {BREAK}{relation} {}", self.side(left), self.side(right)))
    }

    pub fn given(&self, name: &Name, kind: &Type) -> Formula {
        let relation = if matches!(kind, Type::Table(..)) { ":" } else { "\\in" };
        Formula(format!("{} {relation} {}", self.name(name, None), self.values_of(kind)))
    }

    fn values_of(&self, kind: &Type) -> String {
        match kind {
            Type::Set => "\\text{finite nonempty sets}".into(),
            Type::Int => "\\mathbb{Z}".into(),
            Type::Real => "\\mathbb{R}".into(),
            Type::Member(set) => self.side(set),
            Type::Table(keys, entry) => format!("{} \\to {}", self.side(keys), self.values_of(entry)),
            Type::Law(set) => format!("\\text{{positive laws on }} {}", self.side(set)),
            Type::Policy(set) => format!("\\text{{positive differentiable policies on }} {}", self.side(set)),
        }
    }

    /// A symbol, unless another name or a member of a family would look the same.
    fn name(&self, name: &str, indices: Option<String>) -> String {
        let is_clear = |(stem, symbol): &(&str, Symbol)| {
            let rivals = self.symbols.get(symbol).copied().unwrap_or(0);
            (rivals <= usize::from(self.spelling.is_declared(name)) || name.len() == 1)
                && (symbol.subscript.is_none() || !self.spelling.is_indexed(stem))
        };
        let Symbol { letter, subscript } = symbol(name)
            .filter(is_clear)
            .map_or_else(|| Symbol { letter: word("mathrm", name), subscript: None }, |(_, symbol)| symbol);
        match joined(subscript.into_iter().chain(indices), ",") {
            none if none.is_empty() => letter,
            subscript => format!("{letter}_{}", braced(&subscript)),
        }
    }
}

impl Place<'_> {
    fn at(self, term: &Term, least: Level) -> String {
        self.piece(term).at(least)
    }

    fn any(self, term: &Term) -> String {
        self.piece(term).0
    }

    fn list(self, terms: &[Term]) -> String {
        listed(terms.iter().map(|term| self.any(term)))
    }

    fn script(self) -> Self {
        Place { is_script: true, ..self }
    }

    fn piece(self, term: &Term) -> Piece {
        if self.depth > DEEPEST && !term.children().is_empty() {
            return Piece(left_out(term.size(), "parts"), Level::Atom);
        }
        let (this, spelling) = (Place { depth: self.depth + 1, ..self }, &self.typesetter.spelling);
        let atom = |tex| Piece(tex, Level::Atom);
        if let Some((x, decimal)) = spelling.rounding(term) {
            return Piece(format!("{} {BREAK}\\approx {decimal}", this.at(x, Level::Sum)), Level::Relation);
        }
        match term.head() {
            Head::Number(number) => self.number(number),
            Head::Truth(truth) => atom(format!("\\text{{{truth}}}")),
            Head::Label(label) => atom(word("mathsf", label)),
            Head::Var(name) => atom(self.typesetter.name(name, None)),
            Head::Call(name) => this.call(name, term.children()),
            Head::Op(op) => this.primitive(*op, term.children()),
            Head::Fold(..) => {
                spelling.with_index(term).as_fold().map_or(atom(String::new()), |fold| this.fold(fold))
            }
        }
    }

    fn function(self, name: &str, arguments: &[Term]) -> Piece {
        Piece(format!("{name}{}", round(&self.list(arguments))), Level::Atom)
    }

    fn call(self, name: &str, arguments: &[Term]) -> Piece {
        let (typesetter, spelling) = (self.typesetter, &self.typesetter.spelling);
        let averaged = |name: &str, inside: &str| {
            let (name, [open, close]) = match name {
                "E" => ("\\mathbb{E}".into(), ["[", "]"]),
                "law" => (word("mathrm", name), ["(", ")"]),
                _ => (word("mathrm", name), ["[", "]"]),
            };
            Piece(name + &enclosed(open, inside, close), Level::Atom)
        };
        match (name, arguments) {
            (_, []) => Piece(typesetter.name(name, None), Level::Atom),
            _ if spelling.is_indexed(name) => {
                Piece(typesetter.name(name, Some(self.script().list(arguments))), Level::Atom)
            }
            _ if !spelling.is_standard(name) => self.function(&typesetter.name(name, None), arguments),
            ("Pr" | "Var" | "Cov", _) => averaged(name, &self.list(arguments)),
            (_, [values @ .., event]) if name.ends_with("_given") => averaged(
                name.trim_end_matches("_given"),
                &format!("{} {BREAK}\\mid {}", self.list(values), self.any(event)),
            ),
            ("score", [policy, outcome]) => {
                self.primitive(Op::Grad, &[Term::op(Op::Log, [policy.binary(Op::Lookup, outcome)])])
            }
            ("kl", [p, q]) => {
                let pair = format!("{} \\parallel {}", self.at(p, Level::Sum), self.at(q, Level::Sum));
                Piece(format!("\\mathrm{{KL}}{}", round(&pair)), Level::Atom)
            }
            ("ceil", [x]) => Piece(enclosed("\\lceil", &self.any(x), "\\rceil"), Level::Atom),
            _ => {
                let reduction = name.strip_suffix("_of").filter(|name| !spelling.is_declared(name));
                self.function(&word("mathrm", reduction.unwrap_or(name)), arguments)
            }
        }
    }
}
