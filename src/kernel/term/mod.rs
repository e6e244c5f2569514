//! Terms: immutable trees, equal when they differ only in the names of bound variables.

mod operator;
mod parse;
mod print;
mod substitute;

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::number::Rational;
pub use operator::{Fold, Op};
pub use parse::SyntaxError;
pub use substitute::fresh_name;

pub type Name = Arc<str>;

/// The deepest nesting of a term.
pub const MAX_DEPTH: usize = 400;
const LONG_SUM: usize = 16;

pub fn is_keyword(word: &str) -> bool {
    matches!(word, "for" | "if" | "then" | "else" | "in" | "and" | "or" | "not" | "true" | "false" | "E")
}

/// Whether the syntax of terms has its own use for this word.
pub fn is_reserved(word: &str) -> bool {
    is_keyword(word) || Op::function_named(word).is_some() || Fold::named(word).is_some()
}

/// Letters, digits and `_`, not starting with a digit.
pub fn is_word(text: &str) -> bool {
    text.chars().all(|c| c.is_alphabetic() || c.is_ascii_digit() || c == '_')
        && text.starts_with(|c: char| !c.is_ascii_digit())
}

/// What a term is, apart from its children.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Head {
    Number(Rational),
    Truth(bool),
    Label(Name),
    /// A variable of a fold, a definition, a draw or a statement.
    Var(Name),
    /// A declared name: a given, param, definition or draw. The children are its arguments.
    Call(Name),
    Op(Op),
    /// The children are the domain, the condition and the body; the last two see the variable.
    Fold(Fold, Name),
}

#[derive(Debug)]
struct Node {
    head: Head,
    children: Vec<Term>,
    hash: u64,
    size: usize,
    depth: usize,
    has_variables: bool,
    is_numeric: bool,
}

#[derive(Clone, Debug)]
pub struct Term(Arc<Node>);

/// A view of a term whose head is a fold.
#[derive(Clone, Copy)]
pub struct FoldParts<'a> {
    pub fold: Fold,
    pub variable: &'a Name,
    pub domain: &'a Term,
    pub condition: &'a Term,
    pub body: &'a Term,
}

impl Term {
    /// `-3` and `3/4` become numbers here, so that a number has one form and prints as it parses.
    pub fn new(head: Head, children: Vec<Term>) -> Term {
        if let Some(number) = literal(&head, &children) {
            return Term::number(number);
        }
        let mut hasher = rustc_hash::FxHasher::default();
        match &head {
            Head::Var(_) => {}
            Head::Fold(fold, _) => fold.hash(&mut hasher),
            other => other.hash(&mut hasher),
        }
        children.iter().for_each(|child| hasher.write_u64(child.0.hash));
        let size = children.iter().fold(1, |size: usize, child| size.saturating_add(child.size()));
        let depth = 1 + children.iter().map(Term::depth).max().unwrap_or(0);
        let has_variables =
            matches!(head, Head::Var(_) | Head::Fold(..)) || children.iter().any(Term::has_variables);
        let is_numeric = children.iter().all(Term::is_numeric)
            && match head {
                Head::Op(op) => op.is_arithmetic() || matches!(op, Op::Sqrt | Op::Log | Op::Exp),
                _ => matches!(head, Head::Number(_)),
            };
        Term(Arc::new(Node { head, children, hash: hasher.finish(), size, depth, has_variables, is_numeric }))
    }

    pub fn number(value: impl Into<Rational>) -> Term {
        Term::new(Head::Number(value.into()), vec![])
    }

    pub fn truth(value: bool) -> Term {
        Term::new(Head::Truth(value), vec![])
    }

    pub fn label(name: impl Into<Name>) -> Term {
        Term::new(Head::Label(name.into()), vec![])
    }

    pub fn var(name: &Name) -> Term {
        Term::new(Head::Var(name.clone()), vec![])
    }

    pub fn call(name: impl Into<Name>, arguments: Vec<Term>) -> Term {
        Term::new(Head::Call(name.into()), arguments)
    }

    /// A call without arguments.
    pub fn named(name: &Name) -> Term {
        Term::call(name.clone(), vec![])
    }

    pub fn op(op: Op, arguments: impl Into<Vec<Term>>) -> Term {
        Term::new(Head::Op(op), arguments.into())
    }

    pub fn fold(fold: Fold, variable: &Name, domain: Term, condition: Term, body: Term) -> Term {
        Term::new(Head::Fold(fold, variable.clone()), vec![domain, condition, body])
    }

