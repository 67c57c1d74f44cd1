//! Layered settings, agent definitions, and where Porthole keeps its files.
//!
//! Every file becomes a tree that knows its line numbers (`node`). Other tools' spellings are
//! turned into ours (`dialects`), the tree is checked against the schema (`validate`), and what a
//! project may not set yet is held back (`trust`). Only then are the layers merged (`load`).

mod acp;
mod agent;
mod claude;
mod config;
mod context;
mod definitions;
mod dialects;
mod dirs;
pub mod edit;
mod error;
mod extensions;
mod file;
mod foreign;
pub mod imports;
mod instructions;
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
mod rules;
mod schema;
mod services;
mod settings;
mod source;
mod tool_names;
mod toothfairy;
mod trust;
mod validate;
mod voice;
mod workspace;

pub use acp::AcpConfig;
pub use agent::{Agent, AgentConfig, AgentMode, DEFAULT_AGENT, MANAGE_AGENT, PLAN_AGENT, Perk};
pub use config::{
    BrowserConfig, ComputerConfig, Config, OtherSections, Permissions, SandboxConfig,
};
pub use context::{CompactionConfig, ModelSwapConfig, OtherModelConfig, StreamRuleConfig};
pub use definitions::Definition;
pub use dirs::{Dirs, NoHome};
pub use error::ConfigError;
pub use extensions::{CommandConfig, DelegateConfig, SearchConfig};
pub use imports::ImportConfig;
pub use instructions::Instruction;
pub use kanban::{DatabaseConfig, KanbanConfig};
pub use keys::Keys;
pub use load::load;
pub use loops::{Loop, LoopError, LoopsConfig};
pub use manage::{ConfigChangeError, Manager, Proposal, markdown_file};
pub use mcp::McpConfig;
pub use plugins::PluginFile;
pub use provider::{
    CatalogueConfig, Cost, Limit, Modalities, ModelConfig, ModelOptions, ProviderConfig,
    ProviderOptions,
};
pub use schema::schema;
pub use services::ServiceConfig;
pub use settings::Settings;
pub use toothfairy::{ImageConfig, ToothFairyConfig};
pub use voice::{VoiceConfig, VoiceEndpoint, WhisperSize};
pub use workspace::{WorkspaceConfig, WorkspaceKind};
