use std::path::{Path, PathBuf};

use porthole_config::Settings;
use porthole_project::mcp_servers;
use porthole_protocol::{
    AddMcpServer, Handle, ListMcpServers, McpServer, RemoveMcpServer, RestartMcpServer,
    SignInToMcpServer, bad_request,
};
use serde_json::{Value, json};

use crate::{Result, SettingsEditor};

impl Handle<SettingsEditor> for ListMcpServers {
    async fn handle(self, editor: &SettingsEditor) -> Result<Vec<McpServer>> {
        let project = editor.projects.load(&self.project).await?;
        let servers = mcp_servers(&project);
        servers.0.iter().for_each(porthole_mcp::Server::start);
        let summaries = servers.0.iter().map(|server| server.summary());
        let with_source = |server: McpServer| McpServer {
            source: editor.other_file_of(&project.settings, &server.name),
            ..server
        };
        Ok(summaries.map(with_source).collect())
    }
}

impl Handle<SettingsEditor> for AddMcpServer {
    async fn handle(self, editor: &SettingsEditor) -> Result<()> {
        let (name, target) = (self.name.trim(), self.target.trim());
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '_');
        if name.is_empty() || !name.chars().all(is_plain) {
            return Err(bad_request("Name the server with letters, digits and dashes, as in docs"));
        }
        if editor.projects.settings(None).await?.config.mcp.contains_key(name) {
            return Err(bad_request(format!("There is a server {name} already. Remove it first")));
        }
        let (mut server, values_key) = match shell_words::split(target)
            .unwrap_or_default()
            .as_slice()
        {
            [] => return Err(bad_request("Give a URL, or a command whose quotes are all closed")),
            [url] if url.contains("://") => (json!({ "type": "remote", "url": url }), "headers"),
            words => (json!({ "type": "local", "command": words }), "environment"),
        };
        if !self.values.is_empty() {
            server[values_key] = json!(self.values);
        }
        editor.set_config(&["mcp", name], server)
    }
}

impl Handle<SettingsEditor> for RemoveMcpServer {
    async fn handle(self, editor: &SettingsEditor) -> Result<()> {
        let name = self.name.as_str();
        let settings = editor.projects.settings(None).await?;
        if let Some(file) = editor.other_file_of(&settings, name) {
            return Err(bad_request(format!(
                "{name} comes from {}. Remove it there",
                file.display()
            )));
        }
        if !settings.config.mcp.contains_key(name) {
            let remedy = "If the project names it, remove it from the project's own files";
            return Err(bad_request(format!("Your config has no server {name}. {remedy}")));
        }
        editor.set_config(&["mcp", name], Value::Null)
    }
}

impl Handle<SettingsEditor> for RestartMcpServer {
    async fn handle(self, editor: &SettingsEditor) -> Result<()> {
        mcp_servers(&editor.projects.load(&self.project).await?).named(&self.name)?.restart();
        Ok(())
    }
}

impl Handle<SettingsEditor> for SignInToMcpServer {
    async fn handle(self, editor: &SettingsEditor) -> Result<String> {
        let servers = mcp_servers(&editor.projects.load(&self.project).await?);
        Ok(servers.named(&self.name)?.sign_in().await?)
    }
}

impl SettingsEditor {
    /// The file that defines a server, unless that is the config that Porthole edits.
    fn other_file_of(&self, settings: &Settings, server: &str) -> Option<PathBuf> {
        let own = &self.projects.folders.dirs.config_file;
        settings.file_of_mcp_server(server).filter(|file| file != own).map(Path::to_owned)
    }
}
