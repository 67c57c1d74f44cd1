//! MCP servers and their tools. A server that hangs or dies affects its own tools and no others.

mod connection;
mod content;
mod error;
mod oauth;
mod repair;
mod server;
mod sse;
mod tools;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
pub use error::McpError;
use indexmap::IndexMap;
use parking_lot::Mutex;
use porthole_config::{Keys, McpConfig};
use porthole_tool::{Registered, ToolSource};
use porthole_workspace::Workspace;
pub use server::Server;
pub use tools::full_name;

/// A search goes on without the servers that take longer than this to start.
const SEARCH_TIMEOUT: Duration = Duration::from_secs(10);

/// What a project's MCP servers need from the project.
#[derive(Clone)]
pub struct ServerContext {
    pub workspace: Arc<dyn Workspace>,
    pub secret_variables: Vec<String>,
    pub keys: Arc<Keys>,
    /// Locked while a token is refreshed.
    pub refresh_lock: PathBuf,
}

/// The servers of every open folder. They outlive turns.
#[derive(Default)]
pub struct Pool(Mutex<HashMap<PathBuf, Servers>>);

impl Pool {
    /// Keeps the servers whose config is unchanged, and ends the others. It starts none.
    pub fn servers(
        &self,
        context: &ServerContext,
        configs: &IndexMap<String, McpConfig>,
    ) -> Servers {
        let mut all = self.0.lock();
        let known = all.entry(context.workspace.root().to_owned()).or_default();
        let keep_or_make = |(name, config): (&String, &McpConfig)| {
            let kept = known.0.iter().find(|it| it.name == *name && it.config == *config);
            kept.cloned().unwrap_or_else(|| Server::new(name, config, context))
        };
        *known = Servers(configs.iter().map(keep_or_make).collect());
        known.clone()
    }

    pub fn close(&self, is_meant: impl Fn(&Path) -> bool) {
        for (_, servers) in self.0.lock().extract_if(|root, _| is_meant(root)) {
            servers.0.iter().for_each(|server| server.stop());
        }
    }
}

/// One folder's servers. Each starts when its tools are first wanted.
#[derive(Clone, Default)]
pub struct Servers(pub Vec<Arc<Server>>);

impl Servers {
    pub fn named(&self, name: &str) -> Result<&Arc<Server>, McpError> {
        self.0.iter().find(|it| it.name == name).ok_or_else(|| McpError::Unknown(name.to_owned()))
    }

    fn started(&self) -> impl Iterator<Item = &Arc<Server>> {
        self.0.iter().inspect(|server| server.start())
    }
}

#[async_trait]
impl ToolSource for Servers {
    fn tools(&self) -> Vec<Arc<Registered>> {
        self.started().flat_map(|server| server.tools()).collect()
    }

    fn server_names(&self) -> Vec<String> {
        self.started().map(|server| server.name.clone()).collect()
    }

    async fn wait_for(&self, tool: Option<&str>) -> Option<String> {
        let Some(tool) = tool else {
            let all = futures::future::join_all(self.started().map(|server| server.settled()));
            let _ = tokio::time::timeout(SEARCH_TIMEOUT, all).await;
            return None;
        };
        let owners = self.0.iter().filter(|it| tool.starts_with(&tools::full_name(&it.name, "")));
        let owner = owners.max_by_key(|server| server.name.len())?;
        owner.peer().await.err().map(|error| error.to_string())
    }
}
