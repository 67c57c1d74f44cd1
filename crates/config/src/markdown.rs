//! Markdown files that begin with settings, as YAML between two lines of `---`.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::Spanned;

use crate::error::Diagnostic;
use crate::node::{Kind, Node, line_number};
use crate::validate::same_name;

/// The keys that end an unindented description. Every setting that can restrict an agent is among
/// them.
const SETTINGS: &[&str] = &[
    "allowed-tools",
    "argument-hint",
    "color",
    "disable",
    "disabled",
    "disallowedTools",
    "hidden",
    "maxSteps",
    "maxTurns",
    "mode",
    "model",
    "name",
    "permission",
    "permissionMode",
    "permissions",
    "steps",
    "temperature",
    "tools",
    "top_p",
    "variant",
];

/// The settings, and the text after them.
pub fn parse(text: &str) -> Result<(Node, String), Diagnostic> {
    let is_fence = |line: &&str| line.trim() == "---";
    let lines: Vec<&str> = text.lines().collect();
    let first = first_line(&lines);
    if !lines.get(first).is_some_and(is_fence) {
        return Ok((Node::map(1, Vec::new()), text.trim().to_owned()));
    }
    let Some(length) = lines[first + 1..].iter().position(is_fence) else {
        let message = "The settings that start here never end. Put a line of --- after them.";
        return Err(Diagnostic::new(line_number(first + 1), message));
    };
    let (settings, rest) = lines[first + 1..].split_at(length);
    // The blank lines keep the line numbers true.
    let padding = "\n".repeat(first + 1);
    let repaired: Vec<String> = settings.iter().map(|line| repair(line)).collect();
    let settings = yaml(&(padding.clone() + &settings.join("\n")))
        .or_else(|_| yaml(&(padding.clone() + &repaired.join("\n"))))
        .or_else(|diagnostic| {
            let folded = with_folded_description(settings);
            yaml(&(padding + &folded.join("\n"))).map_err(|_| diagnostic)
        })?;
    Ok((settings, rest[1..].join("\n").trim().to_owned()))
}

/// The index of the first line that is neither blank nor in an HTML comment, such as a licence.
pub(crate) fn first_line(lines: &[&str]) -> usize {
    let mut in_comment = false;
    let is_content = |line: &&str| {
        let is_comment = in_comment || line.trim_start().starts_with("<!--");
        in_comment = is_comment && !line.contains("-->");
        !is_comment && !line.trim().is_empty()
    };
    lines.iter().position(is_content).unwrap_or_default()
}

/// Claude Code takes a description that goes on over unindented lines, up to the next setting.
fn with_folded_description(settings: &[&str]) -> Vec<String> {
    let mut lines: Vec<String> = settings.iter().map(|line| repair(line)).collect();
    let Some(start) = settings.iter().position(|line| line.starts_with("description:")) else {
        return lines;
    };
    let begins_setting = |line: &&str| {
        let key = line.split_once(':').map(|(key, _)| key.trim().trim_matches(['"', '\'']));
        key.is_some_and(|key| SETTINGS.iter().any(|name| same_name(key, name)))
    };
    let more = settings[start + 1..].iter().take_while(|line| !begins_setting(line)).count();
    let description = settings[start..=start + more].join("\n");
    // Blank lines keep the line numbers true.
    lines[start..=start + more].fill(String::new());
    let text = description.trim_start_matches("description:").trim();
    lines[start] = format!("description: {}", Value::from(text));
    lines
}

/// Other agents' files are full of `description: Use when: …` and `*: ask`, which is not YAML.
fn repair(line: &str) -> String {
    let line = line.replace('\t', "  ");
    let Some((key, value)) = line.split_once(": ") else { return line };
    let (name, value) = (key.trim_start(), value.trim());
    let indent = &key[..key.len() - name.len()];
    let is_prose = indent.is_empty() && !value.starts_with(['"', '\'', '{', '|', '>']);
    let is_list = value.starts_with('[') && name != "argument-hint";
    if name.starts_with('*') {
        format!("{indent}{}: {value}", Value::from(name))
    } else if is_prose
        && !is_list
        && (value.contains(':') || value.starts_with(['[', '*', '`', '@']))
    {
        format!("{name}: {}", Value::from(value))
    } else {
        line
    }
}

fn yaml(text: &str) -> Result<Node, Diagnostic> {
    if text.lines().all(|line| line.trim().is_empty() || line.trim_start().starts_with('#')) {
        return Ok(Node::map(1, Vec::new()));
    }
    let node: Node = serde_saphyr::from_str(text).map_err(|error| {
        let line = error.location().map_or(1, |location| line_number(location.line()));
        let message = format!(
            "This is not valid YAML ({}). Check the indentation, and put quotes around text that \
             has a colon or starts with a symbol.",
            error.without_snippet(),
        );
        Diagnostic::new(line, message)
    })?;
    match node.kind {
        Kind::Map(_) => Ok(node),
        _ => Err(Diagnostic::new(node.line, "Write each setting as `name: value`, one a line.")),
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let spanned = Spanned::<Kind>::deserialize(deserializer)?;
        Ok(Self { line: line_number(spanned.referenced.line()), kind: spanned.value })
    }
}

impl<'de> Deserialize<'de> for Kind {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(KindVisitor)
    }
}

struct KindVisitor;

macro_rules! visit_scalars {
    ($($method:ident $type:ty),*) => {
        $(fn $method<E: de::Error>(self, value: $type) -> Result<Kind, E> {
            Ok(Kind::Scalar(value.into()))
        })*
    };
}

impl<'de> Visitor<'de> for KindVisitor {
    type Value = Kind;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a setting")
    }

    visit_scalars!(visit_bool bool, visit_i64 i64, visit_u64 u64, visit_f64 f64, visit_str &str);

    fn visit_unit<E: de::Error>(self) -> Result<Kind, E> {
        Ok(Kind::Scalar(Value::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Kind, A::Error> {
        let items = std::iter::from_fn(|| access.next_element().transpose());
        Ok(Kind::List(items.collect::<Result<_, _>>()?))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Kind, A::Error> {
        let entries = std::iter::from_fn(|| access.next_entry().transpose());
        Ok(Kind::Map(entries.collect::<Result<_, _>>()?))
    }
}
