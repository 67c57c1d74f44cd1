//! Keeps the store from filling the disk.

use std::cmp::Reverse;
use std::fs;
use std::io;
use std::path::Path;
use std::time::Duration;

use super::store::{DAY, Store};

const KEPT_DAYS: u32 = 30;
const KEPT_BYTES: u64 = 4_000_000_000;

pub(super) fn when_due(store: &Store) -> io::Result<()> {
    let marker = store.folder.join("pruned");
    if age(&marker).is_some_and(|age| age < DAY) {
        return Ok(());
    }
    let Some(_sole_use) = store.sole_use()? else { return Ok(()) };
    prune(store, KEPT_BYTES)?;
    fs::write(marker, "The checkpoints were last pruned when this file was written.\n")
}

/// Removes every version from the store in `folder`. Gives false, and removes none, while it is in use.
pub fn clear_checkpoints(folder: &Path) -> io::Result<bool> {
    let store = Store::new(folder);
    let Some(_sole_use) = store.sole_use()? else { return Ok(false) };
    prune(&store, 0).map(|()| true)
}

/// Removes what has long been unused, and then the least recently used until the rest fits.
pub(super) fn prune(store: &Store, kept_bytes: u64) -> io::Result<()> {
    let mut objects = Vec::new();
    for folder in store.objects().read_dir().into_iter().flatten().flatten() {
        for object in folder.path().read_dir().into_iter().flatten().flatten() {
            let metadata = object.metadata()?;
            objects.push((metadata.modified()?, metadata.len(), object.path()));
        }
    }
    objects.sort_by_key(|(used, ..)| Reverse(*used));
    let mut total = 0;
    for (used, size, path) in objects {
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
