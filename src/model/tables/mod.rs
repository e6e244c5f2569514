//! `load "file"`: the rows of an MDP, a policy or a table of numbers, as literal terms.

mod cells;
mod sheet;

use std::collections::HashMap;
use std::hash::Hash;

use indexmap::IndexMap;

use super::{Elaborator, Outcome};
use crate::diagnostic::{Diagnostic, Span};
use crate::kernel::number::Rational;
use crate::kernel::term::{Op, Term, is_word};
use crate::syntax::tree::Load;
use crate::text::with_point;
use sheet::{Record, Sheet};

const STATE: &[&str] = &["state"];
const ACTION: &[&str] = &["action"];
const NEXT: &[&str] = &["next", "next_state", "nextstate", "state'", "successor"];
const MASS: &[&str] = &["probability", "prob", "p", "mass"];
const REWARD: &[&str] = &["reward", "r"];

/// What is wrong with a line of a table.
struct Flaw {
    line: usize,
    error: Diagnostic,
}

type Read<T> = Result<T, Flaw>;

impl Flaw {
    fn new(line: usize, message: impl Into<String>) -> Flaw {
        Flaw { line, error: Diagnostic::new(message) }
    }

    fn hint(self, hint: impl Into<String>) -> Flaw {
        Flaw { error: self.error.hint(hint), ..self }
    }
}

/// A number of the table, and what it belongs to.
struct Entry<T> {
    line: usize,
    number: Rational,
    of: T,
}

/// The entries of each key, in the order in which the keys first appear.
fn grouped<K: Eq + Hash, T>(entries: Vec<(K, T)>) -> IndexMap<K, Vec<T>> {
    let mut groups = IndexMap::<K, Vec<T>>::new();
    entries.into_iter().for_each(|(key, entry)| groups.entry(key).or_default().push(entry));
    groups
}

/// `far left` and `far-left` are the label `far_left`.
fn word(name: &str) -> String {
    name.replace([' ', '-'], "_")
}

fn text(term: &Term) -> String {
    term.readable(&|_| false)
}

/// As a decimal, if that is short and exact.
fn shown(number: &Rational) -> String {
    let decimal = |places: u8| {
        let scaled = number * &Rational::from(10).pow(places.into()).ok()?;
        scaled.is_integer().then(|| with_point(&scaled.to_string(), places.into()))
    };
    (1..=20).find_map(decimal).filter(|_| !number.is_integer()).unwrap_or_else(|| number.to_string())
}

/// Checks that the numbers are a law, or makes them one if that was asked for.
fn check_masses<T>(entries: &mut [Entry<T>], row: &str, load: &Load) -> Read<()> {
    if let Some(negative) = entries.iter().find(|entry| entry.number.is_negative()) {
        return Err(Flaw::new(negative.line, format!("a probability of {row} is negative")));
    }
    let total = entries.iter().fold(Rational::ZERO, |total, entry| &total + &entry.number);
    let flaw =
        || Flaw::new(entries[0].line, format!("the probabilities of {row} sum to {}, not 1", shown(&total)));
    match total.recip() {
        _ if total.is_one() => {}
        Some(scale) if load.is_normalized => {
            entries.iter_mut().for_each(|entry| entry.number = &entry.number * &scale)
        }
        Some(_) => {
            return Err(flaw().hint(format!(
                "write them exactly, as in `1/3`; or to divide each row by its sum, write `load \"{}\" normalized`",
                load.path.text
            )));
        }
        None => return Err(flaw()),
    }
    Ok(())
}

/// The table from what each entry belongs to, to its number.
fn table(entries: Vec<Entry<Term>>, row: &str) -> Read<Term> {
    let mut lines = HashMap::new();
    for Entry { line, of, .. } in &entries {
        if let Some(first) = lines.insert(of, line) {
            return Err(Flaw::new(*line, format!("`{}` is repeated in {row}", text(of)))
                .hint(format!("it is on line {first} too")));
        }
    }
    let children = entries.into_iter().flat_map(|entry| [entry.of, Term::number(entry.number)]);
    Ok(Term::op(Op::Table, Vec::from_iter(children)))
}

