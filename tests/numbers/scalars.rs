//! Scalars and facts from text.

use probcert::kernel::number::{Facts, NumberError, Rational, Scalar, Signs};
use probcert::kernel::term::{Head, Op, Term};

pub fn term(text: &str) -> Term {
    Term::parse(text).unwrap()
}

pub fn evaluate(term: &Term, facts: &Facts) -> Result<Scalar, NumberError> {
    let Head::Op(op) = term.head() else {
        return Ok(term.as_number().map_or_else(|| Scalar::symbol(term.clone()), |x| x.clone().into()));
    };
    let parts = term.children().iter().map(|part| evaluate(part, facts)).collect::<Result<Vec<_>, _>>()?;
    match (op, &parts[..]) {
        (Op::Add, _) => parts.iter().try_fold(Scalar::from(0), |a, b| a.plus(b)),
        (Op::Mul, _) => parts.iter().try_fold(Scalar::from(1), |a, b| a.times(b)),
        (Op::Neg, [x]) => Ok(x.negated()),
        (Op::Div, [x, y]) => x.over(y),
        (Op::Exp, [x]) => x.exp(),
        (Op::Log, [x]) => x.log(facts),
        (Op::Sqrt, [x]) => x.log(facts)?.over(&2.into())?.exp(),
        (Op::Pow, [x, y]) => match y.as_rational().and_then(Rational::to_i64) {
            Some(power) => x.power(power),
            None => x.log(facts)?.times(y)?.exp(),
        },
        _ => panic!("not arithmetic: {term}"),
    }
}

pub fn scalar(text: &str) -> Scalar {
    evaluate(&term(text), &Facts::default()).unwrap()
}

pub fn comparison(text: &str, facts: &Facts) -> (Scalar, Signs) {
    let term = term(text);
    let (op, left, right) = term.as_comparison().unwrap();
    let signs = match op {
        Op::Eq => Signs::ZERO,
        Op::Ne => Signs::NONZERO,
        Op::Lt => Signs::NEGATIVE,
        Op::Le => Signs::NONPOSITIVE,
        Op::Gt => Signs::POSITIVE,
        _ => Signs::NONNEGATIVE,
    };
    (evaluate(&left.minus(right), facts).unwrap(), signs)
}

/// The names `G i j k n t` are integers.
pub fn given(hypotheses: &str) -> Facts {
    let mut facts = Facts::default();
    "G i j k n t".split(' ').for_each(|name| facts.assume_integer(&term(name)));
    for hypothesis in hypotheses.split_terminator(", ") {
        let (difference, signs) = comparison(hypothesis, &facts);
        facts.assume(&difference, signs);
    }
    facts
}
