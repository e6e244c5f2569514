//! The functions that every file has: the kernel's primitives, reductions and the prelude.

use super::generators::REDUCTIONS;
use super::names::Sort;
use super::{Elaborator, Outcome, prelude};
use crate::diagnostic::{Diagnostic, Span};
use crate::kernel::statement::Declaration;
use crate::kernel::term::{Fold, FoldParts, Op, Term};
use crate::syntax::tree::{Arguments, Expr, Form};
use crate::text::counted;

/// Those that take a condition after `|`, through `NAME_given` in the prelude.
const CONDITIONAL: [&str; 5] = ["E", "Pr", "Var", "Cov", "law"];
/// The end of a range without one.
pub const INFINITY: &str = "inf";
/// With the conditional ones and the reductions, the names worth suggesting. The helpers of the prelude are not.
#[rustfmt::skip]
const OTHERS: &[&str] = &[
    "abs", "bernoulli", "binomial", "ceil", "choose", "clip", "detach", "diverges", "dot", "dr_grpo",
    "entropy", "episode", "exp", "floor", "grad", "grpo", "independent", "keys", "kl", "leaves", "list",
    "log", "mod", "normalized", "occupancy", "optimal", "optimal_actions", "optimal_policy", "parallel",
    "pass_at_k", "policy_gradient", "ppo_clip", "qvalue", "rloo", "round", "score", "sigmoid", "size",
    "softmax", "sqrt", "subsets", "supports", "undefined", "uniform", "value",
];

pub fn names<'a>() -> impl Iterator<Item = &'a str> {
    CONDITIONAL.into_iter().chain(REDUCTIONS).chain(OTHERS.iter().copied())
}

pub fn exists(name: &str) -> bool {
    names().chain([INFINITY]).any(|known| known == name)
        || primitive(name).is_some()
        || prelude::defines(name)
}

/// The error for a built-in name that stands without arguments.
pub fn uncalled(name: &str, span: Span) -> Option<Diagnostic> {
    if name == INFINITY {
        return Some(misplaced_infinity(span));
    }
    exists(name).then(|| {
        Diagnostic::at(span, format!("`{name}` is a function, so it needs arguments"))
            .hint(format!("write `{name}(...)`"))
    })
}

pub fn misplaced_infinity(span: Span) -> Diagnostic {
    Diagnostic::at(span, "only an index, or the range of a `sum`, may run to `inf`")
        .hint("write `sum(x^t for t in 0..inf)`; for any other range, end it at a `given n: int`")
}

fn primitive(name: &str) -> Option<Op> {
    if name == "E" {
        Some(Op::Expect)
    } else {
        Op::function_named(name).filter(|op| !matches!(op, Op::Mdp | Op::Upward))
    }
}

