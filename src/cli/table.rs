//! `probcert table`: every outcome, its probability and the value of one expression on it.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde::Serialize;

use super::command::setting;
use super::outputs;
use super::report::{Problem, Report, Status, Usable};
use super::source::Source;
use crate::kernel::context::Context;
use crate::kernel::error::{Error, Fault, Result};
use crate::kernel::eval::{Env, Evaluator, Weight};
use crate::kernel::statement::{Declaration, Setting, Statement};
use crate::kernel::term::{Fold, Op, Term};
use crate::kernel::theory::Theory;
use crate::kernel::value::Value;
use crate::model::Model;
use crate::prover::{mdp, needed_names};
use crate::render::spelling::Spelling;
use crate::render::values::{Reported, as_object, leaves};

const MOST_OUTCOMES: u64 = 100_000;

#[derive(Args)]
pub struct Options {
    /// A claim file, or - for standard input
    file: PathBuf,
    /// A definition, or any expression
    name: String,
    #[arg(long, value_enum, default_value_t = Format::Csv)]
    format: Format,
    /// Replace a constant or pin a given
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    set: Vec<(String, String)>,
    /// Take the values of the givens from this instance
    #[arg(long, value_name = "NAME")]
    instance: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Csv,
    Json,
}

#[derive(Serialize)]
struct Row {
    #[serde(serialize_with = "as_object")]
    outcome: Vec<(String, String)>,
    probability: Reported,
    #[serde(flatten)]
    value: Option<Reported>,
    #[serde(skip_serializing_if = "Option::is_none")]
    undefined: Option<String>,
    #[serde(skip)]
    leaves: Vec<(String, Reported)>,
}

#[derive(Serialize)]
struct Table {
    outcomes: Vec<Row>,
}

pub fn run(report: &mut Report, options: &Options) -> Usable<()> {
    let source = Source::read(&options.file)?;
    let (model, term) = source.model_and_term(&options.name, &options.set)?;
    let failed = |error: Error| match error.fault() {
        Fault::TooManyOutcomes(_) => {
            Problem::new(&source.name, format!("there are over {MOST_OUTCOMES} outcomes"))
                .hint("make the group smaller with `--set`")
        }
        _ => Problem::new(&source.name, error),
    };
    let setting = setting_of(&source, &model, options.instance.as_deref())?;
    let theory = Theory::with_setting(&model.declarations, &setting, &mdp::SOLVER).map_err(failed)?;
    if let Some(index) = term.free_variables().first() {
        return Err(Problem::new(&source.name, format!("the index `{index}` has no value"))
            .hint("name a family without its indices to list all its entries"));
    }
    let mut needed = declarations_behind(&theory, &term).into_iter();
    let is_open = |one: &&Declaration| {
        matches!(one, Declaration::Given { .. } | Declaration::Param { value: None, .. })
    };
    if let Some(name) = needed.find(is_open).and_then(Declaration::name) {
        return Err(Problem::new(&source.name, format!("`{name}` has no value"))
            .hint("give it one with `--set` or `--instance`"));
    }
    let outcomes = rows(&theory, &term).map_err(failed)?;
    if outcomes.iter().any(|row| row.undefined.is_some()) {
        let message = format!("`{}` is undefined on some outcomes", options.name);
        report.problem(Status::Fails, *Problem::new(&source.name, message));
    }
    report.print(&match options.format {
        Format::Csv => outputs::csv(&records(&options.name, &outcomes))?,
        Format::Json => {
            let json = serde_json::to_string_pretty(&Table { outcomes });
            json.map_err(|error| Problem::new("standard output", error))? + "\n"
        }
    });
    Ok(())
}

/// The instance's values, except where `--set` has its own.
fn setting_of(source: &Source, model: &Model, instance: Option<&str>) -> Usable<Setting> {
    let Some(name) = instance else { return Ok(Setting::of(&model.settings)) };
    let instance = model.instances.iter().find(|instance| instance.name == name);
    let instance =
        instance.ok_or_else(|| Problem::new(&source.name, format!("it has no instance `{name}`")))?;
    let mut setting = instance.setting.clone();
    setting.bindings.retain(|(name, _)| model.settings.iter().all(|(set, _)| set != name));
    setting.bindings.extend(model.settings.iter().cloned());
    Ok(setting)
}

