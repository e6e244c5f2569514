//! Functions of episodes, as diagrams that read one step at a time and share what comes after it.
//! Sums and products over time stay small in this form, and one pass forward gives the mean.

use std::collections::BTreeMap;
use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::kernel::error::{Fault, Result};
use crate::kernel::eval::Evaluator;
use crate::kernel::eval::mdp::episodes::Timeline;
use crate::kernel::term::Op;
use crate::kernel::value::Value;

/// An episode, by the order in which they were met, and a time.
pub type Level = (usize, usize);
const LAST: Level = (usize::MAX, usize::MAX);

/// A function of the step at one level: an entry for each step that may be taken then, and a last
/// one for an episode that is over. `None` is a term that is absent, so not even a table of zeros.
pub type Factor = Vec<Option<Value>>;

/// The positions of a factor and of a node of a later level, which stand for their product.
type Edge = (usize, usize);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Node {
    Constant(Value),
    /// The sum of the edges, which have distinct factors in ascending order.
    Sum(Level, Vec<Edge>),
}

/// Positions of the empty sum and of the number 1 among the nodes, and of 1 among the factors.
pub const NOTHING: usize = 0;
pub const ONE: usize = 1;
const UNIT: usize = 0;

/// A sum of nodes with coefficients. Its constant part is the coefficient of [`ONE`].
pub type Mix = BTreeMap<usize, Value>;

/// It gives `N` results at once, each a constant or absent.
type Function<'a, const N: usize> = &'a mut dyn FnMut(&mut Evaluator, &[Value]) -> Result<[Option<Value>; N]>;

/// Distinct things, known by their positions.
type Numbered<T> = IndexSet<T, FxBuildHasher>;

pub struct Diagram<'e, 't> {
    pub evaluator: &'e mut Evaluator<'t>,
    /// Of independent episodes.
    pub timelines: Vec<Rc<Timeline>>,
    nodes: Numbered<Node>,
    factors: Numbered<Factor>,
    results: FxHashMap<(Op, usize, usize), usize>,
    factor_products: FxHashMap<(usize, usize), Option<usize>>,
    /// How many more nodes may be worked out.
    room: u64,
}

impl<'e, 't> Diagram<'e, 't> {
    pub fn new(evaluator: &'e mut Evaluator<'t>, room: u64) -> Self {
        let nodes = Numbered::from_iter([Node::Sum(LAST, vec![]), Node::Constant(1.into())]);
        let (factors, results, factor_products) =
            (Numbered::from_iter([vec![]]), FxHashMap::default(), FxHashMap::default());
        Diagram { evaluator, timelines: vec![], nodes, factors, results, factor_products, room }
    }

