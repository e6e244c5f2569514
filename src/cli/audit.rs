//! `probcert audit`, and `accept` and `draft`, which keep its companions.

use std::collections::{BTreeSet, HashSet};
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use rayon::prelude::*;

use super::inputs::{self, CLAIM, has_ending, is_standard, name_of};
use super::outputs::{self, identity};
use super::report::{Problem, Report, Status, Usable};
use super::source::{self, Source};
use crate::audit::baseline::Baseline;
use crate::audit::companion::{Companion, draft, pins};
use crate::audit::dependencies::{Extent, Listing};
use crate::audit::entry::Place;
use crate::audit::finding::{Code, Finding, Severity};
use crate::audit::{self, Examined, File, Memory, report as forms};
use crate::diagnostic::printable;
use crate::kernel::limits::STACK_BYTES;
use crate::text::with_lf;

const ENTRY: &str = ".md";
/// Few, so that no core waits long for the last job.
const ENTRIES_PER_JOB: usize = 16;

#[derive(Args)]
pub struct Options {
    /// Entries, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A folder of claim files; each one with an `entry` is that entry's companion
    #[arg(long, value_name = "DIR")]
    claims: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Write the report to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// In the text, list the notes and the status of every step too
    #[arg(long)]
    all: bool,
    /// Accept the findings that this file lists
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write the present findings to the baseline
    #[arg(long, requires = "baseline")]
    update_baseline: bool,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// Whether the entries and their neighbours are all of the library
    #[arg(long, value_enum, default_value_t, value_name = "EXTENT")]
    library: Extent,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Html,
}

/// Runs `work` on a file that may hold an entry.
fn with_file<T>(path: &Path, is_named: bool, work: impl FnOnce(&File) -> T) -> T {
    let text = lines(path);
    let fault =
        |problem: &Problem| (Place { line: problem.line.unwrap_or(1), column: 1 }, problem.message.clone());
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    work(&File {
        name: &name_of(path),
        stem: &stem,
        text: text.as_deref().map_err(|problem| fault(problem)),
        is_named,
    })
}

/// The text, with LF at the end of each line.
fn lines(path: &Path) -> Usable<String> {
    source::decoded(path).map(with_lf)
}

/// A fault of probcert's own on one entry spares the others.
fn examine_apart(file: &File, companions: &[Companion], memory: &Memory) -> Option<Examined> {
    panic::catch_unwind(AssertUnwindSafe(|| audit::examine(file, companions, memory))).unwrap_or_else(|_| {
        let text = Err((Place::START, "probcert failed on this entry; please report that".into()));
        audit::examine(&File { text, ..*file }, &[], memory)
    })
}

/// Each file once, however it is named.
fn files(report: &mut Report, paths: &[PathBuf], ending: &str) -> Vec<PathBuf> {
    let mut usable = paths.to_vec();
    usable.retain(|path| {
        is_standard(path) || inputs::open(path).map_err(|problem| report.unusable(*problem)).is_ok()
    });
    let (mut files, mut seen) = (inputs::files(report, &usable, ending), HashSet::new());
    files.retain(|file| paths.len() == 1 || seen.insert(identity(file)));
    files
}

fn companion(path: &Path, text: String) -> Option<Companion> {
    let folder = source::folder_of(path);
    Companion::read(&name_of(path), text, Box::new(move |name| source::named_file(&folder, name)))
}

fn companions(report: &mut Report, folders: &[PathBuf]) -> Vec<(PathBuf, Companion)> {
    let paths = files(report, folders, CLAIM);
    let read = |path: PathBuf| {
        let text = source::decoded(&path).map_err(|problem| report.unusable(*problem)).ok()?;
        companion(&path, text).map(|companion| (path, companion))
    };
    paths.into_iter().filter_map(read).collect()
}

/// The other entries in the folders of those that were named one by one.
fn neighbours(paths: &[PathBuf], audited: &[PathBuf]) -> Vec<Listing> {
    let named = paths.iter().filter(|path| path.is_file());
    let folders = BTreeSet::from_iter(named.filter_map(|path| Some(identity(path).parent()?.to_owned())));
    if folders.is_empty() {
        return vec![];
    }
    let audited = HashSet::<_>::from_iter(audited.iter().map(|path| identity(path)));
    let beside = folders
        .iter()
        .flat_map(|folder| folder.read_dir().into_iter().flatten().flatten())
        .map(|one| one.path());
    let mut beside = Vec::from_iter(
        beside.filter(|path| has_ending(path, ENTRY) && path.is_file() && !audited.contains(path)),
    );
    beside.sort();
    beside.par_iter().map(|path| with_file(path, false, |file| file.listing())).collect()
}

fn baseline(options: &Options) -> Usable<Baseline> {
    let Some(path) = options.baseline.as_ref().filter(|path| !options.update_baseline || path.exists())
    else {
        return Ok(Baseline::default());
    };
    let text = lines(path)?;
    Baseline::read(&name_of(path), &text).map_err(|error| Source::of(path, text).problem(error))
}

fn status(finding: &Finding, is_strict: bool) -> Status {
    match finding.severity {
        Severity::Note => Status::Holds,
        _ if finding.code == Code::BAD_COMPANION => Status::Unusable,
        Severity::Warning if !is_strict && finding.code == Code::UNDECIDED => Status::Undecided,
        Severity::Warning if !is_strict => Status::Holds,
        _ => Status::Fails,
    }
}

