//! The texts in translation files, data files and code, each with the key that it is kept under.

use std::sync::LazyLock;

use regex::Regex;

use super::Format;
use crate::markup::Language;
use crate::source::SourceFile;
use crate::words::fold;

const MAX_LINE: usize = 2000;

static STRING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|`([^`]*)`"#).expect("a valid pattern")
});
static KEY: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?:"([^"]+)"|'([^']+)'|([\w.$-]+))\s*(?:=>|:|=)"#;
    Regex::new(pattern).expect("a valid pattern")
});
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[%$#]?\{+[^{}]*\}+|%\(\w+\)\w|%[sd]|\B:[a-z_]+|</?\w+>|\\[nt]")
        .expect("a valid pattern")
});

pub struct Phrase {
    /// The keys from the file's top down, joined by dots. For gettext, it is the message's id.
    pub key: String,
    pub text: String,
    pub line: u32,
}

/// How much of a folded text a message accounts for. That is nothing unless the text has all of
/// the message that is no placeholder.
pub fn shown_length(message: &str, shown: &str) -> usize {
    if !message.contains(['{', '%', ':', '<', '\\']) {
        let folded = fold(message);
        return if shown.contains(&folded) { folded.len() } else { 0 };
    }
    let has_letters = |piece: &&str| piece.contains(char::is_alphanumeric);
    let pieces: Vec<String> = PLACEHOLDER.split(message).filter(has_letters).map(fold).collect();
    let is_shown = pieces.iter().all(|piece| shown.contains(piece));
    if is_shown { pieces.iter().map(String::len).sum() } else { 0 }
}

impl Phrase {
    /// Whether the text is this phrase, with its placeholders filled or an icon's name beside it.
    pub fn gives(&self, shown: &str) -> bool {
        let length = shown_length(&self.text, shown);
        let has_placeholder = || PLACEHOLDER.is_match(&self.text);
        length > 0
            && (length * 3 >= shown.len() * 2 || length * 3 >= shown.len() && has_placeholder())
    }
}

pub(super) fn phrases(file: &SourceFile, format: Format) -> Vec<Phrase> {
    if file.has_extension(&["po"]) {
        return gettext(&file.text);
    }
    let is_markdown = format == Format::Markup(Language::Markdown);
    let text = if is_markdown { front_matter(&file.text) } else { &file.text };
    let has_bare_values = is_markdown || file.has_extension(&["yml", "yaml", "properties", "ftl"]);
    let mut found = Vec::new();
    let mut parents: Vec<(usize, &str)> = Vec::new();
    for (line, content) in (1..).zip(text.lines()) {
        if content.trim().is_empty() || content.len() > MAX_LINE {
            continue;
        }
        let indent = content.len() - content.trim_start().len();
        while parents.pop_if(|(other, _)| *other >= indent).is_some() {}
        let mut add = |key: Option<&str>, text: &str| {
            let keys: Vec<&str> = parents.iter().map(|(_, key)| *key).chain(key).collect();
            found.push(Phrase { key: keys.join("."), text: text.to_owned(), line });
        };
        let first_key = KEY.captures(content);
        let value = first_key.as_ref().map_or("", |key| content[key.get_match().end()..].trim());
        if has_bare_values && !value.is_empty() && !value.starts_with(['"', '\'', '[']) {
            add(first_key.as_ref().map(matched_group), value);
        } else {
            for string in STRING.captures_iter(content) {
                let (before, after) =
                    (&content[..string.get_match().start()], &content[string.get_match().end()..]);
                if !after.starts_with(':') && !after.trim_start().starts_with("=>") {
                    let key = KEY.captures_iter(before).last();
                    add(key.as_ref().map(matched_group), matched_group(&string));
                }
            }
        }
        parents.extend(first_key.map(|key| (indent, matched_group(&key))));
    }
    found
}

fn matched_group<'a>(found: &regex::Captures<'a>) -> &'a str {
    found.iter().skip(1).flatten().next().map_or("", |group| group.as_str())
}

fn front_matter(text: &str) -> &str {
    let end = text.strip_prefix("---").and_then(|rest| rest.find("\n---"));
    &text[..end.map_or(0, |end| end + 3)]
}

fn gettext(text: &str) -> Vec<Phrase> {
    let mut found: Vec<Phrase> = Vec::new();
    let mut id = String::new();
    let mut is_in_id = false;
    for (line, content) in (1..).zip(text.lines()).filter(|(_, it)| !it.starts_with('#')) {
        let Some(string) = STRING.captures(content) else { continue };
        if content.starts_with("msgid ") {
            id.clear();
            is_in_id = true;
        } else if content.starts_with("msgstr") {
            found.push(Phrase { key: id.clone(), text: String::new(), line });
            is_in_id = false;
        } else if content.starts_with("msg") {
            continue;
        }
        match found.last_mut() {
            Some(phrase) if !is_in_id => phrase.text += matched_group(&string),
            _ => id += matched_group(&string),
        }
    }
    found
}
