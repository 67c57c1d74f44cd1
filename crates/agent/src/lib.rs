//! Porthole's own agent loop: model requests, compaction and stream rules.
//!
//! Nothing here knows a particular tool, the gate or a transport.

mod agent_loop;
mod compaction;
mod images;
mod partial_json;
mod requester;
mod stream_rules;
mod summary;
mod system_prompt;
mod token_budget;

pub use agent_loop::{AgentLoop, AgentSetup};
pub use compaction::Compaction;
pub use stream_rules::StreamRule;
pub use system_prompt::SystemPrompt;
