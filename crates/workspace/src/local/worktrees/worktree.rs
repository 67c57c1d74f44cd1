//! Making a worktree, repairing it, and removing it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use super::git::Git;
use super::metadata::{Stamp, WorktreeMetadata};
use super::{Copies, HookStage, PackageCopy, PackageInstall, Repository, Result, WorktreeError};
use crate::local::blocking;
use crate::{Authorship, Remote, Worktree, WorktreeReport};

/// A git that is alive gives a worktree's index back well within this.
const LOCK_TIMEOUT: Duration = Duration::from_secs(5);

pub struct LocalWorktree {
    pub(super) repository: Repository,
    pub(super) folder: PathBuf,
    pub(super) branch: Option<String>,
}

/// The untracked files from before a set-up.
#[derive(Serialize, Deserialize)]
pub struct SetUpStart(Vec<String>);

#[async_trait]
impl Worktree for LocalWorktree {
    fn root(&self) -> PathBuf {
        self.folder.iter().chain(&self.repository.prefix).collect()
    }

    fn remote(&self) -> Option<&Remote> {
        None
    }

    async fn is_intact(&self) -> Result<bool> {
        Ok(self.open().is_ok())
    }

    async fn ensure(&self, start: &str, copies: Copies) -> Result<Option<PathBuf>> {
        if self.is_intact().await? {
            self.clear_abandoned_lock().await?;
            self.ensure_branch(start).await?;
            return self.update_private_repository(self.open()?.0).await.map(|_| None);
        }
        self.make(start, copies).await
    }

    async fn is_set_up(&self) -> Result<bool> {
        Ok(WorktreeMetadata::read(&self.folder).is_some_and(|metadata| metadata.is_set_up))
    }

    async fn forget_set_up(&self) -> Result<()> {
        WorktreeMetadata { is_set_up: false, ..self.open()?.1 }.write(&self.folder)
    }

    async fn begin_set_up(&self) -> Result<SetUpStart> {
        let (git, metadata) = self.open()?;
        let untracked =
            self.changes(&git, &metadata).await?.into_iter().filter(|it| it.is_untracked);
        Ok(SetUpStart(untracked.map(|it| it.name.to_string_lossy().into_owned()).collect()))
    }

    async fn end_set_up(&self, SetUpStart(before): SetUpStart, succeeded: bool) -> Result<()> {
        let (git, mut metadata) = self.open()?;
        for change in self.changes(&git, &WorktreeMetadata::default()).await? {
            let name = change.name.to_string_lossy().into_owned();
            if change.is_untracked && !before.contains(&name) {
                metadata.made.insert(name, Stamp::of(&self.folder.join(&change.name)));
            }
        }
        metadata.is_set_up = succeeded;
        metadata.write(&self.folder)
    }

    async fn copy_packages(&self, install: PackageInstall) -> Result<PackageCopy> {
        self.copy_packages_in(install).await
    }

    async fn share_packages(&self, install: PackageInstall) -> Result<()> {
        self.offer_packages(install).await
    }

    async fn remove(&self) -> Result<()> {
        if self.folder.exists() {
            let (git, metadata) = self.open()?;
            self.share_branch(&git, &self.head(&git).await?).await?;
            let changes = self.changes(&git, &metadata).await?;
            let mut files = metadata.edited_copies(&self.folder);
            files.extend(changes.iter().map(|change| change.name.display().to_string()));
            files.extend(self.unsaved_submodules(&git, &metadata).await?);
            files.extend(self.repository.missing_refs(&git).await?);
            if !files.is_empty() {
                return Err(WorktreeError::Unsaved { folder: self.folder.clone(), files });
            }
        }
        self.delete().await
    }

    async fn discard(&self) -> Result<Option<PathBuf>> {
        // Git keeps the branch's commits for weeks, but nothing of a submodule's.
        let may_hold_work = self.branch.is_some() && self.is_intact().await?;
        let is_unsaved = may_hold_work && !self.save_submodules().await.unwrap_or(false);
        let kept = if is_unsaved { self.move_aside()? } else { None };
        self.delete().await.map(|()| kept)
    }

    async fn snapshot(&self) -> Result<String> {
        self.write_tree().await
    }

    async fn commit(&self, message: &str) -> Result<String> {
        self.commit_all(message).await
    }

    async fn move_to(&self, commit: &str) -> Result<()> {
        self.reset_to(commit).await
    }

    async fn start_merge(&self, ours: &str, theirs: &str) -> Result<Vec<String>> {
        self.merge_in(ours, theirs).await
    }

    async fn unresolved(&self) -> Result<Vec<String>> {
        Ok(self.marked_files())
    }

    async fn stage_for_hooks(&self, stage: HookStage) -> Result<()> {
        self.enter_hook_stage(stage).await
    }

    async fn unstage(&self) -> Result<Option<String>> {
        self.leave_hook_stage().await
    }

    async fn attribute(&self, authorship: Authorship) -> Result<()> {
        self.record_authorship(authorship).await
    }

