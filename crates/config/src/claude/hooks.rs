//! The `hooks` of Claude Code's settings.

use std::path::{Path, PathBuf};
use std::time::Duration;

use porthole_protocol::{CommandHook, HookEvent, Layer};
use regex::Regex;

use crate::dirs;
use crate::error::Diagnostic;
use crate::node::Node;

/// Claude Code gives a hook this long.
const USUAL_TIMEOUT: Duration = Duration::from_secs(600);

/// `folder` is the `.claude` folder that the settings are in.
pub(super) fn read(
    root: &Node,
    folder: (&Path, Layer),
    mistakes: &mut Vec<Diagnostic>,
) -> Vec<CommandHook> {
    let mut hooks = Vec::new();
    for (name, groups) in root.all("hooks").flat_map(Node::entries) {
        let mut events = HookEvent::ALL.into_iter();
        let Some(event) = events.find(|event| event.name().eq_ignore_ascii_case(name)) else {
            let known = HookEvent::ALL.map(HookEvent::name).join(", ");
            let message = format!("`{name}` hooks do not run in Porthole, which has {known}.");
            mistakes.extend(groups.items().first().map(|it| Diagnostic::new(it.line, message)));
            continue;
        };
        for group in groups.items() {
            for handler in group.all("hooks").flat_map(Node::items) {
                match hook(event, group, handler) {
                    Ok(hook) => hooks
                        .push(CommandHook { scripts: scripts_in(&hook.command, folder), ..hook }),
                    Err(why) => {
                        let message = format!("This hook does not run: {why}.");
                        mistakes.push(Diagnostic::new(handler.line, message));
                    }
                }
            }
        }
    }
    hooks
}

fn hook(event: HookEvent, group: &Node, handler: &Node) -> Result<CommandHook, &'static str> {
    let command = text_of(handler, "command").ok_or("Porthole runs only those with a `command`")?;
    let matcher = text_of(group, "matcher").filter(|it| *it != "*").unwrap_or(".*");
    Regex::new(matcher).map_err(|_| "its `matcher` is no regular expression")?;
    let arguments = handler.all("args").flat_map(Node::items).filter_map(Node::as_str);
    let mut line = command.to_owned();
    // With `args`, the command is a program's path, and only variables are filled in.
    if handler.all("args").next().is_some() {
        let words: Vec<_> = [command].into_iter().chain(arguments).map(double_quoted).collect();
        line = words.join(" ");
    }
    let seconds = handler.all("timeout").find_map(|it| it.to_json().as_f64());
    let timeout = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    Ok(CommandHook {
        event,
        matcher: matcher.to_owned(),
        condition: text_of(handler, "if").map(condition),
        command: line,
        scripts: Vec::new(),
        timeout: timeout.unwrap_or(USUAL_TIMEOUT),
    })
}

/// A project's settings can name only its own scripts, since the sandbox is opened for them.
fn scripts_in(command: &str, (folder, layer): (&Path, Layer)) -> Vec<PathBuf> {
    const ENDINGS: [&str; 10] = ["", "sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "rb"];
    let base = folder.parent().unwrap_or(folder);
    let mut command = command.replace(['"', '\'', '{', '}'], "").replace("$HOME", "~");
    if layer == Layer::Project {
        command = command.replace("$CLAUDE_PROJECT_DIR", ".");
    }
    let words = command.split(|it: char| it.is_whitespace() || ";&|<()".contains(it));
    let words = words.filter(|word| layer == Layer::Project || word.starts_with(['~', '/']));
    let is_script = |path: &PathBuf| {
        let ending = path.extension().unwrap_or_default();
        path.is_file() && ENDINGS.iter().any(|known| ending == *known)
    };
    let is_own = |path: &PathBuf| match (layer, folder.canonicalize()) {
        (Layer::User, _) => path.starts_with(base),
        (_, real) => real.is_ok_and(|real| {
            !folder.is_symlink() && path.canonicalize().is_ok_and(|it| it.starts_with(real))
        }),
    };
    let paths = words.map(|word| dirs::absolute(Path::new(word), base).components().collect());
    paths.filter(is_script).filter(is_own).collect()
}

fn condition(rule: &str) -> (String, String) {
    let (tool, rest) = rule.split_once('(').unwrap_or((rule, "*"));
    let pattern = rest.strip_suffix(')').unwrap_or(rest).trim();
    let pattern =
        pattern.strip_suffix(":*").map_or(pattern.to_owned(), |start| format!("{start} *"));
    (tool.trim().to_owned(), pattern)
}

fn double_quoted(word: &str) -> String {
    let escaped = word.replace('\\', r"\\").replace('"', "\\\"").replace('`', r"\`");
    format!("\"{}\"", escaped.replace("$(", r"\$("))
}

fn text_of<'a>(node: &'a Node, key: &'a str) -> Option<&'a str> {
    node.all(key).next_back()?.as_str().map(str::trim).filter(|text| !text.is_empty())
}
