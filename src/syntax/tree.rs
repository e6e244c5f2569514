//! What was written, before any name is resolved.

use super::covers::{Cover, Notation};
use crate::diagnostic::Span;
use crate::kernel::number::Rational;
use crate::kernel::statement::Kind;
use crate::kernel::term::{Name, Op};

pub struct Word {
    pub text: Name,
    pub span: Span,
}

pub enum Item {
    Title(Word),
    Entry(Word),
    /// The path of a claim file.
    Use(Word),
    Given {
        names: Vec<Word>,
        type_parts: Vec<TypePart>,
        hypotheses: Vec<Expr>,
    },
    Param {
        entries: Vec<(Word, Option<Expr>)>,
        hypotheses: Vec<Expr>,
    },
    Index {
        names: Vec<Word>,
        range: Expr,
    },
    Draw {
        heads: Vec<Signature>,
        law: Expr,
    },
    Define {
        head: Signature,
        is_law: bool,
        body: Expr,
    },
    Mdp(Mdp),
    Goal(Goal),
    Instance(Instance),
    Notation(Notation),
    Cover(Cover),
    /// `x = v` in an instance.
    Binding(Binding),
}

/// What stands between the arrows of a given's type.
pub enum TypePart {
    Plain(Expr),
    LawOn(Expr),
    PolicyOn(Expr),
}

/// The name and parameters of a definition or draw.
pub struct Signature {
    pub name: Word,
    pub parameters: Vec<Parameter>,
}

pub struct Parameter {
    pub name: Word,
    /// Written in square brackets.
    pub is_index: bool,
    pub domain: Option<Expr>,
}

pub struct Mdp {
    pub name: Word,
    /// `discount`, `start`, `terminal` and `horizon`, each with what follows it.
    pub properties: Vec<(Word, Vec<Expr>)>,
    pub rows: Vec<Rows>,
    pub loads: Vec<Load>,
}

/// `load "path"`.
pub struct Load {
    pub path: Word,
    /// Each row is to be divided by its sum.
    pub is_normalized: bool,
}

/// Transitions beneath the same `for` clauses, of which there may be none.
pub struct Rows {
    pub clauses: Vec<Clause>,
    pub transitions: Vec<Transition>,
}

pub struct Transition {
    pub state: Expr,
    pub action: Expr,
    pub branches: Vec<Branch>,
    pub span: Span,
}

pub struct Branch {
    pub mass: Option<Expr>,
    pub next: Expr,
    pub reward: Option<Expr>,
}

pub struct Goal {
    pub kind: Kind,
    pub keyword: Word,
    pub label: Option<Word>,
    pub body: Expr,
    pub with: Option<Expr>,
    pub hypotheses: Vec<Expr>,
    pub by: Vec<Word>,
    pub at: Vec<Binding>,
    pub span: Span,
}

pub struct Instance {
    pub name: Word,
    pub rows: Vec<Item>,
    pub span: Span,
}

pub struct Binding {
    pub name: Word,
    pub value: Expr,
}

pub struct Expr {
    pub form: Form,
    pub span: Span,
}

pub enum Form {
    /// `places` is the position of the last digit written: 2 for `0.50`, -2 for `1.5e3`.
    Number {
        value: Rational,
        places: i64,
    },
    Name(Name),
    /// Only as the whole body of a definition.
    Load(Load),
    /// A sum, sign, power, range, tuple, `if` or logical operator.
    Op(Op, Vec<Expr>),
    /// A run of `*` and `/`: each factor, and whether it divides all that come before it.
    Product(Vec<(Expr, bool)>),
    Parenthesized(Box<Expr>),
    /// A chain such as `0 < p <= 1`, with one relation fewer than it has operands.
    Compare(Vec<Expr>, Vec<Relation>),
    Apply(Box<Expr>, Vec<Suffix>),
    /// A set, or a table if its members have values.
    Curly(Vec<Member>),
    /// `{k: v for ..}` or `{x for ..}`.
    Comprehension(Box<Member>, Vec<Clause>),
    Generator(Box<Expr>, Vec<Clause>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    /// A comparison, or `in`.
    Op(Op),
    NotIn,
    /// `~=`.
    RoundsTo,
}

pub enum Suffix {
    Arguments(Arguments),
    Field(Word),
}

/// `(items | event)`, in round or square brackets. A generator is one item.
pub struct Arguments {
    pub items: Vec<Expr>,
    pub event: Vec<Expr>,
    pub span: Span,
}

pub struct Member {
    pub key: Expr,
    pub value: Option<Expr>,
}

/// One variable of a generator, with the conditions that follow it.
pub struct Clause {
    pub pattern: Pattern,
    /// Absent when the variable runs over the range of the index of its name.
    pub domain: Option<Expr>,
    /// The `!= i` of `for j != i`.
    pub bound: Option<(Op, Expr)>,
    pub conditions: Vec<Expr>,
    /// A comma, not another `for`, stands before it.
    pub follows_comma: bool,
    pub span: Span,
}

pub enum Pattern {
    Name(Word),
    Tuple(Vec<Pattern>),
}

impl Expr {
    pub fn as_name(&self) -> Option<&Name> {
        match &self.form {
            Form::Name(name) => Some(name),
            _ => None,
        }
    }

    pub fn as_op(&self, op: Op) -> Option<&[Expr]> {
        match &self.form {
            Form::Op(own, operands) if *own == op => Some(operands),
            _ => None,
        }
    }
}

impl Suffix {
    pub fn span(&self) -> Span {
        match self {
            Suffix::Arguments(arguments) => arguments.span,
            Suffix::Field(field) => field.span,
        }
    }
}

impl Item {
    /// The names that it declares.
    pub fn names(&self) -> Vec<&Word> {
        match self {
            Item::Given { names, .. } | Item::Index { names, .. } => names.iter().collect(),
            Item::Param { entries, .. } => entries.iter().map(|(name, _)| name).collect(),
            Item::Draw { heads, .. } => heads.iter().map(|head| &head.name).collect(),
            Item::Define { head, .. } => vec![&head.name],
            Item::Mdp(mdp) => vec![&mdp.name],
            _ => vec![],
        }
    }
}
