//! The port on which one guest reaches the tools. It takes a token, since any local program can
//! connect.

use std::convert::Infallible;
use std::sync::Arc;

use futures::StreamExt;
use http_body_util::{BodyExt, Empty};
use hyper::body::Incoming;
use hyper::header::AUTHORIZATION;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use porthole_workspace::{Connection, Listener};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use subtle::ConstantTimeEq;
use tokio::io::AsyncReadExt;
use tokio::task::JoinSet;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::handler::ToolServer;

type HttpService = StreamableHttpService<ToolServer, LocalSessionManager>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transport {
    /// The token is a bearer token.
    Http,
    /// The token comes first, and then lines of JSON, as over standard input and output.
    Lines,
}

/// Dropping it closes the port and its connections.
pub struct ToolPort {
    pub token: String,
    _open: DropGuard,
}

impl ToolPort {
    pub fn open(listener: Listener, server: ToolServer, transport: Transport) -> Self {
        let token = uuid::Uuid::new_v4().simple().to_string();
        let closed = CancellationToken::new();
        let http = http_service(server.clone(), closed.child_token());
        let (expected, mut connections) = (token.clone(), listener.connections);
        tokio::spawn(closed.clone().run_until_cancelled_owned(async move {
            let mut serving = JoinSet::new();
            while let Some(connection) = connections.next().await {
                while serving.try_join_next().is_some() {}
                let token = expected.clone();
                match transport {
                    Transport::Http => serving.spawn(serve_http(connection, http.clone(), token)),
                    Transport::Lines => {
                        serving.spawn(serve_lines(connection, server.clone(), token))
                    }
                };
            }
        }));
        Self { token, _open: closed.drop_guard() }
    }
}

fn http_service(server: ToolServer, closed: CancellationToken) -> HttpService {
    let mut sessions = LocalSessionManager::default();
    // A guest may work for a long time between two calls.
    sessions.session_config.keep_alive = None;
    let config = StreamableHttpServerConfig::default().with_cancellation_token(closed);
    StreamableHttpService::new(move || Ok(server.clone()), Arc::new(sessions), config)
}

async fn serve_http(connection: Box<dyn Connection>, service: HttpService, token: String) {
    let answer = hyper::service::service_fn(move |request: Request<Incoming>| {
        let given =
            request.headers().get(AUTHORIZATION).map(|it| it.as_bytes()).unwrap_or_default();
        let is_guest = bool::from(given.ct_eq(format!("Bearer {token}").as_bytes()));
        let service = service.clone();
        async move {
            if is_guest {
                return Ok::<_, Infallible>(service.handle(request).await);
            }
            let mut refusal = Response::new(Empty::new().boxed());
            *refusal.status_mut() = StatusCode::FORBIDDEN;
            Ok(refusal)
        }
    });
    let server = hyper::server::conn::http1::Builder::new();
    if let Err(error) = server.serve_connection(TokioIo::new(connection), answer).await {
        tracing::debug!(%error, "a guest's MCP connection broke");
    }
}

async fn serve_lines(mut connection: Box<dyn Connection>, server: ToolServer, token: String) {
    let mut given = vec![0; token.len()];
    if connection.read_exact(&mut given).await.is_err()
        || !bool::from(given.ct_eq(token.as_bytes()))
    {
        return;
    }
    let (input, output) = tokio::io::split(connection);
    if let Err(error) = server.serve_lines(input, output).await {
        tracing::debug!(%error, "a guest's MCP connection broke");
    }
}
