use std::path::PathBuf;

use async_trait::async_trait;

use crate::local::worktrees::SetUpStart;
use crate::{Remote, WorktreeError};

type Result<T> = std::result::Result<T, WorktreeError>;

/// A checkout of a [`Repository`](crate::Repository), on this machine or another. Every commit and
/// tree that it names is in that repository.
#[async_trait]
pub trait Worktree: Send + Sync {
    /// The project's place in it.
    fn root(&self) -> PathBuf;

    /// None for this machine.
    fn remote(&self) -> Option<&Remote>;

    async fn is_whole(&self) -> Result<bool>;

    /// Makes whatever is missing of the worktree and its branch, which then starts at `start`.
    /// A new worktree gets the project's untracked files that match `copy`, patterns as in a
    /// `.gitignore`. Gives the place to which a folder in the way was moved.
    async fn ensure(&self, start: &str, copy: &[String]) -> Result<Option<PathBuf>>;

    async fn is_set_up(&self) -> Result<bool>;

    async fn forget_set_up(&self) -> Result<()>;

    async fn begin_set_up(&self) -> Result<SetUpStart>;

    /// Notes the files that the set-up left, so that they are not taken for work.
    async fn end_set_up(&self, start: SetUpStart, succeeded: bool) -> Result<()>;

    /// Refuses while it holds work that its branch does not have. The branch stays.
    async fn remove(&self) -> Result<()>;

    /// Removes it with all that it holds.
    async fn discard(&self) -> Result<()>;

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
}
