//! A card's merge: rebase, run the hooks, the gate and the proofs, sign, and fast-forward.

use porthole_card::lifecycle::{self, Event};
use porthole_card::merge::{self, MergeKind};
use porthole_project::project_root;
use porthole_proofs::Prover;
use porthole_protocol::{Card, CardId, MergeResult};
use porthole_workspace::WorktreeError;
use tracing::Instrument;

use super::checkout::{CardBranch, CardCheckout};
use super::target::lists_packages;
use super::{CardRuns, notes, refusal};
use crate::Result;

/// The target can move while the gate runs, and then it all begins again.
const MOST_TRIES: u32 = 3;

/// A card's work on top of its target.
enum Rebased {
    Commit(String),
    /// Nothing is left to land, for this reason.
    Ended(MergeResult),
}

impl CardRuns {
    pub async fn merge(&self, id: &CardId, override_gate: bool) -> Result<MergeResult> {
        let _task = self.state.tasks.token();
        let (card, _lock) = self.lock_card(id).await?;
        // A folder that was moved is no failure of the card's.
        project_root(&card.project)?;
        let begin = |card: &mut Card| {
            card.run.doing = Some("Waiting for its turn".to_owned());
            card.run.merge_failure = None;
            Ok(())
        };
        let (mut card, _) = self.record(id, Event::MergeStarted, begin).await?;
        let project = card.project.display();
        let span = tracing::info_span!("card_merge", card = card.number, %project);
        let merging = async {
            let result = Box::pin(self.check_and_land(&mut card, override_gate)).await;
            let outcome = merge::outcome(&result);
            tracing::debug!(?outcome, "the merge has ended");
            self.dispatch(id, Event::MergeEnded(outcome)).await?;
            result
        };
        merging.instrument(span).await
    }

    /// Sends the card back. Its run merges the target in, and has its agent resolve the conflicts.
    pub async fn resolve_conflict(&self, id: &CardId) -> Result<Card> {
        let card = self.store.card(id).await?;
        lifecycle::check(&card, Event::MergeStarted)?;
        let git = self.branch_of(&card).await?;
        let git = git.ok_or_else(|| refusal(&card, "has no branch to merge"))?;
        self.target_tip(&card, &git).await?;
        let let_it_edit = |card: &mut Card| {
            card.run.chat_choices = None;
            Ok(())
        };
        self.enqueue(id, let_it_edit).await
    }

    async fn check_and_land(&self, card: &mut Card, override_gate: bool) -> Result<MergeResult> {
        let _lock = self.lock("merge", &card.project).await?;
        let checkout = self.ensure_checkout(card).await?;
        let Some(git) = &checkout.git else {
            let refused = self.run_checks(card, &checkout).await?.filter(|_| !override_gate);
            let done = match card.run.changed.files {
                0 => MergeResult::NoChanges,
                _ => MergeResult::Merged { commit: None },
            };
            return Ok(refused.unwrap_or(done));
        };
        if let Some(commit) = &card.run.commit
            && !git.repository.has_commit(commit).await?
        {
            let fault = "has lost its commits: the repository no longer has them. Nothing was \
                         merged. Run it again, or discard it";
            return Err(refusal(card, fault));
        }
        git.repository.check_idle(&git.target).await?;
        // The rebase puts those files back, and the person may have edited one since the evidence.
        if let Some(note) = notes::left_out(&git.worktree.report().await?) {
            self.comment(card, note).await?;
        }
        for _ in 0..MOST_TRIES {
            self.show_step(&card.id, &format!("Rebasing on {}", git.target)).await?;
            let onto = self.target_tip(card, git).await?;
            let commit =
                match Box::pin(self.checked_commit(card, &checkout, git, &onto, override_gate))
                    .await?
                {
                    Rebased::Commit(commit) => commit,
                    Rebased::Ended(result) => return Ok(result),
                };
            // Merging a card accepts no new version of a proof.
            let prover = Prover(&checkout.project);
            let changed = git.repository.changed_files(&onto, &commit).await?;
            for (proof, content) in prover.rewritten(&changed).await? {
                proof.keep_accepted_version(content).await?;
            }
            match git.repository.fast_forward(&git.target, &onto, &commit).await {
                Err(WorktreeError::Moved(_)) => {}
                landed => return Ok(landed.map(|()| MergeResult::Merged { commit: Some(commit) })?),
            }
        }
        Err(WorktreeError::Moved(git.target.clone()).into())
    }

