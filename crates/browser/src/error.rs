use std::io;
use std::path::PathBuf;

use porthole_cdp::CdpError;
use porthole_pick::PickError;
use porthole_protocol::{ErrorCode, Failure};
use porthole_text::clip;

const MAX_EXCEPTION: usize = 1000;

pub(crate) type Result<T, E = BrowserError> = std::result::Result<T, E>;

/// People and models both read these, so each names the next step.
#[derive(Debug, thiserror::Error)]
pub enum BrowserError {
    #[error("No port is free for the browser's proxy: {0}. Close something")]
    Proxy(std::io::Error),
    #[error(
        "No Chrome, Chromium or Edge was found. Install one, or set PORTHOLE_CHROME to its path."
    )]
    NotInstalled,
    #[error("{named_by} names {}, which is not a program. Correct it, or remove it.", path.display())]
    NotAProgram { named_by: &'static str, path: PathBuf },
    #[error(
        "{} did not start: {cause}. Set PORTHOLE_CHROME to a Chrome, Chromium or Edge that runs here.",
        executable.display()
    )]
    Launch { executable: PathBuf, cause: String },
    #[error("The browser cannot use {}: {source}. Check that folder's rights and space.", path.display())]
    Folder { path: PathBuf, source: io::Error },
    #[error("No page is open. Open a URL first.")]
    NoPage,
    #[error("The tab closed or crashed meanwhile. Look at the tabs, or open the page again.")]
    Gone,
    #[error(
        "The page is not responding: a script in it may be in an endless loop. That script may \
         have been cut off. Reload the page, or open another."
    )]
    Unresponsive,
    #[error(
        "{url} gave no answer in {seconds} s, so loading was stopped. Check the server's output, \
         then open it again. A slow server needs a longer timeout."
    )]
    NoAnswer { url: String, seconds: u64 },
    /// Chromium answered a command with an error.
    #[error("The browser refused {method}: {message}. The page may have changed; look again.")]
    Refused { method: String, message: String },
    #[error("The script threw {0}")]
    Script(String),
    /// A rule or the user keeps the agent from an origin.
    #[error("{0}")]
    Forbidden(String),
    #[error("{0}")]
    Invalid(String),
    /// Input was sent and did not have the effect that was asked for. It may have had another.
    #[error("{0}")]
    Ineffective(String),
}

impl BrowserError {
    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid(message.into())
    }

    pub(crate) fn folder(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        |source| Self::Folder { path: path.into(), source }
    }
}

impl From<serde_json::Error> for BrowserError {
    fn from(error: serde_json::Error) -> Self {
        Self::Invalid(format!("The page gave an answer that cannot be read ({error}). Reload it."))
    }
}

impl From<CdpError> for BrowserError {
    fn from(error: CdpError) -> Self {
        match error {
            CdpError::Gone => Self::Gone,
            CdpError::Unresponsive => Self::Unresponsive,
            CdpError::Refused { method, message } => Self::Refused { method, message },
            CdpError::Script(thrown) => Self::Script(clip(&thrown, MAX_EXCEPTION).into_owned()),
            CdpError::Malformed(error) => error.into(),
        }
    }
}

impl From<PickError> for BrowserError {
    fn from(error: PickError) -> Self {
        match error {
            PickError::Cdp(error) => error.into(),
            other => Self::Invalid(other.to_string()),
        }
    }
}

impl From<BrowserError> for Failure {
    fn from(error: BrowserError) -> Self {
        let code = match error {
            BrowserError::NotInstalled | BrowserError::NotAProgram { .. } => ErrorCode::NoBrowser,
            _ => ErrorCode::Browser,
        };
        Failure::new(code, error)
    }
}
