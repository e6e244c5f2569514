//! The kernel's objections to a file, as errors at a place in it.

use crate::diagnostic::{Diagnostic, Span};
use crate::kernel::context::Context;
use crate::kernel::error::{Error, Fault, Result, ScopeFault, brief};
use crate::kernel::eval::{Env, Evaluator};
use crate::kernel::statement::Declaration;
use crate::kernel::term::{Head, Op, Term};
use crate::kernel::theory::Theory;
use crate::kernel::value::Value;
use crate::model::Model;

/// The innermost place of the error that the file spells out, or else `around`.
pub fn diagnostic(model: &Model, error: &Error, around: Option<Span>) -> Diagnostic {
    let declared = |term: &Term| match term.head() {
        Head::Call(name) => model.span_of_declaration(name),
        _ => None,
    };
    let trail = error.trail().iter();
    let span = match error.fault() {
        Fault::NotALaw(_) | Fault::NotAnMdp(_) => {
            let named = trail.clone().find_map(|term| law_of_draw(model, term));
            named
                .or_else(|| trail.clone().find_map(declared))
                .or_else(|| trail.clone().find_map(|term| model.span_of(term)))
        }
        Fault::Scope(ScopeFault::HypothesisFails(_) | ScopeFault::WrongKind(_)) if around.is_some() => around,
        _ => trail.clone().find_map(|term| model.span_of(term).or_else(|| declared(term))),
    };
    let hint = match error.fault() {
        Fault::NotALaw(_) => "masses must be nonnegative and sum to 1; `w / sum(w)` normalises weights",
        Fault::Scope(ScopeFault::HypothesisFails(_)) => {
            "choose values that meet the hypothesis, or weaken it"
        }
        Fault::Scope(ScopeFault::WrongKind(_)) => {
            "a table needs every key of its set, and a given law or policy positive masses that sum to 1"
        }
        Fault::Unshown(_) | Fault::Undefined(_) => "add a hypothesis with `where`, or guard it with `if`",
        Fault::NotAnMdp(_) => {
            "a state is terminal, or has rows and an entry in the policy; check the spelling and case of names"
        }
        Fault::EndlessEpisode => "give the mdp a `horizon`; `value` and `optimal` do not need one",
        Fault::Mistyped { expected: "a number", found } if found.starts_with("the truth value") => {
            "a condition is no number; write `if condition then 1 else 0`"
        }
        Fault::Mistyped { .. } => "check what kind of value each name here stands for",
        Fault::TooLarge(_) | Fault::TooManyOutcomes(_) => "make the sets or ranges smaller",
        _ => "the language reference describes what may stand here",
    };
    Diagnostic { span: span.or(around), ..Diagnostic::new(error.to_string()) }.hint(hint)
}

/// Where the law of a draw was declared, if it has a name of its own.
fn law_of_draw(model: &Model, draw: &Term) -> Option<Span> {
    let mut law = model.declarations.iter().find_map(|declaration| match declaration {
        Declaration::Draw { name, law, .. } if draw.is_call_of(name) => Some(law),
        _ => None,
    })?;
    while let Some([table, _]) = law.as_op(Op::Lookup) {
        law = table;
    }
    model.laws.iter().find(|(name, _)| law.is_call_of(name)).map(|(_, span)| *span)
}

/// Checks the masses of each name that was declared as a law or a policy, and that `theory` has.
pub fn check_laws(model: &Model, theory: &Theory) -> std::result::Result<(), Diagnostic> {
    for (name, span) in &model.laws {
        let call = Term::named(name);
        let is_closed = theory.definition(&call).is_some_and(|definition| definition.parameters.is_empty());
        let uses = theory.uses(&call);
        if is_closed
            && !uses.abstractions
            && !uses.draws
            && let Err(error) = check_law(theory, &call)
        {
            let located = diagnostic(model, &error, Some(*span));
            match error.fault() {
                Fault::Unshown(_) => {}
                Fault::NotALaw(_) => return Err(Diagnostic { span: Some(*span), ..located }),
                _ => return Err(located),
            }
        }
    }
    Ok(())
}

fn check_law(theory: &Theory, law: &Term) -> Result<()> {
    let context = Context::root(theory);
    let mut check = |evaluator: &mut Evaluator| {
        let value = evaluator.eval(law, &Env::default())?;
        check_rows(evaluator, &value, &[]).map(|()| 0.into())
    };
    check(&mut context.evaluator())?;
    // These sum to 1 by their form, which saves an evaluation for each coordinate.
    let is_normalised =
        ["softmax", "normalized", "bernoulli"].iter().any(|name| theory.reveal(law).is_call_of(name));
    for param in theory.params().iter().filter(|_| theory.uses(law).params && !is_normalised) {
        let gradient = law.binary(Op::Grad, &Term::named(param));
        context.evaluator().along_each_coordinate(&gradient, &mut check)?;
    }
    Ok(())
}

fn check_rows(evaluator: &mut Evaluator, value: &Value, path: &[&Value]) -> Result<()> {
    match value.as_table() {
        Ok(table) if matches!(table.values.first(), Some(Value::Table(_))) => {
            table.entries().try_for_each(|(key, row)| check_rows(evaluator, row, &[path, &[key]].concat()))
        }
        _ => evaluator.check_law(value).map_err(|error| match error.fault() {
            Fault::NotALaw(what) if !path.is_empty() => {
                let path = Vec::from_iter(path.iter().map(|key| brief(&key.to_term())));
                Fault::NotALaw(format!("{what}, in the row {}", path.join(", "))).into()
            }
            _ => error,
        }),
    }
}
