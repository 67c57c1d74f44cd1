//! Follows what one command writes.
//!
//! A file is copied while the command's call is held, and again as soon as the command has closed it.
//! So a change holds the command's own lines, whoever else saves the file before or after.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use porthole_protocol::{FileChange, FileVersion};

use super::coverage::{Coverage, is_worth_keeping};
use super::entry::{MAX_FILE_BYTES, capture_version};
use super::journal::{Journal, JournalEntry};
use super::pending::Pending;
use super::scan::MAX_SCAN_BYTES;
use super::store::Store;
use crate::now;

/// Pending files are looked at often just after a write, and less often as they stay open.
const MIN_TICK: Duration = Duration::from_millis(5);
const MAX_TICK: Duration = Duration::from_millis(200);

/// So many of the newest files are also looked at before each call.
const MAX_RECENT_FILES: usize = 4;

/// Later copies of one file wait ever longer, or a loop that appends to it would fill the disk.
const UNDELAYED_COPIES: u32 = 8;

/// Deleting or rewriting a whole ignored tree must not take long.
const MAX_KEPT_IGNORED: usize = 5000;

/// What a held call is about to do. Its paths have no symlink among their folders.
pub(in crate::local) enum Write {
    File(PathBuf),
    /// A name is made or removed.
    Entry(PathBuf),
    Rename {
        from: PathBuf,
        to: PathBuf,
    },
    /// Two names swap their files or folders.
    Exchange(PathBuf, PathBuf),
}

/// What a command wrote while its call lasted.
#[derive(Default)]
pub(super) struct Trace {
    pub changes: Vec<FileChange>,
    /// The files and moved folders that were not copied, such as ignored ones.
    pub uncopied: BTreeSet<PathBuf>,
    /// The ignored files that were copied all the same.
    pub kept_ignored: HashSet<PathBuf>,
    /// The command made a call that could not be read, so it may have written other files too.
    pub has_gaps: bool,
}

pub(in crate::local) struct Tracker {
    store: Store,
    coverage: Coverage,
    journal: Journal,
    /// None once the call has returned. From then on, only the journal tells of the writes.
    trace: Option<Trace>,
    pending: HashMap<PathBuf, Pending>,
    recent: VecDeque<PathBuf>,
    copies: HashMap<PathBuf, u32>,
    copied_bytes: u64,
    /// Large files are counted apart, so that they never crowd the sources out.
    copied_large_bytes: u64,
    last_write: Instant,
    next_tick: Instant,
}

impl Tracker {
    pub(super) fn new(store: Store, coverage: Coverage, journal: Journal) -> Self {
        Self {
            store,
            coverage,
            journal,
            trace: Some(Trace::default()),
            pending: HashMap::new(),
            recent: VecDeque::new(),
            copies: HashMap::new(),
            copied_bytes: 0,
            copied_large_bytes: 0,
            last_write: Instant::now(),
            next_tick: Instant::now(),
        }
    }

    /// Call it while `thread` is held.
    pub fn before_write(&mut self, write: &Write, thread: i32) {
        for path in std::mem::take(&mut self.recent) {
            if self.stays_pending(&path, Some(thread)) {
                self.recent.push_back(path);
            }
        }
        let mut files = BTreeSet::new();
        match write {
            Write::File(path) | Write::Entry(path) if is_folder(path) => {}
            Write::Entry(path) => {
                self.keep_if_ignored(path);
                self.open(path, thread);
            }
            Write::File(path) => {
                files.insert(path.clone());
            }
            // The call fails. `mv FILE FOLDER` tries it before it moves the file into the folder.
            Write::Rename { to, .. } if has_entries(to) => {}
            Write::Rename { from, to } => self.list_moved(from, to, &mut files),
            Write::Exchange(one, other) => {
                self.list_moved(one, other, &mut files);
                self.list_moved(other, one, &mut files);
            }
        }
        for path in &files {
            if is_worth_keeping(path) {
                self.keep_if_ignored(path);
            }
            self.open(path, thread);
        }
    }

    pub fn note_unreadable_call(&mut self) {
        if let Some(trace) = &mut self.trace {
            trace.has_gaps = true;
        }
    }

    /// Copies the files that the command has closed. Gives the time until it wants to look again.
    pub fn tick(&mut self) -> Option<Duration> {
        if !self.pending.is_empty() && Instant::now() >= self.next_tick {
            for path in self.pending_paths() {
                self.stays_pending(&path, None);
            }
            let pause = (self.last_write.elapsed() / 4).clamp(MIN_TICK, MAX_TICK);
            self.next_tick = Instant::now() + pause;
        }
        (!self.pending.is_empty()).then(|| self.next_tick.saturating_duration_since(Instant::now()))
    }

    /// Call it when the command has ended.
    pub fn finish(&mut self) {
        for path in self.pending_paths() {
            if self.stays_pending(&path, None) {
                self.close(&path);
            }
        }
    }

    /// Hands over what was written so far, and leaves only the pending files in the journal.
    pub(super) fn take_trace(&mut self) -> Trace {
        self.journal.clear();
        for (path, pending) in &self.pending {
            self.journal
                .add(&JournalEntry::Opened { path: path.clone(), before: pending.before.clone() });
        }
        self.trace.take().unwrap_or_default()
    }

