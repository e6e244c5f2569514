//! Where each mistake is reported, and in what words.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::*;

#[test]
fn the_gradient_of_a_given_policy_has_no_coordinates() {
    let errors = [
        ("find: «grad(grad(J))»", "differentiated again"),
        ("find: «grad(E[s(Y)])»", "differentiated again"),
        ("find: «grad(J)[0]»", "no coordinates"),
        ("find: 1 + «sum(2 * s(Y))»", "no coordinates"),
        ("claim «parallel(E[s(Y)], grad(J))»", "no coordinates"),
        ("let norm(g) = «dot(g, g)»\nfind: norm(grad(J))", "no coordinates"),
        ("find: «{y: s(y) for y in S}[Y][Y]»", "no coordinates"),
        ("instance two {\n  param u = 0\n  param «v» = 0\n}", "ambiguous"),
    ];
    assert_errors(ABSTRACT, &errors);
    let meanings = [("sum({y: s(y) for y in S})", "sum(s(y) for y in S)"), ("(s(Y), 1)[0]", "(s(Y), 1)[0]")];
    assert_meanings(ABSTRACT, &meanings);
}

#[test]
fn a_gradient_needs_one_param() {
    let errors = [
        ("find: «grad(1)»", "no param"),
        ("law q = {a: 1}\nfind: «score(q, a)»", "no param"),
        ("param u, v\nfind: «grad(u)»", "grad(x, u)"),
        ("param u, v\nfind: grad(u, «u + v»)", "name of a param"),
    ];
    assert_errors("", &errors);
}

#[test]
fn syntax_errors() {
    let cases = [
        ("claim «unbiased» E[x] = 1", "`:` is missing"),
        ("claim «both» (1, 2) = (1, 2)", "put a `:` after it"),
        ("«clam» a: 1 = 1", "did you mean `claim`"),
        ("«usee» other", "did you mean `use`"),
        ("let x = 1\n  «use» other", "indented deeper"),
        ("claim 1 = 1 «wher» true", "did you mean `where`"),
        ("claim 1 = 1 «for» i in 1..2", "all(... for i in 1..n)"),
        ("«x» = 3", "starts with `let`"),
        ("«def» f(x): return x", "let f(x)"),
        ("draw Y «=» pi", "expected `~`"),
        ("let «in» = 3", "reserved"),
        ("let x = 2«y»", "2 * y"),
        ("let x = «2 (3)»", "to multiply"),
        ("let x = 1 +«» # more\nclaim x = 1", "the end of the line"),
        ("let x = 1\n«+» 2", "indent"),
        ("let x = 1\n  «claim» x = 1", "indented deeper"),
        ("let x = «(»1 + 2\nclaim x = 1", "never closed"),
        ("let x = f(a«[»1)", "line 1, column 14"),
        ("let x = 1«)»", "closes nothing"),
        ("let x = 1 «if» true else 2", "if condition then x else y"),
        ("let x = if true then 1«»", "expected `else`"),
        ("let x = «.»5", "both sides"),
        ("let x = 5 «//» 2", "floor(a / b)"),
        ("let x = 5 «%» 2", "mod(a, n)"),
        ("let x = «|»3|", "abs(x)"),
        ("let x = {«\"»a\": 1}", "bare word"),
        ("let x = {«a = 1»}", "`:`, not `=`"),
        ("let x = {a: 1, «b»}", "some have none"),
        ("let x = max(i for i in 1..3, «0»)", "stands alone"),
        ("let x = «1e999999999»", "too long"),
        ("let x = «\u{1b}»[2J]", "U+001B"),
        ("title «\"»a\nclaim true", "never closed"),
        ("title \"a«\u{202e}»b\"", "U+202E"),
        ("given S: set\ngiven p: policy «S»", "policy on S"),
        ("mdp M {\n  «termnal» d\n}", "did you mean `terminal`"),
        ("mdp M {\n  «discount» = 1\n}", "without `=`"),
        ("mdp M {\n  s, a -> t «rewrd» 1\n}", "did you mean `reward`"),
        ("mdp M {\n  s, a«»\n}", "a row is"),
        ("instance a {\n  «draw» X ~ p\n}", "cannot stand in an instance"),
        ("use «other.claim»", "no other file can be used"),
    ];
    assert_errors("", &cases);
}

