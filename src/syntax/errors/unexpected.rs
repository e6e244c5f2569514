//! Any other stop: what was expected there, and advice from the words around it.

use super::{GOALS, MDP_ROWS, RESERVED, Stop, is_letter};
use crate::diagnostic::{Diagnostic, nearest};
use crate::syntax::Rule;

const GENERATOR: &str = "a generator stands alone in brackets, as in `sum(x for i in 1..n if i != j)`";

impl Stop<'_> {
    pub(super) fn unexpected(&self) -> Diagnostic {
        let found = match self.found() {
            "" => "the end of the line".into(),
            token => format!("`{token}`"),
        };
        let error = self.error(match self.wanted() {
            Some(wanted) => format!("expected {wanted}, but found {found}"),
            None => format!("did not expect {found} here"),
        });
        match self.advice() {
            Some(hint) => error.hint(hint),
            None => error,
        }
    }

    fn wants_operand(&self) -> bool {
        self.expects(Rule::expr) || self.expects(Rule::number)
    }

    fn follows_operand(&self) -> bool {
        self.expects(Rule::times)
    }

    fn is_in_generator(&self) -> bool {
        let since_for = self.before.rsplit_once(" for ").map(|(_, since)| since);
        since_for.is_some_and(|since| {
            since.matches([')', ']', '}']).count() <= since.matches(['(', '[', '{']).count()
        })
    }

    fn wanted(&self) -> Option<String> {
        const WORDS: &[(&[Rule], &str)] = &[
            (&[Rule::expr, Rule::number], "an expression"),
            (&[Rule::type_part], "a type"),
            (&[Rule::name, Rule::head, Rule::parameter, Rule::param_entry, Rule::pattern], "a name"),
            (&[Rule::label], "a label"),
            (&[Rule::text], "a text in double quotes"),
            (&[Rule::entry_id], "the id of a library entry"),
            (&[Rule::then_], "`then`"),
            (&[Rule::else_], "`else`"),
            (&[Rule::close_round], "`)`"),
            (&[Rule::close_square], "`]`"),
            (&[Rule::tilde], "`~`"),
            (&[Rule::open_curly], "`{`"),
        ];
        const AFTER_NAMES: &[(&[Rule], &str)] =
            &[(&[Rule::colon], "`:`"), (&[Rule::equals], "`=`"), (&[Rule::in_], "`in`")];
        let after_names = if self.follows_operand() { &[] } else { AFTER_NAMES };
        let (_, wanted) =
            WORDS.iter().chain(after_names).find(|(rules, _)| rules.iter().any(|r| self.expects(*r)))?;
        Some(wanted.to_string())
    }

    fn advice(&self) -> Option<String> {
        let (found, keyword) = (self.found(), self.keyword());
        let last = self.before.rsplit(|c| !is_letter(c)).next().unwrap_or("");
        let starts_value = found.starts_with(is_letter) && !RESERVED.contains(&found);
        let advice = match found {
            "." if self.after[1..].starts_with(|c: char| c.is_ascii_digit()) && self.follows_operand() => {
                "read an entry of a tuple with `t[0]`"
            }
            "." => "a decimal has digits on both sides of its point, as in `0.5` and `1.0`",
            "=" if self.expects(Rule::tilde) => {
                "a draw is written `draw Y ~ pi`; a definition starts with `let`"
            }
            "~" if self.follows_operand() => "`x ~= 0.25` says that x rounds to these digits",
            "~" => "a draw starts with `draw`, as in `draw Y ~ pi`; a definition has `=`",
            "|" if self.wants_operand() => "write `abs(x)` for an absolute value",
            "|" => "`|` stands only before a condition, as in `E[x | event]`; to join conditions, write `or`",
            "\"" | "“" | "'" | "‘" if keyword != "title" => {
                "a label is a bare word, as in `{a: 1}` and `claim name: ...`"
            }
            "if" if self.follows_operand() => "write `if condition then x else y`",
            "elif" => "write `else if`",
            "for" if self.follows_operand() && keyword == "draw" => "write `draw Y[i in 1..n] ~ pi`",
            "for" if self.follows_operand() && GOALS.contains(&keyword) && self.expects(Rule::where_) => {
                "write `all(... for i in 1..n)`, or declare `index i in 1..n` and leave i free"
            }
            "for" if self.follows_operand() || self.before.ends_with(',') => GENERATOR,
            "where" if self.follows_operand() => {
                "`where` follows a given, a param or a statement; in a generator, write `if`"
            }
            _ if self.expects(Rule::else_) && !starts_value => "every `if` has an `else`",
            _ if self.expects(Rule::then_) && !starts_value => "write `if condition then x else y`",
            _ if last == "lambda" && starts_value => "define a function with `let f(x) = ...`",
            _ if RESERVED.contains(&found) && !self.follows_operand() => {
                return Some(format!("`{found}` is a reserved word"));
            }
            _ if starts_value && self.follows_operand() => return Some(self.juxtaposition(last)),
            _ if self.block == Some("mdp") => MDP_ROWS,
            _ if self.is_in_generator() => GENERATOR,
            "," if keyword == "given" && self.follows_operand() => {
                "hypotheses follow `where`; givens of another type go on a line of their own"
            }
            "," if GOALS.contains(&keyword) && self.follows_operand() => {
                "join the parts of a statement with `and`"
            }
            _ => return self.usage().map(|usage| format!("write it as in `{usage}`")),
        };
        Some(advice.into())
    }

    /// Two values stand side by side.
    fn juxtaposition(&self, last: &str) -> String {
        let found = self.found();
        let words = RESERVED
            .into_iter()
            .chain(["reward"])
            .chain(["on"].into_iter().filter(|_| self.keyword() == "given"));
        match nearest(found, words)
            .filter(|_| !self.before.ends_with(|c: char| c.is_ascii_digit()) || found.len() > 2)
        {
            Some(word) => format!("did you mean `{word}`?"),
            None if self.keyword() == "given" && !self.before.contains("where") => {
                "a type is `set`, `int`, `real`, a set, `S -> real`, `law on S` or `policy on S`".into()
            }
            None if self.block == Some("mdp") && self.expects(Rule::comma) => {
                "a transition is written `state, action -> next reward 1`".into()
            }
            None if last.starts_with(|c: char| c.is_ascii_digit()) && self.is_touching() => {
                format!("to multiply, write `*`, as in `{last} * {found}`")
            }
            None => "an operator or a comma is missing before it; to multiply, write `*`".into(),
        }
    }

    fn usage(&self) -> Option<&'static str> {
        Some(match self.keyword() {
            _ if self.follows_operand() || self.wants_operand() => return None,
            "title" => "title \"What this file shows\"",
            "given" => "given G: int where G >= 2",
            "param" => "param t = 1/2` or `param t where 0 < t < 1",
            "index" => "index i, j in 1..G",
            "draw" => "draw Y[i] ~ pi",
            "use" => "use \"other.claim\"",
            "let" => "let f(x) = x + 1",
            "law" | "policy" => "policy pi = {a: 1/4, b: 3/4}",
            "mdp" => "mdp M { ... }",
            "notation" => "notation $\\overline R_{-#i}$ = Rloo[i]",
            "cover" => "cover 2.1 \"pin\" { ... }",
            "skip" => "skip @2 \"why\"",
            "instance" => "instance small { ... }",
            _ => return None,
        })
    }
}
