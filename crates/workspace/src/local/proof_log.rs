//! Records what commands do to the proofs, in a file that no command can reach.
//!
//! The proofs are noted on disk before a command starts, so that its edits are known while it
//! still runs, and after a crash.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use porthole_protocol::PROOFS_FOLDER;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{LocalOptions, read};
use crate::{Command, MAX_PROOF_BYTES, ProofEdit, ProofEdits, ProofEditsUpdate};

const MAX_EDITS: usize = 20;

/// The proofs' contents, by their files' names.
type Contents = BTreeMap<String, ByteBuf>;

#[derive(Clone)]
pub(super) struct ProofLog {
    proofs: PathBuf,
    folder: PathBuf,
}

#[derive(Default, Serialize, Deserialize)]
struct State {
    edits: ProofEdits,
    /// The commands that run, each by the name of a file that its process keeps locked.
    running: BTreeSet<String>,
    /// The proofs as they were last seen. What differs while a command runs is that command's edit.
    seen: Contents,
}

/// Dropping it records what the command did.
pub(super) struct Watched {
    log: ProofLog,
    /// None where the project had no proofs, so that nothing had to be noted.
    running: Option<(String, File)>,
    /// Paths that the user let this command change.
    approved: Vec<PathBuf>,
    before: Contents,
}

fn folder_of(checkpoints: &Path, root: &Path) -> PathBuf {
    let key = porthole_text::content_hash(root.as_os_str().as_encoded_bytes());
    checkpoints.join("proofs").join(key)
}

/// The log from before the move replaces any that was begun since, which lacks the earlier edits.
pub(super) fn move_log(checkpoints: &Path, from: &Path, to: &Path) -> io::Result<()> {
    let (old, new) = (folder_of(checkpoints, from), folder_of(checkpoints, to));
    if old == new || !old.exists() {
        return Ok(());
    }
    if new.exists() {
        fs::remove_dir_all(&new)?;
    }
    fs::rename(old, new)
}

impl ProofLog {
    pub fn new(options: &LocalOptions) -> Self {
        let folder = folder_of(&options.checkpoint_folder, &options.root);
        Self { proofs: options.root.join(PROOFS_FOLDER), folder }
    }

    /// Takes the proofs out of what the sandbox keeps read-only, and watches them instead. Where
    /// they cannot be watched, as on a full disk, they stay read-only.
    pub fn watch(&self, command: &mut Command) -> Option<Watched> {
        let (running, approved, before) = Default::default();
        let mut watched = Watched { log: self.clone(), running, approved, before };
        if self.proofs.exists() || self.folder.exists() {
            let started = self.change(|state| {
                let id = uuid::Uuid::new_v4().simple().to_string();
                let alive = File::create(self.folder.join(&id))?;
                alive.lock()?;
                state.running.insert(id.clone());
                (watched.running, watched.before) = (Some((id, alive)), state.seen.clone());
                Ok(())
            });
            started
                .inspect_err(|error| tracing::warn!("the proofs are not watched: {error}"))
                .ok()?;
        }
        if let Some(limits) = &mut command.limits {
            limits.protected.retain(|path| *path != self.proofs);
            let own_folder = self.proofs.parent().unwrap_or(&self.proofs);
            let approved = limits.writable.iter().filter(|path| path.starts_with(own_folder));
            watched.approved = approved.cloned().collect();
        }
        Some(watched)
    }

    /// A proof that a command brought counts from here on, since someone is about to rely on it.
    /// Until then a command may take it away again, as a switch to a branch and back does.
    pub fn edits(&self) -> io::Result<ProofEdits> {
        if !self.folder.exists() {
            return Ok(ProofEdits::new());
        }
        self.change(|state| {
            state.edits.retain(|_, edits| !is_only_created(edits));
            Ok(state.edits.clone())
        })
    }

    pub fn update(&self, update: ProofEditsUpdate) -> io::Result<()> {
        self.change(|state| {
            match update {
                ProofEditsUpdate::Add(name, edit) => state.add(name, edit),
                ProofEditsUpdate::Accept(name) => drop(state.edits.remove(&name)),
            }
            Ok(())
        })
    }

