//! What a turn changed on the app's pages beyond what was asked.

use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{FileDiff, Still};

/// The agent has the files, so it is told only the start of a hunk.
const MAX_TOLD_LINES: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct SideEffect {
    /// Such as `The color of button "Save" changed`.
    pub summary: String,
    /// The value on either side. It is empty where there was nothing.
    pub before: String,
    pub after: String,
    /// The path of the page that was opened.
    pub page: String,
    /// The steps on that page that lead to it, in words.
    pub steps: Vec<String>,
    /// How many other elements changed in the same way.
    pub others: u32,
    pub before_still: Still,
    pub after_still: Still,
    /// The hunk that fits it best, or a few where none stands out. Each file holds one.
    pub hunks: Vec<FileDiff>,
}

impl fmt::Display for SideEffect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "On {}", self.page)?;
        if let Some(last) = self.steps.last() {
            write!(f, ", after the step {last}")?;
        }
        write!(f, ": {}. Before: {:?}. Now: {:?}.", self.summary, self.before, self.after)?;
        if self.others > 0 {
            write!(f, " Other elements that changed alike: {}.", self.others)?;
        }
        let lead = if self.hunks.len() == 1 { "Likely from" } else { "Perhaps from" };
        for file in &self.hunks {
            write!(f, "\n{lead} {}", file.path)?;
            let lines = file.hunks.iter().flat_map(|hunk| &hunk.lines);
            for line in lines.filter(|it| it.old.is_none() || it.new.is_none()).take(MAX_TOLD_LINES)
            {
                write!(f, "\n{}", line.to_string().chars().take(200).collect::<String>())?;
            }
        }
        Ok(())
    }
}
