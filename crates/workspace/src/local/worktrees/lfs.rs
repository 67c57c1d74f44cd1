//! Git LFS, with the objects that the repository has. Nothing is ever downloaded.

use std::path::PathBuf;

use super::git::Git;
use super::{Result, WorktreeError};

/// A file whose object is missing stays a pointer. The URL outranks a `.lfsconfig`, which an agent
/// can write.
pub(super) const OFFLINE: [(&str, &str); 2] =
    [("lfs.url", "file:///dev/null"), ("lfs.skipdownloaderrors", "true")];

/// What `git lfs install` sets the key to. This runs in place of what a repository's config says.
pub(super) fn standard_filter(key: &[u8]) -> Option<&'static str> {
    match key {
        b"filter.lfs.clean" => Some("git-lfs clean -- %f"),
        b"filter.lfs.smudge" => Some("git-lfs smudge -- %f"),
        b"filter.lfs.process" => Some("git-lfs filter-process"),
        _ => None,
    }
}

impl Git {
    pub(super) fn has_lfs_objects(&self) -> bool {
        self.lfs_folder().join("objects").is_dir()
    }

    pub(super) fn lfs_folder(&self) -> PathBuf {
        self.lfs_storage.clone().unwrap_or_else(|| self.folders.common.join("lfs"))
    }

    /// Takes the objects that commands stored in another repository. Git LFS names each by its
    /// content, so a wrong file cannot take the place of a right one.
    pub(super) async fn take_lfs_objects(&self, from: &Git) -> Result<()> {
        let theirs = from.folders.common.join("lfs");
        if theirs.is_symlink() {
            return Ok(());
        }
        for entry in ignore::WalkBuilder::new(&theirs).standard_filters(false).build().flatten() {
            let Ok(name) = entry.path().strip_prefix(&theirs) else { continue };
            let is_file = entry.file_type().is_some_and(|it| it.is_file());
            if is_file && name.starts_with("objects") && !self.lfs_folder().join(name).exists() {
                let file = tokio::fs::File::open(entry.path()).await;
                let file = file.map_err(WorktreeError::file(entry.path()))?;
                self.call(["lfs", "clean"]).piped(file, tokio::io::sink()).await?;
            }
        }
        Ok(())
    }

    /// The files that are checked out as pointers. Without git-lfs, none are known.
    pub(super) async fn lfs_pointers(&self) -> Vec<String> {
        if !self.lfs_folder().is_dir() {
            return Vec::new();
        }
        let list = self.call(["lfs", "ls-files"]).line().await.unwrap_or_default();
        let names = list.lines().filter_map(|line| line.split_once(' ')?.1.strip_prefix("- "));
        names.map(str::to_owned).collect()
    }
}
