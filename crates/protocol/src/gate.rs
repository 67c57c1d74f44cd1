use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// One run of the gate: the command that has to pass before work counts as done.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct GateRun {
    pub command: String,
    /// It is a `Stop` hook of Claude Code's, and not the gate itself.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub is_hook: bool,
    pub passed: bool,
    /// Such as "exit 1" or "timed out".
    pub ending: String,
    pub duration_ms: u64,
    /// The errors that could be parsed from the output.
    pub problems: Vec<GateProblem>,
    /// The start and the end of the output.
    pub output: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
pub struct GateProblem {
    pub file: String,
    pub line: Option<u32>,
    pub message: String,
}

impl fmt::Display for GateProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.file, self.message),
            None => write!(f, "{}: {}", self.file, self.message),
        }
    }
}

/// The run as a model, or a terminal, reads it.
impl fmt::Display for GateRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = if self.is_hook { "Stop hook" } else { "gate" };
        if self.passed {
            return write!(f, "The {what} `{}` passed.", self.command);
        }
        write!(f, "The {what} `{}` failed ({}).", self.command, self.ending)?;
        for problem in &self.problems {
            write!(f, "\n- {problem}")?;
        }
        if !self.output.trim().is_empty() {
            write!(f, "\nIt printed:\n{}", self.output.trim_end())?;
        }
        Ok(())
    }
}
