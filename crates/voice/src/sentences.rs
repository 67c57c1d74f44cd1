//! The part of a reply that is read aloud: its prose, in pieces short enough to begin at once.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// A clause of this length is spoken while the rest of its sentence is still being made.
const LONG_CLAUSE: usize = 30;
const MAX_PIECE: usize = 120;
/// Nothing plays while the first piece is made, so it also ends before one of these words.
const JOINING_WORDS: [&str; 16] = [
    "after", "and", "because", "before", "but", "for", "from", "in", "on", "so", "that", "to",
    "when", "where", "which", "with",
];
const MAX_FIRST_PIECE: usize = 55;
const MAX_WORD: usize = 40;
const ABBREVIATIONS: [&str; 7] = ["e.g.", "i.e.", "vs.", "cf.", "Dr.", "Mr.", "Ms."];

/// Where the text may still grow, its last piece is left out.
pub fn speakable(markdown: &str, is_whole: bool) -> Vec<String> {
    let mut pieces = Vec::new();
    // Until its second line arrives, a table reads as a paragraph.
    for block in prose_of(markdown).lines().filter(|block| !block.starts_with('|')) {
        add_pieces(block, &mut pieces);
    }
    if !is_whole && !markdown.ends_with("\n\n") {
        pieces.pop();
    }
    pieces
}

/// One block a line, without code blocks, tables and pictures.
fn prose_of(markdown: &str) -> String {
    let mut prose = String::new();
    let mut skipped_depth = 0;
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS) {
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::Table(_) | Tag::Image { .. }) => {
                skipped_depth += 1
            }
            Event::End(TagEnd::CodeBlock | TagEnd::Table | TagEnd::Image) => skipped_depth -= 1,
            _ if skipped_depth > 0 => {}
            Event::Text(text) => prose += &text,
            Event::Code(code) if code.len() <= MAX_WORD => prose += &code,
            Event::Code(_) => prose += "this code",
            Event::SoftBreak | Event::HardBreak => prose.push(' '),
            Event::Start(Tag::Item | Tag::Paragraph | Tag::Heading { .. }) => prose.push('\n'),
            _ => {}
        }
    }
    prose
}

fn add_pieces(block: &str, pieces: &mut Vec<String>) {
    let words: Vec<String> = block.split_whitespace().map(as_spoken).collect();
    let mut piece = String::new();
    for (index, word) in words.iter().enumerate() {
        if !piece.is_empty() {
            piece.push(' ');
        }
        piece += word;
        let rest = &words[index + 1..];
        let is_first = pieces.is_empty();
        if rest.is_empty()
            || ends_piece(word, piece.len())
            || (is_first && ends_first_piece(rest, piece.len()))
        {
            let piece = std::mem::take(&mut piece);
            pieces.extend(piece.chars().any(char::is_alphanumeric).then_some(piece));
        }
    }
}

/// A last word may still be growing, and would sound lost on its own.
fn ends_first_piece(rest: &[String], length: usize) -> bool {
    let [next, _, ..] = rest else { return false };
    length >= MAX_FIRST_PIECE || (length >= LONG_CLAUSE && JOINING_WORDS.contains(&next.as_str()))
}

fn ends_piece(word: &str, length: usize) -> bool {
    let bare = word.trim_end_matches(['"', '”', '\'', ')']);
    let ends_sentence = bare.ends_with(['.', '!', '?']) && !ABBREVIATIONS.contains(&word);
    let ends_clause = bare.ends_with([',', ';', ':']);
    ends_sentence || (ends_clause && length >= LONG_CLAUSE) || length >= MAX_PIECE
}

/// Nobody wants to hear a URL, a whole path or a hash. Marks of Markdown that are not closed yet
/// are dropped too.
fn as_spoken(word: &str) -> String {
    let stem = word.trim_end_matches(['.', ',', ';', ':', '!', '?']);
    let is_path = stem.contains('/') && stem.contains('.');
    let spoken = match stem.rsplit('/').next() {
        _ if stem.contains("://") => "a link",
        Some(name) if is_path && name.len() <= MAX_WORD => name,
        _ if stem.is_ascii() && stem.len() > MAX_WORD => "a long name",
        _ => stem,
    };
    let kept = spoken.chars().filter(|letter| !matches!(letter, '*' | '`' | '[' | ']'));
    let kept = kept.take(MAX_PIECE).chain(word[stem.len()..].chars().take(1));
    kept.map(|letter| if letter == '_' { ' ' } else { letter }).collect()
}

#[cfg(test)]
mod tests {
    use super::speakable;

    const REPLY: &str = "## Fixed\n\nThe **total** in `src/cart/total.ts` is €14.00 now. \
        See http://localhost:5173/cart.\n\n```ts\nsum + price. More\n```\n\n\
        | tea. name | price |\n|---|---|\n| Sencha. | 7 |\n\n- one\n- two, e.g. this\n";

    #[test]
    fn only_prose_is_spoken() {
        assert_eq!(
            speakable(REPLY, true),
            [
                "Fixed",
                "The total in total.ts is €14.00 now.",
                "See a link.",
                "one",
                "two, e.g. this"
            ]
        );
    }

    #[test]
    fn what_is_spoken_of_a_growing_reply_is_never_taken_back() {
        let whole = speakable(REPLY, true);
        for (end, _) in REPLY.char_indices() {
            let so_far = speakable(&REPLY[..end], false);
            assert!(whole.starts_with(&so_far), "{so_far:?} from {:?}", &REPLY[..end]);
        }
        assert_eq!(speakable("It works. Now", false), ["It works."]);
    }

    #[test]
    fn a_long_first_sentence_begins_with_a_short_piece() {
        let sentence = "The checkout button is green now and all of the tests still pass.";
        assert_eq!(
            speakable(&format!("{sentence} {sentence}"), true),
            ["The checkout button is green now", "and all of the tests still pass.", sentence]
        );
    }

    #[test]
    fn an_endless_sentence_comes_in_bounded_pieces() {
        let pieces = speakable(&"and so on ".repeat(100), true);
        assert_eq!(pieces.join(" "), "and so on ".repeat(100).trim());
        assert!(pieces.iter().all(|piece| piece.len() < 130));
    }
}
