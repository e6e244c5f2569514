//! Arithmetic, relations and the other primitives.

use super::Place;
use super::tex::{Level, MOST_DIGITS, Piece, curly, digits, enclosed, listed, round, words};
use crate::kernel::number::Rational;
use crate::kernel::term::{Head, Op, Term};
use crate::render::document::formula::{BREAK, TALL_OPEN, THIN_SPACE, braced, width};
use crate::render::document::names::word;
use crate::render::joined;
use crate::render::spelling::{FIELDS, outermost_table};

/// A fraction or a root cannot be broken across lines.
const WIDEST_UNBROKEN: usize = 56;

impl Place<'_> {
    pub(super) fn number(self, number: &Rational) -> Piece {
        let text = number.abs().to_string();
        let Piece(tex, level) = match text.split_once('/').map(|(top, bottom)| (digits(top), digits(bottom)))
        {
            Some((top, bottom)) if self.is_script => Piece(format!("{top}/{bottom}"), Level::Open),
            Some((top, bottom)) => Piece(format!("\\frac{{{top}}}{{{bottom}}}"), Level::Power),
            None if text.len() > MOST_DIGITS => Piece(digits(&text), Level::Power),
            None => Piece(text, Level::Atom),
        };
        if number.is_negative() { Piece(format!("-{tex}"), Level::Signed) } else { Piece(tex, level) }
    }

    pub(super) fn primitive(self, op: Op, operands: &[Term]) -> Piece {
        let atom = |tex| Piece(tex, Level::Atom);
        let between = |separator: &str, least, level| {
            Piece(joined(operands.iter().map(|term| self.at(term, least)), separator), level)
        };
        let relation = |symbol: &str| between(&format!(" {BREAK}{symbol} "), Level::Sum, Level::Relation);
        match (op, operands) {
            (Op::Eq, _) => relation("="),
            (Op::Ne, _) => relation("\\ne"),
            (Op::Lt, _) => relation("<"),
            (Op::Le, _) => relation("\\le"),
            (Op::Gt, _) => relation(">"),
            (Op::Ge, _) => relation("\\ge"),
            (Op::In, _) => relation("\\in"),
            (Op::And, _) => between(&words("and"), Level::Not, Level::And),
            (Op::Or, _) => between(&words("or"), Level::Not, Level::Or),
            (Op::Not, [x]) => Piece(format!("\\text{{not }}{}", self.at(x, Level::Atom)), Level::Not),
            (Op::If, [test, yes, no]) if *yes == Term::number(1) && *no == Term::number(0) => {
                atom(format!("\\mathbf{{1}}{}", enclosed("[", &self.any(test), "]")))
            }
            (Op::If, [test, yes, no]) => {
                // After a word, TeX would take a minus sign for a subtraction.
                let signed =
                    |tex: String| tex.strip_prefix('-').map_or(tex.clone(), |rest| format!("{{-}}{rest}"));
                let [test, yes] = [test, yes].map(|term| signed(self.at(term, Level::Or)));
                let (then, otherwise, no) = (words("then"), words("else"), signed(self.any(no)));
                Piece(format!("\\text{{if }}{test}{then}{yes}{otherwise}{no}"), Level::If)
            }
            (Op::Add, _) => self.sum(operands),
            (Op::Neg, [x]) => Piece(format!("-{}", self.at(x, Level::Open)), Level::Signed),
            (Op::Mul, _) => self.product(operands),
            (Op::Div, [top, bottom]) => self.quotient(self.piece(top), self.piece(bottom)),
            (Op::Pow, [base, power]) => self.power(self.piece(base), power),
            (Op::Sqrt, [x]) => match self.piece(x) {
                Piece(tex, _) if width(&tex) <= WIDEST_UNBROKEN => {
                    Piece(format!("\\sqrt{}", braced(&tex)), Level::Power)
                }
                wide => Piece(format!("{}^{{1/2}}", wide.at(Level::Atom)), Level::Power),
            },
            (Op::Abs, [x]) => atom(enclosed("\\lvert", &self.any(x), "\\rvert")),
            (Op::Floor, [x]) => atom(enclosed("\\lfloor", &self.any(x), "\\rfloor")),
            (Op::Choose, [n, k]) => atom(format!("\\binom{}{}", braced(&self.any(n)), braced(&self.any(k)))),
            (Op::Log, [x]) => Piece(format!("\\log {}", self.at(x, Level::Atom)), Level::Open),
            (Op::Grad, [x, param @ ..]) => {
                let param =
                    String::from_iter(param.iter().map(|param| format!("_{}", braced(&self.any(param)))));
                let least = if x.as_op(Op::Log).is_some() { Level::Open } else { Level::Atom };
                Piece(format!("\\nabla{param} {}", self.at(x, least)), Level::Open)
            }
            (Op::Expect, [x]) => atom(format!("\\mathbb{{E}}{}", enclosed("[", &self.any(x), "]"))),
            (Op::Tuple, [x]) => atom(round(&format!("{},", self.any(x)))),
            (Op::Tuple, _) => atom(round(&self.list(operands))),
            (Op::Set, _) => atom(curly(&self.list(operands))),
            (Op::Table, _) => atom(curly(&listed(operands.chunks(2).map(|pair| self.mapping(pair))))),
            (Op::Range, [low, high]) => {
                atom(curly(&format!("{}, \\dots, {}", self.any(low), self.any(high))))
            }
            (Op::Upward, [low]) => atom(curly(&format!("{}, \\dots", self.any(low)))),
            (Op::Lookup, [table, key]) => atom(self.lookup(table, key)),
            _ => self.comprehension(op, operands).unwrap_or_else(|| {
                self.function(&word("mathrm", op.function_name().unwrap_or_default()), operands)
            }),
        }
    }

    pub(super) fn mapping(self, pair: &[Term]) -> String {
        joined(pair.iter().map(|term| self.at(term, Level::Sum)), " \\mapsto ")
    }

    fn sum(self, terms: &[Term]) -> Piece {
        let mut tex = String::new();
        for (position, term) in terms.iter().enumerate() {
            tex += &match (position, self.piece(term)) {
                (0, first) => first.at(Level::Signed),
                (_, Piece(signed, Level::Signed)) => format!(" {BREAK}- {}", &signed[1..]),
                (_, other) => format!(" {BREAK}+ {}", other.at(Level::Open)),
            };
        }
        Piece(tex, Level::Sum)
    }

    fn product(self, factors: &[Term]) -> Piece {
        let (mut tex, mut level) = (String::new(), Level::Product);
        let mut previous: Option<(&Term, String)> = None;
        for (position, factor) in factors.iter().enumerate() {
            let is_last = position + 1 == factors.len();
            let own = match (position, factor.as_op(Op::Neg), self.piece(factor)) {
                (0, Some([x]), _) => {
                    level = Level::Signed;
                    format!("-{}", self.at(x, Level::Product))
                }
                (0, _, Piece(signed, Level::Signed)) if factor.as_number().is_some() && !self.is_script => {
                    level = Level::Signed;
                    signed
                }
                (_, _, Piece(open, Level::Open)) if is_last => {
                    level = if level == Level::Signed { level } else { Level::Open };
                    open
                }
                (_, _, other) => other.at(Level::Product),
            };
            if let Some((before, its)) = &previous {
                let is_named = matches!(
                    before.head(),
                    Head::Var(_) | Head::Call(_) | Head::Op(Op::Lookup | Op::Mul | Op::Neg)
                );
                let could_be_argument = own.starts_with(['(', TALL_OPEN]) && is_named;
                let could_be_digits =
                    own.starts_with(|c: char| c.is_ascii_digit()) || own.starts_with("\\frac");
                let is_word = |tex: &str| tex.starts_with("\\mathrm");
                let could_be_one_word = before.children().is_empty()
                    && before.as_number().is_none()
                    && (is_word(its) || is_word(&own));
                tex += &match could_be_argument || could_be_digits || could_be_one_word {
                    true => format!(" {BREAK}\\cdot "),
                    false => format!("{THIN_SPACE}{BREAK}"),
                };
            }
            tex += &own;
            previous = Some((factor, own));
        }
        Piece(tex, level)
    }

    fn quotient(self, top: Piece, bottom: Piece) -> Piece {
        if self.is_script || width(&top.0).max(width(&bottom.0)) > WIDEST_UNBROKEN {
            return Piece(
                format!("{}{BREAK}/{}", top.at(Level::Product), bottom.at(Level::Power)),
                Level::Open,
            );
        }
        Piece(format!("\\frac{}{}", braced(&top.0), braced(&bottom.0)), Level::Power)
    }

    fn power(self, base: Piece, exponent: &Term) -> Piece {
        // A prime is a superscript already.
        let base = if base.0.contains("'_") { round(&base.0) } else { base.at(Level::Atom) };
        Piece(format!("{}^{}", base.trim_end(), braced(&self.script().any(exponent))), Level::Power)
    }

    fn lookup(self, table: &Term, key: &Term) -> String {
        let subject = self.at(table, Level::Atom);

        match (outermost_table(table).head(), key.head()) {
            (_, Head::Label(field)) if FIELDS.contains(&&**field) => {
                format!("{subject}.{}", word("mathsf", field))
            }
            (Head::Call(_) | Head::Var(_), Head::Op(Op::Tuple)) => subject + &self.any(key),
            (Head::Call(_) | Head::Var(_), _) => subject + &round(&self.any(key)),
            _ => subject + &enclosed("[", &self.any(key), "]"),
        }
    }
}
