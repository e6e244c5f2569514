//! `probcert new`.

use std::path::{Path, PathBuf};

use super::inputs::{CLAIM, has_ending, name_of};
use super::outputs;
use super::report::{Problem, Report, Usable};
use crate::render::page::escaped;

pub fn run(report: &mut Report, name: &Path) -> Usable<()> {
    let mut path = name.as_os_str().to_owned();
    path.push(if has_ending(name, CLAIM) { "" } else { CLAIM });
    let path = PathBuf::from(path);
    if path.exists() {
        return Err(Problem::new(&name_of(&path), "this file exists already").hint("choose another name"));
    }
    outputs::create(&path, include_str!("starter.claim"))?;
    report.print(&format!("Wrote {0}. Next: probcert prove {0}\n", escaped(&name_of(&path))));
    Ok(())
}
