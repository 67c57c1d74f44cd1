//! Turns what a command prints into plain text, and keeps a bounded part of it.

use std::sync::LazyLock;

use porthole_protocol::JobOutput;
use regex::Regex;

const ESCAPE: char = '\x1b';

/// What is longer than this is no escape sequence, and is not waited for.
const MAX_SEQUENCE: usize = 2048;

/// Colours and cursor moves, titles and links, and the short sequences.
static SEQUENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])?")
        .expect("the pattern is valid")
});

static UNFINISHED_SEQUENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\x1b(?:\[[0-?]*[ -/]*|\][^\x07\x1b\n]*\x1b?|[ -/]*)$")
        .expect("the pattern is valid")
});

/// Gives the same text wherever the reads split the bytes.
pub(super) struct Cleaner {
    decoder: encoding_rs::Decoder,
    /// The start of an escape sequence or of a line end, until its rest arrives.
    held: String,
}

impl Cleaner {
    pub(super) fn new() -> Self {
        Self { decoder: encoding_rs::UTF_8.new_decoder_without_bom_handling(), held: String::new() }
    }

    pub(super) fn clean(&mut self, bytes: &[u8]) -> String {
        let mut text = self.decode(bytes, false);
        self.held = text.split_off(settled_length(&text));
        plain(text)
    }

    pub(super) fn finish(&mut self) -> String {
        plain(self.decode(&[], true))
    }

    fn decode(&mut self, bytes: &[u8], is_last: bool) -> String {
        let mut text = std::mem::take(&mut self.held);
        text.reserve(self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        // With that much room reserved, all of the input is taken.
        let _ = self.decoder.decode_to_string(bytes, &mut text, is_last);
        text
    }
}

fn settled_length(text: &str) -> usize {
    let from = text.floor_char_boundary(text.len().saturating_sub(MAX_SEQUENCE));
    if text[from..].contains(ESCAPE)
        && let Some(unfinished) = UNFINISHED_SEQUENCE.find_at(text, from)
    {
        return unfinished.start();
    }
    text.strip_suffix('\r').unwrap_or(text).len()
}

fn plain(mut text: String) -> String {
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    if text.contains(ESCAPE) {
        text = SEQUENCE.replace_all(&text, "").into_owned();
    }
    // With a NUL in it, a saved output would count as a binary file.
    if text.contains('\0') {
        text = text.replace('\0', "\u{fffd}");
    }
    text
}

/// The end of a text that keeps growing: at least `limit` bytes of it, and at most twice that.
pub(super) struct Tail {
    text: String,
    dropped: u64,
    limit: usize,
}

impl Tail {
    pub(super) fn new(limit: usize) -> Self {
        Self { text: String::new(), dropped: 0, limit }
    }

    pub(super) fn push(&mut self, text: &str) {
        self.text.push_str(text);
        if self.text.len() > 2 * self.limit {
            let cut = self.text.floor_char_boundary(self.text.len() - self.limit);
            self.text.drain(..cut);
            self.dropped += cut as u64;
        }
    }

    /// `from` counts bytes from the start of the whole text.
    pub(super) fn since(&self, from: u64) -> JobOutput {
        let skip = usize::try_from(from.saturating_sub(self.dropped)).unwrap_or(usize::MAX);
        JobOutput {
            text: self.text[self.text.floor_char_boundary(skip)..].to_owned(),
            next: self.dropped + self.text.len() as u64,
            dropped: self.dropped.saturating_sub(from),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_the_same_plain_text_wherever_the_bytes_are_split() {
        let printed =
            "\x1b[1;32mthé\x1b[0m\ta\r\n\x1b]8;;http://x\x1b\\link\x1b]8;;\x07\r\x1b(B☕\0";
        let printed = [printed.as_bytes(), b"\xff\xe2"].concat();
        for split in 0..=printed.len() {
            let mut cleaner = Cleaner::new();
            let (first, second) = printed.split_at(split);
            let text = [cleaner.clean(first), cleaner.clean(second), cleaner.finish()].concat();
            assert_eq!(text, "thé\ta\nlink\n☕\u{fffd}\u{fffd}\u{fffd}", "split at {split}");
        }
    }

    #[test]
    fn a_tail_counts_what_it_dropped() {
        let mut tail = Tail::new(4);
        tail.push("0123456789");
        tail.push("ab");
        let output = |text: &str, dropped| JobOutput { text: text.to_owned(), next: 12, dropped };
        assert_eq!(tail.since(1), output("6789ab", 5));
        assert_eq!(tail.since(10), output("ab", 0));
        assert_eq!(tail.since(99), output("", 0));
    }
}
