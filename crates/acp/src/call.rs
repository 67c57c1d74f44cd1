//! One of a guest's own calls, in the terms of ours.

use std::path::{Path, PathBuf};

use porthole_protocol::{Access, CallId, Label, ToolCall, View};
use porthole_text::clip;
use porthole_toolserver::SERVER_NAME;
use porthole_workspace::{Workspace, display_path};
use serde_json::{Value, json};

use crate::messages::{CallContent, CallKind, CallUpdate, PlanEntry, Progress};

const MAX_SUBJECT_BYTES: usize = 200;
const MAX_OUTPUT_BYTES: usize = 1_000_000;
/// The name in the log of a call that is like none of our tools.
const OTHER_TOOL: &str = "guest_tool";

#[derive(Default)]
pub(crate) struct GuestCall {
    /// Its id in the log, once it is there.
    pub recorded: Option<CallId>,
    pub kind: CallKind,
    pub progress: Progress,
    /// It is a call of our MCP server, which records and judges it.
    pub is_ours: bool,
    /// The guest asked for a permission first.
    pub was_asked: bool,
    /// Why the rules or the user did not allow it.
    pub refusal: Option<String>,
    title: String,
    input: Value,
    output: Value,
    content: Vec<CallContent>,
    paths: Vec<String>,
    /// A command's output, where it came piece by piece.
    printed: String,
    exit_code: Option<i64>,
}

