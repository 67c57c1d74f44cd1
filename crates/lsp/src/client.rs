//! One running language server.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use gen_lsp_types::{
    ConfigurationParams, Diagnostic, InitializeRequest, InitializedNotification, InitializedParams,
    LspNotificationMethod, Notification, ProgressParams, ProgressToken, PublishDiagnosticsParams,
    Request, ServerInfo,
};
use parking_lot::Mutex;
use porthole_workspace::{Server, ServerLog};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWriteExt, BufReader};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::timeout;

use crate::documents::OpenDocument;
use crate::error::LspError;
use crate::initialize::initialize_params;
use crate::languages::{Language, Program};
use crate::positions::path_of;
use crate::wire;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);
/// After this, a server that is still indexing is queried all the same.
const INDEXING_TIMEOUT: Duration = Duration::from_secs(45);
/// rust-analyzer's notification that it has loaded the project.
const SERVER_STATUS: &str = "experimental/serverStatus";

pub struct Client {
    pub language: &'static Language,
    pub program: &'static Program,
    pub documents: Mutex<HashMap<PathBuf, OpenDocument>>,
    shared: Arc<Shared>,
    next_id: AtomicU64,
    log: ServerLog,
    _process: Box<dyn std::any::Any + Send + Sync>,
}

/// The part of a client that its reader task needs too.
struct Shared {
    outgoing: mpsc::UnboundedSender<Value>,
    pending: Mutex<HashMap<u64, oneshot::Sender<Incoming>>>,
    state: watch::Sender<ServerState>,
}

/// What the server has reported in notifications.
#[derive(Default)]
pub struct ServerState {
    pub diagnostics: HashMap<PathBuf, Vec<Diagnostic>>,
    work_in_progress: HashSet<ProgressToken>,
    pub has_ended: bool,
}

/// A JSON-RPC request, notification or response.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Incoming {
    id: Option<Value>,
    method: Option<String>,
    params: Value,
    result: Value,
    error: Option<ResponseError>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ResponseError {
    message: String,
}

/// An `InitializeResult` without its capabilities. None is used, so an odd one must not be fatal.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Initialized {
    server_info: Option<ServerInfo>,
}

#[derive(Deserialize)]
struct ServerStatus {
    quiescent: bool,
}

impl Client {
    pub async fn start(
        language: &'static Language,
        program: &'static Program,
        server: Server,
        root: &Path,
    ) -> Result<Self, LspError> {
        let Server { mut input, output, errors, owner } = server;
        let (outgoing, mut queue) = mpsc::unbounded_channel();
        let shared =
            Arc::new(Shared { outgoing, pending: Mutex::default(), state: Default::default() });
        let log = ServerLog::default();
        tokio::spawn(log.clone().follow(errors));
        tokio::spawn(Arc::clone(&shared).read_messages(output));
        tokio::spawn(async move {
            while let Some(message) = queue.recv().await
                && input.write_all(&wire::encode(&message)).await.is_ok()
            {}
        });
        let client = Self {
            language,
            program,
            documents: Mutex::default(),
            shared,
            next_id: AtomicU64::default(),
            log,
            _process: owner,
        };
        let initialized: Initialized =
            client.call(InitializeRequest::METHOD.into(), initialize_params(root)).await?;
        // rust-analyzer is busy until its first status says otherwise.
        if initialized.server_info.is_some_and(|info| info.name == "rust-analyzer") {
            client.shared.set_busy(status_token(), true);
        }
        client.notify::<InitializedNotification>(InitializedParams {});
        Ok(client)
    }

    pub fn state(&self) -> &watch::Sender<ServerState> {
        &self.shared.state
    }

