//! Reading the text of a term.

use std::iter::Peekable;

use pest::Parser;
use pest::iterators::{Pair, Pairs};

use super::print::{INFIX, Level};
use super::{Fold, Head, MAX_DEPTH, Name, Op, Term, is_reserved};
use crate::kernel::number::from_digits;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/term.pest"]
struct Grammar;

/// Reading decimal digits takes quadratic time; no number within the limits has this many.
const MAX_DIGITS: usize = 1_300_000;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SyntaxError {
    #[error("it cannot be read from character {0} on")]
    At(usize),
    #[error("it nests more than {MAX_DEPTH} deep")]
    TooDeep,
    #[error("it has a number of more than {MAX_DIGITS} digits")]
    TooManyDigits,
}

type Parsed = Result<Term, SyntaxError>;

impl Term {
    /// The term, with these names read as variables and not as calls.
    pub fn with_variables(&self, variables: &[Name]) -> Term {
        match self.head() {
            _ if variables.is_empty() => self.clone(),
            Head::Call(name) if self.children().is_empty() && variables.contains(name) => Term::var(name),
            _ => self
                .with_children(self.children().iter().map(|child| child.with_variables(variables)).collect()),
        }
    }

    /// A name is a variable if a fold binds it, and otherwise a call.
    pub fn parse(text: &str) -> Parsed {
        let mut open = 0_usize;
        for byte in text.bytes() {
            open = (open + usize::from(b"([{".contains(&byte)))
                .saturating_sub(usize::from(b")]}".contains(&byte)));
            if open > 2 * MAX_DEPTH {
                return Err(SyntaxError::TooDeep);
            }
        }
        let mut pairs = Grammar::parse(Rule::whole, text).map_err(|error| {
            let (pest::error::LineColLocation::Pos((_, column))
            | pest::error::LineColLocation::Span((_, column), _)) = error.line_col;
            SyntaxError::At(column)
        })?;
        Reader { variables: vec![], depth: 0 }.term(pairs.next().ok_or(SyntaxError::At(1))?)
    }
}

impl<'de> serde::Deserialize<'de> for Term {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Term, D::Error> {
        Term::parse(&String::deserialize(deserializer)?)
            .map_err(|error| serde::de::Error::custom(format!("a term is malformed: {error}")))
    }
}

struct Reader {
    variables: Vec<Name>,
    depth: usize,
}

fn misplaced(pair: &Pair<Rule>) -> SyntaxError {
    SyntaxError::At(pair.line_col().1)
}

fn shallow(term: Term) -> Parsed {
    if term.depth() > MAX_DEPTH { Err(SyntaxError::TooDeep) } else { Ok(term) }
}

impl Reader {
    fn term(&mut self, pair: Pair<Rule>) -> Parsed {
        self.climb(&mut pair.into_inner().peekable(), Level::If)
    }

    fn terms(&mut self, pairs: Pairs<Rule>) -> Result<Vec<Term>, SyntaxError> {
        pairs.filter(|pair| pair.as_rule() == Rule::term).map(|pair| self.term(pair)).collect()
    }

    /// Reads operands and the operators between them that bind at least as tightly as `least`.
    fn climb(&mut self, pairs: &mut Peekable<Pairs<Rule>>, least: Level) -> Parsed {
        self.depth += 1;
        if self.depth > 3 * MAX_DEPTH {
            return Err(SyntaxError::TooDeep);
        }
        let mut operands = vec![self.operand(pairs)?];
        let mut pending = None;
        while let Some(pair) = pairs.peek().cloned() {
            let text = if pair.as_str() == "-" { "+" } else { pair.as_str() };
            let &(op, _, level, inner) =
                INFIX.iter().find(|entry| entry.1.trim() == text).ok_or_else(|| misplaced(&pair))?;
            if level < least {
                break;
            }
            pairs.next();
            if let Some((previous, previous_level)) = pending.replace((op, level)) {
                if level == previous_level && matches!(level, Level::Comparison | Level::Range | Level::Power)
                {
                    return Err(misplaced(&pair));
                }
                if previous != op || !op.accepts(3) {
                    operands = vec![shallow(Term::op(previous, operands))?];
                }
            }
            let right = self.climb(pairs, inner)?;
            operands.push(if pair.as_str() == "-" { Term::op(Op::Neg, [right]) } else { right });
        }
        self.depth -= 1;
        shallow(Term::join(pending.map_or(Op::Add, |(op, _)| op), operands))
    }

