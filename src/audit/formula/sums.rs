//! `\sum` and `\prod`, with the variables that they bind.

use super::chains::chains;
use super::layout::{Base, Node};
use super::pattern;
use super::phrase::{Grip, Phrase};
use super::reader::{Read, Reader, Rest, Sort, Unread};

const NO_RANGE: Unread = Unread::Unclear("the range of a sum is not written, and its variable is no index");

impl Reader<'_> {
    pub(super) fn big_operator(&mut self, node: &Node, rest: Rest) -> Read<Phrase> {
        let fold = if matches!(node.base, Base::Symbol("\\sum")) { "sum" } else { "prod" };
        let outer = self.bound.len();
        let clause = self.clause(node.sub.as_deref().ok_or(NO_RANGE)?, node.sup.as_deref());
        let read =
            clause.and_then(|clause| Ok(format!("{fold}({} for {clause})", self.term(rest, true)?.text)));
        self.bound.truncate(outer);
        read.map(|text| Phrase::new(text, Grip::Atom))
    }

    /// What follows `for`. It leaves the variables bound.
    fn clause(&mut self, below: &[Node], above: Option<&[Node]>) -> Read<String> {
        match (below, above) {
            ([variable, sign, low @ ..], Some(high)) if sign.is("=") => self.range(variable, low, high),
            (_, Some(_)) => Err(NO_RANGE),
            ([variable, sign, set @ ..], _) if sign.is("\\in") => {
                let set = self.value(set)?.within(Grip::Atom);
                Ok(format!("{} in {set}", self.bind(variable)?))
            }
            _ => match &chains(below).first().map(|chain| chain.links()).unwrap_or_default()[..] {
                [] => {
                    let indices =
                        below.split(|node| node.is(",")).map(|variable| self.index(variable).ok_or(NO_RANGE));
                    Ok(indices.collect::<Read<Vec<_>>>()?.join(", "))
                }
                [only] if only.nodes.len() == below.len() => {
                    let index = self.index(only.left()).ok_or(NO_RANGE)?;
                    Ok(format!("{index} if {}", self.link(*only)?.text))
                }
                [low, high]
                    if low.nodes.len() + high.nodes.len() == below.len() + 1
                        && low.right().len() == 1
                        && [low, high].iter().all(|link| link.relation() == "\\le") =>
                {
                    self.range(&low.right()[0], low.left(), high.right())
                }
                _ => Err(NO_RANGE),
            },
        }
    }

    /// A notation for `1,\dots,n` gives the set that a sum from 1 to n runs over.
    fn range(&mut self, variable: &Node, low: &[Node], high: &[Node]) -> Read<String> {
        let dots = [",", "\\dots", ","].map(|symbol| Node::plain(Base::Symbol(symbol), 0..0));
        let listed = [low, &dots, high].concat();
        let named =
            self.notations.iter().find(|one| pattern::whole(&one.pattern, &listed).iter().any(Vec::is_empty));
        let set = match (named, high) {
            (Some(notation), _) => notation.meaning.into(),
            (None, [end]) if end.is("\\infty") => format!("{}..inf", self.value(low)?.within(Grip::Atom)),
            _ => format!("{}..{}", self.value(low)?.within(Grip::Atom), self.value(high)?.within(Grip::Atom)),
        };
        Ok(format!("{} in {set}", self.bind(variable)?))
    }

    /// The index of the model that this one symbol stands for.
    fn index(&mut self, row: &[Node]) -> Option<String> {
        let name = self.value(row).ok().filter(|_| row.len() == 1)?.text;
        (self.sort(&name) == Some(Sort::Index)).then_some(name)
    }

    /// An index keeps its name, since notations may mention it. Any other variable gets a new one.
    fn bind(&mut self, variable: &Node) -> Read<String> {
        let symbol =
            variable.symbol().filter(|symbol| symbol.ends_with(char::is_alphabetic)).ok_or(NO_RANGE)?;
        let name = self.index(std::slice::from_ref(variable)).unwrap_or_else(|| {
            let mut name = format!("{}'", symbol.trim_start_matches('\\'));
            while self.sort(&name).is_some() || self.bound.iter().any(|(_, taken)| *taken == name) {
                name.push('\'');
            }
            name
        });
        self.bound.push((symbol.into(), name.clone()));
        Ok(name)
    }
}
