//! Enclosures, against published digits.

use probcert::kernel::number::{Facts, NumberError, Signs};

use crate::random::Random;
use crate::scalars::scalar;

#[test]
fn decimals_are_correctly_rounded() {
    // The long ones are from OEIS A001113, A002162, A002193, A002392, A002580 and A068985.
    for (text, digits, wanted) in [
        ("exp(1)", 50, "2.7182818284590452353602874713526624977572470937000"),
        ("log(2)", 50, "0.69314718055994530941723212145817656807550013436026"),
        ("sqrt(2)", 50, "1.4142135623730950488016887242096980785696718753769"),
        ("log(10)", 40, "2.302585092994045684017991454684364207601"),
        ("2^(1/3)", 30, "1.25992104989487316476721060728"),
        ("-exp(-1)", 30, "-0.367879441171442321595523770161"),
        ("1/4", 15, "0.250000000000000"),
        ("1234/10^33", 15, "1.23400000000000e-30"),
        ("1/1000", 3, "0.00100"),
        ("-2/3", 1, "-0.7"),
        ("9999/10", 3, "1.00e3"),
        ("999", 3, "999"),
        ("9994/10000", 3, "0.999"),
        ("9995/10000", 3, "1.00"),
        ("1/8", 2, "0.12"),
        ("3/8", 2, "0.38"),
        ("1/8 + exp(-300)", 2, "0.13"),
        ("0", 15, "0"),
    ] {
        assert_eq!(scalar(text).decimal(digits).unwrap(), wanted);
        assert!(serde_json::from_str::<f64>(wanted).is_ok());
    }
    let mut random = Random(5);
    for _ in 0..1000 {
        let (top, power) = (random.between(1, 1 << 20), random.between(-200, 200) as i32);
        let found: f64 = scalar(&format!("{top}*2^({power})")).decimal(5).unwrap().parse().unwrap();
        assert_eq!(format!("{found:.4e}"), format!("{:.4e}", top as f64 * 2f64.powi(power)));
    }
    assert_eq!(scalar("-sqrt(2)").floor(), Ok((-2).into()));
    assert_eq!(scalar("sqrt(10^60 - 1)").floor().unwrap().to_string(), "9".repeat(30));
    assert!(matches!(scalar("x").floor(), Err(NumberError::Undecided(_))));
}

#[test]
fn enclosures_never_separate_equal_constants() {
    for text in ["sqrt(3 + 2*sqrt(2)) - 1 - sqrt(2)", "(7 + 5*sqrt(2))^(1/3) - 1 - sqrt(2)"] {
        assert!(Signs::ZERO.within(Facts::default().signs(&scalar(text))), "{text}");
    }
    let zero = scalar("sqrt(3 + 2*sqrt(2)) - 1 - sqrt(2)");
    assert!(matches!(zero.floor(), Err(NumberError::Undecided(_))));
}
