//! Applies stored changes to files that the user may have changed since.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use porthole_protocol::{Author, Changes, FileChange, FileVersion, SkippedFile};

use super::coverage::write_ahead_log;
use super::entry::{capture_version, is_link};
use super::probes::is_open_for_writing;
use super::store::Store;
use crate::local::draft::TempFile;
use crate::local::{resolve, write};
use crate::{CheckpointError, FileError, FileWrite};

const SQLITE_HEADER: &[u8; 16] = b"SQLite format 3\0";

/// Why a file is left as it is.
#[derive(Debug, thiserror::Error)]
enum Skip {
    #[error("it was edited since, and the two changes collide")]
    Collides,
    #[error("it was deleted since")]
    Deleted,
    #[error("it would be deleted, but was edited since")]
    Edited,
    #[error("a folder above it has become a link")]
    Relinked,
    #[error("it is a database that a program has open")]
    OpenDatabase,
    #[error("{0}")]
    PutBeside(String),
    #[error("{0}")]
    NotHeld(String),
    #[error(transparent)]
    Store(#[from] CheckpointError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error("it could not be written: {0}")]
    Io(#[from] io::Error),
}

impl Skip {
    fn is_disk_full(&self) -> bool {
        let (Self::Io(error) | Self::File(FileError::Write { source: error, .. })) = self else {
            return false;
        };
        matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
    }
}

pub(super) fn restore(
    root: &Path,
    store: &Store,
    changes: Vec<FileChange>,
) -> Result<Changes, CheckpointError> {
    let mut done = Changes::default();
    let mut skip =
        |path, why: Skip| done.skipped.push(SkippedFile { path, reason: why.to_string() });
    let mut planned = Vec::new();
    let files = steps_by_file(changes);
    for (path, steps) in &files {
        let log = write_ahead_log(path);
        let why = match plan(path, steps, store) {
            Ok(change) if change.before == change.after => continue,
            // SQLite would apply the log to the restored file, and damage it.
            Ok(_) if log.exists() && !files.contains_key(&log) => Skip::OpenDatabase,
            Ok(change) => {
                planned.push(change);
                continue;
            }
            Err(why) => why,
        };
        let is_in_use = matches!(why, Skip::Collides | Skip::OpenDatabase);
        match steps.last().filter(|_| is_in_use).and_then(|step| database_beside(step, store)) {
            Some(copy) => {
                let name = copy.path.file_name().unwrap_or_default().display();
                skip(
                    path.clone(),
                    Skip::PutBeside(format!("{why}. The restored database is {name}")),
                );
                planned.push(copy);
            }
            None => skip(path.clone(), why),
        }
    }
    // Deletions go first: a file may have to make way for a folder, or a folder for a file.
    planned.sort_by_key(|change| change.after.is_some());
    for change in planned {
        match apply(&change, root, store) {
            Ok(()) => done.files.push(change),
            // A skipped file is given up, while this one can be tried again.
            Err(why) if why.is_disk_full() => return Err(CheckpointError::DiskFull),
            Err(why) => skip(change.path, why),
        }
    }
    done.files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(done)
}

/// An app writes to its database at every visit, so the lost rows would otherwise be out of reach.
fn database_beside(step: &FileChange, store: &Store) -> Option<FileChange> {
    let wanted = step.after.clone()?;
    let mut header = [0; SQLITE_HEADER.len()];
    store.open(&wanted.hash).ok()?.read_exact(&mut header).ok()?;
    // The ending stays, so that the ignore rules hold for the copy.
    let ending = step.path.extension().unwrap_or_default().display();
    let path = step.path.with_extension(format!("restored-{}.{ending}", wanted.hash.get(..6)?));
    let is_wanted = header == *SQLITE_HEADER && !path.exists();
    is_wanted.then_some(FileChange {
        path,
        before: None,
        after: Some(wanted),
        author: Author::Unrecorded,
    })
}

/// Works out what taking the changes back would do, and writes nothing. Where they collide with
/// later edits, the lines that those left alone still count.
pub(super) fn remaining(store: &Store, made: &[FileChange]) -> Vec<FileChange> {
    let files = steps_by_file(made.iter().rev().map(FileChange::reversed).collect());
    let remains = |(path, steps): (PathBuf, Vec<FileChange>)| {
        let now = capture_version(&path, store).ok()?;
        let before = steps.iter().fold(now.clone(), |version, step| {
            take_step(version.clone(), step, store)
                .or_else(|_| take_intact_lines(version, step, store))
                // A version is gone, which whoever reads it is told.
                .unwrap_or_else(|_| step.after.clone())
        });
        (before != now).then_some(FileChange {
            path,
            before,
            after: now,
            author: Author::Unrecorded,
        })
    };
    files.into_iter().filter_map(remains).collect()
}

fn take_intact_lines(
    now: Option<FileVersion>,
    step: &FileChange,
    store: &Store,
) -> Result<Option<FileVersion>, Skip> {
    let Some(now) = now else { return Ok(None) };
    let Some(base) = step.before.as_ref().filter(|_| !is_link(now.mode)) else {
        return Ok(Some(now));
    };
    let read = |version: &FileVersion| store.read(&version.hash);
    let wanted = step.after.as_ref().map(read).transpose()?.unwrap_or_default();
    let content = porthole_text::merge_intact(&read(base)?, &read(&now)?, &wanted);
    Ok(Some(FileVersion { hash: store.keep(&content)?.to_string(), mode: now.mode }))
}

/// Joins steps that follow on from each other, so that no version between them can collide.
fn steps_by_file(changes: Vec<FileChange>) -> BTreeMap<PathBuf, Vec<FileChange>> {
    let mut files: BTreeMap<_, Vec<FileChange>> = BTreeMap::new();
    for change in changes {
        let steps = files.entry(change.path.clone()).or_default();
        match steps.last_mut() {
            Some(last) if last.after == change.before => last.after = change.after,
            _ => steps.push(change),
        }
    }
    files
}

/// Stores the file as it is now, so that the restore can be taken back too.
fn plan(path: &Path, steps: &[FileChange], store: &Store) -> Result<FileChange, Skip> {
    let before = capture_version(path, store).map_err(Skip::NotHeld)?;
    let after = steps.iter().try_fold(before.clone(), |now, step| take_step(now, step, store))?;
    Ok(FileChange { path: path.to_owned(), before, after, author: Author::Unrecorded })
}

fn take_step(
    now: Option<FileVersion>,
    step: &FileChange,
    store: &Store,
) -> Result<Option<FileVersion>, Skip> {
    if now == step.before {
        return Ok(step.after.clone());
    }
    if now == step.after || step.before == step.after {
        return Ok(now);
    }
    match (&step.before, now, &step.after) {
        (Some(base), Some(now), Some(wanted)) => merge(base, &now, wanted, store).map(Some),
        (_, None, _) => Err(Skip::Deleted),
        (_, _, None) => Err(Skip::Edited),
        (None, ..) => Err(Skip::Collides),
    }
}

fn merge(
    base: &FileVersion,
    now: &FileVersion,
    wanted: &FileVersion,
    store: &Store,
) -> Result<FileVersion, Skip> {
    if [base, now, wanted].iter().any(|it| is_link(it.mode) || store.is_large(&it.hash)) {
        return Err(Skip::Collides);
    }
    let read = |version: &FileVersion| store.read(&version.hash);
    let merged = porthole_text::merge(&read(base)?, &read(now)?, &read(wanted)?);
    let hash = store.keep(&merged.ok_or(Skip::Collides)?)?.to_string();
    Ok(FileVersion { hash, mode: if base.mode == wanted.mode { now.mode } else { wanted.mode } })
}

fn apply(change: &FileChange, root: &Path, store: &Store) -> Result<(), Skip> {
    let path = &change.path;
    let folder = path.parent().unwrap_or(path);
    if resolve::resolve(root, folder)? != folder {
        return Err(Skip::Relinked);
    }
    let Some(wanted) = &change.after else {
        fs::remove_file(path)?;
        remove_emptied_folders(folder, root, store);
        return Ok(());
    };
    let is_small = |version: &FileVersion| !store.is_large(&version.hash);
    let keeps_mode = |now: &FileVersion| now.mode == wanted.mode && now.mode & OWNER_MAY_WRITE != 0;
    match &change.before {
        // A server that has its database open would keep the old file if another took its place.
        Some(now) if keeps_mode(now) && is_open_for_writing(path).unwrap_or(false) => {
            let mut file = File::options().write(true).open(path)?;
            let length = io::copy(&mut store.open(&wanted.hash)?, &mut file)?;
            file.set_len(length)?;
        }
        // An edit's way of writing keeps the file's owner, attributes and hard links.
        Some(now) if keeps_mode(now) && is_small(now) && is_small(wanted) => {
            let expected = Some(porthole_text::content_hash(&store.read(&now.hash)?));
            let content = Some(store.read(&wanted.hash)?);
            write::write_all(&[FileWrite {
                path: path.clone(),
                content,
                expected,
                moved_from: None,
            }])?;
        }
        _ => put(path, folder, &store.open(&wanted.hash)?, wanted.mode)?,
    }
    Ok(())
}

/// A link's stored mode has no permissions, so this is never set for one.
const OWNER_MAY_WRITE: u32 = 0o200;

/// Makes the file or link beside its place, and then moves it there.
fn put(path: &Path, folder: &Path, mut content: &File, mode: u32) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    if path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
        remove_empty_tree(path)?;
    }
    let draft = if is_link(mode) {
        let mut target = Vec::new();
        content.read_to_end(&mut target)?;
        TempFile::link_beside(path, Path::new(OsStr::from_bytes(&target)))?
    } else {
        TempFile::beside(path, 0o600, |mut file| {
            io::copy(&mut content, &mut file)?;
            file.set_permissions(Permissions::from_mode(mode))
        })?
    };
    // A new file then never has another name.
    if path.symlink_metadata().is_ok() { draft.replace(path) } else { draft.create(path) }
}

