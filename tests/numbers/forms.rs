//! The normal forms of scalars, against substitution and floats.

use probcert::kernel::number::{Facts, MAX_BITS, NumberError, Rational, Scalar};
use probcert::kernel::term::Op;
use probcert::prover::tidy::tidy;

use crate::random::{FIELD, REAL, Random};
use crate::reference::{approximate, ratio, sign, substitute};
use crate::scalars::{evaluate, given, scalar, term};

#[test]
fn sizes_are_limited() {
    let too_large = |result: Result<Scalar, NumberError>| matches!(result, Err(NumberError::TooLarge(_)));
    for text in [
        "2^(2^32)",
        "3^(-9223372036854775808)",
        "2^(2^100 + 1/2)",
        "sqrt(2)^(2^40)",
        "x^(2^40)",
        "(1/(1 + x))^(2^32)",
        "(a + b + c + d + e + f + g + h)^64",
        &format!("{}x{}", "exp(".repeat(40), ")".repeat(40)),
    ] {
        assert!(too_large(evaluate(&term(text), &Facts::default())), "{text}");
    }
    assert!(too_large((0..64).try_fold(Scalar::from(2), |x, _| x.times(&x))));
    assert!(too_large(
        (0..30).try_fold(scalar("x"), |x, _| x.exp()?.plus(&x.plus(&1.into())?.log(&given(""))?))
    ));
    assert_eq!(Rational::from(2).pow(MAX_BITS as i64 - 1).unwrap().bits(), MAX_BITS);
    assert_eq!(scalar("(-1)^9223372036854775807 + 0^0 + 0^9223372036854775807"), 0.into());
    assert_eq!(scalar("0").power(-1), Err(NumberError::DivisionByZero));
    assert_eq!(scalar("x").over(&scalar("sqrt(8) - 2*sqrt(2)")), Err(NumberError::DivisionByZero));
    assert!(["0", "-1", "1 - sqrt(2)", "-exp(x)"].iter().all(|x| scalar(x).log(&given("")).is_err()));
}

#[test]
fn equal_values_have_one_form() {
    let facts = given("p > 0, p < 1, q < 0");
    for text in [
        "exp(log(1/2)) = 1/2",
        "sqrt(12) = 2*sqrt(3)",
        "sqrt(2)*sqrt(3) = sqrt(6)",
        "log(exp(x)) = x",
        "log(6) = log(2) + log(3)",
        "exp(log(2)/3)^3 = 2",
        "exp(a)/(exp(a) + exp(b)) + exp(b)/(exp(a) + exp(b)) = 1",
        "log(exp(x)/(1 + exp(x))) = x - log(1 + exp(x))",
        "1/(1 + exp(-x)) = exp(x)/(1 + exp(x))",
        "(1 - p)^n*(1 - p) = (1 - p)^(n + 1)",
        "(1 - p)^n/(1 - p) = (1 - p)^(n - 1)",
        "log(p*(1 - p)) = log(p) + log(1 - p)",
        "sqrt(p*(1 - p))^2 = p - p^2",
        "sqrt(q^2) = -q",
        "sqrt(x^2)^2 = x^2",
        "2^n*3^n = 6^n",
        "1/(1 + sqrt(2)) = sqrt(2) - 1",
        "1/(sqrt(2) + sqrt(3) + sqrt(5)) = (3*sqrt(2) + 2*sqrt(3) - sqrt(30))/12",
        "(1 - x^128)/(1 - x) = (1 + x^64)*(1 - x^64)/(1 - x)",
        "(x^2 - y^2)/(x - y) = x + y",
        "log(1000003*999983*257^2) = log(1000003) + log(999983) + 2*log(257)",
        "log(4294967291*4294967279) = log(4294967291) + log(4294967279)",
        "sqrt(3^1001*(2^127 - 1)^2) = 3^500*(2^127 - 1)*sqrt(3)",
    ] {
        let [left, right] = [0, 1].map(|side| evaluate(&term(text).children()[side], &facts).unwrap());
        assert_eq!(left, right, "{text}");
    }
    assert_ne!(scalar("sqrt(x^2)"), scalar("x"));
}

