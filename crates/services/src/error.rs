use porthole_protocol::{ErrorCode, Failure};
use porthole_workspace::ProcessError;

/// Each `last` holds the last lines that were printed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ServiceError {
    #[error("No service was found. Set \"dev\" or \"services\" in porthole.json")]
    NoServices,
    #[error("There is no service {0:?}. Open the project again to see its services")]
    Unknown(String),
    #[error("`{0}` needs your consent. Start the dev server or a preview once")]
    Unconfirmed(String),
    #[error("The service {name} ended with exit code {code}. {last}")]
    Exited { name: String, code: i32, last: String },
    #[error("The service {0} was stopped before it was ready")]
    Stopped(String),
    #[error(
        "The service {name} found its {port} taken. Stop the program that has it, or give the \
         service another. {last}"
    )]
    PortTaken { name: String, port: String, last: String },
    #[error("The service {name} is running, but {missing}. {last}")]
    NotReady { name: String, missing: String, last: String },
    #[error("The service {0} is still starting. Try again in a moment")]
    StillStarting(String),
    #[error("The service {name} was not started, since it comes after {after}. {cause}")]
    Blocked { name: String, after: String, cause: Box<Self> },
    #[error("The set-up command `{command}` failed ({ending}). {last}")]
    SetupRunner { command: String, ending: String, last: String },
    /// A rule denies the command, or the workspace cannot run it.
    #[error("{0}")]
    CannotRun(String),
}

impl From<ProcessError> for ServiceError {
    fn from(error: ProcessError) -> Self {
        Self::CannotRun(error.to_string())
    }
}

impl From<Failure> for ServiceError {
    fn from(failure: Failure) -> Self {
        Self::CannotRun(failure.message)
    }
}

impl From<ServiceError> for Failure {
    fn from(error: ServiceError) -> Self {
        Self::new(ErrorCode::Config, error)
    }
}
