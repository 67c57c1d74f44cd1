//! LSP counts lines from 0 and columns in UTF-16 units. A model counts from 1, in characters.

use std::path::{Path, PathBuf};

use gen_lsp_types::{Position, Range, TextDocumentIdentifier, Uri};
use url::Url;

pub fn uri_of(path: &Path) -> Uri {
    Uri(Url::from_file_path(path).map(String::from).unwrap_or_default())
}

pub fn document_id(path: &Path) -> TextDocumentIdentifier {
    TextDocumentIdentifier { uri: uri_of(path) }
}

pub fn path_of(uri: &Uri) -> Option<PathBuf> {
    Url::parse(uri.as_ref()).ok()?.to_file_path().ok()
}

/// The number of the range's first line, counted from 1.
pub fn line_of(range: Range) -> usize {
    range.start.line as usize + 1
}

pub fn position_at(text: &str, offset: usize) -> Position {
    let before = &text[..offset];
    let in_line = before.rsplit('\n').next().unwrap_or_default();
    let to_u32 = |count: usize| u32::try_from(count).unwrap_or(u32::MAX);
    Position {
        line: to_u32(before.matches('\n').count()),
        character: to_u32(in_line.encode_utf16().count()),
    }
}

/// A position past the end of its line, or of the text, is clamped to that end.
pub fn offset_of(text: &str, position: Position) -> usize {
    let start = line_start(text, position.line as usize);
    let mut units_left = position.character as usize;
    let is_there = |character: char| {
        let is_there = units_left == 0 || character == '\n';
        units_left = units_left.saturating_sub(character.len_utf16());
        is_there
    };
    text[start..].find(is_there).map_or(text.len(), |within| start + within)
}

/// `index` counts from 0.
pub fn line_start(text: &str, index: usize) -> usize {
    text.split_inclusive('\n').take(index).map(str::len).sum()
}

/// The offsets at which `word` stands as a whole word.
pub fn occurrences<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_' || letter == '$';
    text.match_indices(word).map(|(at, _)| at).filter(move |at| {
        !text[..*at].ends_with(is_letter) && !text[at + word.len()..].starts_with(is_letter)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_utf16_units() {
        let text = "one\n\"🍵é\" + teapot + tea\n";
        let found: Vec<usize> = occurrences(text, "tea").collect();
        let position = position_at(text, found[0]);
        assert_eq!((found.len(), position), (1, Position { line: 1, character: 17 }));
        assert_eq!(offset_of(text, position), found[0]);
        assert_eq!(offset_of(text, Position { line: 0, character: 99 }), 3);
        assert_eq!(offset_of(text, Position { line: 9, character: 0 }), text.len());
    }
}
