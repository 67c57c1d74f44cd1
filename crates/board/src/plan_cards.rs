use std::path::PathBuf;

use async_trait::async_trait;
use porthole_protocol::request::AddCard;
use porthole_protocol::{CardFields, CardNumber, Handle};
use porthole_tool::{Cards, Result, ToolError};

use crate::Boards;

/// With its step, the plan has to fit in a card's body.
const MAX_QUOTED_BYTES: usize = 40_000;

/// Puts the steps of an accepted plan in the backlog.
pub(crate) struct PlanCards {
    pub boards: Boards,
    pub project: PathBuf,
}

#[async_trait]
impl Cards for PlanCards {
    async fn add_in_order(
        &self,
        steps: Vec<(String, String)>,
        plan: &str,
    ) -> Result<Vec<CardNumber>> {
        let plan = porthole_text::clip(plan, MAX_QUOTED_BYTES);
        let mut numbers = Vec::new();
        for (title, step) in steps {
            let step = porthole_text::clip(&step, MAX_QUOTED_BYTES);
            let fields = CardFields {
                title: Some(title),
                body: Some(format!("{step}\n\n---\n\nDo only that step of this plan:\n\n{plan}")),
                after: Some(numbers.last().copied().into_iter().collect()),
                ..CardFields::default()
            };
            let adding =
                AddCard { project: self.project.clone(), column: None, lane: None, fields };
            numbers.push(adding.handle(&self.boards).await.map_err(ToolError::failed)?.number);
        }
        Ok(numbers)
    }
}
