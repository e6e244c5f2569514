//! The evaluator's short cuts against its plainest method, on random terms that are hard on them:
//! a statistic and a sum over time against listing, and symbols against numbers.

use std::sync::Arc;

use probcert::kernel::certificate::verify;
use probcert::kernel::context::Context;
use probcert::kernel::error::{Fault, Result};
use probcert::kernel::eval::{Env, Method};
use probcert::kernel::limits::with_stack;
use probcert::kernel::statement::Setting;
use probcert::kernel::term::{Op, Term};
use probcert::kernel::theory::Theory;
use probcert::kernel::value::Value;

use crate::random::{Scope, Vocabulary, seeds};
use crate::script::certificate;

const GROUPS: &str = "
    param t = 1/3
    draw X(i in 1..4) ~ {0: 1/2, 1: t, 3: 1/2 - t}
    draw Z(i in 1..4) ~ if X(i) = 0 then {0: 1, 1: 0} else {0: 1/4, 1: 3/4}
    draw U(i in 1..4) ~ if i = 2 then {0: 1/5, 1: 4/5} else {0: 1/2, 1: 1/2}
    draw V(i in 1..4; j in 1..4) ~ {0: 1/3, 1: 2/3}
    draw W ~ {0: 1/(1 + X(2)), 1: X(2)/(1 + X(2))}
    let T = {0: 2, 1: t, 3: -1}
    let best = argmax(X(i) for i in 1..4)
    let others(k) = sum(X(i) for i in 1..4 if i != k)
    let mixed(v) = sum(v*X(i) for i in 1..4)
    let ignored(v) = X(1)
    let centered(v) = v - E[v]
";

const OF_GROUPS: Vocabulary = Vocabulary {
    numbers: [
        &["X(%i)", "X(%i)", "X(%i)", "X(%i)", "X(%i)", "Z(%i)", "Z(%i)", "T[X(%i)]", "1", "2", "t"],
        &[
            "%n + %n",
            "%n - %n",
            "%n*%n",
            "%n*%n",
            "0*%n",
            "%n/%n",
            "%n/(1 + %n^2)",
            "%n^2",
            "abs(%n)",
            "max(%n, %n)",
            "if %c then %n else %n",
            "if %c then %n else 0",
            "if %c then 0 else %n",
            "U(%i)",
            "V(%i, %i)",
            "W*%n",
            "%i*%n",
            "%t[%n]",
            "%t[1]",
            "E[%n]",
            "E[%n*others(%i)]",
            "E[(if undefined(1/X(%i)) then 1 else 0)*sum(X(%k) for %k in 1..4)]",
            "grad(%n)",
            "detach(%n)",
            "others(%i)",
            "mixed(%n)",
            "ignored(%n)",
            "centered(%n)",
            "sum(%N for %k in %d)",
            "sum(%N*%N for %k in %d)",
            "sum(%N for %k in %d if %C)",
            "sum(%N for %k in %d if %k != %i)",
            "sum(%N for %k in %d if %k != %i and %k != %i)",
            "sum(%N for %k in %d if %k = %i)",
            "mean(%N for %k in %d if %C)",
            "prod(%N for %k in %d if %C)",
            "max(%N for %k in %d if %C)",
            "min(%N for %k in %d if %k != %i)",
            "X(argmax(%N for %k in %d if %C))",
            "Z(argmax(%N for %k in %d))",
            "list(%N for %k in %d if %C)[0]",
            "sorted(list(%N for %k in %d if %C))[1]",
        ],
    ],
    conditions: [
        &["true", "X(%i) > 0", "X(%i) = X(%i)", "Z(%i) = 1", "%i != %i"],
        &[
            "true",
            "%n = %n",
            "%n > %n",
            "%n > 1",
            "%n in 1..2",
            "%i < %i",
            "%i in %d",
            "%c and %c",
            "%c or %c",
            "not %c",
            "undefined(1/%n)",
            "%t > %n",
            "all(%C for %k in %d)",
            "any(%C for %k in %d if %C)",
        ],
    ],
    tables: [
        &["T", "T*X(%i)"],
        &["%t*%n", "%t - %t", "if %c then %t else 0", "sum(T*%N for %k in %d if %C)"],
    ],
    domains: &["1..4", "1..4", "1..4", "1..4", "1..4", "1..4", "1..4", "1..4", "1..3", "3..4", "{1, 2}"],
    indices: &["1", "best"],
    member: "",
    weight: 6,
};

