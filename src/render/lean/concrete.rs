//! Statements without unknowns, as terms of the library that Lean's kernel evaluates.

use std::collections::{BTreeSet, HashMap};

use super::text::{applied, list, name, signed_sum};
use super::{Exported, Part, beyond};
use crate::kernel::error::Fault;
use crate::kernel::eval::{Env, Evaluator, Weight};
use crate::kernel::number::{Facts, Rational};
use crate::kernel::statement::{Binder, Statement};
use crate::kernel::term::{Fold, Head, Name, Op, Term};
use crate::kernel::theory::{Definition, Draw, Meaning, Theory};

/// The most outcomes of one family of draws that Lean is asked to list.
const OUTCOMES: u64 = 500;
const LABEL_BYTES: usize = 100;

/// The declarations of one theory that the statements so far have needed.
pub struct Concrete<'t> {
    theory: &'t Theory,
    declared: HashMap<Name, Exported<()>>,
    /// Each after those that it mentions.
    pub declarations: String,
    pub parts: BTreeSet<Part>,
}

impl<'t> Concrete<'t> {
    pub fn new(theory: &'t Theory) -> Self {
        Concrete { theory, declared: HashMap::new(), declarations: String::new(), parts: BTreeSet::new() }
    }

    /// One part, for all values of the variables and all outcomes at which the hypotheses hold.
    pub fn part(&mut self, statement: &Statement, part: &Term) -> Exported<String> {
        self.parts.insert(Part::Evaluator);
        let hypothesis = Term::join(Op::And, statement.hypotheses.clone());
        let guarded = if hypothesis.is_true() {
            part.clone()
        } else {
            Term::op(Op::If, [hypothesis, part.clone(), Term::truth(true)])
        };
        let mut text = self.term(&guarded)?;
        if self.theory.uses(&guarded).draws {
            text = applied("surely", [text]);
        }
        for variable in statement.variables.iter().rev() {
            text = format!("(allOf {} fun {} => {text})", self.term(&variable.domain)?, name(&variable.name));
        }
        Ok(text)
    }

    fn terms(&mut self, terms: &[Term]) -> Exported<Vec<String>> {
        terms.iter().map(|term| self.term(term)).collect()
    }

    /// In brackets, unless it needs none.
    pub fn term(&mut self, term: &Term) -> Exported<String> {
        Ok(match term.head() {
            Head::Number(value) => number(value),
            Head::Truth(truth) => if *truth { "yes" } else { "no" }.into(),
            Head::Label(word) if word.len() > LABEL_BYTES || !word.chars().all(is_label_character) => {
                return beyond(format!("a label of more than {LABEL_BYTES} bytes"));
            }
            Head::Label(word) => format!("(label \"{word}\")"),
            Head::Var(variable) => name(variable),
            Head::Call(called) => {
                self.declare(called)?;
                applied(&name(called), self.terms(term.children())?)
            }
            Head::Fold(fold, variable) => self.fold(*fold, variable, term.children())?,
            Head::Op(op) => self.primitive(*op, term)?,
        })
    }

    fn fold(&mut self, fold: Fold, variable: &Name, children: &[Term]) -> Exported<String> {
        let (texts, variable) = (self.terms(children)?, name(variable));
        let mut domain = texts[0].clone();
        if !children[1].is_true() {
            domain = format!("(those {domain} fun {variable} => {})", texts[1]);
        }
        Ok(format!("({}Of {domain} fun {variable} => {})", fold.name(), texts[2]))
    }

    fn primitive(&mut self, op: Op, term: &Term) -> Exported<String> {
        let texts = self.terms(term.children())?;
        let infix = |symbol: &str| format!("({})", texts.join(&format!(" {symbol} ")));
        let prefix = |function: &str| applied(function, &texts);
        self.parts.extend(parts_for(op, term));
        Ok(match op {
            Op::Add => format!("({})", signed_sum(term.children(), &texts)),
            Op::Mul => infix("*"),
            Op::Div => infix("/"),
            Op::Neg => format!("(-{})", texts[0]),
            Op::Eq => infix("=?"),
            Op::Ne => infix("≠?"),
            Op::Lt => infix("<?"),
            Op::Le => infix("≤?"),
            Op::Gt => infix(">?"),
            Op::Ge => infix("≥?"),
            Op::And => infix("and?"),
            Op::Or => infix("or?"),
            Op::Not => prefix("negation"),
            Op::In => prefix("member"),
            Op::If => prefix("branch"),
            Op::Pow => prefix("pow"),
            Op::Min => prefix("smaller"),
            Op::Max => prefix("larger"),
            Op::Range => prefix("range"),
            Op::Expect => prefix("E"),
            Op::Undefined => prefix("isUndefined"),
            Op::Lookup => format!("{}⟦{}⟧", texts[0], texts[1]),
            Op::Tuple => applied("tuple", [list(&texts)]),
            Op::Set => applied("setOf", [list(&texts)]),
            Op::Table => {
                let pairs = Vec::from_iter(texts.chunks(2).map(|pair| format!("({})", pair.join(", "))));
                applied("table", [list(&pairs)])
            }
            Op::Grad => {
                let param = self.theory.param_of(term).ok().flatten();
                let Some((Head::Call(called), param)) = param.as_ref().map(|param| (param.head(), param))
                else {
                    return beyond("the gradient of a given policy");
                };
                applied("grad", [&self.position(called).to_string(), &self.term(param)?, &texts[0]])
            }
            Op::Value | Op::QValue => applied("value offered", [&texts[0], &texts[1], &list(&texts[2..])]),
            Op::Optimal => applied("optimal offered", [&texts[0], &list(&texts[1..])]),
            _ => match op.function_name() {
                Some(function) if SAME_NAME.contains(&function) => prefix(function),
                function => return beyond(format!("`{}`", function.unwrap_or("an operator"))),
            },
        })
    }

