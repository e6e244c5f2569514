//! Divides an entry's Markdown into its statement, facts, steps and asides.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd};

use super::{FORMULA, Formula, Passage, Role, tags};

const PROOFS: &[&str] = &["proof", "verification", "counterexample", "refutation"];

#[derive(Default)]
struct Section {
    heading: String,
    is_first: bool,
    is_proof: bool,
    is_facts: bool,
}

#[derive(Default)]
struct Divider<'t> {
    text: &'t str,
    is_false_statement: bool,
    passages: Vec<Passage<'t>>,
    section: Section,
    has_sections: bool,
    /// The passage that is being added to.
    current: Option<usize>,
    /// The statement and what is given, which may be spread over the entry.
    gathered: [Option<usize>; 2],
    line: Line,
    quotes: usize,
    lists: usize,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Line {
    #[default]
    StartsParagraph,
    Starts,
    Continues,
}

pub fn read(text: &str, body: usize, is_false_statement: bool) -> Vec<Passage<'_>> {
    let section = Section { is_first: true, ..Section::default() };
    let mut divider = Divider { text, is_false_statement, section, ..Divider::default() };
    let mut events =
        Parser::new_ext(&text[body..], Options::ENABLE_MATH | Options::ENABLE_WIKILINKS).into_offset_iter();
    while let Some((event, range)) = events.next() {
        let range = range.start + body..range.end + body;
        let mut until = |end: TagEnd| {
            Vec::from_iter(
                events.by_ref().map(|(event, _)| event).take_while(|event| *event != Event::End(end)),
            )
        };
        match event {
            Event::Start(Tag::Heading { level, .. })
                if level <= HeadingLevel::H2 && text[range.clone()].trim_start().starts_with('#') =>
            {
                let words = until(TagEnd::Heading(level)).into_iter().filter_map(|event| match event {
                    Event::Text(words) | Event::InlineMath(words) | Event::Code(words) => {
                        Some(words.to_string())
                    }
                    _ => None,
                });
                divider.heading(words.collect(), level);
            }
            // A drawing, and the id of another entry, are not the entry's own words.
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) if language.starts_with("tikz") => {
                until(TagEnd::CodeBlock);
            }
            Event::Start(Tag::Link { link_type: LinkType::WikiLink { has_pothole: false }, .. }) => {
                until(TagEnd::Link);
                divider.words("§", range.start);
            }
            Event::Start(Tag::BlockQuote(_)) => divider.quotes += 1,
            Event::End(TagEnd::BlockQuote(_)) => divider.quotes -= 1,
            Event::Start(Tag::List(_)) => divider.lists += 1,
            Event::End(TagEnd::List(_)) => divider.lists -= 1,
            Event::Start(
                Tag::Paragraph | Tag::Item | Tag::Heading { .. } | Tag::CodeBlock(_) | Tag::HtmlBlock,
            ) => {
                divider.line = Line::StartsParagraph;
            }
            Event::SoftBreak | Event::HardBreak => divider.line = Line::Starts,
            Event::Text(words) | Event::Code(words) | Event::Html(words) | Event::InlineHtml(words) => {
                divider.words(&words, range.start);
            }
            Event::InlineMath(tex) => divider.formula(&tex, range, 1),
            Event::DisplayMath(tex) => divider.formula(&tex, range, 2),
            _ => {}
        }
    }
    divider.passages
}

impl<'t> Divider<'t> {
    fn heading(&mut self, heading: String, level: HeadingLevel) {
        let lowercase = heading.to_lowercase();
        let first_word = lowercase.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        let is_proof = PROOFS.contains(&first_word) && !lowercase.ends_with("references");
        let is_facts = first_word == "facts";
        let is_first = !self.has_sections && !is_facts && !matches!(first_word, "proof" | "remarks");
        self.has_sections |= level == HeadingLevel::H2;
        self.section = Section { heading, is_first, is_proof, is_facts };
        self.current = None;
    }

