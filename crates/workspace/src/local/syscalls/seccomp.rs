//! Holds a command's system calls until Porthole answers them: see `seccomp_unotify(2)`.
//!
//! The filter confines nothing. A call that gets past it stays in the network namespace and under
//! the sandbox's mounts.
#![allow(unsafe_code)]

use std::io;
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};
use std::sync::Arc;
use std::time::Duration;

use libc::c_long;
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;
use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags};

use super::filter::{ARCHITECTURE, Filter};

/// The size of `sockaddr_storage`.
const MAX_ADDRESS: usize = 128;

/// `SECCOMP_IOCTL_NOTIF_SET_FLAGS` and `SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP`, of Linux 6.6.
const SET_FLAGS: libc::Ioctl = 0x4008_2104;
const SYNC_WAKE_UP: libc::c_ulong = 1;

impl Filter {
    /// This neither allocates nor locks, so it is safe between fork and exec. Gives the descriptor on
    /// which the held calls arrive.
    pub fn install(&self) -> io::Result<OwnedFd> {
        ARCHITECTURE.ok_or(Errno::NOSYS)?;
        let program =
            libc::sock_fprog { len: self.0.len() as u16, filter: self.0.as_ptr().cast_mut() };
        let install = |flags: libc::c_ulong| {
            // SAFETY: the program outlives the call, and the kernel only reads it.
            checked(unsafe {
                libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program)
            })
        };
        // SAFETY: no memory is passed.
        checked(unsafe { libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) }.into())?;
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
        // From Linux 5.19 on, a signal that the program handles does not interrupt a held call.
        let listener = install(flags | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
            .or_else(|_| install(flags))?;
        // SAFETY: the kernel has just opened it for this process.
        Ok(unsafe { OwnedFd::from_raw_fd(listener as i32) })
    }
}

/// Fails where Porthole cannot take a process's sockets: before Linux 5.6, or under a strict Yama.
pub(in crate::local) fn check_access_to(process: i32) -> io::Result<()> {
    descriptor_of(process, 0).map(drop)
}

pub(super) struct Listener(OwnedFd);

pub(super) enum Next {
    Call(HeldCall),
    Nothing,
    Ended,
}

impl Listener {
    pub fn new(descriptor: OwnedFd) -> Arc<Self> {
        // The caller and Porthole then take turns on one core. An older kernel is only slower.
        // SAFETY: no memory is passed.
        unsafe { libc::ioctl(descriptor.as_raw_fd(), SET_FLAGS, SYNC_WAKE_UP) };
        Arc::new(Self(descriptor))
    }

    /// Waits for a call. It ends with the command's last process, or when `stop` is closed.
    pub fn next(self: &Arc<Self>, stop: impl AsFd, timeout: Option<Duration>) -> Next {
        let mut state = [PollFd::new(&self.0, PollFlags::IN), PollFd::new(&stop, PollFlags::IN)];
        let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
        if rustix::event::poll(&mut state, timeout.as_ref()).is_err() {
            return Next::Nothing;
        }
        if state.iter().any(|it| it.revents().contains(PollFlags::HUP)) {
            return Next::Ended;
        }
        // SAFETY: the struct is plain integers, and the kernel wants it zeroed.
        let mut call: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // Receiving blocks if no call waits, and fails where the caller was killed meanwhile.
        if state[0].revents().contains(PollFlags::IN)
            && self.control(libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call).is_ok()
        {
            return Next::Call(HeldCall { listener: Arc::clone(self), call });
        }
        Next::Nothing
    }

    fn control<T>(&self, request: libc::Ioctl, argument: &mut T) -> io::Result<c_long> {
        // SAFETY: each caller in this file passes the struct that its request is defined with.
        checked(unsafe { libc::ioctl(self.0.as_raw_fd(), request, &raw mut *argument) }.into())
    }
}

pub(in crate::local) enum SocketCall {
    Connect,
    Listen,
    Socket { family: i32, kind: i32, protocol: i32 },
}

pub(in crate::local) enum Reply {
    /// The kernel carries the call out, in the command's own network.
    Proceed,
    Return(Result<(), Errno>),
    /// The call returns this descriptor, with its `SOCK_CLOEXEC` flag if it had one.
    Descriptor {
        socket: OwnedFd,
        closes_on_exec: bool,
    },
}

