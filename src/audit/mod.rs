//! Audits a library of Markdown entries. Every verdict on a formula is the kernel's.

pub mod baseline;
mod closed;
pub mod companion;
mod cues;
pub mod dependencies;
mod digest;
pub mod entry;
pub mod finding;
mod formula;
mod questions;
pub mod record;
pub mod report;
mod shape;

use std::collections::HashSet;

use baseline::Baseline;
pub use closed::Memory;
use companion::Companion;
use dependencies::{Extent, Library, Listing};
use entry::front_matter::Malformed;
use entry::{Entry, Place, Role};
use finding::{Code, Finding, Severity};
use record::{Cover, PassageRecord, Record, Status};

/// What the name of an entry's file starts with.
const KINDS: &[&str] = &["def", "alg", "thm", "lem", "prop", "cor", "ex", "cex", "fs", "rem", "op"];

/// One entry, before it is compared with the others.
pub struct Examined {
    pub listing: Listing,
    pub record: Record,
    pub findings: Vec<Finding>,
}

/// A file that may hold an entry.
pub struct File<'f> {
    pub name: &'f str,
    /// Its name without folder and ending.
    pub stem: &'f str,
    /// With LF at the ends of lines, or why it cannot be read.
    pub text: Result<&'f str, (Place, String)>,
    /// It was named, and not merely found in a folder.
    pub is_named: bool,
}

pub struct Audit {
    pub findings: Vec<Finding>,
    pub entries: Vec<Record>,
    /// The baseline that accepts exactly these findings.
    pub baseline: String,
}

impl<'f> File<'f> {
    /// An error of `None` means that it is some other page, such as a README.
    pub fn entry(&self) -> Result<Entry<'f>, Option<(Place, String)>> {
        let is_entry =
            self.is_named || self.stem.split_once('-').is_some_and(|(kind, _)| KINDS.contains(&kind));
        match Entry::read(self.text.clone()?) {
            Ok(entry) if is_entry || entry.front.id.is_some() => Ok(entry),
            Err(Malformed::Invalid(place, why)) => {
                Err(Some((place, format!("its front matter cannot be read: {why}"))))
            }
            _ => Err(is_entry.then(|| {
                (Place::START, "it does not start with front matter between two lines of `---`".into())
            })),
        }
    }

    pub fn listing(&self) -> Listing {
        let front = self.text.as_ref().ok().and_then(|text| entry::front_matter::read(text).ok());
        Listing::new(self.name, self.stem, front.as_ref().map(|(front, _)| front))
    }
}

/// `None` if the file is not meant as an entry. Run it on a stack of the kernel's size.
pub fn examine(file: &File, companions: &[Companion], memory: &Memory) -> Option<Examined> {
    let entry = file.entry();
    let front = entry.as_ref().ok().map(|entry| &entry.front);
    let listing = Listing::new(file.name, file.stem, front);
    let text = |field: Option<&Option<String>>| field.cloned().flatten().unwrap_or_default();
    let own = Vec::from_iter(companions.iter().filter(|one| listing.names().any(|name| one.entry == name)));
    let mut record = Record {
        id: listing.id.clone(),
        file: file.name.into(),
        title: text(front.map(|front| &front.title)),
        kind: text(front.map(|front| &front.kind)),
        status: Status::NotChecked,
        companion: own.first().map(|companion| companion.file.clone()),
        deps: vec![],
        rests_on_refuted: vec![],
        steps: vec![],
        passages: vec![],
    };
    let mut findings = match &entry {
        Ok(entry) => {
            let mut findings =
                [identity(entry, file, &listing), shape::check(entry), companion::rivals(&own)].concat();
            let passages = passages(entry, own.first().copied(), memory, &mut findings);
            (record.steps, record.passages) =
                passages.into_iter().partition(|passage| passage.role == Role::Step);
            record.passages.retain(|passage| !passage.checks.is_empty());
            findings
        }
        Err(fault) => fault.clone().map(|(place, why)| vec![Finding::new(Code::UNREADABLE, place, why)])?,
    };
    findings.extend(
        record.all_passages().flat_map(|one| one.checks.iter().filter_map(|check| check.finding(&one.label))),
    );
    for finding in &mut findings {
        finding.entry.clone_from(&record.id);
        if finding.file.is_empty() {
            finding.file.clone_from(&record.file);
        }
    }
    Some(Examined { listing, record, findings })
}

