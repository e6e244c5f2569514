//! What symbols mean: patterns of LaTeX, each with an expression of the claim language.

use std::sync::LazyLock;

use regex::Regex;

use super::chains::is_relation;
use super::layout::{self, Base, Node, Row};
use super::pattern::hole;

/// What needs no model. The `_` marks a helper that [`HELPERS`] defines.
const ARITHMETIC: &[(&str, &str)] = &[
    (r"#a = #b", "a = b"),
    (r"#a := #b", "a = b"),
    (r"#a =: #b", "a = b"),
    (r"#a \ne #b", "a != b"),
    (r"#a < #b", "a < b"),
    (r"#a > #b", "a > b"),
    (r"#a \le #b", "a <= b"),
    (r"#a \ge #b", "a >= b"),
    (r"#a \nleq #b", "a > b"),
    (r"#a \ngeq #b", "a < b"),
    (r"#a \nless #b", "a >= b"),
    (r"#a \ngtr #b", "a <= b"),
    (r"#x \in (#a,#b)", "x > a and x < b"),
    (r"#x \in [#a,#b)", "x >= a and x < b"),
    (r"#x \in (#a,#b]", "x > a and x <= b"),
    (r"#x \in [#a,#b]", "x >= a and x <= b"),
    (r"#x \notin (#a,#b)", "x <= a or x >= b"),
    (r"#x \notin [#a,#b)", "x < a or x >= b"),
    (r"#x \notin (#a,#b]", "x <= a or x > b"),
    (r"#x \notin [#a,#b]", "x < a or x > b"),
    (r"\frac{#a}{#b}", "a / b"),
    (r"\binom{#n}{#k}", "choose(n, k)"),
    (r"{#n \choose #k}", "choose(n, k)"),
    (r"\sqrt{#x}", "sqrt(x)"),
    (r"\sqrt[#n]{#x}", "x^(1/n)"),
    (r"\boxed{#x}", "x"),
    (r"|#x|", "abs(x)"),
    (r"\lfloor #x \rfloor", "floor(x)"),
    (r"\lceil #x \rceil", "ceil(x)"),
    (r"\log #x", "log(x)"),
    (r"\log_#b #x", "log(x) / log(b)"),
    (r"\exp #x", "exp(x)"),
    (r"\min(#a,#b)", "min(a, b)"),
    (r"\max(#a,#b)", "max(a, b)"),
    (r"\min\{#a,#b\}", "min(a, b)"),
    (r"\max\{#a,#b\}", "max(a, b)"),
    (r"\min\{#a,#b,#c\}", "min(a, b, c)"),
    (r"\max\{#a,#b,#c\}", "max(a, b, c)"),
];

/// Only between numerals: with a model, `\mid` conditions and these names may be taken.
const INTEGERS: &[(&str, &str)] = &[
    (r"#a \mid #b", "divides_(a, b)"),
    (r"#a \nmid #b", "not divides_(a, b)"),
    (r"\gcd(#a,#b)", "gcd_(a, b)"),
    (r"\text{gcd}(#a,#b)", "gcd_(a, b)"),
    (r"\text{lcm}(#a,#b)", "lcm_(a, b)"),
];

/// Recursion needs an index that falls, so `euclid_` counts its steps and has no value past the last.
pub const HELPERS: &str = "\
let divides_(a, b) = if a = 0 then b = 0 else mod(b, a) = 0
let euclid_(n, a, b) = if b = 0 then a else if n <= 0 then 1/0 else euclid_(n - 1, b, mod(a, b))
let gcd_(a, b) = euclid_(1000, abs(a), abs(b))
let lcm_(a, b) = if a * b = 0 then 0 else abs(a * b) / gcd_(a, b)
";

const EULER: &[(&str, &str)] = &[(r"e^#x", "exp(x)"), (r"e", "exp(1)"), (r"\text{e}^#x", "exp(x)")];

