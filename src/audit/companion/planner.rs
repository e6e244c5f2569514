//! Every relation that a passage prints, under the companion's notation, and the companion's own rows,
//! in which `@3` stands for the passage's third formula.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use super::plan::{Plan, Purpose, Subject, Task};
use super::{Companion, names};
use crate::audit::closed::Checker;
use crate::audit::entry::{Entry, Passage, Role};
use crate::audit::finding::Code;
use crate::audit::formula::chains::{Link, chains, is_conditional, is_relation};
use crate::audit::formula::layout::{self, Node, Row, written};
use crate::audit::formula::notation::{self, Notation, words};
use crate::audit::formula::phrase::Grip;
use crate::audit::formula::reader::{Assertion, Read, Reader, Unread};
use crate::audit::record::{Check, Cover, Verdict};
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::covers::{self, Clauses};
use crate::syntax::tree::Item;

static REFERENCE: LazyLock<Regex> = LazyLock::new(|| Regex::new("@([0-9]+)").expect("a valid pattern"));

static ONLY_REFERENCES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("^@[0-9]+( and @[0-9]+)*$").expect("a valid pattern"));

/// The clauses of a question, with the entry's formulas written in.
#[derive(Clone, Default)]
struct Conditions {
    hypotheses: Vec<String>,
    at: Vec<(String, String)>,
    by: Vec<String>,
}

impl Conditions {
    fn after(&self, body: &str) -> String {
        let at = Vec::from_iter(self.at.iter().map(|(name, value)| format!("{name} = {value}")));
        let clauses = [("where", &self.hypotheses), ("at", &at), ("by", &self.by)];
        let clauses = clauses.iter().filter(|(_, list)| !list.is_empty());
        clauses.fold(body.into(), |text, (keyword, list)| format!("{text} {keyword} {}", list.join(", ")))
    }
}

fn notations<'c>(
    written: impl DoubleEndedIterator<Item = &'c covers::Notation>,
) -> Result<Vec<Notation<'c>>, Diagnostic> {
    let read = |one: &'c covers::Notation| {
        Notation::new(&one.pattern.text, &one.meaning.text)
            .map_err(|why| Diagnostic::at(one.pattern.span, why))
    };
    written.rev().map(read).collect()
}

/// The position of each formula that the text refers to.
fn references(text: &str) -> impl Iterator<Item = usize> {
    REFERENCE.captures_iter(text).map(|found| found[1].parse().unwrap_or(0usize).wrapping_sub(1))
}

/// The formulas that stand among a cover's hypotheses, and in the body of none of its rows.
fn only_supposed(cover: &covers::Cover) -> BTreeSet<usize> {
    let clauses = cover.rows.iter().map(|row| &row.clauses).chain([&cover.shared]);
    let supposed = clauses.flat_map(|clauses| &clauses.hypotheses).flat_map(|text| references(&text.text));
    let asserted = Vec::from_iter(cover.rows.iter().flat_map(|row| references(&row.body.text)));
    supposed.filter(|formula| !asserted.contains(formula)).collect()
}

pub fn plan(
    companion: &Companion,
    entry: &Entry,
    closed: &Checker,
    covers: &[Cover],
) -> Result<Plan, Diagnostic> {
    let names = names::of(companion.items(), &companion.questions(&[])?.model);
    let global = notations(companion.items().iter().filter_map(|item| match item {
        Item::Notation(notation) => Some(notation),
        _ => None,
    }))?;
    let is_given = |item: &&Item| matches!(item, Item::Given { .. });
    let givens = Vec::from_iter(
        companion.items().iter().filter(is_given).flat_map(Item::names).map(|name| &*name.text),
    );
    let mut plan = Plan::default();
    for (position, passage) in
        entry.passages.iter().enumerate().filter(|(_, passage)| passage.role != Role::Aside)
    {
        let cover = companion.cover(&passage.label);
        let local = notations(cover.iter().flat_map(|cover| &cover.notations))?;
        let rows = Vec::from_iter(passage.formulas.iter().map(|formula| layout::parse(&formula.tex)));
        let reader = Reader::new(local.iter().chain(&global).chain(notation::standard()), Some(&names));
        let mentioned = HashSet::new();
        let mut planner = Planner {
            plan: &mut plan,
            entry,
            closed,
            givens: &givens,
            position,
            passage,
            rows: &rows,
            reader,
            mentioned,
        };
        match planner.passage(cover) {
            // An edit that removes a formula is reported as stale.
            Err(_) if covers[position] == Cover::Stale => {}
            other => other?,
        }
    }
    Ok(plan)
}

struct Planner<'p> {
    plan: &'p mut Plan,
    entry: &'p Entry<'p>,
    closed: &'p Checker<'p>,
    givens: &'p [&'p str],
    position: usize,
    passage: &'p Passage<'p>,
    /// The passage's formulas, but for those that are too long.
    rows: &'p [Option<Row<'p>>],
    reader: Reader<'p>,
    /// The formulas that the companion's rows account for.
    mentioned: HashSet<usize>,
}

