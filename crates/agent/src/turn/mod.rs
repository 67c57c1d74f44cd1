//! One turn: ask the model, run its calls, and again, until it has no more.

mod background;
mod budget;
mod gate;
mod gauge;
mod images;
mod offers;
mod room;
mod stage;
mod step;
mod stream_rules;
mod summary;
mod written;

use std::ops::ControlFlow;
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::sync::Arc;

use futures::FutureExt;
use parking_lot::RwLock;
use porthole_llm::{Model, Reasoning};
use porthole_protocol::{
    Changes, ErrorCode, Event, Failure, Live, ModelInfo, Outcome, Preset, Prompt, SessionId,
    SkippedFile,
};
use porthole_tool::{Limits, Registry, ToolHook, TurnContext};
use porthole_workspace::{Checkpoint, CheckpointId, Scope, Workspace};
use tokio_util::sync::CancellationToken;

use crate::pipeline::{ParentCall, Pipeline, Subagents};
use crate::{Rules, Session};
use background::Background;
pub use budget::Budget;
use gate::GateCycles;
pub use gate::Prover;
pub use room::Compaction;
pub use stage::{Course, Stage};
use step::Asker;
pub use step::{Driver, Models};
pub use stream_rules::StreamRule;

/// All that is settled before a turn begins.
pub struct TurnSetup {
    pub agent: String,
    pub preset: Preset,
    pub model: Arc<dyn Model>,
    /// The person's choice, which `reasoning` follows from.
    pub variant: Option<String>,
    pub reasoning: Reasoning,
    pub models: Arc<dyn Models>,
    pub compaction: Compaction,
    pub stream_rules: Vec<StreamRule>,
    pub system_prompt: String,
    pub temperature: Option<f64>,
    pub top_p: Option<f64>,
    pub budget: Budget,
    pub tools: Arc<Registry>,
    pub listeners: Vec<Arc<dyn ToolHook>>,
    /// Absent for a subagent, which starts no others.
    pub subagents: Option<Arc<dyn Subagents>>,
    /// What it was made for.
    pub stage: Stage,
    /// Absent for a subagent, whose set-up never changes.
    pub course: Option<Arc<dyn Course>>,
    /// The tool that a reply with no calls is taken to call.
    pub implied_call: Option<String>,
    /// Set for a subagent as it starts.
    pub parent: Option<ParentCall>,
    pub rules: Arc<Rules>,
    pub workspace: Arc<dyn Workspace>,
    /// Whose "Always" answers are kept.
    pub project: PathBuf,
    pub gate: Option<String>,
    /// Absent for a turn that could not mend what a proof finds, and for a subagent.
    pub prover: Option<Arc<dyn Prover>>,
    pub secret_variables: Vec<String>,
    /// Someone is there to answer. Otherwise what would ask is refused.
    pub attended: bool,
    /// Commands run in a sandbox.
    pub sandboxed: bool,
}

pub struct Turn {
    pub(crate) session: Arc<Session>,
    pub(crate) setup: TurnSetup,
    situation: RwLock<Arc<TurnContext>>,
    pub(crate) background: Background,
    pub(crate) cancel: CancellationToken,
}

impl Turn {
    /// The prompt is stored when this returns.
    pub async fn begin(
        session: Arc<Session>,
        prompt: Prompt,
        setup: TurnSetup,
        cancel: CancellationToken,
    ) -> Result<Arc<Self>, Failure> {
        let model = setup.model.info();
        let started = Event::TurnStarted {
            prompt,
            agent: setup.agent.clone(),
            model: model.id.clone(),
            preset: setup.preset,
            context: model.context,
            variant: setup.variant.clone(),
            mode: setup.stage.mode,
        };
        session.renew_mask(setup.workspace.as_ref()).await;
        session.record(started).await?;
        Ok(Self::new(session, setup, Background::default(), cancel))
    }

    fn new(
        session: Arc<Session>,
        mut setup: TurnSetup,
        background: Background,
        cancel: CancellationToken,
    ) -> Arc<Self> {
        session.limits.follow(&setup);
        // It holds the project's instruction files.
        setup.system_prompt = session.mask().apply(&setup.system_prompt).into_owned();
        let model = setup.model.info();
        let situation = RwLock::new(Arc::new(TurnContext {
            vision: model.vision,
            limits: Limits::for_window(model.context),
            gate: setup.gate.clone(),
            secret_variables: setup.secret_variables.clone(),
        }));
        Arc::new(Self { session, setup, situation, background, cancel })
    }

