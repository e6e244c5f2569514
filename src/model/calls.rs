//! Names with what follows them: calls, lookups and fields.

use super::names::{Declared, Role, Sort, Symbol, spelled_out};
use super::{Elaborator, Outcome, builtins};
use crate::diagnostic::{Diagnostic, Span};
use crate::kernel::term::{Fold, Name, Op, Term};
use crate::syntax::tree::{Expr, Form, Suffix, Word};
use crate::text::counted;

/// The keys of an MDP and of a step of an episode.
const FIELDS: [&str; 11] = [
    "discount", "start", "terminal", "horizon", "rows", "states", "time", "state", "action", "reward", "next",
];

/// One thing applied to a value. `pi(a | s)` has two: first `s`, and then `a`.
enum Step<'a> {
    Keys(&'a [Expr], Span),
    Field(&'a Word),
}

fn steps(suffixes: &[Suffix]) -> Vec<Step<'_>> {
    let mut steps = vec![];
    for suffix in suffixes {
        match suffix {
            Suffix::Field(field) => steps.push(Step::Field(field)),
            Suffix::Arguments(arguments) => {
                if !arguments.event.is_empty() {
                    steps.push(Step::Keys(&arguments.event, arguments.span));
                }
                steps.push(Step::Keys(&arguments.items, arguments.span));
            }
        }
    }
    steps
}

