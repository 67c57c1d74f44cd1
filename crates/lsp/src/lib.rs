//! Language servers, and the tool that asks them. Each starts on its first use, in the sandbox.

mod client;
mod documents;
mod edits;
mod error;
mod initialize;
mod languages;
mod new_errors;
mod positions;
mod queries;
mod servers;
mod tool;
mod tsserver;
mod wire;

pub use new_errors::NewErrors;
use porthole_tool::{Spec, Tool};
pub use servers::{Launcher, Pool};
pub use tool::Lsp;

/// The built-in tools of this crate.
pub const SPECS: &[Spec<'static>] = &[Lsp::SPEC];
