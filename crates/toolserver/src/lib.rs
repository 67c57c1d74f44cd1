//! Serves Porthole's tools to other agents over MCP.
//!
//! Each transport turns a call into a [`ToolRequest`]. Whoever owns a turn takes that through
//! `toolrun`, so the same rules judge it as any call.

mod door;
mod handler;
mod port;
mod request;

pub use door::{Door, Visit};
pub use handler::{SERVER_NAME, ToolServer};
pub use port::{ToolPort, Transport};
pub use request::{Picture, ToolReply, ToolRequest, picture_of, run_tool};
