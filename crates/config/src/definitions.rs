//! Finds the Markdown files: agents, skills, commands and the files of instructions.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use indexmap::IndexMap;
use porthole_protocol::ModelRef;
use regex::{Captures, Regex};

use crate::imports::OtherAgent;
use crate::node::Node;
use crate::{ConfigError, dialects, file, markdown};

/// These folders are read in order, and a later one takes precedence.
const PROJECT_FOLDERS: [&str; 5] = [".agents", ".claude", ".opencode", ".tfcode", ".porthole"];
/// Each is a folder, with the names of the instructions in it.
const INSTRUCTION_FILES: [(&str, &[&str]); 3] = [
    ("", &["AGENTS.md", "CLAUDE.md", "CLAUDE.local.md"]),
    (".claude", &["CLAUDE.md"]),
    (".github", &["copilot-instructions.md"]),
];
const RULE_FOLDERS: [&str; 2] = [".claude/rules", ".cursor/rules"];
const MAX_DEPTH: usize = 3;

/// A skill, a command or a convention guide.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    pub name: String,
    pub description: String,
    pub path: PathBuf,
    pub body: String,
    /// Only the user can call this skill, and the model is not told of it.
    pub is_manual: bool,
    /// The model and the agent for the turn that calls it as a command.
    pub model: Option<ModelRef>,
    pub agent: Option<String>,
}

impl Definition {
    /// The folder that a command lies in, unless that is just the one for commands.
    pub fn group(&self) -> Option<&str> {
        let folder = self.path.parent()?.file_name()?.to_str()?;
        Some(folder).filter(|folder| !["command", "commands"].contains(folder))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Agent,
    Skill,
    Command,
    Convention,
    Instructions,
    /// Instructions whose settings say which files they are for.
    Rule,
}

#[derive(Clone, Debug)]
pub(crate) struct Found {
    pub role: Role,
    pub path: PathBuf,
    pub from_claude: bool,
}

impl Found {
    /// The `name` among its settings, or else that of its file or, for a skill, its folder.
    pub fn name_from(&self, settings: &mut Node) -> String {
        let stated = settings.take("name").and_then(|name| name.as_str().map(str::to_owned));
        let named = match self.role {
            Role::Skill => self.path.parent().and_then(Path::file_name),
            _ => self.path.file_stem(),
        };
        let stated = stated.filter(|name| !name.trim().is_empty());
        stated.unwrap_or_else(|| named.unwrap_or_default().to_string_lossy().into_owned())
    }
}

pub(crate) fn of_user(folder: &Path) -> Vec<Found> {
    [instruction_files(folder), definition_files(folder)].concat()
}

/// `folder` is the user's own for that agent.
pub(crate) fn of_other_agent(agent: OtherAgent, folder: &Path) -> Vec<Found> {
    let mut found = of_user(folder);
    let files_in = |name, role| {
        let files = markdown_files(&folder.join(name), MAX_DEPTH).into_iter();
        files.map(move |path| Found { role, path, from_claude: false })
    };
    match agent {
        OtherAgent::Claude => {
            found.extend(files_in("rules", Role::Rule));
            found.iter_mut().for_each(|it| it.from_claude = true);
        }
        OtherAgent::Codex => found.extend(files_in("prompts", Role::Command)),
        OtherAgent::Shared | OtherAgent::Opencode => {}
    }
    found
}

pub(crate) fn of_project(root: &Path) -> Vec<Found> {
    let definitions = PROJECT_FOLDERS.iter().flat_map(|name| definition_files(&root.join(name)));
    instruction_files(root).into_iter().chain(definitions).collect()
}

fn instruction_files(folder: &Path) -> Vec<Found> {
    let mut files = Vec::new();
    for (inner, names) in INSTRUCTION_FILES {
        let is_wanted = |path: &PathBuf| names.iter().any(|name| is_named(path, name));
        let named = children(&folder.join(inner)).into_iter().filter(is_wanted);
        files.extend(named.map(|path| (Role::Instructions, path)));
    }
    let rules = RULE_FOLDERS.iter().flat_map(|name| markdown_files(&folder.join(name), MAX_DEPTH));
    files.extend(rules.filter(|path| !is_named(path, "README.md")).map(|path| (Role::Rule, path)));
    files.into_iter().map(|(role, path)| Found { role, path, from_claude: false }).collect()
}

fn definition_files(base: &Path) -> Vec<Found> {
    let from_claude = base.ends_with(".claude");
    let mut found = Vec::new();
    for (role, folder) in [
        (Role::Agent, "agent"),
        (Role::Skill, "skill"),
        (Role::Command, "command"),
        (Role::Convention, "convention"),
    ] {
        for folder in [folder.to_owned(), format!("{folder}s")] {
            // Agents of many kinds keep their own files under `.agents`, and share only skills.
            if base.ends_with(".agents") && role != Role::Skill {
                continue;
            }
            let mut files = markdown_files(&base.join(folder), MAX_DEPTH);
            files.retain(|path| match role {
                Role::Skill => is_named(path, "SKILL.md"),
                _ => !is_named(path, "README.md"),
            });
            found.extend(files.into_iter().map(|path| Found { role, path, from_claude }));
        }
    }
    found
}

fn markdown_files(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in children(folder) {
        if is_markdown(&path) {
            files.push(path);
        } else if depth > 1 {
            files.extend(markdown_files(&path, depth - 1));
        }
    }
    files
}

/// A folder's entries, sorted, without hidden files such as editor backups and macOS's `._name`.
pub(crate) fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let visible = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut paths: Vec<PathBuf> = visible.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// `.mdc` is Cursor's ending for its rules.
pub(crate) fn is_markdown(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["md", "mdc"].iter().any(|ending| extension.eq_ignore_ascii_case(ending))
}

fn is_named(path: &Path, name: &str) -> bool {
    path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name))
}

