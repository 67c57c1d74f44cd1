//! Saving a worktree's files on its branch, and moving it to other commits.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::git::Git;
use super::metadata::WorktreeMetadata;
use super::submodules::{NewCommit, key};
use super::{LocalWorktree, Result, WorktreeError, private};
use crate::local::git::fields;

const MAX_MARKED_BYTES: u64 = 32 << 20;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Change {
    pub name: PathBuf,
    pub is_untracked: bool,
}

impl LocalWorktree {
    pub(super) async fn write_tree(&self) -> Result<String> {
        let (git, metadata) = self.open()?;
        if let Some(stage) = &metadata.hook_stage {
            return git.call(["rev-parse", &format!("{}^{{tree}}", stage.work)]).line().await;
        }
        self.share_tree(&git, &metadata).await
    }

    /// The files as a tree that the person's repository has too.
    pub(super) async fn share_tree(
        &self,
        git: &Git,
        metadata: &WorktreeMetadata,
    ) -> Result<String> {
        let (tree, _) = self.tree_of(git, Path::new(""), metadata, "Work in progress").await?;
        self.share(git, &tree).await?;
        Ok(tree)
    }

    /// For the worktree, or its submodule at `base`. Also gives the commits of the submodules in
    /// it that have work, which `message` is for.
    pub(super) async fn tree_of(
        &self,
        git: &Git,
        base: &Path,
        metadata: &WorktreeMetadata,
        message: &str,
    ) -> Result<(String, Vec<NewCommit>)> {
        let scratch = tempfile::tempdir().map_err(WorktreeError::file(&std::env::temp_dir()))?;
        let index = scratch.path().join("index");
        copy_index(&git.folders.own.join("index"), &index).map_err(WorktreeError::file(&index))?;

        let mut changes = self.changes_in(git, base, metadata).await?;
        let is_submodule = |name: &Path| {
            metadata.submodules.contains_key(&key(&base.join(name)))
                && git.folders.top.join(name).is_dir()
        };
        changes.retain(|change| !is_submodule(&change.name));
        // A name with a slash at its end is a nested repository, which no commit can hold.
        let names = changes.iter().map(|change| change.name.as_os_str().as_bytes());
        let names = names.filter(|name| !name.ends_with(b"/"));
        // `git add` would run `git status` in nested repositories, under their own configs.
        let add = git.call(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"]);
        add.env("GIT_INDEX_FILE", &index).input(terminated(names)).bytes().await?;
        // The agent may have added them itself.
        let copied =
            metadata.copied.keys().filter_map(|name| Path::new(name).strip_prefix(base).ok());
        let copied = terminated(copied.map(|name| name.as_os_str().as_bytes()));
        let remove = git.call(["update-index", "--force-remove", "-z", "--stdin"]);
        remove.env("GIT_INDEX_FILE", &index).input(copied).bytes().await?;
        if base.as_os_str().is_empty() {
            self.unstage_generated(git, metadata, &index).await?;
        }
        let made = self.stage_submodules(git, base, metadata, &index, message).await?;
        Ok((git.call(["write-tree"]).env("GIT_INDEX_FILE", &index).line().await?, made))
    }

    pub(super) async fn commit_all(&self, message: &str) -> Result<String> {
        self.leave_hook_stage().await?;
        let (git, mut metadata) = self.open()?;
        let head = self.head(&git).await?;
        let marked = self.marked_files();
        if !marked.is_empty() {
            return Err(WorktreeError::Markers(marked));
        }
        let (tree, made) = self.tree_of(&git, Path::new(""), &metadata, message).await?;
        let merged = metadata.merging.take().map(|(commit, _)| commit);
        let is_same = git.find(&format!("{head}^{{tree}}")).await?.as_ref() == Some(&tree);
        let commit = match &merged {
            Some(merged) => git.commit(&tree, &[&head, merged], message).await?,
            None if is_same => head,
            None => git.commit(&tree, &[&head], message).await?,
        };
        self.point_at(&git, &commit).await?;
        metadata.saved = Some(tree.clone());
        metadata.write(&self.folder)?;
        git.call(["read-tree", "--reset", &tree]).bytes().await?;
        self.keep_commits(made, &mut metadata).await?;
        metadata.write(&self.folder)?;
        Ok(commit)
    }

    pub(super) async fn reset_to(&self, commit: &str) -> Result<()> {
        let (git, metadata) = self.open()?;
        // The files first. The other way round, a kill would leave what looks like a revert.
        self.check_out(&git, metadata, commit).await?;
        self.point_at(&git, commit).await
    }

    pub(super) async fn merge_in(&self, ours: &str, theirs: &str) -> Result<Vec<String>> {
        let (git, mut metadata) = self.open()?;
        let (tree, conflicts) = self.repository.merge_trees(ours, theirs).await?;
        metadata.merging = Some((theirs.to_owned(), conflicts.clone()));
        self.check_out(&git, metadata, &tree).await?;
        Ok(self.repository.relative_to_project(&conflicts))
    }

    pub(super) fn marked_files(&self) -> Vec<String> {
        let merging = WorktreeMetadata::read(&self.folder).and_then(|metadata| metadata.merging);
        let mut files = merging.map(|(_, files)| files).unwrap_or_default();
        files.retain(|name| {
            let text = crate::local::read::whole(&self.folder.join(name), MAX_MARKED_BYTES);
            text.is_ok_and(|text| text.lines().any(|line| line.starts_with(b"<<<<<<< ")))
        });
        self.repository.relative_to_project(&files)
    }

    /// What differs from `HEAD`, less what only makes the worktree runnable or a service wrote.
    pub(super) async fn changes(
        &self,
        git: &Git,
        metadata: &WorktreeMetadata,
    ) -> Result<BTreeSet<Change>> {
        self.changes_in(git, Path::new(""), metadata).await
    }

    /// For the repository at `base`, which the names start from.
    pub(super) async fn changes_in(
        &self,
        git: &Git,
        base: &Path,
        metadata: &WorktreeMetadata,
    ) -> Result<BTreeSet<Change>> {
        let mut changes = git.status().await?;
        changes.retain(|change| {
            let name = base.join(&change.name);
            let is_setup_artifact =
                change.is_untracked && metadata.is_setup_artifact(&self.folder, &name);
            !is_setup_artifact && !metadata.is_generated(&self.folder, &name)
        });
        Ok(changes)
    }

    /// An agent may have made a branch of its own, which is fine while it builds on ours.
    pub(super) async fn head(&self, git: &Git) -> Result<String> {
        let head = git.find("HEAD").await?;
        let Some(branch) = &self.branch else {
            return head.ok_or_else(|| WorktreeError::Gone(self.folder.clone()));
        };
        let tip = match git.find(&format!("refs/heads/{branch}")).await? {
            Some(tip) => tip,
            None => self.repository.tip(branch).await?,
        };
        let builds_on_tip = |head| git.call(["merge-base", "--is-ancestor", &tip]).arg(head);
        match head {
            Some(head) if head == tip || builds_on_tip(head.clone()).succeeds().await? => Ok(head),
            _ => Err(WorktreeError::OffBranch {
                folder: self.folder.clone(),
                branch: branch.clone(),
            }),
        }
    }

    /// Moves the branch, in the person's repository too.
    pub(super) async fn point_at(&self, git: &Git, commit: &str) -> Result<()> {
        self.move_head(git, commit).await?;
        self.share_branch(git, commit).await
    }

    /// Moves the branch in the worktree's private repository only.
    pub(super) async fn move_head(&self, git: &Git, commit: &str) -> Result<()> {
        private::remove_redirections(git)?;
        let name = self.branch.as_ref().map(|branch| format!("refs/heads/{branch}"));
        let update = ["update-ref", "--no-deref", name.as_deref().unwrap_or("HEAD"), commit];
        git.call(update).bytes().await?;
        if let Some(name) = &name {
            git.call(["symbolic-ref", "HEAD", name]).bytes().await?;
        }
        Ok(())
    }

    pub(super) async fn check_out(
        &self,
        git: &Git,
        mut metadata: WorktreeMetadata,
        tree: &str,
    ) -> Result<()> {
        self.remove_stale_journals(git, &metadata).await?;
        git.call(["read-tree", "--reset", "-u", tree]).bytes().await?;
        metadata.saved = Some(tree.to_owned());
        self.check_out_submodules(git, Path::new(""), &mut metadata).await?;
        // A file that the other side has begun to track is no longer a private copy.
        if !metadata.copied.is_empty() {
            for name in fields(&git.call(["ls-files", "-z"]).bytes().await?) {
                metadata.copied.remove(name.to_str_lossy().as_ref());
            }
        }
        metadata.write(&self.folder)
    }
}

impl Git {
    pub(super) async fn status(&self) -> Result<BTreeSet<Change>> {
        let options = ["--untracked-files=all", "--ignore-submodules=dirty", "--no-renames"];
        let status = self.call(["status", "--porcelain", "-z"].into_iter().chain(options));
        let status = status.bytes().await?;
        let entries = fields(&status).filter_map(|entry| entry.split_at_checked(3));
        let changes = entries.map(|(state, name)| Change {
            name: OsStr::from_bytes(name).into(),
            is_untracked: state.starts_with(b"??"),
        });
        Ok(changes.collect())
    }
}

/// With its time, by which git knows the entries that are too fresh to be trusted.
fn copy_index(from: &Path, to: &Path) -> std::io::Result<()> {
    let written = from.metadata()?.modified()?;
    std::fs::copy(from, to)?;
    File::options().write(true).open(to)?.set_modified(written)
}

pub(super) fn terminated<'a>(names: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    names.flat_map(|name| name.iter().copied().chain([0])).collect()
}
