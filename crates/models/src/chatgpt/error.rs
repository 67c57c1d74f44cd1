use porthole_protocol::{ErrorCode, Failure};

/// No message holds a token or a code.
#[derive(Debug, thiserror::Error)]
pub(crate) enum SignInError {
    #[error("OpenAI's sign-in cannot be reached ({0}). Check the network, and try again")]
    Unreachable(String),
    #[error("OpenAI's sign-in gave an answer that cannot be used ({0}). Try again")]
    Garbled(&'static str),
    #[error(
        "OpenAI refused the sign-in ({0}). It takes ChatGPT Plus or Pro: try again with such an account"
    )]
    Refused(String),
    #[error("The sign-in was declined in the browser, and nothing has changed")]
    Declined,
    #[error("You did not let Porthole use your ChatGPT plan. Sign in again, and allow that")]
    NoPlanUsage,
    #[error(
        "That is another ChatGPT account than before. To change, sign in with another account: `porthole auth login chatgpt --other-account`"
    )]
    OtherAccount,
    #[error("The sign-in was not finished within {0} minutes. Try again")]
    TimedOut(u64),
    #[error(
        "You are signed out here, but OpenAI did not confirm it. Disconnect Porthole in ChatGPT's settings too"
    )]
    NotRevoked,
    #[error("The sign-in cannot be kept ({0}). Check the data folder's permissions and free space")]
    Storage(#[from] std::io::Error),
    #[error("No port is free for the browser to come back to ({0}). Try again")]
    NoPort(std::io::Error),
}

impl From<SignInError> for Failure {
    fn from(error: SignInError) -> Self {
        let code = match error {
            SignInError::Unreachable(_) | SignInError::NotRevoked => ErrorCode::Unreachable,
            SignInError::Storage(_) => ErrorCode::Storage,
            _ => ErrorCode::Auth,
        };
        Self::new(code, error)
    }
}

/// An OAuth error's code, fit for a message. Its description is left out: that may quote a token.
pub(super) fn plain_code(code: &str) -> String {
    const MAX_LENGTH: usize = 60;
    let is_plain =
        code.len() <= MAX_LENGTH && code.chars().all(|c| c.is_ascii_lowercase() || c == '_');
    if is_plain && !code.is_empty() { code } else { "no reason given" }.to_owned()
}
