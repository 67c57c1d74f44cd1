use std::borrow::Cow;

/// The start and the end of a text that is too long to show whole.
#[derive(Debug, PartialEq, Eq)]
pub struct Ends<'a> {
    pub head: &'a str,
    pub tail: &'a str,
    /// The number of line endings between `head` and `tail`.
    pub omitted_lines: usize,
    pub omitted_bytes: usize,
}

/// Keeps at most `lines` lines and `bytes` bytes, half from each end, or gives `None` if all fits.
pub fn ends(text: &str, lines: usize, bytes: usize) -> Option<Ends<'_>> {
    if text.len() <= bytes && text.lines().count() <= lines {
        return None;
    }
    let head = head(text, lines / 2, bytes / 2);
    let rest = &text[head.len()..];
    let tail = tail(rest, lines - lines / 2, bytes - bytes / 2);
    let omitted = &rest[..rest.len() - tail.len()];
    let omitted_lines = omitted.matches('\n').count();
    Some(Ends { head, tail, omitted_lines, omitted_bytes: omitted.len() })
}

fn head(text: &str, lines: usize, bytes: usize) -> &str {
    let window = &text[..text.floor_char_boundary(bytes)];
    let kept = &window[..window.split_inclusive('\n').take(lines).map(str::len).sum()];
    // A line is cut in two only where dropping its part would waste most of the room.
    match kept.rfind('\n') {
        Some(last) if last + 1 >= kept.len() / 2 => &kept[..=last],
        _ => kept,
    }
}

fn tail(text: &str, lines: usize, bytes: usize) -> &str {
    let window = &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..];
    let length: usize = window.split_inclusive('\n').rev().take(lines).map(str::len).sum();
    let (before, kept) = text.split_at(text.len() - length);
    match kept.find('\n') {
        Some(first) if !before.ends_with('\n') && first < kept.len() / 2 => &kept[first + 1..],
        _ => kept,
    }
}

/// Cuts a line to `bytes` bytes, and marks the cut with an ellipsis.
pub fn clip(line: &str, bytes: usize) -> Cow<'_, str> {
    if line.len() <= bytes {
        return line.into();
    }
    format!("{}…", &line[..line.floor_char_boundary(bytes)]).into()
}
