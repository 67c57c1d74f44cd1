//! A file that is being written, and that nobody sees until it is whole.

use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use tempfile::{Builder, TempPath};

const PREFIX: &str = ".porthole-";
const SUFFIX: &str = ".tmp";

pub(super) enum TempFile {
    /// Linux has these, and a kill leaves nothing of them.
    Unnamed(File),
    Named(TempPath),
}

impl TempFile {
    pub fn beside(
        path: &Path,
        mode: u32,
        fill: impl FnOnce(&File) -> io::Result<()>,
    ) -> io::Result<Self> {
        if let Some(file) = unnamed::create(folder_of(path), mode) {
            return fill(&file).map(|()| Self::Unnamed(file));
        }
        let named = names().permissions(Permissions::from_mode(mode)).tempfile_in(folder_of(path));
        let (file, name) = named?.into_parts();
        fill(&file).map(|()| Self::Named(name))
    }

    pub fn link_beside(path: &Path, target: &Path) -> io::Result<Self> {
        let link = names().make_in(folder_of(path), |name| symlink(target, name))?;
        Ok(Self::Named(link.into_temp_path()))
    }

    /// Gives the file a name, so that its descriptor can be closed.
    pub fn into_named(self, path: &Path) -> io::Result<TempPath> {
        match self {
            Self::Named(name) => Ok(name),
            Self::Unnamed(file) => {
                let named = names().make_in(folder_of(path), |name| unnamed::link(&file, name))?;
                Ok(named.into_temp_path())
            }
        }
    }

    /// Fails if there is something at `path`.
    pub fn create(self, path: &Path) -> io::Result<()> {
        match self {
            Self::Named(name) => Ok(name.persist_noclobber(path)?),
            Self::Unnamed(file) => unnamed::link(&file, path),
        }
    }

    pub fn replace(self, path: &Path) -> io::Result<()> {
        Ok(self.into_named(path)?.persist(path)?)
    }
}

/// Whether it is what a kill left of a draft.
pub(super) fn is_leftover(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with(PREFIX) && name.ends_with(SUFFIX)
}

fn names() -> Builder<'static, 'static> {
    let mut builder = Builder::new();
    builder.prefix(PREFIX).suffix(SUFFIX);
    builder
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    use super::{File, Path, io};

    /// Not every file system has such files.
    pub fn create(folder: &Path, mode: u32) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        rustix::fs::open(folder, flags, Mode::from_raw_mode(mode)).ok().map(File::from)
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        let open = format!("/proc/self/fd/{}", file.as_raw_fd());
        Ok(rustix::fs::linkat(CWD, open, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use super::{File, Path, io};

    pub fn create(_: &Path, _: u32) -> Option<File> {
        None
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_draft_is_out_of_sight_until_it_takes_its_place() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("tea.txt");
        let draft_of = |text: &str| {
            TempFile::beside(&path, 0o600, |mut file| file.write_all(text.as_bytes())).unwrap()
        };
        let entries = || folder.path().read_dir().unwrap().count();

        let (first, second, third) = (draft_of("green"), draft_of("black"), draft_of("white"));
        assert_eq!(entries(), 0);
        first.create(&path).unwrap();
        assert_eq!(second.create(&path).unwrap_err().kind(), io::ErrorKind::AlreadyExists);
        third.replace(&path).unwrap();
        assert_eq!((std::fs::read_to_string(&path).unwrap().as_str(), entries()), ("white", 1));
    }
}
