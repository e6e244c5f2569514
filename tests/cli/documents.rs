//! `show --format`. tests/tools has what needs a browser or LaTeX.

use pulldown_cmark::{Event, Options, Parser};

use crate::{Desk, FALSE, TRUE, project};

fn awkward() -> Desk {
    let text = std::fs::read_to_string(project().join("tests/documents/awkward.claim")).unwrap();
    let desk = Desk::with(&[("a.claim", &text)]);
    desk.run("probcert prove a.claim -q").exits(1);
    desk
}

fn formulas(markdown: &str) -> Vec<String> {
    let formula = |event| if let Event::InlineMath(tex) = event { Some(tex.to_string()) } else { None };
    Parser::new_ext(markdown, Options::ENABLE_MATH).filter_map(formula).collect()
}

#[test]
fn audit_accepts_the_markdown_whatever_the_verdicts() {
    let desk = awkward();
    desk.run("probcert show a.cert.json -o ex-awkward.md").exits(1);
    desk.run("probcert audit --strict ex-awkward.md").exits(0).says("0 errors, 0 warnings");
    desk.edit("ex-awkward.md", "\n1.1 ", "\n1.1\u{a0}");
    desk.run("probcert audit --strict ex-awkward.md").exits(0);
    desk.edit("ex-awkward.md", "(-2)^{2} = 4", "(-2)^{2} = 5");
    desk.run("probcert audit ex-awkward.md").exits(1);
}

#[test]
fn formulas_survive_a_reader_that_takes_them_for_markdown() {
    let desk = awkward();
    for format in ["markdown", "github"] {
        let markdown = desk.run(&format!("probcert show a.cert.json --format {format}")).stdout;
        let word = |event| match event {
            Event::Text(words) => words.to_string(),
            Event::InlineHtml(tag) => panic!("{tag}"),
            _ => "\n".into(),
        };
        let (words, formulas) = (String::from_iter(Parser::new(&markdown).map(word)), formulas(&markdown));
        assert!(formulas.len() > 50);
        formulas.iter().for_each(|tex| assert!(words.contains(&format!("${tex}$")), "{tex}"));
    }
}

#[test]
fn brackets_stand_where_the_meaning_needs_them() {
    let cases = [
        ("x - (y - z)", "x - (y - z)"),
        ("(x + y) * z", "(x + y) z"),
        ("x * (y + z)", r"x \cdot (y + z)"),
        ("x * -y", r"x \cdot (-y)"),
        ("(-x)^2", "(-x)^{2}"),
        ("(x^2)^3", "(x^{2})^{3}"),
        ("(x / 2)^2", r"\left(\frac{x}{2}\right)^{2}"),
        ("2 * (x / 3)", r"2 \cdot \frac{x}{3}"),
        ("2^(x / 2 * y)", "2^{(x/2) y}"),
        ("sum(x for k in 1..3) * y", r"\left(\sum_{k = 1}^{3} x\right) y"),
        ("sum(x + k for k in 1..3)", r"\sum_{k = 1}^{3} (x + k)"),
        ("mean(k for k in 0..3)", r"\underset{k \in \lbrace 0, \dots, 3\rbrace }{\mathrm{mean}} k"),
        ("log(2) * x", r"(\log 2) x"),
        ("log(2)^2", r"(\log 2)^{2}"),
        ("(if x > 0 then y else z) + 1", r"(\text{if }x > 0\text{ then }y\text{ else }z) + 1"),
        ("theta_old + Rbar", r"\theta_{\mathrm{old}} + \bar{R}"),
    ];
    let lines = cases.iter().enumerate().map(|(n, (term, _))| format!("let value{n} = {term}\n"));
    let text = format!("given x, y, z, theta_old, Rbar: real\n{}claim: x = x\n", String::from_iter(lines));
    let run = Desk::with(&[("a.claim", &text)])
        .run("probcert prove a.claim -q && probcert show a.cert.json --format github");
    let formulas = formulas(&run.exits(0).stdout);
    for (n, (_, tex)) in cases.iter().enumerate() {
        assert!(formulas.contains(&format!("\\mathrm{{value{n}}} = {tex}")), "{tex} in {formulas:#?}");
    }
}

#[test]
fn no_format_hides_a_setting_a_failure_or_a_rejection() {
    let desk = Desk::with(&[("true.claim", TRUE), ("false.claim", FALSE)]);
    desk.run("probcert prove true.claim --set p=1/5 -o set.cert.json; probcert prove false.claim").exits(1);
    desk.write("forged.cert.json", desk.read("false.cert.json").replace("\"refuted\"", "\"proved\""));
    for format in ["markdown", "github", "latex", "html"] {
        let show = |name: &str| desk.run(&format!("probcert show {name}.cert.json --format {format}"));
        show("set").exits(0).says("holds only with these values");
        show("false").exits(1).says("REFUTED").says("is false").says("The left side is");
        assert_eq!(show("forged").exits(1).complains("rejected").stdout, "");
    }
    desk.run("probcert show set.cert.json -o true.claim").exits(2);
}
