//! The BPF program that chooses which calls are held. libseccomp is not used, since the worker must
//! run where it is missing.

use std::mem::offset_of;

use libc::{c_long, seccomp_data, sock_filter};

use super::files::{self, WRITING_FLAGS};

/// `AUDIT_ARCH_*`, which the libc crate lacks.
pub(super) const ARCHITECTURE: Option<u32> = if cfg!(target_arch = "x86_64") {
    Some(0xC000_003E)
} else if cfg!(target_arch = "aarch64") {
    Some(0xC000_00B7)
} else {
    None
};

/// Which of a command's calls on files are held.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::local) enum HeldFiles {
    None,
    Writes,
    ReadsAndWrites,
}

pub(in crate::local) struct Filter(pub(super) Vec<sock_filter>);

impl Filter {
    pub fn new(holds_socket: bool, held: HeldFiles) -> Self {
        let (allow, hold) = (give(libc::SECCOMP_RET_ALLOW), give(libc::SECCOMP_RET_USER_NOTIF));
        let mut steps = vec![
            load(offset_of!(seccomp_data, arch)),
            jump(libc::BPF_JEQ, ARCHITECTURE.unwrap_or_default(), 1, 0),
            allow,
            load(offset_of!(seccomp_data, nr)),
        ];
        let mut on = |call: c_long, then: &[sock_filter]| {
            steps.push(jump(libc::BPF_JEQ, call as u32, 0, then.len() as u8));
            steps.extend(then);
        };
        on(libc::SYS_connect, &[hold]);
        on(libc::SYS_listen, &[hold]);
        if holds_socket {
            on(libc::SYS_socket, &[hold]);
        }
        if held != HeldFiles::None {
            for (call, shape) in files::calls() {
                let Some(flags) = shape.open_flags().filter(|_| held == HeldFiles::Writes) else {
                    on(call, &[hold]);
                    continue;
                };
                // An open for reading never leaves the kernel. Both architectures are little-endian.
                let flags = load(offset_of!(seccomp_data, args) + flags * size_of::<u64>());
                on(call, &[flags, jump(libc::BPF_JSET, WRITING_FLAGS, 0, 1), hold, allow]);
            }
            // What a ring does is seen by no filter. Programs fall back to plain calls, as in Docker.
            let missing = libc::SECCOMP_RET_ERRNO | libc::ENOSYS.cast_unsigned();
            on(libc::SYS_io_uring_setup, &[give(missing)]);
        }
        steps.push(allow);
        Self(steps)
    }
}

fn load(offset: usize) -> sock_filter {
    let code = libc::BPF_LD | libc::BPF_W | libc::BPF_ABS;
    sock_filter { code: code as u16, jt: 0, jf: 0, k: offset as u32 }
}

/// A jump counts the steps that it skips.
fn jump(test: u32, value: u32, if_true: u8, if_false: u8) -> sock_filter {
    let code = libc::BPF_JMP | test | libc::BPF_K;
    sock_filter { code: code as u16, jt: if_true, jf: if_false, k: value }
}

fn give(action: u32) -> sock_filter {
    sock_filter { code: (libc::BPF_RET | libc::BPF_K) as u16, jt: 0, jf: 0, k: action }
}
