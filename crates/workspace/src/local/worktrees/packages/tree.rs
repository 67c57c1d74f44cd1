//! Copies and moves `node_modules` folders.
//!
//! This runs outside the sandbox on folders that commands can write meanwhile. So it follows no
//! symlink, and fails if anything has changed since the install.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use bstr::ByteSlice;
use parking_lot::Mutex;
use rustix::fs::{AtFlags, Dir, FileType, Mode, OFlags, Stat};
use serde::{Deserialize, Serialize};

use crate::local::parallel;

/// What dev servers and other tools keep in `node_modules` is about one checkout's sources.
const CACHES: [&str; 7] =
    [".astro", ".cache", ".tmp", ".vite", ".vite-temp", ".vitest", ".vue-global-types"];

/// A larger file is a program or a bundle, and is not searched for the checkout's path.
const MAX_SEARCHED_BYTES: u64 = 256_000;
/// A shorter path, such as `/app`, also occurs in texts that do not mean the checkout.
const MIN_PATH_PARTS: usize = 3;
/// A copy is made only while the disk has room for so many of it.
const SPARE_COPIES: u64 = 5;

const READ: OFlags =
    OFlags::RDONLY.union(OFlags::NOFOLLOW).union(OFlags::NONBLOCK).union(OFlags::CLOEXEC);
const READ_FOLDER: OFlags = READ.union(OFlags::DIRECTORY);

/// Describes a copy, whose folders lie at the same paths as in a checkout.
#[derive(Serialize, Deserialize)]
pub(super) struct Packages {
    folders: Vec<PathBuf>,
    /// The checkout that they were installed in.
    origin: PathBuf,
    /// The text files and symlinks that hold its path, such as pnpm's scripts in `.bin`.
    with_origin: Vec<PathBuf>,
    entries: u64,
    bytes: u64,
}

#[derive(Clone, Copy)]
pub(super) enum Unchanged {
    /// Nothing had its status changed as late as this file. No program can fake that time.
    Before(Stat),
    /// Nothing was modified later than this file.
    ModifiedUpTo(Stat),
    /// No command can write the folders.
    Always,
}

impl Unchanged {
    fn check(self, stat: &Stat, path: &Path) -> io::Result<()> {
        let changed = |it: &Stat| (it.st_ctime, it.st_ctime_nsec);
        let modified = |it: &Stat| (it.st_mtime, it.st_mtime_nsec);
        let holds = match self {
            Self::Before(mark) => changed(stat) < changed(&mark),
            Self::ModifiedUpTo(mark) => modified(stat) <= modified(&mark),
            Self::Always => true,
        };
        if holds { Ok(()) } else { Err(changed_error(path)) }
    }
}

fn changed_error(path: &Path) -> io::Error {
    io::Error::other(format!("{} was changed after the install", path.display()))
}

/// Open folders, with the names that they had in them then. Tools add caches beside those.
pub(super) struct Source {
    top: OwnedFd,
    origin: PathBuf,
    folders: Vec<Listing>,
}

struct Listing {
    path: PathBuf,
    inode: Stat,
    names: Vec<OsString>,
}

