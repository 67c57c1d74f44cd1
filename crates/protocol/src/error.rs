use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// What kind of thing went wrong. Callers branch on this, never on the message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    BadRequest,
    NotFound,
    /// The project's folder was moved or deleted.
    FolderGone,
    Config,
    NoModel,
    /// The provider refused the API key.
    Auth,
    /// The provider's server did not answer.
    Unreachable,
    ContextOverflow,
    /// The provider answered with an error, or with something that is no reply.
    Model,
    /// Another agent is missing, signed out or broken.
    Guest,
    /// The turn used up its steps or its money, or kept repeating itself.
    Limit,
    /// The gate does not pass.
    Gate,
    /// A turn is running, here or in another process.
    Busy,
    NoBrowser,
    Browser,
    /// The microphone, the speaker or a speech model.
    Voice,
    /// The screen, the mouse or the keyboard.
    Desktop,
    Files,
    /// Another machine cannot be reached or used.
    Workspace,
    Storage,
    Internal,
}

/// An error as it crosses a transport or rests in a log. The message names the cause and the
/// next step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub code: ErrorCode,
    pub message: String,
}

impl Failure {
    pub fn new(code: ErrorCode, message: impl ToString) -> Self {
        let message = message.to_string();
        Self { code, message }
    }
}

/// For `map_err`: gives an error its code.
pub fn failure<E: ToString>(code: ErrorCode) -> impl FnOnce(E) -> Failure {
    move |error| Failure::new(code, error)
}

pub fn bad_request(message: impl ToString) -> Failure {
    Failure::new(ErrorCode::BadRequest, message)
}
