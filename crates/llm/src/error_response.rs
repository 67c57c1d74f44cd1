//! Classifies a server's error response. Providers agree on neither statuses nor codes, so the
//! message counts too.

use std::time::Duration;

use serde_json::Value;

use crate::{Endpoint, Problem};

const OVERFLOW: &[&str] = &[
    "context_length_exceeded",
    "context length",
    "context limit",
    "context size",
    "context window",
    "exceed_context_size",
    "exceeds the maximum number of tokens",
    "input is too long",
    "maximum prompt length",
    "prompt is too long",
    "reduce the length",
    "request_too_large",
];
const NO_CREDIT: &[&str] = &["insufficient_quota", "credit balance", "insufficient balance"];
/// Gemini and xAI refuse a key with a plain 400.
const BAD_KEY: &[&str] = &[
    "api key not valid",
    "authentication_error",
    "incorrect api key",
    "invalid_api_key",
    "valid api key",
];
const NO_TOOLS: &[&str] = &[
    "does not support function calling",
    "does not support tool",
    "enable-auto-tool-choice",
    "no endpoints found that support tool",
    "tools param requires",
    "tool calling is not supported",
    "tools are not supported",
];
/// Faults of the request that llama.cpp reports with a 500, or OpenRouter with a 404.
const UNFIT_REQUEST: &[&str] =
    &["image input is not supported", "that support image input", "roles must alternate"];
const MAX_QUOTE: usize = 400;

pub(crate) struct ErrorResponse<'a> {
    /// The HTTP status. An error in the middle of a stream has none.
    pub status: Option<u16>,
    pub body: &'a str,
    pub wait: Option<Duration>,
}

impl ErrorResponse<'_> {
    pub fn problem(&self, endpoint: &Endpoint) -> Problem {
        let is_page = is_html(self.body);
        let json: Value = serde_json::from_str(self.body).unwrap_or_default();
        let error = innermost_error(&json);
        let status = self.status.or_else(|| status_within(error));
        let words = if is_page { String::new() } else { self.body.to_lowercase() };
        let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
        let said = self.account(error, endpoint);

        match status {
            _ if mentions(&["subscription_sharing_usage_limit"]) => Problem::UsageLimit { said },
            _ if mentions(&["subscription_sharing_user_not_eligible"]) => {
                Problem::NotEligible { said }
            }
            _ if mentions(&["subscription_sharing_unsupported"]) => Problem::Refused { said },
            Some(402) => Problem::NoCredit { said },
            _ if mentions(NO_CREDIT) => Problem::NoCredit { said },
            Some(429) => Problem::RateLimited { said, wait: self.wait.or(wait_within(error)) },
            Some(413) if mentions(&["tokens per minute"]) => Problem::PlanLimit { said },
            Some(400) if mentions(&["anthropic-workspace-id"]) => Problem::NoWorkspace { said },
            Some(413) => Problem::ContextOverflow { said },
            Some(403..=405) if is_page => Problem::Html,
            Some(401 | 403) => key_problem(said, endpoint),
            _ if mentions(OVERFLOW) => Problem::ContextOverflow { said },
            _ if mentions(NO_TOOLS) => Problem::NoTools { said },
            _ if mentions(BAD_KEY) => key_problem(said, endpoint),
            // Groq blames the request when its model writes a call that does not parse.
            _ if mentions(&["tool_use_failed"]) => Problem::Failed { said, wait: None },
            _ if mentions(UNFIT_REQUEST) => Problem::Refused { said },
            Some(404 | 405) => Problem::NotFound { said },
            None if mentions(&["invalid_request"]) => Problem::Refused { said },
            None | Some(408 | 425 | 500..) => Problem::Failed { said, wait: self.wait },
            Some(_) => Problem::Refused { said },
        }
    }

    fn account(&self, error: &Value, endpoint: &Endpoint) -> String {
        // OpenRouter's own message is only "Provider returned error".
        let places = [
            &error["metadata"]["raw"],
            &error["message"],
            &error["Message"],
            &error["detail"],
            error,
        ];
        let message = match places.into_iter().find_map(Value::as_str) {
            Some(message) => message,
            None if is_html(self.body) => "an HTML page",
            None => self.body,
        };
        match (self.status, quote(message, endpoint)) {
            (Some(status), quote) if quote.is_empty() => format!("HTTP {status}"),
            (Some(status), quote) => format!("HTTP {status}: {quote}"),
            (None, quote) => quote,
        }
    }
}

fn key_problem(said: String, endpoint: &Endpoint) -> Problem {
    if let Some(tokens) = &endpoint.tokens {
        Problem::SignIn { said, remedy: tokens.remedy() }
    } else if endpoint.clean_key().is_none() && endpoint.headers.is_empty() {
        Problem::NoKey { said }
    } else {
        Problem::Auth { said }
    }
}

/// Gemini wraps its error in an array, and the Responses protocol in a response.
fn innermost_error(json: &Value) -> &Value {
    let places = ["/error", "/0/error", "/response/error", "/choices/0/error"];
    let mut errors = places.into_iter().filter_map(|place| json.pointer(place));
    errors.find(|error| !error.is_null()).unwrap_or(json)
}

/// Gemini gives its wait in the body, as `"retryDelay": "45s"`.
fn wait_within(error: &Value) -> Option<Duration> {
    let mut details = error["details"].as_array()?.iter();
    let delay = details.find_map(|detail| detail["retryDelay"].as_str())?;
    Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse().ok()?).ok()
}

fn status_within(error: &Value) -> Option<u16> {
    let code = u16::try_from(error["code"].as_u64()?).ok()?;
    (400..600).contains(&code).then_some(code)
}

pub(crate) fn is_html(body: &str) -> bool {
    body.trim_start().starts_with('<')
}

/// A server's words, fit for a message: one short line with no secrets or control characters.
pub(crate) fn quote(text: &str, endpoint: &Endpoint) -> String {
    let text = endpoint.hide_secrets(text);
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let mut line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    if let Some((end, _)) = line.char_indices().nth(MAX_QUOTE) {
        line.truncate(end);
        line.push('…');
    }
    line
}
