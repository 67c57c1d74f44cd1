//! JSON-RPC with a guest's process, a message on each line.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use parking_lot::Mutex;
use porthole_workspace::Server;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::sync::mpsc;
use tokio_util::codec::{AnyDelimiterCodec, AnyDelimiterCodecError, FramedRead};
use tokio_util::task::AbortOnDropHandle;

use crate::messages::{METHOD_NOT_FOUND, RpcError};

const MAX_MESSAGE_BYTES: usize = 64_000_000;
/// Some agents print a banner or a stray log line among their messages.
const MAX_STRAY_LINES: u32 = 200;
const KEPT_LINES: usize = 12;
const KEPT_LINE_BYTES: usize = 400;
/// Longer than the workspace takes to end a guest that does not go by itself.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(6);

/// Why a guest's look for updates is refused. The user need not hear of it.
pub(crate) const NO_UPDATES: &str = "A guest does not look for updates.";

pub(crate) enum Incoming {
    Response {
        id: u64,
        result: Result<Value, RpcError>,
    },
    Request {
        id: Value,
        method: String,
        params: Value,
    },
    Notification {
        method: String,
        params: Value,
    },
    /// A line that is no message.
    Stray,
}

#[derive(Debug)]
pub(crate) enum Fault {
    Ended,
    Garbage,
    TooLong,
    Silent(Duration),
    Refused(RpcError),
    Version(u64),
    NoSuchModel { offered: String },
}

pub(crate) struct Connection {
    /// Dropping it closes the guest's input.
    outgoing: Option<mpsc::UnboundedSender<String>>,
    incoming: FramedRead<Box<dyn AsyncRead + Send + Sync + Unpin>, AnyDelimiterCodec>,
    printed: Arc<Mutex<Printed>>,
    reading_errors: Option<AbortOnDropHandle<()>>,
    last_id: u64,
    /// The lines since the last message that were none.
    stray_lines: u32,
    _writing: AbortOnDropHandle<()>,
    _process: Box<dyn Any + Send + Sync>,
}

/// What the guest and its sandbox printed besides messages.
#[derive(Default)]
struct Printed {
    last_lines: VecDeque<String>,
    sandbox_notes: Vec<String>,
}

impl Printed {
    fn add(&mut self, bytes: &[u8]) {
        let line = String::from_utf8_lossy(&bytes[..bytes.len().min(KEPT_LINE_BYTES)]);
        let line = without_escapes(line.trim());
        if line.is_empty() || line.contains(NO_UPDATES) {
            return;
        }
        let note = line.strip_prefix('[').map(|note| note.trim_end_matches(']'));
        let note =
            note.filter(|it| it.starts_with("Porthole refused") || it.contains(" is protected"));
        if self.sandbox_notes.len() < KEPT_LINES {
            self.sandbox_notes.extend(note.map(str::to_owned));
        }
        if self.last_lines.len() == KEPT_LINES {
            self.last_lines.pop_front();
        }
        self.last_lines.push_back(line);
    }
}

impl Connection {
    pub fn new(Server { mut input, output, errors, owner }: Server) -> Self {
        let (outgoing, mut lines) = mpsc::unbounded_channel::<String>();
        let writing = async move {
            while let Some(line) = lines.recv().await {
                // A guest that has gone is noticed by the end of its output.
                if input.write_all(line.as_bytes()).await.is_err() {
                    break;
                }
            }
        };
        let printed = Arc::<Mutex<Printed>>::default();
        let reading_errors = tokio::spawn(read_errors(errors, Arc::clone(&printed)));
        let codec =
            AnyDelimiterCodec::new_with_max_length(vec![b'\n'], Vec::new(), MAX_MESSAGE_BYTES);
        Self {
            outgoing: Some(outgoing),
            incoming: FramedRead::new(output, codec),
            printed,
            reading_errors: Some(AbortOnDropHandle::new(reading_errors)),
            last_id: 0,
            stray_lines: 0,
            _writing: AbortOnDropHandle::new(tokio::spawn(writing)),
            _process: owner,
        }
    }

    /// Gives the id that its response will have.
    pub fn request(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({ "id": self.last_id, "method": method, "params": params }));
        self.last_id
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    pub fn respond(&self, id: &Value, result: Value) {
        self.send(json!({ "id": id, "result": result }));
    }

