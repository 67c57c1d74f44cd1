//! A subagent is a child session with one turn.

use std::sync::Arc;

use async_trait::async_trait;
use porthole_protocol::{CallId, Changes, Event, Failure, Outcome, Prompt, Record};
use porthole_tool::{Result, SubagentTask, ToolError};

use super::call::Call;
use crate::{Session, Timeline, Turn, TurnSetup};

/// Makes a child's session and settles its turn, which takes the settings that this crate lacks.
#[async_trait]
pub trait Subagents: Send + Sync {
    async fn set_up(&self, task: &SubagentTask, parent: &Turn) -> Result<Child, Failure>;
}

pub struct Child {
    pub session: Session,
    pub setup: TurnSetup,
    pub color: Option<String>,
}

/// The call that started a child. The person answers the child's asks there.
pub struct ParentCall {
    pub(crate) session: Arc<Session>,
    pub(crate) call: CallId,
}

impl Call {
    pub async fn run_subagent(&self, task: SubagentTask) -> Result<String> {
        let subagents = self.turn.setup.subagents.as_ref().ok_or_else(|| {
            ToolError::invalid("A subagent cannot start another. Do the work yourself.")
        })?;
        let child = subagents.set_up(&task, &self.turn).await.map_err(ToolError::failed)?;
        let records = self.run_child(child, task.prompt).await.map_err(ToolError::failed)?;

        // The parent's log names all that its children changed, so that its undo covers them.
        let timeline = Timeline::new(&records);
        let files = timeline.standing_changes(0);
        self.adopt(Changes { files, skipped: timeline.unkept_files(0) });
        last_words(&records)
    }

    async fn run_child(&self, child: Child, prompt: String) -> Result<Vec<Record>, Failure> {
        let Child { session, mut setup, color } = child;
        let (id, agent) = (session.id().clone(), setup.agent.clone());
        let parent = Arc::clone(&self.turn.session);
        setup.rules.limit_by(&self.turn.setup.rules);
        setup.budget = setup.budget.within(&self.turn.setup.budget);
        setup.parent = Some(ParentCall { session: Arc::clone(&parent), call: self.id.clone() });

        let stop = self.ended.child_token();
        let turn = Turn::begin(Arc::new(session), Prompt::text(prompt), setup, stop).await?;
        let call = self.id.clone();
        parent.record(Event::SubagentStarted { call, session: id.clone(), agent, color }).await?;
        // In a task of its own, it closes its log even when this call is dropped.
        let _ = tokio::spawn(turn.run()).await;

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

fn last_words(records: &[Record]) -> Result<String> {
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
