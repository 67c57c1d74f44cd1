//! `porthole run`: one turn, without a window.

pub mod asks;
mod progress;

use std::io::{self, IsTerminal, Read};
use std::path::Path;

use futures::StreamExt;
use futures::stream::BoxStream;
use porthole_engine::Engine;
use porthole_protocol::request::{AnswerAsk, GetRecords, OpenProject, SendPrompt, StopTurn};
use porthole_protocol::{
    Event, Live, Outcome, Project, Prompt, Seq, SessionId, Topic, Trust, TurnOptions, Update,
};
use progress::Progress;
use tokio_util::sync::CancellationToken;

use crate::arguments::Run;
use crate::commands::session::newest_session;
use crate::error::{CliError, Result};
use crate::output::note;
use crate::signals;

/// More than the engine takes, so that it is the one to refuse.
const MAX_STDIN_BYTES: u64 = 4_000_000;

pub async fn run(engine: &Engine, arguments: Run) -> Result<()> {
    let text = prompt_text(&arguments.prompt)?;
    let stop = signals::on_stop()?;
    let project = engine.call(OpenProject { path: std::env::current_dir()? }).await?;
    warn_of(&project);

    let session = chosen_session(engine, &arguments, &project.path).await?;
    let before = last_seq(engine, session.as_ref()).await?;
    let sending = engine.call(SendPrompt {
        project: project.path,
        session,
        prompt: Prompt::text(text),
        files: arguments.files,
        choices: TurnOptions {
            agent: arguments.rules.agent,
            mode: arguments.rules.mode,
            r#loop: arguments.r#loop,
            model: arguments.model,
            variant: arguments.variant,
            preset: arguments.rules.approval,
            gate: arguments.gate,
            max_steps: arguments.max_steps,
            max_cost: arguments.max_cost,
        },
    });
    let session = stop.run_until_cancelled(sending).await.ok_or(CliError::Interrupted)??.id;
    follow_turn(engine, session, before, arguments.json, &stop).await
}

/// Shows the turn that starts after the event `before`, and answers its asks, until it ends.
pub async fn follow_turn(
    engine: &Engine,
    session: SessionId,
    before: Seq,
    json: bool,
    stop: &CancellationToken,
) -> Result<()> {
    let updates = engine.subscribe(Topic::Session { id: session.clone() }, before).await?;
    let updates =
        futures::stream::select(updates, engine.subscribe(Topic::Inbox, 0).await?).boxed();
    let stopper = (engine.clone(), stop.clone(), StopTurn { session: session.clone() });
    tokio::spawn(async move {
        let (engine, stop, request) = stopper;
        stop.cancelled().await;
        engine.call(request).await
    });
    let progress = Progress::new(&session, json);
    match follow(engine, &session, updates, progress, stop).await? {
        Outcome::Done => Ok(()),
        Outcome::Stopped | Outcome::Interrupted => Err(CliError::Interrupted),
        Outcome::Failed { failure } => Err(CliError::Failed(failure.message)),
    }
}

async fn follow(
    engine: &Engine,
    session: &SessionId,
    mut updates: BoxStream<'static, Update>,
    mut progress: Progress,
    stop: &CancellationToken,
) -> Result<Outcome> {
    // A turn that a crash left open is closed just before ours starts.
    let mut has_started = false;
    let mut answered = Vec::new();
    while let Some(update) = updates.next().await {
        let records = match update {
            Update::Records { records } => records,
            Update::Live { live: Live::Aborted { failure } } => return Err(failure.into()),
            Update::Live { live } => {
                progress.live(live);
                continue;
            }
            Update::Inbox { mut items, .. } => {
                // The turn's own asks come with its records.
                items.retain(|item| item.session.is_none());
                let answering = asks::answer_inbox(engine, items, &mut answered);
                stop.run_until_cancelled(answering).await.transpose()?;
                continue;
            }
            _ => continue,
        };
        for record in records {
            has_started |= matches!(record.event, Event::TurnStarted { .. });
            if !has_started {
                continue;
            }
            progress.record(&record)?;
            match record.event {
                Event::TurnEnded { outcome } => return Ok(outcome),
                Event::Asked { id, ask, .. } => {
                    let Some(answer) = stop.run_until_cancelled(asks::ask(&ask)).await else {
                        continue;
                    };
                    engine
                        .call(AnswerAsk { session: Some(session.clone()), id, answer: answer? })
                        .await?;
                }
                _ => {}
            }
        }
    }
    Ok(Outcome::Interrupted)
}

fn prompt_text(words: &[String]) -> Result<String> {
    if !words.is_empty() && words != ["-"] {
        return Ok(words.join(" "));
    }
    if io::stdin().is_terminal() {
        note("Type the task, then Ctrl-D on a line of its own.");
    }
    let mut bytes = Vec::new();
    io::stdin().take(MAX_STDIN_BYTES).read_to_end(&mut bytes)?;
    Ok(porthole_text::decode(&bytes).text.into_owned())
}

pub fn warn_of(project: &Project) {
    for warning in &project.warnings {
        note(format!("warning: {warning}"));
    }
    if let Trust::Untrusted { settings, .. } = &project.trust {
        note("warning: these settings of the project wait for `porthole trust`, or for --trust:");
        for setting in settings {
            note(format!("  {setting}"));
        }
    }
}

async fn chosen_session(engine: &Engine, run: &Run, project: &Path) -> Result<Option<SessionId>> {
    if run.resume {
        return Ok(Some(newest_session(engine, project).await?));
    }
    Ok(run.session.clone().map(SessionId::new))
}

async fn last_seq(engine: &Engine, session: Option<&SessionId>) -> Result<Seq> {
    let Some(session) = session.cloned() else {
        return Ok(0);
    };
    let records = engine.call(GetRecords { session }).await?;
    Ok(records.last().map_or(0, |record| record.seq))
}
