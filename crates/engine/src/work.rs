//! What would be cut off if Porthole ended now.

use porthole_protocol::{Card, CardStatus};

use crate::{Engine, Result};

impl Engine {
    /// The titles of the chats and cards that are at work. A dev server does not count.
    pub async fn work_in_progress(&self) -> Result<Vec<String>> {
        let mut titles = Vec::new();
        for session in self.turns.sessions() {
            titles.push(self.store.session(&session).await?.title);
        }
        for (project, _) in self.store.recent_projects().await? {
            let cards = self.store.cards(&project).await?;
            titles.extend(cards.into_iter().filter(is_busy_between_turns).map(|card| card.title));
        }
        titles.sort();
        Ok(titles)
    }
}

/// In a turn, a card is known by its session.
fn is_busy_between_turns(card: &Card) -> bool {
    let status = &card.run.status;
    status.is_busy() && !matches!(status, CardStatus::Working | CardStatus::Waiting)
}
