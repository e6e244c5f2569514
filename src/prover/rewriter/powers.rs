//! Powers with symbolic exponents, and geometric sums of them.

use super::{Depth, Rewriter, Status, below};
use crate::kernel::number::{Rational, Scalar};
use crate::kernel::rules::{Rule, quotient};
use crate::kernel::term::{FoldParts, Head, Op, Term};
use crate::prover::polynomial::{as_power, powers_of, product, raised};
use crate::prover::tidy::tidy;

/// The most copies of one power that another is written as.
const MAX_COPIES: i64 = 8;

/// The whole numbers k >= 1 and d >= 0 with `exponent = k*unit + d`.
fn in_units(exponent: &Term, unit: &Term) -> Option<(i64, i64)> {
    (1..=MAX_COPIES).find_map(|copies| {
        let rest = quotient(&exponent.minus(&unit.binary(Op::Mul, &Term::number(copies)))).ok()?;
        Some((copies, rest.as_rational()?.to_i64().filter(|rest| *rest >= 0)?))
    })
}

/// The polynomial P with `ratio*P(j) - P(j - 1) = j^degree`, where the ratio is not 1.
fn geometric_factor(ratio: &Scalar, j: &Term, degree: i64) -> Option<Scalar> {
    let (index, excess) = (Scalar::symbol(j.clone()), ratio.minus(&1.into()).ok()?);
    let (mut rest, mut total) = (index.power(degree).ok()?, Scalar::from(0));
    for power in (0..=degree).rev() {
        let Some(leading) = rest.coefficients(j)?.get(power as usize).cloned() else { continue };
        let weight = leading.over(&excess).ok()?;
        let [now, before] =
            [index.clone(), index.minus(&1.into()).ok()?].map(|at| at.power(power)?.times(&weight));
        let now = now.ok()?;
        rest = rest.minus(&now.times(ratio).ok()?).ok()?.plus(&before.ok()?).ok()?;
        total = total.plus(&now).ok()?;
    }
    Some(total)
}

impl Rewriter<'_, '_> {
    /// Writes the powers of each base in terms of its lowest, here or in what is known here.
    pub(super) fn align_powers(&mut self, position: &[usize]) {
        let is_power = |atom: &Term| atom.as_op(Op::Pow).is_some();
        let mut powers = self.atoms_within(position);
        powers.retain(|(_, atom)| is_power(atom));
        let known = self.known_atoms(position).into_iter().filter(is_power);
        let units = Vec::from_iter(powers.iter().map(|(_, power)| power.clone()).chain(known));
        for (place, power) in &powers {
            let [base, exponent] = power.children() else { continue };
            let alike = units.iter().filter(|unit| unit.children()[0] == *base);
            let lowest =
                alike.filter_map(|unit| Some((in_units(exponent, &unit.children()[1])?, unit))).max();
            if let Some(((copies, rest), unit)) = lowest {
                let mut factors = vec![unit.clone(); copies as usize];
                factors.extend((rest > 0).then(|| base.binary(Op::Pow, &Term::number(rest))));
                self.rewrite(place, Rule::Power, &Term::join(Op::Mul, factors));
            }
        }
    }

    /// Writes each whole power of a root with the squares taken out.
    pub(super) fn square_roots(&mut self, position: &[usize]) {
        let term = self.at(position);
        let (base, power) = as_power(&term);
        if let (Some([x]), 2..) = (base.as_op(Op::Sqrt), power) {
            let square = raised(base, 2);
            let after = Term::op(
                Op::Mul,
                [square.binary(Op::Pow, &Term::number(power / 2)), raised(base, power % 2)],
            );
            if self.rewrite(position, Rule::Algebra, &after) {
                self.rewrite(&[position, &[0, 0]].concat(), Rule::Power, x);
            }
        } else if matches!(term.head(), Head::Op(op) if op.is_arithmetic()) {
            (0..term.children().len()).for_each(|index| self.square_roots(&below(position, index)));
        }
    }