    /// Runs one step of a recursion over the levels.
    pub fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.room = self.room.checked_sub(1).ok_or_else(|| {
            Fault::TooManyOutcomes("too many combinations of running totals over the episode".into())
        })?;
        self.evaluator.deeper(|_| Ok(()))?;
        self.evaluator.depth += 1;
        let result = work(self);
        self.evaluator.depth -= 1;
        result
    }

    pub fn level(&self, node: usize) -> Level {
        if let Node::Sum(level, _) = &self.nodes[node] { *level } else { LAST }
    }

    pub fn width(&self, (episode, time): Level) -> usize {
        self.timelines[episode].steps[time].len() + 1
    }

    pub fn constant(&mut self, value: Value) -> usize {
        self.nodes.insert_full(Node::Constant(value)).0
    }

    /// The node as a sum at a level that is not later than its own.
    fn edges(&self, node: usize, level: Level) -> Vec<Edge> {
        match &self.nodes[node] {
            Node::Sum(own, edges) if *own == level => edges.clone(),
            _ => vec![(UNIT, node)],
        }
    }

    fn entry(&self, factor: usize, step: usize) -> Option<Value> {
        if factor == UNIT { Some(1.into()) } else { self.factors[factor][step].clone() }
    }

    fn factor(&mut self, entries: Factor) -> Option<usize> {
        if entries.iter().all(|entry| *entry == Some(1.into())) {
            return Some(UNIT);
        }
        entries.iter().any(Option::is_some).then(|| self.factors.insert_full(entries).0)
    }

    fn sum_of(&mut self, level: Level, edges: Vec<Edge>) -> Result<usize> {
        let mut merged = BTreeMap::new();
        for (factor, node) in edges.into_iter().filter(|(_, node)| *node != NOTHING) {
            let total = self.combine(Op::Add, merged.get(&factor).copied().unwrap_or(NOTHING), node)?;
            merged.insert(factor, total);
        }
        Ok(match Vec::from_iter(merged) {
            edges if edges.is_empty() => NOTHING,
            edges if edges.len() == 1 && edges[0].0 == UNIT => edges[0].1,
            edges => self.nodes.insert_full(Node::Sum(level, edges)).0,
        })
    }

    /// The sum (`Add`) or product (`Mul`) of two nodes.
    pub fn combine(&mut self, op: Op, a: usize, b: usize) -> Result<usize> {
        let (a, b) = (a.min(b), a.max(b));
        match (op, a) {
            (Op::Add, NOTHING) | (Op::Mul, ONE) => return Ok(b),
            (_, NOTHING) => return Ok(NOTHING),
            _ => {}
        }
        if let Some(known) = self.results.get(&(op, a, b)) {
            return Ok(*known);
        }
        let result = self.deeper(|this| {
            if let (Node::Constant(x), Node::Constant(y)) = (&this.nodes[a], &this.nodes[b]) {
                let value = this.evaluator.apply(op, &[x.clone(), y.clone()])?;
                return Ok(this.constant(value));
            }
            let level = this.level(a).min(this.level(b));
            let (left, right) = (this.edges(a, level), this.edges(b, level));
            this.evaluator.spend_on_entries(left.len() * right.len())?;
            if op == Op::Add {
                return this.sum_of(level, [left, right].concat());
            }
            let mut edges = vec![];
            for (x, y) in left.iter().flat_map(|x| right.iter().map(move |y| (x, y))) {
                if let Some(factor) = this.factor_product(x.0.min(y.0), x.0.max(y.0))? {
                    edges.push((factor, this.combine(op, x.1, y.1)?));
                }
            }
            this.sum_of(level, edges)
        })?;
        self.results.insert((op, a, b), result);
        Ok(result)
    }

    fn factor_product(&mut self, a: usize, b: usize) -> Result<Option<usize>> {
        if let Some(known) = self.factor_products.get(&(a, b)).copied().or((a == UNIT).then_some(Some(b))) {
            return Ok(known);
        }
        let pairs = self.factors[a].iter().zip(&self.factors[b]).map(|(x, y)| x.as_ref().zip(y.as_ref()));
        let entries = pairs.map(|pair| pair.map(|(x, y)| self.evaluator.binary(Op::Mul, x, y)).transpose());
        let entries = entries.collect::<Result<_>>()?;
        let product = self.factor(entries);
        self.factor_products.insert((a, b), product);
        Ok(product)
    }

    /// The function that is `mixes[k]` wherever the step at this level is the k-th.
    pub fn by_step(&mut self, level: Level, mixes: Vec<Mix>) -> Result<usize> {
        let (width, mut factors) = (mixes.len(), BTreeMap::new());
        for (step, mix) in mixes.into_iter().enumerate() {
            for (node, coefficient) in mix {
                factors.entry(node).or_insert_with(|| vec![None; width])[step] = Some(coefficient);
            }
        }
        factors.into_iter().try_fold(NOTHING, |total, (node, entries)| {
            self.evaluator.spend_on_entries(width)?;
            let edge = self.factor(entries).map(|factor| (factor, ONE));
            let factor = self.sum_of(level, Vec::from_iter(edge))?;
            let part = self.combine(Op::Mul, factor, node)?;
            self.combine(Op::Add, total, part)
        })
    }

    /// The function that is 1 where the step at this level is one of these, and absent elsewhere.
    pub fn indicator(&mut self, level: Level, steps: std::ops::Range<usize>) -> Result<usize> {
        let at = |step| Mix::from_iter(steps.contains(&step).then(|| (ONE, 1.into())));
        self.by_step(level, (0..self.width(level)).map(at).collect())
    }

    /// Adds a multiple of a node to a mix.
    pub fn include(&mut self, mix: &mut Mix, node: usize, coefficient: &Value) -> Result<()> {
        let (node, part) = match &self.nodes[node] {
            _ if node == NOTHING => return Ok(()),
            Node::Constant(value) => (ONE, self.evaluator.binary(Op::Mul, coefficient, value)?),
            Node::Sum(..) => (node, coefficient.clone()),
        };
        let total = match mix.remove(&node) {
            Some(known) => self.evaluator.sum(&[known, part])?,
            None => part,
        };
        mix.insert(node, total);
        Ok(())
    }

    /// Adds to `rest` what is left of a mix once the step at its earliest level is known.
    pub fn advance(
        &mut self,
        mix: &Mix,
        level: Level,
        step: usize,
        scale: &Value,
        rest: &mut Mix,
    ) -> Result<()> {
        for (node, coefficient) in mix {
            for (factor, later) in self.edges(*node, level) {
                let Some(entry) = self.entry(factor, step) else { continue };
                let factor = self.evaluator.binary(Op::Mul, scale, &entry)?;
                let part = self.evaluator.binary(Op::Mul, coefficient, &factor)?;
                self.include(rest, later, &part)?;
            }
        }
        Ok(())
    }

    /// The expectation; `None` if no term of the mix is present in any episodes that may happen.
    pub fn mean(&mut self, mut mix: Mix) -> Result<Option<Value>> {
        for (episode, timeline) in self.timelines.clone().iter().enumerate() {
            // What is left of the mix, times the probability, by state; `None` once the episode is over.
            let mut by_state = BTreeMap::<Option<usize>, Mix>::new();
            for (state, chance) in &timeline.starts {
                let scaled = self.scaled(&mix, &chance.mass.clone().into())?;
                by_state.insert(Some(*state), scaled);
            }
            for (time, steps) in timeline.steps.iter().enumerate() {
                for (state, mix) in std::mem::take(&mut by_state) {
                    let leaving = state.map_or(0..0, |state| timeline.leaving(time, state));
                    if leaving.is_empty() {
                        self.advance(
                            &mix,
                            (episode, time),
                            steps.len(),
                            &1.into(),
                            by_state.entry(None).or_default(),
                        )?;
                    }
                    for at in leaving {
                        let (mass, rest) =
                            (steps[at].mass.clone().into(), by_state.entry(Some(steps[at].next)));
                        self.advance(&mix, (episode, time), at, &mass, rest.or_default())?;
                    }
                }
            }
            mix = Mix::new();
            for (node, coefficient) in by_state.into_values().flatten() {
                self.include(&mut mix, node, &coefficient)?;
            }
        }
        Ok(mix.remove(&ONE))
    }

    fn scaled(&mut self, mix: &Mix, scale: &Value) -> Result<Mix> {
        mix.iter().map(|(node, own)| Ok((*node, self.evaluator.binary(Op::Mul, own, scale)?))).collect()
    }

    pub fn times(&mut self, a: &Mix, b: &Mix) -> Result<Mix> {
        let mut product = Mix::new();
        for (x, y) in a.iter().flat_map(|x| b.iter().map(move |y| (x, y))) {
            let (node, coefficient) =
                (self.combine(Op::Mul, *x.0, *y.0)?, self.evaluator.binary(Op::Mul, x.1, y.1)?);
            self.include(&mut product, node, &coefficient)?;
        }
        Ok(product)
    }

    pub fn mix_of(&mut self, node: usize) -> Result<Mix> {
        let mut mix = Mix::new();
        self.include(&mut mix, node, &1.into()).map(|()| mix)
    }

    pub fn node_of(&mut self, mix: Mix) -> Result<usize> {
        mix.into_iter().try_fold(NOTHING, |total, (node, coefficient)| {
            let coefficient = self.constant(coefficient);
            let part = self.combine(Op::Mul, coefficient, node)?;
            self.combine(Op::Add, total, part)
        })
    }

    /// Any function of some mixes, with a node for each combination of running totals that they
    /// may reach.
    pub fn mapped<const N: usize>(
        &mut self,
        mixes: Vec<Mix>,
        function: Function<N>,
        known: &mut FxHashMap<Vec<Mix>, [usize; N]>,
    ) -> Result<[usize; N]> {
        if let Some(nodes) = known.get(&mixes) {
            return Ok(*nodes);
        }
        let level = mixes.iter().flat_map(Mix::keys).map(|node| self.level(*node)).min().unwrap_or(LAST);
        let nodes = self.deeper(|this| {
            if level == LAST {
                let values =
                    Vec::from_iter(mixes.iter().map(|mix| mix.get(&ONE).cloned().unwrap_or(0.into())));
                let results = function(this.evaluator, &values)?;
                return Ok(results.map(|value| value.map_or(NOTHING, |value| this.constant(value))));
            }
            let mut after = vec![];
            for step in 0..this.width(level) {
                let mut rests = vec![Mix::new(); mixes.len()];
                for (mix, rest) in mixes.iter().zip(&mut rests) {
                    this.advance(mix, level, step, &1.into(), rest)?;
                }
                after.push(this.mapped(rests, function, known)?);
            }
            let mut nodes = [NOTHING; N];
            for (result, node) in nodes.iter_mut().enumerate() {
                let mixes = after.iter().map(|nodes| Mix::from([(nodes[result], 1.into())]));
                *node = this.by_step(level, mixes.collect())?;
            }
            Ok(nodes)
        })?;
        known.insert(mixes, nodes);
        Ok(nodes)
    }
}
