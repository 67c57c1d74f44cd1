//! Where a card works: its worktree and branch, from their making to their removal.

use porthole_project::{LoadedProject, slug};
use porthole_protocol::request::ListChanges;
use porthole_protocol::{
    Card, CardComment, CardId, CardRun, CardStatus, ColumnRole, CommentAuthor, FileDiff, Handle,
};
use porthole_workspace::{Repository, Worktree, WorktreeError};
use porthole_worktrees::{create_database, ensure_worktree, shut_down};

use super::{CardRuns, refusal};
use crate::Result;

pub(crate) struct Place {
    pub site: LoadedProject,
    /// None for a card that runs in place.
    pub git: Option<Checkout>,
}

pub(crate) struct Checkout {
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
        match (self.checkout(&card).await?, &card.run.session) {
            (Some(git), _) => match git.range(&card).await? {
                Some((from, to)) => Ok(git.repository.diff(&from, &to).await?),
                None => Ok(Vec::new()),
            },
            (None, Some(session)) => {
                ListChanges { session: session.clone() }.handle(&self.changes).await
            }
            (None, None) => Ok(Vec::new()),
        }
    }

    /// For a card that is about to be deleted. It refuses where that would lose work.
    pub async fn release(&self, id: &CardId) -> Result<()> {
        let (card, _claim) = self.claim(id).await?;
        if card.run.worktree.is_some()
            && let Some(git) = self.checkout(&card).await?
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
        if self.store.card(id).await?.role == ColumnRole::Running {
            self.stop(id).await?;
        }
        let (card, _claim) = self.claim(id).await?;
        if let Some(git) = self.checkout(&card).await? {
            self.shut_down_card(&card, &git).await?;
            match git.worktree.discard().await {
                // Or a machine that is gone for good would hold the card for ever.
                Err(WorktreeError::Remote(fault)) => {
                    let folder = git.worktree.root();
                    self.remark(&card, format!("{} was left there. {fault}", folder.display()))
                        .await?;
                }
                discarded => {
                    if let Some(kept) = discarded? {
                        let text = "Its submodules hold work that no commit has, which is now in";
                        self.remark(&card, format!("{text} {}.", kept.display())).await?;
                    }
                }
            }
            git.delete_branch().await?;
        } else if card.role != ColumnRole::Done {
            self.undo_in_place(&card).await?;
        }
        self.projects.browser_of(&card).close().await;
        let forget = |card: &mut Card| match card.role {
            ColumnRole::Done => card.run.worktree = None,
            _ => (card.role, card.run) = (ColumnRole::Backlog, CardRun::default()),
        };
        Ok(self.store.update_card(id, forget).await?)
    }

    /// A card in a folder with no git has changed the project's own files.
    async fn undo_in_place(&self, card: &Card) -> Result<()> {
        let Some(session) = &card.run.session else { return Ok(()) };
        if self.store.session(session).await.is_err() {
            let text = "Its changes stay in the project, since its chat was deleted.";
            return self.remark(card, text.to_owned()).await;
        }
        let left = self.changes.undo_all_files(session).await?;
        let left: Vec<_> =
            left.iter().map(|it| format!("- {}: {}", it.path.display(), it.reason)).collect();
        if left.is_empty() {
            return Ok(());
        }
        self.remark(card, format!("These changes were not taken back:\n{}", left.join("\n"))).await
    }

    /// Makes what is missing of the card's worktree. The caller holds the claim.
    pub(crate) async fn settle_in(&self, card: &mut Card) -> Result<Place> {
        if card.run.branch.is_none() && card.run.session.is_none() {
            self.choose_branch(card).await?;
        }
        let git = self.checkout(card).await?;
        if let Some(git) = &git {
            self.mend(card, git).await?;
        }
        let worktree = git.as_ref().map(|git| git.worktree.as_ref());
        let site = self.worktrees.open(&card.project, worktree, Some(card)).await?;
        if git.is_some() {
            create_database(&site).await?;
            self.follow_url(card, &site);
        }
        Ok(Place { site, git })
    }

    /// None for a card that runs in place, or has not run.
    pub(crate) async fn checkout(&self, card: &Card) -> Result<Option<Checkout>> {
        let (Some(branch), Some(target)) = (card.run.branch.clone(), card.run.base_branch.clone())
        else {
            return Ok(None);
        };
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
        Ok(Some(Checkout { repository, worktree, branch, target }))
    }

    /// Porthole's own word on what happened, kept with the card's comments.
    pub(crate) async fn remark(&self, card: &Card, text: String) -> Result<()> {
        let at = porthole_store::now();
        let comment = CardComment { author: CommentAuthor::Agent, text, place: None, at };
        self.store.update_card(&card.id, |card| card.comments.push(comment)).await?;
        Ok(())
    }

    pub(crate) async fn shut_down_card(&self, card: &Card, git: &Checkout) -> Result<()> {
        match shut_down(&self.worktrees, &card.project, git.worktree.as_ref()).await {
            Some(left) => self.remark(card, left).await,
            None => Ok(()),
        }
    }

    async fn choose_branch(&self, card: &mut Card) -> Result<()> {
        let Some(repository) = Repository::around(&card.project).await? else {
            return self.check_runs_in_place(card).await;
        };
        let target = repository.current_branch().await?;
        let start = repository.tip(&target).await?;
        let mut branch = format!("porthole/{}-{}", card.number, slug(&card.title));
        while repository.find_tip(&branch).await?.is_some() {
            branch += "-again";
        }
        let remote = self.choose_workspace(card).await?;
        let (folder, on_branch) = (folder_name(card), Some(branch.clone()));
        let worktree =
            self.worktree_named(&folder, on_branch, &card.project, &repository, remote).await?;
        if worktree.remote().is_some() {
            // It and its branch are left where the work was discarded while that machine was away.
            worktree.discard().await?;
        }
        let root = worktree.root();
        let note = |card: &mut Card| {
            let run = &mut card.run;
            (run.branch, run.worktree) = (Some(branch), Some(root));
            (run.base_branch, run.base_commit) = (Some(target), Some(start));
        };
        *card = self.store.update_card(&card.id, note).await?;
        Ok(())
    }

    async fn mend(&self, card: &Card, git: &Checkout) -> Result<()> {
        let had_branch = git.repository.find_tip(&git.branch).await?.is_some();
        let was_whole = git.worktree.is_whole().await?;
        if !was_whole {
            self.projects.close_worktree(git.worktree.as_ref()).await;
        }
        let start = match git.last_commit(card).await? {
            Some(commit) => commit,
            None => git.repository.tip(&git.target).await?,
        };
        let Checkout { repository, worktree, .. } = git;
        let moved_aside =
            ensure_worktree(&self.projects, &card.project, repository, worktree.as_ref(), &start)
                .await?;
        // A kill may have cut a merge's hooks off.
        worktree.unstage().await?;
        if card.run.session.is_some() && !(had_branch && was_whole) {
            let lost = if was_whole { "branch" } else { "worktree" };
            let mut text = format!("The {lost} was gone, and was made again from {}.", &start[..7]);
            if let Some(place) = moved_aside {
                text += &format!(" What was left of it is in {}.", place.display());
            }
            self.remark(card, text).await?;
        }
        Ok(())
    }
}

