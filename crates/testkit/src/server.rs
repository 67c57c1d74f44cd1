use std::collections::{HashMap, VecDeque};
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use axum::serve::ListenerExt;
use futures::{StreamExt, stream};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::Notify;
use tokio::task::JoinHandle;

use crate::fault::fault;
use crate::step::{Answer, Delivery};
use crate::{ModelRequest, Protocol, Step, encode};

/// Long, since it only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(60);

/// A model on loopback that speaks all three protocols, and answers each request with its next
/// step. When the steps are used up it says "Done."
///
/// It refuses a malformed history as a strict provider would, and then fails the test when it is
/// dropped. So every test that uses it also tests that.
pub struct ModelServer {
    address: String,
    shared: Arc<Shared>,
    task: JoinHandle<()>,
}

#[derive(Default)]
struct Shared {
    ledger: Mutex<Ledger>,
    arrivals: Notify,
}

#[derive(Default)]
struct Ledger {
    steps: VecDeque<Step>,
    requests: Vec<ModelRequest>,
    faults: Vec<String>,
    window: Option<usize>,
    pages: HashMap<String, (u16, Value)>,
}

impl ModelServer {
    pub async fn start(steps: Vec<Step>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port on loopback");
        let address = format!("http://{}", listener.local_addr().expect("a bound address"));
        let shared = Arc::new(Shared::default());
        shared.ledger.lock().steps = steps.into();
        let routes = Router::new()
            .fallback(handle)
            .layer(DefaultBodyLimit::disable())
            .with_state(Arc::clone(&shared));
        // Otherwise the end of each stream waits for the client's acknowledgement.
        let listener = listener.tap_io(|socket| socket.set_nodelay(true).expect("a live socket"));
        let task = tokio::spawn(async {
            axum::serve(listener, routes).await.expect("the server runs until it is dropped");
        });
        let server = Self { address, shared, task };
        server.serve("/v1/models", 200, json!({ "data": [{ "id": "scripted" }] }));
        server
    }

    /// Ends in `/v1`.
    pub fn base_url(&self) -> String {
        format!("{}/v1", self.address)
    }

    pub fn push(&self, step: Step) {
        self.shared.ledger.lock().steps.push_back(step);
    }

    /// Larger requests are refused as overflowing. They use no step and are not recorded.
    pub fn limit_window(&self, tokens: usize) {
        self.shared.ledger.lock().window = Some(tokens);
    }

    /// A fixed answer at a path that is no model's, such as `/v1/models`.
    pub fn serve(&self, path: &str, status: u16, body: Value) {
        self.shared.ledger.lock().pages.insert(path.to_owned(), (status, body));
    }

    pub fn requests(&self) -> Vec<ModelRequest> {
        self.shared.ledger.lock().requests.clone()
    }

    /// Waits until the request with this number, from 0, has come.
    pub async fn request(&self, number: usize) -> ModelRequest {
        loop {
            let arrival = self.shared.arrivals.notified();
            if let Some(request) = self.shared.ledger.lock().requests.get(number) {
                return request.clone();
            }
            let came = tokio::time::timeout(PATIENCE, arrival).await;
            assert!(came.is_ok(), "request {number} never came");
        }
    }
}

impl Drop for ModelServer {
    fn drop(&mut self) {
        self.task.abort();
        let faults = &self.shared.ledger.lock().faults;
        assert!(faults.is_empty() || std::thread::panicking(), "malformed requests: {faults:?}");
    }
}

impl Ledger {
    fn step_for(&mut self, request: &ModelRequest) -> Step {
        let refusal = |message: &str| Step::error(400, json!({ "error": { "message": message } }));
        if let Some(fault) = fault(request) {
            let step = refusal(&fault);
            self.faults.push(fault);
            return step;
        }
        if let Some(window) = self.window.filter(|window| request.tokens() > *window) {
            return refusal(&format!("The maximum context length is {window} tokens."));
        }
        self.requests.push(request.clone());
        self.steps.pop_front().unwrap_or_else(|| Step::text("Done."))
    }
}

async fn handle(
    State(shared): State<Arc<Shared>>,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let protocol = match uri.path() {
        "/v1/chat/completions" | "/openai/v1/chat/completions" => Protocol::OpenaiChat,
        "/v1/messages" | "/anthropic/v1/messages" => Protocol::Anthropic,
        "/v1/responses" | "/openai/v1/responses" => Protocol::OpenaiResponses,
        // Vertex has the project and the model in its paths.
        path if path.ends_with("/openapi/chat/completions") => Protocol::OpenaiChat,
        path if path.ends_with(":streamRawPredict") => Protocol::Anthropic,
        path => {
            let page = shared.ledger.lock().pages.get(path).cloned();
            let (status, body) = page.unwrap_or((404, json!({ "error": "no such path" })));
            return respond(status, &[], Body::from(body.to_string()));
        }
    };
    let body = serde_json::from_slice(&body).unwrap_or_default();
    let request = ModelRequest { protocol, path: uri.path().to_owned(), headers, body };
    let step = shared.ledger.lock().step_for(&request);
    shared.arrivals.notify_waiters();
    play(step, &request).await
}

async fn play(mut step: Step, request: &ModelRequest) -> Response {
    loop {
        if let Some(gate) = step.gate {
            // A release that was dropped opens the gate too.
            let _ = gate.await;
        }
        let (status, bytes) = match step.answer {
            Answer::Never => std::future::pending().await,
            Answer::Raw { status, body } => (status, body),
            Answer::Reply(script) => {
                (200, encode::stream(request.protocol, &script, request.tokens()).into_bytes())
            }
            Answer::Computed(compute) => {
                step = compute(request);
                continue;
            }
        };
        return respond(status, &step.headers, deliver(bytes, step.delivery));
    }
}

fn deliver(mut bytes: Vec<u8>, delivery: Delivery) -> Body {
    if matches!(delivery, Delivery::Cut | Delivery::Stalled) {
        bytes.truncate(bytes.len() / 2);
    }
    let chunks = match delivery {
        Delivery::ByteByByte => bytes.into_iter().map(|byte| vec![byte]).collect(),
        _ => vec![bytes],
    };
    let chunks = stream::iter(chunks).map(Ok::<_, Infallible>);
    match delivery {
        Delivery::Stalled | Delivery::LeftOpen => {
            Body::from_stream(chunks.chain(stream::pending()))
        }
        _ => Body::from_stream(chunks),
    }
}

fn respond(status: u16, headers: &[(String, String)], body: Body) -> Response {
    let response = Response::builder().status(status);
    let response =
        headers.iter().fold(response, |response, (name, value)| response.header(name, value));
    response.body(body).expect("a step's status and headers are valid")
}
