//! Sparse elimination modulo a prime of 60 bits.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The most entries that an elimination may write, and the most that it may keep.
const WORK: usize = 1 << 34;
const ENTRIES: usize = 1 << 25;
/// So many products fit in 128 bits, beside a residue.
const PRODUCTS: usize = 255;

/// What is left counts as dense once the best pivot writes one in so many of its entries.
const DENSE: usize = 4;

/// Columns in ascending order, each with a residue.
pub type Row = Vec<(usize, u64)>;

/// Less than 256 below `2^60`.
#[derive(Clone, Copy)]
pub struct Prime(pub u64);

impl Prime {
    /// `2^60` is congruent to a small number, so the high part is folded into the low one.
    pub fn reduce(self, x: u128) -> u64 {
        let fold = |x: u128| (x >> 60).wrapping_mul(u128::from((1 << 60) - self.0)) + (x & ((1 << 60) - 1));
        let x = fold(fold(x)) as u64;
        x.min(x.wrapping_sub(self.0))
    }

    fn times(self, a: u64, b: u64) -> u64 {
        self.reduce(u128::from(a) * u128::from(b))
    }

    /// By Fermat's little theorem.
    fn inverse(self, a: u64) -> u64 {
        (0..u64::BITS).rev().fold(1, |power, bit| {
            let square = self.times(power, power);
            if (self.0 - 2) >> bit & 1 == 1 { self.times(square, a) } else { square }
        })
    }

    /// `sum + factor * x` for a fixed factor, without a division (Shoup's method).
    fn multiply_add(self, factor: u64) -> impl Fn(u64, u64) -> u64 {
        let (prime, scaled) = (self.0, (u128::from(factor) << 64) / u128::from(self.0));
        let below_prime = move |x: u64| x.min(x.wrapping_sub(prime));
        move |sum, x| {
            let quotient = (scaled.wrapping_mul(u128::from(x)) >> 64) as u64;
            below_prime(sum + below_prime(factor.wrapping_mul(x).wrapping_sub(quotient.wrapping_mul(prime))))
        }
    }

    /// `start` plus the product of a row and a vector.
    fn dot(self, start: u64, row: &[(usize, u64)], vector: &[u64]) -> u64 {
        row.chunks(PRODUCTS).fold(start, |total, chunk| {
            let products = chunk.iter().map(|&(column, x)| u128::from(x) * u128::from(vector[column]));
            self.reduce(products.fold(total.into(), u128::wrapping_add))
        })
    }
}

/// One unknown as it was eliminated.
struct Pivot {
    own: usize,
    row: usize,
    inverse: u64,
    /// The multiples of earlier rows that were added to its row.
    earlier: Row,
    /// What it equals, in later unknowns.
    later: Row,
}

pub struct Factors {
    prime: Prime,
    pivots: Vec<Pivot>,
}

impl Factors {
    /// Every row has its diagonal entry, and pivots are taken there: the one that fills in least first.
    /// Once the rest is dense, any entry will do.
    /// Fails if the prime divides a pivot, or past a limit.
    pub fn new(mut rows: Vec<Row>, prime: Prime) -> Option<Factors> {
        let mut users = vec![vec![]; rows.len()];
        for (user, row) in rows.iter().enumerate() {
            row.iter().for_each(|&(column, _)| users[column].push(user));
        }
        let mut counts = Vec::from_iter(users.iter().map(Vec::len));
        let fill = |rows: &[Row], counts: &[usize], own: usize| (rows[own].len() - 1) * (counts[own] - 1);
        let mut queue =
            BinaryHeap::from_iter((0..rows.len()).map(|own| Reverse((fill(&rows, &counts, own), own))));
        let (mut earlier, mut pivots) = (vec![Row::new(); rows.len()], vec![]);
        let (mut merged, mut work, mut entries) = (Row::new(), 0, 0);
        while let Some(Reverse((expected, own))) = queue.pop() {
            if rows[own].is_empty() || expected != fill(&rows, &counts, own) {
                continue;
            }
            let left = rows.len() - pivots.len();
            if expected.saturating_mul(DENSE) >= left * left {
                if left * left > ENTRIES {
                    return None;
                }
                pivots.extend(dense(&rows, earlier, prime)?);
                break;
            }
            let mut later = std::mem::take(&mut rows[own]);
            let inverse = prime.inverse(Some(take(&mut later, own)?).filter(|pivot| *pivot != 0)?);
            for (column, x) in &mut later {
                (*x, counts[*column]) = (prime.times(prime.0 - inverse, *x), counts[*column] - 1);
            }
            let mut changed = Vec::from_iter(later.iter().map(|(column, _)| *column));
            for user in std::mem::take(&mut users[own]) {
                let Some(factor) = take(&mut rows[user], own) else { continue };
                earlier[user].push((own, (prime.0 - factor) % prime.0));
                add_multiple(&rows[user], &later, prime.multiply_add(factor), &mut merged, |column| {
                    users[column].push(user);
                    counts[column] += 1;
                    entries += 1;
                });
                work += merged.len();
                rows[user].clone_from(&merged);
                changed.push(user);
            }
            if work > WORK || entries > ENTRIES {
                return None;
            }
            queue.extend(changed.into_iter().map(|other| Reverse((fill(&rows, &counts, other), other))));
            pivots.push(Pivot { own, row: own, inverse, earlier: std::mem::take(&mut earlier[own]), later });
        }
        Some(Factors { prime, pivots })
    }

