//! Joins a workspace's services to the rules, and to what the person has confirmed.

use std::path::PathBuf;
use std::sync::{Arc, Weak};

use async_trait::async_trait;
use porthole_hosts::Writer;
use porthole_protocol::{Card, Remembered, SERVICE_KEY, SET_UP_KEY, TurnOptions};
use porthole_services::{Host, Permission, Services, declared_lines};
use porthole_workspace::Workspace;

use crate::models::secret_variables;
use crate::project::LoadedProject;
use crate::{Engine, Result};

struct ProjectRules {
    engine: Engine,
    project: LoadedProject,
    choices: TurnOptions,
}

/// What a connection needs to start a service. A job keeps it, so it holds the workspace weakly,
/// and reads the settings when it is used.
pub(crate) struct ServicesOnDemand {
    engine: Engine,
    root: PathBuf,
    card: Option<Arc<Card>>,
    workspace: Weak<dyn Workspace>,
}

impl ServicesOnDemand {
    /// As [`Services::start_for_port`].
    pub async fn start_for_port(&self, port: u16) -> Option<std::result::Result<(), String>> {
        let started = self.if_it_may_have(port).await?.start_for_port(port).await?;
        Some(started.map_err(|error| error.to_string()))
    }

    /// As [`Services::is_the_persons_copy`].
    pub async fn is_the_persons_copy(&self, port: u16) -> bool {
        match self.if_it_may_have(port).await {
            Some(services) => services.is_the_persons_copy(port).await,
            None => false,
        }
    }

    async fn if_it_may_have(&self, port: u16) -> Option<Services> {
        let workspace = self.workspace.upgrade().filter(|_| !self.engine.closing.is_cancelled())?;
        if !self.engine.workspaces.supervisor_of(&workspace).may_have_port(port) {
            return None;
        }
        let project = self.engine.load_project(&self.root).await.ok()?;
        Some(self.engine.services(&LoadedProject { workspace, card: self.card.clone(), ..project }))
    }
}

impl Engine {
    pub(crate) fn services_on_demand(&self, project: &LoadedProject) -> ServicesOnDemand {
        ServicesOnDemand {
            engine: self.clone(),
            root: project.root.clone(),
            card: project.card.clone(),
            workspace: Arc::downgrade(&project.workspace),
        }
    }

    /// The services of the project's workspace, under a card's choices where it is a card's.
    pub(crate) fn services(&self, project: &LoadedProject) -> Services {
        let choices = project.card.as_ref().map(|card| card.choices.clone());
        self.services_under(project, choices.unwrap_or_default())
    }

    pub(crate) fn services_under(&self, project: &LoadedProject, choices: TurnOptions) -> Services {
        let LoadedProject { workspace, home, settings, .. } = project;
        let rules = ProjectRules { engine: self.clone(), project: project.clone(), choices };
        let supervisor = self.workspaces.supervisor_of(workspace);
        let (workspace, home) = (Arc::clone(workspace), Arc::clone(home));
        Services::new(workspace, home, supervisor, &settings.config, Arc::new(rules))
    }
}

impl LoadedProject {
    /// The lines of the services that the person set or confirmed.
    pub fn accepted_services(&self) -> Vec<String> {
        let mut lines = declared_lines(&self.settings.config);
        lines.extend(self.consent.accepted_dev_command.clone());
        lines.extend(self.remembered_under(SERVICE_KEY).cloned());
        lines
    }

    fn remembered_under(&self, key: &str) -> impl Iterator<Item = &String> {
        self.consent.remembered.iter().filter(move |it| it.key == key).map(|it| &it.pattern)
    }
}

#[async_trait]
impl Host for ProjectRules {
    async fn permission(&self, line: &str) -> Result<Permission> {
        // The person may have said yes since the project was loaded, also in another chat.
        let consent = self.engine.store.consent(&self.project.root).await?;
        let project = LoadedProject { consent, ..self.project.clone() };
        let accepted = self.engine.accepted_command(&project, line).await?;
        if !project.is_in_worktree() {
            // It is about to run, and it runs what an agent wrote.
            self.engine.hosts.add_writer(&project.root, project.home.as_ref(), Writer::Jobs).await;
        }
        let services = project.accepted_services();
        if services.iter().chain(project.remembered_under(SET_UP_KEY)).any(|it| it == line) {
            return Ok(Permission::Confirmed(accepted));
        }
        let rules = self.engine.rules(&project, &self.choices, None).await?;
        let allowed = rules.allowed_command(line, &secret_variables(&project.settings)).await;
        Ok(allowed.map_or(Permission::Missing(accepted), Permission::ByRules))
    }

    async fn remember(&self, answers: &[Remembered]) -> Result<()> {
        for answer in answers {
            self.engine.store.remember(&self.project.root, answer).await?;
        }
        Ok(())
    }
}
