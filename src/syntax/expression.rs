//! Groups the flat operands and operators of an expression by precedence.

use std::iter::Peekable;

use num_bigint::BigInt;
use pest::iterators::{Pair, Pairs};

use super::tree::{Arguments, Clause, Expr, Form, Member, Pattern, Relation, Suffix, Word};
use super::{MAX_NESTING, Parsed, Rule, child, children, has, span, too_deep, word};
use crate::diagnostic::{Diagnostic, Span};
use crate::kernel::number::Rational;
use crate::kernel::term::Op;

/// The most digits in a number, and the largest size of its exponent.
const MAX_DIGITS: u32 = 100_000;

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Or,
    And,
    Comparison,
    Range,
    Sum,
    Product,
    Power,
}

/// `depth` counts what the expression is nested in.
pub fn expression(pair: Pair<Rule>, depth: usize) -> Parsed<Expr> {
    Tokens(pair.into_inner().peekable()).climb(Level::Or, depth)
}

/// The expressions among the children of `pair`.
pub fn expressions(pair: &Pair<Rule>, depth: usize) -> Parsed<Vec<Expr>> {
    let mut all = vec![];
    for pair in children(pair, Rule::expr) {
        all.push(expression(pair, depth)?);
    }
    Ok(all)
}

/// The one expression that may follow the first among the children of `pair`.
pub fn one_or_two(pair: &Pair<Rule>, depth: usize) -> Parsed<(Expr, Option<Expr>)> {
    let second = children(pair, Rule::expr).nth(1);
    let first = expression(child(pair, Rule::expr), depth)?;
    Ok((first, second.map(|pair| expression(pair, depth)).transpose()?))
}

struct Tokens<'a>(Peekable<Pairs<'a, Rule>>);

impl<'a> Tokens<'a> {
    fn take(&mut self) -> Pair<'a, Rule> {
        self.0.next().expect("the grammar puts an operand after each operator")
    }

    fn level(&mut self) -> Option<Level> {
        Some(match self.0.peek()?.as_rule() {
            Rule::or_ => Level::Or,
            Rule::and_ => Level::And,
            Rule::dots => Level::Range,
            Rule::plus | Rule::minus => Level::Sum,
            Rule::times | Rule::over => Level::Product,
            Rule::power => Level::Power,
            _ => Level::Comparison,
        })
    }

    /// An operand, and all that is joined to it by operators of level `least` or tighter.
    fn climb(&mut self, least: Level, depth: usize) -> Parsed<Expr> {
        let first = self.take();
        if depth >= MAX_NESTING {
            return Err(too_deep(span(&first)));
        }
        let mut left = self.operand(first, depth + 1)?;
        while let Some(level) = self.level().filter(|level| *level >= least) {
            left = self.chain(left, level, depth + 1)?;
        }
        Ok(left)
    }

    /// `first`, and the operators of one level that follow it with their operands.
    fn chain(&mut self, first: Expr, level: Level, depth: usize) -> Parsed<Expr> {
        let tighter = match level {
            Level::Or => Level::And,
            Level::And => Level::Comparison,
            Level::Comparison => Level::Range,
            Level::Range => Level::Sum,
            Level::Sum => Level::Product,
            Level::Product | Level::Power => Level::Power,
        };
        let mut rest = vec![];
        while self.level() == Some(level) {
            rest.push((self.take(), self.climb(tighter, depth)?));
        }
        join(first, level, rest)
    }

    fn operand(&mut self, first: Pair<'a, Rule>, depth: usize) -> Parsed<Expr> {
        let start = span(&first);
        let (op, mut operands, level) = match first.as_rule() {
            Rule::plus => return self.climb(Level::Power, depth),
            Rule::minus => (Op::Neg, vec![], Level::Power),
            Rule::not_ => (Op::Not, vec![], Level::Comparison),
            Rule::condition => (Op::If, expressions(&first, depth)?, Level::Or),
            _ => return self.suffixed(atom(first, depth)?, depth),
        };
        operands.push(self.climb(level, depth)?);
        Ok(operation(op, start, operands))
    }

    fn suffixed(&mut self, mut head: Expr, depth: usize) -> Parsed<Expr> {
        let mut suffixes = vec![];
        let is_suffix =
            |pair: &Pair<Rule>| matches!(pair.as_rule(), Rule::round | Rule::square | Rule::field);
        while let Some(pair) = self.0.next_if(is_suffix) {
            suffixes.push(match pair.as_rule() {
                Rule::field => Suffix::Field(Word { text: pair.as_str()[1..].into(), span: span(&pair) }),
                _ => Suffix::Arguments(arguments(&pair, depth)?),
            });
        }
        if let Some(last) = suffixes.last() {
            head = Expr { span: head.span.to(last.span()), form: Form::Apply(Box::new(head), suffixes) };
        }
        if let Some(pair) = self.0.next_if(|pair| pair.as_rule() == Rule::squared) {
            let two = Expr { form: Form::Number { value: 2.into(), places: 0 }, span: span(&pair) };
            head = operation(Op::Pow, head.span, vec![head, two]);
        }
        Ok(head)
    }
}

