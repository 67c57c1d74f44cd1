//! The code on which a proof failed, so that a later pass can be held against it.

use porthole_project::LoadedProject;
use porthole_protocol::{OldCodeResult, Proof, ProofRun};
use porthole_store::{CodeVersion, Store, StoredFile};
use porthole_workspace::{CommittedFile, Repository, WorkingFiles};

use crate::Result;

/// The code in a project's workspace now.
pub(crate) struct PresentCode {
    repository: Repository,
    files: WorkingFiles,
}

impl PresentCode {
    /// None where it could not be checked out again, as without git or on another machine.
    pub async fn of(project: &LoadedProject) -> Option<Self> {
        if project.workspace.location().is_some() {
            return None;
        }
        let repository = Repository::around(&project.root).await.ok()??;
        let root = project.workspace.root();
        let worktree = project.is_in_worktree().then(|| repository.worktree_around(root));
        let files = repository.working_files(worktree.as_ref()).await.ok()??;
        Some(Self { repository, files })
    }

    pub async fn keep(self, store: &Store) -> Result<CodeVersion> {
        let mut changed = Vec::new();
        for (path, file) in self.files.changed {
            let stored = match file {
                Some(CommittedFile { mode, content }) => {
                    Some(StoredFile { mode, blob: store.put_blob(content).await? })
                }
                None => None,
            };
            changed.push((path, stored));
        }
        Ok(CodeVersion { head: self.files.head, changed })
    }

    /// What can be said of a pass on this code with no further replay. None where the earlier
    /// failure stands, since no data can have changed under the proof.
    pub async fn judge_pass(
        &self,
        old: &WorkingFiles,
        proof: &Proof,
        run: &ProofRun,
    ) -> Option<OldCodeResult> {
        if (&old.head, &old.changed) == (&self.files.head, &self.files.changed) {
            return Some(OldCodeResult::Passes);
        }
        let may_differ = proof.reset.is_none() && (run.uses_server_data || self.has_sqlite().await);
        may_differ.then_some(OldCodeResult::Due)
    }

    async fn has_sqlite(&self) -> bool {
        let copies = self.repository.untracked(&[]).await;
        copies.is_ok_and(|mut copies| copies.databases().next().is_some())
    }
}

pub(crate) async fn read_version(store: &Store, version: CodeVersion) -> Result<WorkingFiles> {
    let mut changed = Vec::new();
    for (path, stored) in version.changed {
        let file = match stored {
            Some(StoredFile { mode, blob }) => {
                Some(CommittedFile { mode, content: store.blob(&blob).await? })
            }
            None => None,
        };
        changed.push((path, file));
    }
    Ok(WorkingFiles { head: version.head, changed })
}
