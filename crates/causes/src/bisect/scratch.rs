//! The scratch worktree in which versions are replayed, one after the other.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use porthole_project::LoadedProject;
use porthole_proofs::Prover;
use porthole_protocol::{ErrorCode, Failure, ProofRun, bad_request, failure};
use porthole_workspace::{LocalWorktree, Repository, Worktree, blocking};
use porthole_worktrees::{create_database, ensure_worktree, set_up, shut_down};
use tempfile::TempDir;

use super::{Bisect, already_running};
use crate::Result;

const NAME: &str = "bisect";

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

pub(super) struct Scratch<'a> {
    bisect: &'a Bisect,
    pub worktree: LocalWorktree,
    /// The version whose packages are installed.
    installed: Option<String>,
    /// The worktree's SQLite files as they were copied, each named by its number.
    databases: Option<(TempDir, Vec<PathBuf>)>,
    _lock: File,
}

impl<'a> Scratch<'a> {
    /// Takes the project's one place for a bisect, against other processes too.
    pub fn reserve(bisect: &'a Bisect, repository: &Repository) -> Result<Self> {
        let folder = bisect.project.projects.folders.worktrees_of(&bisect.project.root);
        let lock = std::fs::create_dir_all(&folder).and_then(|()| File::open(&folder));
        let lock = lock.map_err(failure(ErrorCode::Files))?;
        lock.try_lock().map_err(|_| already_running())?;
        let worktree = repository.worktree(folder.join(NAME), None);
        Ok(Self { bisect, worktree, installed: None, databases: None, _lock: lock })
    }

    pub async fn create(&mut self, repository: &Repository, start: &str) -> Result<()> {
        // A kill may have left one.
        self.remove().await?;
        let LoadedProject { projects, root, .. } = &self.bisect.project;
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

    /// Each version gets new servers and the same data. One that cannot be set up "could not run".
    pub async fn replay(&mut self, commit: &str) -> Result<ProofRun> {
        self.shut_down().await;
        self.worktree.move_privately_to(commit).await?;
        self.restore_databases().await?;
        let Bisect { worktrees, project, proof, stop, .. } = self.bisect;
        let project = worktrees.open(&project.root, Some(&self.worktree), None).await?;
        let replaying = async {
            match self.set_up(&project, commit).await {
                Ok(()) => Prover(&project).try_out(proof, Default::default()).await,
                Err(Failure { message, .. }) => ProofRun { message, ..ProofRun::default() },
            }
        };
        // Only this part is cut off, so that no git is still writing when the worktree goes.
        let run = stop.run_until_cancelled(Box::pin(replaying)).await;
        run.filter(|_| !stop.is_cancelled()).ok_or_else(|| bad_request("The bisect was stopped"))
    }

    async fn set_up(&mut self, project: &LoadedProject, commit: &str) -> Result<()> {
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
        let advice =
            set_up(&self.worktree, project, self.bisect.consent, &self.bisect.stop).await?;
        if advice.is_some() && !self.worktree.is_set_up().await? {
            return Err(bad_request(
                "Its packages could not be installed without the user's consent. They can bisect \
                 the proof from the Proofs view",
            ));
        }
        self.installed = Some(commit.to_owned());
        Ok(())
    }

    async fn shut_down(&self) {
        let Bisect { worktrees, project, .. } = self.bisect;
        if let Some(left) = shut_down(worktrees, &project.root, &self.worktree).await {
            tracing::warn!("in a bisect: {left}");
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
