//! Matching a notation's pattern, such as `\pi(#a \mid #s)`, against a row.

use super::layout::{Base, Node};

/// How often a hole may be tried at another length, in one search.
const TRIES: u32 = 2_000;

pub type Holes<'p, 'r, 'a> = Vec<(&'p str, &'r [Node<'a>])>;

#[derive(Clone)]
pub struct Match<'p, 'r, 'a> {
    pub holes: Holes<'p, 'r, 'a>,
    /// How many nodes of the row it takes.
    pub length: usize,
    /// A superscript on the last node that the pattern does not have.
    pub power: Option<&'r [Node<'a>]>,
}

pub fn hole<'p>(node: &Node<'p>) -> Option<&'p str> {
    match node.base {
        Base::Hole(name) if !node.has_scripts() => Some(name),
        _ => None,
    }
}

/// Every way in which the pattern is the whole row.
pub fn whole<'p, 'r, 'a>(pattern: &[Node<'p>], row: &'r [Node<'a>]) -> Vec<Holes<'p, 'r, 'a>> {
    Search(TRIES).whole(pattern, row)
}

/// Every way in which the pattern starts the row. A hole that comes first takes one node.
pub fn prefixes<'p, 'r, 'a>(pattern: &[Node<'p>], row: &'r [Node<'a>]) -> Vec<Match<'p, 'r, 'a>> {
    let mut found = Search(TRIES).prefixes(pattern, row);
    if pattern.first().and_then(hole).is_some() {
        found.retain(|found| found.holes[0].1.len() == 1);
    }
    found
}

struct Search(u32);

impl Search {
    fn whole<'p, 'r, 'a>(&mut self, pattern: &[Node<'p>], row: &'r [Node<'a>]) -> Vec<Holes<'p, 'r, 'a>> {
        let found = self.prefixes(pattern, row).into_iter();
        found
            .filter(|found| found.length == row.len() && found.power.is_none())
            .map(|found| found.holes)
            .collect()
    }

    fn prefixes<'p, 'r, 'a>(&mut self, pattern: &[Node<'p>], row: &'r [Node<'a>]) -> Vec<Match<'p, 'r, 'a>> {
        let Some((first, rest)) = pattern.split_first() else {
            return vec![Match { holes: vec![], length: 0, power: None }];
        };
        let mut starts = vec![];
        if let Some(name) = hole(first) {
            let may_end = |length: &usize| match rest.first() {
                None => *length == row.len(),
                Some(next) => row.get(*length).is_some_and(|node| resembles(&next.base, &node.base)),
            };
            for length in (1..=row.len()).filter(may_end) {
                let Some(left) = self.0.checked_sub(1) else { break };
                self.0 = left;
                starts.push(Match { holes: vec![(name, &row[..length])], length, power: None });
            }
        } else if let Some(node) = row.first().filter(|node| resembles(&first.base, &node.base)) {
            let power = node.sup.as_deref().filter(|_| first.sup.is_none());
            if power.is_none() || rest.is_empty() {
                starts.extend(self.node(first, node).into_iter().map(|holes| Match {
                    holes,
                    length: 1,
                    power,
                }));
            }
        }
        let mut found = vec![];
        for start in starts {
            found.extend(self.prefixes(rest, &row[start.length..]).into_iter().map(|end| Match {
                holes: [start.holes.clone(), end.holes].concat(),
                length: start.length + end.length,
                power: start.power.or(end.power),
            }));
        }
        found
    }

    /// The bases resemble each other. A superscript that the pattern lacks is left to the caller.
    fn node<'p, 'r, 'a>(&mut self, pattern: &Node<'p>, node: &'r Node<'a>) -> Vec<Holes<'p, 'r, 'a>> {
        let has_scripts =
            pattern.sub.is_some() == node.sub.is_some() && pattern.sup.is_some() <= node.sup.is_some();
        if !has_scripts || matches!(pattern.base, Base::Hole(_)) {
            return vec![];
        }
        let mut ways = vec![vec![]];
        for (inner, row) in pattern.rows().zip(node.rows()) {
            let further = self.whole(inner, row);
            let joined = |way: &Holes<'p, 'r, 'a>| {
                Vec::from_iter(further.iter().map(|more| [way.clone(), more.clone()].concat()))
            };
            ways = ways.iter().flat_map(joined).take(TRIES as usize).collect();
        }
        ways
    }
}

/// Whether the two agree, apart from the rows within them.
pub fn resembles(pattern: &Base, base: &Base) -> bool {
    match (pattern, base) {
        (Base::Hole(_), _) => true,
        (Base::Numeral(a), Base::Numeral(b))
        | (Base::Symbol(a), Base::Symbol(b))
        | (Base::Text(a), Base::Text(b)) => a == b,
        (Base::Command(a, x), Base::Command(b, y)) => a == b && x.len() == y.len(),
        (Base::Bracket(a, _, x), Base::Bracket(b, _, y)) => a == b && x == y,
        _ => false,
    }
}
