use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{JobId, Millis};

/// A command that runs in the background, until it ends or its project closes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Job {
    pub id: JobId,
    pub command: String,
    pub started: Millis,
    pub state: JobState,
    pub network: bool,
    /// The first loopback URL that the job printed.
    pub url: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum JobState {
    Running,
    Exited { code: i32 },
    Killed,
}

/// A stretch of a job's output, without terminal escapes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct JobOutput {
    pub text: String,
    /// Pass this to get what comes after.
    pub next: u64,
    /// Bytes before `text` that are no longer kept.
    pub dropped: u64,
}
