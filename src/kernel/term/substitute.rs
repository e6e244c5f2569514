//! Free variables, and substitution that captures none.

use super::{Head, Name, Term};

/// `wanted`, or the first of `wanted2`, `wanted3`, ... that is not taken.
pub fn fresh_name(wanted: &Name, taken: impl Fn(&str) -> bool) -> Name {
    let stem = wanted.trim_end_matches(|c: char| c.is_ascii_digit());
    let mut name = wanted.clone();
    let mut suffix = 1;
    while taken(&name) {
        suffix += 1;
        name = format!("{stem}{suffix}").into();
    }
    name
}

impl Term {
    pub fn mentions(&self, variable: &Name) -> bool {
        match self.head() {
            Head::Var(name) => name == variable,
            Head::Fold(_, name) if name == variable => self.children()[0].mentions(variable),
            _ => self.has_variables() && self.children().iter().any(|child| child.mentions(variable)),
        }
    }

    /// In order of first occurrence.
    pub fn free_variables(&self) -> Vec<Name> {
        fn collect<'a>(term: &'a Term, bound: &mut Vec<&'a Name>, free: &mut Vec<Name>) {
            if !term.has_variables() {
                return;
            }
            let outer = bound.len();
            for (index, child) in term.children().iter().enumerate() {
                if let (Head::Fold(_, name), 1) = (term.head(), index) {
                    bound.push(name);
                }
                collect(child, bound, free);
            }
            bound.truncate(outer);
            if let Head::Var(name) = term.head()
                && !bound.contains(&name)
                && !free.contains(name)
            {
                free.push(name.clone());
            }
        }
        let mut free = vec![];
        collect(self, &mut vec![], &mut free);
        free
    }

    /// The term with `new` for each occurrence of `old`. No binder in it may capture a variable of `new`.
    pub fn with_replaced(&self, old: &Term, new: &Term) -> Term {
        if self == old {
            return new.clone();
        }
        self.with_children(self.children().iter().map(|child| child.with_replaced(old, new)).collect())
    }

    /// Replaces free variables all at once. Binders are renamed so that none captures a variable,
    /// repeats an enclosing binder or has a name that is `taken`.
    pub fn substitute(&self, replacements: &[(Name, Term)], taken: &dyn Fn(&str) -> bool) -> Term {
        let mut used = self.free_variables();
        used.retain(|name| replacements.iter().all(|(replaced, _)| replaced != name));
        used.extend(replacements.iter().flat_map(|(_, term)| term.free_variables()));
        Substitution { used, taken }.apply(self, &mut replacements.to_vec())
    }
}

struct Substitution<'a> {
    /// The free variables of the result, then the binders around the current place.
    used: Vec<Name>,
    taken: &'a dyn Fn(&str) -> bool,
}

impl Substitution<'_> {
    fn apply(&mut self, term: &Term, replacements: &mut Vec<(Name, Term)>) -> Term {
        if !term.has_variables() {
            return term.clone();
        }
        if let Head::Var(name) = term.head() {
            return match replacements.iter().rfind(|(replaced, _)| replaced == name) {
                Some((_, replacement)) if replacement != term => self.apply(replacement, &mut vec![]),
                _ => term.clone(),
            };
        }
        let Some(parts) = term.as_fold() else {
            let children = term.children().iter().map(|child| self.apply(child, replacements));
            return term.with_children(children.collect());
        };
        let domain = self.apply(parts.domain, replacements);
        let name = fresh_name(parts.variable, |name| {
            (self.taken)(name) || self.used.iter().any(|used| **used == *name)
        });
        self.used.push(name.clone());
        replacements.push((parts.variable.clone(), Term::var(&name)));
        let condition = self.apply(parts.condition, replacements);
        let body = self.apply(parts.body, replacements);
        replacements.pop();
        self.used.pop();
        if name == *parts.variable {
            return term.with_children(vec![domain, condition, body]);
        }
        Term::fold(parts.fold, &name, domain, condition, body)
    }
}
