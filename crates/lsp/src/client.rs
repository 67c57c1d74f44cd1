//! One running language server.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use porthole_workspace::{Server, ServerLog};
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWriteExt, BufReader};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::timeout;

use crate::documents::OpenDocument;
use crate::error::LspError;
use crate::places::{path_of, uri_of};
use crate::servers::Language;
use crate::wire;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);
/// After this, a server that is still reading the project is asked all the same.
const INDEXING_PATIENCE: Duration = Duration::from_secs(45);

pub struct Client {
    pub language: &'static Language,
    pub documents: Mutex<HashMap<PathBuf, OpenDocument>>,
    shared: Arc<Shared>,
    next_id: AtomicU64,
    log: ServerLog,
    _process: Box<dyn std::any::Any + Send + Sync>,
}

/// What the task that reads the server's messages needs too.
struct Shared {
    outgoing: mpsc::UnboundedSender<Value>,
    waiting: Mutex<HashMap<u64, oneshot::Sender<Value>>>,
    heard: watch::Sender<Heard>,
}

/// What the server has said of its own accord.
#[derive(Default)]
pub struct Heard {
    pub diagnostics: HashMap<PathBuf, Vec<Value>>,
    work_in_progress: HashSet<String>,
    pub has_ended: bool,
}

impl Client {
    pub async fn start(
        language: &'static Language,
        server: Server,
        root: &Path,
    ) -> Result<Self, LspError> {
        let Server { mut input, output, errors, owner } = server;
        let (outgoing, mut queue) = mpsc::unbounded_channel();
        let shared =
            Arc::new(Shared { outgoing, waiting: Mutex::default(), heard: Default::default() });
        let log = ServerLog::default();
        tokio::spawn(log.clone().follow(errors));
        tokio::spawn(Arc::clone(&shared).listen(output));
        tokio::spawn(async move {
            while let Some(message) = queue.recv().await
                && input.write_all(&wire::encode(&message)).await.is_ok()
            {}
        });
        let (documents, next_id) = Default::default();
        let client = Self { language, documents, shared, next_id, log, _process: owner };
        let answer = client.request("initialize", greeting(root)).await?;
        // This one says when it has loaded the project, and is busy until then.
        if answer["serverInfo"]["name"] == "rust-analyzer" {
            client.shared.note_work("status", true);
        }
        client.notify("initialized", json!({}));
        Ok(client)
    }

    pub fn heard(&self) -> &watch::Sender<Heard> {
        &self.shared.heard
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.shared.send(json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    pub async fn request(&self, method: &str, params: Value) -> Result<Value, LspError> {
        let program = self.language.program;
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let (answer, answered) = oneshot::channel();
        self.shared.waiting.lock().insert(id, answer);
        self.shared.send(json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }));

        let mut heard = self.heard().subscribe();
        let ended = async { drop(heard.wait_for(|heard| heard.has_ended).await) };
        let mut response = tokio::select! {
            response = timeout(REQUEST_TIMEOUT, answered) => {
                response.ok().and_then(Result::ok).ok_or(LspError::TooSlow(program))?
            }
            () = ended => return Err(LspError::Ended { program, last_words: self.log.stderr_tail() }),
        };
        match response["error"]["message"].as_str() {
            Some(message) => Err(LspError::Refused { program, message: message.to_owned() }),
            None => Ok(response["result"].take()),
        }
    }

    /// Answers given while it reads the project would leave things out.
    pub async fn wait_until_idle(&self) {
        let mut heard = self.heard().subscribe();
        let is_idle = |heard: &Heard| heard.work_in_progress.is_empty() || heard.has_ended;
        let _ = timeout(INDEXING_PATIENCE, heard.wait_for(is_idle)).await;
    }
}

impl Shared {
    fn send(&self, message: Value) {
        // A server that has ended is noticed by the task that listens to it.
        let _ = self.outgoing.send(message);
    }

    async fn listen(self: Arc<Self>, output: impl AsyncRead + Unpin) {
        let mut output = BufReader::new(output);
        while let Some(message) = wire::read(&mut output).await {
            match (message["method"].as_str(), message.get("id")) {
                (Some(_), Some(id)) => self.answer(id, &message["params"]),
                (Some(method), None) => self.hear(method, &message["params"]),
                (None, id) => {
                    let id = id.and_then(Value::as_u64);
                    if let Some(waiting) = id.and_then(|id| self.waiting.lock().remove(&id)) {
                        let _ = waiting.send(message);
                    }
                }
            }
        }
        self.heard.send_modify(|heard| heard.has_ended = true);
    }

    /// Null answers every request, and a list of nulls one for settings.
    fn answer(&self, id: &Value, params: &Value) {
        let result = params["items"].as_array().map(|items| vec![Value::Null; items.len()]);
        self.send(json!({ "jsonrpc": "2.0", "id": id, "result": result }));
    }

    fn hear(&self, method: &str, params: &Value) {
        match method {
            "textDocument/publishDiagnostics" => {
                let diagnostics = params["diagnostics"].as_array().cloned().unwrap_or_default();
                let found = path_of(&params["uri"]).map(|path| (path, diagnostics));
                self.heard.send_modify(|heard| heard.diagnostics.extend(found));
            }
            "$/progress" => {
                self.note_work(&params["token"].to_string(), params["value"]["kind"] != "end")
            }
            "experimental/serverStatus" => self.note_work("status", params["quiescent"] != true),
            _ => {}
        }
    }

    fn note_work(&self, token: &str, goes_on: bool) {
        self.heard.send_if_modified(|heard| match goes_on {
            true => heard.work_in_progress.insert(token.to_owned()),
            false => heard.work_in_progress.remove(token),
        });
    }
}

fn greeting(root: &Path) -> Value {
    let kinds = json!({ "codeActionKind": { "valueSet": ["source.organizeImports"] } });
    json!({
        "processId": null,
        "rootUri": uri_of(root),
        "workspaceFolders": [{ "uri": uri_of(root), "name": "project" }],
        "capabilities": {
            "window": { "workDoneProgress": true },
            "workspace": { "workspaceFolders": true, "fileOperations": { "willRename": true } },
            "textDocument": {
                "publishDiagnostics": {},
                "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
                "codeAction": { "codeActionLiteralSupport": kinds },
            },
            "experimental": { "serverStatusNotification": true },
        },
        // TypeScript's quick second server knows one file at a time, and the sandbox has no network.
        "initializationOptions": {
            "tsserver": { "useSyntaxServer": "never" },
            "disableAutomaticTypingAcquisition": true,
        },
    })
}
