//! The MCP servers that Codex and Claude Code keep among their other settings.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use porthole_protocol::Layer;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::node::Node;
use crate::source::Source;
use crate::{ConfigError, file};

/// Claude Code keeps its history of prompts in the same file.
const MAX_STATE_BYTES: u64 = 100 * 1024 * 1024;

type Read = Result<Option<Source>, ConfigError>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ClaudeState {
    mcp_servers: Map<String, Value>,
    projects: HashMap<PathBuf, ClaudeState>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CodexConfig {
    mcp_servers: IndexMap<String, CodexServer>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CodexServer {
    http_headers: IndexMap<String, String>,
    /// Each header, with the variable that holds its value.
    env_http_headers: IndexMap<String, String>,
    bearer_token_env_var: Option<String>,
    startup_timeout_sec: Option<f64>,
    enabled_tools: Option<Vec<String>>,
    disabled_tools: Vec<String>,
    /// The rest is spelled as in `.mcp.json`.
    #[serde(flatten)]
    rest: Map<String, Value>,
}

/// The servers that `claude mcp add` stored, for all projects and for this one.
pub(super) fn of_claude(folder: &Path, project: Option<&Path>, warnings: &mut Vec<String>) -> Read {
    // The file lies beside `~/.claude`, but inside a folder that the user chose.
    let inside = folder.join(".claude.json");
    let path = if inside.exists() { inside } else { folder.with_file_name(".claude.json") };
    let Some(text) = file::read_up_to(&path, MAX_STATE_BYTES)? else { return Ok(None) };
    let state = serde_json::from_str::<ClaudeState>(&text.content);
    let mut state = state.map_err(|error| ConfigError::of_file(&path, format!("{error}.")))?;
    let own = project.and_then(|project| state.projects.remove(project));
    state.mcp_servers.extend(own.unwrap_or_default().mcp_servers);
    source_of(&path, state.mcp_servers, warnings).map(Some)
}

pub(super) fn of_codex(folder: &Path, warnings: &mut Vec<String>) -> Read {
    let path = folder.join("config.toml");
    let Some(text) = file::read_lines(&path, warnings)? else { return Ok(None) };
    let config: CodexConfig = toml::from_str(&text).map_err(|error| {
        let line = error.span().map(|span| text[..span.start].matches('\n').count() + 1);
        let message = format!("This is not valid ({}).", error.message());
        ConfigError {
            line: line.map(crate::node::line_number),
            ..ConfigError::of_file(&path, message)
        }
    })?;
    let switches = config.mcp_servers.iter().flat_map(|(name, server)| server.switches(name));
    let switches = Node::map(1, switches.collect());
    let servers = config.mcp_servers.into_iter().map(|(name, server)| (name, server.into_json()));
    let mut source = source_of(&path, servers.collect(), warnings)?;
    source.root.set("tools", switches);
    Ok(Some(source))
}

impl CodexServer {
    fn switches(&self, server: &str) -> Vec<(String, Node)> {
        let switch = |tool: &str, on| (format!("{server}_{tool}"), Node::scalar(1, on));
        let mut switches = Vec::new();
        if let Some(only) = &self.enabled_tools {
            switches.push(switch("*", false));
            switches.extend(only.iter().map(|tool| switch(tool, true)));
        }
        switches.extend(self.disabled_tools.iter().map(|tool| switch(tool, false)));
        switches
    }

    fn into_json(mut self) -> Value {
        let from_variables = self.env_http_headers.into_iter();
        self.http_headers.extend(from_variables.map(|(name, it)| (name, format!("{{env:{it}}}"))));
        if let Some(variable) = self.bearer_token_env_var {
            self.http_headers.insert("Authorization".into(), format!("Bearer {{env:{variable}}}"));
        }
        let headers = self.http_headers.into_iter().map(|(name, value)| (name, Value::from(value)));
        self.rest.insert("headers".into(), headers.collect());
        let timeout = self.startup_timeout_sec.map(|seconds| (seconds * 1000.0).round());
        self.rest.insert("timeout".into(), json!(timeout));
        self.rest.into()
    }
}

fn source_of(
    path: &Path,
    servers: Map<String, Value>,
    warnings: &mut Vec<String>,
) -> Result<Source, ConfigError> {
    Source::mcp_servers(path, &json!({ "mcpServers": servers }), Layer::User, warnings)
}
