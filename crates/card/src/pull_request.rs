//! The evidence that a pull request carries, as Markdown. It is public, so it holds no output.

use std::fmt;

use porthole_protocol::{Evidence, GateRun, ProofEnding, ProofReport};

#[derive(Default)]
pub struct Checks<'a> {
    pub gate: Option<&'a GateRun>,
    pub proofs: &'a [ProofReport],
    /// How many new console errors and failed requests the page had, if one was looked at.
    pub page: Option<(usize, usize)>,
    /// Why the checks are not about the code that is pushed.
    pub outdated: Option<String>,
}

impl<'a> Checks<'a> {
    pub fn of_card(evidence: &'a Evidence, outdated: Option<String>) -> Self {
        let problems = (evidence.console_errors.len(), evidence.failed_requests.len());
        let page = evidence.page.as_ref().map(|_| problems);
        Self { gate: evidence.gate.as_ref(), proofs: &evidence.proofs, page, outdated }
    }
}

/// The description, with the evidence below it.
pub fn body(description: &str, evidence: &str) -> String {
    format!("{}\n\n{evidence}", description.trim()).trim().to_owned()
}

/// Prints nothing where no check ran.
impl fmt::Display for Checks<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.gate.is_none() && self.proofs.is_empty() && self.page.is_none() {
            return Ok(());
        }
        writeln!(f, "## Evidence\n")?;
        if let Some(why) = &self.outdated {
            writeln!(f, "**These checks may be out of date:** {why}.\n")?;
        }
        match self.gate {
            Some(gate) if gate.passed => writeln!(f, "- The gate {} passed.", code(&gate.command))?,
            Some(gate) => {
                writeln!(f, "- The gate {} failed ({}).", code(&gate.command), gate.ending)?
            }
            None => writeln!(f, "- No gate ran.")?,
        }
        for proof in self.proofs {
            writeln!(f, "- The proof {} {}.", code(&proof.name), verdict(proof))?;
        }
        if let Some((errors, requests)) = self.page {
            writeln!(
                f,
                "- New console errors on the page: {errors}. New failed requests: {requests}."
            )?;
        }
        Ok(())
    }
}

fn verdict(proof: &ProofReport) -> &'static str {
    match proof.ending() {
        _ if proof.change.is_some() => "was changed by a command, and nobody has accepted that",
        _ if proof.passes_without_fix() => "passes, but so does the old code",
        Some(ProofEnding::Passed) if proof.before.is_some() => "failed before, and passes now",
        Some(ProofEnding::Passed) => "passes, and was never seen to fail",
        Some(ProofEnding::Failed) => "fails",
        Some(ProofEnding::CouldNotRun) => "could not run",
        None => "was never replayed",
    }
}

fn code(text: &str) -> String {
    format!("`{}`", text.replace('`', "'").replace('\n', " "))
}
