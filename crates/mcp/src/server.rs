//! One server's life: it is started on demand, and again after it has died.

use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use porthole_config::McpConfig;
use porthole_protocol::{McpServer, McpState, NamedItem};
use porthole_tool::Registered;
use porthole_workspace::ServerLog;
use rmcp::model::Prompt;
use rmcp::{Peer, RoleClient};
use serde_json::{Map, Value, json};
use tokio::sync::{Notify, watch};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::connection::{self, Client, Connection, failed};
use crate::{McpError, ServerContext, content, tools};

/// `npx` may have to download the server first.
const START_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Server {
    pub name: String,
    pub(crate) config: McpConfig,
    pub(crate) context: ServerContext,
    log: ServerLog,
    state: watch::Sender<McpState>,
    live: Mutex<Live>,
}

#[derive(Default)]
struct Live {
    /// Ends the task that follows the connection.
    run: Option<DropGuard>,
    process: Option<Box<dyn std::any::Any + Send + Sync>>,
    peer: Option<Peer<RoleClient>>,
    /// The tools are kept when the server dies, so that a call to one restarts it.
    tools: Vec<Arc<Registered>>,
    prompts: Vec<Prompt>,
}

/// What a connection needs. It does not keep its server alive.
pub(crate) struct LaunchConfig {
    pub config: McpConfig,
    pub context: ServerContext,
    pub log: ServerLog,
}

impl Server {
    pub(crate) fn new(name: &str, config: &McpConfig, context: &ServerContext) -> Arc<Self> {
        Arc::new(Self {
            name: name.to_owned(),
            config: config.clone(),
            context: context.clone(),
            log: ServerLog::default(),
            state: watch::Sender::new(McpState::Off),
            live: Mutex::default(),
        })
    }

    pub fn start(self: &Arc<Self>) {
        if self.state() == McpState::Off {
            self.restart();
        }
    }

    pub fn restart(self: &Arc<Self>) {
        if self.config.enabled == Some(false) {
            return;
        }
        self.stop();
        let stop = CancellationToken::new();
        self.live.lock().run = Some(stop.clone().drop_guard());
        self.state.send_replace(McpState::Starting);
        let (config, context, log) = (self.config.clone(), self.context.clone(), self.log.clone());
        let running = run(Arc::downgrade(self), LaunchConfig { config, context, log });
        tokio::spawn(stop.run_until_cancelled_owned(running));
    }

    pub(crate) fn stop(&self) {
        let mut live = self.live.lock();
        (live.run, live.process, live.peer) = (None, None, None);
    }

    pub fn summary(&self) -> McpServer {
        let origin = self.config.url.as_deref().and_then(|url| url::Url::parse(url).ok());
        let origin = origin.map(|url| url.origin().ascii_serialization());
        McpServer {
            name: self.name.clone(),
            target: self.config.command.first().cloned().or(origin).unwrap_or_default(),
            state: self.state(),
            tools: self.tools().iter().map(|tool| tool.spec().name.to_owned()).collect(),
            log: self.log.text(),
            source: None,
        }
    }

    /// The server's prompts, each named `server:prompt`.
    pub fn prompts(&self) -> Vec<NamedItem> {
        let listed = |prompt: &Prompt| NamedItem {
            name: format!("{}:{}", self.name, prompt.name),
            description: prompt.description.clone().unwrap_or_default(),
        };
        self.live.lock().prompts.iter().map(listed).collect()
    }

    /// Renders a prompt. `words` are its arguments in order, and the last argument takes the rest.
    pub async fn prompt(self: &Arc<Self>, name: &str, words: &[&str]) -> Result<String, McpError> {
        let peer = self.peer().await?;
        let known = self.live.lock().prompts.iter().find(|prompt| prompt.name == name).cloned();
        let declared = known.and_then(|prompt| prompt.arguments).unwrap_or_default();
        let mut arguments = Map::new();
        for (index, argument) in declared.iter().enumerate().take(words.len()) {
            let end = if index + 1 == declared.len() { words.len() } else { index + 1 };
            arguments.insert(argument.name.clone(), words[index..end].join(" ").into());
        }
        let params = self.params(json!({ "name": name, "arguments": arguments }))?;
        let answer = self.answer(peer.get_prompt(params), START_TIMEOUT).await?;
        let messages = answer["messages"].as_array().into_iter().flatten();
        Ok(messages.map(|it| content::text_of(&it["content"])).collect::<Vec<_>>().join("\n\n"))
    }

    pub(crate) fn state(&self) -> McpState {
        self.state.borrow().clone()
    }

    pub(crate) fn tools(&self) -> Vec<Arc<Registered>> {
        self.live.lock().tools.clone()
    }

