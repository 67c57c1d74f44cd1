//! Removing a card's worktree: after its merge, for a discard, or before the card is deleted.

use porthole_card::lifecycle::Event;
use porthole_protocol::{Card, CardId, CardStatus, ColumnRole};
use porthole_workspace::WorktreeError;
use porthole_worktrees::shut_down;

use super::checkout::CardBranch;
use super::{CardRuns, refusal};
use crate::Result;

impl CardRuns {
    /// Cleans up before the card is deleted, and refuses where that would lose work.
    pub async fn release(&self, id: &CardId) -> Result<()> {
        let (card, _lock) = self.lock_card(id).await?;
        if card.run.worktree.is_some()
            && let Some(git) = self.branch_of(&card).await?
        {
            if card.role != ColumnRole::Done && !git.changed_files(&card).await?.is_empty() {
                let fault = "has work that is not merged. Merge it or discard it first";
                return Err(refusal(&card, fault));
            }
            self.shut_down_card(&card, &git).await?;
            git.worktree.remove().await?;
            git.delete_branch().await?;
        }
        self.projects.browser_of(&card).close().await;
        Ok(())
    }

    /// Throws its worktree and branch away. It then starts afresh, in a new session.
    pub async fn discard(&self, id: &CardId) -> Result<Card> {
        let card = self.store.card(id).await?;
        if card.attempt.is_some() || card.run.status == CardStatus::Attempts {
            return self.discard_attempts(&card).await;
        }
        if card.role == ColumnRole::Running {
            self.dispatch(id, Event::Stopped).await?;
        }
        let (card, _lock) = self.lock_card(id).await?;
        self.throw_away(&card).await?;
        if card.role != ColumnRole::Done {
            self.forget_clashes_with(&card).await?;
        }
        let forget_worktree = |card: &mut Card| {
            card.run.worktree = None;
            Ok(())
        };
        Ok(self.record(id, Event::Discarded, forget_worktree).await?.0)
    }

    /// Removes all that the card's work made. The caller holds the card's lock.
    pub(super) async fn throw_away(&self, card: &Card) -> Result<()> {
        if let Some(git) = self.branch_of(card).await? {
            self.shut_down_card(card, &git).await?;
            match git.worktree.discard().await {
                // Or a machine that is gone for good would hold the card for ever.
                Err(WorktreeError::Remote(fault)) => {
                    let folder = git.worktree.root();
                    self.comment(card, format!("{} was left there. {fault}", folder.display()))
                        .await?;
                }
                discarded => {
                    if let Some(kept) = discarded? {
                        let text = "Its submodules hold work that no commit has, which is now in";
                        self.comment(card, format!("{text} {}.", kept.display())).await?;
                    }
                }
            }
            git.delete_branch().await?;
        } else if card.role != ColumnRole::Done {
            self.undo_in_place(card).await?;
        }
        self.projects.browser_of(card).close().await;
        Ok(())
    }

    /// A card in a folder with no git has changed the project's own files.
    async fn undo_in_place(&self, card: &Card) -> Result<()> {
        let Some(session) = &card.run.session else { return Ok(()) };
        if self.store.session(session).await.is_err() {
            let text = "Its changes stay in the project, since its chat was deleted.";
            return self.comment(card, text.to_owned()).await;
        }
        let left = self.changes.undo_all_files(session).await?;
        let left: Vec<_> =
            left.iter().map(|it| format!("- {}: {}", it.path.display(), it.reason)).collect();
        if left.is_empty() {
            return Ok(());
        }
        self.comment(card, format!("These changes were not taken back:\n{}", left.join("\n"))).await
    }

    pub(crate) async fn remove_merged_worktree(&self, card: &Card) -> Result<()> {
        self.projects.browser_of(card).close().await;
        let Some(git) = self.branch_of(card).await? else {
            return Ok(());
        };
        self.shut_down_card(card, &git).await?;
        if let Err(kept) = git.worktree.remove().await {
            return self.comment(card, kept.to_string()).await;
        }
        if git.repository.find_tip(&git.branch).await? == card.run.commit {
            git.delete_branch().await?;
        }
        self.store.update_card(&card.id, |card| card.run.worktree = None).await?;
        Ok(())
    }

    async fn shut_down_card(&self, card: &Card, git: &CardBranch) -> Result<()> {
        match shut_down(&self.worktrees, &card.project, git.worktree.as_ref()).await {
            Some(left) => self.comment(card, left).await,
            None => Ok(()),
        }
    }
}
