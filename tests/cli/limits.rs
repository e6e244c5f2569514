//! Short inputs that ask for enormous work. Each is refused with its reason, within 1 GB.
#![cfg(target_os = "linux")]

use serde_json::{Value, json};

use crate::{Desk, flowed};

/// Definitions, as their heads and bodies, and a claim: text that both syntaxes read.
struct Input(Vec<(String, String)>, String);

fn claim(text: impl Into<String>) -> Input {
    Input(vec![], text.into())
}

/// Sixty definitions, in which `#` stands for the one before, and a claim about the last.
fn doubling(parameter: &str, first: &str, next: &str, claim: &str) -> Input {
    let body = |k: usize| if k == 0 { first.into() } else { next.replace('#', &format!("f{}", k - 1)) };
    Input((0..=60).map(|k| (format!("f{k}{parameter}"), body(k))).collect(), claim.replace('#', "f60"))
}

impl Input {
    fn source(&self) -> String {
        let lines = self.0.iter().map(|(head, body)| format!("let {head} = {body}\n"));
        let given = if self.1.contains("x ") || self.0.iter().any(|one| one.1.contains("x ")) {
            "given x: real\n"
        } else {
            ""
        };
        format!("{given}param t = 1\n{}claim {}\n", String::from_iter(lines), self.1)
    }

    fn certificate(&self) -> Value {
        let define = |(head, body): &(String, String)| {
            let (name, parameter) =
                head.strip_suffix("(v)").map_or((&**head, None), |name| (name, Some("v")));
            let parameters = Vec::from_iter(parameter.map(|name| json!({"name": name})));
            json!({"define": {"name": name, "parameters": parameters, "body": body}})
        };
        let start = [
            json!({"given": {"name": "x", "ranges_over": "real"}}),
            json!({"param": {"name": "t", "value": "1"}}),
        ];
        let link = json!({"rule": "compute", "position": "", "before": self.1, "after": "true"});
        json!({
            "format": "probcert", "version": 1,
            "declarations": Vec::from_iter(start.into_iter().chain(self.0.iter().map(define))),
            "steps": [{
                "label": "main", "kind": "claim", "statement": {"parts": [self.1]}, "verdict": "proved",
                "evidence": {"proof": {"chains": [[link]], "example": {}}},
            }],
        })
    }
}

#[track_caller]
fn refuses(command: &str, text: &str, statuses: &[i32], reason: &str) {
    let run =
        Desk::with(&[("input", text)]).run(&format!("ulimit -v 1048576; probcert {command} input 2>&1"));
    let (start, output) = (String::from_iter(text.chars().take(300)), flowed(&run.stdout));
    assert!(
        statuses.contains(&run.status) && output.contains(reason),
        "{start}\n{}: {output:.900}",
        run.status
    );
}

/// `prove` finds the file unusable or the claim undecided, and `verify` rejects the certificate.
#[track_caller]
fn both_refuse(input: Input, reason: &str) {
    refuses("prove", &input.source(), &[2, 3], reason);
    refuses("verify", &input.certificate().to_string(), &[1], reason);
}

