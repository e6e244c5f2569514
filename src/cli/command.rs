//! The arguments of `probcert`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, Subcommand};

use super::report::{Form, Problem, Report, Usable};
use super::{audit, lean, prove, same_source, show, starter, sweep, table, verify, watch};
use crate::render;

const STATUSES: &str = "\
Exit status: 0 everything holds, 1 something is false, undefined or rejected,
2 an input cannot be used, 3 something is undecided.";

/// Exact proofs and counterexamples for claims about finite policies
#[derive(Parser)]
#[command(name = "probcert", version, max_term_width = 80, after_help = STATUSES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Settle every statement of a claim file, and write NAME.cert.json beside it
    #[command(after_help = STATUSES)]
    Prove {
        /// Claim files, folders of them, or - for standard input
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Write the certificate to this file, or into this folder
        #[arg(short, long, value_name = "PATH")]
        output: Option<PathBuf>,
        /// Replace a constant or pin a given; a certificate is then written only with -o
        #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
        set: Vec<(String, String)>,
        /// Write nothing, and fail if the stored certificate is missing or out of date
        #[arg(long)]
        check: bool,
        /// Prove again whenever a file is saved
        #[arg(long, conflicts_with = "json")]
        watch: bool,
        #[command(flatten)]
        form: FormOptions,
    },
    /// Check certificates, and print what they prove
    #[command(after_help = STATUSES)]
    Verify {
        /// Certificates, folders of them, or - for standard input
        #[arg(required = true, value_name = "CERT")]
        certificates: Vec<PathBuf>,
        /// Also check that the certificate is about exactly this claim file
        #[arg(long, value_name = "FILE")]
        source: Option<PathBuf>,
        /// With --source: a setting that the certificate was made with
        #[arg(long, value_name = "NAME=VALUE", value_parser = setting, requires = "source")]
        set: Vec<(String, String)>,
        #[command(flatten)]
        lean: lean::Options,
        #[command(flatten)]
        form: FormOptions,
    },
    /// Check a certificate, and print it in full, or as Markdown, LaTeX, HTML or Lean
    Show(show::Options),
    /// Check the formulas, proofs and dependencies of a library's Markdown entries
    #[command(after_help = STATUSES)]
    Audit(audit::Options),
    /// Pin edited entries in their companions again, if their formulas still hold
    Accept {
        /// Entries, or folders of them
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// The folder of their companions
        #[arg(long, required = true, value_name = "DIR")]
        claims: Vec<PathBuf>,
    },
    /// Print the start of a companion for a library entry
    Draft {
        entry: PathBuf,
        /// Write it to this file, or into this folder; it never replaces a file
        #[arg(short, long, value_name = "PATH")]
        output: Option<PathBuf>,
    },
    /// Settle a file's `find` and `compare` statements over ranges of one or two constants
    Sweep(sweep::Options),
    /// List each outcome with its probability and the exact value of a definition
    Table(table::Options),
    /// Write a commented claim file to start from
    New {
        /// The file is NAME.claim
        #[arg(default_value = "first")]
        name: PathBuf,
    },
    /// Print the JSON Schema of a certificate
    Schema,
    /// Print a script that completes probcert's commands in a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
struct FormOptions {
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
    /// Print only the verdict on each file
    #[arg(short, long, conflicts_with = "json")]
    quiet: bool,
}

impl FormOptions {
    fn form(&self) -> Form {
        match self {
            FormOptions { json: true, .. } => Form::Json,
            FormOptions { quiet: true, .. } => Form::Verdicts,
            _ => Form::Proofs,
        }
    }
}

pub(super) fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE, such as G=4")?;
    Ok((name.into(), value.into()))
}

pub fn main() -> ExitCode {
    match Arguments::parse().command {
        Command::Prove { files, output, set, check, watch, form } => {
            let is_last = !watch && matches!(&files[..], [file] if !file.is_dir());
            let options = prove::Options { output: output.as_deref(), settings: &set, check, is_last };
            let once = |report: &mut Report| prove::run(report, &files, &options);
            Report::run(
                form.form(),
                |report| if watch { watch::run(report, &files, once) } else { once(report) },
            )
        }
        Command::Verify { certificates, source: None, lean, form, .. } => {
            Report::run(form.form(), |report| verify::each(lean.ask(report), &certificates, &render::style))
        }
        Command::Verify { certificates, source: Some(file), set, lean, form } => {
            Report::run(form.form(), |report| {
                lean.ask(report).attempt(|report| match certificates.as_slice() {
                    [certificate] if !certificate.is_dir() => {
                        same_source::run(report, certificate, &file, &set)
                    }
                    _ => Err(Problem::new("--source", "it goes with one certificate")),
                });
            })
        }
        Command::Show(options) => alone(|report| show::run(report, &options)),
        Command::Audit(options) => alone(|report| audit::run(report, &options)),
        Command::Accept { paths, claims } => {
            Report::run(Form::Proofs, |report| audit::accept(report, &paths, &claims))
        }
        Command::Draft { entry, output } => alone(|report| audit::draft(report, &entry, output.as_deref())),
        Command::Sweep(options) => alone(|report| sweep::run(report, &options)),
        Command::Table(options) => alone(|report| table::run(report, &options)),
        Command::New { name } => alone(|report| starter::run(report, &name)),
        Command::Schema => Report::run(Form::Proofs, |report| report.print(crate::SCHEMA)),
        Command::Completions { shell } => Report::run(Form::Proofs, |report| {
            let mut script = vec![];
            clap_complete::generate(shell, &mut Arguments::command(), "probcert", &mut script);
            report.print(&String::from_utf8_lossy(&script));
        }),
    }
}

/// A command with one input, and output in a form of its own.
fn alone(command: impl FnOnce(&mut Report) -> Usable<()> + Send) -> ExitCode {
    Report::run(Form::Proofs, |report| report.attempt(command))
}
