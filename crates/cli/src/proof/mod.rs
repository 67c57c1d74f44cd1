//! `porthole proof`.

mod causes;
mod junit;

use std::path::PathBuf;

use clap::{Args, Subcommand};
use porthole_engine::Engine;
use porthole_protocol::request::{
    AcceptProof, ExportProof, ExportSignIn, ListProofs, RestoreProof, RunProof,
};
use porthole_protocol::{PROOFS_FOLDER, ProofAuthor, ProofChange, ProofEnding, ProofReport};

use crate::arguments::Format;
use crate::error::{CliError, Result};
use crate::output::{note, say, say_json, say_table};
use crate::signals;

#[derive(Subcommand)]
pub enum Command {
    /// List this folder's proofs, each with its last result
    List(Format),
    /// Replay proofs. It exits with 1 if one fails, or else with 2 if one could not run
    Run(Run),
    /// Find the line, the values and the functions behind what a proof's page shows
    Trace(causes::Trace),
    /// Find the turn or the commit with which a proof began to fail, and the hunk in it
    Bisect(causes::Bisect),
    /// Replay the code on which a proof failed, and the present code, on the same data
    Confirm(causes::Confirm),
    /// Accept what a command made of a proof's file. Until then, the version before it holds
    Accept { name: String },
    /// Write the last accepted version of a proof back to its file
    Restore { name: String },
    /// Print a proof as a Playwright test
    Export { name: String },
    /// Print a sign-in that proofs start from, as the value of PROOF_NAME_SESSION in CI. It is a secret
    SignIn { name: String },
}

#[derive(Args)]
pub struct Run {
    /// Without one, all
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Replay at this origin, in place of the proof's own
    #[arg(long, value_name = "URL")]
    base: Option<String>,
    /// Also write the results to this file, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Take the project's settings as trusted for this run, such as its dev command
    #[arg(long)]
    pub trust: bool,
    #[command(flatten)]
    format: Format,
}

pub async fn run(engine: &Engine, command: Command) -> Result<()> {
    let project = std::env::current_dir()?;
    match command {
        Command::List(format) => list(&engine.call(ListProofs { project }).await?, format),
        Command::Accept { name } => Ok(engine.call(AcceptProof { project, name }).await?),
        Command::Restore { name } => Ok(engine.call(RestoreProof { project, name }).await?),
        Command::Export { name } => {
            say(engine.call(ExportProof { project, name }).await?.trim_end())
        }
        Command::SignIn { name } => say(engine.call(ExportSignIn { project, name }).await?),
        Command::Trace(trace) => causes::trace(engine, project, trace).await,
        Command::Bisect(bisect) => causes::bisect(engine, project, bisect).await,
        Command::Confirm(confirm) => causes::confirm(engine, project, confirm).await,
        Command::Run(run) => {
            let replaying = replay(engine, project, run);
            signals::on_stop()?.run_until_cancelled(replaying).await.ok_or(CliError::Interrupted)?
        }
    }
}

fn list(reports: &[ProofReport], format: Format) -> Result<()> {
    if format.json {
        return say_json(&reports);
    }
    if reports.is_empty() {
        note(format!("There is no proof in {PROOFS_FOLDER}/."));
    }
    let row = |report: &ProofReport| {
        let author =
            if report.author == ProofAuthor::Agent { "by an agent" } else { "by a person" };
        let result = match report.ending() {
            Some(ProofEnding::Passed) if report.before.is_none() => "passed, never seen to fail",
            Some(ProofEnding::Passed) if report.passes_without_fix() => {
                "passed, on the old code too"
            }
            Some(ProofEnding::Passed) => "passed",
            Some(ProofEnding::Failed) => "failed",
            Some(ProofEnding::CouldNotRun) => "could not run",
            None => "not replayed here",
        };
        [report.name.as_str(), author, result].map(str::to_owned)
    };
    say_table(&reports.iter().map(row).collect::<Vec<_>>())?;
    reports.iter().filter_map(describe_change).try_for_each(say)
}

/// What a command made of a proof, and what the user can do about it.
fn describe_change(
    ProofReport { name, steps, change, author, .. }: &ProofReport,
) -> Option<String> {
    let change = change.as_ref()?;
    let mut lines = vec![format!(
        "\nA command {} the proof {name}. The last accepted version holds.",
        change.verb()
    )];
    match change {
        ProofChange::Edited { author: new_author, steps: new } => {
            let gone = steps.iter().filter(|step| !new.contains(step));
            lines.extend(gone.map(|step| format!("  - {step}")));
            let added = new.iter().filter(|step| !steps.contains(step));
            lines.extend(added.map(|step| format!("  + {step}")));
            lines.extend((new_author != author).then(|| "  Its author changed.".to_owned()));
        }
        ProofChange::Broken { message } => lines.push(format!("  {message}")),
        ProofChange::Deleted => {}
    }
    lines.push("Give its name to `porthole proof accept` or `porthole proof restore`.".to_owned());
    Some(lines.join("\n"))
}

async fn replay(engine: &Engine, project: PathBuf, mut run: Run) -> Result<()> {
    if run.names.is_empty() {
        let all = engine.call(ListProofs { project: project.clone() }).await?;
        run.names.extend(all.into_iter().map(|report| report.name));
    }
    if run.names.is_empty() {
        let message =
            format!("There is no proof in {PROOFS_FOLDER}/. Run this in the project's folder");
        return Err(CliError::Usage(message));
    }
    let mut reports = Vec::new();
    for name in run.names {
        let (project, base) = (project.clone(), run.base.clone());
        let report = engine.call(RunProof { project, name, base }).await?;
        if !run.format.json {
            say(&report)?;
            describe_change(&report).into_iter().for_each(note);
        }
        reports.push(report);
    }
    if run.format.json {
        say_json(&reports)?;
    }
    if let Some(file) = run.junit {
        std::fs::write(&file, junit::write(&reports)?).map_err(|error| {
            CliError::Usage(format!("{} cannot be written: {error}", file.display()))
        })?;
    }
    let all = reports.len();
    match (count(&reports, ProofEnding::Failed), count(&reports, ProofEnding::CouldNotRun)) {
        (0, 0) => Ok(()),
        (0, unrun) => Err(CliError::Inconclusive(format!("{unrun} of {all} could not run"))),
        (failed, _) => Err(CliError::Failed(format!("{failed} of {all} failed"))),
    }
}

fn count(reports: &[ProofReport], ending: ProofEnding) -> usize {
    reports.iter().filter(|report| report.ending() == Some(ending)).count()
}