    /// Like [`Self::take_trace`], for a command whose later writes are to be traced afresh.
    pub(super) fn renew_trace(&mut self) -> Trace {
        for path in self.pending_paths() {
            if let Some(pending) = self.pending.get_mut(&path) {
                pending.end_delay();
            }
            self.stays_pending(&path, None);
        }
        let trace = self.take_trace();
        let mut kept_ignored = trace.kept_ignored.clone();
        kept_ignored.retain(|path| self.is_pending(path));
        self.trace = Some(Trace { kept_ignored, ..Trace::default() });
        self.copies.clear();
        (self.copied_bytes, self.copied_large_bytes) = (0, 0);
        trace
    }

    /// Follows an ignored file that is about to be lost, since it may be the user's only copy, as a
    /// local database is. One that the command made, such as a journal, is its own.
    fn keep_if_ignored(&mut self, path: &Path) {
        let Some(trace) = &mut self.trace else { return };
        if !trace.uncopied.contains(path)
            && trace.kept_ignored.len() < MAX_KEPT_IGNORED
            && self.coverage.is_ignored_data(path)
            && path.symlink_metadata().is_ok()
        {
            trace.kept_ignored.insert(path.to_owned());
        }
    }

    pub(super) fn is_pending(&self, path: &Path) -> bool {
        self.pending.contains_key(path)
    }

    fn pending_paths(&self) -> Vec<PathBuf> {
        self.pending.keys().cloned().collect()
    }

    fn list_moved(&mut self, from: &Path, to: &Path, files: &mut BTreeSet<PathBuf>) {
        let mut moves = vec![(from.to_owned(), to.to_owned())];
        while let Some((from, to)) = moves.pop() {
            if !is_folder(&from) {
                files.extend([from, to]);
            } else if self.coverage.covers(&from, true) || self.coverage.covers(&to, true) {
                let entries = from.read_dir().into_iter().flatten().flatten();
                moves.extend(entries.map(|entry| (entry.path(), to.join(entry.file_name()))));
            } else {
                self.note_uncopied(&from);
                self.note_uncopied(&to);
            }
        }
    }

    fn open(&mut self, path: &Path, thread: i32) {
        if !self.stays_pending(path, Some(thread)) {
            let is_followed = self.trace.as_ref().is_some_and(|it| it.kept_ignored.contains(path));
            let is_kept =
                path.to_str().is_some() && (is_followed || self.coverage.covers(path, false));
            let Some(before) = is_kept.then(|| self.copy(path)).flatten() else {
                return self.note_uncopied(path);
            };
            let copies = self.copies.entry(path.to_owned()).or_default();
            let doublings = copies.checked_sub(UNDELAYED_COPIES);
            let delay = doublings.map_or(Duration::ZERO, |it| Duration::from_secs(1 << it.min(16)));
            *copies += 1;
            self.journal
                .add(&JournalEntry::Opened { path: path.to_owned(), before: before.clone() });
            self.pending.insert(path.to_owned(), Pending::new(before, delay));
        }
        if let Some(pending) = self.pending.get_mut(path) {
            pending.note_call(thread);
        }
        self.recent.retain(|recent| recent != path);
        self.recent.truncate(MAX_RECENT_FILES - 1);
        self.recent.push_front(path.to_owned());
        self.last_write = Instant::now();
        self.next_tick = self.last_write + MIN_TICK;
    }

    /// Closes the file if the command is done with it.
    fn stays_pending(&mut self, path: &Path, held: Option<i32>) -> bool {
        let Some(pending) = self.pending.get_mut(path) else { return false };
        let is_ready = pending.is_ready(path, held);
        if is_ready {
            self.close(path);
        }
        !is_ready
    }

    fn close(&mut self, path: &Path) {
        let Some(Pending { before, author, .. }) = self.pending.remove(path) else { return };
        let after = self.copy(path).unwrap_or_else(|| {
            self.note_uncopied(path);
            before.clone()
        });
        let change = FileChange { path: path.to_owned(), before, after, author };
        self.journal.add(&JournalEntry::Closed { change: change.clone(), at: now() });
        self.coverage.note_change(path);
        if let Some(trace) = &mut self.trace {
            trace.changes.push(change);
        }
    }

    /// None where no copy can be kept. The inner option is none for an absent file.
    fn copy(&mut self, path: &Path) -> Option<Option<FileVersion>> {
        let Ok(metadata) = path.symlink_metadata() else { return Some(None) };
        let is_large = metadata.len() > MAX_FILE_BYTES;
        let copied = if is_large { &mut self.copied_large_bytes } else { &mut self.copied_bytes };
        if *copied > MAX_SCAN_BYTES {
            return None;
        }
        *copied += metadata.len();
        capture_version(path, &self.store).ok()
    }

    /// All that changes below such a path counts as the command's. So the project's own folder,
    /// which no command can move, must never be one.
    fn note_uncopied(&mut self, path: &Path) {
        if let Some(trace) = &mut self.trace
            && !self.coverage.root().starts_with(path)
        {
            trace.uncopied.insert(path.to_owned());
        }
    }
}

fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
}

fn has_entries(path: &Path) -> bool {
    is_folder(path) && path.read_dir().is_ok_and(|mut entries| entries.next().is_some())
}
