//! The files that the user opens, edits and attaches. With a `session`, a request means the
//! workspace that it works in, such as a card's. Paths are relative to that, or absolute.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::request::parameters;
use crate::{CardNumber, FileDiff, SessionId};

/// One copy of a project's files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct WorkingCopy {
    /// The same for all sessions that share the copy.
    pub id: String,
    pub root: PathBuf,
    /// Its machine, such as "ssh buildbox". None for this one.
    pub location: Option<String>,
    pub is_worktree: bool,
    /// The card whose worktree it is.
    pub card: Option<CardNumber>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct OpenedFile {
    /// With symlinks resolved. It is absolute for a file outside the workspace.
    pub path: String,
    pub size: u64,
    /// Changes when the content does. None where there is no such file.
    pub version: Option<String>,
    pub content: FileContent,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum FileContent {
    /// Its lines end in `\n`, whatever they end in on disk.
    Text {
        text: String,
        format: TextFormat,
    },
    ReadOnly {
        text: String,
        first_line: u32,
        reason: ReadOnlyReason,
    },
    Picture {
        base64: String,
        media_type: String,
        width: u32,
        height: u32,
    },
    /// It has no text to show. The cause is given for a damaged picture or PDF.
    Binary {
        cause: Option<String>,
    },
    Missing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ReadOnlyReason {
    /// The text is whole, and too long to edit.
    Large,
    /// The text is only a part of the file.
    Partial,
    /// The text has its longest lines cut short.
    LongLines,
    UnknownEncoding,
    Pdf,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TextFormat {
    pub encoding: TextEncoding,
    /// That of the first line.
    pub line_ending: LineEnding,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TextEncoding {
    #[default]
    Utf8,
    Utf8Bom,
    Utf16Le,
    Utf16Be,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum LineEnding {
    #[default]
    Lf,
    Crlf,
    Cr,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum SaveOutcome {
    Saved {
        version: String,
    },
    /// Nothing was written.
    Conflict {
        /// The version on disk. None where the file was deleted.
        version: Option<String>,
        /// From the file on disk to the text that was to be saved.
        diff: FileDiff,
        /// The text with both changes, where they touch different lines.
        merged: Option<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FolderEntries {
    pub folders: Vec<String>,
    pub files: Vec<String>,
    pub is_cut_short: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TextMatches {
    pub matches: Vec<TextMatch>,
    pub is_cut_short: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TextMatch {
    pub path: String,
    pub line: u64,
    pub text: String,
}

/// Whole lines of a file, as the user saw them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Excerpt {
    pub path: String,
    pub first_line: u32,
    pub last_line: u32,
    pub text: String,
    /// The file had edits that were not on disk.
    pub is_unsaved: bool,
}

/// The text of a PDF or a text file that the user pasted, dropped or chose.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AttachedDocument {
    pub name: String,
    pub text: String,
    /// What the text lacks of the file, as a sentence.
    pub omitted: Option<String>,
}

parameters! {
    pub struct GetWorkingCopy {
        pub project: PathBuf,
        pub session: Option<SessionId>,
    }

    /// Gives nothing where the file is still at the `known` version.
    pub struct OpenFile {
        pub project: PathBuf,
        pub session: Option<SessionId>,
        /// The id of the working copy that is meant. The request fails if the session has left it.
        pub copy: String,
        pub path: String,
        pub known: Option<String>,
        /// Of a file that is too large to show whole, the part around this line is given.
        pub line: Option<u32>,
    }

    pub struct SaveFile {
        pub project: PathBuf,
        pub session: Option<SessionId>,
        /// The id of the working copy that is meant. The request fails if the session has left it.
        pub copy: String,
        pub path: String,
        pub text: String,
        /// The version that the text replaces. None for a new file.
        pub version: Option<String>,
        /// The text of that version, from which a merge starts.
        pub base: Option<String>,
        /// For a file that is not on disk. One that is keeps its own.
        pub format: Option<TextFormat>,
    }

    /// For each name, the path of the file that it means, if there is one. A name may be the end of
    /// a path, where only one file's path ends so.
    pub struct ResolveFiles {
        pub project: PathBuf,
        pub session: Option<SessionId>,
        pub names: Vec<String>,
    }

    /// Lists ignored files too.
    pub struct ListFolder {
        pub project: PathBuf,
        pub session: Option<SessionId>,
        pub path: String,
    }

    /// Searches the files that are not ignored for plain text. Case counts only where the query has
    /// a capital.
    pub struct SearchText {
        pub project: PathBuf,
        pub session: Option<SessionId>,
        pub query: String,
    }

    /// Masks the secrets in the excerpt.
    pub struct AttachExcerpt {
        pub project: PathBuf,
        pub session: Option<SessionId>,
        pub excerpt: Excerpt,
        /// All of a file with unsaved edits, which may hold secrets that are not on disk yet.
        pub unsaved_text: Option<String>,
    }

    /// Tells a picture, a PDF and text apart by their content.
    pub struct AttachUpload {
        pub name: String,
        pub base64: String,
    }
}
