//! The branch that a card starts from and lands on.

use porthole_card::attempts::Attempts;
use porthole_protocol::{Card, ErrorCode, FileDiff};
use porthole_workspace::{Repository, WorktreeError};

use super::checkout::CardBranch;
use super::{CardRuns, refusal};
use crate::Result;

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

/// Where the work of a card that another comes after has landed.
struct Landing {
    branch: String,
    commit: String,
}

impl CardRuns {
    /// The target branch and the commit to start from, which a card's attempts share.
    pub(crate) async fn choose_start(
        &self,
        card: &Card,
        repository: &Repository,
    ) -> Result<(String, String)> {
        let chosen = |card: &Card| card.run.base_branch.clone().zip(card.run.base_commit.clone());
        if let Some(shared) = chosen(card) {
            return Ok(shared);
        }
        let target = self.choose_target(card, repository).await?;
        let start = repository.tip(&target).await?;
        if let Some(attempt) = &card.attempt {
            let share = |all: &mut Attempts| {
                all.start_from(&target, &start);
                Ok(())
            };
            match self.change_attempts(&attempt.of, share).await {
                // One of the attempts has been kept meanwhile.
                Err(failure) if failure.code == ErrorCode::NotFound => {}
                shared => drop(shared?),
            }
        }
        Ok(chosen(&self.store.card(&card.id).await?).unwrap_or((target, start)))
    }

    /// The branch that is checked out, unless it lacks the work of a card that this one comes after.
    async fn choose_target(&self, card: &Card, repository: &Repository) -> Result<String> {
        let current = repository.current_branch().await;
        let landings = self.landings_before(card, repository).await?;
        if landings.is_empty() {
            return Ok(current?);
        }
        let mut branches: Vec<&str> = landings.iter().map(|it| it.branch.as_str()).collect();
        branches.sort_unstable();
        branches.dedup();
        for &branch in current.as_deref().ok().iter().chain(&branches) {
            if has_all(repository, branch, &landings).await? {
                return Ok(branch.to_owned());
            }
        }
        let fault = format!(
            "comes after cards that landed on different branches: {}. Merge those into one, check \
             it out, and run the card again",
            branches.join(", ")
        );
        Err(refusal(card, &fault))
    }

    /// Where the target is gone, the card turns to the branch that is checked out, and says so
    /// before anything lands there.
    pub(crate) async fn target_tip(&self, card: &Card, git: &CardBranch) -> Result<String> {
        if let Some(tip) = git.repository.find_tip(&git.target).await? {
            return Ok(tip);
        }
        let current = git.repository.current_branch().await?;
        let fault =
            format!("was to land on {}, which is gone. Try again to use {current}", git.target);
        self.store.update_card(&card.id, |card| card.run.base_branch = Some(current)).await?;
        Err(refusal(card, &fault))
    }

    /// Merges what has landed on the target into the card's files, and gives the files in conflict.
    /// None where there was nothing to merge.
    pub(crate) async fn merge_target_in(
        &self,
        card: &Card,
        git: &CardBranch,
    ) -> Result<Option<Vec<String>>> {
        let CardBranch { repository, worktree, target, .. } = git;
        let Some(tip) = repository.find_tip(target).await? else { return Ok(None) };
        let work = match worktree.commit(&card.title).await {
            // Its agent can put that right, and so has to get its turn.
            Err(WorktreeError::OffBranch { .. }) => return Ok(None),
            committed => committed?,
        };
        let fork = repository.merge_base(&tip, &work).await?;
        if fork == tip {
            return Ok(None);
        }
        if repository.changed_files(&fork, &tip).await?.iter().any(lists_packages) {
            worktree.forget_set_up().await?;
        }
        let conflicts = worktree.start_merge(&work, &tip).await?;
        self.store.update_card(&card.id, |card| card.run.base_commit = Some(tip)).await?;
        if conflicts.is_empty() {
            worktree.commit(&card.title).await?;
        } else {
            let files = conflicts.join(", ");
            let text = format!("Its agent was handed the conflicts with {target} in {files}.");
            self.comment(card, text).await?;
        }
        Ok(Some(conflicts))
    }

    /// Nothing is known of work whose branch or commit is gone.
    async fn landings_before(&self, card: &Card, repository: &Repository) -> Result<Vec<Landing>> {
        let mut landings = Vec::new();
        if card.after.is_empty() {
            return Ok(landings);
        }
        for Card { number, run, .. } in self.store.cards(&card.project).await? {
            if card.after.contains(&number)
                && run.changed.files > 0
                && let Some((branch, commit)) = run.base_branch.zip(run.commit)
                && repository.find_tip(&branch).await?.is_some()
                && repository.has_commit(&commit).await?
            {
                landings.push(Landing { branch, commit });
            }
        }
        Ok(landings)
    }
}

/// The branch that work landed on has it, also after a squash or a rebase.
async fn has_all(repository: &Repository, branch: &str, landings: &[Landing]) -> Result<bool> {
    let tip = repository.tip(branch).await?;
    for landing in landings.iter().filter(|it| it.branch != branch) {
        if !repository.is_ancestor(&landing.commit, &tip).await? {
            return Ok(false);
        }
    }
    Ok(true)
}

pub(crate) fn lists_packages(file: &FileDiff) -> bool {
    PACKAGE_LISTS.iter().any(|name| file.path.ends_with(name))
}
