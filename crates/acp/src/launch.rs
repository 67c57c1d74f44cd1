//! Starts a guest's process in the sandbox, and opens its session.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use porthole_protocol::{Endpoint, ErrorCode, Failure, GuestSession, Mode, failure};
use porthole_toolrun::ToolRunner;
use porthole_toolserver::{SERVER_NAME, ToolPort, ToolRequest, ToolServer, Transport};
use porthole_workspace::{CheckpointId, CommandPolicy, Listener, NetworkPolicy};
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::time::Instant;

use crate::Result;
use crate::backend::GuestSetup;
use crate::connection::{Connection, Fault, Incoming, NO_UPDATES};
use crate::messages::{AUTH_REQUIRED, Capabilities, VERSION};

/// The longest wait for an answer while it starts, unless its own timeout is shorter.
const START_TIMEOUT: Duration = Duration::from_secs(45);
/// Joins a guest's standard MCP transport to our port. Every workspace has bash.
const BRIDGE: &str = r#"exec 3<>"/dev/tcp/127.0.0.1/$1" && printf %s "$PORTHOLE_MCP_TOKEN" >&3 && { cat <&3 & cat >&3; kill $!; }"#;

/// A guest's process.
pub(crate) struct Process {
    pub connection: Connection,
    network: Arc<GuestNetwork>,
}

/// A session that the process has open.
pub(crate) struct Opened {
    pub session: GuestSession,
    pub is_new: bool,
    pub takes_images: bool,
    pub tool_requests: mpsc::Receiver<ToolRequest>,
    /// What was chosen and the guest does not offer, in words for the user.
    pub notices: Vec<String>,
    _port: ToolPort,
}

/// Lets the guest reach our own MCP server, whatever the rules say of localhost.
struct GuestNetwork {
    rules: Option<Arc<dyn NetworkPolicy>>,
    tools: Endpoint,
    /// The connections that wait for the user.
    held: AtomicUsize,
    /// These are refused unasked until the guest has started.
    update_hosts: Mutex<Vec<&'static str>>,
}

#[async_trait]
impl NetworkPolicy for GuestNetwork {
    async fn start_service(&self, port: u16) -> Option<std::result::Result<(), String>> {
        self.rules.as_ref()?.start_service(port).await
    }

    async fn permit(&self, endpoint: &Endpoint) -> std::result::Result<(), String> {
        let Some(rules) = self.rules.as_ref().filter(|_| *endpoint != self.tools) else {
            return Ok(());
        };
        if self.update_hosts.lock().contains(&endpoint.host.as_str()) {
            return Err(NO_UPDATES.to_owned());
        }
        self.held.fetch_add(1, Ordering::Relaxed);
        let verdict = rules.permit(endpoint).await;
        self.held.fetch_sub(1, Ordering::Relaxed);
        verdict
    }
}

impl Process {
    /// Also gives the port that it may reach our tools on.
    pub async fn start(
        runner: &ToolRunner,
        setup: &GuestSetup,
        checkpoint: CheckpointId,
    ) -> Result<(Self, Listener)> {
        let (guest, tools) = (&setup.guest, &runner.setup);
        let workspace = &tools.workspace;
        let line = shell_words::join(&guest.command);
        let command =
            tools.rules.guest_command(&line, guest.hosts(), &tools.secret_variables).await;
        let mut command = command.ok_or_else(|| {
            let message = format!(
                "The rules deny commands, and {} runs its own. Choose one of Porthole's models, or \
                 change the bash rule",
                guest.title
            );
            Failure::new(ErrorCode::Config, message)
        })?;
        if !tools.sandboxed {
            tools.rules.authorize_unconfined(&line, &guest.title).await?;
        }
        let listener = workspace.listen().await.map_err(failure(ErrorCode::Guest))?;
        let limits = command.limits.get_or_insert_default();
        let network = Arc::new(GuestNetwork {
            rules: limits.policy.0.take(),
            tools: Endpoint::localhost(listener.port),
            held: AtomicUsize::new(0),
            update_hosts: Mutex::new(guest.update_hosts()),
        });
        limits.policy = CommandPolicy(Some(network.clone()));
        limits.checkpoint = Some(checkpoint);
        limits.read_only = setup.read_only;
        guest.adjust(limits, workspace.root(), workspace.machine().await?.home.as_deref());
        let mut variables = guest.variables.clone();
        if setup.waits_for_trust {
            variables.push(("OPENCODE_DISABLE_PROJECT_CONFIG".to_owned(), "1".to_owned()));
        }
        let server = workspace.start_guest(command, variables).await;
        let connection = Connection::new(server.map_err(failure(ErrorCode::Guest))?);
        Ok((Self { connection, network }, listener))
    }

