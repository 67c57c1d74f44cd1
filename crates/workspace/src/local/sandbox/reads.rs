//! Tells whether a file was read, so that only a command that loaded a stand-in is told of it.

use std::collections::HashMap;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

/// One queue serves all of a workspace's commands, since closing one takes milliseconds.
#[derive(Default)]
pub(super) struct Reads {
    queue: OnceLock<Option<OwnedFd>>,
    counts: Mutex<HashMap<i32, u64>>,
}

pub(super) struct Watched {
    reads: Arc<Reads>,
    watch: i32,
    before: u64,
}

impl Reads {
    pub fn watch(self: &Arc<Self>, file: &Path) -> Option<Watched> {
        let watch = platform::watch(self.queue.get_or_init(platform::queue).as_ref()?, file)?;
        Some(Watched { reads: Arc::clone(self), watch, before: self.count(watch) })
    }

    fn count(&self, watch: i32) -> u64 {
        let mut counts = self.counts.lock();
        for read in self.queue.get().into_iter().flatten().flat_map(platform::drain) {
            *counts.entry(read).or_default() += 1;
        }
        counts.get(&watch).copied().unwrap_or_default()
    }
}

impl Watched {
    pub fn was_read(&self) -> bool {
        self.reads.count(self.watch) > self.before
    }
}

#[cfg(target_os = "linux")]
mod platform {
    use std::mem::MaybeUninit;

    use rustix::fs::inotify::{self, CreateFlags, WatchFlags};

    use super::{OwnedFd, Path};

    pub fn queue() -> Option<OwnedFd> {
        inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()
    }

    pub fn watch(queue: &OwnedFd, file: &Path) -> Option<i32> {
        inotify::add_watch(queue, file, WatchFlags::ACCESS).ok()
    }

    pub fn drain(queue: &OwnedFd) -> Vec<i32> {
        let mut buffer = [MaybeUninit::uninit(); 1024];
        let mut events = inotify::Reader::new(queue, &mut buffer);
        std::iter::from_fn(|| events.next().ok().map(|event| event.wd())).collect()
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    use super::{OwnedFd, Path};

    pub fn queue() -> Option<OwnedFd> {
        None
    }

    pub fn watch(_: &OwnedFd, _: &Path) -> Option<i32> {
        None
    }

    pub fn drain(_: &OwnedFd) -> Vec<i32> {
        Vec::new()
    }
}
