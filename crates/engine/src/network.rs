//! Joins a workspace's network to its project: the list of hosts, the inbox and the browser.

use std::path::PathBuf;
use std::sync::{Arc, Weak};

use async_trait::async_trait;
use porthole_agent::ProjectNetwork;
use porthole_browser::Browser;
use porthole_hosts::Ledger;
use porthole_protocol::{
    Answer, Ask, AskId, Card, Endpoint, ErrorCode, InboxItem, Remembered, TurnOptions,
};
use porthole_store::Store;
use porthole_workspace::{NetworkPolicy, Workspace};

use crate::project::LoadedProject;
use crate::project_asks::ProjectAsks;
use crate::services::ServicesOnDemand;
use crate::{Engine, Result, failure};

pub(crate) struct WorkspaceNetwork {
    project: PathBuf,
    card: Option<Arc<Card>>,
    /// The person's checkout, whose settings hold for a card too.
    home: Weak<dyn Workspace>,
    services: ServicesOnDemand,
    hosts: Arc<Ledger>,
    asks: Arc<ProjectAsks>,
    store: Store,
}

impl Engine {
    pub(crate) fn network_of(&self, project: &LoadedProject) -> Arc<WorkspaceNetwork> {
        Arc::new(WorkspaceNetwork {
            project: project.root.clone(),
            card: project.card.clone(),
            home: Arc::downgrade(&project.home),
            services: self.services_on_demand(project),
            hosts: Arc::clone(&self.hosts),
            asks: Arc::clone(&self.asks),
            store: self.store.clone(),
        })
    }

    /// The shared one for the person's checkout. A card or a worktree has a context of its own.
    pub(crate) fn browser_for(&self, project: &LoadedProject) -> Result<Browser> {
        let browser = match &project.card {
            Some(card) => self.browser_of(card),
            None if project.is_in_worktree() => self.browser_of_worktree(project.workspace.root()),
            None => return Ok(self.browser.clone()),
        };
        let routed = browser.route_to(&project.workspace, self.network_of(project));
        routed.map(|()| browser).map_err(failure(ErrorCode::Browser))
    }

    /// The same, held to the project's rules, for a page that no agent's call loads.
    pub(crate) async fn guarded_browser_for(&self, project: &LoadedProject) -> Result<Browser> {
        let browser = self.browser_for(project)?;
        let rules = self.rules(project, &TurnOptions::default(), None).await?;
        browser.follow(rules.deny_rules("browser"), &*project.workspace.mask().await);
        Ok(browser)
    }
}

#[async_trait]
impl ProjectNetwork for WorkspaceNetwork {
    async fn start_service(&self, port: u16) -> Option<std::result::Result<(), String>> {
        self.services.start_for_port(port).await
    }

    async fn lists(&self, endpoint: &Endpoint, installs: bool) -> bool {
        let Some(home) = self.home.upgrade() else { return false };
        self.hosts.lists(&self.project, home.as_ref(), endpoint, installs).await
            || (endpoint.is_localhost() && self.services.is_the_persons_copy(endpoint.port).await)
    }

    async fn answers(&self) -> Vec<Remembered> {
        self.store.consent(&self.project).await.map(|it| it.remembered).unwrap_or_default()
    }

    async fn remember(&self, answer: &Remembered) -> std::result::Result<(), String> {
        self.store.remember(&self.project, answer).await.map_err(|error| error.to_string())
    }

    async fn ask(&self, ask: Ask) -> Option<Answer> {
        let title = match &self.card {
            Some(card) => format!("#{} {}", card.number, card.title),
            None => "A command of the project".to_owned(),
        };
        let (project, card) = (self.project.clone(), self.card.as_ref().map(|it| it.id.clone()));
        let item = InboxItem { id: AskId::generate(), ask, session: None, card, title, project };
        self.asks.ask(item).await
    }
}

/// For the browser, whose own rules say where a page may go.
#[async_trait]
impl NetworkPolicy for WorkspaceNetwork {
    async fn start_service(&self, port: u16) -> Option<std::result::Result<(), String>> {
        ProjectNetwork::start_service(self, port).await
    }

    async fn permit(&self, _: &Endpoint) -> std::result::Result<(), String> {
        Ok(())
    }
}
