//! What `grad` may be asked.
//!
//! The gradient of a given policy is its derivative along one arbitrary coordinate. The kernel sees
//! a number there, while the reader sees a vector. Whatever would tell the two apart is refused.

use std::collections::{HashMap, HashSet};

use super::names::{Role, Symbol};
use super::{Elaborator, Outcome};
use crate::diagnostic::{Diagnostic, Span};
use crate::kernel::statement::{Declaration, Type};
use crate::kernel::term::{Fold, Head, Name, Op, Term};
use crate::syntax::MAX_NESTING;
use crate::syntax::tree::{Item, TypePart, Word};

/// Bounds on the search through definitions: how deep it goes, and how many nodes it meets.
const MAX_SEARCH_DEPTH: usize = 3 * MAX_NESTING;
const MAX_SEARCH_STEPS: usize = 20_000_000;

#[derive(Default)]
pub struct Gradients {
    /// The params of the file, and those of the current instance.
    params: Vec<Name>,
    instance_params: Option<Vec<Name>>,
    has_given_policy: bool,
    /// The file has a `grad` that does not name its param.
    relies_on_one_param: bool,
    given_policies: HashSet<Name>,
    /// The parameters and the body of each definition, or the law of each draw.
    bodies: HashMap<Name, (Vec<Name>, Term)>,
    calls: HashMap<(Name, Vec<Facts>), Facts>,
    steps: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Facts {
    depends_on_policy: bool,
    /// If it holds the gradient of a given policy, how many keys lead to the nearest.
    gradient: Option<u8>,
}

impl Facts {
    fn and(self, other: Facts) -> Facts {
        Facts {
            depends_on_policy: self.depends_on_policy || other.depends_on_policy,
            gradient: self.gradient.into_iter().chain(other.gradient).min(),
        }
    }

    fn in_table(self) -> Facts {
        Facts { gradient: self.gradient.map(|keys| keys.saturating_add(1)), ..self }
    }

    fn entry(self) -> Result<Facts, Misuse> {
        let gradient = self.gradient.map(|keys| keys.checked_sub(1).ok_or(Misuse::Reduced)).transpose()?;
        Ok(Facts { gradient, ..self })
    }

    /// What remains of a key or a condition in the value that it selects.
    fn as_selector(self) -> Facts {
        Facts { gradient: None, ..self }
    }
}

enum Misuse {
    Nested,
    Reduced,
    TooIntricate,
}

/// A misuse, and the terms around it from the inside out.
type Searched = Result<Facts, (Misuse, Vec<Term>)>;

fn params(items: &[Item]) -> Vec<&Word> {
    items.iter().filter(|item| matches!(item, Item::Param { .. })).flat_map(Item::names).collect()
}

impl Gradients {
    pub fn new(items: &[Item]) -> Gradients {
        let has_given_policy = items.iter().any(|item| {
            matches!(item, Item::Given { type_parts, .. } if matches!(type_parts.last(), Some(TypePart::PolicyOn(_))))
        });
        let params = params(items).into_iter().map(|word| word.text.clone()).collect();
        Gradients { params, has_given_policy, ..Gradients::default() }
    }

    pub fn enter_instance(&mut self, rows: &[Item]) -> Outcome<()> {
        let own = params(rows);
        if let Some(extra) =
            own.get(1_usize.saturating_sub(self.params.len())).filter(|_| self.relies_on_one_param)
        {
            let message =
                format!("with `{}` as a second param, `grad` in this file is ambiguous", extra.text);
            return Err(Diagnostic::at(extra.span, message)
                .hint("keep the numbers in one param, as in `param theta = {u: 0, v: 1}`"));
        }
        self.instance_params = Some(own.into_iter().map(|word| word.text.clone()).collect());
        Ok(())
    }

    pub fn leave_instance(&mut self) {
        self.instance_params = None;
    }

    fn visible_params(&self) -> impl Iterator<Item = &Name> {
        self.params.iter().chain(self.instance_params.iter().flatten())
    }

    /// `function` is `grad` or `score`, called without a param.
    pub fn allow_implicit_param(&mut self, function: &str, span: Span) -> Outcome<()> {
        self.relies_on_one_param |= self.instance_params.is_none();
        let mut params = self.visible_params();
        match (params.next(), params.next()) {
            (None, _) if !self.has_given_policy => {
                Err(Diagnostic::at(span, format!("`{function}` has no param to differentiate in"))
                    .hint("declare one, as in `param theta = 0`, and write the policy in terms of it"))
            }
            (Some(first), Some(_)) => {
                let arguments = if function == "score" { "pi, y" } else { "x" };
                Err(Diagnostic::at(span, format!("there are several params, so `{function}` must name one"))
                    .hint(format!("write `{function}({arguments}, {first})`")))
            }
            _ => Ok(()),
        }
    }

    /// Whether these values leave no given policy abstract.
    pub fn are_concrete_at(&self, values: &[(Name, Term)]) -> bool {
        self.given_policies.iter().all(|policy| values.iter().any(|(name, _)| name == policy))
    }

    pub fn remember(&mut self, declaration: &Declaration) {
        let (name, parameters, body) = match declaration {
            Declaration::Given { name, ranges_over }
                if matches!(ranges_over.innermost(), Type::Policy(_)) =>
            {
                self.given_policies.insert(name.clone());
                return;
            }
            Declaration::Define { name, parameters, body } => {
                (name, parameters.iter().map(|parameter| parameter.name.clone()).collect(), body)
            }
            Declaration::Draw { name, indices, law } => {
                (name, indices.iter().map(|index| index.name.clone()).collect(), law)
            }
            _ => return,
        };
        self.bodies.insert(name.clone(), (parameters, body.clone()));
    }

