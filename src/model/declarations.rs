//! Givens, params, indices, draws and definitions.

use super::names::{Role, Sort, Symbol};
use super::{Elaborator, Outcome};
use crate::diagnostic::{Diagnostic, Span};
use crate::kernel::statement::{Binder, Declaration, Parameter, Type};
use crate::kernel::term::{Head, Op, Term, fresh_name};
use crate::syntax::tree::{Expr, Form, Signature, TypePart, Word};
use crate::syntax::{MAX_NESTING, too_deep};

impl Elaborator<'_> {
    pub(super) fn add(&mut self, declaration: Declaration) -> Outcome<()> {
        self.capture.summarize(&declaration, false);
        self.gradients.remember(&declaration);
        declaration.terms().into_iter().try_for_each(|term| self.check_gradients(term))?;
        self.model.declarations.push(declaration);
        Ok(())
    }

    pub(super) fn given(&mut self, names: &[Word], parts: &[TypePart], hypotheses: &[Expr]) -> Outcome<()> {
        let (ranges_over, keys) = self.given_type(parts)?;
        for word in names {
            let name = self.declare(word, Role::Given { keys }, vec![]);
            let sort = match ranges_over {
                Type::Set => Sort::Set,
                Type::Int | Type::Real => Sort::Number,
                _ => Sort::Unknown,
            };
            self.names.sorts.insert(name.clone(), sort);
            self.add(Declaration::Given { name, ranges_over: ranges_over.clone() })?;
        }
        self.assume(hypotheses)
    }

    /// The type, and how many keys in a row it takes.
    fn given_type(&mut self, parts: &[TypePart]) -> Outcome<(Type, usize)> {
        let mut domains = vec![];
        let mut innermost = Type::Real;
        for (position, part) in parts.iter().enumerate() {
            match (part, position + 1 == parts.len()) {
                (TypePart::Plain(domain), false) => {
                    for factor in factors(domain) {
                        domains.push(self.finite_set(factor)?);
                    }
                    if domains.len() >= MAX_NESTING {
                        return Err(too_deep(domain.span));
                    }
                }
                (TypePart::LawOn(set) | TypePart::PolicyOn(set), false) => {
                    return Err(Diagnostic::at(set.span, "a law or policy cannot stand before `->`")
                        .hint("for one policy in each state, write `states -> policy on actions`"));
                }
                (TypePart::LawOn(set), true) => innermost = Type::Law(self.finite_set(set)?),
                (TypePart::PolicyOn(set), true) => innermost = Type::Policy(self.finite_set(set)?),
                (TypePart::Plain(last), true) => {
                    innermost = match self.basic_type(last) {
                        Some(basic) => basic,
                        None => Type::Member(self.finite_set(last)?),
                    };
                }
            }
        }
        let keys = domains.len() + usize::from(matches!(innermost, Type::Law(_) | Type::Policy(_)));
        Ok((domains.into_iter().rfold(innermost, |entry, keys| Type::Table(keys, Box::new(entry))), keys))
    }

    fn basic_type(&self, expr: &Expr) -> Option<Type> {
        match &**expr.as_name().filter(|name| self.symbol(name).is_none())? {
            "set" => Some(Type::Set),
            "int" | "ℤ" => Some(Type::Int),
            "real" | "ℝ" => Some(Type::Real),
            _ => None,
        }
    }

    fn finite_set(&mut self, expr: &Expr) -> Outcome<Term> {
        let error = Diagnostic::at(expr.span, "a finite set must stand here");
        let examples = "a set is a given `set`, a range such as `1..n`, or `{a, b, c}`";
        if self.basic_type(expr).is_some() {
            return Err(error.hint(examples));
        }
        if let Some(name) = expr.as_name().filter(|name| self.symbol(name).is_none()) {
            return Err(match &**name {
                "law" | "policy" => {
                    error.hint(format!("write `{name} on S`, where S is the set of outcomes"))
                }
                _ => self.unknown_name(name, expr.span).suggest(name, ["set", "int", "real"]),
            });
        }
        let set = self.expression(expr)?;
        match set.head() {
            Head::Op(Op::Tuple) => {
                Err(error.hint(format!("{examples}; for an interval, write `real where 0 <= x <= 1`")))
            }
            Head::Op(Op::Mul) => Err(error.hint("a product of sets may stand only before `->`")),
            _ if self.names.sort_of(&set) == Sort::Number => Err(error.hint(examples)),
            _ => Ok(set),
        }
    }

    fn assume(&mut self, hypotheses: &[Expr]) -> Outcome<()> {
        for hypothesis in self.conjuncts(hypotheses)? {
            self.refuse_draws(&hypothesis, "a hypothesis about a given or param")?;
            self.add(Declaration::Assume(hypothesis))?;
        }
        Ok(())
    }

    fn refuse_draws(&self, term: &Term, what: &str) -> Outcome<()> {
        if !self.capture.is_random(term) {
            return Ok(());
        }
        let error = Diagnostic::new(format!("{what} cannot depend on a draw"));
        Err(Diagnostic { span: self.model.span_of(term), ..error }.hint("draws may stand inside `E[...]`"))
    }

    pub(super) fn param(&mut self, entries: &[(Word, Option<Expr>)], hypotheses: &[Expr]) -> Outcome<()> {
        if let [.., (bare, None), (valued, Some(_))] = entries {
            let message = format!("only `{}` gets this value, not `{}`", valued.text, bare.text);
            return Err(
                Diagnostic::at(bare.span.to(valued.span), message).hint("declare each on a line of its own")
            );
        }
        for (word, value) in entries {
            self.scope.declaring = Some(word.text.clone());
            let value = value.as_ref().map(|value| self.expression(value)).transpose()?;
            self.scope.declaring = None;
            value.iter().try_for_each(|value| self.refuse_draws(value, "the value of a param"))?;
            let name = self.declare(word, Role::Param, vec![]);
            self.add(Declaration::Param { name, value })?;
        }
        self.assume(hypotheses)
    }

    pub(super) fn index(&mut self, names: &[Word], range: &Expr) -> Outcome<()> {
        let (mentioned, domain) = self.quantified(range.span, |this| this.range_or_domain(range))?;
        // Every range calls an index by the same variable, whichever others are in scope.
        let variables =
            mentioned.iter().map(|(order, binder)| (binder.name.clone(), &self.names.indices[*order].1));
        let variables: Vec<_> = variables.map(|(name, variable)| (name, Term::var(variable))).collect();
        let domain = self.instantiate(&domain, &variables, range.span)?;
        for word in names {
            let order = self.names.indices.len();
            if order >= MAX_NESTING {
                return Err(Diagnostic::at(word.span, format!("a file has at most {MAX_NESTING} indices")));
            }
            let name = fresh_name(&self.fresh(&word.text), |name| {
                self.is_taken(name) || self.names.indices.iter().any(|(_, variable)| **variable == *name)
            });
            self.names.indices.push((word.text.clone(), name.clone()));
            let binder = Binder { name, domain: domain.clone() };
            self.names.symbols.insert(word.text.clone(), Symbol::Index { order, binder });
        }
        Ok(())
    }

    /// Brings the parameters into scope. Each parameter of a draw is an index, however it is written.
    pub(super) fn parameters(&mut self, head: &Signature, of_draw: bool) -> Outcome<Vec<Parameter>> {
        let mut parameters = vec![];
        for parameter in &head.parameters {
            let Word { text, span } = &parameter.name;
            if self.scope.meaning(text).is_some() {
                let message = format!("`{}` has two parameters named `{text}`", head.name.text);
                return Err(Diagnostic::at(*span, message));
            }
            let domain = match &parameter.domain {
                Some(domain) => Some(self.range_or_domain(domain)?),
                None if parameter.is_index || of_draw => Some(self.required_range(text, *span)?),
                None => None,
            };
            parameters.push(Parameter { name: self.bind(text, *span)?, domain });
        }
        // A binder in a domain must also differ from the parameters that come after it.
        for (parameter, written) in parameters.iter_mut().zip(&head.parameters) {
            if let Some(domain) = &mut parameter.domain {
                *domain = self.instantiate(domain, &[], written.name.span)?;
            }
        }
        Ok(parameters)
    }

    pub(super) fn required_range(&mut self, index: &str, span: Span) -> Outcome<Term> {
        self.index_range(index, span).unwrap_or_else(|| {
            if self.symbol(index).is_none() && self.names.announced.contains_key(index) {
                return Err(self.unknown_name(index, span));
            }
            Err(Diagnostic::at(span, format!("`{index}` is not an index, so it has no range"))
                .hint(format!("write `{index} in 1..n` here, or declare `index {index} in 1..n` above")))
        })
    }

    /// Starts on a definition or draw. One with parameters may mention itself.
    fn open(&mut self, head: &Signature, role: Role) -> Outcome<Vec<Parameter>> {
        self.scope.declaring = Some(head.name.text.clone());
        let parameters = self.parameters(head, role == Role::Draw)?;
        if !parameters.is_empty() {
            let name = self.declare(&head.name, role, parameters.clone());
            self.capture.begin(&name, role == Role::Draw);
        }
        Ok(parameters)
    }

    fn close(&mut self) {
        self.scope.leave(0);
        self.scope.declaring = None;
    }

    pub(super) fn draw(&mut self, head: &Signature, law: &Expr) -> Outcome<()> {
        let parameters = self.open(head, Role::Draw)?;
        let (span, law) = (law.span, self.expression(law)?);
        self.close();
        match self.names.sort_of(&law) {
            Sort::Number => return Err(not_a_law(span, "a number", "for a coin, write `bernoulli(p)`")),
            Sort::Set => return Err(not_a_law(span, "a set", "for equal masses, write `uniform(S)`")),
            Sort::Unknown => {}
        }
        let name = self.declare(&head.name, Role::Draw, parameters.clone());
        let indices =
            parameters.into_iter().filter_map(|one| Some(Binder { name: one.name, domain: one.domain? }));
        self.add(Declaration::Draw { name, indices: indices.collect(), law })
    }

    pub(super) fn define(&mut self, head: &Signature, is_law: bool, written: &Expr) -> Outcome<()> {
        let parameters = self.open(head, Role::Definition)?;
        let name = self.names.in_kernel(&head.name.text);
        let mut body = match &written.form {
            Form::Load(load) => self.loaded_table(load, is_law),
            _ => self.expression(written),
        }?;
        if body.any(&mut |term| term.is_call_of(&name)) {
            // How its calls of itself treat random arguments is known only from the whole body.
            let draft = Declaration::Define { name: name.clone(), parameters: parameters.clone(), body };
            self.capture.summarize(&draft, false);
            body = self.expression(written)?;
        }
        self.close();
        self.declare(&head.name, Role::Definition, parameters.clone());
        if parameters.is_empty() {
            self.names.sorts.insert(name.clone(), self.names.sort_of(&body));
        }
        if is_law {
            self.model.laws.push((name.clone(), head.name.span.to(written.span)));
        }
        self.add(Declaration::Define { name, parameters, body })
    }
}

/// The sets in `(A, B)` or `A × B`, or the one set.
fn factors(domain: &Expr) -> Vec<&Expr> {
    match &domain.form {
        Form::Parenthesized(inner) => factors(inner),
        Form::Op(Op::Tuple, sets) if !sets.is_empty() => sets.iter().collect(),
        Form::Product(sets) if sets.iter().all(|(_, divides)| !divides) => {
            sets.iter().map(|(set, _)| set).collect()
        }
        _ => vec![domain],
    }
}

fn not_a_law(span: Span, what: &str, hint: &str) -> Diagnostic {
    Diagnostic::at(span, format!("a draw needs a law, but this is {what}")).hint(hint)
}
