//! The input is a file, a line of `====`, and a patch.

use porthole_text::{Document, FilePatch, apply_hunks, parse_patch};

const DIVIDER: &[u8] = b"====\n";

pub fn check(input: &[u8]) {
    let divider = input.windows(DIVIDER.len()).position(|window| window == DIVIDER);
    let (file, patch) = match divider {
        Some(at) => (&input[..at], &input[at + DIVIDER.len()..]),
        None => (&[][..], input),
    };
    apply(file, &String::from_utf8_lossy(patch));
    if let (Some(old), Some(new)) = (plain_text(file), plain_text(patch)) {
        a_true_diff_is_refused_or_gives_the_new_text(old, new);
    }
}

fn apply(file: &[u8], patch: &str) -> Option<Vec<u8>> {
    let results = parse_patch(patch).ok()?.into_iter().map(|patch| match patch {
        FilePatch::Update { hunks, .. } => apply_hunks(&Document::new(file), &hunks).ok(),
        _ => None,
    });
    results.fold(None, Option::or)
}

/// A file keeps its own line ends and byte order mark, whatever a patch has.
fn plain_text(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes).ok().filter(|text| !text.contains(['\r', '\u{feff}']))
}

fn a_true_diff_is_refused_or_gives_the_new_text(old: &str, new: &str) {
    let diff = diffy::create_patch(old, new).to_string();
    if let Some(patched) = apply(old.as_bytes(), &diff) {
        assert_eq!(String::from_utf8_lossy(&patched), new, "from {old:?} by:\n{diff}");
    }
}