    fn search(&mut self, term: &Term, variables: &mut Vec<(Name, Facts)>, depth: usize) -> Searched {
        self.steps += 1;
        let facts = match depth < MAX_SEARCH_DEPTH && self.steps < MAX_SEARCH_STEPS {
            true => self.facts(term, variables, depth + 1),
            false => Err((Misuse::TooIntricate, vec![])),
        };
        facts.map_err(|(misuse, mut around)| {
            around.push(term.clone());
            (misuse, around)
        })
    }

    fn facts(&mut self, term: &Term, variables: &mut Vec<(Name, Facts)>, depth: usize) -> Searched {
        let outer = variables.len();
        let mut children = vec![];
        for child in term.children() {
            let facts = self.search(child, variables, depth)?;
            if let (Head::Fold(_, variable), []) = (term.head(), children.as_slice()) {
                variables.push((variable.clone(), facts.entry().map_err(|misuse| (misuse, vec![]))?));
            }
            children.push(facts);
        }
        variables.truncate(outer);
        match term.head() {
            Head::Var(name) => {
                Ok(variables.iter().rfind(|(own, _)| own == name).map(|pair| pair.1).unwrap_or_default())
            }
            Head::Call(name) => self.call(name, children, depth),
            head => self.combine(head, &children).map_err(|misuse| (misuse, vec![])),
        }
    }

    fn call(&mut self, name: &Name, arguments: Vec<Facts>, depth: usize) -> Searched {
        let key = (name.clone(), arguments);
        if let Some(facts) = self.calls.get(&key) {
            return Ok(*facts);
        }
        let Some((parameters, body)) = self.bodies.get(name).cloned() else {
            return Ok(Facts { depends_on_policy: self.given_policies.contains(name), gradient: None });
        };
        let mut variables = parameters.into_iter().zip(key.1.iter().copied()).collect();
        // A definition may call itself: the second round sees what the first found.
        let mut facts = Facts::default();
        let rounds = if body.any(&mut |term| term.is_call_of(name)) { 2 } else { 1 };
        for _ in 0..rounds {
            self.calls.insert(key.clone(), facts);
            facts = self.search(&body, &mut variables, depth)?;
        }
        self.calls.insert(key, facts);
        Ok(facts)
    }

    fn combine(&self, head: &Head, children: &[Facts]) -> Result<Facts, Misuse> {
        let all = children.iter().fold(Facts::default(), |all, child| all.and(*child));
        Ok(match (head, children) {
            (Head::Op(Op::Grad), _) if all.gradient.is_some() => return Err(Misuse::Nested),
            (Head::Op(Op::Grad), _) if all.depends_on_policy => Facts { gradient: Some(0), ..all },
            (Head::Op(Op::Leaves), _) if all.gradient.is_some() => return Err(Misuse::Reduced),
            (Head::Op(Op::Lookup), [table, key]) => table.entry()?.and(key.as_selector()),
            (Head::Op(Op::Keys), _) => all.entry()?.as_selector(),
            (Head::Op(Op::Concat | Op::Tabulate), _) => all.entry()?,
            (Head::Op(Op::Tuple | Op::Set | Op::Table | Op::Law), _) => all.in_table(),
            (Head::Fold(Fold::Table | Fold::List, _), [.., body]) => body.in_table().and(all.as_selector()),
            (Head::Fold(..), [.., body]) => body.and(all.as_selector()),
            _ => all,
        })
    }
}

impl Elaborator<'_> {
    pub(super) fn require_param(&self, term: &Term, span: Span) -> Outcome<()> {
        let mut params = self.gradients.visible_params();
        let is_param = params.any(|param| match self.symbol(param) {
            Some(Symbol::Declared(param)) => param.role == Role::Param && term.is_call_of(&param.name),
            _ => false,
        });
        if is_param {
            return Ok(());
        }
        Err(Diagnostic::at(self.model.span_of(term).unwrap_or(span), "the name of a param must stand here")
            .hint("declare it with `param`; for one coordinate of a gradient, write `grad(x, theta)[k]`"))
    }

    /// In an instance every policy is concrete, so there is nothing to check.
    pub(super) fn check_gradients(&mut self, term: &Term) -> Outcome<()> {
        if self.gradients.given_policies.is_empty() || self.gradients.instance_params.is_some() {
            return Ok(());
        }
        let Err((misuse, around)) = self.gradients.search(term, &mut vec![], 0) else { return Ok(()) };
        let concrete = "for a given policy, `grad` is the derivative along one arbitrary coordinate; \
                        state this for a concrete policy, or inside an instance";
        let error = match misuse {
            Misuse::Nested => {
                Diagnostic::new("the gradient of a given policy cannot be differentiated again")
                    .hint(concrete)
            }
            Misuse::Reduced => {
                Diagnostic::new("the gradient of a given policy has no coordinates to read or reduce over")
                    .hint(concrete)
            }
            Misuse::TooIntricate => {
                Diagnostic::new("the definitions behind this are nested too deeply to follow")
                    .hint("write it with fewer layers of definitions")
            }
        };
        Err(Diagnostic { span: around.iter().find_map(|term| self.model.span_of(term)), ..error })
    }
}