/// `rho` has the law of `tau`, in a form that can only be listed.
const EPISODES: &str = "
    let M = mdp(1/2, {0: 3/4, 2: 1/4}, {2}, 4, ((0, 0, ((1/2, 0, 1), (1/2, 1, 0))), (0, 1, ((1, 1, -1),)), (1, 0, ((1/3, 0, 2), (1/3, 1, 0), (1/3, 2, 1)))))
    let pi = {0: {0: 1/3, 1: 2/3}, 1: {0: 1}}
    let all_of = episode(M, pi)
    draw tau ~ episode(M, pi)
    draw rho ~ table(all_of[e] for e in all_of)
    draw C ~ {0: 1/3, 1: 2/3}
    let T = {0: 2, 1: -1}
    let once = {'time: 1, 'state: 0, 'action: 1, 'reward: 2, 'next: 1}
    let total(e) = sum(s['reward] for s in e)
    let ignored(v) = 1
    let head(D) = list(v for v in D)[0]
";

const OF_EPISODES: Vocabulary = Vocabulary {
    numbers: [
        &[
            "%y['reward]",
            "%y['reward]",
            "%y['time]",
            "%y['state]",
            "%y['action]",
            "1",
            "2",
            "C",
            "total(tau)",
        ],
        &[
            "%n + %n",
            "%n - %n",
            "%n*%n",
            "0*%n",
            "%n/%n",
            "%n^2",
            "2^%n",
            "abs(%n)",
            "min(%n, %n)",
            "if %c then %n else %n",
            "if %c then %n else 0",
            "ignored(%n)",
            "sum(%M for %z in tau)",
            "sum(%M*%M for %z in tau)",
            "sum(%M for %z in tau if %z['time] <= %y['time])",
            "sum(%M for %z in tau if %z['state] = %y['next])",
            "prod(%M for %z in tau if %z['time] < %y['time])",
            "prod(%M for %z in tau)",
            "mean(%M for %z in tau)",
            "sum(%M for %z in tau if %c)",
            "sum(%N*tau[%k]['reward] for %k in keys(tau))",
            "sum(tau[%k + 1]['state] for %k in keys(tau) if %c)",
            "tau[%i - 1]['reward]",
            "T[tau[%i - 1]['action]]",
            "sum(%N for %k in %d)",
            "table(%N for %k in {1, 2})[%i]",
            "sum(sum(head(D)*s['reward] for s in tau) for D in ({1, 2}, {2, 1}))",
        ],
    ],
    conditions: [
        &["%n > 0", "%n = %n"],
        &[
            "%n > %n",
            "%n != 0",
            "%c and %c",
            "%c or %c",
            "not %c",
            "%n in {0, 1}",
            "any(%M > 0 for %z in tau)",
            "all(%M = %n for %z in tau if %c)",
        ],
    ],
    tables: [&["T"], &["T*%n", "if %c then %t else 0"]],
    domains: &["1..2", "{}", "0..C"],
    indices: &["1", "2"],
    member: "once",
    weight: 6,
};

/// Each mass, reward and discount may reach the end of its range.
const SYMBOLS: &str = "
    given p: real
    given x: real
    assume 0 <= p and p <= 1 and x >= 0
    draw X(i in 1..2) ~ {0: 1 - p, 1: p}
    let rows = ((0, 0, ((p, 1, x), (1 - p, 0, 1))), (0, 1, ((1, 1, 1),)))
    let M = mdp(1, 0, {1}, 2, rows)
    let L = mdp(1, 0, {1}, false, rows)
    let N = mdp(p/2, 0, {1}, false, rows)
    let K = mdp(1, 0, {1}, 2, ((0, 0, ((p, 1, 3), (1 - p, 0, 1))),))
    let pi = {0: {0: 1}}
    let mu = {0: {0: p, 1: 1 - p}}
    draw tau ~ episode(K, pi)
    let T = {0: x, 1: p}
    let size(v) = sum(1 for w in v)
";

const OF_SYMBOLS: Vocabulary = Vocabulary {
    numbers: [
        &["p", "x", "1 - p", "x + 1", "0", "1", "2", "1/2", "X(%i)", "size(tau)", "%i"],
        &[
            "%n + %n",
            "%n - %n",
            "%n*%n",
            "%n/%n",
            "%n^%n",
            "sqrt(%n)",
            "sqrt(%n^2)",
            "log(%n)",
            "exp(%n)",
            "abs(%n)",
            "floor(%n)",
            "max(%n, %n)",
            "if %c then %n else %n",
            "if %c then 1 else 0",
            "E[%n]",
            "E[%n]",
            "size(law(%n))",
            "law(%n)[1]",
            "size(episode(K, pi))",
            "%t[%i - 1]",
            "argmax(%N for %k in 1..2)",
            "sorted((%n, %n))[0]",
            "value(M, mu)",
            "value(L, pi)",
            "value(L, mu)",
            "value(N, mu)",
            "occupancy(N, pi)[0]",
            "optimal(M)",
            "optimal(L)",
            "optimal(N)",
        ],
    ],
    conditions: [
        &["%n >= %n", "%n = %n"],
        &["%n > %n", "%c or %c", "%n in 0..1", "undefined(%n)", "%t != %t"],
    ],
    tables: [&["T"], &["%t*%n", "E[%t]"]],
    domains: &[],
    indices: &["1", "2"],
    member: "",
    weight: 1,
};

fn theory(declarations: &str) -> Arc<Theory> {
    let example = if declarations == SYMBOLS { "example p = 0; x = 0" } else { "" };
    let verified = verify(&certificate(&format!("{declarations}\nclaim true\n{example}")));
    verified.unwrap_or_else(|rejection| panic!("{rejection}")).frame().theory(None, &[]).unwrap()
}

/// Random terms that are in scope, with their seeds.
fn terms(theory: &Theory, words: Vocabulary, patterns: &[&str], count: u64) -> Vec<(u64, Term)> {
    let terms = seeds(count).map(|(seed, mut random)| {
        let (pattern, depth) = (random.pick(patterns), 1 + random.below(3));
        (seed, Term::parse(&random.fill(pattern, &Scope { words, ..Scope::default() }, depth)).unwrap())
    });
    terms.filter(|(_, term)| theory.check_scope(term, &[]).is_ok()).collect()
}

/// The value, or `None` if there certainly is none. Fails if the evaluator could not tell.
fn settled(result: Result<Value>) -> Result<Option<Value>> {
    match result {
        Err(error) if matches!(error.fault(), Fault::Undefined(_)) => Ok(None),
        other => other.map(Some),
    }
}

/// Counts the terms that both methods settle, and keeps those on which they differ.
#[derive(Default)]
struct Tally {
    agreed: usize,
    faults: Vec<String>,
}

impl Tally {
    fn compare(&mut self, theory: &Theory, what: String, quick: &Option<Value>, plain: Result<Value>) {
        let Ok(plain) = settled(plain) else { return };
        let shown = |value: &Option<Value>| value.as_ref().map(|value| value.to_term().to_string());
        let differ = match (quick, &plain) {
            (Some(a), Some(b)) if std::mem::discriminant(a) == std::mem::discriminant(b) => {
                let equal = Context::root(theory).evaluator().compare(Op::Eq, a, b);
                equal.map_or_else(|error| !matches!(error.fault(), Fault::Unshown(_)), |equal| !equal)
            }
            (a, b) => a.is_some() || b.is_some(),
        };
        self.agreed += usize::from(!differ);
        self.faults.extend(differ.then(|| format!("{what}: {:?}, not {:?}", shown(quick), shown(&plain))));
    }

    fn of(least: usize, work: impl FnOnce(&mut Tally) + Send) {
        let mut tally = Tally::default();
        with_stack(|| work(&mut tally)).unwrap();
        println!("{} agreed", tally.agreed);
        assert!(tally.faults.is_empty(), "\n{}", tally.faults.join("\n"));
        assert!(tally.agreed >= least, "only {} were compared", tally.agreed);
    }
}

#[test]
fn a_statistic_gives_what_listing_gives() {
    Tally::of(30, |tally| {
        let theory = theory(GROUPS);
        let patterns =
            ["%n", "sum(%N for %k in 1..4)", "sum(%N*%N for %k in 1..4)", "max(%N for %k in 1..4)", "%t"];
        for (seed, term) in terms(&theory, OF_GROUPS, &patterns, 50) {
            let by = |method| {
                let context = Context::root(&theory);
                match seed % 4 {
                    0 => context.evaluator().law(&term, &Env::default(), method),
                    _ => context.evaluator().expectation(&term, &Env::default(), method),
                }
            };
            let Ok(plain) = settled(by(Method::Listing(700))) else { continue };
            tally.compare(&theory, format!("seed {seed}, listing {term}"), &plain, by(Method::Statistic));
        }
    });
}

/// Terms that reach the statistic's fast paths. `#` is a small number, drawn anew each time.
const FAST_PATHS: &[&str] = &[
    // A power of one polynomial, with a count and its complement, a lead, and a count as a weight.
    "sum((R(i) - m)*T[X(i)] for i in 1..5)/(# + sum((R(i) - m)^2 for i in 1..5))",
    "sum(T*R(i) for i in 1..5)*m^2/(# + m^2)",
    "sum(X(i) - # for i in 1..5)/sqrt(# + sum(3 - X(i) for i in 1..5))",
    // Exponents that are merged, with a count as a weight twice, and a polynomial that overflows.
    "votes(1)^2*(votes(3) - #)/(# + (votes(1) - votes(3))^2)",
    "votes(3)*sum(T[X(i)] for i in 1..5)/(2^62*(votes(1) + votes(2))^2 + votes(3) + #)",
    "wins(1)*sqrt(wins(1) + #)*abs(wins(1) - wins(2))",
    // A product with a lead and without, with coefficients and factors that are tables or irrational.
    "(votes(0) + sum(# - R(i) for i in 1..5))/(1 + votes(1))",
    "(T + sqrt(2)*votes(2))*m/(# + votes(1)^2)",
    "(T*votes(0) + #)/(T^2 + votes(1) + 1)",
    // Class by class, with runs of counts that lead to one state, and masses of several words.
    "if all(votes(y) < votes(3) + # - 2 for y in 0..2) then 1 else 0",
    "max(votes(y) for y in 0..3)*sum(R(i) - # for i in 1..5)",
    "sorted(list(R(i) for i in 1..5))[#] - R(1)",
    "mean(sorted(list(R(i) for i in 1..5))[x] for x in #..4)",
    "T[X(argmax(R(i) for i in 1..5))]",
    // A range whose ends are random.
    "sum(prod(k + y/x for x in votes(y)..votes(3) + #) for y in 0..1)",
    "mean(1/x for x in votes(0)..#)",
    // Counts of several groups, pooled.
    "sum(wins(x) for x in 1..3)/(# + sum(x*wins(x) for x in 1..3)^2)",
    "wins(1)*abs(sum(sum((V(x, i) - #/4)^2 for i in 1..3) for x in 1..3) - 2)",
    // Groups whose draws are all alike are tried first.
    "1/(sum(wins(x) for x in 1..3)*wins(2) + # - 2)",
    "if wins(1) = 0 then # else wins(2)/wins(1) + wins(3)^2",
    // Masses that move.
    "grad(E[max(votes(y) for y in 0..3)/(# + m^2)])",
];

#[test]
fn each_fast_path_gives_what_listing_gives() {
    Tally::of(FAST_PATHS.len(), |tally| {
        for (seed, mut random) in seeds(FAST_PATHS.len() as u64) {
            let pattern = FAST_PATHS[seed as usize % FAST_PATHS.len()];
            let mut fill = |text: &str| {
                String::from_iter(
                    text.chars().map(|c| if c == '#' { random.pick(&['1', '2', '3']) } else { c }),
                )
            };
            let slope = if pattern.starts_with("grad") { "t" } else { "1/7" };
            let theory = theory(&fill(&format!(
                "param t = 1/7
                let k = 1/(10^25 + #)
                draw X(i in 1..5) ~ {{0: 3/10 + k, 1: {slope}, 2: 1/2 - {slope} - k, 3: 1/5}}
                draw V(x in 1..3; i in 1..3) ~ {{0: 1/(x + 1), 1: x/(x + 1)}}
                let T = {{0: #, 1: -#, 2: 1/2, 3: 0}}
                let R(i) = {{0: 0, 1: #, 2: 1, 3: #/2}}[X(i)]
                let m = mean(R(j) for j in 1..5)
                let votes(y) = sum(if X(i) = y then 1 else 0 for i in 1..5)
                let wins(x) = sum(V(x, i) for i in 1..3)"
            )));
            let term = Term::parse(&fill(pattern)).unwrap();
            let by = |method| {
                let context = Context::root(&theory);
                let (mut evaluator, env) = (context.evaluator(), Env::default());
                match term.as_op(Op::Grad) {
                    Some([mean]) => evaluator.along_each_coordinate(&term, &mut |this| {
                        this.expectation(&mean.children()[0], &env, method)
                    }),
                    _ => evaluator.expectation(&term, &env, method),
                }
            };
            let [quick, plain] = [Method::Statistic, Method::Listing(1024)].map(|method| settled(by(method)));
            assert_eq!(quick.expect(pattern), plain.unwrap(), "PROBCERT_SEED={seed}: {term}");
            tally.agreed += 1;
        }
    });
}

#[test]
fn a_sum_over_time_gives_what_listing_gives() {
    Tally::of(25, |tally| {
        let theory = theory(EPISODES);
        let patterns = ["E[%n]", "E[sum(%M for %z in tau)]", "E[%n*prod(%M for %z in tau)]", "E[%t]"];
        for (seed, term) in terms(&theory, OF_EPISODES, &patterns, 40) {
            let listed = Term::parse(&term.to_string().replace("tau", "rho")).unwrap();
            let Ok(quick) = settled(Context::root(&theory).evaluate(&term)) else { continue };
            let plain = Context::root(&theory).evaluate(&listed);
            tally.compare(&theory, format!("seed {seed}, {term}"), &quick, plain);
        }
    });
}

#[test]
fn a_value_in_symbols_is_the_value_at_each_point() {
    Tally::of(500, |tally| {
        let theory = theory(SYMBOLS);
        let points =
            [("0", "0"), ("1", "1"), ("0", "4"), ("1/3", "0"), ("1", "0"), ("1/4", "9/4")].map(|(p, x)| {
                let bindings =
                    [("p", p), ("x", x)].map(|(name, value)| (name.into(), Term::parse(value).unwrap()));
                (format!("p = {p}, x = {x}"), theory.under(&Setting::of(&bindings)).unwrap())
            });
        for (seed, term) in terms(&theory, OF_SYMBOLS, &["%n", "E[%n]"], 400) {
            let Ok(general) = settled(Context::root(&theory).evaluate(&term)) else { continue };
            for (name, point) in &points {
                let at = |term: &Term| Context::root(point).evaluate(term);
                let Ok(quick) = general.as_ref().map_or(Ok(None), |value| settled(at(&value.to_term())))
                else {
                    continue;
                };
                tally.compare(point, format!("seed {seed}, {term} at {name}"), &quick, at(&term));
            }
        }
    });
}