impl Planner<'_> {
    pub(super) fn passage(&mut self, cover: Option<&covers::Cover>) -> Result<(), Diagnostic> {
        let none = Clauses::default();
        let shared = cover.map_or(&none, |cover| &cover.shared);
        if let Some(cover) = cover {
            self.check_references(cover)?;
            for (formulas, why) in &cover.skips {
                for formula in references(&formulas.text) {
                    self.mentioned.insert(formula);
                    self.leave(self.whole(formula), |check| check.unchecked(None, &why.text));
                }
            }
            cover.rows.iter().for_each(|row| self.row(row, shared));
        }
        let conditions = self.conditions(&[shared]);
        for formula in
            Vec::from_iter((0..self.rows.len()).filter(|formula| !self.mentioned.contains(formula)))
        {
            self.links(formula, &conditions, true);
        }
        for formula in cover.into_iter().flat_map(only_supposed) {
            self.plan.unasserted.push((self.position, formula));
            let reason = "is a supposition, under which the rest is proved";
            self.leave(self.whole(formula), |check| check.found(Verdict::SetAside, None, reason));
        }
        if self.passage.prose.contains('$') {
            let subject = self.subject(self.passage.start, Some("$".into()), None);
            let reason = "stands outside any formula that Markdown recognises";
            self.leave(subject, |check| check.found(Verdict::NotChecked, None, reason));
        }
        Ok(())
    }

    fn check_references(&self, cover: &covers::Cover) -> Result<(), Diagnostic> {
        let clauses = cover.rows.iter().map(|row| &row.clauses).chain([&cover.shared]);
        let texts = clauses
            .flat_map(|clauses| clauses.hypotheses.iter().chain(clauses.at.iter().map(|(_, value)| value)));
        let mut texts = texts
            .chain(cover.rows.iter().map(|row| &row.body))
            .chain(cover.skips.iter().map(|(formula, _)| formula));
        match texts.find(|text| references(&text.text).any(|formula| formula >= self.rows.len())) {
            Some(text) => Err(Diagnostic::at(
                text.span,
                format!("{} has no formula of this number", self.passage.name()),
            )
            .hint(format!("it has {}, which `probcert draft` lists", self.rows.len()))),
            None => Ok(()),
        }
    }

    /// `start` is an offset in the entry.
    pub(super) fn subject(&self, start: usize, printed: Option<String>, reading: Option<String>) -> Subject {
        let check = Check::new(self.entry.place(start), printed, reading);
        Subject { passage: self.position, check, span: None, is_value: false }
    }

    /// Some of the nodes of a formula.
    fn part(&self, formula: usize, nodes: &[Node]) -> Subject {
        let source = &self.passage.formulas[formula];
        let (offset, printed) = written(&source.tex, nodes);
        self.subject(source.start + offset, Some(printed), None)
    }

    fn whole(&self, formula: usize) -> Subject {
        let row = self.rows[formula].as_deref().unwrap_or_default();
        Subject { is_value: !row.iter().any(is_relation), ..self.part(formula, row) }
    }

    /// Gives a subject its verdict without a question.
    fn leave(&mut self, subject: Subject, judge: impl FnOnce(Check) -> Check) {
        self.plan.unasked.push(Subject { check: judge(subject.check), ..subject });
    }

    fn leave_unread(&mut self, subject: Subject, why: &Unread, is_default: bool) {
        let code =
            if is_default && self.passage.role != Role::Step { Code::NOT_CHECKED } else { Code::UNBOUND };
        self.leave(subject, |check| check.unchecked(code, why));
    }

    /// The text with the reading of each formula that it refers to, and where each of those is.
    fn expand(&mut self, text: &str) -> Read<(String, Vec<(usize, Span)>)> {
        self.mentioned.extend(references(text));
        let (mut expanded, mut spans, mut done) = (String::new(), vec![], 0);
        for (found, formula) in REFERENCE.find_iter(text).zip(references(text)) {
            let row = self.rows[formula].as_ref().ok_or(Unread::Unclear("it is too long"))?;
            expanded += &text[done..found.start()];
            let (start, grip) =
                (expanded.len(), if found.len() == text.len() { Grip::Loose } else { Grip::Atom });
            expanded += &self.reader.formula(row)?.within(grip);
            spans.push((formula, Span { start, end: expanded.len() }));
            done = found.end();
        }
        Ok((expanded + &text[done..], spans))
    }

    /// A later value for a name replaces an earlier one.
    fn conditions(&mut self, all: &[&Clauses]) -> Read<Conditions> {
        let mut conditions = Conditions::default();
        for clauses in all {
            for hypothesis in &clauses.hypotheses {
                conditions.hypotheses.push(self.expand(&hypothesis.text)?.0);
            }
            for (name, value) in &clauses.at {
                conditions.at.retain(|(earlier, _)| *earlier != *name.text);
                conditions.at.push((name.text.to_string(), self.expand(&value.text)?.0));
            }
            conditions.by.extend(clauses.by.iter().map(|label| label.text.to_string()));
        }
        Ok(conditions)
    }

    fn row(&mut self, row: &covers::Row, shared: &Clauses) {
        let conditions = self.conditions(&[shared, &row.clauses]);
        let formulas = Vec::from_iter(references(&row.body.text));
        if !row.is_denial
            && ONLY_REFERENCES.is_match(&row.body.text)
            && formulas.iter().all(|one| !self.whole(*one).is_value)
        {
            self.mentioned.extend(&formulas);
            return formulas.iter().for_each(|formula| self.links(*formula, &conditions, false));
        }
        let own = self.subject(self.passage.start, None, Some(row.body.text.to_string()));
        let read =
            self.expand(&row.body.text).and_then(|(body, spans)| Ok((conditions?.after(&body), spans)));
        let (question, spans) = match read {
            Ok(read) => read,
            Err(why) => {
                let subject = formulas.first().map_or(own, |formula| self.whole(*formula));
                return self.leave_unread(subject, &why, false);
            }
        };
        let mut subjects = Vec::from_iter(
            spans.iter().map(|(formula, span)| Subject { span: Some(*span), ..self.whole(*formula) }),
        );
        subjects.extend(spans.is_empty().then_some(own));
        subjects.iter_mut().for_each(|subject| subject.check.reading = Some(question.clone()));
        if row.is_denial {
            self.plan.unasserted.extend(formulas.iter().map(|formula| (self.position, *formula)));
        }
        let question = self.plan.ask(question);
        self.plan.tasks.push(Task { question, purpose: Purpose::Row { is_denial: row.is_denial }, subjects });
    }

    /// Each relation of a formula, but for those between numbers. By default no row has named it.
    pub(super) fn links(&mut self, formula: usize, conditions: &Read<Conditions>, is_default: bool) {
        let (rows, source) = (self.rows, &self.passage.formulas[formula]);
        let Some(row) = &rows[formula] else {
            return self.leave_unread(self.whole(formula), &Unread::Unclear("it is too long"), is_default);
        };
        let is_quoted = self.passage.role == Role::Fact && !self.passage.label.starts_with('A');
        for chain in chains(row).iter().filter(|chain| !chain.is_range()) {
            for link in chain.links().into_iter().filter(|link| !self.closed.is_closed(source, *link)) {
                let subject = self.part(formula, link.nodes);
                match (self.reader.link(link), conditions) {
                    _ if is_default && self.passage.is_refuted => {
                        let reason = "is in the statement that the entry refutes";
                        self.leave(subject, |check| check.found(Verdict::SetAside, None, reason));
                    }
                    _ if is_default && is_quoted => {
                        self.leave(subject, |check| {
                            check.unchecked(None, "a fact may have a notation of its own")
                        });
                    }
                    _ if row.iter().any(is_conditional) => {
                        let why = Unread::Unclear("its formula states it only conditionally");
                        self.leave_unread(subject, &why, is_default);
                    }
                    (Ok(assertion), Ok(conditions)) => {
                        self.link(subject, link, assertion, conditions, is_default)
                    }
                    (Err(why), _) => self.leave_unread(subject, &why, is_default),
                    (_, Err(why)) => self.leave_unread(subject, why, is_default),
                }
            }
        }
    }

    fn link(
        &mut self,
        mut subject: Subject,
        link: Link,
        assertion: Assertion,
        conditions: &Conditions,
        is_default: bool,
    ) {
        let question = conditions.after(&assertion.text);
        subject.check.reading = Some(question.clone());
        let question = self.plan.ask(question);
        let truncated = assertion.if_truncated.as_ref().map(|cut| self.plan.ask(conditions.after(cut)));
        let mut general = vec![];
        for name in self
            .defined_by(link)
            .into_iter()
            .filter(|name| conditions.at.iter().any(|(pinned, _)| pinned == name))
        {
            let mut open = conditions.clone();
            open.at.retain(|(pinned, _)| *pinned != name);
            general.push((name, self.plan.ask(open.after(&assertion.text))));
        }
        let may_be_hypothesis = is_default && self.passage.role != Role::Step;
        let purpose = Purpose::Link { assertion, may_be_hypothesis, truncated, general };
        self.plan.tasks.push(Task { question, purpose, subjects: vec![subject] });
    }

    /// If the link defines one symbol by a formula in others, the givens among those. It claims to
    /// hold whatever their values, as it would otherwise have printed the values.
    fn defined_by(&mut self, link: Link) -> Vec<String> {
        let [Ok(left), Ok(right)] = [link.left(), link.right()].map(|side| self.reader.value(side)) else {
            return vec![];
        };
        let is_symbol = left.grip == Grip::Atom && left.text.starts_with(char::is_alphabetic);
        let is_formula = right.grip < Grip::Atom || right.text.contains(" for ");
        let mut names = Vec::from_iter(
            self.givens.iter().filter(|given| words(&right.text).any(|(_, word)| word == **given)),
        );
        // With the same given on both sides it is an equation to solve.
        names.retain(|name| {
            link.is_equation() && is_symbol && is_formula && words(&left.text).all(|(_, word)| word != **name)
        });
        names.into_iter().map(ToString::to_string).collect()
    }
}
