use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::wire::fields::{io_error, shown_path};
use crate::{GitChange, GitFile, GitQuery, Grep, GrepResults, Listing, RemoteError};

/// Every method takes and gives plain data, so that it can be spoken to another host.
#[async_trait]
pub trait Files: Send + Sync {
    /// Absolute, with symlinks resolved.
    fn root(&self) -> &Path;

    /// Makes a path absolute (from the root, or the home for `~`) and follows its links, also
    /// where its end does not exist yet.
    async fn resolve(&self, path: &Path) -> Result<PathBuf, FileError>;

    async fn stat(&self, path: &Path) -> Result<Option<Stat>, FileError>;

    /// Reads a whole regular file, and refuses one of more than `limit` bytes.
    async fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>, FileError>;

    /// Up to `limit` bytes from a text file of any size, after its first `skip` lines.
    /// UTF-16 is turned into UTF-8.
    async fn read_after(&self, path: &Path, skip: usize, limit: u64) -> Result<Vec<u8>, FileError>;

    /// Makes all of the writes or none. A file keeps its mode, its owner and its links.
    async fn write(&self, writes: Vec<FileWrite>) -> Result<(), FileError>;

    /// A folder's entries by name, ignored ones too.
    async fn list(&self, folder: &Path) -> Result<Listing<Entry>, FileError>;

    /// The files under `folder` that are not ignored and match, sorted. A pattern with no slash
    /// matches names at any depth, and one with no wildcard matches any part of a path.
    async fn glob(&self, folder: &Path, pattern: &str) -> Result<Listing<PathBuf>, FileError>;

    async fn grep(&self, grep: Grep) -> Result<GrepResults, FileError>;

    /// The relative paths of the project's files that best match a few typed letters.
    async fn find(&self, query: &str, limit: usize) -> Result<Vec<String>, FileError>;

    /// A number that changes when a file that is not ignored does. It leaves out the folders in
    /// `except`, and what servers write as they run, such as logs and databases.
    async fn fingerprint(&self, except: Vec<PathBuf>) -> Result<u64, FileError>;

    /// The git branch that is checked out, if there is one.
    async fn branch(&self) -> Option<String>;

    /// The files under `path` that a change touches.
    async fn git_files(&self, change: GitChange, path: &Path) -> Result<Vec<GitFile>, FileError>;

    /// What git prints about `path`. It runs no program that a git config names.
    async fn git(&self, query: GitQuery, path: &Path) -> Result<String, FileError>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stat {
    pub kind: FileKind,
    pub size: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FileKind {
    File,
    Folder,
    /// A FIFO, a socket or a device.
    Special,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub name: String,
    /// The status of a symlink's target, unless that is missing.
    pub stat: Stat,
    pub modified: Option<SystemTime>,
    #[serde(serialize_with = "shown_path")]
    pub link: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileWrite {
    /// The file's path, with symlinks resolved.
    pub path: PathBuf,
    /// `None` deletes the file.
    #[serde(with = "serde_bytes")]
    pub content: Option<Vec<u8>>,
    /// The hash that the file must still have, or `None` if it must not exist.
    pub expected: Option<String>,
    /// The file whose mode a new file takes over.
    pub moved_from: Option<PathBuf>,
}

#[derive(Debug, thiserror::Error, Serialize, Deserialize)]
pub enum FileError {
    #[error("{} does not exist", .0.display())]
    NotFound(PathBuf),
    #[error("{} is a folder, not a file", .0.display())]
    IsFolder(PathBuf),
    #[error("{} is not a folder", .0.display())]
    NotFolder(PathBuf),
    #[error("{} is a pipe, a socket or a device, not a regular file", .0.display())]
    Special(PathBuf),
    #[error("{} is over the limit of {limit} bytes. Use a command on it", path.display())]
    TooLarge { path: PathBuf, limit: u64 },
    #[error("{} holds Porthole's own secrets, which no tool may open", .0.display())]
    Hidden(PathBuf),
    #[error("{} leads through a loop of links", .0.display())]
    LinkLoop(PathBuf),
    #[error("{} changed a moment ago, so nothing was written. Read it again", .0.display())]
    Changed(PathBuf),
    #[error("Cannot read {}: {source}", path.display())]
    Read {
        path: PathBuf,
        #[serde(with = "io_error")]
        source: io::Error,
    },
    #[error("Cannot write {}: {source}. No file was changed", path.display())]
    Write {
        path: PathBuf,
        #[serde(with = "io_error")]
        source: io::Error,
    },
    #[error("Writing failed, and {} could not be put back: {source}. Undo the turn", path.display())]
    NotRestored {
        path: PathBuf,
        #[serde(with = "io_error")]
        source: io::Error,
    },
    #[error("The pattern is not valid: {0}")]
    Pattern(String),
    #[error("git: {0}")]
    Git(String),
    #[error(transparent)]
    #[serde(skip)]
    Remote(#[from] RemoteError),
}

impl FileError {
    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| match source.kind() {
            io::ErrorKind::NotFound => Self::NotFound(path.to_owned()),
            _ => Self::Read { path: path.to_owned(), source },
        }
    }
}

/// A path as people and models are shown it: relative to `root` where it lies inside.
pub fn display_path(root: &Path, path: &Path) -> String {
    match path.strip_prefix(root) {
        Ok(inside) if inside.as_os_str().is_empty() => ".".to_owned(),
        Ok(inside) => inside.display().to_string(),
        Err(_) => path.display().to_string(),
    }
}

/// A path of this machine with its symlinks resolved, also where its end does not exist yet.
pub fn real_path(path: &Path) -> PathBuf {
    match (path.canonicalize(), path.parent(), path.file_name()) {
        (Ok(real), _, _) => real,
        (Err(_), Some(parent), Some(name)) => real_path(parent).join(name),
        _ => path.to_owned(),
    }
}
