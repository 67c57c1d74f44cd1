//! Folds over a session's log. They do no I/O.

mod context;
mod conversation;
mod digest;
mod keepsakes;
mod passages;
mod prompt;
mod size;
#[cfg(test)]
mod tests;
mod timeline;

pub(crate) use context::{Context, is_reply};
pub(crate) use conversation::Conversation;
pub(crate) use digest::digest;
pub(crate) use passages::passages;
pub(crate) use size::{BYTES_PER_TOKEN, preamble_tokens, shorten, tokens_of};
pub use timeline::{Timeline, net_changes};
