//! Errors in a user's input, as plain data, and how they look on a terminal.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};

use crate::kernel::verified::is_unprintable;

/// Edit distance takes quadratic time.
const LONGEST_MISSPELLING: usize = 100;

/// Byte offsets into the source text as given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    /// The line and column of its start, both from 1. A line ends with LF, CRLF or a lone CR.
    pub fn position(self, source: &str) -> (usize, usize) {
        let before = text_before(source, self.start);
        let lone_returns = before.split('\r').skip(1).filter(|rest| !rest.starts_with('\n')).count();
        let ends = lone_returns + before.bytes().filter(|byte| *byte == b'\n').count();
        (ends + 1, last_line(before).chars().count() + 1)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub message: String,
    pub span: Option<Span>,
    pub hint: Option<String>,
    /// The place of an error in a used file. `span` is then that of the `use`.
    pub within: Option<(Arc<UsedFile>, Span)>,
}

/// A file that `use` names.
#[derive(Debug, PartialEq, Eq)]
pub struct UsedFile {
    /// From the folder of the main file.
    pub path: PathBuf,
    pub text: String,
}

impl Diagnostic {
    /// An error that belongs to no place in the file.
    pub fn new(message: impl Into<String>) -> Diagnostic {
        Diagnostic { message: message.into(), span: None, hint: None, within: None }
    }

    pub fn at(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { span: Some(span), ..Diagnostic::new(message) }
    }

    pub fn hint(self, hint: impl Into<String>) -> Diagnostic {
        Diagnostic { hint: Some(hint.into()), ..self }
    }

    /// "Did you mean" with the nearest of the candidates, if one is near enough.
    pub fn suggest<'a>(self, word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Diagnostic {
        match nearest(word, candidates) {
            Some(candidate) => self.hint(format!("did you mean `{candidate}`?")),
            None => self,
        }
    }

    /// The path, text and span to show, for an error that came from the file `path`.
    pub fn place<'a>(&'a self, path: &str, source: &'a str) -> (String, &'a str, Option<Span>) {
        match &self.within {
            Some((file, span)) => {
                let path = Path::new(path).with_file_name("").join(&file.path);
                (path.display().to_string(), &file.text, Some(*span))
            }
            None => (path.into(), source, self.span),
        }
    }

    /// The message, `path:line:column`, the line with the place marked, and the hint.
    pub fn render(&self, path: &str, source: &str, color: bool) -> String {
        let title = Level::ERROR.primary_title(printable(&self.message));
        let (path, source, span) = self.place(path, source);
        let mut report = match span {
            None => title.element(Origin::path(printable(&path))),
            Some(span) => {
                let before = text_before(source, span.start);
                let rest = source[before.len()..].split(['\n', '\r']).next().unwrap_or("");
                let marked = text_before(rest, span.end.saturating_sub(span.start));
                let [lead, marked, rest] = [last_line(before), marked, rest].map(printable);
                let mark = AnnotationKind::Primary.span(lead.len()..lead.len() + marked.len());
                let snippet = Snippet::source(lead + &rest).line_start(span.position(source).0);
                title.element(snippet.path(printable(&path)).annotation(mark))
            }
        };
        if let Some(hint) = &self.hint {
            report = report.element(Level::HELP.message(printable(hint)));
        }
        if color { Renderer::styled() } else { Renderer::plain() }.render(&[report])
    }
}

/// The text with a space for each tab and U+FFFD for each other unprintable character.
pub fn printable(text: &str) -> String {
    text.replace('\t', " ").replace(is_unprintable, "\u{fffd}")
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let lowercase = word.to_lowercase();
    let length = word.chars().count();
    let allowed = if length < 2 { 0 } else { (length / 3).clamp(1, 3) };
    candidates
        .into_iter()
        .filter(|candidate| *candidate != word && candidate.chars().count().abs_diff(length) <= allowed)
        .filter(|_| length <= LONGEST_MISSPELLING)
        .map(|candidate| (strsim::osa_distance(&lowercase, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|&(distance, candidate)| (distance, strsim::osa_distance(word, candidate), candidate))
        .map(|(_, candidate)| candidate)
}

fn text_before(source: &str, offset: usize) -> &str {
    (0..=offset.min(source.len())).rev().find_map(|end| source.get(..end)).unwrap_or("")
}

fn last_line(text: &str) -> &str {
    text.trim_start_matches('\u{feff}').rsplit(['\n', '\r']).next().unwrap_or("")
}
