//! Answers a guest's request for permission, by our rules or the user's word.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use porthole_protocol::{Answer, Ask, CallId};
use porthole_tool::ToolError;
use porthole_toolrun::{ForeignCall, ToolRunner, USERS_REASON};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::call::GuestCall;
use crate::messages::PermissionOption;

/// Where a guest's plan is, for an ask that names a file.
const PLAN_PLACE: &str = "this chat";

pub(crate) enum Decision {
    Allowed,
    Refused {
        text: String,
    },
    /// The plan as it now reads.
    PlanAccepted(String),
    Cancelled,
}

impl Decision {
    /// An "always" is never passed on: Porthole remembers it, and the guest would stop asking.
    pub fn outcome(&self, options: &[PermissionOption]) -> Value {
        let kinds: &[&str] = match self {
            Self::Allowed => &["allow_once", "allow_always"],
            Self::Refused { .. } => &["reject_once", "reject_always"],
            Self::PlanAccepted(_) | Self::Cancelled => &[],
        };
        match kinds.iter().find_map(|kind| options.iter().find(|option| option.kind == *kind)) {
            Some(it) => json!({ "outcome": { "outcome": "selected", "optionId": it.option_id } }),
            None => json!({ "outcome": { "outcome": "cancelled" } }),
        }
    }
}

/// The future that it gives may wait for the user, while the guest's other messages are read.
pub(crate) async fn decide(
    runner: &Arc<ToolRunner>,
    call: &GuestCall,
    stop: CancellationToken,
) -> BoxFuture<'static, Decision> {
    // A call of our own server is judged when it arrives there.
    let Some(id) = call.recorded.clone() else {
        return std::future::ready(Decision::Allowed).boxed();
    };
    let runner = Arc::clone(runner);
    if let Some(plan) = call.plan() {
        let proposing = stop.run_until_cancelled_owned(propose(runner, id, plan));
        return proposing.map(|decision| decision.unwrap_or(Decision::Cancelled)).boxed();
    }
    let workspace = runner.setup.workspace.as_ref();
    let foreign = ForeignCall {
        call: call.as_tool_call(id),
        label: call.label(workspace.root()),
        preview: call.preview(workspace.root()),
        accesses: call.accesses(workspace).await,
    };
    Box::pin(async move {
        match runner.authorize_foreign(foreign, stop).await {
            Ok(()) => Decision::Allowed,
            Err(ToolError::Cancelled) => Decision::Cancelled,
            Err(error) => Decision::Refused { text: error.to_string() },
        }
    })
}

async fn propose(runner: Arc<ToolRunner>, call: CallId, text: String) -> Decision {
    let refused = |text: &str| Decision::Refused { text: text.to_owned() };
    if !runner.setup.attended {
        return refused("Nobody is there to accept the plan. Give it as your answer.");
    }
    match runner.session.ask(&call, Ask::Plan { path: PLAN_PLACE.to_owned(), text }).await {
        Ok(Answer::Plan { text, .. }) => Decision::PlanAccepted(text),
        Ok(Answer::Refuse { reason: Some(reason) }) => refused(&format!("{USERS_REASON} {reason}")),
        Ok(_) => refused("The user did not accept the plan. Ask what they would like."),
        Err(_) => Decision::Cancelled,
    }
}