    async fn report(&self) -> Result<WorktreeReport> {
        self.build_report().await
    }
}

impl LocalWorktree {
    /// Whether one was made there and not removed, whatever has become of it since.
    pub fn was_made(folder: &Path) -> bool {
        WorktreeMetadata::path(folder).exists()
    }

    /// Gives the place to which a folder in the way was moved.
    pub(crate) async fn make(&self, start: &str, copies: Copies) -> Result<Option<PathBuf>> {
        self.ensure_branch(start).await?;
        let moved_aside = self.move_aside()?;
        if let Err(error) = self.create(start, copies).await {
            // Nobody has worked in it yet, and on a full disk it takes the room for the next try.
            let _ = self.delete().await;
            return Err(error);
        }
        Ok(moved_aside)
    }

    /// Gives whether the project's checkout now has all the work in them.
    async fn save_submodules(&self) -> Result<bool> {
        let (git, mut metadata) = self.open()?;
        if !self.folder.join(".gitmodules").exists() {
            return Ok(true);
        }
        let (_, made) = self.tree_of(&git, Path::new(""), &metadata, "Discarded work").await?;
        self.keep_commits(made, &mut metadata).await?;
        Ok(self.unsaved_submodules(&git, &metadata).await?.is_empty())
    }

    async fn delete(&self) -> Result<()> {
        let folder = self.folder.clone();
        // First, so that what a kill leaves of the folder is not taken for a whole worktree.
        let _ = std::fs::remove_file(WorktreeMetadata::path(&folder));
        if folder.exists() {
            let removed = blocking(move || std::fs::remove_dir_all(folder)).await;
            removed.map_err(WorktreeError::file(&self.folder))?;
        }
        self.unregister().await
    }

    async fn ensure_branch(&self, start: &str) -> Result<()> {
        if let Some(branch) = &self.branch
            && self.repository.find_tip(branch).await?.is_none()
        {
            let name = format!("refs/heads/{branch}");
            self.repository.git.call(["update-ref", &name, start, ""]).bytes().await?;
        }
        Ok(())
    }

    /// A command's git dies with Porthole, and its lock would then keep the work from being saved.
    async fn clear_abandoned_lock(&self) -> Result<()> {
        let lock = self.open()?.0.folders.own.join("index.lock");
        let taken_at = || lock.symlink_metadata().and_then(|it| it.modified()).ok();
        let Some(taken) = taken_at() else { return Ok(()) };
        let age = taken.elapsed().unwrap_or_default();
        tokio::time::sleep(LOCK_TIMEOUT.saturating_sub(age)).await;
        if taken_at() == Some(taken) {
            std::fs::remove_file(&lock).map_err(WorktreeError::file(&lock))?;
        }
        Ok(())
    }

    pub(super) fn open(&self) -> Result<(Git, WorktreeMetadata)> {
        let opened = self.git().zip(WorktreeMetadata::read(&self.folder));
        opened.ok_or_else(|| WorktreeError::Gone(self.folder.clone()))
    }

    fn move_aside(&self) -> Result<Option<PathBuf>> {
        let _ = std::fs::remove_file(WorktreeMetadata::path(&self.folder));
        let mut places = (1..).map(|n| self.folder.with_added_extension(format!("kept-{n}")));
        let place = places.find(|place| !place.exists()).filter(|_| self.folder.exists());
        if let Some(place) = &place {
            std::fs::rename(&self.folder, place).map_err(WorktreeError::file(&self.folder))?;
        }
        Ok(place)
    }

    /// Unlike `git worktree prune`, it leaves the person's own missing worktrees alone.
    async fn unregister(&self) -> Result<()> {
        let _alone = self.repository.lock_worktree_list().await?;
        let remove = self.repository.git.call(["worktree", "remove", "--force", "--force"]);
        // It fails where git does not know the folder.
        let _ = remove.arg(&self.folder).bytes().await;
        Ok(())
    }

    async fn create(&self, start: &str, copies: Copies) -> Result<()> {
        self.unregister().await?;
        let add = self.repository.git.call(["worktree", "add", "--quiet", "--no-checkout"]);
        let add = match &self.branch {
            Some(branch) => add.arg(&self.folder).arg(branch),
            None => add.arg("--detach").arg(&self.folder).arg(start),
        };
        let alone = self.repository.lock_worktree_list().await?;
        add.bytes().await?;
        drop(alone);

        let git = self.repository.git_in(&self.folder);
        let git = git.ok_or_else(|| WorktreeError::Gone(self.folder.clone()))?;
        let git = self.update_private_repository(git).await?;
        git.call(["read-tree", "--reset", "-u", "HEAD"]).bytes().await?;
        let folder = self.folder.clone();
        let mut metadata = blocking(move || copies.copy_into(&folder)).await?;
        metadata.saved = git.find("HEAD^{tree}").await?;
        self.check_out_submodules(&git, Path::new(""), &mut metadata).await?;
        metadata.write(&self.folder)
    }
}
