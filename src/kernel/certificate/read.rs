//! Replaying a certificate through the kernel.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use serde::Deserialize;

use super::{Document, FORMAT, StoredEvidence, StoredLink, StoredStep, VERSION, check_length};
use crate::kernel::chain::{Chain, Theorem};
use crate::kernel::error::{Error, ProofFault, Result, brief, require};
use crate::kernel::eval::mdp::solution::Solver;
use crate::kernel::example::{Example, Failure, Refutation};
use crate::kernel::rules::Rule;
use crate::kernel::statement::{Binder, Declaration, Setting, Statement};
use crate::kernel::term::{Name, Op, Term};
use crate::kernel::threads::in_parallel;
use crate::kernel::verified::{Evidence, Frame, Preamble, Step, Verified, is_unprintable};

/// Why a certificate is not accepted, and where.
#[derive(Debug)]
pub struct Rejection {
    pub step: Option<String>,
    pub instance: Option<String>,
    /// The part and the link, each counted from 1, and the link's rule.
    pub link: Option<(usize, usize, String)>,
    pub error: Error,
}

impl<E: Into<Error>> From<E> for Box<Rejection> {
    fn from(error: E) -> Self {
        Box::new(Rejection { step: None, instance: None, link: None, error: error.into() })
    }
}

impl std::fmt::Display for Rejection {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut place = Vec::from_iter(self.step.iter().map(|step| format!("step {}", step.escape_debug())));
        place.extend(self.instance.iter().map(|instance| format!("instance {}", instance.escape_debug())));
        place.extend(
            self.link
                .iter()
                .map(|(part, link, rule)| format!("part {part}, link {link}, rule {}", rule.escape_debug())),
        );
        write!(f, "{}{}", place.join(", "), if place.is_empty() { "" } else { ": " })?;
        // The reason may quote a field or a name of the certificate.
        for c in self.error.to_string().chars() {
            if !is_unprintable(c) { write!(f, "{c}") } else { write!(f, "{}", c.escape_default()) }?;
        }
        self.error.trail().first().map_or(Ok(()), |term| write!(f, ", in {}", brief(term)))
    }
}

type Replayed<T> = std::result::Result<T, Box<Rejection>>;

fn malformed(what: impl ToString) -> ProofFault {
    ProofFault::Malformed(what.to_string())
}

/// Checks a certificate from nothing but its text. Run it within [`crate::kernel::limits::with_stack`].
pub fn verify(json: &str) -> Replayed<Verified> {
    #[derive(Deserialize)]
    struct Header {
        format: String,
        version: u64,
    }
    check_length(json)?;
    let header: Header = serde_json::from_str(json).map_err(malformed)?;
    let unknown = format!(
        "this reads format {FORMAT:?} version {VERSION}, not {:?} version {}",
        header.format, header.version
    );
    require(header.format == FORMAT && header.version == VERSION, malformed(unknown))?;
    let Document { title, entry, mut declarations, settings, mut instances, steps, solutions, .. } =
        serde_json::from_str(json).map_err(malformed)?;
    require(!steps.is_empty(), malformed("the certificate has no steps"))?;
    declarations.iter_mut().for_each(resolve_declaration);
    instances.iter_mut().for_each(|instance| resolve_setting(&mut instance.setting));
    let preamble = Preamble { title, entry, declarations, settings, instances };
    let frame = Frame::with_solver(preamble, &Solver::Listed(solutions.into()))?;
    let mut positions = HashMap::new();
    for (position, step) in steps.iter().enumerate() {
        positions.entry((step.instance.clone(), step.label.clone())).or_insert(position);
    }
    let checked = steps.iter().map(|_| OnceLock::new()).collect();
    let replay = Replay { frame, steps, positions, checked };
    in_parallel(replay.steps.len(), &|position| replay.checked(position).is_ok());
    let mut verified = Verified::new(replay.frame);
    for (stored, step) in replay.steps.into_iter().zip(replay.checked) {
        let step = step.into_inner().unwrap_or_else(|| Err(malformed("an earlier step fails").into()));
        step.and_then(|step| Ok(verified.push(step)?)).map_err(|rejection| {
            Box::new(Rejection { step: Some(stored.label), instance: stored.instance, ..*rejection })
        })?;
    }
    Ok(verified)
}

/// A term's text does not say which names are variables; the place where it stands does.
fn resolve<'a>(variables: &[Name], terms: impl IntoIterator<Item = &'a mut Term>) {
    terms.into_iter().for_each(|term| *term = term.with_variables(variables));
}

fn resolve_binders<'a>(binders: &'a mut [Binder], terms: impl IntoIterator<Item = &'a mut Term>) {
    let names = Vec::from_iter(binders.iter().map(|binder| binder.name.clone()));
    resolve(&names, binders.iter_mut().map(|binder| &mut binder.domain).chain(terms));
}

fn resolve_declaration(declaration: &mut Declaration) {
    match declaration {
        Declaration::Define { parameters, body, .. } => {
            let names = Vec::from_iter(parameters.iter().map(|parameter| parameter.name.clone()));
            resolve(
                &names,
                parameters.iter_mut().filter_map(|parameter| parameter.domain.as_mut()).chain([body]),
            );
        }
        Declaration::Draw { indices, law, .. } => resolve_binders(indices, [law]),
        _ => {}
    }
}

