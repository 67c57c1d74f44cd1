//! The argument names that models bring from other agents. They apply to every tool that has the
//! argument. Letter case, `_` and `-` never matter, so `file_path` needs no entry.

const ARGUMENTS: &[(&str, &[&str])] = &[
    ("filePath", &["path", "file", "filename", "target_file", "notebook_path"]),
    ("path", &["filePath", "cwd", "dir", "directory", "folder", "file"]),
    ("offset", &["lineOffset", "start_line"]),
    ("limit", &["lineCount", "max_lines"]),
    ("content", &["contents", "text", "file_text", "step", "title"]),
    ("oldString", &["old", "oldText", "old_str", "search", "searchCode", "find"]),
    ("newString", &["new", "newText", "new_str", "replace", "replaceCode", "replacement"]),
    ("patchText", &["patch", "input", "diff"]),
    ("cell", &["cell_index", "cell_number", "index"]),
    ("source", &["new_source", "content"]),
    ("mode", &["edit_mode"]),
    ("pattern", &["query", "regex", "glob"]),
    ("include", &["filePattern", "glob"]),
    ("ignoreCase", &["case_insensitive", "-i"]),
    ("context", &["context_lines", "-C"]),
    ("command", &["cmd", "script"]),
    ("workdir", &["cwd", "workingDir", "working_directory", "directory"]),
    ("timeout", &["timeout_ms"]),
    ("background", &["run_in_background", "is_background"]),
    ("id", &["job", "job_id"]),
    ("todos", &["plan", "items", "tasks"]),
    ("subagent_type", &["agent", "subagent", "agent_type"]),
    ("invocations", &["calls", "tool_calls"]),
    ("tool_name", &["tool", "name"]),
    ("input", &["arguments", "args", "parameters"]),
    ("code", &["script", "source"]),
    ("name", &["skill", "package"]),
    ("symbol", &["name", "query"]),
    ("newName", &["to", "new_path"]),
    ("action", &["operation"]),
    ("expression", &["script", "code"]),
];

pub(crate) fn names_argument(written: &str, argument: &str) -> bool {
    let row = ARGUMENTS.iter().find(|(name, _)| *name == argument);
    let aliases = row.map(|(_, aliases)| *aliases).unwrap_or_default();
    same_word(written, argument) || aliases.iter().any(|alias| same_word(written, alias))
}

pub(crate) fn same_word(one: &str, other: &str) -> bool {
    letters(one).eq(letters(other))
}

fn letters(word: &str) -> impl Iterator<Item = char> {
    let kept = word.chars().filter(|letter| !matches!(letter, '_' | '-' | ' '));
    kept.map(|letter| letter.to_ascii_lowercase())
}
