//! Expressions of the claim language as text, with the brackets that they need.

/// How tightly an expression holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Grip {
    Loose,
    Sum,
    Product,
    Power,
    Atom,
}

#[derive(Clone)]
pub struct Phrase {
    pub text: String,
    pub grip: Grip,
}

impl Phrase {
    pub fn new(text: impl Into<String>, grip: Grip) -> Phrase {
        Phrase { text: text.into(), grip }
    }

    /// In brackets, unless it holds together at least this tightly.
    pub fn within(&self, grip: Grip) -> String {
        if self.grip >= grip { self.text.clone() } else { format!("({})", self.text) }
    }

    pub fn join(&self, sign: &str, right: &Phrase) -> Phrase {
        let (own, next) =
            if matches!(sign, "+" | "-") { (Grip::Sum, Grip::Product) } else { (Grip::Product, Grip::Power) };
        let space = if sign == "/" { "" } else { " " };
        Phrase::new(format!("{}{space}{sign}{space}{}", self.within(own), right.within(next)), own)
    }
}

/// A name, a numeral, or a call of a name.
pub(super) fn is_atom(text: &str) -> bool {
    let mut depth = 0;
    !text.starts_with('-')
        && text.chars().all(|c| {
            depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
            depth > 0 || c.is_alphanumeric() || "_')]}".contains(c)
        })
}

/// How tightly an expression must hold together to stand between these two texts without brackets.
pub(super) fn grip_between(before: &str, after: &str) -> Grip {
    let starts_side = before.is_empty() || before.ends_with(['=', '<', '>']) || before.ends_with(" and");
    let ends_side = after.is_empty() || after.starts_with(['=', '<', '>', '!']) || after.starts_with("and ");
    if before.ends_with(['(', '[', ',']) && after.starts_with([')', ']', ',']) {
        Grip::Loose
    } else if starts_side && ends_side {
        Grip::Sum
    } else {
        Grip::Atom
    }
}
