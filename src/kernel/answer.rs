//! What a proved `find` or `compare` says, read from its statement.

use super::context::Context;
use super::error::{ProofFault, Result, require};
use super::eval::Evaluator;
use super::statement::{Kind, Statement};
use super::term::{Head, Op, Term};
use super::theory::Theory;
use super::value::Value;

#[derive(Clone, Debug)]
pub enum Answer {
    /// From the one part `of = value`.
    Value { of: Term, value: Term },
    /// From the one part `x = factor * y`.
    Multiple { x: Term, y: Term, factor: Term },
    /// From the parts `x = values[0]` and `y = values[1]`, where no multiple of y is x.
    /// `flipped` holds the path of keys to each entry at which the two have opposite signs.
    OtherDirection { x: Term, y: Term, values: [Term; 2], flipped: Vec<Vec<Value>> },
}

/// Whether a term can be an answer.
pub fn is_closed_form(theory: &Theory, term: &Term) -> bool {
    !theory.uses(term).draws
        && !term.any(&mut |inner| matches!(inner.head(), Head::Op(op) if op.binds_draws()))
}

fn no_answer() -> ProofFault {
    ProofFault::Malformed("the statement is not in the form of an answer to find or compare".into())
}

impl Answer {
    /// `None` for the kinds of statement that ask no question.
    pub fn read(theory: &Theory, kind: Kind, statement: &Statement) -> Result<Option<Answer>> {
        if !matches!(kind, Kind::Find | Kind::Compare) {
            return Ok(None);
        }
        let equations = statement.parts.iter().map(|part| part.as_op(Op::Eq)).collect::<Option<Vec<_>>>();
        let closed = |term: &Term| require(is_closed_form(theory, term), no_answer()).map(|()| term.clone());
        Ok(Some(match (kind, &equations.ok_or_else(no_answer)?[..]) {
            (Kind::Find, [[of, value]]) => Answer::Value { of: of.clone(), value: closed(value)? },
            (Kind::Compare, [[x, multiple]]) => {
                let Some([factor, y]) = multiple.as_op(Op::Mul) else { return Err(no_answer().into()) };
                require(Context::of(theory, statement)?.shape(factor)?.is_number(), no_answer())?;
                Answer::Multiple { x: x.clone(), y: y.clone(), factor: closed(factor)? }
            }
            (Kind::Compare, [[x, of_x], [y, of_y]]) => {
                let values = [closed(of_x)?, closed(of_y)?];
                let flipped = flipped_if_apart(theory, &values)?;
                Answer::OtherDirection { x: x.clone(), y: y.clone(), values, flipped }
            }
            _ => return Err(no_answer().into()),
        }))
    }
}

/// Both values as flat tables with the same keys. A number is broadcast over the keys of the other.
pub fn leaves_alike(evaluator: &mut Evaluator, [x, y]: [&Value; 2]) -> Result<[Value; 2]> {
    let product = evaluator.binary(Op::Mul, x, y)?;
    let blank = evaluator.binary(Op::Mul, &product, &0.into())?;
    let mut leaves = |value: &Value| {
        let spread = evaluator.sum(&[blank.clone(), value.clone()])?;
        evaluator.apply(Op::Leaves, &[spread])
    };
    Ok([leaves(x)?, leaves(y)?])
}

/// Checks that no multiple of the second value is the first.
fn flipped_if_apart(theory: &Theory, [x, y]: &[Term; 2]) -> Result<Vec<Vec<Value>>> {
    let context = Context::root(theory);
    let mut evaluator = context.evaluator();
    let (x, y, zero) = (context.evaluate(x)?, context.evaluate(y)?, Value::from(0));
    let [x, y] = leaves_alike(&mut evaluator, [&x, &y])?;
    let product = evaluator.binary(Op::Mul, &x, &y)?;
    let (mut flipped, mut pivot) = (vec![], None);
    for (position, (path, entry)) in product.as_table()?.entries().enumerate() {
        if evaluator.compare(Op::Lt, entry, &zero)? {
            flipped.push(path.entries().to_vec());
        }
        if pivot.is_none() && evaluator.compare(Op::Ne, &y.entries()[position], &zero)? {
            pivot = Some(position);
        }
    }
    let (left, right) = match pivot {
        Some(at) => (
            evaluator.binary(Op::Mul, &x, &y.entries()[at])?,
            evaluator.binary(Op::Mul, &y, &x.entries()[at])?,
        ),
        None => (x, zero),
    };
    require(evaluator.compare(Op::Ne, &left, &right)?, no_answer()).map(|()| flipped)
}
