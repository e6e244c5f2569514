//! Exact, re-verifiable proofs and counterexamples for claims about finite policies.
//!
//! | Function | From | To |
//! | --- | --- | --- |
//! | [`parse()`], [`parse_with()`] | the text of a claim file | a [`Model`] |
//! | [`prove()`] | a [`Model`] | a [`Verified`] |
//! | [`verify()`] | a certificate | a [`Verified`] |
//! | [`render()`] | a [`Verified`] | text, Markdown, LaTeX, HTML or Lean |
//! | [`audit()`] | Markdown entries | an [`Audit`] |
//!
//! Only the [`kernel`] can put a step into a [`Verified`]. Without the default feature `prover`, the
//! crate is the kernel and [`verify()`].
//!
//! ```
//! let model = probcert::parse(
//!     "
//!     given p: real where 0 < p < 1
//!     draw X ~ bernoulli(p)
//!     claim variance: Var[X] = p * (1 - p)
//!     ",
//! )?;
//! let certificate = probcert::prove(&model)?.to_json()?;
//!
//! let verified = probcert::verify(&certificate)?;
//! assert!(verified.steps().iter().all(|step| step.verdict() == probcert::Verdict::Proved));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod api;
#[doc(hidden)]
pub mod cli;
pub mod kernel;
#[doc(hidden)]
pub mod render;
mod text;

#[cfg(feature = "prover")]
pub mod audit;
#[cfg(feature = "prover")]
pub mod diagnostic;
#[cfg(feature = "prover")]
#[doc(hidden)]
pub mod model;
#[cfg(feature = "prover")]
#[doc(hidden)]
pub mod prover;
#[cfg(feature = "prover")]
mod syntax;

pub use api::*;
pub use kernel::verified::{Step, Verdict, Verified};
#[cfg(feature = "prover")]
#[doc(inline)]
pub use {audit::Audit, model::Model, render::Format};

/// The JSON Schema of a certificate.
pub const SCHEMA: &str = include_str!("../schema/certificate.json");
