//! Stores what becomes of a card's attempts, and removes those that are dropped.

use porthole_card::attempts::{Attempts, Effects, note_final_spending};
use porthole_card::lifecycle::{Event, Refusal};
use porthole_protocol::{AttemptChoice, Card, CardId, ErrorCode};
use porthole_store::{BoardWrite, Lock, StoreError};
use porthole_workspace::Repository;

use super::{CardRuns, refusal};
use crate::Result;

impl CardRuns {
    pub(crate) async fn start_attempts(
        &self,
        id: &CardId,
        choices: &[AttemptChoice],
    ) -> Result<Card> {
        let card = self.store.card(id).await?;
        if Repository::around(&card.project).await?.is_none() {
            let fault = "cannot have several attempts, since each needs a git worktree and the \
                         project is in no git repository. Run `git init` and commit";
            return Err(refusal(&card, fault));
        }
        self.recover_card(&card).await?;
        let is_blocked = self.is_blocked(&card.project, &card.after).await?;
        let (all, effects) = self.change_attempts(id, |all| all.start(choices, is_blocked)).await?;
        self.perform_for_attempts(all, effects).await
    }

    /// Runs or stops all of a card's attempts.
    pub(crate) async fn command_attempts(&self, id: &CardId, event: Event) -> Result<Card> {
        let (all, effects) = self.change_attempts(id, |all| all.command(event)).await?;
        self.perform_for_attempts(all, effects).await
    }

    pub(crate) async fn keep_attempt(&self, id: &CardId) -> Result<Card> {
        let mut write = self.store.write_boards().await?;
        let attempt = write.card(id).await?;
        let Some(of) = attempt.attempt.as_ref().map(|it| &it.of) else {
            // A second request to keep it, as from a double click, finds that done.
            let was_kept = attempt.run.attempt_letter.is_some();
            let fault = "is no attempt. Name one by its letter, as in 12b";
            return if was_kept { Ok(attempt) } else { Err(refusal(&attempt, fault)) };
        };
        let before = read_attempts(&mut write, of).await?;
        let mut all = before.clone();
        all.keep(id)?;
        store_attempts(&mut write, &before, &mut all).await?;
        write.commit().await?;
        self.changes.sessions.feed.notify_change();
        self.remove_dropped(&all).await?;
        Ok(self.store.card(id).await?)
    }

    /// Drops the one attempt, or all of a card's. Gives the card on the board.
    pub(super) async fn discard_attempts(&self, card: &Card) -> Result<Card> {
        let (all, ()) = match &card.attempt {
            Some(attempt) => {
                self.change_attempts(&attempt.of, |all| all.drop_one(&card.id)).await?
            }
            None => self.change_attempts(&card.id, Attempts::discard).await?,
        };
        self.remove_dropped(&all).await?;
        Ok(all.card)
    }

    /// Changes a card and its attempts in one write.
    pub(crate) async fn change_attempts<T>(
        &self,
        id: &CardId,
        change: impl FnOnce(&mut Attempts) -> Result<T>,
    ) -> Result<(Attempts, T)> {
        let mut write = self.store.write_boards().await?;
        let before = read_attempts(&mut write, id).await?;
        let mut all = before.clone();
        let answer = change(&mut all)?;
        if all != before {
            store_attempts(&mut write, &before, &mut all).await?;
            write.commit().await?;
            self.changes.sessions.feed.notify_change();
        }
        Ok((all, answer))
    }

    /// Gives the card on the board.
    pub(crate) async fn perform_for_attempts(
        &self,
        all: Attempts,
        effects: Effects,
    ) -> Result<Card> {
        for (id, effects) in effects {
            if let Some(attempt) = all.attempts.iter().find(|attempt| attempt.id == id) {
                self.perform(attempt.clone(), effects).await?;
            }
        }
        Ok(all.card)
    }

    /// Moves a card to the column that its attempts are in together. Recovery makes up for a failure.
    pub(super) async fn settle_attempts(&self, id: &CardId) {
        if let Err(failure) = self.change_attempts(id, Attempts::settle).await {
            tracing::debug!("a card has not followed its attempts: {failure}");
        }
    }

    /// Goes on with a removal that was cut off, unless another process is at it.
    pub(super) async fn resume_removal(&self, dropped: &Card) -> Result<()> {
        match self.try_lock_card(&dropped.id)? {
            Some(lock) => self.remove_attempt(&dropped.id, lock).await,
            None => Ok(()),
        }
    }

    async fn remove_dropped(&self, all: &Attempts) -> Result<()> {
        let _task = self.state.tasks.token();
        for dropped in all.attempts.iter().filter(|attempt| attempt.is_dropped()) {
            let lock = self.wait_for_card(&dropped.id).await?;
            self.remove_attempt(&dropped.id, lock).await?;
        }
        Ok(())
    }

    /// The row goes last, so whatever a kill or a failure leaves is found again.
    async fn remove_attempt(&self, id: &CardId, _lock: Lock) -> Result<()> {
        let attempt = match self.record(id, Event::WorkerGone, |_| Ok(())).await {
            Err(failure) if failure.code == ErrorCode::NotFound => return Ok(()),
            recorded => recorded?.0,
        };
        let removed = Box::pin(self.throw_away(&attempt)).await;
        if let Err(failure) = &removed {
            let text =
                format!("Its worktree is not removed yet, and will be tried again. {failure}");
            if attempt.comments.iter().all(|comment| comment.text != text) {
                self.comment(&attempt, text).await?;
            }
        }

        let mut write = self.store.write_boards().await?;
        let now = write.card(id).await?;
        let of = now.attempt.as_ref().ok_or_else(|| Refusal::NoAttempts.about(&now))?;
        match write.card(&of.of).await {
            Ok(mut card) => {
                note_final_spending(&mut card, &now);
                // Such as that its database was left.
                for mut comment in now.comments.iter().skip(attempt.comments.len()).cloned() {
                    comment.text = format!("Attempt {}: {}", now.reference(), comment.text);
                    card.comments.push(comment);
                }
                write.put_card(&mut card).await?;
            }
            Err(StoreError::Deleted(_)) => {}
            Err(error) => return Err(error.into()),
        }
        if removed.is_ok() {
            write.delete_card(&now).await?;
        }
        Ok(write.commit().await?)
    }
}

pub(crate) async fn read_attempts(write: &mut BoardWrite<'_>, id: &CardId) -> Result<Attempts> {
    let card = write.card(id).await?;
    Ok(Attempts { attempts: write.attempts_of(&card).await?, card })
}

/// Puts what differs from `before`. A card whose column no longer has its role goes to one that has.
pub(crate) async fn store_attempts(
    write: &mut BoardWrite<'_>,
    before: &Attempts,
    all: &mut Attempts,
) -> Result<()> {
    let Attempts { card, attempts } = all;
    for attempt in attempts.iter_mut().filter(|attempt| !before.attempts.contains(attempt)) {
        write.put_card(attempt).await?;
    }
    let board = write.board(&card.board).await?;
    if board.column(&card.column).is_none_or(|column| column.role != card.role)
        && let Some(column) = board.first_column(card.role)
    {
        write.place(card, column, None).await?;
    }
    if card.id != before.card.id {
        write.replace_card(&before.card, card).await?;
    } else if *card != before.card {
        write.put_card(card).await?;
    }
    Ok(())
}
