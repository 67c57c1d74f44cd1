pub(crate) type Result<T, E = CdpError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum CdpError {
    #[error("the target closed or crashed")]
    Gone,
    #[error("no reply came in time")]
    Unresponsive,
    /// Chromium answered a command with an error.
    #[error("{method} failed: {message}")]
    Refused { method: String, message: String },
    #[error("the script threw {0}")]
    Script(String),
    #[error("a message has an unexpected shape: {0}")]
    Malformed(#[from] serde_json::Error),
}
