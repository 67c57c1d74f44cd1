//! One trial of a rehearsal: some cards merged in a scratch worktree, and checked there.

use std::collections::HashMap;
use std::path::Path;

use porthole_project::LoadedProject;
use porthole_proofs::Prover;
use porthole_protocol::{Card, CardNumber, DEFAULT_WORKSPACE, GateRun, ProofReport, bad_request};
use porthole_workspace::{Repository, Worktree, WorktreeError};
use porthole_worktrees::{
    InstallConsent, create_database, ensure_worktree, needs_set_up, run_command, set_up, shut_down,
};

use super::CardRuns;
use crate::Result;

#[derive(Default)]
pub(super) struct Trial {
    /// With a conflict, nothing else was run.
    pub conflicts: Vec<String>,
    pub gates: Vec<(CardNumber, GateRun)>,
    /// The replays of all of the project's proofs.
    pub proofs: Vec<ProofReport>,
}

/// Runs trials of cards that have the same target.
pub(super) struct TrialRunner<'a> {
    runs: &'a CardRuns,
    project: &'a Path,
    cards: &'a [Card],
    consent: InstallConsent,
    /// None for cards that ran in place, which are together already.
    commits: Option<Commits>,
}

/// Taken once, so that all trials are of the same work.
struct Commits {
    repository: Repository,
    target: String,
    of_cards: HashMap<CardNumber, String>,
}

impl<'a> TrialRunner<'a> {
    pub async fn new(
        runs: &'a CardRuns,
        project: &'a Path,
        cards: &'a [Card],
        consent: InstallConsent,
    ) -> Result<Self> {
        let mut commits: Option<Commits> = None;
        for card in cards {
            let Some(git) = runs.branch_of(card).await? else { continue };
            let target = git.repository.tip(&git.target).await?;
            let lost = || super::refusal(card, "has lost its commits. Run it again, or discard it");
            let mut work = git.last_commit(card).await?.ok_or_else(lost)?;
            if let Some(tree) = git.local_snapshot().await? {
                work = git.repository.commit_tree(&tree, &work, &card.title).await?;
            }
            let first = Commits { repository: git.repository, target, of_cards: HashMap::new() };
            commits.get_or_insert(first).of_cards.insert(card.number, work);
        }
        Ok(Self { runs, project, cards, consent, commits })
    }

    pub fn can_leave_cards_out(&self) -> bool {
        self.commits.is_some()
    }

    /// An empty set tries the target branch alone.
    pub async fn run(&self, set: &[CardNumber]) -> Result<Trial> {
        let cards: Vec<&Card> = self.cards.iter().filter(|it| set.contains(&it.number)).collect();
        let Some(Commits { repository, target, of_cards }) = &self.commits else {
            return self.check(None, &cards).await;
        };
        let mut merged = target.clone();
        for card in &cards {
            let Some(work) = of_cards.get(&card.number) else { continue };
            merged = match repository.rebase(work, &merged, &card.title).await {
                Err(WorktreeError::Conflict(conflicts)) => {
                    return Ok(Trial { conflicts, ..Trial::default() });
                }
                other => other?,
            };
        }
        self.check_in_scratch(repository, &merged, &cards).await
    }

    /// Each trial has a new worktree, since caches and databases of another would sway it.
    async fn check_in_scratch(
        &self,
        repository: &Repository,
        commit: &str,
        cards: &[&Card],
    ) -> Result<Trial> {
        let Self { runs, project, .. } = *self;
        // Work that was kept off this machine stays off it.
        let remote = match self.cards.iter().find(|card| card.run.workspace.is_some()) {
            Some(card) => runs.worktrees.remote_of(card).await?,
            None => runs.worktrees.remote(project, DEFAULT_WORKSPACE).await?,
        };
        let scratch = runs.worktree_named("rehearsal", None, project, repository, remote).await?;
        let scratch = scratch.as_ref();
        // A kill may have left one.
        scratch.discard().await?;
        ensure_worktree(&runs.projects, project, repository, scratch, commit).await?;
        let checking = async {
            create_database(&runs.worktrees.open(project, Some(scratch), None).await?).await?;
            self.check(Some(scratch), cards).await
        };
        let trial = checking.await;
        if let Some(left) = shut_down(&runs.worktrees, project, scratch).await {
            tracing::warn!("after a rehearsal: {left}");
        }
        scratch.discard().await?;
        trial
    }

    async fn check(&self, scratch: Option<&dyn Worktree>, cards: &[&Card]) -> Result<Trial> {
        let gates = self.run_gates(scratch, cards).await?;
        let project = self.runs.worktrees.open(self.project, scratch, None).await?;
        let names = Prover(&project).names().await?;
        if !names.is_empty() {
            self.install(scratch, &project).await?;
        }
        let proofs = Prover(&project).prove_all(&names).await?;
        Ok(Trial { conflicts: Vec::new(), gates, proofs })
    }

    /// Cards that share a gate share its run.
    async fn run_gates(
        &self,
        scratch: Option<&dyn Worktree>,
        cards: &[&Card],
    ) -> Result<Vec<(CardNumber, GateRun)>> {
        let mut gates: Vec<(CardNumber, GateRun)> = Vec::new();
        for &card in cards {
            let project = self.runs.worktrees.open(self.project, scratch, Some(card)).await?;
            let Some(line) = project.card_gate() else { continue };
            let run = match gates.iter().find(|(_, run)| run.command == line) {
                Some((_, run)) => run.clone(),
                None => {
                    self.install(scratch, &project).await?;
                    let command = project.accepted_command(&line).await?;
                    run_command(&project, command, &self.runs.state.closing).await?
                }
            };
            gates.push((card.number, run));
        }
        Ok(gates)
    }

    /// Fails where packages are needed and may not be installed, since every check would fail.
    async fn install(&self, scratch: Option<&dyn Worktree>, project: &LoadedProject) -> Result<()> {
        let Some(scratch) = scratch else { return Ok(()) };
        if self.consent == InstallConsent::Given {
            set_up(scratch, project, self.consent, &self.runs.state.closing).await?;
        } else if needs_set_up(project).await {
            return Err(bad_request(
                "The cards need packages installed, which nobody has agreed to. Ask the user to \
                 rehearse them from the board",
            ));
        }
        Ok(())
    }
}
