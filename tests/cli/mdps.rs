//! MDPs with symbols, endless loops and long horizons. Expected values are worked out in the comments.

use crate::{holds, prove};

fn undiscounted(rows: &str) -> String {
    format!("mdp M {{\n  discount 1\n  start s\n  terminal done\n  {}\n}}\n", rows.replace("; ", "\n  "))
}

#[test]
fn a_return_that_does_not_exist_names_its_loop() {
    let model = undiscounted("s, go -> t; t, go -> u reward 1; u, go -> t reward -1");
    prove(&(model + "find: value(M, uniform_policy(M))"), "").exits(1).says("round the loop t -> u -> t");
}

#[test]
fn a_trap_is_avoided_unless_it_gains() {
    let model = |reward| {
        undiscounted(&format!("s, fall -> pit; s, go -> done reward 2; pit, stay -> pit reward {reward}"))
    };
    prove(&(model(-1) + "find: optimal(M)"), "").exits(0).says("= 2 an optimal policy: {s: go, pit: stay}");
    prove(&(model(1) + "claim: optimal(M) = 2"), "").exits(1).says("UNDEFINED").says("loop pit -> pit");
}

#[test]
fn a_loop_that_gains_leaves_other_states_their_values() {
    let model = undiscounted("s, go -> done reward 2; s, wait -> s; t, stay -> t reward 1; t, go -> s");
    holds(&(model + "claim: optimal(M) = 2 and undefined(optimal(M, t))"));
}

#[test]
fn an_episode_that_may_not_end_needs_a_horizon() {
    let model = undiscounted("s, go -> 1/2: s | 1/2: done") + "draw tau ~ episode(M, uniform_policy(M))\n";
    prove(&(model + "find: E[size(tau)]"), "").exits(2).complains("give the mdp a `horizon`");
}

#[test]
fn symbols_and_gradients() {
    // v = t*(r + g*p*v) + (1 - t).
    holds(
        "given g, p, r: real where 0 <= g < 1 and 0 < p < 1
param t where 0 < t < 1
mdp M {
  discount g
  start s
  terminal done
  s, play -> p: s reward r | 1 - p: done reward r
  s, quit -> done reward 1
}
policy pi = {s: {play: t, quit: 1 - t}}
claim: value(M, pi) = (t * r + 1 - t) / (1 - t * g * p)
claim: grad(value(M, pi)) = (r - 1 + g * p) / (1 - t * g * p)^2
claim: occupancy(M, pi)(s) = 1 / (1 - t * g * p)
claim: optimal(M) = r / (1 - g * p) where r > 1 at g = 1/2, p = 1/2
",
    );
}

#[test]
fn estimators_over_more_episodes_than_can_be_listed() {
    // Under mu the 60 rewards are fair coins. A ratio is 3/2 or 1/2, so its mean square is 5/4.
    holds(
        "mdp M {
  discount 1
  start s
  horizon 60
  s, win -> s reward 1
  s, lose -> s
}
policy pi = {s: {win: 3/4, lose: 1/4}}
policy mu = uniform_policy(M)
index i in 1..1000
draw tau ~ episode(M, mu)
draw log_of[i] ~ episode(M, mu)
claim: E[ordinary_is(M, pi, mu, tau)] = 45 and E[per_decision_is(M, pi, mu, tau)] = 45
claim: Var[mean(is_weight(pi, mu, log_of[i]) for i)] = ((5/4)^60 - 1) / 1000
claim: E[gain(M, tau) | tau[0].action = win and tau[1].action = win] = 31
claim: Pr[any(t.action = win for t in tau)] = 1 - 1/2^60
claim: Pr[gain(M, tau) = 3] = choose(60, 3) / 2^60
claim: E[sum(tau[k - 1].reward * tau[k].reward for k in keys(tau) if k > 0)] = 59/4
",
    );
}

#[test]
fn weighted_importance_sampling_from_many_episodes() {
    holds(
        "mdp M {
  discount 1
  start s
  horizon 1
  s, win -> s reward 1
  s, lose -> s
}
policy pi = {s: {win: 3/4, lose: 1/4}}
draw taus[i in 1..50] ~ episode(M, uniform_policy(M))
claim: E[weighted_is(M, pi, uniform_policy(M), taus)]
  = sum(choose(50, k) * 3 * k / (3 * k + 50 - k) for k in 0..50) / 2^50
",
    );
}

#[test]
fn visits_and_values_agree_in_a_tangled_model_with_long_numbers() {
    holds(
        "let g = 9/10
mdp M {
  discount g
  start 0
  for s in 0..60, a in 1..3: s, a -> 1/3: mod(s^2 + a, 61) reward mod(s, 7) | 2/3: mod(a * s + 17, 61)
}
let pi = uniform_policy(M)
let agrees = value(M, pi) = sum(occupancy(M, pi)(s) * mod(s, 7) / 3 for s in M.states)
claim: agrees and sum(occupancy(M, pi)) = 10 and value(M, optimal_policy(M)) = optimal(M)
claim: agrees and sum(occupancy(M, pi)) = 10^30 at g = 1 - 1/10^30
",
    );
}
