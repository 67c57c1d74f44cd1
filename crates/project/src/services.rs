//! Joins a workspace's services to the rules, and to what the person has confirmed.

use std::path::PathBuf;
use std::sync::{Arc, Weak};

use async_trait::async_trait;
use porthole_hosts::Writer;
use porthole_models::secret_variables;
use porthole_protocol::{Card, Remembered, SETUP_KEY, TurnOptions};
use porthole_services::{CommandAuthorizer, Permission, Services};
use porthole_workspace::Workspace;

use crate::Result;
use crate::loaded::LoadedProject;
use crate::projects::Projects;
use crate::rules::rules_for;

struct ProjectRules {
    project: LoadedProject,
    options: TurnOptions,
}

/// What a connection needs to start a service. A job keeps it, so it holds the workspace weakly,
/// and reads the settings when it is used.
pub(crate) struct ServicesOnDemand {
    projects: Arc<Projects>,
    root: PathBuf,
    card: Option<Arc<Card>>,
    workspace: Weak<dyn Workspace>,
}

impl ServicesOnDemand {
    pub fn new(project: &LoadedProject) -> Self {
        Self {
            projects: project.projects.clone(),
            root: project.root.clone(),
            card: project.card.clone(),
            workspace: Arc::downgrade(&project.workspace),
        }
    }

    /// As [`Services::start_for_port`].
    pub async fn start_for_port(&self, port: u16) -> Option<std::result::Result<(), String>> {
        let started = self.services_for_port(port).await?.start_for_port(port).await?;
        Some(started.map_err(|error| error.to_string()))
    }

    /// As [`Services::is_users_copy`].
    pub async fn is_users_copy(&self, port: u16) -> bool {
        match self.services_for_port(port).await {
            Some(services) => services.is_users_copy(port).await,
            None => false,
        }
    }

    async fn services_for_port(&self, port: u16) -> Option<Services> {
        let workspace =
            self.workspace.upgrade().filter(|_| !self.projects.closing.is_cancelled())?;
        if !self.projects.workspaces.supervisor_of(&workspace).may_have_port(port) {
            return None;
        }
        let project = self.projects.load(&self.root).await.ok()?;
        Some(LoadedProject { workspace, card: self.card.clone(), ..project }.services())
    }
}

pub fn services_under(project: &LoadedProject, options: TurnOptions) -> Services {
    let supervisor = project.projects.workspaces.supervisor_of(&project.workspace);
    let rules = Arc::new(ProjectRules { project: project.clone(), options });
    let workspace = Arc::clone(&project.workspace);
    let primary = Arc::clone(&project.primary);
    Services::new(workspace, primary, supervisor, &project.settings.config, rules)
}

#[async_trait]
impl CommandAuthorizer for ProjectRules {
    async fn permission(&self, line: &str) -> Result<Permission> {
        // The person may have said yes since the project was loaded, also in another chat.
        let consent = self.project.projects.store.consent(&self.project.root).await?;
        let project = LoadedProject { consent, ..self.project.clone() };
        let accepted = project.accepted_command(line).await?;
        if !project.is_in_worktree() {
            // It is about to run, and it runs what an agent wrote.
            self.project
                .projects
                .hosts
                .add_writer(&project.root, project.primary.as_ref(), Writer::Jobs)
                .await;
        }
        let services = project.accepted_services();
        if services.iter().chain(project.remembered_under(SETUP_KEY)).any(|it| it == line) {
            return Ok(Permission::Confirmed(accepted));
        }
        let rules = rules_for(&project, &self.options, None).await?;
        let allowed = rules.allowed_command(line, &secret_variables(&project.settings)).await;
        Ok(allowed.map_or(Permission::Missing(accepted), Permission::ByRules))
    }

    async fn remember(&self, answers: &[Remembered]) -> Result<()> {
        for answer in answers {
            self.project.projects.store.remember(&self.project.root, answer).await?;
        }
        Ok(())
    }
}
