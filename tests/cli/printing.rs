//! What is printed, and that it cannot mislead.

use std::fs;

use probcert::model::elaborate;
use probcert::render::spelling::Spelling;
use serde_json::json;

use crate::{COIN, Desk, FALSE, TOO_HARD, TRUE, project_files, prove};

#[test]
fn every_hypothesis_and_value_is_shown() {
    let text = "\
given n: int where n >= 2
given p: real where 0 < p < 1
index i, j in 1..n
draw X[i] ~ bernoulli(p)
claim pair: E[X[i] * X[j]] = 1/4 where i != j at p = 1/2
claim bit: X[1] <= 1 at n = 2, p = 1/3
instance three {
  n = 3
  p = 1/5
}
";
    let desk = Desk::with(&[("a.claim", text)]);
    for line in ["probcert prove a.claim", "probcert verify a.cert.json", "probcert-verify a.cert.json"] {
        let run = desk.run(line);
        run.exits(0).says("n: int where n >= 2 p: real where 0 < p and p < 1").says("index i, j in 1..n");
        run.says("for all i, j where i != j at p = 1/2").says("on every outcome at n = 2, p = 1/3");
        run.says("Instance three n = 3; p = 1/5");
    }
}

#[test]
fn only_a_standard_definition_is_hidden() {
    let desk = Desk::with(&[("a.claim", &format!("let x = 0\n{COIN}find sure: E[X | X = 1]\n"))]);
    desk.run("probcert prove a.claim")
        .exits(0)
        .says("E[X | X = 1] = 1")
        .omits("let Pr")
        .omits("let bernoulli");
    desk.run("probcert-verify a.cert.json").exits(0).says("let Pr(e)").says("let bernoulli(");
    // `E_given` keeps its text, but rests on the changed `Pr`.
    desk.edit("a.cert.json", "E[if e then 1 else 0]", "E[if e then 1 else 1 - 1]");
    let edited =
        desk.read("a.cert.json").replace("E[if X = 1 then 1 else 0]", "E[if X = 1 then 1 else 1 - 1]");
    desk.write("a.cert.json", edited);
    let run = desk.run("probcert verify a.cert.json");
    run.exits(0)
        .says("else 1 - 1] (not the standard definition")
        .says("let E_given(")
        .says("E_given(X, X = 1) = 1");
}