    /// `Add`, `Mul`, `And` or `Or` of any number of terms, none or one included.
    pub fn join(op: Op, mut terms: Vec<Term>) -> Term {
        match (terms.len(), op) {
            (0, Op::Add) => Term::number(0),
            (0, Op::Mul) => Term::number(1),
            (0, _) => Term::truth(op == Op::And),
            (1, _) => terms.remove(0),
            _ => Term::op(op, terms),
        }
    }

    /// The operands of nested uses of `op`, in order; the inverse of [`Term::join`].
    pub fn operands(&self, op: Op) -> Vec<Term> {
        match self.as_op(op) {
            Some(children) => children.iter().flat_map(|child| child.operands(op)).collect(),
            None if *self == Term::join(op, vec![]) => vec![],
            None => vec![self.clone()],
        }
    }

    pub fn minus(&self, other: &Term) -> Term {
        Term::op(Op::Add, [self.clone(), Term::op(Op::Neg, [other.clone()])])
    }

    pub fn binary(&self, op: Op, other: &Term) -> Term {
        Term::op(op, [self.clone(), other.clone()])
    }

    pub fn head(&self) -> &Head {
        &self.0.head
    }

    pub fn children(&self) -> &[Term] {
        &self.0.children
    }

    /// The number of nodes, counting shared ones each time that they occur.
    pub fn size(&self) -> usize {
        self.0.size
    }

    pub fn depth(&self) -> usize {
        self.0.depth
    }

    /// Whether it reads or binds any variable.
    pub fn has_variables(&self) -> bool {
        self.0.has_variables
    }

    /// Whether it is made of numbers, arithmetic, roots, logarithms and exponentials alone.
    pub fn is_numeric(&self) -> bool {
        self.0.is_numeric
    }

    /// A long sum of plain numbers, such as an answer. It is evaluated once and as a whole.
    pub fn is_long_constant(&self) -> bool {
        self.is_numeric() && self.as_op(Op::Add).is_some_and(|terms| terms.len() >= LONG_SUM)
    }

    /// Tells this occurrence from equal terms elsewhere, for as long as it is alive.
    pub fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub fn as_op(&self, op: Op) -> Option<&[Term]> {
        matches!(self.head(), Head::Op(own) if *own == op).then(|| self.children())
    }

    pub fn as_number(&self) -> Option<&Rational> {
        match self.head() {
            Head::Number(value) => Some(value),
            _ => None,
        }
    }

    pub fn as_fold(&self) -> Option<FoldParts<'_>> {
        match (self.head(), self.children()) {
            (Head::Fold(fold, variable), [domain, condition, body]) => {
                Some(FoldParts { fold: *fold, variable, domain, condition, body })
            }
            _ => None,
        }
    }

    /// A finite sum.
    pub fn as_sum(&self) -> Option<FoldParts<'_>> {
        self.as_sum_or_product().filter(|parts| parts.fold == Fold::Sum)
    }

    /// A sum to infinity.
    pub fn as_series(&self) -> Option<FoldParts<'_>> {
        self.as_fold().filter(|parts| parts.fold == Fold::Sum && parts.domain.as_op(Op::Upward).is_some())
    }

    pub fn as_sum_or_product(&self) -> Option<FoldParts<'_>> {
        let parts = self.as_fold().filter(|parts| matches!(parts.fold, Fold::Sum | Fold::Prod))?;
        parts.domain.as_op(Op::Upward).is_none().then_some(parts)
    }

    /// The operator and sides of `=`, `!=`, `<`, `<=`, `>` or `>=`.
    pub fn as_comparison(&self) -> Option<(Op, &Term, &Term)> {
        match (self.head(), self.children()) {
            (Head::Op(op), [left, right]) if op.is_comparison() => Some((*op, left, right)),
            _ => None,
        }
    }

    /// Whether the term's entry at a key needs only that entry of this child, if the child is a table.
    pub fn acts_by_key_on(&self, child: usize) -> bool {
        match self.head() {
            Head::Op(Op::If) => child > 0,
            Head::Op(op) => {
                op.is_arithmetic()
                    || matches!(
                        op,
                        Op::Log
                            | Op::Exp
                            | Op::Sqrt
                            | Op::Abs
                            | Op::Floor
                            | Op::Min
                            | Op::Max
                            | Op::Detach
                            | Op::Expect
                    )
            }
            Head::Fold(Fold::Sum | Fold::Prod | Fold::Mean, _) => child == 2,
            _ => false,
        }
    }

    pub fn is_true(&self) -> bool {
        *self.head() == Head::Truth(true)
    }

    /// The same head over other children. If none differs, this very term.
    pub fn with_children(&self, children: Vec<Term>) -> Term {
        if children.iter().map(Term::address).eq(self.children().iter().map(Term::address)) {
            return self.clone();
        }
        Term::new(self.head().clone(), children)
    }

    /// Whether this term or any within it passes the test.
    pub fn any(&self, test: &mut impl FnMut(&Term) -> bool) -> bool {
        test(self) || self.children().iter().any(|child| child.any(test))
    }

    /// Visits this term and then each within it.
    pub fn for_each(&self, visit: &mut impl FnMut(&Term)) {
        visit(self);
        self.children().iter().for_each(|child| child.for_each(visit));
    }

    pub fn contains(&self, part: &Term) -> bool {
        self.any(&mut |term| term == part)
    }

    /// Whether some fold in it has a variable of this name.
    pub fn binds(&self, variable: &str) -> bool {
        self.any(&mut |term| matches!(term.head(), Head::Fold(_, name) if **name == *variable))
    }

    pub fn is_call_of(&self, name: &str) -> bool {
        matches!(self.head(), Head::Call(own) if **own == *name)
    }

    pub fn at(&self, position: &[usize]) -> Option<&Term> {
        position.iter().try_fold(self, |term, &index| term.children().get(index))
    }
}

