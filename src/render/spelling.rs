//! Terms in the claim language's own notation, as far as that is unambiguous.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::declarations::indices;
use super::joined;
use crate::kernel::number::Rational;
use crate::kernel::statement::{Declaration, Setting};
use crate::kernel::term::{Fold, FoldParts, Head, Name, Op, Term, is_keyword};
use crate::kernel::verified::Verified;
use crate::text::with_point;

/// The keys that are written after a dot.
pub const FIELDS: [&str; 7] = ["time", "state", "action", "reward", "next", "states", "discount"];
const MOST_PLACES: i64 = 60;

#[derive(Clone, Default)]
pub struct Spelling {
    /// Each declared name, and whether its arguments go in square brackets.
    declared: Rc<HashMap<Name, bool>>,
    /// The definitions that are known to be the standard ones. Only they have notation of their own.
    standard: Rc<HashSet<Name>>,
    /// The ranges that have been announced with `index`, and so may be left out.
    indices: Rc<Vec<(Name, Term)>>,
    variables: Vec<Name>,
}

/// Text that the kernel's printer treats as one word.
fn atom(text: String) -> Term {
    Term::var(&text.into())
}

/// The `t` of `t[a][b]`.
pub fn outermost_table(term: &Term) -> &Term {
    term.as_op(Op::Lookup).map_or(term, |parts| outermost_table(&parts[0]))
}

impl Spelling {
    pub fn new(declarations: &[Declaration]) -> Spelling {
        Spelling::default().declaring(declarations)
    }

    /// With the notation of the `standard` definitions, and the certificate's indices.
    pub fn with_notation(verified: &Verified, standard: &HashSet<Name>) -> Spelling {
        let plain = Spelling::new(&verified.frame().preamble().declarations);
        Spelling { standard: Rc::new(standard.clone()), indices: Rc::new(indices(verified)), ..plain }
    }

    pub fn under(&self, setting: &Setting) -> Spelling {
        self.declaring(&setting.declarations)
    }

    fn declaring(&self, declarations: &[Declaration]) -> Spelling {
        let mut spelling = self.clone();
        for declaration in declarations {
            let Some(name) = declaration.name() else { continue };
            let is_indexed = match declaration {
                Declaration::Draw { .. } => true,
                Declaration::Define { parameters, .. } => {
                    !parameters.is_empty() && parameters.iter().all(|parameter| parameter.domain.is_some())
                }
                _ => false,
            };
            Rc::make_mut(&mut spelling.declared).insert(name.clone(), is_indexed);
        }
        spelling
    }

    pub fn binding(&self, variables: impl IntoIterator<Item = Name>) -> Spelling {
        let mut spelling = self.clone();
        spelling.variables.extend(variables);
        spelling
    }

    pub fn is_standard(&self, name: &str) -> bool {
        self.standard.contains(name)
    }

    pub fn is_declared(&self, name: &str) -> bool {
        self.declared.contains_key(name)
    }

    pub fn declared_names(&self) -> impl Iterator<Item = &str> {
        self.declared.keys().map(|name| &**name)
    }

    pub fn is_indexed(&self, name: &str) -> bool {
        self.declared.get(name) == Some(&true)
    }

    pub fn indices(&self) -> &[(Name, Term)] {
        &self.indices
    }

    pub fn term(&self, term: &Term) -> String {
        self.binding(term.free_variables()).text(term)
    }

    /// A term beside `and`, a comma or a keyword, in brackets if it could swallow them.
    pub fn operand(&self, term: &Term) -> String {
        match term.head() {
            Head::Op(Op::If | Op::Or) => format!("({})", self.term(term)),
            _ => match self.rounding(term) {
                Some((x, decimal)) => format!("{} ~= {decimal}", self.side(x)),
                None => self.term(term),
            },
        }
    }

    /// A term beside `=`.
    pub fn side(&self, term: &Term) -> String {
        let spelled = self.binding(term.free_variables()).spelled(term);
        let mut equation = spelled.binary(Op::Eq, &atom(String::new())).to_string();
        equation.truncate(equation.len() - " = ".len());
        equation
    }

    /// `name in domain`, or the name alone if that is the range of the index.
    pub fn binder(&self, name: &Name, domain: &Term) -> String {
        if self.indices.iter().any(|(index, range)| index == name && range == domain) {
            return name.to_string();
        }
        format!("{name} in {}", self.side(domain))
    }

    pub fn equations(&self, bindings: &[(Name, Term)]) -> Vec<String> {
        bindings.iter().map(|(name, value)| format!("{name} = {}", self.side(value))).collect()
    }

    /// The `for` clause of a fold.
    pub fn clause(&self, fold: FoldParts) -> String {
        let (binder, inner) =
            (self.binder(fold.variable, fold.domain), self.binding([fold.variable.clone()]));
        let is_bound = fold.condition.as_comparison().is_some_and(|(op, left, right)| {
            op != Op::Eq && *left == Term::var(fold.variable) && !right.mentions(fold.variable)
        });
        match fold.condition {
            condition if condition.is_true() => format!("for {binder}"),
            condition if is_bound && *binder == **fold.variable => format!("for {}", inner.text(condition)),
            condition if condition.as_op(Op::If).is_some() => {
                format!("for {binder} if ({})", inner.text(condition))
            }
            condition => format!("for {binder} if {}", inner.text(condition)),
        }
    }