/// From `start` to the end of the last operand.
fn operation(op: Op, start: Span, operands: Vec<Expr>) -> Expr {
    Expr { span: operands.last().map_or(start, |last| start.to(last.span)), form: Form::Op(op, operands) }
}

fn join(first: Expr, level: Level, rest: Vec<(Pair<Rule>, Expr)>) -> Parsed<Expr> {
    let start = first.span;
    let whole = rest.last().map_or(start, |(_, last)| start.to(last.span));
    let op = match level {
        Level::Or => Op::Or,
        Level::And => Op::And,
        Level::Sum => Op::Add,
        Level::Product => {
            let rest = rest.into_iter().map(|(operator, factor)| (factor, operator.as_rule() == Rule::over));
            return Ok(Expr {
                form: Form::Product([(first, false)].into_iter().chain(rest).collect()),
                span: whole,
            });
        }
        Level::Power => Op::Pow,
        Level::Range if rest.len() == 1 => Op::Range,
        Level::Range => return Err(Diagnostic::at(whole, "a range has two ends, as in `1..n`")),
        Level::Comparison => {
            let relations = rest.iter().map(|(operator, _)| relation(operator.as_rule())).collect();
            let operands = [first].into_iter().chain(rest.into_iter().map(|(_, operand)| operand)).collect();
            return Ok(Expr { form: Form::Compare(operands, relations), span: whole });
        }
    };
    let rest = rest.into_iter().map(|(operator, operand)| match operator.as_rule() {
        Rule::minus => operation(Op::Neg, span(&operator), vec![operand]),
        _ => operand,
    });
    Ok(operation(op, start, [first].into_iter().chain(rest).collect()))
}

fn relation(rule: Rule) -> Relation {
    match rule {
        Rule::about => Relation::RoundsTo,
        Rule::not_in => Relation::NotIn,
        Rule::in_ => Relation::Op(Op::In),
        _ => Relation::Op(comparison(rule).unwrap_or(Op::Eq)),
    }
}

fn comparison(rule: Rule) -> Option<Op> {
    Some(match rule {
        Rule::equals => Op::Eq,
        Rule::differs => Op::Ne,
        Rule::below => Op::Lt,
        Rule::at_most => Op::Le,
        Rule::above => Op::Gt,
        Rule::at_least => Op::Ge,
        _ => return None,
    })
}

fn atom(pair: Pair<Rule>, depth: usize) -> Parsed<Expr> {
    let form = match pair.as_rule() {
        Rule::number => number(&pair)?,
        Rule::name => Form::Name(pair.as_str().into()),
        Rule::printed => {
            let message = "a formula of an entry may stand only in a row of a `cover`";
            return Err(Diagnostic::at(span(&pair), message));
        }
        Rule::curly => curly(&pair, depth)?,
        _ => bracketed(&pair, depth)?,
    };
    Ok(Expr { form, span: span(&pair) })
}

/// The value of digits with a point and an exponent, and the position of the last digit.
pub fn decimal(text: &str) -> Option<(Rational, i64)> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let exponent = exponent.parse::<i32>().ok().filter(|size| size.unsigned_abs() <= MAX_DIGITS)?;
    u32::try_from(whole.len() + fraction.len()).ok().filter(|digits| *digits <= MAX_DIGITS)?;
    let places = i32::try_from(fraction.len()).ok()? - exponent;
    let digits: BigInt = format!("{whole}{fraction}").parse().ok()?;
    let scale = BigInt::from(10).pow(places.unsigned_abs());
    Some((if places > 0 { Rational::new(digits, scale)? } else { (digits * scale).into() }, places.into()))
}

