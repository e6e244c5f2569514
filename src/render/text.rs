//! A whole certificate for a terminal: givens, definitions, facts, steps, results and instances.

use std::collections::HashSet;

use super::page::{Page, Tone};
use super::spelling::Spelling;
use super::steps::StepWriter;
use super::{declarations, joined, reported, verdict_word};
use crate::kernel::statement::{Declaration, Kind};
use crate::kernel::term::Name;
use crate::kernel::verified::{Instance, Step, Verdict, Verified};
use crate::text::counted;

/// How many failed statements of one verdict the last line names.
const MOST_NAMED: usize = 8;

type PlaceOf<'a> = &'a dyn Fn(&Step) -> Option<String>;

#[derive(Default)]
pub struct Style<'a> {
    /// The definitions to leave out, each known to be the standard one of its name.
    pub standard: HashSet<Name>,
    /// Those that have the name of a standard one and another meaning.
    pub redefined: HashSet<Name>,
    /// With every link, and no value abridged.
    pub every_link: bool,
    /// Where in its source a step fails.
    pub place_of: Option<PlaceOf<'a>>,
}

/// Everything but the verdict line.
pub fn proof(page: &mut Page, verified: &Verified, style: &Style) {
    let preamble = verified.frame().preamble();
    let spelling = Spelling::with_notation(verified, &style.standard);
    preamble.title.iter().for_each(|title| page.remark(0, title));
    preamble.entry.iter().for_each(|entry| page.remark(0, &format!("entry {entry}")));
    let mut writer = Writer { page, verified, style, spelling };
    writer.givens();
    writer.definitions();
    let general = || reported(verified).filter(|step| step.instance.is_none());
    let is_of = |kind| move |step: &&Step| step.kind == kind;
    writer.section("Facts", general().filter(is_of(Kind::Fact)));
    writer.section("Steps", general().filter(is_of(Kind::Step)));
    writer.section("Results", general().filter(|step| !matches!(step.kind, Kind::Fact | Kind::Step)));
    preamble.instances.iter().for_each(|instance| writer.instance(instance));
    page.gap();
}

struct Writer<'a> {
    page: &'a mut Page,
    verified: &'a Verified,
    style: &'a Style<'a>,
    spelling: Spelling,
}

pub(super) fn is_among(names: &HashSet<Name>, declaration: &Declaration) -> bool {
    declaration.name().is_some_and(|name| names.contains(name))
}

pub(super) fn is_definition(declaration: &&Declaration) -> bool {
    matches!(
        declaration,
        Declaration::Define { .. } | Declaration::Draw { .. } | Declaration::Param { value: Some(_), .. }
    )
}

impl<'a> Writer<'a> {
    fn givens(&mut self) {
        let preamble = self.verified.frame().preamble();
        let mut lines: Vec<String> = vec![];
        let mut previous = None;
        for declaration in &preamble.declarations {
            match (declaration, lines.last_mut()) {
                (Declaration::Assume(hypothesis), Some(line))
                    if !previous.as_ref().is_some_and(is_definition) =>
                {
                    let word = if matches!(previous, Some(Declaration::Assume(_))) { "and" } else { "where" };
                    *line += &format!(" {word} {}", self.spelling.operand(hypothesis));
                }
                _ if is_definition(&declaration) => {}
                _ => lines.push(declarations::text(&self.spelling, declaration)),
            }
            previous = Some(declaration);
        }
        self.block("Given", &lines);
    }

    fn definitions(&mut self) {
        let preamble = self.verified.frame().preamble();

        let definitions = preamble.declarations.iter().filter(is_definition);
        let mut indices = declarations::index_lines(&self.spelling);
        let is_indexed = |declaration: &Declaration| {
            let ranges = self.spelling.indices();
            let mut terms = declaration.terms().into_iter();
            terms.any(|term| ranges.iter().any(|(_, range)| term.contains(range)))
        };
        for (position, definition) in
            definitions.filter(|one| !is_among(&self.style.standard, one)).enumerate()
        {
            if position == 0 {
                self.page.heading("Definitions");
            }
            if !indices.is_empty() && is_indexed(definition) {
                indices.drain(..).for_each(|line| self.page.line(2, &line));
            }
            declarations::write(self.page, 2, &self.spelling, definition);
            if is_among(&self.style.redefined, definition) {
                self.page.headed(4, ("(not the standard definition of this name)", Tone::Unsure), "", 4);
            }
        }
        self.block("Set, in place of the above", &self.spelling.equations(&preamble.settings));
    }