    pub fn respond_with_error(&self, id: &Value, code: i64, message: &str) {
        self.send(json!({ "id": id, "error": { "code": code, "message": message } }));
    }

    /// Porthole offers no files or terminals: the guest has the real ones, in its sandbox.
    pub fn decline(&self, id: &Value, method: &str) {
        self.respond_with_error(id, METHOD_NOT_FOUND, &format!("Porthole does not offer {method}"));
    }

    /// It loses nothing when it is cancelled.
    pub async fn next(&mut self) -> Result<Incoming, Fault> {
        let line = match self.incoming.next().await {
            Some(Ok(line)) => line,
            Some(Err(AnyDelimiterCodecError::MaxChunkLengthExceeded)) => {
                return Err(Fault::TooLong);
            }
            Some(Err(AnyDelimiterCodecError::Io(_))) | None => return Err(Fault::Ended),
        };
        let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
        if let Some(message) = serde_json::from_slice(text).ok().and_then(parse) {
            self.stray_lines = 0;
            return Ok(message);
        }
        self.printed.lock().add(&line);
        self.stray_lines += u32::from(!line.trim_ascii().is_empty());
        if self.stray_lines > MAX_STRAY_LINES { Err(Fault::Garbage) } else { Ok(Incoming::Stray) }
    }

    /// Whether its last line was no message, and so may have been meant as the answer.
    pub fn ends_in_garbage(&self) -> bool {
        self.stray_lines > 0
    }

    /// The fault of a guest that has sent nothing for so long.
    pub fn silence(&self, time: Duration) -> Fault {
        if self.ends_in_garbage() { Fault::Garbage } else { Fault::Silent(time) }
    }

    pub fn last_lines(&self) -> Vec<String> {
        self.printed.lock().last_lines.iter().cloned().collect()
    }

    /// What the sandbox has refused since the last call.
    pub fn take_sandbox_notes(&self) -> Vec<String> {
        std::mem::take(&mut self.printed.lock().sandbox_notes)
    }

    /// Returns when the process has ended.
    pub async fn close(&mut self) {
        self.outgoing = None;
        let Some(reading_errors) = self.reading_errors.take() else { return };
        // A guest whose output is full could not go on to save its session.
        let draining = async {
            while self.incoming.next().await.is_some() {}
            std::future::pending().await
        };
        tokio::select! {
            _ = tokio::time::timeout(CLOSE_TIMEOUT, reading_errors) => {}
            () = draining => {}
        }
    }

    fn send(&self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        if let Some(outgoing) = &self.outgoing {
            // A guest that has gone is noticed by the end of its output.
            let _ = outgoing.send(format!("{message}\n"));
        }
    }
}

/// Leaves out colours and other control characters.
fn without_escapes(line: &str) -> String {
    let mut pieces = line.split("\u{1b}[");
    let first = pieces.next();
    let rest = pieces.filter_map(|piece| Some(piece.split_once(char::is_alphabetic)?.1));
    first.into_iter().chain(rest).flat_map(str::chars).filter(|it| !it.is_control()).collect()
}

fn parse(message: Value) -> Option<Incoming> {
    let Value::Object(mut fields) = message else { return None };
    let (id, params) = (fields.remove("id"), fields.remove("params").unwrap_or_default());
    Some(match (fields.remove("method"), id) {
        (Some(Value::String(method)), Some(id)) => Incoming::Request { id, method, params },
        (Some(Value::String(method)), None) => Incoming::Notification { method, params },
        (None, Some(id)) => {
            let result = match fields.remove("error").filter(|error| !error.is_null()) {
                Some(error) => Err(serde_json::from_value(error).ok()?),
                None => Ok(fields.remove("result")?),
            };
            Incoming::Response { id: id.as_u64()?, result }
        }
        _ => return None,
    })
}

async fn read_errors(errors: impl AsyncRead + Unpin, printed: Arc<Mutex<Printed>>) {
    const MAX_READ_BYTES: u64 = 64_000;
    let (mut errors, mut line) = (BufReader::new(errors), Vec::new());
    while let Ok(1..) = (&mut errors).take(MAX_READ_BYTES).read_until(b'\n', &mut line).await {
        printed.lock().add(&line);
        line.clear();
    }
}
