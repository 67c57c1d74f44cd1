//! What one command wrote and its call has not reported: a job's later writes, or those of a command
//! that a crash cut off. It is a file of JSON lines, which its writer keeps locked.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use porthole_protocol::{Author, FileChange, FileVersion, LateChange, Millis, SessionId};
use serde::{Deserialize, Serialize};

use super::entry::capture_version;
use super::store::{Lock, Store, create_private_folder};
use crate::now;

#[derive(Serialize, Deserialize)]
pub(super) enum JournalEntry {
    Started(Millis),
    /// The command is about to write the file.
    Opened {
        path: PathBuf,
        before: Option<FileVersion>,
    },
    Closed {
        change: FileChange,
        at: Millis,
    },
}

pub(super) struct Journal {
    path: PathBuf,
    started: Millis,
    /// The file is made by the first line, since most commands write nothing.
    file: Option<Lock>,
}

impl Journal {
    pub fn new(store: &Store, session: &SessionId) -> Self {
        let name = uuid::Uuid::new_v4().simple().to_string();
        Self { path: folder_of(store, session).join(name), started: now(), file: None }
    }

    pub fn add(&mut self, line: &JournalEntry) {
        if let Err(error) = self.append(line) {
            tracing::warn!(%error, "a command's write is not in its journal");
        }
    }

    /// Empties it. A later line begins it again.
    pub fn clear(&mut self) {
        if self.file.take().is_some()
            && let Err(error) = fs::remove_file(&self.path)
        {
            tracing::warn!(%error, "a command's journal was not removed");
        }
    }

    fn append(&mut self, line: &JournalEntry) -> io::Result<()> {
        let Lock(file) = match &self.file {
            Some(file) => file,
            None => {
                create_private_folder(self.path.parent().unwrap_or(&self.path))?;
                let file = File::options().create(true).append(true).open(&self.path)?;
                file.lock()?;
                write_line(&file, &JournalEntry::Started(self.started))?;
                self.file.insert(Lock(file))
            }
        };
        write_line(file, line)
    }
}

fn write_line(mut file: &File, line: &JournalEntry) -> io::Result<()> {
    file.write_all((serde_json::to_string(line)? + "\n").as_bytes())
}

fn folder_of(store: &Store, session: &SessionId) -> PathBuf {
    store.journals().join(porthole_text::content_hash(session.to_string().as_bytes()))
}

/// The changes in all of a session's journals, the oldest first.
pub(super) fn read_all(store: &Store, session: &SessionId) -> Vec<LateChange> {
    let journals = folder_of(store, session).read_dir().into_iter().flatten().flatten();
    let mut changes: Vec<_> = journals.flat_map(|entry| read(&entry.path(), store)).collect();
    changes.retain(|late| late.change.before != late.change.after);
    changes.sort_by_key(|late| late.at);
    changes
}

fn read(journal: &Path, store: &Store) -> Vec<LateChange> {
    let name = journal.file_name().unwrap_or_default().to_string_lossy();
    let is_running = is_being_written(journal);
    let text = fs::read(journal).unwrap_or_default();
    let (mut started, mut open, mut changes) = (0, BTreeMap::new(), Vec::new());
    for (number, line) in text.split(|byte| *byte == b'\n').enumerate() {
        match serde_json::from_slice(line) {
            Ok(JournalEntry::Started(time)) => started = time,
            Ok(JournalEntry::Opened { path, before }) => drop(open.insert(path, (number, before))),
            Ok(JournalEntry::Closed { change, at }) => {
                open.remove(&change.path);
                changes.push(LateChange { id: format!("{name}-{number}"), started, at, change });
            }
            // A crash can cut the last line short.
            Err(_) => {}
        }
    }
    for (path, (number, before)) in open {
        let Ok(after) = capture_version(&path, store) else { continue };
        let (id, author) = if is_running {
            let content = after.as_ref().map_or("", |version| &version.hash);
            (format!("{name}-{number}-{content}"), Author::Chat)
        } else {
            // Anyone may have written the file since the crash.
            (format!("{name}-{number}"), Author::Unknown)
        };
        let change = FileChange { path, before, after, author };
        changes.push(LateChange { id, started, at: now(), change });
    }
    changes
}

/// Rewrites the paths below `from` in every session's journals.
pub(super) fn move_paths(store: &Store, from: &Path, to: &Path) -> io::Result<()> {
    let entries = |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten();
    for session in entries(store.journals()) {
        for journal in entries(session.path()) {
            // A command that still runs has its file open, and a new file would miss its lines.
            if is_being_written(&journal.path()) {
                continue;
            }
            let Ok(text) = fs::read(journal.path()) else { continue };
            // Each line keeps its number, which is part of its change's id.
            let lines = text.split(|byte| *byte == b'\n');
            let lines = lines.map(|line| moved_line(line, from, to).unwrap_or_else(|| line.into()));
            let moved = lines.collect::<Vec<_>>().join(&b'\n');
            if moved != text {
                let mut file = tempfile::NamedTempFile::new_in(store.journals())?;
                file.write_all(&moved)?;
                file.persist(journal.path())?;
            }
        }
    }
    Ok(())
}

fn moved_line(line: &[u8], from: &Path, to: &Path) -> Option<Vec<u8>> {
    let mut line = serde_json::from_slice(line).ok()?;
    let path = match &mut line {
        JournalEntry::Started(_) => return None,
        JournalEntry::Opened { path, .. } => path,
        JournalEntry::Closed { change, .. } => &mut change.path,
    };
    *path = to.join(path.strip_prefix(from).ok()?);
    serde_json::to_vec(&line).ok()
}

fn is_being_written(journal: &Path) -> bool {
    File::open(journal).is_ok_and(|file| file.try_lock_shared().is_err())
}
