//! JSON from other programs. A JavaScript string that was cut inside an emoji ends in half of a
//! surrogate pair, which JSON can spell and Rust's strings cannot hold.

use serde_json::Value;

const REPLACEMENT: &[u8] = br"\ufffd";

pub fn parse(json: &[u8]) -> serde_json::Result<Value> {
    serde_json::from_slice(json)
        .or_else(|_| serde_json::from_slice(&without_lone_surrogates(json.to_vec())))
}

/// Replaces each lone surrogate with U+FFFD.
pub fn without_lone_surrogates(mut json: Vec<u8>) -> Vec<u8> {
    let length = REPLACEMENT.len();
    let mut at = 0;
    while at < json.len() {
        if json[at] != b'\\' {
            at += 1;
            continue;
        }
        at += match (code_unit(&json, at), code_unit(&json, at + length)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => 2 * length,
            (Some(0xd800..=0xdfff), _) => {
                json[at..at + length].copy_from_slice(REPLACEMENT);
                length
            }
            // Past the escaped character too, which may be a backslash.
            _ => 2,
        };
    }
    json
}

fn code_unit(json: &[u8], at: usize) -> Option<u16> {
    let digits = json.get(at..at + REPLACEMENT.len())?.strip_prefix(br"\u")?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_half_a_pair_is_replaced() {
        let cases = [
            (r#""tea \ud83c""#, "tea \u{fffd}"),
            (r#""\uDF75\ud83c\ud83c\udf75""#, "\u{fffd}\u{fffd}🍵"),
            (r#""\\ud83c \ud83c\n""#, "\\ud83c \u{fffd}\n"),
        ];
        for (json, text) in cases {
            assert_eq!(super::parse(json.as_bytes()).unwrap(), text, "{json}");
        }
    }
}
