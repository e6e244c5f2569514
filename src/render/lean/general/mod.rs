//! Statements with unknowns: stated over any model of the reals, and proved link by link.

mod compute;
mod conditions;
mod flatten;
mod links;
mod model;
mod rules;
mod write;

use std::cell::RefCell;
use std::collections::HashSet;

use indexmap::IndexMap;

use super::text::{name, quoted};
use super::{Exported, beyond, described, remark, theorem_name};
use crate::kernel::rules::Rule;
use crate::kernel::statement::Statement;
use crate::kernel::term::{Fold, Head, Name, Op, Term};
use crate::kernel::theory::Theory;
use crate::kernel::verified::{Evidence, Step, Verified};
use conditions::Conditions;
use flatten::Flattener;
use links::{Repeated, link_name};
use model::Model;
use write::{Sort, spaced};

pub struct General<'t> {
    verified: &'t Verified,
    model: Model<'t>,
    /// The definitions that statements call, each after those that it calls.
    definitions: RefCell<IndexMap<Name, Option<String>>>,
    /// The names of the lemmas that are in the file.
    lemmas: HashSet<String>,
    repeated: RefCell<Repeated>,
    has_moving_draws: bool,
}

/// The name of a step's statement with every definition written out, which is what links cite.
fn lemma_name(step: &Step) -> String {
    quoted(&format!("{} written out", described(step)))
}

fn reads_draws(theory: &Theory, statement: &Statement) -> bool {
    let domains = statement.variables.iter().map(|variable| &variable.domain);
    domains.chain(&statement.hypotheses).chain(&statement.parts).any(|term| theory.uses(term).draws)
}

impl<'t> General<'t> {
    pub fn new(verified: &'t Verified, theory: &'t Theory) -> Exported<Self> {
        let (definitions, lemmas, repeated, has_moving_draws) = Default::default();
        Ok(General { verified, model: Model::new(theory)?, definitions, lemmas, repeated, has_moving_draws })
    }

