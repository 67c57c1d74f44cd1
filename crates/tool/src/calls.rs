//! Calls that a call makes. Each goes through the whole pipeline, and shows in the transcript.

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use porthole_protocol::{Effect, Image};
use serde_json::Value;

use crate::{PrepareContext, Registered, Result, Spec};

#[async_trait]
pub trait Calls: Send + Sync {
    /// The tools that a call can name.
    fn tools(&self) -> Vec<Arc<Registered>>;

    /// Runs the calls as a reply's calls are run, and returns a result for each.
    async fn run(&self, calls: Vec<InnerCall>) -> Result<Vec<InnerResult>>;

    /// Returns at once. The model gets the result at a later step, and the turn waits for it.
    fn run_in_background(&self, call: InnerCall) -> Result<()>;

    /// Runs a subagent to its end in a session of its own, and gives its last reply.
    async fn run_subagent(&self, task: SubagentTask) -> Result<String>;
}

#[derive(Clone, Debug)]
pub struct InnerCall {
    pub tool: String,
    pub arguments: Value,
}

#[derive(Clone, Debug)]
pub struct InnerResult {
    pub text: String,
    pub images: Vec<Image>,
    pub failed: bool,
}

#[derive(Clone, Debug)]
pub struct SubagentTask {
    pub agent: String,
    pub title: String,
    pub prompt: String,
}

/// Observes every call that runs, except the calls that hooks make.
#[async_trait]
pub trait ToolHook: Send + Sync {
    async fn on_event(
        &self,
        event: &ToolEvent<'_>,
        cx: &PrepareContext,
        calls: &Arc<dyn Calls>,
    ) -> Option<HookOutput>;
}

pub struct ToolEvent<'a> {
    pub phase: Phase,
    pub tool: Spec<'a>,
    pub arguments: &'a Value,
    /// The files and folders that the call declared it would read.
    pub read: &'a [PathBuf],
    /// The files that the call declared it would write. A command declares none.
    pub written: &'a [PathBuf],
    /// The call's result. Empty until the call has ended.
    pub text: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Started,
    Completed,
    Failed,
}

/// Goes to the model after the call's result.
#[derive(Debug, Default)]
pub struct HookOutput {
    pub text: String,
    pub effects: Vec<Effect>,
}

impl HookOutput {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), effects: Vec::new() }
    }
}
