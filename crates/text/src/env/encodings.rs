//! The ways in which programs print a value.

use std::ops::Range;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;

/// What `encodeURIComponent`, Python's `quote`, forms and a URL's own parser leave as it is.
const KEPT_IN_URLS: [&str; 5] = ["-_.~", "-_.~!*'()", "-_.~/", "-_.*", "-_.~!$&'()*+,%"];
/// Shorter Base64 could stand in any picture.
const MIN_BASE64: usize = 10;

/// The encodings of `value` that differ from the value itself.
pub(super) fn encodings(value: &str) -> Vec<String> {
    let mut all = Vec::new();
    for kept in KEPT_IN_URLS {
        let encoded = escape(value, |letter| percent(letter, kept));
        all.push(encoded.replace("%20", "+"));
        all.push(escape(value, |letter| percent(letter, kept).map(|it| it.to_lowercase())));
        all.push(encoded);
    }
    all.extend(percent_encoding::percent_decode_str(value).decode_utf8().map(String::from));

    let backslashed = value.replace('\\', r"\\");
    let json = backslashed.replace('"', "\\\"").replace('\t', r"\t");
    let ascii = escape(&json, |letter| (!letter.is_ascii()).then(|| unicode(letter)));
    all.push(escape(&json, |letter| "<>&".contains(letter).then(|| unicode(letter))));
    all.push(backslashed.replace('\'', r"\'"));
    all.extend([ascii.replace('/', r"\/"), ascii, json, backslashed]);

    let html = value.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let quoted = html.replace('"', "&quot;");
    all.extend(["&#39;", "&#x27;", "&#039;"].map(|entity| quoted.replace('\'', entity)));
    all.extend([quoted, html]);

    all.extend(base64(value));
    all.sort();
    all.dedup();
    all.retain(|encoded| encoded != value && !encoded.is_empty());
    all
}

/// The Base64 forms of `value`. Inside longer data it can begin at any of three offsets in a group.
fn base64(value: &str) -> impl Iterator<Item = String> {
    let rests = (0..3).filter_map(|skipped| value.as_bytes().get(skipped..));
    let groups = rests.map(|rest| &rest[..rest.len() / 3 * 3]).chain([value.as_bytes()]);
    let encoded = groups.map(|bytes| BASE64_STANDARD_NO_PAD.encode(bytes));
    encoded.filter(|text| text.len() >= MIN_BASE64)
}

/// The Base64 of each `Basic` login in a text, with its password.
pub(super) fn basic_logins(text: &str) -> impl Iterator<Item = (Range<usize>, String)> {
    text.match_indices("Basic ").filter_map(|(at, scheme)| {
        let start = at + scheme.len();
        let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
        let end = start + text[start..].bytes().take_while(is_base64).count();
        let login =
            String::from_utf8(BASE64_STANDARD_NO_PAD.decode(&text[start..end]).ok()?).ok()?;
        Some((start..end, login.split_once(':')?.1.to_owned()))
    })
}

fn escape(text: &str, escaped: impl Fn(char) -> Option<String>) -> String {
    text.chars().map(|letter| escaped(letter).unwrap_or_else(|| letter.to_string())).collect()
}

fn percent(letter: char, kept: &str) -> Option<String> {
    let is_kept = letter.is_ascii_alphanumeric() || kept.contains(letter);
    (!is_kept).then(|| letter.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect())
}

fn unicode(letter: char) -> String {
    letter.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect()
}
