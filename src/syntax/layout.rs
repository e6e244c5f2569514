//! Lines, indentation, comments and brackets.
//!
//! The grammar reads a copy of the source of the same length in bytes, so that its offsets are the
//! source's. In the copy, comments and all white space are spaces, except that `\n` ends each
//! statement or row and `\r` separates the transitions beneath one `for` of an `mdp`.

use super::Parsed;
use crate::diagnostic::{Diagnostic, Span};

/// The statements whose braces hold rows.
pub const BLOCKS: [&str; 3] = ["mdp", "instance", "cover"];
const MAX_BRACKETS: usize = 100;
const TAB_WIDTH: usize = 8;

pub fn join_lines(source: &str) -> Parsed<String> {
    let mut layout = Layout { source, text: String::with_capacity(source.len()), ..Layout::default() };
    let mut column = 0;
    while let Some(c) = source[layout.text.len()..].chars().next() {
        let at = layout.text.len();
        let mut length = c.len_utf8();
        match c {
            '\n' | '\r' => {
                layout.line_break.get_or_insert(at);
                column = 0;
            }
            '#' => length = source[at..].find(['\n', '\r']).unwrap_or(source.len() - at),
            '\t' => column += TAB_WIDTH - column % TAB_WIDTH,
            '\u{feff}' | '\u{200b}' => {}
            _ if c.is_whitespace() => column += 1,
            _ => {
                layout.token(c, column)?;
                column += 1;
                continue;
            }
        }
        layout.text.extend(std::iter::repeat_n(' ', length));
    }
    match layout.open.pop() {
        Some(opening) => Err(layout.unclosed(opening)),
        None => Ok(layout.text),
    }
}

#[derive(Default)]
struct Layout<'a> {
    source: &'a str,
    text: String,
    /// The offsets of the brackets that are open.
    open: Vec<usize>,
    /// The first line end since the last token.
    line_break: Option<usize>,
    /// The offset and column at which the current statement starts.
    statement: Option<(usize, usize)>,
    /// Whether the outermost open bracket starts the rows of an `mdp` or `instance`.
    in_block: bool,
    row: Option<Row>,
}

#[derive(Default)]
struct Row {
    column: usize,
    has_arrow: bool,
    /// The last line end since the row's last `->` at which another transition could start.
    continued_at: Option<usize>,
}

impl Layout<'_> {
    fn token(&mut self, c: char, column: usize) -> Parsed<()> {
        let at = self.text.len();
        let line_break = self.line_break.take();
        if self.open.is_empty() {
            self.in_statement(line_break, column);
        } else if self.in_block && self.open.len() == 1 && c != '}' {
            self.in_row(line_break, column);
        }
        match c {
            '(' | '[' | '{' => self.opening(c)?,
            ')' | ']' | '}' => self.closing(c)?,
            '"' | '“' | '$' => return self.quotation(c),
            _ => {}
        }
        self.text.push_str(&self.source[at..at + c.len_utf8()]);
        Ok(())
    }

    fn in_statement(&mut self, line_break: Option<usize>, column: usize) {
        match (self.statement, line_break) {
            (None, _) => {}
            (Some((_, indent)), Some(end)) if column <= indent => self.mark(end, "\n"),
            _ => return,
        }
        self.statement = Some((self.text.len(), column));
    }

    fn in_row(&mut self, line_break: Option<usize>, column: usize) {
        let Some(mut row) = self.row.take() else {
            self.row = Some(Row { column, ..Row::default() });
            return;
        };
        let rest = &self.source[self.text.len()..];
        let is_arrow = rest.starts_with("->") || rest.starts_with('→');
        match line_break {
            Some(end) if column <= row.column => {
                self.mark(end, "\n");
                row = Row { column, ..Row::default() };
            }
            Some(end) if !is_arrow => row.continued_at = Some(end),
            _ => {}
        }
        if is_arrow {
            if let Some(end) = row.continued_at.take().filter(|_| row.has_arrow) {
                self.mark(end, "\r");
            }
            row.has_arrow = true;
        }
        self.row = Some(row);
    }

    fn mark(&mut self, at: usize, separator: &str) {
        self.text.replace_range(at..at + 1, separator);
    }

    fn opening(&mut self, c: char) -> Parsed<()> {
        let at = self.text.len();
        if self.open.is_empty() {
            let statement = &self.text[self.statement.map_or(at, |(start, _)| start)..];
            self.in_block =
                c == '{' && statement.split_once(' ').is_some_and(|(word, _)| BLOCKS.contains(&word));
            self.row = None;
        }
        if self.open.len() == MAX_BRACKETS {
            let message = format!("brackets nest more than {MAX_BRACKETS} deep here");
            return Err(Diagnostic::at(byte(at), message).hint("give some of the parts names with `let`"));
        }
        self.open.push(at);
        Ok(())
    }

    fn closing(&mut self, c: char) -> Parsed<()> {
        let here = byte(self.text.len());
        let Some(opening) = self.open.pop() else {
            return Err(Diagnostic::at(here, format!("this `{c}` closes nothing"))
                .hint("remove it, or add the bracket that opens it"));
        };
        if self.brackets(opening).1 == c {
            return Ok(());
        }
        let (line, column) = here.position(self.source);
        let expected = self.brackets(opening).1;
        Err(self.unclosed(opening).hint(format!(
            "it needs a `{expected}`, but the next closing bracket is the `{c}` at line {line}, column {column}"
        )))
    }

    fn brackets(&self, opening: usize) -> (char, char) {
        match self.source.as_bytes()[opening] {
            b'(' => ('(', ')'),
            b'[' => ('[', ']'),
            _ => ('{', '}'),
        }
    }

    fn unclosed(&self, opening: usize) -> Diagnostic {
        let (open, close) = self.brackets(opening);
        Diagnostic::at(byte(opening), format!("this `{open}` is never closed"))
            .hint(format!("add the missing `{close}`"))
    }

    /// Copies a quoted text whole: `#` and brackets mean nothing in it.
    fn quotation(&mut self, open: char) -> Parsed<()> {
        let start = self.text.len();
        let inside = start + open.len_utf8();
        let close = if open == '“' { '”' } else { open };
        let end = self.source[inside..].find([close, '\n', '\r']).map(|length| inside + length);
        let Some(end) = end.filter(|&end| self.source[end..].starts_with(close)) else {
            return Err(Diagnostic::at(Span { start, end: inside }, "this quotation mark is never closed")
                .hint(format!("add `{close}` before the end of the line")));
        };
        self.text.push_str(&self.source[start..end + close.len_utf8()]);
        Ok(())
    }
}

fn byte(at: usize) -> Span {
    Span { start: at, end: at + 1 }
}