    /// Its silence then is not its fault.
    pub fn waits_for_a_host(&self) -> bool {
        self.network.held.load(Ordering::Relaxed) > 0
    }

    pub async fn open(
        &mut self,
        runner: &ToolRunner,
        setup: &GuestSetup,
        listener: Listener,
        earlier: Option<GuestSession>,
    ) -> std::result::Result<Opened, Fault> {
        let timeout = setup.guest.timeout.min(START_TIMEOUT);
        let client = json!({ "name": SERVER_NAME, "title": "Porthole", "version": env!("CARGO_PKG_VERSION") });
        let hello =
            json!({ "protocolVersion": VERSION, "clientCapabilities": {}, "clientInfo": client });
        let initialized = self.call("initialize", hello, timeout).await?;
        match initialized["protocolVersion"].as_u64() {
            Some(VERSION) => {}
            Some(other) => return Err(Fault::Version(other)),
            None => return Err(Fault::Garbage),
        }
        let capabilities = Capabilities::of(&initialized);

        let transport = if capabilities.speaks_http { Transport::Http } else { Transport::Lines };
        let (server, tool_requests) = ToolServer::new(runner.offers());
        let number = listener.port;
        let port = ToolPort::open(listener, server, transport);
        let folder = runner.setup.workspace.root();
        let mut place =
            json!({ "cwd": folder, "mcpServers": [mcp_server(transport, number, &port.token)] });

        if setup.waits_for_trust {
            // Claude Code's adapter would run the project's hooks and MCP servers unasked.
            place["_meta"] = json!({ "claudeCode": { "options": { "settingSources": ["user"] } } });
        }

        let resumed = match earlier.filter(|_| capabilities.resumes || capabilities.loads) {
            Some(earlier) => {
                let method = if capabilities.resumes { "session/resume" } else { "session/load" };
                let mut params = place.clone();
                params["sessionId"] = earlier.id.as_str().into();
                unless_declined(self.call(method, params, timeout).await)?
                    .map(|it| (earlier.id, it))
            }
            None => None,
        };
        let is_new = resumed.is_none();
        let (id, state) = match resumed {
            Some(resumed) => resumed,
            None => {
                let state = self.call("session/new", place, timeout).await?;
                (state["sessionId"].as_str().ok_or(Fault::Garbage)?.to_owned(), state)
            }
        };
        let modes = preferred_modes(setup, runner.setup.sandboxed);
        let notices = self.configure(&id, state, setup, &modes, timeout).await?;
        self.network.update_hosts.lock().clear();
        let (guest, chat) = (setup.guest.name.clone(), runner.session.id().clone());
        let session = GuestSession { guest, id, chat, folder: folder.to_owned() };
        let takes_images = capabilities.takes_images;
        Ok(Opened { session, is_new, takes_images, tool_requests, notices, _port: port })
    }

