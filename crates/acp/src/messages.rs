//! The parts of protocol version 1 that Porthole reads.
//!
//! The schema crate is not used: it would add its derives to every build for a dozen types, and
//! agents send more than any one version of it knows. What is unknown is skipped here.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

pub(crate) const VERSION: u64 = 1;
pub(crate) const AUTH_REQUIRED: i64 = -32000;
pub(crate) const METHOD_NOT_FOUND: i64 = -32601;
pub(crate) const INVALID_PARAMS: i64 = -32602;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct RpcError {
    pub code: i64,
    pub message: String,
    pub data: Value,
}

/// What `initialize` says that the agent can do.
pub(crate) struct Capabilities {
    pub loads: bool,
    /// It takes a session up again without replaying it.
    pub resumes: bool,
    pub takes_images: bool,
    pub speaks_http: bool,
}

impl Capabilities {
    pub fn of(initialized: &Value) -> Self {
        let offered = &initialized["agentCapabilities"];
        Self {
            loads: offered["loadSession"] == true,
            resumes: offered["sessionCapabilities"]["resume"].is_object(),
            takes_images: offered["promptCapabilities"]["image"] == true,
            speaks_http: offered["mcpCapabilities"]["http"] == true,
        }
    }
}

#[derive(Deserialize)]
#[serde(tag = "sessionUpdate", rename_all = "snake_case")]
pub(crate) enum SessionUpdate {
    AgentMessageChunk {
        content: Block,
        #[serde(rename = "messageId")]
        message: Option<String>,
    },
    AgentThoughtChunk {
        content: Block,
    },
    ToolCall(CallUpdate),
    ToolCallUpdate(CallUpdate),
    Plan {
        entries: Vec<PlanEntry>,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Block {
    Text {
        text: String,
    },
    ResourceLink {
        uri: String,
    },
    #[serde(other)]
    Other,
}

impl Block {
    pub fn text(&self) -> &str {
        match self {
            Self::Text { text } | Self::ResourceLink { uri: text } => text,
            Self::Other => "",
        }
    }
}

/// A field that is absent keeps its earlier value.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CallUpdate {
    pub tool_call_id: String,
    pub title: Option<String>,
    pub kind: Option<CallKind>,
    pub status: Option<Progress>,
    #[serde(default, deserialize_with = "or_none")]
    pub content: Option<Vec<CallContent>>,
    #[serde(default, deserialize_with = "or_none")]
    pub locations: Option<Vec<Location>>,
    pub raw_input: Option<Value>,
    pub raw_output: Option<Value>,
    #[serde(default, rename = "_meta")]
    pub meta: Value,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum CallKind {
    Read,
    Edit,
    Delete,
    Move,
    Search,
    Execute,
    Think,
    Fetch,
    SwitchMode,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Progress {
    #[serde(rename = "in_progress")]
    Running,
    Completed,
    #[serde(alias = "cancelled")]
    Failed,
    #[default]
    #[serde(other)]
    Pending,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub(crate) enum CallContent {
    Content {
        content: Block,
    },
    Diff {
        path: String,
        old_text: Option<String>,
        new_text: Option<String>,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub(crate) struct Location {
    pub path: String,
}

#[derive(Deserialize)]
pub(crate) struct PlanEntry {
    pub content: String,
    #[serde(default)]
    pub status: Progress,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PermissionRequest {
    pub tool_call: CallUpdate,
    pub options: Vec<PermissionOption>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PermissionOption {
    pub option_id: String,
    pub kind: String,
}

/// A detail that cannot be read must not lose the update that ends a call.
fn or_none<'de, D: Deserializer<'de>, T: serde::de::DeserializeOwned>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    Ok(serde_json::from_value(Value::deserialize(deserializer)?).ok())
}
