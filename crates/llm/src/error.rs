use std::time::Duration;

use porthole_protocol::{ErrorCode, Failure};

/// The message names the provider, the cause and the next step. It never holds a key.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{provider} {problem}. {remedy}", remedy = .problem.remedy())]
pub struct ModelError {
    /// The provider's name as people know it.
    pub provider: String,
    pub problem: Problem,
}

/// What went wrong, worded to follow the provider's name. `said` is the server's own message.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Problem {
    #[error("has an address that cannot be used ({0})")]
    BadAddress(String),
    #[error("has a key or header that cannot be sent ({0})")]
    BadHeader(String),
    #[error("cannot be reached at {address} ({cause})")]
    Unreachable { address: String, cause: String, local: bool },
    #[error("could not be reached securely ({0})")]
    Untrusted(String),
    #[error("wants a key, and none is set ({said})")]
    NoKey { said: String },
    #[error("refused the key ({said})")]
    Auth { said: String },
    #[error("has no valid sign-in ({said})")]
    SignIn { said: String, remedy: &'static str },
    #[error("has reached your plan's usage limit, or the one that you set for Porthole ({said})")]
    UsageLimit { said: String },
    #[error("does not let this account's plan be used in other apps ({said})")]
    NotEligible { said: String },
    #[error("has no credit left for this key ({said})")]
    NoCredit { said: String },
    #[error("allows this plan fewer tokens a minute than one request has ({said})")]
    PlanLimit { said: String },
    #[error("wants to know which workspace this key is used for ({said})")]
    NoWorkspace { said: String },
    #[error("found the prompt larger than the model's context window ({said})")]
    ContextOverflow { said: String },
    #[error("serves this model without tool support ({said})")]
    NoTools { said: String },
    #[error("has no such model or address ({said})")]
    NotFound { said: String },
    #[error("is limiting the rate of requests ({said})")]
    RateLimited { said: String, wait: Option<Duration> },
    #[error("failed to answer ({said})")]
    Failed { said: String, wait: Option<Duration> },
    #[error("refused the request ({said})")]
    Refused { said: String },
    #[error("has moved to {0}")]
    Moved(String),
    #[error("answered with an HTML page, not as a model's API does")]
    Html,
    #[error("answered with something that this protocol does not have ({0})")]
    Garbled(String),
    #[error("sent nothing for {} seconds", .0.as_secs())]
    Stalled(Duration),
    #[error("broke off its reply")]
    Cut,
    #[error("gave an empty reply")]
    Empty,
    #[error("declined to answer under its content rules{}", in_brackets(.0.as_deref()))]
    Declined(Option<String>),
    #[error("sent a reply of more than {0} MB")]
    TooLong(usize),
}

impl Problem {
    pub(crate) fn is_about_access(&self) -> bool {
        matches!(
            self,
            Self::NoKey { .. } | Self::Auth { .. } | Self::SignIn { .. } | Self::NoWorkspace { .. }
        )
    }

    fn remedy(&self) -> String {
        let remedy = match self {
            Self::RateLimited { wait: Some(wait), .. } | Self::Failed { wait: Some(wait), .. } => {
                let seconds = wait.as_secs().max(1);
                return format!("Try again in {seconds} seconds, or choose another model.");
            }
            Self::BadAddress(_) => "Write its baseURL in full, as in http://127.0.0.1:8080/v1.",
            Self::BadHeader(_) => "Enter it again, with no line breaks or special characters.",
            Self::Unreachable { local: true, .. } => "Start the server, or correct its baseURL.",
            Self::Unreachable { .. } => "Check the network, any proxy, and the provider's baseURL.",
            Self::Untrusted(_) => {
                "Behind a company proxy, add its certificate to the system's trust store."
            }
            Self::NoKey { .. } => {
                "Add one with `porthole auth login`, or as the provider's apiKey."
            }
            Self::Auth { .. } => {
                "Set a valid one with `porthole auth login`, or as the provider's apiKey."
            }
            Self::SignIn { remedy, .. } => remedy,
            Self::UsageLimit { .. } => {
                "See https://chatgpt.com/settings/usage for when it resets, or choose another model."
            }
            Self::NotEligible { .. } => {
                "That takes ChatGPT Plus or Pro. Sign in with such an account, or use an API key."
            }
            Self::NoCredit { .. } => "Add credit to the account, or choose another provider.",
            Self::PlanLimit { .. } => "Move to a higher plan, or choose another provider.",
            Self::NoWorkspace { .. } => {
                "Give its id in the settings, or with `porthole auth login anthropic --workspace \
                 ID`. It is in the Console, under Workspaces."
            }
            Self::ContextOverflow { .. } => {
                "Send less, start a new session, or use a model with a larger window."
            }
            Self::NoTools { .. } => {
                "Choose a model that can call tools; llama.cpp also needs --jinja and a chat \
                 template with tools."
            }
            Self::NotFound { .. } => {
                "Check the name against `porthole models`, and the provider's baseURL and protocol."
            }
            Self::Refused { .. } => "Check the model's settings, or choose another model.",
            Self::Moved(_) => "If you trust that address, put it in the provider's baseURL.",
            Self::Html => {
                "Check the provider's baseURL (most end in /v1), and whether a proxy wants a \
                 sign-in."
            }
            Self::Garbled(_) => "Check the provider's protocol and baseURL.",
            Self::Declined(_) => "Word the request differently, or choose another model.",
            Self::RateLimited { .. }
            | Self::Failed { .. }
            | Self::Stalled(_)
            | Self::Cut
            | Self::Empty
            | Self::TooLong(_) => "Try again, or choose another model.",
        };
        remedy.to_owned()
    }
}

fn in_brackets(words: Option<&str>) -> String {
    words.map(|words| format!(" ({words})")).unwrap_or_default()
}

impl ModelError {
    pub fn code(&self) -> ErrorCode {
        match self.problem {
            Problem::BadAddress(_) | Problem::BadHeader(_) => ErrorCode::Config,
            Problem::NoKey { .. } | Problem::Auth { .. } | Problem::SignIn { .. } => {
                ErrorCode::Auth
            }
            Problem::Unreachable { .. } | Problem::Untrusted(_) | Problem::Stalled(_) => {
                ErrorCode::Unreachable
            }
            Problem::ContextOverflow { .. } => ErrorCode::ContextOverflow,
            _ => ErrorCode::Model,
        }
    }
}

impl From<ModelError> for Failure {
    fn from(error: ModelError) -> Self {
        Self::new(error.code(), error)
    }
}
