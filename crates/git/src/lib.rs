//! The lists and diffs under Changes, and the git work that the user does there.

mod branches;
mod chat;
mod commit;
mod edits;
mod explain;
mod files;
mod github;
mod hooks;
mod message;
mod patch;
mod pull_request;
mod remotes;
mod repo;
mod requests;
mod status;
mod tasks;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use porthole_changes::SessionChanges;
use porthole_models::Models;
use porthole_project::LoadedProject;
use porthole_protocol::{Card, ErrorCode, Failure, GitPlace, bad_request};
use porthole_workspace::Workspace;

use crate::repo::Repo;
use crate::tasks::Tasks;

type Result<T> = std::result::Result<T, Failure>;

pub struct Repositories {
    changes: SessionChanges,
    models: Models,
    tasks: Tasks,
    /// Two quick clicks would otherwise meet at git's lock on the index.
    editing: tokio::sync::Mutex<()>,
}

impl Repositories {
    pub fn new(changes: SessionChanges, models: Models) -> Self {
        Self { changes, models, tasks: Tasks::default(), editing: Default::default() }
    }

    /// Also where the project's config is broken.
    async fn workspace(&self, place: &GitPlace) -> Result<Arc<dyn Workspace>> {
        let worktrees = &self.changes.worktrees;
        let workspace = match &place.session {
            Some(session) => worktrees.workspace_for(session).await?,
            None => worktrees.projects.workspace(&place.project).await?,
        };
        workspace.machine().await?;
        Ok(workspace)
    }

    async fn project(&self, place: &GitPlace) -> Result<LoadedProject> {
        self.changes.worktrees.project_for(&place.project, place.session.as_ref()).await
    }

    async fn repo(&self, place: &GitPlace) -> Result<Repo> {
        Repo::open(self.workspace(place).await?).await?.ok_or_else(|| {
            bad_request("The project is in no git repository. Run `git init` in the terminal")
        })
    }

    /// The card whose worktree this is.
    async fn card(&self, place: &GitPlace, repo: &Repo) -> Result<Option<Card>> {
        let Some(session) = place.session.as_ref().filter(|_| repo.checkout.is_private) else {
            return Ok(None);
        };
        let session = self.changes.store.top_session(session).await?;
        Ok(self.changes.store.card_of_session(&place.project, &session).await?)
    }

    /// The user's choice, the card's target branch, or the repository's main branch.
    async fn base(&self, place: &GitPlace, repo: &Repo) -> Result<Option<String>> {
        let run = self.card(place, repo).await?.map(|card| card.run).unwrap_or_default();
        // A worktree on another machine has the commit, but not the branch.
        let wanted = [place.base.clone(), run.base_branch, run.base_commit];
        repo.base(wanted.into_iter().flatten()).await
    }
}

fn stale() -> Failure {
    let message =
        "That has changed on disk since it was shown, so nothing was done. Look at it again";
    Failure::new(ErrorCode::Files, message)
}
