//! A fraction from its residue.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, ToPrimitive, Zero};

/// The numerator and the positive denominator of the fraction with this residue, if they are too
/// short to be chance. Euclid's algorithm then meets a huge quotient.
pub fn fraction(residue: BigInt, modulus: BigInt) -> Option<(BigInt, BigInt)> {
    let (mut next, mut last) = (residue.mod_floor(&modulus), modulus);
    let (mut factor, mut last_factor, bits) = (BigInt::one(), BigInt::zero(), last.bits());
    while next.bits() + factor.bits() + 64 > bits {
        if next.is_zero() {
            return None;
        }
        if let Some([a, b, c, d]) = short_steps(&last, &next) {
            (last, next) = (&last * a + &next * b, &last * c + &next * d);
            (last_factor, factor) = (&last_factor * a + &factor * b, &last_factor * c + &factor * d);
            continue;
        }
        let (quotient, rest) = last.div_rem(&next);
        last_factor -= quotient * &factor;
        std::mem::swap(&mut factor, &mut last_factor);
        last = std::mem::replace(&mut next, rest);
    }
    Some((next * factor.signum(), factor.abs()))
}

/// The matrix of those steps of Euclid's algorithm that the leading bits decide (Lehmer's method).
fn short_steps(last: &BigInt, next: &BigInt) -> Option<[i64; 4]> {
    let shift = last.bits().saturating_sub(61);
    let (mut x, mut y) = ((last >> shift).to_i64()?, (next >> shift).to_i64()?);
    let [mut a, mut b, mut c, mut d] = [1, 0, 0, 1];
    while y + c != 0 && y + d != 0 && (x + a) / (y + c) == (x + b) / (y + d) {
        let quotient = (x + a) / (y + c);
        [a, b, c, d, x, y] = [c, d, a - quotient * c, b - quotient * d, y, x - quotient * y];
    }
    (b != 0).then_some([a, b, c, d])
}
