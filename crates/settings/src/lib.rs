//! The requests and tools that change the user's or a project's settings.

mod arguments;
mod definitions;
mod guests;
mod imports;
mod mcp;
mod providers;
mod rules;
mod tool;

use std::sync::Arc;

pub use arguments::SPECS;
use porthole_config::edit;
use porthole_models::Models;
use porthole_project::Projects;
use porthole_protocol::{ErrorCode, Failure, failure};
use porthole_tool::Spec;
use serde_json::Value;

type Result<T> = std::result::Result<T, Failure>;

#[derive(Clone)]
pub struct SettingsEditor {
    pub projects: Arc<Projects>,
    pub models: Models,
    /// The built-in tools, whose permission keys a rule is explained by.
    pub tools: Arc<[Spec<'static>]>,
}

impl SettingsEditor {
    pub(crate) fn set_config(&self, keys: &[&str], value: Value) -> Result<()> {
        edit::set(&self.projects.folders.dirs.config_file, keys, value)
            .map_err(failure(ErrorCode::Config))
    }
}
