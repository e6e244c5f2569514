//! Which entries depend on which: ids that resolve, cycles, and what rests on a refuted entry.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Bfs, NodeFiltered, Reversed};

use super::entry::{FrontMatter, Place, front_matter};
use super::finding::{Code, Finding};
use crate::diagnostic::nearest;
use crate::render::values::abridged;
use crate::text::counted;

/// A library is taken to be whole if no more than one dependency in this many is missing.
const MISSING_ONE_IN: usize = 50;
/// Each suggestion looks at every id.
const MOST_SUGGESTIONS: usize = 20;
/// The refuted entries that are named for one that rests on them.
const MOST_NAMED: usize = 10;

/// Whether the entries at hand are all that there are.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Extent {
    /// Whole if at least 98% of the dependencies are found
    #[default]
    Auto,
    /// A dependency that is not found is an error
    Whole,
    /// A dependency that is not found is in the rest of the library
    Part,
}

/// What an entry's front matter says of its place in the library.
pub struct Listing {
    pub file: String,
    pub id: String,
    pub id_place: Place,
    aliases: Vec<String>,
    pub deps: Vec<(String, Place)>,
}

impl Listing {
    /// An entry without front matter goes by the name of its file.
    pub fn new(file: &str, stem: &str, front: Option<&FrontMatter>) -> Listing {
        let placed = |word: &serde_saphyr::Spanned<String>| {
            (word.value.clone(), front_matter::place(&word.referenced))
        };
        let (id, id_place) =
            front.and_then(|front| front.id.as_ref()).map_or((stem.into(), Place::START), placed);
        let mut aliases = front.and_then(|front| front.aliases.clone()).unwrap_or_default();
        aliases.extend((id != stem).then(|| stem.into()));
        let deps = front.iter().flat_map(|front| front.deps.iter().flatten()).map(placed).collect();
        Listing { file: file.into(), id, id_place, aliases, deps }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        [&self.id].into_iter().chain(&self.aliases).map(String::as_str)
    }
}

/// The audited entries come first. The others are their neighbours, of which nothing is reported.
pub struct Library<'l> {
    listings: &'l [Listing],
    audited: usize,
    positions: HashMap<&'l str, usize>,
    /// From each entry to those that it depends on, with the position among its `deps`.
    graph: DiGraph<(), usize>,
}

impl<'l> Library<'l> {
    pub fn new(listings: &'l [Listing], audited: usize) -> Self {
        let (mut positions, mut graph) = (HashMap::new(), DiGraph::new());
        let ids = listings.iter().enumerate().map(|(position, listing)| (position, listing.id.as_str()));
        let aliases = listings
            .iter()
            .enumerate()
            .flat_map(|(position, listing)| listing.names().map(move |name| (position, name)));
        for (position, name) in ids.chain(aliases) {
            positions.entry(name).or_insert(position);
        }
        let nodes = Vec::from_iter(listings.iter().map(|_| graph.add_node(())));
        for (listing, node) in listings.iter().zip(&nodes) {
            for (number, (id, _)) in listing.deps.iter().enumerate() {
                if let Some(&position) = positions.get(id.as_str()) {
                    graph.add_edge(*node, nodes[position], number);
                }
            }
        }
        Library { listings, audited, positions, graph }
    }

    pub fn has(&self, id: &str) -> bool {
        self.positions.contains_key(id)
    }

    /// The id that a name or alias stands for.
    pub fn id_of<'a>(&'a self, name: &'a str) -> &'a str {
        self.positions.get(name).map_or(name, |position| &self.listings[*position].id)
    }

    fn is_whole(&self, extent: Extent) -> bool {
        let all = self.listings.iter().map(|listing| listing.deps.len()).sum::<usize>();
        extent == Extent::Whole
            || extent == Extent::Auto && (all - self.graph.edge_count()) * MISSING_ONE_IN <= all
    }

