//! Evaluating a part of the graph as the counts become known. A state has one cell for each node, and
//! forgets whatever no root needs any more, so that states merge.

use super::Summation;
use super::graph::{Graph, Id, Kind, Sort};
use super::mass::whole_multiples;
use crate::kernel::error::Result;
use crate::kernel::number::Signs;
use crate::kernel::value::Value;

/// Any other cell is a count so far, or a position among the graph's values.
const UNKNOWN: i64 = -1;
const FAILED: i64 = -2;
const FORGOTTEN: i64 = -3;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Count,
    If,
    Other,
}

struct Place {
    id: Id,
    role: Role,
    children: Vec<usize>,
    /// Whether it is a count to which later draws may add.
    is_open: bool,
    /// If it is a rational polynomial in counts, a multiple of it with integer coefficients.
    multiple: Option<Integral>,
}

/// Products of variables, by position, with their integer coefficients.
type Integral = Vec<(Vec<usize>, i64)>;

/// `None` if it overflows.
fn integral_value(terms: &Integral, variable: impl Fn(usize) -> i64) -> Option<i64> {
    terms.iter().try_fold(0_i64, |sum, (factors, coefficient)| {
        sum.checked_add(factors.iter().try_fold(*coefficient, |term, &at| term.checked_mul(variable(at)))?)
    })
}

/// All that a graph can see of the counts of one group, which are named by their positions.
pub struct View {
    counts: usize,
    /// Each with the counts that are its variables.
    polynomials: Vec<(Vec<usize>, Integral)>,
    /// Counts that are factors of the result, and are otherwise seen only through the polynomials.
    pub factors: Vec<usize>,
}

impl View {
    pub fn is_likely_to_merge(&self) -> bool {
        self.polynomials.len() < self.counts
    }

    /// Leaves in `seen` a list that is the same only for counts that differ at most in the factors.
    pub fn of(&self, counts: &[i64], seen: &mut Vec<i64>) {
        seen.clear();
        for (own, terms) in &self.polynomials {
            match integral_value(terms, |at| counts[own[at]]) {
                Some(value) => seen.push(value),
                // No other list is as long as this.
                None => return *seen = [&vec![0; self.polynomials.len()], counts].concat(),
            }
        }
    }
}

pub struct Machine {
    places: Vec<Place>,
    /// The first is a condition. Where it is false, the state is dropped.
    pub roots: Vec<usize>,
    /// The places of the counts, in the order in which they are best found.
    pub counts: Vec<usize>,
    pub cells: Vec<i64>,
    truths: [i64; 2],
    is_needed: Vec<bool>,
    key: Vec<i64>,
    arguments: Vec<Value>,
}

fn cell_of(position: usize) -> i64 {
    position as i64
}

fn whole_multiple(graph: &Graph, id: Id) -> Option<Integral> {
    let node = graph.node(id);
    let Kind::Polynomial(terms) = &node.kind else { return None };
    node.children.iter().all(|&child| graph.is_count(child)).then_some(())?;
    let coefficients = terms.iter().map(|term| term.1.as_rational().cloned()).collect::<Option<Vec<_>>>()?;
    let terms = terms.iter().zip(whole_multiples(&coefficients).0);
    terms.map(|(term, whole)| Some((term.0.clone(), whole.try_into().ok()?))).collect()
}

impl Machine {
    pub fn new(summation: &mut Summation, roots: &[Id]) -> Result<Machine> {
        let graph = &mut summation.graph;
        let truths = [graph.intern(Value::Truth(false))?, graph.intern(Value::Truth(true))?].map(cell_of);
        let reached = graph.reach(roots);
        let mut ids = reached.clone();
        ids.sort_unstable();
        let places_of = |wanted: &[Id]| Vec::from_iter(wanted.iter().filter_map(|id| ids.get_index_of(id)));
        let (mut places, mut cells) = (vec![], vec![]);
        for &id in &ids {
            let (role, cell) = match graph.node(id).kind {
                Kind::Constant(position) => (Role::Other, cell_of(position)),
                Kind::Failure => (Role::Other, FAILED),
                Kind::Count { .. } => (Role::Count, 0),
                Kind::If => (Role::If, UNKNOWN),
                _ => (Role::Other, UNKNOWN),
            };
            let children = places_of(&graph.node(id).children);
            places.push(Place {
                id,
                role,
                children,
                is_open: role == Role::Count,
                multiple: whole_multiple(graph, id),
            });
            cells.push(cell);
        }
        let counts = places_of(&Vec::from_iter(reached.into_iter().filter(|&id| graph.is_count(id))));
        let (is_needed, key, arguments) = Default::default();
        Ok(Machine { roots: places_of(roots), counts, places, cells, truths, is_needed, key, arguments })
    }

    pub fn id(&self, place: usize) -> Id {
        self.places[place].id
    }

    pub fn close(&mut self, count: usize) {
        self.places[count].is_open = false;
    }

    fn is_known(&self, cells: &[i64], place: usize) -> bool {
        cells[place] != UNKNOWN && !self.places[place].is_open
    }

    pub fn fails(&self, cells: &[i64]) -> bool {
        self.roots.iter().any(|&root| cells[root] == FAILED)
    }

    /// Whether later draws can change no root.
    pub fn is_settled(&self, cells: &[i64]) -> bool {
        self.roots.iter().all(|&root| self.is_known(cells, root))
    }

