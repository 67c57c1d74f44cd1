//! Tells whether any of a project's files has changed, without reading one.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use ignore::DirEntry;

use super::walk::Walk;

const NO_CODE_FOLDERS: [&str; 4] = ["node_modules", "__pycache__", ".venv", ".porthole"];
const NO_CODE_ENDINGS: [&str; 9] =
    [".log", ".pid", ".db", ".sqlite", ".sqlite3", ".rdb", "-journal", "-wal", "-shm"];

pub(super) fn of(walk: &Walk, except: &[PathBuf]) -> u64 {
    // A sum, since the files come in no fixed order.
    let sum = AtomicU64::new(0);
    walk.run(|| {
        |entry: &DirEntry| {
            let path = entry.path();
            if may_be_code(walk.relative(path)) && !except.iter().any(|it| path.starts_with(it)) {
                let mut hasher = DefaultHasher::new();
                let stamp = entry.metadata().ok().map(|it| (it.len(), it.modified().ok()));
                (path, stamp).hash(&mut hasher);
                sum.fetch_add(hasher.finish(), Ordering::Relaxed);
            }
            ControlFlow::Continue(())
        }
    });
    sum.into_inner()
}

fn may_be_code(path: &Path) -> bool {
    let name = path.to_string_lossy();
    !NO_CODE_ENDINGS.iter().any(|ending| name.ends_with(ending))
        && !path.iter().any(|part| NO_CODE_FOLDERS.iter().any(|folder| part == *folder))
}
