//! What Porthole itself put into a worktree. This metadata lies beside it, out of the agent's reach,
//! and is first written when the worktree is whole.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{HookStage, Result, WorktreeError, databases};
use crate::local::draft;

/// Nobody means to commit these, even where nothing says to ignore them.
const INSTALLED: [&str; 3] = ["node_modules", "__pycache__", ".venv"];

/// Paths are from the top of the worktree.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct WorktreeMetadata {
    /// Files such as `.env`, which are never committed.
    pub copied: BTreeMap<String, Stamp>,
    /// What the set-up command left. It counts as work once it is changed.
    pub made: BTreeMap<String, Stamp>,
    pub is_set_up: bool,
    /// A commit that is being merged in, and the files that got conflict markers.
    pub merging: Option<(String, Vec<String>)>,
    /// Set while the files are laid out for hooks, so that a kill meanwhile can be recovered from.
    pub hook_stage: Option<HookStage>,
    /// The copies that are SQLite files. The app changes them, and that is no work.
    pub databases: BTreeSet<String>,
    /// Files that only services changed. Commits have them as they are in `saved`.
    pub generated: BTreeSet<String>,
    /// Files that are work, whoever else changes them.
    pub worked: BTreeSet<String>,
    pub has_services: bool,
    /// The tree that Porthole last committed or checked out.
    pub saved: Option<String>,
    /// The submodules that Porthole checked out. Git runs in no other nested repository.
    pub submodules: BTreeMap<String, Submodule>,
    /// Where the worktree was made, if it has moved since.
    pub first_folder: Option<PathBuf>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Submodule {
    pub git_folder: PathBuf,
    /// The commit that Porthole last made or checked out there.
    pub commit: String,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Stamp(Option<(u64, SystemTime)>);

impl Stamp {
    pub fn of(file: &Path) -> Self {
        Self(file.symlink_metadata().ok().and_then(|it| Some((it.len(), it.modified().ok()?))))
    }
}

impl WorktreeMetadata {
    pub fn path(worktree: &Path) -> PathBuf {
        worktree.with_added_extension("json")
    }

    pub fn read(worktree: &Path) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(Self::path(worktree)).ok()?).ok()
    }

    pub fn write(&self, worktree: &Path) -> Result<()> {
        let path = Self::path(worktree);
        let write = || replace_file(&path, &serde_json::to_vec(self)?);
        write().map_err(WorktreeError::file(&path))
    }

    /// Whether an untracked file is there only to make the worktree runnable.
    pub fn is_setup_artifact(&self, worktree: &Path, name: &Path) -> bool {
        let key = name.to_string_lossy();
        let is_as_made = |stamp: &Stamp| *stamp == Stamp::of(&worktree.join(name));
        is_installed(name)
            || draft::is_leftover(name)
            || databases::is_journal(&worktree.join(name))
            || self.copied.contains_key(key.as_ref())
            || self.made.get(key.as_ref()).is_some_and(is_as_made)
    }

    pub fn edited_copies(&self, worktree: &Path) -> Vec<String> {
        let is_edited = |(name, stamp): &(&String, &Stamp)| {
            let now = Stamp::of(&worktree.join(name));
            now.0.is_some() && now != **stamp && !self.databases.contains(*name)
        };
        self.copied.iter().filter(is_edited).map(|(name, _)| name.clone()).collect()
    }
}

pub(super) fn is_installed(name: &Path) -> bool {
    name.iter().any(|part| INSTALLED.iter().any(|folder| part == *folder))
}

/// Writes the whole file or nothing, and never through a symlink at that path.
pub(super) fn replace_file(path: &Path, content: &[u8]) -> std::io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(content)?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}