const PROBABILITY: &[(&str, &str)] = &[
    (r"(#a,#b) = (#x,#y)", "a = x and b = y"),
    (r"#x \in \mathbb N", "x >= 0 and floor(x) = x"),
    (r"#x \in \mathbb Z", "floor(x) = x"),
    (r"#x \in #s", "x in s"),
    (r"#x \notin #s", "x not in s"),
    (r"\mathbb E[#x]", "E[x]"),
    (r"\mathbb E(#x)", "E[x]"),
    (r"\mathbb E[#x \mid #e]", "E[x | e]"),
    (r"E[#x]", "E[x]"),
    (r"E[#x \mid #e]", "E[x | e]"),
    (r"\Pr(#e)", "Pr(e)"),
    (r"\Pr[#e]", "Pr(e)"),
    (r"\Pr(#a \mid #e)", "Pr(a | e)"),
    (r"\mathbb P(#e)", "Pr(e)"),
    (r"\mathbb P(#a \mid #e)", "Pr(a | e)"),
    (r"\text{Var}(#x)", "Var(x)"),
    (r"\text{Var}[#x]", "Var(x)"),
    (r"\text{Cov}(#x,#y)", "Cov(x, y)"),
    (r"\mathbf 1\{#e\}", "if e then 1 else 0"),
    (r"\mathbf 1_{\{#e\}}", "if e then 1 else 0"),
    (r"\nabla #x", "grad(x)"),
    (r"e^#x", "exp(x)"),
];

/// A name of the claim language, with the dot before it if it is a field.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:\.\.|\.)?[A-Za-z0-9_\x{80}-\x{10FFFF}][A-Za-z0-9_'\x{80}-\x{10FFFF}]*")
        .expect("a valid pattern")
});

pub struct Notation<'a> {
    pub pattern: Row<'a>,
    pub meaning: &'a str,
    /// How many symbols it spells out. Of two that match, the heavier is meant.
    pub weight: usize,
    /// It stands for a whole link of a chain, and not for an operand.
    pub is_relation: bool,
}

fn table(rows: &[(&'static str, &'static str)]) -> Vec<Notation<'static>> {
    rows.iter().map(|(tex, meaning)| Notation::new(tex, meaning).expect("a valid pattern")).collect()
}

/// The notation of relations between numerals.
pub fn closed(has_euler: bool) -> &'static [Notation<'static>] {
    static PLAIN: LazyLock<Vec<Notation>> = LazyLock::new(|| table(&[ARITHMETIC, INTEGERS].concat()));
    static WITH_E: LazyLock<Vec<Notation>> = LazyLock::new(|| table(&[ARITHMETIC, INTEGERS, EULER].concat()));
    if has_euler { &WITH_E } else { &PLAIN }
}

/// The notation that every companion has, unless it binds the same symbols itself.
pub fn standard() -> &'static [Notation<'static>] {
    static STANDARD: LazyLock<Vec<Notation>> = LazyLock::new(|| table(&[ARITHMETIC, PROBABILITY].concat()));
    &STANDARD
}

fn weight(row: &[Node]) -> usize {
    let own = |node: &Node| usize::from(!matches!(node.base, Base::Hole(_)));
    row.iter().map(|node| own(node) + node.rows().map(|row| weight(row)).sum::<usize>()).sum()
}

fn holes<'a>(row: &[Node<'a>], found: &mut Vec<&'a str>) {
    for node in row {
        found.extend(hole(node));
        node.rows().for_each(|row| holes(row, found));
    }
}

impl<'a> Notation<'a> {
    pub fn new(tex: &'a str, meaning: &'a str) -> Result<Notation<'a>, &'static str> {
        let pattern = layout::parse(tex).ok_or("this pattern is too long")?;
        let mut names = vec![];
        holes(&pattern, &mut names);
        names.sort_unstable();
        let is_broken = |node: &Node| match node.base {
            Base::Hole(_) => node.has_scripts(),
            Base::Bracket(_, _, close) => close.is_empty(),
            Base::Symbol(symbol) => matches!(symbol, "#" | "}" | ")" | "]"),
            _ => false,
        };
        match weight(&pattern) {
            0 => Err("a pattern needs a symbol of its own"),
            _ if layout::any(&pattern, &is_broken) => {
                Err("brackets must match, and a hole is `#` and one letter, with no script on it")
            }
            _ if names.windows(2).any(|pair| pair[0] == pair[1]) => Err("two holes have the same name"),
            weight => Ok(Notation { is_relation: pattern.iter().any(is_relation), pattern, meaning, weight }),
        }
    }
}

/// The names in an expression, each with its offset.
pub fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    WORD.find_iter(text).filter_map(|found| match found.as_str().strip_prefix("..") {
        Some(word) => Some((found.start() + 2, word)),
        None => Some((found.start(), found.as_str())).filter(|(_, word)| !word.starts_with('.')),
    })
}
