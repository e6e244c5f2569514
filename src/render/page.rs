//! Lines for a terminal: wrapped where a formula reads best, and coloured if that is wanted.

use crate::kernel::verified::is_unprintable;

pub const WIDTH: usize = 80;
/// The room that is left for text however long the words before it are.
const LEAST_ROOM: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    Plain,
    Strong,
    Faint,
    Good,
    Bad,
    Unsure,
}

#[derive(Default)]
pub struct Page {
    text: String,
    color: bool,
}

/// The text with an escape for each character that a terminal would act on.
pub fn escaped(text: &str) -> String {
    let shown = |c: char| if is_unprintable(c) { c.escape_unicode().to_string() } else { c.into() };
    text.chars().map(shown).collect()
}

impl Page {
    pub fn new(color: bool) -> Page {
        Page { text: String::new(), color }
    }

    pub fn into_text(self) -> String {
        self.text
    }

    /// An empty line, unless one is there.
    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub fn heading(&mut self, words: &str) {
        self.gap();
        self.headed(0, (words, Tone::Strong), "", 2);
    }

    pub fn line(&mut self, indent: usize, text: &str) {
        self.headed(indent, ("", Tone::Plain), text, indent + 2);
    }

    /// A coloured head and then the text, whose later lines start at the column `hang`.
    pub fn headed(&mut self, indent: usize, (head, tone): (&str, Tone), text: &str, hang: usize) {
        let first_room = WIDTH.saturating_sub(indent + head.chars().map(width).sum::<usize>());
        let mut start = " ".repeat(indent) + &self.painted(head, tone);
        for line in wrapped(text, first_room.max(LEAST_ROOM), WIDTH - hang) {
            self.text.push_str((start + line).trim_end());
            self.text.push('\n');
            start = " ".repeat(hang);
        }
    }

    /// Text that nothing has checked. Each line starts with `#`, which no other line does, and none
    /// is long enough for the terminal to start another.
    pub fn remark(&mut self, indent: usize, text: &str) {
        let room = WIDTH - indent - 2;
        let mut lines = vec![(String::new(), 0)];
        for word in escaped(text).split_whitespace() {
            let mut needed = word.chars().map(width).sum::<usize>().min(room - 1) + 1;
            for c in [' '].into_iter().chain(word.chars()) {
                if lines.last().is_some_and(|(_, used)| used + needed.max(width(c)) > room + 1) {
                    lines.push(if c == ' ' { (String::new(), 0) } else { (" ".into(), 1) });
                }
                if let Some((line, used)) = lines.last_mut() {
                    line.push(c);
                    *used += width(c);
                }
                needed = 0;
            }
        }
        for (line, _) in lines {
            self.headed(indent, (&format!("#{line}"), Tone::Faint), "", 0);
        }
    }

    fn painted(&self, text: &str, tone: Tone) -> String {
        let code = match tone {
            _ if !self.color => return text.into(),
            Tone::Plain => return text.into(),
            Tone::Strong => "1",
            Tone::Faint => "2",
            Tone::Good => "32",
            Tone::Bad => "1;31",
            Tone::Unsure => "1;33",
        };
        format!("\x1b[{code}m{text}\x1b[0m")
    }
}

/// At least the columns that the character takes: none before U+1100 is wide.
fn width(c: char) -> usize {
    if c < '\u{1100}' { 1 } else { 2 }
}

/// A word that is longer than a line stays whole.
fn wrapped(mut text: &str, mut room: usize, later_room: usize) -> Vec<&str> {
    let mut lines = vec![];
    while let Some(at) = best_break(text, room) {
        lines.push(&text[..at]);
        (text, room) = (text[at..].trim_start(), later_room);
    }
    lines.push(text);
    lines
}

/// Where to end the first line, if the text needs several: outside brackets, at a loose operator, late.
fn best_break(text: &str, room: usize) -> Option<usize> {
    let (mut column, mut depth) = (0, 0_i64);
    let mut best: Option<(i64, usize)> = None;
    for (at, c) in text.char_indices() {
        if column > room && best.is_some() {
            return best.map(|(_, at)| at);
        }
        if let Some(rank) = break_rank(&text[..at], &text[at..]).filter(|_| at > 0) {
            let unused = i64::try_from(room.saturating_sub(column)).unwrap_or(0);
            let cost = 26 * depth + 7 * rank + unused * unused / 90;
            best = best.filter(|(least, _)| *least < cost).or(Some((cost, at)));
        }
        depth += i64::from(matches!(c, '(' | '[' | '{')) - i64::from(matches!(c, ')' | ']' | '}'));
        column += width(c);
    }
    best.filter(|_| column > room).map(|(_, at)| at)
}

fn break_rank(before: &str, after: &str) -> Option<i64> {
    let Some(next) = after.strip_prefix(' ') else {
        return (after.starts_with(['*', '/']) && before.ends_with([')', ']'])).then_some(4);
    };
    let word = next.get(..next.len().min(8)).unwrap_or("").split(' ').next().unwrap_or("");
    Some(match word {
        _ if before.ends_with(';') => -2,
        "=>" | "and" | "or" | "where" | "else" | "|" => 0,
        "=" | "!=" | "<" | "<=" | ">" | ">=" | "~=" | "~" | "for" | "then" | "with" => 1,
        _ if before.ends_with(',') => 1,
        "+" | "-" | "if" => 2,
        _ if before.ends_with([':', '=', '+', '-', '<', '>', ' ']) => 8,
        _ => 5,
    })
}