    pub fn session_id(&self) -> &SessionId {
        self.session.id()
    }

    pub fn setup(&self) -> &TurnSetup {
        &self.setup
    }

    pub(crate) fn turn_context(&self) -> Arc<TurnContext> {
        Arc::clone(&self.situation.read())
    }

    /// For a model that takes over in mid-turn.
    fn adapt_to(&self, model: &ModelInfo) {
        let mut shared = self.situation.write();
        let situation = Arc::make_mut(&mut shared);
        (situation.vision, situation.limits) = (model.vision, Limits::for_window(model.context));
    }

    pub async fn run(self: Arc<Self>) {
        let outcome = match AssertUnwindSafe(self.take_stages()).catch_unwind().await {
            Ok(Ok(Outcome::Done)) => return,
            Ok(Ok(outcome)) => outcome,
            Ok(Err(failure)) => Outcome::Failed { failure },
            Err(_) => {
                let message = "Porthole met a fault of its own. Send the prompt again, and please \
                               report this with what the log says";
                Outcome::Failed { failure: Failure::new(ErrorCode::Internal, message) }
            }
        };
        self.cancel.cancel();
        self.background.end().await;
        if let Err(failure) = self.session.end_turn(outcome).await {
            self.session.live(Live::Aborted { failure });
        }
    }

    /// What a subagent's jobs write later belongs to the chat that the person can undo.
    pub(crate) fn project_scope(&self, id: CheckpointId, also: Vec<PathBuf>) -> Scope {
        let chat = self.setup.parent.as_ref().map_or(&self.session, |parent| &parent.session);
        Scope::Project { also, id, session: chat.id().clone() }
    }

    /// A failure to tell what changed is itself told, as a file that was skipped.
    pub(crate) async fn changes_since(&self, checkpoint: Checkpoint) -> Changes {
        let workspace = &self.setup.workspace;
        workspace.changes_since(checkpoint).await.unwrap_or_else(|error| {
            let lost = SkippedFile { path: workspace.root().to_owned(), reason: error.to_string() };
            Changes { files: Vec::new(), skipped: vec![lost] }
        })
    }

    /// With `Done`, the turn's end is recorded already.
    async fn take_stages(self: &Arc<Self>) -> Result<Outcome, Failure> {
        let mut turn = Arc::clone(self);
        loop {
            match turn.take_steps().await? {
                ControlFlow::Continue(restaged) => turn = restaged,
                ControlFlow::Break(outcome) => return Ok(outcome),
            }
        }
    }

    async fn take_steps(self: &Arc<Self>) -> Result<ControlFlow<Outcome, Arc<Self>>, Failure> {
        let mut asker = Asker::new(self);
        let mut pipeline = Pipeline::new(self);
        let mut gate = GateCycles::default();
        while !self.cancel.is_cancelled() {
            self.setup.budget.check()?;
            self.deliver_reports().await?;
            self.session.record_if(|now| !now.queued.is_empty(), Event::PromptsDelivered).await?;
            if let Some(restaged) = self.restaged().await? {
                return Ok(ControlFlow::Continue(restaged));
            }
            self.setup.budget.take_step()?;
            let Some((reply, head_starts)) = asker.next_reply().await? else {
                continue;
            };
            if reply.calls().next().is_some() {
                pipeline.run_calls(&reply, head_starts).await?;
                if let Some(message) = self.session.conversation().exhaustion.clone() {
                    return Err(Failure::new(ErrorCode::Limit, message));
                }
                continue;
            }
            if self.wait_for_background().await || !gate.passes(self).await? {
                continue;
            }
            // A prompt that was typed during the last reply keeps the turn going.
            let done = Event::TurnEnded { outcome: Outcome::Done };
            if self.session.record_if(|now| now.queued.is_empty(), done).await? {
                return Ok(ControlFlow::Break(Outcome::Done));
            }
        }
        Ok(ControlFlow::Break(Outcome::Stopped))
    }
}
