//! One file's patch from git. Its bytes are kept as they are, so that a hunk applies exactly.

use bstr::ByteSlice;
use porthole_protocol::{ChangeKind, ChangedFile, DiffLine, FileDiff, Hunk, ReviewDiff};
use porthole_text::{clip, content_hash};

const MAX_SHOWN_LINES: usize = 5000;
const MAX_LINE_BYTES: usize = 1000;

#[derive(Default)]
pub(crate) struct Patch<'a> {
    headers: Vec<&'a [u8]>,
    hunks: Vec<PatchHunk<'a>>,
}

/// A first line, and a number of lines.
type Span = (u32, u32);

struct PatchHunk<'a> {
    old: Span,
    new: Span,
    /// Each with its sign and its line ending.
    lines: Vec<&'a [u8]>,
}

impl<'a> Patch<'a> {
    pub fn parse(bytes: &'a [u8]) -> Self {
        let mut patch = Self::default();
        let mut is_in_hunk = false;
        for line in bytes.lines_with_terminator() {
            is_in_hunk &= matches!(line.first(), Some(b' ' | b'+' | b'-' | b'\\'));
            if let Some(hunk) = patch.hunks.last_mut().filter(|_| is_in_hunk) {
                hunk.lines.push(line);
            } else if let Some((old, new)) = spans(line) {
                patch.hunks.push(PatchHunk { old, new, lines: Vec::new() });
                is_in_hunk = true;
            } else {
                patch.headers.push(line.trim_end());
            }
        }
        patch
    }

    /// A patch of one hunk for the file `name`. None where the file has no such hunk any more.
    pub fn only(&self, id: &str, name: &str, is_reversed: bool) -> Option<Vec<u8>> {
        let hunk = self.hunks.iter().find(|hunk| hunk.id() == id)?;
        // Git looks for the lines from the other side's number, which counts the hunks left out.
        let start = if is_reversed { hunk.new.0 } else { hunk.old.0 };
        let range = |(_, count): Span| format!("{},{count}", start.max(count.min(1)));
        let (from, to) = (quoted(&format!("a/{name}")), quoted(&format!("b/{name}")));
        let (old, new) = (range(hunk.old), range(hunk.new));
        let header = format!("diff --git {from} {to}\n--- {from}\n+++ {to}\n@@ -{old} +{new} @@\n");
        Some([header.into_bytes(), hunk.lines.concat()].concat())
    }

    pub fn review(&self, file: &ChangedFile) -> ReviewDiff {
        let mut review = without_lines(file, None);
        let is_divisible = file.kind == ChangeKind::Modified && self.is_of_one_plain_file();
        let mut total = 0;
        for hunk in &self.hunks {
            let mut lines = hunk.numbered_lines();
            review.diff.added += lines.iter().filter(|line| line.old.is_none()).count() as u32;
            review.diff.removed += lines.iter().filter(|line| line.new.is_none()).count() as u32;
            let room = MAX_SHOWN_LINES.saturating_sub(total);
            total += lines.len();
            if is_divisible && lines.len() <= room {
                review.hunk_ids.push(hunk.id());
            }
            lines.truncate(room);
            if !lines.is_empty() {
                review.diff.hunks.push(Hunk { lines });
            }
        }
        if total > MAX_SHOWN_LINES {
            review.diff.omitted = Some(format!("{} more lines", total - MAX_SHOWN_LINES));
        } else if self.header("Binary files ").is_some() {
            review.diff.omitted = Some("binary or very large file".to_owned());
        }
        review.notes = self.notes();
        review
    }

    /// A file that became a symlink has two patches, and a submodule's has no lines to apply.
    fn is_of_one_plain_file(&self) -> bool {
        let files = self.headers.iter().filter(|line| line.starts_with(b"diff --git ")).count();
        let index = self.header("index ").unwrap_or_default();
        files == 1 && !index.ends_with(" 120000") && !index.ends_with(" 160000")
    }

