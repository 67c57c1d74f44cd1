//! JavaScript in a sandbox: the script tool, and plugins.
//!
//! QuickJS has no files, network or processes of its own. Code acts only by calling tools, and
//! each such call goes through the pipeline.

mod built_in;
mod plugin;
mod sandbox;
mod tf_tooling;
mod tool;

pub use built_in::{BUILT_IN, BuiltIn, Recommend};
pub use plugin::{Plugin, PluginError};
use porthole_tool::{Spec, Tool};
pub use tf_tooling::TfTooling;
pub use tool::Script;

/// The built-in tools of this crate.
pub const SPECS: &[Spec<'static>] = &[Script::SPEC, Recommend::SPEC, TfTooling::SPEC];
