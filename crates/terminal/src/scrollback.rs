//! The end of what a terminal has printed, from which a new viewer draws its screen.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::bytes::Regex;

/// At least this much is kept, and at most twice as much.
const KEPT_BYTES: usize = 512 * 1024;
/// How far a cut moves on to reach the start of a line or of an escape sequence.
const CUT_SEARCH_BYTES: usize = 4096;

/// Sets or resets DEC private modes, such as the alternate screen or bracketed paste.
static MODE_CHANGE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\x1b\[\?([0-9;]+)([hl])").expect("the pattern is valid"));

#[derive(Default)]
pub(crate) struct Scrollback {
    bytes: Vec<u8>,
    dropped: u64,
    /// The modes as the dropped bytes left them.
    modes: BTreeMap<u16, bool>,
}

impl Scrollback {
    pub fn push(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        if self.bytes.len() <= 2 * KEPT_BYTES {
            return;
        }
        let cut = self.bytes.len() - KEPT_BYTES;
        let mut ahead = self.bytes[cut..].iter().take(CUT_SEARCH_BYTES);
        let cut = cut + ahead.position(|byte| matches!(byte, b'\r' | b'\x1b')).unwrap_or(0);
        for change in MODE_CHANGE.captures_iter(&self.bytes[..cut]) {
            let numbers = String::from_utf8_lossy(&change[1]);
            let modes = numbers.split(';').filter_map(|number| number.parse::<u16>().ok());
            self.modes.extend(modes.map(|mode| (mode, &change[2] == b"h")));
        }
        self.bytes.drain(..cut);
        self.dropped += cut as u64;
    }

    /// Offsets count from the terminal's first byte.
    pub fn start(&self) -> u64 {
        self.dropped
    }

    pub fn end(&self) -> u64 {
        self.dropped + self.bytes.len() as u64
    }

    /// Both offsets lie between the start and the end.
    pub fn between(&self, from: u64, to: u64) -> &[u8] {
        &self.bytes[(from - self.dropped) as usize..(to - self.dropped) as usize]
    }

    /// Puts a fresh screen in the modes that held at the start. Resets come first, since
    /// resetting one mouse mode ends them all.
    pub fn preamble(&self) -> Vec<u8> {
        let mut text = String::new();
        for (is_set, letter) in [(false, 'l'), (true, 'h')] {
            let modes = self.modes.iter().filter(|(_, state)| **state == is_set);
            text.extend(modes.map(|(mode, _)| format!("\x1b[?{mode}{letter}")));
        }
        text.into_bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stays_bounded_and_remembers_the_modes_of_what_it_dropped() {
        let mut scrollback = Scrollback::default();
        scrollback.push(b"\x1b[?1049;2004h\x1b[?2004l");
        for _ in 0..1000 {
            scrollback.push("thé\r\n".repeat(1000).as_bytes());
        }
        let kept = scrollback.between(scrollback.start(), scrollback.end());
        assert!(kept.len() <= 2 * KEPT_BYTES && kept.starts_with(b"\r\nth"));
        assert_eq!(scrollback.end(), 21 + 6_000_000);
        assert_eq!(scrollback.preamble(), b"\x1b[?2004l\x1b[?1049h");
    }
}
