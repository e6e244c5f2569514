//! Exact numbers on their own.

mod decimals;
mod forms;
mod long_sums;
mod random;
mod rationals;
mod reference;
mod scalars;
mod signs;
mod tidy;