/// Those that the term mentions, directly or through others, in their order.
fn declarations_behind<'t>(theory: &'t Theory, term: &Term) -> Vec<&'t Declaration> {
    let names = needed_names(theory, &Statement { parts: vec![term.clone()], ..Statement::default() });
    theory.declarations().iter().filter(|one| one.name().is_some_and(|name| names.contains(name))).collect()
}

/// A call of each draw behind the term, at each of its indices.
fn draws_behind(context: &Context, theory: &Theory, term: &Term) -> Result<Vec<Term>> {
    let mut calls = vec![];
    for declaration in declarations_behind(theory, term).into_iter().filter(|_| theory.uses(term).draws) {
        let Declaration::Draw { name, indices, .. } = declaration else { continue };
        let one = Term::op(Op::Tuple, Vec::from_iter(indices.iter().map(|index| Term::var(&index.name))));
        let all = indices.iter().rfold(Term::op(Op::Tuple, [one]), |inner, index| {
            Term::op(
                Op::Concat,
                [Term::fold(Fold::List, &index.name, index.domain.clone(), Term::truth(true), inner)],
            )
        });
        let call = |indices: &Value| {
            Term::call(name.clone(), indices.entries().iter().map(Value::to_term).collect())
        };
        calls.extend(context.evaluate(&all)?.entries().iter().map(call));
    }
    Ok(calls)
}

fn rows(theory: &Theory, term: &Term) -> Result<Vec<Row>> {
    let (context, spelling) = (Context::root(theory), Spelling::new(theory.declarations()));
    let draws = draws_behind(&context, theory, term)?;
    let (names, all) =
        (Vec::from_iter(draws.iter().map(|draw| spelling.term(draw))), Term::op(Op::Tuple, draws));
    let reported = |value: &Value| Reported::of_value(&spelling, value);
    let mut rows = vec![];
    let draw_all = |evaluator: &mut Evaluator| evaluator.eval(&all, &Env::default());
    context.evaluator().explore(
        &Weight::whole(MOST_OUTCOMES),
        &draw_all,
        &mut |evaluator, drawn, weight| {
            let (value, undefined) = match evaluator.eval(term, &Env::default()) {
                Ok(value) => (Some(value), None),
                Err(error) if matches!(error.fault(), Fault::Undefined(_)) => (None, Some(error.to_string())),
                Err(error) => return Err(error),
            };
            let outcome = drawn.entries().iter().map(|value| spelling.term(&value.to_term()));
            rows.push(Row {
                outcome: names.iter().cloned().zip(outcome).collect(),
                probability: reported(&weight.mass.clone().into()),
                value: value.as_ref().map(reported),
                undefined,
                leaves: value.iter().flat_map(leaves).map(|(path, leaf)| (path, reported(leaf))).collect(),
            });
            Ok(())
        },
    )?;
    Ok(rows)
}

/// The draws, then every decimal, then every exact value.
fn records(name: &str, rows: &[Row]) -> Vec<Vec<String>> {
    let mut seen = HashSet::new();
    let paths = rows.iter().flat_map(|row| &row.leaves).map(|(path, _)| path);
    let paths = Vec::from_iter(paths.filter(|path| seen.insert(*path)));
    let numbers =
        || ["probability".into()].into_iter().chain(paths.iter().map(|path| format!("{name}{path}")));
    let draws = rows.iter().take(1).flat_map(|row| &row.outcome).map(|(draw, _)| draw.clone());
    let mut records = vec![draws.chain(numbers()).chain(numbers().map(|column| column + " exact")).collect()];
    for row in rows {
        let by_path = HashMap::<_, _>::from_iter(row.leaves.iter().map(|(path, leaf)| (path, leaf)));
        let cells = || {
            [Some(&row.probability)].into_iter().chain(paths.iter().map(|path| by_path.get(path).copied()))
        };
        let missing = if row.undefined.is_some() { "undefined" } else { "" };
        let decimals = cells().map(|cell| cell.map(Reported::decimal).unwrap_or_default());
        let exact = cells().map(|cell| cell.map_or(missing.into(), |cell| cell.value.clone()));
        records
            .push(row.outcome.iter().map(|(_, value)| value.clone()).chain(decimals).chain(exact).collect());
    }
    records
}
