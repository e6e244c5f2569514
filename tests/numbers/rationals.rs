//! Rationals against `num-rational`.

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive, Zero};
use probcert::kernel::number::{Facts, Rational, Scalar, Signs};

use crate::random::Random;
use crate::reference::{ratio, sign};
use crate::scalars::{scalar, term};

#[test]
fn rationals_agree_with_num_rational_around_the_ends_of_machine_integers() {
    let mut random = Random(1);
    let mut draw = || loop {
        let [top, bottom]: [BigInt; 2] = [(); 2].map(|()| {
            let near = (BigInt::from(1) << random.pick(&[0, 1, 5, 31, 32, 62, 63, 63, 64, 127, 200]))
                + random.between(-2, 2);
            near * random.pick(&[1, 1, -1, -1, 6, -35])
        });
        match Rational::new(top.clone(), bottom.clone()) {
            Some(value) => break (value, BigRational::new(top, bottom)),
            None => assert!(bottom.is_zero()),
        }
    };
    let check = |found: Rational, wanted: BigRational| {
        assert_eq!((&found.numerator(), &found.denominator()), (wanted.numer(), wanted.denom()));
        assert_eq!(Some(&found), Rational::new(wanted.numer().clone(), wanted.denom().clone()).as_ref());
        assert_eq!(found.to_i64(), wanted.numer().to_i64().filter(|_| wanted.is_integer()));
        assert_eq!(found.bits(), wanted.numer().bits().max(wanted.denom().bits()));
        assert_eq!((Signs::of(&found), found.to_string()), (sign(&wanted), wanted.to_string()));
    };
    for _ in 0..3000 {
        let ((a, x), (b, y)) = (draw(), draw());
        check(&a + &b, &x + &y);
        check(&a - &b, &x - &y);
        check(&(&a + &b) - &b, x.clone());
        check(&a - &a.clone(), BigRational::zero());
        check(&a * &b, &x * &y);
        check(a.abs(), x.abs());
        check(a.floor(), x.floor());
        check(a.ceil(), x.ceil());
        assert_eq!((a.cmp(&b), a == b), (x.cmp(&y), x == y));
        assert_eq!(a.checked_div(&b).is_none(), y.is_zero());
        if let Some(quotient) = a.checked_div(&b) {
            check(quotient, &x / &y);
            check(b.pow(-3).unwrap(), y.pow(-3));
        }
    }
    check(-&Rational::from(i64::MIN), -ratio(i64::MIN, 1));
    check(&Rational::from(-i64::MAX) - &Rational::ONE, ratio(i64::MIN, 1));
}

#[test]
fn factors_multiply_back() {
    let mut random = Random(2);
    for _ in 0..300 {
        let factors =
            (0..random.between(1, 4)).map(|_| BigInt::from(random.next() >> random.between(30, 63)) + 1);
        let number =
            Scalar::from(Rational::from(factors.product::<BigInt>().pow(random.pick(&[1, 1, 2, 3]))));
        assert_eq!(number.log(&Facts::default()).unwrap().exp().unwrap(), number);
    }
}

#[test]
fn a_real_power_of_a_rational_has_the_form_of_its_exponential() {
    let mut random = Random(12);
    for _ in 0..500 {
        let base = scalar(&format!("{}/{}", random.between(1, 99_999), random.between(1, 9_999)));
        let exponent = scalar(&format!("{}/{}", random.between(-9, 9), random.between(1, 6)));
        let plain = base.log(&Facts::default()).unwrap().times(&exponent).unwrap().exp();
        assert_eq!(base.as_rational().unwrap().real_power(exponent.as_rational().unwrap()), plain);
    }
}

#[test]
fn long_numerals_are_written_and_read_as_num_bigint_does() {
    let mut random = Random(13);
    for words in [0, 1, 2, 3, 16, 17, 40, 300, 5000] {
        let whole = (0..words)
            .fold(BigInt::ZERO, |whole, _| (whole << 64) + random.pick(&[0, 1, 3]) * (random.next() / 3));
        for whole in [-&whole, whole, BigInt::from(10).pow(19 * words)] {
            assert_eq!(Rational::from(whole.clone()).to_string(), whole.to_string());
            assert_eq!(term(&whole.to_string()).as_number().unwrap().numerator(), whole);
        }
    }
}

#[test]
fn long_fractions_are_reduced_whatever_the_lengths_of_their_quotients() {
    let mut random = Random(14);
    for _ in 0..12 {
        let mut whole =
            |most| (0..random.between(1, most)).fold(BigInt::from(1), |x, _| (x << 64) + random.next());
        // A continued fraction is in lowest terms, and its entries are the quotients of Euclid's algorithm.
        let (mut top, mut bottom) = (BigInt::from(1), BigInt::ZERO);
        for most in [200, 1, 200, 1, 1] {
            (top, bottom) = (whole(most) * &top + bottom, top);
        }
        let common = whole(200);
        let fraction = Rational::new(&top * &common, &bottom * &common).unwrap();
        assert_eq!((fraction.numerator(), fraction.denominator()), (top, bottom));
    }
}
