//! Asks the model, runs its calls, and again, until it has no more.

use std::sync::Arc;

use async_trait::async_trait;
use porthole_models::{ModelHandle, ProjectModels};
use porthole_protocol::{ErrorCode, Event, Failure, Finish};
use porthole_session::{AgentBackend, Session, StopReason};
use porthole_toolrun::{Pipeline, ToolRunner};
use tokio_util::sync::CancellationToken;

use crate::compaction::Compaction;
use crate::requester::ModelRequester;
use crate::stream_rules::StreamRule;

const MAX_UNFINISHED_THOUGHTS: u32 = 3;
const THINK_LESS: &str = "Your reply reached its token limit while you were thinking, so nothing was \
    done. Think briefly, and take the next step.";
const ONLY_THINKS: &str = "The model keeps using up its reply's limit on thinking. Choose a lower \
    variant, or raise the model's limit.output in the config";

pub struct AgentSetup {
    pub model: ModelHandle,
    /// The other models that the project's settings can name.
    pub models: Arc<ProjectModels>,
    pub compaction: Compaction,
    pub stream_rules: Vec<StreamRule>,
    pub system_prompt: String,
    pub temperature: Option<f64>,
    pub top_p: Option<f64>,
    /// The tool that a reply with no calls is taken to call.
    pub implied_call: Option<String>,
}

/// What every step of the loop works with.
pub(crate) struct Turn {
    pub session: Arc<Session>,
    pub setup: AgentSetup,
    pub runner: Arc<ToolRunner>,
    pub cancel: CancellationToken,
}

pub struct AgentLoop {
    turn: Arc<Turn>,
    requester: ModelRequester,
    pipeline: Pipeline,
}

impl AgentLoop {
    pub fn new(runner: Arc<ToolRunner>, mut setup: AgentSetup) -> Self {
        let session = Arc::clone(&runner.session);
        // The system prompt holds the project's instruction files, which may hold secrets.
        setup.system_prompt = session.mask().apply(&setup.system_prompt).into_owned();
        runner.adapt_to(setup.model.model.info());
        let pipeline = Pipeline::new(&runner);
        let cancel = runner.cancel.clone();
        let turn = Arc::new(Turn { session, setup, runner, cancel });
        Self { requester: ModelRequester::new(Arc::clone(&turn)), pipeline, turn }
    }
}

#[async_trait]
impl AgentBackend for AgentLoop {
    async fn run(&mut self) -> Result<StopReason, Failure> {
        let Turn { session, runner, cancel, .. } = self.turn.as_ref();
        let budget = session.budget();
        let mut unfinished_thoughts = 0;
        while !cancel.is_cancelled() {
            budget.check()?;
            runner.background.deliver_reports(session).await?;
            session.record_if(|now| !now.queued.is_empty(), Event::PromptsDelivered).await?;
            if runner.needs_new_setup() {
                return Ok(StopReason::Reconfigure);
            }
            budget.take_step()?;
            let Some((reply, speculative_runs)) = self.requester.next_reply().await? else {
                continue;
            };
            if reply.calls().next().is_some() {
                unfinished_thoughts = 0;
                self.pipeline.run_calls(&reply, speculative_runs).await?;
                if let Some(message) = session.conversation().loop_failure.clone() {
                    return Err(Failure::new(ErrorCode::Limit, message));
                }
            } else if reply.finish == Finish::Length && reply.text().trim().is_empty() {
                unfinished_thoughts += 1;
                if unfinished_thoughts == MAX_UNFINISHED_THOUGHTS {
                    return Err(Failure::new(ErrorCode::Limit, ONLY_THINKS));
                }
                session.record(Event::Reported { text: THINK_LESS.to_owned() }).await?;
            } else if !runner.background.wait(session, cancel).await {
                return Ok(StopReason::Done);
            }
        }
        Ok(StopReason::Cancelled)
    }
}
