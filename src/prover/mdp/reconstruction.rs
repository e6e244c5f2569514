//! A fraction from its residue, by Euclid's algorithm.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;

/// The words of two natural numbers side by side, from the lowest to the last that is not 0 in both.
struct Pair(Vec<[u64; 2]>);

impl Pair {
    fn of(numbers: [&BigUint; 2]) -> Pair {
        let mut words = numbers.map(BigUint::iter_u64_digits);
        let next = || Some(words.each_mut().map(Iterator::next)).filter(|next| *next != [None; 2]);
        Pair(std::iter::from_fn(next).map(|next| next.map(Option::unwrap_or_default)).collect())
    }

    fn numbers(&self) -> [BigUint; 2] {
        let halves = |side: usize| {
            self.0.iter().flat_map(move |words| [0, 32].map(|shift| (words[side] >> shift) as u32))
        };
        [0, 1].map(|side| BigUint::new(halves(side).collect()))
    }

    fn bits(&self, side: usize) -> u64 {
        let top = self.0.iter().rposition(|words| words[side] != 0);
        top.map_or(0, |at| 64 * at as u64 + u64::from(self.0[at][side].ilog2()) + 1)
    }

    /// The leading 61 bits of the first number, and the bits of the second in the same places.
    fn leading(&self) -> [i64; 2] {
        let shift = self.bits(0).saturating_sub(61);
        let word = |at: u64, side: usize| u128::from(self.0.get(at as usize).map_or(0, |words| words[side]));
        [0, 1]
            .map(|side| ((word(shift / 64 + 1, side) << 64 | word(shift / 64, side)) >> (shift % 64)) as i64)
    }

    /// Multiplies by a matrix that leaves both numbers natural.
    fn transform(&mut self, [a, b, c, d]: [i64; 4]) {
        let times = |factor: i64, word: u64| i128::from(factor).wrapping_mul(word.into());
        let mut carries = [0_i128; 2];
        self.0.push([0; 2]);
        for words in &mut self.0 {
            let [x, y] = *words;
            for (side, (of_x, of_y)) in [(a, b), (c, d)].into_iter().enumerate() {
                let total = times(of_x, x).wrapping_add(times(of_y, y)).wrapping_add(carries[side]);
                (words[side], carries[side]) = (total as u64, total >> 64);
            }
        }
        while self.0.pop_if(|words| *words == [0; 2]).is_some() {}
    }
}

enum Step {
    /// Several, with small quotients.
    Short([i64; 4]),
    Long(BigUint),
}

/// The denominator of the fraction with this residue, and the bits of its numerator, if they are too
/// short to be chance. The algorithm then meets a huge quotient.
pub fn denominator(residue: &BigInt, modulus: &BigInt) -> Option<(BigInt, u64)> {
    let mut rests = Pair::of([modulus.magnitude(), residue.mod_floor(modulus).magnitude()]);
    let mut steps = vec![];
    while rests.bits(1) + 64 >= rests.bits(0) {
        if rests.bits(1) == 0 {
            return None;
        }
        steps.push(match short_steps(rests.leading()) {
            Some(matrix) => {
                rests.transform(matrix);
                Step::Short(matrix)
            }
            None => {
                let [last, next] = rests.numbers();
                let (quotient, rest) = last.div_rem(&next);
                rests = Pair::of([&next, &rest]);
                Step::Long(quotient)
            }
        });
    }
    // The signs of the residue's factors alternate, so their sizes add up.
    let mut factors = Pair(vec![[0, 1]]);
    for step in steps {
        match step {
            Step::Short(matrix) => factors.transform(matrix.map(i64::abs)),
            Step::Long(quotient) => {
                let [last, next] = factors.numbers();
                factors = Pair::of([&next, &(last + quotient * &next)]);
            }
        }
    }
    let [_, denominator] = factors.numbers();
    Some((denominator.into(), rests.bits(1)))
}

/// The matrix of those steps of Euclid's algorithm that the leading bits decide (Lehmer's method).
fn short_steps([mut x, mut y]: [i64; 2]) -> Option<[i64; 4]> {
    let [mut a, mut b, mut c, mut d] = [1, 0, 0, 1];
    while y + c != 0 && y + d != 0 && (x + a) / (y + c) == (x + b) / (y + d) {
        let quotient = (x + a) / (y + c);
        [a, b, c, d, x, y] = [c, d, a - quotient * c, b - quotient * d, y, x - quotient * y];
    }
    (b != 0).then_some([a, b, c, d])
}
