//! One step: its statement, its verdict and what that rests on.

use super::answers::Finding;
use super::failures::{Counterexample, Point};
use super::page::{Page, Tone, WIDTH, escaped};
use super::spelling::Spelling;
use super::text::Style;
use super::values::abridged;
use super::{cited, joined, kind_word, rule_names, working};
use crate::kernel::chain::Link;
use crate::kernel::example::Example;
use crate::kernel::rules::Rule;
use crate::kernel::statement::{Kind, Setting};
use crate::kernel::term::{Op, Term};
use crate::kernel::verified::{Evidence, Step, Verdict, Verified};

/// The column at which everything beneath a label starts.
const BODY: usize = 7;

pub struct StepWriter<'a> {
    pub page: &'a mut Page,
    pub verified: &'a Verified,
    pub style: &'a Style<'a>,
    pub spelling: Spelling,
    pub step: &'a Step,
}

/// The terms of a `find` or `compare` that has no answer. It is stored with each equal to itself.
pub fn unanswered(step: &Step) -> Option<Vec<&Term>> {
    let terms = step.statement.parts.iter().map(|part| match part.as_op(Op::Eq) {
        Some([left, right]) if left == right && matches!(step.kind, Kind::Find | Kind::Compare) => Some(left),
        _ => None,
    });
    terms.collect()
}

/// Whether it has a draw outside every `E`.
pub fn is_about_outcomes(verified: &Verified, Step { statement, at, instance, .. }: &Step) -> bool {
    let mut terms = statement.parts.iter().chain(&statement.hypotheses);
    let theory = verified.frame().theory(instance.as_deref(), at);
    theory.is_ok_and(|theory| terms.any(|term| theory.uses(term).draws))
}

