//! What a reply writes, read from JSON that may not have ended yet.

/// The longest escape is a surrogate pair.
const LONGEST_ESCAPE: usize = 12;
const PATCH_HEADS: [&str; 5] =
    ["*** Add File: ", "*** Update File: ", "*** Move to: ", "+++ b/", "+++ "];

#[derive(Debug, Default, PartialEq)]
pub(crate) struct WrittenText {
    pub texts: Vec<String>,
    pub files: Vec<String>,
}

impl WrittenText {
    pub fn text(text: &str) -> Self {
        Self { texts: vec![text.to_owned()], files: Vec::new() }
    }

    /// Leaves out what an edit or a patch takes away, since removing a pattern is no offence.
    pub fn arguments(json: &str) -> Self {
        let strings = strings_in(json);
        if strings.is_empty() && !json.contains('"') {
            return Self::text(json);
        }
        let mut written = Self::default();
        for (key, value) in strings {
            let key = key.to_lowercase();
            if key.contains("patch") || key == "diff" || value.starts_with("*** Begin Patch") {
                written.add_patch(&value);
            } else if !key.starts_with("old") {
                if key.ends_with("path") || key.ends_with("file") || key == "filename" {
                    written.files.push(value.clone());
                }
                written.texts.push(value);
            }
        }
        written
    }

    fn add_patch(&mut self, patch: &str) {
        let mut added = String::new();
        for line in patch.split_inclusive('\n') {
            match PATCH_HEADS.iter().find_map(|head| line.strip_prefix(head)) {
                Some(file) => self.files.push(file.trim().to_owned()),
                None => added.extend(line.strip_prefix('+')),
            }
        }
        self.texts.push(added);
    }
}

/// Each string value, with the last key before it.
fn strings_in(json: &str) -> Vec<(String, String)> {
    let (mut strings, mut key) = (Vec::new(), String::new());
    let mut rest = json;
    while let Some((_, opened)) = rest.split_once('"') {
        let (literal, after) = opened.split_at(closing_quote(opened).unwrap_or(opened.len()));
        rest = after.strip_prefix('"').unwrap_or(after);
        match rest.trim_start().starts_with(':') {
            true => key = literal.to_owned(),
            false => strings.push((key.clone(), unescape(literal))),
        }
    }
    strings
}

fn closing_quote(text: &str) -> Option<usize> {
    let mut is_escaped = false;
    text.bytes().position(|byte| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    })
}

/// The literal may break off inside an escape. One that is no JSON at all is taken as it stands.
fn unescape(literal: &str) -> String {
    let ends = (literal.len().saturating_sub(LONGEST_ESCAPE)..=literal.len()).rev();
    let mut starts = ends.filter_map(|end| literal.get(..end));
    let decoded = starts.find_map(|start| serde_json::from_str(&format!("\"{start}\"")).ok());
    decoded.unwrap_or_else(|| literal.to_owned())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn arguments_are_read_wherever_they_break_off() {
        let json = r#"{"filePath": "a.ts", "content": "say \"hi\"\n\ud83d\ude42 é"}"#;
        let content = "say \"hi\"\n🙂 é";
        assert_eq!(WrittenText::arguments(json).texts, ["a.ts", content]);
        for (end, _) in json.char_indices().skip_while(|(at, _)| *at < json.find("say").unwrap()) {
            let written = WrittenText::arguments(&json[..end]);
            assert_eq!(written.files, ["a.ts"]);
            assert!(content.starts_with(&written.texts[1]), "{written:?}");
        }
    }

    #[test]
    fn what_is_taken_away_does_not_count() {
        let edit = json!({ "oldString": "bad", "newString": "good" });
        assert_eq!(WrittenText::arguments(&edit.to_string()).texts, ["good"]);

        let patch = json!({ "patchText": "--- a/x.ts\n+++ b/x.ts\n@@\n same\n-bad\n+good\n" });
        let expected = WrittenText { texts: vec!["good\n".into()], files: vec!["x.ts".into()] };
        assert_eq!(WrittenText::arguments(&patch.to_string()), expected);
    }
}
