//! When the model says that it is done, the gate and the proofs have the last word.

use std::collections::HashSet;

use porthole_protocol::{ErrorCode, Event, Failure, GateRun, Live, ProofEnding, ProofReport};
use porthole_workspace::CheckpointId;

use super::Turn;

const MAX_CYCLES_WITHOUT_CHANGE: u32 = 5;
/// A model can also go on for ever by trading each error for a new one.
const MAX_CYCLES: u32 = 30;

#[async_trait::async_trait]
pub trait Prover: Send + Sync {
    async fn prove(&self, names: &[String]) -> Result<Vec<ProofReport>, Failure>;
}

#[derive(Default)]
pub(super) struct GateCycles {
    cycles: u32,
    without_change: u32,
    failures: HashSet<String>,
}

impl GateCycles {
    /// Its failure is in the model's context when this gives false.
    pub async fn passes(&mut self, turn: &Turn) -> Result<bool, Failure> {
        if let Some(command) = &turn.setup.gate {
            let run = turn.run_gate(command).await?;
            if !run.passed {
                let first = run.problems.first().map(|problem| format!(", first with {problem}"));
                let fault = format!("The gate `{}` still fails", run.command);
                return self.note_failure(turn, fingerprint(&run), &fault, first);
            }
        }
        let reports = turn.replay_proofs().await?;
        let Some(report) = reports.iter().find(|report| !report.passed()) else {
            return Ok(!turn.cancel.is_cancelled());
        };
        let verb = match report.ending() {
            Some(ProofEnding::Failed) => "fails",
            _ => "cannot run",
        };
        let fault = format!("The proof {} still {verb}", report.name);
        self.note_failure(turn, report.to_string(), &fault, None)
    }

    fn note_failure(
        &mut self,
        turn: &Turn,
        fingerprint: String,
        fault: &str,
        detail: Option<String>,
    ) -> Result<bool, Failure> {
        let is_new = self.failures.insert(fingerprint);
        self.without_change = if is_new { 0 } else { self.without_change + 1 };
        self.cycles += 1;
        let has_hope = self.without_change < MAX_CYCLES_WITHOUT_CHANGE && self.cycles < MAX_CYCLES;
        if has_hope || turn.cancel.is_cancelled() {
            return Ok(false);
        }
        let message = format!(
            "{fault} after {} tries{}. Mend it yourself, or tell the agent how",
            self.cycles,
            detail.unwrap_or_default()
        );
        Err(Failure::new(ErrorCode::Gate, message))
    }
}

impl Turn {
    async fn replay_proofs(&self) -> Result<Vec<ProofReport>, Failure> {
        let names = self.session.conversation().proofs.clone();
        let Some(prover) = self.setup.prover.as_ref().filter(|_| !names.is_empty()) else {
            return Ok(Vec::new());
        };
        self.session.record(Event::ProofsStarted { names: names.clone() }).await?;
        let Some(reports) = self.cancel.run_until_cancelled(prover.prove(&names)).await else {
            return Ok(Vec::new());
        };
        let reports = reports?;
        self.session.record(Event::ProofsFinished { reports: reports.clone() }).await?;
        Ok(reports)
    }

    /// A gate may change files, as a formatter does, so it is checkpointed like any command.
    async fn run_gate(&self, line: &str) -> Result<GateRun, Failure> {
        let Self { session, setup, cancel, .. } = self;
        let mut command = setup.rules.accepted_command(line, &setup.secret_variables).await?;
        let id = CheckpointId::generate();
        if let Some(limits) = &mut command.limits {
            limits.checkpoint = Some(id);
        }
        let checkpoint = setup.workspace.checkpoint(self.project_scope(id, Vec::new())).await;
        let checkpoint = checkpoint.map_err(|error| Failure::new(ErrorCode::Files, error))?;
        session.record(Event::GateStarted { command: line.to_owned() }).await?;

        let show = |text: &str| session.live(Live::GateOutput { delta: text.to_owned() });
        let run = porthole_workspace::run_gate(setup.workspace.as_ref(), command, cancel, &show);
        let run = run.await.map_err(|error| Failure::new(ErrorCode::Gate, error))?;
        let changes = self.changes_since(checkpoint).await;
        session.record(Event::GateFinished { run: Box::new(run.clone()), changes }).await?;
        Ok(run)
    }
}

/// Leaves out what differs between two runs that failed alike: line numbers, times and ids.
fn fingerprint(run: &GateRun) -> String {
    if run.problems.is_empty() {
        return run.output.replace(|letter: char| letter.is_ascii_digit(), "");
    }
    run.problems.iter().flat_map(|problem| [problem.file.as_str(), &problem.message]).collect()
}
