//! `porthole proof trace`, `bisect` and `confirm`.

use std::path::PathBuf;

use clap::Args;
use futures::StreamExt;
use porthole_engine::Engine;
use porthole_engine::causes::{describe_bisection, describe_trace, describe_trial};
use porthole_protocol::request::{BisectProof, ConfirmFix, RevertHunks, RunProof, TraceProof};
use porthole_protocol::{OldCodeResult, ProofEnding, RevertOutcome, Topic, Update};

use crate::arguments::Format;
use crate::error::{CliError, Result};
use crate::output::{note, say, say_json};
use crate::signals;

#[derive(Args)]
pub struct Trace {
    name: String,
    /// Also show the variables each time that this line is about to run
    #[arg(long = "log", value_name = "FILE:LINE")]
    logpoints: Vec<String>,
    /// Take the project's settings as trusted for this run, such as its dev command
    #[arg(long)]
    pub trust: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Args)]
pub struct Bisect {
    name: String,
    /// Take the hunks that were found out of your files, if the proof was seen to pass then
    #[arg(long)]
    revert: bool,
    /// Take the project's settings as trusted for this run, such as its dev command
    #[arg(long)]
    pub trust: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Args)]
pub struct Confirm {
    name: String,
    /// Take the project's settings as trusted for this run, such as its dev command
    #[arg(long)]
    pub trust: bool,
}

pub async fn confirm(
    engine: &Engine,
    project: PathBuf,
    Confirm { name, .. }: Confirm,
) -> Result<()> {
    let confirming = async {
        let run = RunProof { project: project.clone(), name: name.clone(), base: None };
        match engine.call(run).await? {
            report if report.passed() => engine.call(ConfirmFix { project, name }).await,
            report => Ok(report),
        }
    };
    let report = signals::on_stop()?.run_until_cancelled(Box::pin(confirming)).await;
    let report = report.ok_or(CliError::Interrupted)??;
    say(&report)?;
    match (report.ending(), report.old_code) {
        (Some(ProofEnding::Passed), Some(OldCodeResult::Fails)) => Ok(()),
        (Some(ProofEnding::Failed), _)
        | (Some(ProofEnding::Passed), Some(OldCodeResult::Passes)) => {
            Err(CliError::Failed("It shows no fix".to_owned()))
        }
        _ => Err(CliError::Inconclusive("The fix could not be confirmed".to_owned())),
    }
}

pub async fn trace(engine: &Engine, project: PathBuf, arguments: Trace) -> Result<()> {
    let Trace { name, logpoints, format, .. } = arguments;
    let tracing = engine.call(TraceProof { project, name, logpoints });
    let trace = signals::on_stop()?.run_until_cancelled(tracing).await;
    let trace = trace.ok_or(CliError::Interrupted)??;
    if format.json { say_json(&trace) } else { say(describe_trace(&trace)) }?;
    if trace.run.ending == ProofEnding::CouldNotRun && trace.functions.is_empty() {
        return Err(CliError::Inconclusive("The proof could not run".to_owned()));
    }
    Ok(())
}

/// After an interrupt, the engine's shutdown waits until the scratch worktree is gone.
pub async fn bisect(engine: &Engine, project: PathBuf, arguments: Bisect) -> Result<()> {
    let Bisect { name, revert, format, .. } = arguments;
    let mut updates = engine.subscribe(Topic::Bisect { project: project.clone() }, 0).await?;
    let searching = engine.call(BisectProof { project: project.clone(), name: name.clone() });
    let (mut searching, stop) = (std::pin::pin!(searching), signals::on_stop()?);
    let mut told = 0;
    let found = loop {
        tokio::select! {
            biased;
            () = stop.cancelled() => return Err(CliError::Interrupted),
            Some(Update::Bisect { trials }) = updates.next() => {
                for trial in trials.iter().skip(told).take_while(|it| it.ending.is_some()) {
                    note(describe_trial(trial));
                    told += 1;
                }
            }
            found = &mut searching => break found?,
        }
    };
    found.trials.iter().skip(told).map(describe_trial).for_each(note);
    let advice = match (found.revert, revert) {
        (RevertOutcome::Passes, true) => {
            engine.call(RevertHunks { project, name }).await?;
            "That revert is now made in your files."
        }
        (RevertOutcome::Passes, false) => "Add --revert to make that revert in your files.",
        (_, true) => "Nothing was reverted.",
        (_, false) => "",
    };
    if format.json { say_json(&found) } else { say(describe_bisection(&found, advice)) }
}