    /// Brings the state up to date and changes it, one process at a time.
    fn change<T>(&self, change: impl FnOnce(&mut State) -> io::Result<T>) -> io::Result<T> {
        fs::create_dir_all(&self.folder)?;
        let lock = File::open(&self.folder)?;
        lock.lock()?;
        let changed = self.change_locked(change);
        // A child that is being started may hold a copy of the descriptor for a moment.
        lock.unlock()?;
        changed
    }

    fn change_locked<T>(&self, change: impl FnOnce(&mut State) -> io::Result<T>) -> io::Result<T> {
        let path = self.folder.join("state");
        let old = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            read => read?,
        };
        // The file is replaced whole, so only a power cut can leave it unreadable.
        let mut state: State = rmp_serde::from_slice(&old).unwrap_or_default();
        state.see(self.contents());
        state.running.retain(|id| is_alive(&self.folder.join(id)));
        let result = change(&mut state)?;

        let new = rmp_serde::to_vec_named(&state).map_err(io::Error::other)?;
        if new != old {
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(&new)?;
            file.persist(&path)?;
        }
        Ok(result)
    }

    fn contents(&self) -> Contents {
        let content = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            let is_proof = name.to_lowercase().ends_with(".json") && !name.starts_with('.');
            if !is_proof || !entry.file_type().ok()?.is_file() {
                return None;
            }
            Some((name, read::whole(&entry.path(), MAX_PROOF_BYTES as u64).ok()?.into()))
        };
        self.proofs.read_dir().into_iter().flatten().flatten().filter_map(content).collect()
    }
}

impl State {
    fn see(&mut self, now: Contents) {
        let before = std::mem::replace(&mut self.seen, now.clone());
        if self.running.is_empty() {
            // The user brought it back. If it goes again, as at a switch of branches, that is theirs.
            let is_deleted =
                |edits: &[ProofEdit]| edits.last().is_some_and(|it| it.after.is_none());
            let is_back = |name: &String| now.contains_key(name) && !before.contains_key(name);
            self.edits.retain(|name, edits| !(is_deleted(edits) && is_back(name)));
            return;
        }
        for name in before.keys().chain(now.keys()).collect::<BTreeSet<_>>() {
            let edit =
                ProofEdit { before: before.get(name).cloned(), after: now.get(name).cloned() };
            if edit.before != edit.after {
                self.add(name.clone(), edit);
            }
        }
    }

    fn add(&mut self, name: String, mut edit: ProofEdit) {
        let edits = self.edits.entry(name.clone()).or_default();
        // The first version of a new proof is the one to hold.
        if is_only_created(edits) && edit.after.is_some() {
            edits.clear();
        }
        let is_full = edits.len() >= MAX_EDITS;
        let takes_back = |last: &ProofEdit| last.after == edit.before && last.before == edit.after;
        if let Some(last) = edits.pop_if(|last| is_full || takes_back(last)) {
            edit.before = last.before;
        }
        if edit.before != edit.after {
            edits.push(edit);
        }
        if edits.is_empty() {
            self.edits.remove(&name);
        }
    }
}

fn is_only_created(edits: &[ProofEdit]) -> bool {
    matches!(edits, [ProofEdit { before: None, .. }])
}

/// Removes the file of a command whose process is gone.
fn is_alive(file: &Path) -> bool {
    let is_locked = File::open(file).is_ok_and(|file| file.try_lock().is_err());
    if !is_locked {
        let _ = fs::remove_file(file);
    }
    is_locked
}

impl Watched {
    fn finish(&self) -> io::Result<()> {
        let Self { log, running, approved, before } = self;
        let Some((id, _)) = running else {
            // Where there is a state by now, it may hold more than this command knows of.
            if log.proofs.exists() && !log.folder.exists() {
                log.change(|state| {
                    for (name, content) in state.seen.clone() {
                        state.add(name, ProofEdit { before: None, after: Some(content) });
                    }
                    Ok(())
                })?;
            }
            return Ok(());
        };
        let is_approved =
            |name: &str| approved.iter().any(|it| log.proofs.join(name).starts_with(it));
        log.change(|state| {
            state.running.remove(id);
            let is_changed = |name: &str| before.get(name) != state.seen.get(name);
            state.edits.retain(|name, _| !(is_approved(name) && is_changed(name)));
            Ok(())
        })?;
        fs::remove_file(log.folder.join(id))
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        // The next look at the state then records the edits.
        if let Err(error) = self.finish() {
            tracing::warn!("what a command did to the proofs is not recorded yet: {error}");
        }
    }
}
