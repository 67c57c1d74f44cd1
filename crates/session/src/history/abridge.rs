//! Messages as plain text, which any model can summarise with no tools on offer.

use porthole_protocol::{Content, Message, Part};

use super::size::shorten;

const SHORTEST_ITEM: usize = 120;
/// Prompts and the last summary are worth this many outputs.
const USER_WEIGHT: usize = 32;

/// Cuts the longest items until the whole has at most `bytes`.
pub fn abridge(messages: &[Message], bytes: usize) -> String {
    let items: Vec<Item> = messages.iter().flat_map(items_of).collect();
    let size = |each: usize| items.iter().map(|it| it.text.len().min(each * it.weight)).sum();
    let mut each = bytes;
    while each > SHORTEST_ITEM && bytes < size(each) {
        each = each * 3 / 4;
    }
    let shortened = items.iter().map(|item| shorten(&item.text, each * item.weight));
    shorten(&shortened.collect::<Vec<_>>().join("\n"), bytes).into_owned()
}

struct Item {
    text: String,
    weight: usize,
}

fn items_of(message: &Message) -> Vec<Item> {
    let item = |text: String| Item { text, weight: 1 };
    match message {
        Message::User(content) => {
            vec![Item { text: format!("[user] {}", text_of(content)), weight: USER_WEIGHT }]
        }
        Message::Result { content, failed, .. } => {
            let role = if *failed { "error" } else { "result" };
            vec![item(format!("[{role}] {}", text_of(content)))]
        }
        Message::Assistant(reply) => {
            let said = reply.parts.iter().filter_map(|part| match part {
                Part::Text { text, .. } => Some(format!("[agent] {text}")),
                Part::Call { call } => Some(format!("[call] {} {}", call.name, call.arguments)),
                Part::Reasoning { .. } => None,
            });
            said.map(item).collect()
        }
    }
}

pub(super) fn text_of(content: &[Content]) -> String {
    let texts = content.iter().map(|content| match content {
        Content::Text { text } => text.as_str(),
        Content::Image { .. } => "(an image)",
    });
    texts.collect::<Vec<_>>().join("\n")
}
