//! The text of a CSV or JSON file as named columns of cells.

use std::fmt::Formatter;

use indexmap::IndexSet;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use unicode_normalization::UnicodeNormalization;

use super::{Flaw, Read, word};
use crate::text::with_lf;

pub struct Sheet {
    pub header: Record,
    pub records: Vec<Record>,
    /// Semicolons separate the cells, as where a point may separate thousands.
    pub has_semicolons: bool,
}

pub struct Record {
    pub line: usize,
    cells: Vec<String>,
}

impl Record {
    /// Empty beyond the last one.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell.trim())
    }
}

fn is_named(cell: &str, names: &[&str]) -> bool {
    names.contains(&&*word(&cell.trim().to_lowercase()))
}

impl Sheet {
    pub fn read(text: &str, is_json: bool) -> Read<Sheet> {
        // Some systems save an accent apart from its letter.
        let text = with_lf(text.nfc().collect());
        let sheet = if is_json { json(&text) } else { csv(&text) }?;
        if sheet.records.is_empty() {
            return Err(Flaw::new(sheet.header.line, "the table has no rows"));
        }
        let is_stray = |record: &Record, at| sheet.header.cell(at).is_empty() && !record.cell(at).is_empty();
        let first = sheet.columns().next().unwrap_or(0);
        match sheet.records.iter().find(|record| (first..record.cells.len()).any(|at| is_stray(record, at))) {
            Some(record) => Err(Flaw::new(record.line, "this row has a cell in a column without a name")
                .hint("put quotes around a cell that holds the separator, as in \"(0, 1)\"")),
            None => Ok(sheet),
        }
    }

    /// Those that have a name.
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        (0..self.header.cells.len()).filter(|&column| !self.header.cell(column).is_empty())
    }

    /// The column that has one of these names, in any case.
    pub fn find(&self, names: &[&str]) -> Read<Option<usize>> {
        let mut found = self.columns().filter(|&column| is_named(self.header.cell(column), names));
        match (found.next(), found.next()) {
            (_, Some(_)) => Err(Flaw::new(self.header.line, format!("two columns stand for `{}`", names[0]))),
            (first, None) => Ok(first),
        }
    }

    pub fn require(&self, names: &[&str]) -> Read<usize> {
        let found = Vec::from_iter(self.columns().map(|column| self.header.cell(column))).join(", ");
        let missing = Flaw::new(self.header.line, format!("there is no column `{}`", names[0]));
        self.find(names)?.ok_or(missing.hint(format!("the columns are: {found}")))
    }
}

/// The header is the first row with a cell `state`, which also shows the separator.
fn csv(text: &str) -> Read<Sheet> {
    for separator in *b",;\t" {
        let mut builder = csv::ReaderBuilder::new();
        let reader =
            builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
        let records = reader.into_records().map(|record| {
            let record = record.map_err(|error| Flaw::new(1, error.to_string()))?;
            // The reader counts from where the last record ended, before any blank lines.
            let (line, start) =
                record.position().map_or((1, 0), |at| (at.line() as usize, at.byte() as usize));
            let blank = text.bytes().skip(start).take_while(|byte| *byte == b'\n').count();
            Ok(Record { line: line + blank, cells: record.iter().map(str::to_owned).collect() })
        });
        let is_header =
            |row: &Record| row.cells.len() > 1 && row.cells.iter().any(|cell| is_named(cell, &["state"]));
        let mut records = records.collect::<Read<Vec<_>>>()?.into_iter();
        if let Some(header) = records.find(is_header) {
            let records = records.filter(|record| record.cells.iter().any(|cell| !cell.trim().is_empty()));
            return Ok(Sheet { header, records: records.collect(), has_semicolons: separator == b';' });
        }
    }
    Err(Flaw::new(1, "no row names the columns")
        .hint("the header needs a column `state`, with commas, semicolons or tabs between the names"))
}

/// The members of an object as they are written: in order, repeats included, numbers untouched.
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(vec![]))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut Formatter) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

/// A list of objects, one for each row; or an object keyed by state, and within that by action.
fn json(text: &str) -> Read<Sheet> {
    let malformed = |error: serde_json::Error| Flaw::new(error.line(), format!("this is not JSON: {error}"));
    let whole: &RawValue = serde_json::from_str(text).map_err(malformed)?;
    let ends = Vec::from_iter(text.match_indices('\n').map(|(at, _)| text.as_ptr().addr() + at));
    let line = |value: &RawValue| 1 + ends.partition_point(|end| *end < value.get().as_ptr().addr());
    let cell =
        |value: &RawValue| serde_json::from_str(value.get()).unwrap_or_else(|_| value.get().to_owned());
    let members = |value| {
        let found = serde_json::from_str::<Members>(RawValue::get(value));
        found
            .map(|members| members.0)
            .map_err(|_| Flaw::new(line(value), "an object `{...}` must stand here"))
    };
    let (mut names, mut records) = (IndexSet::new(), vec![]);
    if let Ok(rows) = serde_json::from_str::<Vec<&RawValue>>(whole.get()) {
        for row in rows {
            let mut cells = vec![None; names.len()];
            for (name, value) in members(row)? {
                let (column, _) = names.insert_full(name.clone());
                cells.resize(names.len(), None);
                if cells[column].replace(cell(value)).is_some() {
                    return Err(Flaw::new(line(value), format!("the key `{name}` is repeated")));
                }
            }
            records.push(Record {
                line: line(row),
                cells: cells.into_iter().map(Option::unwrap_or_default).collect(),
            });
        }
    } else {
        let states = members(whole)?;
        let is_nested = states.first().is_some_and(|(_, entry)| entry.get().starts_with('{'));
        let columns: &[&str] = if is_nested { &["state", "action", "value"] } else { &["state", "value"] };
        names.extend(columns.iter().map(ToString::to_string));
        for (state, entry) in states {
            if !is_nested {
                records.push(Record { line: line(entry), cells: vec![state, cell(entry)] });
                continue;
            }
            for (action, value) in members(entry)? {
                records.push(Record { line: line(value), cells: vec![state.clone(), action, cell(value)] });
            }
        }
    }
    let header = Record { line: line(whole), cells: names.into_iter().collect() };
    Ok(Sheet { header, records, has_semicolons: false })
}
