//! Finds stored work again after a project's folder or the data folder has moved.
//!
//! Each step can be run again, and the new place is noted last. So the next start finishes a move
//! that a kill cut off.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use porthole_protocol::{ErrorCode, Failure};
use porthole_store::{FolderIdentity, PathMove};
use porthole_workspace::{MovedWorktree, blocking, move_checkpoints, real_path};

use crate::{Folders, Projects, Result, project_root};

impl Projects {
    /// Call it when a folder is opened. If that is a project which has moved, its work follows, and
    /// this gives the path that it had.
    pub async fn follow_move(&self, folder: &Path) -> Result<Option<PathBuf>> {
        let root = project_root(folder)?;
        let identity = FolderIdentity::of(&root);
        let mut seen = self.store.locations().await.projects.into_iter();
        let earlier = seen.find(|(path, seen)| Some(*seen) == identity && is_gone(path));
        match earlier {
            Some((old, _)) if self.store.known_projects().await?.contains(&old) => {
                self.carry_over(&old, &root).await?;
                Ok(Some(old))
            }
            earlier => {
                self.repair_worktrees(&root).await?;
                let old = earlier.map(|(path, _)| path);
                self.note_location(&root, old.as_deref()).await.map(|()| None)
            }
        }
    }

    /// Follows each recent project that was renamed within its parent folder.
    pub async fn follow_renames(&self) -> Result<()> {
        let seen = self.store.locations().await.projects;
        for (old, _) in self.store.recent_projects().await? {
            let Some(&identity) = seen.get(&old).filter(|_| is_gone(&old)) else { continue };
            let siblings = old.parent().and_then(|parent| parent.read_dir().ok());
            let mut siblings = siblings.into_iter().flatten().flatten().map(|entry| entry.path());
            let find = move || siblings.find(|it| FolderIdentity::of(it) == Some(identity));
            if let Some(new) = blocking(find).await
                && let Err(failure) = self.follow_move(&new).await
            {
                tracing::warn!("{} was not followed: {failure}", old.display());
            }
        }
        Ok(())
    }

    /// For a move that the user names, such as one to another disk.
    pub async fn move_project(&self, from: &Path, to: &Path) -> Result<()> {
        let (to, known) = (project_root(to)?, self.store.known_projects().await?);
        // A symlink may have taken the old folder's place, so its last name is tried unresolved.
        let unresolved = from.parent().zip(from.file_name());
        let unresolved = unresolved.map(|(parent, name)| real_path(parent).join(name));
        let spellings = [Some(from.to_owned()), unresolved, Some(real_path(from))];
        match spellings.into_iter().flatten().find(|path| known.contains(path)) {
            Some(from) if from != to => self.carry_over(&from, &to).await,
            Some(_) => {
                let message = format!("The work is kept for {} already", to.display());
                Err(Failure::new(ErrorCode::BadRequest, message))
            }
            None if self.was_moved(from, &to).await => Ok(()),
            None => {
                let message = format!(
                    "Nothing is kept for {}. `porthole doctor` lists the folders that no longer exist",
                    from.display()
                );
                Err(Failure::new(ErrorCode::NotFound, message))
            }
        }
    }

    /// Call it at each start.
    pub async fn follow_data_folder(&self) -> Result<()> {
        let now = real_path(&self.folders.dirs.data);
        let before = self.store.locations().await.data_folder;
        if before.as_ref() == Some(&now) {
            return Ok(());
        }
        for project in self.store.known_projects().await? {
            let Some(before) = &before else {
                // Version 0.1.0 noted no locations.
                self.note_location(&project, None).await?;
                continue;
            };
            // Copies of the example project lie in the data folder.
            if let Ok(name) = project.strip_prefix(before) {
                self.carry_over(&project, &now.join(name)).await?;
            } else {
                let data = PathMove { from: before.clone(), to: now.clone() };
                self.store.rewrite_paths(&project, &[data]).await?;
                self.repair_worktrees(&project).await?;
            }
        }
        Ok(self.store.update_locations(|it| it.data_folder = Some(now)).await?)
    }

