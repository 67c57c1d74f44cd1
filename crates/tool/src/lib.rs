//! The Tool trait, its contexts and ports, and the registry.
//!
//! A tool declares and the pipeline decides: `prepare` says what a call needs and changes nothing,
//! and `run` gets a [`RunContext`], whose workspace refuses whatever was not declared and granted.

mod aliases;
mod calls;
mod context;
mod error;
mod granted;
mod output;
mod plan;
mod ports;
mod project_files;
mod registry;
mod repair;
mod schema;
mod services;
mod spec;

pub use calls::{
    Calls, HookOutput, InnerCall, InnerResult, Phase, SubagentTask, ToolEvent, ToolHook,
};
pub use context::{AcceptedPlan, Limits, PrepareContext, RunContext, TurnContext};
pub use error::{Result, ToolError};
pub use granted::{ChangedFiles, GrantedWorkspace, sandbox_limits};
pub use output::Output;
pub use plan::Plan;
pub use porthole_policy::{PLANS_FOLDER, ToolRisk};
pub use ports::{
    DenyRules, PermissionCheck, Pictures, Ports, Progress, SessionState, UserPrompter,
};
pub use project_files::{ProjectFiles, WeakProjectFiles};
pub use registry::{Parsed, PreparedCall, Registered, Registry, ToolSource};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
pub use services::{Cards, History, HistoryEntry, ModelClient};
pub use spec::{Category, Spec, ToolKind};

pub trait Tool: Send + Sync + 'static {
    /// Its doc comments become the descriptions that the model reads, and cost tokens.
    type Args: DeserializeOwned + JsonSchema + Send;
    type Prepared: Send + 'static;

    const SPEC: Spec<'static>;

    /// Override this where a part of the spec is known only at run time.
    fn spec(&self) -> Spec<'_> {
        Self::SPEC
    }

    /// A tool that is defined outside of Porthole brings a schema of its own.
    fn parameters(&self) -> serde_json::Value {
        schema::of::<Self::Args>()
    }

    /// Set where the arguments go to another program, which alone can judge them. They are then not
    /// repaired.
    const TAKES_ARGUMENTS_AS_GIVEN: bool = false;

    fn prepare(
        &self,
        args: Self::Args,
        cx: &PrepareContext,
    ) -> impl Future<Output = Result<Plan<Self::Prepared>>> + Send;

    /// After [`RunContext::cancelled`] fires, the tool has a short grace period to return. Then its
    /// future is dropped.
    fn run(
        &self,
        prepared: Self::Prepared,
        cx: &RunContext,
    ) -> impl Future<Output = Result<Output>> + Send;
}