    /// Sets the model, the thinking and the mode. Gives a notice where the thinking is not offered.
    async fn configure(
        &mut self,
        session: &str,
        mut state: Value,
        setup: &GuestSetup,
        modes: &[&str],
        timeout: Duration,
    ) -> std::result::Result<Vec<String>, Fault> {
        let mut notices = Vec::new();
        let set = |option: &Value, value: &str| json!({ "sessionId": session, "configId": option["id"], "value": value });
        if let Some(model) = setup.guest.model() {
            let (option, offered) = choices(&state, "model");
            if !offered.contains(&model) {
                return Err(Fault::NoSuchModel { offered: offered.join(", ") });
            }
            let changed =
                self.call("session/set_config_option", set(option, model), timeout).await?;
            state["configOptions"] = changed["configOptions"].clone();
        }
        if let Some(variant) = setup.variant.as_deref() {
            let (option, offered) = choices(&state, "thought_level");
            if offered.contains(&variant) {
                self.call("session/set_config_option", set(option, variant), timeout).await?;
            } else {
                let title = &setup.guest.title;
                notices
                    .push(format!("{title} has no thinking level {variant}, so it uses its own."));
            }
        }
        let (option, mut offered) = choices(&state, "mode");
        if option.is_null() {
            let modes = state["modes"]["availableModes"].as_array().into_iter().flatten();
            offered = modes.filter_map(|mode| mode["id"].as_str()).collect();
        }
        if let Some(mode) = modes.iter().find(|mode| offered.contains(mode)) {
            let (method, params) = match option {
                Value::Null => {
                    ("session/set_mode", json!({ "sessionId": session, "modeId": mode }))
                }
                _ => ("session/set_config_option", set(option, mode)),
            };
            unless_declined(self.call(method, params, timeout).await)?;
        }
        Ok(notices)
    }

    /// Updates that come meanwhile are dropped: they replay what the log already holds.
    async fn call(
        &mut self,
        method: &str,
        params: Value,
        timeout: Duration,
    ) -> std::result::Result<Value, Fault> {
        let asked = self.connection.request(method, params);
        let mut deadline = Instant::now() + timeout;
        loop {
            let Ok(incoming) = tokio::time::timeout_at(deadline, self.connection.next()).await
            else {
                if self.waits_for_a_host() {
                    deadline = Instant::now() + timeout;
                    continue;
                }
                return Err(self.connection.silence(timeout));
            };
            match incoming? {
                Incoming::Response { id, result } if id == asked => {
                    return result.map_err(Fault::Refused);
                }
                Incoming::Request { id, method, .. } => self.connection.decline(&id, &method),
                _ => {}
            }
        }
    }
}

/// For a request that the guest may turn down, as when it has lost an old session.
fn unless_declined(
    answer: std::result::Result<Value, Fault>,
) -> std::result::Result<Option<Value>, Fault> {
    match answer {
        Err(Fault::Refused(error)) if error.code != AUTH_REQUIRED => {
            tracing::info!("a guest declined a request: {}", error.message);
            Ok(None)
        }
        other => other.map(Some),
    }
}

fn mcp_server(transport: Transport, port: u16, token: &str) -> Value {
    match transport {
        Transport::Http => json!({
            "type": "http",
            "name": SERVER_NAME,
            "url": format!("http://127.0.0.1:{port}/mcp"),
            "headers": [{ "name": "Authorization", "value": format!("Bearer {token}") }],
        }),
        Transport::Lines => json!({
            "name": SERVER_NAME,
            "command": "/usr/bin/env",
            "args": ["bash", "-c", BRIDGE, "bash", port.to_string()],
            "env": [{ "name": "PORTHOLE_MCP_TOKEN", "value": token }],
        }),
    }
}

/// The session's option of this category, and its values, which may come in groups.
fn choices<'a>(state: &'a Value, category: &str) -> (&'a Value, Vec<&'a str>) {
    let items = |list: &'a Value| list.as_array().into_iter().flatten();
    let option = items(&state["configOptions"]).find(|option| option["category"] == category);
    let option = option.unwrap_or(&Value::Null);
    let values = items(&option["options"]).flat_map(|it| items(&it["options"]).chain([it]));
    (option, values.filter_map(|value| value["value"].as_str()).collect())
}

/// The modes in which a guest asks, so that our rules decide. They go by their usual ids.
///
/// Codex asks only where its own sandbox stops it. That often cannot start inside ours, and keeps
/// its commands from the dev server, so it is left off where our rules would allow every
/// sandboxed command and edit anyway.
fn preferred_modes(setup: &GuestSetup, sandboxed: bool) -> Vec<&'static str> {
    let of_codex = match (setup.must_ask, sandboxed) {
        (true, _) => "read-only",
        (false, true) => "agent-full-access",
        (false, false) if setup.read_only => "read-only",
        (false, false) => "workspace-write",
    };
    let plan = (setup.mode == Mode::Plan).then_some("plan");
    plan.into_iter().chain(["default", "build", "approve", of_codex]).collect()
}
