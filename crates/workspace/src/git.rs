use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::wire::fields::any_path;

/// Revisions are written as git takes them, and must name commits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum GitChange {
    /// The changes since a revision or `HEAD`, up to the working tree, or those in a range, `a..b`.
    Since(Option<String>),
    /// What one commit changed.
    Commit(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum GitQuery {
    Patch {
        change: GitChange,
        /// Files to leave out.
        without: Vec<PathBuf>,
    },
    Log {
        revisions: Option<String>,
        count: usize,
    },
    Blame {
        revision: Option<String>,
    },
    /// A file as it was.
    Content {
        revision: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GitFile {
    #[serde(with = "any_path")]
    pub path: PathBuf,
    /// The letter of `git status`: `A`, `M`, `D`, or `?` for a file that is not tracked.
    pub status: char,
    /// The lines added and removed, where the file is tracked text.
    pub lines: Option<(u32, u32)>,
}
