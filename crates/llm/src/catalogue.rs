//! What is known of hosted models whose servers do not tell.

use porthole_protocol::{Price, Surcharge};

/// How a model is asked to think over the `anthropic` protocol.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Thinking {
    Unasked,
    Adaptive,
    /// Adaptive thinking, where each thought is valid only after the exact prompt that led to it.
    Bound,
}

pub(crate) struct Entry {
    pub provider: &'static str,
    pub model: &'static str,
    pub context: u32,
    pub vision: bool,
    pub thinking: Thinking,
    price: Price,
}

/// `price` is input, output, cache read and cache write.
const fn entry(
    provider: &'static str,
    model: &'static str,
    context: u32,
    price: [f64; 4],
) -> Entry {
    let [input, output, cache_read, cache_write] = price;
    let price = Price { input, output, cache_read, cache_write, long_prompt: None };
    Entry { provider, model, context, vision: true, thinking: Thinking::Unasked, price }
}

const fn claude(model: &'static str, thinking: Thinking, price: [f64; 4]) -> Entry {
    Entry { thinking, ..entry("anthropic", model, 1_000_000, price) }
}

const fn text_only(entry: Entry) -> Entry {
    Entry { vision: false, ..entry }
}

/// List prices of December 2026. Each provider's default for coding comes first.
const ENTRIES: &[Entry] = &[
    claude("claude-opus-5-5", Thinking::Bound, [4.0, 20.0, 0.2, 5.0]),
    claude("claude-sonnet-5-5", Thinking::Bound, [2.0, 10.0, 0.1, 2.5]),
    // Opus 5.6 is not the default, since it requires that Anthropic keep the data for 30 days.
    claude("claude-opus-5-6", Thinking::Bound, [4.0, 20.0, 0.2, 5.0]),
    claude("claude-sonnet-5-6", Thinking::Bound, [2.0, 10.0, 0.1, 2.5]),
    claude("claude-fable-5-2", Thinking::Bound, [8.0, 40.0, 0.2, 10.0]),
    claude("claude-fable-5-1", Thinking::Bound, [10.0, 50.0, 0.25, 12.5]),
    claude("claude-haiku-5-5", Thinking::Bound, [0.1, 0.5, 0.01, 0.125]),
    claude("claude-opus-5", Thinking::Adaptive, [5.0, 25.0, 0.5, 6.25]),
    claude("claude-sonnet-5", Thinking::Adaptive, [2.0, 10.0, 0.2, 2.5]),
    claude("claude-opus-4-8", Thinking::Adaptive, [5.0, 25.0, 0.5, 6.25]),
    claude("claude-opus-4-7", Thinking::Adaptive, [5.0, 25.0, 0.5, 6.25]),
    claude("claude-opus-4-6", Thinking::Adaptive, [5.0, 25.0, 0.5, 6.25]),
    claude("claude-fable-5", Thinking::Adaptive, [10.0, 50.0, 1.0, 12.5]),
    claude("claude-sonnet-4-6", Thinking::Adaptive, [3.0, 15.0, 0.3, 3.75]),
    entry("anthropic", "claude-haiku-4-5", 200_000, [1.0, 5.0, 0.1, 1.25]),
    entry("openai", "gpt-6.2-sol", 922_000, [2.0, 10.0, 0.1, 2.5]),
    entry("openai", "gpt-6.1-sol", 922_000, [2.0, 10.0, 0.1, 2.5]),
    entry("openai", "gpt-6.3-astra", 922_000, [8.0, 40.0, 0.4, 10.0]),
    entry("openai", "gpt-6.2-astra", 922_000, [8.0, 40.0, 0.4, 10.0]),
    entry("openai", "gpt-6.1-terra", 922_000, [1.0, 5.0, 0.05, 1.25]),
    entry("openai", "gpt-6-luna", 922_000, [0.1, 0.5, 0.01, 0.125]),
    entry("openai", "gpt-6-sol", 922_000, [2.0, 10.0, 0.2, 2.5]),
    entry("openai", "gpt-6-astra", 922_000, [10.0, 50.0, 1.0, 12.5]),
    entry("openai", "gpt-5.6-sol", 922_000, [5.0, 30.0, 0.5, 6.25]),
    entry("openai", "gpt-5.6-terra", 922_000, [2.0, 12.0, 0.2, 2.5]),
    entry("openai", "gpt-5.6-luna", 922_000, [0.2, 1.2, 0.02, 0.25]),
    entry("openai", "gpt-5.6", 922_000, [5.0, 30.0, 0.5, 6.25]),
    entry("openai", "gpt-5.5", 922_000, [5.0, 30.0, 0.5, 5.0]),
    entry("openai", "gpt-5.4", 922_000, [2.5, 15.0, 0.25, 2.5]),
    entry("openai", "gpt-5.4-mini", 272_000, [0.75, 4.5, 0.075, 0.75]),
    entry("google", "gemini-3.8-flash", 1_048_576, [0.75, 3.75, 0.075, 0.75]),
    entry("google", "gemini-4-hydrogen", 1_048_576, [1.5, 7.5, 0.075, 1.5]),
    entry("google", "gemini-4-neon", 1_048_576, [3.0, 15.0, 0.15, 3.0]),
    entry("google", "gemini-4-carbon", 1_048_576, [4.0, 20.0, 0.2, 4.0]),
    entry("google", "gemini-3.1-pro-preview", 1_048_576, [2.0, 12.0, 0.2, 2.0]),
    entry("google", "gemini-3.5-flash-lite", 1_048_576, [0.3, 2.5, 0.03, 0.3]),
    entry("xai", "grok-4.7", 500_000, [2.0, 6.0, 0.5, 2.0]),
    entry("xai", "grok-4.3", 1_000_000, [1.25, 2.5, 0.2, 1.25]),
    entry("deepseek", "deepseek-flash", 1_000_000, [0.3, 1.2, 0.006, 0.3]),
    text_only(entry("deepseek", "deepseek-v4-pro", 1_000_000, [1.32, 3.96, 0.044, 1.32])),
    entry("mistral", "mistral-large-latest", 1_048_576, [0.7, 2.1, 0.07, 0.7]),
    entry("mistral", "mistral-medium-latest", 262_144, [1.5, 7.5, 0.15, 1.5]),
    entry("mistral", "mistral-small-latest", 262_144, [0.15, 0.6, 0.015, 0.15]),
    text_only(entry("groq", "openai/gpt-oss-120b", 131_072, [0.33, 0.71, 0.165, 0.33])),
];

