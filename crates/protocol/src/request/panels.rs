//! Requests about jobs and the browser.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::parameters;
use crate::{BrowserCommand, JobId};

parameters! {
    /// Confirms the project's services and their set-up, starts those that do not run, and opens
    /// the front page in the browser. It fails with those that did not start.
    pub struct StartDevServer {
        pub project: PathBuf,
    }

    /// Confirms them as well, and starts this one anew.
    pub struct RestartService {
        pub project: PathBuf,
        pub name: String,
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