#[test]
fn conjugates_that_are_secretly_zero_are_not_divided_by() {
    // The product of the two primes is too large to factor.
    let twice = "sqrt((2^61 - 1)*(2^89 - 1)) + sqrt(2^61 - 1)*sqrt(2^89 - 1)";
    assert_eq!(scalar(&format!("2^76/({twice})")).decimal(10).unwrap(), "1.000000000");
}

#[test]
fn quotients_agree_with_substitution() {
    let mut random = Random(3);
    let mut compared = 0;
    for _ in 0..600 {
        let source = term(&random.text(4, &["x", "y", "z", "x", "1", "2", "3/2", "x - 1"], FIELD));
        let value = evaluate(&source, &Facts::default());
        let forms = value.as_ref().map(|value| {
            let below = value.denominator().into_iter().map(|(x, power)| x.power(power.into()).unwrap());
            let below = below.fold(Scalar::from(1), |all, factor| all.times(&factor).unwrap());
            [value.to_term(), tidy(value), value.numerator().to_term().binary(Op::Div, &below.to_term())]
        });
        for _ in 0..6 {
            let point = [(); 3].map(|()| ratio(random.between(-3, 3), random.between(1, 2)));
            let Some(wanted) = substitute(&source, &point) else { continue };
            compared += 1;
            for form in forms.as_ref().unwrap() {
                assert_eq!(substitute(form, &point).as_ref(), Some(&wanted), "{source} as {form}");
            }
        }
    }
    assert!(compared > 2000);
}

#[test]
fn real_functions_agree_with_floats() {
    let mut random = Random(4);
    let (mut compared, mut enclosed) = (0, 0);
    for round in 0..3000 {
        let leaves = ["2", "3", "1/2", "12/5", "-1", "x", "y", "x*y", "1 - x"];
        let source = term(&random.text(3, &leaves[..if round % 3 == 0 { 5 } else { 9 }], REAL));
        let point = [(); 3].map(|()| ratio(random.between(-7, 9), 4));
        let Some(wanted) = approximate(&source, &point, 0.01) else { continue };
        let close = |found: f64| (found - wanted).abs() < 1e-6;
        let mut facts = Facts::default();
        if round % 2 == 0 {
            facts.assume(&scalar("x"), sign(&point[0]));
        }
        let value = evaluate(&source, &facts).unwrap();
        for form in [value.to_term(), tidy(&value)] {
            assert!(approximate(&form, &point, 0.0).is_some_and(close), "{source} as {form}");
        }
        compared += 1;
        if wanted.abs() > 1e-6 {
            assert!(sign(&wanted).within(facts.signs(&value)), "{source}");
            if value.is_constant() {
                assert!(close(value.decimal(12).unwrap().parse().unwrap()), "{source}");
                assert_eq!(facts.signs(&value), sign(&wanted), "{source}");
                enclosed += 1;
            }
        }
    }
    assert!(compared > 1200 && enclosed > 400);
}

#[test]
fn terms_read_plainly() {
    for text in
        ["3/4 + 3*sqrt(3)/8", "7*log(2)/6 - log(3)/2", "2^(1/3)", "-3*x/8", "-x/8", "sqrt(2) + sqrt(6)"]
    {
        assert_eq!(scalar(text).to_term(), term(text));
    }
    assert_eq!(scalar("x*exp(y)/(1 + log(z + x))").symbols(), ["x", "y", "z"].map(term));
    let terms = [(Rational::from(3), vec![]), (Rational::ONE, vec![(term("x"), 2), (term("y"), 1)])];
    assert_eq!(scalar("x^2 + 3/y").terms().unwrap(), terms);
    assert_eq!(scalar("x + sqrt(2)").terms(), None);
}
