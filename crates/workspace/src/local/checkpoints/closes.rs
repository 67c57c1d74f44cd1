//! Counts how often writers close a file, which shows a second writer beside a command.

pub(super) use platform::CloseWatch;

#[cfg(target_os = "linux")]
mod platform {
    use std::collections::HashMap;
    use std::mem::MaybeUninit;
    use std::os::fd::OwnedFd;
    use std::path::Path;
    use std::sync::LazyLock;

    use parking_lot::Mutex;
    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};

    /// One inotify queue serves all commands, since a user may have few, and closing one is slow.
    static QUEUE: LazyLock<Option<OwnedFd>> =
        LazyLock::new(|| inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok());
    static CLOSES: LazyLock<Mutex<HashMap<i32, u32>>> = LazyLock::new(Mutex::default);

    pub struct CloseWatch {
        queue: &'static OwnedFd,
        watch: i32,
    }

    impl CloseWatch {
        /// Gives nothing where the file cannot be watched, or another command watches it.
        pub fn new(path: &Path) -> Option<Self> {
            let queue = QUEUE.as_ref()?;
            let mut closes = CLOSES.lock();
            let flags = WatchFlags::CLOSE_WRITE | WatchFlags::MASK_CREATE;
            let watch = inotify::add_watch(queue, path, flags).ok()?;
            closes.insert(watch, 0);
            Some(Self { queue, watch })
        }

        /// The kernel reports closes that follow each other quickly as one.
        pub fn count(&self) -> u32 {
            let mut closes = CLOSES.lock();
            let mut buffer = [MaybeUninit::uninit(); 1024];
            let mut events = inotify::Reader::new(self.queue, &mut buffer);
            while let Ok(event) = events.next() {
                if event.events().contains(ReadFlags::CLOSE_WRITE) {
                    closes.entry(event.wd()).and_modify(|count| *count += 1);
                }
            }
            closes.get(&self.watch).copied().unwrap_or_default()
        }
    }

    impl Drop for CloseWatch {
        fn drop(&mut self) {
            CLOSES.lock().remove(&self.watch);
            // The removal fails where the file is gone, and its watch with it.
            let _ = inotify::remove_watch(self.queue, self.watch);
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    pub enum CloseWatch {}

    impl CloseWatch {
        pub fn new(_: &std::path::Path) -> Option<Self> {
            None
        }

        pub fn count(&self) -> u32 {
            match *self {}
        }
    }
}
