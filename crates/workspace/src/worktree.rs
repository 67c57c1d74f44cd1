use std::path::PathBuf;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::local::worktrees::SetUpStart;
use crate::{Copies, HookStage, PackageCopy, PackageInstall, Remote, WorktreeError};

type Result<T> = std::result::Result<T, WorktreeError>;

/// A checkout of a [`Repository`](crate::Repository), on this machine or another. Every commit and
/// tree that it names is in that repository.
#[async_trait]
pub trait Worktree: Send + Sync {
    /// The project's folder in the worktree.
    fn root(&self) -> PathBuf;

    /// None for this machine.
    fn remote(&self) -> Option<&Remote>;

    /// Whether its folder, its git registration and its metadata all exist.
    async fn is_intact(&self) -> Result<bool>;

    /// Makes whatever is missing of the worktree and its branch, which then starts at `start`.
    /// Only a new worktree gets the copies. Gives the place to which a folder in the way was moved.
    async fn ensure(&self, start: &str, copies: Copies) -> Result<Option<PathBuf>>;

    async fn is_set_up(&self) -> Result<bool>;

    async fn forget_set_up(&self) -> Result<()>;

    async fn begin_set_up(&self) -> Result<SetUpStart>;

    /// Notes the files that the set-up left, so that they are not taken for work.
    async fn end_set_up(&self, start: SetUpStart, succeeded: bool) -> Result<()>;

    /// Copies in the result of an earlier install with the same inputs: another worktree's, or the
    /// user's own.
    async fn copy_packages(&self, install: PackageInstall) -> Result<PackageCopy>;

    /// Keeps the install's result for later worktrees. Call it only before any agent has worked here.
    async fn share_packages(&self, install: PackageInstall) -> Result<()>;

    /// Refuses while it holds work that its branch does not have. The branch stays.
    async fn remove(&self) -> Result<()>;

    /// Removes the worktree with all that it holds, but for work in submodules. That is committed in the
    /// project's checkout of them, or else the folder is moved aside, to the place that this gives.
    async fn discard(&self) -> Result<Option<PathBuf>>;

    /// The hash of a tree of the files as they are now. It disturbs nobody who works there.
    async fn snapshot(&self) -> Result<String>;

    /// Commits all that changed, and gives the branch's tip.
    async fn commit(&self, message: &str) -> Result<String>;

    /// Moves the files and the branch to a commit. What was not committed is lost.
    async fn move_to(&self, commit: &str) -> Result<()>;

    /// Brings another commit's changes into the files, with markers where they conflict. The next
    /// commit ends the merge. Gives the files in conflict.
    async fn start_merge(&self, ours: &str, theirs: &str) -> Result<Vec<String>>;

    /// The files of a merge that still have conflict markers.
    async fn unresolved(&self) -> Result<Vec<String>>;

    /// Makes the worktree look as it would to hooks during a `git commit` of the work. The branch in the
    /// repository stays. The message is in `COMMIT_EDITMSG`.
    async fn stage_for_hooks(&self, stage: HookStage) -> Result<()>;

    /// Returns to the work, with what hooks changed as uncommitted changes, and gives the message
    /// as they left it. None where nothing was staged for them.
    async fn unstage(&self) -> Result<Option<String>>;

    /// From now on, snapshots and commits leave out what only services changed.
    async fn attribute(&self, authorship: Authorship) -> Result<()>;

    async fn report(&self) -> Result<WorktreeReport>;
}

/// Who changed which files. Paths are relative to the project.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Authorship {
    /// These are work from now on, whoever else changes them.
    pub by_agent: Vec<String>,
    pub by_services: Vec<String>,
    /// Files that changed during a turn, and that no call's checkpoints show. They are services'
    /// too, unless they lie in an ignored folder, where checkpoints do not look.
    pub unclaimed: Vec<String>,
    /// Whether a log or a SQLite file that changes from now on is a service's. None leaves it so.
    pub has_services: Option<bool>,
    /// How an import would name the files that the work added or deleted, such as `routes/about`.
    pub imports: Vec<String>,
}

/// What a reviewer cannot see in its diff. Paths are relative to the project.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct WorktreeReport {
    /// Files that only services changed.
    pub left_out: Vec<String>,
    /// A tree that has them as they are now, in case one was not a service's after all.
    pub full_tree: Option<String>,
    /// Its own copies of the project's SQLite files.
    pub databases: Vec<String>,
    pub outside_databases: Vec<OutsideDatabase>,
    /// Submodules in which the project's checkout has a branch with the work.
    pub committed_submodules: Vec<String>,
    /// Submodules that the project's checkout could not supply, and that are empty.
    pub missing_submodules: Vec<String>,
    /// Submodules that it could not supply, and in which files were written all the same.
    pub stranded_submodules: Vec<String>,
    /// Git LFS files that are only pointers.
    pub lfs_pointers: Vec<String>,
}

/// A setting that names a database outside the worktree. Its value may be secret, and is not kept.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct OutsideDatabase {
    pub file: String,
    /// The variable, where the file is a `.env` file.
    pub variable: Option<String>,
    pub is_server: bool,
}
