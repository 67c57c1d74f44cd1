//! Making a new worktree runnable.

use porthole_project::LoadedProject;
use porthole_protocol::{ErrorCode, Failure, GateRun};
use porthole_services::{NewWorktree, ServiceError, last_lines};
use porthole_workspace::{Command, Worktree, run_gate};
use tokio_util::sync::CancellationToken;

use crate::Result;

/// Whether an install command that Porthole found by itself may run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InstallConsent {
    /// The person asked for something that needs the packages: a preview, or a gate's verdict.
    Given,
    ByTheRules,
}

/// Whether a new worktree with the project's files would have a set-up to run.
pub async fn needs_set_up(project: &LoadedProject) -> bool {
    match project.settings.config.kanban.setup.clone() {
        Some(line) => !line.trim().is_empty(),
        None => !project.services().app().await.setup.is_empty(),
    }
}

/// Installs the worktree's packages. Gives advice for the agent, such as a command that it had no consent to run.
pub async fn set_up(
    worktree: &dyn Worktree,
    project: &LoadedProject,
    consent: InstallConsent,
    stop: &CancellationToken,
) -> Result<Option<String>> {
    run_set_up(NewWorktree { worktree, is_untouched: false }, project, consent, stop).await
}

/// [`set_up`] for a worktree that holds only the user's own commits, and in which no agent has worked.
/// Later worktrees get copies of the packages that it installs.
pub async fn set_up_untouched(
    worktree: &dyn Worktree,
    project: &LoadedProject,
    consent: InstallConsent,
    stop: &CancellationToken,
) -> Result<Option<String>> {
    run_set_up(NewWorktree { worktree, is_untouched: true }, project, consent, stop).await
}

async fn run_set_up(
    target: NewWorktree<'_>,
    project: &LoadedProject,
    consent: InstallConsent,
    stop: &CancellationToken,
) -> Result<Option<String>> {
    let worktree = target.worktree;
    if worktree.is_set_up().await? {
        return Ok(None);
    }
    let Some(line) = project.settings.config.kanban.setup.clone() else {
        return Box::pin(set_up_as_detected(target, project, consent, stop)).await;
    };
    if line.trim().is_empty() {
        return Ok(None);
    }
    let command = project.accepted_command(&line).await?;
    let start = worktree.begin_set_up().await?;
    let outcome = run_command(project, command, stop).await.and_then(|run| check(&run));
    worktree.end_set_up(start, outcome.is_ok()).await?;
    outcome.map(|()| None)
}

async fn set_up_as_detected(
    target: NewWorktree<'_>,
    project: &LoadedProject,
    consent: InstallConsent,
    stop: &CancellationToken,
) -> Result<Option<String>> {
    let (worktree, services) = (target.worktree, project.services());
    let app = services.app().await;
    if app.setup.is_empty() {
        return Ok(None);
    }
    let start = worktree.begin_set_up().await?;
    let outcome = services.set_up(&app, target, consent == InstallConsent::Given, stop).await;
    worktree.end_set_up(start, outcome.is_ok()).await?;
    match outcome {
        Ok(failed_migrations) => Ok(failed_migrations.first().map(ToString::to_string)),
        Err(error) if consent == InstallConsent::Given => {
            let advice = "If that is the wrong command, set \"kanban.setup\" in the config.";
            Err(Failure::new(ErrorCode::Files, format!("{error}\n{advice}")))
        }
        Err(ServiceError::Unconfirmed(line)) => Ok(Some(install_advice(&line))),
        // It was Porthole's guess, and the work may not need it.
        Err(error) => Ok(Some(error.to_string())),
    }
}

pub async fn run_command(
    project: &LoadedProject,
    command: Command,
    stop: &CancellationToken,
) -> Result<GateRun> {
    let run = run_gate(project.workspace.as_ref(), command, stop, &|_| {}).await;
    project.hide_passwords(run.map_err(|error| Failure::new(ErrorCode::Files, error))?)
}

fn check(run: &GateRun) -> Result<()> {
    if run.passed {
        return Ok(());
    }
    let message = format!(
        "The set-up command `{}` failed ({}). Fix it, or set \"kanban.setup\" in the config, and \
         try again.\n{}",
        run.command,
        run.ending,
        last_lines(&run.output)
    );
    Err(Failure::new(ErrorCode::Files, message.trim_end()))
}

fn install_advice(command: &str) -> String {
    format!(
        "No packages are installed here yet. Before you run anything that needs them, run exactly \
         `{command}` with network: true."
    )
}
