//! Requests about jobs and the browser.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::parameters;
use crate::{BrowserCommand, JobId};

parameters! {
    /// Starts the project's dev command, or gives the job that already runs it, and opens its URL
    /// in the browser once it prints one. From then on the agent may start it unasked.
    pub struct StartDevServer {
        pub project: PathBuf,
    }

    pub struct GetJobOutput {
        pub project: PathBuf,
        pub job: JobId,
        pub from: u64,
    }

    pub struct KillJob {
        pub project: PathBuf,
        pub job: JobId,
    }

    pub struct CommandBrowser {
        /// In which the sources of picks and console errors are looked for.
        pub project: Option<PathBuf>,
        pub command: BrowserCommand,
    }
}
