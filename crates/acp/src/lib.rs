//! Runs another coding agent, a guest, over the Agent Client Protocol.
//!
//! A guest runs its own tools, so the sandbox is around its whole process. Nothing here knows the
//! gate, the proofs or a particular tool of ours.

mod backend;
mod call;
mod connection;
mod exchange;
mod guest;
mod install;
mod known;
mod launch;
mod messages;
mod permission;
mod prompt;
mod transcript;

pub use backend::{GuestBackend, GuestSetup};
pub use guest::{Guest, Guests};
use porthole_protocol::Failure;

type Result<T> = std::result::Result<T, Failure>;
