use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

/// An MCP server: a `command` to start, or a `url` to call.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct McpConfig {
    /// local or remote. It follows from whether there is a command.
    pub r#type: Option<String>,
    /// The program and its arguments. It runs in the project's folder, with no sandbox.
    pub command: Vec<String>,
    pub environment: IndexMap<String, String>,
    /// The address of a server that speaks streamable HTTP or SSE.
    pub url: Option<String>,
    pub headers: IndexMap<String, String>,
    /// For a server that registers no clients by itself: { "clientId", "clientSecret", "scope" }.
    pub oauth: Option<Value>,
    pub enabled: Option<bool>,
    /// How many milliseconds it has to start.
    pub timeout: Option<u64>,
}
