//! Makes a checkout runnable: installs its packages, and prepares its database.

use std::collections::HashMap;

use porthole_protocol::GateRun;
use porthole_workspace::{Command, run_gate};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::app::StepKind;
use crate::context::ServiceContext;
use crate::packages::{NewWorktree, SharedInstall};
use crate::{App, Permission, Result, ServiceError, Step, logs};

/// How each step that was begun in a workspace went, by its line.
#[derive(Default)]
pub(crate) struct SetupHistory(HashMap<String, Attempt>);

enum Attempt {
    /// The step was cut off, so what it left behind proves nothing.
    Begun,
    Failed(ServiceError, Instant),
    Done,
}

pub(crate) struct SetupRunner<'a> {
    pub context: &'a ServiceContext,
    pub app: &'a App,
    pub stop: &'a CancellationToken,
    pub output: &'a (dyn Fn(&str) + Send + Sync),
}

impl SetupRunner<'_> {
    /// The installs that have not been run here.
    pub async fn missing(&self) -> Vec<&Step> {
        // A setup that is under way was confirmed, and whoever needs it waits for it.
        let Ok(history) = self.context.supervisor.set_up.try_lock() else { return Vec::new() };
        self.missing_after(&history).await
    }

    /// Runs what is missing and confirmed. An attempt that failed after `since` is not made again.
    /// Gives the steps that failed.
    pub async fn run_missing(&self, since: Instant) -> Vec<(Step, ServiceError)> {
        let mut history = self.context.supervisor.set_up.lock().await;
        self.finish(&mut history, since, false).await
    }

    /// `is_fresh` says that packages were installed for the first time just before.
    async fn finish(
        &self,
        history: &mut SetupHistory,
        since: Instant,
        mut is_fresh: bool,
    ) -> Vec<(Step, ServiceError)> {
        let mut failures = Vec::new();
        for step in self.missing_after(history).await {
            let outcome = match history.0.get(&step.line()) {
                Some(Attempt::Failed(error, at)) if *at >= since => Err(error.clone()),
                _ => self.run(step, history).await.and_then(check),
            };
            match outcome {
                Ok(()) => is_fresh |= self.shows_freshness(step),
                Err(ServiceError::Unconfirmed(_)) => {}
                Err(error) => failures.push((step.clone(), error)),
            }
        }
        if is_fresh && failures.is_empty() {
            failures = self.migrate(history).await;
        }
        failures
    }

    /// A step that leaves no trace is also run in a checkout that the user has long used.
    fn shows_freshness(&self, step: &Step) -> bool {
        let leaves_a_trace =
            matches!(&step.kind, StepKind::Install { leaves } if !leaves.is_empty());
        leaves_a_trace || self.context.is_worktree()
    }

    /// Runs every install, whatever it has left before. Gives the migrations that failed.
    pub async fn run_all(
        &self,
        target: NewWorktree<'_>,
        is_agreed: bool,
    ) -> Result<Vec<ServiceError>> {
        let mut history = self.context.supervisor.set_up.lock().await;
        for step in self.app.setup.iter().filter(|step| !step.migrates()) {
            let command = self.command_for(step, is_agreed).await?;
            let workspace = self.context.workspace.as_ref();
            let shared = SharedInstall::of(step, &command, target, workspace, self.stop).await;
            history.0.insert(step.line(), Attempt::Begun);
            if let Some(shared) = &shared
                && shared.copy().await
            {
                history.0.insert(step.line(), Attempt::Done);
            } else {
                check(self.run_command(step, command, &mut history).await?)?;
            }
            if let Some(shared) = shared {
                shared.share().await;
            }
        }
        Ok(self.migrate(&mut history).await.into_iter().map(|(_, error)| error).collect())
    }

    /// Runs one step. If it was missing, the rest of the setup follows, and its failures are
    /// returned.
    pub async fn run_one(&self, step: &Step) -> Result<(GateRun, Vec<ServiceError>)> {
        let mut history = self.context.supervisor.set_up.lock().await;
        let was_missing = self.missing_after(&history).await.contains(&step);
        let run = self.run(step, &mut history).await?;
        if !(was_missing && run.passed) {
            return Ok((run, Vec::new()));
        }
        let failures = self.finish(&mut history, Instant::now(), self.shows_freshness(step)).await;
        Ok((run, failures.into_iter().map(|(_, error)| error).collect()))
    }

    async fn missing_after(&self, history: &SetupHistory) -> Vec<&Step> {
        let workspace = &self.context.workspace;
        let mut missing = Vec::new();
        for step in &self.app.setup {
            let StepKind::Install { leaves } = &step.kind else { continue };
            let mut is_done = false;
            match history.0.get(&step.line()) {
                Some(Attempt::Done) => is_done = true,
                Some(Attempt::Begun | Attempt::Failed(..)) => {}
                None => {
                    for path in leaves {
                        is_done |= matches!(workspace.stat(path).await, Ok(Some(_)));
                    }
                }
            }
            missing.extend((!is_done).then_some(step));
        }
        missing
    }

    async fn migrate(&self, history: &mut SetupHistory) -> Vec<(Step, ServiceError)> {
        let mut failures = Vec::new();
        for step in &self.app.setup {
            let StepKind::Migrate { is_shared } = step.kind else { continue };
            if is_shared && !self.context.has_own_database {
                continue;
            }
            match self.run(step, history).await.and_then(check) {
                Ok(()) | Err(ServiceError::Unconfirmed(_)) => {}
                Err(error) => failures.push((step.clone(), error)),
            }
        }
        failures
    }

    async fn run(&self, step: &Step, history: &mut SetupHistory) -> Result<GateRun> {
        self.run_command(step, self.command_for(step, false).await?, history).await
    }

    async fn command_for(&self, step: &Step, is_agreed: bool) -> Result<Command> {
        let line = step.line();
        let mut command = match self.context.authorizer.permission(&line).await? {
            Permission::Confirmed(command) | Permission::ByRules(command) => command,
            Permission::Missing(command) if is_agreed => command,
            Permission::Missing(_) => return Err(ServiceError::Unconfirmed(line)),
        };
        // An install runs the scripts of strangers' packages.
        self.context.adapt(&mut command, step.migrates());
        Ok(command)
    }

    async fn run_command(
        &self,
        step: &Step,
        command: Command,
        history: &mut SetupHistory,
    ) -> Result<GateRun> {
        let line = step.line();
        history.0.insert(line.clone(), Attempt::Begun);
        let run =
            run_gate(self.context.workspace.as_ref(), command, self.stop, self.output).await?;
        let run = GateRun { command: line.clone(), ..run };
        let attempt = match check(run.clone()) {
            Ok(()) => Attempt::Done,
            Err(error) => Attempt::Failed(error, Instant::now()),
        };
        history.0.insert(line, attempt);
        Ok(run)
    }
}

fn check(run: GateRun) -> Result<()> {
    if run.passed {
        return Ok(());
    }
    let last = logs::quoted(&run.output);
    Err(ServiceError::SetupRunner { command: run.command, ending: run.ending, last })
}
