//! The sections that steer a long session: its context, its other models, its stream rules.

use porthole_protocol::ModelRef;
use schemars::JsonSchema;
use serde::Deserialize;

/// What happens when a session outgrows the model's window.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CompactionConfig {
    /// Summarises older steps when pruning is not enough.
    pub auto: bool,
    /// Removes old outputs and images first.
    pub prune: bool,
    /// The share of the window at which room is made.
    #[schemars(range(min = 0.1, max = 1))]
    pub threshold: f64,
    /// Writes the summaries, as provider/model. Otherwise the chat's own model does.
    #[schemars(with = "Option<String>")]
    pub model: Option<ModelRef>,
}

impl Default for CompactionConfig {
    fn default() -> Self {
        Self { auto: true, prune: true, threshold: 0.8, model: None }
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct OtherModelConfig {
    /// As provider/model. Without one, the tool is not offered.
    #[schemars(with = "Option<String>")]
    pub model: Option<ModelRef>,
    /// The agents that get the tool. Without any, all do.
    pub enabled_for: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ModelSwapConfig {
    pub models: Vec<SwapCandidate>,
    /// The agents that get the tool. Without any, all do.
    pub enabled_for: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct SwapCandidate {
    /// As provider/model.
    #[schemars(with = "String")]
    pub id: ModelRef,
    /// When to use it.
    #[serde(default)]
    pub instruction: String,
}

/// Stops a reply where a pattern shows up in its text or in a call's arguments.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct StreamRuleConfig {
    #[serde(default)]
    pub name: String,
    /// A regular expression, or several.
    #[schemars(extend("items" = { "type": "string", "format": "regex" }))]
    pub condition: Vec<String>,
    /// What the model is told.
    pub guidance: String,
    /// Only in calls to these tools, by name or wildcard.
    #[serde(default)]
    pub tools: Vec<String>,
    /// Only in calls on these files, such as *.ts.
    #[serde(default)]
    pub globs: Vec<String>,
}
