//! Reads the answer to `GET /models`, to which each provider adds fields of its own.

use porthole_protocol::Price;
use serde_json::Value;

use super::{ModelFacts, lists, tokens};
use crate::Problem;

const WINDOW_FIELDS: &[&str] = &[
    "/meta/n_ctx",         // llama.cpp
    "/max_model_len",      // vLLM
    "/max_input_tokens",   // Anthropic
    "/context_window",     // Groq
    "/max_context_length", // Mistral
    "/context_length",     // OpenRouter
    "/maxContextLength",   // ToothFairyAI
];
const REPLY_FIELDS: &[&str] =
    &["/top_provider/max_completion_tokens", "/max_completion_tokens", "/max_tokens"];
const VISION_FIELDS: &[&str] = &[
    "/capabilities/vision",
    "/capabilities/image_input/supported",
    "/supportsVision",
    "/supports_image_in",
];
/// Most lists do not say what a model is for, but its name does.
const NOT_FOR_CHAT: &[&str] = &[
    "-audio",
    "-image",
    "babbage",
    "dall-e",
    "davinci",
    "embed",
    "guard",
    "imagen",
    "moderation",
    "realtime",
    "rerank",
    "sora",
    "transcribe",
    "tts",
    "veo-",
    "whisper",
];

pub(super) struct Listed {
    pub name: String,
    /// `owned_by`, which gives away which local server this is.
    pub owner: String,
    /// The model chats and calls tools, as far as is known.
    pub usable: bool,
    pub facts: ModelFacts,
}

impl Listed {
    /// Ollama lists as `name:latest` what people call `name`.
    pub fn is_called(&self, name: &str) -> bool {
        self.name == name || self.name.strip_suffix(":latest") == Some(name)
    }
}

pub(super) fn read(answer: &Value) -> Result<Vec<Listed>, Problem> {
    // ToothFairyAI has a map by id.
    if let Some(templates) = answer["templates"].as_object() {
        return Ok(templates.iter().map(|(id, entry)| listed(id, entry)).collect());
    }
    // A ChatGPT plan names its models by `slug`, and has some that it does not offer.
    if let Some(models) = answer["models"].as_array().filter(|_| answer.get("data").is_none()) {
        let offered = models.iter().filter(|entry| entry["visibility"] == "list");
        return Ok(offered.filter_map(|it| Some(listed(it["slug"].as_str()?, it))).collect());
    }
    let with_id = |entry: &Value| Some(listed(entry["id"].as_str()?, entry));
    match answer.get("data").or(answer.get("items")).unwrap_or(answer) {
        Value::Array(entries) => Ok(entries.iter().filter_map(with_id).collect()),
        // Ollama sends null before any model is pulled.
        Value::Null => Ok(Vec::new()),
        _ => Err(Problem::Garbled("no list of models".into())),
    }
}

fn listed(id: &str, entry: &Value) -> Listed {
    let owner = entry["owned_by"].as_str().unwrap_or_default();
    // Gemini lists its models under a prefix that people do not write.
    let name = id.strip_prefix("models/").filter(|_| owner == "google").unwrap_or(id);
    let fields = |places: &'static [&str]| places.iter().filter_map(|place| entry.pointer(place));
    let facts = ModelFacts {
        context: fields(WINDOW_FIELDS).find_map(tokens),
        output: fields(REPLY_FIELDS).find_map(tokens),
        vision: fields(VISION_FIELDS)
            .find_map(Value::as_bool)
            .or_else(|| lists(&entry["architecture"]["input_modalities"], "image"))
            .or_else(|| lists(&entry["input_modalities"], "image")),
        price: price(&entry["pricing"]).or_else(|| price_per_million(&entry["pricing"])),
    };
    // An Azure deployment has any name, and says which model it runs.
    let deployed = entry["model"].as_str().filter(|_| entry["object"] == "deployment");
    let facts = facts.or(deployed.map(ModelFacts::of_catalogue).unwrap_or_default());
    let calls_tools = lists(&entry["supported_parameters"], "tools")
        .or(entry["capabilities"]["function_calling"].as_bool())
        .or(entry["toolCalling"].as_bool());
    let lowercase = deployed.unwrap_or(name).to_lowercase();
    let usable =
        calls_tools.unwrap_or_else(|| !NOT_FOR_CHAT.iter().any(|word| lowercase.contains(word)));
    Listed { name: name.to_owned(), owner: owner.to_owned(), usable, facts }
}

/// OpenRouter gives dollars for one token, as strings, and -1 where the price varies.
fn price(pricing: &Value) -> Option<Price> {
    let per_million = |field: &str| {
        let dollars: f64 = pricing[field].as_str()?.parse().ok()?;
        (dollars >= 0.0 && dollars.is_finite()).then_some(dollars * 1_000_000.0)
    };
    let input = per_million("prompt")?;
    Some(Price {
        input,
        output: per_million("completion")?,
        cache_read: per_million("input_cache_read").unwrap_or(input),
        cache_write: per_million("input_cache_write").unwrap_or(input),
        long_prompt: None,
    })
}

fn price_per_million(pricing: &Value) -> Option<Price> {
    let input = pricing["inputPer1mTokens"].as_f64()?;
    let output = pricing["outputPer1mTokens"].as_f64()?;
    Some(Price { input, output, cache_read: input, cache_write: input, long_prompt: None })
}
