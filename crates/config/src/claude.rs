//! The deny rules in Claude Code's settings. They only forbid, so they need no trust.

use std::path::Path;

use porthole_protocol::{Action, Layer, Rule, RuleSource};

use crate::node::Node;
use crate::{ConfigError, file, tool_names};

/// `folder` is a `.claude` folder.
pub(crate) fn deny_rules(folder: &Path, layer: Layer, warnings: &mut Vec<String>) -> Vec<Rule> {
    let mut rules = Vec::new();
    for name in ["settings.json", "settings.local.json"] {
        match rules_in(&folder.join(name), layer, warnings) {
            Ok(found) => rules.extend(found),
            Err(error) => warnings.push(format!("{error} Until then its deny rules do not hold.")),
        }
    }
    rules
}

fn rules_in(
    path: &Path,
    layer: Layer,
    warnings: &mut Vec<String>,
) -> Result<Vec<Rule>, ConfigError> {
    let Some(text) = file::read_lines(path, warnings)? else { return Ok(Vec::new()) };
    let root = Node::parse(&text).map_err(|diagnostic| diagnostic.in_file(path))?;
    // A path with one leading slash starts at the project, or beside the user's own settings.
    let anchor = match path.parent().filter(|_| layer == Layer::User) {
        Some(folder) => folder.display().to_string(),
        None => ".".to_owned(),
    };
    let mut rules = Vec::new();
    for entry in root.all("permissions").flat_map(|it| it.all("deny")).flat_map(Node::items) {
        let Some((key, patterns)) = entry.as_str().and_then(|it| translate(it, &anchor)) else {
            let message = "This deny rule is not understood, and does not hold. Write it under \
                           `permission` in porthole.json.";
            let error =
                ConfigError { line: Some(entry.line), ..ConfigError::of_file(path, message) };
            warnings.push(error.to_string());
            continue;
        };
        let (file, line) = (Some(path.to_owned()), Some(entry.line));
        let source = RuleSource { layer, file, line, agent: None, tighten_only: false };
        rules.extend(patterns.into_iter().map(|pattern| Rule {
            key: key.clone(),
            pattern,
            action: Action::Deny,
            source: source.clone(),
        }));
    }
    Ok(rules)
}

/// `Tool` or `Tool(specifier)`, as our permission key and its patterns.
fn translate(rule: &str, anchor: &str) -> Option<(String, Vec<String>)> {
    let (tool, specifier) = match rule.trim().split_once('(') {
        Some((tool, rest)) => (tool, rest.strip_suffix(')')?.trim()),
        None => (rule, "*"),
    };
    let tool = tool.trim().to_ascii_lowercase();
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
