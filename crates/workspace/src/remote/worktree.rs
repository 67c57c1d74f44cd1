//! A worktree on another machine, whose branch lives in the repository here.
//!
//! The worker has a repository of its own. A commit goes there as a git pack before it is checked
//! out, and each that is made there comes back in the same way.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;
use tokio::io::AsyncWriteExt;

use super::Remote;
use crate::local::blocking;
use crate::local::worktrees::{Copies, PackageCopy, PackageInstall, SetUpStart};
use crate::wire::{AnyPath, Call, CopiedFile, WorktreeCall, WorktreeLocation};
use crate::{Authorship, HookStage, Repository, Worktree, WorktreeError, WorktreeReport};

const MAX_COPIED_BYTES: u64 = 200_000_000;

type Result<T> = std::result::Result<T, WorktreeError>;

pub struct RemoteWorktree {
    remote: Remote,
    repository: Repository,
    place: WorktreeLocation,
}

impl Repository {
    /// The worktree need not exist yet. `folder` lies in the project's worktree folder there.
    pub fn worktree_on(
        &self,
        remote: Remote,
        folder: PathBuf,
        branch: Option<String>,
    ) -> RemoteWorktree {
        let place = WorktreeLocation { folder, prefix: self.prefix().to_owned(), branch };
        RemoteWorktree { remote, repository: self.clone(), place }
    }
}

impl RemoteWorktree {
    async fn ask<T: DeserializeOwned>(&self, call: WorktreeCall) -> Result<T> {
        self.remote.connection().await?.ask(&Call::Worktree(self.place.clone(), call)).await?
    }

    async fn send(&self, commit: &str) -> Result<()> {
        let known: Vec<String> =
            self.ask(WorktreeCall::Prepare(self.repository.repo_config().await?)).await?;
        if self.ask(WorktreeCall::HasCommit(commit.to_owned())).await? {
            return Ok(());
        }
        let connection = self.remote.connection().await?;
        let call = WorktreeCall::TakePack { tip: commit.to_owned() };
        let mut stream = connection.call(&Call::Worktree(self.place.clone(), call)).await?;
        let packed = self.repository.give_pack(commit, &known, &mut stream).await;
        let _ = stream.shutdown().await;
        let taken: Result<()> = connection.receive(&mut stream).await?;
        match packed {
            Ok(()) | Err(WorktreeError::NotRead) => taken,
            Err(error) => Err(error),
        }
    }

    /// Brings a commit or a tree here.
    async fn fetch(&self, wanted: &str) -> Result<()> {
        if self.repository.has_object(wanted).await? {
            return Ok(());
        }
        let known = self.own_tip().await?.into_iter().collect();
        let call = WorktreeCall::GivePack { wanted: wanted.to_owned(), known };
        let connection = self.remote.connection().await?;
        let stream = connection.call(&Call::Worktree(self.place.clone(), call)).await?;
        self.repository.take_untrusted_pack(stream).await
    }

    async fn own_tip(&self) -> Result<Option<String>> {
        match &self.place.branch {
            Some(branch) => self.repository.find_tip(branch).await,
            None => Ok(None),
        }
    }

    /// Moves the branch here after the one there, unless the user has added to it.
    async fn follow(&self, commit: &str) -> Result<()> {
        let Some(branch) = &self.place.branch else { return Ok(()) };
        let tip = self.own_tip().await?;
        if tip.as_deref() == Some(commit) {
            return Ok(());
        }
        if let Some(tip) = tip
            && !self.ask::<bool>(WorktreeCall::HasCommit(tip)).await?
        {
            let (branch, place) = (branch.clone(), self.remote.label().to_owned());
            return Err(WorktreeError::Diverged { branch, place });
        }
        self.repository.move_branch(branch, commit).await
    }
}

#[async_trait]
impl Worktree for RemoteWorktree {
    fn root(&self) -> PathBuf {
        self.place.folder.iter().chain(&self.place.prefix).collect()
    }

    fn remote(&self) -> Option<&Remote> {
        Some(&self.remote)
    }

    async fn is_intact(&self) -> Result<bool> {
        self.ask(WorktreeCall::IsIntact).await
    }