fn identity(entry: &Entry, file: &File, listing: &Listing) -> Vec<Finding> {
    let message = match &entry.front.id {
        None => "its front matter has no `id`".into(),
        Some(id) if id.value == file.stem || !file.name.ends_with(".md") => return vec![],
        Some(id) => format!("the id `{}` is not the name of its file", id.value),
    };
    vec![Finding::new(Code::BAD_ID, listing.id_place, message)]
}

fn passages(
    entry: &Entry,
    companion: Option<&Companion>,
    memory: &Memory,
    findings: &mut Vec<Finding>,
) -> Vec<PassageRecord> {
    let checker = closed::Checker::new(entry, memory);
    let mut checks = Vec::from_iter(entry.passages.iter().map(|passage| checker.passage(passage)));
    let covers = match companion {
        Some(companion) => companion.check(entry, &checker, &mut checks, findings),
        None => vec![Cover::NoCompanion; checks.len()],
    };
    let passages = entry.passages.iter().zip(checks).zip(covers);
    passages.map(|((passage, checks), cover)| PassageRecord::new(entry, passage, checks, cover)).collect()
}

/// Compares the entries with each other. `neighbours` are those beside them that are not audited.
/// If `accepts_all`, the findings are judged by the baseline that they make.
pub fn conclude(
    examined: Vec<Examined>,
    neighbours: Vec<Listing>,
    companions: &[Companion],
    extent: Extent,
    baseline: &Baseline,
    accepts_all: bool,
) -> Audit {
    let (mut listings, (mut entries, mut findings)): (Vec<_>, (Vec<_>, Vec<_>)) =
        examined.into_iter().map(|one| (one.listing, (one.record, one.findings))).unzip();
    listings.extend(neighbours);
    let library = Library::new(&listings, entries.len());
    let placed = |record: &Record, finding: Finding| Finding {
        entry: record.id.clone(),
        ..finding.in_file(&record.file)
    };
    for (position, finding) in library.check(extent) {
        findings[position].push(placed(&entries[position], finding));
    }

    let counts = Vec::from_iter(findings.iter().map(Vec::len));
    let mut findings = Vec::from_iter(findings.into_iter().flatten());
    let audited =
        HashSet::<&str>::from_iter(listings[..entries.len()].iter().map(|listing| listing.id.as_str()));
    let is_whole = listings.len() == entries.len() && extent == Extent::Whole;
    let is_audited = |id: &str| is_whole || audited.contains(id);
    let updated = baseline.updated(&findings, &is_audited);
    let renewed = accepts_all.then(|| Baseline::read("", &updated).unwrap_or_default());
    let idle = renewed.as_ref().unwrap_or(baseline).apply(&mut findings, &is_audited);

    let mut rest = findings.as_slice();
    for ((record, count), listing) in entries.iter_mut().zip(counts).zip(&listings) {
        let own = rest.split_off(..count).unwrap_or_default();
        record.judge(
            own.iter().any(|finding| finding.code.severity == Severity::Error),
            own.iter().any(Finding::refutes),
        );
        record.deps = listing.deps.iter().map(|(name, _)| library.id_of(name).into()).collect();
    }
    let refuted =
        Vec::from_iter((0..entries.len()).filter(|position| entries[*position].status == Status::Refuted));
    for (record, resting) in entries.iter_mut().zip(library.resting_on(&refuted)) {
        if let Some((ids, finding)) = resting {
            record.rests_on_refuted = ids;
            findings.push(placed(record, finding));
        }
    }
    let orphans = companions.iter().filter(|companion| !library.has(&companion.entry));
    findings
        .extend(idle.into_iter().chain(orphans.map(|companion| companion.orphaned(extent == Extent::Whole))));
    findings.sort_by(|a, b| (&a.file, a.place).cmp(&(&b.file, b.place)));
    Audit { findings, entries, baseline: updated }
}
