//! The Chrome DevTools Protocol over a pipe: JSON messages that end in a zero byte.
//!
//! Messages stay untyped, so that a newer Chromium's events and fields do no harm. An event is
//! handled before the next message is read: when a call returns, all that Chromium said before its
//! reply has taken effect.

mod valve;

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use porthole_protocol::json::without_lone_surrogates;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::{mpsc, oneshot};

use crate::{BrowserError, Result};
use valve::Valve;

const CALL_TIMEOUT: Duration = Duration::from_secs(10);
const READ_BUFFER: usize = 256 * 1024;

pub(crate) struct Event {
    pub session: Session,
    pub method: String,
    pub params: Value,
    /// How many console calls before this one were dropped in a flood.
    pub dropped: usize,
}

pub(crate) trait Handler: Send + 'static {
    /// It must not block.
    fn event(&self, event: Event);

    fn closed(&self);
}

/// Where commands go: the browser itself, a tab, or a frame that has its own process.
#[derive(Clone)]
pub(crate) struct Session {
    connection: Arc<Connection>,
    /// Empty for the browser itself.
    id: Arc<str>,
}

struct Connection {
    outgoing: mpsc::UnboundedSender<Vec<u8>>,
    routes: Mutex<Routes>,
}

#[derive(Default)]
struct Routes {
    last_id: u64,
    calls: HashMap<u64, Call>,
    listeners: Vec<Listener>,
    closed: bool,
}

struct Call {
    session: Arc<str>,
    reply: oneshot::Sender<Result<Value, String>>,
}

struct Listener {
    session: Arc<str>,
    method: String,
    events: mpsc::UnboundedSender<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Message {
    id: Option<u64>,
    session_id: String,
    method: String,
    params: Value,
    result: Value,
    error: Option<Value>,
}

/// Gives the browser's own session. The pipe closes when the last session is dropped.
pub(crate) fn connect(
    reader: impl AsyncRead + Send + Unpin + 'static,
    mut writer: impl AsyncWrite + Send + Unpin + 'static,
    handler: impl Handler,
) -> Session {
    let (outgoing, mut queue) = mpsc::unbounded_channel::<Vec<u8>>();
    let connection = Arc::new(Connection { outgoing, routes: Mutex::default() });
    tokio::spawn(async move {
        while let Some(message) = queue.recv().await {
            if writer.write_all(&message).await.is_err() {
                break;
            }
        }
    });
    tokio::spawn(read_messages(reader, Arc::downgrade(&connection), handler));
    Session { connection, id: "".into() }
}

impl Session {
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Another session on the same pipe.
    pub fn sibling(&self, id: &str) -> Self {
        Self { connection: self.connection.clone(), id: id.into() }
    }

    pub fn is_closed(&self) -> bool {
        self.connection.routes.lock().closed
    }

    pub async fn call(&self, method: &str, params: Value) -> Result<Value> {
        self.call_within(CALL_TIMEOUT, method, params).await
    }

    pub async fn call_within(&self, time: Duration, method: &str, params: Value) -> Result<Value> {
        let (reply, replied) = oneshot::channel();
        self.write(method, params, Some(reply));
        match tokio::time::timeout(time, replied).await {
            Ok(Ok(Ok(result))) => Ok(result),
            Ok(Ok(Err(message))) => Err(BrowserError::Refused { method: method.into(), message }),
            Ok(Err(_)) => Err(BrowserError::Gone),
            Err(_) => Err(BrowserError::Unresponsive),
        }
    }

    /// Sends a command whose reply does not matter. Commands leave in the order of sending.
    pub fn send(&self, method: &str, params: Value) {
        self.write(method, params, None);
    }

    /// The parameters of each such event on this session, from now on.
    pub fn listen(&self, method: &str) -> mpsc::UnboundedReceiver<Value> {
        let (events, received) = mpsc::unbounded_channel();
        let mut routes = self.connection.routes.lock();
        routes.listeners.retain(|listener| !listener.events.is_closed());
        routes.listeners.push(Listener { session: self.id.clone(), method: method.into(), events });
        received
    }

    /// Fails the calls that a closed or crashed target will never answer.
    pub fn abandon(&self) {
        let mut routes = self.connection.routes.lock();
        routes.calls.retain(|_, call| call.session != self.id);
        routes.listeners.retain(|listener| listener.session != self.id);
    }

