//! The names of a companion, for the symbols that are spelt like them.

use crate::audit::formula::reader::{Names, Sort};
use crate::kernel::term::Head;
use crate::model::Model;
use crate::syntax::tree::{Form, Item, TypePart};

fn sort(item: &Item, name: &str) -> Sort {
    let is_function = match item {
        Item::Index { .. } => return Sort::Index,
        Item::Given { type_parts, .. } => !matches!(type_parts[..], [TypePart::Plain(_)]),
        Item::Draw { heads, .. } => {
            heads.iter().any(|head| *head.name.text == *name && !head.parameters.is_empty())
        }
        Item::Define { head, is_law, body } => {
            let is_table = match &body.form {
                Form::Curly(members) => members.iter().any(|member| member.value.is_some()),
                Form::Comprehension(member, _) => member.value.is_some(),
                form => matches!(form, Form::Load(_)),
            };
            *is_law || is_table || !head.parameters.is_empty()
        }
        _ => false,
    };
    if is_function { Sort::Function } else { Sort::Value }
}

/// Its declarations, and the labels in them.
pub fn of(items: &[Item], model: &Model) -> Names {
    let mut names = Names::new();
    for term in model.declarations.iter().flat_map(|declaration| declaration.terms()) {
        term.for_each(&mut |part| {
            if let Head::Label(label) = part.head() {
                names.insert(label.to_string(), Sort::Value);
            }
        });
    }
    for item in items {
        names.extend(item.names().iter().map(|name| (name.text.to_string(), sort(item, &name.text))));
    }
    names
}
