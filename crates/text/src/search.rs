//! Finds words as people type them: in any case, and without their accents.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const LETTERS_BEFORE_MATCH: usize = 24;
const EXCERPT_LETTERS: usize = 100;

/// The text around the query's first word, if all of its words occur.
pub fn excerpt_of_match(text: &str, query: &str) -> Option<String> {
    let (folded, query) = (fold(text), fold(query));
    let first = query.split_whitespace().next()?;
    if !query.split_whitespace().all(|word| folded.contains(word)) {
        return None;
    }
    let mut lines = text.lines().zip(folded.lines());
    let (line, offset) = lines.find_map(|(line, folded)| Some((line, folded.find(first)?)))?;
    let start = letters_before(line, offset).saturating_sub(LETTERS_BEFORE_MATCH);
    let shown: String = line.chars().skip(start).take(EXCERPT_LETTERS).collect();
    let ellipsis = if start > 0 { "…" } else { "" };
    Some(format!("{ellipsis}{}", shown.trim()))
}

fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        // Most lines are ASCII, which is folded many times faster.
        if line.is_ascii() {
            folded.push_str(line);
        } else {
            folded.extend(line.chars().flat_map(fold_letter));
        }
    }
    folded.make_ascii_lowercase();
    folded
}

fn fold_letter(letter: char) -> impl Iterator<Item = char> {
    letter.nfd().filter(|part| !is_combining_mark(*part)).flat_map(char::to_lowercase)
}

/// How many of the line's letters come before a byte offset in its folded form.
fn letters_before(line: &str, offset: usize) -> usize {
    let mut folded_bytes = 0;
    let is_before = |letter: &char| {
        folded_bytes += fold_letter(*letter).map(char::len_utf8).sum::<usize>();
        folded_bytes <= offset
    };
    line.chars().take_while(is_before).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_found_in_any_case_and_without_accents() {
        for (text, query, expected) in [
            ("First\r\nThe Café is open", "cafe", Some("The Café is open")),
            ("The cafe\u{301} is open", "OPEN café", Some("The cafe\u{301} is open")),
            ("购物车的总价错了", "总价", Some("购物车的总价错了")),
            ("The café is open", "cafe shut", None),
            ("The café is open", " ", None),
        ] {
            assert_eq!(excerpt_of_match(text, query).as_deref(), expected, "{query}");
        }
    }

    #[test]
    fn the_excerpt_holds_the_match_in_a_line_with_no_spaces() {
        let text = format!("{}总价{}", "é车".repeat(300), "错".repeat(300));
        let expected = format!("…{}总价{}", "é车".repeat(12), "错".repeat(74));
        assert_eq!(excerpt_of_match(&text, "总价"), Some(expected));
    }
}