pub fn run(report: &mut Report, options: &Options) -> Usable<()> {
    let baseline = baseline(options)?;
    let companions =
        Vec::from_iter(companions(report, &options.claims).into_iter().map(|(_, companion)| companion));
    let files = files(report, &options.paths, ENTRY);
    if let Some(output) =
        options.output.iter().find(|output| has_ending(output, ENTRY) || has_ending(output, CLAIM))
    {
        return Err(Problem::new(&name_of(output), "a report is not written over an entry or a claim file"));
    }
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
    let pool = pool.map_err(|error| Problem::new("probcert", format!("cannot start a thread: {error}")))?;
    let (memory, bar, named) =
        (Memory::default(), source::progress_bar(files.len()), HashSet::<_>::from_iter(&options.paths));
    let examine = |path: &PathBuf| {
        bar.inc(1);
        with_file(path, named.contains(path), |file| examine_apart(file, &companions, &memory))
    };
    let (examined, neighbours): (Vec<_>, _) = pool.install(|| {
        (
            files.par_iter().with_max_len(ENTRIES_PER_JOB).filter_map(examine).collect(),
            neighbours(&options.paths, &files),
        )
    });
    drop(bar);
    if examined.is_empty() && !files.is_empty() {
        return Err(Problem::new(&name_of(&options.paths[0]), "no entry is here")
            .hint("an entry is a Markdown file whose front matter has an `id`"));
    }
    let audit = audit::conclude(
        examined,
        neighbours,
        &companions,
        options.library,
        &baseline,
        options.update_baseline,
    );
    if let Some(path) = options.baseline.as_ref().filter(|_| options.update_baseline) {
        outputs::write(path, &audit.baseline)?;
    }
    audit.findings.iter().for_each(|finding| report.raise(status(finding, options.strict)));
    let text = match options.format {
        Format::Text => forms::text::report(&audit, options.all),
        Format::Html => forms::html::page(&audit).map_err(|error| Problem::new("standard output", error))?,
        Format::Json => forms::json(&audit).map_err(|error| Problem::new("standard output", error))?,
    };
    match options.output.as_ref().filter(|output| !is_standard(output)) {
        Some(output) => outputs::write(output, &text),
        None if files.is_empty() => Ok(()),
        None => {
            report.print(&text);
            Ok(())
        }
    }
}

pub fn accept(report: &mut Report, paths: &[PathBuf], claims: &[PathBuf]) {
    let (companions, mut is_idle) = (companions(report, claims), true);
    for path in files(report, paths, ENTRY) {
        with_file(&path, paths.contains(&path), |file| {
            let listing = file.listing();
            for (claim, companion) in
                companions.iter().filter(|(_, one)| listing.names().any(|name| one.entry == name))
            {
                is_idle = false;
                report.attempt(|report| accept_one(report, file, claim, companion));
            }
        });
    }
    if is_idle {
        report.unusable(
            *Problem::new("--claims", "no companion here names one of these entries")
                .hint("`probcert draft` starts one"),
        );
    }
}

fn unreadable(file: &File, fault: Option<(Place, String)>) -> Box<Problem> {
    let (place, why) = fault.unwrap_or((Place::START, "it is not an entry".into()));
    Box::new(Problem { line: Some(place.line), ..*Problem::new(file.name, why) })
}

/// Pins the entry as it is now, if its formulas still hold.
fn accept_one(report: &mut Report, file: &File, claim: &Path, old: &Companion) -> Usable<()> {
    let entry = file.entry().map_err(|fault| unreadable(file, fault))?;
    let (text, changed) = pins::renewed(old, &entry);
    let renewed = Vec::from_iter(companion(claim, text.clone()));
    let findings = audit::examine(file, &renewed, &Memory::default())
        .map(|examined| examined.findings)
        .unwrap_or_default();
    let say = |report: &mut Report, finding: &Finding| report.print(&forms::text::line(finding));
    let obstacles =
        Vec::from_iter(findings.iter().filter(|finding| pins::forbids_accepting(finding, &changed)));
    let outcome = if !obstacles.is_empty() {
        for finding in obstacles {
            say(report, finding);
            report.raise(status(finding, true));
        }
        "not changed; correct the entry or the companion first".into()
    } else if changed.is_empty() {
        "up to date".into()
    } else {
        outputs::write(claim, &text)?;
        let unchecked = findings
            .iter()
            .filter(|finding| finding.code == Code::UNBOUND && changed.contains(&finding.passage));
        unchecked.for_each(|finding| say(report, finding));
        format!("pinned {}", changed.join(", "))
    };
    report.print(&(printable(&format!("{}: {outcome}", old.file)) + "\n"));
    Ok(())
}

pub fn draft(report: &mut Report, path: &Path, output: Option<&Path>) -> Usable<()> {
    let text = with_file(path, true, |file| {
        file.entry()
            .map(|entry| draft::of(&entry, &file.listing().id))
            .map_err(|fault| unreadable(file, fault))
    })?;
    match output.filter(|output| !is_standard(output)) {
        Some(output) => {
            let name = Path::new(path.file_name().unwrap_or_default()).with_extension(&CLAIM[1..]);
            let target = if output.is_dir() { output.join(name) } else { output.into() };
            outputs::create(&target, &text)?;
            report.print(&format!("Wrote {}\n", printable(&name_of(&target))));
        }
        None => report.print(&text),
    }
    Ok(())
}
