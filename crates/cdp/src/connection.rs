//! The pipe to Chromium, which carries JSON messages that end in a zero byte.
//!
//! An event is handled before the next message is read: when a call returns, all that Chromium said
//! before its reply has taken effect.

use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::{Arc, Weak};
use std::time::Duration;

use chromiumoxide_types::{Command, MethodId, MethodType};
use parking_lot::Mutex;
use porthole_protocol::json::without_lone_surrogates;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::{mpsc, oneshot};

use crate::rate_limiter::ConsoleRateLimiter;
use crate::{CdpError, Result};

const CALL_TIMEOUT: Duration = Duration::from_secs(10);
const READ_BUFFER: usize = 256 * 1024;

pub struct Event {
    pub session: Session,
    pub method: String,
    params: Value,
    /// How many console calls before this one were dropped in a flood.
    pub dropped: usize,
}

impl Event {
    pub fn params<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(T::deserialize(&self.params)?)
    }
}

pub trait Handler: Send + 'static {
    /// Runs on the task that reads the pipe, so it must not block. An error is logged.
    fn event(&self, event: &Event) -> Result<()>;

    fn closed(&self);
}

/// Where commands go: the browser itself, a tab, or a frame that has its own process.
#[derive(Clone)]
pub struct Session {
    connection: Arc<Connection>,
    /// Empty for the browser itself.
    id: Arc<str>,
}

/// Collects the events of one method on one session, to be read as `T`.
pub struct Listener<T> {
    events: mpsc::UnboundedReceiver<Value>,
    read_as: PhantomData<fn() -> T>,
}

struct Connection {
    outgoing: mpsc::UnboundedSender<Vec<u8>>,
    routes: Mutex<Routes>,
}

#[derive(Default)]
struct Routes {
    last_id: u64,
    pending: HashMap<u64, PendingCommand>,
    subscriptions: Vec<Subscription>,
    closed: bool,
}

type ReplySender = oneshot::Sender<Result<Value>>;

struct PendingCommand {
    session: Arc<str>,
    method: MethodId,
    /// None where the sender does not wait for the reply.
    reply: Option<ReplySender>,
}

struct Subscription {
    session: Arc<str>,
    method: MethodId,
    events: mpsc::UnboundedSender<Value>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Request<'a, P> {
    id: u64,
    method: &'a str,
    params: P,
    #[serde(skip_serializing_if = "str::is_empty")]
    session_id: &'a str,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Message {
    id: Option<u64>,
    session_id: String,
    method: String,
    params: Value,
    result: Value,
    error: Option<ErrorReply>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ErrorReply {
    message: String,
}

/// Gives the browser's own session. The pipe closes when the last session is dropped.
pub fn connect(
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

    /// Sends a command, and reads its reply as `R`.
    pub async fn call<R: DeserializeOwned>(&self, command: impl Command) -> Result<R> {
        self.request(CALL_TIMEOUT, command.identifier(), command).await
    }

    /// Sends a command, and waits only for its success.
    pub async fn execute(&self, command: impl Command) -> Result<()> {
        self.call::<IgnoredAny>(command).await.map(drop)
    }

    pub async fn call_within<R: DeserializeOwned>(
        &self,
        timeout: Duration,
        command: impl Command,
    ) -> Result<R> {
        self.request(timeout, command.identifier(), command).await
    }

    /// Sends a command without waiting. Commands leave in the order of sending.
    pub fn send(&self, command: impl Command) {
        self.write(command.identifier(), command, None);
    }

    /// For a command that has no generated type, or that hands back data just as Chromium gave it.
    pub fn send_raw(&self, method: &'static str, params: Value) {
        self.write(method.into(), params, None);
    }

    /// Like [`Self::send_raw`], but waits for the command's success.
    pub async fn execute_raw(&self, method: &'static str, params: Value) -> Result<()> {
        self.request::<IgnoredAny>(CALL_TIMEOUT, method.into(), params).await.map(drop)
    }

    /// Collects each event `E` on this session from now on.
    pub fn listen<E: MethodType, T>(&self) -> Listener<T> {
        let (sender, events) = mpsc::unbounded_channel();
        let subscription =
            Subscription { session: self.id.clone(), method: E::method_id(), events: sender };
        let mut routes = self.connection.routes.lock();
        routes.subscriptions.retain(|it| !it.events.is_closed());
        routes.subscriptions.push(subscription);
        Listener { events, read_as: PhantomData }
    }

    /// Fails the commands that a closed or crashed target will never answer.
    pub fn abandon(&self) {
        let mut routes = self.connection.routes.lock();
        for (_, command) in routes.pending.extract_if(|_, it| it.session == self.id) {
            log_unanswered(&command.method);
        }
        routes.subscriptions.retain(|it| it.session != self.id);
    }

    async fn request<R: DeserializeOwned>(
        &self,
        timeout: Duration,
        method: MethodId,
        params: impl Serialize,
    ) -> Result<R> {
        let (reply, replied) = oneshot::channel();
        self.write(method.clone(), params, Some(reply));
        let Ok(reply) = tokio::time::timeout(timeout, replied).await else {
            tracing::warn!(%method, ?timeout, "a CDP command got no reply in time");
            return Err(CdpError::Unresponsive);
        };
        let result = reply.map_err(|_| CdpError::Gone)??;
        let read = serde_json::from_value(result);
        Ok(read.inspect_err(|error| log_malformed(&method, error))?)
    }

    fn write(&self, method: MethodId, params: impl Serialize, reply: Option<ReplySender>) {
        let mut routes = self.connection.routes.lock();
        if routes.closed {
            return log_unanswered(&method);
        }
        routes.last_id += 1;
        let id = routes.last_id;
        let request = Request { id, method: &method, params, session_id: &self.id };
        let mut bytes = match serde_json::to_vec(&request) {
            Ok(bytes) => bytes,
            Err(error) => return log_malformed(&method, &error),
        };
        bytes.push(0);
        routes.pending.insert(id, PendingCommand { session: self.id.clone(), method, reply });
        // If the writer has ended, the reader is about to fail every command.
        let _ = self.connection.outgoing.send(bytes);
    }
}

impl PartialEq for Session {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && Arc::ptr_eq(&self.connection, &other.connection)
    }
}

