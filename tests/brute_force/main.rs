//! Random models and estimators, judged against an enumerator that shares no code with probcert.
//!
//! `PROBCERT_CASES=N` runs N times as many cases. `PROBCERT_SEED=S` starts from the seed that a
//! failure printed.
#![cfg(feature = "prover")]

// Models and estimators, and their text.
mod expr;
mod mdp;
mod model;
mod query;

// The truth.
mod enumerate;
mod number;
mod reference;

// Random estimators.
mod nonlinear;
mod polynomial;
mod random;

// Asking probcert, and judging its answers.
mod command;
mod sheet;
mod tally;

// The families of claims.
mod bellman;
mod concrete;
mod episodes;
mod general;
mod sparse;
