//! The requests that list, show, stage and revert changes.

use std::path::Component;

use porthole_protocol::request::{
    GetGitState, GetReviewDiff, ListChangedFiles, RevertChange, StageChanges, UndoRevert,
    UnstageChanges,
};
use porthole_protocol::{
    CardStatus, ChangeScope, ChangedFile, Changes, Comparison, ErrorCode, Failure, FileChange,
    GitPlace, GitState, Handle, ReviewDiff, bad_request, failure,
};
use tokio::sync::MutexGuard;

use crate::patch::without_lines;
use crate::repo::{Repo, key_of};
use crate::{Repositories, Result, chat, stale};

impl Handle<Repositories> for GetGitState {
    async fn handle(self, git: &Repositories) -> Result<Option<GitState>> {
        let Some(repo) = Repo::open(git.workspace(&self.place).await?).await? else {
            return Ok(None);
        };
        let card = git.card(&self.place, &repo).await?.map(|card| card.id);
        let base = git.base(&self.place, &repo).await?;
        Ok(Some(GitState { card, base, ..repo.state().await? }))
    }
}

impl Handle<Repositories> for ListChangedFiles {
    async fn handle(self, git: &Repositories) -> Result<Vec<ChangedFile>> {
        let comparison = match self.scope {
            ChangeScope::Turn => Comparison::Turn,
            ChangeScope::Chat => Comparison::Chat,
            ChangeScope::Uncommitted => {
                return git.repo(&self.place).await?.uncommitted_files().await;
            }
            ChangeScope::Branch => {
                let repo = git.repo(&self.place).await?;
                return repo.branch_files(&git.fork(&self.place, &repo).await?).await;
            }
        };
        let changes = git.chat_changes(&self.place, comparison, None).await?;
        let workspace = git.workspace(&self.place).await?;
        Ok(chat::describe_all(workspace.as_ref(), &changes, comparison).await)
    }
}

impl Handle<Repositories> for GetReviewDiff {
    async fn handle(self, git: &Repositories) -> Result<ReviewDiff> {
        let Self { place, file } = &self;
        if !is_of_chat(file) {
            let repo = git.repo(place).await?;
            return repo.review(file, git.fork_for(place, &repo, file).await?.as_deref()).await;
        }
        Ok(match git.chat_changes(place, file.comparison, Some(&file.path)).await?.first() {
            Some(change) => chat::review(git.workspace(place).await?.as_ref(), change, file).await,
            None => without_lines(file, None),
        })
    }
}

impl Handle<Repositories> for StageChanges {
    async fn handle(self, git: &Repositories) -> Result<()> {
        let _editing = git.begin_edit(&self.place).await?;
        let repo = git.repo(&self.place).await?;
        match (self.hunk, self.paths.as_slice()) {
            (None, paths) => repo.stage(paths).await,
            (Some(hunk), [path]) => repo.move_hunk(path, Comparison::Unstaged, &hunk).await,
            _ => Err(bad_request("A hunk belongs to one file")),
        }
    }
}

impl Handle<Repositories> for UnstageChanges {
    async fn handle(self, git: &Repositories) -> Result<()> {
        let _editing = git.begin_edit(&self.place).await?;
        let repo = git.repo(&self.place).await?;
        match (self.hunk, self.paths.as_slice()) {
            (None, paths) => repo.unstage(paths).await,
            (Some(hunk), [path]) => repo.move_hunk(path, Comparison::Staged, &hunk).await,
            _ => Err(bad_request("A hunk belongs to one file")),
        }
    }
}

impl Handle<Repositories> for RevertChange {
    async fn handle(self, git: &Repositories) -> Result<Vec<FileChange>> {
        let (place, file, hunk) = (&self.place, &self.file, self.hunk.as_deref());
        let _editing = git.begin_edit(place).await?;
        let reverted = if is_of_chat(file) {
            let changes = git.chat_changes(place, file.comparison, Some(&file.path)).await?;
            let workspace = git.workspace(place).await?;
            chat::revert(workspace.as_ref(), changes.first().ok_or_else(stale)?, file, hunk).await?
        } else {
            let repo = git.repo(place).await?;
            let fork = git.fork_for(place, &repo, file).await?;
            Box::pin(repo.revert(file, fork.as_deref(), hunk)).await?
        };
        git.note_changed_files(place).await?;
        Ok(reverted)
    }
}

impl Handle<Repositories> for UndoRevert {
    async fn handle(self, git: &Repositories) -> Result<Changes> {
        let _editing = git.begin_edit(&self.place).await?;
        let workspace = git.workspace(&self.place).await?;
        let is_plain = |it: &FileChange| {
            it.path.is_absolute() && !it.path.components().any(|part| part == Component::ParentDir)
        };
        if !self.reverted.iter().all(is_plain) {
            return Err(bad_request("That is not what a revert gave"));
        }
        let reversed: Vec<FileChange> = self.reverted.iter().map(FileChange::reversed).collect();
        let restored = workspace.restore(&reversed).await.map_err(failure(ErrorCode::Files))?;
        git.note_changed_files(&self.place).await?;
        Ok(restored)
    }
}

fn is_of_chat(file: &ChangedFile) -> bool {
    matches!(file.comparison, Comparison::Turn | Comparison::Chat)
}

impl Repositories {
    async fn chat_changes(
        &self,
        place: &GitPlace,
        comparison: Comparison,
        path: Option<&str>,
    ) -> Result<Vec<FileChange>> {
        match &place.session {
            Some(session) => {
                self.changes.remaining(session, comparison == Comparison::Turn, path).await
            }
            None => Ok(Vec::new()),
        }
    }

    /// The commit at which the branch left its base.
    pub(crate) async fn fork(&self, place: &GitPlace, repo: &Repo) -> Result<String> {
        let Some(base) = self.base(place, repo).await? else {
            return Err(bad_request("There is no main branch to compare with. Choose a base"));
        };
        let fork = repo.answer(&["merge-base", "--end-of-options", &base, "HEAD"]).await?;
        fork.ok_or_else(|| {
            bad_request(format!("The branch shares no commit with {base}. Choose another base"))
        })
    }

    async fn fork_for(
        &self,
        place: &GitPlace,
        repo: &Repo,
        file: &ChangedFile,
    ) -> Result<Option<String>> {
        if file.comparison != Comparison::Branch {
            return Ok(None);
        }
        self.fork(place, repo).await.map(Some)
    }

    async fn begin_edit(&self, place: &GitPlace) -> Result<MutexGuard<'_, ()>> {
        let editing = self.editing.lock().await;
        self.tasks.check_idle(&key_of(self.workspace(place).await?.as_ref()))?;
        self.check_card_at_rest(place).await?;
        Ok(editing)
    }

    /// The board has the worktree's index and files to itself while it checks or merges them.
    pub(crate) async fn check_card_at_rest(&self, place: &GitPlace) -> Result<()> {
        let Some(session) = &place.session else { return Ok(()) };
        let card = self.changes.store.card_of_session(&place.project, session).await?;
        match card.map(|card| card.run.status) {
            Some(status @ (CardStatus::SettingUp | CardStatus::Checking | CardStatus::Merging)) => {
                Err(Failure::new(
                    ErrorCode::Busy,
                    format!("The card is {status}. Wait for that to end"),
                ))
            }
            _ => Ok(()),
        }
    }

    pub(crate) async fn note_changed_files(&self, place: &GitPlace) -> Result<()> {
        match &place.session {
            Some(session) => self.changes.outdate_evidence_of(session).await,
            None => Ok(()),
        }
    }
}
