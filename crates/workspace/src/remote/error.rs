use std::path::PathBuf;

use porthole_protocol::{ErrorCode, Failure};

/// Why work cannot be done on another machine. It is never done on this one instead.
#[derive(Clone, Debug, thiserror::Error)]
pub enum RemoteError {
    #[error("{0}")]
    Settings(String),
    #[error("`{program}` is needed to reach {place}, and was not found on the PATH. Install it")]
    NoLauncher { place: String, program: String },
    #[error("Cannot reach {place}.{said} {advice}")]
    Unreachable { place: String, said: String, advice: &'static str },
    #[error(
        "{place} runs {there}, and Porthole's worker is built for {here}. Build porthole-worker \
         for that machine, and name it under \"worker\" in the workspace's settings"
    )]
    OtherArchitecture { place: String, there: String, here: String },
    #[error(
        "The worker {} cannot be read: {cause}. Install porthole-worker there, or name one under \
         \"worker\" in the workspace's settings", path.display()
    )]
    NoWorker { path: PathBuf, cause: String },
    #[error(
        "The worker could not be copied to {place}.{said} Check the free space there, or name a \
         folder that can be written under \"data\" in the workspace's settings"
    )]
    NotCopied { place: String, said: String },
    #[error(
        "The worker does not start on {place}.{said} Build porthole-worker for that system, and \
         name it under \"worker\" in the workspace's settings"
    )]
    NotStarted { place: String, said: String },
    #[error(
        "The worker for {place} has version {found}, and Porthole has {}. Use one of the same \
         version",
        crate::wire::VERSION
    )]
    OtherVersion { place: String, found: String },
    #[error("On {place}, {cause}. Set \"path\" in the workspace's settings to the project there")]
    NoFolder { place: String, cause: String },
    #[error(
        "The connection to {place} was lost, and did not come back in time. All that ran there is \
         ended, and nothing was run again. Look at how far it came before you repeat it"
    )]
    Lost { place: String },
    #[error("The worker on {place} could not be understood: {cause}")]
    Garbled { place: String, cause: String },
}

impl From<RemoteError> for Failure {
    fn from(error: RemoteError) -> Self {
        Self::new(ErrorCode::Workspace, error)
    }
}
