//! Runs calls that only read while their reply is still streaming.
//!
//! Nothing of such a run is recorded. Once the reply is whole, the call goes through the pipeline
//! like any other, and takes the output in place of running. So a reply that breaks off leaves no
//! trace, and nothing is asked about a call that may never be made.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use porthole_protocol::{Access, Part, ToolCall};
use porthole_tool::{Output, RunContext};
use tokio_util::task::AbortOnDropHandle;

use super::MAX_OVERLAPPING;
use super::call::{Call, Origin, catch_panic};
use super::cap::ReplyBudget;
use crate::runner::ToolRunner;

/// Gives nothing for a call that does more than read, needs the person, or failed.
pub(super) type SpeculativeRun = AbortOnDropHandle<Option<Output>>;

#[derive(Default)]
pub struct SpeculativeRuns {
    parts_seen: usize,
    started: Vec<(ToolCall, SpeculativeRun)>,
}

impl SpeculativeRuns {
    /// A call is whole once the model has gone on to something else.
    pub fn look_at(&mut self, runner: &Arc<ToolRunner>, parts: &[Part]) {
        let Some((_, finished)) = parts.split_last() else { return };
        for part in finished.iter().skip(self.parts_seen) {
            if let Part::Call { call } = part
                && self.started.len() < MAX_OVERLAPPING
            {
                let run = runner.background.track(read_ahead(Arc::clone(runner), call.clone()));
                self.started.push((call.clone(), AbortOnDropHandle::new(run)));
            }
        }
        self.parts_seen = finished.len();
    }

    /// Finds the run by the call's name and arguments, since a call's id may change when its reply ends.
    pub fn take(&mut self, call: &ToolCall) -> Option<SpeculativeRun> {
        let is_same =
            |early: &ToolCall| early.name == call.name && early.arguments == call.arguments;
        let place = self.started.iter().position(|(early, _)| is_same(early))?;
        Some(self.started.remove(place).1)
    }
}

async fn read_ahead(runner: Arc<ToolRunner>, written: ToolCall) -> Option<Output> {
    let budget = Arc::new(ReplyBudget::new(runner.turn_context().limits, 1));
    let origin = Origin { depth: 0, stop: runner.cancel.clone(), hooked_call: None };
    let call = Call::parse(&runner, &written, true, &budget, origin).await;
    let _guard = call.ended.clone().drop_guard();
    call.may_ask.store(false, Ordering::Relaxed);

    let plan = call.prepare().await.ok()?;
    let only_reads = plan.accesses.iter().all(|access| matches!(access, Access::Read { .. }));
    if !plan.overlaps || plan.accesses.is_empty() || !only_reads {
        return None;
    }
    let grant = call.authorize(&plan.accesses).await.ok()?;
    let cx = RunContext::new(call.prepare_context(), grant, call.ended.clone());
    catch_panic(plan.prepared.run(cx)).await.ok().filter(|output| !output.failed)
}
