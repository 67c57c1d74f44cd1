//! Requests about jobs and the browser. With a `session`, they mean the workspace that it works in,
//! such as a card's.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::parameters;
use crate::{BrowserCommand, JobId, SessionId};

parameters! {
    /// Confirms the project's services and their setup, starts those that do not run, and opens
    /// the front page in the browser. It fails with those that did not start.
    pub struct StartDevServer {
        pub project: PathBuf,
        pub session: Option<SessionId>,
    }

    /// Confirms them as well, and starts this one anew.
    pub struct RestartService {
        pub project: PathBuf,
        pub session: Option<SessionId>,
        pub name: String,
    }

    pub struct GetJobOutput {
        pub project: PathBuf,
        pub session: Option<SessionId>,
        pub job: JobId,
        pub from: u64,
    }

    pub struct KillJob {
        pub project: PathBuf,
        pub session: Option<SessionId>,
        pub job: JobId,
    }

    pub struct CommandBrowser {
        /// The project in which the sources of picks and console errors are looked for.
        pub project: Option<PathBuf>,
        /// Puts the browser of its workspace in the panel first.
        pub session: Option<SessionId>,
        pub command: BrowserCommand,
    }
}