fn resolve_setting(setting: &mut Setting) {
    setting.declarations.iter_mut().for_each(resolve_declaration);
}

struct Replay {
    frame: Frame,
    steps: Vec<StoredStep>,
    /// By instance and label.
    positions: HashMap<(Option<String>, String), usize>,
    checked: Vec<OnceLock<Replayed<Step>>>,
}

impl Replay {
    /// Each step is checked once. A thread that needs one waits for the thread that is at it.
    fn checked(&self, position: usize) -> &Replayed<Step> {
        self.checked[position].get_or_init(|| self.step(position))
    }

    /// The theorem with this label, if it comes before the citing step and is of the same instance.
    fn cited(&self, label: &str, citing: usize) -> Option<Arc<Theorem>> {
        let key = (self.steps[citing].instance.clone(), label.to_string());
        let position = self.positions.get(&key).filter(|&&position| position < citing)?;
        match &self.checked(*position).as_ref().ok()?.evidence {
            Evidence::Proof(theorem, _) => Some(theorem.clone()),
            _ => None,
        }
    }

    fn step(&self, position: usize) -> Replayed<Step> {
        let StoredStep { label, kind, derived, instance, at, mut statement, verdict, evidence } =
            self.steps[position].clone();
        let Statement { variables, hypotheses, parts } = &mut statement;
        resolve_binders(variables, hypotheses.iter_mut().chain(parts));
        let theory = self.frame.theory(instance.as_deref(), &at)?;
        let chain = |part: usize, links: &[StoredLink]| -> Replayed<Chain> {
            let is_guarded = links.first().is_some_and(|link| link.rule == Rule::Guard.name());
            let mut chain =
                if is_guarded { Chain::start_in_doubt } else { Chain::start }(&theory, &statement, part)?;
            for (index, link) in links.iter().enumerate() {
                let place = Some((part + 1, index + 1, link.rule.clone()));
                self.link(&mut chain, link, position).map_err(|error| Rejection {
                    step: None,
                    instance: None,
                    link: place,
                    error,
                })?;
            }
            Ok(chain)
        };
        let resolved = |mut example: Example| {
            resolve_setting(&mut example.setting);
            example
        };
        let evidence = match evidence {
            StoredEvidence::Proof { chains, example } => {
                let chains = chains
                    .iter()
                    .enumerate()
                    .map(|(part, links)| chain(part, links))
                    .collect::<Replayed<_>>()?;
                let theorem = Theorem::new(&theory, statement.clone(), chains)?;
                Evidence::Proof(theorem, resolved(example))
            }
            StoredEvidence::Counterexample { part, chain: links, example, sides } => {
                let chain = if links.is_empty() { None } else { Some(chain(part, &links)?) };
                let refutation =
                    Refutation::new(&theory, &statement, part, chain.as_ref(), resolved(example))?;
                check_sides(&refutation, sides)?;
                Evidence::Refutation(refutation)
            }
            StoredEvidence::None(reason) => Evidence::None(reason),
        };
        let step = Step { label, kind, derived, instance, at, statement, evidence };
        require(
            step.verdict() == verdict,
            malformed("the stored verdict is not the one that the evidence gives"),
        )?;
        Ok(step)
    }

    fn link(&self, chain: &mut Chain, link: &StoredLink, citing: usize) -> Result<()> {
        let indices = link.position.split('.').filter(|_| !link.position.is_empty());
        let index = |text: &str| text.parse().ok().filter(|index: &usize| index.to_string() == text);
        let position = indices.map(index).collect::<Option<Vec<_>>>().ok_or(ProofFault::NoSuchPosition)?;
        let (before, here) = chain.focus(&position)?;
        let mut variables = here.variables();
        if before != link.before.with_variables(&variables) {
            return Err(ProofFault::OtherBefore(brief(&before)).into());
        }
        let after = link.after.with_variables(&variables);
        // A witness may mention the variable of the sum that the rule is applied to.
        variables
            .extend(if link.reversed { &after } else { &before }.as_fold().map(|sum| sum.variable.clone()));
        let witnesses = Vec::from_iter(link.with.iter().map(|witness| witness.with_variables(&variables)));
        let rule = match (&link.step, link.part) {
            (Some(label), Some(part)) if link.rule == "cite" => {
                let theorem = self.cited(label, citing).ok_or(ProofFault::NotEarlier(label.clone()))?;
                Some(Rule::Cite(theorem, part, witnesses))
            }
            (None, None) => Rule::named(&link.rule, &witnesses),
            _ => None,
        };
        let rule = rule.ok_or(malformed("there is no rule of that name with those fields"))?;
        if link.reversed {
            chain.rewrite_back(&position, rule, after)
        } else {
            chain.rewrite(&position, rule, Some(after))
        }
    }
}

fn check_sides(refutation: &Refutation, stored: Option<[Term; 2]>) -> Result<()> {
    let agree = match (refutation.failure(), stored) {
        (Failure::False(Some(found)), Some(stored)) => {
            let found = Term::op(Op::Tuple, found.each_ref().map(|side| side.to_term()));
            found == Term::op(Op::Tuple, stored)
        }
        (Failure::False(Some(_)), None) | (_, Some(_)) => false,
        _ => true,
    };
    require(agree, malformed("the stored sides are not the values at the example"))
}
