//! Values of terms that owe nothing to probcert's arithmetic.

use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive, Zero};
use probcert::kernel::number::{Rational, Signs};
use probcert::kernel::term::{Head, Op, Term};

pub fn exact(value: &Rational) -> BigRational {
    BigRational::new_raw(value.numerator(), value.denominator())
}

pub fn ratio(top: i64, bottom: i64) -> BigRational {
    BigRational::new(top.into(), bottom.into())
}

/// The values of x, y and z.
pub type Point = [BigRational; 3];

fn leaf(term: &Term, point: &Point) -> BigRational {
    match term.head() {
        Head::Number(value) => exact(value),
        Head::Call(name) => point["xyz".find(&**name).unwrap()].clone(),
        _ => panic!("not a leaf: {term}"),
    }
}

pub fn substitute(term: &Term, point: &Point) -> Option<BigRational> {
    let Head::Op(op) = term.head() else { return Some(leaf(term, point)) };
    let parts = term.children().iter().map(|part| substitute(part, point)).collect::<Option<Vec<_>>>()?;
    match (op, &parts[..]) {
        (Op::Add, _) => Some(parts.iter().sum()),
        (Op::Mul, _) => Some(parts.iter().product()),
        (Op::Neg, [x]) => Some(-x),
        (Op::Div, [x, y]) => (!y.is_zero()).then(|| x / y),
        (Op::Pow, [x, y]) => (!x.is_zero() || !y.is_negative()).then(|| x.pow(y.to_i32().unwrap())),
        _ => panic!("not rational: {term}"),
    }
}

/// `None` where a value is undefined, or is so large or so near a pole that floats cannot tell.
pub fn approximate(term: &Term, point: &Point, margin: f64) -> Option<f64> {
    let Head::Op(op) = term.head() else { return leaf(term, point).to_f64() };
    let parts = term.children().iter().map(|x| approximate(x, point, margin)).collect::<Option<Vec<_>>>()?;
    let value = match (op, &parts[..]) {
        (Op::Add, _) => parts.iter().sum(),
        (Op::Mul, _) => parts.iter().product(),
        (Op::Neg, [x]) => -x,
        (Op::Exp, [x]) => x.exp(),
        (Op::Div, [x, y]) if y.abs() > margin => x / y,
        (Op::Log, [x]) if *x > margin => x.ln(),
        (Op::Sqrt, [x]) if *x > margin => x.sqrt(),
        (Op::Pow, [x, y]) if *x > margin || *y == y.round().abs() => x.powf(*y),
        _ => return None,
    };
    (value.abs() * margin < 1.0).then_some(value)
}

pub fn sign<T: Signed>(value: &T) -> Signs {
    if value.is_zero() {
        Signs::ZERO
    } else if value.is_positive() {
        Signs::POSITIVE
    } else {
        Signs::NEGATIVE
    }
}
