//! The bytes of the images that a request shows.

use std::collections::HashMap;
use std::sync::Arc;

use porthole_llm::ImageLimit;
use porthole_protocol::{BlobId, Content, Message};

use crate::agent_loop::Turn;

#[derive(Default)]
pub(crate) struct Images(HashMap<BlobId, Arc<[u8]>>);

impl Images {
    /// Loads the context's images. Where they are over the limit, gives how many of the newest
    /// should stay: half of what fits, since each pruning costs the provider's cache.
    pub async fn load(&mut self, turn: &Turn, limit: ImageLimit) -> Option<u32> {
        if !turn.runner.turn_context().vision {
            return None;
        }
        let messages = Arc::clone(&turn.session.conversation().context.messages);
        let wanted: Vec<&BlobId> = messages.iter().flat_map(images_in).collect();
        self.0.retain(|id, _| wanted.contains(&id));
        let mut bytes = 0;
        for (fitting, id) in wanted.into_iter().rev().enumerate() {
            if !self.0.contains_key(id)
                && let Ok(image) = turn.session.store().blob(id).await
            {
                self.0.insert(id.clone(), image.into());
            }
            bytes += self.0.get(id).map_or(0, |image| image.len());
            if fitting == limit.count || bytes > limit.bytes {
                let unseen = after_last_reply(&messages).flat_map(images_in).count().min(fitting);
                return u32::try_from(fitting.div_ceil(2).max(unseen)).ok();
            }
        }
        None
    }

    /// An image that is not here reaches the model as a note.
    pub fn loaded(&self) -> &HashMap<BlobId, Arc<[u8]>> {
        &self.0
    }
}

/// Whether the user has sent an image since the model last replied.
pub(crate) fn has_new_user_image(messages: &[Message]) -> bool {
    let mut prompts = after_last_reply(messages).filter(|it| matches!(it, Message::User(_)));
    prompts.any(|prompt| images_in(prompt).next().is_some())
}

fn after_last_reply(messages: &[Message]) -> impl Iterator<Item = &Message> {
    messages.iter().rev().take_while(|it| !porthole_session::is_reply(it))
}

fn images_in(message: &Message) -> impl Iterator<Item = &BlobId> {
    let content = match message {
        Message::User(content) | Message::Result { content, .. } => content.as_slice(),
        Message::Assistant(_) => &[],
    };
    content.iter().filter_map(|content| match content {
        Content::Image { image } => Some(&image.blob),
        Content::Text { .. } => None,
    })
}
