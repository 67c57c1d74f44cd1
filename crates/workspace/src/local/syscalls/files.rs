//! The system calls that open or change a file, and which file each of them means.

use std::ffi::OsString;
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use libc::c_long;

use super::seccomp::HeldCall;
use crate::local::checkpoints::Write;

pub(super) const WRITING_FLAGS: u32 =
    (libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT | libc::O_TRUNC).cast_unsigned();
/// An open with one of these reads no file's content.
const LOOKUP_FLAGS: u32 = (libc::O_DIRECTORY | libc::O_PATH).cast_unsigned();

/// The libc crate lacks these on some targets.
const SYS_FCHMODAT2: c_long = 452;
const SYS_RENAMEAT: c_long = if cfg!(target_arch = "x86_64") { 264 } else { 38 };

/// The kernel follows this many symlinks.
const MAX_LINKS: usize = 40;

/// The arguments that name a file, by their positions.
#[derive(Clone, Copy)]
pub(super) enum Name {
    Path(usize),
    /// A folder's descriptor, which a path follows.
    At(usize),
    Descriptor(usize),
}

#[derive(Clone, Copy)]
pub(super) enum Shape {
    /// An open, with the position of its flags.
    Open(Name, usize),
    /// `openat2`, whose flags are in a struct, where BPF cannot read them.
    OpenHow,
    /// The call changes the file that a symlink leads to.
    Content(Name),
    /// The call makes or removes the name itself.
    Entry(Name),
    Rename(Name, Name),
}

impl Shape {
    pub fn open_flags(self) -> Option<usize> {
        match self {
            Self::Open(_, flags) => Some(flags),
            _ => None,
        }
    }
}

const CALLS: &[(c_long, Shape)] = &[
    (libc::SYS_openat, Shape::Open(Name::At(0), 2)),
    (libc::SYS_openat2, Shape::OpenHow),
    (libc::SYS_truncate, Shape::Content(Name::Path(0))),
    (libc::SYS_fchmod, Shape::Content(Name::Descriptor(0))),
    (libc::SYS_fchmodat, Shape::Content(Name::At(0))),
    (SYS_FCHMODAT2, Shape::Content(Name::At(0))),
    (libc::SYS_unlinkat, Shape::Entry(Name::At(0))),
    (libc::SYS_linkat, Shape::Entry(Name::At(2))),
    (libc::SYS_symlinkat, Shape::Entry(Name::At(1))),
    (SYS_RENAMEAT, Shape::Rename(Name::At(0), Name::At(2))),
    (libc::SYS_renameat2, Shape::Rename(Name::At(0), Name::At(2))),
];

