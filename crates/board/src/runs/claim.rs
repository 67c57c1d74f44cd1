//! Who works on a card, and what becomes of one whose worker is gone.

use std::path::Path;
use std::time::Duration;

use porthole_project::project_key;
use porthole_protocol::{Card, CardId, CardStatus, ErrorCode, Failure};
use porthole_store::Lock;

use super::{CardRuns, failed};
use crate::Result;

const RETRY: Duration = Duration::from_millis(50);
/// A card says that it has stopped a moment before its worker lets go.
const HANDOVER_TRIES: u32 = 40;

const CUT_OFF: &str = "Porthole was ended, or could not write to the disk, while this card was \
                       at work. Nothing is lost: run or merge it again";

impl CardRuns {
    /// Marks the cards that are busy in no process. A resident process also takes up the queue.
    pub async fn recover(&self, project: &Path) -> Result<()> {
        for card in self.store.cards(project).await? {
            self.recover_card(&card).await?;
        }
        if self.state.is_resident {
            self.tend_queue(project, None);
        }
        Ok(())
    }

    pub(crate) async fn recover_card(&self, card: &Card) -> Result<()> {
        if card.run.status.is_busy()
            && let Some(_claim) = self.try_claim(&card.id)?
        {
            self.note_cut_off(&card.id).await?;
        }
        Ok(())
    }

    /// Fails while a process works on the card. Gives the card as it is once it is claimed.
    pub(crate) async fn claim(&self, id: &CardId) -> Result<(Card, Lock)> {
        // The id becomes a file's name, so it has to be one of ours.
        let card = self.store.card(id).await?;
        for _ in 0..HANDOVER_TRIES {
            if let Some(claim) = self.try_claim(id)? {
                return Ok((self.note_cut_off(id).await?, claim));
            }
            tokio::time::sleep(RETRY).await;
        }
        let message = format!("Card #{} is at work. Wait for it, or stop it", card.number);
        Err(Failure::new(ErrorCode::Busy, message))
    }

    pub(crate) fn try_claim(&self, id: &CardId) -> Result<Option<Lock>> {
        Ok(self.store.try_lock(&claim_name(id))?)
    }

    pub(crate) async fn wait_for_claim(&self, id: &CardId) -> Result<Lock> {
        self.wait_for(&claim_name(id)).await
    }

    /// For what one process at a time may do in a project.
    pub(crate) async fn take_turn_at(&self, job: &str, project: &Path) -> Result<Lock> {
        self.wait_for(&format!("{job}-{}", project_key(project))).await
    }

    /// It polls, since a thread that waits for a lock could not be told that Porthole is closing.
    async fn wait_for(&self, name: &str) -> Result<Lock> {
        loop {
            if let Some(lock) = self.store.try_lock(name)? {
                return Ok(lock);
            }
            if self.state.closing.run_until_cancelled(tokio::time::sleep(RETRY)).await.is_none() {
                return Err(Failure::new(ErrorCode::Busy, "Porthole is closing"));
            }
        }
    }

    /// The caller holds the claim.
    async fn note_cut_off(&self, id: &CardId) -> Result<Card> {
        let note = |card: &mut Card| {
            if card.run.status.is_busy() {
                (card.run.status, card.run.doing, card.run.url) = (failed(CUT_OFF), None, None);
            }
        };
        Ok(self.store.update_card(id, note).await?)
    }
}

/// Whether the card takes up one of the places of those that run at once.
pub(crate) fn takes_a_place(card: &Card) -> bool {
    card.run.status.is_busy() && card.run.status != CardStatus::Merging
}

fn claim_name(id: &CardId) -> String {
    format!("card-{id}")
}