/// Several people may share one account on another machine, and each has a card of that number.
fn folder_name(card: &Card) -> String {
    if card.run.workspace.is_none() {
        return format!("card-{}", card.number);
    }
    let id = porthole_text::content_hash(card.id.as_str().as_bytes());
    format!("card-{}-{}", card.number, &id[..8])
}

impl Checkout {
    pub async fn changed_files(&self, card: &Card) -> Result<Vec<FileDiff>> {
        match self.range(card).await? {
            Some((from, to)) => Ok(self.repository.changed_files(&from, &to).await?),
            None => Ok(Vec::new()),
        }
    }

    /// For a card whose claim the caller holds. It looks at the files, wherever they are.
    pub async fn changed_files_now(&self, card: &Card) -> Result<Vec<FileDiff>> {
        let mut at_work = card.clone();
        at_work.run.status = CardStatus::Working;
        self.changed_files(&at_work).await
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
    async fn range(&self, card: &Card) -> Result<Option<(String, String)>> {
        let Some(last) = self.last_commit(card).await? else {
            return Ok(None);
        };
        let is_open = card.run.status != CardStatus::Done;
        let from = match self.repository.find_tip(&self.target).await?.filter(|_| is_open) {
            Some(target) => Some(self.repository.fork_point(&target, &last).await?),
            None => card.run.base_commit.clone(),
        };
        // A card at rest has committed, so its review does not need another machine to be up.
        let may_differ = self.worktree.remote().is_none() || card.run.status.is_busy();
        let has_files = is_open && may_differ && self.worktree.is_whole().await?;
        let to = if has_files { self.worktree.snapshot().await? } else { last };
        Ok(from.map(|from| (from, to)))
    }
}
