//! What a guest is sent: only what its own session has not seen.

use std::path::Path;

use porthole_protocol::{Content, Event, GuestSession, Message, Record, SessionId};
use porthole_session::{Session, Timeline, abridge};
use porthole_toolserver::picture_of;
use serde_json::{Value, json};

use crate::guest::Guest;

const MAX_HISTORY_BYTES: usize = 60_000;
const NO_IMAGES: &str = "[The user attached an image, which you cannot be sent.]";

/// The guest's session, unless its context is no longer the chat's: after an undo, in a fork or
/// another folder, or when another agent has replied since.
pub(crate) fn session_to_resume(
    records: &[Record],
    guest: &Guest,
    chat: &SessionId,
    folder: &Path,
) -> Option<GuestSession> {
    let (seq, session) = records.iter().rev().find_map(|record| match &record.event {
        Event::GuestPrompted { session } => Some((record.seq, session)),
        _ => None,
    })?;
    let timeline = Timeline::new(records);
    let mut since = timeline.conversation().skip_while(|record| record.seq < seq);
    let stands = since.next().is_some_and(|record| record.seq == seq);
    let is_anothers = |record: &Record| matches!(&record.event, Event::Replied { reply, .. } if !reply.model.is_guest());
    let is_own = session.guest == guest.name && session.chat == *chat && session.folder == folder;
    (stands && is_own && !since.any(is_anothers)).then(|| session.clone())
}

pub(crate) struct Framing<'a> {
    /// What Porthole tells a guest that it has just started.
    pub introduction: Option<&'a str>,
    /// The guest's session is new, so it is told the chat so far.
    pub lacks_history: bool,
    pub takes_images: bool,
}

/// Also gives whether an image had to be left out.
pub(crate) async fn blocks(session: &Session, framing: Framing<'_>) -> (Vec<Value>, bool) {
    let context = session.conversation().context.clone();
    let unanswered = context.unanswered();
    let earlier = &context.messages[..context.messages.len() - unanswered.len()];
    let (mut blocks, mut lacks_images) = (Vec::new(), false);
    for message in unanswered {
        let Message::User(content) = message else { continue };
        for part in content {
            match part {
                Content::Text { text } => blocks.push(text_block(text)),
                Content::Image { image } if framing.takes_images => {
                    let picture = picture_of(session, image).await;
                    blocks.extend(picture.map(|it| {
                        json!({ "type": "image", "data": it.base64, "mimeType": it.media_type })
                    }));
                }
                Content::Image { .. } => {
                    lacks_images = true;
                    blocks.push(text_block(NO_IMAGES));
                }
            }
        }
    }
    if blocks.is_empty() {
        blocks.push(text_block("Go on."));
    }
    let mut frame: Vec<String> = framing.introduction.into_iter().map(str::to_owned).collect();
    if framing.lacks_history && !earlier.is_empty() {
        let history = abridge(earlier, MAX_HISTORY_BYTES);
        frame.push(format!("This chat began before you joined it. So far:\n{history}"));
    }
    // It comes last, since a guest's own slash command has to come first.
    if !frame.is_empty() {
        blocks.push(text_block(&format!("\n\n<porthole>\n{}\n</porthole>", frame.join("\n\n"))));
    }
    (blocks, lacks_images)
}

fn text_block(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}
