use std::path::PathBuf;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::RemoteError;

/// Which machine a workspace is on.
#[async_trait]
pub trait Host: Send + Sync {
    /// The machine's label, such as "ssh buildbox". None for this machine.
    fn location(&self) -> Option<&str>;

    /// Connects, where that is needed. Until it has, another machine's root is as it was written.
    async fn machine(&self) -> Result<Machine, RemoteError>;
}

/// What rules and prompts need to know of a machine. Paths have symlinks resolved.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Machine {
    /// The operating system, such as "linux".
    pub system: String,
    pub home: Option<PathBuf>,
    pub temp_folders: Vec<PathBuf>,
    /// What its worker keeps from tools and commands.
    pub private: Vec<PathBuf>,
}

impl Machine {
    pub(crate) fn this() -> Self {
        let resolved = |path: PathBuf| path.canonicalize().unwrap_or(path);
        Self {
            system: std::env::consts::OS.to_owned(),
            home: std::env::home_dir().map(resolved),
            temp_folders: [std::env::temp_dir(), "/tmp".into()].map(resolved).into(),
            private: Vec::new(),
        }
    }
}
