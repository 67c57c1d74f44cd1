use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, SystemTime};

const SECOND: u64 = 1_000_000_000;

/// What `stat` says of a file. A change to the file changes it, since no program can set the
/// time of the last status change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::local) struct Stamp {
    pub(super) size: u64,
    pub(super) mode: u32,
    inode: u64,
    modified: u64,
    changed: u64,
}

impl Stamp {
    pub(in crate::local) fn of(metadata: &Metadata) -> Self {
        Self {
            size: metadata.len(),
            mode: metadata.mode(),
            inode: metadata.ino(),
            modified: nanoseconds(metadata.mtime(), metadata.mtime_nsec()),
            changed: nanoseconds(metadata.ctime(), metadata.ctime_nsec()),
        }
    }

    /// A file system's clock moves in ticks, and a second change within one tick leaves the stamp
    /// as it was. So a stamp says nothing until its tick is over.
    pub(in crate::local) fn is_settled(&self) -> bool {
        let tick =
            Duration::from_millis(if self.changed.is_multiple_of(SECOND) { 2000 } else { 50 });
        let changed = Duration::from_nanos(self.changed);
        SystemTime::UNIX_EPOCH.elapsed().is_ok_and(|now| now > changed + tick)
    }
}

/// A time before 1970 wraps into the far future, and so never counts as settled.
fn nanoseconds(seconds: i64, rest: i64) -> u64 {
    seconds.cast_unsigned().wrapping_mul(SECOND).wrapping_add(rest.cast_unsigned())
}
