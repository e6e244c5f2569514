//! Sums of many terms, against adding them in turn.

use num_rational::BigRational;
use num_traits::Zero;
use probcert::kernel::number::{Facts, Scalar, Signs, Sum};

use crate::random::Random;
use crate::reference::{exact, ratio};
use crate::scalars::{evaluate, scalar};

#[test]
fn sums_agree_with_adding_in_turn() {
    let mut random = Random(6);
    let (mut sum, mut in_turn) = (Sum::default(), Scalar::from(0));
    let (mut rationals, mut wanted) = (Sum::default(), BigRational::zero());
    for _ in 0..300 {
        let (top, bottom) = (random.between(-99, 99), random.between(1, 1 << 24));
        let shape = random.pick(&["1", "sqrt(2)", "x", "x/(1 + x)", "1/(1 + x)", "y/(x - y)"]);
        let value = scalar(&format!("{top}/{bottom}*{shape}"));
        sum.add(&value).unwrap();
        in_turn = in_turn.plus(&value).unwrap();
        rationals.add(&scalar(&format!("{top}/{bottom}"))).unwrap();
        wanted += ratio(top, bottom);
    }
    assert_eq!(sum.finish().unwrap(), in_turn);
    assert_eq!(exact(rationals.finish().unwrap().as_rational().unwrap()), wanted);
}

#[test]
fn long_constants_that_are_not_multiplied_out_keep_their_values() {
    let float = |x: &Scalar| x.decimal(15).unwrap().parse::<f64>().unwrap();
    let mut random = Random(7);
    let mut sum_of = |count: i64, text: fn(i64) -> String, value: fn(f64) -> f64| {
        let (mut sum, mut expected) = (Sum::default(), 0.0);
        for n in 2..count {
            let factor = random.between(-9, 9);
            sum.add(&scalar(&text(n)).times(&factor.into()).unwrap()).unwrap();
            expected += factor as f64 * value(n as f64);
        }
        (sum.finish().unwrap(), expected)
    };
    let (a, x) = sum_of(300, |n| format!("sqrt({n})"), f64::sqrt);
    let (b, y) = sum_of(300, |n| format!("1/(1 + sqrt({n}))"), |n| 1.0 / (1.0 + n.sqrt()));
    let (c, z) = sum_of(40, |n| format!("1/({n} - exp(1))^2"), |n| (n - 1_f64.exp()).powi(-2));
    let (square, product) = (a.power(2).unwrap(), a.times(&b).unwrap());
    assert!(square.cost() < 2 * a.cost() && c.denominator().len() > 12);
    assert!(a.negated().times(&a).unwrap().plus(&square).unwrap().is_zero());
    let inverse = c.over(&product).unwrap();
    for (value, expected) in [(square, x * x), (product, x * y), (c, z), (inverse, z / (x * y))] {
        assert!((float(&value) / expected - 1.0).abs() < 1e-9, "{} is not {expected}", float(&value));
        assert_eq!(Facts::default().signs(&value) == Signs::POSITIVE, expected > 0.0);
    }
}

#[test]
fn a_long_denominator_beneath_a_long_constant_changes_no_value() {
    let mut random = Random(11);
    for _ in 0..2 {
        let unit = scalar(&format!("{}/{}^40", random.between(1, 99), random.between(4, 99)));
        let (mut whole, mut by_terms) = (Sum::default(), Sum::default());
        for n in 1..180 {
            let part = scalar(&format!("{}/{}*sqrt({n})", random.between(1, 99), random.between(1, 99)));
            whole.add(&part).unwrap();
            by_terms.add(&part.times(&unit).unwrap()).unwrap();
        }
        let (fast, plain) = (whole.finish().unwrap().times(&unit).unwrap(), by_terms.finish().unwrap());
        assert!(fast.cost() < plain.cost());
        assert_eq!(fast.minus(&plain).unwrap().plus(&1.into()).unwrap(), 1.into());
        assert_eq!(evaluate(&fast.to_term(), &Facts::default()).unwrap(), fast);
        for shape in ["x*x", "1/x", "x + x/3^50", "sqrt(x)", "log(x)", "(x + 1)/(x - sqrt(2))"] {
            let [fast, plain] =
                [&fast, &plain].map(|x| scalar(&shape.replace('x', &format!("({})", x.to_term()))));
            assert_eq!(fast.decimal(30), Ok(plain.decimal(30).unwrap()), "{shape}");
        }
    }
}
