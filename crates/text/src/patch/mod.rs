//! Patches in the two forms that models write: `*** Begin Patch` envelopes and unified diffs.

mod apply;
mod envelope;
mod unified;

pub use apply::apply_hunks;

use crate::normalize;

#[derive(Debug, PartialEq, Eq)]
pub enum FilePatch {
    Add { path: String, content: String },
    Delete { path: String },
    Update { path: String, move_to: Option<String>, hunks: Vec<PatchHunk> },
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct PatchHunk {
    old: Vec<String>,
    new: Vec<String>,
    /// Lines that come before the hunk, each after the last: a class, then its method.
    anchors: Vec<String>,
    /// The index of the first old line, as the patch claims it.
    claimed_start: Option<usize>,
    at_end_of_file: bool,
    /// Whether the file ends in a line ending afterwards, where the patch says.
    ends_line: Option<bool>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum PatchError {
    #[error(
        "The patch names no file. Write `*** Begin Patch`, `*** Update File: path`, `@@`, lines \
         that start with a space, `-` or `+`, and `*** End Patch`; or give a unified diff"
    )]
    Empty,
    #[error("The patch has no `*** End Patch`, so it may be cut short. Send all of it")]
    Unfinished,
    #[error("Line {number} of the patch is not understood: expected {expected}")]
    Line { number: usize, expected: &'static str },
    #[error("The patch has {0}, which only a command such as `git apply` can apply")]
    Unsupported(&'static str),
}

pub fn parse_patch(text: &str) -> Result<Vec<FilePatch>, PatchError> {
    let text = normalize(text);
    let lines: Vec<&str> = text.trim_end_matches('\n').lines().collect();
    let begin = lines.iter().position(|line| envelope::begins(line));
    let files = match begin {
        Some(begin) => envelope::parse(&lines, begin)?,
        None => unified::parse(&lines)?,
    };
    if files.is_empty() { Err(PatchError::Empty) } else { Ok(files) }
}

impl PatchHunk {
    pub fn map_lines(&mut self, map: impl Fn(&str) -> String) {
        for line in self.old.iter_mut().chain(&mut self.new).chain(&mut self.anchors) {
            *line = map(line);
        }
    }

    /// Takes one line of a hunk's body, and tells whether it was one.
    fn push(&mut self, line: &str) -> bool {
        // Editors and models drop the space from an empty line of context.
        let (sign, text) = line.split_at(line.ceil_char_boundary(1));
        match sign {
            "-" => self.old.push(text.to_owned()),
            "+" => self.new.push(text.to_owned()),
            " " | "" => {
                self.old.push(text.to_owned());
                self.new.push(text.to_owned());
            }
            _ => return false,
        }
        true
    }

    fn is_empty(&self) -> bool {
        self.old.is_empty() && self.new.is_empty()
    }

    /// Takes the lines of a body, less the empty ones that only part it from what follows.
    /// Gives the index of the first line that does not belong in one.
    fn fill(&mut self, body: &[&str]) -> Result<(), usize> {
        let length = body.iter().rposition(|line| !line.is_empty()).map_or(0, |last| last + 1);
        for (index, line) in body[..length].iter().enumerate() {
            if line.starts_with("\\ ") && index > 0 {
                // "\ No newline at end of file" speaks of the line before it.
                self.ends_line = Some(body[index - 1].starts_with('-'));
                self.at_end_of_file = true;
            } else if !self.push(line) {
                return Err(index);
            }
        }
        Ok(())
    }

    /// Reads the start from a header such as `@@ -12,3 +12,4 @@`.
    fn numbered(header: &str) -> Option<Self> {
        let range = header.strip_prefix("@@ -")?.split(' ').next()?;
        let (start, count) = range.split_once(',').unwrap_or((range, "1"));
        let start: usize = start.parse().ok()?;
        // An empty range names the line before it.
        let index = if count == "0" { start } else { start.saturating_sub(1) };
        Some(Self { claimed_start: Some(index), ..Self::default() })
    }

    /// The content of the file that this hunk creates.
    fn content(&self) -> String {
        let end = if self.new.is_empty() || self.ends_line == Some(false) { "" } else { "\n" };
        self.new.join("\n") + end
    }
}

fn unexpected(index: usize, expected: &'static str) -> PatchError {
    PatchError::Line { number: index + 1, expected }
}

const HUNK_LINE: &str = "a line that starts with a space, `-`, `+` or `@@`";
