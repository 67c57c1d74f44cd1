//! What a card's agent is told.

use porthole_card::run::{Prompted, is_comment_due};
use porthole_protocol::{Card, CardComment, ColumnRole, Event, Prompt, Record};
use porthole_session::Timeline;

use super::CardRuns;
use crate::{Result, describe_diff};

const MAX_DIFF_BYTES: usize = 20_000;

const MERGED_TARGET: &str = "The target branch has moved on, and was merged into your files.";
const IN_A_WORKTREE: &str = "You work in a git worktree of your own, beside other agents. Porthole \
    commits and merges your changes, so stay on this branch. Open a server at the URL that Porthole reports.";

/// What the agent has to know of the steps before its turn.
#[derive(Default)]
pub(crate) struct Preparation {
    pub has_worktree: bool,
    pub has_merged_target: bool,
    pub conflicts: Vec<String>,
    pub set_up_advice: Option<String>,
    /// A paragraph on each card that this one clashed with.
    pub clashing_work: Vec<String>,
}

impl CardRuns {
    /// Work that is not merged is only quoted, since it would otherwise land with this card.
    pub(crate) async fn clashing_work(&self, card: &Card) -> Result<Vec<String>> {
        let mut paragraphs = Vec::new();
        if card.run.clashes.is_empty() {
            return Ok(paragraphs);
        }
        for other in self.store.cards(&card.project).await? {
            let clashed = card.run.clashes.iter().any(|clash| clash.cards.contains(&other.number));
            if !clashed || other.id == card.id {
                continue;
            }
            let state = match other.role {
                ColumnRole::Done => "is merged",
                _ => "is not merged. Make your work fit it, and do not copy it",
            };
            let diff = self.diff(&other.id).await;
            let diff = diff.map_or_else(|failure| failure.message, |files| describe_diff(&files));
            let diff = porthole_text::clip(&diff, MAX_DIFF_BYTES);
            paragraphs
                .push(format!("#{} {:?} {state}. Its changes:\n{diff}", other.number, other.title));
        }
        Ok(paragraphs)
    }
}

/// The next prompt holds only what the conversation lacks. What was undone is not in it.
pub(crate) fn next(card: &Card, records: &[Record], preparation: Preparation) -> Prompt {
    let timeline = Timeline::new(records);
    let told: Vec<&Prompt> = timeline.conversation().filter_map(turn_prompt).collect();
    let feedback = card.run.feedback.clone().unwrap_or_default();

    let mut parts = Vec::from_iter(untold_brief(card, &told));
    parts.extend(due_comments(card, records, told.is_empty()));
    parts.extend(Some(feedback.text).filter(|text| !text.is_empty()));
    parts.extend(card.run.clashes.iter().map(|clash| format!("In a rehearsal, {clash}")));
    parts.extend(preparation.clashing_work);
    parts.extend(card.run.merge_failure.iter().map(|why| format!("The merge was refused. {why}")));
    if !preparation.conflicts.is_empty() {
        parts.push(resolving(&preparation.conflicts));
    } else if preparation.has_merged_target {
        parts.push(MERGED_TARGET.to_owned());
    }
    if parts.is_empty() {
        parts.push("Go on with the card from where you were.".to_owned());
    }
    if told.is_empty() && preparation.has_worktree {
        parts.push(IN_A_WORKTREE.to_owned());
    }
    if told.is_empty() || preparation.has_merged_target {
        parts.extend(preparation.set_up_advice);
    }

    let mut attachments = card.attachments.clone();
    attachments.retain(|it| !told.iter().any(|prompt| prompt.attachments.contains(it)));
    attachments.extend(feedback.attachments);
    Prompt { text: parts.join("\n\n"), attachments }
}

pub(crate) fn brief_hash(card: &Card) -> String {
    porthole_text::content_hash(brief(card).as_bytes())
}

fn untold_brief(card: &Card, told: &[&Prompt]) -> Option<String> {
    let brief = brief(card);
    if told.is_empty() {
        return Some(brief);
    }
    // An earlier prompt also holds a brief that was only shortened since.
    let is_unchanged = card.run.brief_hash.as_ref().is_none_or(|hash| *hash == brief_hash(card));
    let was_told = is_unchanged && told.iter().any(|prompt| prompt.text.contains(&brief));
    (!was_told).then(|| format!("The card was edited. It now says:\n\n{brief}"))
}

fn due_comments(card: &Card, records: &[Record], is_all_undone: bool) -> Option<String> {
    let times = records.iter().filter(|it| turn_prompt(it).is_some()).map(|record| record.at);
    let prompted = times.clone().min().zip(times.max());
    let prompted = prompted.map(|(first, last)| Prompted { first, last, is_all_undone });
    let due = card.comments.iter().filter(|comment| is_comment_due(comment, prompted));
    let lines: Vec<String> = due.map(listed).collect();
    (!lines.is_empty()).then(|| format!("Act on these comments:\n{}", lines.join("\n")))
}

fn turn_prompt(record: &Record) -> Option<&Prompt> {
    match &record.event {
        Event::TurnStarted { prompt, .. } => Some(prompt),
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
        "{MERGED_TARGET} These have conflict markers, with your side first: {}. Edit them so that \
         both sides' intent is kept and no marker is left. A file without markers is binary, or \
         was deleted on one side.",
        files.join(", ")
    )
}
