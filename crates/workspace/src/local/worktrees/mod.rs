//! Worktrees, and the git work that merges their branches.
//!
//! Merges are worked out among git's objects, and no file is touched until the result is known. So
//! a conflict or a kill leaves nothing half done.

mod checkout;
mod commit;
mod compare;
mod copies;
mod databases;
mod error;
mod generated;
mod git;
mod history;
mod hook_files;
mod hooks;
mod lfs;
mod merge;
mod metadata;
mod moved;
mod packages;
mod private;
mod publish;
mod report;
mod signing;
mod submodule_merge;
mod submodules;
#[cfg(test)]
mod tests;
mod transfer;
mod working_files;
mod worktree;

use std::fs::File;
use std::path::{Path, PathBuf};

pub use self::copies::Copies;
pub use self::databases::is_database_file;
pub use self::error::WorktreeError;
use self::git::Git;
pub use self::history::{Commit, CommittedFile};
pub use self::hooks::{HookRun, HookStage};
pub use self::moved::MovedWorktree;
pub use self::packages::{PackageCopy, PackageInstall, shared_packages};
pub use self::publish::PullRequest;
pub(crate) use self::transfer::RepoConfig;
pub use self::working_files::WorkingFiles;
pub use self::worktree::{LocalWorktree, SetUpStart};
use super::blocking;
use super::sandbox::GitFolders;

type Result<T> = std::result::Result<T, WorktreeError>;

/// The repository that a project lies in. Commits are given by their hashes.
#[derive(Clone)]
pub struct Repository {
    git: Git,
    /// From the top of the repository to the project.
    prefix: PathBuf,
}

impl Repository {
    /// None for a project outside any repository, or in one that ignores it.
    pub async fn around(project: &Path) -> Result<Option<Self>> {
        let Some(folders) = GitFolders::around(project) else {
            return Ok(None);
        };
        let prefix = project.strip_prefix(&folders.top).unwrap_or(project).to_owned();
        let git = Git::new(folders).await?;
        let is_ignored = !prefix.as_os_str().is_empty()
            && git.call(["check-ignore", "--quiet", "--"]).arg(&prefix).succeeds().await?;
        Ok((!is_ignored).then_some(Self { git, prefix }))
    }

    /// The branch that is checked out, if a worktree of it would hold the project.
    pub async fn current_branch(&self) -> Result<String> {
        let branch = self.git.branch().await?.ok_or(WorktreeError::Detached)?;
        let project = format!("refs/heads/{branch}:{}", self.prefix.display());
        match self.git.find(&project).await? {
            Some(_) => Ok(branch),
            None => Err(WorktreeError::NotCommitted(branch)),
        }
    }

    pub async fn tip(&self, branch: &str) -> Result<String> {
        self.find_tip(branch).await?.ok_or_else(|| WorktreeError::NoBranch(branch.to_owned()))
    }

    pub async fn find_tip(&self, branch: &str) -> Result<Option<String>> {
        self.git.find(&format!("refs/heads/{branch}")).await
    }

    pub async fn has_commit(&self, commit: &str) -> Result<bool> {
        Ok(self.git.find(&format!("{commit}^{{commit}}")).await?.is_some())
    }

    /// Whether two commits or trees hold the same files. One that is gone is like no other.
    pub async fn has_same_files(&self, one: &str, other: &str) -> Result<bool> {
        let one = self.git.find(&format!("{one}^{{tree}}")).await?;
        Ok(one.is_some() && one == self.git.find(&format!("{other}^{{tree}}")).await?)
    }

    /// The newest commit that both histories have.
    pub async fn merge_base(&self, one: &str, other: &str) -> Result<String> {
        self.git.call(["merge-base", one, other]).line().await
    }

    pub async fn is_ancestor(&self, earlier: &str, later: &str) -> Result<bool> {
        self.git.call(["merge-base", "--is-ancestor", earlier, later]).succeeds().await
    }

    pub async fn delete_branch(&self, branch: &str) -> Result<()> {
        self.git.call(["update-ref", "-d", &format!("refs/heads/{branch}")]).bytes().await.map(drop)
    }

    /// Gives a commit of `tree` on top of `parent`. No branch moves.
    pub async fn commit_tree(&self, tree: &str, parent: &str, message: &str) -> Result<String> {
        self.git.commit(tree, &[parent], message).await
    }

    /// The worktree need not exist yet. Without a branch it is for scratch work.
    pub fn worktree(&self, folder: PathBuf, branch: Option<String>) -> LocalWorktree {
        LocalWorktree { repository: self.clone(), folder, branch }
    }

    /// From the top of the repository, or of a worktree, to the project.
    pub fn prefix(&self) -> &Path {
        &self.prefix
    }

    fn project(&self) -> PathBuf {
        self.git.folders.top.join(&self.prefix)
    }

    /// Git fails to read its list of worktrees while another git is adding to it.
    async fn lock_worktree_list(&self) -> Result<impl Drop + use<>> {
        struct Lock(File);
        impl Drop for Lock {
            fn drop(&mut self) {
                let _ = self.0.unlock();
            }
        }
        let common = &self.git.folders.common;
        let folder = File::open(common).map_err(WorktreeError::file(common))?;
        let locked = blocking(move || folder.lock().map(|()| Lock(folder))).await;
        locked.map_err(WorktreeError::file(common))
    }

    /// The submodule at this path from the top, if it is checked out.
    async fn submodule(&self, name: &Path) -> Result<Option<Self>> {
        Self::at(&self.git.folders.top.join(name), PathBuf::new()).await
    }

    /// Git in another checkout, if that really is one of this repository.
    fn git_in(&self, top: &Path) -> Option<Git> {
        let is_ours = |it: &GitFolders| it.top == top && it.common == self.git.folders.common;
        GitFolders::around(top).filter(is_ours).map(|folders| self.git.moved_to(folders))
    }
}
