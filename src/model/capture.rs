//! Random arguments of definitions.
//!
//! A call stands for the body with the arguments written in, so an `E` in the body binds the draws
//! of an argument too. `let bias(g) = E[g] - v` wants that. `let V(s) = E[R | X = s]` does not:
//! `V(X)` would become `E[R | X = X]`. A summary of each definition tells the two apart.

use std::collections::{BTreeSet, HashMap};

use super::generators::entry;
use super::{Elaborator, Outcome};
use crate::diagnostic::{Diagnostic, Span};
use crate::kernel::statement::{Declaration, Parameter};
use crate::kernel::term::{Fold, Head, Name, Op, Term, fresh_name};

/// How a definition uses a parameter in one place. The innermost `E` around the place decides.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    /// Beneath no `E`, so that a random argument makes the call random.
    Outside,
    /// Beneath an `E` that has no draws of its own, and so is there for the argument's.
    Averaged,
    /// Beneath an `E` with draws of its own, as a key, an index or a value conditioned on.
    Fixed,
    /// Beneath an `E` with draws of its own, in any other way.
    Mixed,
}

/// The use that a parameter would have in a place, and whether that place is an event conditioned
/// on. An argument stands in as many places as its parameter does.
type Places = BTreeSet<(Use, bool)>;

#[derive(Clone, Default, PartialEq)]
struct Summary {
    /// It has draws outside every `E`, whatever its arguments are.
    is_random: bool,
    /// For each parameter. Empty for a draw.
    uses: Vec<BTreeSet<Use>>,
    /// For each parameter, whether it has a range. Empty for a draw, all of whose parameters do.
    is_index: Vec<bool>,
    /// Its last argument is an event to condition on.
    is_conditional: bool,
}

/// By kernel name.
#[derive(Default)]
pub struct Summaries(HashMap<Name, Summary>);

impl Summary {
    fn has(&self, position: usize, wanted: Use) -> bool {
        self.uses.get(position).map_or(wanted == Use::Outside, |uses| uses.contains(&wanted))
    }

    /// Where an argument stands when the call stands in `places`.
    fn places(&self, position: usize, places: &Places, averages_draws: bool) -> Places {
        let is_index = self.is_index.get(position).is_none_or(|is_index| *is_index);
        let mut found = match (self.has(position, Use::Outside), is_index) {
            (false, _) => Places::new(),
            (true, false) => within(places),
            (true, true) => as_key(places),
        };
        if self.has(position, Use::Averaged) {
            found.insert((beneath(averages_draws), self.is_conditional && position + 1 == self.uses.len()));
        }
        found.extend(
            [Use::Fixed, Use::Mixed]
                .into_iter()
                .filter(|one| self.has(position, *one))
                .map(|one| (one, false)),
        );
        found
    }
}

fn beneath(has_draws: bool) -> Use {
    if has_draws { Use::Mixed } else { Use::Averaged }
}

fn within(places: &Places) -> Places {
    places.iter().map(|&(one, _)| (one, false)).collect()
}

fn as_key(places: &Places) -> Places {
    places.iter().map(|&(one, _)| (if one == Use::Mixed { Use::Fixed } else { one }, false)).collect()
}

impl Summaries {
    /// A first summary of a name, which serves its calls of itself.
    pub fn begin(&mut self, name: &Name, is_draw: bool) {
        self.0.insert(name.clone(), Summary { is_random: is_draw, ..Summary::default() });
    }

    pub fn summarize(&mut self, declaration: &Declaration, is_conditional: bool) {
        let Declaration::Define { name, parameters, body } = declaration else {
            if let Some(name) = declaration.name() {
                self.begin(name, matches!(declaration, Declaration::Draw { .. }));
            }
            return;
        };
        let is_index = parameters.iter().map(|parameter| parameter.domain.is_some()).collect();
        let uses = vec![BTreeSet::new(); parameters.len()];
        let mut summary = Summary { is_random: false, uses, is_index, is_conditional };
        // A definition may call itself. Each round can only add to the summary, so this ends.
        loop {
            self.0.insert(name.clone(), summary.clone());
            summary.is_random |= self.is_random(body);
            if !parameters.is_empty() {
                self.visit(body, &Places::from([(Use::Outside, false)]), parameters, &mut summary.uses);
            }
            if self.0[name] == summary {
                return;
            }
        }
    }

    /// Whether the term has draws outside every `E`.
    pub fn is_random(&self, term: &Term) -> bool {
        let summary = match term.head() {
            Head::Op(op) if op.binds_draws() => return false,
            Head::Call(name) => self.0.get(name),
            _ => None,
        };
        summary.is_some_and(|summary| summary.is_random)
            || term.children().iter().enumerate().any(|(position, child)| {
                summary.is_none_or(|summary| summary.has(position, Use::Outside)) && self.is_random(child)
            })
    }

