//! Constants as correctly rounded decimals.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::Signed;

use crate::kernel::number::{NumberError, Rational, Scalar};

impl Scalar {
    /// The nearest decimal with so many significant digits, at least one, as a JSON number. Ties go to even.
    pub fn decimal(&self, significant_digits: u8) -> Result<String, NumberError> {
        self.rounded(|value| decimal(value, significant_digits.max(1).into()))
    }
}

fn decimal(value: &Rational, digits: i64) -> String {
    if value.is_zero() {
        return "0".into();
    }
    let (top, bottom) = (value.numerator().abs(), value.denominator());
    let ten_to = |power: i64| num_traits::Pow::pow(BigInt::from(10), power.max(0).unsigned_abs());
    // Too low at first, since log10(2) is within 10^-9 of this ratio. The first that fits is right.
    let mut exponent =
        (top.bits().cast_signed() - bottom.bits().cast_signed()) * 301_029_996 / 1_000_000_000 - 2;
    let mut text = loop {
        let divisor = &bottom * ten_to(exponent + 1 - digits);
        let (quotient, remainder) = (&top * ten_to(digits - 1 - exponent)).div_rem(&divisor);
        let rounded = &quotient + u8::from(remainder * 2 + u8::from(quotient.is_odd()) > divisor);
        if rounded < ten_to(digits) {
            break rounded.to_string();
        }
        exponent += 1;
    };
    let mut suffix = String::new();
    let point = match usize::try_from(exponent) {
        Ok(whole) if exponent < digits => whole + 1,
        Err(_) if exponent >= -7 => {
            (exponent..0).for_each(|_| text.insert(0, '0'));
            1
        }
        _ => {
            suffix = format!("e{exponent}");
            1
        }
    };
    if point < text.len() {
        text.insert(point, '.');
    }
    format!("{}{text}{suffix}", if value.is_negative() { "-" } else { "" })
}
