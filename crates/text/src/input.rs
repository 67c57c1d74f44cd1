//! Tidies the short texts that people type and models send.

use porthole_protocol::{Failure, bad_request};

/// The trimmed text, unless it is blank. Models often send "" for what they mean to leave out.
pub fn non_blank(text: &Option<String>) -> Option<&str> {
    text.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

/// A title or a name: one space between its words, and never empty.
pub fn one_line(what: &str, text: &str, longest: usize) -> Result<String, Failure> {
    let is_gap = |letter: char| letter.is_whitespace() || letter.is_control();
    let words: Vec<&str> = text.split(is_gap).filter(|word| !word.is_empty()).collect();
    if words.is_empty() {
        return Err(bad_request(format!("The {what} is empty. Give it a few words")));
    }
    bounded_text(what, &words.join(" "), longest)
}

/// The text with plain line endings. One of more than `longest` characters is refused.
pub fn bounded_text(what: &str, text: &str, longest: usize) -> Result<String, Failure> {
    let text = text.trim_end().replace("\r\n", "\n");
    if text.chars().nth(longest).is_some() {
        return Err(bad_request(format!("The {what} is over {longest} characters. Shorten it")));
    }
    Ok(text)
}
