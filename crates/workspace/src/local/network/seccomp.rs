//! Holds a command's socket calls until Porthole answers them: see `seccomp_unotify(2)`.
//!
//! The filter confines nothing. A call that gets past it, such as one through io_uring, stays in
//! the network namespace. libseccomp is not used, since the worker must run where it is missing.
#![allow(unsafe_code)]

use std::io;
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};
use std::sync::Arc;

use libc::{c_long, sock_filter};
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;
use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

/// `AUDIT_ARCH_*`, which the libc crate lacks.
const ARCHITECTURE: Option<u32> = if cfg!(target_arch = "x86_64") {
    Some(0xC000_003E)
} else if cfg!(target_arch = "aarch64") {
    Some(0xC000_00B7)
} else {
    None
};

/// The size of `sockaddr_storage`.
const LONGEST_ADDRESS: usize = 128;

pub(super) struct Filter(Vec<sock_filter>);

impl Filter {
    pub fn new(holds_socket: bool) -> Self {
        let mut calls = vec![libc::SYS_connect, libc::SYS_listen];
        calls.extend(holds_socket.then_some(libc::SYS_socket));
        let step = |code: u32, k: u32, jt: usize, jf: usize| sock_filter {
            code: code as u16,
            jt: jt as u8,
            jf: jf as u8,
            k,
        };
        let load = |at: usize| step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, at as u32, 0, 0);
        let if_equal = libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K;
        let give = |action| step(libc::BPF_RET | libc::BPF_K, action, 0, 0);

        // A jump counts the steps that it skips.
        let mut steps = vec![
            load(std::mem::offset_of!(libc::seccomp_data, arch)),
            step(if_equal, ARCHITECTURE.unwrap_or_default(), 0, calls.len() + 1),
            load(std::mem::offset_of!(libc::seccomp_data, nr)),
        ];
        for (index, call) in calls.iter().enumerate() {
            steps.push(step(if_equal, *call as u32, calls.len() - index, 0));
        }
        steps.extend([give(libc::SECCOMP_RET_ALLOW), give(libc::SECCOMP_RET_USER_NOTIF)]);
        Self(steps)
    }

    /// For a child between fork and exec: it neither allocates nor locks. Gives the descriptor on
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
pub(super) fn check_access_to(process: i32) -> io::Result<()> {
    descriptor_of(process, 0).map(drop)
}

pub(super) struct Listener(AsyncFd<OwnedFd>);

impl Listener {
    pub fn new(descriptor: OwnedFd) -> io::Result<Arc<Self>> {
        // SAFETY: it owns the descriptor, which stays open and the same until it is dropped.
        let registered = unsafe { AsyncFd::register_with_interest(descriptor, Interest::READABLE) };
        Ok(Arc::new(Self(registered?)))
    }

    /// None once all of the command's processes have ended.
    pub async fn next(self: &Arc<Self>) -> Option<HeldCall> {
        loop {
            let mut ready = self.0.readable().await.ok()?;
            // Receiving would block the thread if no call were waiting.
            let mut state = [PollFd::new(self.0.get_ref(), PollFlags::IN)];
            if rustix::event::poll(&mut state, Some(&Timespec::default())).is_err() {
                continue;
            }
            if state[0].revents().contains(PollFlags::IN) {
                // SAFETY: the struct is plain integers, and the kernel wants it zeroed.
                let mut call: libc::seccomp_notif = unsafe { std::mem::zeroed() };
                // It fails where the caller was killed meanwhile.
                if self.control(libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call).is_ok() {
                    return Some(HeldCall { listener: Arc::clone(self), call });
                }
            } else if state[0].revents().contains(PollFlags::HUP) {
                return None;
            } else {
                ready.clear_ready();
            }
        }
    }

    fn control<T>(&self, request: libc::Ioctl, argument: &mut T) -> io::Result<c_long> {
        // SAFETY: each caller in this file passes the struct that its request is defined with.
        checked(unsafe { libc::ioctl(self.0.as_raw_fd(), request, &raw mut *argument) }.into())
    }
}

pub(super) enum Syscall {
    Connect,
    Listen,
    Socket { family: i32, kind: i32, protocol: i32 },
}

pub(super) enum Reply {
    /// The kernel carries the call out, in the command's own network.
    Proceed,
    Return(Result<(), Errno>),
    /// The call returns this descriptor, with its `SOCK_CLOEXEC` flag if it had one.
    Descriptor {
        socket: OwnedFd,
        closes_on_exec: bool,
    },
}

/// Its thread waits until it is answered.
pub(super) struct HeldCall {
    listener: Arc<Listener>,
    call: libc::seccomp_notif,
}

impl HeldCall {
    pub fn syscall(&self) -> Syscall {
        let [family, kind, protocol, ..] = self.call.data.args.map(|argument| argument as i32);
        match c_long::from(self.call.data.nr) {
            libc::SYS_connect => Syscall::Connect,
            libc::SYS_listen => Syscall::Listen,
            _ => Syscall::Socket { family, kind, protocol },
        }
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
        let mut bytes = vec![0u8; LONGEST_ADDRESS.min(length as u32 as usize)];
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
        // It fails only where the caller was killed meanwhile.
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

    fn thread(&self) -> i32 {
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
