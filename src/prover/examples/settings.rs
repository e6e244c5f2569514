//! The values that the givens may take, and the lists of small choices among them. All zeros are the simplest.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::rc::Rc;

use super::{Dice, ROUNDS, needed_names};
use crate::kernel::context::Context;
use crate::kernel::number::Rational;
use crate::kernel::statement::{Declaration, Statement, Type};
use crate::kernel::term::{Name, Op, Term};
use crate::kernel::theory::Theory;

/// Choices for each given. The entries of a longer table share them.
pub const SLOTS: usize = 16;

const WHOLES: &[i64] = &[1, 2, 3, 0, 4, 5, 6, -1, 7, 8, 9, 12, 16, -2, 32];
#[rustfmt::skip]
const REALS: &[(i64, i64)] = &[
    (1, 2), (1, 1), (0, 1), (1, 3), (2, 1), (-1, 1), (1, 4), (2, 3), (3, 4), (3, 1), (1, 10), (9, 10), (-1, 2),
    (-2, 1), (10, 1), (1, 100), (99, 100), (-10, 1), (100, 1),
];
/// The longest number in a statement near which values are tried.
const LANDMARK_BITS: u64 = 1_024;

pub(super) fn ratio(top: i64, bottom: i64) -> Rational {
    Rational::new(top.into(), bottom.into()).unwrap_or(Rational::ZERO)
}

/// Simple numbers, wholes from `least` first; then those near `marks`, where a claim is likely to turn.
fn numbers(marks: &[Rational], least: i64, is_whole: bool) -> Vec<Term> {
    let mut options = match is_whole {
        true => Vec::from_iter(WHOLES.iter().map(|&whole| Rational::from(whole))),
        false => REALS.iter().map(|&(top, bottom)| ratio(top, bottom)).collect(),
    };
    options.sort_by_key(|option| is_whole && *option < least.into());
    options.extend(marks.iter().flat_map(|mark| [0, 1, -1, 2].map(|shift| mark + &shift.into())));
    options.extend(
        marks.iter().flat_map(|a| marks.iter().take(12).map(move |b| &(a + b) * &ratio(1, 2))).take(144),
    );
    let mut seen = HashSet::new();
    options.retain(|option| (!is_whole || option.is_integer()) && seen.insert(option.clone()));
    options.into_iter().map(Term::number).collect()
}

pub struct Settings<'t> {
    pub theory: &'t Theory,
    pub context: Rc<Context<'t>>,
    /// The givens and the params without a value.
    pub open: Vec<(Name, Type)>,
    /// The positions of those that the statement or a hypothesis between givens mentions.
    needed: Vec<usize>,
    pub hypotheses: Vec<Term>,
    /// The reals and the whole numbers to try, in order.
    pub numbers: [Vec<Term>; 2],
}

impl<'t> Settings<'t> {
    pub fn new(theory: &'t Theory, statement: &Statement, least: i64) -> Self {
        let open = theory.declarations().iter().filter_map(|declaration| match declaration {
            Declaration::Given { name, ranges_over } => Some((name.clone(), ranges_over.clone())),
            Declaration::Param { name, value: None } => Some((name.clone(), Type::Real)),
            _ => None,
        });
        let open = Vec::from_iter(open);
        let names = LazyCell::new(|| needed_names(theory, statement));
        let is_tied = |name: &Name| {
            let mentions = |hypothesis: &Term, name: &Name| hypothesis.contains(&Term::named(name));
            let mut own = theory.assumptions().iter().filter(|hypothesis| mentions(hypothesis, name));
            own.any(|hypothesis| open.iter().any(|(other, _)| other != name && mentions(hypothesis, other)))
        };
        let needed =
            (0..open.len()).filter(|&at| names.contains(&open[at].0) || is_tied(&open[at].0)).collect();
        let hypotheses = theory.assumptions().iter().chain(&statement.hypotheses);
        let hypotheses = Vec::from_iter(hypotheses.flat_map(|hypothesis| hypothesis.operands(Op::And)));
        let mut landmarks = vec![];
        for term in hypotheses.iter().chain(&statement.parts) {
            term.any(&mut |part| {
                let number = theory.reveal(part).as_number().filter(|number| number.bits() <= LANDMARK_BITS);
                landmarks.extend(number.into_iter().flat_map(|number| [number.clone(), -number]));
                landmarks.len() > 40
            });
        }
        let numbers = match open.is_empty() {
            true => Default::default(),
            false => [false, true].map(|is_whole| numbers(&landmarks, least, is_whole)),
        };
        Settings { theory, context: Context::root(theory), open, needed, hypotheses, numbers }
    }

    /// All zeros, then in turn the first choice alone of a given that matters, and ever larger choices at random.
    pub fn choice_lists(&self) -> impl Iterator<Item = Vec<usize>> {
        let slots = self.open.len() * SLOTS;
        let only = move |given: usize, choice: usize| {
            Vec::from_iter((0..slots).map(|slot| if slot == given * SLOTS { choice } else { 0 }))
        };
        let mut alone =
            (1..=24).flat_map(move |choice| self.needed.iter().map(move |&given| only(given, choice)));
        let mut dice = Dice(0);
        let mut random =
            (0..).map(move |round| Vec::from_iter((0..slots).map(|_| dice.below(2 + round / 16))));
        let mixed = (0..).filter_map(move |round| if round % 2 == 0 { alone.next() } else { random.next() });
        std::iter::once(vec![0; slots]).chain(mixed).take(if slots == 0 { 1 } else { ROUNDS })
    }
}