fn number(pair: &Pair<Rule>) -> Parsed<Form> {
    let read = decimal(&pair.as_str().replace('_', "").replace('−', "-"));
    read.map(|(value, places)| Form::Number { value, places }).ok_or_else(|| {
        Diagnostic::at(span(pair), "this number is too long to hold exactly")
            .hint(format!("a number has at most {MAX_DIGITS} digits and an exponent of at most that size"))
    })
}

/// Parentheses, a tuple or a generator.
fn bracketed(pair: &Pair<Rule>, depth: usize) -> Parsed<Form> {
    let Arguments { mut items, event, .. } = arguments(pair, depth)?;
    if let Some(event) = event.first() {
        return Err(Diagnostic::at(event.span, "a condition after `|` needs a name before the bracket")
            .hint("as in `E[x | event]` or `pi(a | s)`; to join two conditions, write `or`"));
    }
    Ok(if has(pair, Rule::clauses) {
        items.remove(0).form
    } else if items.len() == 1 && pair.as_rule() == Rule::round && !has(pair, Rule::comma) {
        Form::Parenthesized(Box::new(items.remove(0)))
    } else {
        Form::Op(Op::Tuple, items)
    })
}

fn arguments(pair: &Pair<Rule>, depth: usize) -> Parsed<Arguments> {
    let mut items = expressions(pair, depth)?;
    if let Some(pair) = children(pair, Rule::clauses).next() {
        let body = items.remove(0);
        let whole = body.span.to(span(&pair));
        items.push(Expr { form: Form::Generator(Box::new(body), clauses(pair, depth)?), span: whole });
    }
    let event = children(pair, Rule::event).next().map_or(Ok(vec![]), |event| expressions(&event, depth))?;
    Ok(Arguments { items, event, span: span(pair) })
}

fn curly(pair: &Pair<Rule>, depth: usize) -> Parsed<Form> {
    let mut members: Vec<Member> = vec![];
    for member in children(pair, Rule::member) {
        let (key, value) = one_or_two(&member, depth)?;
        if members.first().is_some_and(|first| first.value.is_some() != value.is_some()) {
            return Err(Diagnostic::at(span(&member), "some entries here have a value and some have none")
                .hint("a table is `{a: 1, b: 2}` and a set is `{a, b}`"));
        }
        members.push(Member { key, value });
    }
    Ok(match children(pair, Rule::clauses).next() {
        Some(pair) => Form::Comprehension(Box::new(members.remove(0)), clauses(pair, depth)?),
        None => Form::Curly(members),
    })
}

pub fn clauses(pair: Pair<Rule>, depth: usize) -> Parsed<Vec<Clause>> {
    let mut clauses: Vec<Clause> = vec![];
    let mut follows_comma = false;
    for part in pair.into_inner() {
        match (part.as_rule(), clauses.last_mut()) {
            (Rule::binder, _) => clauses.push(clause(&part, follows_comma, depth)?),
            (Rule::filter, Some(last)) => last.conditions.extend(expressions(&part, depth)?),
            (rule, _) => follows_comma = rule == Rule::comma,
        }
    }
    Ok(clauses)
}

fn clause(pair: &Pair<Rule>, follows_comma: bool, depth: usize) -> Parsed<Clause> {
    let after = expressions(pair, depth)?.pop();
    let (domain, bound) = match pair.clone().into_inner().find_map(|part| comparison(part.as_rule())) {
        Some(op) => (None, after.map(|bound| (op, bound))),
        None => (after, None),
    };
    let pattern = pattern(child(pair, Rule::pattern));
    Ok(Clause { pattern, domain, bound, conditions: vec![], follows_comma, span: span(pair) })
}

fn pattern(pair: Pair<Rule>) -> Pattern {
    if let Some(name) = children(&pair, Rule::name).next() {
        return Pattern::Name(word(name));
    }
    let mut parts: Vec<_> = children(&pair, Rule::pattern).map(pattern).collect();
    if has(&pair, Rule::comma) { Pattern::Tuple(parts) } else { parts.remove(0) }
}
