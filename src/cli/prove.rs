//! `probcert prove`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::inputs::{self, CERTIFICATE, CLAIM, has_ending, is_standard, name_of};
use super::outputs::{self, identity};
use super::report::{Problem, Report, Status, Usable};
use super::source::{Settings, Source};
use crate::kernel::certificate::check_length;
use crate::kernel::limits::FILE_BYTES;
use crate::kernel::threads::in_parallel;
use crate::kernel::verified::Verified;
use crate::model::NOTHING_TO_PROVE;
use crate::render::{self, text::Style};

const LONG_NUMBER_BITS: u64 = 2_048;

pub struct Options<'a> {
    pub output: Option<&'a Path>,
    pub settings: &'a Settings,
    /// Compare with the stored certificate, and write nothing.
    pub check: bool,
    /// The process ends after one file, whose values need not be freed one by one.
    pub is_last: bool,
}

pub fn run(report: &mut Report, paths: &[PathBuf], options: &Options) {
    let mut files = inputs::files(report, paths, CLAIM);
    let mut sources = HashSet::new();
    files.retain(|file| sources.insert(identity(file)));
    // A folder may hold files of definitions for `use`.
    let has_only_definitions = |file: &PathBuf| {
        let model = Source::read(file).and_then(|source| source.model(&[]));
        model.is_err_and(|problem| problem.message == NOTHING_TO_PROVE)
    };
    let wanted = Vec::from_iter(
        files.iter().filter(|file| paths.contains(file) || !has_only_definitions(file)).cloned(),
    );
    if !wanted.is_empty() {
        files = wanted;
    }
    if let Some(output) = options.output.filter(|output| files.len() > 1 && !output.is_dir()) {
        let problem =
            Problem::new(&output.display().to_string(), "several certificates cannot go to one file");
        return report.unusable(*problem.hint("give `-o` a folder that exists, or prove one file at a time"));
    }
    let mut owners = HashMap::new();
    for file in &files {
        report.attempt(|report| {
            let target = target_of(file, options)?;
            if let Some(target) = &target {
                let refuse = |why: String| {
                    Problem::new(
                        &name_of(file),
                        format!("its certificate would overwrite {}, {why}", target.display()),
                    )
                    .hint("choose another place with `-o`")
                };
                let place = identity(target);
                if sources.contains(&place) || has_ending(&place, CLAIM) {
                    return Err(refuse("a claim file".into()));
                }
                if let Some(owner) = owners.insert(place, file) {
                    return Err(refuse(format!("the certificate of {}", name_of(owner))));
                }
            }
            prove(report, file, target.as_deref(), options)
        });
    }
}

/// Where the certificate goes, if anywhere.
fn target_of(file: &Path, options: &Options) -> Usable<Option<PathBuf>> {
    let mut beside =
        if has_ending(file, CLAIM) { file.with_extension("") } else { file.into() }.into_os_string();
    beside.push(CERTIFICATE);
    let beside = Some(PathBuf::from(beside)).filter(|_| !is_standard(file));
    match options.output {
        None => Ok(beside.filter(|_| options.settings.is_empty())),
        Some(output) if is_standard(output) => {
            Err(Problem::new("-o -", "standard output is for the verdicts")
                .hint("give `-o` a file or a folder"))
        }
        Some(output) if !output.is_dir() => Ok(Some(output.into())),
        Some(folder) => match beside.as_deref().and_then(Path::file_name) {
            Some(name) => Ok(Some(folder.join(name))),
            None => {
                Err(Problem::new(&name_of(file), "its certificate needs a name").hint("give `-o` a file"))
            }
        },
    }
}

fn prove(report: &mut Report, file: &Path, target: Option<&Path>, options: &Options) -> Usable<()> {
    if options.check && target.is_none() {
        return Err(Problem::new(&name_of(file), "`--check` has no certificate to compare with")
            .hint("name it with `-o`"));
    }
    let source = Source::read(file)?;
    let model = source.model(options.settings)?;
    let verified = source.prove(&model)?;
    spell_long_numbers(&verified);
    let note = match target {
        Some(target) if options.check => {
            compare(&verified, target).map_err(|problem| (Status::Fails, problem))
        }
        Some(target) => store(&verified, target).map_err(|problem| (Status::Unusable, problem)),
        None => Ok("No certificate was written; `-o PATH` writes one.".into()),
    };
    let place_of = |step: &_| source.place_of(&model, step);
    let style = Style { place_of: Some(&place_of), ..render::style(&verified) };
    report.settled(&source.name, &verified, &style, note.as_ref().map_or(&[], std::slice::from_ref));
    if let Err((status, problem)) = note {
        report.problem(status, *problem);
    }
    if options.is_last {
        std::mem::forget(verified);
    }
    Ok(())
}

/// A number keeps its digits once they are found, and for a long answer that is much of the work.
fn spell_long_numbers(verified: &Verified) {
    let mut numbers = vec![];
    for part in verified.steps().iter().flat_map(|step| &step.statement.parts) {
        part.for_each(&mut |term| {
            numbers.extend(term.as_number().filter(|number| number.bits() > LONG_NUMBER_BITS).cloned());
        });
    }
    in_parallel(numbers.len(), &|at| !numbers[at].to_string().is_empty());
}

fn certificate(verified: &Verified, target: &Path) -> Usable<String> {
    let json = verified.to_json().map_err(|error| Problem::new(&name_of(target), error))?;
    let unreadable = |error| Problem::new(&name_of(target), format!("`verify` would refuse it as {error}"));
    check_length(&json).map_err(unreadable).map(|()| json)
}

fn store(verified: &Verified, target: &Path) -> Usable<String> {
    outputs::write(target, &certificate(verified, target)?)?;
    Ok(format!("Wrote {}", target.display()))
}

/// Line by line, since version control may have changed the line ends.
fn compare(verified: &Verified, target: &Path) -> Usable<String> {
    let hint = "run `probcert prove` without `--check`";
    let stored =
        inputs::text(target, inputs::open(target).map_err(|problem| problem.hint(hint))?, FILE_BYTES)?;
    if !stored.lines().eq(certificate(verified, target)?.lines()) {
        return Err(Problem::new(&name_of(target), "this certificate is out of date").hint(hint));
    }
    Ok(format!("{} is up to date.", target.display()))
}
