//! Relations between numbers, which need no companion.

use std::collections::HashMap;
use std::sync::Mutex;

use super::cues::{self, Structures, Surroundings};
use super::entry::{Entry, Formula, Passage};
use super::finding::Code;
use super::formula::chains::{Chain, Link, chains};
use super::formula::layout::{self, Node, written};
use super::formula::notation::{self, HELPERS};
use super::formula::reader::{Assertion, Reader, Unread};
use super::formula::sieve;
use super::questions::{self, Answer, Refuted};
use super::record::{Check, Verdict};
use crate::kernel::error::Gap;

/// The kernel's answers so far. A library prints `0 < 1` hundreds of times.
#[derive(Default)]
pub struct Memory(Mutex<HashMap<String, Answer>>);

impl Memory {
    fn ask(&self, question: &str) -> Answer {
        let known = self.0.lock().ok().and_then(|answers| answers.get(question).cloned());
        known.unwrap_or_else(|| {
            let answer = questions::ask(if question.contains("_(") { HELPERS } else { "" }, question);
            drop(self.0.lock().map(|mut answers| answers.insert(question.into(), answer.clone())));
            answer
        })
    }
}

pub struct Checker<'e> {
    entry: &'e Entry<'e>,
    memory: &'e Memory,
    structures: Structures<'e>,
}

impl<'e> Checker<'e> {
    pub fn new(entry: &'e Entry<'e>, memory: &'e Memory) -> Self {
        Checker { entry, memory, structures: Structures::new(entry.text) }
    }

    fn reader(&self, formula: &Formula) -> Reader<'static> {
        Reader::new(notation::closed(self.structures.has_euler(&formula.tex)), None)
    }

    pub fn is_closed(&self, formula: &Formula, link: Link) -> bool {
        sieve::may_be_closed(&formula.tex) && self.reader(formula).link(link).is_ok()
    }

    pub fn passage(&self, passage: &Passage) -> Vec<Check> {
        let mut checks = vec![];
        for (number, formula) in
            passage.formulas.iter().enumerate().filter(|(_, one)| sieve::may_be_closed(&one.tex))
        {
            let Some(row) = layout::parse(&formula.tex) else {
                let start = String::from_iter(formula.tex.trim().chars().take(20));
                let check = Check::new(self.entry.place(formula.start), Some(start), None);
                let reason =
                    format!("starts a formula of more than {} bytes, which is not read", layout::LONGEST);
                checks.push(check.found(Verdict::NotChecked, Code::NOT_CHECKED, reason));
                continue;
            };
            let around = Surroundings { passage, formula, row: &row };
            for chain in chains(&row).iter().filter(|chain| !chain.is_range()) {
                checks.extend(
                    self.chain(&around, chain)
                        .into_iter()
                        .map(|check| Check { position: Some(number), ..check }),
                );
            }
        }
        checks
    }

    fn chain(&self, around: &Surroundings, chain: &Chain) -> Vec<Check> {
        let (tex, mut reader) = (&around.formula.tex, self.reader(around.formula));
        let blank = |nodes: &[Node]| {
            let (offset, printed) = written(tex, nodes);
            Check {
                closed: true,
                ..Check::new(self.entry.place(around.formula.start + offset), Some(printed), None)
            }
        };
        let mut checks = vec![];
        // In `2 + 2 = x = 5` the numbers are no neighbours, but must agree all the same.
        let mut equal_so_far: Option<&[Node]> = None;
        for link in chain.links() {
            match reader.link(link) {
                Ok(assertion) => checks.push(self.judge(around, link, assertion, blank(link.nodes))),
                Err(Unread::Unclear(why)) if sieve::has_only_numbers(link) => {
                    checks.push(blank(link.nodes).unchecked(Code::NOT_CHECKED, why));
                }
                Err(_) if link.is_equation() => {
                    if reader.value(link.left()).is_ok() {
                        equal_so_far = Some(link.left());
                    } else if let Some(earlier) = equal_so_far {
                        let nodes = [earlier, &link.nodes[link.left().len()..]].concat();
                        let bridge = link.with_left(&nodes, earlier.len());
                        let check = reader
                            .link(bridge)
                            .map(|assertion| self.judge(around, bridge, assertion, blank(&nodes)));
                        checks.extend(check.ok().filter(|check| check.verdict != Verdict::Certified));
                    }
                    continue;
                }
                Err(_) => {}
            }
            equal_so_far = None;
        }
        checks
    }

    fn judge(&self, around: &Surroundings, link: Link, assertion: Assertion, blank: Check) -> Check {
        let check = Check { reading: Some(assertion.text.clone()), ..blank };

        if self.structures.are_permutations(link) {
            return check.set_aside("its brackets are cycles of a permutation");
        }
        let answer = self.memory.ask(&assertion.text);
        let refuted = match answer {
            Answer::Proved => return check.certified(),
            Answer::Fails(refuted) if refuted.gap.as_ref().is_none_or(|gap| *gap == Gap::DivisionByZero) => {
                refuted
            }
            // Roots of negative numbers and binomials of fractions have values in other conventions.
            Answer::Fails(Refuted { reason, .. }) => {
                return check.unchecked(Code::NOT_CHECKED, format!("over the reals it {reason}"));
            }
            Answer::Undecided(why) | Answer::Unusable(why) => return check.unchecked(Code::NOT_CHECKED, why),
        };
        if let Some(why) = cues::purpose(around, link).or_else(|| self.modulus(around, link)) {
            return check.set_aside(&why);
        }
        let is_truncated =
            assertion.if_truncated.as_ref().is_some_and(|cut| matches!(self.memory.ask(cut), Answer::Proved));
        false_as_printed(check, &assertion, refuted, is_truncated, Code::FALSE_RELATION)
    }

    /// Whether an equation holds modulo a number that the entry computes with.
    fn modulus(&self, around: &Surroundings, link: Link) -> Option<String> {
        let mut reader = self.reader(around.formula);
        let [left, right] = [link.left(), link.right()].map(|side| reader.value(side).ok());
        let (left, right) = (left?.text, right?.text);
        let own = link.modulus.and_then(|modulus| reader.value(modulus).ok()).map(|modulus| modulus.text);
        let holds = |modulus: &&String| {
            let question = format!("mod(({left}) - ({right}), {modulus}) = 0");
            link.is_equation() && matches!(self.memory.ask(&question), Answer::Proved)
        };
        let modulus = own.iter().chain(self.structures.moduli()).find(holds)?;
        Some(format!("it holds modulo {modulus}, a modulus that this entry uses"))
    }
}

/// The verdict on a relation that is asserted, and false as printed.
pub fn false_as_printed(
    check: Check,
    assertion: &Assertion,
    refuted: Refuted,
    is_truncated: bool,
    code: Code,
) -> Check {
    let (verdict, code, reason) = match refuted.left.filter(|_| assertion.is_approximate) {
        Some(value) if is_truncated => (
            Verdict::Flawed,
            Code::TRUNCATED,
            format!("truncates where it should round: the value is {value}"),
        ),
        Some(value) => {
            (Verdict::Refuted, code, format!("is false to the digits printed: the value is {value}"))
        }
        None => (Verdict::Refuted, code, refuted.reason),
    };
    check.found(verdict, code, reason)
}