    pub fn notify<N: Notification>(&self, params: N::Params) {
        let method = String::from(N::METHOD);
        self.shared.send(json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    pub async fn request<R: Request>(&self, params: R::Params) -> Result<R::Result, LspError> {
        self.call(R::METHOD.into(), params).await
    }

    pub async fn call<T: DeserializeOwned>(
        &self,
        method: String,
        params: impl Serialize,
    ) -> Result<T, LspError> {
        let program = self.program.name;
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let (sender, receiver) = oneshot::channel();
        self.shared.pending.lock().insert(id, sender);
        self.shared.send(json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }));

        let mut state = self.state().subscribe();
        let ended = async { drop(state.wait_for(|state| state.has_ended).await) };
        let response = tokio::select! {
            response = timeout(REQUEST_TIMEOUT, receiver) => {
                response.ok().and_then(Result::ok).ok_or(LspError::TooSlow(program))?
            }
            () = ended => {
                return Err(LspError::Ended { program, stderr_tail: self.log.stderr_tail() });
            }
        };
        if let Some(ResponseError { message }) = response.error {
            return Err(LspError::Refused { program, message });
        }
        serde_json::from_value(response.result)
            .map_err(|source| LspError::BadResponse { program, source })
    }

    /// A server that is still indexing gives incomplete responses.
    pub async fn wait_until_idle(&self) {
        let mut state = self.state().subscribe();
        let is_idle = |state: &ServerState| state.work_in_progress.is_empty() || state.has_ended;
        let _ = timeout(INDEXING_TIMEOUT, state.wait_for(is_idle)).await;
    }
}

impl Shared {
    fn send(&self, message: Value) {
        // The reader task notices a server that has ended.
        let _ = self.outgoing.send(message);
    }

    async fn read_messages(self: Arc<Self>, output: impl AsyncRead + Unpin) {
        let mut output = BufReader::new(output);
        while let Some(message) = wire::read(&mut output).await {
            let Ok(message) = serde_json::from_value::<Incoming>(message) else { continue };
            match (&message.method, &message.id) {
                (Some(_), Some(id)) => self.on_request(id, &message.params),
                (Some(method), None) => {
                    // One notification that cannot be parsed does not end the connection.
                    let _ = self.on_notification(method, &message.params);
                }
                (None, _) => self.on_response(message),
            }
        }
        self.state.send_modify(|state| state.has_ended = true);
    }

    fn on_response(&self, response: Incoming) {
        let id = response.id.as_ref().and_then(Value::as_u64);
        if let Some(sender) = id.and_then(|id| self.pending.lock().remove(&id)) {
            let _ = sender.send(response);
        }
    }

    /// A request for settings gets a null for each item, and any other request gets null.
    fn on_request(&self, id: &Value, params: &Value) {
        let settings = ConfigurationParams::deserialize(params).ok();
        let result = settings.map(|settings| vec![Value::Null; settings.items.len()]);
        self.send(json!({ "jsonrpc": "2.0", "id": id, "result": result }));
    }

    fn on_notification(&self, method: &str, params: &Value) -> serde_json::Result<()> {
        match LspNotificationMethod::from(method) {
            LspNotificationMethod::TextDocumentPublishDiagnostics => {
                let report = PublishDiagnosticsParams::deserialize(params)?;
                let entry = path_of(&report.uri).map(|path| (path, report.diagnostics));
                self.state.send_modify(|state| state.diagnostics.extend(entry));
            }
            LspNotificationMethod::Progress => {
                let progress = ProgressParams::deserialize(params)?;
                self.set_busy(progress.token, progress.value["kind"] != "end");
            }
            _ if method == SERVER_STATUS => {
                self.set_busy(status_token(), !ServerStatus::deserialize(params)?.quiescent);
            }
            _ => {}
        }
        Ok(())
    }

    fn set_busy(&self, token: ProgressToken, is_busy: bool) {
        self.state.send_if_modified(|state| match is_busy {
            true => state.work_in_progress.insert(token),
            false => state.work_in_progress.remove(&token),
        });
    }
}

fn status_token() -> ProgressToken {
    ProgressToken::String(SERVER_STATUS.to_owned())
}
