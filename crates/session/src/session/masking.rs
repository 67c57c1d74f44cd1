//! The secrets of `.env` files stay out of the log, and so out of the model's context.

use std::sync::Arc;

use porthole_protocol::{ErrorCode, Event, Failure};
use porthole_text::Mask;
use porthole_workspace::Workspace;

use super::Session;

impl Session {
    /// Learns what the files hold now. It holds for every later event.
    pub async fn renew_mask(&self, workspace: &dyn Workspace) -> Arc<Mask> {
        let newest = workspace.mask().await;
        let mut mask = self.mask.lock();
        // A session can move to another workspace, and still come upon the secrets of the first.
        if mask.secrets().is_empty() {
            *mask = newest;
        } else if let Some(wider) = mask.with(newest.secrets()) {
            *mask = Arc::new(wider);
        }
        Arc::clone(&mask)
    }

    pub fn mask(&self) -> Arc<Mask> {
        Arc::clone(&self.mask.lock())
    }

    pub(super) fn masked(&self, event: Event) -> Result<Event, Failure> {
        match event {
            // A provider wants its replies back as they were, and the model knows no secret.
            Event::Replied { .. } => Ok(event),
            _ => {
                self.mask().apply_to_all(event).map_err(|it| Failure::new(ErrorCode::Internal, it))
            }
        }
    }
}
