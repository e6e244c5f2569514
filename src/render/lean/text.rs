//! Users' names and words in Lean source, where they must never become code.

use crate::kernel::term::{Op, Term};

/// A user's name. The final prime keeps it apart from Lean's words and the library's.
pub fn name(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_';
    if word.chars().all(is_plain) && word.starts_with(|c: char| !c.is_ascii_digit()) {
        return format!("{word}'");
    }
    quoted(&format!("{word}'"))
}

/// Any words as one name.
pub fn quoted(words: &str) -> String {
    let spelled = words.chars().map(|c| match c {
        _ if c.is_alphanumeric() || " ._-'".contains(c) => c.to_string(),
        _ => c.escape_unicode().to_string(),
    });
    format!("«{}»", String::from_iter(spelled))
}

/// A line comment. It ends only at the end of its line, and the space keeps it from opening a block.
pub fn comment(words: &str) -> String {
    format!("-- {}\n", crate::render::page::escaped(words))
}

/// `head` applied to the arguments, in brackets if there are any.
pub fn applied<S: AsRef<str>>(head: &str, arguments: impl IntoIterator<Item = S>) -> String {
    let arguments =
        String::from_iter(arguments.into_iter().map(|argument| format!(" {}", argument.as_ref())));
    if arguments.is_empty() { head.into() } else { format!("({head}{arguments})") }
}

pub fn list(entries: &[String]) -> String {
    format!("[{}]", entries.join(", "))
}

/// The texts of the terms of a sum, with `a - b` for `a + (-b)`.
pub fn signed_sum(terms: &[Term], texts: &[String]) -> String {
    let later = terms.iter().zip(texts).skip(1).map(|(term, text)| {
        let negated = term.as_op(Op::Neg).and_then(|_| text.strip_prefix("(-")?.strip_suffix(')'));
        negated.map_or(format!(" + {text}"), |negated| format!(" - {negated}"))
    });
    texts[0].clone() + &String::from_iter(later)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_comments_stay_text() {
        assert_eq!(name("theorem"), "theorem'");
        assert_eq!(name("1.1"), "«1.1'»");
        assert_eq!(name("a» := sorry"), r"«a\u{bb} \u{3a}\u{3d} sorry'»");
        assert_eq!(comment("x\naxiom a : False").lines().count(), 1);
    }
}
