//! The shape of `porthole.json`. Doc comments here become the schema's descriptions.

use std::path::PathBuf;

use indexmap::IndexMap;
use porthole_protocol::{ModelRef, Preset};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::{AgentConfig, ProviderConfig};

/// Porthole's settings. Comments and trailing commas are allowed.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(title = "porthole.json")]
pub struct Config {
    /// The model that new chats use, as provider/model.
    #[schemars(with = "Option<String>")]
    pub model: Option<ModelRef>,
    /// How hard models think: low, medium, high, or a name from a model's variants.
    pub variant: Option<String>,
    /// How much runs unasked before any rule is read.
    pub approval: Preset,
    /// Where models come from, by a name of your choosing.
    pub provider: IndexMap<String, ProviderConfig>,
    pub catalogue: crate::CatalogueConfig,
    #[serde(flatten)]
    pub permissions: Permissions,
    /// Changes to the built-in agents, and agents of your own.
    pub agent: IndexMap<String, AgentConfig>,
    /// The agent that new chats use.
    pub default_agent: Option<String>,
    /// The command that starts the dev server: short for one service. It runs unasked, with the secrets of .env files.
    pub dev: Option<String>,
    /// The servers and workers of your app, by a name of your choosing. Each runs as `dev` does.
    pub services: IndexMap<String, crate::ServiceConfig>,
    /// The command that has to pass before a turn is done. It runs as `dev` does.
    pub gate: Option<String>,
    /// More Markdown files for the system prompt, as paths or globs from the project's folder.
    pub instructions: Vec<String>,
    pub import: crate::ImportConfig,
    /// Slash commands, besides those in Markdown files.
    pub command: IndexMap<String, crate::CommandConfig>,
    /// Command lines of other agents that the delegate tool can run.
    pub delegate: IndexMap<String, crate::DelegateConfig>,
    /// Switches built-in plugins on: format, secrets, leftovers.
    pub builtin: IndexMap<String, bool>,
    pub compaction: crate::CompactionConfig,
    /// The model that the reviewer tool asks.
    pub reviewer: crate::OtherModelConfig,
    /// The model to which the escalate tool hands the rest of a turn.
    pub escalate: crate::OtherModelConfig,
    /// The models that the agent may change to.
    pub model_swap: crate::ModelSwapConfig,
    pub stream_rules: Vec<crate::StreamRuleConfig>,
    pub loops: crate::LoopsConfig,
    /// Lends the manage agent's tools to other agents, by the agent's name or by *.
    pub perks: IndexMap<String, Vec<crate::Perk>>,
    /// Closing the window leaves an icon in the tray, and routines and cards go on.
    pub tray: bool,
    /// The command that opens a file in your editor, in which {file} and {line} are filled in.
    pub editor: Option<String>,
    pub image_generation: crate::ImageConfig,
    pub toothfairyai: crate::ToothFairyConfig,
    /// False keeps the project's type checker from starting by itself. Other values are ignored.
    pub lsp: Option<Value>,
    /// False takes the web tools away.
    pub internet: Option<bool>,
    pub websearch: crate::SearchConfig,
    /// MCP servers, by a name of your choosing.
    pub mcp: IndexMap<String, crate::McpConfig>,
    /// Other agents, by a name of your choosing. Each is the model acp/NAME.
    pub acp: IndexMap<String, crate::AcpConfig>,
    pub workspace: crate::WorkspaceConfig,
    /// More places that cards can run in, by a name of your choosing.
    pub workspaces: IndexMap<String, crate::WorkspaceConfig>,
    pub sandbox: SandboxConfig,
    pub browser: BrowserConfig,
    pub computer: ComputerConfig,
    pub kanban: crate::KanbanConfig,
    pub voice: crate::VoiceConfig,
    #[serde(flatten)]
    pub other: OtherSections,
}

// `permission` and `tools` are ordered, and each entry's file and line matter, so `Settings` reads
// them from the files. They are here only for the schema.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Permissions {
    /// What is allowed, asked about or denied. The last rule that matches wins.
    #[serde(default)]
    #[schemars(schema_with = "crate::schema::permission")]
    pub permission: Option<Value>,
    /// Turns tools on or off, by name or wildcard.
    #[serde(default)]
    pub tools: IndexMap<String, bool>,
}

/// What confines commands.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SandboxConfig {
    /// Without the sandbox, a command asks unless a rule allows it.
    pub enabled: bool,
    /// More folders that commands may write.
    pub writable: Vec<PathBuf>,
}

impl Default for SandboxConfig {
    fn default() -> Self {
        Self { enabled: true, writable: Vec::new() }
    }
}

/// The browser that you and the agent share.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct BrowserConfig {
    /// The Chrome, Chromium or Edge to start.
    pub executable: Option<PathBuf>,
    /// `false` stops the replay of the app's pages that looks for side effects after a turn.
    #[serde(rename = "sideEffects")]
    pub side_effects: Option<bool>,
}

/// The agent's use of your mouse and keyboard.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ComputerConfig {
    /// Stops the agent from any program while it has the mouse.
    pub stop_key: String,
}

impl Default for ComputerConfig {
    fn default() -> Self {
        Self { stop_key: "Ctrl+Alt+S".to_owned() }
    }
}

macro_rules! other_sections {
    ($($name:ident)*) => {
        /// Sections that are kept as they were written. Nothing acts on them.
        #[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
        #[serde(default)]
        pub struct OtherSections {
            $(pub $name: Option<Value>,)*
        }
    };
}

other_sections! {
    plugin settings
    handoff office policies self_improve_skills tfdesign
}

/// TF Code's sections that have no public description.
pub(crate) const TF_CODE_ONLY: &[&str] =
    &["handoff", "office", "policies", "self_improve_skills", "tfdesign"];