#[test]
fn deep_nesting() {
    let deep = |open: &str, close: &str| format!("{}1{} = 1", open.repeat(100_000), close.repeat(100_000));
    for text in [
        deep("(", ")"),
        deep("-", ""),
        deep("not ", ""),
        deep("", "/1"),
        format!("t{} = 1", "[0]".repeat(100_000)),
        deep("if true then 1 else ", ""),
    ] {
        both_refuse(claim(text), "deep");
    }
    both_refuse(claim(format!("{}t{} = 1", "grad(".repeat(40), ")".repeat(40))), "more than 8 derivatives");
    let start = r#"{"format": "probcert", "version": 1, "declarations": [{"given": {"ranges_over": "#;
    refuses(
        "verify",
        &[start, &r#"{"table": ["{1}", "#.repeat(100_000), "\"real\"", &"]}".repeat(100_000), "}}]}"]
            .concat(),
        &[1],
        "recursion limit",
    );
}

#[test]
fn long_files() {
    let terms = |count: usize| vec!["t"; count].join("+");
    both_refuse(claim(terms(800_000) + " = 1"), "more than 1500000 words, numbers and signs");
    let many = Input((0..8).map(|k| (format!("f{k}"), terms(200_000))).collect(), "f0 = 1".into());
    both_refuse(many, "words, numbers and signs");
    let table = "key,value\n".to_string() + &"a,1\n".repeat(600_000);
    let desk = Desk::with(&[("a.claim", "let r = load \"r.csv\"\nclaim r = r\n"), ("r.csv", &table)]);
    desk.run("probcert prove a.claim").exits(2).complains("more than 1500000 words");
}

#[test]
fn huge_numbers() {
    both_refuse(claim("2^(2^(2^(2^(2^2)))) = 1"), "an exponent of more than 31 bits");
    both_refuse(claim("3^2000000000 = 1"), "more than 2^22 bits");
    both_refuse(claim("2^(1000000000000/3) < 1"), "more than 2^22 bits");
    both_refuse(claim("floor(exp(1000000000)) = 1"), "too far from 1");
    both_refuse(claim("9".repeat(2_000_000) + " = 1"), "digits");
    both_refuse(claim("sum(1/(2^4000 + i) for i in 1..1000) = 1"), "fractions with long denominators");
    both_refuse(claim("sum(2^100000 for i in 1..2000000) = 1"), "steps of evaluation");
}

#[test]
fn exponential_definitions() {
    both_refuse(doubling("(v)", "v + 1", "#(#(v))", "#(1) = 1"), "nested more than 2000 deep");
    both_refuse(doubling("", "2", "#*#", "# = 1"), "more than 2^22 bits");
    both_refuse(doubling("", "3", "(#, #)", "#[0] = #[1]"), "steps of evaluation");
    let recursion = vec![("f(v)".into(), "if v = 0 then 0 else f(v - 1) + 1".into())];
    both_refuse(Input(recursion, "f(1000000) = 1".into()), "nested more than 10000 deep");
    let conditions = doubling("", "x > 0", "# and #", "if # then x < 0 else false");
    refuses("verify", &conditions.certificate().to_string(), &[1], "cannot show");
}

#[test]
fn long_terms_that_are_looked_up_again_and_again() {
    let long = vec!["1"; 20_000].join("+");
    for form in ["(if true then 1 else #)", "grad(if i > 0 then t else #)", "E[if i > 0 then 1 else #]"] {
        let text = format!("sum({} for i in 1..100000) > 0", form.replace('#', &long));
        refuses("verify", &claim(text).certificate().to_string(), &[1], "steps of evaluation");
    }
}

#[test]
fn enormous_ranges() {
    both_refuse(claim("sum(1/i for i in 1..1000000000000) = 1"), "more than 2000000 entries");
    both_refuse(claim("sum(1 for s in subsets(1..100, 50)) = 1"), "too large: listing the subsets");
    let roots = "sorted(concat(list(list(sqrt(j) for j in 1..400) for i in 1..250)))[0] = 1";
    refuses("verify", &claim(roots).certificate().to_string(), &[1], "steps of evaluation");
    let model = "mdp(1, 0, {}, 1000000000000, ((0, 0, ((1, 0, 1),)),))";
    let by_verify =
        |text: String, reason| refuses("verify", &claim(text).certificate().to_string(), &[1], reason);
    by_verify(format!("optimal({model}) = 1"), "a horizon of more than 500000");
    by_verify("max(x for i in 1..2000000) = 1".into(), "more than 250000 terms");
    let mut many = claim("true").certificate();
    many["steps"][0]["statement"]["hypotheses"] = Value::from_iter((0..10_000).map(|k| format!("x > {k}")));
    refuses("verify", &many.to_string(), &[1], "more than 500 hypotheses");
}