impl<T: DeserializeOwned> Listener<T> {
    /// Waits for the next event. None once the session has ended.
    pub async fn next(&mut self) -> Option<Result<T>> {
        Some(serde_json::from_value(self.events.recv().await?).map_err(CdpError::from))
    }

    /// The events that have come so far, the oldest first.
    pub fn drain(mut self) -> Result<Vec<T>> {
        self.take_all()
    }

    /// Like [`Self::drain`], and goes on listening.
    pub fn take_all(&mut self) -> Result<Vec<T>> {
        let events = std::iter::from_fn(|| self.events.try_recv().ok());
        events.map(|params| Ok(serde_json::from_value(params)?)).collect()
    }
}

impl PendingCommand {
    /// The parameters are never logged, since they can hold a password.
    fn finish(self, result: Value, error: Option<ErrorReply>) {
        let Self { method, reply, .. } = self;
        let outcome = match error {
            Some(ErrorReply { message }) => {
                // A caller judges its own failures. Most are about a document that has just gone.
                if reply.is_some() {
                    tracing::debug!(%method, error = message, "a CDP command failed");
                } else {
                    tracing::warn!(%method, error = message, "a CDP command failed");
                }
                Err(CdpError::Refused { method: method.into_owned(), message })
            }
            None => Ok(result),
        };
        if let Some(reply) = reply {
            // The caller may have stopped waiting.
            let _ = reply.send(outcome);
        }
    }
}

fn log_unanswered(method: &str) {
    tracing::info!(method, "a CDP command's target closed before it replied");
}

/// Only the error's category is logged, since its text can quote a page.
fn log_malformed(method: &str, error: &serde_json::Error) {
    tracing::warn!(method, category = ?error.classify(), "a CDP message has an unexpected shape");
}

async fn read_messages(
    reader: impl AsyncRead + Unpin,
    connection: Weak<Connection>,
    handler: impl Handler,
) {
    let mut reader = BufReader::with_capacity(READ_BUFFER, reader);
    let mut bytes = Vec::new();
    let mut limiter = ConsoleRateLimiter::default();
    while reader.read_until(0, &mut bytes).await.is_ok() && bytes.pop() == Some(0) {
        let Some(connection) = connection.upgrade() else { return };
        if !limiter.holds_back(&mut bytes) {
            if let Some((last, dropped)) = limiter.release() {
                route(connection.clone(), &last, dropped, &handler);
            }
            route(connection, &bytes, 0, &handler);
        }
        bytes.clear();
    }
    if let Some(connection) = connection.upgrade() {
        let closed = Routes { closed: true, ..Routes::default() };
        let last = std::mem::replace(&mut *connection.routes.lock(), closed);
        last.pending.into_values().for_each(|command| log_unanswered(&command.method));
        handler.closed();
    }
}

