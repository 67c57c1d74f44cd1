//! A scratch worktree in which versions of a project run, one after the other, on the same data.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use porthole_project::LoadedProject;
use porthole_protocol::{ErrorCode, bad_request, failure};
use porthole_workspace::{LocalWorktree, Repository, Worktree, blocking};
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

use crate::{
    InstallConsent, Result, Worktrees, create_database, ensure_worktree, set_up, shut_down,
};

/// A change to one of these files calls for a new install.
const PACKAGE_LISTS: [&str; 14] = [
    "package.json",
    "package-lock.json",
    "pnpm-lock.yaml",
    "yarn.lock",
    "bun.lock",
    "bun.lockb",
    "pyproject.toml",
    "uv.lock",
    "poetry.lock",
    "Pipfile.lock",
    "Gemfile.lock",
    "composer.lock",
    "mix.lock",
    "go.sum",
];

pub struct Scratch {
    worktrees: Worktrees,
    /// Its workspace holds the present files and data.
    source: LoadedProject,
    repository: Repository,
    worktree: LocalWorktree,
    /// The version whose packages are installed.
    installed: Option<String>,
    /// The worktree's SQLite files as they were copied, each named by its number.
    databases: Option<(TempDir, Vec<PathBuf>)>,
    _lock: File,
}

/// A commit of the source's present files, and the one that they are based on.
pub struct PresentCommit {
    pub now: String,
    pub head: String,
}

impl Scratch {
    /// Takes the project's one worktree of this name. None while it is taken, by any process.
    pub fn reserve(
        worktrees: &Worktrees,
        source: &LoadedProject,
        repository: &Repository,
        name: &str,
    ) -> Result<Option<Self>> {
        let folder = source.projects.folders.worktrees_of(&source.root);
        let lock = std::fs::create_dir_all(&folder)
            .and_then(|()| File::create(folder.join(name).with_extension("lock")))
            .map_err(failure(ErrorCode::Files))?;
        Ok(lock.try_lock().is_ok().then(|| Self {
            worktrees: worktrees.clone(),
            source: source.clone(),
            repository: repository.clone(),
            worktree: repository.worktree(folder.join(name), None),
            installed: None,
            databases: None,
            _lock: lock,
        }))
    }

    /// What is added to it goes when the worktree does.
    pub fn private_repository(&self) -> Result<Repository> {
        Ok(self.worktree.private_repository()?)
    }

    /// Call `remove` afterwards, also where this fails.
    pub async fn create(&mut self) -> Result<PresentCommit> {
        let repository = self.repository.clone();
        if !self.source.is_in_worktree() {
            let no_commit = || bad_request("The project has no commit. Commit it first");
            let head = repository.head().await?.ok_or_else(no_commit)?;
            self.check_out(&repository, &head).await?;
            let now = self.worktree.commit_users_checkout(&head).await?;
            return Ok(PresentCommit { now, head });
        }
        let source = repository.worktree_around(self.source.workspace.root());
        let (head, tree) = (source.shared_head().await?, source.snapshot().await?);
        self.check_out(&repository, &head).await?;
        let now = self.private_repository()?.commit_tree(&tree, &head, "The present files").await?;
        Ok(PresentCommit { now, head })
    }

    async fn check_out(&mut self, repository: &Repository, start: &str) -> Result<()> {
        // A kill may have left one.
        self.remove().await?;
        let LoadedProject { projects, root, .. } = &self.source;
        ensure_worktree(projects, root, repository, &self.worktree, start).await?;
        let names = self.worktree.report().await?.databases;
        let paths: Vec<PathBuf> = names.iter().map(|it| self.worktree.root().join(it)).collect();
        let keep = move || {
            let kept = tempfile::tempdir()?;
            for (number, path) in paths.iter().enumerate() {
                std::fs::copy(path, kept.path().join(number.to_string()))?;
            }
            io::Result::Ok((kept, paths))
        };
        self.databases = Some(blocking(keep).await.map_err(failure(ErrorCode::Files))?);
        Ok(())
    }

    pub async fn remove(&self) -> Result<()> {
        self.shut_down().await;
        Ok(self.worktree.discard().await.map(drop)?)
    }

    /// Gives the project at this version, with no server running and with the data as it was
    /// copied. Do not cancel it, or git may still be writing when the worktree goes.
    pub async fn switch_to(&self, commit: &str) -> Result<LoadedProject> {
        self.shut_down().await;
        self.worktree.move_privately_to(commit).await?;
        self.restore_databases().await?;
        self.worktrees.open(&self.source.root, Some(&self.worktree), None).await
    }

    /// Installs the packages of the version that was last switched to, if their list has changed.
    pub async fn set_up(
        &mut self,
        project: &LoadedProject,
        commit: &str,
        consent: InstallConsent,
        stop: &CancellationToken,
    ) -> Result<()> {
        create_database(project).await?;
        let is_current = match self.installed.take() {
            Some(installed) => {
                let repository = self.worktree.private_repository()?;
                !repository
                    .changed_paths(&installed, commit)
                    .await?
                    .iter()
                    .any(|it| lists_packages(it))
            }
            None => false,
        };
        if !is_current {
            self.worktree.forget_set_up().await?;
        }
        let advice = set_up(&self.worktree, project, consent, stop).await?;
        if advice.is_some() && !self.worktree.is_set_up().await? {
            return Err(bad_request(
                "Its packages could not be installed without the user's consent. They can start \
                 this from the Proofs view",
            ));
        }
        self.installed = Some(commit.to_owned());
        Ok(())
    }

    async fn shut_down(&self) {
        if let Some(left) = shut_down(&self.worktrees, &self.source.root, &self.worktree).await {
            tracing::warn!("in a scratch worktree: {left}");
        }
    }

    async fn restore_databases(&self) -> Result<()> {
        let Some((kept, paths)) = &self.databases else { return Ok(()) };
        let (kept, paths, root) = (kept.path().to_owned(), paths.clone(), self.worktree.root());
        let restore = move || {
            let mut files = paths.iter().enumerate();
            files
                .try_for_each(|(number, path)| restore(&kept.join(number.to_string()), path, &root))
        };
        blocking(restore).await.map_err(failure(ErrorCode::Files))
    }
}

/// No command runs meanwhile, but an earlier one may have left a symlink on the way.
fn restore(kept: &Path, database: &Path, root: &Path) -> io::Result<()> {
    let folder = database.parent().and_then(|folder| folder.canonicalize().ok());
    if !folder.is_some_and(|folder| root.canonicalize().is_ok_and(|it| folder.starts_with(it))) {
        return Ok(());
    }
    for ending in ["", "-wal", "-shm", "-journal"] {
        let mut path = database.as_os_str().to_owned();
        path.push(ending);
        match std::fs::remove_file(path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
    std::fs::copy(kept, database).map(drop)
}

fn lists_packages(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    PACKAGE_LISTS.contains(&name.as_ref())
        || name.starts_with("requirements") && name.ends_with(".txt")
}
