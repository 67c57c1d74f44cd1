use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    Attachment, Attempt, BoardId, CardId, CardRun, ColumnId, ColumnRole, DroppedAttempt, LaneId,
    Millis, TurnOptions,
};

/// What people and models call a card. It counts from 1 in each project and is never used again.
pub type CardNumber = u32;

/// It is stored as JSON, so it changes only in ways that keep old cards readable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Card {
    pub id: CardId,
    pub project: PathBuf,
    pub number: CardNumber,
    pub board: BoardId,
    pub column: ColumnId,
    /// The role of its column. Only `porthole-card` changes it.
    pub role: ColumnRole,
    pub lane: Option<LaneId>,
    /// Within a column, the lowest is on top.
    pub position: f64,
    pub title: String,
    /// Markdown.
    pub body: String,
    pub labels: Vec<String>,
    pub attachments: Vec<Attachment>,
    /// The cards that have to be done before it starts.
    pub after: Vec<CardNumber>,
    /// Its agent, model, gate and budget.
    pub choices: TurnOptions,
    pub scope: CardScope,
    /// The name of the workspace to run in. Without it, its board or its project says.
    #[serde(default)]
    pub workspace: Option<String>,
    pub comments: Vec<CardComment>,
    pub run: CardRun,
    /// None for a card on the board.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub attempt: Option<Attempt>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<DroppedAttempt>>", optional)]
    pub dropped_attempts: Vec<DroppedAttempt>,
    pub created: Millis,
    pub updated: Millis,
}

impl Card {
    /// What people type for it: `12`, or `12b` for an attempt.
    pub fn reference(&self) -> String {
        let letter = self.attempt.as_ref().map_or("", |attempt| &attempt.letter);
        format!("{}{letter}", self.number)
    }

    pub fn is_dropped(&self) -> bool {
        self.attempt.as_ref().is_some_and(|attempt| attempt.is_dropped)
    }
}

/// Paths and patterns, relative to the project. A folder stands for all that is in it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct CardScope {
    /// What it may edit. None means everything.
    pub files: Vec<String>,
    /// What it reads first.
    pub context: Vec<String>,
    /// What it may never edit, whatever `files` says.
    pub read_only: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct CardComment {
    pub author: CommentAuthor,
    pub text: String,
    /// The line of the diff that it is about.
    pub place: Option<DiffPlace>,
    pub at: Millis,
    /// The work that it was about is discarded, so no agent is given it.
    #[serde(default)]
    pub outdated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum CommentAuthor {
    Person,
    Agent,
    Porthole,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct DiffPlace {
    pub path: String,
    pub line: u32,
    /// The line was removed, so its number is that of the old file.
    pub removed: bool,
}
