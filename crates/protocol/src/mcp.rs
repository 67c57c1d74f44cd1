//! MCP servers, as the settings and `porthole mcp` show them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct McpServer {
    pub name: String,
    /// The server's program, or its origin. What follows those can hold an API key.
    pub target: String,
    pub state: McpState,
    pub tools: Vec<String>,
    /// The end of the server's stderr.
    pub log: String,
    /// The file that defines it, unless that is the user's own config.
    pub source: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum McpState {
    Off,
    Starting,
    Ready,
    NeedsSignIn,
    Failed { message: String },
}

/// Lists the servers, and starts those that have not been started.
#[derive(Clone, Serialize, Deserialize, TS)]
pub struct ListMcpServers {
    pub project: PathBuf,
}

/// Adds a server to the user's config.
#[derive(Clone, Serialize, Deserialize, TS)]
pub struct AddMcpServer {
    pub name: String,
    /// A URL, or a command line.
    pub target: String,
    /// The headers of a URL's requests, or the environment variables of a command.
    #[serde(default)]
    pub values: BTreeMap<String, String>,
}

/// Removes a server from the user's config.
#[derive(Clone, Serialize, Deserialize, TS)]
pub struct RemoveMcpServer {
    pub name: String,
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct RestartMcpServer {
    pub project: PathBuf,
    pub name: String,
}

/// Gives the URL at which the user signs in. The server connects once they have.
#[derive(Clone, Serialize, Deserialize, TS)]
pub struct SignInToMcpServer {
    pub project: PathBuf,
    pub name: String,
}