    async fn ensure(&self, start: &str, copies: Copies) -> Result<Option<PathBuf>> {
        let tip = self.own_tip().await?;
        if let (Some(branch), None) = (&self.place.branch, &tip) {
            self.repository.move_branch(branch, start).await?;
        }
        if self.is_intact().await? {
            return Ok(None);
        }
        let start = tip.unwrap_or_else(|| start.to_owned());
        self.send(&start).await?;
        let copies = blocking(move || read_all(&copies)).await?;
        self.ask(WorktreeCall::Ensure { start, copies }).await
    }

    async fn is_set_up(&self) -> Result<bool> {
        self.ask(WorktreeCall::IsSetUp).await
    }

    async fn forget_set_up(&self) -> Result<()> {
        self.ask(WorktreeCall::ForgetSetUp).await
    }

    async fn begin_set_up(&self) -> Result<SetUpStart> {
        self.ask(WorktreeCall::BeginSetUp).await
    }

    async fn end_set_up(&self, start: SetUpStart, succeeded: bool) -> Result<()> {
        self.ask(WorktreeCall::EndSetUp { start, succeeded }).await
    }

    async fn copy_packages(&self, install: PackageInstall) -> Result<PackageCopy> {
        self.ask(WorktreeCall::CopyPackages(install)).await
    }

    async fn share_packages(&self, install: PackageInstall) -> Result<()> {
        self.ask(WorktreeCall::SharePackages(install)).await
    }

    async fn remove(&self) -> Result<()> {
        self.ask(WorktreeCall::Remove).await
    }

    async fn discard(&self) -> Result<Option<PathBuf>> {
        self.ask(WorktreeCall::Discard).await
    }

    async fn snapshot(&self) -> Result<String> {
        let tree: String = self.ask(WorktreeCall::Snapshot).await?;
        self.fetch(&tree).await?;
        Ok(tree)
    }

    async fn commit(&self, message: &str) -> Result<String> {
        let commit: String = self.ask(WorktreeCall::Commit(message.to_owned())).await?;
        self.fetch(&commit).await?;
        self.follow(&commit).await?;
        Ok(commit)
    }

    async fn move_to(&self, commit: &str) -> Result<()> {
        self.send(commit).await?;
        self.ask::<()>(WorktreeCall::MoveTo(commit.to_owned())).await?;
        self.follow(commit).await
    }

    async fn start_merge(&self, ours: &str, theirs: &str) -> Result<Vec<String>> {
        self.send(theirs).await?;
        self.ask(WorktreeCall::StartMerge { ours: ours.to_owned(), theirs: theirs.to_owned() })
            .await
    }

    async fn unresolved(&self) -> Result<Vec<String>> {
        self.ask(WorktreeCall::Unresolved).await
    }

    async fn stage_for_hooks(&self, stage: HookStage) -> Result<()> {
        self.send(&stage.staged).await?;
        self.ask(WorktreeCall::StageForHooks(stage)).await
    }

    async fn unstage(&self) -> Result<Option<String>> {
        self.ask(WorktreeCall::Unstage).await
    }

    async fn attribute(&self, authorship: Authorship) -> Result<()> {
        self.ask(WorktreeCall::Attribute(authorship)).await
    }

    async fn report(&self) -> Result<WorktreeReport> {
        let report: WorktreeReport = self.ask(WorktreeCall::Report).await?;
        if let Some(tree) = &report.full_tree {
            self.fetch(tree).await?;
        }
        Ok(report)
    }
}

fn read_all(copies: &Copies) -> Result<Vec<CopiedFile>> {
    let mut total = 0;
    let mut read = |name: &Path, file: &Path| {
        let metadata = file.metadata().map_err(WorktreeError::file(file))?;
        total += metadata.len();
        if total > MAX_COPIED_BYTES {
            return Err(WorktreeError::TooMuchToCopy(MAX_COPIED_BYTES / 1_000_000));
        }
        let content = ByteBuf::from(std::fs::read(file).map_err(WorktreeError::file(file))?);
        Ok(CopiedFile { name: AnyPath(name.into()), mode: metadata.permissions().mode(), content })
    };
    copies.0.iter().map(|(name, file)| read(name, file)).collect()
}
