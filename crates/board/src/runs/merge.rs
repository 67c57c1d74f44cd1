//! A card's way onto its branch: rebase, run the hooks, the gate and the proofs, sign, land.

use porthole_models::secret_variables;
use std::path::Path;

use porthole_proofs::Prover;
use porthole_protocol::{
    Card, CardId, CardStatus, ColumnRole, FileDiff, GateRun, MergeResult, ProofReport, SessionId,
};
use porthole_workspace::{PullRequest, WorktreeError};
use porthole_worktrees::{InstallConsent, run_command, set_up};

use super::merge_rules::{Effect, effect_of_merge, required_proofs, status_after_merge};
use super::place::{Checkout, Place};
use super::{CardRuns, notes, refusal};
use crate::Result;

/// The target can move while the gate runs, and then it all begins again.
const MOST_TRIES: u32 = 3;

/// When the target has changed one of these, the card's packages are out of date.
const PACKAGE_LISTS: [&str; 8] = [
    "package.json",
    "package-lock.json",
    "pnpm-lock.yaml",
    ".lock",
    "requirements.txt",
    "pyproject.toml",
    "Gemfile",
    "go.mod",
];

/// A card's work on top of its target.
enum Rebased {
    Commit(String),
    /// Nothing is left to land, for this reason.
    Ended(MergeResult),
}

impl CardRuns {
    pub async fn merge(&self, id: &CardId, override_gate: bool) -> Result<MergeResult> {
        let _task = self.state.tasks.token();
        let (card, _claim) = self.claim(id).await?;
        check_in_review(&card)?;
        let mut card = self.announce(&card, CardStatus::Merging, "Waiting for its turn").await?;
        let result = self.bring_home(&mut card, override_gate).await;
        let status = status_after_merge(&result);
        let conclude = |card: &mut Card| {
            if status == CardStatus::Done {
                card.role = ColumnRole::Done;
            }
            (card.run.status, card.run.doing) = (status, None);
        };
        let card = self.store.update_card(id, conclude).await?;
        if card.role == ColumnRole::Done {
            self.unblock(&self.store.cards(&card.project).await?).await?;
            self.clear_away(&card).await?;
        }
        result
    }

    /// Merges the target into the card's files, and has its agent settle the conflicts.
    pub async fn resolve_conflict(&self, id: &CardId) -> Result<Card> {
        let (mut card, claim) = self.claim(id).await?;
        check_in_review(&card)?;
        let place = self.settle_in(&mut card).await?;
        let git = place.git.as_ref().ok_or_else(|| refusal(&card, "has no branch to merge"))?;
        if git.worktree.unresolved().await?.is_empty() {
            let work = git.worktree.commit(&card.title).await?;
            git.worktree.start_merge(&work, &self.target_tip(&card, git).await?).await?;
        }
        drop(claim);
        self.enqueue(id, |_| Ok(())).await
    }

    /// The card stays in review. Once the request is merged and pulled, merging it makes it done.
    pub async fn open_pull_request(&self, id: &CardId) -> Result<String> {
        let (mut card, _claim) = self.claim(id).await?;
        check_in_review(&card)?;
        let place = self.settle_in(&mut card).await?;
        let git = place.git.as_ref().ok_or_else(|| refusal(&card, "has no branch to push"))?;
        let work = git.worktree.commit(&card.title).await?;
        // One commit, since the agent's own could hold a copied `.env`.
        let fork = git.repository.fork_point(&work, &self.target_tip(&card, git).await?).await?;
        let commit = git.repository.rebase(&work, &fork, &card.title).await?;
        if commit == fork {
            return Err(refusal(&card, "has no changes to push"));
        }
        git.worktree.move_to(&commit).await?;
        let message = self.run_hooks(&card, git, &place.site, &commit).await?;
        let work = git.worktree.commit(&card.title).await?;
        let commit = git.repository.rebase(&work, &fork, &card.title).await?;
        if commit == fork {
            return Err(refusal(&card, "has no changes left after the repository's hooks"));
        }
        git.worktree.move_to(&git.repository.finalize(&commit, message.as_deref()).await?).await?;
        self.save(&card, &place).await?;

        let request = PullRequest {
            branch: &git.branch,
            target: &git.target,
            title: &card.title,
            body: &card.body,
            secret_variables: &secret_variables(&place.site.settings),
        };
        let url = git.repository.open_pull_request(&request).await?;
        self.store.update_card(id, |card| card.run.pull_request = Some(url.clone())).await?;
        Ok(url)
    }

