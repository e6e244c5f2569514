//! The signs that a defined term can have in a context.

use std::borrow::Cow;
use std::rc::Rc;

use super::survey::{NEARBY, SIDE_CONDITION};
use super::{Context, Shape, tolerate};
use crate::kernel::error::{Error, Result};
use crate::kernel::number::{Facts, Rational, Scalar, Signs, Sum};
use crate::kernel::term::{Fold, Head, Op, Term};
use crate::kernel::theory::Meaning;
use crate::kernel::value::Value;

/// The arithmetic in a term as a quotient of polynomials, with `atom` for every other subterm.
/// The term must be defined: its denominators are taken to be nonzero.
pub fn arithmetic(term: &Term, atom: &mut dyn FnMut(&Term) -> Result<Scalar>) -> Result<Scalar> {
    Ok(match (term.head(), term.children()) {
        (Head::Number(value), _) => value.clone().into(),
        (Head::Op(Op::Add), terms) => {
            let mut sum = Sum::default();
            for term in terms {
                sum.add(&arithmetic(term, atom)?)?;
            }
            sum.finish()?
        }
        (Head::Op(Op::Mul), factors) => {
            let mut product = Scalar::from(1);
            for factor in factors {
                product = product.times(&arithmetic(factor, atom)?)?;
            }
            product
        }
        (Head::Op(Op::Neg), [x]) => arithmetic(x, atom)?.negated(),
        (Head::Op(Op::Div), [x, y]) => {
            y.operands(Op::Mul).iter().try_fold(arithmetic(x, atom)?, |quotient, factor| {
                // Factor by factor, so that the denominator stays factored.
                let (base, power) = whole_power(factor).unwrap_or((factor, 1));
                Ok::<_, Error>(quotient.times(&arithmetic(base, atom)?.power(-power)?)?)
            })?
        }
        _ => match whole_power(term) {
            Some((base, power)) => arithmetic(base, atom)?.power(power)?,
            None => atom(term)?,
        },
    })
}

fn whole_power(term: &Term) -> Option<(&Term, i64)> {
    let [base, exponent] = term.as_op(Op::Pow)? else { return None };
    Some((
        base,
        exponent.as_number().and_then(Rational::to_i64).filter(|power| power.unsigned_abs() <= 1 << 16)?,
    ))
}

/// Whether the term adds up floors, and whole numbers that are written as such.
fn is_count(term: &Term) -> bool {
    match (term.as_sum(), term.as_op(Op::If)) {
        (Some(sum), _) => is_count(sum.body),
        (_, Some(parts)) => parts[1..].iter().all(is_count),
        _ => term.as_op(Op::Floor).is_some() || term.as_number().is_some_and(Rational::is_integer),
    }
}

fn less_one(x: &Term) -> Term {
    x.binary(Op::Add, &Term::number(-1))
}

/// `x - 1 - log(x)`, which in just this form is known not to be negative.
pub fn above_tangent(x: &Term) -> Term {
    Term::op(Op::Add, [x.clone(), Term::number(-1), Term::op(Op::Neg, [Term::op(Op::Log, [x.clone()])])])
}

fn signs_within(value: &Value, facts: &Facts) -> Signs {
    match value {
        Value::Number(number) => facts.signs(number.value()),
        Value::Table(table) => {
            table.values.iter().fold(Signs::NONE, |signs, entry| signs.union(signs_within(entry, facts)))
        }
        _ => Signs::ANY,
    }
}

