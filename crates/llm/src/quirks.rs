//! How servers of one protocol differ, as data.

use crate::ImageLimit;

/// Where the API key goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum KeyHeader {
    OfProtocol,
    Bearer,
    Named(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Quirks {
    /// Where `openai-chat` requests go.
    pub chat_path: &'static str,
    /// The server wants an `anthropic` request's model in the path, and its version in the body.
    pub model_in_path: bool,
    /// The server wants `maker/model`, and a name alone is one of this maker's.
    pub usual_maker: Option<&'static str>,
    pub key_header: KeyHeader,
    /// A short-lived token goes where the API key would, and not as a bearer token.
    pub token_as_key: bool,
    /// The server accepts `max_output_tokens`.
    pub limits_reply: bool,
    /// The server wants the tools of an `openai-responses` request in a namespace.
    pub namespaced_tools: bool,
    /// What `openai-chat` calls the limit on a reply's length.
    pub limit_field: &'static str,
    /// The server accepts `stream_options`, without which most servers report no usage.
    pub asks_usage: bool,
    /// The server accepts `temperature` and `top_p`.
    pub sampling: bool,
    /// The server can be asked to show its reasoning.
    pub asks_reasoning: bool,
    /// The server accepts a reasoning effort.
    pub takes_effort: bool,
    /// The server accepts efforts below low and above high.
    pub rare_efforts: bool,
    /// The server accepts its own reasoning back in later requests.
    pub returns_reasoning: bool,
    /// The server wants that reasoning as a part of the content.
    pub reasoning_in_content: bool,
    /// The server wants `reasoning_content` beside every call, even one that another model made.
    pub reasoned_calls: bool,
    /// The server wants a thought signature on the first call of every step.
    pub signed_calls: bool,
    /// The server accepts the call ids that it made.
    pub own_ids: bool,
    /// The server wants call ids of exactly nine letters and digits.
    pub short_ids: bool,
    /// The server refuses a user message straight after a tool message.
    pub strict_turns: bool,
    /// The server accepts only the OpenAPI subset of JSON Schema.
    pub plain_schemas: bool,
    /// The server refused a loaded tool's schema, so each goes in its tool's description.
    pub describes_schemas: bool,
    /// The server accepts a tool in mid-conversation, where its protocol has a way.
    pub adds_tools_inline: bool,
    /// The server streams a call's arguments only when asked.
    pub eager_arguments: bool,
    /// The server routes by `prompt_cache_key`.
    pub cache_key: bool,
    /// Name prefixes of the models that cache a prompt only when asked.
    pub cache_on_request: &'static [&'static str],
    /// False once the server has said that the model takes no images.
    pub sees: bool,
    pub most_images: usize,
    /// The highest limit on a reply's length that the model or the account allows.
    pub most_reply_tokens: u32,
}

/// Phrases in a server's error, and the change to the request that may satisfy that server.
type Workaround = (&'static [&'static str], fn(&mut Quirks));

const WORKAROUNDS: &[Workaround] = &[
    (&["stream_options"], |quirks| quirks.asks_usage = false),
    (&["max_completion_tokens"], |quirks| quirks.limit_field = "max_completion_tokens"),
    (&["temperature", "top_p"], |quirks| quirks.sampling = false),
    (&["effort"], |quirks| quirks.rare_efforts = false),
    (&["effort", "output_config"], |quirks| quirks.takes_effort = false),
    (&["summar", "adaptive", "thinking.display", "anthropic-beta"], |quirks| {
        quirks.asks_reasoning = false;
    }),
    (&["signature", "encrypted", "reasoning", "thinking"], |quirks| {
        quirks.returns_reasoning = false;
    }),
    (&["reasoning", "thinking"], |quirks| quirks.asks_reasoning = false),
    (&["reasoning", "thinking"], |quirks| quirks.takes_effort = false),
    (&["length of 9", "length 9"], |quirks| quirks.short_ids = true),
    (&["after role 'tool'", "roles must alternate"], |quirks| quirks.strict_turns = true),
    (BLIND, |quirks| quirks.sees = false),
    (&["image"], |quirks| quirks.most_images = quirks.most_images.min(FEW_IMAGES)),
    (&["image"], |quirks| quirks.most_images = quirks.most_images.min(1)),
    (&["image"], |quirks| quirks.most_images = 0),
    (&["prompt_cache_key"], |quirks| quirks.cache_key = false),
    (&["call_id", "call id", "tool_use.id"], |quirks| quirks.own_ids = false),
    (&["eager_input"], |quirks| quirks.eager_arguments = false),
    (SCHEMA, |quirks| quirks.plain_schemas = true),
    (SCHEMA, |quirks| quirks.describes_schemas = true),
    // A server that only imitates its protocol has no settled words for what it does not know.
    (&[""], |quirks| quirks.adds_tools_inline = false),
];
/// Past this many, Anthropic takes only small images, and some gateways none.
const FEW_IMAGES: usize = 20;
const BLIND: &[&str] = &[
    "does not support image",
    "image input is not supported",
    "not a multimodal",
    "that support image input",
    "unknown variant `image_url`",
];
const SCHEMA: &[&str] = &["schema", "function_declarations", "function.parameters"];

impl Quirks {
    pub const USUAL: Self = Self {
        chat_path: "chat/completions",
        model_in_path: false,
        usual_maker: None,
        key_header: KeyHeader::OfProtocol,
        token_as_key: false,
        limits_reply: true,
        namespaced_tools: false,
        limit_field: "max_tokens",
        asks_usage: true,
        sampling: true,
        asks_reasoning: true,
        takes_effort: true,
        rare_efforts: true,
        returns_reasoning: true,
        reasoning_in_content: false,
        reasoned_calls: false,
        signed_calls: false,
        own_ids: true,
        short_ids: false,
        strict_turns: false,
        plain_schemas: false,
        describes_schemas: false,
        adds_tools_inline: true,
        eager_arguments: false,
        cache_key: false,
        cache_on_request: &[],
        sees: true,
        most_images: ImageLimit::USUAL.count,
        most_reply_tokens: u32::MAX,
    };

    /// The quirks to try after a server rejected a request with this message. A gateway hides which
    /// provider is behind it, so its quirks can only be learned this way. No workaround is ever
    /// undone, so the search ends.
    pub fn workarounds(self, said: &str) -> impl Iterator<Item = Self> {
        let said = said.to_lowercase();
        let fitting = WORKAROUNDS
            .iter()
            .filter(move |(phrases, _)| phrases.iter().any(|phrase| said.contains(phrase)));
        fitting.map(move |(_, apply_workaround)| {
            let mut quirks = self;
            apply_workaround(&mut quirks);
            quirks
        })
    }

    /// Keeps the workarounds that helped, except those that left almost all images out: the fault
    /// may lie with one image, and the next should still be sent.
    pub fn learn(&mut self, worked: Self) {
        let most_images =
            if worked.most_images > 1 { worked.most_images } else { self.most_images };
        *self = Self { most_images, ..worked };
    }
}
