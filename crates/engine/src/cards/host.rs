use std::path::Path;

use async_trait::async_trait;
use porthole_automation::{Database, Host, Site, Terms};
use porthole_config::{DatabaseConfig, Settings};
use porthole_protocol::request::{ListChanges, Undo};
use porthole_protocol::{Card, FileDiff, SessionId, SkippedFile, UndoScope};
use porthole_workspace::{Remote, Worktree};

use super::site::ProjectSite;
use crate::models::secret_variables;
use crate::{Engine, Result};

/// The config's patterns come after these, so that `!.env` keeps one out.
const ALWAYS_COPIED: [&str; 2] = [".env", ".env.*"];

pub(crate) fn database(settings: &Settings) -> Option<Database> {
    let DatabaseConfig { create, drop, env } = settings.config.kanban.database.clone()?;
    Some(Database { create, drop, variables: env.into_iter().collect() })
}

#[async_trait]
impl Host for Engine {
    async fn terms(&self, project: &Path) -> Result<Terms> {
        let settings = self.settings(Some(project)).await?;
        let kanban = settings.config.kanban.clone();
        Ok(Terms {
            parallel: kanban.parallel as usize,
            setup: kanban.setup,
            copy: ALWAYS_COPIED.map(str::to_owned).into_iter().chain(kanban.copy).collect(),
            database: database(&settings),
            mcp_prefixes: settings
                .config
                .mcp
                .keys()
                .map(|it| porthole_mcp::full_name(it, ""))
                .collect(),
            secret_variables: secret_variables(&settings),
        })
    }

    async fn remote(&self, project: &Path, name: &str) -> Result<Option<Remote>> {
        Ok(self.remote(project, &self.settings(Some(project)).await?, name))
    }

    async fn open(
        &self,
        project: &Path,
        worktree: Option<&dyn Worktree>,
        card: Option<&Card>,
    ) -> Result<Box<dyn Site>> {
        let project = self.load_project(project).await?;
        let (remote, root) = (worktree.and_then(Worktree::remote), worktree.map(Worktree::root));
        let project = self.working_in(project, remote, root, card)?;
        project.workspace.machine().await?;
        Ok(Box::new(ProjectSite { engine: self.clone(), project }))
    }

    async fn close(&self, worktree: &dyn Worktree) {
        let root = worktree.root();
        self.servers.close(|folder| folder == root);
        self.browser_of_worktree(&root).close().await;
        self.workspaces.close_worktree(worktree.remote(), &root).await;
    }

    async fn close_browser(&self, card: &Card) {
        self.browser_of(card).close().await;
    }

    async fn proofs_of(&self, session: &SessionId) -> Result<Vec<String>> {
        Ok(porthole_agent::Timeline::new(&self.store.records(session, 0).await?).proofs())
    }

    async fn changes(&self, session: &SessionId) -> Result<Vec<FileDiff>> {
        self.call(ListChanges { session: session.clone() }).await
    }

    async fn undo_changes(&self, session: &SessionId) -> Result<Vec<SkippedFile>> {
        let (records, scope) = (self.store.records(session, 0).await?, UndoScope::Files);
        let turn = porthole_agent::Timeline::new(&records).undoable_turns(scope).first().copied();
        if turn.is_none() {
            return Ok(Vec::new());
        }
        Ok(self.call(Undo { session: session.clone(), turn, scope }).await?.skipped)
    }
}
