//! The providers that need no configuration.

use porthole_protocol::WireProtocol::{self, Anthropic, OpenaiChat, OpenaiResponses};

use crate::Endpoint;
use crate::quirks::{KeyHeader, Quirks};
use crate::routes::{self, Route};

/// What a provider takes besides an API key, or in its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Key,
    ChatGpt,
    Azure,
    Aws,
    Google,
}

/// Where a provider lists its models.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Listing {
    Models,
    /// Azure's `/models` has all that could be deployed, and only a deployment answers.
    Deployments,
    Absent,
}

#[derive(Clone, Copy, Debug)]
pub struct KnownProvider {
    pub id: &'static str,
    pub name: &'static str,
    pub protocol: WireProtocol,
    /// A cloud's has words in capitals, which stand for parts of the user's account.
    pub base_url: &'static str,
    pub access: Access,
    /// The models to offer where the provider lists none.
    pub models: &'static [&'static str],
    /// Environment variables that may hold the API key, the preferred one first.
    pub key_variables: &'static [&'static str],
    /// The provider runs on the user's machine, and needs no API key unless it was given one.
    pub local: bool,
    /// A path that requires the API key, for providers whose list of models is public.
    pub(crate) key_check: Option<&'static str>,
    pub(crate) listing: Listing,
    pub(crate) routes: &'static [Route],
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
            tokens: None,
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
    access: Access::Key,
    models: &[],
    key_variables: &[],
    local: false,
    key_check: None,
    listing: Listing::Models,
    routes: &[],
    quirks: Quirks::USUAL,
};
const LOCAL: KnownProvider = KnownProvider { local: true, ..HOSTED };

const fn plain(
    id: &'static str,
    name: &'static str,
    base_url: &'static str,
    key_variables: &'static [&'static str],
) -> KnownProvider {
    KnownProvider { id, name, base_url, key_variables, ..HOSTED }
}

/// The ids are those of models.dev, where it has the provider.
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
        id: "chatgpt",
        name: "ChatGPT",
        protocol: OpenaiResponses,
        base_url: "https://api.openai.com/v1",
        access: Access::ChatGpt,
        quirks: Quirks {
            limits_reply: false,
            sampling: false,
            namespaced_tools: true,
            cache_key: true,
            ..Quirks::USUAL
        },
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
        id: "azure",
        name: "Azure",
        base_url: "https://RESOURCE.openai.azure.com/openai/v1",
        access: Access::Azure,
        models: &["gpt-6.2-sol", "claude-opus-5-5", "gpt-5.5"],
        key_variables: &["AZURE_API_KEY", "AZURE_OPENAI_API_KEY"],
        listing: Listing::Deployments,
        routes: routes::AZURE,
        quirks: Quirks { key_header: KeyHeader::Named("api-key"), ..Quirks::USUAL },
        ..HOSTED
    },
    KnownProvider {
        id: "amazon-bedrock",
        name: "Amazon Bedrock",
        base_url: "https://bedrock-runtime.REGION.amazonaws.com/openai/v1",
        access: Access::Aws,
        models: &[
            "global.anthropic.claude-opus-5-5",
            "global.anthropic.claude-sonnet-5-5",
            "global.anthropic.claude-sonnet-5",
            "global.openai.gpt-6.2-sol",
        ],
        key_variables: &["AWS_BEARER_TOKEN_BEDROCK"],
        listing: Listing::Absent,
        routes: routes::BEDROCK,
        quirks: Quirks { limit_field: "max_completion_tokens", ..Quirks::USUAL },
        ..HOSTED
    },
    KnownProvider {
        id: "google-vertex",
        name: "Vertex AI",
        base_url: "https://HOST/v1/projects/PROJECT/locations/LOCATION/endpoints/openapi",
        access: Access::Google,
        models: &["claude-opus-5-5", "claude-sonnet-5-5", "gemini-3.8-flash"],
        listing: Listing::Absent,
        routes: routes::VERTEX,
        quirks: Quirks {
            usual_maker: Some("google"),
            signed_calls: true,
            plain_schemas: true,
            ..Quirks::USUAL
        },
        ..HOSTED
    },
    KnownProvider {
        routes: routes::OPENCODE,
        ..plain("opencode", "opencode Zen", "https://opencode.ai/zen/v1", &["OPENCODE_API_KEY"])
    },
    KnownProvider {
        quirks: Quirks { reasoned_calls: true, ..Quirks::USUAL },
        ..plain("moonshotai", "Moonshot", "https://api.moonshot.ai/v1", &["MOONSHOT_API_KEY"])
    },
    KnownProvider {
        models: &["glm-5.4"],
        ..plain("zai", "Z.ai", "https://api.z.ai/api/paas/v4", &["ZAI_API_KEY", "ZHIPU_API_KEY"])
    },
    KnownProvider {
        models: &["MiniMax-M3"],
        ..plain("minimax", "MiniMax", "https://api.minimax.io/v1", &["MINIMAX_API_KEY"])
    },
    plain(
        "alibaba",
        "Alibaba",
        "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
        &["DASHSCOPE_API_KEY"],
    ),
    plain("cerebras", "Cerebras", "https://api.cerebras.ai/v1", &["CEREBRAS_API_KEY"]),
    plain("togetherai", "Together", "https://api.together.xyz/v1", &["TOGETHER_API_KEY"]),
    plain(
        "fireworks-ai",
        "Fireworks",
        "https://api.fireworks.ai/inference/v1",
        &["FIREWORKS_API_KEY"],
    ),
    plain("deepinfra", "DeepInfra", "https://api.deepinfra.com/v1/openai", &["DEEPINFRA_API_KEY"]),
    // `HF_TOKEN` is mostly set for downloads, and a project's commands need it for those.
    plain("huggingface", "Hugging Face", "https://router.huggingface.co/v1", &[]),
    KnownProvider {
        id: "toothfairyai",
        name: "ToothFairyAI",
        base_url: "https://ais.toothfairyai.com",
        key_variables: &["TF_API_KEY"],
        quirks: Quirks {
            chat_path: "predictions",
            key_header: KeyHeader::Named("x-api-key"),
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
