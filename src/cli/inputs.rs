//! Finding and reading the files that a command is given.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::report::{Problem, Report, Usable};

pub const CERTIFICATE: &str = ".cert.json";
pub const CLAIM: &str = ".claim";

/// `-` stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn name_of(path: &Path) -> String {
    if is_standard(path) { "<stdin>".into() } else { path.display().to_string() }
}

pub fn has_ending(path: &Path, ending: &str) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(ending.as_bytes())
}

/// The paths, with each folder replaced by the files beneath it that have this ending.
pub fn files(report: &mut Report, paths: &[PathBuf], ending: &str) -> Vec<PathBuf> {
    let mut files = vec![];
    for path in paths {
        let before = files.len();
        if is_standard(path) || !path.is_dir() {
            files.push(path.clone());
        } else {
            report.attempt(|report| search(report, path, ending, &mut files));
        }
        if files.len() == before {
            report.unusable(*Problem::new(&name_of(path), format!("this folder has no {ending} file")));
        }
    }
    files
}

/// In order of name. It enters no hidden folder, and follows no link to a folder.
fn search(report: &mut Report, folder: &Path, ending: &str, found: &mut Vec<PathBuf>) -> Usable<()> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let mut entries = entries.map_err(|error| unreadable(folder, &error))?;
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    entries.sort_by_cached_key(fs::DirEntry::file_name);
    for entry in entries {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            report.attempt(|report| search(report, &entry.path(), ending, found));
        } else if has_ending(&entry.path(), ending) {
            found.push(entry.path());
        }
    }
    Ok(())
}

fn unreadable(path: &Path, error: &io::Error) -> Box<Problem> {
    Problem::new(&name_of(path), format!("cannot read it: {error}"))
}

pub fn open(path: &Path) -> Usable<Box<dyn Read>> {
    if is_standard(path) {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).map_err(|error| unreadable(path, &error))?))
}

/// All that `reader` gives, which must be UTF-8 and at most `limit` bytes.
pub fn text(path: &Path, reader: impl Read, limit: u64) -> Usable<String> {
    let mut bytes = vec![];
    reader.take(limit + 1).read_to_end(&mut bytes).map_err(|error| unreadable(path, &error))?;
    if bytes.len() as u64 > limit {
        return Err(Problem::new(
            &name_of(path),
            format!("it is larger than the limit of {} MiB", limit >> 20),
        ));
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let mut problem =
            Problem::new(&name_of(path), "this is not UTF-8 text").hint("save the file as UTF-8");
        problem.line = Some(1 + valid.iter().filter(|byte| **byte == b'\n').count());
        problem
    })
}
