//! The workspace on this machine.

#[cfg_attr(not(target_os = "linux"), allow(dead_code, unused_imports, reason = "no tracking"))]
mod checkpoints;
mod draft;
mod environment;
mod files;
mod find;
mod fingerprint;
mod git;
mod grep;
#[cfg_attr(not(target_os = "linux"), path = "no_network.rs")]
mod network;
mod parallel;
mod processes;
mod proof_log;
mod read;
mod resolve;
mod sandbox;
#[cfg(target_os = "linux")]
mod syscalls;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
mod walk;
pub(crate) mod worktrees;
mod write;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

pub use self::checkpoints::{clear_checkpoints, move_checkpoints, stored_checkpoints};
use self::environment::Environment;
pub(crate) use self::environment::environment_without;
use crate::{FileError, Host, Machine, RemoteError};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LocalOptions {
    pub root: PathBuf,
    /// Where checkpoints are kept.
    pub checkpoint_folder: PathBuf,
    /// Porthole's own secrets: files and folders that no tool and no sandboxed command may open.
    pub hidden: Vec<PathBuf>,
    /// What a sandboxed command may write besides the project.
    pub extra_writable: Vec<PathBuf>,
    pub sandbox: bool,
    /// Environment variables for a worktree's commands.
    pub variables: BTreeMap<String, String>,
}

pub struct LocalWorkspace {
    root: PathBuf,
    hidden: resolve::Hidden,
    processes: processes::LocalProcesses,
    checkpoints: Arc<checkpoints::LocalCheckpoints>,
    proof_log: proof_log::ProofLog,
}

impl LocalWorkspace {
    /// Looks at the root only, so it costs the same in a project of any size.
    pub fn open(mut options: LocalOptions) -> Result<Self, FileError> {
        options.root = options.root.canonicalize().map_err(FileError::reading(&options.root))?;
        if !options.root.is_dir() {
            return Err(FileError::NotFolder(options.root));
        }
        Ok(Self {
            hidden: resolve::Hidden::new(&options.root, &options.hidden),
            processes: processes::LocalProcesses::new(&options),
            checkpoints: Arc::new(checkpoints::LocalCheckpoints::new(&options)),
            proof_log: proof_log::ProofLog::new(&options),
            root: options.root,
        })
    }

    /// Opens a worktree, whose dev server must not clash with another's.
    pub fn open_with_own_port(options: LocalOptions) -> Result<Self, FileError> {
        Self::open_with_variables(options, true, BTreeMap::new())
    }

    /// `variables` are added to the environment of its commands.
    pub(crate) fn open_with_variables(
        options: LocalOptions,
        own_port: bool,
        variables: BTreeMap<String, String>,
    ) -> Result<Self, FileError> {
        let workspace = Self::open(options.clone())?;
        let options = LocalOptions { root: workspace.root.clone(), ..options };
        let mut environment = Environment::of_this_process();
        let variables = variables.into_iter().chain(options.variables.clone());
        environment.0.extend(variables.map(|(name, value)| (name.into(), value.into())));
        let processes = if own_port {
            processes::LocalProcesses::with_own_port(&options, environment)
        } else {
            processes::LocalProcesses::with_environment(&options, environment)
        };
        Ok(Self { processes, ..workspace })
    }
}

#[async_trait]
impl Host for LocalWorkspace {
    fn location(&self) -> Option<&str> {
        None
    }

    async fn machine(&self) -> Result<Machine, RemoteError> {
        Ok(Machine::this())
    }
}

/// Runs file work off the async threads. It finishes even if the caller is dropped, so a write is
/// never left half done.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await.map_err(|error| error.try_into_panic()) {
        Ok(result) => result,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and is about to drop this task too.
        Err(Err(_)) => std::future::pending().await,
    }
}
