//! Runs a granted plan between two checkpoints.

use std::sync::Arc;
use std::time::Duration;

use porthole_policy::Grant;
use porthole_protocol::{Access, Changes, Event, Failure};
use porthole_tool::{HookOutput, Output, Phase, Plan, PreparedCall, Result, RunContext, ToolError};
use porthole_workspace::{Checkpoint, CheckpointId, Scope};

use super::call::{Call, catch_panic};
use super::hooks::declared_paths;

/// How long a stopped tool has to hand over what it has.
const GRACE: Duration = Duration::from_secs(2);

impl Call {
    /// Gives what the model is told.
    #[tracing::instrument(name = "call", skip_all, fields(tool = self.tool, id = %porthole_text::clip(self.id.as_str(), 16)))]
    pub async fn execute(
        self: Arc<Self>,
        plan: Plan<PreparedCall>,
        grant: Grant,
    ) -> Result<String, Failure> {
        let mut outputs = self.run_hooks(Phase::Started, &plan.accesses, "").await;
        let id = CheckpointId::generate();
        let checkpoint = match self.checkpoint(self.scope_of(&plan, &grant, id)).await {
            Ok(checkpoint) => checkpoint,
            Err(error) => return self.fail(error).await,
        };
        let started = Event::CallStarted {
            call: self.id.clone(),
            tool: self.tool.clone(),
            label: plan.label,
            preview: plan.preview,
        };
        self.runner.session.record(started).await?;
        let mut outcome = self.run_until_stopped(plan.prepared, grant, id).await;
        let changes = match checkpoint {
            Some(checkpoint) => self.runner.changes_since(checkpoint).await,
            None => Changes::default(),
        };
        let (phase, text) = match &outcome {
            Ok(output) if output.failed => (Phase::Failed, output.text.clone()),
            Ok(output) => (Phase::Completed, output.text.clone()),
            Err(error) => (Phase::Failed, error.to_string()),
        };
        if phase == Phase::Completed {
            self.run_post_hooks(&plan.accesses, &text).await;
        }
        outputs.extend(self.hook_notes.lock().drain(..).map(HookOutput::text));
        outputs.extend(self.run_hooks(phase, &plan.accesses, &text).await);
        for mut added in outputs {
            // A hook adds a server's errors to an edit's result, whose own text keeps its passwords.
            added.text = (self.runner.setup.passwords)().apply(&added.text).into_owned();
            append_hook_output(&mut outcome, added);
        }
        self.finish(outcome, changes).await
    }

    async fn run_until_stopped(
        self: &Arc<Self>,
        job: PreparedCall,
        grant: Grant,
        checkpoint: CheckpointId,
    ) -> Result<Output> {
        let cx = RunContext::new(self.prepare_context(), grant, self.ended.clone())
            .with_checkpoint(checkpoint);
        let out_of_time = async {
            self.ended.cancelled().await;
            // An outer call has longer, since it waits for those that it made.
            let is_outer = self.origin.depth == 0 && self.runner.setup.parent.is_none();
            tokio::time::sleep(if is_outer { GRACE * 2 } else { GRACE }).await;
        };
        let speculative_run = self.speculative_run.lock().take();
        let running = async {
            if let Some(speculative_run) = speculative_run
                && let Ok(Some(output)) = speculative_run.await
            {
                return Ok(output);
            }
            job.run(cx).await
        };
        tokio::select! {
            outcome = catch_panic(running) => outcome,
            () = out_of_time => Err(ToolError::Cancelled),
        }
    }

    fn scope_of(
        &self,
        plan: &Plan<PreparedCall>,
        grant: &Grant,
        id: CheckpointId,
    ) -> Option<Scope> {
        let (_, written) = declared_paths(&plan.accesses);
        if plan.is_opaque || plan.accesses.iter().any(|it| matches!(it, Access::Command { .. })) {
            return Some(self.runner.project_scope(id, [written, grant.writable.clone()].concat()));
        }
        (!written.is_empty()).then_some(Scope::Paths(written))
    }

    /// What could not be undone does not run.
    async fn checkpoint(&self, scope: Option<Scope>) -> Result<Option<Checkpoint>> {
        let Some(scope) = scope else {
            return Ok(None);
        };
        let taking = self.runner.setup.workspace.checkpoint(scope);
        let taken = self.ended.run_until_cancelled(taking).await.ok_or(ToolError::Cancelled)?;
        taken.map(Some).map_err(ToolError::failed)
    }
}

fn append_hook_output(outcome: &mut Result<Output>, added: HookOutput) {
    match outcome {
        Ok(output) => {
            output.text += &format!("\n\n{}", added.text);
            output.effects.extend(added.effects);
        }
        Err(ToolError::Refused(_) | ToolError::Cancelled) => {}
        Err(error) => *error = ToolError::invalid(format!("{error}\n\n{}", added.text)),
    }
}
