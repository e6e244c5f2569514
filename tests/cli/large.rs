//! Groups at the sizes used in training.

use crate::{Desk, holds, prove};

const GROUP: &str = "
policy pi = {a: 1/2, b: 1/3, c: 1/6}
let r = {a: 1, b: 0, c: 2}
let G = 64
index i, j in 1..G
draw Y[i] ~ pi
let m = mean(r(Y[j]) for j)
let sd = sqrt(mean((r(Y[j]) - m)^2 for j))
";

#[test]
fn a_division_by_zero_names_its_outcome() {
    prove(&format!("{GROUP}find: E[m / sd] at G = 500"), "")
        .exits(1)
        .says("outcome: Y[1..500] = a")
        .says("if sd = 0 then 0");
}

#[test]
fn fractions_of_thousands_of_digits_give_the_textbook_mean() {
    // The binomial theorem gives the right side.
    let text = "let n = 6000
index i in 1..n
draw X[i] ~ bernoulli(1/3)
claim: E[1/(1 + sum(X[i] for i))] = (1 - (2/3)^(n + 1))/((n + 1)/3)";
    prove(text, "").exits(0);
}

#[test]
fn what_is_too_large_is_undecided_with_its_size() {
    let text = format!(
        "{GROUP}find: E[m / (sd + 1)] at G = 1000000
find: E[mean(max(r(Y[e]) for e in s) for s in subsets(1..G, 10))]"
    );
    prove(&text, "").exits(3).says("1000000 draws of 3 outcomes").says("`choose`");
}

#[test]
fn a_long_chain_is_accepted_and_its_end_is_undecided() {
    let text = "index t in 1..64
draw X[t] ~ bernoulli(if t = 1 then 1/2 else (1 + X[t - 1])/3)
find early: E[X[2]]
find late: E[X[64]]";
    let run = prove(text, "--json");
    assert_eq!(run.exits(3).row("early")["value"], "1/2");
    assert_eq!(run.row("late")["verdict"], "undecided");
}

#[test]
fn the_laws_of_a_chain_are_checked_on_just_the_outcomes_that_occur() {
    let chain = |length: u32, law: &str| {
        prove(&format!("index t in 1..{length}\ndraw X[t] ~ {law}\nfind: E[X[1]]"), "")
    };
    // Only the longest run of successes, at the very end, gives a mass above 1.
    let climb = "if t = 1 then {1: 1} else {0: 1/2, X[t - 1] + 1: if X[t - 1] = 4 then 3/2 else 1/2}";
    chain(4, climb).exits(0);
    chain(5, climb).exits(2).complains("the masses sum to 2");
    // Each parent alone may be 0 or 1, but they never differ.
    chain(
        5,
        "bernoulli(if t = 1 then 1/2 else if t = 2 then X[t - 1] else X[t - 1] + 7 * (X[t - 1] - X[t - 2]))",
    )
    .exits(0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_certificate_is_the_same_on_one_thread_and_on_many() {
    let finds =
        (2..14).map(|size| format!("find: E[m / (sd + 1)] at G = {size}\nfind: value(M, pi_of({size}))\n"));
    let mdp =
        "mdp M {\n discount 9/10\n start 0\n for s in 0..9, e in 1..2: s, e -> mod(3 * s + e, 10) reward s\n}
let pi_of(k) = {s: {1: 1/k, 2: 1 - 1/k} for s in M.states}\n";
    let desk = Desk::with(&[("a.claim", &format!("{GROUP}{mdp}{}", String::from_iter(finds)))]);
    let first_core = "$(taskset -cp $$ | sed 's/.*: //; s/[-,].*//')";
    desk.run(&format!("taskset -c {first_core} probcert prove a.claim -o one.json")).exits(0);
    for _ in 0..3 {
        desk.run("probcert prove a.claim -o many.json").exits(0);
        assert!(desk.read("one.json") == desk.read("many.json"));
    }
}

#[test]
fn a_gradient_of_a_value_is_the_same_by_solving_and_by_eliminating() {
    // A reward with a root in it takes the model off the path for rational equations.
    for (size, discount) in [(2, "1/2"), (5, "1"), (9, "9/10")] {
        let mdp = |name: &str, unit: &str| {
            format!(
                "mdp {name} {{\n discount {discount}\n start 0\n terminal {size}
 for s in 0..{size} - 1, e in 0..1:
  s, e -> 1/(2 + e): s + 1 reward {unit} * (s - e) | 1 - 1/(2 + e): mod(2 * s + e, {size})\n}}\n"
            )
        };
        let text = format!(
            "{}{}param t = {{0: 1/3, 1: 2/7}}
policy pi = {{s: bernoulli(t(mod(s, 2))^(1 + s)) for s in 0..{size} - 1}}
claim: grad(value(M, pi)) * sqrt(2) = grad(value(N, pi))
claim: grad(grad(value(M, pi))) * sqrt(2) = grad(grad(value(N, pi)))
claim: grad(value(M, pi))[0] != 0",
            mdp("M", "1"),
            mdp("N", "sqrt(2)")
        );
        holds(&text);
    }
}

#[test]
fn long_numbers_of_a_solution_have_one_spelling() {
    let text =
        "mdp M {\n discount 1/10^30\n start 0\n terminal 4\n for s in 0..3: s, go -> s + 1 reward -1\n}
claim: optimal(M) = -1 - 1/10^30 - 1/10^60 - 1/10^90";
    let desk = Desk::with(&[("a.claim", text)]);
    desk.run("probcert prove a.claim && probcert verify a.cert.json").exits(0);
    let stored = desk.read("a.cert.json");
    for (old, new) in [("\"0x", "\"0x0"), ("\"0x", "\"0x+"), ("\"-0x", "\"0x-"), ("\"0x", "\"0X")] {
        desk.write("a.cert.json", &stored);
        desk.edit("a.cert.json", old, new);
        desk.run("probcert verify a.cert.json").exits(1);
    }
}
