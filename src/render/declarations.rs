//! Declarations, as a `.claim` file would make them.

use super::joined;
use super::page::Page;
use super::spelling::Spelling;
use crate::kernel::statement::{Declaration, Setting, Type};
use crate::kernel::term::{Fold, Name, Op, Term};
use crate::kernel::verified::Verified;

/// The variables that run over the range of some draw or family, in order of first use.
pub fn indices(verified: &Verified) -> Vec<(Name, Term)> {
    let declarations = &verified.frame().preamble().declarations;
    let mut binders = Vec::from_iter(declarations.iter().flat_map(parameters).filter_map(|(name, range)| {
        let range =
            range.filter(|range| range.as_op(Op::Range).is_some() && range.free_variables().is_empty());
        Some((name.clone(), range?.clone()))
    }));
    let ranges = Vec::from_iter(binders.iter().map(|(_, range)| range.clone()));
    let statements = || verified.steps().iter().map(|step| &step.statement);
    let variables = statements().flat_map(|statement| &statement.variables);
    binders.extend(variables.map(|variable| (variable.name.clone(), variable.domain.clone())));
    for term in
        declarations.iter().flat_map(Declaration::terms).chain(statements().flat_map(|one| &one.parts))
    {
        term.for_each(&mut |inner| {
            let fold = inner.as_fold().filter(|fold| !fold.variable.ends_with(|c: char| c.is_ascii_digit()));
            binders.extend(fold.map(|fold| (fold.variable.clone(), fold.domain.clone())));
        });
    }
    let mut indices: Vec<(Name, Term)> = vec![];
    for (name, range) in binders {
        if ranges.contains(&range) && indices.iter().all(|(index, _)| *index != name) {
            indices.push((name, range));
        }
    }
    indices
}

pub fn parameters(declaration: &Declaration) -> Vec<(&Name, Option<&Term>)> {
    match declaration {
        Declaration::Define { parameters, .. } => {
            parameters.iter().map(|parameter| (&parameter.name, parameter.domain.as_ref())).collect()
        }
        Declaration::Draw { indices, .. } => {
            indices.iter().map(|one| (&one.name, Some(&one.domain))).collect()
        }
        _ => vec![],
    }
}

/// The lines `index i, j in 1..G`.
pub fn index_lines(spelling: &Spelling) -> Vec<String> {
    let indices = spelling.indices();
    let firsts =
        indices.iter().enumerate().filter(|(at, one)| indices[..*at].iter().all(|other| other.1 != one.1));
    let line = |range: &Term| {
        let names = indices.iter().filter(|other| other.1 == *range).map(|(name, _)| name.to_string());
        format!("index {} in {}", joined(names, ", "), spelling.side(range))
    };
    firsts.map(|(_, (_, range))| line(range)).collect()
}

pub fn write(page: &mut Page, indent: usize, spelling: &Spelling, declaration: &Declaration) {
    if let Declaration::Define { name, parameters, body } = declaration
        && parameters.is_empty()
        && let Some(rows) = mdp(spelling, body)
    {
        page.line(indent, &format!("mdp {name} {{"));
        rows.iter().for_each(|row| page.line(indent + 2, row));
        return page.line(indent, "}");
    }
    page.line(indent, &text(spelling, declaration));
}

pub fn text(spelling: &Spelling, declaration: &Declaration) -> String {
    let parameters = parameters(declaration);
    let spelling = spelling.binding(parameters.iter().map(|(name, _)| Name::clone(name)));
    let head = |name: &Name| {
        let each = |&(name, domain): &(&Name, Option<&Term>)| {
            domain.map_or(name.to_string(), |domain| spelling.binder(name, domain))
        };
        match joined(parameters.iter().map(each), ", ") {
            list if list.is_empty() => name.to_string(),
            list if spelling.is_indexed(name) => format!("{name}[{list}]"),
            list => format!("{name}({list})"),
        }
    };
    match declaration {
        Declaration::Given { name, ranges_over } => format!("{name}: {}", type_text(&spelling, ranges_over)),
        Declaration::Param { name, value: None } => format!("param {name}: real"),
        Declaration::Param { name, value: Some(value) } => format!("param {name} = {}", spelling.term(value)),
        Declaration::Assume(hypothesis) => format!("where {}", spelling.operand(hypothesis)),
        Declaration::Define { name, body, .. } => format!("let {} = {}", head(name), spelling.term(body)),
        Declaration::Draw { name, law, .. } => format!("draw {} ~ {}", head(name), spelling.term(law)),
    }
}

