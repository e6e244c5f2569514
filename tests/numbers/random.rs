//! Seeded choices, and random expressions.

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let x = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        x ^ x >> 31
    }

    pub fn between(&mut self, low: i64, high: i64) -> i64 {
        low + (self.next() % (high - low + 1) as u64) as i64
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.next() as usize % choices.len()].clone()
    }

    /// An expression over the leaves, in which `#` stands for a smaller expression.
    pub fn text(&mut self, depth: u32, leaves: &[&str], shapes: &[&str]) -> String {
        if depth == 0 || self.between(0, 5) == 0 {
            return self.pick(leaves).into();
        }
        let mut text = self.pick(shapes).to_string();
        while text.contains('#') {
            text = text.replacen('#', &format!("({})", self.text(depth - 1, leaves, shapes)), 1);
        }
        text
    }
}

pub const FIELD: &[&str] = &["# + #", "# - #", "#*#", "#/#", "#^2", "#^(-1)", "-#"];
pub const REAL: &[&str] = &["# + #", "# - #", "#*#", "#/#", "#^2", "exp(#)", "log(#)", "sqrt(#)", "#^(2/3)"];
