//! Markdown: an entry in the library's form, or a comment for GitHub.

use super::prose::{Phrase, Prose};
use super::{Document, Finding, Item, PROVENANCE, Passage, reference};
use crate::audit::entry::tags::is_fact;
use crate::kernel::verified::Verdict;
use crate::render::joined;

/// Free text, in which nothing is markup, a mention or a link.
fn escaped(text: &str) -> String {
    let character = |c: char| match c {
        '@' | '#' => format!("\\{c}\u{2060}"),
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '$' | '~' | '|' => format!("\\{c}"),
        _ => c.into(),
    };
    text.chars().map(character).collect()
}

fn code(text: &str) -> String {
    format!("`{}`", text.replace('`', "'"))
}

/// In double quotes. It is still no markup where a reader takes the front matter for Markdown.
fn yaml(text: &str) -> String {
    let character = |c: char| match c {
        _ if "\"\\<>[]&@`$".contains(c) || c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => {
            format!("\\u{:04x}", u32::from(c))
        }
        _ => c.into(),
    };
    format!("\"{}\"", String::from_iter(text.chars().map(character)))
}

fn line(prose: &Prose) -> String {
    let phrase = |phrase: &Phrase| match phrase {
        Phrase::Words(words) => escaped(words),
        Phrase::Strong(words) => format!("**{}**", escaped(words)),
        Phrase::Code(text) => code(text),
        Phrase::Math(formula) => format!("${}$", formula.in_markdown()),
        Phrase::Reference(number) if is_fact(number) => format!("[{number}]"),
        Phrase::Reference(number) => reference(number),
    };
    prose.0.iter().map(phrase).collect()
}

fn heading(finding: &Finding) -> String {
    format!("**{}** ({})", escaped(&finding.name), finding.status)
}

fn tags(step: &Passage) -> String {
    let cites = step.cites.iter().map(|number| reference(number));
    joined(
        ["given".into()].into_iter().chain(cites).chain(step.methods.iter().map(|tag| tag.to_string())),
        ", ",
    )
}

impl Document {
    /// An entry that `audit` accepts, in a file that is named after its id.
    pub fn markdown(&self) -> String {
        let is_refuted =
            !self.results.is_empty() && self.results.iter().all(|one| one.verdict == Verdict::Refuted);
        let is_settled = self.results.iter().all(|one| one.verdict == Verdict::Proved);
        let (kind, statement, proof) = match (is_refuted, is_settled) {
            (true, _) => ("counterexample", "Statement refuted", "Counterexample"),
            (_, true) => ("theorem", "Statement", "Proof"),
            _ => ("example", "Statement", "Verification"),
        };
        // The empty line keeps the last key from becoming a heading where front matter is unknown.
        let front = format!(
            "---\nid: {}\nkind: {kind}\ntitle: {}\nstatus: draft\ndeps: []\n",
            yaml(&self.id),
            yaml(&self.title)
        );
        let mut blocks = vec![front + "\n---", format!("## {statement}")];
        blocks.extend(self.model_blocks());
        blocks.extend(self.results.iter().map(|one| format!("{}: {}", heading(one), line(&one.assertion))));
        blocks.extend([
            "## Facts & Assumptions".into(),
            "**Given:** What the Statement supposes and defines.".into(),
        ]);
        blocks.extend(self.facts.iter().map(|fact| format!("[{}] {}", fact.number, line(&fact.prose()))));
        blocks.push(format!("## {proof}"));
        for (position, step) in self.steps.iter().enumerate() {
            let end = if position + 1 == self.steps.len() { " ∎" } else { "" };
            blocks.push(format!("{} {} [{}]{end}", step.number, line(&step.prose()), tags(step)));
        }
        blocks.extend(self.instance_blocks());
        blocks.extend([
            "## Remarks".into(),
            format!("{}: {}. {PROVENANCE}", self.verdict, escaped(&self.summary)),
        ]);
        blocks.join("\n\n") + "\n"
    }

    /// The verdict, each failure with its counterexample, the other results, and the model folded away.
    pub fn comment(&self) -> String {
        let mut blocks = vec![format!("### {}: {}", self.verdict, escaped(&self.title))];
        let (proved, others): (Vec<_>, Vec<_>) =
            self.results.iter().partition(|one| one.verdict == Verdict::Proved);
        for finding in others.into_iter().chain(proved) {
            blocks.push(format!("{}: {}", heading(finding), line(&finding.assertion)));
            blocks.extend(
                (finding.verdict != Verdict::Proved).then(|| format!("> {}", line(&finding.grounds))),
            );
        }
        let mut model = self.model_blocks();
        model.extend(
            self.instances.iter().map(|one| format!("Instance {}: {}", code(&one.name), line(&one.values))),
        );
        if !model.is_empty() {
            blocks.push(format!(
                "<details><summary>The model</summary>\n\n{}\n\n</details>",
                model.join("\n\n")
            ));
        }
        blocks.push(format!("Checked by probcert: {}.", escaped(&self.summary)));
        blocks.join("\n\n") + "\n"
    }

    fn model_blocks(&self) -> Vec<String> {
        let item = |item: &Item| {
            let rows = String::from_iter(item.listing.iter().map(|row| format!("\n  - {}", code(row))));
            format!("- {}{rows}", line(&item.prose))
        };
        self.model
            .iter()
            .flat_map(|(lead, items)| [lead.to_string(), joined(items.iter().map(item), "\n")])
            .collect()
    }

    fn instance_blocks(&self) -> Vec<String> {
        let blocks = self.instances.iter().flat_map(|instance| {
            let steps = joined(instance.steps.iter().map(|step| format!("- {}", line(step))), "\n");
            [format!("## Instance {}", escaped(&instance.name)), line(&instance.values), steps]
        });
        blocks.filter(|block| !block.is_empty()).collect()
    }
}
