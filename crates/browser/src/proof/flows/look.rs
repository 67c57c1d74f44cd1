//! What a page showed after one step of a replay.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};

/// `lookAtPage` in `look.js` gives the fields up to `styles`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Look {
    /// The path, with the query and the fragment.
    pub address: String,
    pub title: String,
    /// The text of a dev server's error overlay.
    pub overlay: Option<String>,
    /// The page scrolls sideways.
    pub overflows: bool,
    /// The page goes on after the last node.
    pub is_cut: bool,
    /// In the order of the document.
    pub nodes: Vec<LookedNode>,
    pub styles: Vec<BTreeMap<String, String>>,
    /// The document's HTTP status.
    pub status: u16,
    /// The uncaught errors so far.
    pub errors: Vec<String>,
    /// What the step would have sent to the app, such as `POST /items`, each with its body.
    pub writes: Vec<(String, String)>,
    /// Why the next step could not be taken, though its target was there.
    pub obstacle: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LookedNode {
    pub parent: Option<usize>,
    pub tag: String,
    pub id: String,
    pub classes: Vec<String>,
    /// Its own text, without that of its children.
    pub text: String,
    /// It shows something by itself, and is no mere container.
    pub is_item: bool,
    pub attributes: BTreeMap<String, String>,
    /// An index into the look's styles.
    pub style: usize,
    /// One of the replay's targets matches it.
    pub is_target: bool,
}

/// Takes out of a text what differs from run to run by itself: times, durations, ids and tokens.
pub fn blur(text: &str) -> Cow<'_, str> {
    static PASSING: LazyLock<Regex> = LazyLock::new(|| {
        let span = r"(\d+|an?|a few|less than an?|about an?) (second|minute|hour|sec|min)s?";
        let pattern = format!(
            r"(?i)(\b|T)\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[ap]\.?m\b\.?)?|\b{span} ago\b|\bin {span}\b|\bjust now\b|\b\d+(\.\d+)? ?ms\b|\d{{10,}}|(?<opaque>[\w-]{{16,}})"
        );
        Regex::new(&pattern).expect("valid")
    });
    PASSING.replace_all(text, |found: &Captures<'_>| match found.name("opaque") {
        Some(word) if !is_opaque(word.as_str()) => word.as_str().to_owned(),
        _ => "…".to_owned(),
    })
}

/// A slug or a long name changes between digits, capitals and small letters less often than an id.
fn is_opaque(word: &str) -> bool {
    let class = |letter: &u8| (letter.is_ascii_digit(), letter.is_ascii_uppercase());
    let classes: Vec<_> = word.as_bytes().iter().map(class).collect();
    let changes = classes.windows(2).filter(|pair| pair[0] != pair[1]).count();
    let has_digit = word.bytes().any(|letter| letter.is_ascii_digit());
    changes * if has_digit { 5 } else { 2 } >= word.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_and_tokens_are_blurred_and_words_are_not() {
        let passing = [
            ("Seen at 9:05 PM, 3 minutes ago", "Seen at …, …"),
            ("/items/3f2b8c1e-77aa-4d0e-9b1c-0a5e6f7d8c9b?_=1798761600000", "/items/…?_=…"),
            ("csrf=IjQ2ZTk3YmE0NmM5ZDc4", "csrf=…"),
        ];
        for (text, blurred) in passing {
            assert_eq!(blur(text), blurred);
        }
        for text in ["/posts/ten-teas-of-2024", "ProjectViewController", "$12.50 for 3 items"] {
            assert_eq!(blur(text), text);
        }
    }
}
