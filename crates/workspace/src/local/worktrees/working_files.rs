//! The code in a checkout at one moment, in a form that needs no new object in its repository.

use std::io::{ErrorKind, Read};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use porthole_protocol::{PROOFS_FOLDER, is_env_file};

use super::databases::is_database_file;
use super::metadata::is_installed;
use super::{CommittedFile, LocalWorktree, Repository, Result};
use crate::Worktree;
use crate::local::{blocking, read};

const MAX_FILES: usize = 500;
const MAX_BYTES: usize = 16 << 20;

/// A commit, and the files that differ from it. Proofs, databases and `.env` files are left out.
pub struct WorkingFiles {
    pub head: String,
    /// By the path from the top of the repository. None is a deleted file.
    pub changed: Vec<(PathBuf, Option<CommittedFile>)>,
}

impl Repository {
    /// The worktree in which the project lies at `root`.
    pub fn worktree_around(&self, root: &Path) -> LocalWorktree {
        let top = root.ancestors().nth(self.prefix.components().count()).unwrap_or(root);
        self.worktree(top.to_owned(), None)
    }

    /// Of the worktree, or else of the person's checkout. None before the first commit, where a
    /// submodule has changed, and where too much is not committed.
    pub async fn working_files(
        &self,
        worktree: Option<&LocalWorktree>,
    ) -> Result<Option<WorkingFiles>> {
        match worktree {
            Some(worktree) => self.files_of_worktree(worktree).await,
            None => self.files_of_checkout().await,
        }
    }

    async fn files_of_checkout(&self) -> Result<Option<WorkingFiles>> {
        let Some(head) = self.head().await? else { return Ok(None) };
        let mut changes = self.git.status().await?;
        changes.retain(|it| self.is_code(&it.name) && !(it.is_untracked && is_installed(&it.name)));
        if changes.len() > MAX_FILES {
            return Ok(None);
        }
        let top = self.git.folders.top.clone();
        let read_all = move || {
            let (mut changed, mut room) = (Vec::new(), MAX_BYTES);
            for change in changes {
                let file = read_file(&top, &change.name, room)?;
                room = room.checked_sub(file.as_ref().map_or(0, |it| it.content.len()))?;
                changed.push((change.name, file));
            }
            changed.sort_by(|one, other| one.0.cmp(&other.0));
            Some(WorkingFiles { head, changed })
        };
        Ok(blocking(read_all).await)
    }

    async fn files_of_worktree(&self, worktree: &LocalWorktree) -> Result<Option<WorkingFiles>> {
        let (head, tree) = (worktree.shared_head().await?, worktree.snapshot().await?);
        let mut paths = self.changed_paths(&head, &tree).await?;
        paths.retain(|path| self.is_code(path));
        paths.sort();
        let (mut changed, mut size) = (Vec::new(), 0);
        for path in paths {
            let file = self.file_at(&tree, &path).await?;
            size += file.as_ref().map_or(0, |it| it.content.len());
            if size > MAX_BYTES || changed.len() == MAX_FILES {
                return Ok(None);
            }
            changed.push((path, file));
        }
        Ok(Some(WorkingFiles { head, changed }))
    }

    fn is_code(&self, path: &Path) -> bool {
        let is_proof = path.starts_with(self.prefix.join(PROOFS_FOLDER));
        !is_proof && !is_env_file(path) && !is_database_file(path)
    }
}

/// Reads at most one byte more than `limit`. The inner None is an absent file.
fn read_file(top: &Path, name: &Path, limit: usize) -> Option<Option<CommittedFile>> {
    let path = &top.join(name);
    // Git takes a file for deleted once its folder is a link, which may lead out of the project.
    if path.ancestors().skip(1).take_while(|it| *it != top).any(Path::is_symlink) {
        return Some(None);
    }
    let metadata = match path.symlink_metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Some(None),
        found => found.ok()?,
    };
    let mut content = Vec::new();
    if metadata.is_symlink() {
        content = path.read_link().ok()?.into_os_string().into_vec();
    } else {
        read::open(path).ok()?.0.take(limit as u64 + 1).read_to_end(&mut content).ok()?;
    }
    let file = CommittedFile { mode: metadata.mode(), content };
    Some(Some(CommittedFile { mode: file.git_mode(), ..file }))
}
