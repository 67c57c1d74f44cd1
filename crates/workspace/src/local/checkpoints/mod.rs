//! Checkpoints in a store of their own. Nothing here runs git or writes to a git folder.

mod bundle;
mod closes;
mod compare;
mod coverage;
mod entry;
mod ignores;
mod journal;
mod moves;
mod pending;
mod probes;
mod prune;
mod recording;
mod restore;
mod scan;
mod stamp;
mod store;
#[cfg(test)]
mod tests;
mod tracker;
#[cfg(test)]
#[cfg(target_os = "linux")]
mod tracking_tests;
mod watcher;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use async_trait::async_trait;
use parking_lot::Mutex;
use porthole_protocol::{Changes, FileChange, FileVersion, LateChange, SessionId};

use self::compare::Report;
use self::coverage::Coverage;
use self::entry::Entry;
pub(super) use self::ignores::marks_generated_folder;
pub use self::moves::move_checkpoints;
pub use self::prune::{clear_checkpoints, stored_checkpoints};
pub(super) use self::recording::Recording;
use self::scan::{Scanner, Tree};
pub(super) use self::stamp::Stamp;
use self::store::Lock;
pub(super) use self::store::Store;
pub(super) use self::tracker::{Tracker, Write};
use super::resolve::Hidden;
use super::{LocalOptions, LocalWorkspace, blocking};
use crate::{
    Checkpoint, CheckpointError, CheckpointId, Checkpoints, Command, ProofEdits, ProofEditsUpdate,
    Scope,
};

pub(super) struct LocalCheckpoints {
    root: PathBuf,
    store: Store,
    scanner: Mutex<Scanner>,
    /// The lease is held from the first use on: the scanner counts on all that it has stored.
    lease: Mutex<Option<Lock>>,
    coverage: Coverage,
    recordings: Mutex<HashMap<CheckpointId, Weak<Recording>>>,
}

struct Snapshot {
    project: Project,
    paths: BTreeMap<PathBuf, Option<Entry>>,
    /// None for a file tool, which names all that it writes.
    recording: Option<Arc<Recording>>,
}

enum Project {
    NotAsked,
    TooLarge,
    Scanned(Arc<Tree>),
}

impl LocalCheckpoints {
    pub(super) fn new(options: &LocalOptions) -> Self {
        let mut hidden = options.hidden.clone();
        hidden.push(options.checkpoint_folder.clone());
        let hidden = Hidden::new(&options.root, &hidden).paths().to_vec();
        Self {
            coverage: Coverage::new(options.root.clone(), hidden),
            recordings: Mutex::default(),
            root: options.root.clone(),
            store: Store::new(&options.checkpoint_folder),
            scanner: Mutex::new(Scanner::new(options)),
            lease: Mutex::default(),
        }
    }

    pub(super) fn recording_for(&self, command: &Command) -> Option<Arc<Recording>> {
        self.recordings.lock().get(&command.limits.as_ref()?.checkpoint?)?.upgrade()
    }

    fn start_recording(&self, id: CheckpointId, session: SessionId) -> Arc<Recording> {
        let mut recordings = self.recordings.lock();
        if let Some(running) = recordings.get(&id).and_then(Weak::upgrade) {
            return running;
        }
        let recording =
            Arc::new(Recording::new(session, self.store.clone(), self.coverage.clone()));
        recordings.retain(|_, recording| recording.strong_count() > 0);
        recordings.insert(id, Arc::downgrade(&recording));
        recording
    }

    fn note(
        &self,
        paths: Vec<PathBuf>,
        recording: Option<Arc<Recording>>,
    ) -> Result<Snapshot, CheckpointError> {
        self.take_lease()?;
        let project = match recording.as_ref().map(|_| self.scanner.lock().scan(&self.store)) {
            None => Project::NotAsked,
            Some(None) => Project::TooLarge,
            Some(Some(tree)) => Project::Scanned(tree),
        };
        let capture = |path: PathBuf| {
            let entry = Entry::capture(&path, &self.store);
            if entry.is_none() {
                restore::note_empty_folder_above(&path, &self.store);
            }
            (path, entry)
        };
        Ok(Snapshot { project, paths: paths.into_iter().map(capture).collect(), recording })
    }

