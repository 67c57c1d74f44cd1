//! One of our calls, as Claude Code would tell a hook of it.

use std::path::Path;

use porthole_protocol::{Access, CommandHook};
use porthole_tool::Spec;
use serde_json::{Map, Value, json};
use wildmatch::WildMatch;

/// Our tools, with their names in Claude Code. Any other that writes files counts as `Edit`.
const NAMES: [(&str, &str); 12] = [
    ("read", "Read"),
    ("write", "Write"),
    ("glob", "Glob"),
    ("grep", "Grep"),
    ("list", "LS"),
    ("notebook_edit", "NotebookEdit"),
    ("webfetch", "WebFetch"),
    ("websearch", "WebSearch"),
    ("task", "Task"),
    ("todowrite", "TodoWrite"),
    ("skill", "Skill"),
    ("question", "AskUserQuestion"),
];

pub(crate) struct ClaudeCall {
    name: String,
    input: Map<String, Value>,
}

impl ClaudeCall {
    /// A hook expects one command or one file, so a call that has several becomes several.
    pub fn of(spec: Spec<'_>, arguments: &Value, accesses: &[Access]) -> Vec<Self> {
        let Spec { name: tool, server, .. } = spec;
        let arguments = arguments.as_object().cloned().unwrap_or_default();
        if let Some(server) = server {
            let own = tool.strip_prefix(server).unwrap_or(tool).trim_start_matches('_');
            return vec![Self { name: format!("mcp__{server}__{own}"), input: arguments }];
        }
        let input: Map<_, _> =
            arguments.into_iter().map(|(key, it)| (snake_case(&key), it)).collect();
        let known = NAMES.iter().find(|(ours, _)| *ours == tool).map(|(_, theirs)| *theirs);
        let with = |name: &str, key: &str, value: &str| {
            let mut input = input.clone();
            input.insert(key.to_owned(), json!(value));
            Self { name: name.to_owned(), input }
        };
        let mut calls = Vec::new();
        for access in accesses {
            calls.push(match access {
                Access::Command { command, .. } => with("Bash", "command", command),
                Access::Write { path } => {
                    with(known.unwrap_or("Edit"), "file_path", &path.to_string_lossy())
                }
                Access::Read { path, .. } if tool == "read" => {
                    with("Read", "file_path", &path.to_string_lossy())
                }
                _ => continue,
            });
        }
        if calls.is_empty() {
            calls.push(Self { name: known.unwrap_or(tool).to_owned(), input });
        }
        calls
    }

    pub fn is_hooked_by(&self, hook: &CommandHook, root: &Path) -> bool {
        let is_named = super::matches(hook, &self.name)
            || self.name == "Task" && super::matches(hook, "Agent");
        is_named && hook.condition.as_ref().is_none_or(|(tool, it)| self.fits(tool, it, root))
    }

    fn fits(&self, tool: &str, pattern: &str, root: &Path) -> bool {
        let text = |key| self.input.get(key).and_then(Value::as_str);
        let is_like = |pattern: &str, text: &str| WildMatch::new(pattern).matches(text);
        let is_tool = tool == self.name || tool == "Edit" && self.name == "Write";
        is_tool
            && match (text("command"), text("file_path")) {
                (Some(line), _) => {
                    let mut commands = line.split([';', '&', '|', '\n', '(', ')', '`']);
                    let bare = pattern.strip_suffix(" *");
                    commands.any(|it| is_like(pattern, it.trim()) || bare == Some(it.trim()))
                }
                (None, Some(path)) => {
                    let inside = Path::new(path).strip_prefix(root).unwrap_or(Path::new(path));
                    let pattern = pattern.trim_start_matches(['.', '/']).replace("**/", "*");
                    is_like(&format!("*{pattern}"), &inside.to_string_lossy())
                }
                (None, None) => true,
            }
    }

    /// `result` is the call's text, once it has run.
    pub fn to_input(&self, result: Option<&str>) -> Value {
        let mut input = json!({ "tool_name": self.name, "tool_input": self.input });
        if let Some(result) = result {
            let file = self.input.get("file_path");
            input["tool_response"] = json!({ "success": true, "filePath": file, "stdout": result });
        }
        input
    }
}

fn snake_case(name: &str) -> String {
    let mut words = String::new();
    for letter in name.chars() {
        if letter.is_ascii_uppercase() {
            words.push('_');
        }
        words.push(letter.to_ascii_lowercase());
    }
    words
}