    /// Gives the signed commit on top of `onto` that the hooks, the gate and the proofs passed.
    async fn checked_commit(
        &self,
        card: &Card,
        checkout: &CardCheckout,
        git: &CardBranch,
        onto: &str,
        override_gate: bool,
    ) -> Result<Rebased> {
        let project = &checkout.project;
        let mut rebased = self.rebase(card, checkout, git, onto).await?;
        let mut message = None;
        if let Rebased::Commit(commit) = &rebased {
            message = Box::pin(self.run_hooks(card, git, project, commit)).await?;
            if message.is_some() {
                rebased = self.rebase(card, checkout, git, onto).await?;
            }
        }
        let hooked = match rebased {
            Rebased::Commit(commit) => commit,
            Rebased::Ended(MergeResult::NoChanges) => onto.to_owned(),
            ended @ Rebased::Ended(_) => return Ok(ended),
        };
        if let Some(refused) = self.run_checks(card, checkout).await?.filter(|_| !override_gate) {
            return Ok(Rebased::Ended(refused));
        }
        // A gate may change files, as a formatter does, and what passed is what lands.
        let mut rebased = self.rebase(card, checkout, git, onto).await?;
        if let Rebased::Commit(commit) = &rebased
            && *commit != hooked
        {
            message = Box::pin(self.run_hooks(card, git, project, commit)).await?;
            rebased = self.rebase(card, checkout, git, onto).await?;
        }
        let Rebased::Commit(commit) = rebased else { return Ok(rebased) };
        let signed = git.repository.finalize(&commit, message.as_deref()).await?;
        if signed != commit {
            self.move_card_to(card, git, onto, &signed).await?;
            self.save(card, checkout).await?;
        }
        Ok(Rebased::Commit(signed))
    }

    /// Makes the card's work one commit on top of `onto`.
    async fn rebase(
        &self,
        card: &Card,
        checkout: &CardCheckout,
        git: &CardBranch,
        onto: &str,
    ) -> Result<Rebased> {
        let rebase = async {
            let work = git.worktree.commit(&card.title).await?;
            Ok((git.repository.rebase(&work, onto, &card.title).await?, work))
        };
        let (commit, work) = match rebase.await {
            Err(WorktreeError::Conflict(files) | WorktreeError::Markers(files)) => {
                return Ok(Rebased::Ended(MergeResult::Conflict { files }));
            }
            other => other?,
        };
        let base = self.store.card(&card.id).await?.run.base_commit;
        let base = base.as_deref().unwrap_or(onto);
        let has_own_changes =
            commit != onto || !git.repository.changed_files(base, &work).await?.is_empty();
        let kind = merge::kind(commit != onto, has_own_changes);
        if kind == MergeKind::AlreadyMerged {
            self.store.update_card(&card.id, |card| card.run.commit = Some(work)).await?;
            return Ok(Rebased::Ended(MergeResult::Merged { commit: Some(commit) }));
        }
        if git.repository.changed_files(&work, &commit).await?.iter().any(lists_packages) {
            git.worktree.forget_set_up().await?;
        }
        self.move_card_to(card, git, onto, &commit).await?;
        self.save(card, checkout).await?;
        Ok(match kind {
            MergeKind::NoChanges => Rebased::Ended(MergeResult::NoChanges),
            _ => Rebased::Commit(commit),
        })
    }

    async fn move_card_to(
        &self,
        card: &Card,
        git: &CardBranch,
        onto: &str,
        commit: &str,
    ) -> Result<()> {
        git.worktree.move_to(commit).await?;
        let note = |card: &mut Card| {
            card.run.base_commit = Some(onto.to_owned());
            card.run.commit = Some(commit.to_owned());
        };
        self.store.update_card(&card.id, note).await?;
        Ok(())
    }
}
