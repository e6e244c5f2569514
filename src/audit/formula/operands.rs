//! One operand: by a notation that matches there, or else a numeral, a bracket or a name.

use std::cmp::Reverse;

use super::chains::is_relation;
use super::decimals::digits;
use super::layout::{self, Base, Node, Spelled};
use super::notation::{Notation, words};
use super::pattern::{self, Holes, hole};
use super::phrase::{Grip, Phrase, grip_between, is_atom};
use super::reader::{Read, Reader, Rest, Sort, Unread, ends_term, is_big_operator, is_juxtaposed, is_list};

fn unbound(row: &[Node]) -> Unread {
    Unread::Unbound(Spelled(row).to_string())
}

impl Reader<'_> {
    pub(super) fn operand(&mut self, rest: Rest) -> Read<Phrase> {
        let row = *rest;
        let first = row.first().ok_or(Unread::Unclear("an operand is missing"))?;
        let mut error = None;
        let mut candidates = vec![];
        for notation in &self.notations {
            if notation.is_relation || !pattern::resembles(&notation.pattern[0].base, &first.base) {
                continue;
            }
            // A hole at the end takes the next factor, as the argument of `\log` does.
            let argument = notation.pattern.last().and_then(hole);
            let head = &notation.pattern[..notation.pattern.len() - usize::from(argument.is_some())];
            let found = pattern::prefixes(head, row).into_iter();
            let found = found.filter(|found| argument.is_none() || found.power.is_none());
            candidates.extend(found.map(|found| (*notation, argument, found)));
        }
        candidates.sort_by_key(|(notation, _, found)| (Reverse(notation.weight), found.power.is_some()));
        candidates.retain(|(notation, ..)| !self.hides(notation));
        for (notation, argument, found) in candidates {
            let mut after = &row[found.length..];
            let attempt =
                argument.map(|name| self.argument(&mut after).map(|phrase| (name, phrase))).transpose();
            let filled = attempt.and_then(|argument| self.filled(notation, &found.holes, argument));
            match filled.and_then(|phrase| self.raised(phrase, found.power)) {
                Ok(phrase) => {
                    *rest = after;
                    return Ok(phrase);
                }
                Err(unread) => drop(error.get_or_insert(unread)),
            }
        }
        match error {
            Some(error) => Err(error),
            None => self.plain(rest),
        }
    }

    /// Whether the variable of a sum has taken a symbol of this notation.
    fn hides(&self, notation: &Notation) -> bool {
        let is_hidden = |node: &Node| {
            let is_own = |(symbol, name): &(String, String)| {
                matches!(node.base, Base::Symbol(own) if own == symbol)
                    && self.sort(name) != Some(Sort::Index)
            };
            self.bound.iter().any(is_own)
        };
        !self.bound.is_empty() && layout::any(&notation.pattern, &is_hidden)
    }

    fn argument(&mut self, rest: Rest) -> Read<Phrase> {
        let first = rest.first();
        if matches!(first, Some(Node { base: Base::Bracket("(", ..), sup: Some(_), .. })) {
            return Err(Unread::Unclear("it is unclear whether a power is of a function or of its argument"));
        }
        let argument = self.factor(rest)?;
        let is_function = |node: &Node| matches!(node.base, Base::Symbol("\\log" | "\\exp"));
        if matches!(first, Some(Node { base: Base::Numeral(_), .. }))
            && is_juxtaposed(rest)
            && !is_function(&rest[0])
        {
            return Err(Unread::Unclear("it is unclear where a function's argument ends"));
        }
        Ok(argument)
    }

    /// The meaning of a notation, with the readings of its holes written in.
    pub(super) fn filled(
        &mut self,
        notation: &Notation,
        holes: &Holes,
        last: Option<(&str, Phrase)>,
    ) -> Read<Phrase> {
        let meaning = notation.meaning;
        let own = Vec::from_iter(words(meaning));
        let mut values = Vec::from_iter(last);
        // A hole that the meaning does not use may hold anything.
        for (name, row) in holes.iter().filter(|(name, _)| own.iter().any(|(_, word)| word == name)) {
            values.push((name, self.anything(row)?));
        }
        let is_captured = |variable: &str| {
            values.iter().any(|(_, value)| words(&value.text).any(|(_, word)| word == variable))
        };
        if own.windows(2).any(|pair| pair[0].1 == "for" && is_captured(pair[1].1)) {
            return Err(Unread::Unclear("a `for` in its notation would capture one of its variables"));
        }
        let (mut text, mut done) = (String::new(), 0);
        for (start, word) in own {
            let Some((_, value)) = values.iter().find(|(name, _)| *name == word) else { continue };
            let (before, after) = (meaning[..start].trim_end(), meaning[start + word.len()..].trim_start());
            let grip = grip_between(before, after);
            text.extend([&meaning[done..start], &value.within(grip)]);
            done = start + word.len();
        }
        text.push_str(&meaning[done..]);
        let grip = if is_atom(&text) { Grip::Atom } else { Grip::Loose };
        Ok(Phrase { text, grip })
    }

    /// An operand that no notation matches.
    fn plain(&mut self, rest: Rest) -> Read<Phrase> {
        let (node, after) = (&rest[0], &rest[1..]);
        let alone = std::slice::from_ref(node);
        *rest = after;
        let base = match &node.base {
            _ if is_big_operator(node) => return self.big_operator(node, rest),
            Base::Symbol(_) | Base::Text(_) => return self.named(node, rest),
            _ if node.sub.is_some() => return Err(unbound(alone)),
            Base::Numeral(numeral) => {
                let is_whole = |row: &Vec<Node>| matches!(&row[..], [only] if only.numeral().is_some());
                match after.first().map(|next| &next.base).filter(|_| node.sup.is_none()) {
                    Some(Base::Numeral(_)) => return Err(Unread::Unclear("two numerals stand side by side")),
                    Some(Base::Command("\\frac", rows)) if rows.iter().all(is_whole) => {
                        return Err(Unread::Unclear("it may be a mixed number or a product"));
                    }
                    _ => Phrase::new(digits(numeral), Grip::Atom),
                }
            }
            Base::Bracket(open, row, close) => {
                self.bracket(open, row, close).ok_or_else(|| unbound(alone))??
            }
            Base::Command(..) | Base::Hole(_) => return Err(unbound(alone)),
        };
        self.raised(base, node.sup.as_deref())
    }

    fn bracket(&mut self, open: &str, row: &[Node], close: &str) -> Option<Read<Phrase>> {
        let has_model = self.names.is_some();
        let is_list = is_list(row);
        let listed = |this: &mut Self, [open, close]: [&str; 2]| {
            this.list(row).map(|items| Phrase::new(format!("{open}{items}{close}"), Grip::Atom))
        };
        Some(match (open, close) {
            ("(", ")") if is_list && has_model => listed(self, ["(", ")"]),
            ("(", ")") | ("{", "}") => self.anything(row),
            // `[3]` is a set or a class.
            ("[", "]") if row.len() > 1 && !is_list && (has_model || row[1..].iter().any(ends_term)) => {
                self.value(row)
            }
            ("\\{", "\\}") if has_model && row.iter().any(is_relation) => self.anything(row),
            ("\\{", "\\}") if has_model => listed(self, ["{", "}"]),
            _ => return None,
        })
    }

    /// A variable of a sum, or the name of the model that is spelt like the symbol: `\gamma`, `s_0`,
    /// `R_i`, `r(y)`, `\pi(a \mid s)`.
    fn named(&mut self, node: &Node, rest: Rest) -> Read<Phrase> {
        let (Base::Symbol(symbol) | Base::Text(symbol)) = node.base else { return Err(unbound(&[])) };
        let failure = || unbound(std::slice::from_ref(node));
        if let Some((_, name)) =
            self.bound.iter().rfind(|(own, _)| own == symbol).filter(|_| node.sub.is_none())
        {
            return self.raised(Phrase::new(name, Grip::Atom), node.sup.as_deref());
        }
        self.names.ok_or_else(failure)?;
        let word = symbol.trim_start_matches('\\');
        let suffix = node.sub.as_deref().map(|sub| Spelled(sub).to_string().replace(['\\', ' '], ""));
        let is_fixed =
            |sub: &[Node]| !layout::any(sub, &|node| self.bound.iter().any(|(own, _)| node.is(own)));
        let joined = suffix.filter(|_| node.sub.as_deref().is_some_and(is_fixed)).and_then(|suffix| {
            [format!("{word}{suffix}"), format!("{word}_{suffix}")]
                .into_iter()
                .find(|name| self.sort(name).is_some())
        });
        let sub = node.sub.as_deref().filter(|_| joined.is_none());
        let mut text = joined.unwrap_or_else(|| word.into());
        let sort = self.sort(&text).ok_or_else(failure)?;
        match (sub, sort, *rest) {
            (Some(sub), Sort::Function, _) => {
                text += &format!("[{}]", self.list(sub).map_err(|_| failure())?)
            }
            (Some(_), ..) => return Err(failure()),
            (None, Sort::Function, [call @ Node { base: Base::Bracket("(", row, ")"), .. }, after @ ..]) => {
                if node.sup.is_some() || call.sub.is_some() {
                    return Err(failure());
                }
                *rest = after;
                let parts = row.split(|node| node.is("\\mid")).map(|part| self.list(part));
                text += &format!("({})", parts.collect::<Read<Vec<_>>>()?.join(" | "));
                return self.raised(Phrase::new(text, Grip::Atom), call.sup.as_deref());
            }
            _ => {}
        }
        self.raised(Phrase::new(text, Grip::Atom), node.sup.as_deref()).map_err(|_| failure())
    }
}