/// What a long prompt costs more, by the start of the model's name.
const SURCHARGES: &[(&str, Surcharge)] = &[
    ("claude-haiku-5-5", Surcharge { above: 100_000, input: 5.0, output: 5.0 }),
    ("gemini-3.1-pro", Surcharge { above: 200_000, input: 2.0, output: 1.5 }),
    ("gpt-", Surcharge { above: 272_000, input: 2.0, output: 1.5 }),
    ("grok-", Surcharge { above: 200_000, input: 2.0, output: 2.0 }),
];

/// Name prefixes of models that take no images. Any other hosted model is taken to, as new ones do.
const TEXT_ONLY: &[&str] = &[
    "codestral",
    "deepseek-chat",
    "deepseek-r",
    "deepseek-v3",
    "glm-4",
    "gpt-3",
    "gpt-oss",
    "kimi-k2-instruct",
    "kimi-k2-thinking",
    "llama-3",
    "minimax-m2",
    "qwen3-coder",
];

/// Name prefixes of models newer than the catalogue, with the smallest context window in the
/// family. All of them accept images.
const FAMILIES: &[(&str, u32)] = &[
    ("claude-", 200_000),
    ("gemini-", 1_048_576),
    ("gpt-4o", 128_000),
    ("gpt-4-1", 1_000_000),
    ("gpt-5", 272_000),
    ("gpt-6", 272_000),
    ("grok-4", 256_000),
];

const FIRST_BOUND_VERSION: u32 = 5;

impl Entry {
    pub fn price(&self) -> Price {
        let surcharge = SURCHARGES.iter().find(|(start, _)| self.model.starts_with(start));
        Price { long_prompt: surcharge.map(|(_, surcharge)| *surcharge), ..self.price }
    }
}

pub(crate) fn is_text_only(model: &str) -> bool {
    let name = plain_name(model);
    TEXT_ONLY.iter().any(|start| name.starts_with(start))
}

pub(crate) fn find(model: &str) -> Option<&'static Entry> {
    rank(model).map(|place| &ENTRIES[place])
}

/// The model's place in the catalogue, under any gateway's spelling and with or without a date.
pub(crate) fn rank(model: &str) -> Option<usize> {
    let name = plain_name(model);
    ENTRIES.iter().position(|entry| {
        name.strip_prefix(&plain_name(entry.model))
            .is_some_and(|rest| rest.is_empty() || is_date(rest))
    })
}

pub(crate) fn family_window(model: &str) -> Option<u32> {
    let name = plain_name(model);
    FAMILIES.iter().find(|(start, _)| name.starts_with(start)).map(|(_, window)| *window)
}

/// A Claude that the catalogue lacks counts as the newest kind, unless its version is an old one.
pub(crate) fn thinking(model: &str) -> Thinking {
    if let Some(entry) = find(model) {
        return entry.thinking;
    }
    let name = plain_name(model);
    let Some(rest) = name.strip_prefix("claude-") else { return Thinking::Unasked };
    match rest.split('-').find_map(|word| word.parse::<u32>().ok()) {
        Some(..FIRST_BOUND_VERSION) => Thinking::Unasked,
        _ => Thinking::Bound,
    }
}

/// The name without what OpenRouter, Bedrock and Vertex put around it.
fn plain_name(model: &str) -> String {
    let name = model.rsplit('/').next().unwrap_or(model);
    let makers = ["anthropic.", "openai.", "xai."];
    let name = makers.iter().find_map(|maker| name.rsplit_once(maker)).map_or(name, |it| it.1);
    let name = name.split('@').next().unwrap_or(name);
    name.trim_end_matches(":0").trim_end_matches("-v1").to_lowercase().replace('.', "-")
}

fn is_date(suffix: &str) -> bool {
    suffix.starts_with("-20") && suffix.chars().all(|c| c.is_ascii_digit() || c == '-')
}
