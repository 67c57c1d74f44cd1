//! One file or link, as a checkpoint notes it.

use std::fs::Metadata;
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::sync::OnceLock;

use blake3::Hash;
use porthole_protocol::FileVersion;

use super::bundle::Member;
use super::stamp::Stamp;
use super::store::Store;
use crate::local::read;

/// A scan copies files up to this size, and only they are held in memory, merged and shown.
pub(super) const MAX_FILE_BYTES: u64 = 20_000_000;
/// A larger file is copied only when it is about to change.
const MAX_LARGE_FILE_BYTES: u64 = 500_000_000;

const TYPE_BITS: u32 = 0o170_000;
const LINK_BITS: u32 = 0o120_000;

/// Each workspace keeps one for every file of its project, so it is kept small.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub(super) stamp: Stamp,
    is_settled: bool,
    /// The content in the store, or why there is none.
    held: OnceLock<Result<Content, Box<str>>>,
}

#[derive(Clone, Debug, PartialEq)]
enum Content {
    Alone(Hash),
    Bundled(Member),
}

impl Entry {
    /// Gives nothing for what is neither a file nor a link.
    pub(super) fn new(metadata: &Metadata) -> Option<Self> {
        let stamp = Stamp::of(metadata);
        let is_kept = metadata.is_file() || metadata.is_symlink();
        is_kept.then(|| Self { stamp, is_settled: stamp.is_settled(), held: OnceLock::new() })
    }

    /// A path with a link among its folders names another file, so there is nothing at it.
    pub(super) fn capture(path: &Path, store: &Store) -> Option<Self> {
        let folder = path.parent()?;
        if folder.canonicalize().ok()? != folder {
            return None;
        }
        let entry = Self::new(&path.symlink_metadata().ok()?)?;
        if entry.stamp.size > MAX_FILE_BYTES {
            entry.held.get_or_init(|| {
                entry.copy_large(path, store).map(Content::Alone).map_err(Box::from)
            });
        } else {
            entry.store(path, store);
        }
        Some(entry)
    }

    /// Takes over an earlier entry's version, where the file cannot have changed since.
    pub(super) fn or_unchanged(self, earlier: Option<&Self>) -> Self {
        let is_same = |old: &&Self| old.is_settled && old.stamp == self.stamp;
        earlier.filter(is_same).filter(|old| old.content().is_ok()).cloned().unwrap_or(self)
    }

    pub(super) fn is_pending(&self) -> bool {
        self.held.get().is_none()
    }

    pub(super) fn store(&self, path: &Path, store: &Store) {
        self.held.get_or_init(|| self.copy(path, store).map(Content::Alone).map_err(Box::from));
    }

    pub(super) fn set_bundled(&self, member: Member) {
        self.held.get_or_init(|| Ok(Content::Bundled(member)));
    }

    pub(super) fn skip(&self, reason: &str) {
        self.held.get_or_init(|| Err(reason.into()));
    }

    /// Says so without reading either. Two entries that it does not match may still be equal.
    pub(super) fn is_same_copy(&self, other: &Self) -> bool {
        self.stamp == other.stamp && self.content() == other.content()
    }

    /// A bundled content gets a file of its own, since a change may name this version.
    pub(super) fn version(&self, store: &Store) -> Result<FileVersion, String> {
        let hash = match self.content()? {
            Content::Alone(hash) => *hash,
            Content::Bundled(member) => member.extract(store).map_err(not_kept)?,
        };
        let mode = if is_link(self.stamp.mode) { LINK_BITS } else { self.stamp.mode };
        Ok(FileVersion { hash: hash.to_string(), mode })
    }

    fn content(&self) -> Result<&Content, &str> {
        self.held.get().ok_or("it was not read")?.as_ref().map_err(Box::as_ref)
    }

    fn copy(&self, path: &Path, store: &Store) -> Result<Hash, String> {
        if self.stamp.size > MAX_FILE_BYTES {
            return Err(format!("it is larger than {} MB", MAX_FILE_BYTES / 1_000_000));
        }
        check_name(path)?;
        let content = if is_link(self.stamp.mode) {
            let target = path.read_link().map_err(|error| error.to_string())?;
            target.into_os_string().into_vec()
        } else {
            read::whole(path, MAX_FILE_BYTES).map_err(|error| error.to_string())?
        };
        store.keep(&content).map_err(not_kept)
    }

    fn copy_large(&self, path: &Path, store: &Store) -> Result<Hash, String> {
        if self.stamp.size > MAX_LARGE_FILE_BYTES {
            return Err(format!("it is larger than {} MB", MAX_LARGE_FILE_BYTES / 1_000_000));
        }
        check_name(path)?;
        store.keep_large(path).map_err(not_kept)
    }
}

/// Keeps the file as it is now. Gives nothing where there is none, and why where it was not kept.
pub(super) fn capture_version(path: &Path, store: &Store) -> Result<Option<FileVersion>, String> {
    Entry::capture(path, store).map(|entry| entry.version(store)).transpose()
}

fn not_kept(error: io::Error) -> String {
    format!("no copy was kept: {error}")
}

/// The event log is JSON, which cannot hold every name.
fn check_name(path: &Path) -> Result<(), String> {
    path.to_str().map(drop).ok_or_else(|| "its name is not UTF-8".to_owned())
}

pub(super) fn is_link(mode: u32) -> bool {
    mode & TYPE_BITS == LINK_BITS
}
