//! The functions at the root of the crate. Each runs on a thread with the stack that the kernel needs.

use crate::kernel::certificate::{self, Rejection};
use crate::kernel::limits::with_stack;
use crate::kernel::verified::Verified;
#[cfg(feature = "prover")]
pub use with_prover::*;

/// Why a call has no result. A false claim is no error: it has a [`Verdict`](crate::Verdict).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A mistake in a claim file, with its place and a hint.
    #[cfg(feature = "prover")]
    #[error("{}", .0.message)]
    Input(crate::diagnostic::Diagnostic),
    /// A certificate that shows nothing, with the step and link at fault.
    #[error("{0}")]
    Rejected(Box<Rejection>),
    /// The system would not start a thread.
    #[error("cannot start a thread: {0}")]
    Thread(#[from] std::io::Error),
}

/// Replays a certificate through the kernel.
///
/// `Ok` means that each step has the verdict that it shows, which may be a refutation.
/// [`Step::is_ok`](crate::Step::is_ok) says whether that is the verdict that was asked for.
///
/// ```
/// let json = include_str!("../certificates/group-centered.cert.json");
/// assert!(probcert::verify(json)?.steps().iter().all(probcert::Step::is_ok));
///
/// let forged = json.replace("G >= 2", "G >= 1");
/// assert!(matches!(probcert::verify(&forged), Err(probcert::Error::Rejected(_))));
/// # Ok::<(), probcert::Error>(())
/// ```
pub fn verify(json: &str) -> Result<Verified, Error> {
    with_stack(|| certificate::verify(json))?.map_err(Error::Rejected)
}

#[cfg(feature = "prover")]
mod with_prover {
    use super::{Error, Verified, with_stack};
    use crate::audit::baseline::Baseline;
    use crate::audit::dependencies::Extent;
    use crate::audit::{self, Audit, File, Memory};
    use crate::diagnostic::Diagnostic;
    use crate::model::{self, Model};
    use crate::prover;
    use crate::render::Format;
    use crate::text::with_lf;

    /// Reads the text of a claim file that names no other file.
    ///
    /// ```
    /// let source = "let p = 1/3\nclaim: q < 1";
    /// let Err(probcert::Error::Input(mistake)) = probcert::parse(source) else { panic!() };
    /// assert_eq!(mistake.message, "unknown name `q`");
    /// assert_eq!(mistake.span.unwrap().position(source), (2, 8));
    /// ```
    pub fn parse(source: &str) -> Result<Model, Error> {
        with_stack(|| model::elaborate(source, &[]))?.map_err(Error::Input)
    }

    /// As [`parse`], with the values of `--set`, and with `read` to give the text of each file that
    /// `use` or `load` names.
    ///
    /// ```
    /// let read = |path: &str| match path {
    ///     "coin.claim" => Ok("let p = 1/3\ndraw X ~ bernoulli(p)".to_string()),
    ///     _ => Err(std::io::ErrorKind::NotFound.into()),
    /// };
    /// let model = probcert::parse_with("use coin\nclaim: E[X] = 1/5", &[("p", "1/5")], read)?;
    /// assert!(probcert::prove(&model)?.steps().iter().all(probcert::Step::is_ok));
    /// # Ok::<(), probcert::Error>(())
    /// ```
    pub fn parse_with(
        source: &str,
        settings: &[(&str, &str)],
        read: impl Fn(&str) -> std::io::Result<String> + Sync,
    ) -> Result<Model, Error> {
        let settings = Vec::from_iter(settings.iter().map(|&(name, value)| (name.into(), value.into())));
        let files = |path: &str| read(path).map_err(|error| Diagnostic::new(format!("{path}: {error}")));
        with_stack(|| model::elaborate_with(source, &settings, Some(&files)))?.map_err(Error::Input)
    }

    /// Settles every statement. [`Verified::to_json`] then gives the certificate.
    ///
    /// ```
    /// use probcert::Verdict;
    ///
    /// let model = probcert::parse("draw X ~ bernoulli(1/3)\nclaim fair: E[X] = 1/2")?;
    /// let verified = probcert::prove(&model)?;
    /// let fair = verified.steps().iter().find(|step| step.label == "fair").unwrap();
    /// assert_eq!(fair.verdict(), Verdict::Refuted);
    /// # Ok::<(), probcert::Error>(())
    /// ```
    pub fn prove(model: &Model) -> Result<Verified, Error> {
        with_stack(|| prover::prove(model, &|_| ()))?.map_err(Error::Input)
    }

    /// Writes what has been verified as a document. `id` names a Markdown entry, and stands in for a
    /// missing title.
    ///
    /// ```
    /// let verified = probcert::prove(&probcert::parse("find: 1/2 + 1/3")?)?;
    /// let latex = probcert::render(&verified, probcert::Format::Latex, "sum")?;
    /// assert!(latex.contains(r"\frac{5}{6}"));
    /// # Ok::<(), probcert::Error>(())
    /// ```
    pub fn render(verified: &Verified, format: Format, id: &str) -> Result<String, Error> {
        Ok(with_stack(|| format.render(verified, id))?)
    }

    /// Checks the closed formulas, the steps and the dependencies of library entries, each given as its
    /// id and its Markdown. A dependency that is not among them is taken to be elsewhere.
    ///
    /// ```
    /// let entry = "---\nid: ex-sum\n---\n## Verification\n\n1.1 So $1/2 + 1/3 = 2/5$. [algebra] ∎";
    /// let audit = probcert::audit(&[("ex-sum", entry)])?;
    /// assert_eq!(audit.findings[0].code.name, "false-relation");
    /// # Ok::<(), probcert::Error>(())
    /// ```
    pub fn audit(entries: &[(&str, &str)]) -> Result<Audit, Error> {
        Ok(with_stack(|| {
            let memory = Memory::default();
            let examined = entries.iter().filter_map(|&(stem, text)| {
                let text = with_lf(text.trim_start_matches('\u{feff}').into());
                let file = File { name: &format!("{stem}.md"), stem, text: Ok(&text), is_named: true };
                audit::examine(&file, &[], &memory)
            });
            audit::conclude(examined.collect(), vec![], &[], Extent::Part, &Baseline::default(), false)
        })?)
    }
}
