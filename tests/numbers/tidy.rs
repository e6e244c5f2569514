//! The prover's forms of answers.

use num_rational::BigRational;
use probcert::kernel::number::Facts;
use probcert::prover::tidy::{antidifference, tidy};

use crate::random::{FIELD, Random};
use crate::reference::{ratio, substitute};
use crate::scalars::{evaluate, scalar, term};

#[test]
fn tidy_forms_come_back_as_written() {
    for text in [
        "-x/G",
        "(G - 1)*x/G",
        "(1 - b - p)^2/(n*p*(1 - p))",
        "(a - b^2)/G",
        "(G - 2)*(G - 1)/G^2",
        "n*(n + 1)*(2*n + 1)/6",
        "(a + b)*(c + d)",
        "(1 + x^2)^3",
        "1 - x^8",
        "1 - (1 - p)^8",
        "x/(G*(G - 1))",
        "(x - y)*(x + 2*y)*(x + 3*y)",
        "exp(x)/(1 + exp(x))^2",
        "x*(sqrt(2) + sqrt(3))",
        "3/4 + 3*sqrt(3)/8",
    ] {
        assert_eq!(tidy(&scalar(text)).to_string(), term(text).to_string());
    }
    assert_eq!(tidy(&scalar("(x^2 + y^2)*(x + 1)/((x^2 + y^2)*(y^2 + 2))")), term("(1 + x)/(2 + y^2)"));
}

#[test]
fn antidifferences_add_up_their_terms() {
    let mut random = Random(8);
    for _ in 0..60 {
        let source = term(&random.text(3, &["x", "x", "y", "2", "1/(1 + z^2)"], &FIELD[..3]));
        let total =
            antidifference(&evaluate(&source, &Facts::default()).unwrap(), &term("x")).unwrap().to_term();
        let point = |x| [ratio(x, 1), ratio(2, 3), ratio(-5, 1)];
        let wanted = (1..=7).map(|x| substitute(&source, &point(x))).sum::<Option<BigRational>>();
        assert_eq!(substitute(&total, &point(7)), wanted, "{source}");
    }
    assert_eq!(antidifference(&scalar("sqrt(2)*j"), &term("j")), Some(scalar("sqrt(2)*j*(j + 1)/2")));
    for text in ["1/j", "1/(j + 1)", "2^j", "j*R(j)"] {
        assert_eq!(antidifference(&scalar(text), &term("j")), None);
    }
}
