//! Reads text that is nearly JSON.

use jsonc_parser::ParseOptions;
use serde_json::{Value, json};

/// The same limit as serde_json's, for the lenient parser.
const MAX_DEPTH: usize = 128;

/// Gives the strict parser's error when no repair helps, since that one names the first fault.
pub(crate) fn parse(text: &str) -> Result<Value, serde_json::Error> {
    if text.trim().is_empty() {
        return Ok(json!({}));
    }
    serde_json::from_str(text).or_else(|error| parse_leniently(text).ok_or(error))
}

/// The lenient parser takes comments, single quotes, bare keys and missing or trailing commas.
fn parse_leniently(text: &str) -> Option<Value> {
    let repaired = repair_json(text)?;
    jsonc_parser::parse_to_serde_value(&repaired, &ParseOptions::default()).ok()
}

/// Drops what surrounds the value, such as a code fence, and closes brackets that were left open.
/// A string that was left open is never closed: its text may be incomplete.
fn repair_json(text: &str) -> Option<String> {
    let mut rest = &text[text.find(['{', '['])?..];
    let mut repaired = String::with_capacity(rest.len());
    let mut open = Vec::new();
    while let Some(next) = rest.chars().next() {
        if let Some((word, after)) = python_constant(rest, &repaired) {
            repaired.push_str(word);
            rest = after;
            continue;
        }
        rest = &rest[next.len_utf8()..];
        repaired.push(next);
        match next {
            '"' | '\'' => rest = repair_string(rest, next, &mut repaired)?,
            '{' | '[' if open.len() == MAX_DEPTH => return None,
            '{' => open.push('}'),
            '[' => open.push(']'),
            '}' | ']' => drop(open.pop()),
            _ => {}
        }
        if open.is_empty() {
            // More quoted text means that the value did not really end here.
            return (!rest.contains(['"', '{'])).then_some(repaired);
        }
    }
    repaired.extend(open.iter().rev());
    Some(repaired)
}

fn python_constant<'a>(rest: &'a str, before: &str) -> Option<(&'static str, &'a str)> {
    let constants = [("True", "true"), ("False", "false"), ("None", "null")];
    let (json, after) = constants
        .into_iter()
        .find_map(|(python, json)| Some((json, rest.strip_prefix(python)?)))?;
    before.trim_end().ends_with(':').then_some((json, after))
}

/// Copies a string up to its closing quote, and gives what follows. Raw control characters are
/// escaped, and a backslash that begins no escape, as in the pattern `\d+`, is kept as one.
fn repair_string<'a>(text: &'a str, quote: char, repaired: &mut String) -> Option<&'a str> {
    let mut letters = text.chars();
    loop {
        match letters.next()? {
            '\\' if begins_escape(letters.as_str(), quote) => {
                repaired.push('\\');
                repaired.push(letters.next()?);
            }
            '\\' => repaired.push_str("\\\\"),
            control if control < ' ' => {
                repaired.push_str(&format!("\\u{:04x}", u32::from(control)))
            }
            letter => {
                repaired.push(letter);
                if letter == quote {
                    return Some(letters.as_str());
                }
            }
        }
    }
}

fn begins_escape(text: &str, quote: char) -> bool {
    let is_hex = |digits: &str| digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    match text.strip_prefix('u') {
        Some(digits) => digits.get(..4).is_some_and(is_hex),
        None => text.starts_with([quote, '\\', '/', 'b', 'f', 'n', 'r', 't']),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_can_mean_only_one_thing() {
        let cases = [
            ("", json!({})),
            (r#"{"a": 1,}"#, json!({"a": 1})),
            ("{a: 'it is \"so\"'}", json!({"a": "it is \"so\""})),
            ("```json\n{\"a\": 1}\n```", json!({"a": 1})),
            (r#"{"a": [1, {"b": 2"#, json!({"a": [1, {"b": 2}]})),
            (r#"{"a": 1}}"#, json!({"a": 1})),
            ("{\"a\": \"one\n\ttwo\"}", json!({"a": "one\n\ttwo"})),
            (r#"{"a": "\d+\.\n"}"#, json!({"a": "\\d+\\.\n"})),
            ("{'a': True, 'b': None, 'c': 'True'}", json!({"a": true, "b": null, "c": "True"})),
        ];
        for (text, expected) in cases {
            assert_eq!(parse(text).unwrap(), expected, "{text}");
        }
    }

    #[test]
    fn never_guesses() {
        let deep = "[".repeat(100_000);
        let cases = [
            r#"{"content": "the first half of a fi"#,
            r#"{"a": 1}{"a": 2}"#,
            r#"{"content": "x"}, "filePath": "y"}"#,
            r#"{"a": "#,
            "read the file",
            &deep,
        ];
        for text in cases {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
