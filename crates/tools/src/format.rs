//! Phrases that several tools share.

use porthole_protocol::NamedItem;

/// A long description costs its tokens in every request.
const MAX_LISTED_BYTES: usize = 240;

/// Formats a list with one item on each line, and a newline before each.
pub fn listing(items: &[NamedItem]) -> String {
    let line = |NamedItem { name, description }: &NamedItem| {
        let description = description.split_whitespace().collect::<Vec<_>>().join(" ");
        format!("\n- {name}: {}", porthole_text::clip(&description, MAX_LISTED_BYTES))
    };
    items.iter().map(line).collect()
}

/// "1 file", "2 files", "3 matches".
pub fn pluralize(count: usize, noun: &str) -> String {
    match count {
        1 => format!("1 {noun}"),
        _ if noun.ends_with("ch") => format!("{count} {noun}es"),
        _ => format!("{count} {noun}s"),
    }
}

pub fn size(bytes: u64) -> String {
    match bytes {
        0..1_000 => format!("{bytes} B"),
        1_000..1_000_000 => format!("{:.1} KB", bytes as f64 / 1e3),
        1_000_000..1_000_000_000 => format!("{:.1} MB", bytes as f64 / 1e6),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}

/// Enough of a content hash to tell two versions of a file apart, in few tokens.
pub fn short_hash(hash: &str) -> &str {
    &hash[..12]
}

pub(crate) fn not_searched(folder: String) -> String {
    format!("(At least one folder could not be opened, and was not searched: {folder}.)")
}
