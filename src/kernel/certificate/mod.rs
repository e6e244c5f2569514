//! The certificate as JSON. Nothing in it is a map, and no object may have an unknown or repeated key.

mod read;
mod write;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::error::{Result, too_large};
use super::eval::mdp::stored::Solution;
use super::example::Example;
use super::limits::{FILE_BYTES, FILE_TOKENS, TERM_TOKENS, tokens};
use super::statement::{Declaration, Kind, Statement};
use super::term::{Name, Term};
use super::verified::{Instance, Verdict};
pub use read::{Rejection, verify};

const FORMAT: &str = "probcert";
pub const VERSION: u64 = 1;

/// Refuses a certificate that would take too much memory to read.
pub fn check_length(json: &str) -> Result<()> {
    if json.len() as u64 > FILE_BYTES {
        return too_large(format!("a certificate of more than {} MiB", FILE_BYTES >> 20));
    }
    // Each term is one string, and no token is shorter than a byte.
    if json.split('"').any(|string| string.len() > TERM_TOKENS && tokens(string) > TERM_TOKENS) {
        return too_large(format!("a term of more than {TERM_TOKENS} words, numbers and signs"));
    }
    if json.len() > FILE_TOKENS && tokens(json) > FILE_TOKENS {
        return too_large(format!("a certificate of more than {FILE_TOKENS} words, numbers and signs"));
    }
    Ok(())
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    format: String,
    version: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    title: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    entry: Option<String>,
    declarations: Vec<Declaration>,
    #[serde(default, skip_serializing_if = "Vec::is_empty", with = "equations")]
    settings: Vec<(Name, Term)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    instances: Vec<Instance>,
    steps: Vec<StoredStep>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    solutions: Vec<Arc<Solution>>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredStep {
    label: String,
    kind: Kind,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    derived: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    instance: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty", with = "equations")]
    at: Vec<(Name, Term)>,
    statement: Statement,
    /// Checked against the verdict that the evidence gives.
    verdict: Verdict,
    evidence: StoredEvidence,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "lowercase")]
enum StoredEvidence {
    Proof {
        chains: Vec<Vec<StoredLink>>,
        example: Example,
    },
    Counterexample {
        part: usize,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        chain: Vec<StoredLink>,
        example: Example,
        /// The values of a false comparison's two sides, checked against those found.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        sides: Option<[Term; 2]>,
    },
    None(String),
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredLink {
    rule: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    step: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    part: Option<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    with: Vec<Term>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    reversed: bool,
    /// Child indices joined by dots; empty for the whole part.
    position: String,
    before: Term,
    after: Term,
}

/// Bindings, stored as a list of `"name = value"`.
pub(super) mod equations {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    use crate::kernel::term::{Head, Name, Op, Term};

    pub fn serialize<S: Serializer>(bindings: &[(Name, Term)], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(
            bindings.iter().map(|(name, value)| Term::call(name.clone(), vec![]).binary(Op::Eq, value)),
        )
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<(Name, Term)>, D::Error> {
        let binding = |equation: Term| match equation
            .as_op(Op::Eq)
            .map(|sides| (sides[0].head(), sides[0].size(), &sides[1]))
        {
            Some((Head::Call(name), 1, value)) => Ok((name.clone(), value.clone())),
            _ => Err(D::Error::custom("a binding is not of the form name = value")),
        };
        Vec::deserialize(deserializer)?.into_iter().map(binding).collect()
    }
}
