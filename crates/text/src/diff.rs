use std::hash::Hash;
use std::time::{Duration, Instant};

use porthole_protocol::{ChangeKind, DiffLine, FileDiff, Hunk};
use similar::{Algorithm, DiffOp, DiffTag};

use crate::{Document, clip, is_binary};

const MAX_FILE_BYTES: usize = 32 << 20;
const MAX_SHOWN_LINES: usize = 2000;
const MAX_LINE_BYTES: usize = 1000;
const CONTEXT_LINES: usize = 3;

/// After this long a comparison settles for a correct result that is not the shortest.
const DIFF_TIMEOUT: Duration = Duration::from_secs(1);

/// One file's change, bounded in size. An absent side is an absent file.
pub fn diff(path: &str, before: Option<&[u8]>, after: Option<&[u8]>) -> FileDiff {
    let kind = match (before, after) {
        (None, _) => ChangeKind::Added,
        (_, None) => ChangeKind::Deleted,
        _ => ChangeKind::Modified,
    };
    let (before, after) = (before.unwrap_or_default(), after.unwrap_or_default());
    let path = path.to_owned();
    let mut diff = FileDiff { path, kind, added: 0, removed: 0, hunks: Vec::new(), omitted: None };
    if is_binary(before) || is_binary(after) {
        diff.omitted = Some("binary file".to_owned());
    } else if before.len().max(after.len()) > MAX_FILE_BYTES {
        diff.omitted = Some("too large to compare".to_owned());
    } else if before != after {
        add_hunks(&mut diff, Document::new(before).text(), Document::new(after).text());
    }
    diff
}

fn add_hunks(diff: &mut FileDiff, before: &str, after: &str) {
    let old: Vec<&str> = before.split_inclusive('\n').collect();
    let new: Vec<&str> = after.split_inclusive('\n').collect();
    let mut total = 0;
    for group in similar::group_diff_ops(compare(&old, &new), CONTEXT_LINES) {
        let mut lines = Vec::new();
        for (old_index, new_index) in group.iter().flat_map(line_indexes) {
            diff.added += u32::from(old_index.is_none());
            diff.removed += u32::from(new_index.is_none());
            total += 1;
            if total <= MAX_SHOWN_LINES {
                let text = old_index.map(|i| old[i]).or(new_index.map(|i| new[i]));
                let text = clip(text.unwrap_or_default().trim_end_matches('\n'), MAX_LINE_BYTES);
                let number = |index: Option<usize>| index.map(|index| index as u32 + 1);
                let (old, new) = (number(old_index), number(new_index));
                lines.push(DiffLine { old, new, text: text.into_owned() });
            }
        }
        if !lines.is_empty() {
            diff.hunks.push(Hunk { lines });
        }
    }
    if total == 0 {
        diff.omitted = Some("only line ends or encoding differ".to_owned());
    } else if total > MAX_SHOWN_LINES {
        diff.omitted = Some(format!("{} more lines", total - MAX_SHOWN_LINES));
    }
}

/// Each line of the operation, as its index on the old side and on the new.
fn line_indexes(op: &DiffOp) -> Vec<(Option<usize>, Option<usize>)> {
    let (tag, old, new) = op.as_tag_tuple();
    if tag == DiffTag::Equal {
        return old.map(Some).zip(new.map(Some)).collect();
    }
    let removed = old.map(|index| (Some(index), None));
    removed.chain(new.map(|index| (None, Some(index)))).collect()
}

pub(crate) fn compare<T: Eq + Hash>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    let deadline = Instant::now() + DIFF_TIMEOUT;
    similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(deadline))
}

/// Joins two changes to `base` line by line, or gives `None` where they collide.
pub fn merge(base: &[u8], ours: &[u8], theirs: &[u8]) -> Option<Vec<u8>> {
    if ours == base || ours == theirs {
        return Some(theirs.to_vec());
    }
    if theirs == base {
        return Some(ours.to_vec());
    }
    if [base, ours, theirs].into_iter().any(is_binary) {
        return None;
    }
    diffy::merge_bytes(base, ours, theirs).ok()
}

/// Applies as much of the change from `base` to `theirs` as concerns lines that `ours` left alone.
pub fn merge_intact(base: &[u8], ours: &[u8], theirs: &[u8]) -> Vec<u8> {
    if [base, ours, theirs].into_iter().any(is_binary) {
        return ours.to_vec();
    }
    let [base, ours, theirs] = [base, ours, theirs]
        .map(|bytes| bytes.split_inclusive(|byte| *byte == b'\n').collect::<Vec<_>>());
    let mut in_ours = vec![None; base.len()];
    for op in compare(&base, &ours).iter().filter(|op| op.tag() == DiffTag::Equal) {
        op.old_range().zip(op.new_range()).for_each(|(old, new)| in_ours[old] = Some(new));
    }
    // What stands in the place of each of our lines, and after the last.
    let mut merged: Vec<Vec<u8>> = ours.iter().map(|line| line.to_vec()).collect();
    merged.push(Vec::new());
    for op in compare(&base, &theirs).iter().filter(|op| op.tag() != DiffTag::Equal) {
        let (old, added) = (op.old_range(), &theirs[op.new_range()]);
        let intact: Vec<usize> = in_ours[old.clone()].iter().flatten().copied().collect();
        intact.iter().for_each(|line| merged[*line].clear());
        let place = if old.is_empty() {
            let start = in_ours[..old.start].iter().flatten().next_back().map_or(0, |it| it + 1);
            let end = in_ours[old.start..].iter().flatten().next().map_or(ours.len(), |it| *it);
            let is_there = added.iter().all(|line| ours[start..end].contains(line));
            (!is_there).then_some(start)
        } else {
            intact.first().copied()
        };
        if let Some(place) = place {
            merged[place].splice(..0, added.concat());
        }
    }
    merged.concat()
}
