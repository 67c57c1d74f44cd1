//! Layered settings, agent definitions, and where Porthole keeps its files.
//!
//! Every file becomes a tree that knows its line numbers (`node`). Other tools' spellings are
//! turned into ours (`respell`), the tree is checked against the schema (`conform`), and what a
//! project may not set yet is held back (`trust`). Only then are the layers merged (`load`).

mod agent;
mod claude;
mod config;
mod conform;
mod definitions;
mod dirs;
pub mod edit;
mod error;
mod extensions;
mod file;
mod foreign;
mod kanban;
mod keys;
mod load;
mod loops;
mod manage;
mod markdown;
mod mcp;
mod node;
mod outer;
mod placeholder;
mod plugins;
mod provider;
mod respell;
mod rules;
mod schema;
mod services;
mod settings;
mod source;
mod steering;
mod toothfairy;
mod trust;
mod voice;
mod workspace;

pub use agent::{Agent, AgentConfig, AgentMode, DEFAULT_AGENT, MANAGE_AGENT, PLAN_AGENT, Perk};
pub use config::{BrowserConfig, ComputerConfig, Config, OtherSections, Rights, SandboxConfig};
pub use definitions::{Definition, Instruction};
pub use dirs::{Dirs, NoHome};
pub use error::ConfigError;
pub use extensions::{CommandConfig, DelegateConfig, SearchConfig};
pub use kanban::{DatabaseConfig, KanbanConfig};
pub use keys::Keys;
pub use load::load;
pub use loops::{Loop, LoopError, LoopsConfig};
pub use manage::{Manager, Proposal, SetupError, markdown_file};
pub use mcp::McpConfig;
pub use plugins::PluginFile;
pub use provider::{
    Cost, Limit, Modalities, ModelConfig, ModelOptions, ProviderConfig, ProviderOptions,
};
pub use schema::schema;
pub use services::ServiceConfig;
pub use settings::Settings;
pub use steering::{CompactionConfig, ModelSwapConfig, OtherModelConfig, StreamRuleConfig};
pub use toothfairy::{ImageConfig, ToothFairyConfig};
pub use voice::{VoiceConfig, VoiceEndpoint, WhisperSize};
pub use workspace::{WorkspaceConfig, WorkspaceKind};
