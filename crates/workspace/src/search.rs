use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::wire::fields::any_path;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listing<T> {
    pub items: Vec<T>,
    /// There were more than a listing holds.
    pub cut_short: bool,
    /// The first folder that could not be opened, and why.
    pub skipped: Option<String>,
}

impl<T> Listing<T> {
    pub(crate) fn map<U>(self, change: impl FnMut(T) -> U) -> Listing<U> {
        let Self { items, cut_short, skipped } = self;
        Listing { items: items.into_iter().map(change).collect(), cut_short, skipped }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Grep {
    /// A regular expression, matched against one line at a time.
    pub pattern: String,
    /// A file, or a folder in which ignored files are skipped.
    pub path: PathBuf,
    /// A glob that a file must match.
    pub include: Option<String>,
    pub ignore_case: bool,
    /// How many lines to give on each side of a match.
    pub context: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GrepResults {
    /// Sorted by path.
    pub files: Listing<FileMatches>,
    /// Why the pattern is no regular expression, if it was therefore taken as plain text.
    pub syntax_error: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileMatches {
    #[serde(with = "any_path")]
    pub path: PathBuf,
    pub lines: Vec<FoundLine>,
    /// Why the file was not searched to its end.
    pub failure: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FoundLine {
    pub number: u64,
    /// The line, or the part of a long one around the match.
    pub text: String,
    /// Otherwise it is context.
    pub matches: bool,
}
