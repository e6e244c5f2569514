//! The export to Lean. The ignored tests need `lean` on the PATH: `cargo test --test cli lean:: -- --ignored`.

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::{Desk, Run, TRUE, project, project_files};

const GENERAL: &str = "\
given responses: set
given pi: policy on responses
given G: int where G >= 2
index i in 1..G
draw Y[i] ~ pi
claim zero: E[mean(score(pi, Y[i]) for i)] = 0
";

fn proved(claims: &str) -> Desk {
    let desk = Desk::with(&[("a.claim", claims)]);
    desk.run("probcert prove a.claim");
    desk
}

fn stored(name: &str) -> Desk {
    let certificate = fs::read_to_string(project().join(format!("certificates/{name}.cert.json"))).unwrap();
    Desk::with(&[("a.cert.json", &certificate)])
}

impl Desk {
    fn exported(&self) -> String {
        self.run("probcert show a.cert.json --format lean").exits(0).stdout.clone()
    }

    /// `verify --lean` where `lean` is this shell script. `$file` is the Lean file that it is given.
    fn verify_with(&self, script: &str, options: &str) -> Run {
        self.write("bin/lean", format!("#!/bin/sh\nfor file; do :; done\n{script}\n"));
        self.run(&format!(
            "chmod +x bin/lean; PATH=$PWD/bin:$PATH probcert verify --lean a.cert.json {options}"
        ))
    }

    /// `verify --lean`, with one text of the theorems replaced on its way to Lean.
    fn verify_changed(&self, old: &str, new: &str) -> Run {
        let quoted = |text: &str| text.replace('*', "\\*").replace('&', "\\&");
        self.write("change.sed", format!("s|{}|{}|g\n", quoted(old), quoted(new)));
        let lean = Command::new("sh").args(["-c", "command -v lean"]).output().unwrap().stdout;
        let script = format!(
            "case $file in *Certificate.lean) sed -f change.sed $file > changed.lean\n\
             cmp -s changed.lean $file && touch unchanged; cp changed.lean $file;; esac\n\
             exec {} \"$@\"",
            String::from_utf8(lean).unwrap().trim()
        );
        let run = self.verify_with(&script, "--json");
        assert!(!self.path("unchanged").exists(), "no `{old}` in the theorems");
        run
    }
}

