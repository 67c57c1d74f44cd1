//! The turn loop, the call pipeline and the model's context.
//!
//! Nothing here knows a particular tool, a config file or a transport.

mod briefing;
mod history;
mod network;
mod pipeline;
mod rules;
mod session;
mod turn;

pub use briefing::Briefing;
pub use history::{Timeline, net_changes};
pub use network::ProjectNetwork;
pub use pipeline::{Child, ParentCall, Subagents};
pub use rules::Rules;
pub use session::{Observer, Session, StoredHistory, StoredPictures};
pub use turn::{
    Budget, Compaction, Course, Driver, Models, Prover, Stage, StreamRule, Turn, TurnSetup,
};
