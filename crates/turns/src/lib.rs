//! Sets a turn up, runs its agent, and holds the result to the gate and the proofs.

mod checks;
mod guests;
mod long_sessions;
mod loops;
mod old_code;
mod plugins;
mod providers;
mod setup;
mod start;
mod subagents;
mod toolbox;
mod turn;
mod visits;
mod worker;

pub use loops::attach_loop;
pub use old_code::VersionProver;
use porthole_protocol::Failure;
pub use providers::{ToolProvider, ToolProviders, ToolScope};
pub use start::Turns;
pub use toolbox::{Toolbox, subagents, tool_specs};
pub use worker::Worker;

type Result<T> = std::result::Result<T, Failure>;
