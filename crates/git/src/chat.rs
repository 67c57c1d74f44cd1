//! What a chat or its last turn changed. That comes from the checkpoints, and needs no git.

use std::ops::Range;

use porthole_protocol::{
    ChangeKind, ChangedFile, Comparison, DiffLine, ErrorCode, FileChange, FileDiff, FileVersion,
    Hunk, ReviewDiff, bad_request, failure,
};
use porthole_text::content_hash;
use porthole_workspace::{FileWrite, Workspace, display_path};

use crate::edits::undoably;
use crate::files::is_secret;
use crate::patch::without_lines;
use crate::{Result, stale};

/// Past this many files, lines are counted when a diff is opened.
const MAX_COUNTED_FILES: usize = 100;

const TYPE_BITS: u32 = 0o170_000;
const LINK_BITS: u32 = 0o120_000;

pub(crate) async fn describe_all(
    workspace: &dyn Workspace,
    changes: &[FileChange],
    comparison: Comparison,
) -> Vec<ChangedFile> {
    let mut files = Vec::new();
    for change in changes {
        let mut file = describe(workspace, change, comparison);
        if files.len() < MAX_COUNTED_FILES {
            let FileDiff { added, removed, .. } = review(workspace, change, &file).await.diff;
            file.lines = Some((added, removed));
        }
        files.push(file);
    }
    files
}

fn describe(workspace: &dyn Workspace, change: &FileChange, comparison: Comparison) -> ChangedFile {
    let path = display_path(workspace.root(), &change.path);
    let kind = match (&change.before, &change.after) {
        (None, _) => ChangeKind::Added,
        (_, None) => ChangeKind::Deleted,
        _ => ChangeKind::Modified,
    };
    ChangedFile {
        renamed_from: None,
        kind,
        comparison,
        lines: None,
        is_untracked: false,
        is_secret: is_secret(&path),
        version: version_of(change),
        path,
    }
}

fn version_of(change: &FileChange) -> String {
    content_hash(format!("{:?}{:?}", change.before, change.after).as_bytes())[..16].to_owned()
}

pub(crate) async fn review(
    workspace: &dyn Workspace,
    change: &FileChange,
    file: &ChangedFile,
) -> ReviewDiff {
    match Contents::of(workspace, change).await {
        Ok(contents) => contents.review(change, &file.path),
        Err(failure) => without_lines(file, Some(failure.message)),
    }
}

/// Gives what it did to the file.
pub(crate) async fn revert(
    workspace: &dyn Workspace,
    change: &FileChange,
    file: &ChangedFile,
    hunk: Option<&str>,
) -> Result<Vec<FileChange>> {
    let Some(hunk) = hunk else {
        if version_of(change) != file.version {
            return Err(stale());
        }
        let restored =
            workspace.restore(&[change.reversed()]).await.map_err(failure(ErrorCode::Files))?;
        return match restored.skipped.first() {
            Some(it) => Err(bad_request(format!("{} was left as it is: {}", file.path, it.reason))),
            None => Ok(restored.files),
        };
    };
    let contents = Contents::of(workspace, change).await?;
    let ReviewDiff { diff, hunk_ids, .. } = contents.review(change, &file.path);
    let (hunk, _) =
        diff.hunks.iter().zip(&hunk_ids).find(|(_, id)| *id == hunk).ok_or_else(stale)?;
    let write = FileWrite {
        path: change.path.clone(),
        content: Some(contents.without(hunk).ok_or_else(stale)?),
        expected: contents.after.as_deref().map(content_hash),
        moved_from: None,
    };
    let writing = async { workspace.write(vec![write]).await.map_err(failure(ErrorCode::Files)) };
    undoably(workspace, vec![change.path.clone()], writing).await
}

struct Contents {
    before: Option<Vec<u8>>,
    after: Option<Vec<u8>>,
}

impl Contents {
    async fn of(workspace: &dyn Workspace, change: &FileChange) -> Result<Self> {
        let before = content(workspace, change.before.as_ref()).await?;
        Ok(Self { before, after: content(workspace, change.after.as_ref()).await? })
    }

    fn review(&self, change: &FileChange, path: &str) -> ReviewDiff {
        let diff = porthole_text::diff(path, self.before.as_deref(), self.after.as_deref());
        let is_link = |it: &FileVersion| it.mode & TYPE_BITS == LINK_BITS;
        // The lines of UTF-16 cannot be cut at a byte.
        let is_plain = |it: &Option<Vec<u8>>| it.as_ref().is_some_and(|bytes| !bytes.contains(&0));
        let is_divisible = is_plain(&self.before)
            && is_plain(&self.after)
            && !change.before.iter().chain(&change.after).any(is_link);
        let whole_hunks = diff.hunks.len().saturating_sub(usize::from(diff.omitted.is_some()));
        let version = version_of(change);
        let hunk_ids =
            (0..whole_hunks).filter(|_| is_divisible).map(|it| format!("{version}-{it}"));
        ReviewDiff { hunk_ids: hunk_ids.collect(), diff, notes: Vec::new() }
    }

    /// The file with the hunk's old lines in place of its new ones.
    fn without(&self, hunk: &Hunk) -> Option<Vec<u8>> {
        let [before, after] = [self.before.as_ref()?, self.after.as_ref()?]
            .map(|bytes| bytes.split_inclusive(|byte| *byte == b'\n').collect::<Vec<_>>());
        let (old, new) = (indexes(hunk, |line| line.old), indexes(hunk, |line| line.new));
        Some([after.get(..new.start)?, before.get(old)?, after.get(new.end..)?].concat().concat())
    }
}

/// A hunk has no lines on one side only where the file is empty there.
fn indexes(hunk: &Hunk, number: fn(&DiffLine) -> Option<u32>) -> Range<usize> {
    let first = hunk.lines.iter().find_map(number).unwrap_or(1) as usize;
    first - 1..hunk.lines.iter().rev().find_map(number).unwrap_or(0) as usize
}

async fn content(
    workspace: &dyn Workspace,
    version: Option<&FileVersion>,
) -> Result<Option<Vec<u8>>> {
    let Some(version) = version else { return Ok(None) };
    workspace.content(version).await.map(Some).map_err(failure(ErrorCode::Files))
}