impl Elaborator<'_> {
    pub(super) fn builtin(&mut self, name: &str, written: &Arguments, span: Span) -> Outcome<Term> {
        if name == INFINITY {
            return Err(misplaced_infinity(span));
        }
        if let [Expr { form: Form::Generator(body, clauses), .. }] = written.items.as_slice()
            && written.event.is_empty()
        {
            match name {
                "list" => return self.expression(&written.items[0]),
                _ if REDUCTIONS.contains(&name) => return self.reduction(name, body, clauses, span),
                _ if CONDITIONAL.contains(&name) => return Err(generator_for_a_value(name, span)),
                _ => {}
            }
        }
        let arguments = self.expressions(&written.items)?;
        if written.event.is_empty() {
            return self.function(name, arguments, span);
        }
        let event = Term::join(Op::And, self.expressions(&written.event)?);
        self.conditional(name, arguments, event, span)
    }

    fn conditional(
        &mut self,
        name: &str,
        mut arguments: Vec<Term>,
        event: Term,
        span: Span,
    ) -> Outcome<Term> {
        if !CONDITIONAL.contains(&name) {
            return Err(Diagnostic::at(span, format!("`{name}` takes no condition after `|`"))
                .hint("only `E`, `Pr`, `Var`, `Cov` and `law` do; arguments are separated by commas"));
        }
        check_count(name, arguments.len(), span)?;
        arguments.push(event);
        self.standard(&format!("{name}_given"), arguments, span)
    }

    /// Whether it is an infinite sum, or the name of one.
    fn is_series(&self, term: &Term) -> bool {
        let body = self.model.declarations.iter().find_map(|declaration| match declaration {
            Declaration::Define { name, body, .. } if term.is_call_of(name) => Some(body),
            _ => None,
        });
        body.unwrap_or(term).as_series().is_some()
    }

    fn function(&mut self, name: &str, mut arguments: Vec<Term>, span: Span) -> Outcome<Term> {
        match (name, arguments.as_slice()) {
            ("min" | "max", [_, _, ..]) => {
                let op = if name == "min" { Op::Min } else { Op::Max };
                let first = arguments.remove(0);
                return arguments
                    .iter()
                    .try_fold(first, |left, right| self.located(left.binary(op, right), span));
            }
            ("diverges", [x]) if self.is_series(x) => return Ok(Term::op(Op::Undefined, arguments)),
            ("diverges", _) => {
                return Err(Diagnostic::at(span, "`diverges` takes one infinite sum")
                    .hint("write `diverges(sum(1 for t in 0..inf))`"));
            }
            ("round", [_, _]) => return self.standard("rounded", arguments, span),
            ("count", [set]) if self.names.sort_of(set) == Sort::Set => {
                return self.standard("size", arguments, span);
            }
            ("score", [policy, outcome, param]) => {
                let log = Term::op(Op::Log, [policy.binary(Op::Lookup, outcome)]);
                return self.function("grad", vec![log, param.clone()], span);
            }
            ("grad", [_, param]) => self.require_param(param, span)?,
            ("grad", [_]) | ("score", [_, _]) if !self.prelude.is_being_read() => {
                self.gradients.allow_implicit_param(name, span)?;
            }
            _ => {}
        }
        check_count(name, arguments.len(), span)?;
        if REDUCTIONS.contains(&name) {
            if self.names.sort_of(&arguments[0]) == Sort::Number {
                return Err(generator_needed(name, span));
            }
            // The rules for every size of group are about sums over its index.
            let fold = Fold::named(name).filter(|fold| matches!(fold, Fold::Sum | Fold::Mean | Fold::Prod));
            if let (Some(fold), Some(group)) = (fold, prelude::as_group(&arguments[0]))
                && self.names.sort_of(group.domain) == Sort::Set
            {
                return Ok(FoldParts { fold, ..group }.to_term());
            }
            return self.standard(&format!("{name}_of"), arguments, span);
        }
        match primitive(name) {
            Some(op) => Ok(Term::op(op, arguments)),
            None if prelude::defines(name) => self.standard(name, arguments, span),
            None => Err(generator_needed(name, span)),
        }
    }
}

fn check_count(name: &str, count: usize, span: Span) -> Outcome<()> {
    let wanted = match (name, primitive(name), prelude::arity(name)) {
        _ if REDUCTIONS.contains(&name) && count != 1 => return Err(generator_needed(name, span)),
        _ if REDUCTIONS.contains(&name) => return Ok(()),
        (_, Some(op), _) if !op.accepts(count) => (1..).find(|count| op.accepts(*count)).unwrap_or(1),
        (_, _, Some(arity)) if arity != count => arity,
        _ => return Ok(()),
    };
    let or_more = matches!(name, "grad" | "value" | "optimal" | "score" | "round")
        .then(|| format!(" or {}", wanted + 1));
    let wanted = or_more.map_or(counted(wanted, "argument"), |more| format!("{wanted}{more} arguments"));
    let error = Diagnostic::at(span, format!("`{name}` takes {wanted}, but has {count} here"));
    Err(match prelude::signature(name) {
        Some(signature) => error.hint(format!("it is declared as `{signature}`")),
        None => error,
    })
}

fn generator_needed(name: &str, span: Span) -> Diagnostic {
    let also = if name == "list" { "" } else { ", a table or a tuple" };
    Diagnostic::at(span, format!("`{name}` takes a generator{also}"))
        .hint(format!("write `{name}(x[i] for i in 1..n)`"))
}

fn generator_for_a_value(name: &str, span: Span) -> Diagnostic {
    Diagnostic::at(span, format!("`{name}` takes one value, not a generator"))
        .hint(format!("reduce the generator first, as in `{name}[mean(x[i] for i)]`"))
}
