//! Whether a card's files are still those that its evidence is about.

use porthole_card::evidence::compare_files;
use porthole_protocol::{Card, ChangeCounts, ColumnRole, FileDiff};
use porthole_workspace::Authorship;

use super::CardRuns;
use super::checkout::CardBranch;
use crate::Result;

impl CardRuns {
    /// Looks at the worktree of a card at rest, which an undo or the person may have changed.
    pub(crate) async fn refresh_evidence(&self, card: &Card) {
        if let Err(failure) = self.try_refresh_evidence(card).await {
            tracing::debug!(card = card.number, "its files were not compared: {failure}");
        }
    }

    /// The user saved `path` among the card's files. It is work, even if a service wrote it before.
    pub async fn note_user_edit(&self, card: &Card, path: String) -> Result<()> {
        if let Some(git) = self.branch_of(card).await? {
            let authorship = Authorship { by_agent: vec![path], ..Authorship::default() };
            git.worktree.attribute(authorship).await?;
            if git.worktree.remote().is_none() {
                return self.try_refresh_evidence(card).await;
            }
        }
        // Files with no git, or on another machine, cannot be compared here.
        let note = |card: &mut Card| {
            if let Some(evidence) = &mut card.run.evidence {
                compare_files(evidence, false);
            }
        };
        self.store.update_card(&card.id, note).await?;
        Ok(())
    }

    /// For a commit that was just made of the card's files. Evidence of the same files moves to it.
    pub(crate) async fn compare_evidence_with(
        &self,
        card: &Card,
        git: &CardBranch,
        commit: &str,
    ) -> Result<()> {
        let Some(checked) = checked_commit(card) else { return Ok(()) };
        let are_the_same = git.repository.has_same_files(checked, commit).await?;
        let note = |card: &mut Card| {
            let Some(evidence) = &mut card.run.evidence else { return };
            compare_files(evidence, are_the_same);
            if are_the_same {
                evidence.commit = Some(commit.to_owned());
            }
        };
        self.store.update_card(&card.id, note).await?;
        Ok(())
    }

    async fn try_refresh_evidence(&self, card: &Card) -> Result<()> {
        let is_at_rest = card.role != ColumnRole::Done && !card.run.status.is_busy();
        let Some(checked) = checked_commit(card).filter(|_| is_at_rest) else { return Ok(()) };
        let Some(git) = self.branch_of(card).await? else { return Ok(()) };
        let Some(tree) = git.local_snapshot().await? else { return Ok(()) };
        let are_the_same = git.repository.has_same_files(checked, &tree).await?;
        if are_the_same && card.run.evidence.as_ref().is_some_and(|it| it.outdated.is_none()) {
            return Ok(());
        }
        let changed = count_changes(&git.changed_files(card).await?);
        let note = |now: &mut Card| {
            // No lock is held, so a run or a merge may have begun meanwhile.
            if now.run == card.run
                && let Some(evidence) = &mut now.run.evidence
            {
                compare_files(evidence, are_the_same);
                now.run.changed = changed;
            }
        };
        self.store.update_card(&card.id, note).await?;
        Ok(())
    }
}

pub(crate) fn count_changes(files: &[FileDiff]) -> ChangeCounts {
    ChangeCounts {
        added: files.iter().map(|file| file.added).sum(),
        removed: files.iter().map(|file| file.removed).sum(),
        files: files.len() as u32,
    }
}

fn checked_commit(card: &Card) -> Option<&str> {
    card.run.evidence.as_ref()?.commit.as_deref()
}
