//! The tools, rules and workspace that a session's calls run with.

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::RwLock;
use porthole_protocol::{
    Changes, CommandHook, ErrorCode, Failure, ModelInfo, SkippedFile, failure,
};
use porthole_session::{Session, TurnState};
use porthole_tool::{Limits, Registry, ToolHook, TurnContext};
use porthole_workspace::{Checkpoint, CheckpointId, Scope, Workspace};
use tokio_util::sync::CancellationToken;

use crate::background::Background;
use crate::command_hooks::{CommandHooks, HookContext, HookReply};
use crate::pipeline::{ParentCall, Subagents};
use crate::rules::Rules;

pub struct ToolSetup {
    pub tools: Arc<Registry>,
    pub hooks: Vec<Arc<dyn ToolHook>>,
    pub command_hooks: CommandHooks,
    pub rules: Arc<Rules>,
    pub workspace: Arc<dyn Workspace>,
    /// The project that keeps the "Always" answers.
    pub project: PathBuf,
    pub gate: Option<String>,
    pub secret_variables: Vec<String>,
    /// Gives the mask for the passwords that the user has typed in the browser so far.
    pub passwords: Box<dyn Fn() -> Arc<porthole_text::Mask> + Send + Sync>,
    /// Someone is there to answer. Otherwise what would ask is refused.
    pub attended: bool,
    /// Commands run in a sandbox.
    pub sandboxed: bool,
    /// The state that this set-up was made for. A subagent has none, since its set-up never changes.
    pub state: Option<TurnState>,
    /// Absent for a subagent, which starts no others.
    pub subagents: Option<Arc<dyn Subagents>>,
    /// Present for a subagent.
    pub parent: Option<ParentCall>,
}

pub struct ToolRunner {
    pub session: Arc<Session>,
    pub setup: ToolSetup,
    pub background: Background,
    pub cancel: CancellationToken,
    context: RwLock<Arc<TurnContext>>,
}

impl ToolRunner {
    pub fn new(
        session: Arc<Session>,
        setup: ToolSetup,
        background: Background,
        cancel: CancellationToken,
    ) -> Arc<Self> {
        session.register_policy(setup.rules.own_policy());
        let context = RwLock::new(Arc::new(TurnContext {
            vision: false,
            limits: Limits::FULL,
            gate: setup.gate.clone(),
            secret_variables: setup.secret_variables.clone(),
        }));
        Arc::new(Self { session, setup, background, cancel, context })
    }

    pub fn turn_context(&self) -> Arc<TurnContext> {
        Arc::clone(&self.context.read())
    }

    /// Fits results to the model that reads them.
    pub fn adapt_to(&self, model: &ModelInfo) {
        let mut shared = self.context.write();
        let context = Arc::make_mut(&mut shared);
        context.vision = model.vision;
        context.limits = Limits::for_window(model.context);
    }

    /// For another agent, which knows best what its model can see.
    pub fn send_images(&self) {
        Arc::make_mut(&mut self.context.write()).vision = true;
    }

    pub fn needs_new_setup(&self) -> bool {
        self.setup.state.as_ref().is_some_and(|state| *state != self.session.conversation().state)
    }

    /// Whether calls that were written earlier would run in the wrong folder, mode or step.
    pub(crate) fn is_outdated(&self) -> bool {
        let Some(state) = &self.setup.state else { return false };
        let now = &self.session.conversation().state;
        (now.mode, &now.run, now.moves) != (state.mode, &state.run, state.moves)
    }

    /// What a subagent's jobs write later belongs to the chat that the person can undo.
    pub fn project_scope(&self, id: CheckpointId, also: Vec<PathBuf>) -> Scope {
        let chat = self.setup.parent.as_ref().map_or(&self.session, |parent| &parent.session);
        Scope::Project { also, id, session: chat.id().clone() }
    }

    /// A hook may change files, as a formatter does, so it is checkpointed like any command.
    pub async fn run_hook(
        &self,
        hook: &CommandHook,
        input: serde_json::Value,
    ) -> Result<(HookReply, Changes), Failure> {
        let ToolSetup { command_hooks, rules, workspace, secret_variables, passwords, .. } =
            &self.setup;
        let id = CheckpointId::generate();
        let checkpoint = workspace.checkpoint(self.project_scope(id, Vec::new())).await;
        let checkpoint = checkpoint.map_err(failure(ErrorCode::Files))?;
        let context = HookContext {
            session: self.session.id(),
            rules,
            workspace: workspace.as_ref(),
            secret_variables,
            cancel: &self.cancel,
            checkpoint: Some(id),
        };
        let mut reply = command_hooks.run(hook, input, &context).await;
        reply.text = passwords().apply(&reply.text).into_owned();
        Ok((reply, self.changes_since(checkpoint).await))
    }

    /// A failure to tell what changed is itself told, as a file that was skipped.
    pub async fn changes_since(&self, checkpoint: Checkpoint) -> Changes {
        let workspace = &self.setup.workspace;
        workspace.changes_since(checkpoint).await.unwrap_or_else(|error| {
            let lost = SkippedFile { path: workspace.root().to_owned(), reason: error.to_string() };
            Changes { files: Vec::new(), skipped: vec![lost] }
        })
    }
}