impl Context<'_> {
    /// A defined number, with the definitions in it unfolded and its logs and powers in normal form.
    pub fn scalar(self: &Rc<Self>, term: &Term) -> Result<Scalar> {
        arithmetic(term, &mut |atom| {
            self.inspect(atom.size() / 16)?;
            if self.is_local(atom)
                && !self.theory.uses(atom).draws
                && let Some(Value::Number(value)) = tolerate(self.evaluator().eval(atom, &self.symbols()))?
            {
                return Ok(value.value().clone());
            }
            match self.unfolded(atom)? {
                Some(body) => self.scalar(&body),
                None => Ok(tolerate(self.real_function(atom))?
                    .flatten()
                    .unwrap_or_else(|| Scalar::symbol(atom.clone()))),
            }
        })
    }

    /// An exponential, a log, or a root or power of a positive number.
    fn real_function(self: &Rc<Self>, term: &Term) -> Result<Option<Scalar>> {
        let log = |x: &Term| {
            let x = self.scalar(x)?;
            Ok::<_, Error>(x.log(&*self.facts_about(&x)?)?)
        };
        let (base, exponent) = match (term.head(), term.children()) {
            (Head::Op(Op::Exp), [x]) => return Ok(Some(self.scalar(x)?.exp()?)),
            (Head::Op(Op::Log), [x]) => return log(x).map(Some),
            (Head::Op(Op::Sqrt), [x]) => (x, Rational::HALF.into()),
            (Head::Op(Op::Pow), [x, exponent]) => (x, self.scalar(exponent)?),
            _ => return Ok(None),
        };
        let small_power =
            exponent.as_rational().and_then(Rational::to_i64).filter(|power| power.unsigned_abs() <= 64);
        Ok(match small_power {
            Some(power) => Some(self.scalar(base)?.power(power)?),
            None if self.signs(base)?.within(Signs::POSITIVE) => Some(exponent.times(&log(base)?)?.exp()?),
            None => None,
        })
    }

    /// A comparison of items, as the signs that their difference has when it is true.
    pub(super) fn as_sign_condition(self: &Rc<Self>, condition: &Term) -> Result<Option<(Scalar, Signs)>> {
        let Some((op, a, b)) = condition.as_comparison() else { return Ok(None) };
        let (Some(a), Some(b)) = (self.as_real(a)?, self.as_real(b)?) else { return Ok(None) };
        Ok(tolerate(a.minus(&b).map_err(Into::into))?.map(|gap| (gap, op.signs())))
    }

    /// An item as a real. One that may be a label or a tuple is an unknown, whatever its arithmetic.
    fn as_real(self: &Rc<Self>, term: &Term) -> Result<Option<Scalar>> {
        match tolerate(self.shape(term))? {
            Some(shape) if shape.is_number() => tolerate(self.scalar(term)),
            Some(shape) if shape.is_item() => match self.unfolded(term)? {
                Some(body) => self.as_real(&body),
                None => Ok(Some(Scalar::symbol(term.clone()))),
            },
            _ => Ok(None),
        }
    }

    /// What the facts say of `x`, given what its atoms' own structure says of them.
    pub(super) fn signs_by_facts(self: &Rc<Self>, x: &Scalar) -> Result<Signs> {
        Ok(self.facts_about(x)?.signs(x))
    }

    fn facts_about(self: &Rc<Self>, x: &Scalar) -> Result<Cow<'_, Facts>> {
        let mut facts = Cow::Borrowed(&self.facts);
        for atom in x.symbols() {
            if matches!(atom.head(), Head::Var(_) | Head::Label(_))
                || !self.shape(&atom).is_ok_and(|shape| shape.is_number())
            {
                continue;
            }
            if is_count(&atom) {
                facts.to_mut().assume_integer(&atom);
            }
            let symbol = Scalar::symbol(atom.clone());
            if let Some([x]) = atom.as_op(Op::Floor) {
                let fraction = self.scalar(x)?.minus(&symbol)?;
                facts.to_mut().assume(&fraction, Signs::NONNEGATIVE);
                facts.to_mut().assume(&fraction.minus(&1.into())?, Signs::NEGATIVE);
            }
            let bounds =
                [vec![(symbol.clone(), self.signs_by_structure(&atom)?)], self.bounds_at_every_key(&atom)?]
                    .concat();
            for (gap, signs) in bounds.iter().filter(|(_, signs)| *signs != Signs::ANY) {
                facts.to_mut().assume(gap, *signs);
            }
        }
        Ok(facts)
    }

    /// What is known of an entry because it is known of its whole table.
    fn bounds_at_every_key(&self, entry: &Term) -> Result<Vec<(Scalar, Signs)>> {
        let (mut table, mut bounds, symbol) = (entry, vec![], Scalar::symbol(entry.clone()));
        while let Some([outer, _]) = table.as_op(Op::Lookup) {
            table = outer;
            for (_, bound, signs) in self.table_bounds.iter().filter(|known| known.0 == *table) {
                bounds.push((symbol.minus(bound)?, *signs));
            }
        }
        if self.is_given_masses(table) {
            bounds.push((symbol.minus(&1.into())?, Signs::NONPOSITIVE));
        }
        Ok(bounds)
    }

    fn is_given_masses(&self, term: &Term) -> bool {
        matches!(self.theory.meaning(term), Some(Meaning::Given(kind)) if kind.is_of_masses())
    }

    /// For a table, the signs of all its entries.
    pub fn signs(self: &Rc<Self>, term: &Term) -> Result<Signs> {
        if let Some(known) = self.signs.borrow().get(term) {
            return Ok(*known);
        }
        let mut signs = self.signs_by_structure(term)?;
        if !signs.within(Signs::POSITIVE)
            && tolerate(self.shape(term))?.is_some_and(|shape| shape.is_number())
            && let Some(scalar) = tolerate(self.scalar(term))?
        {
            signs = signs.intersection(self.signs_by_facts(&scalar)?);
        }
        self.signs.borrow_mut().insert(term.clone(), signs);
        Ok(signs)
    }

    pub fn has_signs(self: &Rc<Self>, term: &Term, wanted: Signs) -> Result<bool> {
        if self.signs(term)?.within(wanted) {
            return Ok(true);
        }
        self.shown_by_evaluation(term, &|value| signs_within(value, &self.facts).within(wanted))
    }

    pub(super) fn shown_by_evaluation(
        self: &Rc<Self>,
        term: &Term,
        accepts: &dyn Fn(&Value) -> bool,
    ) -> Result<bool> {
        let uses = self.theory.uses(term);
        let is_affordable = !(uses.abstractions || uses.draws && uses.ranges);
        Ok(is_affordable && tolerate(self.survey(term, SIDE_CONDITION, accepts))?.is_some())
    }

    fn child_signs(self: &Rc<Self>, term: &Term, index: usize) -> Result<Signs> {
        tolerate(self.child(term, index))?
            .map_or(Ok(Signs::ANY), |context| context.signs(&term.children()[index]))
    }

    fn signs_by_structure(self: &Rc<Self>, term: &Term) -> Result<Signs> {
        self.inspect(term.size() / 16)?;
        if self.is_local(term)
            && let Some(values) = tolerate(self.survey(term, NEARBY, &|_| true))?
        {
            return Ok(values
                .iter()
                .fold(Signs::NONE, |signs, value| signs.union(signs_within(value, &self.facts))));
        }
        let of = |index| self.child_signs(term, index);
        let all = |start, combine: fn(Signs, Signs) -> Signs| {
            (0..term.children().len()).try_fold(start, |signs, index| Ok(combine(signs, of(index)?)))
        };
        // The signs of a sum of one or more terms that have these signs.
        let summed = |signs: Signs| signs.union(signs.plus(signs));
        let squared = |signs: Signs| signs.times(signs).intersection(Signs::NONNEGATIVE);
        Ok(match (term.head(), term.children()) {
            // A log lies below its tangent at 1, and touches it only there.
            (Head::Op(Op::Add), [x, ..]) if *term == above_tangent(x) => squared(self.signs(&less_one(x))?),
            (Head::Op(Op::Log), [x]) => self.signs(&less_one(x))?,
            (Head::Op(Op::Add), _) => return all(Signs::ZERO, Signs::plus),
            (Head::Op(Op::Mul | Op::Div), _) => return all(Signs::POSITIVE, Signs::times),
            (Head::Op(Op::Min | Op::Max), _) => return all(Signs::NONE, Signs::union),
            (Head::Op(Op::Neg), _) => of(0)?.negated(),
            (Head::Op(Op::Exp), _) => Signs::POSITIVE,
            (Head::Op(Op::Sqrt | Op::Abs), _) => squared(of(0)?),
            (Head::Op(Op::Detach), _) => of(0)?,
            (Head::Op(Op::Pow), _) => match (of(0)?, whole_power(term)) {
                (Signs::POSITIVE, _) => Signs::POSITIVE,
                (base, Some((_, power))) if power % 2 == 0 && power != 0 => squared(base),
                (base, Some((_, power))) if power % 2 != 0 => base,
                (_, Some(_)) => Signs::POSITIVE,
                (base, None) if base.within(Signs::NONNEGATIVE) => base.union(Signs::POSITIVE),
                (base, None) if base.within(Signs::NONZERO) => Signs::NONZERO,
                _ => Signs::ANY,
            },
            (Head::Op(Op::If), _) => of(1)?.union(of(2)?),
            (Head::Op(Op::Expect), _) => summed(of(0)?),
            (Head::Op(Op::Lookup), [table, _]) => match tolerate(self.shape(table))? {
                Some(Shape::Table(_)) => of(0)?,
                _ => Signs::ANY,
            },
            (Head::Fold(Fold::Mean | Fold::Min | Fold::Max, _), _) => summed(of(2)?),
            (Head::Fold(Fold::Table, _), _) => of(2)?,
            (Head::Fold(Fold::Prod, _), _) => of(2)?.union(of(2)?.times(of(2)?)).union(Signs::POSITIVE),
            (Head::Fold(Fold::Sum, _), _) => match term.as_fold() {
                Some(parts) if self.is_inhabited(parts)? => summed(of(2)?),
                _ => summed(of(2)?).union(Signs::ZERO),
            },
            (Head::Call(_), _) => match self.unfolded(term)? {
                Some(body) => self.signs(&body)?,
                None if self.is_given_masses(term) => Signs::POSITIVE,
                _ => Signs::ANY,
            },
            _ => Signs::ANY,
        })
    }

    /// Checks that the term is defined, and tells whether it is certainly an integer.
    pub fn is_whole(self: &Rc<Self>, term: &Term) -> Result<bool> {
        if !self.shape(term)?.is_number() {
            return Ok(false);
        }
        if let Some(scalar) = tolerate(self.scalar(term))?
            && (self.facts.is_integer(&scalar) || self.facts_about(&scalar)?.is_integer(&scalar))
        {
            return Ok(true);
        }
        self.shown_by_evaluation(term, &|value| value.as_rational().is_some_and(Rational::is_integer))
    }
}
