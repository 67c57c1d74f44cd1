//! Joins a workspace's network to its project: the list of hosts, the inbox and the browser.

use std::path::PathBuf;
use std::sync::{Arc, Weak};

use async_trait::async_trait;
use porthole_hosts::Ledger;
use porthole_protocol::{Answer, Ask, AskId, Card, Endpoint, InboxItem, Remembered};
use porthole_session::ProjectAsks;
use porthole_store::Store;
use porthole_toolrun::ProjectNetwork;
use porthole_workspace::{NetworkPolicy, Workspace};

use crate::loaded::LoadedProject;
use crate::services::ServicesOnDemand;

pub struct WorkspaceNetwork {
    project: PathBuf,
    card: Option<Arc<Card>>,
    /// The person's checkout, whose settings hold for a card too.
    primary: Weak<dyn Workspace>,
    services: ServicesOnDemand,
    hosts: Arc<Ledger>,
    asks: Arc<ProjectAsks>,
    store: Store,
}

impl WorkspaceNetwork {
    pub fn new(project: &LoadedProject) -> Arc<Self> {
        let projects = &project.projects;
        Arc::new(Self {
            project: project.root.clone(),
            card: project.card.clone(),
            primary: Arc::downgrade(&project.primary),
            services: ServicesOnDemand::new(project),
            hosts: Arc::clone(&projects.hosts),
            asks: Arc::clone(&projects.sessions.asks),
            store: projects.store.clone(),
        })
    }
}

#[async_trait]
impl ProjectNetwork for WorkspaceNetwork {
    async fn start_service(&self, port: u16) -> Option<std::result::Result<(), String>> {
        self.services.start_for_port(port).await
    }

    async fn lists(&self, endpoint: &Endpoint, installs: bool) -> bool {
        let Some(primary) = self.primary.upgrade() else { return false };
        self.hosts.lists(&self.project, primary.as_ref(), endpoint, installs).await
            || (endpoint.is_localhost() && self.services.is_users_copy(endpoint.port).await)
    }

    async fn answers(&self) -> Vec<Remembered> {
        self.store.consent(&self.project).await.map(|it| it.remembered).unwrap_or_default()
    }

    async fn remember(&self, answer: &Remembered) -> std::result::Result<(), String> {
        self.store.remember(&self.project, answer).await.map_err(|error| error.to_string())
    }

    async fn ask(&self, ask: Ask) -> Option<Answer> {
        let title = match &self.card {
            Some(card) => format!("#{} {}", card.reference(), card.title),
            None => "A command of the project".to_owned(),
        };
        let (project, card) = (self.project.clone(), self.card.as_ref().map(|it| it.id.clone()));
        let item = InboxItem { id: AskId::generate(), ask, session: None, card, title, project };
        self.asks.ask(item).await
    }
}

/// The policy of the browser's connections. Its own rules say where a page may go.
#[async_trait]
impl NetworkPolicy for WorkspaceNetwork {
    async fn start_service(&self, port: u16) -> Option<std::result::Result<(), String>> {
        ProjectNetwork::start_service(self, port).await
    }

    async fn permit(&self, _: &Endpoint) -> std::result::Result<(), String> {
        Ok(())
    }
}