    fn position(&self, called: &Name) -> usize {
        self.theory.declarations().iter().take_while(|declaration| declaration.name() != Some(called)).count()
    }

    fn declare(&mut self, called: &Name) -> Exported<()> {
        if !self.declared.contains_key(called) {
            // A recursive declaration finds this while it is being written.
            self.declared.insert(called.clone(), Ok(()));
            let declared =
                self.declaration(called, self.position(called)).map(|text| self.declarations += &text);
            self.declared.insert(called.clone(), declared);
        }
        self.declared[called].clone()
    }

    fn declaration(&mut self, called: &Name, position: usize) -> Exported<String> {
        let (variables, body, is_recursive) = match self.theory.entry(called).map(|entry| &entry.meaning) {
            Some(Meaning::Param(Some(value))) => {
                (vec![], applied("param", [position.to_string(), self.term(value)?]), false)
            }
            Some(Meaning::Definition(definition)) => {
                let variables = Vec::from_iter(definition.parameters.iter().map(|one| name(&one.name)));
                (variables, self.definition(called, definition)?, definition.recursive)
            }
            Some(Meaning::Draw(draw)) => {
                self.check_outcomes(called, &draw.indices)?;
                let variables = Vec::from_iter(draw.indices.iter().map(|index| name(&index.name)));
                let body = self.draw(position, draw, &variables)?;
                (variables, body, draw.recursive)
            }
            _ => return beyond(format!("`{called}`, which has no value")),
        };
        let (own, kind) = (name(called), "Term → ".repeat(variables.len()));
        let variables = variables.join(" ");
        Ok(match (variables.is_empty(), is_recursive) {
            (true, _) => format!("def {own} : Term := {body}\n"),
            (_, false) => format!("def {own} ({variables} : Term) : Term := {body}\n"),
            (_, true) => format!("def {own} : {kind}Term := recursive fun {own} {variables} => {body}\n"),
        })
    }

    fn definition(&mut self, called: &Name, definition: &Definition) -> Exported<String> {
        let mut body = self.term(&definition.body)?;
        let reads_draws = self.theory.entry(called).is_some_and(|entry| entry.uses.draws);
        if !reads_draws && definition.passing.iter().all(|passing| !passing.by_name) {
            body = applied("steady", [body]);
        }
        for (parameter, passing) in definition.parameters.iter().zip(&definition.passing).rev() {
            let variable = name(&parameter.name);
            body = match &parameter.domain {
                _ if passing.by_name => body,
                Some(domain) => self.index(&variable, domain, &body)?,
                None => format!("(evaluated {variable} fun {variable} => {body})"),
            };
        }
        Ok(body)
    }

    fn index(&mut self, variable: &str, domain: &Term, body: &str) -> Exported<String> {
        Ok(format!("(index {variable} {} fun {variable} => {body})", self.term(domain)?))
    }

    fn draw(&mut self, position: usize, draw: &Draw, variables: &[String]) -> Exported<String> {
        let mut law = self.term(&draw.law)?;
        if !self.theory.uses(&draw.law).draws {
            law = applied("steady", [law]);
        }
        let mut body = applied("draw", [position.to_string(), list(variables), law]);
        for (index, variable) in draw.indices.iter().zip(variables).rev() {
            body = self.index(variable, &index.domain, &body)?;
        }
        Ok(body)
    }

    /// Refuses at once what Lean would spend all its time on.
    fn check_outcomes(&self, called: &Name, indices: &[Binder]) -> Exported<()> {
        let one = Term::call(called.clone(), indices.iter().map(|index| Term::var(&index.name)).collect());
        let all = indices.iter().rev().fold(one, |body, index| {
            Term::fold(Fold::List, &index.name, index.domain.clone(), Term::truth(true), body)
        });
        let facts = Facts::default();
        let listed = Evaluator::new(self.theory, &facts).explore(
            &Weight::whole(OUTCOMES),
            &|evaluator| evaluator.eval(&all, &Env::default()),
            &mut |_, _, _| Ok(()),
        );
        match listed {
            Err(error) if error.is_fatal() || matches!(error.fault(), Fault::TooManyOutcomes(_)) => {
                beyond(format!("more than {OUTCOMES} outcomes of `{called}`"))
            }
            _ => Ok(()),
        }
    }
}

/// The primitives that the library defines under the name that certificates use.
const SAME_NAME: &[&str] = &[
    "keys", "concat", "tabulate", "distinct", "leaves", "sorted", "subsets", "log", "exp", "sqrt", "abs",
    "floor", "choose", "detach", "law", "mdp", "episode",
];

fn parts_for(op: Op, term: &Term) -> &'static [Part] {
    let is_whole = |term: &Term| term.as_number().is_some_and(Rational::is_integer);
    match op {
        Op::Log | Op::Exp | Op::Sqrt => &[Part::Reals, Part::ExactIsReal],
        Op::Pow if !is_whole(&term.children()[1]) => &[Part::Reals, Part::ExactIsReal],
        Op::Mdp | Op::Episode | Op::Value | Op::QValue | Op::Optimal => &[Part::Mdps],
        _ => &[],
    }
}

fn is_label_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn number(value: &Rational) -> String {
    if value.is_integer() && !value.is_negative() {
        value.to_string()
    } else {
        format!("(rational ({value}))")
    }
}
