//! Asks Linux whether a command is done with a file.

use std::io;
use std::path::Path;

/// A thread whose held call was allowed to go on.
pub(super) struct Caller {
    pub thread: i32,
    user_time: Option<String>,
}

impl Caller {
    pub fn new(thread: i32) -> Self {
        Self { thread, user_time: None }
    }

    /// The call is over once the thread has ended, sleeps, or has run code of its own.
    pub fn has_returned(&mut self) -> bool {
        /// `utime` in proc_pid_stat(5), counted from the field after `state`.
        const USER_TIME: usize = 10;
        let Ok(stat) = std::fs::read(format!("/proc/{0}/task/{0}/stat", self.thread)) else {
            return true;
        };
        let stat = String::from_utf8_lossy(&stat);
        let mut fields = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
        if !matches!(fields.next(), Some("R" | "D")) {
            return true;
        }
        let user_time = fields.nth(USER_TIME).unwrap_or_default();
        self.user_time.get_or_insert_with(|| user_time.to_owned()) != user_time
    }
}

/// The kernel refuses a read lease on a file that is open for writing: see fcntl(2). It fails for
/// another user's file, and on a file system that has no leases.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
pub(super) fn is_open_for_writing(path: &Path) -> io::Result<bool> {
    use std::os::fd::AsRawFd;

    use rustix::fs::{Mode, OFlags};

    /// The libc crate lacks it.
    const F_SETSIG: libc::c_int = 10;
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = rustix::fs::open(path, flags, Mode::empty())?;
    // SAFETY: the descriptor is open, and no memory is passed.
    let control = |command, value: libc::c_int| match unsafe {
        libc::fcntl(file.as_raw_fd(), command, value)
    } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    };
    // A writer that meets the lease has its holder signalled, and SIGIO would end Porthole.
    control(F_SETSIG, libc::SIGURG)?;
    match control(libc::F_SETLEASE, libc::F_RDLCK) {
        Ok(()) => {
            // The unlock fails only where a writer has broken the lease, which the close then ends.
            let _ = control(libc::F_SETLEASE, libc::F_UNLCK);
            Ok(false)
        }
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(true),
        Err(error) => Err(error),
    }
}

#[cfg(not(target_os = "linux"))]
pub(super) fn is_open_for_writing(_: &Path) -> io::Result<bool> {
    Err(io::ErrorKind::Unsupported.into())
}
