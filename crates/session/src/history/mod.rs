//! Folds over a session's log. They do no I/O.

mod abridge;
mod context;
mod conversation;
mod passages;
mod pinned;
mod prompt;
mod size;

#[cfg(test)]
mod tests;
mod timeline;

pub use abridge::abridge;
pub use context::{Context, is_reply};
pub use conversation::{Conversation, LoadedTool, TurnState};
pub use passages::passages;
pub use size::{BYTES_PER_TOKEN, preamble_tokens, shorten, tokens_of};
pub use timeline::{Timeline, net_changes};