    fn header(&self, start: &str) -> Option<String> {
        let rest = self.headers.iter().find_map(|line| line.strip_prefix(start.as_bytes()))?;
        Some(rest.to_str_lossy().into_owned())
    }

    /// What the lines as they are drawn do not show.
    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some(mode) = self.header("new mode ") {
            let note =
                if mode.ends_with("755") { "Made executable" } else { "No longer executable" };
            notes.push(note.to_owned());
        }
        let lines: Vec<&[u8]> = self.hunks.iter().flat_map(|hunk| &hunk.lines).copied().collect();
        let unended: Vec<&[u8]> = lines
            .windows(2)
            .filter(|pair| pair[1].starts_with(b"\\"))
            .map(|pair| pair[0])
            .collect();
        let has_crlf = |sign: &[u8]| {
            let is_ended = |line: &&&[u8]| line.starts_with(sign) && !unended.contains(line);
            let mut ended = lines.iter().filter(is_ended).peekable();
            ended.peek().is_some().then(|| ended.any(|line| line.ends_with(b"\r\n")))
        };
        match (has_crlf(b"-"), has_crlf(b"+")) {
            (Some(true), Some(false)) => notes.push("Line endings change to LF".to_owned()),
            (Some(false), Some(true)) => notes.push("Line endings change to CRLF".to_owned()),
            _ => {}
        }
        let lacks_newline = |sign: &[u8]| unended.iter().any(|line| line.starts_with(sign));
        match (lacks_newline(b"-"), lacks_newline(b"+")) {
            (false, true) => notes.push("No newline at the end of the file".to_owned()),
            (true, false) if self.header("deleted file").is_none() => {
                notes.push("The file now ends with a newline".to_owned());
            }
            _ => {}
        }
        notes
    }
}

impl PatchHunk<'_> {
    fn id(&self) -> String {
        let place = format!("{:?}{:?}", self.old, self.new);
        content_hash(&[place.into_bytes(), self.lines.concat()].concat())
    }

    fn numbered_lines(&self) -> Vec<DiffLine> {
        let (mut old, mut new) = (self.old.0.., self.new.0..);
        let lines = self.lines.iter().filter_map(|line| line.split_first());
        let numbered = lines.filter(|(sign, _)| **sign != b'\\').map(|(sign, text)| {
            let text = text.to_str_lossy();
            let text = text.trim_end_matches(['\r', '\n']).trim_start_matches('\u{feff}');
            DiffLine {
                old: if *sign == b'+' { None } else { old.next() },
                new: if *sign == b'-' { None } else { new.next() },
                text: clip(text, MAX_LINE_BYTES).into_owned(),
            }
        });
        numbered.collect()
    }
}

pub(crate) fn without_lines(file: &ChangedFile, omitted: Option<String>) -> ReviewDiff {
    let (path, kind) = (file.path.clone(), file.kind);
    let diff = FileDiff { path, kind, added: 0, removed: 0, hunks: Vec::new(), omitted };
    ReviewDiff { diff, hunk_ids: Vec::new(), notes: Vec::new() }
}

/// Reads `@@ -1,2 +3 @@`.
fn spans(line: &[u8]) -> Option<(Span, Span)> {
    let (both, _) = line.strip_prefix(b"@@ -")?.split_once_str(" @@")?;
    let (old, new) = both.to_str().ok()?.split_once(" +")?;
    let span = |text: &str| {
        let (start, count) = text.split_once(',').unwrap_or((text, "1"));
        Some((start.parse().ok()?, count.parse().ok()?))
    };
    Some((span(old)?, span(new)?))
}

/// A name in git's C style, which holds any character.
fn quoted(name: &str) -> String {
    let escape = |byte: u8| match byte {
        b'"' | b'\\' | ..b' ' | 0x7f.. => format!("\\{byte:03o}"),
        _ => char::from(byte).to_string(),
    };
    format!("\"{}\"", name.bytes().map(escape).collect::<String>())
}
