//! A theory's givens, hypotheses and draws in Lean, and the facts that proofs take from them.

use std::fmt::Write;

use super::super::text::{applied, list, name};
use super::super::{Exported, beyond};
use super::flatten::Flattener;
use super::write::{Sort, Writer};
use crate::kernel::statement::{Declaration, Type};
use crate::kernel::term::{Name, Op, Term};
use crate::kernel::theory::Theory;

pub struct Model<'t> {
    pub writer: Writer<'t>,
    /// The fields of `Givens`, and of `Assumed`.
    givens: String,
    assumed: String,
    /// Tactics that put the hypotheses into the context, one a line.
    pub facts: String,
    /// Tactics that multiply the two bounds on a number, which linear arithmetic would not.
    pub products: String,
    /// Proofs that the masses of a given law, or their slopes, have the right sum.
    totals: Vec<String>,
    pub families: Vec<Family>,
}

pub struct Family {
    /// As a `Family K`, and as a `Family (Dual K)` if its masses can be differentiated.
    real: String,
    moving: Option<String>,
    /// That each of its draws came out as one of its outcomes.
    possible: String,
}

/// A variable that no certificate can name.
pub fn outcome_variable() -> Name {
    "an outcome".into()
}

/// A proof of `Each`, from one that serves for each family.
pub fn for_each(proof: &str, families: usize) -> String {
    (0..families).fold("trivial".into(), |rest, _| format!("⟨{proof}, {rest}⟩"))
}

impl<'t> Model<'t> {
    pub fn new(theory: &'t Theory) -> Exported<Self> {
        let writer = Writer { theory, families: vec![], labels: Default::default() };
        let [givens, assumed, facts, products] = Default::default();
        let mut model = Model { writer, givens, assumed, facts, products, totals: vec![], families: vec![] };
        for (position, declaration) in theory.declarations().iter().enumerate() {
            match declaration {
                Declaration::Given { name, ranges_over } => model.given(name, ranges_over)?,
                Declaration::Param { name, value: None } => model.given(name, &Type::Real)?,
                Declaration::Assume(hypothesis) => model.assume(position, hypothesis)?,
                Declaration::Draw { name, .. } => {
                    // A statement that reads a draw which is left out here is not exported.
                    if let Ok(family) = model.family(name) {
                        model.writer.families.push(name.clone());
                        model.families.push(family);
                    }
                }
                _ => {}
            }
        }
        Ok(model)
    }

    fn domain(&self, set: &Term) -> Exported<String> {
        self.writer.domain(&Flattener::new(self.writer.theory).domain(set)?)
    }

    fn given(&mut self, given: &Name, kind: &Type) -> Exported<()> {
        let (field, depth) = (name(given), kind.sets().len() - kind.innermost().sets().len());
        let keys = String::from_iter((0..depth).map(|level| format!(" k{level}")));
        let own = format!("(g.{field}{keys})");
        let (entry, hypothesis, facts, totals): (_, _, &[&str], &[&str]) = match kind.innermost() {
            Type::Set => ("List Int", format!("IsSet {own}"), &[".1", ".2"], &[]),
            Type::Member(set) => ("Int", format!("{own} ∈ {}", self.domain(set)?), &[""], &[]),
            Type::Law(set) => ("Int → K", format!("IsLaw {} {own}", self.domain(set)?), &[".1"], &[".2"]),
            Type::Policy(set) => {
                ("Int → Dual K", format!("IsPolicy {} {own}", self.domain(set)?), &[".1.1"], &[".1.2", ".2"])
            }
            Type::Int => ("Int", String::new(), &[], &[]),
            _ => ("K", String::new(), &[], &[]),
        };
        self.givens += &format!("  {field} : {}{entry}\n", "Int → ".repeat(depth));
        if !facts.is_empty() {
            self.assumed += &format!("  {field}{keys} : {hypothesis}\n");
        }
        let binder = if depth == 0 { String::new() } else { format!("fun{keys} => ") };
        self.facts.extend(facts.iter().map(|path| format!("  have := {binder}(h.{field}{keys}){path}\n")));
        self.totals.extend(totals.iter().map(|path| format!("(h.{field}{}){path}", " _".repeat(depth))));
        Ok(())
    }

    fn assume(&mut self, position: usize, hypothesis: &Term) -> Exported<()> {
        let flat = self.writer.flat(hypothesis)?;
        self.assumed += &format!("  assumption{position} : {}\n", self.writer.write(&flat, Sort::Condition)?);
        self.facts += &format!("  have := h.assumption{position}\n");
        let earlier = position.checked_sub(1).map(|earlier| &self.writer.theory.declarations()[earlier]);
        if let (Some(Declaration::Assume(earlier)), Some([x, _])) = (earlier, hypothesis.as_op(Op::Lt))
            && earlier.as_op(Op::Lt).is_some_and(|sides| sides[1] == *x)
        {
            self.products +=
                &format!("(try have := between h.assumption{} h.assumption{position}); ", position - 1);
        }
        for cast in self.casts(&flat)? {
            self.facts += &format!("  {cast}\n");
        }
        Ok(())
    }