    pub fn solve(&self, right_side: &[u64]) -> Vec<u64> {
        let mut vector = vec![0; right_side.len()];
        for Pivot { own, row, inverse, earlier, .. } in &self.pivots {
            vector[*own] = self.prime.times(self.prime.dot(right_side[*row], earlier, &vector), *inverse);
        }
        for Pivot { own, later, .. } in self.pivots.iter().rev() {
            vector[*own] = self.prime.dot(vector[*own], later, &vector);
        }
        vector
    }

    /// The products in one [`Factors::solve`].
    pub fn size(&self) -> usize {
        self.pivots.iter().map(|pivot| 1 + pivot.earlier.len() + pivot.later.len()).sum()
    }
}

/// Eliminates the rows that are left, in order. Sums of products are reduced only now and then.
fn dense(rows: &[Row], mut earlier: Vec<Row>, prime: Prime) -> Option<Vec<Pivot>> {
    let mut left = Vec::from_iter((0..rows.len()).filter(|&own| !rows[own].is_empty()));
    let (mut pivots, mut done) = (vec![], Vec::<Vec<u64>>::new());
    for (position, row) in left.clone().into_iter().enumerate() {
        let entry = |column: &usize| rows[row].binary_search_by_key(column, |entry| entry.0);
        let entries = left.iter().map(|column| entry(column).map_or(0, |at| u128::from(rows[row][at].1)));
        let (mut sums, mut earlier) = (Vec::from_iter(entries), std::mem::take(&mut earlier[row]));
        for (at, later) in done.iter().enumerate() {
            if at % PRODUCTS == PRODUCTS - 1 {
                sums[at..].iter_mut().for_each(|sum| *sum = prime.reduce(*sum).into());
            }
            let factor = prime.reduce(sums[at]);
            if factor != 0 {
                earlier.push((left[at], prime.0 - factor));
                for (sum, x) in sums[at + 1..].iter_mut().zip(later) {
                    *sum = sum.wrapping_add(u128::from(factor) * u128::from(*x));
                }
            }
        }
        let pivot = (position..left.len()).find(|at| prime.reduce(sums[*at]) != 0)?;
        left.swap(position, pivot);
        sums.swap(position, pivot);
        done.iter_mut().zip(1..).for_each(|(later, first)| later.swap(position - first, pivot - first));
        let (own, inverse) = (left[position], prime.inverse(prime.reduce(sums[position])));
        let later = sums[position + 1..].iter().map(|sum| prime.times(prime.0 - inverse, prime.reduce(*sum)));
        done.push(later.collect());
        let later = left[position + 1..].iter().copied().zip(done[position].iter().copied());
        pivots.push(Pivot { own, row, inverse, earlier, later: later.filter(|(_, x)| *x != 0).collect() });
    }
    Some(pivots)
}

fn take(row: &mut Row, column: usize) -> Option<u64> {
    let position = row.binary_search_by_key(&column, |entry| entry.0).ok()?;
    Some(row.remove(position).1)
}

/// Writes `row` plus a multiple of `other` into `merged`, and reports each column that is new.
fn add_multiple(
    row: &Row,
    other: &Row,
    multiply_add: impl Fn(u64, u64) -> u64,
    merged: &mut Row,
    mut filled: impl FnMut(usize),
) {
    merged.clear();
    let mut rest = &row[..];
    for &(column, x) in other {
        let mut sum = None;
        while let [(own, y), others @ ..] = rest
            && *own <= column
        {
            rest = others;
            if *own == column {
                sum = Some(*y);
                break;
            }
            merged.push((*own, *y));
        }
        if sum.is_none() {
            filled(column);
        }
        merged.push((column, multiply_add(sum.unwrap_or(0), x)));
    }
    merged.extend(rest);
}