/// A later definition replaces an earlier one of the same name. A broken one is only a warning,
/// since it sets no rule.
pub(crate) fn definitions(
    found: &[Found],
    role: Role,
    warnings: &mut Vec<String>,
) -> Vec<Definition> {
    let mut by_name = IndexMap::new();
    for found in found.iter().filter(|found| found.role == role) {
        match definition(found, warnings) {
            Ok(None) => {}
            Ok(Some(mut definition)) => {
                // `git/review.md` and `docs/review.md` are two commands, and neither replaces the other.
                let is_twin = |it: &Definition| it.group() != definition.group();
                if let Some(group) = definition.group().filter(|_| role == Role::Command)
                    && by_name.get(&definition.name).is_some_and(is_twin)
                {
                    definition.name = format!("{group}:{}", definition.name);
                }
                by_name.insert(definition.name.clone(), definition);
            }
            Err(error) => warnings.push(error.to_string()),
        }
    }
    by_name.into_values().collect()
}

fn definition(
    found: &Found,
    warnings: &mut Vec<String>,
) -> Result<Option<Definition>, ConfigError> {
    let path = found.path.clone();
    let Some(text) = file::read_lines(&path, warnings)? else { return Ok(None) };
    let (mut settings, body) =
        markdown::parse(&text).map_err(|diagnostic| diagnostic.in_file(&path))?;
    let mut mistakes = Vec::new();
    dialects::model_nickname(&mut settings, &mut mistakes);
    warnings.extend(mistakes.into_iter().map(|it| it.in_file(&path).to_string()));
    let is_manual = settings.take("disable-model-invocation").is_some_and(|it| it.is(true));
    let folder = path.parent().unwrap_or(&path).to_string_lossy();
    let body = body.replace("${CLAUDE_SKILL_DIR}", &folder);
    let body = with_numbered_arguments(body, settings.take("arguments"));
    let mut text_of = |key| Some(settings.take(key)?.as_str()?.trim().to_owned());
    let description = text_of("description").unwrap_or_default();
    let (model, agent) = (text_of("model").and_then(|it| it.parse().ok()), text_of("agent"));
    let name = found.name_from(&mut settings);
    Ok(Some(Definition { name, description, path, body, is_manual, model, agent }))
}

/// Claude Code's `arguments: [issue, branch]` makes `$issue` the first argument.
fn with_numbered_arguments(body: String, names: Option<Node>) -> String {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$(\w+)").expect("it is valid"));
    let Some(names) = names else { return body };
    let in_a_line = names.as_str().unwrap_or_default().split_whitespace();
    let names: Vec<_> = in_a_line.chain(names.items().iter().filter_map(Node::as_str)).collect();
    let numbered = |found: &Captures<'_>| match names.iter().position(|name| *name == &found[1]) {
        Some(index) => format!("$ARGUMENTS[{index}]"),
        None => found[0].to_owned(),
    };
    NAMED.replace_all(&body, numbered).into_owned()
}