/// Fails if there is anything but folders in it.
fn remove_empty_tree(folder: &Path) -> io::Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            remove_empty_tree(&entry.path())?;
        }
    }
    fs::remove_dir(folder)
}

/// A folder goes with its last file, unless it was there, empty, before any file was.
fn remove_emptied_folders(folder: &Path, root: &Path, store: &Store) {
    for folder in folder.ancestors().take_while(|it| it.starts_with(root) && *it != root) {
        if was_empty_folder(folder, store) || fs::remove_dir(folder).is_err() {
            break;
        }
    }
}

pub(super) fn was_empty_folder(folder: &Path, store: &Store) -> bool {
    store.holds(&empty_folder_mark(folder))
}

pub(super) fn note_empty_folder(folder: &Path, store: &Store) {
    // Without the mark, all that an undo can lose is an empty folder.
    let _ = store.keep(&empty_folder_mark(folder));
}

pub(super) fn note_empty_folder_above(absent: &Path, store: &Store) {
    let nearest = absent.ancestors().find_map(|folder| Some((folder, folder.read_dir().ok()?)));
    if let Some((folder, mut entries)) = nearest
        && entries.next().is_none()
    {
        note_empty_folder(folder, store);
    }
}

fn empty_folder_mark(folder: &Path) -> Vec<u8> {
    [b"empty folder\0", folder.as_os_str().as_bytes()].concat()
}