    fn write(
        &self,
        method: &str,
        params: Value,
        reply: Option<oneshot::Sender<Result<Value, String>>>,
    ) {
        let mut routes = self.connection.routes.lock();
        if routes.closed {
            return;
        }
        routes.last_id += 1;
        let id = routes.last_id;
        if let Some(reply) = reply {
            routes.calls.insert(id, Call { session: self.id.clone(), reply });
        }
        let mut message = json!({ "id": id, "method": method, "params": params });
        if !self.id.is_empty() {
            message["sessionId"] = json!(self.id());
        }
        let mut bytes = message.to_string().into_bytes();
        bytes.push(0);
        // If the writer has ended, the reader is about to fail every call.
        let _ = self.connection.outgoing.send(bytes);
    }
}

impl PartialEq for Session {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && Arc::ptr_eq(&self.connection, &other.connection)
    }
}

async fn read_messages(
    reader: impl AsyncRead + Unpin,
    connection: Weak<Connection>,
    handler: impl Handler,
) {
    let mut reader = BufReader::with_capacity(READ_BUFFER, reader);
    let mut bytes = Vec::new();
    let mut valve = Valve::default();
    while reader.read_until(0, &mut bytes).await.is_ok() && bytes.pop() == Some(0) {
        let Some(connection) = connection.upgrade() else { return };
        if !valve.holds_back(&mut bytes) {
            if let Some((last, dropped)) = valve.release() {
                route(connection.clone(), &last, dropped, &handler);
            }
            route(connection, &bytes, 0, &handler);
        }
        bytes.clear();
    }
    if let Some(connection) = connection.upgrade() {
        *connection.routes.lock() = Routes { closed: true, ..Routes::default() };
        handler.closed();
    }
}

fn route(connection: Arc<Connection>, bytes: &[u8], dropped: usize, handler: &impl Handler) {
    let Message { id, session_id, method, params, result, error } = match parse(bytes) {
        Ok(message) => message,
        Err(error) => return tracing::debug!(%error, "skipped a message from the browser"),
    };
    let mut routes = connection.routes.lock();
    if let Some(id) = id {
        if let Some(call) = routes.calls.remove(&id) {
            let reply = error.map_or(Ok(result), |error| Err(error.text("message").to_owned()));
            let _ = call.reply.send(reply);
        }
        return;
    }
    for listener in &routes.listeners {
        if listener.method == method && *listener.session == session_id {
            let _ = listener.events.send(params.clone());
        }
    }
    drop(routes);
    let session = Session { connection, id: session_id.into() };
    handler.event(Event { session, method, params, dropped });
}

fn parse(bytes: &[u8]) -> serde_json::Result<Message> {
    serde_json::from_slice(bytes)
        .or_else(|_| serde_json::from_slice(&without_lone_surrogates(bytes.to_vec())))
}

/// Reads fields leniently: one that is missing, or of another type, is empty or zero.
pub(crate) trait Fields {
    fn text(&self, name: &str) -> &str;
    fn number(&self, name: &str) -> f64;
    fn list(&self, name: &str) -> &[Value];
}

impl Fields for Value {
    fn text(&self, name: &str) -> &str {
        self[name].as_str().unwrap_or_default()
    }

    fn number(&self, name: &str) -> f64 {
        self[name].as_f64().unwrap_or_default()
    }

    fn list(&self, name: &str) -> &[Value] {
        self[name].as_array().map(Vec::as_slice).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Handler for mpsc::UnboundedSender<String> {
        fn event(&self, event: Event) {
            self.send(event.method).unwrap();
        }

        fn closed(&self) {
            self.send("closed".into()).unwrap();
        }
    }

    #[tokio::test]
    async fn messages_from_a_newer_browser_do_no_harm() {
        let (ours, mut theirs) = tokio::io::duplex(4096);
        let (reader, writer) = tokio::io::split(ours);
        let (handler, mut seen) = mpsc::unbounded_channel();
        let session = connect(reader, writer, handler);
        let said = [
            r#"{"method":"Future.event","params":[1],"novel":true}"#,
            "not JSON",
            r#"{"id":1,"result":{"text":"\ud83d\ude00 \ud83d \\ud83d"},"novel":{}}"#,
        ];
        let said = said.join("\0") + "\0";

        let (reply, _) =
            tokio::join!(session.call("Any.call", json!({})), theirs.write_all(said.as_bytes()));
        assert_eq!(reply.unwrap().text("text"), "😀 \u{fffd} \\ud83d");
        assert_eq!(seen.recv().await.unwrap(), "Future.event");

        drop(theirs);
        assert_eq!(seen.recv().await.unwrap(), "closed");
        assert!(matches!(session.call("Any.call", json!({})).await, Err(BrowserError::Gone)));
    }
}
