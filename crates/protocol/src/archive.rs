//! Finding, forking and exporting sessions.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Seq, SessionId, SessionSummary};

/// Finds the sessions whose title, prompts and replies together hold every word.
#[derive(Clone, Serialize, Deserialize, TS)]
pub struct SearchSessions {
    pub project: PathBuf,
    pub query: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct SessionMatch {
    pub session: SessionSummary,
    /// The text around the first word.
    pub excerpt: String,
}

/// Copies a session's conversation to a new one. The project's files stay as they are.
#[derive(Clone, Serialize, Deserialize, TS)]
#[ts(optional_fields = nullable)]
pub struct ForkSession {
    pub session: SessionId,
    /// The first turn to leave out.
    pub before: Option<Seq>,
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct ExportSession {
    pub session: SessionId,
    pub format: ExportFormat,
}

/// Writes an export to the downloads folder, and gives its path.
#[derive(Clone, Serialize, Deserialize, TS)]
pub struct SaveSession {
    pub session: SessionId,
    pub format: ExportFormat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ExportFormat {
    /// The conversation as it stands, for people.
    Markdown,
    /// The whole log, for programs.
    Json,
}
