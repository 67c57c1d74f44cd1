//! The bytes of the images that a request shows.

use std::collections::HashMap;
use std::sync::Arc;

use porthole_protocol::{BlobId, Content, Message};

use crate::agent_loop::Turn;

/// Images add up to the providers' limits on a request's size. Old ones are left out this many
/// at a time, since each such change costs the cached prefix.
const BATCH: usize = 6;

#[derive(Default)]
pub(crate) struct Images(HashMap<BlobId, Arc<[u8]>>);

impl Images {
    /// An image that is not loaded reaches the model as a note that it was left out.
    pub async fn load(&mut self, turn: &Turn, messages: &[Message]) -> &HashMap<BlobId, Arc<[u8]>> {
        if !turn.runner.turn_context().vision {
            return &self.0;
        }
        let all: Vec<&BlobId> = messages.iter().flat_map(images_in).collect();
        let left_out = all.len().saturating_sub(BATCH) / BATCH * BATCH;
        let wanted = &all[left_out..];
        self.0.retain(|id, _| wanted.contains(&id));
        for id in wanted {
            if !self.0.contains_key(*id)
                && let Ok(bytes) = turn.session.store().blob(id).await
            {
                self.0.insert((*id).clone(), bytes.into());
            }
        }
        &self.0
    }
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
