//! How the features above this crate give a turn their tools.

use std::sync::OnceLock;

use porthole_config::Agent;
use porthole_project::LoadedProject;
use porthole_protocol::SessionId;
use porthole_tool::Registry;

/// The turn that tools are being chosen for.
pub struct ToolScope<'a> {
    pub project: &'a LoadedProject,
    pub session: &'a SessionId,
    pub agent: &'a Agent,
    /// The model takes images.
    pub vision: bool,
}

pub trait ToolProvider: Send + Sync {
    fn add_tools(&self, scope: &ToolScope<'_>, tools: &mut Registry);
}

/// Set once all features are built. Some of them start turns, so [`Turns`](crate::Turns) holds this
/// weakly.
pub type ToolProviders = OnceLock<Vec<Box<dyn ToolProvider>>>;
