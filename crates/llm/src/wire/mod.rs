//! The three wire protocols. Each turns a request into JSON and a stream of JSON into a reply, and
//! none does any I/O.
//!
//! Streams are read as loose JSON, since servers differ in which fields they leave out, make null
//! or give another type.

mod anthropic;
mod chat;
mod draft;
mod history;
mod responses;
mod schema;
mod written_calls;

use std::hash::{DefaultHasher, Hash, Hasher};

pub(crate) use draft::Draft;
use history::Turn;
use porthole_protocol::{Effort, ModelInfo, ToolOffer, Usage, WireProtocol};
use serde_json::{Value, json};

use crate::ChatRequest;
use crate::quirks::Quirks;

#[derive(Debug, PartialEq)]
pub(crate) struct OutgoingRequest {
    pub path: String,
    pub body: Value,
    pub header: Option<(&'static str, &'static str)>,
}

/// What an event meant for the stream.
pub(crate) enum Flow {
    More,
    /// Not of this protocol, or newer than what we know of it.
    Unknown,
    Done,
    Error,
}

pub(crate) trait Decoder: Send {
    fn take(&mut self, event: &Value, draft: &mut Draft<'_>) -> Flow;

    /// Hands over what was held back, once the stream has ended well.
    fn finish(&mut self, _draft: &mut Draft<'_>) {}
}

pub(crate) fn decoder(protocol: WireProtocol) -> Box<dyn Decoder> {
    match protocol {
        WireProtocol::OpenaiChat => Box::<chat::Stream>::default(),
        WireProtocol::Anthropic => Box::<anthropic::Stream>::default(),
        WireProtocol::OpenaiResponses => Box::<responses::Stream>::default(),
    }
}

/// All that a protocol needs to write a request.
struct Prompt<'a> {
    request: &'a ChatRequest<'a>,
    turns: Vec<Turn<'a>>,
    info: &'a ModelInfo,
    quirks: Quirks,
}

pub(crate) fn encode(
    protocol: WireProtocol,
    request: &ChatRequest<'_>,
    info: &ModelInfo,
    quirks: Quirks,
) -> OutgoingRequest {
    let prompt = Prompt { request, turns: history::turns(request, info, quirks), info, quirks };
    match protocol {
        WireProtocol::OpenaiChat => chat::encode(&prompt),
        WireProtocol::Anthropic => anthropic::encode(&prompt),
        WireProtocol::OpenaiResponses => responses::encode(&prompt),
    }
}

impl Prompt<'_> {
    /// The fields that all protocols share.
    fn body(&self, tools: Vec<Value>) -> Value {
        let name = &self.info.id.model;
        let mut body = json!({ "model": name, "stream": true });
        if let Some(maker) = self.quirks.usual_maker.filter(|_| !name.contains('/')) {
            body["model"] = format!("{maker}/{name}").into();
        }
        if !tools.is_empty() {
            body["tools"] = tools.into();
        }
        let sampling = [("temperature", self.request.temperature), ("top_p", self.request.top_p)];
        for (field, value) in sampling {
            if let Some(value) = value.filter(|_| self.quirks.sampling) {
                body[field] = value.into();
            }
        }
        if self.quirks.cache_key {
            body["prompt_cache_key"] = self.cache_key().into();
        }
        body
    }

    /// A tool's name and description, with its schema in the field that the protocol has for it.
    fn tool(&self, tool: &ToolOffer, schema_field: &str) -> Value {
        let mut wire = json!({ "name": tool.name, "description": tool.description });
        // One schema that the server refuses must not end the session.
        if self.quirks.describes_schemas && tool.loaded_by.is_some() {
            let schema = &tool.parameters;
            wire["description"] = format!("{}\nIts arguments: {schema}", tool.description).into();
            wire[schema_field] = schema::for_provider(&json!({}), self.quirks);
        } else {
            wire[schema_field] = schema::for_provider(&tool.parameters, self.quirks);
        }
        wire
    }

    /// Whether the tool is added at the result of the search that loaded it. Compaction removes that.
    fn is_added_inline(&self, tool: &ToolOffer) -> bool {
        let mut results = self.turns.iter().flat_map(|turn| match turn {
            Turn::User { results, .. } => results.as_slice(),
            Turn::Assistant(_) => &[],
        });
        results.any(|result| result.loaded.iter().any(|loaded| loaded.name == tool.name))
    }

    fn reply_limit(&self) -> u32 {
        self.info.output.min(self.quirks.most_reply_tokens)
    }

    /// The effort nearest to the chosen one that the server accepts.
    fn effort(&self) -> Option<Effort> {
        let effort = self.request.reasoning.effort.filter(|_| self.quirks.takes_effort)?;
        Some(if self.quirks.rare_efforts {
            effort
        } else {
            effort.clamp(Effort::Low, Effort::High)
        })
    }

    /// The key is the same for requests that begin alike, so that they reach the machine with their
    /// cache.
    fn cache_key(&self) -> String {
        let mut hasher = DefaultHasher::new();
        self.request.system.hash(&mut hasher);
        format!("porthole-{:016x}", hasher.finish())
    }
}

/// The value's text. It is empty if the field is missing, null or no string.
fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items_of(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn count_of(value: &Value) -> Option<u32> {
    value.as_u64().and_then(|count| u32::try_from(count).ok())
}

/// OpenAI's protocols count cached tokens within the prompt's, and [`Usage`] beside them.
fn split_usage(prompt: &Value, details: &Value, output: &Value) -> Option<Usage> {
    let cache_read = count_of(&details["cached_tokens"]).unwrap_or(0);
    let cache_write = count_of(&details["cache_write_tokens"]).unwrap_or(0);
    let input = count_of(prompt)?.saturating_sub(cache_read).saturating_sub(cache_write);
    Some(Usage { input, cache_read, cache_write, output: count_of(output).unwrap_or(0) })
}
