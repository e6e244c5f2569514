//! `probcert sweep`: the answers of a file at many values of one or two constants.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::OnceLock;

use clap::{Args, ValueEnum};

use super::command::setting;
use super::report::{Problem, Report, Status, Usable};
use super::source::{Source, progress_bar};
use super::{outputs, plot};
use crate::kernel::answer::Answer;
use crate::kernel::context::Context;
use crate::kernel::number::Rational;
use crate::kernel::statement::Kind;
use crate::kernel::term::Term;
use crate::kernel::theory::Theory;
use crate::kernel::threads::in_parallel;
use crate::kernel::verified::{Evidence, Step};
use crate::model::{Model, elaborate};
use crate::prover;
use crate::render::page::escaped;
use crate::render::spelling::Spelling;
use crate::render::values::{Reported, abridged, leaves};
use crate::render::verdict_word;

const MOST_POINTS: usize = 10_000;

#[derive(Args)]
pub struct Options {
    /// A claim file, or - for standard input
    file: PathBuf,
    /// Numbers and ranges, such as G=2..64, p=1/10,1/2 or p=0.1..0.9:0.1; once or twice
    #[arg(long, required = true, value_name = "NAME=VALUES", value_parser = setting)]
    over: Vec<(String, String)>,
    /// Only the statement with this label; may be repeated
    #[arg(long, value_name = "LABEL")]
    only: Vec<String>,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Replace a constant or pin a given
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    set: Vec<(String, String)>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Csv,
    Svg,
}

/// One number of one answer at one point.
pub struct Cell {
    pub point: Vec<Rational>,
    pub label: String,
    /// Its keys within a table, such as `[a]`.
    pub entry: String,
    verdict: &'static str,
    pub value: Reported,
}

pub fn run(report: &mut Report, options: &Options) -> Usable<()> {
    let source = Source::read(&options.file)?;
    let names = Vec::from_iter(options.over.iter().map(|(name, _)| name.trim().to_string()));
    let points = points(&options.over)?;
    let bar = progress_bar(points.len());
    let settle = |point: &[Rational]| {
        let swept = Vec::from_iter(names.iter().cloned().zip(point.iter().map(Rational::to_string)));
        let mut model = source.model(&[&swept[..], &options.set].concat())?;
        keep_questions(&source, &mut model, options)?;
        let verified = prover::prove(&model, &|_| ()).map_err(|mut error| {
            let values = Vec::from_iter(swept.iter().map(|(name, value)| format!("{name} = {value}")));
            error.message = format!("at {}: {}", values.join(", "), error.message);
            source.problem(error)
        })?;
        let spelling = Spelling::new(&model.declarations);
        let written = verified.steps().iter().filter(|step| !step.derived);
        let cells = Vec::from_iter(written.flat_map(|step| cells_of(&spelling, point, step)));
        bar.inc(1);
        Usable::Ok((Status::of(&verified), cells, model.title))
    };
    let (mut cells, mut title) = (vec![], None);
    let settled = Vec::from_iter(points.iter().map(|_| OnceLock::new()));
    in_parallel(points.len(), &|at| settled[at].get_or_init(|| settle(&points[at])).is_ok());
    for result in settled.into_iter().filter_map(OnceLock::into_inner) {
        let (status, own, own_title) = result?;
        report.raise(status);
        cells.extend(own);
        title = own_title;
    }
    drop(bar);
    report.print(&match options.format {
        Format::Text => text(&names, &cells),
        Format::Csv => outputs::csv(&records(&names, &cells))?,
        Format::Svg => plot::svg(title.as_deref().unwrap_or(&source.name), &names, &cells)?,
    });
    Ok(())
}

/// Every combination, with the last constant changing fastest.
fn points(over: &[(String, String)]) -> Usable<Vec<Vec<Rational>>> {
    if over.len() > 2 {
        return Err(Problem::new("--over", "a sweep is over one or two constants"));
    }
    over.iter().try_fold(vec![vec![]], |points, (name, text)| {
        let values = values(text, MOST_POINTS / points.len()).map_err(|why| {
            Problem::new(&format!("--over {name}={text}"), why).hint("write 2..64, 1/10,1/2 or 0.1..0.9:0.1")
        })?;
        let extended = |point: &Vec<Rational>| {
            Vec::from_iter(values.iter().map(|value| [&point[..], std::slice::from_ref(value)].concat()))
        };
        Ok(points.iter().flat_map(extended).collect())
    })
}

fn values(text: &str, most: usize) -> Result<Vec<Rational>, String> {
    let mut values = vec![];
    for item in text.split(',') {
        let (range, step) = item.split_once(':').unwrap_or((item, "1"));
        let (first, last) = range.split_once("..").unwrap_or((range, range));
        let (mut value, last, step) = (number(first)?, number(last)?, number(step)?);
        if value > last || !step.is_positive() {
            return Err(format!("`{item}` does not rise"));
        }
        if !item.contains(':') && !(&last - &value).is_integer() {
            return Err(format!("`{item}` needs a step"));
        }
        while value <= last {
            if values.len() == most {
                return Err(format!("a sweep has at most {MOST_POINTS} points"));
            }
            values.push(value.clone());
            value = &value + &step;
        }
    }
    Ok(values)
}

