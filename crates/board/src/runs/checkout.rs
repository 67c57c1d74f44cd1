//! Where a card works: its worktree and branch.

use porthole_project::{LoadedProject, project_root, slug};
use porthole_protocol::request::ListChanges;
use porthole_protocol::{Card, CardId, CardStatus, FileDiff, Handle};
use porthole_workspace::{Repository, Worktree};
use porthole_worktrees::{create_database, ensure_worktree};

use super::{CardRuns, refusal};
use crate::Result;

pub(crate) struct CardCheckout {
    /// The project, with its work done in the worktree.
    pub project: LoadedProject,
    /// None for a card that runs in place.
    pub git: Option<CardBranch>,
}

pub(crate) struct CardBranch {
    pub repository: Repository,
    pub worktree: Box<dyn Worktree>,
    pub branch: String,
    /// The branch that it lands on.
    pub target: String,
}

impl CardRuns {
    /// All that the card changed, also what it has not committed yet.
    pub async fn diff(&self, id: &CardId) -> Result<Vec<FileDiff>> {
        let card = self.store.card(id).await?;
        match (self.branch_of(&card).await?, &card.run.session) {
            (Some(git), _) => match git.range(&card, card.run.status.is_busy()).await? {
                Some((from, to)) => Ok(git.repository.diff(&from, &to).await?),
                None => Ok(Vec::new()),
            },
            (None, Some(session)) => {
                ListChanges { session: session.clone() }.handle(&self.changes).await
            }
            (None, None) => Ok(Vec::new()),
        }
    }

    /// Makes what is missing of the card's worktree. The caller holds the card's lock.
    pub(crate) async fn ensure_checkout(&self, card: &mut Card) -> Result<CardCheckout> {
        if card.run.branch.is_none() && card.run.session.is_none() {
            self.choose_branch(card).await?;
        }
        let git = self.branch_of(card).await?;
        if let Some(git) = &git {
            self.repair(card, git).await?;
        }
        let worktree = git.as_ref().map(|git| git.worktree.as_ref());
        let project = self.worktrees.open(&card.project, worktree, Some(card)).await?;
        if git.is_some() {
            create_database(&project).await?;
            self.follow_url(card, &project);
        }
        Ok(CardCheckout { project, git })
    }

    /// None for a card that runs in place, or has not run.
    pub(crate) async fn branch_of(&self, card: &Card) -> Result<Option<CardBranch>> {
        let (Some(branch), Some(target)) = (card.run.branch.clone(), card.run.base_branch.clone())
        else {
            return Ok(None);
        };
        project_root(&card.project)?;
        let gone = || refusal(card, "has a branch in a git repository that is gone. Restore it");
        let repository = Repository::around(&card.project).await?.ok_or_else(gone)?;
        let depth = repository.prefix().components().count();
        let folder = card.run.worktree.as_ref().and_then(|root| root.ancestors().nth(depth));
        let worktree: Box<dyn Worktree> = match (self.worktrees.remote_of(card).await?, folder) {
            (Some(remote), Some(folder)) => {
                Box::new(repository.worktree_on(remote, folder.to_owned(), Some(branch.clone())))
            }
            _ => {
                let folder =
                    self.projects.folders.worktrees_of(&card.project).join(folder_name(card));
                Box::new(repository.worktree(folder, Some(branch.clone())))
            }
        };
        Ok(Some(CardBranch { repository, worktree, branch, target }))
    }

    async fn choose_branch(&self, card: &mut Card) -> Result<()> {
        let Some(repository) = Repository::around(&card.project).await? else {
            return self.check_runs_in_place(card).await;
        };
        let (target, start) = self.choose_start(card, &repository).await?;
        let mut branch = format!("porthole/{}-{}", card.reference(), slug(&card.title));
        while repository.find_tip(&branch).await?.is_some() {
            branch += "-again";
        }
        let remote = self.choose_workspace(card).await?;
        let (folder, on_branch) = (folder_name(card), Some(branch.clone()));
        let worktree =
            self.worktree_named(&folder, on_branch, &card.project, &repository, remote).await?;
        if worktree.remote().is_some() {
            // A discard leaves the worktree behind while its machine is away.
            worktree.discard().await?;
        }
        let root = worktree.root();
        let note = |card: &mut Card| {
            let run = &mut card.run;
            run.branch = Some(branch);
            run.worktree = Some(root);
            run.base_branch = Some(target);
            run.base_commit = Some(start);
        };
        *card = self.store.update_card(&card.id, note).await?;
        Ok(())
    }

