//! Takes lines, curves and colours out of a content stream. The library holds some 600 bytes for
//! each operator, and a plot has a million that have no bearing on the text.

/// Each takes only numbers.
const DRAWING_OPERATORS: &[&[u8]] = &[
    b"m", b"l", b"c", b"v", b"y", b"h", b"re", b"S", b"s", b"f", b"F", b"f*", b"B", b"B*", b"b",
    b"b*", b"n", b"W", b"W*", b"w", b"J", b"j", b"M", b"G", b"g", b"RG", b"rg", b"K", b"k",
];

pub fn without_drawing(content: &[u8]) -> Vec<u8> {
    let mut kept = Vec::new();
    // Where the numbers and spaces at the end of `kept` begin.
    let mut operands = 0;
    let mut rest = content;
    while !rest.is_empty() {
        let (token, after) = rest.split_at(token_length(rest));
        rest = after;
        if matches!(token[0], b'0'..=b'9' | b'+' | b'-' | b'.') || is_space(token[0]) {
            kept.extend_from_slice(token);
        } else if DRAWING_OPERATORS.contains(&token) {
            kept.truncate(operands);
        } else if token == b"ID" {
            // An inline image's bytes follow, whose end only a full parser can tell.
            kept.extend_from_slice(token);
            kept.extend_from_slice(rest);
            break;
        } else {
            kept.extend_from_slice(token);
            operands = kept.len();
        }
    }
    kept
}

fn token_length(content: &[u8]) -> usize {
    let until = |ends: fn(u8) -> bool| {
        content[1..].iter().position(|byte| ends(*byte)).map_or(content.len(), |at| at + 1)
    };
    match content {
        [b'(', ..] => string_length(content),
        [b'<', b'<', ..] => 2,
        [b'<', ..] => until(|byte| byte == b'>'),
        [b'%', ..] => (until(|byte| matches!(byte, b'\r' | b'\n')) + 1).min(content.len()),
        [first, ..] if *first != b'/' && ends_word(*first) => 1,
        _ => until(ends_word),
    }
}

/// Parentheses nest in a string.
fn string_length(content: &[u8]) -> usize {
    let mut depth = 0;
    let mut bytes = content.iter().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'(' => depth += 1,
            b')' if depth == 1 => return at + 1,
            b')' => depth -= 1,
            _ => {}
        }
    }
    content.len()
}

fn is_space(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == 0
}

fn ends_word(byte: u8) -> bool {
    is_space(byte) || b"()<>[]{}/%".contains(&byte)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_drawing_goes() {
        let cases = [
            ("q 1 2 m -3 .4 l S Q", "q Q"),
            ("BT /f 9 Tf 1 0 0 rg (1 m (2 l) \\) S)Tj ET", "BT /f 9 Tf (1 m (2 l) \\) S)Tj ET"),
            ("[<b> 3 <c>]TJ", "[<b> 3 <c>]TJ"),
            ("% ( a note\n1 2 m BT", "% ( a note\n BT"),
            ("BI /W 1 ID 1 m ( EI", "BI /W 1 ID 1 m ( EI"),
        ];
        for (content, kept) in cases {
            assert_eq!(without_drawing(content.as_bytes()), kept.as_bytes(), "{content}");
        }
    }
}
