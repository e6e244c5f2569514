//! Where each fact and step stands in the picture of what cites what: a row for each depth.

use std::collections::{HashMap, HashSet};

use super::Passage;

pub const NODE_WIDTH: usize = 56;
pub const NODE_HEIGHT: usize = 28;
const ACROSS: usize = 88;
const DOWN: usize = 72;
const MARGIN: usize = 8;

pub struct Graph<'d> {
    pub nodes: Vec<Node<'d>>,
    /// SVG paths, each from what is cited to what cites it.
    pub edges: Vec<String>,
    pub width: usize,
    pub height: usize,
}

pub struct Node<'d> {
    pub passage: &'d Passage,
    pub x: usize,
    pub y: usize,
}

impl<'d> Graph<'d> {
    /// Each passage comes after those that it cites. One that neither cites nor is cited is left out.
    pub fn new(passages: &[&'d Passage]) -> Graph<'d> {
        let (mut rows, mut depths) = (Vec::<Vec<&Passage>>::new(), HashMap::new());
        let all_cited = HashSet::<_>::from_iter(passages.iter().flat_map(|passage| &passage.cites));
        for &passage in passages {
            if !passage.cites.is_empty() || all_cited.contains(&passage.number) {
                let depth =
                    passage.cites.iter().filter_map(|cited| Some(depths.get(cited)? + 1)).max().unwrap_or(0);
                depths.insert(&passage.number, depth);
                rows.resize(rows.len().max(depth + 1), vec![]);
                rows[depth].push(passage);
            }
        }
        let widest = rows.iter().map(Vec::len).max().unwrap_or(0);
        let (mut nodes, mut edges, mut places) = (vec![], vec![], HashMap::new());
        for (depth, row) in rows.iter_mut().enumerate() {
            // Beneath what it cites, so that few edges cross.
            let pull = |passage: &Passage| {
                passage.cites.iter().filter_map(|cited| places.get(cited)).map(|(x, _)| x).sum::<usize>()
                    / passage.cites.len().max(1)
            };
            row.sort_by_key(|passage| pull(passage));
            for (position, &passage) in row.iter().enumerate() {
                let (x, y) = (MARGIN + ((widest - row.len()) / 2 + position) * ACROSS, MARGIN + depth * DOWN);
                edges
                    .extend(passage.cites.iter().filter_map(|cited| Some(edge(*places.get(cited)?, (x, y)))));
                places.insert(&passage.number, (x, y));
                nodes.push(Node { passage, x, y });
            }
        }
        Graph {
            nodes,
            edges,
            width: MARGIN + widest * ACROSS + ACROSS / 2,
            height: (2 * MARGIN + NODE_HEIGHT + rows.len() * DOWN).saturating_sub(DOWN),
        }
    }
}

/// One that passes a row keeps to the lane between two columns.
fn edge((from_x, from_y): (usize, usize), (to_x, to_y): (usize, usize)) -> String {
    let ([start, end], top) = ([from_x, to_x].map(|x| x + NODE_WIDTH / 2), from_y + NODE_HEIGHT);
    let gap = DOWN - NODE_HEIGHT;
    let curve =
        |from: usize, y: usize, to: usize| format!("C{from} {0} {to} {0} {to} {1}", y + gap / 2, y + gap);
    if to_y - from_y == DOWN {
        return format!("M{start} {top}{}", curve(start, top, end));
    }
    let lane = if end < start { start - ACROSS / 2 } else { start + ACROSS / 2 };
    format!("M{start} {top}{}V{}{}", curve(start, top, lane), to_y - gap, curve(lane, to_y - gap, end))
}