#[cfg(target_arch = "x86_64")]
const OLDER_CALLS: &[(c_long, Shape)] = &[
    (libc::SYS_open, Shape::Open(Name::Path(0), 1)),
    (libc::SYS_creat, Shape::Content(Name::Path(0))),
    (libc::SYS_chmod, Shape::Content(Name::Path(0))),
    (libc::SYS_unlink, Shape::Entry(Name::Path(0))),
    (libc::SYS_link, Shape::Entry(Name::Path(1))),
    (libc::SYS_symlink, Shape::Entry(Name::Path(1))),
    (libc::SYS_rename, Shape::Rename(Name::Path(0), Name::Path(1))),
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER_CALLS: &[(c_long, Shape)] = &[];

pub(super) fn calls() -> impl Iterator<Item = (c_long, Shape)> {
    CALLS.iter().chain(OLDER_CALLS).copied()
}

pub(super) enum FileCall {
    Read(PathBuf),
    Write(Write),
}

/// None for a call that is about no file.
pub(super) fn describe(call: &HeldCall) -> io::Result<Option<FileCall>> {
    let Some((_, shape)) = calls().find(|(number, _)| *number == call.number()) else {
        return Ok(None);
    };
    let target = |name| follow_links(locate(call, name)?, call.thread());
    let open = |name, flags: u32| {
        let is_read = flags & WRITING_FLAGS == 0;
        // Bubblewrap makes some 200 of these before each command.
        if is_read && flags & LOOKUP_FLAGS != 0 {
            return Ok(None);
        }
        let path = target(name)?;
        Ok(Some(if is_read { FileCall::Read(path) } else { FileCall::Write(Write::File(path)) }))
    };
    let write = match shape {
        Shape::Open(name, flags) => return open(name, call.argument(flags) as u32),
        Shape::OpenHow => {
            let how = call.memory(call.argument(2), size_of::<u32>())?;
            return open(Name::At(0), how.first_chunk().copied().map_or(0, u32::from_le_bytes));
        }
        Shape::Content(name) => Write::File(target(name)?),
        Shape::Entry(name) => Write::Entry(locate(call, name)?),
        Shape::Rename(from, to) => {
            let (from, to) = (locate(call, from)?, locate(call, to)?);
            let has_flags = call.number() == libc::SYS_renameat2;
            if has_flags && call.argument(4) & u64::from(libc::RENAME_EXCHANGE) != 0 {
                Write::Exchange(from, to)
            } else {
                Write::Rename { from, to }
            }
        }
    };
    Ok(Some(FileCall::Write(write)))
}

/// The sandbox mounts what a command may write at its real path, so the path holds here too.
fn locate(call: &HeldCall, name: Name) -> io::Result<PathBuf> {
    let thread = call.thread();
    let (folder, path) = match name {
        Name::Path(path) => (libc::AT_FDCWD, read_path(call, path)?),
        Name::At(folder) => (call.argument(folder) as i32, read_path(call, folder + 1)?),
        Name::Descriptor(file) => (call.argument(file) as i32, PathBuf::new()),
    };
    let start = match folder {
        _ if path.is_absolute() => PathBuf::new(),
        libc::AT_FDCWD => std::fs::read_link(format!("/proc/{thread}/cwd"))?,
        descriptor => std::fs::read_link(format!("/proc/{thread}/fd/{descriptor}"))?,
    };
    // The kernel's own paths have no links in them.
    if path.components().count() <= 1 && !path.ends_with("..") {
        return Ok(start.join(path).components().collect());
    }
    resolve_folder(&start.join(path), thread)
}

fn read_path(call: &HeldCall, position: usize) -> io::Result<PathBuf> {
    const USUAL_BYTES: usize = 256;
    for length in [USUAL_BYTES, libc::PATH_MAX as usize] {
        let mut bytes = call.memory(call.argument(position), length)?;
        if let Some(end) = bytes.iter().position(|byte| *byte == 0) {
            bytes.truncate(end);
            return Ok(OsString::from_vec(bytes).into());
        }
    }
    Err(io::ErrorKind::InvalidFilename.into())
}

/// Resolves all but the last name.
fn resolve_folder(path: &Path, thread: i32) -> io::Result<PathBuf> {
    // Here, these would mean Porthole's own process.
    let own = [("/proc/self", ""), ("/proc/thread-self", ""), ("/dev/fd", "fd")];
    let path = own
        .iter()
        .find_map(|(alias, part)| {
            let rest = path.strip_prefix(alias).ok()?;
            Some(Path::new("/proc").join(thread.to_string()).join(part).join(rest))
        })
        .unwrap_or_else(|| path.to_owned());
    match path.parent().zip(path.file_name()) {
        Some((folder, name)) => Ok(real_folder(folder)?.join(name)),
        None => real_folder(&path),
    }
}

fn real_folder(folder: &Path) -> io::Result<PathBuf> {
    // A folder that Porthole may not enter holds nothing that a checkpoint covers.
    folder.canonicalize().map_err(|_| io::ErrorKind::NotFound.into())
}

/// The last link may lead to a file that the call is about to create.
fn follow_links(mut path: PathBuf, thread: i32) -> io::Result<PathBuf> {
    for _ in 0..MAX_LINKS {
        let Ok(target) = path.read_link() else { break };
        path.pop();
        path = resolve_folder(&path.join(target), thread)?;
    }
    Ok(path)
}
