use std::error::Error;

use porthole_workspace::{FileError, ProcessError};

pub type Result<T, E = ToolError> = std::result::Result<T, E>;

/// Why a call gave no output. The model reads the message, so it names the next step.
#[derive(Debug, thiserror::Error)]
pub enum ToolError {
    /// The call cannot work as it was written.
    #[error("{0}")]
    Invalid(String),
    /// A rule or the user said no.
    #[error("{0}")]
    Refused(String),
    #[error("The user stopped this call before it finished.")]
    Cancelled,
    #[error(transparent)]
    Failed(Box<dyn Error + Send + Sync>),
}

impl ToolError {
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid(message.into())
    }

    pub fn failed(error: impl Error + Send + Sync + 'static) -> Self {
        Self::Failed(Box::new(error))
    }
}

impl From<FileError> for ToolError {
    fn from(error: FileError) -> Self {
        Self::failed(error)
    }
}

impl From<ProcessError> for ToolError {
    fn from(error: ProcessError) -> Self {
        Self::failed(error)
    }
}