impl Elaborator<'_> {
    pub(super) fn application(&mut self, head: &Expr, suffixes: &[Suffix]) -> Outcome<Term> {
        match head.as_name() {
            Some(name) => self.named(name, head.span, suffixes),
            None => {
                let value = self.expression(head)?;
                self.lookups(value, head.span, &steps(suffixes), 0)
            }
        }
    }

    pub(super) fn named(&mut self, name: &Name, span: Span, suffixes: &[Suffix]) -> Outcome<Term> {
        if let [Suffix::Arguments(arguments), rest @ ..] = suffixes
            && self.means_builtin(name, &arguments.items)
        {
            let span = span.to(arguments.span);
            let value = self.builtin(name, arguments, span)?;
            return self.lookups(value, span, &steps(rest), 0);
        }
        let steps = steps(suffixes);
        match self.symbol(name) {
            Some(Symbol::Declared(declared)) if self.scope.meaning(name).is_none() => {
                self.declared(name, &declared.clone(), span, &steps)
            }
            _ => {
                let value = self.word(name, span)?;
                self.lookups(value, span, &steps, 0)
            }
        }
    }

    /// A name of the file's own hides a built-in one, except in a call that it could not take.
    fn means_builtin(&self, name: &Name, arguments: &[Expr]) -> bool {
        if !builtins::exists(name) {
            return false;
        }
        let is_generator = matches!(arguments, [Expr { form: Form::Generator(..), .. }]);
        match (self.scope.meaning(name), self.symbol(name)) {
            _ if &**name == "E" => true,
            (None, None) if self.prelude.is_being_read() => true,
            // A call that fits a later definition is most likely meant for that one.
            (None, None) => is_generator || self.names.arities.get(name) != Some(&arguments.len()),
            (None, Some(Symbol::Declared(own))) if !own.parameters.is_empty() => {
                let is_defining = self.scope.declaring.as_ref() == Some(name);
                is_defining && (is_generator || arguments.len() > own.parameters.len())
            }
            (None, Some(Symbol::Declared(own))) if self.names.sorts.get(&own.name) == Some(&Sort::Number) => {
                true
            }
            _ => is_generator,
        }
    }

    /// A variable, free index, truth value or label.
    fn word(&mut self, name: &Name, span: Span) -> Outcome<Term> {
        if let Some(meaning) = self.scope.meaning(name) {
            return Ok(meaning);
        }
        match (&**name, self.symbol(name), self.names.label(name)) {
            (_, Some(_), _) => self.free_index(name, span),
            ("true" | "false", ..) => Ok(Term::truth(&**name == "true")),
            (_, _, Some(label)) => Ok(label),
            _ if self.names.announced.contains_key(name) => Err(self.unknown_name(name, span)),
            _ => Err(builtins::uncalled(name, span).unwrap_or_else(|| self.unknown_name(name, span))),
        }
    }

    fn declared(&mut self, written: &Name, declared: &Declared, span: Span, steps: &[Step]) -> Outcome<Term> {
        let wanted = declared.parameters.len();
        if wanted > 0 && steps.is_empty() {
            return self.tabulated(written, declared, span);
        }
        let (mut arguments, mut rest, mut whole) = (vec![], steps, span);
        while let [Step::Keys(keys, end), later @ ..] = rest
            && arguments.len() < wanted
        {
            arguments.extend(self.expressions(keys)?);
            (rest, whole) = (later, span.to(*end));
        }
        if arguments.len() != wanted {
            return Err(wrong_count(written, declared, arguments.len(), whole));
        }
        let call = self.call_without_capture(written, &declared.name, arguments, whole)?;
        self.lookups(call, whole, rest, if let Role::Given { keys } = declared.role { keys } else { 0 })
    }

    /// A name whose parameters all have ranges is, by itself, the table of its values.
    fn tabulated(&mut self, written: &Name, declared: &Declared, span: Span) -> Outcome<Term> {
        let depth = self.scope.depth();
        let (mut variables, mut loops) = (vec![], vec![]);
        for parameter in &declared.parameters {
            let is_own = self.scope.declaring.as_ref() == Some(written);
            let Some(domain) = parameter.domain.as_ref().filter(|_| !is_own) else {
                let error = wrong_count(written, declared, 0, span);
                let x = &parameter.name;
                return Err(match declared.parameters.len() {
                    1 if !is_own => error.hint(format!(
                        "call it as `{written}({x})`; for all its values at once, write `{{{x}: {written}({x}) for {x} in S}}`"
                    )),
                    _ => error,
                });
            };
            let domain = self.instantiate(domain, &variables, span)?;
            let variable = self.bind_unnamed(&parameter.name, span)?;
            variables.push((parameter.name.clone(), Term::var(&variable)));
            loops.push((variable, domain));
        }
        self.scope.leave(depth);
        let call =
            Term::call(declared.name.clone(), variables.into_iter().map(|(_, variable)| variable).collect());
        Ok(loops.into_iter().rfold(call, |body, (variable, domain)| {
            Term::fold(Fold::Table, &variable, domain, Term::truth(true), body)
        }))
    }

    /// Several keys in one bracket are a tuple, unless the type of a given takes `curried` in a row.
    fn lookups(&mut self, value: Term, start: Span, steps: &[Step], mut curried: usize) -> Outcome<Term> {
        let mut value = self.located(value, start)?;
        for step in steps {
            let (keys, end) = match *step {
                Step::Field(field) => (vec![self.field(field)?], field.span),
                Step::Keys([], end) => return Err(Diagnostic::at(end, "a key is missing in these brackets")),
                Step::Keys(keys, end) if keys.len() <= curried.max(1) => (self.expressions(keys)?, end),
                Step::Keys(keys, end) => (vec![Term::op(Op::Tuple, self.expressions(keys)?)], end),
            };
            if self.names.sort_of(&value) == Sort::Number {
                return Err(Diagnostic::at(start.to(end), "a number cannot be called or indexed")
                    .hint("to multiply, write `*` before the bracket"));
            }
            curried = curried.saturating_sub(keys.len());
            for key in keys {
                value = self.located(value.binary(Op::Lookup, &key), start.to(end))?;
            }
        }
        Ok(value)
    }

    fn field(&self, Word { text, span }: &Word) -> Outcome<Term> {
        if FIELDS.contains(&&**text) || self.names.label(text).is_some() {
            return Ok(Term::label(spelled_out(text)));
        }
        let error = Diagnostic::at(*span, format!("nothing above has a key `{text}`"));
        Err(match &**text {
            "keys" | "items" | "values" => error.hint("write `for k in t`, and `t[k]` for the entry"),
            _ if builtins::exists(text) => error.hint(format!("write `{text}(x)`")),
            _ => error.suggest(text, self.names.labels().chain(FIELDS)),
        })
    }
}

fn wrong_count(written: &str, declared: &Declared, given: usize, span: Span) -> Diagnostic {
    let wanted = counted(declared.parameters.len(), "argument");
    let names: Vec<&str> = declared.parameters.iter().map(|parameter| &*parameter.name).collect();
    Diagnostic::at(span, format!("`{written}` takes {wanted}, but has {given} here"))
        .hint(format!("it is declared as `{written}({})`", names.join(", ")))
}
