//! Sums, quantifiers, comprehensions and the other forms that bind a variable.

use super::Place;
use super::tex::{Level, Piece, curly, round};
use crate::kernel::term::{Fold, FoldParts, Head, Op, Term};
use crate::render::document::formula::{BREAK, THIN_SPACE, braced};
use crate::render::document::names::word;

impl Place<'_> {
    pub(super) fn comprehension(self, op: Op, operands: &[Term]) -> Option<Piece> {
        let fold = operands.first()?.as_fold().filter(|fold| fold.fold == Fold::List)?;
        let member = match op {
            Op::Distinct => self.at(fold.body, Level::Sum),
            Op::Tabulate => self.mapping(fold.body.as_op(Op::Tuple).filter(|pair| pair.len() == 2)?),
            _ => return None,
        };
        Some(Piece(curly(&format!("{member} {BREAK}: {}", self.clause(fold))), Level::Atom))
    }

    /// What the variable of a fold runs over.
    fn clause(self, fold: FoldParts) -> String {
        self.with_condition(self.any(&Term::var(fold.variable).binary(Op::In, fold.domain)), fold)
    }

    fn with_condition(self, clause: String, fold: FoldParts) -> String {
        if fold.condition.is_true() {
            clause
        } else {
            format!("{clause},{THIN_SPACE}{}", self.at(fold.condition, Level::And))
        }
    }

    pub(super) fn fold(self, fold: FoldParts) -> Piece {
        let (script, variable) = (self.script(), Term::var(fold.variable));
        let ends = match (fold.domain.head(), fold.domain.children()) {
            (Head::Op(Op::Range), [low, high]) => Some((low, script.any(high))),
            (Head::Op(Op::Upward), [low]) => Some((low, "\\infty".into())),
            _ => None,
        };
        let is_from_one = ends.as_ref().is_some_and(|(low, _)| **low == Term::number(1));
        let limits = match ends {
            Some((low, high)) => {
                let start = script.with_condition(script.any(&variable.binary(Op::Eq, low)), fold);
                format!("_{}^{}", braced(&start), braced(&high))
            }
            None => format!("_{}", braced(&script.clause(fold))),
        };
        let operator = match (fold.fold, fold.domain.as_op(Op::Range)) {
            (Fold::Sum, _) => format!("\\sum{limits}"),
            (Fold::Prod, _) => format!("\\prod{limits}"),
            (Fold::Mean, Some([_, count])) if is_from_one && fold.condition.is_true() => {
                format!("\\frac{{1}}{} \\sum{limits}", braced(&self.any(count)))
            }
            (Fold::All | Fold::Any, _) => {
                let quantifier = if fold.fold == Fold::All { "\\forall" } else { "\\exists" };
                return Piece(
                    format!("{quantifier} {} : {BREAK}{}", self.clause(fold), self.any(fold.body)),
                    Level::If,
                );
            }
            (Fold::Table, _) => {
                let member = self.mapping(&[variable, fold.body.clone()]);
                return Piece(curly(&format!("{member} {BREAK}: {}", self.clause(fold))), Level::Atom);
            }
            (Fold::List, _) => return Piece(round(&self.any(fold.body)) + &limits, Level::Power),
            (other, _) => {
                format!("\\underset{}{{{}}}", braced(&script.clause(fold)), word("mathrm", other.name()))
            }
        };
        Piece(format!("{operator}{THIN_SPACE}{}", self.at(fold.body, Level::Open)), Level::Open)
    }
}
