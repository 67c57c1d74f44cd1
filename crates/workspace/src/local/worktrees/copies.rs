//! The untracked files that a new worktree needs, such as `.env`.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::metadata::{Stamp, WorktreeMetadata, is_installed};
use super::{Repository, Result, WorktreeError, databases};
use crate::local::blocking;
use crate::local::git::fields;

/// By each file's path from the top of the worktree, the file that it is copied from.
#[derive(Clone, Default)]
pub struct Copies(pub(crate) BTreeMap<PathBuf, PathBuf>);

impl Repository {
    /// The files that match, and the project's ignored SQLite files. The patterns are as in a
    /// `.gitignore`, and one with `!` keeps a SQLite file out too.
    pub async fn untracked(&self, patterns: &[String]) -> Result<Copies> {
        let others = ["ls-files", "--others", "--exclude-standard", "-z"];
        let untracked = self.git.call(others).bytes().await?;
        let ignored = self.git.call(others).arg("--ignored").arg("--directory").bytes().await?;

        let mut wanted = GitignoreBuilder::new(self.project());
        for pattern in patterns {
            wanted.add_line(None, pattern).map_err(bad_pattern)?;
        }
        let wanted = wanted.build().map_err(bad_pattern)?;
        let from = self.git.folders.top.clone();
        blocking(move || {
            let mut names = matching(paths(&untracked).chain(paths(&ignored)), &wanted, &from);
            let in_project = paths(&ignored).map(|name| from.join(name));
            for file in in_project.flat_map(|path| databases::find(&path, wanted.path())) {
                if !wanted.matched_path_or_any_parents(&file, false).is_whitelist() {
                    names.extend(file.strip_prefix(&from).map(Path::to_owned));
                }
            }
            let files = names.into_iter().map(|name| (name.clone(), from.join(name)));
            Ok(Copies(files.filter(|(_, file)| !databases::is_journal(file)).collect()))
        })
        .await
    }
}

impl Copies {
    /// The SQLite files among the sources. Their bytes alone may be torn, and lack what is in a
    /// write-ahead log, so the caller puts snapshots in their places.
    pub fn databases(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.0.values_mut().filter(|source| databases::is_sqlite(source))
    }

    /// Gives the metadata of a worktree that has them.
    pub(super) fn copy_into(&self, worktree: &Path) -> Result<WorktreeMetadata> {
        let mut metadata = WorktreeMetadata::default();
        for (name, source) in &self.0 {
            let copy = worktree.join(name);
            if is_free(&copy, worktree) {
                let made = std::fs::create_dir_all(copy.parent().unwrap_or(worktree));
                made.and_then(|()| std::fs::copy(source, &copy))
                    .map_err(WorktreeError::file(&copy))?;
                let name = name.to_string_lossy().into_owned();
                metadata.databases.extend(databases::is_sqlite(&copy).then(|| name.clone()));
                metadata.copied.insert(name, Stamp::of(&copy));
            }
        }
        Ok(metadata)
    }
}

fn paths(output: &[u8]) -> impl Iterator<Item = &Path> {
    fields(output).map(|name| Path::new(OsStr::from_bytes(name)))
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
