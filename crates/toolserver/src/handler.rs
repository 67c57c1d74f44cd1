//! The MCP side: lists the tools, and hands each call on.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use porthole_protocol::ToolOffer;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities,
    ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{mpsc, oneshot};

use crate::request::{ToolReply, ToolRequest};

pub const SERVER_NAME: &str = "porthole";

const INSTRUCTIONS: &str = "Porthole's browser is one that the user can watch and point in. For \
    anything that shows on a web page, look at it with the browser tool before and after your change. \
    The app tool starts the project's dev server, and gives its URL.";

/// Clients give up on a silent call after a minute, and the user may take longer to answer an ask.
const PROGRESS_PERIOD: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct ToolServer {
    tools: Arc<[Tool]>,
    requests: mpsc::Sender<ToolRequest>,
}

impl ToolServer {
    /// Also gives the calls that come to it.
    pub fn new(offers: Vec<ToolOffer>) -> (Self, mpsc::Receiver<ToolRequest>) {
        let describe = |offer: ToolOffer| {
            let schema = offer.parameters.as_object().cloned().unwrap_or_default();
            Tool::new(offer.name, offer.description, schema)
        };
        let (requests, calls) = mpsc::channel(1);
        (Self { tools: offers.into_iter().map(describe).collect(), requests }, calls)
    }

    /// Speaks MCP as lines of JSON, until the input ends.
    pub async fn serve_lines(
        self,
        input: impl AsyncRead + Send + Unpin + 'static,
        output: impl AsyncWrite + Send + Unpin + 'static,
    ) -> io::Result<()> {
        let running = self.serve((input, output)).await.map_err(io::Error::other)?;
        running.waiting().await.map(drop).map_err(io::Error::other)
    }
}

impl ServerHandler for ToolServer {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(SERVER_NAME, env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.to_vec()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if !self.tools.iter().any(|tool| tool.name == call.name) {
            return Err(ErrorData::invalid_params(
                format!("There is no tool {:?}", call.name),
                None,
            ));
        }
        let (reply, replied) = oneshot::channel();
        let abandoned = context.ct.child_token();
        let _when_dropped = abandoned.clone().drop_guard();
        let request = ToolRequest {
            client: context.client_info().map(|it| it.title.unwrap_or(it.name)).unwrap_or_default(),
            tool: call.name.into_owned(),
            arguments: Value::Object(call.arguments.unwrap_or_default()),
            abandoned,
            reply,
        };
        let answering = async {
            self.requests.send(request).await.ok()?;
            replied.await.ok()
        };
        let reply = tokio::select! {
            reply = answering => reply,
            () = report_progress(&context) => None,
        };
        Ok(result_of(reply.unwrap_or_else(ToolReply::cut_off)).into())
    }
}

/// Never returns.
async fn report_progress(context: &RequestContext<RoleServer>) {
    let Some(token) = context.meta.get_progress_token() else {
        return std::future::pending().await;
    };
    let mut seconds = 0.0;
    loop {
        tokio::time::sleep(PROGRESS_PERIOD).await;
        seconds += PROGRESS_PERIOD.as_secs_f64();
        // A client that has gone learns nothing more in any case.
        let _ = context
            .peer
            .notify_progress(ProgressNotificationParam::new(token.clone(), seconds))
            .await;
    }
}

fn result_of(ToolReply { text, pictures, failed }: ToolReply) -> CallToolResult {
    let mut content = vec![ContentBlock::text(text)];
    content.extend(pictures.into_iter().map(|it| ContentBlock::image(it.base64, it.media_type)));
    if failed { CallToolResult::error(content) } else { CallToolResult::success(content) }
}
