use std::cell::LazyCell;

use super::PatchHunk;
use crate::indent::reindented_splices;
use crate::locate::{LineIndex, MAX_NAMED_MATCHES, ambiguous, not_found};
use crate::{Document, EditError, LineSplice};

/// The file with all hunks applied. Each is placed by its lines; where those stand in several
/// places, its line number or its `@@` line must say which.
pub fn apply_hunks(document: &Document, hunks: &[PatchHunk]) -> Result<Vec<u8>, EditError> {
    let (exact, loose) = (LineIndex::exact(document), LazyCell::new(|| LineIndex::loose(document)));
    let mut cursor = Cursor { document, next: 0, drift: 0 };
    let mut splices = Vec::new();
    for (hunk, number) in hunks.iter().zip(1..) {
        let placed = match cursor.place(hunk, &exact) {
            Ok(None) => cursor.place(hunk, &loose),
            other => other,
        };
        let applied = placed.and_then(|at| cursor.apply(hunk, at));
        splices.extend(applied.map_err(|cause| EditError::InHunk { number, cause: cause.into() })?);
    }
    document.splice_lines(splices, hunks.iter().rev().find_map(|hunk| hunk.ends_line))
}

struct Cursor<'a> {
    document: &'a Document<'a>,
    /// The line after the last hunk.
    next: usize,
    /// How far the last hunk stood from where it claimed to be.
    drift: isize,
}

impl Cursor<'_> {
    fn place(&self, hunk: &PatchHunk, index: &LineIndex) -> Result<Option<usize>, EditError> {
        let (old, count) = (borrowed(&hunk.old), self.document.line_count());
        let claimed = hunk.claimed_start.map(|start| start.saturating_add_signed(self.drift));
        let at_end = hunk.at_end_of_file.then(|| count.saturating_sub(old.len()));
        if let Some(at) = at_end.into_iter().chain(claimed).find(|at| index.stands_at(&old, *at)) {
            return Ok(Some(at));
        }
        let anchor = self.anchor(hunk);
        if old.is_empty() {
            return match (anchor, hunk.anchors.last()) {
                (Some(anchor), _) => Ok(Some(anchor + 1)),
                (None, Some(missing)) => Err(not_found(self.document, &[missing])),
                (None, None) => Ok(Some(count)),
            };
        }
        if let Some(at) = anchor.and_then(|anchor| index.places(&old, anchor).next()) {
            return Ok(Some(at));
        }
        // Hunks should come in order, but one that does not is looked for from the top.
        for from in [self.next, 0] {
            let places: Vec<usize> = index.places(&old, from).take(MAX_NAMED_MATCHES).collect();
            match places[..] {
                [] => {}
                [at] => return Ok(Some(at)),
                _ => return Err(ambiguous(places)),
            }
        }
        Ok(None)
    }

    /// The line of the hunk's last anchor. A whole line wins over one that only starts so.
    fn anchor(&self, hunk: &PatchHunk) -> Option<usize> {
        let mut found = None;
        for anchor in &hunk.anchors {
            let from = found.map_or(self.next, |line| line + 1);
            let indexes = || from..self.document.line_count();
            let line = |index: &usize| self.document.line(*index).trim();
            let whole = indexes().find(|index| line(index) == anchor);
            found = Some(whole.or_else(|| indexes().find(|i| line(i).starts_with(anchor)))?);
        }
        found
    }

    fn apply(&mut self, hunk: &PatchHunk, at: Option<usize>) -> Result<Vec<LineSplice>, EditError> {
        let (old, new) = (borrowed(&hunk.old), borrowed(&hunk.new));
        let document = self.document;
        let at = at.ok_or_else(|| not_found(document, &old))?;
        self.next = at + old.len();
        self.drift =
            hunk.claimed_start.and_then(|start| at.checked_signed_diff(start)).unwrap_or(0);
        reindented_splices(document, at, &old, &new).ok_or_else(|| not_found(document, &old))
    }
}

fn borrowed(lines: &[String]) -> Vec<&str> {
    lines.iter().map(String::as_str).collect()
}
