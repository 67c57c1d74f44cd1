//! Merging the commits of submodules, and moving their checkouts along with a branch.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::git::Git;
use super::submodules::{GITLINK_MODE, Gitlink, key};
use super::{Repository, Result, WorktreeError};
use crate::local::git::fields;

/// A checked-out submodule that was moved, and the branch or commit that it was at.
pub(super) struct Moved {
    git: Git,
    was_at: String,
}

impl Repository {
    /// Git only reports a conflict where both sides committed in a submodule. This merges the two
    /// commits, and gives the tree with that, and the files that are still in conflict.
    pub(super) async fn merge_submodules(
        &self,
        [ours, theirs]: [&str; 2],
        mut tree: String,
        conflicts: Vec<String>,
    ) -> Result<(String, Vec<String>)> {
        let mut left = Vec::new();
        let moves = if conflicts.is_empty() {
            Vec::new()
        } else {
            self.submodule_moves(ours, theirs).await?
        };
        for name in conflicts {
            let moved = moves.iter().find(|(path, _)| key(path) == name);
            let submodule = match moved {
                Some((path, commits)) => self.submodule_with(path, commits).await?,
                None => None,
            };
            let (Some(submodule), Some((path, [one, other]))) = (submodule, moved) else {
                left.push(name);
                continue;
            };
            let (merged, files) = Box::pin(submodule.merge_trees(one, other)).await?;
            let commit =
                submodule.git.commit(&merged, &[other, one], "Merge a card's work").await?;
            tree = self.with_gitlink(&tree, &Gitlink { name: path.clone(), commit }).await?;
            left.extend(files.iter().map(|file| format!("{name}/{file}")));
        }
        Ok((tree, left))
    }

    /// Checks out the submodules' commits of `to`, in those that are at the ones of `from`. All
    /// that was not committed in them stays as it is.
    pub(super) async fn move_submodules(
        &self,
        from: &str,
        to: &str,
        moved: &mut Vec<Moved>,
    ) -> Result<()> {
        if !self.git.folders.top.join(".gitmodules").exists() {
            return Ok(());
        }
        for (path, commits) in self.submodule_moves(from, to).await? {
            let Some(submodule) = self.submodule_with(&path, &commits).await? else { continue };
            let ([old, new], git) = (commits, submodule.git.clone());
            if git.find("HEAD").await?.as_ref() != Some(&old) {
                continue;
            }
            Box::pin(submodule.move_submodules(&old, &new, moved)).await?;
            let was_at = git.branch().await?.unwrap_or(old);
            git.switch_to(&new).await?;
            moved.push(Moved { git, was_at });
        }
        Ok(())
    }

    /// The submodule, if it is checked out and has both commits.
    pub(super) async fn submodule_with(
        &self,
        path: &Path,
        [one, other]: &[String; 2],
    ) -> Result<Option<Self>> {
        let Some(submodule) = self.submodule(path).await? else { return Ok(None) };
        let has_both = submodule.has_commit(one).await? && submodule.has_commit(other).await?;
        Ok(has_both.then_some(submodule))
    }

    /// The submodules that both have, at different commits.
    async fn submodule_moves(&self, from: &str, to: &str) -> Result<Vec<(PathBuf, [String; 2])>> {
        let diff = ["diff-tree", "-r", "--raw", "--ignore-submodules=none", "-z", from, to];
        let output = self.git.call(diff).bytes().await?;
        let entries: Vec<&[u8]> = fields(&output).collect();
        let as_move = |entry: &[&[u8]]| {
            let about = entry[0].to_str().ok()?.strip_prefix(':')?;
            let [GITLINK_MODE, GITLINK_MODE, old, new, _] =
                about.split(' ').collect::<Vec<_>>()[..]
            else {
                return None;
            };
            Some((entry[1].to_path_lossy().into_owned(), [old.to_owned(), new.to_owned()]))
        };
        Ok(entries.chunks_exact(2).filter_map(as_move).collect())
    }

    async fn with_gitlink(&self, tree: &str, link: &Gitlink) -> Result<String> {
        let scratch = tempfile::tempdir().map_err(WorktreeError::file(&std::env::temp_dir()))?;
        let index = scratch.path().join("index");
        self.git.call(["read-tree", tree]).env("GIT_INDEX_FILE", &index).bytes().await?;
        self.git.set_gitlink(&index, link).await?;
        self.git.call(["write-tree"]).env("GIT_INDEX_FILE", &index).line().await
    }
}

impl Moved {
    pub async fn restore(self) {
        if let Err(error) = self.git.switch_to(&self.was_at).await {
            tracing::warn!("a submodule stays at the commit of a card that did not land: {error}");
        }
    }
}

impl Git {
    async fn switch_to(&self, revision: &str) -> Result<()> {
        let checkout = self.call(["checkout", "--quiet", "--no-overwrite-ignore", revision, "--"]);
        checkout.bytes().await.map(drop).map_err(|error| error.in_checkout(&self.folders.top))
    }
}
