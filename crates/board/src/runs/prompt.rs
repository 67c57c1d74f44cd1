//! What a card's agent is told.

use porthole_protocol::{Card, CardComment, CommentAuthor, Event, Prompt, Record};

use super::place::Place;

const IN_A_WORKTREE: &str = "You work in a git worktree of your own, beside other agents. Porthole \
    commits and merges your changes, so stay on this branch. Open a server at the URL that Porthole reports.";

/// It holds only what the session has not been told yet.
pub(crate) fn next(
    card: &Card,
    records: &[Record],
    place: &Place,
    conflicts: &[String],
    set_up_advice: Option<&str>,
) -> Prompt {
    let told: Vec<_> = records.iter().filter_map(turn_prompt).collect();
    let last_told = told.last().map(|(record, _)| record.at);
    let feedback = card.run.feedback.clone().unwrap_or_default();
    let mut parts = Vec::new();

    let brief = brief(card);
    if !told.iter().any(|(_, prompt)| prompt.text.contains(&brief)) {
        parts.push(brief);
    }
    let is_news = |comment: &&CardComment| {
        last_told.is_none_or(|told| comment.at > told && comment.author == CommentAuthor::Person)
    };
    let comments: Vec<String> = card.comments.iter().filter(is_news).map(listed).collect();
    if !comments.is_empty() {
        parts.push(format!("Act on these comments:\n{}", comments.join("\n")));
    }
    parts.extend(Some(feedback.text).filter(|text| !text.is_empty()));
    if !conflicts.is_empty() {
        parts.push(resolving(conflicts));
    }
    if parts.is_empty() {
        parts.push("Go on with the card from where you were.".to_owned());
    }
    if told.is_empty() && place.git.is_some() {
        parts.push(IN_A_WORKTREE.to_owned());
        parts.extend(set_up_advice.map(str::to_owned));
    }

    let mut attachments = card.attachments.clone();
    attachments.retain(|it| !told.iter().any(|(_, prompt)| prompt.attachments.contains(it)));
    attachments.extend(feedback.attachments);
    Prompt { text: parts.join("\n\n"), attachments }
}

fn turn_prompt(record: &Record) -> Option<(&Record, &Prompt)> {
    match &record.event {
        Event::TurnStarted { prompt, .. } => Some((record, prompt)),
        _ => None,
    }
}

fn brief(card: &Card) -> String {
    let scope = &card.scope;
    let limits = [
        ("Read these first", &scope.context),
        ("You may edit only", &scope.files),
        ("Never change", &scope.read_only),
    ];
    let limits = limits.into_iter().filter(|(_, paths)| !paths.is_empty());
    let mut parts = vec![card.title.clone(), card.body.trim().to_owned()];
    parts.extend(limits.map(|(lead, paths)| format!("{lead}: {}", paths.join(", "))));
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}

fn listed(comment: &CardComment) -> String {
    let Some(place) = &comment.place else {
        return format!("- {}", comment.text);
    };
    let side = if place.removed { " (a line that you removed)" } else { "" };
    format!("- {}:{}{side}: {}", place.path, place.line, comment.text)
}

fn resolving(files: &[String]) -> String {
    format!(
        "The target branch has moved on, and was merged into your files. These have conflict \
         markers, with your side first: {}. Edit them so that both sides' intent is kept and no \
         marker is left.",
        files.join(", ")
    )
}
