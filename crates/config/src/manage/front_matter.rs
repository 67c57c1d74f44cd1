//! Changes a Markdown file's settings line by line, so that its comments and other lines stay.

use serde_json::{Map, Value};

const FENCE: &str = "---";

/// A new file with these settings and this text.
pub fn markdown_file(fields: &Map<String, Value>, body: &str) -> String {
    edited("", fields, Some(body))
}

/// A null removes its setting.
pub(super) fn edited(text: &str, fields: &Map<String, Value>, body: Option<&str>) -> String {
    let (comments, text_after) = leading_comments(text);
    let (mut settings, old_body) = split(&text_after);
    for (key, value) in fields {
        // JSON is YAML too, and needs no rules for when to quote.
        let line = (!value.is_null()).then(|| format!("{key}: {value}"));
        let start = settings.iter().position(|line| begins(line, key)).unwrap_or(settings.len());
        let continued = settings.iter().skip(start + 1).take_while(|line| is_continuation(line));
        let end = settings.len().min(start + 1 + continued.count());
        settings.splice(start..end, line);
    }
    let mut lines = comments;
    lines.push(FENCE.to_owned());
    lines.extend(settings);
    lines.push(FENCE.to_owned());
    lines.extend(body.map_or(old_body, |body| body.trim().lines().map(str::to_owned).collect()));
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    lines.join(line_end) + line_end
}

/// The lines above the settings, and the text from there on.
fn leading_comments(text: &str) -> (Vec<String>, String) {
    let lines: Vec<&str> = text.lines().collect();
    let (above, rest) = lines.split_at(crate::markdown::first_line(&lines));
    let comments = above.iter().skip_while(|line| line.trim().is_empty());
    (comments.map(|line| (*line).to_owned()).collect(), rest.join("\n") + "\n")
}

/// The lines between the fences, and those after them.
fn split(text: &str) -> (Vec<String>, Vec<String>) {
    let lines = text.lines().skip_while(|line| line.trim().is_empty());
    let mut lines = lines.map(str::to_owned).peekable();
    let is_fence = |line: &String| line.trim() == FENCE;
    let settings = match lines.next_if(is_fence) {
        Some(_) => lines.by_ref().take_while(|line| !is_fence(line)).collect(),
        None => Vec::new(),
    };
    (settings, lines.collect())
}

fn begins(line: &str, key: &str) -> bool {
    let written = line.split_once(':').map(|(written, _)| written.trim_matches(['"', '\'']));
    !is_continuation(line)
        && written.is_some_and(|written| crate::validate::same_name(written, key))
}

fn is_continuation(line: &str) -> bool {
    line.is_empty() || line.starts_with([' ', '\t', '-'])
}
