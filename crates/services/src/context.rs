//! What a workspace means for its services: whose ports they get, and how the browser reaches them.

use std::sync::Arc;

use indexmap::IndexMap;
use porthole_config::ServiceConfig;
use porthole_protocol::{Job, has_env_file_name};
use porthole_workspace::{Command, Entry, FileKind, Workspace};

use crate::localhost::{self, Owner};
use crate::{CommandAuthorizer, Service, Supervisor};

/// The workspace that services run in, with all that the parts of this crate share.
#[derive(Clone)]
pub(crate) struct ServiceContext {
    pub workspace: Arc<dyn Workspace>,
    /// The workspace that the project's chats work in.
    pub primary: Arc<dyn Workspace>,
    pub supervisor: Arc<Supervisor>,
    pub authorizer: Arc<dyn CommandAuthorizer>,
    pub declared: Arc<IndexMap<String, ServiceConfig>>,
    /// Whether a database server holds a database for this workspace alone.
    pub has_own_database: bool,
    pub detects_setup: bool,
}

impl ServiceContext {
    pub fn is_worktree(&self) -> bool {
        !Arc::ptr_eq(&self.workspace, &self.primary)
    }

    pub fn is_users_checkout(&self) -> bool {
        !self.is_worktree() && self.workspace.location().is_none()
    }

    pub fn jobs(&self) -> Vec<Job> {
        self.workspace.jobs().borrow().clone()
    }

    /// A fingerprint of the project's files, without the folders of the app's other services.
    pub async fn fingerprint(&self, service: &Service, all: &[Service]) -> Option<u64> {
        let root = self.workspace.root();
        let own = root.join(&service.cwd);
        let others = all.iter().map(|other| root.join(&other.cwd));
        let except = others.filter(|folder| !own.starts_with(folder)).collect();
        self.workspace.fingerprint(except).await.ok()
    }

    /// The `.env` files that a service may load, as they are now. Few servers watch them.
    pub async fn env_files(&self, service: &Service) -> Vec<Entry> {
        let root = self.workspace.root();
        let mut files = Vec::new();
        for folder in [root.to_owned(), root.join(&service.cwd)] {
            let entries = self.workspace.list(&folder).await.map(|it| it.items).unwrap_or_default();
            let is_env =
                |entry: &Entry| entry.stat.kind == FileKind::File && has_env_file_name(&entry.name);
            files.extend(entries.into_iter().filter(is_env));
        }
        files
    }

    /// A worktree that shares the machine's loopback cannot have the app's own ports.
    pub async fn needs_other_port(&self) -> bool {
        self.is_worktree() && !self.workspace.has_private_network().await
    }

    /// The URL of a server that has the service's port already, and can stand in for it: the
    /// user's own in a chat, or one that the agent started in another way.
    pub async fn external(&self, service: &Service) -> Option<String> {
        let port = service.port?;
        let is_private = self.workspace.has_private_network().await;
        let is_usable = if is_private && self.workspace.listens_on(port).await {
            true
        } else if self.is_users_checkout() {
            // The mirror of the port of a job that has just ended may still be open.
            let was_ours = is_private && self.supervisor.slot(service).job.is_some();
            let is_trusted = service.is_port_declared && !was_ours;
            localhost::listens_on(port).await
                && (is_trusted
                    || localhost::owner(port, self.workspace.root()).await != Owner::Other)
        } else {
            !is_private && !self.is_worktree() && self.workspace.listens_on(port).await
        };
        if is_usable { self.url_of(port).await } else { None }
    }

    /// Whether the browser reaches the workspace's ports through forwarded ones on this machine. A
    /// worktree's browser has a proxy instead.
    pub fn is_forwarded(&self) -> bool {
        !self.is_worktree() && self.workspace.location().is_some()
    }

    pub async fn url_of(&self, mut port: u16) -> Option<String> {
        if self.is_forwarded() {
            port = self.workspace.forward(port, true).await.ok()?;
        }
        Some(format!("http://localhost:{port}/"))
    }

    /// Adapts a confirmed command to this workspace.
    pub fn adapt(&self, command: &mut Command, gets_secrets: bool) {
        if let Some(limits) = &mut command.limits {
            limits.env_files &= gets_secrets;
        }
        // Poetry would install into the environment that is active, or leave one behind in its cache.
        if self.is_worktree() && command.line.contains("poetry ") {
            let own = "unset VIRTUAL_ENV; export POETRY_VIRTUALENVS_IN_PROJECT=true";
            command.line = format!("{own}; {}", command.line);
        }
    }
}