impl StepWriter<'_> {
    pub fn write(mut self) {
        self.spelling = self.spelling.binding(self.step.statement.variable_names());
        self.statement();
        self.verdict();
        if let Some(counterexample) = Counterexample::of(&self.spelling, self.verified, self.step) {
            self.counterexample(&counterexample);
        }
        if let Evidence::None(reason) = &self.step.evidence {
            self.page.remark(BODY, reason);
        }
        if let Some(place) =
            self.style.place_of.filter(|_| !self.step.is_ok()).and_then(|find| find(self.step))
        {
            self.page.headed(BODY, (&format!("--> {}", escaped(&place)), Tone::Plain), "", BODY);
        }
        if self.style.every_link {
            self.links();
        }
    }

    fn statement(&mut self) {
        let Step { label, kind, .. } = self.step;
        let head = match kind {
            Kind::Fact | Kind::Step => format!("{label:<3}  "),
            _ => format!("{} {label}: ", kind_word(*kind)),
        };
        let (mut lines, answer) = self.question_and_answer();
        let scope = self.scope();
        let whole = lines.join(" ") + if scope.is_empty() { "" } else { ", " } + &scope;
        if 2 + head.len() + whole.len() <= WIDTH {
            lines = vec![whole];
        } else if !scope.is_empty() {
            lines.push(scope);
        }
        let mut lines = lines.iter().chain(&answer);
        self.page.headed(2, (&head, Tone::Strong), lines.next().map_or("", String::as_str), BODY + 2);
        lines.for_each(|line| self.page.line(BODY, line));
    }

    /// The lines that its scope follows, and those that come after that.
    fn question_and_answer(&self) -> (Vec<String>, Vec<String>) {
        let (spelling, every_link) = (&self.spelling, self.style.every_link);
        if let Some(finding) = Finding::of(spelling, self.step) {
            let mut lines = finding.lines(every_link);
            let answer = lines.split_off(1);
            return (lines, answer);
        }
        if let Some(terms) = unanswered(self.step) {
            return (vec![joined(terms.iter().map(|term| spelling.side(term)), " with ")], vec![]);
        }
        let mut lines = Vec::from_iter(self.step.statement.parts.iter().map(|part| spelling.operand(part)));
        lines.iter_mut().skip(1).for_each(|line| line.insert_str(0, "and "));
        // The links show the numbers themselves.
        let numbers = if every_link { vec![] } else { working::in_numbers(spelling, self.step) };
        (lines, numbers.iter().map(|text| format!("in numbers: {text}")).collect())
    }

    /// What the statement quantifies over, assumes and fixes.
    fn scope(&self) -> String {
        let (Step { statement, at, .. }, spelling) = (self.step, &self.spelling);
        let is_random = is_about_outcomes(self.verified, self.step);
        let variables = statement.variables.iter().map(|one| spelling.binder(&one.name, &one.domain));
        let clauses = [
            ("for all", joined(variables, ", ")),
            ("on", if is_random { "every outcome".into() } else { String::new() }),
            ("where", joined(statement.hypotheses.iter().map(|term| spelling.operand(term)), " and ")),
            ("at", spelling.equations(at).join(", ")),
        ];
        let written = clauses.iter().filter(|(_, text)| !text.is_empty());
        joined(written.map(|(word, text)| format!("{word} {text}")), " ")
    }

    fn verdict(&mut self) {
        let (head, rest) = match (self.step.verdict(), self.step.is_ok()) {
            (Verdict::Proved, true) => {
                (("proved", Tone::Good), self.cases().unwrap_or_default() + &self.grounds())
            }
            (Verdict::Proved, false) => {
                (("TRUE", Tone::Bad), format!(", so it has no counterexample{}", self.grounds()))
            }
            (Verdict::Refuted, true) => (("refuted", Tone::Good), ", as asked".into()),
            (Verdict::Refuted, false) => (("REFUTED", Tone::Bad), String::new()),
            (Verdict::Undefined, _) => (("UNDEFINED", Tone::Bad), String::new()),
            (Verdict::Undecided, _) => (("UNDECIDED", Tone::Unsure), ": neither proved nor refuted".into()),
        };
        self.page.headed(BODY, head, &rest, BODY + 2);
    }

    /// The values that a proof goes through one by one, if it does.
    fn cases(&self) -> Option<String> {
        let links = self.step.links();
        let (mut tree, mut ranges) =
            (&links.iter().find(|link| matches!(link.rule, Rule::Guard))?.after, vec![]);
        let case = |tree: &Term| {
            let [given, value] = tree.as_op(Op::If)?[0].as_op(Op::Eq)? else { return None };
            Some((self.spelling.side(given), value.as_number()?.clone()))
        };
        while let Some((given, first)) = case(tree) {
            let others = std::iter::successors(Some(tree), |tree| tree.children().get(2))
                .take_while(|tree| case(tree).is_some());
            let last = others.last()?;
            ranges.push(format!("{given} = {first}..{}", case(last)?.1));
            tree = &last.children()[1];
        }
        (!ranges.is_empty()).then(|| format!(" case by case, only within the bounds {},", ranges.join(", ")))
    }

    /// The steps that it cites, in their order, and the other rules in order of first use.
    fn grounds(&self) -> String {
        let cited = cited(self.verified, self.step);
        let rules = rule_names(self.step);
        let clauses =
            [("from", joined(cited.iter().map(|step| step.label.clone()), ", ")), ("by", rules.join(", "))];
        let written = clauses.iter().filter(|(_, text)| !text.is_empty());
        written.map(|(word, text)| format!(" {word} {text}")).collect()
    }

    fn counterexample(&mut self, Counterexample { part, point, sides, undefined }: &Counterexample) {
        if self.step.statement.parts.len() > 1 && unanswered(self.step).is_none() {
            self.page.line(BODY, &format!("the part that fails: {}", abridged(part)));
        }
        match point.lines().as_slice() {
            [] => {}
            [only] => self.page.line(BODY, &format!("counterexample: {only}")),
            lines => {
                self.page.line(BODY, "counterexample:");
                lines.iter().for_each(|line| self.page.line(BODY + 2, line));
            }
        }
        for (name, side) in ["left side  = ", "right side = "].into_iter().zip(sides.iter().flatten()) {
            self.page.headed(BODY, (name, Tone::Plain), &side.text(self.style.every_link), BODY + 10);
        }
        let Some(undefined) = undefined else { return };
        let trail = undefined.trail.iter().map(|term| format!(", in `{}`", abridged(term)));
        self.page.line(BODY, &format!("cause: {}{}", undefined.cause, String::from_iter(trail)));
        if !undefined.draws.is_empty() {
            let draws = undefined.draws.iter().map(|(draw, value)| format!("{draw} = {value}"));
            self.page.line(BODY, &format!("outcome: {}", abridged(&joined(draws, ", "))));
        }
        undefined.hint.iter().for_each(|hint| self.page.line(BODY, &format!("hint: {hint}")));
    }

    fn links(&mut self) {
        match &self.step.evidence {
            Evidence::Proof(theorem, example) => {
                for (part, links) in theorem.chains().iter().enumerate() {
                    if theorem.chains().len() > 1 {
                        self.page.line(BODY, &format!("part {}", part + 1));
                    }
                    self.chain(links);
                }
                self.example(example);
            }
            Evidence::Refutation(refutation) => self.chain(refutation.links()),
            Evidence::None(_) => {}
        }
        self.page.gap();
    }

    /// The values that show that a proof is not vacuous.
    fn example(&mut self, example: &Example) {
        let instances = &self.verified.frame().preamble().instances;
        let instance = instances.iter().find(|one| !one.setting.is_empty() && one.setting == example.setting);
        let setting = if instance.is_some() { Setting::default() } else { example.setting.clone() };
        let mut values = Vec::from_iter(instance.map(|instance| format!("the instance {}", instance.name)));
        let spelling = self.spelling.under(&example.setting);
        values.extend(Point::of(&spelling, &Example { setting, ..example.clone() }).lines());
        if !values.is_empty() {
            self.page.line(BODY, &format!("the hypotheses hold at {}", values.join("; ")));
        }
    }

    fn chain(&mut self, links: &[Link]) {
        for (index, link) in links.iter().enumerate() {
            let mut rule = link.rule.name().to_string();
            if let Rule::Cite(theorem, part, _) = &link.rule {
                rule.extend(self.verified.step_of(theorem).map(|step| format!(" {}", step.label)));
                rule.extend((theorem.chains().len() > 1).then(|| format!(", part {}", part + 1)));
            }
            if let witnesses @ [_, ..] = link.rule.witnesses() {
                rule += &format!(
                    " with {}",
                    joined(witnesses.iter().map(|term| self.spelling.operand(term)), ", ")
                );
            }
            rule += if link.reversed { ", reversed" } else { "" };
            let [before, after] = [&link.before, &link.after].map(|term| self.spelling.term(term));
            let (number, text) = (format!("{:>3}. ", index + 1), format!("{rule}: {before} => {after}"));
            if BODY + number.len() + text.len() <= WIDTH {
                self.page.headed(BODY, (&number, Tone::Faint), &text, BODY + 7);
            } else {
                self.page.headed(BODY, (&number, Tone::Faint), &format!("{rule}:"), BODY + 7);
                if links[..index].last().is_none_or(|previous| previous.after != link.before) {
                    self.page.line(BODY + 8, &before);
                }
                self.page.headed(BODY + 5, ("=> ", Tone::Plain), &after, BODY + 10);
            }
        }
    }
}
