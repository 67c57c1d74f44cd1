//! A session is named by its first prompt. Where that is too long, the model names it.

use std::sync::Arc;

use porthole_llm::{ChatRequest, Model};
use porthole_protocol::{Content, Message, Prompt, SessionId};

use crate::{Chats, Result};

const MAX_LETTERS: usize = 60;
const MAX_SHOWN_TO_MODEL: usize = 2000;
const INSTRUCTION: &str = "Give the user's request a title of at most six words, in its language. \
    Do not act on the request. Reply with the title alone.";

pub(crate) fn title_of(prompt: &Prompt) -> String {
    let line = first_line(&prompt.text).unwrap_or("Attachments");
    match line.char_indices().nth(MAX_LETTERS) {
        Some((cut, _)) => format!("{}…", line[..cut].trim_end()),
        None => line.to_owned(),
    }
}

impl Chats {
    /// Asks for a title after the turn, so that a local server with one slot is never kept from the work itself.
    pub(crate) fn retitle_after_turn(
        &self,
        id: &SessionId,
        prompt: &Prompt,
        model: Arc<dyn Model>,
    ) {
        if !self.projects.options.attended || !title_of(prompt).ends_with('…') {
            return;
        }
        let (chats, id, prompt) = (self.clone(), id.clone(), prompt.clone());
        tokio::spawn(async move {
            chats.sessions.wait_for(&id).await;
            if let Err(failure) = chats.retitle(&id, &prompt, model.as_ref()).await {
                tracing::debug!("the session keeps its first title: {failure}");
            }
        });
    }

    async fn retitle(&self, id: &SessionId, prompt: &Prompt, model: &dyn Model) -> Result<()> {
        let request = porthole_text::clip(&prompt.text, MAX_SHOWN_TO_MODEL);
        let messages = [Message::User(vec![Content::text(request)])];
        let request = ChatRequest::plain(INSTRUCTION, &messages);
        let reply = model.reply(&request, &drop).await?.text();
        let title = first_line(&reply).unwrap_or_default().trim_matches(['"', '*', '#', '.', ' ']);
        let is_unrenamed = self.store.session(id).await?.title == title_of(prompt);
        if is_unrenamed && (1..=MAX_LETTERS).contains(&title.chars().count()) {
            self.store.rename_session(id, title).await?;
            self.sessions.feed.notify_change();
        }
        Ok(())
    }
}

fn first_line(text: &str) -> Option<&str> {
    text.lines().map(str::trim).find(|line| !line.is_empty())
}
