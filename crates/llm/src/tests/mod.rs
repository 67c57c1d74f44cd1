//! Every test talks HTTP to a scripted server, which also checks each request's history.

mod clouds;
mod discovery;
mod effort;
mod failures;
mod llama_cpp;
mod loading;
mod requests;
mod streams;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use porthole_protocol::WireProtocol::{self, Anthropic, OpenaiChat, OpenaiResponses};
use porthole_protocol::{BlobId, Content, Live, Message, ModelInfo, Part, Reply, ToolOffer};
use porthole_testkit::{ModelRequest, ModelServer, Step};
use serde_json::{Value, json};

use crate::connection::Connection;
use crate::http::Server;
use crate::retry::Timeouts;
use crate::{ChatRequest, Endpoint, Model, ModelError, Reasoning};

const PROTOCOLS: [WireProtocol; 3] = [OpenaiChat, Anthropic, OpenaiResponses];
const KEY: &str = "sk-test-key-2291";

/// A conversation with a scripted model. Tests change the fields before the first `ask`.
struct Chat {
    server: ModelServer,
    endpoint: Endpoint,
    info: ModelInfo,
    timeouts: Timeouts,
    messages: Vec<Message>,
    images: HashMap<BlobId, Arc<[u8]>>,
    schema: Value,
    /// The tools after `read`.
    loaded: Vec<ToolOffer>,
    temperature: Option<f64>,
    reasoning: Reasoning,
    seen: Mutex<Vec<Live>>,
    model: Option<Connection>,
}

impl Chat {
    async fn new(protocol: WireProtocol, steps: impl Into<Vec<Step>>) -> Self {
        let server = ModelServer::start(steps.into()).await;
        let id = "test/scripted".parse().unwrap();
        Self {
            endpoint: endpoint("test", protocol, &server),
            server,
            info: ModelInfo {
                id,
                context: 100_000,
                output: 1000,
                vision: true,
                price: None,
                variants: Vec::new(),
            },
            timeouts: Timeouts { first_wait: Duration::from_millis(1), ..Timeouts::HOSTED },
            messages: vec![user("Begin.")],
            images: HashMap::new(),
            schema: json!({ "type": "object", "properties": { "path": { "type": "string" } } }),
            loaded: Vec::new(),
            temperature: None,
            reasoning: Reasoning::default(),
            seen: Mutex::default(),
            model: None,
        }
    }

    /// Gets a reply, and adds it to the conversation with a result for each call.
    async fn ask(&mut self) -> Result<Reply, ModelError> {
        let server = Server::for_model(&self.endpoint, &self.info.id.model)?;
        let model = self
            .model
            .get_or_insert_with(|| Connection::new(server, self.info.clone(), self.timeouts));
        let (name, description) = ("read".to_owned(), "Reads a file.".to_owned());
        let read =
            ToolOffer { name, description, parameters: self.schema.clone(), loaded_by: None };
        let tools = [&[read], self.loaded.as_slice()].concat();
        let request = ChatRequest {
            system: "Be brief.",
            messages: &self.messages,
            images: &self.images,
            tools: &tools,
            temperature: self.temperature,
            top_p: None,
            reasoning: self.reasoning,
            peek: None,
        };
        let reply = model.reply(&request, &|live| self.seen.lock().push(live)).await?;
        self.messages.push(Message::Assistant(reply.clone()));
        self.messages.extend(reply.calls().map(|call| Message::Result {
            call: call.id.clone(),
            content: vec![Content::text("inside")],
            failed: false,
        }));
        Ok(reply)
    }

    async fn next_request(&mut self) -> ModelRequest {
        self.ask().await.unwrap();
        self.server.requests().pop().unwrap()
    }

    fn switch_to(&mut self, provider: &str, protocol: WireProtocol, model: &str) {
        self.endpoint = endpoint(provider, protocol, &self.server);
        self.info.id = format!("{provider}/{model}").parse().unwrap();
        self.model = None;
    }

    /// The waits before each retry, in milliseconds.
    fn waits(&self) -> Vec<u64> {
        let seen = self.seen.lock();
        let waits = seen.iter().filter_map(|live| match live {
            Live::Retrying { wait_ms, .. } => Some(*wait_ms),
            _ => None,
        });
        waits.collect()
    }
}

fn endpoint(id: &str, protocol: WireProtocol, server: &ModelServer) -> Endpoint {
    Endpoint {
        id: id.to_owned(),
        name: "Test".to_owned(),
        protocol,
        base_url: server.base_url(),
        key: Some(KEY.to_owned()),
        tokens: None,
        headers: Vec::new(),
        service: None,
    }
}

async fn list_models(endpoint: &Endpoint) -> Result<Vec<ModelInfo>, ModelError> {
    let listed = crate::list_models(endpoint).await?.unwrap_or_default();
    Ok(listed.iter().map(|(name, facts)| crate::model_info(endpoint, name, *facts)).collect())
}

async fn describe(endpoint: &Endpoint, model: &str) -> ModelInfo {
    crate::model_info(endpoint, model, crate::ask_about(endpoint, model).await)
}

async fn reply_to(protocol: WireProtocol, step: Step) -> Reply {
    Chat::new(protocol, [step]).await.ask().await.unwrap()
}

fn user(text: &str) -> Message {
    Message::User(vec![Content::text(text)])
}

fn refusal(status: u16, message: &str) -> Step {
    Step::error(status, json!({ "error": { "message": message } }))
}

fn read_call() -> Step {
    Step::call("read", json!({ "path": "a" }))
}

fn events(events: impl IntoIterator<Item = Value>) -> String {
    events.into_iter().map(|event| format!("data: {event}\n\n")).collect()
}

/// A chat stream of these deltas, with no finish reason.
fn deltas(deltas: impl IntoIterator<Item = Value>) -> Step {
    let chunks = deltas.into_iter().map(|delta| json!({ "choices": [{ "delta": delta }] }));
    Step::raw(events(chunks) + "data: [DONE]\n\n")
}

fn calls_of(reply: &Reply) -> Vec<(&str, &str)> {
    reply.calls().map(|call| (call.name.as_str(), call.arguments.as_str())).collect()
}

fn reasoning_of(reply: &Reply) -> String {
    let thoughts = reply.parts.iter().filter_map(|part| match part {
        Part::Reasoning { text, .. } => Some(text.as_str()),
        _ => None,
    });
    thoughts.collect()
}
