//! Calls that a call makes: those of a batch, a script or a hook.

use std::sync::{Arc, Weak};

use async_trait::async_trait;
use futures::future::BoxFuture;
use porthole_protocol::{CallId, Event, Failure, ToolCall};
use porthole_tool::{Calls, InnerCall, InnerResult, Registered, Result, SubagentTask, ToolError};

use super::Pipeline;
use super::call::{Call, Origin};
use super::cap::ReplyBudget;
use crate::runner::ToolRunner;

const MAX_DEPTH: usize = 3;

pub(super) struct CallsPort {
    pub parent: Weak<Call>,
    pub of_hook: bool,
}

impl CallsPort {
    fn parent(&self) -> Result<Arc<Call>> {
        let parent = self.parent.upgrade().ok_or(ToolError::Cancelled)?;
        if parent.origin.depth >= MAX_DEPTH {
            return Err(ToolError::invalid("Calls are nested too deeply. Make this one directly."));
        }
        Ok(parent)
    }

    fn origin(&self, parent: &Arc<Call>) -> Origin {
        let hooked_call = self.of_hook.then(|| Arc::clone(parent));
        Origin {
            depth: parent.origin.depth + 1,
            stop: parent.ended.clone(),
            hooked_call: parent.origin.hooked_call.clone().or(hooked_call),
        }
    }
}

#[async_trait]
impl Calls for CallsPort {
    fn tools(&self) -> Vec<Arc<Registered>> {
        self.parent.upgrade().map(|call| call.runner.setup.tools.all()).unwrap_or_default()
    }

    async fn run(&self, calls: Vec<InnerCall>) -> Result<Vec<InnerResult>> {
        let parent = self.parent()?;
        run_nested(Arc::clone(&parent.runner), parent.id.clone(), self.origin(&parent), calls).await
    }

    fn run_in_background(&self, call: InnerCall) -> Result<()> {
        let parent = self.parent()?;
        let runner = &parent.runner;
        let origin = Origin { stop: runner.cancel.clone(), ..self.origin(&parent) };
        let subject = parent.shown.lock().label.subject.clone();
        let running = run_nested(Arc::clone(runner), parent.id.clone(), origin, vec![call]);
        runner.background.spawn(async move {
            let text = match running.await {
                Ok(results) => results.into_iter().map(|result| result.text).collect(),
                Err(error) => error.to_string(),
            };
            format!("The background task \"{subject}\" has ended:\n{text}")
        });
        Ok(())
    }

    async fn run_subagent(&self, task: SubagentTask) -> Result<String> {
        self.parent()?.run_subagent(task).await
    }
}

/// The future is boxed, since the pipeline calls itself here.
fn run_nested(
    runner: Arc<ToolRunner>,
    parent: CallId,
    origin: Origin,
    calls: Vec<InnerCall>,
) -> BoxFuture<'static, Result<Vec<InnerResult>>> {
    Box::pin(async move {
        let made = drive_all(&runner, &parent, &origin, calls).await.map_err(ToolError::failed)?;
        if origin.stop.is_cancelled() {
            return Err(ToolError::Cancelled);
        }
        Ok(made.iter().filter_map(|call| call.result.get().cloned()).collect())
    })
}

async fn drive_all(
    runner: &Arc<ToolRunner>,
    parent: &CallId,
    origin: &Origin,
    calls: Vec<InnerCall>,
) -> std::result::Result<Vec<Arc<Call>>, Failure> {
    let budget = Arc::new(ReplyBudget::new(runner.turn_context().limits, calls.len()));
    let mut pipeline = Pipeline::new(runner);
    let mut made = Vec::new();
    for InnerCall { tool, arguments } in calls {
        if origin.stop.is_cancelled() {
            break;
        }
        let (id, arguments) = (CallId::generate(), arguments.to_string());
        let written = ToolCall::new(id, tool, arguments);
        let call = Call::parse(runner, &written, false, &budget, origin.clone()).await;
        let nested =
            Event::CallNested { call: written.id, parent: parent.clone(), tool: call.tool.clone() };
        runner.session.record(nested).await?;
        pipeline.drive(Arc::clone(&call)).await?;
        made.push(call);
    }
    pipeline.wait_for_overlapping().await?;
    Ok(made)
}
