//! Writes in two steps. First each new content goes to a draft beside its place, which is where
//! a full disk shows. Then all are moved into place, and a failure there puts back the rest.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{FileExt, MetadataExt, fchown};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use porthole_text::content_hash;
use rustix::fs::{Access, XattrFlags};

use super::draft::TempFile;
use super::{read, resolve};
use crate::{FileError, FileWrite};

/// No file that is replaced is larger, since it is held in memory in case it must be put back.
const MAX_FILE_BYTES: u64 = 256 << 20;
const MAX_ATTRIBUTE_BYTES: usize = 64 << 10;
/// Well below the files that a process may have open.
const MAX_OPEN_TEMP_FILES: usize = 100;

/// Or two sessions could both find a file as they expect it, and one would lose its write.
static WRITE_LOCK: Mutex<()> = Mutex::new(());

pub(super) fn write_all(writes: &[FileWrite]) -> Result<(), FileError> {
    let _turn = WRITE_LOCK.lock();
    let mut new_folders = Vec::new();
    let may_stay_open = writes.len() <= MAX_OPEN_TEMP_FILES;
    let staged: Result<Vec<Staged>, FileError> =
        writes.iter().map(|write| Staged::new(write, may_stay_open, &mut new_folders)).collect();
    let result = staged.and_then(commit);
    if result.is_err() {
        for folder in new_folders.iter().rev() {
            // A folder that somebody has put a file in meanwhile stays.
            fs::remove_dir(folder).ok();
        }
    }
    result
}

fn commit(mut staged: Vec<Staged>) -> Result<(), FileError> {
    for index in 0..staged.len() {
        if let Err(source) = staged[index].commit() {
            let mut error = FileError::Write { path: staged[index].write.path.clone(), source };
            for done in staged[..=index].iter().rev().filter(|done| done.touched) {
                if let Err(source) = done.roll_back() {
                    error = FileError::NotRestored { path: done.write.path.clone(), source };
                }
            }
            return Err(error);
        }
    }
    Ok(())
}

struct Staged<'a> {
    write: &'a FileWrite,
    previous: Option<Previous>,
    /// Absent for a deletion, and for a file that must be written in place.
    draft: Option<TempFile>,
    touched: bool,
}

struct Previous {
    content: Vec<u8>,
    metadata: Metadata,
}

impl<'a> Staged<'a> {
    fn new(
        write: &'a FileWrite,
        may_stay_open: bool,
        new_folders: &mut Vec<PathBuf>,
    ) -> Result<Self, FileError> {
        let previous = previous(write)?;
        let draft = match (&write.content, &previous) {
            (None, _) => Ok(None),
            (Some(content), None) => stage_new(write, content, new_folders).map(Some),
            (Some(content), Some(old)) => stage_replacement(&write.path, content, &old.metadata),
        };
        let failed = |source| FileError::Write { path: write.path.clone(), source };
        let draft = match draft.map_err(failed)? {
            Some(open) if !may_stay_open => {
                Some(TempFile::Named(open.into_named(&write.path).map_err(failed)?))
            }
            draft => draft,
        };
        Ok(Self { write, previous, draft, touched: false })
    }

    fn commit(&mut self) -> io::Result<()> {
        let path = &self.write.path;
        match (self.draft.take(), &self.write.content) {
            (Some(draft), _) if self.previous.is_some() => draft.replace(path)?,
            (Some(draft), _) => draft.create(path)?,
            (None, None) => fs::remove_file(path)?,
            (None, Some(content)) => {
                let file = OpenOptions::new().write(true).open(path)?;
                self.touched = true;
                overwrite(&file, content)?;
            }
        }
        self.touched = true;
        Ok(())
    }

    fn roll_back(&self) -> io::Result<()> {
        let path = &self.write.path;
        let Some(Previous { content, metadata }) = &self.previous else {
            return fs::remove_file(path);
        };
        let file = OpenOptions::new().write(true).create(true).truncate(false).open(path)?;
        overwrite(&file, content)?;
        if self.write.content.is_none() {
            file.set_permissions(metadata.permissions())?;
        }
        Ok(())
    }
}

/// The file as it is now, which must be as the write expects it.
fn previous(write: &FileWrite) -> Result<Option<Previous>, FileError> {
    let path = &write.path;
    let content = match read::whole(path, MAX_FILE_BYTES) {
        Err(FileError::NotFound(_)) => None,
        other => Some(other?),
    };
    // A link put in the way since the write was allowed would lead it somewhere else.
    let relinked = resolve::resolve(Path::new("/"), path)? != *path;
    if relinked || content.as_deref().map(content_hash) != write.expected {
        return Err(FileError::Changed(path.clone()));
    }
    let Some(content) = content else { return Ok(None) };
    Ok(Some(Previous { content, metadata: path.metadata().map_err(FileError::reading(path))? }))
}

fn stage_new(
    write: &FileWrite,
    content: &[u8],
    new_folders: &mut Vec<PathBuf>,
) -> io::Result<TempFile> {
    let missing = write.path.ancestors().skip(1).take_while(|folder| !folder.exists());
    for folder in missing.collect::<Vec<_>>().into_iter().rev() {
        fs::create_dir(folder)?;
        new_folders.push(folder.to_owned());
    }
    // The umask makes of this mode what any new file gets.
    TempFile::beside(&write.path, 0o666, |file| {
        if let Some(origin) = &write.moved_from {
            file.set_permissions(origin.metadata()?.permissions())?;
        }
        fill(file, content)
    })
}

/// Gives `None` where a new file cannot take the old one's place: it would part from its hard
/// links or change its owner, or the folder is closed.
fn stage_replacement(path: &Path, content: &[u8], old: &Metadata) -> io::Result<Option<TempFile>> {
    // A rename would go through a read-only file.
    rustix::fs::access(path, Access::WRITE_OK)?;
    if old.nlink() > 1 {
        return Ok(None);
    }
    let draft = TempFile::beside(path, 0o600, |file| {
        fchown(file, Some(old.uid()), Some(old.gid())).or(Err(ErrorKind::PermissionDenied))?;
        copy_attributes(path, file);
        file.set_permissions(old.permissions())?;
        fill(file, content)
    });
    match draft {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Ok(None),
        other => other.map(Some),
    }
}

fn fill(mut file: &File, content: &[u8]) -> io::Result<()> {
    file.write_all(content)?;
    file.sync_data()
}

/// Carries over access lists and labels, as far as the file system and our rights let us.
fn copy_attributes(from: &Path, to: &File) {
    let (mut names, mut value) = (vec![0; MAX_ATTRIBUTE_BYTES], vec![0; MAX_ATTRIBUTE_BYTES]);
    let length = rustix::fs::listxattr(from, &mut names[..]).unwrap_or(0);
    for name in names[..length].split(|byte| *byte == 0).filter(|name| !name.is_empty()) {
        if let Ok(length) = rustix::fs::getxattr(from, name, &mut value[..]) {
            rustix::fs::fsetxattr(to, name, &value[..length], XattrFlags::empty()).ok();
        }
    }
}

/// Grows the file first, so that a full disk is met before any old byte is gone.
fn overwrite(file: &File, content: &[u8]) -> io::Result<()> {
    let old_length = (file.metadata()?.len() as usize).min(content.len());
    file.write_all_at(&content[old_length..], old_length as u64)?;
    file.write_all_at(&content[..old_length], 0)?;
    file.set_len(content.len() as u64)?;
    file.sync_data()
}
