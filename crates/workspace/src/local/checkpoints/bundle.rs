//! Keeps many small files in one, since creating a file costs ten times as much as reading one.
//!
//! Only a scan's own entries refer to a bundle. A version gets a file of its own before a change
//! names it, so nothing that is stored depends on a bundle, and a bundle needs no index.

use std::ffi::OsStr;
use std::hash::{DefaultHasher, Hash as _, Hasher};
use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::sync::Arc;

use blake3::Hash;
use rustix::fs::{Mode, OFlags};

use super::entry::{Entry, is_link};
use super::store::Store;

/// Fewer files than this are quickly kept one by one.
pub(super) const MIN_FILES: usize = 256;
const MAX_MEMBER_BYTES: u64 = 64_000;
const AVERAGE_MEMBERS: u64 = 64;
const MAX_BYTES: u64 = 1_000_000;

/// A file that a scan has yet to copy.
pub(super) struct NewFile<'a> {
    pub folder: &'a Path,
    pub name: &'a OsStr,
    pub entry: &'a Entry,
}

/// Where a content lies in a bundle. It is hashed only when it is extracted, since BLAKE3 is
/// several times as fast on a whole bundle as on a small file.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Member {
    bundle: Arc<Hash>,
    offset: u32,
    length: u32,
    checksum: u32,
}

impl NewFile<'_> {
    pub fn fits_in_bundle(&self) -> bool {
        let stamp = &self.entry.stamp;
        let is_utf8 = self.name.to_str().is_some() && self.folder.to_str().is_some();
        stamp.size <= MAX_MEMBER_BYTES && !is_link(stamp.mode) && is_utf8
    }

    /// The names decide, so a later process or another worktree makes the same bundles, and stores
    /// only those in which a file has changed.
    fn ends_bundle(&self) -> bool {
        let mut hasher = DefaultHasher::new();
        (self.folder.file_name(), self.name).hash(&mut hasher);
        hasher.finish().is_multiple_of(AVERAGE_MEMBERS)
    }

    /// Reads the file into `room`, which is a byte longer, so that one call also finds its end.
    fn read_whole(&self, folder: &OwnedFd, room: &mut [u8]) -> bool {
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let size = room.len() - 1;
        let opened = rustix::fs::openat(folder, self.name, flags, Mode::empty());
        opened.and_then(|file| rustix::io::read(file, room)) == Ok(size)
    }
}

impl Member {
    /// Gives the content a file of its own in the store.
    pub fn extract(&self, store: &Store) -> io::Result<Hash> {
        let content = store.read_bundle(&self.bundle, self.offset.into(), self.length as usize)?;
        if crc32fast::hash(&content) != self.checksum {
            store.mark_bundle_damaged(&self.bundle)?;
            return Err(io::Error::other("its copy is damaged"));
        }
        store.keep(&content)
    }
}

/// Splits files, which are sorted by their paths, into the members of each bundle.
pub(super) fn split<'a, 'f>(files: &'a [NewFile<'f>]) -> Vec<&'a [NewFile<'f>]> {
    let mut bytes = 0;
    let is_last = |file: &NewFile| {
        bytes += file.entry.stamp.size;
        let is_last = bytes >= MAX_BYTES || file.ends_bundle();
        if is_last {
            bytes = 0;
        }
        is_last
    };
    files.split_inclusive(is_last).collect()
}

/// Stores the files as one bundle. A file that it could not take stays pending.
pub(super) fn keep(files: &[NewFile], store: &Store) {
    let size_of = |file: &NewFile| file.entry.stamp.size as usize;
    let mut content = vec![0; files.iter().map(size_of).sum::<usize>() + 1];
    let mut members = Vec::with_capacity(files.len());
    let mut end = 0;
    // Opening a file from its folder spares the kernel the walk down the whole path.
    for siblings in files.chunk_by(|one, other| one.folder.as_os_str() == other.folder.as_os_str())
    {
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
        let Ok(folder) = rustix::fs::open(siblings[0].folder, flags, Mode::empty()) else {
            continue;
        };
        for file in siblings {
            let range = end..end + size_of(file);
            if file.read_whole(&folder, &mut content[range.start..=range.end]) {
                end = range.end;
                members.push((file.entry, range));
            }
        }
    }
    let bundle = Arc::new(blake3::hash(&content[..end]));
    if store.keep_bundle(&bundle, &content[..end]).is_ok() {
        for (entry, range) in members {
            let (offset, length) = (range.start as u32, range.len() as u32);
            let checksum = crc32fast::hash(&content[range]);
            entry.set_bundled(Member { bundle: Arc::clone(&bundle), offset, length, checksum });
        }
    }
}