    /// The sides of `x ~= 1.50`, from `rounded(x, 2) = 3/2`.
    pub fn rounding<'t>(&self, term: &'t Term) -> Option<(&'t Term, String)> {
        let [call, value] = term.as_op(Op::Eq)? else { return None };
        let (Head::Call(name), [x, places]) = (call.head(), call.children()) else { return None };
        let places = places.as_number()?.to_i64().filter(|places| (1..=MOST_PLACES).contains(places))?;
        let scaled = value.as_number()? * &Rational::from(10).pow(places).ok()?;
        let places = usize::try_from(places).ok()?;
        (&**name == "rounded" && self.is_standard(name) && scaled.is_integer()).then(|| {
            let sign = if scaled.is_negative() { "-" } else { "" };
            (x, format!("{sign}{}", with_point(&scaled.abs().to_string(), places)))
        })
    }

    fn text(&self, term: &Term) -> String {
        self.spelled(term).to_string()
    }

    fn list(&self, terms: &[Term]) -> String {
        joined(terms.iter().map(|term| self.text(term)), ", ")
    }

    /// The term with each part that has a notation of its own replaced by its text, so that
    /// brackets are placed by the kernel's printer alone.
    fn spelled(&self, term: &Term) -> Term {
        let text = match (term.head(), term.children()) {
            (Head::Label(name), _) if !self.could_be_a_name(name) => Some(name.to_string()),
            (Head::Call(name), arguments @ [_, ..]) => self.call(name, arguments),
            (Head::Op(Op::Lookup), [table, key]) => Some(self.lookup(table, key)),
            (Head::Op(Op::Upward), [start]) => {
                return self.spelled(start).binary(Op::Range, &atom("inf".into()));
            }
            (Head::Op(Op::Undefined), [x]) if x.as_series().is_some() => {
                Some(format!("diverges({})", self.text(x)))
            }
            (Head::Op(op @ (Op::Distinct | Op::Tabulate)), [list]) => self.comprehension(*op, list),
            _ => self.with_index(term).as_fold().map(|fold| self.fold(fold)),
        };
        let children = || term.children().iter().map(|child| self.spelled(child)).collect();
        text.map_or_else(|| term.with_children(children()), atom)
    }

    /// The kernel lets no variable hide another, so it has `i2` where the file binds `i` afresh.
    pub fn with_index(&self, term: &Term) -> Term {
        let Some(fold) = term.as_fold() else { return term.clone() };
        let stem = fold.variable.trim_end_matches(|c: char| c.is_ascii_digit());
        match self.indices.iter().find(|(index, range)| **index == *stem && range == fold.domain) {
            Some((index, _)) if index != fold.variable && !term.mentions(index) => {
                let renaming = [(fold.variable.clone(), Term::var(index))];
                let renamed =
                    |part: &Term| part.substitute(&renaming, &|name| self.declared.contains_key(name));
                Term::fold(fold.fold, index, fold.domain.clone(), renamed(fold.condition), renamed(fold.body))
            }
            _ => term.clone(),
        }
    }

    fn could_be_a_name(&self, label: &Name) -> bool {
        is_keyword(label)
            || self.declared.contains_key(label)
            || self.variables.contains(label)
            || self.indices.iter().any(|(index, _)| index == label)
    }

    fn call(&self, name: &str, arguments: &[Term]) -> Option<String> {
        if !self.is_standard(name) {
            return self.is_indexed(name).then(|| format!("{name}[{}]", self.list(arguments)));
        }
        if let (Some(name), [values @ .., event]) = (name.strip_suffix("_given"), arguments) {
            let [open, close] = if name == "law" { ['(', ')'] } else { ['[', ']'] };
            return Some(format!("{name}{open}{} | {}{close}", self.list(values), self.text(event)));
        }
        match name {
            "Pr" | "Var" | "Cov" => Some(format!("{name}[{}]", self.list(arguments))),
            _ => {
                let reduction = name.strip_suffix("_of").filter(|name| !self.declared.contains_key(*name))?;
                Some(format!("{reduction}({})", self.list(arguments)))
            }
        }
    }

    fn lookup(&self, table: &Term, key: &Term) -> String {
        let is_function = matches!(outermost_table(table).head(), Head::Call(name) if !self.is_indexed(name));
        let mut subject = self.spelled(table).binary(Op::Lookup, &atom(String::new())).to_string();
        subject.truncate(subject.len() - "[]".len());
        match key.head() {
            Head::Label(field) if FIELDS.contains(&&**field) && table.as_number().is_none() => {
                format!("{subject}.{field}")
            }
            _ if is_function => format!("{subject}({})", self.text(key)),
            _ => format!("{subject}[{}]", self.text(key)),
        }
    }

    fn comprehension(&self, op: Op, list: &Term) -> Option<String> {
        let fold = list.as_fold().filter(|fold| fold.fold == Fold::List)?;
        let inner = self.binding([fold.variable.clone()]);
        let member = match (op, fold.body.as_op(Op::Tuple)) {
            (Op::Distinct, _) => inner.text(fold.body),
            (_, Some([key, value])) => format!("{}: {}", inner.text(key), inner.text(value)),
            _ => return None,
        };
        Some(format!("{{{member} {}}}", self.clause(fold)))
    }

    fn fold(&self, fold: FoldParts) -> String {
        let (inner, clause) = (self.binding([fold.variable.clone()]), self.clause(fold));
        match (fold.fold, fold.body.as_op(Op::If)) {
            (Fold::Sum, Some([test, one, zero])) if *one == Term::number(1) && *zero == Term::number(0) => {
                format!("count({} {clause})", inner.text(test))
            }
            (Fold::Table, _) => format!("{{{}: {} {clause}}}", fold.variable, inner.text(fold.body)),
            (Fold::List, _) => format!("[{} {clause}]", inner.text(fold.body)),
            (other, _) => format!("{}({} {clause})", other.name(), inner.text(fold.body)),
        }
    }
}
