//! Takes a tool call from its arguments to its recorded result: parse, judge, ask, checkpoint, run.
//!
//! It needs a session, and no model or turn.

mod background;
pub mod command_hooks;
mod network;
mod offers;
mod pipeline;
mod rules;
mod runner;

pub use background::Background;
pub use network::ProjectNetwork;
pub use pipeline::{
    ForeignCall, ParentCall, Pipeline, SpeculativeRuns, Subagent, Subagents, USERS_REASON,
};
pub use rules::Rules;
pub use runner::{ToolRunner, ToolSetup};
