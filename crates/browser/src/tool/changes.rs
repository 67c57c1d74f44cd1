//! What changed between two snapshots.

use std::collections::{HashMap, HashSet};

use porthole_text::clip;

const MAX_ADDED: usize = 4000;
const MAX_REMOVED: usize = 600;
const MAX_CONTEXT: usize = 60;
const MAX_LINE: usize = 500;
/// The last line of a snapshot in which a modal dialog is open, as `snapshot.js` writes it.
const BEHIND_MODAL: &str = "(The rest of the page is behind a modal dialog.)";

/// Lines that came, went or moved, or nothing if the two are the same. It takes linear time.
pub(super) fn describe(before: &[String], after: &[String]) -> Option<String> {
    if before == after {
        return None;
    }
    let added = only_in(after, before);
    let still_there: HashSet<&str> = added.iter().filter_map(|line| ref_in(line)).collect();
    let removed: Vec<String> = only_in(before, after)
        .into_iter()
        .filter(|line| ref_in(line).is_none_or(|name| !still_there.contains(name)))
        .map(without_ref)
        .collect();

    let mut sections = Vec::new();
    if !added.is_empty() {
        sections.push(format!(
            "New or changed:\n{}",
            first_lines(&in_context(&added, after), MAX_ADDED)
        ));
    }
    // What a dialog has just covered is not gone.
    if !removed.is_empty() && !added.contains(&BEHIND_MODAL) {
        sections.push(format!("Gone:\n{}", first_lines(&removed, MAX_REMOVED)));
    }
    if sections.is_empty() {
        let same = before.iter().zip(after).take_while(|(old, new)| old == new).count();
        let ends = before[same..].iter().rev().zip(after[same..].iter().rev());
        let same_at_end = ends.take_while(|(old, new)| old == new).count();
        let moved = &after[same..after.len() - same_at_end];
        sections.push(format!("In a new order:\n{}", first_lines(moved, MAX_ADDED)));
    }
    Some(sections.join("\n"))
}

/// The start of `lines`, up to where the other snapshot was cut. What lies beyond that was not
/// read, and so is neither new nor gone.
pub(super) fn as_far_as<'a>(lines: &'a [String], cut: &[String]) -> &'a [String] {
    let ends = (1..=lines.len()).filter(|end| lines.get(end - 1) == cut.last());
    let end = ends.min_by_key(|end| end.abs_diff(cut.len())).unwrap_or(cut.len());
    &lines[..end.min(lines.len())]
}

/// A bare number could be any on the page, so it is given with the line before it.
fn in_context(added: &[&str], page: &[String]) -> Vec<String> {
    let mut line_before: HashMap<&str, Option<&str>> = HashMap::new();
    for pair in page.windows(2) {
        // If a line stands twice, it is not known which one is new.
        line_before.entry(&pair[1]).and_modify(|it| *it = None).or_insert(Some(&pair[0]));
    }
    let is_added: HashSet<&str> = added.iter().copied().collect();
    let describe = |line: &&str| match line_before.get(line).copied().flatten() {
        Some(before) if !line.contains(char::is_alphabetic) && !is_added.contains(before) => {
            format!("{line} (after: {})", clip(before.trim(), MAX_CONTEXT))
        }
        _ => (*line).to_owned(),
    };
    added.iter().map(describe).collect()
}

/// As many lines as fit in `bytes`, and how to see the rest.
pub(super) fn first_lines(lines: &[impl AsRef<str>], bytes: usize) -> String {
    let mut kept = Vec::new();
    let mut used = 0;
    for line in lines {
        let line = clip(line.as_ref(), MAX_LINE);
        used += line.len() + 1;
        if used > bytes {
            kept.push("(There is more. A snapshot shows the whole page.)".to_owned());
            break;
        }
        kept.push(line.into_owned());
    }
    kept.join("\n")
}

fn only_in<'a>(lines: &'a [String], other: &[String]) -> Vec<&'a str> {
    let mut unmatched: HashMap<&str, usize> = HashMap::new();
    for line in other {
        *unmatched.entry(line).or_default() += 1;
    }
    let mut has_match = |line: &str| match unmatched.get_mut(line) {
        Some(count @ 1..) => {
            *count -= 1;
            true
        }
        _ => false,
    };
    lines.iter().map(String::as_str).filter(|line| !has_match(line)).collect()
}

/// A line's ref, with its brackets and the space before them.
fn ref_in(line: &str) -> Option<&str> {
    let from_ref = &line[line.find(" [ref=e")?..];
    Some(&from_ref[..=from_ref.find(']')?])
}

/// A ref that is gone would only invite its use.
fn without_ref(line: &str) -> String {
    ref_in(line).map_or(line.to_owned(), |name| line.replacen(name, "", 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changes(before: &str, after: &str) -> Option<String> {
        let lines = |text: &str| text.lines().map(str::to_owned).collect::<Vec<_>>();
        describe(&lines(before), &lines(after))
    }

    #[test]
    fn tells_what_came_and_went() {
        let before = "Total: 1\ntextbox [ref=e1]\nbutton \"Undo\" [ref=e2]\nrow";
        let after = "Total: 2\ntextbox [ref=e1]: \"a\"\nrow\nrow";
        let told = "New or changed:\nTotal: 2\ntextbox [ref=e1]: \"a\"\nrow\n\
                    Gone:\nTotal: 1\nbutton \"Undo\"";
        assert_eq!(changes(before, after).unwrap(), told);
        assert_eq!(changes(before, before), None);
    }

    #[test]
    fn what_a_cut_snapshot_did_not_reach_is_not_gone() {
        let lines = |text: &str| text.split(' ').map(str::to_owned).collect::<Vec<_>>();
        let (whole, cut) = (lines("a b c d e"), lines("new a b c"));
        assert_eq!(describe(as_far_as(&whole, &cut), &cut).unwrap(), "New or changed:\nnew");
    }

    #[test]
    fn tells_a_new_order() {
        assert_eq!(changes("a\nb\nc\nd", "a\nc\nb\nd").unwrap(), "In a new order:\nc\nb");
    }
}
