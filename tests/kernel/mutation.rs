//! Damaged copies of the catalogue's certificates. Each is rejected, or says what the original said,
//! or brute force agrees with what it now says.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use probcert::kernel::certificate::verify;
use probcert::kernel::chain::replaced;
use probcert::kernel::example::Example;
use probcert::kernel::limits::with_stack;
use probcert::kernel::statement::{Declaration, Statement};
use probcert::kernel::term::{Head, Op, Term};
use probcert::kernel::verified::{Evidence, Step, Verdict, Verified};
use serde_json::{Value as Json, json};

use crate::links::{RULES, positions};
use crate::random::{Random, seeds};
use crate::reference::World;
use crate::reference::value::{Gap, Result};

const KINDS: &[&str] =
    &["number", "constant", "relation", "rule", "position", "hypothesis", "citation", "order"];

/// The certificate with one step and the steps that it rests on.
fn slice(certificate: &Json, last: usize) -> Json {
    let steps = certificate["steps"].as_array().unwrap();
    let mut kept = vec![steps[last].clone()];
    for step in steps[..last].iter().rev() {
        let citation = format!(r#""step":{}"#, step["label"]);
        if kept
            .iter()
            .any(|later| later["instance"] == step["instance"] && later.to_string().contains(&citation))
        {
            kept.insert(0, step.clone());
        }
    }
    let mut slice = certificate.clone();
    slice["steps"] = kept.into();
    slice
}

/// The JSON pointer of every value within this one.
fn pointers(json: &Json, prefix: &str) -> Vec<String> {
    let inner: Vec<(String, &Json)> = match json {
        Json::Array(items) => items.iter().enumerate().map(|(at, item)| (at.to_string(), item)).collect(),
        Json::Object(fields) => fields.iter().map(|(key, item)| (key.clone(), item)).collect(),
        _ => vec![],
    };
    let within = inner.into_iter().flat_map(|(key, item)| pointers(item, &format!("{prefix}/{key}")));
    within.chain([prefix.to_string()]).collect()
}

fn term_at(json: &Json, pointer: &str) -> Option<Term> {
    let is_text =
        ["/label", "/step", "/position", "/title", "/entry"].iter().any(|key| pointer.ends_with(key));
    Term::parse(json.pointer(pointer)?.as_str().filter(|_| !is_text)?).ok()
}

/// Changes a number or a relation in one term, or in all the steps at once, so that the links still join.
fn change_term(random: &mut Random, json: &mut Json, kind: &str) -> Option<()> {
    let all = pointers(json, "");
    let part = if kind == "constant" { "/declarations" } else { "/steps" };
    let fits = |term: &Term| {
        if kind == "relation" { term.as_comparison().is_some() } else { term.as_number().is_some() }
    };
    let has_one =
        |pointer: &&String| term_at(json, pointer).is_some_and(|term| term.any(&mut |inner| fits(inner)));
    let pointer = random.among(all.iter().filter(|pointer| pointer.contains(part)).filter(has_one))?;
    let term = term_at(json, pointer)?;
    let position = random.among(positions(&term).into_iter().filter(|at| fits(term.at(at).unwrap())))?;
    let old = term.at(&position)?;
    let new = match old.as_number() {
        Some(x) => Term::number(random.pick(&[x + &1.into(), x - &1.into(), -x, x * &2.into(), 0.into()])),
        None => {
            let op = random.pick(&[Op::Eq, Op::Ne, Op::Lt, Op::Le, Op::Gt, Op::Ge]);
            Term::new(Head::Op(op), old.children().to_vec())
        }
    };
    if kind == "constant" || random.below(3) == 0 {
        *json.pointer_mut(pointer)? = replaced(&term, &position, &new).to_string().into();
        return Some(());
    }
    for pointer in all.iter().filter(|pointer| pointer.starts_with("/steps") && !pointer.contains("example"))
    {
        if let Some(term) = term_at(json, pointer) {
            *json.pointer_mut(pointer)? = term.with_replaced(old, &new).to_string().into();
        }
    }
    Some(())
}

/// `None` if the certificate has no place for this kind of damage.
fn damage(random: &mut Random, json: &mut Json, kind: &str) -> Option<()> {
    let all = pointers(json, "");
    let ending =
        |keys: &[&str]| Vec::from_iter(all.iter().filter(|at| keys.iter().any(|key| at.ends_with(key))));
    match kind {
        "rule" => {
            let link = json.pointer_mut(random.among(ending(&["/rule"]))?.strip_suffix("/rule")?)?;
            match random.below(4) {
                0 => link["reversed"] = json!(link["reversed"] != true),
                _ => link["rule"] = random.pick(RULES).into(),
            }
        }
        "position" => {
            let position = json.pointer_mut(random.among(ending(&["/position"]))?)?;
            let mut path = Vec::from_iter(position.as_str()?.split_terminator('.').map(String::from));
            let at = random.below(path.len() + 1);
            let end = (at + random.below(2)).min(path.len());
            path.splice(at..end, (0..random.below(2)).map(|_| random.below(3).to_string()));
            *position = path.join(".").into();
        }
        "hypothesis" => {
            let is_hypothesis = |at: &&String| at.ends_with("/assume") || at.contains("/hypotheses/");
            let pointer = random.among(all.iter().filter(is_hypothesis))?;
            let mut conjuncts = term_at(json, pointer)?.operands(Op::And);
            let dropped = conjuncts.remove(random.among(0..conjuncts.len())?);
            conjuncts.extend((random.below(3) == 0).then(|| Term::op(Op::Not, [dropped])));
            *json.pointer_mut(pointer)? = Term::join(Op::And, conjuncts).to_string().into();
        }
        "citation" => {
            let label = json.pointer(random.among(ending(&["/label"]))?)?.clone();
            let link = json.pointer_mut(random.among(ending(&["/step"]))?.strip_suffix("/step")?)?;
            match random.below(3) {
                0 => link["part"] = json!(link["part"].as_u64()? + 1),
                1 => *link["with"].get_mut(0)? = random.pick(&["1", "2", "i", "j"]).into(),
                _ => link["step"] = label,
            }
        }
        "order" => {
            let is_list = |at: &&String| json.pointer(at).is_some_and(Json::is_array);
            let list = json.pointer_mut(random.among(all.iter().filter(is_list))?)?.as_array_mut()?;
            let [a, b] = [random.among(0..list.len())?, random.below(list.len())];
            match random.below(6) {
                0 => list.clear(),
                1 => drop(list.remove(a)),
                2 => list.insert(a, list[b].clone()),
                3 => list[a] = list[b].clone(),
                _ => list.swap(a, b),
            }
        }
        _ => change_term(random, json, kind)?,
    }
    Some(())
}

/// The declarations that the step mentions, at any remove, and all the hypotheses.
fn meaning(verified: &Verified, step: &Step) -> (Vec<Declaration>, Statement, Verdict) {
    let theory = verified.frame().theory(step.instance.as_deref(), &step.at).unwrap();
    let Statement { variables, hypotheses, parts } = &step.statement;
    let mut terms = Vec::from_iter(variables.iter().map(|one| &one.domain).chain(hypotheses).chain(parts));
    let mut used = vec![];
    for declaration in theory.declarations().iter().rev() {
        let calls = |name| {
            terms.iter().any(|term| term.any(&mut |inner| *inner.head() == Head::Call(Clone::clone(name))))
        };
        if matches!(declaration, Declaration::Param { .. }) || declaration.name().is_none_or(calls) {
            terms.extend(declaration.terms());
            used.push(declaration.clone());
        }
    }
    (used, step.statement.clone(), step.verdict())
}

/// Whether every part is true, for all variables and outcomes at which the hypotheses hold.
pub fn holds(world: &World, statement: &Statement, bound: usize) -> Result<bool> {
    if let Some(variable) = statement.variables.get(bound) {
        let mut members = world.eval(&variable.domain)?.members()?.into_iter();
        return members.try_fold(true, |all, one| {
            Ok(all && holds(&world.with(&variable.name, one), statement, bound + 1)?)
        });
    }
    let all = |terms: &[Term]| Term::join(Op::And, terms.to_vec());
    let claim = Term::op(Op::If, [all(&statement.hypotheses), all(&statement.parts), Term::truth(true)]);
    Ok(world.each_outcome(&|world| world.test(&claim))?.iter().all(|row| row.0))
}

/// Whether brute force agrees with the verdict: at the example, and for a proof also with each
/// number of the example changed. `None` if it cannot tell.
fn agrees(verified: &Verified, step: &Step) -> Option<bool> {
    let Example { setting, .. } = match &step.evidence {
        Evidence::Proof(_, example) => example,
        Evidence::Refutation(refutation) => refutation.example(),
        Evidence::None(_) => return Some(true),
    };
    let is_proved = step.verdict() == Verdict::Proved;
    let mut settings = vec![setting.clone()];
    for (at, _) in
        setting.bindings.iter().enumerate().filter(|(_, one)| is_proved && one.1.as_number().is_some())
    {
        for value in ["-1", "0", "1/3", "1", "2", "3"] {
            settings.push(setting.clone());
            settings.last_mut()?.bindings[at].1 = Term::parse(value).ok()?;
        }
    }
    let theory = verified.frame().theory(step.instance.as_deref(), &step.at).ok()?;
    let concrete = settings.iter().filter_map(|setting| theory.under(setting).ok());
    let answers = concrete.filter_map(|theory| {
        match holds(&World::new(theory.declarations(), &[], 1_000_000), &step.statement, 0) {
            Err(Gap::Undefined) => Some(!is_proved),
            other => other.ok().map(|holds| holds == is_proved),
        }
    });
    answers.reduce(|a, b| a && b)
}

/// What became of a mutant. It panics if brute force, which agreed with the original, disagrees.
fn fate(original: &Verified, mutant: &str, name: &str) -> &'static str {
    let Ok(mutant) = verify(mutant) else { return "rejected" };
    let known = Vec::from_iter(original.steps().iter().map(|step| meaning(original, step)));
    let mut fate = "the same statements";
    for step in mutant.steps().iter().filter(|step| !known.contains(&meaning(&mutant, step))) {
        fate = match agrees(&mutant, step) {
            Some(true) => "confirmed by brute force",
            Some(false) if original.steps().iter().all(|step| agrees(original, step) != Some(false)) => {
                panic!("{name}: step {} is accepted and wrong\n{}", step.label, mutant.to_json().unwrap())
            }
            Some(false) => {
                println!("{name}: floating point cannot settle step {}", step.label);
                return "beyond floating point";
            }
            None => return "too large for brute force",
        };
    }
    fate
}

