//! What a command that was handed over left on the screen, without the passwords typed into it.

use std::sync::LazyLock;

use regex::Regex;

/// The screen is this tall, so that it also holds what scrolled by.
const ROWS: u16 = 1000;
/// The width is fixed, since a narrower one would cut rows off. A program that wraps its own lines
/// does so sooner.
const COLUMNS: u16 = 300;
/// A shorter answer, such as "y", would be found in every other word.
const MIN_SECRET_LENGTH: usize = 3;
const HIDDEN: &str = "[typed by the user]";

static SECRET_PROMPT: LazyLock<Regex> = LazyLock::new(|| {
    let words =
        r"(?i)passw|passphrase|secret|token|credential|\b(pass|key|pin|otp|2fa|code)\b|_key";
    Regex::new(words).expect("the pattern is valid")
});

/// Arrow keys, the marks around a paste, and the terminal's own answers to queries.
static KEY_SEQUENCE: LazyLock<Regex> = LazyLock::new(|| {
    let sequence = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|O.|[\]P][^\x07\x1b]*(?:\x07|\x1b\\))";
    Regex::new(sequence).expect("the pattern is valid")
});

pub(crate) struct Transcript {
    parser: vt100::Parser,
    line: String,
    secrets: Vec<String>,
}

impl Transcript {
    pub fn new() -> Self {
        // One row of scrollback tells whether any was lost.
        let parser = vt100::Parser::new(ROWS, COLUMNS, 1);
        Self { parser, line: String::new(), secrets: Vec::new() }
    }

    pub fn note_output(&mut self, bytes: &[u8]) {
        self.parser.process(bytes);
    }

    pub fn note_input(&mut self, bytes: &[u8]) {
        for key in KEY_SEQUENCE.replace_all(&String::from_utf8_lossy(bytes), "").chars() {
            match key {
                '\x7f' | '\x08' => _ = self.line.pop(),
                // After an edit that is not followed here, each piece is judged by itself.
                _ if key.is_control() => self.end_line(),
                _ => self.line.push(key),
            }
        }
    }

    pub fn finish(mut self) -> String {
        self.end_line();
        let text = hide(self.parser.screen().contents().trim_end(), &self.secrets);
        self.parser.screen_mut().set_scrollback(1);
        match self.parser.screen().scrollback() {
            0 => text,
            _ => format!("[Only the last {ROWS} rows are kept]\n{text}"),
        }
    }

    /// A line is a secret unless it was echoed after a prompt that asks for none.
    fn end_line(&mut self) {
        let line = std::mem::take(&mut self.line);
        let line = line.trim();
        if line.chars().count() < MIN_SECRET_LENGTH {
            return;
        }
        let screen = self.parser.screen().contents();
        let last_lines: Vec<&str> = screen.trim_end().lines().rev().take(3).collect();
        let is_echoed = last_lines.iter().any(|shown| shown.trim_end().ends_with(line));
        if !is_echoed || last_lines.iter().any(|shown| SECRET_PROMPT.is_match(shown)) {
            self.secrets.push(line.to_owned());
        }
    }
}

/// A program that wraps a long answer by itself puts line breaks and its frame in the middle.
fn is_filler(letter: char) -> bool {
    letter.is_whitespace() || letter == '│'
}

fn hide(text: &str, secrets: &[String]) -> String {
    let mut squeezed = String::new();
    // Where each byte of `squeezed` is in the text.
    let mut offsets = Vec::new();
    for (offset, letter) in text.char_indices().filter(|(_, letter)| !is_filler(*letter)) {
        squeezed.push(letter);
        offsets.extend(offset..offset + letter.len_utf8());
    }
    let mut is_secret = vec![false; text.len()];
    for secret in secrets.iter().map(|it| it.replace(is_filler, "")).filter(|it| !it.is_empty()) {
        for (start, _) in squeezed.match_indices(&secret) {
            is_secret[offsets[start]..=offsets[start + secret.len() - 1]].fill(true);
        }
    }
    let mut shown = String::new();
    for (offset, letter) in text.char_indices() {
        if !is_secret[offset] {
            shown.push(letter);
        } else if offset == 0 || !is_secret[offset - 1] {
            shown.push_str(HIDDEN);
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_plain_answers_and_hides_secret_ones() {
        // The prompt, what is typed, its echo, what follows Enter, and what the agent reads.
        let cases = [
            ("Name: ", "shopp\x7f", "shop", "\r\nMade shop", "Name: shop\nMade shop"),
            ("Go on? ", "y", "", "\r\nyes", "Go on? \nyes"),
            ("Word: ", "hunter2", "", "\r\nGot hunter2", "Word: \nGot [typed by the user]"),
            ("Token: ", "\x1b[200~abc123\x1b[201~", "abc123", "", "Token: [typed by the user]"),
            ("API key? ", "abcd", "a\rAPI key? abcd", "", "API key? [typed by the user]"),
            ("Key: ", "abcdéf", "abc\r\n│  déf", "", "Key: [typed by the user]"),
            ("10%", "", "", "\r\x1b[K\x1b[32mdone", "done"),
        ];
        for (prompt, typed, echo, after, expected) in cases {
            let mut transcript = Transcript::new();
            transcript.note_output(prompt.as_bytes());
            transcript.note_input(typed.as_bytes());
            transcript.note_output(echo.as_bytes());
            transcript.note_input(b"\r");
            transcript.note_output(after.as_bytes());
            assert_eq!(transcript.finish(), expected);
        }
    }
}
