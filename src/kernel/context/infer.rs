//! Showing that a term is defined throughout a context, and finding its shape.

use std::rc::Rc;

use super::shape::TableShape;
use super::survey::{NEARBY, SIDE_CONDITION};
use super::{Context, Domain, Shape, tolerate};
use crate::kernel::error::{Error, Fault, Gap, Result, brief, unshown};
use crate::kernel::limits;
use crate::kernel::statement::Type;
use crate::kernel::term::{Head, Name, Op, Term};
use crate::kernel::value::Keys;

pub(super) fn misfit<T>(term: &Term, wanted: &str) -> Result<T> {
    unshown(format!("that {} is {wanted}", brief(term))).map_err(|error| error.at(term))
}

/// Fails, saying that the term may have this gap, unless the condition was shown.
pub(super) fn excluded(gap: Gap, shown: bool) -> Result<()> {
    if shown { Ok(()) } else { Err(Error::from(gap).doubted()) }
}

impl Context<'_> {
    /// Succeeds only if the term is defined; beneath `grad`, only if it is differentiable too.
    pub fn shape(self: &Rc<Self>, term: &Term) -> Result<Shape> {
        match term.head() {
            Head::Number(_) => return Ok(Shape::Number),
            Head::Truth(_) => return Ok(Shape::Truth),
            Head::Label(_) => return Ok(Shape::Item),
            _ => {}
        }
        if let Some(known) = self.shapes.own.borrow().get(term) {
            return known.clone();
        }
        let mut inherited = &self.shapes.inherited;
        while let Some(outer) = inherited {
            if let Some(Ok(known)) = outer.own.borrow().get(term) {
                return Ok(known.clone());
            }
            inherited = &outer.inherited;
        }
        let shape = self.find_shape(term).map_err(|error| error.first_at(term));
        if !shape.as_ref().is_err_and(Error::is_fatal) {
            self.shapes.own.borrow_mut().insert(term.clone(), shape.clone());
        }
        shape
    }

    /// By evaluation where that is quick, then by structure, then by a longer evaluation.
    fn find_shape(self: &Rc<Self>, term: &Term) -> Result<Shape> {
        self.inspect(term.size() / 16)?;
        if self.is_local(term)
            && let Some(values) = tolerate(self.survey(term, NEARBY, &|_| true))?
        {
            return Ok(Shape::of_all(&values));
        }
        let uses = self.theory.uses(term);
        let is_mean = term.as_op(Op::Expect).is_some();
        // Structure would list a chain of draws once for each index and subterm.
        if is_mean
            && !uses.unknowns
            && self.theory.has_chained_draws()
            && term.free_variables().is_empty()
            && let Ok(means) = self.survey(term, NEARBY, &|_| true)
        {
            return Ok(Shape::of_all(&means));
        }
        // Episodes may be too many to list; but a term whose mean is a number is one in them all.
        if uses.episodes && (uses.draws || is_mean) && !uses.ranges && !uses.abstractions {
            let mean = if is_mean { term.clone() } else { Term::op(Op::Expect, [term.clone()]) };
            let shape = tolerate(self.survey(&mean, NEARBY, &|_| true))?.map(|means| Shape::of_all(&means));
            if let Some(shape) = shape.filter(|shape| is_mean || *shape == Shape::Number) {
                return Ok(shape);
            }
        }
        match self.shape_by_structure(term) {
            Err(error) if !(error.is_fatal() || uses.abstractions || uses.draws && uses.ranges) => {
                self.shape_by_evaluation(term, SIDE_CONDITION, error)
            }
            other => other,
        }
    }

    fn shape_by_evaluation(self: &Rc<Self>, term: &Term, room: u64, earlier: Error) -> Result<Shape> {
        // Structure says nothing of an MDP, so there evaluation gives the better reason.
        let is_of_mdp = matches!(term.head(), Head::Op(Op::Value | Op::QValue | Op::Optimal | Op::Occupancy));
        let prefers_earlier = self.theory.uses(term).unknowns && !is_of_mdp;
        match self.survey(term, room, &|_| true) {
            Ok(values) => Ok(Shape::of_all(&values)),
            Err(error) if matches!(error.fault(), Fault::Unshown(_)) && prefers_earlier => Err(earlier),
            Err(error) => Err(error),
        }
    }

    /// Whether evaluating the term is likely to be quicker than reasoning about it.
    pub(super) fn is_local(&self, term: &Term) -> bool {
        let uses = self.theory.uses(term);
        let is_plain = match term.head() {
            Head::Op(op) => op.is_arithmetic() || op.is_comparison() || *op == Op::Range,
            other => matches!(other, Head::Var(_)),
        };
        (!is_plain || term.is_long_constant()) && !uses.abstractions && !uses.ranges && !uses.expectations
    }

    /// Checks that a whole statement or hypothesis is a defined condition, by enumeration if need be.
    pub fn check_condition(self: &Rc<Self>, term: &Term) -> Result<()> {
        let shape = match self.shape(term) {
            Err(error) if !error.is_fatal() && self.theory.uses(term).draws => {
                self.shape_by_evaluation(term, limits::OUTCOMES, error)
            }
            other => other,
        };
        if shape? == Shape::Truth { Ok(()) } else { misfit(term, "a condition") }
    }

    pub fn numeric_shape(self: &Rc<Self>, term: &Term) -> Result<Shape> {
        self.shape(term)?
            .broadcast(&Shape::Number)
            .map_or_else(|| misfit(term, "a number or a table of numbers"), Ok)
    }

    /// What a `for` over the term meets.
    pub fn domain(self: &Rc<Self>, term: &Term) -> Result<Domain> {
        let revealed = self.theory.reveal(term);
        if let Some(ends) = revealed.as_op(Op::Range).or(term.as_op(Op::Upward)) {
            for end in ends {
                excluded(Gap::NotWhole, self.is_steady(end) && self.is_whole(&self.substitute(end, &[]))?)?;
            }
            return Ok(if ends.len() == 1 { Domain::Endless } else { Domain::Range }(revealed.clone()));
        }
        match self.shape(term)? {
            Shape::Set(domain) => Ok(domain),
            Shape::Table(table) if table.is_certain => Ok(table.keys.clone()),
            _ => misfit(term, "a set, range or table"),
        }
    }

    /// Checks that the domain meets nothing twice, and only values that `=` tells from all others.
    pub fn check_items(self: &Rc<Self>, domain: &Term) -> Result<()> {
        if self.domain(domain)?.member_shape().is_item() {
            Ok(())
        } else {
            misfit(domain, "a set of numbers, labels or tuples")
        }
    }

    /// The domain in the form that a shape may hold.
    pub(super) fn keys(self: &Rc<Self>, term: &Term) -> Result<Domain> {
        let uses = self.theory.uses(term);
        match self.domain(term)? {
            Domain::Endless(_) => misfit(term, "a finite set"),
            Domain::Range(_) if !uses.is_constant() || !term.free_variables().is_empty() => {
                misfit(term, "a fixed set")
            }
            Domain::Range(_) if !uses.unknowns => {
                Ok(Domain::Listed(Keys::distinct(self.evaluate(term)?.members()?)?))
            }
            domain => Ok(domain),
        }
    }

    pub fn given_shape(self: &Rc<Self>, name: &Name, kind: &Type) -> Result<Shape> {
        let items = |set: &Term| self.check_items(set).and_then(|()| self.keys(set));
        Ok(match kind {
            Type::Set => Shape::Set(Domain::Given(Term::named(name))),
            Type::Int | Type::Real => Shape::Number,
            Type::Member(set) => Shape::Member(items(set)?),
            Type::Table(set, _) if *kind.innermost() == Type::Set => {
                return misfit(set, "the keys of a table of sets");
            }
            Type::Table(set, entry) => Shape::table(items(set)?, self.given_shape(name, entry)?),
            Type::Law(set) | Type::Policy(set) => Shape::Table(Rc::new(TableShape {
                keys: items(set)?,
                entry: Shape::Number,
                is_certain: true,
                is_given_law: true,
            })),
        })
    }

    /// Whether no enclosing `grad` can move the term, so that a jump or kink in it is harmless.
    pub fn is_steady(&self, term: &Term) -> bool {
        !self.is_beneath_grad() || !self.theory.uses(term).params
    }

    /// Checks that the term is a table of nonnegative masses that sum to 1.
    pub fn check_law(self: &Rc<Self>, law: &Term) -> Result<()> {
        if !self.theory.uses(law).abstractions {
            return self.survey_laws(law);
        }
        if self.shape(law)?.as_certain_table().is_some_and(|table| table.is_given_law) {
            return Ok(());
        }
        if let Some(body) = self.unfolded(law)? {
            return self.check_law(&body);
        }
        match (law.head(), law.children()) {
            (Head::Op(Op::If), children) => {
                (1..3).try_for_each(|index| self.child(law, index)?.check_law(&children[index]))
            }
            (Head::Op(Op::Table), entries) => {
                let masses = Vec::from_iter(entries.iter().skip(1).step_by(2).cloned());
                let mut conditions =
                    Vec::from_iter(masses.iter().map(|mass| mass.binary(Op::Ge, &Term::number(0))));
                let total = Term::join(Op::Add, masses);
                conditions.push(total.binary(Op::Eq, &Term::number(1)));
                if self.shape(&total)?.is_number() && self.holds(&Term::join(Op::And, conditions))? {
                    return Ok(());
                }
                misfit(law, "a law")
            }
            _ => misfit(law, "a law"),
        }
    }
}