#[test]
fn a_damaged_certificate_is_rejected_or_still_right() {
    let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("certificates")).unwrap();
    let mut paths = Vec::from_iter(folder.map(|entry| entry.unwrap().path()));
    paths.retain(|path| path.to_str().unwrap().ends_with(".cert.json"));
    paths.sort();
    let mut tally = BTreeMap::<_, BTreeMap<_, usize>>::new();
    let mut mutate = |seed: u64, random: &mut Random, path: &Path| {
        let certificate: Json = serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap();
        let slice = slice(&certificate, random.below(certificate["steps"].as_array().unwrap().len()));
        let original = verify(&slice.to_string()).unwrap_or_else(|why| panic!("{}: {why}", path.display()));
        for &kind in KINDS {
            let mut mutant = slice.clone();
            if damage(random, &mut mutant, kind).is_some() && mutant != slice {
                let name = format!("{}, seed {seed}, {kind}", path.display());
                *tally
                    .entry(fate(&original, &mutant.to_string(), &name))
                    .or_default()
                    .entry(kind)
                    .or_default() += 1;
            }
        }
    };
    with_stack(|| {
        for (seed, mut random) in seeds(1) {
            paths.iter().for_each(|path| mutate(seed, &mut random, path));
        }
    })
    .unwrap();
    tally.iter().for_each(|(fate, kinds)| println!("{} {fate}: {kinds:?}", kinds.values().sum::<usize>()));
    assert!(tally["rejected"].len() >= KINDS.len() - 1 && tally.contains_key("confirmed by brute force"));
}
