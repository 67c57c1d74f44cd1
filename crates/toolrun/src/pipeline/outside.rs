//! Calls that come from another agent, one at a time.

use std::sync::Arc;

use porthole_protocol::{Access, Failure, Label, ToolCall, View};
use porthole_tool::{InnerResult, ToolError};
use tokio_util::sync::CancellationToken;

use super::Pipeline;
use super::call::{Call, Origin, Presentation};
use super::cap::ReplyBudget;
use crate::runner::ToolRunner;

/// A call that another agent runs by itself, if it may.
pub struct ForeignCall {
    /// It is named after our tool of the same kind, whose rules then hold.
    pub call: ToolCall,
    pub label: Label,
    pub preview: Option<View>,
    pub accesses: Vec<Access>,
}

impl ToolRunner {
    /// Runs a call that the log already holds in a reply.
    pub async fn run_call(
        self: &Arc<Self>,
        written: &ToolCall,
        stop: CancellationToken,
    ) -> Result<Option<InnerResult>, Failure> {
        let call = self.parse_alone(written, stop).await;
        let mut pipeline = Pipeline::new(self);
        pipeline.drive(Arc::clone(&call)).await?;
        pipeline.wait_for_overlapping().await?;
        Ok(call.result.get().cloned())
    }

    /// Judges the call, and asks the user where the rules say so.
    pub async fn authorize_foreign(
        self: &Arc<Self>,
        foreign: ForeignCall,
        stop: CancellationToken,
    ) -> Result<(), ToolError> {
        let ForeignCall { call, label, preview, accesses } = foreign;
        let call = self.parse_alone(&call, stop).await;
        if !self.setup.rules.offers(call.spec()) {
            return Err(ToolError::Refused(format!("The rules deny the tool {}.", call.tool)));
        }
        *call.shown.lock() = Presentation { label, preview };
        call.authorize(&accesses).await.map(drop)
    }

    async fn parse_alone(
        self: &Arc<Self>,
        written: &ToolCall,
        stop: CancellationToken,
    ) -> Arc<Call> {
        let budget = Arc::new(ReplyBudget::new(self.turn_context().limits, 1));
        Call::parse(self, written, false, &budget, Origin { depth: 0, stop, hooked_call: None })
            .await
    }
}
