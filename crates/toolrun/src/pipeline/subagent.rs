//! A subagent is a child session with one turn.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use async_trait::async_trait;
use futures::future::BoxFuture;
use porthole_protocol::{CallId, Changes, Event, Failure, Outcome, Record, SessionId};
use porthole_session::{Conversation, Session, Timeline};
use porthole_tool::{Result, SubagentTask, ToolError};
use tokio_util::sync::CancellationToken;

use super::call::Call;
use crate::runner::ToolRunner;

/// Starts the turn of a child session. Calls and turns contain each other, so this is a trait.
#[async_trait]
pub trait Subagents: Send + Sync {
    /// Returns once the child's prompt is stored.
    async fn start(
        &self,
        task: SubagentTask,
        parent: &ToolRunner,
        call: ParentCall,
        stop: CancellationToken,
    ) -> Result<Subagent, Failure>;
}

pub struct Subagent {
    pub session: SessionId,
    pub agent: String,
    pub color: Option<String>,
    /// Runs the child's turn to its end.
    pub run: BoxFuture<'static, ()>,
}

/// The call that started a child. The person answers the child's asks there.
pub struct ParentCall {
    pub(crate) session: Arc<Session>,
    pub(crate) call: CallId,
}

impl Call {
    pub async fn run_subagent(&self, task: SubagentTask) -> Result<String> {
        let subagents = self.runner.setup.subagents.as_ref().ok_or_else(|| {
            ToolError::invalid("A subagent cannot start another. Do the work yourself.")
        })?;
        let call = ParentCall { session: Arc::clone(&self.runner.session), call: self.id.clone() };
        let child = subagents.start(task, &self.runner, call, self.ended.child_token()).await;
        let child = child.map_err(ToolError::failed)?;
        let records = self.run_child(child).await.map_err(ToolError::failed)?;
        if Conversation::of(&records).state.settings_changes > 0 {
            self.changed_settings.store(true, Ordering::Relaxed);
        }

        // The parent's log names all that its children changed, so that its undo covers them.
        let timeline = Timeline::new(&records);
        let files = timeline.applied_changes(0);
        self.add_changes(Changes { files, skipped: timeline.skipped_files(0) });
        final_message(&records)
    }

    async fn run_child(&self, child: Subagent) -> Result<Vec<Record>, Failure> {
        let Subagent { session: id, agent, color, run } = child;
        let parent = &self.runner.session;
        let call = self.id.clone();
        parent.record(Event::SubagentStarted { call, session: id.clone(), agent, color }).await?;
        // In a task of its own, it closes its log even when this call is dropped.
        let _ = tokio::spawn(run).await;

        let records = parent.store().records(&id, 0).await?;
        let (mut usage, mut cost) = (porthole_protocol::Usage::default(), None);
        for (tokens, price) in records.iter().filter_map(|record| record.event.spending()) {
            usage += tokens;
            cost = price.map(|price| price + cost.unwrap_or_default()).or(cost);
        }
        let replies = records.iter().filter(|it| matches!(it.event, Event::Replied { .. }));
        let steps = u32::try_from(replies.count()).ok();
        parent.record(Event::SubagentEnded { call: self.id.clone(), usage, cost, steps }).await?;
        Ok(records)
    }
}

fn final_message(records: &[Record]) -> Result<String> {
    let mut replies = records.iter().rev().filter_map(|record| match &record.event {
        Event::Replied { reply, .. } => Some(reply.text()),
        _ => None,
    });
    let words = replies.next().unwrap_or_default();
    match records.last().map(|record| &record.event) {
        Some(Event::TurnEnded { outcome: Outcome::Done }) => Ok(words),
        Some(Event::TurnEnded { outcome: Outcome::Failed { failure } }) => {
            Err(ToolError::invalid(format!("The subagent did not finish. {failure}\n{words}")))
        }
        _ => Err(ToolError::Cancelled),
    }
}
