//! Cutting a text into pages that fit one result, so that the pipeline never has to.

use porthole_protocol::Tone;
use porthole_text::clip;
use porthole_tool::{Limits, Output, Result, ToolError};

use crate::format::pluralize;

const LINE_BYTES: usize = 2000;
/// Kept free for a line's number and the notes at the end.
const RESERVED_BYTES: usize = 250;
const RESERVED_LINES: usize = 2;

/// The lines that were asked for.
#[derive(Clone, Copy)]
pub struct Page {
    /// The number of the first line, counted from 1.
    pub first: usize,
    count: usize,
    limits: Limits,
}

pub struct Source<'a> {
    pub heading: Vec<String>,
    pub text: &'a str,
    pub numbered: bool,
    /// How many lines come before `text`.
    pub skipped: usize,
    /// Nothing comes after `text`.
    pub complete: bool,
}

impl<'a> Source<'a> {
    pub fn plain(text: &'a str) -> Self {
        Self { heading: Vec::new(), text, numbered: false, skipped: 0, complete: true }
    }
}

impl Page {
    pub fn new(offset: Option<usize>, limit: Option<usize>, limits: Limits) -> Self {
        let count = limit.filter(|limit| *limit > 0).unwrap_or(limits.lines).min(limits.lines);
        Self { first: offset.unwrap_or(1).max(1), count, limits }
    }

    pub fn last(self) -> usize {
        (self.first - 1).saturating_add(self.count)
    }

    pub fn show(self, source: Source) -> Result<Output> {
        let total = source.skipped.saturating_add(source.text.lines().count());
        if source.text.is_empty() && self.first == 1 {
            let lines = [source.heading, vec!["(empty)".to_owned()]].concat();
            return Ok(Output::text(lines.join("\n")).note(Tone::Plain, "empty"));
        }
        if self.first > total {
            // In a huge file, the lines before the page were skipped and not counted.
            let known =
                (source.skipped == 0).then(|| format!(" There are {}.", pluralize(total, "line")));
            let message =
                format!("offset {} is past the end.{}", self.first, known.unwrap_or_default());
            return Err(ToolError::invalid(message));
        }
        let (body, clipped) = self.body(&source);
        let (first, last) = (self.first, self.first + body.len() - 1);
        let mut lines = [source.heading, body].concat();
        if clipped && self.count > 1 {
            lines.push("(Long lines end in …. With limit 1, more of one is shown.)".to_owned());
        } else if clipped {
            lines.push("(The line goes on. Search it with grep, or use a command.)".to_owned());
        }
        let of_total = if source.complete { format!(" of {total}") } else { String::new() };
        let range = format!("lines {first}–{last}{of_total}");
        let more = last < total || !source.complete;
        if more {
            lines.push(format!("(These are {range}. Go on with offset {}.)", last + 1));
        }
        let note = if more || first > 1 { range } else { pluralize(total, "line") };
        Ok(Output::text(lines.join("\n")).note(Tone::Plain, note))
    }

    /// The page's lines, at least one, and whether any was truncated.
    fn body(self, source: &Source) -> (Vec<String>, bool) {
        let heading_bytes: usize = source.heading.iter().map(|line| line.len() + 1).sum();
        let mut room = self.limits.bytes.saturating_sub(heading_bytes + RESERVED_BYTES);
        let line_bytes = if self.count == 1 { room } else { room.min(LINE_BYTES) };
        let most = self.limits.lines.saturating_sub(source.heading.len() + RESERVED_LINES).max(1);
        let wanted = source.text.lines().skip(self.first - 1 - source.skipped);
        let (mut body, mut clipped) = (Vec::new(), false);
        for (line, number) in wanted.take(self.count.min(most)).zip(self.first..) {
            let prefix = if source.numbered { format!("{number}\t") } else { String::new() };
            let shown = prefix + &clip(line, line_bytes);
            if shown.len() >= room && !body.is_empty() {
                break;
            }
            room = room.saturating_sub(shown.len() + 1);
            clipped |= line.len() > line_bytes;
            body.push(shown);
        }
        (body, clipped)
    }
}
