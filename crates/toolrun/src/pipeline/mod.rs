//! The one way that every call goes: repair and parse, check for repeats, wait for its turn,
//! prepare, the user's hooks, policy, ask, checkpoint, record its start, run, cap the output, record its result.

mod approval;
mod call;
mod cap;
mod command_hooks;
mod execute;
mod hooks;
mod nested;
mod outside;
mod ports;
mod repeats;
mod speculation;
mod subagent;

use std::sync::Arc;

pub use approval::USERS_REASON;
pub(crate) use approval::refusal_text;
use call::{Call, Origin};
use cap::ReplyBudget;
pub use outside::ForeignCall;
use porthole_policy::{DOOM_LOOP_KEY, Grant};
use porthole_protocol::{Access, ErrorCode, Failure, Finish, Reply, ToolCall};
use porthole_tool::{Plan, PreparedCall, ToolError};
use repeats::Repeats;
pub use speculation::SpeculativeRuns;
pub use subagent::{ParentCall, Subagent, Subagents};
use tokio::task::JoinSet;

use crate::runner::ToolRunner;

/// A reply with more overlapping calls runs them in groups of this size.
const MAX_OVERLAPPING: usize = 16;

pub struct Pipeline {
    runner: Arc<ToolRunner>,
    repeats: Repeats,
    /// Calls that change nothing, each with its place among the turn's calls.
    overlapping: JoinSet<Result<(usize, String), Failure>>,
    /// An earlier call of this reply may have outdated what was read ahead.
    has_side_effects: bool,
}

impl Pipeline {
    pub fn new(runner: &Arc<ToolRunner>) -> Self {
        Self {
            runner: Arc::clone(runner),
            repeats: Repeats::default(),
            overlapping: JoinSet::new(),
            has_side_effects: false,
        }
    }

    /// Calls that had not started when the turn was stopped get their result as it ends.
    pub async fn run_calls(
        &mut self,
        reply: &Reply,
        mut speculative_runs: SpeculativeRuns,
    ) -> Result<(), Failure> {
        self.has_side_effects = false;
        let calls: Vec<&ToolCall> = reply.calls().collect();
        let budget = Arc::new(ReplyBudget::new(self.runner.turn_context().limits, calls.len()));
        for (index, written) in calls.iter().enumerate() {
            if self.runner.cancel.is_cancelled() || self.repeats.is_exhausted() {
                break;
            }
            let may_be_cut = reply.finish == Finish::Length && index + 1 == calls.len();
            let origin = Origin { depth: 0, stop: self.runner.cancel.clone(), hooked_call: None };
            let call = Call::parse(&self.runner, written, may_be_cut, &budget, origin).await;
            *call.speculative_run.lock() =
                speculative_runs.take(written).filter(|_| !self.has_side_effects);
            self.drive(call).await?;
        }
        self.wait_for_overlapping().await?;
        if self.repeats.is_exhausted() {
            let message = "The model kept making the same call with the same result, so the turn \
                           was ended. Tell it what to try instead, or choose a stronger model";
            return Err(Failure::new(ErrorCode::Limit, message));
        }
        Ok(())
    }

    async fn drive(&mut self, call: Arc<Call>) -> Result<(), Failure> {
        if self.runner.is_outdated() {
            let why = "This was not run, since an earlier call changed your folder, mode or step. \
                       Make the call again if it still fits.";
            return call.fail(ToolError::invalid(why)).await.map(drop);
        }
        if self.repeats.is_same_as_last(&call) || self.overlapping.len() == MAX_OVERLAPPING {
            self.wait_for_overlapping().await?;
        }
        let place = self.repeats.note_call(&call);
        let prepared = self.prepare(&call).await?;

        let waits = prepared.as_ref().is_ok_and(|plan| plan.waits);
        if self.repeats.is_stuck()
            && !waits
            && let Err(error) = authorize_repeat(&call).await
        {
            self.repeats.note_refusal();
            return call.fail(error).await.map(drop);
        }
        let result_text = match granted(&call, prepared).await {
            Ok((plan, grant)) if plan.overlaps => {
                self.overlapping
                    .spawn(async move { Ok((place, call.execute(plan, grant).await?)) });
                return Ok(());
            }
            Ok((plan, grant)) => {
                self.has_side_effects = true;
                call.execute(plan, grant).await?
            }
            Err(error) => call.fail(error).await?,
        };
        self.repeats.note_result(place, result_text);
        Ok(())
    }

    /// Only a plan tells whether its call may overlap others. One that may not is made again when
    /// they are done, since it may build on them: an edit on the read before it, say.
    async fn prepare(
        &mut self,
        call: &Arc<Call>,
    ) -> Result<Result<Plan<PreparedCall>, ToolError>, Failure> {
        if !self.overlapping.is_empty() {
            match call.prepare_without_asking().await {
                Ok(plan) if plan.overlaps => return Ok(Ok(plan)),
                _ => self.wait_for_overlapping().await?,
            }
        }
        Ok(call.prepare().await)
    }

    async fn wait_for_overlapping(&mut self) -> Result<(), Failure> {
        while let Some(joined) = self.overlapping.join_next().await {
            let finished = joined.map_err(|panic| Failure::new(ErrorCode::Internal, panic))?;
            let (place, result_text) = finished?;
            self.repeats.note_result(place, result_text);
        }
        Ok(())
    }
}

async fn authorize_repeat(call: &Call) -> Result<(), ToolError> {
    let repeat = Access::Named { key: DOOM_LOOP_KEY.to_owned(), subject: call.tool.clone() };
    match call.authorize(&[repeat]).await {
        Err(ToolError::Refused(why)) => Err(ToolError::Refused(format!(
            "You have made this same call twice with the same result. Try something else. {why}"
        ))),
        other => other.map(drop),
    }
}

async fn granted(
    call: &Call,
    prepared: Result<Plan<PreparedCall>, ToolError>,
) -> Result<(Plan<PreparedCall>, Grant), ToolError> {
    let plan = prepared?;
    call.run_pre_hooks(&plan.accesses).await?;
    let grant = call.authorize(&plan.accesses).await?;
    Ok((plan, grant))
}