/// Read as a claim file reads it.
fn number(text: &str) -> Result<Rational, String> {
    let read = || {
        let model = elaborate(&format!("find: {}", escaped(text)), &[]).ok()?;
        let theory = Theory::new(model.declarations).ok()?;
        Context::root(&theory)
            .evaluate(model.goals.first()?.statement.parts.first()?)
            .ok()?
            .as_rational()
            .cloned()
    };
    read().ok_or_else(|| format!("`{text}` is not a rational number"))
}

/// Leaves the questions that the sweep changes. One whose `at` fixes a swept constant would ignore it.
fn keep_questions(source: &Source, model: &mut Model, options: &Options) -> Usable<()> {
    let swept = Vec::from_iter(model.settings.iter().take(options.over.len()).map(|(name, _)| name.clone()));
    model.instances.clear();
    model.imported.clear();
    model.goals.retain(|goal| {
        matches!(goal.kind, Kind::Find | Kind::Compare)
            && goal.at.iter().all(|(name, _)| !swept.contains(name))
            && (options.only.is_empty() || options.only.contains(&goal.label))
    });
    model.goals.iter_mut().for_each(|goal| goal.by.clear());
    let missing = options.only.iter().find(|label| model.goals.iter().all(|goal| goal.label != **label));
    if missing.is_none() && !model.goals.is_empty() {
        return Ok(());
    }
    let named = missing.map(|label| format!(" named `{label}`")).unwrap_or_default();
    Err(Problem::new(&source.name, format!("it has no `find` or `compare`{named} to sweep"))
        .hint("a statement is left out if it is in an instance, or if its `at` fixes a swept constant"))
}

fn cells_of(spelling: &Spelling, point: &[Rational], step: &Step) -> Vec<Cell> {
    let verdict = verdict_word(step.verdict());
    let cell =
        |entry, value| Cell { point: point.to_vec(), label: step.label.clone(), entry, verdict, value };
    let words = |text: &str| vec![cell(String::new(), Reported { value: text.into(), approx: None })];
    let closed_form = |theory: &Theory, term: &Term| {
        let whole = Reported::of_closed_form(spelling, theory, term);
        match Context::root(theory).evaluate(term).ok().filter(|value| !value.entries().is_empty()) {
            Some(table) if whole.approx.is_some() => leaves(&table)
                .into_iter()
                .map(|(path, leaf)| cell(path, Reported::of_value(spelling, leaf)))
                .collect(),
            _ => vec![cell(String::new(), whole)],
        }
    };
    match (&step.evidence, step.answer()) {
        (
            Evidence::Proof(theorem, _),
            Some(Answer::Value { value, .. } | Answer::Multiple { factor: value, .. }),
        ) => closed_form(theorem.theory(), &value),
        (_, Some(_)) => words("other direction"),
        _ => words(""),
    }
}

fn records(names: &[String], cells: &[Cell]) -> Vec<Vec<String>> {
    let header =
        names.iter().cloned().chain(["label", "entry", "verdict", "approx", "value"].map(String::from));
    let record = |cell: &Cell| {
        let Cell { label, entry, verdict, value, .. } = cell;
        let own = [label.clone(), entry.clone(), verdict.to_string(), value.decimal(), value.value.clone()];
        cell.point.iter().map(Rational::to_string).chain(own).collect()
    };
    [header.collect()].into_iter().chain(cells.iter().map(record)).collect()
}

/// The cells that have the same name, in order of first appearance.
pub fn grouped(cells: &[Cell], name: impl Fn(&Cell) -> String) -> Vec<(String, Vec<&Cell>)> {
    let (mut groups, mut positions) = (vec![], HashMap::new());
    for cell in cells {
        let position = *positions.entry(name(cell)).or_insert_with_key(|name| {
            groups.push((name.clone(), vec![]));
            groups.len() - 1
        });
        groups[position].1.push(cell);
    }
    groups
}

/// A table for each entry of each answer.
fn text(names: &[String], cells: &[Cell]) -> String {
    let table = |(name, cells): (String, Vec<&Cell>)| {
        let row = |cell: &&Cell| {
            let exact = if cell.value.value.is_empty() {
                cell.verdict.to_uppercase()
            } else {
                abridged(&cell.value.value)
            };
            Vec::from_iter(cell.point.iter().map(Rational::to_string).chain([cell.value.decimal(), exact]))
        };
        let rows = Vec::from_iter(
            [[names, &[name, "exactly".into()]].concat()].into_iter().chain(cells.iter().map(row)),
        );
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let widths = Vec::from_iter((0..=names.len()).map(width).chain([0]));
        let line = |row: &Vec<String>| {
            Vec::from_iter(row.iter().zip(&widths).map(|(text, width)| format!("{text:width$}"))).join("  ")
                + "\n"
        };
        String::from_iter(rows.iter().map(line))
    };
    Vec::from_iter(grouped(cells, |cell| cell.label.clone() + &cell.entry).into_iter().map(table)).join("\n")
}
