//! Making a new worktree runnable.

use std::path::Path;

use porthole_protocol::{ErrorCode, Failure, GateRun};
use porthole_workspace::{Command, Worktree, run_gate};
use tokio_util::sync::CancellationToken;

use crate::{Automation, Result, Site};

const SHOWN_LINES: usize = 12;
const SHOWN_BYTES: usize = 1500;

/// Whether an install command that Porthole found by itself may run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Consent {
    /// The person asked for something that needs the packages: a preview, or a gate's verdict.
    Given,
    ByTheRules,
}

impl Automation {
    /// Gives the install command that it had no consent to run, for an agent to ask about.
    pub(crate) async fn set_up(
        &self,
        project: &Path,
        worktree: &dyn Worktree,
        site: &dyn Site,
        consent: Consent,
        stop: &CancellationToken,
    ) -> Result<Option<String>> {
        if worktree.is_set_up().await? {
            return Ok(None);
        }
        let configured = self.host.terms(project).await?.setup;
        let command = match (configured, site.workspace().survey().await.install) {
            (Some(line), _) if line.trim().is_empty() => return Ok(None),
            (Some(line), _) => site.accepted(&line).await?,
            (None, Some(line)) if consent == Consent::Given => site.accepted(&line).await?,
            (None, Some(line)) => match site.allowed(&line).await {
                Some(command) => command,
                None => return Ok(Some(line)),
            },
            (None, None) => return Ok(None),
        };
        let start = worktree.begin_set_up().await?;
        let outcome = run(site, command, stop).await.and_then(|run| check(&run));
        worktree.end_set_up(start, outcome.is_ok()).await?;
        outcome.map(|()| None)
    }
}

pub(crate) async fn run(
    site: &dyn Site,
    command: Command,
    stop: &CancellationToken,
) -> Result<GateRun> {
    let run = run_gate(site.workspace().as_ref(), command, stop, &|_| {}).await;
    run.map_err(|error| Failure::new(ErrorCode::Files, error))
}

fn check(run: &GateRun) -> Result<()> {
    if run.passed {
        return Ok(());
    }
    let message = format!(
        "The set-up command `{}` failed ({}). Mend it, or set \"kanban.setup\" in the config, and \
         try again.\n{}",
        run.command,
        run.ending,
        last_words(&run.output)
    );
    Err(Failure::new(ErrorCode::Files, message.trim_end()))
}

pub(crate) fn last_words(output: &str) -> String {
    let lines: Vec<&str> = output.trim().lines().collect();
    let last = lines[lines.len().saturating_sub(SHOWN_LINES)..].join("\n");
    porthole_text::clip(&last, SHOWN_BYTES).into_owned()
}
