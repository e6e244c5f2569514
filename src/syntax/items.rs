//! Declarations, statements and blocks.

use pest::iterators::Pair;

use super::expression::{clauses, expression, expressions, one_or_two};
use super::tree::{
    Binding, Branch, Expr, Form, Goal, Instance, Item, Load, Mdp, Parameter, Rows, Signature, Transition,
    TypePart, Word,
};
use super::{Parsed, Rule, child, children, covers, has, inside, span, word};
use crate::diagnostic::{Diagnostic, Span};
use crate::kernel::statement::Kind;
use crate::kernel::verified::is_unprintable;

/// Nothing, if the pair is only punctuation.
pub fn item(pair: Pair<Rule>) -> Parsed<Option<Item>> {
    Ok(Some(match pair.as_rule() {
        Rule::title => Item::Title(quoted(child(&pair, Rule::text), "a title")?),
        Rule::entry => Item::Entry(word(child(&pair, Rule::entry_id))),
        Rule::given => Item::Given {
            names: words(&pair, Rule::name),
            type_parts: each(&pair, Rule::type_part, type_part)?,
            hypotheses: hypotheses(&pair)?,
        },
        Rule::param => Item::Param {
            entries: each(&pair, Rule::param_entry, |entry| Ok((name(entry), optional(entry)?)))?,
            hypotheses: hypotheses(&pair)?,
        },
        Rule::index => Item::Index { names: words(&pair, Rule::name), range: only(&pair)? },
        Rule::draw => Item::Draw { heads: each(&pair, Rule::head, signature)?, law: only(&pair)? },
        Rule::define => Item::Define {
            head: signature(&child(&pair, Rule::head))?,
            is_law: !has(&pair, Rule::let_),
            body: match children(&pair, Rule::load).next() {
                Some(table) => Expr { form: Form::Load(load(&table)?), span: span(&table) },
                None => only(&pair)?,
            },
        },
        Rule::mdp => Item::Mdp(Mdp {
            name: name(&pair),
            properties: each(&pair, Rule::property, |row| Ok((keyword(row), expressions(row, 0)?)))?,
            rows: each(&pair, Rule::rows, rows)?,
            loads: each(&pair, Rule::load, load)?,
        }),
        Rule::goal => Item::Goal(goal(&pair)?),
        Rule::notation => Item::Notation(covers::notation(&pair)),
        Rule::cover => Item::Cover(covers::cover(&pair)?),
        Rule::binding => Item::Binding(binding(&pair)?),
        Rule::instance => Item::Instance(Instance {
            name: word(child(&pair, Rule::label)),
            span: span(&pair),
            rows: pair.into_inner().filter_map(|row| item(row).transpose()).collect::<Parsed<_>>()?,
        }),
        Rule::import => Item::Use(used_path(&pair)?),
        _ => return Ok(None),
    }))
}

fn each<T>(pair: &Pair<Rule>, rule: Rule, read: impl Fn(&Pair<Rule>) -> Parsed<T>) -> Parsed<Vec<T>> {
    children(pair, rule).map(|child| read(&child)).collect()
}

fn words(pair: &Pair<Rule>, rule: Rule) -> Vec<Word> {
    children(pair, rule).map(word).collect()
}

fn name(pair: &Pair<Rule>) -> Word {
    word(child(pair, Rule::name))
}

fn keyword(pair: &Pair<Rule>) -> Word {
    word(pair.clone().into_inner().next().expect("the grammar starts this with a keyword"))
}

fn only(pair: &Pair<Rule>) -> Parsed<Expr> {
    expression(child(pair, Rule::expr), 0)
}

fn optional(pair: &Pair<Rule>) -> Parsed<Option<Expr>> {
    Ok(expressions(pair, 0)?.pop())
}

fn hypotheses(pair: &Pair<Rule>) -> Parsed<Vec<Expr>> {
    Ok(each(pair, Rule::hypotheses, |clause| expressions(clause, 0))?.into_iter().flatten().collect())
}

