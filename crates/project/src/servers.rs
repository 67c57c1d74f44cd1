//! Gives MCP servers and language servers what they need of a project.

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use porthole_mcp::{ServerContext, Servers};
use porthole_models::secret_variables;
use porthole_tool::ToolError;
use porthole_workspace::Server;

use crate::loaded::LoadedProject;

#[derive(Default)]
pub struct ServerPools {
    mcp: porthole_mcp::Pool,
    pub language: Arc<porthole_lsp::Pool>,
}

impl ServerPools {
    /// Ends the servers of these folders.
    pub fn close(&self, is_meant: impl Fn(&Path) -> bool) {
        self.mcp.close(&is_meant);
        self.language.close(&is_meant);
    }
}

pub fn mcp_servers(project: &LoadedProject) -> Servers {
    let projects = &project.projects;
    // The folders of cards come and go.
    let elsewhere = projects.workspaces.remote_roots();
    projects.servers.close(|folder| !folder.exists() && !elsewhere.iter().any(|it| it == folder));
    // They are given keys, which stay on this machine.
    let is_here = project.workspace.location().is_none();
    let place = ServerContext {
        workspace: Arc::clone(if is_here { &project.workspace } else { &project.local }),
        secret_variables: secret_variables(&project.settings),
        keys: Arc::clone(&projects.keys),
        refresh_lock: projects.folders.dirs.keys_folder().join("refresh.lock"),
    };
    projects.servers.mcp.servers(&place, &project.settings.config.mcp)
}

pub struct LanguageServers {
    pub project: LoadedProject,
}

#[async_trait]
impl porthole_lsp::Launcher for LanguageServers {
    async fn is_sandboxed(&self) -> bool {
        self.project.workspace.sandbox().await.is_ok()
    }

    async fn has_program(&self, name: &str) -> porthole_tool::Result<bool> {
        Ok(self.project.workspace.has_program(name).await?)
    }

    async fn launch(&self, line: &str) -> porthole_tool::Result<Server> {
        let command = self.project.accepted_command(line).await;
        let mut command = command.map_err(ToolError::failed)?;
        if let Some(limits) = &mut command.limits {
            (limits.network, limits.env_files) = (false, false);
        }
        Ok(self.project.workspace.start_server(command, Vec::new()).await?)
    }
}
