//! What a run prints, and the status that it ends with.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::process::ExitCode;

use serde::Serialize;

use crate::kernel::certificate::Rejection;
use crate::kernel::limits::with_stack;
use crate::kernel::verified::{Step, Verdict, Verified};
use crate::render::lean::{self, Finding, Findings};
use crate::render::page::{Page, Tone, escaped};
use crate::render::results::Row;
use crate::render::text::{self, Style};

/// In rising order of precedence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    #[default]
    Holds,
    Undecided,
    Fails,
    Unusable,
}

impl Status {
    pub fn of(verified: &Verified) -> Status {
        let status = |step: &Step| match step.verdict() {
            _ if step.is_ok() => Status::Holds,
            Verdict::Undecided => Status::Undecided,
            _ => Status::Fails,
        };
        verified.steps().iter().map(status).max().unwrap_or_default()
    }

    fn code(self) -> ExitCode {
        ExitCode::from(match self {
            Status::Holds => 0,
            Status::Fails => 1,
            Status::Unusable => 2,
            Status::Undecided => 3,
        })
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Form {
    #[default]
    Proofs,
    Verdicts,
    Json,
}

/// Why a file cannot be used, or fails a check other than the kernel's.
#[derive(Debug, Default, Serialize)]
pub struct Problem {
    pub file: String,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// The same with its line of source, ready for standard error.
    #[serde(skip)]
    pub snippet: Option<String>,
}

pub type Usable<T> = Result<T, Box<Problem>>;

impl Problem {
    pub fn new(file: &str, message: impl ToString) -> Box<Problem> {
        Box::new(Problem { file: file.into(), message: message.to_string(), ..Problem::default() })
    }

    pub fn hint(mut self: Box<Self>, hint: impl Into<String>) -> Box<Problem> {
        self.hint = Some(hint.into());
        self
    }

    fn text(&self) -> String {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        let hint = self.hint.as_ref().map(|hint| format!("  = help: {}\n", escaped(hint)));
        let plain = || {
            let [file, message] = [&self.file, &self.message].map(|text| escaped(text));
            format!("error: {file}{line}: {message}\n{}", hint.unwrap_or_default())
        };
        self.snippet.as_ref().map_or_else(plain, |snippet| format!("{snippet}\n"))
    }
}

#[derive(Default, Serialize)]
pub struct Report {
    results: Vec<Row>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<Problem>,
    #[serde(skip)]
    form: Form,
    #[serde(skip)]
    status: Status,
    #[serde(skip)]
    has_printed: bool,
    /// Its problems are not shown.
    #[serde(skip)]
    is_silent: bool,
    /// Standard output has been closed.
    #[serde(skip)]
    is_unread: bool,
    /// Asked about each certificate that the kernel accepts.
    #[serde(skip)]
    pub lean: Option<Box<AskLean>>,
}

type AskLean = dyn FnMut(&Verified) -> Usable<Findings> + Send;

/// Colour is for a terminal whose user has not declined it.
pub fn is_colored(stream: &impl IsTerminal) -> bool {
    let is_declined = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    stream.is_terminal() && !is_declined && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

impl Report {
    /// Runs a command on the stack that the kernel needs.
    pub fn run(form: Form, command: impl FnOnce(&mut Report) + Send) -> ExitCode {
        let mut report = Report { form, ..Report::default() };
        if let Err(error) = with_stack(|| command(&mut report)) {
            report.unusable(*Problem::new("probcert", format!("cannot start a thread: {error}")));
        }
        if form == Form::Json {
            match serde_json::to_string_pretty(&report) {
                Ok(json) => report.print(&(json + "\n")),
                Err(error) => report.unusable(*Problem::new("standard output", error)),
            }
        }
        report.status.code()
    }

    #[cfg(feature = "prover")]
    pub fn silent() -> Report {
        Report { is_silent: true, ..Report::default() }
    }

    #[cfg(feature = "prover")]
    pub fn start_again(&mut self) {
        *self = Report { form: self.form, ..Report::default() };
    }

    #[cfg(feature = "prover")]
    pub fn is_unread(&self) -> bool {
        self.is_unread
    }

    pub fn raise(&mut self, status: Status) {
        self.status = self.status.max(status);
    }

    /// A reader that has gone is no error: the files are still written and the status still counts.
    pub fn print(&mut self, text: &str) {
        let mut stdout = io::stdout().lock();
        match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                self.unusable(*Problem::new("standard output", error));
            }
            written => self.is_unread |= written.is_err(),
        }
    }

    pub fn unusable(&mut self, problem: Problem) {
        self.problem(Status::Unusable, problem);
    }

    pub fn problem(&mut self, status: Status, problem: Problem) {
        if !self.is_silent {
            // There is nowhere left to say that this failed.
            io::stderr().write_all(problem.text().as_bytes()).ok();
        }
        self.errors.push(problem);
        self.raise(status);
    }

    /// Runs `work`, and carries on if its input cannot be used.
    pub fn attempt(&mut self, work: impl FnOnce(&mut Report) -> Usable<()>) {
        if let Err(problem) = work(self) {
            self.unusable(*problem);
        }
    }

    /// The statements of a file with their verdicts, then notes about the file.
    pub fn settled(&mut self, file: &str, verified: &Verified, style: &Style, notes: &[String]) {
        self.raise(Status::of(verified));
        let findings = self.ask_lean(verified);
        if self.form == Form::Json {
            return self.results.extend(Row::all(file, verified, findings.as_ref()));
        }
        let mut page = Page::new(is_colored(&io::stdout()));
        if self.form == Form::Proofs {
            text::proof(&mut page, verified, style);
        }
        let (word, summary) = text::verdict(verified);
        self.conclude(page, word, file, &summary, if self.form == Form::Proofs { notes } else { &[] });
        if let Some(findings) = findings {
            let mut page = Page::new(is_colored(&io::stdout()));
            lean::summarise(&mut page, verified, &findings);
            self.print(&page.into_text());
        }
    }

    fn ask_lean(&mut self, verified: &Verified) -> Option<Findings> {
        let findings = self.lean.as_mut()?(verified).map_err(|problem| self.unusable(*problem)).ok()?;
        for finding in findings.values() {
            self.raise(match finding {
                Finding::Checked => Status::Holds,
                Finding::NotChecked(_) => Status::Undecided,
                Finding::Contradicted => Status::Fails,
            });
        }
        Some(findings)
    }

    pub fn rejected(&mut self, file: &str, rejection: &Rejection) {
        self.raise(Status::Fails);
        if self.form == Form::Json {
            return self.results.push(Row::rejected(file, rejection));
        }
        let mut page = Page::new(is_colored(&io::stdout()));
        page.headed(0, ("REJECTED", Tone::Bad), &format!(" {}: it shows nothing", escaped(file)), 2);
        // The reason may quote the file.
        page.remark(2, &rejection.to_string());
        self.show(page);
    }

    fn conclude(&mut self, mut page: Page, word: (&str, Tone), file: &str, summary: &str, notes: &[String]) {
        page.headed(0, word, &format!(" {}: {summary}", escaped(file)), 2);
        notes.iter().for_each(|note| page.line(2, &escaped(note)));
        self.show(page);
    }

    fn show(&mut self, page: Page) {
        if std::mem::replace(&mut self.has_printed, true) && self.form == Form::Proofs {
            self.print("\n");
        }
        self.print(&page.into_text());
    }
}