fn load(pair: &Pair<Rule>) -> Parsed<Load> {
    Ok(Load { path: quoted(child(pair, Rule::text), "a path")?, is_normalized: has(pair, Rule::normalized_) })
}

/// `use name` means `name.claim`.
fn used_path(pair: &Pair<Rule>) -> Parsed<Word> {
    let Word { text, span } = match children(pair, Rule::text).next() {
        Some(path) => quoted(path, "a path")?,
        None => word(child(pair, Rule::bare_path)),
    };
    if text.ends_with(".cert.json") {
        return Err(Diagnostic::at(span, "`use` takes a claim file, not a certificate"));
    }
    Ok(Word { text: format!("{}.claim", text.strip_suffix(".claim").unwrap_or(&text)).into(), span })
}

fn quoted(pair: Pair<Rule>, what: &str) -> Parsed<Word> {
    let whole = span(&pair);
    if let Some((offset, c)) = pair.as_str().char_indices().find(|(_, c)| is_unprintable(*c)) {
        let start = whole.start + offset;
        let message = format!("{what} may not contain the control character U+{:04X}", u32::from(c));
        return Err(Diagnostic::at(Span { start, end: start + c.len_utf8() }, message));
    }
    Ok(Word { span: whole, ..inside(pair) })
}

fn type_part(pair: &Pair<Rule>) -> Parsed<TypePart> {
    let set = only(pair)?;
    Ok(if has(pair, Rule::law_) {
        TypePart::LawOn(set)
    } else if has(pair, Rule::policy_) {
        TypePart::PolicyOn(set)
    } else {
        TypePart::Plain(set)
    })
}

fn signature(pair: &Pair<Rule>) -> Parsed<Signature> {
    let mut parameters = vec![];
    for group in pair.clone().into_inner() {
        let is_index = group.as_rule() == Rule::indices;
        parameters.extend(each(&group, Rule::parameter, |parameter| {
            Ok(Parameter { name: name(parameter), is_index, domain: optional(parameter)? })
        })?);
    }
    Ok(Signature { name: name(pair), parameters })
}

fn rows(pair: &Pair<Rule>) -> Parsed<Rows> {
    Ok(Rows {
        clauses: children(pair, Rule::clauses).next().map_or(Ok(vec![]), |pair| clauses(pair, 0))?,
        transitions: each(pair, Rule::transition, |row| {
            let mut sides = expressions(row, 0)?;
            let branches = each(row, Rule::branch, branch)?;
            Ok(Transition { state: sides.remove(0), action: sides.remove(0), branches, span: span(row) })
        })?,
    })
}

fn branch(pair: &Pair<Rule>) -> Parsed<Branch> {
    let reward = each(pair, Rule::reward, only)?.pop();
    Ok(match one_or_two(pair, 0)? {
        (mass, Some(next)) => Branch { mass: Some(mass), next, reward },
        (next, None) => Branch { mass: None, next, reward },
    })
}

fn binding(pair: &Pair<Rule>) -> Parsed<Binding> {
    Ok(Binding { name: name(pair), value: only(pair)? })
}

fn goal(pair: &Pair<Rule>) -> Parsed<Goal> {
    let keyword = keyword(pair);
    let kind = match &*keyword.text {
        "fact" => Kind::Fact,
        "step" => Kind::Step,
        "find" => Kind::Find,
        "compare" => Kind::Compare,
        "refute" => Kind::Refute,
        _ => Kind::Claim,
    };
    let (body, with) = one_or_two(pair, 0)?;
    let pins = each(pair, Rule::pins, |pins| each(pins, Rule::binding, binding))?;
    Ok(Goal {
        kind,
        keyword,
        label: words(pair, Rule::label).pop(),
        body,
        with,
        hypotheses: hypotheses(pair)?,
        by: children(pair, Rule::citations).flat_map(|by| words(&by, Rule::label)).collect(),
        at: pins.into_iter().flatten().collect(),
        span: span(pair),
    })
}
