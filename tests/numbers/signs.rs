//! Signs, against exhaustive search.

use probcert::kernel::number::{Facts, Signs};

use crate::random::{FIELD, Random};
use crate::reference::{Point, ratio, sign, substitute};
use crate::scalars::{comparison, evaluate, given, scalar, term};

fn sign_sets() -> [Signs; 8] {
    use Signs as S;
    [S::NEGATIVE, S::ZERO, S::POSITIVE, S::NONNEGATIVE, S::NONPOSITIVE, S::NONZERO, S::ANY, S::NONE]
}

#[test]
fn sign_sets_agree_with_small_integers() {
    let members = |signs: Signs| (-2..=2i64).filter(move |x| sign(x).within(signs));
    let signs_of = |values: Vec<i64>| values.iter().fold(Signs::NONE, |all, x| all.union(sign(x)));
    for a in sign_sets() {
        assert_eq!(a.negated(), signs_of(members(a).map(|x| -x).collect()));
        assert_eq!(members(a).count() + members(a.complement()).count(), 5);
        for b in sign_sets() {
            let pairs = || members(a).flat_map(|x| members(b).map(move |y| (x, y)));
            assert_eq!(a.plus(b), signs_of(pairs().map(|(x, y)| x + y).collect()));
            assert_eq!(a.times(b), signs_of(pairs().map(|(x, y)| x * y).collect()));
        }
    }
}

#[test]
fn signs_that_must_be_found() {
    for (hypotheses, claim) in [
        ("G >= 2", "G - 1 > 0"),
        ("1 <= t, t <= 2, t != 1", "t = 2"),
        ("i != j", "3*j != 3*i"),
        ("i = j, j != k", "i != k"),
        ("i < j, j <= G", "i + 1 <= G"),
        ("i != k, i < j, j < k", "i < k"),
        ("i <= j, i != j, j <= k", "i + 1 <= k"),
        ("", "2*i != 1"),
        ("G >= 2", "G^2 - G > 0"),
        ("G >= 2", "G^3 - 7 > 0"),
        ("G >= 2, k >= 1, k < G", "G^2 > k^2"),
        ("0 < p, p < 1", "p - p^2 > 0"),
        ("0 <= p, p <= 1", "p - p^2 >= 0"),
        ("0 <= p, p <= 1", "1 - p + p^2 > 0"),
        ("0 < p, p < 1", "(1 - p)^40 > 0"),
        ("0 < p, p <= 1", "1 - (1 - p)^8 > 0"),
        ("0 < p, p < 1, 0 < q, q < 1", "p*q + (1 - p)*(1 - q) > 0"),
        ("0 < p, p < 1, n >= 1", "1 - (1 - p)^n > 0"),
        ("0 < p, p < 1, n >= 1", "1/(n*p*(1 - p)) > 0"),
        ("x < -1", "x^2 > 1"),
        ("", "x^2 + y^4 + 1 > 0"),
        ("x != 0, y != 0", "x*y != 0"),
        ("x*y != 0", "x != 0"),
        ("x < 0, x*y > 0", "y < 0"),
        ("x != y", "(x - y)^2 > 0"),
        ("y >= x^2", "y >= 0"),
        ("x/(1 + y) > 0", "2*x/(1 + y) > 0"),
        ("G >= 2, x/G >= 1", "x >= 2"),
        ("", "exp(x)/(1 + exp(x)) < 1"),
        ("x > 0", "exp(x) > 1"),
        ("0 < p, p < 1", "log(p) < 0"),
        ("G >= 2", "log(G) > 0"),
        ("x >= 1", "sqrt(2)*x > 1"),
        ("x >= sqrt(2)", "x > 7/5"),
        ("", "7/5 < sqrt(2)"),
        ("", "sqrt(2) < 665857/470832"),
        ("", "65/24 < exp(1)"),
        ("", "exp(1) < 11/4"),
        ("", "exp(-10^30) > 0"),
        ("", "exp(-10^9) < exp(1 - 10^9)"),
        ("", "log(1 + 1/10^100) < 1/10^100"),
    ] {
        let facts = given(hypotheses);
        let (difference, signs) = comparison(claim, &facts);
        assert_eq!(facts.signs(&difference), signs, "{hypotheses}: {claim}");
        assert!(!facts.is_contradictory(), "{hypotheses}");
    }
    for hypotheses in
        ["1 < 0", "sqrt(2) > 2", "x^2 < 0", "0 < i, i < 1", "x < y, y < z, z < x", "i != j, i = k, j = k"]
    {
        assert!(given(hypotheses).is_contradictory(), "{hypotheses}");
    }
    assert!(given("").is_integer(&scalar("G^2 - 3*i")));
    assert!(["G/2", "1/G", "1/(G + 1)", "x", "sqrt(2)"].iter().all(|x| !given("").is_integer(&scalar(x))));
}

#[test]
fn signs_hold_at_every_point_of_a_grid() {
    let mut random = Random(7);
    let (mut checked, mut informative) = (0, 0);
    for round in 0..400 {
        let steps = [(); 3].map(|()| random.between(1, 2));
        let axis = |index: usize| (-2..=3).map(move |value| ratio(value, steps[index]));
        let points = axis(0).flat_map(|x| axis(1).map(move |y| (x.clone(), y)));
        let mut points: Vec<Point> =
            points.flat_map(|(x, y)| axis(2).map(move |z| [x.clone(), y.clone(), z])).collect();
        let shapes = if round % 2 == 0 { &["# + #", "# - #", "2*#", "# - #"] } else { FIELD };
        let leaves = ["x", "y", "z", "x - y", "x - 1", "y + 1", "1/2", "1"];
        let mut facts = Facts::default();
        let mut sources = vec![];
        let count = random.between(1, 5);
        for index in 0..count {
            let depth = random.pick(&[0, 1, 2]);
            let source = term(&random.text(depth, &leaves, shapes));
            let signs = random.pick(&sign_sets()[..6]);
            if let Ok(value) = evaluate(&source, &facts) {
                facts.assume(&value, signs);
                points.retain(|point| substitute(&source, point).is_some_and(|x| sign(&x).within(signs)));
                sources.push(format!("{source}"));
            }
            if index == count / 2 {
                let integers = ["x", "y", "z"].into_iter().zip(steps).filter(|(_, step)| *step == 1);
                integers.for_each(|(name, _)| facts.assume_integer(&term(name)));
            }
        }
        assert!(points.is_empty() || !facts.is_contradictory(), "round {round}");
        let leaves: Vec<&str> = leaves.into_iter().chain(sources.iter().map(String::as_str)).collect();
        for _ in 0..6 {
            let source = term(&random.text(2, &leaves, shapes));
            let Ok(value) = evaluate(&source, &facts) else { continue };
            let signs = facts.signs(&value);
            informative += usize::from(signs != Signs::ANY && !value.is_constant() && !points.is_empty());
            for found in points.iter().filter(|_| signs != Signs::ANY).filter_map(|x| substitute(&source, x))
            {
                assert!(sign(&found).within(signs), "round {round}: {source}");
                checked += 1;
            }
        }
    }
    assert!(checked > 10_000 && informative > 200, "{checked} {informative}");
}
