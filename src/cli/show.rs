//! `probcert show`: a certificate in full, or as a document.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::inputs::{CERTIFICATE, CLAIM, has_ending, is_standard, name_of};
use super::report::{Problem, Report, Status, Usable};
use super::{outputs, verify};
use crate::render::{self, Format};

#[derive(Args)]
pub struct Options {
    /// A certificate, or - for standard input
    #[arg(value_name = "CERT")]
    certificate: PathBuf,
    /// By default the one that the ending of --output names, or else text
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write to this file; its name is the id of a Markdown entry
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

fn format_of(output: &Path) -> Option<Format> {
    match output.extension()?.to_str()?.to_lowercase().as_str() {
        "md" => Some(Format::Markdown),
        "tex" => Some(Format::Latex),
        "htm" => Some(Format::Html),
        other => Format::from_str(other, true).ok(),
    }
}

pub fn run(report: &mut Report, Options { certificate, format, output }: &Options) -> Usable<()> {
    let output = output.as_deref().filter(|output| !is_standard(output));
    if let Some(input) = output.filter(|path| has_ending(path, CLAIM) || has_ending(path, CERTIFICATE)) {
        return Err(Problem::new(
            &name_of(input),
            "a document may not replace a claim file or a certificate",
        ));
    }
    let format = format.or(output.and_then(format_of)).unwrap_or(Format::Text);
    if format == Format::Text && output.is_none() {
        verify::each(report, std::slice::from_ref(certificate), &render::whole);
        return Ok(());
    }
    let verified = match verify::replay(certificate)? {
        Ok(verified) => verified,
        Err(rejection) => {
            let problem = Problem::new(&name_of(certificate), format!("it is rejected: {rejection}"));
            report.problem(Status::Fails, *problem);
            return Ok(());
        }
    };
    report.raise(Status::of(&verified));
    let stem = |path: &Path| Some(path.file_stem()?.to_string_lossy().trim_end_matches(".cert").to_string());
    let own = || stem(certificate).filter(|_| !is_standard(certificate));
    let id = output.and_then(stem).or(verified.frame().preamble().entry.clone()).or_else(own);
    let document = format.render(&verified, id.as_deref().unwrap_or("certificate"));
    match output {
        Some(output) => outputs::write(output, &document)?,
        None => report.print(&document),
    }
    Ok(())
}
