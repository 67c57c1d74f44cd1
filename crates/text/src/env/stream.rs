//! Masks a text that comes in pieces, wherever they split a secret.

use super::Mask;
use super::mask::labelled;

/// Enough of the preceding text to hold a variable's name.
const CONTEXT_BYTES: usize = 200;

#[derive(Default)]
pub struct MaskStream {
    /// The end of what was given out, and then what is held back.
    text: String,
    given: usize,
}

impl MaskStream {
    /// Holds back an end that may turn out to be a secret.
    pub fn push(&mut self, piece: &str, mask: &Mask) -> String {
        self.text.push_str(piece);
        self.give(mask.undecided_from(&self.text), mask)
    }

    pub fn finish(&mut self, mask: &Mask) -> String {
        self.give(self.text.len(), mask)
    }

    fn give(&mut self, until: usize, mask: &Mask) -> String {
        let found = mask.find(&self.text);
        let split = found.iter().find(|it| it.range.contains(&until));
        let until = split.map_or(until, |it| it.range.start).max(self.given);
        let masked = labelled(&self.text, self.given..until, &found);
        let kept = self.text.floor_char_boundary(until.saturating_sub(CONTEXT_BYTES));
        self.text.drain(..kept);
        self.given = until - kept;
        masked
    }
}