    async fn was_moved(&self, from: &Path, to: &Path) -> bool {
        self.store.locations().await.moved_from.get(to) == Some(&real_path(from))
    }

    async fn carry_over(&self, from: &Path, to: &Path) -> Result<()> {
        let project = PathMove { from: from.to_owned(), to: to.to_owned() };
        let [old, new] = [from, to].map(|project| self.folders.worktrees_of(project));
        let worktrees = [PathMove { from: old, to: new }];
        // A trial, so that a move which is refused stops no job.
        drop(self.store.begin_move(&project, &[]).await?);
        self.close(from).await;

        let pending = self.store.begin_move(&project, &worktrees).await?;
        let (folders, hosts) = (Arc::clone(&self.folders), Arc::clone(&self.hosts));
        let moving = move || {
            hosts.move_project(&project.from, &project.to)?;
            move_files(&folders, &project)
        };
        blocking(moving).await.map_err(|error| unmovable(from, &error))?;
        pending.commit().await?;
        self.repair_worktrees(to).await?;
        self.note_location(to, Some(from)).await
    }

    async fn repair_worktrees(&self, project: &Path) -> Result<()> {
        for worktree in MovedWorktree::find_all(project, &self.folders.worktrees_of(project)) {
            let folder =
                PathMove { from: worktree.old_folder.clone(), to: worktree.folder.clone() };
            let [old_root, root] = [&folder.from, &folder.to]
                .map(|top| top.iter().chain(&worktree.prefix).collect::<PathBuf>());
            self.store.rewrite_paths(project, &[folder]).await?;
            let checkpoints = self.folders.checkpoints();
            let repair = move || {
                move_checkpoints(&checkpoints, &old_root, &root)
                    .map_err(|error| unmovable(&old_root, &error))?;
                Result::Ok(worktree.repair()?)
            };
            blocking(repair).await?;
        }
        Ok(())
    }

    async fn note_location(&self, root: &Path, moved_from: Option<&Path>) -> Result<()> {
        let identity = FolderIdentity::of(root);
        let noted = self.store.update_locations(|locations| {
            locations.projects.extend(identity.map(|identity| (root.to_owned(), identity)));
            locations.moved_from.retain(|_, old| old != root);
            if let Some(old) = moved_from {
                locations.projects.remove(old);
                locations.moved_from.remove(old);
                locations.moved_from.insert(root.to_owned(), old.to_owned());
            }
        });
        Ok(noted.await?)
    }
}

/// A symlink to the new place may stand at the old one.
fn is_gone(project: &Path) -> bool {
    match project.canonicalize() {
        Ok(real) => real != project,
        Err(error) => error.kind() == io::ErrorKind::NotFound,
    }
}

fn move_files(folders: &Folders, PathMove { from, to }: &PathMove) -> io::Result<()> {
    move_checkpoints(&folders.checkpoints(), from, to)?;
    move_entries(&folders.proof_passwords(from), &folders.proof_passwords(to))?;
    move_entries(&folders.worktrees_of(from), &folders.worktrees_of(to))
}

/// An entry whose name is taken in `to` stays where it is.
fn move_entries(from: &Path, to: &Path) -> io::Result<()> {
    if !from.exists() {
        return Ok(());
    }
    std::fs::create_dir_all(to)?;
    for entry in from.read_dir()? {
        let entry = entry?;
        let target = to.join(entry.file_name());
        if !target.exists() {
            std::fs::rename(entry.path(), target)?;
        }
    }
    match std::fs::remove_dir(from) {
        Err(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty => Ok(()),
        removed => removed,
    }
}

fn unmovable(folder: &Path, error: &io::Error) -> Failure {
    let message = format!(
        "What is kept for {} could not be moved: {error}. Check that the data folder has room and \
         can be written, and try again",
        folder.display()
    );
    Failure::new(ErrorCode::Storage, message)
}
