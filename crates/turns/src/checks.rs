//! When the agent says that it is done, the gate and the proofs decide.

use std::collections::HashSet;
use std::time::Instant;

use porthole_proofs::Prover;
use porthole_protocol::{
    ErrorCode, Event, Failure, GateRun, HookEvent, Live, OldCodeResult, ProofAuthor, ProofEnding,
    ProofReport,
};
use porthole_toolrun::ToolRunner;
use porthole_toolrun::command_hooks::Decision;
use porthole_workspace::CheckpointId;
use porthole_worktrees::{InstallConsent, Worktrees};

use crate::{Result, VersionProver};

const MAX_CYCLES_WITHOUT_CHANGE: u32 = 5;
/// A model can also go on for ever by trading each error for a new one.
const MAX_CYCLES: u32 = 30;

pub(crate) struct Checks<'a> {
    runner: &'a ToolRunner,
    prover: Option<Prover<'a>>,
    cycles: u32,
    without_change: u32,
    failures: HashSet<String>,
}

impl<'a> Checks<'a> {
    pub fn new(runner: &'a ToolRunner, prover: Option<Prover<'a>>) -> Self {
        Self { runner, prover, cycles: 0, without_change: 0, failures: HashSet::new() }
    }

    /// When this gives false, the failure is in the model's context.
    pub async fn pass(&mut self) -> Result<bool> {
        if let Some(run) = self.run_stop_hooks().await? {
            let fault = format!("The Stop hook `{}` still objects", run.command);
            return self.note_failure(fingerprint(&run), &fault, None);
        }
        if let Some(command) = &self.runner.setup.gate {
            let run = self.run_gate(command).await?;
            if !run.passed {
                let first = run.problems.first().map(|problem| format!(", first with {problem}"));
                let fault = format!("The gate `{}` still fails", run.command);
                return self.note_failure(fingerprint(&run), &fault, first);
            }
        }
        let Some(reports) = self.replay_proofs().await? else {
            return Ok(!self.runner.cancel.is_cancelled());
        };
        // A pass that shows no fix may be beyond the model's power, so it is sent back only once.
        let session = &self.runner.session;
        let has_doubt = reports.iter().any(|report| session.conversation().is_new_doubt(report));
        session.record(Event::ProofsFinished { reports: reports.clone() }).await?;
        let Some(report) = reports.iter().find(|report| !report.passed()) else {
            return Ok(!has_doubt && !self.runner.cancel.is_cancelled());
        };
        let verb = match report.ending() {
            Some(ProofEnding::Failed) => "fails",
            _ => "cannot run",
        };
        let fault = format!("The proof {} still {verb}", report.name);
        self.note_failure(report.to_string(), &fault, None)
    }

    fn note_failure(
        &mut self,
        fingerprint: String,
        fault: &str,
        detail: Option<String>,
    ) -> Result<bool> {
        let is_new = self.failures.insert(fingerprint);
        self.without_change = if is_new { 0 } else { self.without_change + 1 };
        self.cycles += 1;
        let may_retry = self.without_change < MAX_CYCLES_WITHOUT_CHANGE && self.cycles < MAX_CYCLES;
        if may_retry || self.runner.cancel.is_cancelled() {
            return Ok(false);
        }
        let message = format!(
            "{fault} after {} tries{}. Fix it yourself, or tell the agent how",
            self.cycles,
            detail.unwrap_or_default()
        );
        Err(Failure::new(ErrorCode::Gate, message))
    }

    /// Gives the run of the first hook that sends the agent back to work.
    async fn run_stop_hooks(&self) -> Result<Option<GateRun>> {
        let ToolRunner { session, setup, .. } = self.runner;
        for hook in setup.command_hooks.of(HookEvent::Stop).filter(|_| setup.parent.is_none()) {
            let command = hook.command.clone();
            session.record(Event::GateStarted { command, is_hook: true }).await?;
            let started = Instant::now();
            let input = serde_json::json!({ "stop_hook_active": self.cycles > 0 });
            let (reply, changes) = Box::pin(self.runner.run_hook(hook, input)).await?;
            let ending = match reply.decision {
                Decision::Block => "it objects",
                Decision::Broken => "which stops nothing",
                Decision::Proceed | Decision::Ask | Decision::EndTurn => "no objection",
            };
            let run = GateRun {
                command: hook.command.clone(),
                is_hook: true,
                passed: !matches!(reply.decision, Decision::Block | Decision::Broken),
                ending: ending.to_owned(),
                duration_ms: u64::try_from(started.elapsed().as_millis()).unwrap_or(u64::MAX),
                problems: Vec::new(),
                output: reply.text,
            };
            session.record(Event::GateFinished { run: Box::new(run.clone()), changes }).await?;
            if reply.decision == Decision::Block {
                return Ok(Some(run));
            }
        }
        Ok(None)
    }

    /// None where the turn has no proof, or is stopped.
    async fn replay_proofs(&self) -> Result<Option<Vec<ProofReport>>> {
        let names = self.runner.session.conversation().proofs.clone();
        let Some(prover) = self.prover.filter(|_| !names.is_empty()) else {
            return Ok(None);
        };
        self.runner.session.record(Event::ProofsStarted { names: names.clone() }).await?;
        let Some(reports) = self.runner.cancel.run_until_cancelled(prover.prove_all(&names)).await
        else {
            return Ok(None);
        };
        let mut reports = reports?;
        if reports.iter().all(ProofReport::passed) {
            for report in reports.iter_mut().filter(|it| it.old_code == Some(OldCodeResult::Due)) {
                self.confirm_fix(prover, report).await;
            }
        }
        Ok(Some(reports))
    }

    /// The report stays as it is where the turn is stopped, or the proof was changed meanwhile.
    async fn confirm_fix(&self, Prover(project): Prover<'_>, report: &mut ProofReport) {
        // The user asked for their own proof's verdict, as they do for a gate's.
        let consent = match report.author {
            ProofAuthor::Person => InstallConsent::Given,
            ProofAuthor::Agent => InstallConsent::ByTheRules,
        };
        let worktrees = &Worktrees { projects: project.projects.clone() };
        let versions = VersionProver { worktrees, project, consent, stop: &self.runner.cancel };
        if let Ok(confirmed) = Box::pin(versions.confirm_fix(&report.name)).await {
            report.old_code = confirmed.old_code;
        }
    }

    /// A gate may change files, as a formatter does, so it is checkpointed like any command.
    async fn run_gate(&self, line: &str) -> Result<GateRun> {
        let ToolRunner { session, setup, cancel, .. } = self.runner;
        let mut command = setup.rules.accepted_command(line, &setup.secret_variables).await?;
        let id = CheckpointId::generate();
        if let Some(limits) = &mut command.limits {
            limits.checkpoint = Some(id);
        }
        let checkpoint =
            setup.workspace.checkpoint(self.runner.project_scope(id, Vec::new())).await;
        let checkpoint = checkpoint.map_err(|error| Failure::new(ErrorCode::Files, error))?;
        session.record(Event::GateStarted { command: line.to_owned(), is_hook: false }).await?;

        let show = |text: &str| session.live(Live::GateOutput { delta: text.to_owned() });
        let run = porthole_workspace::run_gate(setup.workspace.as_ref(), command, cancel, &show);
        let run = run.await.map_err(|error| Failure::new(ErrorCode::Gate, error))?;
        let run = (setup.passwords)().apply_to_all(run);
        let run = run.map_err(|error| Failure::new(ErrorCode::Internal, error))?;
        let changes = self.runner.changes_since(checkpoint).await;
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
