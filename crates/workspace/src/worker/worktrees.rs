//! The calls about worktrees. Git's work is never dropped half done.

use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::Serialize;
use tokio::io::AsyncWriteExt;
use tokio::sync::Mutex;

use crate::local::worktrees::Copies;
use crate::wire::{self, CopiedFile, Stream, WorktreeCall, WorktreeLocation};
use crate::{LocalWorktree, Repository, Worktree, WorktreeError};

type Result<T> = std::result::Result<T, WorktreeError>;

/// Cards that start together would otherwise meet git's lock on the config.
static PREPARING: Mutex<()> = Mutex::const_new(());

pub(super) async fn answer(
    place: WorktreeLocation,
    call: WorktreeCall,
    mut stream: Stream,
) -> io::Result<()> {
    let top = place.folder.with_file_name("repository");
    if let WorktreeCall::Prepare(repo_config) = &call {
        let _alone = PREPARING.lock().await;
        return tell(stream, Repository::prepare(&top, repo_config).await).await;
    }
    let repository = match (Repository::at(&top, place.prefix.clone()).await, &call) {
        (Ok(Some(repository)), _) => repository,
        (Ok(None), WorktreeCall::IsIntact) => return tell(stream, Ok(false)).await,
        (Ok(None), WorktreeCall::Remove) => return tell(stream, Ok(())).await,
        (Ok(None), WorktreeCall::Discard) => return tell(stream, Ok(None::<PathBuf>)).await,
        (Ok(None), _) => return tell::<()>(stream, Err(WorktreeError::Gone(place.folder))).await,
        (Err(error), _) => return tell::<()>(stream, Err(error)).await,
    };
    let worktree = repository.worktree(place.folder.clone(), place.branch.clone());
    let branch = place.branch.as_deref();
    match call {
        WorktreeCall::Prepare(_) => Ok(()),
        WorktreeCall::HasCommit(hash) => tell(stream, repository.has_commit(&hash).await).await,
        WorktreeCall::TakePack { tip } => {
            let taken = repository.take_pack(&tip, &mut stream).await;
            tell(stream, taken).await
        }
        WorktreeCall::GivePack { wanted, known } => {
            // The git that reads it says so where it is cut short.
            let _ = repository.give_pack(&wanted, &known, &mut stream).await;
            stream.shutdown().await
        }
        WorktreeCall::IsIntact => tell(stream, worktree.is_intact().await).await,
        WorktreeCall::Ensure { start, copies } => {
            tell(stream, ensure(&worktree, &start, &copies, &top).await).await
        }
        WorktreeCall::IsSetUp => tell(stream, worktree.is_set_up().await).await,
        WorktreeCall::ForgetSetUp => tell(stream, worktree.forget_set_up().await).await,
        WorktreeCall::BeginSetUp => tell(stream, worktree.begin_set_up().await).await,
        WorktreeCall::EndSetUp { start, succeeded } => {
            tell(stream, worktree.end_set_up(start, succeeded).await).await
        }
        WorktreeCall::CopyPackages(install) => {
            tell(stream, worktree.copy_packages(install).await).await
        }
        WorktreeCall::SharePackages(install) => {
            tell(stream, worktree.share_packages(install).await).await
        }
        WorktreeCall::Remove => {
            tell(stream, without_branch(worktree.remove().await, &repository, branch).await).await
        }
        WorktreeCall::Discard => {
            tell(stream, without_branch(worktree.discard().await, &repository, branch).await).await
        }
        WorktreeCall::Snapshot => tell(stream, worktree.snapshot().await).await,
        WorktreeCall::Commit(message) => tell(stream, worktree.commit(&message).await).await,
        WorktreeCall::MoveTo(commit) => tell(stream, worktree.move_to(&commit).await).await,
        WorktreeCall::StartMerge { ours, theirs } => {
            tell(stream, worktree.start_merge(&ours, &theirs).await).await
        }
        WorktreeCall::Unresolved => tell(stream, worktree.unresolved().await).await,
        WorktreeCall::StageForHooks(stage) => {
            tell(stream, worktree.stage_for_hooks(stage).await).await
        }
        WorktreeCall::Unstage => tell(stream, worktree.unstage().await).await,
        WorktreeCall::Attribute(authorship) => {
            tell(stream, worktree.attribute(authorship).await).await
        }
        WorktreeCall::Report => tell(stream, worktree.report().await).await,
    }
}

async fn without_branch<T>(
    removed: Result<T>,
    repository: &Repository,
    branch: Option<&str>,
) -> Result<T> {
    if let (Ok(_), Some(branch)) = (&removed, branch) {
        repository.delete_branch(branch).await?;
    }
    removed
}

async fn tell<T: Serialize + Sync>(mut stream: Stream, result: Result<T>) -> io::Result<()> {
    wire::send(&mut stream, &result).await
}

async fn ensure(
    worktree: &LocalWorktree,
    start: &str,
    files: &[CopiedFile],
    top: &Path,
) -> Result<Option<PathBuf>> {
    let scratch = tempfile::tempdir_in(top).map_err(WorktreeError::file(top))?;
    for CopiedFile { name, mode, content } in files {
        let file = scratch.path().join(&name.0);
        let write = || {
            std::fs::create_dir_all(file.parent().unwrap_or(top))?;
            std::fs::write(&file, content)?;
            std::fs::set_permissions(&file, Permissions::from_mode(*mode))
        };
        write().map_err(WorktreeError::file(&file))?;
    }
    let copies = files.iter().map(|file| (file.name.0.clone(), scratch.path().join(&file.name.0)));
    worktree.make(start, Copies(copies.collect())).await
}
