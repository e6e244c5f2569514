//! What one step says, why it holds or fails, and its links.

use indexmap::IndexSet;

use super::formula::{BREAK, Formula};
use super::numbering::Numbering;
use super::prose::{Phrase, Prose, prose};
use super::typesetter::{Typesetter, approximation};
use super::{Link, model};
use crate::kernel::answer::Answer;
use crate::kernel::example::{Failure, Refutation};
use crate::kernel::rules::Rule;
use crate::kernel::statement::Kind;
use crate::kernel::term::{Op, Term};
use crate::kernel::verified::{Evidence, Step, Verdict, Verified};
use crate::render::answers::optimal_policy;
use crate::render::failures::Counterexample;
use crate::render::steps::{is_about_outcomes, unanswered};
use crate::render::values::{Reported, abridged};
use crate::render::{cited, joined, rule_names, working};

const MOST_LINKS: usize = 300;

/// What a reader would call each rule. The others keep their names.
const RULES: &[(&[&str], &str)] = &[
    (&["unfold", "entry"], "the definitions"),
    (&["assumption"], "the hypotheses"),
    (&["algebra", "power"], "algebra"),
    (&["monotone"], "monotonicity"),
    (&["linear", "swap"], "linearity"),
    (&["split", "partition", "restrict"], "splitting a sum"),
    (&["count"], "counting terms"),
    (&["telescope"], "telescoping"),
    (&["independent"], "independence"),
    (&["expand", "enumerate"], "summing over outcomes"),
    (&["total"], "total probability"),
    (&["derive"], "differentiation"),
    (&["cases", "branch", "indicator", "guard", "each"], "cases"),
    (&["decide", "compute"], "exact computation"),
];

pub struct Sentences<'a> {
    pub verified: &'a Verified,
    pub numbering: &'a Numbering<'a>,
    pub typesetter: &'a Typesetter,
    pub step: &'a Step,
}