    fn theory(&self) -> &'t Theory {
        self.model.writer.theory
    }

    pub fn opening(&self) -> String {
        let definitions = String::from_iter(self.definitions.borrow().values().flatten().map(String::as_str));
        format!("{}\n{definitions}", self.model.text(self.has_moving_draws))
    }

    /// The step's theorem, after the lemmas that it needs and that are not yet in the file.
    pub fn theorem(&mut self, step: &Step) -> Exported<String> {
        let mut lemmas = IndexMap::new();
        self.add_lemma(step, &mut lemmas)?;
        let text = String::from_iter(lemmas.values().map(String::as_str)) + &self.stated(step)?;
        self.has_moving_draws |= text.contains(Sort::Moving.draws());
        self.lemmas.extend(lemmas.into_keys());
        Ok(text)
    }

    fn add_lemma(&self, step: &Step, lemmas: &mut IndexMap<String, String>) -> Exported<()> {
        let own = lemma_name(step);
        if self.lemmas.contains(&own) || lemmas.contains_key(&own) {
            return Ok(());
        }
        let Evidence::Proof(theorem, _) = &step.evidence else { return beyond("this counterexample") };
        for link in step.links() {
            if let Rule::Cite(cited, ..) = &link.rule {
                self.add_lemma(self.verified.step_of(cited).ok_or("a cited step is missing")?, lemmas)?;
            }
        }
        let (writer, statement) = (&self.model.writer, &step.statement);
        let parts = statement
            .parts
            .iter()
            .map(|part| writer.text(part, Sort::Claim))
            .collect::<Exported<Vec<_>>>()?;
        let ((binders, arguments), facts) = (self.binders(statement)?, self.facts(statement)?);
        // Beneath an `E` the statement's own outcome is out of reach.
        let naming = (!reads_draws(self.theory(), statement)).then(|| (described(step), spaced(&arguments)));
        self.repeated.replace(Repeated { naming, ..Repeated::default() });
        let mut text = format!(
            "theorem {own} {binders} :\n    {} ∧ True := by\n{facts}  refine ⟨{}trivial⟩\n",
            parts.join(" ∧ "),
            "?_, ".repeat(parts.len()),
        );
        for (part, links) in statement.parts.iter().zip(theorem.chains()) {
            text += &self.chain(part, links)?;
        }
        let shared =
            self.repeated.take().proofs.into_iter().enumerate().map(|(position, (equation, tactic))| {
                let link = link_name(&described(step), position);
                format!("theorem {link} {binders} :\n    {equation} := by\n{facts}  {tactic}\n\n")
            });
        lemmas.insert(own, String::from_iter(shared) + &text + "\n");
        Ok(())
    }

    /// The variables and hypotheses of a statement: as binders, and as the arguments that they bind.
    fn binders(&self, statement: &Statement) -> Exported<(String, Vec<String>)> {
        let mut binders = vec![("g".to_string(), "Givens K".to_string()), ("h".into(), "Assumed g".into())];
        if reads_draws(self.theory(), statement) {
            binders
                .extend([("ω".into(), "World".into()), ("possible".into(), "Possible (draws g) ω".into())]);
        }
        binders.extend(statement.variables.iter().map(|variable| (name(&variable.name), "Int".into())));
        for (hypothesis, number) in hypotheses(statement).iter().zip(1..) {
            binders.push((format!("h{number}"), self.model.writer.text(hypothesis, Sort::Condition)?));
        }
        let texts = Vec::from_iter(binders.iter().map(|(name, kind)| format!("({name} : {kind})")));
        Ok((texts.join(" "), binders.into_iter().map(|(name, _)| name).collect()))
    }

    /// The first lines of a proof.
    fn facts(&self, statement: &Statement) -> Exported<String> {
        let mut tactics = vec![];
        for hypothesis in &statement.hypotheses {
            tactics.extend(self.model.casts(&self.model.writer.flat(hypothesis)?)?);
        }
        tactics.extend(reads_draws(self.theory(), statement).then(|| self.model.outcome_facts()));
        Ok(self.model.facts.clone()
            + &String::from_iter(tactics.iter().map(|tactic| format!("  {tactic}\n"))))
    }

    /// The statement in terms of the certificate's definitions, with its side conditions.
    fn stated(&self, step: &Step) -> Exported<String> {
        let (writer, statement) = (&self.model.writer, &step.statement);
        let (binders, arguments) = self.binders(statement)?;
        let known = hypotheses(statement).iter().map(|fact| writer.flat(fact)).collect::<Exported<_>>()?;
        let conditions = Conditions::of(self.theory(), known, &statement.parts)?;
        let parts = statement.parts.iter().map(|part| self.with_definitions(part, Sort::Claim));
        let parts = parts.collect::<Exported<Vec<_>>>()?;
        let proofs = (0..parts.len()).map(|part| format!(", lemma{}.1", ".2".repeat(part)));
        Ok(format!(
            "{}theorem {} {binders} :\n    -- It is defined,\n    {}\n    -- and true.\n    ∧ {} := by\n{}  \
             have lemma := {}{}\n  exact ⟨{}{}⟩\n",
            remark(step),
            theorem_name(step),
            writer.write(&conditions, Sort::Condition)?,
            parts.join("\n    ∧ "),
            self.facts(statement)?,
            lemma_name(step),
            spaced(&arguments),
            self.shown(&conditions)?,
            String::from_iter(proofs),
        ))
    }

    /// A proof of a flat side condition.
    fn shown(&self, condition: &Term) -> Exported<String> {
        Ok(match (condition.head(), condition.children()) {
            (Head::Truth(true), _) => "trivial".into(),
            (Head::Op(Op::And), parts) => {
                format!(
                    "⟨{}⟩",
                    parts.iter().map(|part| self.shown(part)).collect::<Exported<Vec<_>>>()?.join(", ")
                )
            }
            (Head::Op(Op::If), [_, inner, no]) if no.is_true() => {
                format!("(fun _ => {})", self.shown(inner)?)
            }
            (Head::Op(Op::Expect), [inner]) => self.in_outcome(&self.shown(inner)?),
            (Head::Fold(Fold::All, variable), [_, guard, inner]) => {
                format!(
                    "(fun {} _{} => {})",
                    name(variable),
                    if guard.is_true() { "" } else { " _" },
                    self.shown(inner)?
                )
            }
            _ => match self.by_rule(&Rule::Compute, condition, &Term::truth(true), Sort::Condition) {
                Ok(computed) if self.theory().uses(condition).expectations => {
                    format!("(by first | side | (refine of_eq_true ?_; {computed}))")
                }
                _ => "(by side)".into(),
            },
        })
    }

    /// A function from a possible outcome to the proof.
    fn in_outcome(&self, proof: &str) -> String {
        format!("(fun ω possible => {}; {proof})", self.model.outcome_facts())
    }

    /// Calls of real-valued families and constants stay, as Lean definitions. The rest is written out.
    fn with_definitions(&self, term: &Term, sort: Sort) -> Exported<String> {
        let keeps = |call: &Term| {
            let is_plain = call.children().iter().all(|argument| matches!(argument.head(), Head::Var(_)));
            matches!(call.head(), Head::Call(called) if is_plain && self.define(called))
        };
        self.model.writer.write(&Flattener::keeping(self.theory(), &keeps).term(term)?, sort)
    }

    /// Whether the name has a Lean definition.
    fn define(&self, called: &Name) -> bool {
        if !self.definitions.borrow().contains_key(called) {
            let definition = self.definition(called);
            self.definitions.borrow_mut().insert(called.clone(), definition);
        }
        self.definitions.borrow()[called].is_some()
    }

    fn definition(&self, called: &Name) -> Option<String> {
        let (writer, call) = (&self.model.writer, Term::call(called.clone(), vec![]));
        let definition = self.theory().definition(&call).filter(|definition| !definition.recursive)?;
        let is_family = definition.parameters.iter().all(|parameter| parameter.domain.is_some());
        let flat = writer.flat(&definition.body).ok()?;
        if !is_family || writer.is_integer(&flat) || flat.as_number().is_some() {
            return None;
        }
        let body = self.with_definitions(&definition.body, Sort::Real).ok()?;
        let world = if self.theory().uses(&call).draws { " (ω : World)" } else { "" };
        let indices =
            definition.parameters.iter().map(|parameter| format!(" ({} : Int)", name(&parameter.name)));
        Some(format!(
            "def {} (g : Givens K){world}{} : K := {body}\n",
            name(called),
            String::from_iter(indices)
        ))
    }
}

/// That each variable is in its domain, then the statement's own hypotheses.
fn hypotheses(statement: &Statement) -> Vec<Term> {
    let members =
        statement.variables.iter().map(|variable| Term::var(&variable.name).binary(Op::In, &variable.domain));
    members.chain(statement.hypotheses.iter().cloned()).collect()
}
