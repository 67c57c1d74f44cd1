//! The network namespace, and the sockets that Porthole has in it.
//!
//! A process with threads cannot enter a user namespace. So a short-lived child enters it, makes
//! sockets, and sends them back. A socket stays in the network that it was made in.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, BufRead, BufReader, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};

use crate::local::syscalls;

/// Two open files keep the namespace alive, with no process in it.
pub(super) struct Namespace {
    /// Root needs none, and would lose its rights to other users' files in one.
    user: Option<File>,
    network: File,
}

impl Namespace {
    /// Bubblewrap makes it, since AppArmor may let no other program do that.
    pub fn create(bubblewrap: &Path) -> io::Result<Arc<Self>> {
        let needs_user = !rustix::process::geteuid().is_root();
        let mut holder = Command::new(bubblewrap)
            .env_clear()
            .args(needs_user.then_some("--unshare-user"))
            .args(["--unshare-net", "--ro-bind", "/", "/", "/bin/sh", "-c", "echo $$; read _"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let mut line = String::new();
        if let Some(output) = holder.stdout.take() {
            BufReader::new(output).read_line(&mut line)?;
        }
        let namespace = match line.trim().parse() {
            Ok(process) => Self::of_process(process, needs_user),
            Err(_) => Err(io::Error::other("bubblewrap made no network namespace")),
        };
        // This closes its input, which ends it.
        holder.wait()?;
        namespace.map(Arc::new)
    }

    fn of_process(process: i32, needs_user: bool) -> io::Result<Self> {
        syscalls::check_access_to(process)?;
        let open = |kind| File::open(format!("/proc/{process}/ns/{kind}"));
        Ok(Self { user: needs_user.then(|| open("user")).transpose()?, network: open("net")? })
    }

    /// This neither allocates nor locks, so it is safe between fork and exec.
    pub fn enter(&self) -> io::Result<()> {
        for namespace in self.user.iter().chain([&self.network]) {
            // SAFETY: the descriptor is open, and no memory is passed.
            if unsafe { libc::setns(namespace.as_raw_fd(), 0) } != 0 {
                return Err(io::Error::last_os_error());
            }
        }
        Ok(())
    }

    /// Gives the descriptors that `make` sends from inside, in their order. Blocks.
    ///
    /// # Safety
    ///
    /// `make` runs in a forked child, so it must neither allocate nor lock.
    pub unsafe fn fetch(
        self: &Arc<Self>,
        make: impl Fn(&UnixStream) -> io::Result<()> + Send + Sync + 'static,
    ) -> io::Result<Vec<OwnedFd>> {
        let (ours, theirs) = UnixStream::pair()?;
        let namespace = Arc::clone(self);
        let in_child = move || {
            namespace.enter()?;
            make(&theirs)?;
            // SAFETY: it ends the child at once, which has nothing to run or to flush.
            unsafe { libc::_exit(0) }
        };
        let mut child = Command::new("/bin/sh");
        // SAFETY: entering makes only system calls, and the caller vouches for `make`.
        unsafe { child.pre_exec(in_child) };
        child.status()?;
        Ok(std::iter::from_fn(|| receive_descriptor(&ours).ok()).collect())
    }
}

/// This neither allocates nor locks.
pub(super) fn send_descriptor(channel: &UnixStream, descriptor: impl AsFd) -> io::Result<()> {
    let descriptors: [BorrowedFd<'_>; 1] = [descriptor.as_fd()];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&descriptors));
    rustix::net::sendmsg(channel, &[IoSlice::new(&[0])], &mut control, SendFlags::empty())?;
    Ok(())
}

/// Takes one that was sent already, and never waits.
pub(super) fn receive_descriptor(channel: &UnixStream) -> io::Result<OwnedFd> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let flags = RecvFlags::DONTWAIT | RecvFlags::CMSG_CLOEXEC;
    rustix::net::recvmsg(channel, &mut [IoSliceMut::new(&mut [0])], &mut control, flags)?;
    let descriptor = control.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
        _ => None,
    });
    descriptor.ok_or_else(|| io::Error::other("no file descriptor arrived"))
}
