//! Git LFS, with the objects that the repository has. Nothing is ever downloaded.

use super::git::Git;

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
        self.folders.common.join("lfs/objects").is_dir()
    }

    /// The files that are checked out as pointers. Without git-lfs, none are known.
    pub(super) async fn lfs_pointers(&self) -> Vec<String> {
        if !self.folders.common.join("lfs").is_dir() {
            return Vec::new();
        }
        let list = self.call(["lfs", "ls-files"]).line().await.unwrap_or_default();
        let names = list.lines().filter_map(|line| line.split_once(' ')?.1.strip_prefix("- "));
        names.map(str::to_owned).collect()
    }
}
