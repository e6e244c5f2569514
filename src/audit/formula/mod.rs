//! LaTeX formulas: how they are laid out, and what they say in the claim language.

pub mod chains;
mod decimals;
pub mod layout;
pub mod notation;
mod operands;
mod pattern;
pub mod phrase;
pub mod reader;
mod relations;
pub mod sieve;
mod sums;
