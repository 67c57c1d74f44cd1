//! `porthole session`.

use std::path::Path;

use porthole_engine::Engine;
use porthole_protocol::request::{DeleteSession, GetRecords, ListSessions};
use porthole_protocol::{
    Event, ExportFormat, ExportSession, ForkSession, Outcome, Record, SearchSessions, Seq,
    SessionId, SessionSummary,
};

use super::undo::{redo, restore, scope_name, undo};
use crate::arguments::{Format, Session, SessionChoice};
use crate::error::{CliError, Result};
use crate::output::{describe_call, local_time, note, say, say_json, say_table};

pub async fn run(engine: &Engine, command: Session) -> Result<()> {
    match command {
        Session::List(format) => list(engine, format).await,
        Session::Show(choice) => {
            let session = chosen(engine, &choice).await?;
            let records = engine.call(GetRecords { session }).await?;
            if choice.format.json { say_json(&records) } else { show(&records) }
        }
        Session::Search { words, format } => search(engine, words.join(" "), format).await,
        Session::Export(choice) => {
            let format =
                if choice.format.json { ExportFormat::Json } else { ExportFormat::Markdown };
            let session = chosen(engine, &choice).await?;
            say(engine.call(ExportSession { session, format }).await?.trim_end())
        }
        Session::Fork { session: choice, before } => {
            let session = chosen(engine, &choice).await?;
            let before = numbered_turn(engine, &session, before).await?;
            let fork = engine.call(ForkSession { session, before }).await?;
            if choice.format.json { say_json(&fork) } else { say(fork.id) }
        }
        Session::Delete(choice) => {
            let session = chosen(engine, &choice).await?;
            engine.call(DeleteSession { session: session.clone() }).await?;
            if choice.format.json { say_json(&session) } else { say(format!("Deleted {session}.")) }
        }
        Session::Undo(arguments) => undo(engine, arguments).await,
        Session::Redo(choice) => redo(engine, choice).await,
        Session::Restore(arguments) => restore(engine, arguments).await,
    }
}

pub async fn newest_session(engine: &Engine, project: &Path) -> Result<SessionId> {
    let sessions = engine.call(ListSessions { project: project.to_owned() }).await?;
    let none =
        || CliError::Usage("This folder has no session. Start one with `porthole run`".into());
    sessions.into_iter().next().map(|session| session.id).ok_or_else(none)
}

pub(super) async fn chosen(engine: &Engine, choice: &SessionChoice) -> Result<SessionId> {
    match &choice.id {
        Some(id) => Ok(SessionId::new(id)),
        None => newest_session(engine, &std::env::current_dir()?).await,
    }
}

async fn list(engine: &Engine, format: Format) -> Result<()> {
    let sessions = engine.call(ListSessions { project: std::env::current_dir()? }).await?;
    if format.json {
        return say_json(&sessions);
    }
    if sessions.is_empty() {
        note("This folder has no session yet.");
    }
    say_table(&sessions.iter().map(session_row).collect::<Vec<_>>())
}

async fn search(engine: &Engine, query: String, format: Format) -> Result<()> {
    let matches = engine.call(SearchSessions { project: std::env::current_dir()?, query }).await?;
    if format.json {
        return say_json(&matches);
    }
    if matches.is_empty() {
        note("No session of this folder has all of those words.");
    }
    for found in matches {
        say(format!("{}\n  {}", session_row(&found.session).join("  "), found.excerpt))?;
    }
    Ok(())
}

fn session_row(session: &SessionSummary) -> [String; 3] {
    [session.id.to_string(), local_time(session.updated), session.title.clone()]
}

fn show(records: &[Record]) -> Result<()> {
    let turns = turns_of(records);
    let number = |turn: &Seq| turns.partition_point(|start| start <= turn);
    for Record { seq, event, .. } in records {
        match event {
            Event::TurnStarted { prompt, model, .. } => {
                say(format!("Turn {} ({model})\n> {}", number(seq), prompt.text))?;
            }
            Event::PromptQueued { prompt, .. } => say(format!("> {}", prompt.text))?,
            Event::PromptWithdrawn { .. } => say("[Withdrew a queued message]")?,
            Event::Replied { reply, .. } if !reply.text().is_empty() => say(reply.text().trim())?,
            Event::CallFinished { result, .. } => say(describe_call(result))?,
            Event::GateFinished { run, .. } => say(run)?,
            Event::ProofsFinished { reports } => reports.iter().try_for_each(say)?,
            Event::SideEffectsChecked { found, .. } => found.iter().try_for_each(say)?,
            Event::TurnEnded { outcome } => say(describe_ending(outcome))?,
            Event::Undone { turn, scope, .. } => {
                say(format!("[Undone from turn {} on: {}]\n", number(turn), scope_name(*scope)))?;
            }
            Event::Redone { .. } => say("[Redone]\n")?,
            Event::FileReverted { path, .. } => say(format!("[Reverted {}]\n", path.display()))?,
            Event::FilesRestored { .. } => say("[Restored files]\n")?,
            _ => {}
        }
    }
    Ok(())
}

fn describe_ending(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Done => String::new(),
        Outcome::Stopped => "[Stopped]\n".to_owned(),
        Outcome::Interrupted => "[Porthole ended while this turn ran]\n".to_owned(),
        Outcome::Failed { failure } => format!("[Failed: {failure}]\n"),
    }
}

pub(super) async fn numbered_turn(
    engine: &Engine,
    session: &SessionId,
    number: Option<u32>,
) -> Result<Option<Seq>> {
    let Some(number) = number else {
        return Ok(None);
    };
    let turns = turns_of(&engine.call(GetRecords { session: session.clone() }).await?);
    turns.get(number as usize - 1).copied().map(Some).ok_or_else(|| {
        CliError::Usage(format!("There is no turn {number}: the last is {}", turns.len()))
    })
}

fn turns_of(records: &[Record]) -> Vec<Seq> {
    let starts = records.iter().filter(|record| matches!(record.event, Event::TurnStarted { .. }));
    starts.map(|record| record.seq).collect()
}
