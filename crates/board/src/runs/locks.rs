//! The locks by which processes share a board, and recovery from a process that is gone.

use std::path::Path;
use std::time::Duration;

use porthole_card::lifecycle::Event;
use porthole_project::project_key;
use porthole_protocol::{Card, CardId, CardStatus, ErrorCode, Failure};
use porthole_store::Lock;

use super::CardRuns;
use crate::Result;

const RETRY: Duration = Duration::from_millis(50);
/// A card says that it has stopped a moment before its worker unlocks it.
const HANDOVER_TRIES: u32 = 40;

impl CardRuns {
    /// Corrects what the store says of the project's cards, where that has changed unseen. A
    /// resident process also takes up the queue.
    pub async fn recover(&self, project: &Path) -> Result<()> {
        for card in self.store.cards_and_attempts(project).await? {
            if card.is_dropped() {
                self.resume_removal(&card).await?;
                continue;
            }
            if card.run.status == CardStatus::Attempts {
                self.settle_attempts(&card.id).await;
            }
            self.recover_card(&card).await?;
            self.refresh_evidence(&card).await;
        }
        if self.state.is_resident {
            self.watch_queue(project, None);
        }
        Ok(())
    }

    /// Ends the run, and drops the server's address, that a process which is gone left behind.
    pub(crate) async fn recover_card(&self, card: &Card) -> Result<()> {
        if card.run.status.is_busy()
            && let Some(_lock) = self.try_lock_card(&card.id)?
        {
            self.record_worker_gone(&card.id).await?;
        }
        if card.run.url.is_some()
            && let Some(_lock) = self.store.try_lock(&server_lock_name(&card.id))?
        {
            let forget = |card: &mut Card| {
                card.run.url = None;
                card.run.port = None;
            };
            self.store.update_card(&card.id, forget).await?;
        }
        Ok(())
    }

    /// Fails while a process works on the card. Gives the card as it is once it is locked.
    pub(crate) async fn lock_card(&self, id: &CardId) -> Result<(Card, Lock)> {
        // The id becomes a file's name, so it has to be one of ours.
        let card = self.store.card(id).await?;
        for _ in 0..HANDOVER_TRIES {
            if let Some(lock) = self.try_lock_card(id)? {
                return Ok((self.record_worker_gone(id).await?, lock));
            }
            tokio::time::sleep(RETRY).await;
        }
        let message = format!("Card #{} is at work. Wait for it, or stop it", card.reference());
        Err(Failure::new(ErrorCode::Busy, message))
    }

    pub(crate) fn try_lock_card(&self, id: &CardId) -> Result<Option<Lock>> {
        Ok(self.store.try_lock(&card_lock_name(id))?)
    }

    /// Returns when the card's worker, in whichever process, has stopped.
    pub(crate) async fn await_worker(&self, id: &CardId) -> Result<Card> {
        let _lock = self.wait_for_card(id).await?;
        self.record_worker_gone(id).await
    }

    pub(super) async fn wait_for_card(&self, id: &CardId) -> Result<Lock> {
        self.wait_for(&card_lock_name(id)).await
    }

    /// Waits for the lock on a job that one process at a time may do in a project.
    pub(crate) async fn lock(&self, job: &str, project: &Path) -> Result<Lock> {
        self.wait_for(&format!("{job}-{}", project_key(project))).await
    }

    /// This polls, since a thread that waits for a lock could not be told that Porthole is closing.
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

    /// The caller holds the card's lock.
    async fn record_worker_gone(&self, id: &CardId) -> Result<Card> {
        Ok(self.record(id, Event::WorkerGone, |_| Ok(())).await?.0)
    }
}

/// The process that serves a card's app holds this lock.
pub(crate) fn server_lock_name(id: &CardId) -> String {
    format!("server-{id}")
}

fn card_lock_name(id: &CardId) -> String {
    format!("card-{id}")
}
