//! What the relations of a row assert.

use std::cmp::Reverse;

use super::chains::{Link, chains, is_conditional, is_relation};
use super::decimals::{before_dots, last_place};
use super::layout::Node;
use super::notation::words;
use super::pattern;
use super::phrase::{Grip, Phrase};
use super::reader::{Assertion, Read, Reader, Unread};

impl Reader<'_> {
    pub(super) fn anything(&mut self, row: &[Node]) -> Read<Phrase> {
        if self.names.is_none() || !row.iter().any(is_relation) {
            return self.value(row);
        }
        if row.iter().any(is_conditional) {
            return Err(Unread::Unclear("one of its relations is a condition for another"));
        }
        let mut conjuncts = vec![];
        for chain in chains(row) {
            let links = chain.links();
            if links.is_empty() {
                return Err(Unread::Unclear("it lists values among its relations"));
            }
            for link in links {
                let text = self.assertion(link)?.text;
                let is_loose = words(&text).any(|(_, word)| matches!(word, "or" | "else"));
                conjuncts.push(if is_loose { format!("({text})") } else { text });
            }
        }
        Ok(Phrase::new(conjuncts.join(" and "), Grip::Loose))
    }

    pub(super) fn assertion(&mut self, link: Link) -> Read<Assertion> {
        let exact = |text| Assertion { text, is_approximate: false, if_truncated: None };
        let mut error = None;
        let mut notations = Vec::from_iter(self.notations.iter().copied().filter(|one| one.is_relation));
        notations.retain(|one| one.pattern.iter().any(|node| node.is(link.relation())));
        notations.sort_by_key(|one| Reverse(one.weight));
        let has_dots = before_dots(link.left()).or(before_dots(link.right())).is_some();
        for notation in notations.into_iter().filter(|_| !has_dots) {
            for holes in pattern::whole(&notation.pattern, link.nodes) {
                match self.filled(notation, &holes, None) {
                    Ok(phrase) => return Ok(exact(phrase.text)),
                    Err(unread) => drop(error.get_or_insert(unread)),
                }
            }
        }
        match (link.relation(), link.modulus) {
            ("\\approx", _) => self.approximation(link),
            ("=", _) if has_dots => self.approximation(link),
            (relation @ ("\\equiv" | "\\not\\equiv"), Some(modulus)) => {
                let difference = self.value(link.left())?.join("-", &self.value(link.right())?);
                let sign = if relation == "\\equiv" { "=" } else { "!=" };
                Ok(exact(format!("mod({}, {}) {sign} 0", difference.text, self.value(modulus)?.text)))
            }
            _ => Err(error.unwrap_or_else(|| Unread::Unbound(link.relation().into()))),
        }
    }

    /// One side is a decimal: rounded after `\approx`, and cut off before `\dots`.
    fn approximation(&mut self, link: Link) -> Read<Assertion> {
        let (left, right) = (link.left(), link.right());
        let is_left =
            before_dots(left).is_some() || before_dots(right).is_none() && last_place(right).is_none();
        let (exact, decimal) = if is_left { (right, left) } else { (left, right) };
        let x = self.value(exact)?.within(Grip::Sum);
        let d = self.value(before_dots(decimal).unwrap_or(decimal))?.within(Grip::Sum);
        let place = last_place(decimal).ok_or(Unread::Unclear("`\\approx` states no precision here"))?;
        let unit = format!("10^({})", -place);
        let cut = |strict: &str| match decimal[0].is("-") {
            true => format!("{x} <= {d} and {x} >{strict} {d} - {unit}"),
            false => format!("{x} >= {d} and {x} <{strict} {d} + {unit}"),
        };
        Ok(match before_dots(decimal) {
            Some(_) => Assertion { text: cut("="), is_approximate: true, if_truncated: None },
            None => Assertion {
                text: format!("{x} >= {d} - {unit}/2 and {x} <= {d} + {unit}/2"),
                is_approximate: true,
                if_truncated: Some(cut("")),
            },
        })
    }
}
