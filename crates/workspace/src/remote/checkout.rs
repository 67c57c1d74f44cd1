use async_trait::async_trait;

use super::RemoteWorkspace;
use crate::wire::{Call, FileCall};
use crate::{Checkout, Checkouts, FileStamp, GitOutput, GitRun, WorktreeError};

type Result<T> = std::result::Result<T, WorktreeError>;

#[async_trait]
impl Checkouts for RemoteWorkspace {
    async fn checkout(&self) -> Result<Option<Checkout>> {
        self.ask(|id| Call::Files(id, FileCall::Checkout)).await?
    }

    async fn run_git(&self, run: GitRun) -> Result<GitOutput> {
        self.ask(|id| Call::Files(id, FileCall::RunGit(run))).await?
    }

    async fn file_stamps(&self, paths: Vec<String>) -> Result<Vec<Option<FileStamp>>> {
        self.ask(|id| Call::Files(id, FileCall::Stamps(paths))).await?
    }
}