impl Source {
    /// None if none of the folders exists, or if a copy could not be told where it has moved.
    pub fn open(top: &Path, folders: &[PathBuf]) -> io::Result<Option<Self>> {
        let origin = top.canonicalize()?;
        let top = rustix::fs::open(&origin, READ_FOLDER, Mode::empty())?;
        let mut listings = Vec::new();
        for path in folders {
            let folder = match open_beneath(&top, path) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                opened => opened?,
            };
            let mut names = names_in(&folder)?;
            names.retain(|name| !CACHES.iter().any(|cache| name == cache));
            listings.push(Listing { path: path.clone(), inode: rustix::fs::fstat(folder)?, names });
        }
        let is_movable = origin.iter().skip(1).count() >= MIN_PATH_PARTS;
        Ok((is_movable && !listings.is_empty()).then_some(Self { top, origin, folders: listings }))
    }

    pub fn copy_to(self, target: &Path, unchanged: Unchanged) -> io::Result<Packages> {
        let disk = rustix::fs::statvfs(target)?;
        let copier = Copier {
            source: &self,
            target,
            unchanged,
            room: disk.f_bavail.saturating_mul(disk.f_frsize) / SPARE_COPIES,
            with_origin: Mutex::default(),
            entries: AtomicU64::new(0),
            bytes: AtomicU64::new(0),
        };
        let mut level = Vec::new();
        for Listing { path, inode, names } in &self.folders {
            fs::create_dir_all(target.join(path))?;
            level.extend(copier.copy_entries(&copier.reopen(path, inode)?, path, names)?);
        }
        while !level.is_empty() {
            let copied = parallel::map(&level, |(path, inode)| copier.copy_folder(path, inode));
            level = copied.into_iter().collect::<io::Result<Vec<_>>>()?.concat();
        }
        let Copier { with_origin, entries, bytes, .. } = copier;
        Ok(Packages {
            with_origin: with_origin.into_inner(),
            entries: entries.into_inner(),
            bytes: bytes.into_inner(),
            folders: self.folders.into_iter().map(|folder| folder.path).collect(),
            origin: self.origin,
        })
    }
}

struct Copier<'a> {
    source: &'a Source,
    target: &'a Path,
    unchanged: Unchanged,
    room: u64,
    with_origin: Mutex<Vec<PathBuf>>,
    entries: AtomicU64,
    bytes: AtomicU64,
}

impl Copier<'_> {
    /// A symlink may have taken the place of a folder on the way, which the inode then shows.
    fn reopen(&self, path: &Path, seen: &Stat) -> io::Result<OwnedFd> {
        let folder = rustix::fs::openat(&self.source.top, path, READ_FOLDER, Mode::empty())?;
        let now = rustix::fs::fstat(&folder)?;
        let is_same = (now.st_dev, now.st_ino) == (seen.st_dev, seen.st_ino);
        if is_same { Ok(folder) } else { Err(changed_error(path)) }
    }

    /// Gives the folders in it, which are still to be copied.
    fn copy_folder(&self, path: &Path, seen: &Stat) -> io::Result<Vec<(PathBuf, Stat)>> {
        let folder = self.reopen(path, seen)?;
        let names = names_in(&folder)?;
        self.unchanged.check(&rustix::fs::fstat(&folder)?, path)?;
        fs::create_dir(self.target.join(path))?;
        self.copy_entries(&folder, path, &names)
    }

    fn copy_entries(
        &self,
        folder: &OwnedFd,
        path: &Path,
        names: &[OsString],
    ) -> io::Result<Vec<(PathBuf, Stat)>> {
        let mut folders = Vec::new();
        for name in names {
            let path = path.join(name);
            let stat = rustix::fs::statat(folder, name, AtFlags::SYMLINK_NOFOLLOW)?;
            self.unchanged.check(&stat, &path)?;
            match FileType::from_raw_mode(stat.st_mode) {
                FileType::Directory => folders.push((path, stat)),
                FileType::RegularFile => self.copy_file(folder, name, path)?,
                FileType::Symlink => self.copy_link(folder, name, path)?,
                _ => return Err(io::Error::other(format!("{} is no file", path.display()))),
            }
        }
        self.entries.fetch_add(names.len() as u64, Ordering::Relaxed);
        Ok(folders)
    }

    fn copy_file(&self, folder: &OwnedFd, name: &OsStr, path: PathBuf) -> io::Result<()> {
        let file = File::from(rustix::fs::openat(folder, name, READ, Mode::empty())?);
        let metadata = file.metadata()?;
        let size = metadata.len();
        if self.bytes.fetch_add(size, Ordering::Relaxed) + size > self.room {
            return Err(io::Error::other(
                "the disk has too little room for a copy of the packages",
            ));
        }
        let mode = metadata.permissions().mode() & 0o777;
        let mut options = File::options();
        let mut copy =
            options.write(true).create_new(true).mode(mode).open(self.target.join(&path))?;
        let mut holds_origin = false;
        if size > MAX_SEARCHED_BYTES || matches!(self.unchanged, Unchanged::Always) {
            // The kernel shares the blocks where the file system can.
            io::copy(&mut (&file).take(size), &mut copy)?;
        } else {
            let mut content = vec![0; size as usize];
            (&file).read_exact(&mut content)?;
            copy.write_all(&content)?;
            holds_origin = content.contains_str(self.origin()) && !content.contains(&0);
        }
        self.unchanged.check(&rustix::fs::fstat(&file)?, &path)?;
        if holds_origin {
            self.with_origin.lock().push(path);
        }
        Ok(())
    }

    fn copy_link(&self, folder: &OwnedFd, name: &OsStr, path: PathBuf) -> io::Result<()> {
        let target = rustix::fs::readlinkat(folder, name, Vec::new())?.into_bytes();
        self.unchanged
            .check(&rustix::fs::statat(folder, name, AtFlags::SYMLINK_NOFOLLOW)?, &path)?;
        symlink(OsStr::from_bytes(&target), self.target.join(&path))?;
        if target.starts_with(self.origin()) {
            self.with_origin.lock().push(path);
        }
        Ok(())
    }

    fn origin(&self) -> &[u8] {
        self.source.origin.as_os_str().as_bytes()
    }
}

