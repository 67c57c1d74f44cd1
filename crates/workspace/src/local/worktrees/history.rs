//! A project's past versions, and new ones that only a scratch worktree has.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use porthole_protocol::{Millis, is_env_file};

use super::commit::terminated;
use super::git::{Git, GitCommand};
use super::metadata::is_installed;
use super::submodules::GITLINK_MODE;
use super::{GitFolders, LocalWorktree, Repository, Result, WorktreeError};
use crate::local::git::fields;

const PLAIN_MODE: u32 = 0o100_644;
const EXECUTABLE_MODE: u32 = 0o100_755;
const SYMLINK_MODE: u32 = 0o120_000;
const TYPE_BITS: u32 = 0o170_000;

#[derive(Clone, Debug)]
pub struct Commit {
    pub hash: String,
    pub parents: Vec<String>,
    pub author: String,
    pub committed: Millis,
    pub subject: String,
}

/// A file in a commit, with its content as a checkout would have it.
#[derive(Clone, Debug, PartialEq)]
pub struct CommittedFile {
    /// The Unix mode, with the bits that tell a symlink from a file.
    pub mode: u32,
    pub content: Vec<u8>,
}

impl CommittedFile {
    pub fn is_symlink(&self) -> bool {
        self.mode & TYPE_BITS == SYMLINK_MODE
    }

    pub(super) fn git_mode(&self) -> u32 {
        match self.mode {
            _ if self.is_symlink() => SYMLINK_MODE,
            mode if mode & 0o100 != 0 => EXECUTABLE_MODE,
            _ => PLAIN_MODE,
        }
    }
}

/// Paths are from the top of the repository.
impl Repository {
    /// The commit that is checked out. None before the first.
    pub async fn head(&self) -> Result<Option<String>> {
        self.git.find("HEAD").await
    }

    /// A hash that is the same for all commits with the same files.
    pub async fn tree_of(&self, commit: &str) -> Result<String> {
        self.git.call(["rev-parse", &format!("{commit}^{{tree}}")]).line().await
    }

    /// A commit and its first parents, the newest first.
    pub async fn first_parents(&self, commit: &str, count: usize) -> Result<Vec<Commit>> {
        let words = ["log", "--first-parent", "-z", "--format=%H%n%P%n%an%n%ct%n%s"];
        let log = self.git.call(words).arg(format!("--max-count={count}")).arg(commit).arg("--");
        let parse = |entry: &[u8]| {
            let entry = entry.to_str_lossy();
            let mut lines = entry.split('\n');
            Some(Commit {
                hash: lines.next()?.to_owned(),
                parents: lines.next()?.split_whitespace().map(str::to_owned).collect(),
                author: lines.next()?.to_owned(),
                committed: lines.next()?.parse::<Millis>().ok()?.saturating_mul(1000),
                subject: lines.next()?.to_owned(),
            })
        };
        Ok(fields(&log.bytes().await?).filter_map(parse).collect())
    }

    /// The files that differ between two commits, without submodules.
    pub async fn changed_paths(&self, from: &str, to: &str) -> Result<Vec<PathBuf>> {
        let words = ["diff-tree", "-r", "--name-only", "--no-renames", "--ignore-submodules", "-z"];
        let names = self.git.call(words).arg(from).arg(to).bytes().await?;
        Ok(fields(&names).map(|name| OsStr::from_bytes(name).into()).collect())
    }

    pub async fn file_at(&self, commit: &str, path: &Path) -> Result<Option<CommittedFile>> {
        let list = self.git.call(["ls-tree", "-z", "--full-tree", commit, "--"]);
        let entry = list.env("GIT_LITERAL_PATHSPECS", "1").arg(path).line().await?;
        let [mode, kind, hash, ..] = entry.split_whitespace().collect::<Vec<_>>()[..] else {
            return Ok(None);
        };
        if kind != "blob" || mode == GITLINK_MODE {
            return Ok(None);
        }
        let mode = u32::from_str_radix(mode, 8).unwrap_or(PLAIN_MODE);
        let read = match mode {
            SYMLINK_MODE => self.git.call(["cat-file", "blob"]),
            _ => self.git.call(["cat-file", "--filters", "--path"]).arg(path),
        };
        Ok(Some(CommittedFile { mode, content: read.arg(hash).bytes().await? }))
    }

