//! Reaches a server over stdio, streamable HTTP or SSE.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;

use futures::FutureExt;
use porthole_protocol::McpState;
use porthole_workspace::Command;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use rmcp::model::{ClientCapabilities, ClientConfig, Implementation, ProtocolVersion};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, NotificationContext, RunningService,
    serve_client_with_lifecycle,
};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::auth::AuthClient;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{ClientHandler, RoleClient, serve_client};
use tokio::sync::Notify;
use url::Url;

use crate::repair::{RepairingClient, repaired_lines};
use crate::server::LaunchConfig;
use crate::{oauth, sse};

pub(crate) struct Connection {
    pub service: RunningService<RoleClient, Client>,
    /// A local server's process, which ends with the connection.
    pub process: Option<Box<dyn Any + Send + Sync>>,
}

/// Fires when the server's tools or prompts change.
#[derive(Clone)]
pub(crate) struct Client(pub Arc<Notify>);

impl ClientHandler for Client {
    fn get_info(&self) -> ClientConfig {
        let porthole = Implementation::new("porthole", env!("CARGO_PKG_VERSION"));
        ClientConfig::new(ClientCapabilities::default(), porthole)
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.0.notify_one();
    }

    async fn on_prompt_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.0.notify_one();
    }
}

pub(crate) fn failed(cause: impl ToString) -> McpState {
    McpState::Failed { message: cause.to_string() }
}

/// Connects. The error is the state that the server is left in.
///
/// The handshake that most servers know comes first, since an old one may ignore the new one's probe.
pub(crate) async fn open(launch: &LaunchConfig, client: Client) -> Result<Connection, McpState> {
    match open_with(launch, client.clone(), ClientLifecycleMode::Initialize).await {
        Err(OpenError::Rejected(first)) => {
            let preferred_versions = vec![ProtocolVersion::V_2026_07_28];
            let discovering = ClientLifecycleMode::Discover { preferred_versions };
            open_with(launch, client, discovering).await.map_err(|_| first)
        }
        Err(OpenError::Other(state)) => Err(state),
        Ok(connection) => Ok(connection),
    }
}

enum OpenError {
    /// The server is there, and may know only the other handshake.
    Rejected(McpState),
    Other(McpState),
}

impl From<McpState> for OpenError {
    fn from(state: McpState) -> Self {
        Self::Other(state)
    }
}

async fn open_with(
    launch: &LaunchConfig,
    client: Client,
    lifecycle: ClientLifecycleMode,
) -> Result<Connection, OpenError> {
    match &launch.config.url {
        _ if !launch.config.command.is_empty() => over_stdio(launch, client, lifecycle).await,
        Some(url) => over_http(launch, url, client, lifecycle).await,
        None => {
            Err(failed("it has neither a command nor a url. Give it one in the config.").into())
        }
    }
}

async fn over_stdio(
    launch: &LaunchConfig,
    client: Client,
    lifecycle: ClientLifecycleMode,
) -> Result<Connection, OpenError> {
    let LaunchConfig { config, context, log } = launch;
    let command = Command {
        line: shell_words::join(&config.command),
        workdir: context.workspace.root().to_owned(),
        limits: None,
        secret_variables: context.secret_variables.clone(),
    };
    let variables = config.environment.clone().into_iter().collect();
    let server = context.workspace.start_server(command, variables).await.map_err(failed)?;
    let logging = tokio::spawn(log.clone().follow(server.errors));
    // Unboxed, the compiler cannot prove that this future is `Send`.
    let serving = serve_client_with_lifecycle(
        client,
        (repaired_lines(server.output), server.input),
        lifecycle,
    )
    .boxed();
    match serving.await {
        Ok(service) => Ok(Connection { service, process: Some(server.owner) }),
        Err(error) => {
            // The server's stderr says why it failed, and is complete once the process has ended.
            drop(server.owner);
            let _ = logging.await;
            Err(match error {
                ClientInitializeError::JsonRpcError(error) => {
                    OpenError::Rejected(failed(format!("it refused to start: {}", error.message)))
                }
                _ => failed("it ended, or did not speak MCP. Check its command.").into(),
            })
        }
    }
}

async fn over_http(
    launch: &LaunchConfig,
    url: &str,
    client: Client,
    lifecycle: ClientLifecycleMode,
) -> Result<Connection, OpenError> {
    let address =
        Url::parse(url).map_err(|error| failed(format!("its url is not valid: {error}.")))?;
    let http = RepairingClient(porthole_llm::client_for(&address).map_err(failed)?);
    let settings =
        StreamableHttpClientTransportConfig::with_uri(url).custom_headers(headers(launch)?);
    let for_sse = client.clone();
    let is_first = lifecycle == ClientLifecycleMode::Initialize;
    let mut service = match oauth::signed_in(&address, &launch.context).await {
        Some(manager) => {
            let http = AuthClient::new(http, manager);
            let transport = StreamableHttpClientTransport::with_client(http, settings);
            serve_client_with_lifecycle(client, transport, lifecycle).await
        }
        None => {
            let transport = StreamableHttpClientTransport::with_client(http, settings);
            serve_client_with_lifecycle(client, transport, lifecycle).await
        }
    };
    // MCP has a client tell the two apart by trying, and other agents' configs do not always say.
    if is_first
        && service.as_ref().is_err_and(|error| !error.is_authorization_required())
        && let Some(transport) = sse_transport(launch, &address).await
    {
        service = serve_client(for_sse, transport).boxed().await;
    }
    let explain = |error: ClientInitializeError| match error.is_authorization_required() {
        true => OpenError::Other(McpState::NeedsSignIn),
        false => {
            let cause = error.to_string().replace(url, "it");
            OpenError::Rejected(failed(format!("{cause}. Check its url.")))
        }
    };
    Ok(Connection { service: service.map_err(explain)?, process: None })
}

async fn sse_transport(launch: &LaunchConfig, address: &Url) -> Option<sse::Transport> {
    let mut headers = HeaderMap::from_iter(headers(launch).ok()?);
    if let Some(manager) = oauth::signed_in(address, &launch.context).await {
        let token = manager.get_access_token().await.ok()?;
        headers.insert(AUTHORIZATION, format!("Bearer {token}").parse().ok()?);
    }
    sse::open(porthole_llm::client_for(address).ok()?, address, headers).await
}

fn headers(launch: &LaunchConfig) -> Result<HashMap<HeaderName, HeaderValue>, McpState> {
    let parse = |(name, value): (&String, &String)| match (name.parse(), value.parse()) {
        (Ok(name), Ok(value)) => Ok((name, value)),
        _ => Err(failed(format!(
            "its header {name:?} cannot be sent. Check it for stray characters."
        ))),
    };
    launch.config.headers.iter().map(parse).collect()
}
