//! `porthole session undo`, `redo` and `restore`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use porthole_engine::Engine;
use porthole_protocol::request::{
    ListDisplaced, ListUncertainChanges, Redo, RestoreDisplaced, UndoChosen,
};
use porthole_protocol::{Changes, FileDiff, SessionId, UndoScope};

use super::session::{chosen, numbered_turn};
use crate::arguments::{Format, Restore, SessionChoice, Undo};
use crate::error::{CliError, Result};
use crate::output::{local_time, note, read_answer, say, say_json};

pub async fn undo(engine: &Engine, arguments: Undo) -> Result<()> {
    let session = chosen(engine, &arguments.session).await?;
    let scope = match (arguments.files, arguments.conversation) {
        (true, _) => UndoScope::Files,
        (_, true) => UndoScope::Conversation,
        _ => UndoScope::Both,
    };
    let turn = numbered_turn(engine, &session, arguments.turn).await?;
    let uncertain =
        engine.call(ListUncertainChanges { session: session.clone(), turn, scope }).await?;
    let is_chosen_by_flags = arguments.all || !arguments.include.is_empty();
    let can_ask = std::io::stdin().is_terminal() && !arguments.session.format.json;
    let chosen = if can_ask && !is_chosen_by_flags && !uncertain.is_empty() {
        ask(&uncertain).await?
    } else {
        choose_by_flags(&uncertain, &arguments)?
    };
    let leaves_some = chosen.len() < uncertain.len();
    let changes = engine.call(UndoChosen { session, turn, scope, chosen }).await?;
    report(&format!("Undone: {}.", scope_name(scope)), &changes, arguments.session.format)?;
    if leaves_some && !can_ask {
        note(
            "To undo files that someone else may have written, run `porthole session redo`, \
             then undo again with --all or --include FILE.",
        );
    }
    Ok(())
}

fn choose_by_flags(uncertain: &[FileDiff], arguments: &Undo) -> Result<Vec<String>> {
    let here = std::env::current_dir()?;
    let is_same = |file: &FileDiff, named: &Path| here.join(&file.path) == here.join(named);
    let is_unlisted = |named: &&PathBuf| !uncertain.iter().any(|file| is_same(file, named));
    if let Some(named) = arguments.include.iter().find(is_unlisted) {
        let paths: Vec<_> = uncertain.iter().map(|file| file.path.as_str()).collect();
        let listed = if paths.is_empty() { "none".to_owned() } else { paths.join(", ") };
        return Err(CliError::Usage(format!(
            "{} is not among the files to choose from, which are: {listed}",
            named.display()
        )));
    }
    let is_chosen = |file: &&FileDiff| {
        arguments.all || arguments.include.iter().any(|named| is_same(file, named))
    };
    Ok(uncertain.iter().filter(is_chosen).map(|file| file.path.clone()).collect())
}

async fn ask(uncertain: &[FileDiff]) -> Result<Vec<String>> {
    note("These files changed while a tool ran. You or another chat may have written them:");
    for (number, file) in (1..).zip(uncertain) {
        note(format!("  {number}. {} (+{} -{})", file.path, file.added, file.removed));
    }
    loop {
        let answer = read_answer("Undo which? Type their numbers, all or none: ").await?;
        if let Some(files) = parse_choice(&answer.ok_or(CliError::Interrupted)?, uncertain) {
            return Ok(files.into_iter().map(|file| file.path.clone()).collect());
        }
    }
}

fn parse_choice<'a, T>(answer: &str, choices: &'a [T]) -> Option<Vec<&'a T>> {
    let numbered = |word: &str| choices.get(word.parse::<usize>().ok()?.checked_sub(1)?);
    match answer.to_lowercase().as_str() {
        "" => None,
        "all" => Some(choices.iter().collect()),
        "none" => Some(Vec::new()),
        numbers => numbers.replace(',', " ").split_whitespace().map(numbered).collect(),
    }
}

pub async fn redo(engine: &Engine, choice: SessionChoice) -> Result<()> {
    let changes = engine.call(Redo { session: chosen(engine, &choice).await? }).await?;
    report("Redone.", &changes, choice.format)
}

pub async fn restore(engine: &Engine, arguments: Restore) -> Result<()> {
    let (session, format) = (chosen(engine, &arguments.session).await?, arguments.session.format);
    let Some(seq) = arguments.from else {
        return list_displaced(engine, session, format).await;
    };
    let changes = engine.call(RestoreDisplaced { session, seq, paths: arguments.file }).await?;
    let heading =
        if changes.is_empty() { "The files hold all of it already." } else { "Restored." };
    report(heading, &changes, format)
}

async fn list_displaced(engine: &Engine, session: SessionId, format: Format) -> Result<()> {
    let all = engine.call(ListDisplaced { session }).await?;
    if format.json {
        return say_json(&all);
    }
    if all.is_empty() {
        note("No undo or revert of this session has displaced a file.");
    }
    for displaced in all {
        say(format!("--from {}  {}", displaced.seq, local_time(displaced.at)))?;
        displaced.paths.iter().try_for_each(|path| say(format!("  {}", short_name(path))))?;
    }
    Ok(())
}

pub fn scope_name(scope: UndoScope) -> &'static str {
    match scope {
        UndoScope::Both => "the files and the conversation",
        UndoScope::Files => "the files",
        UndoScope::Conversation => "the conversation",
    }
}

fn report(heading: &str, changes: &Changes, format: Format) -> Result<()> {
    if format.json {
        return say_json(changes);
    }
    say(heading)?;
    for file in &changes.files {
        let verb = if file.after.is_some() { "restored" } else { "removed" };
        say(format!("  {verb} {}", short_name(&file.path)))?;
    }
    for file in &changes.skipped {
        say(format!("  left {} as it is: {}", short_name(&file.path), file.reason))?;
    }
    Ok(())
}

fn short_name(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).display().to_string()
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_answer_that_is_not_understood_chooses_nothing() {
        let parse = |answer| super::parse_choice(answer, &['a', 'b', 'c']);
        assert_eq!(parse("1, 3"), Some(vec![&'a', &'c']));
        assert_eq!(parse("All").map(|all| all.len()), Some(3));
        assert_eq!(parse("none"), Some(Vec::new()));
        assert_eq!(["", "0", "4", "1 x"].map(parse), [None, None, None, None]);
    }
}