impl FoldParts<'_> {
    pub fn to_term(&self) -> Term {
        self.with_body(self.body.clone())
    }

    pub fn with(&self, condition: Term, body: Term) -> Term {
        Term::fold(self.fold, self.variable, self.domain.clone(), condition, body)
    }

    /// What joins the terms of a sum or the factors of a product.
    pub fn operator(&self) -> Op {
        if self.fold == Fold::Prod { Op::Mul } else { Op::Add }
    }

    pub fn with_body(&self, body: Term) -> Term {
        self.with(self.condition.clone(), body)
    }
}

fn literal(head: &Head, children: &[Term]) -> Option<Rational> {
    match (head, children) {
        (Head::Op(Op::Neg), [x]) => x.as_number().filter(|x| x.is_positive()).map(|x| -x),
        (Head::Op(Op::Div), [top, bottom]) => {
            let top = top.as_number().filter(|top| top.is_integer())?;
            let bottom = bottom.as_number().filter(|bottom| bottom.is_integer() && !bottom.is_one())?;
            Rational::new(top.numerator(), bottom.numerator())
                .filter(|value| value.denominator() == bottom.numerator())
        }
        _ => None,
    }
}

/// Orders terms by structure. A bound variable is compared by the binder that it refers to.
fn compare<'a>(a: &'a Term, b: &'a Term, binders: &mut Vec<(&'a Name, &'a Name)>) -> Ordering {
    if a.address() == b.address() && binders.iter().all(|(x, y)| x == y) {
        return Ordering::Equal;
    }
    let (heads, bound) = match (a.head(), b.head()) {
        (Head::Var(x), Head::Var(y)) => {
            let left = binders.iter().rposition(|pair| pair.0 == x);
            let right = binders.iter().rposition(|pair| pair.1 == y);
            return if left.is_none() && right.is_none() { x.cmp(y) } else { left.cmp(&right) };
        }
        (Head::Fold(f, x), Head::Fold(g, y)) => (f.cmp(g), Some((x, y))),
        (x, y) => (x.cmp(y), None),
    };
    let mut order = heads.then(a.children().len().cmp(&b.children().len()));
    let outer = binders.len();
    for (index, (x, y)) in a.children().iter().zip(b.children()).enumerate() {
        if order.is_ne() {
            break;
        }
        binders.extend(bound.filter(|_| index == 1));
        order = compare(x, y, binders);
    }
    binders.truncate(outer);
    order
}

impl Ord for Term {
    fn cmp(&self, other: &Term) -> Ordering {
        compare(self, other, &mut vec![])
    }
}

impl PartialOrd for Term {
    fn partial_cmp(&self, other: &Term) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Term {
    fn eq(&self, other: &Term) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.hash == other.0.hash && self.cmp(other).is_eq()
    }
}

impl Eq for Term {}

impl Hash for Term {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}