    fn changes_since(&self, before: &Snapshot) -> Changes {
        let mut report = Report::new(&self.store);
        match &before.project {
            Project::NotAsked => {}
            Project::TooLarge => report.skip(&self.root, scan::too_large()),
            Project::Scanned(old) => match self.scanner.lock().scan(&self.store) {
                Some(new) => report.compare_trees(old, &new),
                None => report.skip(&self.root, scan::too_large()),
            },
        }
        for (path, old) in &before.paths {
            report.compare(path, old.as_ref(), Entry::capture(path, &self.store).as_ref());
        }
        let mut changes = report.into_changes();
        if let Some(recording) = &before.recording {
            changes = recording.attribute(changes);
        }
        compare::limit_skips(&mut changes, &self.root);
        changes
    }

    fn take_lease(&self) -> Result<(), CheckpointError> {
        let mut lease = self.lease.lock();
        if lease.is_none() {
            *lease = Some(self.store.lease().map_err(|error| self.store.unusable(error))?);
        }
        Ok(())
    }
}

#[async_trait]
impl Checkpoints for LocalWorkspace {
    async fn checkpoint(&self, scope: Scope) -> Result<Checkpoint, CheckpointError> {
        let this = Arc::clone(&self.checkpoints);
        let noted = blocking(move || match scope {
            Scope::Paths(paths) => this.note(paths, None),
            Scope::Project { also, id, session } => {
                this.note(also, Some(this.start_recording(id, session)))
            }
        });
        Ok(Checkpoint(Box::new(noted.await?)))
    }

    async fn changes_since(&self, checkpoint: Checkpoint) -> Result<Changes, CheckpointError> {
        let before = checkpoint.0.downcast::<Snapshot>().map_err(|_| CheckpointError::Foreign)?;
        let this = Arc::clone(&self.checkpoints);
        Ok(blocking(move || this.changes_since(&before)).await)
    }

    async fn late_changes(&self, session: &SessionId) -> Result<Vec<LateChange>, CheckpointError> {
        let (this, session) = (Arc::clone(&self.checkpoints), session.clone());
        blocking(move || {
            let mut coverage = this.coverage.clone();
            let mut changes = journal::read_all(&this.store, &session);
            changes.retain(|late| coverage.covers(&late.change.path, false));
            Ok(changes)
        })
        .await
    }

    async fn remaining(&self, made: &[FileChange]) -> Result<Vec<FileChange>, CheckpointError> {
        let (this, made) = (Arc::clone(&self.checkpoints), made.to_vec());
        Ok(blocking(move || restore::remaining(&this.store, &made)).await)
    }

    async fn restore(&self, changes: &[FileChange]) -> Result<Changes, CheckpointError> {
        let (this, changes) = (Arc::clone(&self.checkpoints), changes.to_vec());
        blocking(move || {
            this.take_lease()?;
            let _turn = this.store.restore_lock().map_err(|error| this.store.unusable(error))?;
            restore::restore(&this.root, &this.store, changes)
        })
        .await
    }

    async fn content(&self, version: &FileVersion) -> Result<Vec<u8>, CheckpointError> {
        let (this, hash) = (Arc::clone(&self.checkpoints), version.hash.clone());
        blocking(move || this.store.read(&hash)).await
    }

    async fn prune(&self) -> Result<(), CheckpointError> {
        let this = Arc::clone(&self.checkpoints);
        blocking(move || prune::when_due(&this.store).map_err(|e| this.store.unusable(e))).await
    }

    async fn proof_edits(&self) -> Result<ProofEdits, CheckpointError> {
        let log = self.proof_log.clone();
        blocking(move || log.edits()).await.map_err(|it| self.checkpoints.store.unusable(it))
    }

    async fn update_proof_edits(&self, update: ProofEditsUpdate) -> Result<(), CheckpointError> {
        let log = self.proof_log.clone();
        blocking(move || log.update(update)).await.map_err(|it| self.checkpoints.store.unusable(it))
    }
}
