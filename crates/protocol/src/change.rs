use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Millis, Seq};

/// One file's change, ready to show.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FileDiff {
    /// The path relative to the project, or an absolute one outside it.
    pub path: String,
    pub kind: ChangeKind,
    pub added: u32,
    pub removed: u32,
    pub hunks: Vec<Hunk>,
    /// Why some or all lines are not shown: "binary file", "3,000 more lines".
    pub omitted: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Added,
    Modified,
    Deleted,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Hunk {
    pub lines: Vec<DiffLine>,
}

/// An added line has only a new number, and a removed one only an old number.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct DiffLine {
    pub old: Option<u32>,
    pub new: Option<u32>,
    pub text: String,
}

/// Prints the line as in a unified diff.
impl fmt::Display for DiffLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = match (self.old, self.new) {
            (None, _) => '+',
            (_, None) => '-',
            _ => ' ',
        };
        write!(f, "{sign}{}", self.text)
    }
}

/// One file's change, as the checkpoints keep it. An absent version is an absent file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FileChange {
    pub path: PathBuf,
    pub before: Option<FileVersion>,
    pub after: Option<FileVersion>,
    #[serde(default, skip_serializing_if = "Author::is_unrecorded")]
    #[ts(as = "Option<Author>", optional)]
    pub author: Author,
}

/// Who made a change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Author {
    Chat,
    /// The file changed while a call ran, and anyone may have written it.
    Unknown,
    /// The author in a log of 0.1.0, and of what an undo did.
    #[default]
    Unrecorded,
}

impl Author {
    fn is_unrecorded(&self) -> bool {
        *self == Self::Unrecorded
    }
}

/// A change that no call's result holds: a job's, or that of a command that a crash cut off.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct LateChange {
    pub id: String,
    /// When the change's command started, which identifies its turn.
    pub started: Millis,
    pub at: Millis,
    pub change: FileChange,
}

/// What one undo or revert took out of the files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Displaced {
    /// The `seq` of the undo's or the revert's event.
    pub seq: Seq,
    pub at: Millis,
    pub paths: Vec<PathBuf>,
}

/// Names content in the shadow store.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct FileVersion {
    pub hash: String,
    /// The Unix mode, with the bits that tell a link from a file.
    pub mode: u32,
}

impl FileChange {
    pub fn reversed(&self) -> Self {
        Self { before: self.after.clone(), after: self.before.clone(), ..self.clone() }
    }
}

/// What one call, undo or redo did to files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Changes {
    pub files: Vec<FileChange>,
    pub skipped: Vec<SkippedFile>,
}

/// A file that a checkpoint does not hold, or that an undo left as it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SkippedFile {
    pub path: PathBuf,
    pub reason: String,
}

impl Changes {
    pub fn append(&mut self, later: Self) {
        self.files.extend(later.files);
        self.skipped.extend(later.skipped);
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.skipped.is_empty()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum UndoScope {
    Both,
    Files,
    Conversation,
}

impl UndoScope {
    pub fn has_files(self) -> bool {
        self != Self::Conversation
    }

    pub fn has_conversation(self) -> bool {
        self != Self::Files
    }
}
