//! A file from a command's first write to it until its result is copied.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use porthole_protocol::{Author, FileVersion};

use super::closes::CloseWatch;
use super::probes::{Caller, is_open_for_writing};
use super::stamp::Stamp;

/// Where closes cannot be seen, a write this long after the open may be someone else's.
const OWN_WRITE_WINDOW: Duration = Duration::from_secs(1);

pub(super) struct Pending {
    pub before: Option<FileVersion>,
    pub author: Author,
    copy_after: Instant,
    last_call: SystemTime,
    callers: Vec<Caller>,
    state: State,
    /// The watch lasts from when the file is first found open until it is closed.
    watch: Option<CloseWatch>,
    /// The command's calls since the file was last found closed.
    calls: u32,
    /// The closes at the last check. The kernel reports a close just before it takes effect.
    closes: u32,
}

enum State {
    Called,
    Open {
        inode: u64,
    },
    /// The command is done with it, and left it like this.
    Closed(Option<Stamp>),
}

impl Pending {
    pub fn new(before: Option<FileVersion>, delay: Duration) -> Self {
        Self {
            before,
            author: Author::Chat,
            copy_after: Instant::now() + delay,
            last_call: SystemTime::now(),
            callers: Vec::new(),
            state: State::Called,
            watch: None,
            calls: 0,
            closes: 0,
        }
    }

    pub fn end_delay(&mut self) {
        self.copy_after = Instant::now();
    }

    pub fn note_call(&mut self, thread: i32) {
        self.callers.push(Caller::new(thread));
        self.calls += 1;
        self.last_call = SystemTime::now();
        self.state = State::Called;
    }

    /// Looks at the file, and says whether to copy it now. `held` is a thread that waits in a later call.
    pub fn is_ready(&mut self, path: &Path, held: Option<i32>) -> bool {
        self.callers.retain_mut(|caller| Some(caller.thread) != held && !caller.has_returned());
        if !self.callers.is_empty() {
            return false;
        }
        let is_file = path.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
        let is_closed = matches!(self.state, State::Closed(_));
        let is_open = if is_file && !is_closed { is_open_for_writing(path) } else { Ok(false) };
        // The status is read only now, since the last bytes may have come just before the close.
        let metadata = path.symlink_metadata().ok();
        let (inode, stamp) =
            (metadata.as_ref().map(Metadata::ino), metadata.as_ref().map(Stamp::of));
        let is_shared = match self.state {
            State::Called => false,
            State::Open { inode: opened } => inode != Some(opened),
            State::Closed(left) => stamp != left,
        };
        let is_shared = is_shared || self.has_second_writer(matches!(is_open, Ok(true)));
        if is_shared {
            self.author = Author::Unknown;
        }
        match (is_open, inode) {
            (Ok(true), Some(inode)) => {
                self.state = State::Open { inode };
                self.watch = self.watch.take().or_else(|| CloseWatch::new(path));
            }
            (Err(_), Some(_)) => {
                let modified = metadata.and_then(|metadata| metadata.modified().ok());
                if modified.is_some_and(|time| time > self.last_call + OWN_WRITE_WINDOW) {
                    self.author = Author::Unknown;
                }
            }
            _ => {
                self.state = State::Closed(stamp);
                self.watch = None;
                self.calls = 0;
                self.closes = 0;
                return is_shared || Instant::now() >= self.copy_after;
            }
        }
        false
    }

    /// Whether more writers have had the file open than the command's calls explain.
    fn has_second_writer(&mut self, is_open: bool) -> bool {
        let Some(watch) = &self.watch else { return false };
        let earlier = std::mem::replace(&mut self.closes, watch.count());
        self.closes > self.calls || is_open && earlier == self.calls
    }
}