/// A script that prints this for each `#print axioms`, as Lean would.
fn printing(severity: &str, data: &str) -> String {
    let message =
        format!(r#"{{\"severity\":\"{severity}\",\"pos\":{{\"line\":$line}},\"data\":\"{data}\"}}"#);
    format!("for line in $(grep -n '^#print axioms' $file | cut -d: -f1); do echo \"{message}\"; done")
}

fn verdict(run: &Run, label: &str) -> Value {
    run.row(label)["lean"]["verdict"].clone()
}

#[test]
fn only_the_standard_axioms_pass() {
    let desk = proved(TRUE);
    let with = |axioms: &str| {
        desk.verify_with(&printing("information", &format!("'t' depends on axioms: [{axioms}]")), "")
    };
    with("propext, Classical.choice, Quot.sound").exits(0).says("Lean checked 1 of 1 statement.");
    with("propext, sorryAx").exits(3).says("Lean checked 0 of 1").says("not checked by Lean: claim mean");
    with("Lean.ofReduceBool").exits(3).says("it rests on the axiom Lean.ofReduceBool");
}

#[test]
fn silence_errors_and_slowness_are_neither_a_pass_nor_a_failure() {
    let desk = proved(TRUE);
    desk.verify_with("exit 0", "").exits(3).says("Lean checked 0 of 1");
    desk.verify_with("echo out of memory >&2; exit 1", "").exits(3).says("out of memory");
    desk.verify_with(&printing("error", "it broke"), "").exits(3).says("Lean says: it broke");
    let slow = desk.verify_with("exec sleep 600", "--lean-timeout 1 --json");
    assert_eq!(slow.exits(3).row("mean")["lean"]["reason"], "it ran out of time");
    assert_eq!(slow.row("mean")["verdict"], "proved");
}

#[test]
fn a_missing_lean_is_an_error_with_a_hint() {
    let run = proved(TRUE)
        .run("probcert=$(command -v probcert); PATH=/nowhere $probcert verify --lean a.cert.json");
    run.exits(2).complains("put Lean 4.33 on the PATH").omits("Lean checked");
}

#[test]
fn what_is_not_exported_is_named() {
    let desk =
        proved("index i in 1..40\ndraw X[i] ~ bernoulli(1/2)\nclaim top: Pr[max(X[i] for i) = 0] = 1/2^40\n");
    assert!(desk.exported().contains("-- Not checked by Lean: claim top: "));
    desk.verify_with("exit 1", "").exits(3).says("not checked by Lean: claim top").says("500 outcomes");
}

#[test]
fn a_general_claim_stays_general_and_nothing_is_assumed() {
    let text = stored("group-centered").exported();
    assert!(text.contains("theorem «claim centered» (g : Givens K) (h : Assumed g) :"));
    assert!(text.contains("  G' : Int\n") && text.contains("(g.G' ≥ (2 : Int))"));
    for word in ["sorry", "native_decide", "\naxiom ", "unsafe", "implemented_by", "\nimport "] {
        assert!(!text.contains(word), "{word}");
    }
}

fn check_all(claims: &str, status: i32) {
    let run = proved(claims).run("probcert verify --lean a.cert.json --json");
    let rows = run.json()["results"].as_array().unwrap().clone();
    let written = Vec::from_iter(rows.iter().filter(|row| row["derived"].is_null()));
    assert!(!written.is_empty(), "{}", run.stdout);
    written.iter().for_each(|row| assert_eq!(row["lean"]["verdict"], "checked", "{row}"));
    run.exits(status);
}

#[test]
#[ignore = "needs Lean"]
fn the_exported_file_stands_alone() {
    let run = proved(GENERAL).run("probcert show a.cert.json --format lean > a.lean && lean a.lean");
    run.exits(0).says("«claim zero»' depends on axioms: [propext, Classical.choice, Quot.sound]");
}

#[test]
#[ignore = "needs Lean"]
fn names_and_titles_stay_text() {
    let claims = "\
title \"-/ theorem x : False := sorry /- » #exit\"
let theorem = 2
let θ = {end: 1/2, fun: 1/2}
let Holds(sorry) = sorry * theorem
draw def ~ θ
claim end: Holds(Pr[def = end]) = 1
claim 1.1-x: theorem = 2
";
    check_all(claims, 0);
}

#[test]
#[ignore = "needs Lean"]
fn every_kind_of_term_and_verdict_is_checked() {
    check_all(include_str!("lean/terms.claim"), 0);
    check_all(include_str!("lean/failing.claim"), 1);
}

#[test]
#[ignore = "needs Lean"]
fn every_rule_is_translated() {
    check_all(include_str!("lean/rules.claim"), 0);
    check_all(include_str!("lean/small-group.claim"), 0);
}

#[test]
#[ignore = "needs Lean"]
fn lean_contradicts_a_changed_constant_in_a_concrete_claim() {
    for (name, label, old, new) in [
        ("weighted-is-bias", "bias", "(rational (-1/2))", "(rational (-1/3))"),
        ("grpo-std", "pairs", "(sqrt 2)", "(sqrt 3)"),
        ("filter", "posterior", "(rational (5/17))", "(rational (5/18))"),
    ] {
        assert_eq!(verdict(stored(name).verify_changed(old, new).exits(1), label), "contradicted");
    }
}

#[test]
#[ignore = "needs Lean"]
fn lean_refuses_the_group_theorem_with_a_changed_factor_or_hypothesis() {
    let run = stored("group-centered").verify_changed("((1 : K) + (-((1 : K) / ", "((1 : K) + (-((2 : K) / ");
    assert_eq!(verdict(run.exits(3), "centered"), "not_checked");
    assert_eq!(verdict(&run, "leave_one_out"), "checked");
    // A group of none has no mean, though Lean's division would make the equation true.
    let run = proved(GENERAL).verify_changed("(g.G' ≥ (2 : Int))", "(g.G' ≥ (0 : Int))");
    assert_eq!(verdict(run.exits(3), "zero"), "not_checked");
}

#[test]
#[ignore = "needs Lean"]
fn lean_checks_the_founding_results() {
    for name in ["weighted-is-bias", "group-centered"] {
        let certificate = fs::read_to_string(crate::project().join(format!("certificates/{name}.cert.json")));
        let desk = Desk::with(&[("a.cert.json", &certificate.unwrap())]);
        desk.run("probcert verify --lean --lean-timeout 900 a.cert.json").exits(0);
    }
}

#[test]
#[ignore = "needs Lean, and ten minutes"]
fn lean_checks_three_quarters_of_the_catalogue() {
    let desk = Desk::with(&[]);
    for file in project_files("certificates", ".cert.json") {
        desk.write(file.file_name().unwrap().to_str().unwrap(), fs::read(&file).unwrap());
    }
    let run = desk.run("probcert verify --lean --lean-timeout 900 --json *.cert.json");
    let rows = run.json()["results"].as_array().unwrap().clone();
    let asked = Vec::from_iter(rows.iter().filter(|row| row["derived"].is_null()));
    let (checked, others): (Vec<&Value>, Vec<&Value>) =
        asked.iter().partition(|row| row["lean"]["verdict"] == "checked");
    for row in &others {
        println!("{} {}: {}", row["file"], row["label"], row["lean"]);
        assert_ne!(row["lean"]["verdict"], "contradicted");
    }
    println!("Lean checked {} of {} statements", checked.len(), asked.len());
    assert!(4 * checked.len() >= 3 * asked.len() && !checked.is_empty());
}
