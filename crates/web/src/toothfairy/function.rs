use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::plain_name;

/// This prefix and a tool's name in capitals make the environment variable with the user's API key.
pub const KEY_PREFIX: &str = "TF_TOOL_KEY__";

/// A workspace's tool, as it is cached. The workspace's own key for it is never kept.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Function {
    pub name: String,
    pub description: String,
    /// api_function, agent_skill, database_script or mcp_server.
    pub kind: String,
    pub parameters: Map<String, Value>,
    /// An agent skill's instructions.
    pub script: String,
    pub(super) url: String,
    pub(super) method: String,
    pub(super) authorisation: String,
    /// The tool uses the workspace's credentials, which only ToothFairyAI has.
    pub(super) is_proxied: bool,
    pub(super) headers: Map<String, Value>,
    pub(super) static_arguments: Map<String, Value>,
    /// The arguments go in the URL's path.
    pub(super) arguments_in_path: bool,
    /// The JSONPath of the part of the answer that is wanted.
    pub(super) extractor: String,
    /// The query or mutation of a GraphQL tool.
    pub(super) graphql: String,
    pub(super) operation_name: String,
}

impl Function {
    pub(super) fn read(item: &Value) -> Option<Self> {
        let text = |field: &str| item[field].as_str().unwrap_or_default().trim().to_owned();
        let kinds = [
            ("isMCPServer", "mcp_server"),
            ("isAgentSkill", "agent_skill"),
            ("isDatabaseScript", "database_script"),
        ];
        let kind = kinds.into_iter().find(|(flag, _)| item[flag] == true);
        let method = text("requestType").to_uppercase();
        let graphql = match method.as_str() {
            "GRAPHQL_QUERY" => text("graphqlQuery"),
            "GRAPHQL_MUTATION" => text("graphqlMutation"),
            _ => String::new(),
        };
        let function = Self {
            name: plain_name(&text("name")),
            description: text("description"),
            kind: kind.map_or("api_function", |(_, kind)| kind).to_owned(),
            parameters: object(&item["parameters"]),
            script: text("agentSkillScript"),
            url: text("url"),
            method,
            authorisation: text("authorisationType").to_lowercase(),
            is_proxied: !text("authorisationID").is_empty()
                || !text("OAuthConnectionID").is_empty(),
            headers: object(&item["headers"]),
            static_arguments: object(&item["staticArgs"]),
            arguments_in_path: item["paramsAsPath"] == true,
            extractor: text("jsonPathExtractor"),
            graphql,
            operation_name: text("graphqlOperationName"),
        };
        (!function.name.is_empty()).then_some(function)
    }

    pub(super) fn key_variable(&self) -> String {
        format!("{KEY_PREFIX}{}", self.name.to_uppercase())
    }
}

/// The service stores these as JSON text, and may give them back so.
fn object(value: &Value) -> Map<String, Value> {
    match value {
        Value::String(text) => serde_json::from_str(text).unwrap_or_default(),
        other => other.as_object().cloned().unwrap_or_default(),
    }
}
