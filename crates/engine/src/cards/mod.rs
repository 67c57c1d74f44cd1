//! Joins card runs to the rest: where a session works, and what a run may ask of the engine.

mod host;
mod site;
mod worktree_tool;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use porthole_automation::Automation;
use porthole_config::PLAN_AGENT;
use porthole_protocol::{Card, ColumnRole, Prompt, SessionId, TurnOptions};
use porthole_workspace::{Remote, Workspace};

use crate::project::LoadedProject;
use crate::requests::bad_request;
use crate::{Engine, Result};
pub(crate) use host::database;
pub(crate) use site::ProjectSite;
pub(crate) use worktree_tool::Worktree;

impl Engine {
    pub(crate) fn automation(&self) -> Automation {
        let (store, state) = (self.store.clone(), Arc::clone(&self.card_runs));
        Automation { store, state, host: Arc::new(self.clone()) }
    }

    /// The project as a session has it: in its card's worktree, in one of its own, or as it is.
    pub(crate) async fn as_session_has_it(
        &self,
        project: LoadedProject,
        session: &SessionId,
    ) -> Result<LoadedProject> {
        let session = self.store.top_session(session).await?;
        let card = self.store.card_of_session(&project.root, &session).await?;
        match card.filter(|card| card.role != ColumnRole::Done) {
            Some(card) => self.as_card_has_it(project, &card).await,
            None if project.home.location().is_some() => Ok(project),
            None => {
                let root = self.automation().chat_root(&project.root, &session).await?;
                self.working_in(project, None, root, None)
            }
        }
    }

    /// Without a session, as its chats have it.
    pub(crate) async fn project_for(
        &self,
        path: &Path,
        session: Option<&SessionId>,
    ) -> Result<LoadedProject> {
        let project = self.load_project(path).await?;
        match session {
            Some(session) => self.as_session_has_it(project, session).await,
            None => Ok(project),
        }
    }

    /// Also where the project's config is broken.
    pub(crate) async fn workspace_for(&self, session: &SessionId) -> Result<Arc<dyn Workspace>> {
        let root = self.store.session(session).await?.project;
        match self.load_project(&root).await {
            Ok(project) => Ok(self.as_session_has_it(project, session).await?.workspace),
            Err(_) => self.workspace(&root).await,
        }
    }

    pub(crate) async fn as_card_has_it(
        &self,
        project: LoadedProject,
        card: &Card,
    ) -> Result<LoadedProject> {
        let remote = self.automation().remote_of(card).await?;
        let root = card.run.worktree.clone().filter(|root| remote.is_some() || root.is_dir());
        self.working_in(project, remote.as_ref(), root, Some(card))
    }

    /// Fails where a card's chat would otherwise take a turn in the person's own checkout.
    pub(crate) async fn check_has_worktree(
        &self,
        project: &LoadedProject,
        session: &SessionId,
    ) -> Result<()> {
        let session = self.store.top_session(session).await?;
        if project.is_in_worktree() || !self.store.is_card_chat(&session).await? {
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

    /// A prompt to a card's session sends the card back, so that its new work gets evidence too.
    pub(crate) async fn send_to_card(
        &self,
        project: &LoadedProject,
        card: &Card,
        prompt: Prompt,
        sent: TurnOptions,
    ) -> Result<()> {
        // The card keeps its own agent, unless the person chose one that changes nothing.
        let agent = project.agent(sent.agent.as_deref())?;
        let agent = sent.agent.filter(|_| agent.read_only || agent.name == PLAN_AGENT);
        let choices =
            TurnOptions { mode: sent.mode, preset: sent.preset, agent, ..TurnOptions::default() };
        let tell = |card: &mut Card| {
            card.run.chat_choices = Some(choices);
            let feedback = card.run.feedback.get_or_insert_default();
            feedback.text = format!("{}\n\n{}", feedback.text, prompt.text).trim().to_owned();
            feedback.attachments.extend(prompt.attachments);
            Ok(())
        };
        self.automation().enqueue(&card.id, tell).await.map(drop)
    }

    fn working_in(
        &self,
        project: LoadedProject,
        remote: Option<&Remote>,
        worktree: Option<PathBuf>,
        card: Option<&Card>,
    ) -> Result<LoadedProject> {
        let workspace = match worktree {
            Some(root) => self.open_worktree(&project, remote, &root)?,
            None => Arc::clone(&project.home),
        };
        Ok(LoadedProject { workspace, card: card.cloned().map(Arc::new), ..project })
    }

    pub(crate) fn browser_of_worktree(&self, root: &Path) -> porthole_browser::Browser {
        self.browser.context(&root.to_string_lossy(), "A chat's worktree")
    }

    /// To open a page in it, take it from `browser_for`.
    pub(crate) fn browser_of(&self, card: &Card) -> porthole_browser::Browser {
        self.browser.context(card.id.as_str(), &format!("#{} {}", card.number, card.title))
    }
}
