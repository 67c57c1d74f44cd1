//! The messages that the model is sent, and the two ways in which they shrink.

use std::sync::Arc;

use porthole_protocol::{Content, Message, Reply, Todo};

use super::pinned;
use super::pinned::PinnedMessage;
use super::size::{shorten, tokens_of};

const PRUNED_OUTPUT: &str = "[This output was removed to save room. `recall` searches it.]";
const PRUNED_IMAGE: &str = "[An image was removed to save room.]";
/// A shorter output costs little, and often says how its call went.
const SMALL_OUTPUT_TOKENS: usize = 80;
const REFUSED_PROMPT_BYTES: usize = 8000;

#[derive(Clone, Default)]
pub struct Context {
    /// Shared with the request that is under way, so that a step copies nothing.
    pub messages: Arc<Vec<Message>>,
    /// One entry for each message.
    pins: Vec<Option<PinnedMessage>>,
    pub last_count: Option<Count>,
}

/// How a provider counted a request.
#[derive(Clone, Copy)]
pub struct Count {
    /// The system prompt and the tools included.
    pub counted: u32,
    /// Our own estimate of its messages alone.
    pub estimated: usize,
}

impl Context {
    pub fn push(&mut self, message: Message, pin: Option<PinnedMessage>) {
        Arc::make_mut(&mut self.messages).push(message);
        self.pins.push(pin);
    }

    /// Something that Porthole tells the model.
    pub fn push_note(&mut self, text: impl Into<String>) {
        self.push(Message::User(vec![Content::text(text)]), None);
    }

    pub fn push_reply(&mut self, reply: &Reply) {
        let usage = reply.usage;
        let counted =
            usage.input.saturating_add(usage.cache_read).saturating_add(usage.cache_write);
        if counted > 0 {
            self.last_count = Some(Count { counted, estimated: self.tokens() });
        }
        self.push(Message::Assistant(reply.clone()), None);
    }

    /// Adds its parts to the newest reply.
    pub fn extend_reply(&mut self, more: &Reply) {
        match Arc::make_mut(&mut self.messages).last_mut() {
            Some(Message::Assistant(reply)) => reply.parts.extend_from_slice(&more.parts),
            _ => self.push_reply(more),
        }
    }

    pub fn tokens(&self) -> usize {
        tokens_of(self.messages.iter())
    }

    /// All that came before the newest `kept` replies.
    pub fn older_than(&self, kept: u32) -> &[Message] {
        &self.messages[..self.start_of_newest(kept)]
    }

    /// What was said to the model since its last reply and that reply's results.
    pub fn unanswered(&self) -> &[Message] {
        &self.messages[self.start_of_newest(0)..]
    }

    /// How many of the newest replies fit, with all that followed them.
    pub fn replies_within(&self, tokens: usize) -> u32 {
        let (mut taken, mut replies) = (0, 0);
        for message in self.messages.iter().rev() {
            taken += tokens_of([message]);
            if taken > tokens {
                break;
            }
            replies += u32::from(is_reply(message));
        }
        replies
    }

    /// Removes the outputs and images from before the newest `kept` replies.
    pub fn prune(&mut self, kept: u32) {
        let end = self.start_of_newest(kept);
        let messages = Arc::make_mut(&mut self.messages);
        for (message, pin) in messages[..end].iter_mut().zip(&self.pins) {
            let is_dispensable = pin.is_none() && tokens_of([&*message]) > SMALL_OUTPUT_TOKENS;
            match message {
                Message::Result { content, .. } if is_dispensable => {
                    *content = vec![Content::text(PRUNED_OUTPUT)];
                }
                Message::Result { content, .. } | Message::User(content) => remove_images(content),
                Message::Assistant(_) => {}
            }
        }
    }

    /// Removes all images but the newest `kept`.
    pub fn prune_images(&mut self, kept: u32) {
        let contents = Arc::make_mut(&mut self.messages).iter_mut().flat_map(|it| match it {
            Message::Result { content, .. } | Message::User(content) => content.as_mut_slice(),
            Message::Assistant(_) => &mut [],
        });
        let images = contents.filter(|content| matches!(content, Content::Image { .. }));
        for image in images.rev().skip(kept as usize) {
            *image = Content::text(PRUNED_IMAGE);
        }
    }

    /// Puts the pins and a summary in the place of all before the newest `kept` replies.
    pub fn compact(&mut self, kept: u32, pinned_bytes: u32, summary: &str, todos: &[Todo]) {
        let end = self.start_of_newest(kept);
        let old = std::mem::replace(self, Self { last_count: self.last_count, ..Self::default() });
        let older: Vec<&PinnedMessage> = old.pins[..end].iter().flatten().collect();
        for pin in pinned::choose(&older, pinned_bytes as usize) {
            self.push(Message::User(vec![Content::text(&pin.text)]), Some(pin));
        }
        self.push_note(summary_note(summary, todos));
        for (message, pin) in old.messages.iter().zip(old.pins).skip(end) {
            self.push(message.clone(), pin);
        }
    }

    /// A prompt that no window could hold must not fail every later turn too.
    pub fn shorten_unanswered(&mut self) {
        let start = self.start_of_newest(0);
        let messages = Arc::make_mut(&mut self.messages).iter_mut();
        for (message, pin) in messages.zip(&mut self.pins).skip(start) {
            let Message::User(content) = message else { continue };
            remove_images(content);
            let texts = content.iter_mut().filter_map(|content| match content {
                Content::Text { text } => Some(text),
                Content::Image { .. } => None,
            });
            for text in texts.chain(pin.as_mut().map(|pin| &mut pin.text)) {
                *text = shorten(text, REFUSED_PROMPT_BYTES).into_owned();
            }
        }
    }

    fn start_of_newest(&self, replies: u32) -> usize {
        let newest_first = self.messages.iter().enumerate().rev();
        match replies.checked_sub(1) {
            Some(later) => {
                let mut replies = newest_first.filter(|(_, message)| is_reply(message));
                replies.nth(later as usize).map_or(0, |(place, _)| place)
            }
            None => {
                let mut answered = newest_first.filter(|(_, it)| !matches!(it, Message::User(_)));
                answered.next().map_or(0, |(place, _)| place + 1)
            }
        }
    }
}

pub fn is_reply(message: &Message) -> bool {
    matches!(message, Message::Assistant(_))
}

fn remove_images(content: &mut [Content]) {
    for image in content.iter_mut().filter(|content| matches!(content, Content::Image { .. })) {
        *image = Content::text(PRUNED_IMAGE);
    }
}

fn summary_note(summary: &str, todos: &[Todo]) -> String {
    let mut text = format!(
        "[The conversation outgrew the context window. Above is what the user said and the \
         instructions that were loaded, which still hold. The rest is summarised here, and \
         `recall` searches all of it. Go on from where it ends.]\n<summary>\n{summary}\n</summary>"
    );
    if !todos.is_empty() {
        text += &format!("\nThe todo list is: {}", serde_json::json!(todos));
    }
    text
}