    async fn bring_home(&self, card: &mut Card, override_gate: bool) -> Result<MergeResult> {
        let _alone = self.take_turn_at("merge", &card.project).await?;
        let place = self.settle_in(card).await?;
        let Some(git) = &place.git else {
            let objection = self.objection(card, &place).await?.filter(|_| !override_gate);
            let done = match card.run.changed.files {
                0 => MergeResult::NoChanges,
                _ => MergeResult::Merged { commit: None },
            };
            return Ok(objection.unwrap_or(done));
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
            self.remark(card, note).await?;
        }
        for _ in 0..MOST_TRIES {
            self.announce(card, CardStatus::Merging, &format!("Rebasing on {}", git.target))
                .await?;
            let onto = self.target_tip(card, git).await?;
            let commit = match self.checked_commit(card, &place, git, &onto, override_gate).await? {
                Rebased::Commit(commit) => commit,
                Rebased::Ended(result) => return Ok(result),
            };
            // Merging a card accepts no new version of a proof.
            let prover = Prover(&place.site);
            let changed = git.repository.changed_files(&onto, &commit).await?;
            for (proof, content) in prover.rewritten(&changed).await? {
                proof.keep_accepted_version(content).await?;
            }
            match git.repository.land(&git.target, &onto, &commit).await {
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
        place: &Place,
        git: &Checkout,
        onto: &str,
        override_gate: bool,
    ) -> Result<Rebased> {
        let site = &place.site;
        let mut rebased = self.rebase(card, place, git, onto).await?;
        let mut message = None;
        if let Rebased::Commit(commit) = &rebased {
            message = self.run_hooks(card, git, site, commit).await?;
            if message.is_some() {
                rebased = self.rebase(card, place, git, onto).await?;
            }
        }
        let hooked = match rebased {
            Rebased::Commit(commit) => commit,
            Rebased::Ended(MergeResult::NoChanges) => onto.to_owned(),
            ended @ Rebased::Ended(_) => return Ok(ended),
        };
        if let Some(objection) = self.objection(card, place).await?.filter(|_| !override_gate) {
            return Ok(Rebased::Ended(objection));
        }
        // A gate may change files, as a formatter does, and what passed is what lands.
        let mut rebased = self.rebase(card, place, git, onto).await?;
        if let Rebased::Commit(commit) = &rebased
            && *commit != hooked
        {
            message = self.run_hooks(card, git, site, commit).await?;
            rebased = self.rebase(card, place, git, onto).await?;
        }
        let Rebased::Commit(commit) = rebased else { return Ok(rebased) };
        let signed = git.repository.finalize(&commit, message.as_deref()).await?;
        if signed != commit {
            self.move_card_to(card, git, onto, &signed).await?;
        }
        Ok(Rebased::Commit(signed))
    }

    /// Makes the card's work one commit on top of `onto`.
    async fn rebase(
        &self,
        card: &Card,
        place: &Place,
        git: &Checkout,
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
        let effect = effect_of_merge(commit != onto, has_own_changes);
        if effect == Effect::AlreadyMerged {
            self.store.update_card(&card.id, |card| card.run.commit = Some(work)).await?;
            return Ok(Rebased::Ended(MergeResult::Merged { commit: Some(commit) }));
        }
        if git.repository.changed_files(&work, &commit).await?.iter().any(lists_packages) {
            git.worktree.forget_set_up().await?;
        }
        self.move_card_to(card, git, onto, &commit).await?;
        self.save(card, place).await?;
        Ok(match effect {
            Effect::NoChanges => Rebased::Ended(MergeResult::NoChanges),
            _ => Rebased::Commit(commit),
        })
    }

    async fn move_card_to(
        &self,
        card: &Card,
        git: &Checkout,
        onto: &str,
        commit: &str,
    ) -> Result<()> {
        git.worktree.move_to(commit).await?;
        let note = |card: &mut Card| {
            card.run.base_commit = Some(onto.to_owned());
            card.run.commit = Some(commit.to_owned());
            card.run.evidence.get_or_insert_default().commit = Some(commit.to_owned());
        };
        self.store.update_card(&card.id, note).await?;
        Ok(())
    }

    async fn objection(&self, card: &Card, place: &Place) -> Result<Option<MergeResult>> {
        if let Some(gate) = self.failing_gate(card, place).await? {
            return Ok(Some(MergeResult::GateFailed { gate }));
        }
        let proofs = self.unproved(card, place).await?;
        Ok((!proofs.is_empty()).then_some(MergeResult::Unproved { proofs }))
    }

    /// Replays the card's proofs into its evidence, and gives those that do not pass.
    async fn unproved(&self, card: &Card, place: &Place) -> Result<Vec<ProofReport>> {
        let names = self.remember_proofs(card).await?;
        if names.is_empty() {
            return Ok(Vec::new());
        }
        self.announce(card, CardStatus::Merging, "Replaying its proofs").await?;
        let (site, stop) = (&place.site, &self.state.closing);
        if let Some(git) = &place.git {
            set_up(git.worktree.as_ref(), site, InstallConsent::Given, stop).await?;
        }
        let before = self.work_before(&card.id, place).await?;
        let proofs = Prover(site).prove_all(&names).await?;
        self.attribute_to_services(&card.id, place, before).await?;
        let note = |it: &mut Card| it.run.evidence.get_or_insert_default().proofs = proofs.clone();
        self.store.update_card(&card.id, note).await?;
        Ok(proofs.into_iter().filter(|proof| !proof.passed()).collect())
    }

    /// Before a chat is deleted, its card takes over its proofs.
    pub async fn release_chat(&self, project: &Path, session: &SessionId) -> Result<()> {
        match self.store.card_of_session(project, session).await? {
            Some(card) => self.remember_proofs(&card).await.map(drop),
            None => Ok(()),
        }
    }

    /// Copies the names of its chat's proofs to the card, and gives all that it is held to.
    pub async fn remember_proofs(&self, card: &Card) -> Result<Vec<String>> {
        let of_chat = match &card.run.session {
            Some(session) => self.proofs_of(session).await?,
            None => Vec::new(),
        };
        let note = |card: &mut Card| card.run.proofs = required_proofs(card, &of_chat);
        Ok(self.store.update_card(&card.id, note).await?.run.proofs)
    }

    /// Its run goes into the evidence, whichever way it ends.
    async fn failing_gate(&self, card: &Card, place: &Place) -> Result<Option<GateRun>> {
        let (site, stop) = (&place.site, &self.state.closing);
        let Some(line) = site.card_gate() else {
            return Ok(None);
        };
        self.announce(card, CardStatus::Merging, &format!("Running {line}")).await?;
        if let Some(git) = &place.git {
            set_up(git.worktree.as_ref(), site, InstallConsent::Given, stop).await?;
        }
        let gate = run_command(site, site.accepted_command(&line).await?, stop).await?;
        let note =
            |it: &mut Card| it.run.evidence.get_or_insert_default().gate = Some(gate.clone());
        self.store.update_card(&card.id, note).await?;
        Ok((!gate.passed).then_some(gate))
    }

    /// Where the target is gone, the card turns to the branch that is checked out, and says so
    /// before anything lands there.
    async fn target_tip(&self, card: &Card, git: &Checkout) -> Result<String> {
        if let Some(tip) = git.repository.find_tip(&git.target).await? {
            return Ok(tip);
        }
        let current = git.repository.current_branch().await?;
        let fault =
            format!("was to land on {}, which is gone. Try again to use {current}", git.target);
        self.store.update_card(&card.id, |card| card.run.base_branch = Some(current)).await?;
        Err(refusal(card, &fault))
    }

    async fn clear_away(&self, card: &Card) -> Result<()> {
        self.projects.browser_of(card).close().await;
        let Some(git) = self.checkout(card).await? else {
            return Ok(());
        };
        self.shut_down_card(card, &git).await?;
        if let Err(kept) = git.worktree.remove().await {
            return self.remark(card, kept.to_string()).await;
        }
        if git.repository.find_tip(&git.branch).await? == card.run.commit {
            git.delete_branch().await?;
        }
        self.store.update_card(&card.id, |card| card.run.worktree = None).await?;
        Ok(())
    }
}

fn check_in_review(card: &Card) -> Result<()> {
    match card.role {
        ColumnRole::Review => Ok(()),
        ColumnRole::Done => Err(refusal(card, "is merged already")),
        _ => Err(refusal(card, "is not in review. Run it to its end first")),
    }
}

pub(crate) fn lists_packages(file: &FileDiff) -> bool {
    PACKAGE_LISTS.iter().any(|name| file.path.ends_with(name))
}
