//! Larger MDPs, whose values the prover finds by tearing and lifting and stores in part, against the
//! kernel's plain elimination in fractions.

use serde_json::Value;

use crate::random::{Random, cases};

#[derive(Clone, Copy)]
enum Shape {
    /// Neighbours in a strip of this width.
    Strip(usize),
    Tree,
    Forward,
    Scattered,
}

fn successors(random: &mut Random, shape: Shape, state: usize, count: usize) -> Vec<usize> {
    let next = match shape {
        Shape::Strip(width) => {
            vec![state + width, state + 1, state.saturating_sub(width), state.saturating_sub(1)]
        }
        Shape::Tree => vec![state / 2, 2 * state + 1, 2 * state + 2],
        Shape::Forward => vec![state, state + random.between(1, 3), state + 1],
        Shape::Scattered => (0..3).map(|_| random.below(count)).collect(),
    };
    next.into_iter().map(|next| if next > count { state } else { next }).collect()
}

fn claim(random: &mut Random) -> String {
    let (shape, count, discount) = random.rotate(&[
        (Shape::Strip(4), 104, "9/10"),
        (Shape::Strip(2), 30, "1 - 1/10^25"),
        (Shape::Strip(5), 100, "1"),
        (Shape::Tree, 100, "19/20"),
        (Shape::Forward, 110, "6/7"),
        (Shape::Scattered, 24, "1 - 1/3^40"),
        (Shape::Strip(3), 102, "1/2"),
    ]);
    let mut text = format!("mdp M {{\n discount {discount}\n start 0\n terminal {count}\n");
    // Few laws keep the numbers of a substitution short.
    let laws = [3, 4].map(|size| [random.masses(size, false), random.masses(size, false)]);
    for (state, action) in (0..count).flat_map(|state| [(state, 0), (state, 1)]) {
        let next = successors(random, shape, state, count);
        let masses = &laws[next.len() - 3][action];
        let branches = masses
            .iter()
            .zip(next)
            .map(|(mass, next)| format!("{mass}: {next} reward -{}", random.positive()));
        text += &format!(" {state}, {action} -> {}\n", Vec::from_iter(branches).join(" | "));
    }
    let question = random.rotate(&["optimal(M, S)", "occupancy(M, pi)(S)", "value(M, pi, S)"]);
    let question = question.replace('S', &random.below(count).to_string());
    format!("{text}}}\npolicy pi = uniform_policy(M)\nfind: value(M, pi)\nfind: {question}\n")
}

#[test]
fn values_found_by_lifting_are_those_found_by_elimination() {
    let mut derived = 0;
    for mut random in cases(7) {
        let text = claim(&mut random);
        let json = probcert::prove(&probcert::parse(&text).unwrap()).unwrap().to_json().unwrap();
        let mut plain: Value = serde_json::from_str(&json).unwrap();
        let solutions = plain.as_object_mut().unwrap().remove("solutions").unwrap();
        derived += solutions.as_array().unwrap().iter().filter(|one| one.get("derived").is_some()).count();
        for json in [json, plain.to_string()] {
            let verified =
                probcert::verify(&json).unwrap_or_else(|error| panic!("seed {}: {error}", random.seed));
            assert!(verified.steps().iter().all(probcert::Step::is_ok), "seed {}", random.seed);
        }
    }
    assert!(derived >= 6, "only {derived} solutions derive any numbers");
}
