//! Finds the folder that a session or a card works in.

use std::path::Path;
use std::sync::Arc;

use porthole_project::{LoadedProject, Projects};
use porthole_protocol::{Card, ColumnRole, SessionId, bad_request};
use porthole_workspace::{Remote, Workspace, Worktree};

use crate::Result;
use crate::chat::ChatWorktree;

#[derive(Clone)]
pub struct Worktrees {
    pub projects: Arc<Projects>,
}

impl Worktrees {
    /// The machine that a workspace's name means. None for this one.
    pub async fn remote(&self, project: &Path, name: &str) -> Result<Option<Remote>> {
        let settings = self.projects.settings(Some(project)).await?;
        Ok(self.projects.remotes.remote(project, &settings, name))
    }

    /// The machine that has the card's worktree. None for this one.
    pub async fn remote_of(&self, card: &Card) -> Result<Option<Remote>> {
        let Some(name) = &card.run.workspace else { return Ok(None) };
        let moved = || {
            let fault = format!(
                "The worktree of card #{} is in the workspace {name:?}, which now means this \
                 machine. Set it back, or discard the card's work",
                card.number
            );
            Remote::unusable(name, fault)
        };
        Ok(Some(self.remote(&card.project, name).await?.unwrap_or_else(moved)))
    }

    /// The project with its work done in the worktree. Without one, where its chats work.
    pub async fn open(
        &self,
        project: &Path,
        worktree: Option<&dyn Worktree>,
        card: Option<&Card>,
    ) -> Result<LoadedProject> {
        let (remote, root) = (worktree.and_then(Worktree::remote), worktree.map(Worktree::root));
        let project = self.projects.load(project).await?.working_in(remote, root, card)?;
        project.workspace.machine().await?;
        Ok(project)
    }

    pub fn of_chat<'a>(&'a self, project: &'a Path, session: &'a SessionId) -> ChatWorktree<'a> {
        ChatWorktree { worktrees: self, project, session }
    }

    /// The project as a session has it: in its card's worktree, in one of its own, or as it is.
    pub async fn for_session(
        &self,
        project: LoadedProject,
        session: &SessionId,
    ) -> Result<LoadedProject> {
        let session = self.projects.store.top_session(session).await?;
        let card = self.projects.store.card_of_session(&project.root, &session).await?;
        match card.filter(|card| card.role != ColumnRole::Done) {
            Some(card) => self.for_card(project, &card).await,
            None if project.primary.location().is_some() => Ok(project),
            None => {
                let root = self.of_chat(&project.root, &session).root().await?;
                project.working_in(None, root, None)
            }
        }
    }

    /// [`Self::for_session`] by the project's path. Without a session, where its chats work.
    pub async fn project_for(
        &self,
        path: &Path,
        session: Option<&SessionId>,
    ) -> Result<LoadedProject> {
        let project = self.projects.load(path).await?;
        match session {
            Some(session) => self.for_session(project, session).await,
            None => Ok(project),
        }
    }

    /// The session's workspace, also where the project's config is broken.
    pub async fn workspace_for(&self, session: &SessionId) -> Result<Arc<dyn Workspace>> {
        let root = self.projects.store.session(session).await?.project;
        match self.projects.load(&root).await {
            Ok(project) => Ok(self.for_session(project, session).await?.workspace),
            Err(_) => self.projects.workspace(&root).await,
        }
    }

    pub async fn for_card(&self, project: LoadedProject, card: &Card) -> Result<LoadedProject> {
        let remote = self.remote_of(card).await?;
        let root = card.run.worktree.clone().filter(|root| remote.is_some() || root.is_dir());
        project.working_in(remote.as_ref(), root, Some(card))
    }

    /// Fails where a card's chat would otherwise take a turn in the person's own checkout.
    pub async fn check_has_worktree(
        &self,
        project: &LoadedProject,
        session: &SessionId,
    ) -> Result<()> {
        let session = self.projects.store.top_session(session).await?;
        if project.is_in_worktree() || !self.projects.store.is_card_chat(&session).await? {
            return Ok(());
        }
        Err(bad_request(match &project.card {
            Some(_) => "The card's worktree is gone. Run the card again to have it made anew",
            None => {
                "This chat has no worktree: its card is merged or discarded, or it is a fork of a \
                 card's chat. Run or add a card, or start a new chat to work in the project"
            }
        }))
    }
}