/// A system call whose thread waits until it is answered.
pub(in crate::local) struct HeldCall {
    listener: Arc<Listener>,
    call: libc::seccomp_notif,
}

impl HeldCall {
    pub(super) fn socket_call(&self) -> Option<SocketCall> {
        let [family, kind, protocol, ..] = self.call.data.args.map(|argument| argument as i32);
        match self.number() {
            libc::SYS_connect => Some(SocketCall::Connect),
            libc::SYS_listen => Some(SocketCall::Listen),
            libc::SYS_socket => Some(SocketCall::Socket { family, kind, protocol }),
            _ => None,
        }
    }

    pub(super) fn number(&self) -> c_long {
        self.call.data.nr.into()
    }

    pub(super) fn argument(&self, position: usize) -> u64 {
        self.call.data.args[position]
    }

    /// The socket of a `connect` or a `listen`.
    pub fn socket(&self) -> io::Result<OwnedFd> {
        let socket = descriptor_of(self.thread(), self.call.data.args[0] as i32)?;
        self.check_still_held().map(|()| socket)
    }

    /// The second argument of a `listen`.
    pub fn backlog(&self) -> i32 {
        self.call.data.args[1] as i32
    }

    /// The `sockaddr` of a `connect`.
    pub fn address(&self) -> io::Result<Vec<u8>> {
        let [_, pointer, length, ..] = self.call.data.args;
        self.memory(pointer, MAX_ADDRESS.min(length as u32 as usize))
    }

    /// Gives fewer bytes where the caller's mapping ends.
    pub(super) fn memory(&self, pointer: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0u8; length];
        let ours = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: bytes.len() };
        let theirs = libc::iovec { iov_base: pointer as *mut _, iov_len: bytes.len() };
        // SAFETY: the kernel writes no more than `bytes` holds, and checks the other pointer.
        let read = unsafe { libc::process_vm_readv(self.thread(), &ours, 1, &theirs, 1, 0) };
        bytes.truncate(checked(read as c_long)? as usize);
        self.check_still_held().map(|()| bytes)
    }

    pub fn answer(self, reply: Reply) {
        let mut response =
            libc::seccomp_notif_resp { id: self.call.id, val: 0, error: 0, flags: 0 };
        let proceed = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
        match reply {
            Reply::Proceed => response.flags = proceed,
            Reply::Return(Ok(())) => {}
            Reply::Return(Err(error)) => response.error = -error.raw_os_error(),
            Reply::Descriptor { socket, closes_on_exec } => {
                match self.hand_over(socket, closes_on_exec) {
                    Ok(number) => response.val = number,
                    Err(_) => response.flags = proceed,
                }
            }
        }
        // The reply fails only where the caller was killed meanwhile.
        let _ = self.listener.control(libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response);
    }

    fn hand_over(&self, socket: impl AsFd, closes_on_exec: bool) -> io::Result<c_long> {
        let mut addition = libc::seccomp_notif_addfd {
            id: self.call.id,
            flags: 0,
            srcfd: socket.as_fd().as_raw_fd().cast_unsigned(),
            newfd: 0,
            newfd_flags: if closes_on_exec { libc::O_CLOEXEC.cast_unsigned() } else { 0 },
        };
        self.listener.control(libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut addition)
    }

    pub(super) fn thread(&self) -> i32 {
        self.call.pid.cast_signed()
    }

    /// Otherwise its id may belong to another process by now.
    fn check_still_held(&self) -> io::Result<()> {
        self.listener.control(libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &mut { self.call.id }).map(drop)
    }
}

fn descriptor_of(thread: i32, number: i32) -> io::Result<OwnedFd> {
    let open = |id| {
        rustix::process::pidfd_open(Pid::from_raw(id).ok_or(Errno::SRCH)?, PidfdFlags::empty())
    };
    // Only a process's first thread can be opened.
    let process = open(thread).or_else(|error| open(process_of(thread).ok_or(error)?))?;
    Ok(rustix::process::pidfd_getfd(process, number, PidfdGetfdFlags::empty())?)
}

fn process_of(thread: i32) -> Option<i32> {
    let status = std::fs::read(format!("/proc/{thread}/status")).ok()?;
    let status = String::from_utf8_lossy(&status);
    status.lines().find_map(|line| line.strip_prefix("Tgid:"))?.trim().parse().ok()
}

fn checked(result: c_long) -> io::Result<c_long> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
