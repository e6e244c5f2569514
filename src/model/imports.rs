//! `use`: the items of other files, in place of the lines that name them.
//!
//! The spans of a used file lie beyond the end of the file that was asked for, so that a span alone
//! says which file it is in. No such span leaves the model: see [`Imports::place`].

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::{Files, Outcome};
use crate::diagnostic::{Diagnostic, Span, UsedFile};
use crate::kernel::statement::Kind;
use crate::syntax::parse_file;
use crate::syntax::tree::{Expr, Form, Item, Load, Word};

const MOST_FILES: usize = 100;
const MOST_BYTES: usize = 16 << 20;

#[derive(Clone, Debug, Default)]
pub struct Imports {
    /// In order of their spans.
    files: Vec<Import>,
}

#[derive(Clone, Debug)]
struct Import {
    file: Arc<UsedFile>,
    /// What is added to its own offsets.
    offset: usize,
    /// The `use` in the first file that leads to it.
    used_at: Span,
    /// It names no other file, so it means the same in any folder.
    is_self_contained: bool,
}

impl Imports {
    fn holding(&self, span: Span) -> Option<&Import> {
        self.files.iter().rfind(|import| import.offset <= span.start)
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|import| &*import.file.text)
    }

    pub fn hold(&self, span: Span) -> bool {
        self.holding(span).is_some()
    }

    /// An error in a used file gets the span of the `use`, with its own place beside it.
    pub fn place(&self, error: Diagnostic) -> Diagnostic {
        match error.span.and_then(|span| Some((span, self.holding(span)?))) {
            Some((span, import)) => import.blame(Diagnostic { span: Some(import.own(span)), ..error }),
            None => error,
        }
    }

    /// "line 3", or "line 3 of other.claim".
    pub fn line(&self, span: Span, source: &str) -> String {
        match self.holding(span) {
            Some(import) => {
                let line = import.own(span).position(&import.file.text).0;
                format!("line {line} of {}", import.file.path.display())
            }
            None if self.files.is_empty() => format!("line {}", span.position(source).0),
            None => format!("line {} of the main file", span.position(source).0),
        }
    }
}

impl Import {
    fn own(&self, span: Span) -> Span {
        Span { start: span.start - self.offset, end: span.end.saturating_sub(self.offset) }
    }

    fn blame(&self, error: Diagnostic) -> Diagnostic {
        let within = error.span.map(|span| (self.file.clone(), span));
        Diagnostic { span: Some(self.used_at), within, ..error }
    }
}

/// The items of a file and of all that it uses, each file once.
pub fn read(source: &str, files: Option<Files>) -> Outcome<(Vec<Item>, Imports)> {
    let mut reader = Reader { source, files, imports: Imports::default(), open: vec![], items: vec![] };
    match reader.add(parse_file(source)?) {
        Ok(()) => Ok((reader.items, reader.imports)),
        Err(error) => Err(reader.imports.place(error)),
    }
}

struct Reader<'a> {
    source: &'a str,
    files: Option<Files<'a>>,
    imports: Imports,
    /// The used files that are being read, outermost first.
    open: Vec<PathBuf>,
    items: Vec<Item>,
}

impl Reader<'_> {
    fn add(&mut self, items: Vec<Item>) -> Outcome<()> {
        for item in items {
            match item {
                Item::Use(path) => self.import(&path)?,
                other => self.items.push(other),
            }
        }
        Ok(())
    }

    fn import(&mut self, Word { text: written, span }: &Word) -> Outcome<()> {
        let (span, path) = (*span, Path::new(&**written));
        let files = self.files.ok_or_else(|| Diagnostic::at(span, "no other file can be used here"))?;
        let text = files(written).map_err(|error| {
            let hint = error.hint.unwrap_or("a path starts in the folder of the file that has it".into());
            Diagnostic::at(span, error.message).hint(hint)
        })?;
        // What is open after the file itself, which may be the main one, leads back to it.
        let own = self.open.iter().position(|open| tidied(open) == tidied(path));
        if let Some(start) = if text == self.source { Some(0) } else { own.map(|own| own + 1) } {
            let others = self.open[start..].iter();
            let circle = String::from_iter(others.map(|open| format!(" uses {}, which", open.display())));
            return Err(Diagnostic::at(span, format!("{written}{circle} uses {written}"))
                .hint("move what they share into a file of its own"));
        }
        let is_same = |other: &Import| {
            tidied(&other.file.path) == tidied(path) || other.is_self_contained && other.file.text == text
        };
        if self.imports.files.iter().any(is_same) {
            return Ok(());
        }
        let end =
            self.imports.files.last().map_or(self.source.len(), |last| last.offset + last.file.text.len());
        if self.imports.files.len() == MOST_FILES || end - self.source.len() + text.len() > MOST_BYTES {
            let limit = format!("{MOST_FILES} others, of {} MiB in all", MOST_BYTES >> 20);
            return Err(Diagnostic::at(span, format!("a file may use at most {limit}")));
        }
        let mut import = Import {
            file: Arc::new(UsedFile { path: path.into(), text }),
            offset: end + 2,
            used_at: self.imports.holding(span).map_or(span, |user| user.used_at),
            is_self_contained: true,
        };
        // Read alone first, since the hint of a syntax error may give a line number.
        parse_file(&import.file.text).map_err(|error| import.blame(error))?;
        let mut items = offered(parse_file(&format!("{}\n{}", " ".repeat(end + 1), import.file.text))?);
        for named in items.iter_mut().flat_map(paths) {
            named.text = path.with_file_name("").join(&*named.text).to_string_lossy().into();
            import.is_self_contained = false;
        }
        self.imports.files.push(import);
        self.open.push(path.into());
        self.add(items)?;
        self.open.pop();
        Ok(())
    }
}

/// The declarations, and the statements that could be cited.
fn offered(items: Vec<Item>) -> Vec<Item> {
    let (mut kept, mut uncitable) = (vec![], vec![]);
    for item in items {
        match item {
            Item::Goal(goal) if goal.kind == Kind::Refute || !goal.at.is_empty() => {
                uncitable.extend(goal.label.map(|label| label.text))
            }
            Item::Goal(mut goal) => {
                goal.by.retain(|label| !uncitable.contains(&label.text));
                kept.push(Item::Goal(goal));
            }
            _ if matches!(item, Item::Use(_)) || !item.names().is_empty() => kept.push(item),
            _ => {}
        }
    }
    kept
}

/// The files that an item names.
fn paths(item: &mut Item) -> Vec<&mut Word> {
    match item {
        Item::Use(path) | Item::Define { body: Expr { form: Form::Load(Load { path, .. }), .. }, .. } => {
            vec![path]
        }
        Item::Mdp(mdp) => mdp.loads.iter_mut().map(|load| &mut load.path).collect(),
        _ => vec![],
    }
}

/// Without `.`, or a `..` that undoes a folder.
fn tidied(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => drop(tidy.pop()),
            other => tidy.push(other),
        }
    }
    tidy
}