    fn block(&mut self, heading: &str, lines: &[String]) {
        if !lines.is_empty() {
            self.page.heading(heading);
            lines.iter().for_each(|line| self.page.line(2, line));
        }
    }

    fn section(&mut self, heading: &str, steps: impl Iterator<Item = &'a Step>) {
        for (position, step) in steps.enumerate() {
            if position == 0 {
                self.page.heading(heading);
            }
            self.step(self.spelling.clone(), step);
        }
    }

    fn step(&mut self, spelling: Spelling, step: &Step) {
        StepWriter { page: self.page, verified: self.verified, style: self.style, spelling, step }.write();
    }

    fn instance(&mut self, instance: &Instance) {
        let spelling = self.spelling.under(&instance.setting);
        let is_own = |step: &&Step| step.instance.as_ref() == Some(&instance.name);
        let all = Vec::from_iter(self.verified.steps().iter().filter(is_own));
        let shown = if self.style.every_link {
            all.clone()
        } else {
            reported(self.verified).filter(is_own).collect()
        };
        self.page.heading(&format!("Instance {}", instance.name));
        let values = declarations::setting(&spelling, &instance.setting);
        let values = if shown.is_empty() { vec![values.join("; ")] } else { values };
        values.iter().for_each(|line| self.page.line(2, line));
        if shown.len() < all.len() {
            let text = format!(" again here, in numbers: {}", counted(all.len() - shown.len(), "statement"));
            self.page.headed(2, ("proved", Tone::Good), &text, 4);
        }
        if !shown.is_empty() && !instance.setting.is_empty() {
            self.page.gap();
        }
        shown.iter().for_each(|step| self.step(spelling.clone(), step));
    }
}

/// The verdict on the written statements, and on any derived step that fails: a word, and the count.
pub fn verdict(verified: &Verified) -> ((&'static str, Tone), String) {
    let is_counted = |step: &&Step| !step.derived || !step.is_ok();
    let steps = Vec::from_iter(verified.steps().iter().filter(is_counted));
    let (mut clauses, mut worst) = (vec![], None);
    let failures = [
        (Verdict::Refuted, "REFUTED", Tone::Bad),
        (Verdict::Undefined, "UNDEFINED", Tone::Bad),
        (Verdict::Proved, "NOT REFUTED", Tone::Bad),
        (Verdict::Undecided, "UNDECIDED", Tone::Unsure),
    ];
    for (verdict, word, tone) in failures {
        let failed = Vec::from_iter(steps.iter().filter(|step| step.verdict() == verdict && !step.is_ok()));
        let name = |step: &&&Step| match &step.instance {
            Some(instance) => format!("{} in {instance}", step.label),
            None => step.label.clone(),
        };
        if !failed.is_empty() {
            let names = joined(failed.iter().take(MOST_NAMED).map(name), ", ");
            let more = if failed.len() > MOST_NAMED { ", ..." } else { "" };
            let state =
                if verdict == Verdict::Proved { "true but marked `refute`" } else { verdict_word(verdict) };
            clauses.push(format!("{} {state} ({names}{more})", failed.len()));
            worst = worst.or(Some((word, tone)));
        }
    }
    let passed = |verdict| steps.iter().filter(|step| step.verdict() == verdict && step.is_ok()).count();
    let (proved, refuted) = (passed(Verdict::Proved), passed(Verdict::Refuted));
    clauses.extend((proved > 0).then(|| format!("{proved} proved")));
    clauses.extend((refuted > 0).then(|| format!("{refuted} refuted as asked")));
    let summary = match steps.len() {
        0 => "no written statement".into(),
        count if count == proved => counted(count, "statement"),
        count => format!("of {}, {}", counted(count, "statement"), clauses.join(", ")),
    };
    let word = if refuted > 0 || steps.is_empty() { "AS STATED" } else { "PROVED" };
    let preamble = verified.frame().preamble();
    let settings = Spelling::new(&preamble.declarations).equations(&preamble.settings).join(", ");
    let only = if settings.is_empty() { settings } else { format!(", only at {settings}") };
    (worst.unwrap_or((word, Tone::Good)), summary + &only)
}
