//! Claude Code's permission rules, as ours.

use std::path::Path;

use porthole_protocol::{Action, Layer, Rule, RuleSource};

use crate::error::Diagnostic;
use crate::node::Node;
use crate::tool_names;

/// The rules under `permissions`, with one action.
pub(super) fn read(
    root: &Node,
    action: Action,
    (path, layer): (&Path, Layer),
    mistakes: &mut Vec<Diagnostic>,
) -> Vec<Rule> {
    // A path with one leading slash starts at the project, or beside the user's own settings.
    let anchor = match path.parent().filter(|_| layer == Layer::User) {
        Some(folder) => folder.display().to_string(),
        None => ".".to_owned(),
    };
    let list = action.to_string();
    let mut rules = Vec::new();
    for entry in root.all("permissions").flat_map(|it| it.all(&list)).flat_map(Node::items) {
        let Some((key, patterns)) = entry.as_str().and_then(|it| translate(it, &anchor)) else {
            let message = format!(
                "This {action} rule is not understood, and does not hold. Write it under \
                 `permission` in porthole.json."
            );
            mistakes.push(Diagnostic::new(entry.line, message));
            continue;
        };
        let (file, line) = (Some(path.to_owned()), Some(entry.line));
        let source =
            RuleSource { layer, file, line, agent: None, tighten_only: action == Action::Ask };
        rules.extend(patterns.into_iter().map(|pattern| Rule {
            key: key.clone(),
            pattern,
            action,
            source: source.clone(),
        }));
    }
    rules
}

/// `Tool` or `Tool(specifier)`, as our permission key and its patterns.
fn translate(rule: &str, anchor: &str) -> Option<(String, Vec<String>)> {
    let (tool, specifier) = match rule.trim().split_once('(') {
        Some((tool, rest)) => (tool, rest.strip_suffix(')')?.trim()),
        None => (rule, "*"),
    };
    let tool = tool.trim().to_ascii_lowercase();
    if !tool.chars().all(|letter| letter.is_alphanumeric() || "_-*.".contains(letter)) {
        return None;
    }
    if matches!(specifier, "" | "*") {
        return Some((key_of_whole_tool(&tool), vec!["*".to_owned()]));
    }
    let (key, patterns) = match tool.as_str() {
        "read" | "grep" | "glob" => (tool.as_str(), paths(specifier, anchor)),
        "edit" | "write" | "multiedit" | "notebookedit" => ("edit", paths(specifier, anchor)),
        "bash" => {
            let prefix = specifier.strip_suffix(":*").map(|prefix| format!("{prefix} *"));
            ("bash", vec![prefix.unwrap_or_else(|| specifier.to_owned())])
        }
        "webfetch" => {
            let host = specifier.strip_prefix("domain:")?.trim().to_ascii_lowercase();
            ("webfetch", vec![format!("*://{host}"), format!("*://{host}:*")])
        }
        "task" | "agent" => {
            let name = specifier.trim_end_matches("-purpose");
            ("task", vec![name.to_owned(), name.to_ascii_lowercase()])
        }
        "skill" => ("skill", vec![specifier.to_owned()]),
        _ => return None,
    };
    Some((key.to_owned(), patterns))
}

fn key_of_whole_tool(tool: &str) -> String {
    if let Some(name) = tool.strip_prefix("mcp__") {
        let (server, tool) = name.split_once("__").unwrap_or((name, "*"));
        return format!("{server}_{tool}");
    }
    tool_names::from_claude_code(tool).next().unwrap_or(tool).to_owned()
}

/// As in `.gitignore`, a bare name holds at any depth, and a folder stands for all that is in it.
fn paths(written: &str, anchor: &str) -> Vec<String> {
    let written = written.trim_end_matches('/');
    let path = match written.strip_prefix('/') {
        Some(absolute) if absolute.starts_with('/') => absolute.to_owned(),
        Some(anchored) => format!("{anchor}/{anchored}"),
        None if written.contains('/') => written.to_owned(),
        None => format!("**/{written}"),
    };
    if path.ends_with("**") { vec![path] } else { vec![format!("{path}/*"), path] }
}