impl Elaborator<'_> {
    fn load(&mut self, load: &Load, read: impl FnOnce(&mut Self, &Sheet) -> Read<Term>) -> Outcome<Term> {
        let (path, span) = (&*load.path.text, load.path.span);
        let files = self.files.ok_or_else(|| Diagnostic::at(span, "no table can be loaded here"))?;
        let text = files(path).map_err(|error| Diagnostic { span: Some(span), ..error })?;
        let sheet = Sheet::read(&text, path.to_lowercase().ends_with(".json"));
        let term = sheet.and_then(|sheet| read(self, &sheet)).map_err(|Flaw { line, error }| Diagnostic {
            message: format!("{path}:{line}: {}", error.message),
            span: Some(span),
            ..error
        })?;
        self.located(term, span)
    }

    /// A number, a word or a tuple of those.
    fn key_in(&mut self, sheet: &Sheet, record: &Record, column: usize, span: Span) -> Read<Term> {
        let (cell, name) = (record.cell(column), sheet.header.cell(column));
        let mut item = |item: &str| match (item, cells::plain_number(item)) {
            (_, Some(number)) => Ok(Term::number(number)),
            ("true" | "false", _) => Ok(Term::truth(item == "true")),
            _ if item.starts_with(|c| c != '-') && is_word(&word(item)) => self
                .introduce_label(&word(item).into(), span)
                .map_err(|error| Flaw { line: record.line, error: error.hint("rename one of them") }),
            _ if cell.is_empty() => {
                Err(Flaw::new(record.line, format!("in the column `{name}`, the cell is empty")))
            }
            _ => Err(Flaw::new(record.line, format!("`{cell}` cannot be a state or an action"))
                .hint("write a word such as `far_left`, a number, or a tuple in quotes such as \"(0, 1)\"")),
        };
        match cell.strip_prefix(['(', '[']).and_then(|rest| rest.strip_suffix([')', ']'])) {
            Some(items) => {
                let items = items.split_terminator(',').map(|one| item(one.trim().trim_matches(['\'', '"'])));
                Ok(Term::op(Op::Tuple, items.collect::<Read<Vec<_>>>()?))
            }
            None => item(cell),
        }
    }

    /// One line for each branch, with the columns state, action, next, probability and reward.
    pub(super) fn loaded_rows(&mut self, load: &Load) -> Outcome<Term> {
        self.load(load, |this, sheet| {
            let keys = [sheet.require(STATE)?, sheet.require(ACTION)?, sheet.require(NEXT)?];
            let (mass, reward) = (sheet.require(MASS)?, sheet.require(REWARD)?);
            let mut branches = vec![];
            for record in &sheet.records {
                let [state, action, next] =
                    keys.map(|column| this.key_in(sheet, record, column, load.path.span));
                let row = (state?, action?);
                let of = (next?, Term::number(cells::number(sheet, record, reward)?));
                let number = cells::number(sheet, record, mass)?;
                branches.push((row, Entry { line: record.line, number, of }));
            }
            let rows = grouped(branches).into_iter().map(|((state, action), mut branches)| {
                check_masses(&mut branches, &format!("the row `{}, {}`", text(&state), text(&action)), load)?;
                let branch = |Entry { number, of: (next, reward), .. }| {
                    Term::op(Op::Tuple, [Term::number(number), next, reward])
                };
                let branches = Term::op(Op::Tuple, Vec::from_iter(branches.into_iter().map(branch)));
                Ok(Term::op(Op::Tuple, [state, action, branches]))
            });
            Ok(Term::op(Op::Tuple, rows.collect::<Read<Vec<_>>>()?))
        })
    }

    /// A number for each state; or one for each state and action, by lines or by columns.
    pub(super) fn loaded_table(&mut self, load: &Load, is_law: bool) -> Outcome<Term> {
        self.load(load, |this, sheet| {
            let (state, action) = (sheet.require(STATE)?, sheet.find(ACTION)?);
            let mut columns =
                Vec::from_iter(sheet.columns().filter(|&column| column != state && Some(column) != action));
            if columns.is_empty() || action.is_some() && columns.len() > 1 {
                columns = vec![sheet.require(if is_law { MASS } else { &["value"] })?];
            }
            let (is_flat, mut entries) = (action.is_none() && columns.len() == 1, vec![]);
            let mut key = |record, column| this.key_in(sheet, record, column, load.path.span);
            for record in &sheet.records {
                for &column in &columns {
                    let (row, of) = match action {
                        Some(action) => (Some(key(record, state)?), key(record, action)?),
                        None if is_flat => (None, key(record, state)?),
                        // The state does not have this action.
                        None if record.cell(column).is_empty() => continue,
                        None => (Some(key(record, state)?), key(&sheet.header, column)?),
                    };
                    let number = cells::number(sheet, record, column)?;
                    entries.push((row, Entry { line: record.line, number, of }));
                }
            }
            let mut children = vec![];
            for (state, mut entries) in grouped(entries) {
                let row =
                    state.as_ref().map_or("the table".into(), |state| format!("the state `{}`", text(state)));
                if is_law || load.is_normalized {
                    check_masses(&mut entries, &row, load)?;
                }
                children.extend(state.into_iter().chain([table(entries, &row)?]));
            }
            match children.len() {
                0 => Err(Flaw::new(sheet.header.line, "the table has no numbers")),
                1 => Ok(children.remove(0)),
                _ => Ok(Term::op(Op::Table, children)),
            }
        })
    }
}