/// Its own declarations, then its values.
pub fn setting(spelling: &Spelling, setting: &Setting) -> Vec<String> {
    let declarations = setting.declarations.iter().map(|declaration| text(spelling, declaration));
    declarations.chain(spelling.equations(&setting.bindings)).collect()
}

fn type_text(spelling: &Spelling, kind: &Type) -> String {
    match kind {
        Type::Set => "set".into(),
        Type::Int => "int".into(),
        Type::Real => "real".into(),
        Type::Member(set) => format!("member of {}", spelling.side(set)),
        Type::Table(keys, entry) => format!("{} -> {}", spelling.side(keys), type_text(spelling, entry)),
        Type::Law(set) => format!("law on {}", spelling.side(set)),
        Type::Policy(set) => format!("policy on {}", spelling.side(set)),
    }
}

/// The rows of an `mdp` block, if the term has the form that such a block gives.
pub fn mdp(spelling: &Spelling, term: &Term) -> Option<Vec<String>> {
    let [discount, start, terminal, horizon, rows] = term.as_op(Op::Mdp)? else { return None };
    let mut lines =
        vec![format!("discount {}", spelling.term(discount)), format!("start {}", spelling.term(start))];
    if *terminal != Term::op(Op::Set, []) {
        lines.push(format!("terminal {}", spelling.term(terminal)));
    }
    if *horizon != Term::truth(false) {
        lines.push(format!("horizon {}", spelling.term(horizon)));
    }
    lines.extend(each_row(spelling, rows, &row)?);
    Some(lines)
}

type Rows = Option<Vec<String>>;

/// The rows that `entry` gives for each entry of a tuple.
fn each_row(spelling: &Spelling, tuple: &Term, entry: &dyn Fn(&Spelling, &Term) -> Rows) -> Rows {
    if let Some(entries) = tuple.as_op(Op::Tuple) {
        return Some(entries.iter().map(|one| entry(spelling, one)).collect::<Option<Vec<_>>>()?.concat());
    }
    if let Some([tuples]) = tuple.as_op(Op::Concat) {
        return each_row(spelling, tuples, &|spelling, inner| each_row(spelling, inner, entry));
    }
    let fold = tuple.as_fold().filter(|fold| fold.fold == Fold::List)?;
    let (clause, rows) =
        (spelling.clause(fold), entry(&spelling.binding([fold.variable.clone()]), fold.body)?);
    let looped = |row: &String| format!("{clause}{} {row}", if row.starts_with("for ") { "" } else { ":" });
    Some(rows.iter().map(looped).collect())
}

fn row(spelling: &Spelling, row: &Term) -> Rows {
    let [state, action, branches] = row.as_op(Op::Tuple)? else { return None };
    let branch = |branch: &Term| {
        let [mass, next, reward] = branch.as_op(Op::Tuple)? else { return None };
        let mass = if *mass == Term::number(1) { String::new() } else { spelling.side(mass) + ": " };
        Some(format!("{mass}{} reward {}", spelling.side(next), spelling.side(reward)))
    };
    let branches = branches.as_op(Op::Tuple)?.iter().map(branch).collect::<Option<Vec<_>>>()?;
    Some(vec![format!("{}, {} -> {}", spelling.side(state), spelling.side(action), branches.join(" | "))])
}
