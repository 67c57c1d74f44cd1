//! The command with which a proof puts the app's data back.

use porthole_models::secret_variables;
use porthole_project::{LoadedProject, rules_for};
use porthole_protocol::{
    ErrorCode, Failure, ProofNeed, ProofRun, Remembered, TurnOptions, failure,
};
use porthole_text::clip;
use tokio_util::sync::CancellationToken;

use crate::Result;

const RESET_KEY: &str = "proof_reset";
const MAX_OUTPUT: usize = 1000;

fn consent_to(command: &str) -> Remembered {
    Remembered { key: RESET_KEY.to_owned(), pattern: command.to_owned() }
}

pub(super) async fn allow_reset(project: &LoadedProject, command: &str) -> Result<()> {
    Ok(project.projects.store.remember(&project.root, &consent_to(command)).await?)
}

/// Gives the end of a replay that may not run the command. A proof's file can come from anyone, so
/// the command needs the user's consent or a rule.
pub(super) async fn reset(project: &LoadedProject, line: &str) -> Result<Option<ProofRun>> {
    let consent = project.projects.store.consent(&project.root).await?;
    let command = if consent.remembered.contains(&consent_to(line)) {
        Some(project.accepted_command(line).await?)
    } else {
        let rules = rules_for(project, &TurnOptions::default(), None).await?;
        rules.allowed_command(line, &secret_variables(&project.settings)).await
    };
    let Some(command) = command else {
        let message = format!(
            "Its reset command `{line}` is not allowed yet. Allow it in the Proofs view, or with a \
             `bash` rule."
        );
        let need = Some(ProofNeed::Reset { command: line.to_owned() });
        return Ok(Some(ProofRun { message, need, ..ProofRun::default() }));
    };
    let cancel = CancellationToken::new();
    let run = porthole_workspace::run_gate(project.workspace.as_ref(), command, &cancel, &|_| {});
    let run = run.await.map_err(failure(ErrorCode::Gate))?;
    if run.passed {
        return Ok(None);
    }
    let output = clip(run.output.trim(), MAX_OUTPUT);
    let message = format!("Its reset command `{line}` ended with {}: {output}", run.ending);
    Err(Failure::new(ErrorCode::Gate, message))
}
