//! Staging, unstaging and reverting, by file and by hunk.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use porthole_protocol::{
    ChangeKind, ChangedFile, Comparison, ErrorCode, FileChange, bad_request, failure,
};
use porthole_workspace::{FileKind, Scope, Workspace};

use crate::patch::Patch;
use crate::repo::{Repo, writing};
use crate::status::Entry;
use crate::{Result, stale};

/// The checkpoints keep no copy of a larger file.
const MAX_REVERTED_BYTES: u64 = 500_000_000;
const MAX_MARKED_BYTES: u64 = 32 << 20;

impl Repo {
    pub async fn stage(&self, paths: &[String]) -> Result<()> {
        let entries = self.entries(paths, &[Comparison::Unstaged, Comparison::Conflict]).await?;
        for entry in entries.iter().filter(|entry| entry.comparison == Comparison::Conflict) {
            self.check_resolved(&self.path_of(&entry.name).unwrap_or_default()).await?;
        }
        // A name with a slash at its end is a nested repository, which no commit can hold.
        let names = terminated(entries.iter().filter(|entry| !entry.name.ends_with(b"/")));
        if names.is_empty() {
            return Err(bad_request(
                "That is a repository of its own. Ignore it, or add it as a submodule",
            ));
        }
        // `git add` would run `git status` in nested repositories, under their own configs.
        let add = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
        self.run(writing(&add, names)).await.map(drop)
    }

    pub async fn unstage(&self, paths: &[String]) -> Result<()> {
        let names = terminated(self.entries(paths, &[Comparison::Staged]).await?.iter());
        let reset =
            ["reset", "--quiet", "--no-refresh", "--pathspec-from-file=-", "--pathspec-file-nul"];
        self.run(writing(&reset, names)).await.map(drop)
    }

    /// Stages a hunk that is unstaged, or unstages one that is staged.
    pub async fn move_hunk(&self, path: &str, from: Comparison, hunk: &str) -> Result<()> {
        let files = self.uncommitted_files().await?;
        let file = files.iter().find(|it| it.path == path && it.comparison == from);
        let is_reversed = from == Comparison::Staged;
        self.apply(file.ok_or_else(stale)?, None, hunk, is_reversed, &["--cached"]).await
    }

    /// `fork` is the commit that a branch is compared with. Gives what it did to the files.
    pub async fn revert(
        &self,
        file: &ChangedFile,
        fork: Option<&str>,
        hunk: Option<&str>,
    ) -> Result<Vec<FileChange>> {
        let files = match (file.comparison, fork) {
            (Comparison::Unstaged, _) => self.uncommitted_files().await?,
            (Comparison::Branch, Some(fork)) => self.branch_files(fork).await?,
            _ => return Err(bad_request("Unstage the change first, or resolve its conflict")),
        };
        let is_same = |now: &&ChangedFile| {
            (&now.path, now.comparison, now.is_untracked)
                == (&file.path, file.comparison, file.is_untracked)
                && (hunk.is_some() || now.version == file.version)
        };
        let file = files.iter().find(is_same).ok_or_else(stale)?;
        let paths: Vec<&str> =
            [file.path.as_str()].into_iter().chain(file.renamed_from.as_deref()).collect();
        for path in &paths {
            self.check_revertible(path).await?;
        }
        let reverting = async {
            match hunk {
                Some(hunk) => self.apply(file, fork, hunk, true, &[]).await,
                None => self.revert_whole(file, &paths, fork).await,
            }
        };
        // Git removes a file that stands where a folder has to be.
        let root = self.workspace.root();
        let touched = paths.iter().flat_map(|path| Path::new(path).ancestors());
        let touched = touched.filter(|it| !it.as_os_str().is_empty()).map(|it| root.join(it));
        let touched = touched.collect();
        undoably(self.workspace.as_ref(), touched, reverting).await
    }

    async fn revert_whole(
        &self,
        file: &ChangedFile,
        paths: &[&str],
        fork: Option<&str>,
    ) -> Result<()> {
        // A file that is only marked as to be added has no content in the index.
        let is_only_marked = file.kind == ChangeKind::Added || file.renamed_from.is_some();
        let mut arguments = match fork.or(is_only_marked.then_some("HEAD")) {
            _ if file.is_untracked => vec!["clean", "--force", "--quiet", "--"],
            Some(source) => vec!["restore", "--worktree", "--source", source, "--"],
            None => vec!["restore", "--worktree", "--"],
        };
        let names = paths.iter().map(|path| self.name_of(path)).collect::<Result<Vec<_>>>()?;
        arguments.extend(names.iter().map(String::as_str));
        self.run(writing(&arguments, Vec::new())).await.map(drop)
    }

    /// Refuses what could not be taken back.
    async fn check_revertible(&self, path: &str) -> Result<()> {
        let stat = self.workspace.stat(Path::new(path)).await.map_err(failure(ErrorCode::Files))?;
        let why = match stat {
            Some(stat) if stat.kind == FileKind::Folder => "is a folder",
            Some(stat) if stat.size > MAX_REVERTED_BYTES => "is too large to keep a copy of",
            None if path.contains(char::REPLACEMENT_CHARACTER) => "has a name that is not UTF-8",
            _ => return Ok(()),
        };
        Err(bad_request(format!("{path} {why}, so a revert could not be undone. Use the terminal")))
    }

    async fn check_resolved(&self, path: &str) -> Result<()> {
        let content = self.workspace.read(Path::new(path), MAX_MARKED_BYTES).await;
        if content.unwrap_or_default().lines().any(|line| line.starts_with(b"<<<<<<< ")) {
            return Err(bad_request(format!(
                "{path} still has conflict markers. Resolve them first"
            )));
        }
        Ok(())
    }

    async fn apply(
        &self,
        file: &ChangedFile,
        fork: Option<&str>,
        hunk: &str,
        is_reversed: bool,
        options: &[&str],
    ) -> Result<()> {
        let (patch, name) = (self.patch(file, fork).await?, self.name_of(&file.path)?);
        let patch = Patch::parse(&patch).only(hunk, &name, is_reversed).ok_or_else(stale)?;
        let mut arguments = vec!["apply", "--whitespace=nowarn", "--no-ignore-whitespace"];
        arguments.extend(options);
        arguments.extend(is_reversed.then_some("--reverse"));
        self.run(writing(&arguments, patch)).await.map(drop)
    }

    async fn entries(&self, paths: &[String], comparisons: &[Comparison]) -> Result<Vec<Entry>> {
        let wanted: HashSet<&String> = paths.iter().collect();
        let mut entries = self.status().await?.entries;
        entries.retain(|entry| {
            comparisons.contains(&entry.comparison)
                && self.path_of(&entry.name).is_some_and(|path| wanted.contains(&path))
        });
        if entries.is_empty() { Err(stale()) } else { Ok(entries) }
    }
}

/// Keeps the files in the checkpoints while `work` changes them, and gives what it did.
pub(crate) async fn undoably(
    workspace: &dyn Workspace,
    paths: Vec<PathBuf>,
    work: impl Future<Output = Result<()>>,
) -> Result<Vec<FileChange>> {
    let before =
        workspace.checkpoint(Scope::Paths(paths)).await.map_err(failure(ErrorCode::Files))?;
    Box::pin(work).await?;
    Ok(workspace.changes_since(before).await.map_err(failure(ErrorCode::Files))?.files)
}

fn terminated<'a>(entries: impl Iterator<Item = &'a Entry>) -> Vec<u8> {
    entries.flat_map(Entry::names).flat_map(|name| name.iter().copied().chain([0])).collect()
}
