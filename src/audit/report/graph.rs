//! Where to draw an entry between those that it depends on and those that depend on it.

use std::collections::HashMap;

use super::html;
use crate::audit::record::{Record, Status};

/// Boxes in one column. The rest are counted in a last box.
const MOST_BOXES: usize = 7;
const LONGEST_LABEL: usize = 38;
pub const BOX_WIDTH: usize = 270;
const COLUMN: usize = 330;
const ROW: usize = 30;

pub struct Graph<'a> {
    pub width: usize,
    pub height: usize,
    pub boxes: Vec<Node<'a>>,
    /// SVG paths, each toward the entry that uses the other.
    pub arrows: Vec<String>,
}

pub struct Node<'a> {
    pub x: usize,
    pub y: usize,
    pub id: &'a str,
    pub label: String,
    /// Its position among the audited entries.
    pub position: Option<usize>,
    pub class: &'static str,
}

pub struct Links<'a> {
    entries: &'a [Record],
    positions: HashMap<&'a str, usize>,
    dependents: HashMap<&'a str, Vec<&'a str>>,
}

fn shortened(id: &str) -> String {
    match id.char_indices().nth(LONGEST_LABEL) {
        Some((end, _)) => format!("{}…", &id[..end]),
        None => id.into(),
    }
}

impl<'a> Links<'a> {
    pub fn new(entries: &'a [Record]) -> Self {
        let mut dependents = HashMap::<_, Vec<_>>::new();
        for entry in entries {
            entry
                .deps
                .iter()
                .for_each(|id| dependents.entry(id.as_str()).or_default().push(entry.id.as_str()));
        }
        let positions =
            entries.iter().enumerate().rev().map(|(position, entry)| (entry.id.as_str(), position)).collect();
        Links { entries, positions, dependents }
    }

    pub fn position(&self, id: &str) -> Option<usize> {
        self.positions.get(id).copied()
    }

    fn node(&self, id: &'a str) -> Node<'a> {
        let position = self.position(id);
        let class = match position.map(|position| &self.entries[position]) {
            None => "outside",
            Some(entry) if entry.status != Status::Refuted && !entry.rests_on_refuted.is_empty() => "resting",
            Some(entry) => html::class(entry.status.name()),
        };
        Node { x: 0, y: 0, id, label: shortened(id), position, class }
    }

    /// Those at fault come first, so that they are never among the uncounted.
    fn column(&self, ids: impl Iterator<Item = &'a str>) -> Vec<Node<'a>> {
        let mut nodes = Vec::from_iter(ids.map(|id| self.node(id)));
        nodes.sort_by_key(|node| (node.class != "refuted", node.class != "resting"));
        if nodes.len() > MOST_BOXES {
            let label = format!("and {} more", nodes.len() - (MOST_BOXES - 1));
            nodes.truncate(MOST_BOXES - 1);
            nodes.push(Node { x: 0, y: 0, id: "", label, position: None, class: "outside" });
        }
        nodes
    }

    /// `None` if it has no neighbour.
    pub fn around(&self, entry: &'a Record) -> Option<Graph<'a>> {
        let dependents = self.dependents.get(entry.id.as_str()).into_iter().flatten().copied();
        let mut columns = [
            self.column(entry.deps.iter().map(String::as_str)),
            vec![self.node(&entry.id)],
            self.column(dependents),
        ];
        let rows = columns.iter().map(Vec::len).max()?;
        let (height, mut width) = (rows * ROW, 0);
        for nodes in columns.iter_mut().filter(|nodes| !nodes.is_empty()) {
            let top = (rows - nodes.len()) * ROW / 2;
            nodes
                .iter_mut()
                .enumerate()
                .for_each(|(row, node)| (node.x, node.y) = (width + 1, top + row * ROW + ROW / 2));
            width += COLUMN;
        }
        let arrow = |from: &Node, to: &Node| {
            let (start, end) = (from.x + BOX_WIDTH, to.x);
            let middle = (start + end) / 2;
            format!("M{start} {0}C{middle} {0} {middle} {1} {end} {1}", from.y, to.y)
        };
        let pairs = columns
            .windows(2)
            .flat_map(|pair| pair[0].iter().flat_map(|from| pair[1].iter().map(|to| arrow(from, to))));
        let arrows = Vec::from_iter(pairs);
        let (width, boxes) = (width + 2 - (COLUMN - BOX_WIDTH), columns.into_iter().flatten().collect());
        (!arrows.is_empty()).then_some(Graph { width, height, boxes, arrows })
    }
}
