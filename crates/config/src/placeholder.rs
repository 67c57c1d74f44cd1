//! `{env:NAME}`, `{env:NAME:-default}` and `{file:PATH}`.

use std::path::{Path, PathBuf};

use crate::config::TF_CODE_ONLY;
use crate::error::Diagnostic;
use crate::node::{Kind, Node};
use crate::{dirs, file};

/// No one setting grows beyond this, however many files it takes in.
const MAX_BYTES: usize = 2 * 1024 * 1024;

enum Placeholder<'a> {
    Variable(&'a str),
    File(&'a str),
}

/// The text before the first placeholder, the placeholder, and the text after it.
fn split(text: &str) -> Option<(&str, Placeholder<'_>, &str)> {
    text.match_indices('{').find_map(|(at, _)| {
        let rest = &text[at + 1..];
        let (inside, after) = rest.split_at(rest.find(['{', '}'])?);
        let placeholder = match inside.split_once(':')? {
            ("env", name) => Placeholder::Variable(name.trim()),
            ("file", path) => Placeholder::File(path.trim()),
            _ => return None,
        };
        Some((&text[..at], placeholder, after.strip_prefix('}')?))
    })
}

pub fn occurs_in(text: &str) -> bool {
    split(text).is_some()
}

/// Takes out every setting that has a placeholder in it, and gives each with its path.
pub fn remove_all(root: &mut Node) -> Vec<(String, Node)> {
    fn remove(node: &mut Node, path: &str, removed: &mut Vec<(String, Node)>) {
        node.retain(|key, child| {
            let path = format!("{path}{key}");
            let is_map = matches!(child.kind, Kind::Map(_));
            if occurs_in(key) || (!is_map && is_within(child)) {
                removed.push((path, child.clone()));
                return false;
            }
            remove(child, &format!("{path}."), removed);
            true
        });
    }
    let mut removed = Vec::new();
    remove(root, "", &mut removed);
    removed
}

fn is_within(node: &Node) -> bool {
    match &node.kind {
        Kind::Scalar(_) => node.as_str().is_some_and(occurs_in),
        Kind::List(items) => items.iter().any(is_within),
        Kind::Map(entries) => entries.iter().any(|(key, node)| occurs_in(key) || is_within(node)),
    }
}

/// Fills in the placeholders of one file, and notes what they drew on.
pub struct Expansion<'a> {
    folder: &'a Path,
    pub files: Vec<PathBuf>,
    pub secret_variables: Vec<String>,
    pub warnings: Vec<Diagnostic>,
}

impl<'a> Expansion<'a> {
    pub fn of(root: &mut Node, folder: &'a Path) -> Result<Self, Diagnostic> {
        let mut expansion =
            Self { folder, files: Vec::new(), secret_variables: Vec::new(), warnings: Vec::new() };
        for (key, section) in root.entries_mut() {
            if !TF_CODE_ONLY.contains(&key.as_str()) {
                expansion.node(section, false)?;
            }
        }
        Ok(expansion)
    }

    fn node(&mut self, node: &mut Node, secret: bool) -> Result<(), Diagnostic> {
        let line = node.line;
        match &mut node.kind {
            Kind::Scalar(value) => {
                if let Some(text) = value.as_str().filter(|text| occurs_in(text)) {
                    // A setting that comes out empty counts as not set.
                    *value =
                        Some(self.text(text, line, secret)?).filter(|it| !it.is_empty()).into();
                }
            }
            Kind::List(items) => {
                items.iter_mut().try_for_each(|item| self.node(item, secret))?;
                items.retain(|item| !item.is(()));
            }
            Kind::Map(entries) => {
                for (key, child) in entries {
                    *key = self.text(key, child.line, false)?;
                    self.node(child, secret || key == "apiKey" || key == "headers")?;
                }
            }
        }
        Ok(())
    }

    fn text(&mut self, mut rest: &str, line: u32, secret: bool) -> Result<String, Diagnostic> {
        let mut text = String::new();
        while let Some((before, placeholder, after)) = split(rest) {
            text += before;
            text += &match placeholder {
                Placeholder::Variable(name) => self.variable(name, line, secret),
                Placeholder::File(path) => self.file(path, line)?,
            };
            if text.len() > MAX_BYTES {
                return Err(Diagnostic::new(line, "This grows to more than 2 MB. Take in less."));
            }
            rest = after;
        }
        Ok(text + rest)
    }

    fn variable(&mut self, written: &str, line: u32, secret: bool) -> String {
        let (name, default) = written.split_once(":-").unzip();
        let name = name.unwrap_or(written);
        if secret {
            self.secret_variables.push(name.to_owned());
        }
        if let Some(default) = default {
            let value = std::env::var(name).ok().filter(|value| !value.is_empty());
            return value.unwrap_or_else(|| default.to_owned());
        }
        std::env::var(name).unwrap_or_else(|_| {
            let message = format!("The variable {name} is not set. Set it before Porthole starts.");
            self.warnings.push(Diagnostic::new(line, message));
            String::new()
        })
    }

    fn file(&mut self, written: &str, line: u32) -> Result<String, Diagnostic> {
        let path = dirs::absolute(Path::new(written), self.folder);
        let missing =
            || format!("{} does not exist. Create it, or correct the path.", path.display());
        let text = file::read(&path).map_err(|error| Diagnostic::new(line, error.to_string()))?;
        let text = text.ok_or_else(|| Diagnostic::new(line, missing()))?;
        self.files.push(path);
        Ok(text.content.trim().to_owned())
    }
}