    /// What the rest of the graph can see of some counts, once they are all known. If `is_product`, only
    /// the product of the roots is wanted.
    pub fn view(&self, counts: &[usize], is_product: bool) -> View {
        let position = |place: &usize| counts.iter().position(|count| count == place);
        let (mut polynomials, mut is_seen) = (vec![], vec![false; counts.len()]);
        for place in &self.places {
            let own = Vec::from_iter(place.children.iter().filter_map(position));
            match place.multiple.as_ref().filter(|_| own.len() == place.children.len()) {
                Some(terms) => polynomials.push((own, terms.clone())),
                None => own.into_iter().for_each(|at| is_seen[at] = true),
            }
        }
        let mut factors = Vec::from_iter(self.roots.iter().filter_map(position));
        if !is_product {
            factors.iter().for_each(|&at| is_seen[at] = true);
        }
        factors.retain(|&at| !is_seen[at]);
        let seen = (0..counts.len()).filter(|&at| is_seen[at]);
        polynomials.extend(seen.map(|at| (vec![at], vec![(vec![0], 1)])));
        View { counts: counts.len(), polynomials, factors }
    }

    pub fn value(&self, summation: &Summation, place: usize, cell: i64) -> Value {
        match usize::try_from(cell) {
            Ok(position) if self.places[place].role != Role::Count => {
                summation.graph.values[position].clone()
            }
            _ => cell.into(),
        }
    }

    /// Leaves in `self.cells` the state after these additions to the counts. False if it is dropped.
    pub fn advance(
        &mut self,
        summation: &mut Summation,
        cells: &[i64],
        additions: impl Iterator<Item = (usize, i64)>,
    ) -> Result<bool> {
        summation.evaluator.spend(2 + cells.len() as u64 / 8)?;
        self.cells.copy_from_slice(cells);
        for (count, amount) in additions {
            if self.cells[count] != FORGOTTEN {
                self.cells[count] += amount;
            }
        }
        for place in 0..cells.len() {
            if self.cells[place] == UNKNOWN {
                self.cells[place] = self.resolve(summation, place)?;
            }
        }
        if self.cells[self.roots[0]] == self.truths[0] {
            return Ok(false);
        }
        self.is_needed.clear();
        self.is_needed.resize(cells.len(), false);
        self.roots.iter().for_each(|&root| self.is_needed[root] = true);
        for (at, place) in self.places.iter().enumerate().rev() {
            if !self.is_needed[at] {
                self.cells[at] = FORGOTTEN;
            } else if self.cells[at] == UNKNOWN {
                let skipped = self.branch(place).map(|taken| 3 - taken);
                let needed = place.children.iter().enumerate().filter(|child| Some(child.0) != skipped);
                needed.for_each(|(_, &child)| self.is_needed[child] = true);
            }
        }
        Ok(true)
    }

    /// Which child an `if` takes, if its condition is known to be true or false.
    fn branch(&self, place: &Place) -> Option<usize> {
        let condition = *place.children.first().filter(|_| place.role == Role::If)?;
        let truth = self.truths.iter().position(|&truth| truth == self.cells[condition]);
        truth.filter(|_| self.places[condition].role != Role::Count).map(|truth| 2 - truth)
    }

    fn resolve(&mut self, summation: &mut Summation, at: usize) -> Result<i64> {
        let place = &self.places[at];
        if place.role == Role::If {
            let Some(taken) = self.branch(place).map(|taken| place.children[taken]) else {
                return Ok(if self.is_known(&self.cells, place.children[0]) { FAILED } else { UNKNOWN });
            };
            return Ok(match self.places[taken].role {
                _ if !self.is_known(&self.cells, taken) => UNKNOWN,
                Role::Count => cell_of(summation.graph.intern(self.cells[taken].into())?),
                _ => self.cells[taken],
            });
        }
        if !place.children.iter().all(|&child| self.is_known(&self.cells, child)) {
            return Ok(UNKNOWN);
        }
        self.key.clear();
        self.key.extend(place.children.iter().map(|&child| self.cells[child]));
        if self.key.contains(&FAILED) {
            return Ok(FAILED);
        }
        if let (Kind::Apply(op), &[a, b]) = (&summation.graph.node(place.id).kind, &self.key[..])
            && op.is_comparison()
            && place.children.iter().all(|&child| self.places[child].role == Role::Count)
        {
            return Ok(self.truths[usize::from(Signs::of(&(a - b).into()).within(op.signs()))]);
        }
        // Many counts give one value, which is then found by a key that takes no fractions.
        let whole = place.multiple.as_ref().and_then(|terms| integral_value(terms, |at| self.key[at]));
        if let Some(whole) = whole {
            self.key.clear();
            self.key.push(whole);
        }
        self.key.push(cell_of(place.id));
        let is_costly =
            whole.is_some() || !matches!(summation.graph.sort(place.id), Sort::Rational | Sort::Truth);
        if is_costly && let Some(&known) = summation.graph.results.get(&self.key[..]) {
            return Ok(known);
        }
        let mut arguments = std::mem::take(&mut self.arguments);
        arguments.clear();
        arguments.extend(place.children.iter().map(|&child| self.value(summation, child, self.cells[child])));
        let cell = match summation.evaluator.compute(summation.graph.node(place.id), &arguments) {
            Ok(Value::Truth(truth)) => self.truths[usize::from(truth)],
            Ok(value) => cell_of(summation.graph.intern(value)?),
            Err(error) if error.is_past_a_limit() => return Err(error),
            Err(_) => FAILED,
        };
        self.arguments = arguments;
        if is_costly {
            summation.graph.words += 8 + self.key.len() as u64;
            summation.graph.results.insert(self.key[..].into(), cell);
        }
        Ok(cell)
    }
}
