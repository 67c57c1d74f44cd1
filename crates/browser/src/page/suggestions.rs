//! The suggestions of a `<datalist>`, which the panel draws.

use porthole_protocol::PageRect;

use super::Page;
use crate::{BrowserError, Result};

pub(crate) struct Suggestions {
    pub frame: String,
    pub rect: PageRect,
    pub values: Vec<String>,
}

impl Page {
    /// Enters one of the suggestions that are shown, or dismisses them.
    pub async fn answer_suggestion(&self, index: Option<u32>) -> Result<()> {
        let shown = self.take(|tab, _| tab.suggestions.take());
        let (Some(Suggestions { frame, values, .. }), Some(index)) = (shown, index) else {
            return Ok(());
        };
        let frame = self.frames.get(&frame).ok_or(BrowserError::Gone)?;
        match values.get(index as usize) {
            Some(value) if frame.evaluate("porthole.readyForSuggestion()").await? => {
                self.insert_text(value).await
            }
            _ => Ok(()),
        }
    }
}
