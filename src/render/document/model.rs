//! Declarations as sentences.

use super::Item;
use super::prose::{Phrase, Prose, prose};
use super::typesetter::Typesetter;
use crate::kernel::statement::{Declaration, Setting, Type};
use crate::kernel::term::{Name, Term};
use crate::render::declarations::{mdp, parameters};
use crate::render::values::abridged;

const MOST_ROWS: usize = 40;

pub fn item(typesetter: &Typesetter, declaration: &Declaration) -> Item {
    if let Declaration::Define { name, parameters, body } = declaration
        && parameters.is_empty()
        && let Some(rows) = mdp(&typesetter.spelling, body)
    {
        let more = (rows.len() > MOST_ROWS).then(|| format!("<{} more rows>", rows.len() - MOST_ROWS));
        let listing = rows.iter().take(MOST_ROWS).map(|row| abridged(row)).chain(more).collect();
        return Item { prose: prose![typesetter.term(&Term::named(name)), " is the MDP"], listing };
    }
    Item { prose: sentence(typesetter, declaration), listing: vec![] }
}

fn sentence(typesetter: &Typesetter, declaration: &Declaration) -> Prose {
    let parameters = parameters(declaration);
    let head =
        |name: &Name| Term::call(name.clone(), parameters.iter().map(|(name, _)| Term::var(name)).collect());
    let ranges = parameters
        .iter()
        .filter_map(|(name, domain)| Some(typesetter.related(&Term::var(name), "\\in", (*domain)?)));
    let ranges = Prose::list(ranges).between(" for ", "");
    match declaration {
        Declaration::Given { name, ranges_over } => {
            let (own, on) = (typesetter.term(&Term::named(name)), |set| typesetter.term(set));
            match ranges_over {
                Type::Set => prose![own, " is a finite nonempty set"],
                Type::Law(set) => {
                    prose![own, " is a positive law on ", on(set), ", constant in the parameters"]
                }
                Type::Policy(set) => {
                    prose![own, " is a positive policy on ", on(set), ", differentiable in the parameters"]
                }
                other => typesetter.given(name, other).into(),
            }
        }
        Declaration::Param { name, value: None } => {
            prose![typesetter.given(name, &Type::Real), " is a parameter"]
        }
        Declaration::Param { name, value: Some(value) } => {
            prose![typesetter.term(&Term::named(name)), " is a parameter, at ", typesetter.term(value)]
        }
        Declaration::Assume(hypothesis) => typesetter.term(hypothesis).into(),
        Declaration::Define { name, body, .. } => prose![typesetter.related(&head(name), "=", body), ranges],
        Declaration::Draw { name, law, .. } => prose![typesetter.related(&head(name), "\\sim", law), ranges],
    }
}

pub fn equations(typesetter: &Typesetter, bindings: &[(Name, Term)]) -> Vec<Prose> {
    bindings.iter().map(|(name, value)| typesetter.related(&Term::named(name), "=", value).into()).collect()
}

/// Its own declarations, then its values.
pub fn setting(typesetter: &Typesetter, setting: &Setting) -> Vec<Prose> {
    let declaration = |one: &Declaration| match one {
        Declaration::Param { name, value: Some(value) } => {
            prose!["the parameter ", typesetter.related(&Term::named(name), "=", value)]
        }
        other => sentence(typesetter, other),
    };
    setting.declarations.iter().map(declaration).chain(equations(typesetter, &setting.bindings)).collect()
}

pub fn not_standard() -> Prose {
    prose![" ", Phrase::Strong("(not the standard definition of this name)".into())]
}
