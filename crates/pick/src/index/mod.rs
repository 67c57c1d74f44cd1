//! A project's source files in memory, read again only when they change.

mod document;
mod phrases;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use futures::{StreamExt, stream};
use porthole_tool::ProjectFiles;
use tokio::sync::Mutex;

pub use self::document::{Document, Format, is_library};
pub use self::phrases::{Phrase, shown_length};

pub const MAX_FILE: u64 = 2_000_000;
const MAX_TOTAL: u64 = 150_000_000;
/// The project and a few of its cards' worktrees.
const MAX_PROJECTS: usize = 4;
/// Each read may be a trip to another machine.
const READS_AT_ONCE: usize = 32;
/// A hover starts a check for changes after the first time, and waits for one after the second.
const CHECK_AFTER: Duration = Duration::from_secs(1);
const WAIT_AFTER: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, PartialEq)]
pub enum Freshness {
    /// The files as they are now.
    Current,
    /// The files as they were a moment ago, which saves a walk over the project.
    Recent,
}

#[derive(Default)]
pub struct Index {
    /// The most recently used project is last.
    projects: parking_lot::Mutex<Vec<(ProjectKey, Arc<Mutex<State>>)>>,
}

/// The machine and the root.
type ProjectKey = (Option<String>, PathBuf);
/// A file's size, and when it was modified.
type Stamp = (u64, Option<SystemTime>);

#[derive(Default)]
struct State {
    fingerprint: Option<u64>,
    checked: Option<Instant>,
    changed: Option<Instant>,
    files: BTreeMap<PathBuf, Slot>,
}

struct Slot {
    stamp: Stamp,
    is_read: bool,
    document: Option<Arc<Document>>,
}

/// The files that one caller may read.
pub struct Snapshot {
    pub documents: Vec<Arc<Document>>,
    /// When a change to the project was last noticed.
    pub changed: Option<Instant>,
}

impl Index {
    pub async fn snapshot(&self, files: &ProjectFiles, freshness: Freshness) -> Snapshot {
        if !files.is_readable() {
            return Snapshot { documents: Vec::new(), changed: None };
        }
        let shared = self.state_of(files);
        let mut state = shared.lock().await;
        let age = state.checked.map_or(Duration::MAX, |checked| checked.elapsed());
        if freshness == Freshness::Current || age > WAIT_AFTER {
            let fingerprint = files.fingerprint().await;
            state.update(files, fingerprint).await;
        } else if age > CHECK_AFTER {
            state.checked = Some(Instant::now());
            let (shared, files) = (shared.clone(), files.clone());
            tokio::spawn(async move {
                let fingerprint = files.fingerprint().await;
                shared.lock().await.update(&files, fingerprint).await;
            });
        }
        state.snapshot(files).await
    }

    fn state_of(&self, files: &ProjectFiles) -> Arc<Mutex<State>> {
        let key = (files.location().map(str::to_owned), files.root().to_owned());
        let mut projects = self.projects.lock();
        let known = projects.iter().position(|(other, _)| *other == key);
        let state = known.map(|index| projects.remove(index).1).unwrap_or_default();
        if projects.len() == MAX_PROJECTS {
            projects.remove(0);
        }
        projects.push((key, state.clone()));
        state
    }
}

impl State {
    async fn update(&mut self, files: &ProjectFiles, fingerprint: Option<u64>) {
        if fingerprint.is_none() || fingerprint != self.fingerprint {
            let stamps = stamps(files).await;
            let mut known = std::mem::take(&mut self.files);
            let mut total = 0;
            let mut has_changed = false;
            for (path, stamp) in stamps {
                total += stamp.0;
                if total > MAX_TOTAL {
                    break;
                }
                let unchanged = known.remove(&path).filter(|slot| slot.stamp == stamp);
                has_changed |= unchanged.is_none();
                let unread = Slot { stamp, is_read: false, document: None };
                self.files.insert(path, unchanged.unwrap_or(unread));
            }
            if has_changed && self.checked.is_some() {
                self.changed = Some(Instant::now());
            }
            self.fingerprint = fingerprint;
        }
        self.checked = Some(Instant::now());
    }

    /// The user and each agent have rules of their own, so every caller's are asked.
    async fn snapshot(&mut self, files: &ProjectFiles) -> Snapshot {
        let mut allowed: Vec<_> =
            self.files.iter_mut().filter(|(path, _)| files.may_read(path)).collect();
        let mut reads = Vec::new();
        for (path, slot) in allowed.iter_mut().filter(|(_, slot)| !slot.is_read) {
            reads.push(slot.read(path, files));
        }
        stream::iter(reads).buffer_unordered(READS_AT_ONCE).collect::<()>().await;
        let documents = allowed.iter().filter_map(|(_, slot)| slot.document.clone()).collect();
        Snapshot { documents, changed: self.changed }
    }
}

impl Slot {
    async fn read(&mut self, path: &Path, files: &ProjectFiles) {
        let name = path.strip_prefix(files.root()).ok().and_then(Path::to_str).map(str::to_owned);
        // A failed read is tried again, since it may have been the connection's fault.
        let (Some(name), Some(bytes)) = (name, files.read(path, MAX_FILE).await) else { return };
        let decode = move || Arc::new(Document::new(name, &bytes));
        self.document = tokio::task::spawn_blocking(decode).await.ok();
        self.is_read = true;
    }
}

/// The source files that are not ignored, markup first.
async fn stamps(files: &ProjectFiles) -> Vec<(PathBuf, Stamp)> {
    let mut paths = Vec::new();
    // A listing has a limit, which data files must not use up.
    for pattern in Format::patterns() {
        paths.extend(files.glob(&pattern).await.unwrap_or_default());
    }
    let is_own = |path: &Path| path.to_str().is_some_and(|path| !is_library(path));
    paths.retain(|path| path.strip_prefix(files.root()).is_ok_and(is_own));
    let wanted: HashSet<&PathBuf> = paths.iter().collect();
    let folders: BTreeSet<&Path> = paths.iter().filter_map(|path| path.parent()).collect();
    let mut listings = Vec::new();
    for folder in folders {
        listings.push(async move { (folder, files.list(folder).await.unwrap_or_default()) });
    }
    let listings: Vec<_> = stream::iter(listings).buffer_unordered(READS_AT_ONCE).collect().await;
    let mut stamps = HashMap::new();
    for (folder, entries) in listings {
        for entry in entries {
            let path = folder.join(&entry.name);
            if entry.link.is_none() && entry.stat.size <= MAX_FILE && wanted.contains(&path) {
                stamps.insert(path, (entry.stat.size, entry.modified));
            }
        }
    }
    paths.iter().filter_map(|path| stamps.remove_entry(path)).collect()
}
