//! What is said of claims for every parameter, beyond what brute force can check.

use crate::{Desk, prove};

const ENDLESS: &str = "\
given gamma: real where 0 <= gamma < 1
given p: real where 0 < p < 1
given S: set
given pi: law on S
given r: S -> real
index t in 0..inf
draw C[t] ~ bernoulli(p)
draw A[t] ~ pi
let cost = sum(gamma^t * C[t] for t)
";

fn verdict(declarations: &str, statement: &str) -> String {
    let desk = Desk::with(&[("a.claim", &format!("{declarations}claim it: {statement}\n"))]);
    let proved = desk.run("probcert prove a.claim --json").row("it")["verdict"].clone();
    assert_eq!(desk.run("probcert verify a.cert.json --json").row("it")["verdict"], proved);
    proved.as_str().unwrap().into()
}

#[test]
fn an_endless_episode_is_averaged_term_by_term() {
    for statement in [
        "E[cost] = p / (1 - gamma)",
        "E[sum(gamma^t * r(A[t]) for t)] = E[r(A[0])] / (1 - gamma)",
        "E[sum(t * (1/2)^t * C[t] * C[t + 1] for t)] = 2 * p^2",
        "E[C[t]] = p",
    ] {
        assert_eq!(verdict(ENDLESS, statement), "proved", "{statement}");
    }
    assert_eq!(verdict(ENDLESS, "E[cost] = p"), "refuted");
}

#[test]
fn a_mean_that_may_be_infinite_is_never_proved() {
    for mean in [
        "E[sum(C[t] for t)]",
        "E[if cost > 0 then 1 / cost else 0]",
        "E[sum((1/2)^t * (if C[t] = 1 then 2^t else 0) for t)]",
        "E[sum((1/2)^t * prod(1 + 9 * C[s] for s in 0..t) for t)]",
        "sum(E[C[t]] * (gamma + 1)^t for t)",
    ] {
        assert_eq!(verdict(ENDLESS, &format!("{mean} >= 0")), "undecided", "{mean}");
    }
}

#[test]
fn what_holds_only_in_small_groups_is_proved_only_within_a_bound() {
    let declarations = "given n: int where n >= 1\nindex i in 1..n\ndraw X[i] ~ bernoulli(1/2)\n";
    let statement = "E[1 / (1 + sum(X[i] for i))] > 1/6";
    assert_eq!(verdict(declarations, &format!("{statement} where n <= 10")), "proved");
    // The mean is (2 - 2^-n)/(n + 1), which first falls below 1/6 at 11.
    prove(&format!("{declarations}claim it: {statement}\n"), "").exits(1).says("n = 11");
    assert_eq!(verdict(declarations, &format!("{statement} where n <= 11")), "refuted");
}

#[test]
fn a_bound_on_some_entries_says_nothing_of_the_others() {
    for (declarations, statement) in [
        (
            "given S: set\ngiven k: S\ngiven w: S -> real where all(w(y) > 0 for y in S if y != k)\n",
            "w(k) > 0",
        ),
        ("given S: set\ngiven u: S -> S -> real where all(u(y)(y) > 0 for y in S)\n", "u > 0"),
        ("given z: 1..3 -> real where all(z(i) > 0 for i in 1..2)\n", "z(3) > 0"),
    ] {
        assert_eq!(verdict(declarations, statement), "refuted", "{declarations}");
    }
}

#[test]
fn an_edge_is_found_among_givens_that_do_not_matter() {
    let declarations =
        "given a, b, c, d: real\ngiven x: real where 0 < x < 1\ngiven n: int where n >= 0\ngiven m: int\n";
    for statement in ["0^n = 0", "x^n <= x", "sum(k for k in 1..m) = m * (m + 1) / 2"] {
        assert_eq!(verdict(declarations, statement), "refuted", "{statement}");
    }
}

#[test]
fn the_one_statement_that_fits_is_cited_among_many() {
    let facts = (2..40).map(|k| format!("fact f{k}: E[X[i] * {k}^X[i]] = {k} * p\n"));
    let model = "given p: real where 0 < p < 1\nindex i in 1..3\ndraw X[i] ~ bernoulli(p)\n";
    let text = format!("{model}{}claim: E[17^X[2] * X[2]] + p = 18 * p\n", String::from_iter(facts));
    prove(&text, "").exits(0).says("= 18*p proved from f17 by");
}