    pub(crate) async fn settled(&self) {
        let _ = self.state.subscribe().wait_for(|state| *state != McpState::Starting).await;
    }

    /// Waits for a server that is starting, and restarts one that has died.
    pub(crate) async fn peer(self: &Arc<Self>) -> Result<Peer<RoleClient>, McpError> {
        let is_alive = self.live.lock().peer.as_ref().is_some_and(|it| !it.is_transport_closed());
        if !is_alive && self.state() != McpState::Starting {
            self.restart();
        }
        self.settled().await;
        let peer = self.live.lock().peer.clone();
        peer.ok_or_else(|| match self.state() {
            McpState::NeedsSignIn => McpError::NeedsSignIn(self.name.clone()),
            McpState::Failed { message } => self.error(message),
            _ => McpError::Off(self.name.clone()),
        })
    }

    pub(crate) fn params<T: serde::de::DeserializeOwned>(
        &self,
        json: Value,
    ) -> Result<T, McpError> {
        serde_json::from_value(json).map_err(|error| self.error(error))
    }

    /// Awaits a request, and gives its result as JSON.
    pub(crate) async fn answer<T: serde::Serialize>(
        &self,
        request: impl Future<Output = Result<T, rmcp::ServiceError>>,
        patience: Duration,
    ) -> Result<Value, McpError> {
        match tokio::time::timeout(patience, request).await {
            Ok(Ok(result)) => serde_json::to_value(result).map_err(|error| self.error(error)),
            Ok(Err(rmcp::ServiceError::McpError(refusal))) => Err(self.error(refusal.message)),
            Ok(Err(rmcp::ServiceError::ResponseTooLarge { max_line_length })) => {
                let most = max_line_length >> 20;
                Err(self.error(format!("its answer is over the limit of {most} MB. Ask for less.")))
            }
            Ok(Err(error)) if error.is_authorization_required() => {
                self.end(McpState::NeedsSignIn);
                Err(McpError::NeedsSignIn(self.name.clone()))
            }
            Ok(Err(_)) => {
                let cause = "the connection broke. The next call makes it anew.";
                self.end(failed(cause));
                Err(self.error(format!("{cause}{}", self.log.stderr_tail())))
            }
            Err(_) => Err(self.error(format!("it did not answer in {} s.", patience.as_secs()))),
        }
    }

    pub(crate) fn end(&self, state: McpState) {
        self.stop();
        self.state.send_replace(match state {
            McpState::Failed { message } => failed(message + &self.log.stderr_tail()),
            other => other,
        });
    }

    fn error(&self, cause: impl ToString) -> McpError {
        McpError::Failed { server: self.name.clone(), cause: cause.to_string() }
    }
}

async fn run(server: Weak<Server>, launch: LaunchConfig) {
    let Err(ending) = follow(&server, &launch).await;
    if let Some(server) = server.upgrade() {
        server.end(ending);
    }
}

/// Connects, and keeps the lists current until the connection ends.
async fn follow(
    server: &Weak<Server>,
    launch: &LaunchConfig,
) -> Result<std::convert::Infallible, McpState> {
    let patience = launch.config.timeout.map_or(START_TIMEOUT, Duration::from_millis);
    let too_slow = |_| failed(format!("it did not answer in {patience:?}. Raise its timeout."));
    let changed = Arc::new(Notify::new());
    let opening = connection::open(launch, Client(Arc::clone(&changed)));
    let Connection { service, process } =
        tokio::time::timeout(patience, opening).await.map_err(too_slow)??;
    server.upgrade().ok_or(McpState::Off)?.live.lock().process = process;

    let peer = service.peer().clone();
    let mut ended = std::pin::pin!(service.waiting());
    loop {
        tokio::time::timeout(patience, read_lists(server, &peer)).await.map_err(too_slow)??;
        tokio::select! {
            () = changed.notified() => {}
            _ = &mut ended => return Err(failed("it ended. The next call starts it again.")),
        }
    }
}

async fn read_lists(weak: &Weak<Server>, peer: &Peer<RoleClient>) -> Result<(), McpState> {
    let offers = peer.peer_info().map(|info| info.capabilities.clone()).unwrap_or_default();
    let listed = match offers.tools {
        Some(_) => peer.list_all_tools().await.map_err(failed)?,
        None => Vec::new(),
    };
    let prompts = match offers.prompts {
        Some(_) => peer.list_all_prompts().await.unwrap_or_default(),
        None => Vec::new(),
    };
    let server = weak.upgrade().ok_or(McpState::Off)?;
    let mut live = server.live.lock();
    live.tools = tools::of(&server, listed, offers.resources.is_some());
    (live.prompts, live.peer) = (prompts, Some(peer.clone()));
    server.state.send_replace(McpState::Ready);
    Ok(())
}
