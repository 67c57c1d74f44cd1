//! What the checkpoints keep by a workspace's path, when that path changes.

use std::io;
use std::path::Path;

use super::store::Store;
use super::{journal, restore};
use crate::local::proof_log;

/// Carries over what `folder` keeps for the workspace whose root has moved. It can be run again.
pub fn move_checkpoints(folder: &Path, from: &Path, to: &Path) -> io::Result<()> {
    let store = Store::new(folder);
    proof_log::move_log(folder, from, to)?;
    journal::move_paths(&store, from, to)?;

    let mut walk = ignore::WalkBuilder::new(to);
    walk.hidden(false).require_git(false).filter_entry(|entry| {
        entry.file_type().is_some_and(|it| it.is_dir()) && entry.file_name() != ".git"
    });
    for entry in walk.build().flatten() {
        let Ok(name) = entry.path().strip_prefix(to) else { continue };
        if restore::was_empty_folder(&from.join(name), &store) {
            restore::note_empty_folder(entry.path(), &store);
        }
    }
    Ok(())
}
