//! Tells a command's own changes from all that changed while it ran.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use porthole_protocol::{Author, Changes, FileChange, SessionId, SkippedFile};

use super::compare::IGNORED;
use super::coverage::Coverage;
use super::journal::Journal;
use super::store::Store;
use super::tracker::{Trace, Tracker};

/// The part of a checkpoint that its commands report to.
pub(in crate::local) struct Recording {
    session: SessionId,
    store: Store,
    coverage: Coverage,
    commands: Mutex<Vec<Tracked>>,
    is_lasting: AtomicBool,
}

struct Tracked {
    tracker: Arc<Mutex<Tracker>>,
    is_job: bool,
}

impl Recording {
    pub(super) fn new(session: SessionId, store: Store, coverage: Coverage) -> Self {
        Self { session, store, coverage, commands: Mutex::default(), is_lasting: false.into() }
    }

    /// Its command goes on reporting to each later checkpoint that has the same id.
    pub fn outlast_checkpoints(&self) {
        self.is_lasting.store(true, Ordering::Relaxed);
    }

    /// What a command puts at a `protected` path is taken away again, so it is no change to redo.
    pub fn track(&self, protected: &[PathBuf], is_job: bool) -> Arc<Mutex<Tracker>> {
        let journal = Journal::new(&self.store, &self.session);
        let coverage = self.coverage.clone().without(protected);
        let tracker = Arc::new(Mutex::new(Tracker::new(self.store.clone(), coverage, journal)));
        self.commands.lock().push(Tracked { tracker: Arc::clone(&tracker), is_job });
        tracker
    }

    /// Narrows what two scans found to the commands' own work. Where no command was tracked, nobody
    /// knows who made the changes.
    pub(super) fn attribute(&self, scanned: Changes) -> Changes {
        let commands = self.commands.lock();
        let mut all = Trace { has_gaps: commands.is_empty(), ..Trace::default() };
        for Tracked { tracker, is_job } in commands.iter() {
            let mut tracker = tracker.lock();
            if !is_job {
                tracker.finish();
            }
            let is_lasting = self.is_lasting.load(Ordering::Relaxed);
            let trace = if is_lasting { tracker.renew_trace() } else { tracker.take_trace() };
            all.changes.extend(trace.changes);
            all.kept_ignored.extend(trace.kept_ignored);
            all.uncopied.extend(trace.uncopied);
            all.has_gaps |= trace.has_gaps;
        }
        let Trace { changes, uncopied, mut kept_ignored, has_gaps } = all;
        kept_ignored.retain(|path| !uncopied.contains(path));
        let is_uncopied = |path: &Path| path.ancestors().any(|it| uncopied.contains(it));
        let holds_uncopied = |folder: &Path| {
            let mut after = uncopied.range::<Path, _>((Bound::Included(folder), Bound::Unbounded));
            after.next().is_some_and(|path| path.starts_with(folder))
        };

        let mut by_file = join_by_file(changes);
        let Changes { files, mut skipped } = scanned;
        // The command may have changed the ignore rules, as one that sets up a project does.
        let mut coverage = self.coverage.clone();
        let found: HashSet<_> = files.iter().map(|file| file.path.clone()).collect();
        skipped.retain(|file| {
            let path = &file.path;
            let is_written = is_uncopied(path) || holds_uncopied(path);
            let is_ignored_now = by_file.contains_key(path) && !coverage.covers(path, false);
            !kept_ignored.contains(path) && (has_gaps || is_written || is_ignored_now)
        });
        // A scan sees only the first level of an ignored folder.
        let unnamed = uncopied.iter().filter(|path| !found.contains(*path));
        let ignored: BTreeSet<_> =
            unnamed.filter_map(|path| coverage.ignored_folder_around(path)).collect();
        for path in ignored {
            let is_named = skipped.iter().any(|file| file.path.starts_with(&path));
            if !is_named && path.to_str().is_some() && path.exists() {
                skipped.push(SkippedFile { path, reason: IGNORED.to_owned() });
            }
        }
        by_file.retain(|path, _| {
            found.contains(path) || kept_ignored.contains(path) || coverage.covers(path, false)
        });
        for file in files {
            let is_pending = || commands.iter().any(|it| it.tracker.lock().is_pending(&file.path));
            let author = if is_uncopied(&file.path) {
                Author::Chat
            } else if has_gaps && !by_file.contains_key(&file.path) && !is_pending() {
                Author::Unknown
            } else {
                continue;
            };
            by_file.insert(file.path.clone(), vec![FileChange { author, ..file }]);
        }
        let files = by_file.into_values().flatten().filter(|file| file.before != file.after);
        Changes { files: files.collect(), skipped }
    }
}

/// A file keeps several changes only where someone else wrote it between them.
fn join_by_file(changes: Vec<FileChange>) -> BTreeMap<PathBuf, Vec<FileChange>> {
    let mut files: BTreeMap<_, Vec<FileChange>> = BTreeMap::new();
    for change in changes {
        let steps = files.entry(change.path.clone()).or_default();
        match steps.last_mut() {
            Some(last) if last.after == change.before && last.author == change.author => {
                last.after = change.after;
            }
            _ => steps.push(change),
        }
    }
    files
}
