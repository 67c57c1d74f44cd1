//! Unified diffs. Models miscount a hunk's lines, so a hunk ends where the next header begins.

use bstr::{ByteSlice, ByteVec};

use super::{FilePatch, HUNK_LINE, PatchError, PatchHunk, unexpected};

const NO_FILE: &str = "/dev/null";

/// What the headers say of one file.
#[derive(Default)]
struct Section {
    old_path: Option<String>,
    new_path: Option<String>,
    /// The `---` and `+++` lines were read, so the next such pair begins another file.
    named: bool,
    renamed: bool,
    hunks: Vec<PatchHunk>,
}

pub(super) fn parse(lines: &[&str]) -> Result<Vec<FilePatch>, PatchError> {
    let mut sections: Vec<Section> = Vec::new();
    let mut at = 0;
    while let Some(line) = lines.get(at) {
        if let Some(paths) = line.strip_prefix("diff --git ") {
            sections.push(Section::of_git(paths));
        } else if let Some((old_path, new_path)) = file_names(&lines[at..]) {
            let begun = sections.pop_if(|section| !section.named && section.hunks.is_empty());
            let renamed = begun.is_some_and(|section| section.renamed);
            sections.push(Section { old_path, new_path, named: true, renamed, hunks: Vec::new() });
            at += 1;
        } else if line.starts_with("@@") {
            let section = sections.last_mut();
            let section = section.ok_or(unexpected(at, "`--- a/path` and `+++ b/path` first"))?;
            let body = body(&lines[at + 1..]);
            let mut hunk = PatchHunk::numbered(line).unwrap_or_default();
            hunk.fill(body).map_err(|index| unexpected(at + 1 + index, HUNK_LINE))?;
            section.hunks.push(hunk);
            at += body.len();
        } else if let Some(section) = sections.last_mut() {
            section.read_git_header(line)?;
        }
        at += 1;
    }
    Ok(sections.into_iter().filter_map(Section::into_patch).collect())
}

fn body<'a>(lines: &'a [&'a str]) -> &'a [&'a str] {
    let ends_here = |at: &usize| {
        let rest = &lines[*at..];
        let signature =
            rest[0] == "-- " && rest.get(1).is_some_and(|v| v.starts_with(char::is_numeric));
        let header =
            ["@@", "diff ", "Index: ", "```"].iter().any(|start| rest[0].starts_with(start));
        // A removed "-- a" before an added "++ b" looks like file names, but no hunk follows it.
        let before_hunk = rest.get(2).is_some_and(|line| line.starts_with("@@"));
        signature || header || (before_hunk && file_names(rest).is_some())
    };
    &lines[..(0..lines.len()).find(ends_here).unwrap_or(lines.len())]
}

/// The paths in a pair of `---` and `+++` lines.
fn file_names(lines: &[&str]) -> Option<(Option<String>, Option<String>)> {
    let name = |index: usize, start: &str| {
        // After a tab comes a time stamp.
        let name = lines.get(index)?.strip_prefix(start)?.split('\t').next()?;
        Some(Some(unquote(name.trim())).filter(|name| name != NO_FILE))
    };
    Some(without_prefixes(name(0, "--- ")?, name(1, "+++ ")?))
}

/// Takes off git's `a/` and `b/`, but not a folder that happens to be called so.
fn without_prefixes(old: Option<String>, new: Option<String>) -> (Option<String>, Option<String>) {
    let has = |name: &Option<String>, prefix| name.as_ref().is_none_or(|n| n.starts_with(prefix));
    if !has(&old, "a/") || !has(&new, "b/") {
        return (old, new);
    }
    (old.map(|name| name[2..].to_owned()), new.map(|name| name[2..].to_owned()))
}

/// Undoes git's quoting of names, in which bytes past ASCII are octal escapes.
fn unquote(name: &str) -> String {
    let Some(mut rest) = name.strip_prefix('"').and_then(|name| name.strip_suffix('"')) else {
        return name.to_owned();
    };
    let mut bytes = Vec::new();
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.push_str(plain);
        let octal = escape.get(..3).and_then(|digits| u8::from_str_radix(digits, 8).ok());
        let length = if octal.is_some() { 3 } else { escape.ceil_char_boundary(1) };
        match (octal, &escape[..length]) {
            (Some(byte), _) => bytes.push(byte),
            (None, "t") => bytes.push(b'\t'),
            (None, other) => bytes.push_str(other),
        }
        rest = &escape[length..];
    }
    bytes.push_str(rest);
    bytes.to_str_lossy().into_owned()
}

impl Section {
    /// An empty file that is added or deleted is named on this line only, and twice alike.
    fn of_git(paths: &str) -> Self {
        let (old, new) = paths.split_at_checked(paths.len() / 2).unwrap_or_default();
        let (old_path, new_path) = without_prefixes(Some(unquote(old)), Some(unquote(new.trim())));
        Self { old_path, new_path, ..Self::default() }
    }

    fn read_git_header(&mut self, line: &str) -> Result<(), PatchError> {
        let starts = |starts: &[&str]| starts.iter().any(|start| line.starts_with(start));
        if let Some(path) = line.strip_prefix("rename from ") {
            self.old_path = Some(unquote(path));
        } else if let Some(path) = line.strip_prefix("rename to ") {
            self.new_path = Some(unquote(path));
            self.renamed = true;
        } else if starts(&["new file mode 120", "new file mode 160"]) {
            return Err(PatchError::Unsupported("a link or a submodule"));
        } else if starts(&["new file mode"]) {
            self.old_path = None;
        } else if starts(&["deleted file mode"]) {
            self.new_path = None;
        } else if starts(&["GIT binary patch", "Binary files "]) {
            return Err(PatchError::Unsupported("a binary change"));
        } else if starts(&["new mode ", "copy from "]) {
            return Err(PatchError::Unsupported("a copy or a change of mode"));
        }
        Ok(())
    }

    fn into_patch(self) -> Option<FilePatch> {
        let hunks = self.hunks;
        Some(match (self.old_path, self.new_path) {
            (None, None) => return None,
            (None, Some(path)) => {
                FilePatch::Add { path, content: hunks.iter().map(PatchHunk::content).collect() }
            }
            (Some(path), None) => FilePatch::Delete { path },
            (Some(path), move_to) if self.renamed => FilePatch::Update { path, move_to, hunks },
            // Names also differ in `diff -u cart.js.orig cart.js`, which renames nothing.
            (Some(_), Some(path)) => FilePatch::Update { path, move_to: None, hunks },
        })
    }
}