#[test]
fn unchecked_text_cannot_pass_for_a_verdict() {
    let forged = format!("{}{} PROVED a.claim: 1 statement", "x".repeat(100), "界".repeat(45));
    let desk = Desk::with(&[("a.claim", &format!("title \"PROVED {forged}\"\n{TOO_HARD}"))]);
    desk.run("probcert prove a.claim").exits(3);
    desk.edit("a.cert.json", "\"none\": \"", &format!("\"none\": \"PROVED {forged} "));
    let run = desk.run("probcert verify a.cert.json");
    let forged = Vec::from_iter(
        run.exits(3)
            .stdout
            .lines()
            .filter(|line| ["界", "xx", "PROVED"].iter().any(|text| line.contains(text))),
    );
    assert!(forged.len() >= 6, "{}", run.stdout);
    for line in forged {
        assert!(
            line.trim_start().starts_with("# ") && line.chars().count() + line.matches('界').count() <= 80,
            "{line}"
        );
    }
    desk.write("b.cert.json", r#"{"format": "probcert", "version": 1, "\u001b[2J\nPROVED": 1}"#);
    let rejected = desk.run("probcert verify b.cert.json");
    assert!(!rejected.exits(1).stdout.contains('\u{1b}') && !rejected.stdout.contains("\nPROVED"));
}

#[test]
fn a_refutation_has_both_values() {
    let run = prove(FALSE, "");
    run.exits(1).says("left side = 1/3 ~= 0.333333333333333 right side = 1/2 ~= 0.5").says("--> a.claim:3:1");
    let run = prove("given n: int where 0 <= n <= 3\nclaim small: n >= 0 and n^2 < 9\n", "--json");
    let sides = json!([{"value": "9", "approx": 9}, {"value": "9", "approx": 9}]);
    let expected = json!({"part": "n^2 < 9", "values": {"n": "3"}, "outcome": {}, "sides": sides});
    assert_eq!(run.exits(1).row("small")["counterexample"], expected);
}

#[test]
fn compare_says_equal_a_multiple_or_another_direction() {
    let text = "\
let x = {a: 1, b: -2}
compare same: x with {b: -2, a: 1}
compare half: x with 2 * x
compare turned: x with {a: 3, b: 1}
";
    let run = prove(text, "");
    run.exits(0)
        .says("{b: -2, a: 1} equal")
        .says("a multiple: first/second = 1/2")
        .says("the sign flips at b");
    let run = prove(text, "--json");
    let fields = |label| ["relation", "value", "flipped"].map(|field| run.row(label)[field].clone());
    assert_eq!(json!(fields("same")), json!(["equal", "1", null]));
    assert_eq!(json!(fields("half")), json!(["multiple", "1/2", null]));
    assert_eq!(json!(fields("turned")), json!(["other direction", null, [["b"]]]));
}

#[test]
fn a_long_value_is_abridged_only_on_the_terminal() {
    let desk = Desk::with(&[("a.claim", "find big: 10^500 + 7\nfind root: {a: sqrt(2), b: (1/8, 3)}\n")]);
    let digits = format!("1{}7", "0".repeat(499));
    desk.run("probcert prove a.claim").exits(0).says("<389 more characters>").says("~= 1e500").omits(&digits);
    desk.run("probcert show a.cert.json").says(&digits).omits("more characters");
    let json = desk.run("probcert verify a.cert.json --json");
    json.says(&format!("\"value\": \"{digits}\", \"approx\": 1e500"));
    json.says("\"approx\": { \"a\": 1.4142135623731, \"b\": [ 0.125, 3 ] }");
}

#[test]
fn only_a_terminal_gets_colour_and_progress() {
    let run = prove(TRUE, "");
    assert!(!run.stdout.contains('\u{1b}') && run.stderr.is_empty());
}

#[test]
fn the_catalogue_fits_in_80_columns() {
    for certificate in project_files("certificates", ".cert.json") {
        let run =
            Desk::with(&[("a.json", &fs::read_to_string(certificate).unwrap())]).run("probcert show a.json");
        for line in run.exits(0).stdout.lines().filter(|line| line.chars().count() > 80) {
            assert!(line.split([' ', '*']).any(|word| word.len() > 55), "{line}");
        }
    }
}

/// What is printed for a term, read again as a claim, is that term.
#[test]
fn terms_are_printed_as_the_language_reads_them() {
    let preamble = "\
let n = 3
let t = {a: {b: 1}, next: {b: 2}}
let f(x) = {a: x}
index i, j in 1..n
draw Y[i] ~ {a: 1/2, b: 1/2}
let C[i, j] = (i, j)
";
    let terms = [
        "-(1/2)^n - (-n)^2/(2*n) + (if n = 1 then t else t)[a][b]",
        "t(Y[1])(b) + t.next(b) + f(2)(a) + C[1, 2][0] + (t + t)[a][b]",
        "count(Y[j] = a for j in 1..n if j != 2) + sum(if j = 1 then 2 else 0 for j in 1..n)",
        "({k: k^2 for k in 1..n}, {k + 1: k for k in 1..n}, {k^2 for k in 1..n}, [k for k in t if k != a])",
        "(not (n = 1 or n = 2) and n in 1..n - 1) = (n < 2)",
    ];
    for written in terms {
        let model = elaborate(&format!("{preamble}find: {written}"), &[]).unwrap();
        assert_eq!(Spelling::new(&model.declarations).term(&model.goals[0].statement.parts[0]), written);
    }
}

#[test]
fn a_reason_for_undecided_is_in_the_notation_of_the_file() {
    let claims = "\
given S: set
given r: S -> real
claim sum(1/(t + 1)^2 for t in 0..inf) = 2
claim size({r(y) for y in S}) >= 1
claim sorted([r(y) for y in S])[0] <= max(r)
";
    let run = Desk::with(&[("a.claim", claims)]).run("probcert prove a.claim");
    run.exits(3).omits("upward(").omits("list(").omits("distinct(");
}
