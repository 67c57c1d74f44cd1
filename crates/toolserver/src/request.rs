//! A call from another agent, and its result.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use porthole_protocol::{CallId, Failure, Image, ToolCall};
use porthole_session::Session;
use porthole_toolrun::ToolRunner;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

pub struct ToolRequest {
    /// The agent, as it names itself.
    pub client: String,
    pub tool: String,
    pub arguments: Value,
    /// Fires when the agent no longer waits.
    pub abandoned: CancellationToken,
    pub reply: oneshot::Sender<ToolReply>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ToolReply {
    pub text: String,
    pub pictures: Vec<Picture>,
    pub failed: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Picture {
    pub base64: String,
    pub media_type: String,
}

impl ToolRequest {
    /// The call as the log holds it. Replies are stored as they are, so its secrets are masked here.
    pub fn to_record(&self, id: CallId, session: &Session) -> ToolCall {
        let arguments = session.mask().apply(&self.arguments.to_string()).into_owned();
        ToolCall::new(id, self.tool.clone(), arguments)
    }

    pub fn answer(self, reply: ToolReply) {
        // The agent may have stopped waiting.
        let _ = self.reply.send(reply);
    }
}

impl ToolReply {
    pub fn failure(text: impl ToString) -> Self {
        Self { text: text.to_string(), pictures: Vec::new(), failed: true }
    }

    pub(crate) fn cut_off() -> Self {
        Self::failure(
            "This call was stopped, and may have done all, some or none of its work. Check before \
             you repeat it.",
        )
    }
}

/// Runs a request whose call the log holds as `id`, until `stop` fires or its agent gives up.
pub async fn run_tool(
    runner: &Arc<ToolRunner>,
    id: CallId,
    request: &ToolRequest,
    stop: &CancellationToken,
) -> Result<ToolReply, Failure> {
    let call = ToolCall::new(id, request.tool.clone(), request.arguments.to_string());
    let stop = stop.child_token();
    let mut running = Box::pin(runner.run_call(&call, stop.clone()));
    let result = match request.abandoned.run_until_cancelled(&mut running).await {
        Some(result) => result,
        None => {
            stop.cancel();
            running.await
        }
    };
    let Some(result) = result? else { return Ok(ToolReply::cut_off()) };
    let mut pictures = Vec::new();
    for image in &result.images {
        pictures.extend(picture_of(&runner.session, image).await);
    }
    Ok(ToolReply { text: result.text, pictures, failed: result.failed })
}

/// None for an image that is no longer stored.
pub async fn picture_of(session: &Session, image: &Image) -> Option<Picture> {
    let bytes = session.store().blob(&image.blob).await.ok()?;
    Some(Picture { base64: BASE64_STANDARD.encode(bytes), media_type: image.media_type.clone() })
}
