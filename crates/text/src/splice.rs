use std::ops::Range;

use similar::DiffTag;

use crate::diff::compare;

/// Puts `text` in the place of `range`, which is in bytes of a document's text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    pub range: Range<usize>,
    pub text: String,
}

impl Splice {
    /// The same change as smaller splices, which leave out the lines, line endings and non-ASCII
    /// characters that the new text only repeats.
    pub(crate) fn narrowed(&self, source: &str) -> Vec<Self> {
        let changed_lines = self.differences(source, |text| text.split_inclusive('\n').collect());
        changed_lines.iter().flat_map(|lines| lines.differences(source, pieces)).collect()
    }

    fn differences(&self, source: &str, split: fn(&str) -> Vec<&str>) -> Vec<Self> {
        let (old, new) = (split(&source[self.range.clone()]), split(&self.text));
        let mut splices = Vec::new();
        let mut start = self.range.start;
        for op in compare(&old, &new) {
            let end = start + old[op.old_range()].iter().map(|part| part.len()).sum::<usize>();
            if op.tag() != DiffTag::Equal {
                splices.push(Self { range: start..end, text: new[op.new_range()].concat() });
            }
            start = end;
        }
        splices
    }
}

/// Splits text into runs of ASCII. Each line ending and each other character is a piece of its own.
fn pieces(text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut done = 0;
    for (at, single) in text.match_indices(|c: char| c == '\n' || !c.is_ascii()) {
        pieces.extend([&text[done..at], single]);
        done = at + single.len();
    }
    pieces.push(&text[done..]);
    pieces.retain(|piece| !piece.is_empty());
    pieces
}