    /// A commit on top of `parent`, with these files replaced or deleted. No branch moves.
    pub async fn commit_files(
        &self,
        parent: &str,
        files: &[(PathBuf, Option<CommittedFile>)],
    ) -> Result<String> {
        let mut entries = Vec::new();
        for (path, file) in files {
            let entry = match file {
                Some(file) => format!("{:o} {}\t", file.git_mode(), self.store(path, file).await?),
                None => format!("0 {}\t", "0".repeat(parent.len())),
            };
            entries.push([entry.as_bytes(), path.as_os_str().as_bytes()].concat());
        }
        let update = self.git.call(["update-index", "--replace", "-z", "--index-info"]);
        let update = update.input(terminated(entries.iter().map(Vec::as_slice)));
        commit_index(&self.git, parent, update).await
    }

    async fn store(&self, path: &Path, file: &CommittedFile) -> Result<String> {
        let store = self.git.call(["hash-object", "-w", "--stdin"]);
        let store = if file.is_symlink() { store } else { store.arg("--path").arg(path) };
        store.input(file.content.clone()).line().await
    }
}

impl LocalWorktree {
    /// The worktree's own repository. It reads the person's objects, and what is added to it goes
    /// when the worktree does.
    pub fn private_repository(&self) -> Result<Repository> {
        Ok(Repository { git: self.open()?.0, prefix: self.repository.prefix.clone() })
    }

    /// The commit that is checked out, which the person's repository then has too.
    pub async fn shared_head(&self) -> Result<String> {
        let git = self.open()?.0;
        let head = self.head(&git).await?;
        self.share(&git, &head).await.map(|()| head)
    }

    /// A commit in the private repository of the files that the person's checkout has now, on top
    /// of its `head`. The checkout and its index are only read.
    pub async fn commit_users_checkout(&self, head: &str) -> Result<String> {
        let private = self.open()?.0;
        let top = self.repository.git.folders.top.clone();
        let git = private.moved_to(GitFolders { top, ..private.folders.clone() });
        let mut changes = self.repository.git.status().await?;
        // A new worktree gets its own packages, and copies of the `.env` files.
        changes.retain(|it| !it.is_untracked || !(is_installed(&it.name) || is_env_file(&it.name)));
        let names = changes.iter().map(|change| change.name.as_os_str().as_bytes());
        // A name with a slash at its end is a nested repository, which no commit can hold.
        let names = terminated(names.filter(|name| !name.ends_with(b"/")));
        let add = git.call(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"]);
        commit_index(&git, head, add.env("GIT_WORK_TREE", &git.folders.top).input(names)).await
    }

    /// Like `move_to`, for a commit that is to stay in the private repository.
    pub async fn move_privately_to(&self, commit: &str) -> Result<()> {
        let (git, metadata) = self.open()?;
        self.check_out(&git, metadata, commit).await?;
        self.move_head(&git, commit).await
    }
}

/// Runs `update` on a temporary index that holds `parent`, and commits the result.
async fn commit_index(git: &Git, parent: &str, update: GitCommand) -> Result<String> {
    let folder = tempfile::tempdir().map_err(WorktreeError::file(&std::env::temp_dir()))?;
    let index = folder.path().join("index");
    git.call(["read-tree", parent]).env("GIT_INDEX_FILE", &index).bytes().await?;
    update.env("GIT_INDEX_FILE", &index).bytes().await?;
    let tree = git.call(["write-tree"]).env("GIT_INDEX_FILE", &index).line().await?;
    git.commit(&tree, &[parent], "A version to try").await
}
