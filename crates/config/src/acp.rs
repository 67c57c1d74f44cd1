use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

/// An agent that speaks the Agent Client Protocol.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AcpConfig {
    /// The program and its arguments. An agent that Porthole knows needs none.
    pub command: Vec<String>,
    /// Variables that are added to its environment.
    pub environment: IndexMap<String, String>,
    /// How many seconds it may stay silent before it counts as hung. The default is 600.
    pub timeout: Option<u32>,
}
