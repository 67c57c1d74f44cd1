//! Keeps the store from filling the disk.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use super::store::{DAY, Store};

const KEPT_DAYS: u32 = 30;
const KEPT_BYTES: u64 = 4_000_000_000;

pub(super) fn when_due(store: &Store) -> io::Result<()> {
    let marker = store.folder.join("pruned");
    if age(&marker).is_some_and(|age| age < DAY) {
        return Ok(());
    }
    let Some(_sole_use) = store.try_exclusive_lock()? else { return Ok(()) };
    prune(store, KEPT_BYTES)?;
    fs::write(marker, "The checkpoints were last pruned when this file was written.\n")
}

/// Removes every version from the store in `folder`. Gives false, and removes none, while it is in use.
pub fn clear_checkpoints(folder: &Path) -> io::Result<bool> {
    let store = Store::new(folder);
    let Some(_sole_use) = store.try_exclusive_lock()? else { return Ok(false) };
    prune(&store, 0).map(|()| true)
}

/// The files that [`clear_checkpoints`] removes. The sandbox keeps others beside them.
pub fn stored_checkpoints(folder: &Path) -> Vec<PathBuf> {
    objects(&Store::new(folder)).map(|object| object.path()).collect()
}

/// The commands' journals count among them, since they are of no use without their versions.
fn objects(store: &Store) -> impl Iterator<Item = fs::DirEntry> + use<> {
    let entries = |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten();
    let folders =
        [store.objects(), store.bundles(), store.journals()].into_iter().flat_map(entries);
    folders.flat_map(move |folder| entries(folder.path()))
}

/// Removes what has long been unused, and then the least recently used until the rest fits.
/// Bundles go first, since they only spare the next scan a copy.
pub(super) fn prune(store: &Store, kept_bytes: u64) -> io::Result<()> {
    let mut found = Vec::new();
    for object in objects(store) {
        let metadata = object.metadata()?;
        found.push((metadata.modified()?, metadata.len(), object.path()));
    }
    let bundles = store.bundles();
    found.sort_by_cached_key(|(used, _, path)| (path.starts_with(&bundles), Reverse(*used)));
    let mut total = 0;
    for (used, size, path) in found {
        total += size;
        if total > kept_bytes || used.elapsed().is_ok_and(|age| age > DAY * KEPT_DAYS) {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

fn age(path: &Path) -> Option<Duration> {
    path.metadata().ok()?.modified().ok()?.elapsed().ok()
}
