//! The commands as a user runs them: statuses, messages, files and what the docs show.
#![cfg(feature = "prover")]

mod audit;
mod catalogue;
mod docs;
mod documents;
mod estimators;
mod files;
mod general;
mod imports;
mod large;
mod lean;
mod limits;
mod mdps;
mod printing;
mod source;
mod statuses;
mod tables;
mod tools;
mod watch;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

const COIN: &str = "let p = 1/3\ndraw X ~ bernoulli(p)\n";
const TRUE: &str = "let p = 1/3\ndraw X ~ bernoulli(p)\nclaim mean: E[X] = p\n";
const FALSE: &str = "let p = 1/3\ndraw X ~ bernoulli(p)\nclaim mean: E[X] = 1/2\n";
/// True by Fermat's last theorem, so it has no counterexample and no proof here.
const TOO_HARD: &str = "\
given x, y, z: int where x >= 1 and y >= 1 and z >= 1
claim fermat: x^5 + y^5 != z^5
";

fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The files of a folder of the project that end in this way, in order.
fn project_files(folder: &str, ending: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(project().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut files = Vec::from_iter(entries.filter(|path| path.to_str().unwrap().ends_with(ending)));
    files.sort();
    assert!(!files.is_empty(), "{folder} has no {ending} file");
    files
}

/// An empty folder in which commands run.
struct Desk(tempfile::TempDir);

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Desk {
    fn with(files: &[(&str, &str)]) -> Desk {
        let desk = Desk(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| desk.write(name, text));
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Replaces every occurrence of a text that the file must have.
    fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "no `{old}` in\n{text}");
        self.write(name, text.replace(old, new));
    }

    /// Runs a line of shell, with both binaries on its path.
    fn run(&self, line: &str) -> Run {
        let binaries = Path::new(env!("CARGO_BIN_EXE_probcert")).parent().unwrap();
        let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
        let mut shell = assert_cmd::Command::new("sh");
        let output = shell.args(["-c", line]).current_dir(self.0.path()).env("PATH", path).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { status: output.status.code().unwrap(), stdout, stderr }
    }
}

/// `probcert prove` on one text, as `a.claim`.
fn prove(text: &str, options: &str) -> Run {
    Desk::with(&[("a.claim", text)]).run(&format!("probcert prove a.claim {options}"))
}

/// Proves every statement of a text, and verifies the certificate against it.
#[track_caller]
fn holds(text: &str) {
    let desk = Desk::with(&[("a.claim", text)]);
    desk.run("probcert prove a.claim && probcert verify a.cert.json --source a.claim").exits(0);
}

/// Where lines are broken does not matter to a search for a phrase.
fn flowed(text: &str) -> String {
    Vec::from_iter(text.split_whitespace().filter(|word| *word != "#")).join(" ")
}

impl Run {
    #[track_caller]
    fn exits(&self, status: i32) -> &Run {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    fn says(&self, phrase: &str) -> &Run {
        assert!(flowed(&self.stdout).contains(phrase), "no `{phrase}` in\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    fn omits(&self, phrase: &str) -> &Run {
        assert!(!flowed(&self.stdout).contains(phrase), "`{phrase}` in\n{}", self.stdout);
        self
    }

    #[track_caller]
    fn complains(&self, phrase: &str) -> &Run {
        assert!(self.stderr.contains(phrase), "no `{phrase}` in\n{}{}", self.stderr, self.stdout);
        self
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{}{}", self.stdout, self.stderr))
    }

    /// The result for a written statement.
    #[track_caller]
    fn row(&self, label: &str) -> Value {
        let rows = self.json()["results"].as_array().unwrap().clone();
        let row = rows.into_iter().find(|row| row["label"] == label && row["derived"].is_null());
        row.unwrap_or_else(|| panic!("no {label} in\n{}", self.stdout))
    }
}