    fn words(&mut self, words: &str, start: usize) {
        let passage = self.passage_at(start);
        passage.marks.push((passage.prose.len(), start));
        match !words.is_ascii() && words.contains(FORMULA) {
            true => passage.prose.push_str(&words.replace(FORMULA, "\u{fffd}")),
            false => passage.prose.push_str(words),
        }
    }

    fn formula(&mut self, tex: &str, range: Range<usize>, dollars: usize) {
        let start = range.start + dollars;
        // The file's own text keeps offsets exact, but within a quotation it has the `>` of each line.
        let own = self.text.get(start..range.end - dollars).filter(|_| self.quotes == 0);
        let tex = own.map_or_else(|| Cow::Owned(tex.into()), Cow::Borrowed);
        let passage = self.passage_at(range.start);
        passage.formulas.push(Formula { tex, start, in_prose: passage.prose.len() });
        passage.prose.push(FORMULA);
    }

    /// The passage that the text at this offset belongs to.
    fn passage_at(&mut self, start: usize) -> &mut Passage<'t> {
        let line = std::mem::replace(&mut self.line, Line::Continues);
        let index = match self.current {
            Some(index) if line == Line::Continues => index,
            _ => self.choose(start, line),
        };
        self.current = Some(index);
        let passage = &mut self.passages[index];
        if line != Line::Continues && !passage.prose.is_empty() {
            passage.prose.push(if line == Line::Starts { ' ' } else { '\n' });
        }
        passage
    }

    fn choose(&mut self, start: usize, line: Line) -> usize {
        let rest = self.text.get(start..).unwrap_or_default();
        let current = self.current.map(|index| (index, &self.passages[index]));
        // A wrapped sentence may put `1.2` or `[F1]` at the start of a line.
        let follows_end =
            |(_, passage): (usize, &Passage)| passage.prose.trim_end().ends_with([']', '∎', '.', '§']);
        if line == Line::StartsParagraph || current.is_none_or(follows_end) {
            let step = tags::step_label(rest)
                .filter(|label| rest[label.len()..].starts_with(|c: char| c.is_whitespace() || c == '*'));
            if let Some(label) = step.filter(|_| self.section.is_proof) {
                return self.open(Role::Step, label, start);
            }
            let is_in_step = current.is_some_and(|(_, passage)| passage.role == Role::Step);
            if let Some(label) = tags::fact_label(rest).filter(|_| {
                self.section.is_facts
                    || line == Line::StartsParagraph && !is_in_step && !self.section.is_first
            }) {
                return self.open(Role::Fact, label, start);
            }
        }
        let continues = |(_, passage): &(usize, &Passage)| match passage.role {
            _ if line == Line::Starts => true,
            Role::Step => tags::of(passage).is_none(),
            Role::Fact => self.lists > 0 || rest.starts_with("$$") || !passage.prose.ends_with(['.', '§']),
            _ => true,
        };
        if let Some((index, _)) = current.filter(continues) {
            return index;
        }
        let (slot, role, label) = match &self.section {
            Section { is_first: true, .. } => (0, Role::Statement, "statement"),
            section if section.is_proof || section.is_facts => (1, Role::Given, "given"),
            section => return self.open(Role::Aside, &section.heading.clone(), start),
        };
        let index = self.gathered[slot].unwrap_or_else(|| self.open(role, label, start));
        *self.gathered[slot].insert(index)
    }

    fn open(&mut self, role: Role, label: &str, start: usize) -> usize {
        let heading = (role == Role::Statement).then(|| self.section.heading.to_lowercase());
        let is_refuted = heading.is_some_and(|heading| {
            self.is_false_statement || heading.contains("refuted") || heading.contains("false")
        });
        let (prose, formulas, marks) = Default::default();
        self.passages.push(Passage { role, label: label.into(), is_refuted, start, prose, formulas, marks });
        self.passages.len() - 1
    }
}
