//! The decisions in one run of a card.

use porthole_protocol::{
    Card, CardComment, CommentAuthor, ErrorCode, Millis, Mode, Outcome, TurnOptions,
};

use crate::lifecycle::RunOutcome;

const UNWRITTEN: &str = "Its log could not be written. Free some disk space, and run it again";

/// `turn` is None where no turn was taken, or its end was not recorded.
pub fn outcome(turn: Option<&Outcome>, is_over_budget: bool) -> RunOutcome {
    match turn {
        Some(Outcome::Done) => RunOutcome::Finished,
        Some(Outcome::Failed { failure }) if failure.code == ErrorCode::Gate => {
            RunOutcome::ChecksFailed(failure.to_string())
        }
        Some(Outcome::Stopped) => RunOutcome::Stopped,
        _ if is_over_budget => RunOutcome::OverBudget,
        Some(Outcome::Failed { failure }) => RunOutcome::Failed(failure.to_string()),
        Some(Outcome::Interrupted) | None => RunOutcome::Failed(UNWRITTEN.to_owned()),
    }
}

/// Whether an edit has changed what the card's agent is to do, or may do.
pub fn is_superseded(at_start: &Card, now: &Card) -> bool {
    at_start.title != now.title
        || at_start.body != now.body
        || at_start.attachments != now.attachments
        || at_start.choices != now.choices
        || at_start.scope != now.scope
}

/// A prompt in the card's chat sets how the agent may act. The gate and the budget stay the card's.
pub fn with_chat_options(card: TurnOptions, chat: Option<&TurnOptions>) -> TurnOptions {
    let Some(chat) = chat else { return card };
    TurnOptions {
        mode: chat.mode.or(card.mode),
        preset: chat.preset.or(card.preset),
        agent: chat.agent.clone().or(card.agent.clone()),
        ..card
    }
}

/// A card that comes back from review gets what has landed on its target since. A question in its
/// chat changes no file, and attempts stay on the commit that they share.
pub fn takes_in_target(card: &Card) -> bool {
    let only_reads = |chat: &TurnOptions| {
        chat.agent.is_some() || chat.mode.is_some_and(|mode| mode != Mode::Edit)
    };
    card.attempt.is_none()
        && card.run.evidence.is_some()
        && !card.run.chat_choices.as_ref().is_some_and(only_reads)
}

/// When the card's session was first and last given a prompt, undone ones included.
#[derive(Clone, Copy, Debug)]
pub struct Prompted {
    pub first: Millis,
    pub last: Millis,
    /// Undo has taken every prompt out of the conversation.
    pub is_all_undone: bool,
}

/// Whether the agent is to be given this comment at its next turn.
pub fn is_comment_due(comment: &CardComment, prompted: Option<Prompted>) -> bool {
    if comment.outdated || comment.author == CommentAuthor::Porthole {
        return false;
    }
    let Some(Prompted { first, last, is_all_undone }) = prompted else { return true };
    let came_with_the_card = is_all_undone && comment.at <= first;
    came_with_the_card || comment.at > last && comment.author == CommentAuthor::Person
}
