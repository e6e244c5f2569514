//! An entry's LaTeX as MathML, which browsers typeset with no script or font to fetch.

use std::convert::Infallible;

use askama::filters::{Html, escape};
use pulldown_latex::event::Content;
use pulldown_latex::{Event, Parser, RenderConfig, Storage, push_mathml};

/// A longer formula is shown as its source.
const LONGEST: usize = 2_000;
/// A macro can expand without end.
const DEFINITIONS: &[&str] = &["def", "let", "command"];

/// HTML. What cannot be typeset safely is shown as its source.
pub fn formula(tex: &str) -> String {
    let source =
        || format!("<code>{}</code>", escape(tex, Html).map(|text| text.to_string()).unwrap_or_default());
    mathml(tex).unwrap_or_else(source)
}

fn mathml(tex: &str) -> Option<String> {
    let commands =
        tex.split('\\').skip(1).filter_map(|rest| rest.split(|c: char| !c.is_ascii_alphabetic()).next());
    if tex.len() > LONGEST
        || commands.into_iter().any(|name| DEFINITIONS.iter().any(|ending| name.ends_with(ending)))
    {
        return None;
    }
    let (tex, storage) = (tex.replace(":=", "\\coloneqq "), Storage::new());
    let events = Parser::new(&tex, &storage).collect::<Result<Vec<_>, _>>().ok()?;
    // The renderer escapes neither the names of functions, nor words in a font, nor signs.
    let has_markup = |event: &Event| match event {
        Event::Content(Content::Function(text) | Content::Text(text) | Content::Number(text)) => {
            text.contains(['<', '&'])
        }
        _ => false,
    };
    if events.iter().any(has_markup) {
        return None;
    }
    let mut markup = String::new();
    push_mathml(&mut markup, events.into_iter().map(Ok::<_, Infallible>), RenderConfig::default()).ok()?;
    Some(markup.replace("><<", ">&lt;<").replace("><\u{338}", ">&lt;\u{338}"))
}
