//! The untracked files that a new worktree needs, such as `.env`.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::ledger::{Stamp, is_installed};
use super::{Repository, Result, WorktreeError};
use crate::local::blocking;
use crate::local::git::fields;

#[derive(Clone)]
pub(crate) struct Copies {
    pub from: PathBuf,
    pub names: Vec<PathBuf>,
}

impl Repository {
    /// The patterns are as in a `.gitignore`.
    pub(crate) async fn untracked(&self, patterns: &[String]) -> Result<Copies> {
        let others = ["ls-files", "--others", "--exclude-standard", "-z"];
        let mut names = self.git.call(others).bytes().await?;
        names.extend(self.git.call(others).arg("--ignored").arg("--directory").bytes().await?);

        let mut wanted = GitignoreBuilder::new(self.project());
        for pattern in patterns {
            wanted.add_line(None, pattern).map_err(bad_pattern)?;
        }
        let wanted = wanted.build().map_err(bad_pattern)?;
        let from = self.git.folders.top.clone();
        blocking(move || {
            let names = fields(&names).map(|name| Path::new(OsStr::from_bytes(name)));
            Ok(Copies { names: matching(names, &wanted, &from), from })
        })
        .await
    }
}

impl Copies {
    pub(super) fn copy_into(&self, worktree: &Path) -> Result<BTreeMap<String, Stamp>> {
        let mut copied = BTreeMap::new();
        for name in &self.names {
            let copy = worktree.join(name);
            if is_free(&copy, worktree) {
                let made = std::fs::create_dir_all(copy.parent().unwrap_or(worktree));
                made.and_then(|()| std::fs::copy(self.from.join(name), &copy))
                    .map_err(WorktreeError::file(&copy))?;
                copied.insert(name.to_string_lossy().into_owned(), Stamp::of(&copy));
            }
        }
        Ok(copied)
    }
}

fn bad_pattern(error: ignore::Error) -> WorktreeError {
    WorktreeError::Failed { command: "kanban.copy".to_owned(), said: error.to_string() }
}

/// A folder is taken only if it matches as a whole, so that no `node_modules` is searched.
fn matching<'a>(
    names: impl Iterator<Item = &'a Path>,
    wanted: &Gitignore,
    from: &Path,
) -> Vec<PathBuf> {
    let is_wanted = |path: &PathBuf| {
        let inside = path.strip_prefix(wanted.path()).or(path.strip_prefix(from)).unwrap_or(path);
        let is_match = wanted.matched_path_or_any_parents(inside, path.is_dir()).is_ignore();
        // A Python environment is often called `.env` too, and works only where it was made.
        is_match && !is_installed(inside) && !path.join("pyvenv.cfg").exists()
    };
    let mut found = Vec::new();
    for path in names.map(|name| from.join(name)).filter(is_wanted) {
        let entries = ignore::WalkBuilder::new(path).standard_filters(false).build().flatten();
        for file in entries.map(ignore::DirEntry::into_path).filter(|path| path.is_file()) {
            found.push(file.strip_prefix(from).unwrap_or(&file).to_owned());
        }
    }
    found
}

/// The branch may hold a file there, or a link that leads out of the worktree.
fn is_free(path: &Path, worktree: &Path) -> bool {
    let mut steps = path.ancestors().take_while(|step| *step != worktree);
    !path.exists() && !steps.any(Path::is_symlink)
}