    /// A power of a product or quotient becomes one of powers.
    pub(super) fn spread_power(&mut self, position: &[usize]) -> bool {
        let term = self.at(position);
        let Some([base, exponent]) = term.as_op(Op::Pow).filter(|parts| parts[1].as_number().is_none())
        else {
            return false;
        };
        let (root, count) = as_power(base);
        let base = &if (2..=MAX_COPIES).contains(&count) {
            product(&vec![root.clone(); count as usize])
        } else {
            base.clone()
        };
        let spread =
            base.with_children(base.children().iter().map(|part| part.binary(Op::Pow, exponent)).collect());
        matches!(base.head(), Head::Op(Op::Mul | Op::Div))
            && self.all_or_nothing(|this| {
                this.rewrite(&below(position, 0), Rule::Algebra, base)
                    && this.rewrite(position, Rule::Power, &spread)
            })
    }

    /// Adds up a power of the index times powers whose exponents are linear in it. The range must be in order.
    pub(super) fn geometric_sum(&mut self, position: &[usize], sum: FoldParts) -> Option<()> {
        let (index, here) = (Term::var(sum.variable), self.here(&below(position, 2))?);
        let (mut degree, mut ratio, mut factors) = (0, vec![], vec![]);
        for (atom, power) in powers_of(sum.body)? {
            let (base, exponent) = match (atom.head(), atom.children()) {
                (Head::Var(_), _) if power > 0 => {
                    degree = power;
                    continue;
                }
                (Head::Op(Op::Pow), [base, exponent]) if !base.mentions(sum.variable) => {
                    (Some(base), exponent)
                }
                (Head::Op(Op::Exp), [exponent]) => (None, exponent),
                _ => return None,
            };
            let [start, slope] = &quotient(exponent).ok()?.coefficients(&index)?[..] else { return None };
            (!start.to_term().mentions(sum.variable)).then_some(())?;
            let step = slope.times(&Rational::from(power).into()).ok()?.to_term();
            ratio.push(base.map_or(Term::op(Op::Exp, [step.clone()]), |base| base.binary(Op::Pow, &step)));
            factors.push(raised(&atom, power));
        }
        let ratio =
            Some(quotient(&product(&ratio)).ok()?).filter(|ratio| !ratio.to_term().mentions(sum.variable))?;
        let is_one = ratio.to_term().binary(Op::Eq, &Term::number(1));
        match self.status(position, std::slice::from_ref(&is_one))? {
            Status::Fail => {}
            Status::Open(_) => {
                self.at_depth(Depth::Whole, |this| this.by_cases(position, &is_one));
                return Some(());
            }
            Status::Hold => {
                let is_replaced = ratio.as_rational().is_none()
                    && self.replace(position, &ratio.to_term(), &Term::number(1));
                return is_replaced.then(|| self.normalise(position));
            }
        }
        let shifted = |term: &Term, by: i64| {
            here.substitute(term, &[(sum.variable.clone(), index.binary(Op::Add, &Term::number(by)))])
        };
        let partial =
            product(&[tidy(&geometric_factor(&ratio, &index, degree)?), shifted(&product(&factors), 1)]);
        let is_done = self.all_or_nothing(|this| {
            this.transform(&below(position, 2), &partial.minus(&shifted(&partial, -1)))
                && this.apply(position, Rule::Telescope(partial.clone()))
        });
        is_done.then(|| self.normalise(position))
    }

    /// A sum to infinity, with all that is not geometric taken out of it, is evaluated.
    pub(super) fn series(&mut self, position: &[usize]) {
        let term = self.at(position);
        let Some(sum) = term.as_series().filter(|_| !self.evaluate(position)) else { return };
        self.normalise(&below(position, 2));
        self.distribute(position, 2, &|atom| atom.mentions(sum.variable));
        for (place, _) in self.atoms_at(position).iter().filter(|(_, atom)| atom.as_series().is_some()) {
            self.evaluate(place);
        }
    }
}
