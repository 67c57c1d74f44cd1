//! Pushing a card's work for a pull request.

use porthole_card::evidence::outdated;
use porthole_card::lifecycle::{self, Event};
use porthole_card::pull_request::{Checks, body};
use porthole_models::secret_variables;
use porthole_protocol::{CardId, Outdated};
use porthole_workspace::PullRequest;

use super::{CardRuns, refusal};
use crate::Result;

impl CardRuns {
    /// The card stays in review. Once the request is merged and pulled, merging it makes it done.
    pub async fn open_pull_request(&self, id: &CardId) -> Result<String> {
        let (mut card, _lock) = self.lock_card(id).await?;
        lifecycle::check(&card, Event::MergeStarted)?;
        let checkout = self.ensure_checkout(&mut card).await?;
        let git = checkout.git.as_ref().ok_or_else(|| refusal(&card, "has no branch to push"))?;
        let work = git.worktree.commit(&card.title).await?;
        // One commit, since the agent's own could hold a copied `.env`.
        let fork = git.repository.merge_base(&work, &self.target_tip(&card, git).await?).await?;
        let commit = git.repository.rebase(&work, &fork, &card.title).await?;
        if commit == fork {
            return Err(refusal(&card, "has no changes to push"));
        }
        git.worktree.move_to(&commit).await?;
        let message = self.run_hooks(&card, git, &checkout.project, &commit).await?;
        let work = git.worktree.commit(&card.title).await?;
        let commit = git.repository.rebase(&work, &fork, &card.title).await?;
        if commit == fork {
            return Err(refusal(&card, "has no changes left after the repository's hooks"));
        }
        git.worktree.move_to(&git.repository.finalize(&commit, message.as_deref()).await?).await?;
        self.save(&card, &checkout).await?;

        let mut checks = Checks::default();
        if let Some(evidence) = &card.run.evidence {
            let checked = evidence.commit.as_deref().unwrap_or_default();
            let is_current = git.repository.has_same_files(checked, &commit).await?;
            let gate = checkout.project.settings.config.gate.as_deref();
            let why = outdated(&card, gate).or((!is_current).then_some(Outdated::FilesChanged));
            checks = Checks::of_card(evidence, why.map(|why| why.to_string()));
        }
        let body = body(&card.body, &checks.to_string());
        let request = PullRequest {
            branch: &git.branch,
            target: &git.target,
            title: &card.title,
            body: &body,
            secret_variables: &secret_variables(&checkout.project.settings),
        };
        let url = git.repository.open_pull_request(&request).await?;
        self.store.update_card(id, |card| card.run.pull_request = Some(url.clone())).await?;
        Ok(url)
    }
}