    /// Tactics that carry the comparisons of integers in a flat condition over to the reals.
    pub fn casts(&self, condition: &Term) -> Exported<Vec<String>> {
        let conjuncts = condition.operands(Op::And).into_iter().filter(|conjunct| {
            conjunct.as_comparison().is_some()
                && conjunct.children().iter().all(|side| self.writer.is_integer(side))
        });
        conjuncts
            .map(|conjunct| {
                Ok(format!("have := {}", applied("casts K", self.writer.integers(conjunct.children())?)))
            })
            .collect()
    }

    fn family(&self, called: &Name) -> Exported<Family> {
        let (writer, call) = (&self.writer, Term::call(called.clone(), vec![]));
        let Some(draw) = writer.theory.draw(&call) else { return beyond("this draw") };
        let (index, indices) = match &draw.indices[..] {
            [] => ("i".into(), "[0]".into()),
            [index] => (name(&index.name), self.domain(&index.domain)?),
            _ => return beyond("a draw with several indices"),
        };
        let keys = Flattener::new(writer.theory).domain(&draw.law)?;
        if writer.theory.uses(&keys).draws || writer.theory.uses(&draw.law).expectations {
            return beyond("a law of this kind");
        }
        let (outcomes, outcome) = (writer.domain(&keys)?, outcome_variable());
        let mass = draw.law.binary(Op::Lookup, &Term::var(&outcome));
        let family = |sort| -> Exported<String> {
            let mass = writer.text(&mass, sort)?;
            Ok(format!("⟨{indices}, fun {index} => {outcomes}, fun {index} ω {} => {mass}⟩", name(&outcome)))
        };
        let possible = format!("(∀ {index} ∈ {indices}, ω {} {index} ∈ {outcomes})", self.families.len());
        Ok(Family { real: family(Sort::Real)?, moving: family(Sort::Moving).ok(), possible })
    }

    /// The start of a term or tactic that spells out the hypothesis `possible`, for the side conditions within an outcome.
    pub fn outcome_facts(&self) -> String {
        let each = String::from_iter(self.families.iter().map(|family| format!("{} ∧ ", family.possible)));
        let lone =
            (0..self.families.len()).filter(|&family| self.families[family].possible.contains(" ∈ [0],"));
        let lone = lone.map(|family| format!("; have := outcomes{}.1 0 (.head _)", ".2".repeat(family)));
        format!("have outcomes : {each}True := possible{}", String::from_iter(lone))
    }

    /// A tactic that shows that masses sum to 1.
    pub fn total(&self, sort: Sort) -> String {
        let known =
            String::from_iter(self.totals.iter().map(|total| format!("| with_reducible exact {total} ")));
        let parts = if sort == Sort::Moving { "apply Dual.ext <;> differentiate <;> " } else { "" };
        format!("{parts}(first {known}| (list_sums <;> algebra))")
    }

    /// The Lean definitions, with those of the draws beneath `grad` only if they are wanted.
    pub fn text(&self, is_moving: bool) -> String {
        let mut text =
            String::from("open General\nopen Lean.Grind (CommRing)\nvariable {K : Type} [Reals K]\n");
        for (label, number) in self.writer.labels.borrow().iter().zip(super::write::FIRST_LABEL..) {
            text += &super::super::text::comment(&format!("The label {label} is {number}."));
        }
        let _ = write!(text, "\nstructure Givens (K : Type) where\n{}", self.givens);
        let _ = write!(text, "\nstructure Assumed (g : Givens K) : Prop where\n{}", self.assumed);
        text += &self.draws(Sort::Real, self.families.iter().map(|family| family.real.clone()).collect());
        let moving = self.families.iter().map(|family| family.moving.clone()).collect::<Option<Vec<_>>>();
        text + &moving
            .filter(|_| is_moving)
            .map(|families| self.draws(Sort::Moving, families))
            .unwrap_or_default()
    }

    fn draws(&self, sort: Sort, families: Vec<String>) -> String {
        let fits =
            format!("⟨by side, by intro _ _ _; dsimp only; {}, fun _ _ => by reads⟩", self.total(sort));
        format!(
            "\ndef {draws} (g : Givens K) : List (Family ({})) := {}\n\n\
             theorem {draws}_valid (g : Givens K) (h : Assumed g) : Valid ({draws} g) := by\n{}  exact {}\n",
            sort.text(),
            list(&families),
            self.facts,
            for_each(&fits, families.len()),
            draws = sort.draws(),
        )
    }
}