    fn operand(&mut self, pairs: &mut Peekable<Pairs<Rule>>) -> Parsed {
        let pair = pairs.next().ok_or(SyntaxError::At(1))?;
        if pair.as_rule() == Rule::prefix {
            let (op, inner) =
                if pair.as_str() == "-" { (Op::Neg, Level::Power) } else { (Op::Not, Level::Not) };
            return Ok(Term::op(op, [self.climb(pairs, inner)?]));
        }
        let mut term = self.atom(pair)?;
        while let Some(lookup) = pairs.next_if(|pair| pair.as_rule() == Rule::lookup) {
            term = shallow(Term::op(Op::Lookup, [vec![term], self.terms(lookup.into_inner())?].concat()))?;
        }
        Ok(term)
    }

    fn atom(&mut self, pair: Pair<Rule>) -> Parsed {
        let inner = pair.clone().into_inner();
        match pair.as_rule() {
            Rule::integer if pair.as_str().len() > MAX_DIGITS => Err(SyntaxError::TooManyDigits),
            Rule::integer => from_digits(pair.as_str()).map(Term::number).ok_or_else(|| misplaced(&pair)),
            Rule::label => Ok(Term::label(inner.as_str())),
            Rule::conditional => Ok(Term::op(Op::If, self.terms(inner)?)),
            Rule::expectation => Ok(Term::op(Op::Expect, self.terms(inner)?)),
            Rule::round if inner.len() == 1 => Ok(Term::join(Op::Add, self.terms(inner)?)),
            Rule::round => Ok(Term::op(Op::Tuple, self.terms(inner)?)),
            Rule::curly => {
                let entries =
                    inner.map(|entry| self.terms(entry.into_inner())).collect::<Result<Vec<_>, _>>()?;
                match entries.first().map(Vec::len) {
                    Some(width) if entries.iter().any(|entry| entry.len() != width) => Err(misplaced(&pair)),
                    Some(2) => Ok(Term::op(Op::Table, entries.concat())),
                    _ => Ok(Term::op(Op::Set, entries.concat())),
                }
            }
            _ => self.named(inner)?.ok_or_else(|| misplaced(&pair)),
        }
    }

    fn named(&mut self, mut pairs: Pairs<Rule>) -> Result<Option<Term>, SyntaxError> {
        let name = Name::from(pairs.next().map_or("", |pair| pair.as_str()));
        if let Some(binder) = pairs.clone().find(|pair| pair.as_rule() == Rule::binder) {
            let mut parts =
                binder.into_inner().filter(|pair| matches!(pair.as_rule(), Rule::name | Rule::term));
            let (Some(fold), Some(variable), Some(domain), Some(body)) =
                (Fold::named(&name), parts.next(), parts.next(), pairs.next())
            else {
                return Ok(None);
            };
            let (variable, domain) = (Name::from(variable.as_str()), self.term(domain)?);
            self.variables.push(variable.clone());
            let condition = parts.next().map_or(Ok(Term::truth(true)), |pair| self.term(pair))?;
            let body = self.term(body)?;
            self.variables.pop();
            return Ok(Some(Term::fold(fold, &variable, domain, condition, body)));
        }
        let arguments = self.terms(pairs)?;
        let head = match (&*name, Op::function_named(&name)) {
            (_, Some(op)) if !arguments.is_empty() => Head::Op(op),
            ("true" | "false", _) if arguments.is_empty() => Head::Truth(&*name == "true"),
            _ if is_reserved(&name) => return Ok(None),
            _ if arguments.is_empty() && self.variables.contains(&name) => Head::Var(name),
            _ => Head::Call(name),
        };
        Ok(Some(Term::new(head, arguments)))
    }
}
