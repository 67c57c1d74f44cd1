//! The providers that need no configuration.

use porthole_protocol::WireProtocol::{self, Anthropic, OpenaiChat, OpenaiResponses};

use crate::Endpoint;
use crate::quirks::Quirks;

#[derive(Clone, Copy, Debug)]
pub struct KnownProvider {
    pub id: &'static str,
    pub name: &'static str,
    pub protocol: WireProtocol,
    pub base_url: &'static str,
    /// Environment variables that may hold the API key, the preferred one first.
    pub key_variables: &'static [&'static str],
    /// The provider runs on the user's machine, and needs no API key unless it was given one.
    pub local: bool,
    /// A path that requires the API key, for providers whose list of models is public.
    pub(crate) key_check: Option<&'static str>,
    pub(crate) quirks: Quirks,
}

impl KnownProvider {
    pub fn endpoint(&self, key: Option<String>) -> Endpoint {
        Endpoint {
            id: self.id.to_owned(),
            name: self.name.to_owned(),
            protocol: self.protocol,
            base_url: self.base_url.to_owned(),
            key,
            headers: Vec::new(),
            service: None,
        }
    }
}

const HOSTED: KnownProvider = KnownProvider {
    id: "",
    name: "",
    protocol: OpenaiChat,
    base_url: "",
    key_variables: &[],
    local: false,
    key_check: None,
    quirks: Quirks::USUAL,
};
const LOCAL: KnownProvider = KnownProvider { local: true, ..HOSTED };

pub const KNOWN_PROVIDERS: &[KnownProvider] = &[
    KnownProvider {
        id: "anthropic",
        name: "Anthropic",
        protocol: Anthropic,
        base_url: "https://api.anthropic.com/v1",
        key_variables: &["ANTHROPIC_API_KEY"],
        quirks: Quirks { eager_arguments: true, ..Quirks::USUAL },
        ..HOSTED
    },
    KnownProvider {
        id: "openai",
        name: "OpenAI",
        protocol: OpenaiResponses,
        base_url: "https://api.openai.com/v1",
        key_variables: &["OPENAI_API_KEY"],
        quirks: Quirks { limit_field: "max_completion_tokens", cache_key: true, ..Quirks::USUAL },
        ..HOSTED
    },
    KnownProvider {
        id: "google",
        name: "Gemini",
        base_url: "https://generativelanguage.googleapis.com/v1beta/openai",
        key_variables: &["GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"],
        quirks: Quirks { signed_calls: true, plain_schemas: true, ..Quirks::USUAL },
        ..HOSTED
    },
    KnownProvider {
        id: "openrouter",
        name: "OpenRouter",
        base_url: "https://openrouter.ai/api/v1",
        key_variables: &["OPENROUTER_API_KEY"],
        key_check: Some("key"),
        quirks: Quirks { cache_on_request: &["anthropic/", "~anthropic/"], ..Quirks::USUAL },
        ..HOSTED
    },
    KnownProvider {
        id: "groq",
        name: "Groq",
        base_url: "https://api.groq.com/openai/v1",
        key_variables: &["GROQ_API_KEY"],
        quirks: Quirks {
            limit_field: "max_completion_tokens",
            returns_reasoning: false,
            most_images: 5,
            ..Quirks::USUAL
        },
        ..HOSTED
    },
    KnownProvider {
        id: "deepseek",
        name: "DeepSeek",
        base_url: "https://api.deepseek.com",
        key_variables: &["DEEPSEEK_API_KEY"],
        quirks: Quirks { reasoned_calls: true, ..Quirks::USUAL },
        ..HOSTED
    },
    KnownProvider {
        id: "mistral",
        name: "Mistral",
        base_url: "https://api.mistral.ai/v1",
        key_variables: &["MISTRAL_API_KEY"],
        quirks: Quirks {
            asks_usage: false,
            reasoning_in_content: true,
            short_ids: true,
            strict_turns: true,
            most_images: 8,
            ..Quirks::USUAL
        },
        ..HOSTED
    },
    KnownProvider {
        id: "xai",
        name: "xAI",
        protocol: OpenaiResponses,
        base_url: "https://api.x.ai/v1",
        key_variables: &["XAI_API_KEY"],
        quirks: Quirks { asks_reasoning: false, adds_tools_inline: false, ..Quirks::USUAL },
        ..HOSTED
    },
    KnownProvider {
        id: "toothfairyai",
        name: "ToothFairyAI",
        base_url: "https://ais.toothfairyai.com",
        key_variables: &["TF_API_KEY"],
        quirks: Quirks {
            chat_path: "predictions",
            bare_key: true,
            asks_usage: false,
            ..Quirks::USUAL
        },
        ..HOSTED
    },
    KnownProvider { id: "ollama", name: "Ollama", base_url: "http://127.0.0.1:11434/v1", ..LOCAL },
    KnownProvider {
        id: "lmstudio",
        name: "LM Studio",
        base_url: "http://127.0.0.1:1234/v1",
        key_variables: &["LM_API_TOKEN"],
        ..LOCAL
    },
    KnownProvider {
        id: "llamacpp",
        name: "llama.cpp",
        base_url: "http://127.0.0.1:8080/v1",
        key_variables: &["LLAMA_API_KEY"],
        ..LOCAL
    },
    KnownProvider {
        id: "vllm",
        name: "vLLM",
        base_url: "http://127.0.0.1:8000/v1",
        key_variables: &["VLLM_API_KEY"],
        ..LOCAL
    },
];