    /// Each with the position of its entry.
    pub fn check(&self, extent: Extent) -> Vec<(usize, Finding)> {
        let (mut findings, is_whole) = (self.cycles(), self.is_whole(extent));
        let mut suggestions = 0..MOST_SUGGESTIONS;
        for (position, listing) in self.listings[..self.audited].iter().enumerate() {
            let first = &self.listings[self.positions[listing.id.as_str()]];
            if first.file != listing.file {
                let message = format!("the id `{}` is also that of {}", listing.id, first.file);
                findings.push((
                    position,
                    Finding::new(Code::BAD_ID, listing.id_place, message).about("", "repeated"),
                ));
            }
            let missing = Vec::from_iter(listing.deps.iter().filter(|(id, _)| !self.has(id)));
            if let Some((_, place)) = missing.first().filter(|_| !is_whole) {
                let ids = Vec::from_iter(missing.iter().map(|(id, _)| id.as_str())).join(", ");
                let message = format!(
                    "it depends on {} outside this part of the library: {ids}",
                    counted(missing.len(), "id")
                );
                findings.push((position, Finding::new(Code::OUTSIDE, *place, message)));
                continue;
            }
            for (id, place) in missing {
                let near = suggestions.next().and_then(|_| nearest(id, self.positions.keys().copied()));
                let hint = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
                let message = format!("no entry has the id `{id}`{hint}");
                findings
                    .push((position, Finding::new(Code::UNKNOWN_DEPENDENCY, *place, message).about("", id)));
            }
        }
        findings
    }

    fn place_of(&self, from: NodeIndex, to: NodeIndex) -> Place {
        let number = self.graph.find_edge(from, to).map(|edge| self.graph[edge]);
        number.map_or(Place::START, |number| self.listings[from.index()].deps[number].1)
    }

    /// One shortest cycle for each set of entries that all depend on each other.
    fn cycles(&self) -> Vec<(usize, Finding)> {
        let cycle = |mut members: Vec<NodeIndex>| {
            members.sort();
            let start = *members.first().filter(|first| first.index() < self.audited)?;
            let (mut came_from, mut queue) = (HashMap::new(), VecDeque::from([start]));
            while !came_from.contains_key(&start) {
                let node = queue.pop_front()?;
                for next in self.graph.neighbors(node).filter(|next| members.binary_search(next).is_ok()) {
                    if let Entry::Vacant(slot) = came_from.entry(next) {
                        slot.insert(node);
                        queue.push_back(next);
                    }
                }
            }
            let mut path = Vec::from_iter(std::iter::successors(Some(came_from[&start]), |node| {
                (*node != start).then(|| came_from[node])
            }));
            path.reverse();
            path.push(start);
            let ids =
                Vec::from_iter(path.iter().map(|node| self.listings[node.index()].id.as_str())).join(" -> ");
            let message = format!("these entries depend on each other: {}", abridged(&ids));
            Some((start.index(), Finding::new(Code::CYCLE, self.place_of(start, path[1]), message)))
        };
        kosaraju_scc(&self.graph).into_iter().filter_map(cycle).collect()
    }

    /// For each audited entry, refuted ones that it depends on, and a finding if there are any.
    pub fn resting_on(&self, refuted: &[usize]) -> Vec<Option<(Vec<String>, Finding)>> {
        let mut sources = vec![vec![]; self.listings.len()];
        for &source in refuted {
            // An entry that names enough has passed as many on, so the search stops there.
            let open = NodeFiltered::from_fn(Reversed(&self.graph), |node: NodeIndex| {
                sources[node.index()].len() < MOST_NAMED
            });
            let mut search = Bfs::new(&open, NodeIndex::new(source));
            let reached = Vec::from_iter(std::iter::from_fn(|| search.next(&open)).skip(1));
            reached.into_iter().for_each(|node| sources[node.index()].push(source));
        }
        let describe = |position: usize| {
            let (node, first) = (NodeIndex::new(position), *sources[position].first()?);
            let leads_there =
                |next: &NodeIndex| next.index() == first || sources[next.index()].contains(&first);
            let through =
                self.graph.neighbors(node).filter(leads_there).min_by_key(|next| next.index() != first)?;
            let ids =
                Vec::from_iter(sources[position].iter().map(|source| self.listings[*source].id.clone()));
            let mut message = format!("it depends on {}, which is refuted", ids[0]);
            if through.index() != first {
                message += &format!(", through {}", self.listings[through.index()].id);
            }
            if ids.len() > 1 {
                message += &format!("; also on {}", ids[1..].join(", "));
            }
            Some((ids, Finding::new(Code::RESTS_ON_REFUTED, self.place_of(node, through), message)))
        };
        (0..self.audited).map(describe).collect()
    }
}