fn route(connection: Arc<Connection>, bytes: &[u8], dropped: usize, handler: &impl Handler) {
    let Message { id, session_id, method, params, result, error } = match parse(bytes) {
        Ok(message) => message,
        Err(error) => return log_malformed("unknown", &error),
    };
    let mut routes = connection.routes.lock();
    if let Some(id) = id {
        if let Some(command) = routes.pending.remove(&id) {
            command.finish(result, error);
        }
        return;
    }
    for subscription in &routes.subscriptions {
        if subscription.method == method && *subscription.session == session_id {
            let _ = subscription.events.send(params.clone());
        }
    }
    drop(routes);
    let session = Session { connection, id: session_id.into() };
    let event = Event { session, method, params, dropped };
    match handler.event(&event) {
        Ok(()) => {}
        Err(CdpError::Malformed(error)) => log_malformed(&event.method, &error),
        Err(error) => tracing::warn!(method = event.method, %error, "a CDP event was not handled"),
    }
}

fn parse(bytes: &[u8]) -> serde_json::Result<Message> {
    serde_json::from_slice(bytes)
        .or_else(|_| serde_json::from_slice(&without_lone_surrogates(bytes.to_vec())))
}

#[cfg(test)]
mod tests {
    use std::io;

    use tokio::io::DuplexStream;

    use super::*;
    use crate::domains::{browser, input, network};

    impl Handler for mpsc::UnboundedSender<String> {
        fn event(&self, event: &Event) -> Result<()> {
            self.send(event.method.clone()).unwrap();
            Ok(())
        }

        fn closed(&self) {
            let _ = self.send("closed".into());
        }
    }

    /// The session, Chromium's end of the pipe, and the methods of the events that were handled.
    fn connected() -> (Session, DuplexStream, mpsc::UnboundedReceiver<String>) {
        let (ours, theirs) = tokio::io::duplex(4096);
        let (reader, writer) = tokio::io::split(ours);
        let (handler, seen) = mpsc::unbounded_channel();
        (connect(reader, writer, handler), theirs, seen)
    }

    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Version {
        product: String,
        revision: String,
    }

    #[tokio::test]
    async fn messages_from_a_newer_browser_do_no_harm() {
        let (session, mut theirs, mut seen) = connected();
        let said = [
            r#"{"method":"Future.event","params":[1],"novel":true}"#,
            "not JSON",
            r#"{"id":1,"result":{"product":"\ud83d\ude00 \ud83d \\ud83d","novel":1},"novel":{}}"#,
        ];
        let said = said.join("\0") + "\0";

        let version = || session.call::<Version>(browser::GetVersionParams {});
        let (reply, _) = tokio::join!(biased; version(), theirs.write_all(said.as_bytes()));
        let Version { product, revision } = reply.unwrap();
        assert_eq!([product, revision], ["😀 \u{fffd} \\ud83d", ""]);
        assert_eq!(seen.recv().await.unwrap(), "Future.event");

        drop(theirs);
        assert_eq!(seen.recv().await.unwrap(), "closed");
        assert!(matches!(version().await, Err(CdpError::Gone)));
    }

    #[derive(Clone, Default)]
    struct Log(Arc<Mutex<Vec<u8>>>);

    impl io::Write for Log {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            io::Write::write(&mut *self.0.lock(), bytes)
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    #[tokio::test]
    async fn a_command_that_nobody_waits_for_is_logged_if_it_fails_but_not_its_parameters() {
        let log = Log::default();
        let writer = log.clone();
        tracing_subscriber::fmt().with_ansi(false).with_writer(move || writer.clone()).init();

        let (session, mut theirs, mut seen) = connected();
        session.send(network::EnableParams::default());
        session.send(input::InsertTextParams::new("sesame"));
        session.send(browser::CloseParams {});
        let said = [r#"{"id":1,"result":{}}"#, r#"{"id":2,"error":{"message":"No focus"}}"#];
        theirs.write_all((said.join("\0") + "\0").as_bytes()).await.unwrap();
        drop(theirs);
        assert_eq!(seen.recv().await.unwrap(), "closed");

        let log = String::from_utf8(log.0.lock().clone()).unwrap();
        assert!(log.contains(r#"method=Input.insertText error="No focus""#), "{log}");
        assert!(log.contains("Browser.close"), "{log}");
        assert!(!log.contains("Network.enable") && !log.contains("sesame"), "{log}");
    }
}
