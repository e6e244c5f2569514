//! The tactic for each rule, from the lemmas of `library/Rules.lean`. None of this is trusted.

use indexmap::IndexSet;

use super::super::text::{list, name};
use super::super::{Exported, beyond};
use super::flatten::Flattener;
use super::model::{for_each, outcome_variable};
use super::write::{Sort, spaced, symbol};
use super::{General, hypotheses, lemma_name, reads_draws};
use crate::kernel::chain::Theorem;
use crate::kernel::context::bound_on;
use crate::kernel::rules::Rule;
use crate::kernel::term::{Fold, FoldParts, Head, Op, Term, fresh_name};

fn found<T>(part: Option<T>) -> Exported<T> {
    part.map_or_else(|| beyond("this form of a link"), Ok)
}

/// An `E`, a sum or a mean, as a map from functions to numbers.
struct Operator<'a> {
    /// The Lean variable that it binds.
    variable: String,
    body: &'a Term,
    is_constant: Box<dyn Fn(&Term) -> bool + 'a>,
    linearity: String,
    /// A proof of what it gives for the function that is 1.
    of_one: String,
}

impl General<'_> {
    /// A tactic that shows `from = to`.
    pub(super) fn by_rule(&self, rule: &Rule, from: &Term, to: &Term, sort: Sort) -> Exported<String> {
        let writer = &self.model.writer;
        let is_product = matches!(from.head(), Head::Fold(Fold::Prod, _));
        Ok(match rule {
            Rule::Linear | Rule::Split(_) | Rule::Partition(_) | Rule::Restrict if is_product => {
                return beyond(format!("the rule `{}` on a product with unknowns", rule.name()));
            }
            Rule::Cite(theorem, part, values) => self.cite(theorem, *part, values, to)?,
            Rule::Algebra | Rule::Assumption(_) | Rule::Power => self.arithmetic("", from, to, sort)?,
            Rule::Decide => {
                self.arithmetic(&format!("{}take_apart <;> ", self.model.products), from, to, sort)?
            }
            Rule::Compute | Rule::Enumerate => self.compute(from, to, sort)?,
            Rule::Unfold | Rule::Entry | Rule::Cases => "alike".into(),
            Rule::Branch => {
                "first | exact if_pos (by side) | exact if_neg (by side) | exact ite_self _".into()
            }
            Rule::Indicator => match from.as_op(Op::If) {
                _ if from.as_sum().is_some() => "exact sum_indicator (by grind)".into(),
                Some([condition, ..]) if condition.as_fold().is_some() && is_indicator(from) => {
                    format!("exact indicator_{} (by grind)", found(condition.as_fold())?.fold.name())
                }
                _ => "grind".into(),
            },
            Rule::Each => self.each(from)?,
            Rule::Derive if self.theory().uses(from).expectations => {
                "differentiate <;> (try simp only [Dual.value_E (moving := movingDraws g) (draws := draws g) \
                 (by simp only [movingDraws, draws, List.map, Dual.values]; all_goals differentiate)]) \
                 <;> differentiate <;> alike"
                    .into()
            }
            Rule::Derive => "differentiate <;> alike".into(),
            Rule::Total => self.model.total(sort),
            Rule::Linear => self.linear(from, sort)?,
            Rule::Swap => self.swap(from, to, sort)?,
            Rule::Split(point) => format!(
                "refine (split {} (d := {}) (by side) (by side) (by side) (by grind)).trans ?_; alike",
                writer.text(point, Sort::Integer)?,
                self.condition_of(found(to.children().last())?)?,
            ),
            Rule::Partition(_) => "exact partition (by grind)".into(),
            Rule::Restrict if to.as_sum().is_none() => "exact sum_none (by grind)".into(),
            Rule::Restrict => "exact restrict (by side) (by side) (by grind)".into(),
            Rule::Count if is_product => {
                format!("refine count_factors ?_; {}", self.count(found(from.as_fold())?)?)
            }
            Rule::Count => self.count(found(from.as_sum())?)?,
            Rule::Telescope(partial) => format!(
                "refine (telescope (fun {} => {}) (by side) (by intros; alike)).trans ?_; alike",
                name(found(from.as_sum())?.variable),
                writer.text(partial, sort)?,
            ),
            Rule::Independent if to.as_fold().is_some() => self.independent_factors(to, sort)?,
            Rule::Independent => self.independent(to, sort)?,
            Rule::Expand(draw) => {
                let flat = writer.flat(from)?;
                let (proof, rest) =
                    self.expanded(&found(flat.as_op(Op::Expect))?[0], &writer.flat(draw)?, sort)?;
                let constant = if self.theory().uses(&rest).draws { String::new() } else { constant(sort) };
                format!("refine {proof}.trans ?_; dsimp only; {constant}all_goals alike")
            }
            other => return beyond(format!("the rule `{}` with unknowns", other.name())),
        })
    }

    /// Ends in arithmetic, after the tactics of `preparation`.
    pub(super) fn arithmetic(
        &self,
        preparation: &str,
        from: &Term,
        to: &Term,
        sort: Sort,
    ) -> Exported<String> {
        let (goal, ending) = match (sort.is_proposition(), to.is_true()) {
            (true, true) => {
                ("refine eq_true ?_; ", "first | algebra | side | (list_sums <;> differentiate <;> side)")
            }
            (true, false) => ("", "compared"),
            (false, _) => ("", "algebra"),
        };
        let denominators =
            self.denominators(&[from, to], if sort.is_proposition() { Sort::Real } else { sort })?;
        Ok(format!("{goal}{denominators}{preparation}({ending})"))
    }

    fn cite(
        &self,
        theorem: &std::sync::Arc<Theorem>,
        part: usize,
        values: &[Term],
        to: &Term,
    ) -> Exported<String> {
        let step = found(self.verified.step_of(theorem))?;
        let values = values.iter().map(|value| self.model.writer.text(value, Sort::Integer));
        let cited = format!(
            "({} g h{}{}{}){}.1",
            lemma_name(step),
            if reads_draws(self.theory(), &step.statement) { " ω possible" } else { "" },
            spaced(&values.collect::<Exported<Vec<_>>>()?),
            " (by side)".repeat(hypotheses(&step.statement).len()),
            ".2".repeat(part),
        );
        let goal = if to.is_true() { "refine eq_true ?_; " } else { "" };
        Ok(format!(
            "have cited := {cited}; {goal}first | with_reducible exact cited | (refine cited ▸ ?_; rfl) | grind"
        ))
    }

    /// Tactics that show what they can of the denominators in the terms' arithmetic to be nonzero.
    fn denominators(&self, terms: &[&Term], sort: Sort) -> Exported<String> {
        let writer = &self.model.writer;
        let mut open = terms.iter().map(|term| writer.flat(term)).collect::<Exported<Vec<_>>>()?;
        let mut denominators = IndexSet::new();
        while let Some(term) = open.pop() {
            denominators.extend(term.as_op(Op::Div).map(|parts| parts[1].clone()));
            if matches!(term.head(), Head::Op(op) if op.is_arithmetic() || op.is_comparison()) {
                open.extend_from_slice(term.children());
            }
        }
        let mut tactics = String::new();
        for denominator in denominators.iter().rev() {
            if sort == Sort::Moving {
                let moving = writer.write(denominator, sort)?;
                tactics +=
                    &format!("(try have := Dual.cancel (a := {moving}) (by differentiate <;> side)); ");
            }
            if denominator.as_number().is_none() {
                tactics +=
                    &format!("(try have : {} ≠ 0 := by side); ", writer.write(denominator, Sort::Real)?);
            }
        }
        Ok(tactics)
    }

    fn condition_of(&self, sum: &Term) -> Exported<String> {
        let sum = found(sum.as_sum())?;
        Ok(format!(
            "fun {} => {}",
            name(sum.variable),
            self.model.writer.text(sum.condition, Sort::Condition)?
        ))
    }

    fn count(&self, sum: FoldParts) -> Exported<String> {
        let point = |condition: &Term| {
            self.model.writer.text(&found(bound_on(sum.variable, condition))?.1, Sort::Integer)
        };
        let points = sum.condition.operands(Op::And).iter().map(point).collect::<Exported<Vec<_>>>()?;
        Ok(format!(
            "refine (count {} (by side) (by side) (by side) (by grind)).trans ?_; counted",
            list(&points)
        ))
    }

    fn operator<'a>(&'a self, term: &'a Term, sort: Sort) -> Exported<Operator<'a>> {
        let Some(parts) = term.as_fold() else {
            return Ok(Operator {
                variable: "ω".into(),
                body: &found(term.as_op(Op::Expect))?[0],
                is_constant: Box::new(|term| !self.theory().uses(term).draws),
                linearity: format!("linear_E ({} g)", sort.draws()),
                of_one: format!("(({}_valid g h).const 1)", sort.draws()),
            });
        };
        let sum =
            self.model.writer.flat(&FoldParts { fold: Fold::Sum, ..parts }.with_body(Term::number(1)))?;
        let division = if sort == Sort::Moving { "Dual.div_eq" } else { "Lean.Grind.Field.div_eq_mul_inv" };
        let (over, numbers) = (self.model.writer.over(&sum, sort)?, sort.text());
        Ok(Operator {
            variable: name(parts.variable),
            body: parts.body,
            is_constant: Box::new(move |term| !term.mentions(parts.variable)),
            linearity: match parts.fold {
                Fold::Mean => format!("linear_mean (R := {numbers}) {division} {over}"),
                _ => format!("linear_sum (R := {numbers}) {over}"),
            },
            of_one: "(l.leaf fun _ => 1)".into(),
        })
    }

    fn linear(&self, from: &Term, sort: Sort) -> Exported<String> {
        let operator = self.operator(from, sort)?;
        let (body, variable) = (self.model.writer.text(operator.body, sort)?, &operator.variable);
        Ok(format!(
            "have l := {}; exact l.via (g := fun {variable} => {body}) {} (by intro _; (try dsimp only) <;> algebra) (by (try dsimp only) <;> algebra)",
            operator.linearity,
            self.distributed(&operator, operator.body, sort)?
        ))
    }

    /// A proof of what the operator gives for a function that is the body but for arithmetic.
    fn distributed(&self, operator: &Operator, body: &Term, sort: Sort) -> Exported<String> {
        let text = |term: &Term| self.model.writer.text(term, sort);
        let within = |term: &Term| self.distributed(operator, term, sort);
        let (constants, varying): (Vec<_>, Vec<_>) =
            body.operands(Op::Mul).into_iter().partition(&operator.is_constant);
        let rest = Term::join(Op::Mul, varying.clone());
        let proof = match (rest.head(), rest.children()) {
            _ if varying.is_empty() => operator.of_one.clone(),
            (Head::Op(Op::Add), terms) => {
                let proofs = terms.iter().map(within).collect::<Exported<Vec<_>>>()?;
                found(proofs.into_iter().reduce(|left, right| format!("(l.add {left} {right})")))?
            }
            (Head::Op(Op::Neg), [term]) => format!("(l.mul (-1) {})", within(term)?),
            (Head::Op(Op::Div), [top, bottom]) if (operator.is_constant)(bottom) => {
                format!("(l.mul {}⁻¹ {})", text(bottom)?, within(top)?)
            }
            _ => format!("(l.leaf fun {} => {})", operator.variable, text(&rest)?),
        };
        if constants.is_empty() {
            return Ok(proof);
        }
        Ok(format!("(l.mul {} {proof})", text(&Term::join(Op::Mul, constants))?))
    }

    fn swap(&self, from: &Term, to: &Term, sort: Sort) -> Exported<String> {
        let (operator, moved) = (self.operator(from, sort)?, found(to.as_sum())?);
        let mut factors = operator.body.operands(Op::Mul);
        let is_moved = |factor: &Term| {
            factor.as_sum().is_some_and(|sum| sum.variable == moved.variable && sum.domain == moved.domain)
        };
        let inner = factors.remove(found(factors.iter().position(is_moved))?);
        let text = |term: &Term| self.model.writer.text(term, sort);
        let parts = format!(
            "(fun {outer} => {}) (fun {outer} {} => {}) (by intros; (try dsimp only) <;> algebra) (by intros; (try dsimp only) <;> algebra)",
            text(&Term::join(Op::Mul, factors))?,
            name(moved.variable),
            text(found(inner.as_sum())?.body)?,
            outer = operator.variable,
        );
        Ok(match from.as_sum() {
            Some(_) => format!(
                "exact swap_sums (d := fun {} => {}) {parts} (by grind)",
                operator.variable,
                self.condition_of(&inner)?
            ),
            None => format!("exact swap ({}) {parts}", operator.linearity),
        })
    }

    /// The set of draws that a flat term may read, with their ancestors.
    fn read_by(&self, term: &Term) -> Exported<String> {
        Ok(format!("(fun family index => {})", self.reads(term)?.unwrap_or("False".into())))
    }

    fn reads(&self, term: &Term) -> Exported<Option<String>> {
        let (theory, writer) = (self.theory(), &self.model.writer);
        if !theory.uses(term).draws {
            return Ok(None);
        }
        let mut cases = vec![];
        if let Some(draw) = theory.draw(term) {
            let (family, index) = writer.site(term)?;
            let law = Flattener::new(theory).written_in(term, &draw.law)?;
            cases.push(format!("family = {family} ∧ index = {index}"));
            cases.extend(self.reads(&writer.flat(&law.binary(Op::Lookup, &Term::number(0)))?)?);
        }
        for child in term.children() {
            cases.extend(self.reads(child)?);
        }
        let any = format!("({})", cases.join(" ∨ "));
        let Some(parts) = term.as_fold() else { return Ok(Some(any)) };
        let condition = if theory.uses(parts.condition).draws { &Term::truth(true) } else { parts.condition };
        let (domain, condition) = (writer.domain(parts.domain)?, writer.write(condition, Sort::Condition)?);
        Ok(Some(format!("(∃ {} ∈ {domain}, {condition} ∧ {any})", name(parts.variable))))
    }

    /// A proof that a set of draws holds its ancestors.
    fn closed(&self) -> String {
        for_each("fun _ _ _ => by reads", self.model.families.len())
    }

    fn independent(&self, to: &Term, sort: Sort) -> Exported<String> {
        let writer = &self.model.writer;
        let group = |mean: &Term| writer.flat(&found(mean.as_op(Op::Expect))?[0]);
        let groups = to.operands(Op::Mul).iter().map(group).collect::<Exported<Vec<_>>>()?;
        let (mut product, mut proof) =
            (found(groups.first())?.clone(), format!("(Eq.refl (E ({} g) _))", sort.draws()));
        for group in &groups[1..] {
            proof = format!(
                "((({}_valid g h).independent {} {} (fun ω => {}) (fun ω => {}) (by grind) {closed} {closed} (by reads) (by reads)).trans (congrArg (· * _) {proof}))",
                sort.draws(),
                self.read_by(&product)?,
                self.read_by(group)?,
                writer.write(&product, sort)?,
                writer.write(group, sort)?,
                closed = self.closed(),
            );
            product = product.binary(Op::Mul, group);
        }
        Ok(format!("refine Eq.trans ?_ (Eq.trans {proof} ?_) <;> alike"))
    }

    fn independent_factors(&self, to: &Term, sort: Sort) -> Exported<String> {
        let (writer, product) = (&self.model.writer, found(to.as_fold())?);
        let (factor, index) =
            (writer.flat(&found(product.body.as_op(Op::Expect))?[0])?, name(product.variable));
        Ok(format!(
            "exact ({}_valid g h).independent_factors (fun {index} => {}) (fun {index} ω => {}) (by side) (by grind) \
             (fun _ => {}) fun _ => by reads",
            sort.draws(),
            self.read_by(&factor)?,
            writer.write(&factor, sort)?,
            self.closed(),
        ))
    }

    /// A bound that some term meets is the negation of one that each term meets.
    fn each(&self, from: &Term) -> Exported<String> {
        let (op, left, bound) = found(from.as_comparison())?;
        let (writer, extreme) =
            (&self.model.writer, found(left.as_fold().filter(|parts| parts.fold != Fold::Sum))?);
        let is_of_all = (extreme.fold == Fold::Max) == matches!(op, Op::Lt | Op::Le);
        let (negation, bound) = (if is_of_all { "" } else { "¬" }, writer.text(bound, Sort::Real)?);
        let meets = |x: &str| format!("{negation}({x} {} {bound})", symbol(op));
        Ok(format!(
            "have each : {} ↔ _ := each_term (fun x => {}) (by grind) (by side); grind",
            meets(&writer.text(left, Sort::Real)?),
            meets("x"),
        ))
    }

    /// A proof that `E[body]` is `E` of a sum over the outcomes of the draw, and that sum. All are flat.
    pub(super) fn expanded(&self, body: &Term, draw: &Term, sort: Sort) -> Exported<(String, Term)> {
        let (writer, flattener) = (&self.model.writer, Flattener::new(self.theory()));
        let is_bound =
            |word: &str| body.any(&mut |term| term.as_fold().is_some_and(|parts| **parts.variable == *word));
        let outcome = fresh_name(&outcome_variable(), is_bound);
        let rest = with_outcome(body, draw, &Term::var(&outcome));
        let law = flattener.written_in(draw, &found(self.theory().draw(draw))?.law)?;
        let weighted = writer.flat(&law.binary(Op::Lookup, &Term::var(&outcome)))?.binary(Op::Mul, &rest);
        let (family, index) = writer.site(draw)?;
        let proof = format!(
            "(({}_valid g h).expand {family} {index} _ {} (fun {} ω => {}) (by rfl) (by dsimp only; side) \
             (by grind) {} fun _ => by reads)",
            sort.draws(),
            self.read_by(&weighted.substitute(&[(outcome.clone(), Term::number(0))], &|_| false))?,
            name(&outcome),
            writer.write(&rest, sort)?,
            self.closed(),
        );
        Ok((proof, Term::fold(Fold::Sum, &outcome, flattener.domain(&law)?, Term::truth(true), weighted)))
    }
}

fn is_indicator(term: &Term) -> bool {
    term.children()[1..] == [Term::number(1), Term::number(0)]
}

/// A tactic that drops `E` from a left side that reads no draw.
pub(super) fn constant(sort: Sort) -> String {
    format!("refine (({}_valid g h).const _).trans ?_; ", sort.draws())
}

/// The flat term with `value` for each occurrence of `draw` that no inner `E` binds.
fn with_outcome(term: &Term, draw: &Term, value: &Term) -> Term {
    match term {
        _ if term == draw => value.clone(),
        _ if term.as_op(Op::Expect).is_some() => term.clone(),
        _ => {
            term.with_children(term.children().iter().map(|child| with_outcome(child, draw, value)).collect())
        }
    }
}
