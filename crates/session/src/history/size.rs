//! Estimates of size. They need no tokenizer, since each reply's usage corrects them.

use std::borrow::Cow;

use porthole_protocol::{Content, Message, Part, ToolOffer};

pub const BYTES_PER_TOKEN: usize = 4;
const IMAGE_TOKENS: usize = 1200;
/// The tokens of the role, the ids and the punctuation around a message or a call.
const FRAME_TOKENS: usize = 16;
const GAP: &str = "\n[… left out; `recall` has the whole …]\n";

pub fn tokens_of<'a>(messages: impl IntoIterator<Item = &'a Message>) -> usize {
    let tokens = |message: &Message| match message {
        Message::User(content) | Message::Result { content, .. } => {
            content.iter().map(content_tokens).sum::<usize>()
        }
        Message::Assistant(reply) => reply.parts.iter().map(part_tokens).sum(),
    };
    messages.into_iter().map(|message| FRAME_TOKENS + tokens(message)).sum()
}

/// What every request holds before its first message.
pub fn preamble_tokens(system: &str, tools: &[ToolOffer]) -> usize {
    let tool_tokens = |tool: &ToolOffer| {
        FRAME_TOKENS + text_tokens(&tool.description) + text_tokens(&tool.parameters.to_string())
    };
    text_tokens(system) + tools.iter().map(tool_tokens).sum::<usize>()
}

/// Keeps the two ends of a text that has more than `bytes`.
pub fn shorten(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        return text.into();
    }
    let each = bytes.saturating_sub(GAP.len()) / 2;
    let head = &text[..text.floor_char_boundary(each)];
    let tail = &text[text.ceil_char_boundary(text.len() - each)..];
    format!("{head}{GAP}{tail}").into()
}

fn content_tokens(content: &Content) -> usize {
    match content {
        Content::Text { text } => text_tokens(text),
        Content::Image { .. } => IMAGE_TOKENS,
    }
}

fn part_tokens(part: &Part) -> usize {
    match part {
        Part::Text { text, .. } | Part::Reasoning { text, .. } => text_tokens(text),
        Part::Call { call } => FRAME_TOKENS + text_tokens(&call.arguments),
    }
}

fn text_tokens(text: &str) -> usize {
    text.len() / BYTES_PER_TOKEN
}