impl Packages {
    /// Copies the folders that this describes, and fails unless they are whole.
    pub fn duplicate(&self, from: &Path, to: &Path) -> io::Result<()> {
        let source = Source::open(from, &self.folders)?.ok_or(ErrorKind::NotFound)?;
        let copy = source.copy_to(to, Unchanged::Always)?;
        let is_whole = (copy.entries, copy.bytes) == (self.entries, self.bytes);
        if is_whole { Ok(()) } else { Err(ErrorKind::InvalidData.into()) }
    }

    /// Moves the copy at `from` into the worktree at `top`.
    pub fn move_into(&self, from: &Path, top: &Path) -> io::Result<()> {
        let top = top.canonicalize()?;
        for path in &self.with_origin {
            self.relocate(&from.join(path), &top)?;
        }
        let top = rustix::fs::open(top, READ_FOLDER, Mode::empty())?;
        for folder in &self.folders {
            let package = open_beneath(&top, folder.parent().unwrap_or(folder))?;
            rustix::fs::renameat(rustix::fs::CWD, from.join(folder), package, "node_modules")?;
        }
        Ok(())
    }

    fn relocate(&self, file: &Path, top: &Path) -> io::Result<()> {
        let (old, new) = (self.origin.as_os_str().as_bytes(), top.as_os_str().as_bytes());
        if let Ok(target) = file.read_link() {
            fs::remove_file(file)?;
            let target = replace_path(target.as_os_str().as_bytes(), old, new);
            return symlink(OsString::from_vec(target), file);
        }
        let (content, permissions) = (fs::read(file)?, file.metadata()?.permissions());
        // It may be read-only.
        fs::remove_file(file)?;
        fs::write(file, replace_path(&content, old, new))?;
        fs::set_permissions(file, permissions)
    }
}

/// Leaves a longer name alone: `/a/shop-2` is not in `/a/shop`.
fn replace_path(text: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let mut parts = text.split_str(old);
    let mut replaced = parts.next().unwrap_or_default().to_vec();
    for part in parts {
        let goes_on =
            part.first().is_some_and(|it| it.is_ascii_alphanumeric() || b"-_.".contains(it));
        replaced.extend_from_slice(if goes_on { old } else { new });
        replaced.extend_from_slice(part);
    }
    replaced
}

fn open_beneath(top: &OwnedFd, path: &Path) -> io::Result<OwnedFd> {
    let step = |folder, name| rustix::fs::openat(folder, name, READ_FOLDER, Mode::empty());
    Ok(path.iter().try_fold(top.try_clone()?, step)?)
}

fn names_in(folder: &OwnedFd) -> io::Result<Vec<OsString>> {
    let mut names = Vec::new();
    for entry in Dir::read_from(folder)? {
        let name = OsStr::from_bytes(entry?.file_name().to_bytes()).to_owned();
        if name != "." && name != ".." {
            names.push(name);
        }
    }
    Ok(names)
}
