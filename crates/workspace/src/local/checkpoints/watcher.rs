//! Tells which folders changed since the last scan, so that a scan reads only those.
//!
//! inotify queues an event before the call that caused it returns, so what a command did is all
//! there once it has ended. Other systems promise no such thing: there every folder is read.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub(super) use platform::Watcher;

#[cfg(target_os = "linux")]
mod platform {
    use std::collections::HashMap;
    use std::mem::MaybeUninit;
    use std::os::fd::OwnedFd;

    use parking_lot::Mutex;
    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
    use rustix::io::Errno;

    use super::{HashSet, Path, PathBuf};

    /// ext4, Btrfs, XFS, tmpfs, overlayfs, F2FS and ZFS. On a network or shared folder, changes
    /// from the other side make no events.
    const LOCAL_FILE_SYSTEMS: [u32; 7] =
        [0xef53, 0x9123_683e, 0x5846_5342, 0x0102_1994, 0x794c_7630, 0xf2f5_2010, 0x2fc1_2fc1];

    const EVENTS: WatchFlags = WatchFlags::MODIFY
        .union(WatchFlags::ATTRIB)
        .union(WatchFlags::CLOSE_WRITE)
        .union(WatchFlags::CREATE)
        .union(WatchFlags::DELETE)
        .union(WatchFlags::MOVE)
        .union(WatchFlags::DELETE_SELF)
        .union(WatchFlags::MOVE_SELF)
        .union(WatchFlags::DONT_FOLLOW);

    /// After these events, paths may no longer mean the folders that are watched under them.
    const RESCAN_EVENTS: ReadFlags =
        ReadFlags::QUEUE_OVERFLOW.union(ReadFlags::MOVE_SELF).union(ReadFlags::UNMOUNT);

    pub struct Watcher {
        queue: OwnedFd,
        folders: Mutex<HashMap<i32, PathBuf>>,
        most_folders: usize,
    }

    impl Watcher {
        pub fn new() -> Option<Self> {
            let queue = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
            let limit = std::fs::read_to_string("/proc/sys/fs/inotify/max_user_watches").ok()?;
            // The user's editor and dev server draw on the same allowance.
            let most_folders = limit.trim().parse::<usize>().ok()? / 8;
            Some(Self { queue, folders: Mutex::default(), most_folders })
        }

        /// Says whether changes to `folder` will be reported.
        pub fn watch(&self, folder: &Path) -> bool {
            let kind = rustix::fs::statfs(folder).map(|system| system.f_type as u32);
            let mut folders = self.folders.lock();
            if kind.is_ok_and(|kind| LOCAL_FILE_SYSTEMS.contains(&kind))
                && folders.len() < self.most_folders
                && let Ok(watch) = inotify::add_watch(&self.queue, folder, EVENTS)
            {
                folders.insert(watch, folder.to_owned());
                return true;
            }
            false
        }

        /// Gives nothing if it cannot tell, and is of no more use then.
        pub fn changed(&mut self) -> Option<HashSet<PathBuf>> {
            let mut buffer = [MaybeUninit::uninit(); 8192];
            let mut events = inotify::Reader::new(&self.queue, &mut buffer);
            let folders = self.folders.get_mut();
            let mut changed = HashSet::new();
            loop {
                match events.next() {
                    Ok(event) if !event.events().intersects(RESCAN_EVENTS) => {
                        changed.extend(folders.get(&event.wd()).cloned());
                        if event.events().contains(ReadFlags::IGNORED) {
                            folders.remove(&event.wd());
                        }
                    }
                    Err(Errno::AGAIN) => return Some(changed),
                    _ => return None,
                }
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    use super::{HashSet, Path, PathBuf};

    pub enum Watcher {}

    impl Watcher {
        pub fn new() -> Option<Self> {
            None
        }

        pub fn watch(&self, _: &Path) -> bool {
            match *self {}
        }

        pub fn changed(&mut self) -> Option<HashSet<PathBuf>> {
            match *self {}
        }
    }
}