    async fn repair(&self, card: &Card, git: &CardBranch) -> Result<()> {
        let had_branch = git.repository.find_tip(&git.branch).await?.is_some();
        let was_intact = git.worktree.is_intact().await?;
        if !was_intact {
            self.projects.close_worktree(git.worktree.as_ref()).await;
        }
        let start = match git.last_commit(card).await? {
            Some(commit) => commit,
            None => git.repository.tip(&git.target).await?,
        };
        let CardBranch { repository, worktree, .. } = git;
        let moved_aside =
            ensure_worktree(&self.projects, &card.project, repository, worktree.as_ref(), &start)
                .await?;
        // A kill may have cut a merge's hooks off.
        worktree.unstage().await?;
        if card.run.session.is_some() && !(had_branch && was_intact) {
            let lost = if was_intact { "branch" } else { "worktree" };
            let mut text = format!("The {lost} was gone, and was made again from {}.", &start[..7]);
            if let Some(place) = moved_aside {
                text += &format!(" What was left of it is in {}.", place.display());
            }
            self.comment(card, text).await?;
        }
        Ok(())
    }
}

/// Several people may share one account on another machine, and each has a card of that number.
/// Attempts have their card's number too.
fn folder_name(card: &Card) -> String {
    if card.run.workspace.is_none() && card.run.attempt_letter.is_none() {
        return format!("card-{}", card.number);
    }
    let id = porthole_text::content_hash(card.id.as_str().as_bytes());
    format!("card-{}-{}", card.number, &id[..8])
}

impl CardBranch {
    pub async fn changed_files(&self, card: &Card) -> Result<Vec<FileDiff>> {
        self.changed_in(self.range(card, card.run.status.is_busy()).await?).await
    }

    /// The changes with the files as they are now, also where those are on another machine.
    pub async fn changed_files_now(&self, card: &Card) -> Result<Vec<FileDiff>> {
        self.changed_in(self.range(card, true).await?).await
    }

    async fn changed_in(&self, range: Option<(String, String)>) -> Result<Vec<FileDiff>> {
        match range {
            Some((from, to)) => Ok(self.repository.changed_files(&from, &to).await?),
            None => Ok(Vec::new()),
        }
    }

    /// The worktree's files as a tree. None where it is gone, or on another machine.
    pub async fn local_snapshot(&self) -> Result<Option<String>> {
        if self.worktree.remote().is_some() || !self.worktree.is_intact().await? {
            return Ok(None);
        }
        Ok(Some(self.worktree.snapshot().await?))
    }

    /// The branch's tip. A deleted branch's commits stay in git for weeks, and the card knows them.
    pub async fn last_commit(&self, card: &Card) -> Result<Option<String>> {
        let is_open = card.run.status != CardStatus::Done;
        let tip = self.repository.find_tip(&self.branch).await?.filter(|_| is_open);
        for commit in [&tip, &card.run.commit, &card.run.base_commit].into_iter().flatten() {
            if self.repository.has_commit(commit).await? {
                return Ok(Some(commit.clone()));
            }
        }
        Ok(None)
    }

    pub async fn delete_branch(&self) -> Result<()> {
        Ok(self.repository.delete_branch(&self.branch).await?)
    }

    /// From where the card left its target, to its files as they are now.
    async fn range(&self, card: &Card, asks_remote: bool) -> Result<Option<(String, String)>> {
        let Some(last) = self.last_commit(card).await? else {
            return Ok(None);
        };
        let is_open = card.run.status != CardStatus::Done;
        let from = match self.repository.find_tip(&self.target).await?.filter(|_| is_open) {
            Some(target) => Some(self.repository.merge_base(&target, &last).await?),
            None => card.run.base_commit.clone(),
        };
        // A card at rest has committed, so its review does not need another machine to be up.
        let may_differ = self.worktree.remote().is_none() || asks_remote;
        let has_files = is_open && may_differ && self.worktree.is_intact().await?;
        let to = if has_files { self.worktree.snapshot().await? } else { last };
        Ok(from.map(|from| (from, to)))
    }
}
