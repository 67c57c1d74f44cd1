//! Links a worktree to its repository again, after either of them has moved.
//!
//! This writes the pointers that `git worktree repair` writes. That command is not run: it knows
//! nothing of submodules, and it would also repoint the user's own worktrees.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::metadata::{WorktreeMetadata, replace_file};
use super::{GitFolders, LocalWorktree, Result, WorktreeError};

/// A worktree whose pointers to or from its repository are out of date.
pub struct MovedWorktree {
    /// Where git last knew it to be. That is `folder` if only the repository has moved.
    pub old_folder: PathBuf,
    pub folder: PathBuf,
    /// From the top of the worktree to the project.
    pub prefix: PathBuf,
    /// The top of the project's own checkout.
    checkout: PathBuf,
    /// The folder by which the repository knows the worktree, before and after.
    old_registration: PathBuf,
    registration: PathBuf,
    git_folder: PathBuf,
}

impl MovedWorktree {
    /// Looks at the worktrees that Porthole made in `folder` for this project. It runs no git.
    pub fn find_all(project: &Path, folder: &Path) -> Vec<Self> {
        let Some(repository) = GitFolders::around(project) else { return Vec::new() };
        let folders = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let made = folders.filter(|folder| LocalWorktree::was_made(folder));
        made.filter_map(|folder| Self::find(project, &repository, folder)).collect()
    }

    fn find(project: &Path, repository: &GitFolders, folder: PathBuf) -> Option<Self> {
        let old_git_folder = read_pointer(&folder.join(".git"), "gitdir: ")?;
        let is_registration = |it: &&Path| it.parent().is_some_and(|it| it.ends_with("worktrees"));
        let old_registration = old_git_folder.ancestors().take(2).find(is_registration)?;
        let registration = repository.common.join("worktrees").join(old_registration.file_name()?);
        let old_folder = read_pointer(&registration.join("gitdir"), "")?.parent()?.to_owned();
        let has_moved = old_folder != folder || old_registration != registration;
        if !has_moved || old_folder.file_name() != folder.file_name() {
            return None;
        }
        Some(Self {
            git_folder: rebase(&old_git_folder, old_registration, &registration)?,
            old_registration: old_registration.to_owned(),
            prefix: project.strip_prefix(&repository.top).ok()?.to_owned(),
            checkout: repository.top.clone(),
            old_folder,
            folder,
            registration,
        })
    }

    /// The pointers that [`Self::find_all`] goes by are written last, so a kill loses nothing.
    pub fn repair(&self) -> Result<()> {
        if let Some(mut metadata) = WorktreeMetadata::read(&self.folder) {
            for (name, submodule) in &mut metadata.submodules {
                let moved =
                    rebase(&submodule.git_folder, &self.old_registration, &self.registration);
                if let Some(git_folder) = moved {
                    let repaired = self.repair_submodule(Path::new(name), &git_folder);
                    repaired.map_err(WorktreeError::file(&git_folder))?;
                    submodule.git_folder = git_folder;
                }
            }
            if self.old_folder != self.folder {
                // What a set-up installs, such as a virtual environment, holds absolute paths.
                metadata.is_set_up = false;
                metadata.first_folder.get_or_insert_with(|| self.old_folder.clone());
            }
            metadata.write(&self.folder)?;
        }
        let entry = self.folder.join(".git");
        let private_pointer = self.git_folder.join("gitdir");
        let write = || {
            if self.git_folder != self.registration && private_pointer.is_file() {
                write_pointer(&private_pointer, "", &entry)?;
            }
            write_pointer(&entry, "gitdir: ", &self.git_folder)?;
            write_pointer(&self.registration.join("gitdir"), "", &entry)
        };
        write().map_err(WorktreeError::file(&self.folder))
    }

    fn repair_submodule(&self, name: &Path, git_folder: &Path) -> io::Result<()> {
        let entry = self.folder.join(name).join(".git");
        if entry.is_file() {
            write_pointer(&entry, "gitdir: ", git_folder)?;
        }
        let top = self.checkout.join(name);
        match GitFolders::around(&top).filter(|lender| lender.top == top) {
            Some(lender) => {
                let alternates = git_folder.join("objects/info/alternates");
                write_pointer(&alternates, "", &lender.common.join("objects"))
            }
            None => Ok(()),
        }
    }
}

impl LocalWorktree {
    /// The path that a folder in a worktree had when that was made. Names that are derived from
    /// it, such as a database's, then outlast a move.
    pub fn first_path(path: &Path) -> PathBuf {
        let before_move =
            |folder: &Path| rebase(path, folder, &WorktreeMetadata::read(folder)?.first_folder?);
        // The outermost one counts, since commands can write within the worktree.
        let moved = path.ancestors().filter_map(before_move).last();
        moved.unwrap_or_else(|| path.to_owned())
    }
}

fn rebase(path: &Path, from: &Path, to: &Path) -> Option<PathBuf> {
    Some(to.iter().chain(path.strip_prefix(from).ok()?).collect())
}

/// The path as it is written, since what it names may be gone.
fn read_pointer(file: &Path, label: &str) -> Option<PathBuf> {
    let bytes = file.is_file().then(|| std::fs::read(file).ok())??;
    let path = Path::new(OsStr::from_bytes(bytes.strip_prefix(label.as_bytes())?.trim_ascii_end()));
    path.is_absolute().then(|| path.to_owned())
}

/// Skips a file whose folder is missing or lies behind a symlink, which a command may have put there.
fn write_pointer(file: &Path, label: &str, target: &Path) -> io::Result<()> {
    let is_real = |folder: &Path| folder.canonicalize().is_ok_and(|real| real == folder);
    if !file.parent().is_some_and(is_real) {
        return Ok(());
    }
    replace_file(file, &[label.as_bytes(), target.as_os_str().as_bytes(), b"\n"].concat())
}