    fn visit(&self, term: &Term, places: &Places, parameters: &[Parameter], uses: &mut [BTreeSet<Use>]) {
        if let Head::Var(name) = term.head()
            && let Some(position) = parameters.iter().position(|parameter| parameter.name == *name)
        {
            // A name with a range is a table, and reading a table never reaches into the key.
            let is_index = parameters[position].domain.is_some();
            let as_used =
                |&(one, _): &(Use, bool)| if is_index && one != Use::Outside { Use::Fixed } else { one };
            uses[position].extend(places.iter().map(as_used));
        }
        for (child, places) in term.children().iter().zip(self.places_of_children(term, places)) {
            self.visit(child, &places, parameters, uses);
        }
    }

    fn places_of_children(&self, term: &Term, places: &Places) -> Vec<Places> {
        match (term.head(), term.children()) {
            (Head::Op(op), [body]) if op.binds_draws() => {
                vec![Places::from([(beneath(self.is_random(body)), false)])]
            }
            (Head::Op(Op::Lookup), _) => vec![within(places), as_key(places)],
            (Head::Op(Op::And | Op::Or | Op::Not) | Head::Fold(Fold::All | Fold::Any, _), parts) => {
                vec![places.clone(); parts.len()]
            }
            (Head::Op(op), sides) if op.is_comparison() || *op == Op::In => {
                let (events, others): (Places, Places) = places.iter().partition(|(_, is_event)| *is_event);
                let value = &as_key(&events) | &others;
                sides
                    .iter()
                    .map(|side| if self.is_random(side) { within(places) } else { value.clone() })
                    .collect()
            }
            (Head::Call(name), arguments) if self.0.contains_key(name) => {
                let summary = &self.0[name];
                let mut numbered = arguments.iter().enumerate();
                let averages_draws =
                    numbered.any(|(at, x)| summary.has(at, Use::Averaged) && self.is_random(x));
                (0..arguments.len())
                    .map(|position| summary.places(position, places, averages_draws))
                    .collect()
            }
            (_, children) => vec![within(places); children.len()],
        }
    }
}

impl Elaborator<'_> {
    /// A call of a declared name. A random argument that its body would average over by accident
    /// is passed through a variable, which is a value and is never captured.
    pub(super) fn call_without_capture(
        &mut self,
        written: &str,
        name: &Name,
        mut arguments: Vec<Term>,
        span: Span,
    ) -> Outcome<Term> {
        let mut held: Vec<(Name, Term)> = vec![];
        for position in 0..arguments.len() {
            let has = |wanted| self.capture.0.get(name).is_some_and(|summary| summary.has(position, wanted));
            if !(has(Use::Fixed) || has(Use::Mixed)) || !self.capture.is_random(&arguments[position]) {
                continue;
            }
            if has(Use::Mixed) || has(Use::Averaged) {
                return Err(self.ambiguous(written, &arguments, position, span));
            }
            let variable = fresh_name(&"held".into(), |name| {
                let mut others = arguments.iter().chain(held.iter().map(|(_, value)| value));
                self.is_taken(name)
                    || held.iter().any(|(used, _)| **used == *name)
                    || others.any(|x| x.binds(name))
            });
            let value = std::mem::replace(&mut arguments[position], Term::var(&variable));
            held.push((variable, value));
        }
        held.into_iter().try_rfold(Term::call(name.clone(), arguments), |call, (variable, value)| {
            let list =
                Term::fold(Fold::List, &variable, Term::op(Op::Tuple, [value]), Term::truth(true), call);
            self.located(entry(&list, 0), span)
        })
    }

    fn ambiguous(&self, written: &str, arguments: &[Term], position: usize, span: Span) -> Diagnostic {
        let mut shown: Vec<String> = arguments.iter().map(|argument| argument.readable(&|_| false)).collect();
        let variable = self.fresh("v");
        let argument = std::mem::replace(&mut shown[position], variable.to_string());
        let call = format!("{written}({})", shown.join(", "));
        let message =
            format!("it is not clear whether the expectation in `{written}` also averages over `{argument}`");
        Diagnostic::at(self.model.span_of(&arguments[position]).unwrap_or(span), message).hint(format!(
            "to hold it fixed, write `first({call} for {variable} in ({argument},))`; \
             to average over it, write the body of `{written}` here with `{argument}` in it"
        ))
    }
}
