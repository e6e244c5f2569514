//! The joint law of a few counts, as the coefficients of a power of one polynomial. The counts are the
//! digits of the exponent, in bases so large that none carries.

use std::rc::Rc;

use dashu_int::IBig;
use dashu_int::ops::BitTest;

use super::dot::Dot;
use super::drawing::Class;
use super::mass::Mass;
use crate::kernel::error::Result;
use crate::kernel::eval::Evaluator;
use crate::kernel::limits;

#[derive(PartialEq)]
pub struct Lattice {
    bases: Vec<usize>,
    /// The exponent of each class.
    pub exponents: Vec<usize>,
    /// The class with the least exponent.
    lowest: usize,
    masses: Vec<IBig>,
}

/// Each exponent that some draws can reach, in order, with its mass.
pub struct Power {
    pub lattice: Rc<Lattice>,
    pub draws: usize,
    pub terms: Vec<(usize, Mass)>,
    /// Roughly the machine words that one of the masses takes.
    pub words: u64,
}

impl Lattice {
    /// For at most `draws` draws, unless the masses are not integers or most exponents would be unused.
    pub fn new(classes: &[Class], masses: &[Mass], draws: i64) -> Option<Lattice> {
        let draws = usize::try_from(draws).ok()?;
        let whole = |mass: &Mass| if let Mass::Whole(whole) = mass { Some(whole.clone()) } else { None };
        let masses = masses.iter().map(whole).collect::<Option<Vec<_>>>()?;
        let (mut bases, mut exponents, mut size) = (vec![], vec![0; classes.len()], 1_usize);
        for count in 0..classes[0].steps.len() {
            let steps = classes.iter().map(|class| usize::try_from(class.steps[count]).ok());
            let steps = steps.collect::<Option<Vec<_>>>()?;
            let base = steps.iter().max()?.checked_mul(draws)? + 1;
            let place = size;
            size = size.checked_mul(base).filter(|size| *size <= limits::LATTICE)?;
            exponents.iter_mut().zip(steps).for_each(|(exponent, step)| *exponent += step * place);
            bases.push(base);
        }
        let splits = (1..classes.len()).fold(1_usize, |ways, k| ways.saturating_mul(draws + k) / k);
        let merges = classes.len() == 2 || classes.len() > bases.len() + 1;
        let lowest = (0..classes.len()).min_by_key(|&class| exponents[class])?;
        (merges && size / 16 <= splits).then_some(Lattice { bases, exponents, lowest, masses })
    }

    /// Leaves the digits of an exponent in `counts`.
    pub fn counts(&self, mut exponent: usize, counts: &mut Vec<i64>) {
        counts.clear();
        for base in &self.bases {
            counts.push((exponent % base) as i64);
            exponent /= base;
        }
    }

    /// The other classes, and how far their exponents are above the lowest.
    fn gaps(&self) -> impl Iterator<Item = (usize, usize)> {
        let gaps = self.exponents.iter().map(|exponent| exponent - self.exponents[self.lowest]);
        gaps.enumerate().filter(|(_, gap)| *gap > 0)
    }

    /// `None` if it takes more words than there is room for. For Q = P^n, `P Q' = n P' Q` gives each
    /// coefficient from those below it (Knuth, TAOCP volume 2, section 4.7).
    pub fn power(self, draws: usize, evaluator: &mut Evaluator, room: u64) -> Result<Option<Power>> {
        let gaps = Vec::from_iter(self.gaps());
        let length = draws * gaps.iter().map(|gap| gap.1).max().unwrap_or(0) + 1;
        let words = 1 + draws as u64 * self.masses.iter().sum::<IBig>().bit_len() as u64 / 64;
        // Each count alone takes more than `draws` values.
        if (draws as u64).saturating_mul(words) > room {
            return Ok(None);
        }
        evaluator.spend((length * gaps.len()) as u64 / 16)?;
        let first = &self.masses[self.lowest];
        let mut terms = vec![(0, Mass::Whole(first.pow(draws)))];
        // For each class, the first of the terms that it has not yet carried forward.
        let (mut next, mut total) = (vec![0; gaps.len()], Dot::default());
        loop {
            let reached = gaps.iter().zip(&next).filter_map(|(gap, &at)| Some(terms.get(at)?.0 + gap.1));
            let Some(exponent) = reached.min().filter(|exponent| *exponent < length) else { break };
            for (&(class, gap), at) in gaps.iter().zip(&mut next) {
                if let Some((below, mass)) = terms.get(*at).filter(|term| term.0 + gap == exponent) {
                    let times = &self.masses[class] * ((draws * gap) as i64 - *below as i64);
                    total.add(mass, &Mass::Whole(times))?;
                    *at += 1;
                    evaluator.spend(2 + words / 16)?;
                }
            }
            if let Mass::Whole(total) = total.take()?
                && !total.is_zero()
            {
                terms.push((exponent, Mass::Whole(total / (first * exponent))));
            }
            if terms.len() as u64 * (words + 8) > room {
                return Ok(None);
            }
        }
        terms.iter_mut().for_each(|term| term.0 += draws * self.exponents[self.lowest]);
        Ok(Some(Power { lattice: self.into(), draws, terms, words }))
    }

    /// The classes of some draws that reach this exponent.
    pub fn split(&self, draws: usize, exponent: usize) -> Vec<usize> {
        let mut left = exponent - draws * self.exponents[self.lowest];
        // The fewest draws outside the lowest class that reach each exponent, and the last of them.
        let mut fewest = vec![(0_usize, self.lowest)];
        for exponent in 1..=left {
            let ways = self.gaps().filter(|gap| gap.1 <= exponent);
            let ways = ways.map(|(class, gap)| (fewest[exponent - gap].0.saturating_add(1), class));
            fewest.push(ways.min().unwrap_or((usize::MAX, self.lowest)));
        }
        Vec::from_iter((0..draws).map(|_| {
            let class = fewest[left].1;
            left -= self.exponents[class] - self.exponents[self.lowest];
            class
        }))
    }
}