#[test]
fn errors_of_meaning() {
    let cases = [
        ("find: «thta»", "did you mean `theta`"),
        ("find: «sofmax»(r)", "did you mean `softmax`"),
        ("find: «range»(3)", "1..n"),
        ("find: r«.aa»", "did you mean `a`"),
        ("find: «later»\nlet later = 1", "on line 13"),
        ("find: «kl»(pi, pi)\nlet kl(p, q) = 0", "before it is declared"),
        ("let c = «c» + 1", "in terms of itself"),
        ("let «r» = 1", "declared twice"),
        ("let «E» = 1", "cannot be declared"),
        ("let c = R[«i»]", "as in `c[i]`"),
        ("draw Z ~ {a: R[«j»]}", "nothing gives the index `j`"),
        ("let c[«k»] = 1", "bind `i` first"),
        ("let c[«u»] = 1", "not an index"),
        ("let f(u, «u») = 1", "two parameters"),
        ("find: «C[1]»", "takes 2 arguments, but has 1"),
        ("find: «kl(pi)»", "kl(p, q)"),
        ("find: «log(2, 3)»", "takes 1 argument,"),
        ("find: «log»", "needs arguments"),
        ("let f(s) = pi\nfind: score(«f», a)", "{s: f(s) for s in S}"),
        ("find: «G(G - 1)»", "to multiply"),
        ("find: «sum(1, 2)»", "takes a generator"),
        ("find: «log(x | X = a)»", "no condition"),
        ("find: sum(1 for u in «G»)", "1..n"),
        ("find: sum(1 for «u», v in r)", "for (x, y) in A"),
        ("find: sum(1 for «i, j in 1..2»)", "not clear what `i` runs over"),
        ("find: sum(1 for (u, «u») in r)", "twice"),
        ("find: {a: 1, «a»: 2}", "repeated"),
        ("find: {«G»: 1}", "write `(G)`"),
        ("claim x in «[0, 1]»", "interval"),
        ("given p: «[0, 1]»", "interval"),
        ("given p: «int» -> real", "finite set"),
        ("given p: «reel»", "did you mean `real`"),
        ("given p: real where «p < R[1]»", "depend on a draw"),
        ("param «u, v» = 0", "only `v`"),
        ("draw Z ~ «1..6»", "uniform(S)"),
        ("claim «E[x]»", "find name"),
        ("claim x ~= «1/3»", "a decimal must follow"),
        ("compare «x»", "with y"),
        ("fact one: true\nfact «one»: true", "two statements"),
        ("fact first_one: true\nclaim true by «first_on»", "did you mean `first_one`"),
        ("claim one: true by «one»", "not an earlier"),
        ("claim true at «i» = 1", "where i ="),
        ("claim true at G = 1, «G» = 2", "twice"),
        ("claim true at G = «1 and x = 2»", "commas"),
        ("instance one {\n  let «G» = 1\n}", "without a keyword"),
        ("instance one {\n  let «a» = 1\n}", "already a label"),
        ("mdp «M» {\n  start s\n}", "no discount"),
        ("find: «diverges(r)»", "takes one infinite sum"),
        ("find: max(t for t in «0..inf»)", "only an index, or the range of a `sum`"),
    ];
    assert_errors(CONCRETE, &cases);
    assert!(error(CONCRETE).message.contains("no statement"));
    assert!(error("").message.contains("no statement"));
}

#[test]
fn a_rendered_error_has_its_position_and_no_control_characters() {
    let source = "\u{feff}let a = 1\r\nlet b = 2\rclaim\tθ = 1 # \u{1b}[2J \u{9b} \u{202e}";
    let shown = error(source).render("odd\u{7}.claim", source, false);
    assert!(shown.contains(".claim:3:7"), "{shown}");
    assert!(!shown.contains(|c: char| c.is_control() && c != '\n' || c == '\u{202e}'), "{shown:?}");
    assert!(error(source).render("a.claim", source, true).contains('\u{1b}'));
    assert!(error("").render("a.claim", "", false).contains("a.claim"));
}

#[test]
fn deep_input_is_refused_and_long_input_is_not() {
    let nested = |open: &str, close: &str, depth| format!("{}x{}", open.repeat(depth), close.repeat(depth));
    let file = |text: String| format!("{ABSTRACT}let f(u) = u + E[u]\nlet g(x) = {text}\nfind: g(J)");
    for (open, close, accepted) in [
        ("(", ")", 99),
        ("f(", ")", 99),
        ("{a: ", "}", 99),
        ("sum(1 + ", " for u in S)", 95),
        ("-", "", 190),
        ("not ", "", 190),
        ("x^", "", 190),
        ("x/", "", 190),
        ("", "[1]", 190),
        ("if true then 1 else ", "", 190),
        ("if true then ", " else 1", 190),
    ] {
        model(&file(nested(open, close, accepted)));
        for depth in [201, 20_000] {
            assert!(error(&file(nested(open, close, depth))).message.contains(" deep"), "{open} {depth}");
        }
    }
    for (text, phrase) in [
        (nested("(", &format!("{})", "/x".repeat(190)), 99), " deep"),
        (nested("(", " * x + x .. x = x and x or x)", 99), " deep"),
        (format!("max({})", "x, ".repeat(20_000)), " deep"),
        (format!("sum(1{})", " for u in S".repeat(20_000)), " deep"),
        (nested("(0 < ", " < 1)", 40), "parts"),
        (nested("f(1 + (", ", ))", 45).replace('x', "x +"), "expected an expression"),
    ] {
        assert!(error(&file(text)).message.contains(phrase), "{phrase}");
    }
    for operator in ["x + x - ", "x * ", "x and ", "x or "] {
        let model = model(&file(nested(operator, "", 5_000)));
        assert!(declaration(&model, "g").terms()[0].depth() <= 3);
    }
}

const DAMAGE: &str =
    "||| |\n|\r|\n  |(|)|[]|{}|}|,|:|=|->|\"|“|#|.|'|−|θ|²|\u{1b}|i|j|1| for | for i| if | in |E|sum";

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_file_is_well_formed_or_has_a_readable_error(
        source in select(reference_examples()),
        edits in prop::collection::vec((any::<Index>(), 0..4_usize, select(Vec::from_iter(DAMAGE.split('|')))), 1..3),
    ) {
        let mut characters: Vec<char> = source.chars().collect();
        for (place, removed, inserted) in edits {
            let start = place.index(characters.len());
            characters.splice(start..characters.len().min(start + removed), inserted.chars());
        }
        let source: String = characters.into_iter().collect();
        match elaborate(&source, &[]) {
            // The damage may break a law, which is for the kernel to find; it may never break a scope.
            Ok(model) => if let Err(error) = admit(&model) {
                prop_assert!(!matches!(error.fault(), Fault::Scope(_)), "{error}\n{source}");
            },
            Err(error) => {
                prop_assert!(error.span.is_none_or(|span| source.get(span.start..span.end).is_some()));
                let shown = error.render("test", &source, false);
                prop_assert!(shown.starts_with("error: ") && !shown.contains('\x1b'));
            }
        }
    }
}
