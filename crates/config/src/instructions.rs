//! Reads the instructions for the system prompt, with the files that they import.
//!
//! A project's text needs no trust, so it can bring in only Markdown from its own repository.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use wildmatch::WildMatch;

use crate::definitions::{Found, Role, children, is_markdown};
use crate::node::Node;
use crate::{ConfigError, dirs, file, markdown};

/// Instructions go into every request.
const MAX_FILE_BYTES: usize = 64 * 1024;
const MAX_FILES: usize = 100;
/// Claude Code follows imports this deep.
const MAX_IMPORT_DEPTH: usize = 5;
/// A `**` looks into this many folders.
const MAX_SEARCHED_FOLDERS: usize = 5000;

static CODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?s:```.*?```)|`[^`\n]*`").expect("it is valid"));
static IMPORT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)(?:^|[\s(])@(\S+?\.mdc?)\b").expect("it is valid"));

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub path: PathBuf,
    pub text: String,
    /// Another file named it, so the rules for reading files decide whether the model gets it.
    pub is_imported: bool,
}

/// An entry of a config's `instructions`.
pub(crate) struct Pattern {
    pub text: String,
    pub config_file: PathBuf,
    pub is_users: bool,
}

pub(crate) struct Reader<'a> {
    /// The top of the project's repository.
    top: Option<&'a Path>,
    warnings: &'a mut Vec<String>,
    seen: HashSet<PathBuf>,
    instructions: Vec<Instruction>,
}

impl<'a> Reader<'a> {
    pub fn new(top: Option<&'a Path>, warnings: &'a mut Vec<String>) -> Self {
        Self { top, warnings, seen: HashSet::new(), instructions: Vec::new() }
    }

    /// Patterns start at `folder`.
    pub fn read(
        mut self,
        found: &[Found],
        patterns: &[Pattern],
        folder: &Path,
    ) -> Vec<Instruction> {
        let named: Vec<_> = patterns.iter().map(|it| (it, self.files_of(it, folder))).collect();
        for Found { role, path, .. } in found {
            // A rule that the config names holds for all files.
            let is_named = || named.iter().any(|(_, files)| files.contains(path));
            if *role == Role::Instructions || *role == Role::Rule && !is_named() {
                let is_users = self.top.is_none_or(|top| !path.starts_with(top));
                self.add(path, *role, is_users, 0);
            }
        }
        for (pattern, files) in named {
            files.iter().for_each(|it| self.import(it, &pattern.config_file, pattern.is_users, 1));
        }
        self.instructions
    }

    fn files_of(&mut self, pattern: &Pattern, folder: &Path) -> Vec<PathBuf> {
        let Pattern { text, config_file, is_users } = pattern;
        let files = expand(&dirs::absolute(Path::new(text), folder));
        // The user's config holds for all projects, and few of them have each file.
        if text.contains("://") || files.is_empty() && !is_users {
            self.warn(config_file, format!("No file matches `{text}`. Correct `instructions`."));
        }
        files
    }

    fn import(&mut self, path: &Path, importer: &Path, is_users: bool, depth: usize) {
        let Ok(real) = path.canonicalize() else { return };
        let top = self.top.and_then(|top| top.canonicalize().ok());
        let is_inside = top.is_some_and(|top| real.starts_with(top));
        // The user's config may name `docs/*.md`, and any project can make those links.
        let is_users = is_users && self.top.is_none_or(|top| !path.starts_with(top));
        if is_markdown(&real) && (is_inside || is_users) {
            self.add(&real, Role::Instructions, is_users, depth);
        } else {
            let message = format!(
                "{} is left out, since it is no Markdown file in this repository. For one \
                 elsewhere, add it to `instructions` in your own config.",
                path.display()
            );
            self.warn(importer, message);
        }
    }

    fn add(&mut self, path: &Path, role: Role, is_users: bool, depth: usize) {
        if !self.seen.insert(path.canonicalize().unwrap_or_else(|_| path.to_owned())) {
            return;
        }
        let Some(text) = self.text_of(path, role) else { return };
        // CLAUDE.md is often a copy of AGENTS.md.
        if self.instructions.iter().any(|earlier| earlier.text == text) {
            return;
        }
        if self.instructions.len() == MAX_FILES {
            return self.warn(path, "The model gets only 100 files of instructions. Join some.");
        }
        let prose = CODE.replace_all(&text, "").into_owned();
        self.instructions.push(Instruction { path: path.to_owned(), text, is_imported: depth > 0 });
        if depth < MAX_IMPORT_DEPTH {
            let folder = path.parent().unwrap_or(path);
            for import in IMPORT.captures_iter(&prose) {
                let file = dirs::absolute(Path::new(&import[1]), folder);
                self.import(&file, path, is_users, depth + 1);
            }
        }
    }

    fn text_of(&mut self, path: &Path, role: Role) -> Option<String> {
        let read = file::read_lines(path, self.warnings).and_then(|text| match text {
            Some(text) if role == Role::Rule => rule_text(path, &text).map(Some),
            text => Ok(text),
        });
        let text = read.inspect_err(|error| self.warnings.push(error.to_string())).ok()??;
        let mut text = text.trim().to_owned();
        if text.len() > MAX_FILE_BYTES {
            text.truncate(text.floor_char_boundary(MAX_FILE_BYTES));
            self.warn(
                path,
                "The model gets only its first 64 KB. Move the details to other files.",
            );
        }
        Some(text).filter(|text| !text.is_empty())
    }

    fn warn(&mut self, file: &Path, message: impl Into<String>) {
        self.warnings.push(ConfigError::of_file(file, message).to_string());
    }
}

/// A rule for some files or some tasks is only pointed to, so that it costs little until it is needed.
fn rule_text(path: &Path, text: &str) -> Result<String, ConfigError> {
    let (mut settings, body) = markdown::parse(text).map_err(|mistake| mistake.in_file(path))?;
    let mut words_of = |key: &str| {
        let node = settings.take(key)?;
        let items = node.items().iter().filter_map(Node::as_str).collect::<Vec<_>>().join(", ");
        Some(node.as_str().map_or(items, str::to_owned)).filter(|words| !words.trim().is_empty())
    };
    let (files, purpose) =
        (words_of("paths").or_else(|| words_of("globs")), words_of("description"));
    let is_cursors = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("mdc"));
    let is_always = settings.take("alwaysApply").is_some_and(|it| it.is(true));
    let name = path.file_name().unwrap_or_default().display();
    Ok(match (files, purpose) {
        _ if is_always => body,
        (Some(files), _) => format!("Read {name} before you work on these files: {files}"),
        _ if !is_cursors => body,
        (None, Some(purpose)) => format!("Read {name} where this applies: {purpose}"),
        // Cursor applies such a rule only when the user names it.
        (None, None) => String::new(),
    })
}

/// The files that a glob matches. `**` leaves out hidden folders, symlinks and `node_modules`.
fn expand(glob: &Path) -> Vec<PathBuf> {
    let mut paths = vec![PathBuf::new()];
    for part in glob.components().filter(|part| *part != Component::CurDir) {
        let name = part.as_os_str().to_string_lossy();
        if name == "**" {
            add_subfolders(&mut paths);
        } else if name.contains(['*', '?']) {
            let pattern = WildMatch::new(&name);
            paths = paths.iter().flat_map(|folder| children(folder)).collect();
            paths.retain(|it| {
                pattern.matches(&it.file_name().unwrap_or_default().to_string_lossy())
            });
        } else {
            paths.iter_mut().for_each(|path| path.push(part));
        }
    }
    paths.retain(|path| path.is_file());
    paths
}

fn add_subfolders(folders: &mut Vec<PathBuf>) {
    let mut next = 0;
    while next < folders.len().min(MAX_SEARCHED_FOLDERS) {
        let mut inner = children(&folders[next]);
        inner.retain(|it| it.is_dir() && !it.is_symlink() && !it.ends_with("node_modules"));
        folders.extend(inner);
        next += 1;
    }
}
