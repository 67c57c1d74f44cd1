//! Git and `gh` in the checkout that a workspace lies in, for what the user does by hand.

use std::path::PathBuf;

use async_trait::async_trait;
use porthole_protocol::{GitOperation, Millis};
use serde::{Deserialize, Serialize};

use crate::WorktreeError;

/// No tool gets these: they run outside the sandbox.
#[async_trait]
pub trait Checkouts: Send + Sync {
    /// None outside any repository, or in one that ignores the project.
    async fn checkout(&self) -> Result<Option<Checkout>, WorktreeError>;

    /// Runs at the top of the checkout. It starts no hook, and no program that the repository's own
    /// config names. Dropping the future ends it.
    async fn run_git(&self, run: GitRun) -> Result<GitOutput, WorktreeError>;

    /// For paths from the root. Symlinks are not followed.
    async fn file_stamps(
        &self,
        paths: Vec<String>,
    ) -> Result<Vec<Option<FileStamp>>, WorktreeError>;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checkout {
    pub top: PathBuf,
    /// From the top to the project, with a slash at its end unless it is empty.
    pub prefix: String,
    pub git_folder: PathBuf,
    /// It is a worktree with a private repository.
    pub is_private: bool,
    pub has_lfs: bool,
    pub operation: Option<GitOperation>,
    pub hooks: Vec<PathBuf>,
    /// What the hooks need that the sandbox may hide.
    pub hooks_read: Vec<PathBuf>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct GitRun {
    /// It runs `gh`, which always has the network.
    pub is_gh: bool,
    pub arguments: Vec<String>,
    #[serde(with = "serde_bytes")]
    pub input: Vec<u8>,
    pub writes: bool,
    /// It may make a commit, and so needs the user's signing program.
    pub signs: bool,
    /// It may reach a remote, with the user's credentials.
    pub network: bool,
    /// Variables of Porthole's own environment that hold provider keys.
    pub secret_variables: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GitOutput {
    /// None after a signal.
    pub code: Option<i32>,
    /// Its start, where `is_cut`.
    #[serde(with = "serde_bytes")]
    pub stdout: Vec<u8>,
    pub is_cut: bool,
    pub stderr: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileStamp {
    pub size: u64,
    /// When its content or its mode last changed.
    pub changed: Millis,
}