impl GuestCall {
    /// Gives what a command has newly printed.
    pub fn update(&mut self, update: CallUpdate, our_tools: &[String]) -> Option<String> {
        let CallUpdate {
            title, kind, status, content, locations, raw_input, raw_output, meta, ..
        } = update;
        if let Some(title) = title.filter(|title| !title.trim().is_empty()) {
            self.title = title;
        }
        // Some agents ask for a permission under the default kind.
        self.kind = kind.filter(|kind| *kind != CallKind::Other).unwrap_or(self.kind);
        self.progress = status.unwrap_or(self.progress);
        if let Some(input) = raw_input.filter(|input| *input != json!({})) {
            self.input = input;
        }
        self.output = raw_output.unwrap_or_else(|| self.output.take());
        if let Some(content) = content {
            self.content = content;
        }
        let changed = self.content.iter().filter_map(|content| match content {
            CallContent::Diff { path, .. } => Some(path.clone()),
            _ => None,
        });
        for path in locations.into_iter().flatten().map(|it| it.path).chain(changed) {
            if !self.paths.contains(&path) {
                self.paths.push(path);
            }
        }
        self.is_ours |= self.recorded.is_none() && names_our_tool(&self.title, our_tools);
        // The title of a command or of an edit is the model's own text.
        self.is_ours &= self.command().is_none() && !self.edits();

        self.exit_code = meta["terminal_exit"]["exit_code"].as_i64().or(self.exit_code);
        let pieces = ["terminal_output_delta", "terminal_output"];
        let piece = pieces.iter().find_map(|key| meta[key]["data"].as_str())?;
        if self.printed.len() < MAX_OUTPUT_BYTES {
            self.printed.push_str(piece);
        }
        Some(piece.to_owned())
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.progress, Progress::Completed | Progress::Failed)
    }

    /// An agent announces a call while its model is still writing the arguments.
    pub fn is_written(&self) -> bool {
        let has_arguments = match self.kind {
            CallKind::Execute => self.command().is_some(),
            _ => !self.input.is_null() || !self.paths.is_empty(),
        };
        has_arguments || self.progress != Progress::Pending
    }

    /// The todo list, of an agent that sets it with a call and reports no plan.
    pub fn todos(&self) -> Option<Vec<PlanEntry>> {
        let todos = self.input.get("todos").filter(|_| self.kind == CallKind::Other)?;
        serde_json::from_value(todos.clone()).ok()
    }

    pub fn edits(&self) -> bool {
        matches!(self.kind, CallKind::Edit | CallKind::Delete | CallKind::Move)
    }

    pub fn may_write(&self) -> bool {
        !matches!(self.kind, CallKind::Read | CallKind::Search | CallKind::Fetch)
    }

    /// Our tool of the same kind, whose icon and rules the call gets.
    pub fn tool(&self) -> &'static str {
        match self.kind {
            CallKind::Read => "read",
            CallKind::Edit | CallKind::Delete | CallKind::Move => "edit",
            CallKind::Search => "grep",
            CallKind::Execute if self.command().is_some() => "bash",
            CallKind::Think => "think",
            CallKind::Fetch => "webfetch",
            CallKind::SwitchMode => "plan_exit",
            CallKind::Execute | CallKind::Other => OTHER_TOOL,
        }
    }

    pub fn as_tool_call(&self, id: CallId) -> ToolCall {
        let input =
            if self.input.is_object() { &self.input } else { &json!({ "title": self.title }) };
        ToolCall::new(id, self.tool().to_owned(), input.to_string())
    }

    pub fn label(&self, root: &Path) -> Label {
        let files: Vec<_> = self.paths(root).iter().map(|path| display_path(root, path)).collect();
        let files = (!files.is_empty()).then(|| files.join(", "));
        let (doing, done, subject) = match self.kind {
            CallKind::Read => ("Reading", "Read", files),
            CallKind::Edit => ("Editing", "Edited", files),
            CallKind::Delete => ("Deleting", "Deleted", files),
            CallKind::Move => ("Moving", "Moved", files),
            CallKind::Search => {
                ("Searching for", "Searched for", self.text_in(&["pattern", "query"]))
            }
            CallKind::Execute => ("Running", "Ran", self.command()),
            CallKind::Fetch => ("Fetching", "Fetched", self.text_in(&["url", "query"])),
            CallKind::SwitchMode => ("Proposing", "Proposed", Some("a plan".to_owned())),
            CallKind::Think | CallKind::Other => ("", "", None),
        };
        let (doing, done, subject) = match &subject {
            Some(subject) => (doing, done, subject),
            None => ("Calling", "Called", &self.title),
        };
        Label::new(doing, done, clip(subject.lines().next().unwrap_or_default(), MAX_SUBJECT_BYTES))
    }

    /// What the agent says that the call will do.
    pub fn preview(&self, root: &Path) -> Option<View> {
        if let Some(command) = self.command() {
            return Some(View::Terminal { command, job: None });
        }
        let diffs = self.content.iter().filter_map(|content| {
            let CallContent::Diff { path, old_text, new_text } = content else { return None };
            let [old, new] = [old_text, new_text].map(|text| text.as_deref().map(str::as_bytes));
            Some(porthole_text::diff(&display_path(root, &root.join(path)), old, new))
        });
        let files: Vec<_> = diffs.collect();
        if !files.is_empty() {
            return Some(View::Diff { files });
        }
        let is_unexplained = self.edits() || self.tool() == OTHER_TOOL;
        let code = serde_json::to_string_pretty(self.input.as_object().filter(|_| is_unexplained)?);
        Some(View::Code { language: "json".to_owned(), code: code.ok()? })
    }

    /// What the rules are asked about. A call that does not say what it touches is judged by name.
    pub async fn accesses(&self, workspace: &dyn Workspace) -> Vec<Access> {
        let root = workspace.root();
        if let Some(command) = self.command() {
            let workdir = root.join(self.text_in(&["cwd", "workdir"]).unwrap_or_default());
            let workdir = workspace.resolve(&workdir).await.unwrap_or(workdir);
            return vec![Access::Command { command, workdir, network: false, unsandboxed: false }];
        }
        let mut accesses = Vec::new();
        for path in self.paths(root) {
            let path = workspace.resolve(&path).await.unwrap_or(path);
            if self.edits() {
                accesses.push(Access::Write { path });
            } else if matches!(self.kind, CallKind::Read | CallKind::Search) {
                accesses.push(Access::Read { key: self.tool(), path });
            }
        }
        if accesses.is_empty() {
            let subject = self.text_in(&["url"]).unwrap_or_else(|| self.title.clone());
            accesses.push(Access::Named { key: self.tool().to_owned(), subject });
        }
        accesses
    }

    pub fn paths(&self, root: &Path) -> Vec<PathBuf> {
        let named = self.text_in(&["file_path", "filePath", "filepath", "path"]);
        let named = named.filter(|_| self.paths.is_empty());
        self.paths.iter().chain(&named).map(|path| root.join(path)).collect()
    }

    /// The text of the plan that the agent wants to carry out.
    pub fn plan(&self) -> Option<String> {
        let plan = self.text_in(&["plan"]).unwrap_or_else(|| self.result());
        (self.kind == CallKind::SwitchMode && !plan.trim().is_empty()).then_some(plan)
    }

    pub fn result(&self) -> String {
        if !self.printed.is_empty() {
            return self.printed.clone();
        }
        let texts = self.content.iter().filter_map(|content| match content {
            CallContent::Content { content } => Some(without_fence(content.text())),
            _ => None,
        });
        let text = texts.collect::<Vec<_>>().join("\n");
        let raw = [&self.output, &self.output["formatted_output"], &self.output["output"]];
        match raw.into_iter().find_map(Value::as_str) {
            Some(raw) if text.is_empty() => raw.to_owned(),
            _ => text,
        }
    }

    pub fn exit_code(&self) -> Option<i64> {
        let stated = [&self.output["exit_code"], &self.output["metadata"]["exit"]];
        self.exit_code.or_else(|| stated.into_iter().find_map(Value::as_i64))
    }

    fn command(&self) -> Option<String> {
        if self.kind != CallKind::Execute {
            return None;
        }
        let words = match &self.input["command"] {
            Value::Array(words) => words.iter().filter_map(Value::as_str).collect::<Vec<_>>(),
            _ => return self.text_in(&["command", "cmd"]),
        };
        Some(match words[..] {
            [shell, "-c" | "-lc", line] if shell.ends_with("sh") => line.to_owned(),
            _ => shell_words::join(words),
        })
    }

    fn text_in(&self, keys: &[&str]) -> Option<String> {
        keys.iter().find_map(|key| self.input[key].as_str()).map(str::to_owned)
    }
}

/// Each agent spells it differently: `mcp__porthole__browser`, `browser (porthole MCP Server)`.
fn names_our_tool(title: &str, our_tools: &[String]) -> bool {
    let title = title.to_lowercase();
    let words = title.split(|letter: char| !letter.is_alphanumeric());
    let words: Vec<_> =
        words.filter(|word| !["", "mcp", "tool", "server"].contains(word)).collect();
    match words[..] {
        [SERVER_NAME, tool] | [tool, SERVER_NAME] => our_tools.iter().any(|ours| ours == tool),
        _ => false,
    }
}

/// Agents wrap a result in a code fence, for clients that draw it as Markdown.
fn without_fence(text: &str) -> &str {
    let inside = text.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    inside.and_then(|inside| inside.split_once('\n')).map_or(text, |(_, body)| body)
}
