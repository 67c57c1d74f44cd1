//! The Tool trait, its contexts and ports, and the registry.
//!
//! A tool declares and the pipeline decides: `prepare` says what a call needs and changes nothing,
//! and `run` gets a [`RunContext`], which only a grant from the policy can make.

mod aliases;
mod calls;
mod context;
mod error;
mod output;
mod plan;
mod ports;
mod registry;
mod repair;
mod schema;
mod services;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

pub use calls::{
    Calls, HookOutput, InnerCall, InnerResult, Phase, SubagentTask, ToolEvent, ToolHook,
};
pub use context::{Limits, PrepareContext, RunContext, TurnContext, sandbox_limits};
pub use error::{Result, ToolError};
pub use output::Output;
pub use plan::Plan;
pub use ports::{
    DenyRules, PermissionCheck, Pictures, Ports, Progress, SessionState, UserPrompter,
};
pub use registry::{Job, Parsed, Registered, Registry, ToolSource};
pub use services::{Cards, Consult, History, Passage};

pub trait Tool: Send + Sync + 'static {
    /// Its doc comments become the descriptions that the model reads, and cost tokens.
    type Args: DeserializeOwned + JsonSchema + Send;
    type Job: Send + 'static;

    fn spec(&self) -> Spec<'_>;

    /// A tool that is defined outside of Porthole brings a schema of its own.
    fn parameters(&self) -> serde_json::Value {
        schema::of::<Self::Args>()
    }

    /// Its arguments go to another program, which alone can judge them, so they are not repaired.
    const TAKES_ARGUMENTS_AS_GIVEN: bool = false;

    fn prepare(
        &self,
        args: Self::Args,
        cx: &PrepareContext,
    ) -> impl Future<Output = Result<Plan<Self::Job>>> + Send;

    /// After [`RunContext::cancelled`] it has a moment to return what it has. Then it is dropped.
    fn run(&self, job: Self::Job, cx: &RunContext) -> impl Future<Output = Result<Output>> + Send;
}

#[derive(Clone, Copy, Debug)]
pub struct Spec<'a> {
    pub name: &'a str,
    /// The permission that, when denied outright, takes the tool away.
    pub key: &'a str,
    pub description: &'a str,
    /// Listed by name only, until `tool_search` or a call loads it.
    pub deferred: bool,
}
