//! A whole file's worth of checked statements. Every verdict that is shown comes from here.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::answer::Answer;
use super::chain::{Link, Theorem};
use super::error::{Error, ProofFault, Result, require};
use super::eval::mdp::solution::Solver;
use super::example::{Example, Failure, Refutation};
use super::rules::Rule;
use super::statement::{Declaration, Kind, Setting, Statement};
use super::term::{Name, Term};
use super::theory::Theory;

/// Everything that the statements refer to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Preamble {
    /// Free text, which nothing checks.
    pub title: Option<String>,
    pub entry: Option<String>,
    pub declarations: Vec<Declaration>,
    /// Values that replace those of the declarations throughout.
    pub settings: Vec<(Name, Term)>,
    pub instances: Vec<Instance>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Instance {
    pub name: String,
    pub setting: Setting,
}

/// A preamble whose declarations and instances have been checked.
#[derive(Debug)]
pub struct Frame {
    preamble: Preamble,
    base: Arc<Theory>,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub label: String,
    pub kind: Kind,
    /// Added by the prover, and not written in the source.
    pub derived: bool,
    pub instance: Option<String>,
    /// Values that hold for this step alone.
    pub at: Vec<(Name, Term)>,
    pub statement: Statement,
    pub evidence: Evidence,
}

#[derive(Clone, Debug)]
pub enum Evidence {
    /// With an example at which the hypotheses hold.
    Proof(Arc<Theorem>, Example),
    Refutation(Arc<Refutation>),
    /// The prover's reason, which nothing checks.
    None(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Proved,
    Refuted,
    Undefined,
    Undecided,
}

#[derive(Debug)]
pub struct Verified {
    frame: Frame,
    steps: Vec<Step>,
    /// The position of the step that proves each theorem, by the theorem's address.
    proved: HashMap<usize, usize>,
    labels: HashSet<(Option<String>, String)>,
}

/// Whether a terminal would act on this character, or reorder the text around it.
pub fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn check_label(label: &str) -> Result<()> {
    let is_legal =
        (1..=200).contains(&label.len()) && label.chars().all(|c| c.is_alphanumeric() || "._-'".contains(c));
    require(
        is_legal,
        ProofFault::Malformed(format!("the label {label:?} is not made of letters, digits and . _ - '")),
    )
}

fn check_text(text: &str) -> Result<()> {
    let fault = ProofFault::Malformed(format!("the text {text:?} has a control character"));
    require(!text.contains(is_unprintable), fault)
}

impl Frame {
    pub fn new(preamble: Preamble) -> Result<Frame> {
        Frame::with_solver(preamble, &Solver::default())
    }

    pub fn with_solver(preamble: Preamble, solver: &Solver) -> Result<Frame> {
        preamble.title.iter().chain(&preamble.entry).try_for_each(|text| check_text(text))?;
        let setting = Setting::of(&preamble.settings);
        let base = Arc::new(Theory::with_setting(&preamble.declarations, &setting, solver)?);
        let mut frame = Frame { preamble, base };
        for instance in std::mem::take(&mut frame.preamble.instances) {
            frame.add_instance(instance)?;
        }
        Ok(frame)
    }

    pub fn add_instance(&mut self, instance: Instance) -> Result<()> {
        check_label(&instance.name)?;
        let is_new = self.preamble.instances.iter().all(|other| other.name != instance.name);
        require(is_new, ProofFault::Malformed(format!("two instances are named {}", instance.name)))?;
        self.base.under(&instance.setting)?;
        self.preamble.instances.push(instance);
        Ok(())
    }

    pub fn preamble(&self) -> &Preamble {
        &self.preamble
    }

    /// The declarations that a step in this instance, with these values of its own, is about.
    pub fn theory(&self, instance: Option<&str>, at: &[(Name, Term)]) -> Result<Arc<Theory>> {
        let Some(name) = instance else { return self.base.under(&Setting::of(at)) };
        let instance = self.preamble.instances.iter().find(|instance| instance.name == name);
        let instance =
            instance.ok_or_else(|| ProofFault::Malformed(format!("there is no instance {name:?}")))?;
        self.base.under(&instance.setting)?.under(&Setting::of(at))
    }
}

impl Step {
    pub fn verdict(&self) -> Verdict {
        match &self.evidence {
            Evidence::Proof(..) => Verdict::Proved,
            Evidence::Refutation(refutation) if matches!(refutation.failure(), Failure::False(_)) => {
                Verdict::Refuted
            }
            Evidence::Refutation(_) => Verdict::Undefined,
            Evidence::None(_) => Verdict::Undecided,
        }
    }

    /// Whether the verdict is the one that the statement asks for.
    pub fn is_ok(&self) -> bool {
        self.verdict() == if self.kind == Kind::Refute { Verdict::Refuted } else { Verdict::Proved }
    }

    /// What a proved `find` or `compare` says.
    pub fn answer(&self) -> Option<Answer> {
        let Evidence::Proof(theorem, _) = &self.evidence else { return None };
        Answer::read(theorem.theory(), self.kind, theorem.statement()).ok()?
    }

    pub fn links(&self) -> Vec<&Link> {
        match &self.evidence {
            Evidence::Proof(theorem, _) => theorem.chains().iter().flatten().collect(),
            Evidence::Refutation(refutation) => refutation.links().iter().collect(),
            Evidence::None(_) => vec![],
        }
    }
}

impl Verified {
    pub fn new(frame: Frame) -> Verified {
        Verified { frame, steps: vec![], proved: HashMap::new(), labels: HashSet::new() }
    }

    /// Adds a step, if its evidence is for exactly its statement and cites only earlier steps.
    pub fn push(&mut self, step: Step) -> Result<()> {
        check_label(&step.label)?;
        let theory = self.frame.theory(step.instance.as_deref(), &step.at)?;
        theory.check_statement(&step.statement)?;
        match &step.evidence {
            Evidence::Proof(theorem, example) => {
                let is_own = Arc::ptr_eq(theorem.theory(), &theory) && *theorem.statement() == step.statement;
                require(is_own, ProofFault::OtherStatement)?;
                example.check(&theory, &step.statement)?;
                Answer::read(&theory, step.kind, &step.statement)?;
            }
            Evidence::Refutation(refutation) => {
                require(refutation.is_about(&theory, &step.statement), ProofFault::OtherStatement)?
            }
            Evidence::None(reason) => check_text(reason)?,
        }
        for link in step.links() {
            if let Rule::Cite(theorem, ..) = &link.rule {
                self.step_of(theorem)
                    .ok_or_else(|| Error::from(ProofFault::NotEarlier("a cited step".into())))?;
            }
        }
        let is_new = self.labels.insert((step.instance.clone(), step.label.clone()));
        require(is_new, ProofFault::Malformed(format!("two steps are labelled {}", step.label)))?;
        if let Evidence::Proof(theorem, _) = &step.evidence {
            self.proved.entry(Arc::as_ptr(theorem).addr()).or_insert(self.steps.len());
        }
        self.steps.push(step);
        Ok(())
    }

    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The step that proves a cited theorem.
    pub fn step_of(&self, theorem: &Arc<Theorem>) -> Option<&Step> {
        self.steps.get(*self.proved.get(&Arc::as_ptr(theorem).addr())?)
    }
}
