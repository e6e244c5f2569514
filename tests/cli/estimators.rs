//! The prelude's estimators, against values worked from their published formulas.

use crate::holds;

const GROUP: &str = "\
given responses: set
given pi: policy on responses
given r: responses -> real
given G: int where G >= 2
draw Y[i in 1..G] ~ pi
let R[i in 1..G] = r(Y[i])
let J = sum(pi(y) * r(y) for y in responses)
";

#[test]
fn advantages_of_a_table_a_tuple_and_a_family() {
    // The rewards 1, 0, 0, 3 have mean 1, and their squared deviations sum to 6.
    for (rewards, last) in [
        ("R = (1, 0, 0, 3)", "3"),
        ("R = {a: 1, b: 0, c: 0, d: 3}", "d"),
        ("R[i in 1..4] = (1, 0, 0, 3)[i - 1]", "4"),
    ] {
        let claims = [
            format!("rloo(R, {last}) = 4/3 * 3 - 4/3 * 1"),
            format!("dr_grpo(R, {last}) = 2"),
            format!("grpo(R, {last}, 1, 0) = sqrt(2)"),
            format!("grpo(R, {last}, 0, 0) = 2 / sqrt(3/2)"),
            format!("grpo(R, {last}, 1, 1e-4) ~= 1.414114"),
        ];
        holds(&format!("let {rewards}\nclaim: {}\n", claims.join("\nclaim: ")));
    }
    holds("claim: undefined(rloo({j: j for j in 1..3}, 4))");
    holds("claim: all(rloo({i: i * j + k for i in 1..3}, 1) = -3/2 * j for j in 1..2, k in 1..2)");
    holds("claim: undefined(grpo((1, 1), 0, 1, 0)) and grpo((1, 1), 0, 1, 1e-6) = 0");
}

#[test]
fn gradients_for_every_group_size() {
    let claims = "\
let A[i in 1..G] = rloo(R, i)
let B[j in 1..G] = dr_grpo(R, j)
claim by_hand: E[policy_gradient(pi, Y, {k: r(Y[k]) - mean(R) for k in 1..G})] = (1 - 1/G) * grad(J)
claim total: E[sum(R)] = G * J
claim reinforce: E[policy_gradient(pi, Y, R)] = grad(J)
claim rloo: E[policy_gradient(pi, Y, A)] = grad(J)
claim dr_grpo: E[policy_gradient(pi, Y, B)] = (1 - 1/G) * grad(J)
";
    holds(&format!("{GROUP}{claims}"));
}

#[test]
fn grpo_of_a_large_group() {
    // Unless all rewards tie, the squares of the advantages sum to G - ddof.
    let text = "\
index i in 1..64
draw R[i] ~ bernoulli(1/2)
claim: E[if 0 < sum(R[i] for i) < 64 then sum(grpo(R, i, 1, 0)^2 for i) else 0] = 63 * (1 - 2/2^64)
";
    holds(text);
}

#[test]
fn pass_at_k_is_the_product_form_and_unbiased() {
    let text = "\
index c in 0..10
index k in 1..10
given p: real where 0 < p < 1
draw C ~ binomial(6, p)
claim: pass_at_k(10, c, k) = if 10 - c < k then 1 else 1 - prod(1 - k/m for m in 10 - c + 1..10)
claim: E[pass_at_k(6, C, 3)] = 1 - (1 - p)^3
";
    holds(text);
}

#[test]
fn kl_estimates() {
    let text = "\
law p = {a: 1/2, b: 1/2}
law q = {a: 1/4, b: 3/4}
draw Y ~ p
claim: sum(k1 * k2 for k1 in 1..2, k2 in 1..2) = 9
claim: k1(p, q, a) = log(2) and k2(p, q, a) = log(2)^2 / 2 and k3(p, q, a) = log(2) - 1/2
claim: E[k1(p, q, Y)] = kl(p, q) and E[k3(p, q, Y)] = kl(p, q) and E[k2(p, q, Y)] != kl(p, q)
";
    holds(text);
}

#[test]
fn ppo_clips_only_what_would_gain() {
    let text = "\
claim: ppo_clip(2, 1, 0.2, 0.28) = 1.28 and ppo_clip(2, -1, 0.2, 0.28) = -2
claim: ppo_clip(1/2, 1, 0.2, 0.28) = 1/2 and ppo_clip(1/2, -1, 0.2, 0.28) = -0.8
claim: ppo_clip(1.1, 3, 0.2, 0.2) = 3.3
";
    holds(text);
}
