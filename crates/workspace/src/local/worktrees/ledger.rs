//! What Porthole itself put into a worktree. The ledger lies beside it, out of the agent's reach,
//! and is first written when the worktree is whole.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{Result, WorktreeError};
use crate::local::draft;

/// Nobody means to commit these, even where nothing says to ignore them.
const INSTALLED: [&str; 3] = ["node_modules", "__pycache__", ".venv"];

/// Paths are from the top of the worktree.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Ledger {
    /// Files such as `.env`, which are never committed.
    pub copied: BTreeMap<String, Stamp>,
    /// What the set-up command left. It counts as work once it is changed.
    pub made: BTreeMap<String, Stamp>,
    pub is_set_up: bool,
    /// A commit that is being merged in, and the files that got conflict markers.
    pub merging: Option<(String, Vec<String>)>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Stamp(Option<(u64, SystemTime)>);

impl Stamp {
    pub fn of(file: &Path) -> Self {
        Self(file.symlink_metadata().ok().and_then(|it| Some((it.len(), it.modified().ok()?))))
    }
}

impl Ledger {
    pub fn path(worktree: &Path) -> PathBuf {
        worktree.with_added_extension("json")
    }

    pub fn read(worktree: &Path) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(Self::path(worktree)).ok()?).ok()
    }

    pub fn write(&self, worktree: &Path) -> Result<()> {
        let path = Self::path(worktree);
        let write = || {
            let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(worktree))?;
            file.write_all(&serde_json::to_vec(self)?)?;
            file.persist(&path).map(drop).map_err(|failure| failure.error)
        };
        write().map_err(WorktreeError::file(&path))
    }

    /// Whether an untracked file is there only to make the worktree runnable.
    pub fn is_furniture(&self, worktree: &Path, name: &Path) -> bool {
        let key = name.to_string_lossy();
        let is_as_made = |stamp: &Stamp| *stamp == Stamp::of(&worktree.join(name));
        is_installed(name)
            || draft::is_leftover(name)
            || self.copied.contains_key(key.as_ref())
            || self.made.get(key.as_ref()).is_some_and(is_as_made)
    }

    pub fn edited_copies(&self, worktree: &Path) -> Vec<String> {
        let is_edited = |(name, stamp): &(&String, &Stamp)| {
            let now = Stamp::of(&worktree.join(name));
            now.0.is_some() && now != **stamp
        };
        self.copied.iter().filter(is_edited).map(|(name, _)| name.clone()).collect()
    }
}

pub(super) fn is_installed(name: &Path) -> bool {
    name.iter().any(|part| INSTALLED.iter().any(|folder| part == *folder))
}
