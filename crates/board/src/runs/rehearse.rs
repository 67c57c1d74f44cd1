//! Merges the cards in review in a scratch worktree, to find those that pass only alone.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use porthole_project::LoadedProject;
use porthole_proofs::Prover;
use porthole_protocol::{
    BoardId, Card, ColumnRole, DEFAULT_WORKSPACE, ErrorCode, Failure, GateRun, ProofReport,
    Rehearsal, RehearsedCard,
};
use porthole_workspace::{Repository, Worktree, WorktreeError};
use porthole_worktrees::{
    InstallConsent, create_database, ensure_worktree, needs_set_up, run_command, set_up, shut_down,
};

use super::CardRuns;
use crate::Result;

impl CardRuns {
    /// No branch and no card changes.
    pub async fn rehearse(
        &self,
        project: &Path,
        board: Option<&BoardId>,
        consent: InstallConsent,
    ) -> Result<Rehearsal> {
        let _task = self.state.tasks.token();
        let _alone = self.take_turn_at("rehearsal", project).await?;
        let mut by_target: BTreeMap<Option<String>, Vec<Card>> = BTreeMap::new();
        for card in self.store.cards(project).await? {
            if card.role == ColumnRole::Review && board.is_none_or(|board| card.board == *board) {
                by_target.entry(card.run.base_branch.clone()).or_default().push(card);
            }
        }
        let repository = Repository::around(project).await?;
        let mut rehearsal = Rehearsal::default();
        for (target, cards) in by_target {
            let mut results: Vec<RehearsedCard> = cards.iter().map(untried).collect();
            let proofs = match (&repository, target) {
                (Some(repository), Some(target)) => {
                    let merged = self.merge_all(repository, &target, &cards, &mut results).await?;
                    self.try_in_scratch(project, repository, &merged, &cards, &mut results, consent)
                        .await?
                }
                // Cards that ran in place are together already.
                _ => self.check(project, None, &cards, &mut results, consent).await?,
            };
            rehearsal.proofs.extend(proofs);
            rehearsal.cards.extend(results);
        }
        Ok(rehearsal)
    }

    /// Gives a commit with all of the cards but those in conflict.
    async fn merge_all(
        &self,
        repository: &Repository,
        target: &str,
        cards: &[Card],
        results: &mut [RehearsedCard],
    ) -> Result<String> {
        let mut merged = repository.tip(target).await?;
        for (card, result) in cards.iter().zip(results) {
            let Some(git) = self.checkout(card).await? else { continue };
            let Some(work) = git.last_commit(card).await? else { continue };
            match repository.rebase(&work, &merged, &card.title).await {
                Err(WorktreeError::Conflict(files)) => result.conflicts = files,
                other => merged = other?,
            }
        }
        Ok(merged)
    }

    async fn try_in_scratch(
        &self,
        project: &Path,
        repository: &Repository,
        commit: &str,
        cards: &[Card],
        results: &mut [RehearsedCard],
        consent: InstallConsent,
    ) -> Result<Vec<ProofReport>> {
        // Work that was kept off this machine stays off it.
        let remote = match cards.iter().find(|card| card.run.workspace.is_some()) {
            Some(card) => self.worktrees.remote_of(card).await?,
            None => self.worktrees.remote(project, DEFAULT_WORKSPACE).await?,
        };
        let scratch = self.worktree_named("rehearsal", None, project, repository, remote).await?;
        // A kill may have left one.
        scratch.discard().await?;
        ensure_worktree(&self.projects, project, repository, scratch.as_ref(), commit).await?;
        let checking = async {
            let site = self.worktrees.open(project, Some(scratch.as_ref()), None).await?;
            create_database(&site).await?;
            self.check(project, Some(scratch.as_ref()), cards, results, consent).await
        };
        let outcome = checking.await;
        if let Some(left) = shut_down(&self.worktrees, project, scratch.as_ref()).await {
            tracing::warn!("after a rehearsal: {left}");
        }
        scratch.discard().await?;
        outcome
    }

    /// Runs the cards' gates, and gives the replays of all of the project's proofs.
    async fn check(
        &self,
        project: &Path,
        scratch: Option<&dyn Worktree>,
        cards: &[Card],
        results: &mut [RehearsedCard],
        consent: InstallConsent,
    ) -> Result<Vec<ProofReport>> {
        self.run_gates(project, scratch, cards, results, consent).await?;
        let site = self.worktrees.open(project, scratch, None).await?;
        let prover = Prover(&site);
        let names = prover.names().await?;
        if let Some(scratch) = scratch.filter(|_| !names.is_empty()) {
            self.set_up_scratch(scratch, &site, consent).await?;
        }
        prover.prove_all(&names).await
    }

    /// Fails where packages are needed and may not be installed, since every check would fail.
    async fn set_up_scratch(
        &self,
        scratch: &dyn Worktree,
        site: &LoadedProject,
        consent: InstallConsent,
    ) -> Result<()> {
        if consent == InstallConsent::Given {
            set_up(scratch, site, consent, &self.state.closing).await?;
        } else if needs_set_up(site).await {
            let message = "The cards need packages installed, which nobody has agreed to. Ask \
                           the user to rehearse them from the board";
            return Err(Failure::new(ErrorCode::BadRequest, message));
        }
        Ok(())
    }

    /// Cards that share a gate share its run.
    async fn run_gates(
        &self,
        project: &Path,
        scratch: Option<&dyn Worktree>,
        cards: &[Card],
        results: &mut [RehearsedCard],
        consent: InstallConsent,
    ) -> Result<()> {
        let stop = &self.state.closing;
        let mut runs: HashMap<String, GateRun> = HashMap::new();
        for (card, result) in cards.iter().zip(results).filter(|(_, it)| it.conflicts.is_empty()) {
            let site = self.worktrees.open(project, scratch, Some(card)).await?;
            let Some(line) = site.card_gate() else { continue };
            if let Some(scratch) = scratch {
                self.set_up_scratch(scratch, &site, consent).await?;
            }
            if !runs.contains_key(&line) {
                let run = run_command(&site, site.accepted_command(&line).await?, stop).await?;
                runs.insert(line.clone(), run);
            }
            result.gate = runs.get(&line).cloned();
        }
        Ok(())
    }
}

fn untried(card: &Card) -> RehearsedCard {
    let (number, title) = (card.number, card.title.clone());
    RehearsedCard { number, title, conflicts: Vec::new(), gate: None }
}
