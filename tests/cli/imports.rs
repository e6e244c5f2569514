//! `use`.

use crate::{COIN, Desk, TOO_HARD};

const SCORES: &str = "\
title \"Scores\"
entry scores
given responses: set
given pi: policy on responses
given G: int where G >= 2
index i, j in 1..G
draw Y[i] ~ pi
let S[i] = score(pi, Y[i])
fact mean_zero: E[S[i]] = 0
claim unused: G >= 1
claim: G >= 0
refute large: G >= 3
instance small {
  responses = {a, b}
}
";

fn labels(desk: &Desk, certificate: &str) -> Vec<String> {
    let rows = desk.run(&format!("probcert verify {certificate} --json")).exits(0).json()["results"].clone();
    let general = rows.as_array().unwrap().iter().filter(|row| row["instance"].is_null());
    general.map(|row| row["label"].as_str().unwrap().into()).collect()
}

#[test]
fn a_certificate_embeds_just_what_it_cites_and_stands_alone() {
    for (line, by) in
        [("use \"lib/scores.claim\"", ""), ("use lib/scores.claim", ""), ("use lib/scores", "by mean_zero")]
    {
        let text = format!("{line}\nclaim: E[3 * S[i]] = 0 {by}\n");
        let desk = Desk::with(&[("lib/scores.claim", SCORES), ("a.claim", &text)]);
        desk.run("probcert prove a.claim")
            .exits(0)
            .says("a.claim: 1 statement")
            .omits("Scores")
            .omits("unused");
        desk.run("probcert verify a.cert.json --source a.claim && rm -r lib").exits(0);
        assert_eq!(labels(&desk, "a.cert.json"), ["mean_zero", "claim1"]);
    }
}

#[test]
fn what_is_not_proved_is_not_assumed() {
    let desk = Desk::with(&[
        ("lib.claim", &format!("{COIN}{TOO_HARD}fact wrong: E[X] = 1/2\n")),
        ("false.claim", "use lib\nclaim a: E[X] = 1/2 by wrong\n"),
        ("hard.claim", "use lib\nclaim a: x^5 + y^5 != z^5 by fermat\n"),
        ("true.claim", "use lib\nclaim a: E[X] = 1/3 by wrong, fermat\n"),
    ]);
    assert_eq!(desk.run("probcert prove false.claim --json").row("a")["verdict"], "refuted");
    assert_eq!(desk.run("probcert prove hard.claim --json").row("a")["verdict"], "undecided");
    desk.run("probcert prove true.claim").exits(0).omits("wrong").omits("fermat");
}

#[test]
fn paths_start_at_their_own_file_and_a_diamond_is_read_once() {
    let desk = Desk::with(&[
        ("base/coin.claim", "law q = load \"q.csv\"\ndraw X ~ q\nfind mean: E[X]\n"),
        ("base/q.csv", "state,probability\n0,2/3\n1,1/3\n"),
        ("left/l.claim", "use ../base/coin\nlet L = 3 * X\n"),
        ("right/r.claim", "use \"./../base/coin.claim\"\nlet R = 6 * X\n"),
        ("top/a.claim", "use ../left/l\nuse ../right/r\nuse ../left/l\nclaim both: E[L + R] = 3 by mean\n"),
    ]);
    desk.run("probcert prove top/a.claim").exits(0);
    desk.run("cd top && probcert prove - < a.claim").exits(0);
    desk.run("probcert prove .").exits(0).omits("l.claim");
    desk.run("probcert prove left/l.claim").exits(2).complains("no statement");
}

#[test]
fn mistakes_name_the_file_and_line() {
    for (used, own, message, place) in [
        ("let a = 1\n", "use gone\n", "cannot read it", "d/a.claim:2:5"),
        ("\nuse gone\n", "", "cannot read it", "d/b.claim:2:5"),
        ("use a\n", "", "a.claim uses b.claim, which uses a.claim", "d/b.claim:1:5"),
        ("use b\n", "", "b.claim uses b.claim", "d/b.claim:1:5"),
        ("\nlet a = (1\n", "", "never closed", "d/b.claim:2:9"),
        ("\n\nlet a = nothing\n", "", "unknown name", "d/b.claim:3:9"),
        ("\nlaw q = {x: 1, y: 1}\n", "", "sum", "d/b.claim:2:5"),
        ("\nlet a = 1\n", "let a = 2\n", "also declared on line 2 of b.claim", "d/a.claim:2:5"),
        ("fact own: 1 = 1\n", "", "the other is on line 1 of b.claim", "d/a.claim:2:7"),
        ("let a = 1\n", "use b.cert.json\n", "not a certificate", "d/a.claim:2:5"),
        ("let a = 1\n", "use\n", "use \"other.claim\"", "d/a.claim:2:"),
    ] {
        let text = format!("use b\n{own}claim own: 1 = 1\n");
        let desk = Desk::with(&[("d/b.claim", used), ("d/a.claim", &text)]);
        desk.run("probcert prove d/a.claim").exits(2).complains(message).complains(place);
    }
    let desk = Desk::with(&[("b.claim", "\nlet f(x) = 1 / x\n"), ("a.claim", "use b\nclaim: f(0) = 1\n")]);
    desk.run("probcert prove a.claim").exits(1).says("b.claim:2:12");
}

#[test]
fn the_other_commands_follow_imports() {
    let desk = Desk::with(&[
        ("coin.claim", &format!("{COIN}find theirs: Var[X]\n")),
        ("a.claim", "use coin\nfind ours: E[7 * X]\n"),
    ]);
    desk.run("probcert prove a.claim && probcert prove a.claim --check").exits(0);
    desk.run("probcert sweep a.claim --over p=1/2,1/5").exits(0).says("7/2").says("7/5").omits("theirs");
    desk.run("probcert table a.claim X").exits(0).says("2/3");
    desk.edit("coin.claim", "1/3", "1/4");
    desk.run("probcert prove a.claim --check").exits(1).complains("out of date");
    desk.run("probcert verify a.cert.json --source a.claim").exits(1);
}
