//! The shape of a term from the shapes of its parts, with the side condition of each form.

use std::rc::Rc;

use super::infer::{excluded, misfit};
use super::shape::TableShape;
use super::{Context, Domain, Entry, Shape};
use crate::kernel::error::{Gap, Result, ScopeFault};
use crate::kernel::number::Signs;
use crate::kernel::term::{Fold, FoldParts, Head, Name, Op, Term};
use crate::kernel::theory::{Definition, Meaning};

impl Context<'_> {
    pub(super) fn shape_by_structure(self: &Rc<Self>, term: &Term) -> Result<Shape> {
        match term.head() {
            Head::Var(wanted) => {
                let shape = self.entries.iter().find_map(|entry| match entry {
                    Entry::Variable { name, shape, .. } if name == wanted => Some(shape.clone()),
                    _ => None,
                });
                Ok(shape.ok_or(ScopeFault::Unknown(wanted.clone()))?)
            }
            Head::Call(name) => self.call_shape(name, term).map_err(|error| error.at(term)),
            Head::Op(op) => self.primitive_shape(*op, term),
            Head::Fold(..) if term.children()[0].as_op(Op::Upward).is_some() => {
                self.series_shape(term, false)
            }
            _ => term.as_fold().map_or_else(|| misfit(term, "defined"), |parts| self.fold_shape(term, parts)),
        }
    }

    fn check_argument(self: &Rc<Self>, call: &Term, argument: &Term, domain: Option<&Term>) -> Result<()> {
        self.shape(argument)?;
        let Some(domain) = domain else { return Ok(()) };
        let membership = argument.binary(Op::In, &self.instantiate(call, domain)?);
        excluded(Gap::OutOfRange, self.shape(&membership).is_ok() && self.holds(&membership)?)
    }

    fn check_arguments(self: &Rc<Self>, call: &Term, definition: &Definition) -> Result<()> {
        let arguments = definition.parameters.iter().zip(&definition.passing).zip(call.children());
        let mut evaluated = arguments.filter(|((_, passing), _)| !passing.by_name);
        evaluated.try_for_each(|((parameter, _), argument)| {
            self.check_argument(call, argument, parameter.domain.as_ref())
        })
    }

    fn call_shape(self: &Rc<Self>, name: &Name, call: &Term) -> Result<Shape> {
        match self.theory.meaning(call).ok_or(ScopeFault::Unknown(name.clone()))? {
            Meaning::Given(kind) => self.given_shape(name, kind),
            Meaning::Param(None) => Ok(Shape::Number),
            Meaning::Param(Some(value)) => self.numeric_shape(&self.substitute(value, &[])),
            Meaning::Definition(definition) => {
                self.check_arguments(call, definition)?;
                match definition.recursive {
                    false => self.shape(&self.instantiate(call, &definition.body)?),
                    true if self.is_recursive_number(name, call)? => Ok(Shape::Number),
                    true => misfit(call, "defined at every depth of its recursion"),
                }
            }
            Meaning::Draw(draw) if !draw.recursive => {
                for (binder, index) in draw.indices.iter().zip(call.children()) {
                    self.check_argument(call, index, Some(&binder.domain))?;
                }
                let law = self.instantiate(call, &draw.law)?;
                match self.shape(&law)?.as_certain_table() {
                    Some(table) if table.is_given_law || self.is_steady(&law) => {
                        Ok(Shape::Member(table.keys.clone()))
                    }
                    _ => misfit(&law, "a law with fixed outcomes"),
                }
            }
            _ => misfit(call, "defined at every depth of its recursion"),
        }
    }

    /// The shape of arithmetic on all the terms.
    fn broadcast(self: &Rc<Self>, whole: &Term) -> Result<Shape> {
        whole.children().iter().try_fold(Shape::Number, |shape, child| {
            shape
                .broadcast(&self.numeric_shape(child)?)
                .map_or_else(|| misfit(whole, "over the same keys throughout"), Ok)
        })
    }

    fn child_shape(self: &Rc<Self>, term: &Term, index: usize) -> Result<Shape> {
        self.child(term, index)?.shape(&term.children()[index])
    }

    fn check_truth(self: &Rc<Self>, term: &Term, index: usize) -> Result<()> {
        if self.child_shape(term, index)? == Shape::Truth {
            Ok(())
        } else {
            misfit(&term.children()[index], "a condition")
        }
    }

    /// Differentiable numbers that differ here differ nearby, in the same direction.
    fn is_clear_of_kink(self: &Rc<Self>, op: Op, term: &Term) -> Result<bool> {
        let gap = match (op, term.children()) {
            (Op::Floor | Op::Choose, _) => return Ok(false),
            (_, [a, b]) => a.minus(b),
            (_, other) => other[0].clone(),
        };
        Ok(self.shape(&gap)?.is_number() && self.signs(&gap)?.within(Signs::NONZERO))
    }

    fn primitive_shape(self: &Rc<Self>, op: Op, term: &Term) -> Result<Shape> {
        let may_jump =
            op.is_comparison() || matches!(op, Op::Abs | Op::Min | Op::Max | Op::Floor | Op::Choose);
        excluded(Gap::Kink, !may_jump || self.is_steady(term) || self.is_clear_of_kink(op, term)?)?;
        match (op, term.children()) {
            (
                Op::Add | Op::Mul | Op::Neg | Op::Exp | Op::Detach | Op::Abs | Op::Min | Op::Max | Op::Floor,
                _,
            ) => self.broadcast(term),
            (Op::Div | Op::Pow | Op::Log | Op::Sqrt | Op::Choose, _) => {
                let shape = self.broadcast(term)?;
                self.check_side_condition(op, term.children()).map(|()| shape)
            }
            (Op::Eq | Op::Ne, [a, b]) if self.shape(a)?.is_item() && self.shape(b)?.is_item() => {
                Ok(Shape::Truth)
            }
            _ if op.is_comparison() => self.broadcast(term).map(|_| Shape::Truth),
            (Op::In, [member, domain]) if self.is_steady(member) && self.shape(member)?.is_item() => {
                self.domain(domain).map(|_| Shape::Truth)
            }
            (Op::And | Op::Or | Op::Not, parts) => {
                (0..parts.len()).try_for_each(|index| self.check_truth(term, index)).map(|()| Shape::Truth)
            }
            (Op::If, [condition, ..]) => {
                self.check_truth(term, 0)?;
                match (self.child_shape(term, 1), self.child_shape(term, 2)) {
                    (Ok(yes), Ok(no)) => Ok(yes.or(&no)),
                    (yes, Err(_)) if self.holds_as(condition, true)? => yes,
                    (Err(_), no) if self.holds_as(condition, false)? => no,
                    (yes, no) => yes.and(no),
                }
            }
            (Op::Lookup, [table, key]) => {
                if let Some(entry) = self.entry_of_list(table, key)? {
                    return Ok(entry);
                }
                let shape = self.shape(table)?;
                let Some(TableShape { entry, .. }) = shape.as_certain_table() else {
                    return misfit(table, "a table");
                };
                let membership = key.binary(Op::In, table);
                self.shape(&membership)?;
                excluded(Gap::OutOfRange, self.holds(&membership)?).map(|()| entry.clone())
            }
            (Op::Tuple, entries) if self.is_steady(term) => {
                for entry in entries {
                    if !self.shape(entry)?.is_item() {
                        return misfit(entry, "a number, a label or a tuple");
                    }
                }
                Ok(Shape::Item)
            }
            (Op::Keys, [table]) => self.keys(table).map(Shape::Set),
            (Op::Range, _) => self.keys(term).map(Shape::Set),
            (Op::Table, entries) => self.literal_shape(entries),
            (Op::Expect, [x]) if self.theory.reveal(x).as_series().is_some() => {
                self.inside_expectation().series_shape(&self.substitute(self.theory.reveal(x), &[]), true)
            }
            (Op::Expect, [x]) => self.inside_expectation().numeric_shape(x),
            (Op::Grad, [x, ..]) => {
                let coordinates =
                    self.theory.param_of(term)?.map_or(Ok(Shape::Number), |param| self.shape(&param))?;
                let shape = self.child(term, 0)?.numeric_shape(x)?;
                shape.with_leaves(&coordinates).map_or_else(|| misfit(x, "of one shape"), Ok)
            }
            _ => misfit(term, "defined"),
        }
    }

    /// The shape of an entry of a list of any length, sorted or not, if that is what the table is.
    fn entry_of_list(self: &Rc<Self>, table: &Term, key: &Term) -> Result<Option<Shape>> {
        if let Some(definition) = self.theory.definition(table)
            && definition.passing.iter().all(|one| !one.by_name)
            && let Some(body) = self.unfolded(table)?
        {
            let entry = self.entry_of_list(&body, key)?;
            if entry.is_some() {
                self.check_arguments(table, definition)?;
            }
            return Ok(entry);
        }
        let list = table.as_op(Op::Sorted).map_or(table, |sorted| &sorted[0]);
        let Some(parts) = list.as_fold().filter(|parts| parts.fold == Fold::List) else { return Ok(None) };
        excluded(Gap::Kink, self.is_steady(table) && self.is_steady(key))?;
        self.check_truth(list, 1)?;
        let entry = self.child_shape(list, 2)?;
        let is_within = self.is_whole(key)?
            && self.has_signs(key, Signs::NONNEGATIVE)?
            && self.meets_more_than(parts, key)?;
        excluded(Gap::OutOfRange, is_within)?;
        match list == table {
            true => Ok(Some(entry).filter(Shape::is_item)),
            false => Ok(entry.is_number().then_some(Shape::Number)),
        }
    }

    fn literal_shape(self: &Rc<Self>, entries: &[Term]) -> Result<Shape> {
        let blanks = entries.chunks_exact(2).flat_map(|pair| [pair[0].clone(), Term::number(0)]);
        let blank = Term::op(Op::Table, Vec::from_iter(blanks));
        if !self.theory.uses(&blank).is_constant() || !blank.free_variables().is_empty() {
            return misfit(&blank, "a table with fixed keys");
        }
        let keys = self.evaluate(&blank)?.as_table()?.keys.clone();
        let shapes =
            entries.iter().skip(1).step_by(2).map(|entry| self.shape(entry)).collect::<Result<Vec<_>>>()?;
        Ok(Shape::table(
            Domain::Listed(keys),
            shapes.into_iter().reduce(|a, b| a.or(&b)).unwrap_or(Shape::Other),
        ))
    }

    fn check_side_condition(self: &Rc<Self>, op: Op, arguments: &[Term]) -> Result<()> {
        let has = |term: &Term, signs: Signs| self.has_signs(term, signs);
        // A root has no derivative at 0.
        let has_root =
            |term: &Term| has(term, if self.is_steady(term) { Signs::NONNEGATIVE } else { Signs::POSITIVE });
        match (op, arguments) {
            (Op::Div, [_, divisor]) => excluded(Gap::DivisionByZero, has(divisor, Signs::NONZERO)?),
            (Op::Log, [x]) => excluded(Gap::LogOfNonpositive, has(x, Signs::POSITIVE)?),
            (Op::Sqrt, [x]) => excluded(Gap::RootOfNegative, has_root(x)?),
            (Op::Pow, [base, exponent]) if self.is_steady(exponent) && self.is_whole(exponent)? => excluded(
                Gap::DivisionByZero,
                has(exponent, Signs::NONNEGATIVE)? || has(base, Signs::NONZERO)?,
            ),
            (Op::Pow, [base, exponent]) => excluded(
                Gap::RootOfNegative,
                has(base, Signs::POSITIVE)? || has_root(base)? && has(exponent, Signs::POSITIVE)?,
            ),
            (_, whole) => {
                whole.iter().try_for_each(|term| excluded(Gap::NotWhole, self.is_whole(term)?))?;
                excluded(Gap::OutOfRange, has(&whole[0], Signs::NONNEGATIVE)?)
            }
        }
    }

    fn fold_shape(self: &Rc<Self>, term: &Term, parts: FoldParts) -> Result<Shape> {
        self.check_truth(term, 1)?;
        let inner = self.child(term, 2)?;
        match parts.fold {
            Fold::All | Fold::Any => self.check_truth(term, 2).map(|()| Shape::Truth),
            Fold::Table if parts.condition.is_true() => {
                Ok(Shape::table(self.keys(parts.domain)?, inner.shape(parts.body)?))
            }
            Fold::Sum | Fold::Prod => match inner.numeric_shape(parts.body)? {
                shape if shape == Shape::Number || self.is_inhabited(parts)? => Ok(shape),
                shape => Ok(shape.or(&Shape::Number)),
            },
            Fold::Mean | Fold::Min | Fold::Max => {
                excluded(Gap::Kink, parts.fold == Fold::Mean || self.is_steady(term))?;
                let shape = inner.numeric_shape(parts.body)?;
                excluded(Gap::Empty, self.is_inhabited(parts)?).map(|()| shape)
            }
            Fold::Argmax if self.is_steady(term) && inner.shape(parts.body)?.is_number() => {
                excluded(Gap::Empty, self.is_inhabited(parts)?)?;
                Ok(self.domain(parts.domain)?.member_shape())
            }
            _ => misfit(term, "defined"),
        }
    }
}
