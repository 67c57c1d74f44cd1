//! Reads a session aloud: the start of each reply as it streams, and what waits for the user.

use futures::StreamExt;
use futures::stream::BoxStream;
use porthole_protocol::{Ask, Event, Live, Millis, Outcome, SessionId, Update, VoiceUpdate};

use super::speaking::{SpeechQueue, Turn};
use crate::sentences::speakable;

/// About half a minute of speech. The rest of a reply is there to be read.
const MAX_SPOKEN_BYTES: usize = 450;
/// A reply is parsed anew as it grows, so only this much of it is looked at.
const MAX_PARSED_BYTES: usize = 6000;
const MAX_SPOKEN_ASK_BYTES: usize = 160;
const READ_THE_REST: &str = "The rest is on the screen.";

/// The chat that voice mode belongs to.
pub struct Conversation {
    pub session: SessionId,
    pub updates: BoxStream<'static, Update>,
    pub stop_turn: Box<dyn Fn() + Send + Sync>,
}

pub async fn narrate(
    mut chat: Conversation,
    since: Millis,
    speech_queue: SpeechQueue,
    mut voice: BoxStream<'static, VoiceUpdate>,
) {
    let mut narrator = Narrator { speech_queue, since, reply: None };
    loop {
        tokio::select! {
            Some(update) = chat.updates.next() => narrator.follow(update),
            Some(update) = voice.next() => if update == VoiceUpdate::HeardStop {
                narrator.speech_queue.hush();
                (chat.stop_turn)();
            },
            else => return,
        }
    }
}

struct Narrator {
    speech_queue: SpeechQueue,
    /// Events before this time are not read aloud.
    since: Millis,
    reply: Option<Reply>,
}

struct Reply {
    turn: Turn,
    text: String,
    pieces_said: usize,
}

impl Narrator {
    fn follow(&mut self, update: Update) {
        match update {
            Update::Live { live: Live::Text { delta } } => {
                let reply = self.reply();
                if reply.text.len() < MAX_PARSED_BYTES {
                    reply.text += &delta;
                    reply.say_what_is_new(false);
                }
            }
            Update::Live { live: Live::WritingCall { .. } } => self.reply().say_what_is_new(true),
            Update::Live { live: Live::Retrying { .. } } => self.reply = None,
            Update::Records { records } => {
                let since = self.since;
                for record in records.into_iter().filter(|record| record.at >= since) {
                    self.on_event(record.event);
                }
            }
            _ => {}
        }
    }

    fn on_event(&mut self, event: Event) {
        match event {
            Event::Replied { reply: whole, .. } => {
                let reply = self.reply();
                reply.text = whole.text();
                reply.say_what_is_new(true);
                self.reply = None;
            }
            Event::Asked { ask, .. } => self.speech_queue.turn().say(announcement(&ask)),
            Event::Answered { .. } | Event::TurnEnded { outcome: Outcome::Stopped } => {
                self.reply = None;
                self.speech_queue.hush();
            }
            Event::TurnEnded { outcome: Outcome::Failed { .. } } => {
                self.reply = None;
                self.speech_queue
                    .turn()
                    .say(["That failed. The reason is on the screen.".to_owned()]);
            }
            _ => {}
        }
    }

    fn reply(&mut self) -> &mut Reply {
        let begin =
            || Reply { turn: self.speech_queue.turn(), text: String::new(), pieces_said: 0 };
        self.reply.get_or_insert_with(begin)
    }
}

impl Reply {
    fn say_what_is_new(&mut self, is_whole: bool) {
        let pieces = shortened(speakable(&self.text, is_whole), MAX_SPOKEN_BYTES);
        let count = pieces.len();
        self.turn.say(pieces.into_iter().skip(self.pieces_said));
        self.pieces_said = self.pieces_said.max(count);
    }
}

/// A voice is too easily misheard, or someone else's, to approve anything.
fn announcement(ask: &Ask) -> Vec<String> {
    let summary = ask.summary();
    let mut pieces = shortened(
        speakable(summary.lines().next().unwrap_or_default(), true),
        MAX_SPOKEN_ASK_BYTES,
    );
    if matches!(ask, Ask::Approval { .. }) {
        pieces.push("Please answer in the window.".to_owned());
    }
    pieces
}

/// Ends at the first full stop past the limit, or at twice the limit.
fn shortened(pieces: Vec<String>, limit: usize) -> Vec<String> {
    let mut kept: Vec<String> = Vec::new();
    let mut length = 0;
    for piece in pieces {
        let is_mid_sentence = kept.last().is_some_and(|last| last.ends_with([',', ';']));
        if length >= if is_mid_sentence { 2 * limit } else { limit } {
            kept.push(READ_THE_REST.to_owned());
            break;
        }
        length += piece.len();
        kept.push(piece);
    }
    kept
}