impl Sentences<'_> {
    /// Its statement, worded so that it is true whatever the verdict.
    pub fn assertion(&self) -> Prose {
        let (step, set) = (self.step, |term: &Term| self.typesetter.term(term));
        let scope = self.scope();
        let said = |parts: Prose, middle: &str| prose![parts, middle, scope.clone()];
        let parts = || Prose::list(step.statement.parts.iter().map(|part| Phrase::Math(set(part))));
        let whole = || set(&Term::join(Op::And, step.statement.parts.clone()));
        let is_bare = scope.is_empty() && step.statement.parts.len() == 1;
        let sentence = match (step.verdict(), unanswered(step).filter(|_| step.verdict() != Verdict::Proved))
        {
            (Verdict::Undecided, Some(terms)) => {
                prose!["Nothing was found about ", Prose::list(terms.into_iter().map(set)), scope.clone()]
            }
            (_, Some(terms)) => said(Prose::list(terms.into_iter().map(set)), " cannot always be evaluated"),
            (Verdict::Proved, _) => said(self.answer().unwrap_or_else(parts), ""),
            (Verdict::Refuted, _) if is_bare => prose![whole(), " is false"],
            (Verdict::Undefined, _) if is_bare => prose![whole(), " fails to be defined"],
            (Verdict::Refuted | Verdict::Undefined, _) => {
                prose!["It is not true that ", said(whole().into(), "")]
            }
            (Verdict::Undecided, _) => prose!["It is undecided whether ", said(parts(), "")],
        };
        prose![sentence, "."]
    }

    fn scope(&self) -> Prose {
        let (Step { statement, at, instance, .. }, typesetter) = (self.step, self.typesetter);
        let variables = statement.variables.chunk_by(|a, b| a.domain == b.domain).map(|run| {
            let names = joined(run.iter().map(|one| typesetter.side(&Term::var(&one.name))), ", ");
            Formula(format!("{names} \\in {}", typesetter.side(&run[0].domain)))
        });
        prose![
            Prose::list(variables).between(" for all ", ""),
            Prose::list(is_about_outcomes(self.verified, self.step).then_some(" on every outcome")),
            Prose::list(statement.hypotheses.iter().map(|term| typesetter.term(term))).between(" with ", ""),
            Prose::list(model::equations(typesetter, at)).between(" at ", ""),
            Prose::list(instance.clone().map(Phrase::Code)).between(" in the instance ", ""),
        ]
    }

    /// An exact value, and its decimals if they say more.
    fn value(&self, value: &Term, reported: Reported) -> String {
        let approx = reported.approx.as_ref().filter(|_| reported.decimal() != reported.value);
        let approx = approx.map(|approx| format!(" {BREAK}\\approx {}", approximation(approx)));
        self.typesetter.side(value) + &approx.unwrap_or_default()
    }

    fn answer(&self) -> Option<Prose> {
        let (Evidence::Proof(theorem, _), typesetter) = (&self.step.evidence, self.typesetter) else {
            return None;
        };
        let equation = |of: &Term, value: &Term| {
            if of == value && self.step.kind == Kind::Compare {
                return Phrase::Math(typesetter.term(of));
            }
            let reported = Reported::of_closed_form(&typesetter.spelling, theorem.theory(), value);
            Phrase::Math(Formula(format!("{} {BREAK}= {}", typesetter.side(of), self.value(value, reported))))
        };
        Some(match self.step.answer()? {
            Answer::Value { of, value } => {
                let policy = optimal_policy(theorem.theory(), &of).map(|policy| typesetter.term(&policy));
                prose![equation(&of, &value), Prose::list(policy).between(", which the actions ", " reach")]
            }
            Answer::Multiple { x, y, factor } => {
                let multiple = if factor == Term::number(1) { y } else { factor.binary(Op::Mul, &y) };
                Phrase::Math(typesetter.related(&x, "=", &multiple)).into()
            }
            Answer::OtherDirection { x, y, values: [first, second], .. } => {
                prose![equation(&x, &first), " is not a multiple of ", equation(&y, &second)]
            }
        })
    }

    pub fn cites(&self) -> Vec<String> {
        let numbers =
            cited(self.verified, self.step).into_iter().filter_map(|step| self.numbering.number(step));
        IndexSet::<_>::from_iter(numbers).into_iter().map(String::from).collect()
    }

    fn rules(&self) -> IndexSet<&'static str> {
        let words =
            |name| RULES.iter().find(|(names, _)| names.contains(&name)).map_or(name, |(_, words)| words);
        rule_names(self.step).into_iter().map(words).collect()
    }

    /// Of the library's tags, those that name no fact or step.
    pub fn methods(&self) -> Vec<&'static str> {
        let rules = self.rules();
        let mut methods =
            Vec::from_iter(["algebra", "cases", "induction"].into_iter().filter(|tag| rules.contains(tag)));
        methods.extend(matches!(self.step.evidence, Evidence::Refutation(_)).then_some("construct"));
        methods
    }

    pub fn grounds(&self) -> Prose {
        match &self.step.evidence {
            Evidence::Proof(..) => {
                let from = Prose::list(self.cites().into_iter().map(Phrase::Reference)).between(" from ", "");
                let unwanted =
                    if self.step.kind == Kind::Refute { " So it has no counterexample." } else { "" };
                prose!["This follows", from, Prose::list(self.rules()).between(" by ", ""), ".", unwanted]
            }
            Evidence::Refutation(refutation) => self.counterexample(refutation),
            Evidence::None(reason) => {
                prose!["The prover's reason, which nothing checks: ", Phrase::Code(reason.clone())]
            }
        }
    }

    fn counterexample(&self, refutation: &Refutation) -> Prose {
        let example = refutation.example();
        let typesetter = &Typesetter::new(self.typesetter.spelling.under(&example.setting));
        let mut values = model::setting(typesetter, &example.setting);
        values.extend(
            example
                .variables
                .iter()
                .map(|(name, value)| typesetter.related(&Term::var(name), "=", value).into()),
        );
        values.extend(example.outcome.iter().map(|term| typesetter.term(term).into()));
        let parts = &self.step.statement.parts;
        let part = (parts.len() > 1 && unanswered(self.step).is_none())
            .then(|| typesetter.term(&parts[refutation.part()]));
        let part = Prose::list(part).between("The part ", " fails. ");
        let found = Counterexample::of(&typesetter.spelling, self.verified, self.step);
        let failure = match (refutation.failure(), found.and_then(|found| found.undefined)) {
            (Failure::False(Some(sides)), _) => {
                let [left, right] = sides.each_ref().map(|side| {
                    Formula(self.value(&side.to_term(), Reported::of_value(&typesetter.spelling, side)))
                });
                prose!["The left side is ", left, ", and the right side is ", right, "."]
            }
            (Failure::Undefined(error), Some(undefined)) => {
                let term = error.trail().first().map(|term| typesetter.term(term));
                let draws = undefined
                    .draws
                    .iter()
                    .map(|(draw, value)| Phrase::Code(abridged(&format!("{draw} = {value}"))));
                prose![
                    "The cause is ",
                    undefined.cause.as_str(),
                    Prose::list(term).between(", in ", ""),
                    Prose::list(draws.take(8)).between(", on an outcome with ", ""),
                    "."
                ]
            }
            _ => "Exact evaluation shows it.".into(),
        };
        prose![Prose::list(values).between("Take ", ". "), part, failure]
    }

    pub fn in_numbers(&self) -> Prose {
        Prose::list(working::forms(&self.typesetter.spelling, self.step).iter().map(|form| {
            match form.as_op(Op::Eq) {
                Some([left, right]) if left == right => prose!["both sides are ", self.typesetter.term(left)],
                _ => self.typesetter.term(form).into(),
            }
        }))
    }

    /// The first links, and how many more there are.
    pub fn links(&self) -> (Vec<Link>, usize) {
        let links = self.step.links();
        let shown = links.iter().take(MOST_LINKS).map(|link| {
            let source = match &link.rule {
                Rule::Cite(theorem, ..) => {
                    self.verified.step_of(theorem).and_then(|step| self.numbering.number(step))
                }
                _ => None,
            };
            let witnesses = link.rule.witnesses().iter().map(|term| self.typesetter.term(term));
            let rule = prose![
                link.rule.name(),
                Prose::list(source.map(|number| Phrase::Reference(number.into()))).between(" ", ""),
                Prose::list(witnesses).between(" at ", ""),
                if link.reversed { ", reversed" } else { "" },
            ];
            Link {
                rule,
                before: self.typesetter.term(&link.before),
                after: self.typesetter.term(&link.after),
            }
        });
        (shown.collect(), links.len().saturating_sub(MOST_LINKS))
    }
}
