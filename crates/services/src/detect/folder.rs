//! A folder of the project, as detection reads it.

use std::collections::HashMap;
use std::path::PathBuf;

use porthole_workspace::{FileKind, Workspace};
use serde_json::Value;

/// Larger files are not what detection looks for.
const MAX_BYTES: u64 = 1_000_000;

pub(super) struct Folder<'a> {
    pub workspace: &'a dyn Workspace,
    /// The path relative to the project's root, which is "".
    pub path: String,
    entries: HashMap<String, FileKind>,
}

impl<'a> Folder<'a> {
    /// Lists a folder. One that cannot be read counts as empty.
    pub async fn open(workspace: &'a dyn Workspace, path: String) -> Self {
        let listing = workspace.list(&workspace.root().join(&path)).await;
        let entries = listing.map(|listing| listing.items).unwrap_or_default();
        let entries = entries.into_iter().map(|entry| (entry.name, entry.stat.kind)).collect();
        Self { workspace, path, entries }
    }

    pub fn is_root(&self) -> bool {
        self.path.is_empty()
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    pub fn has(&self, name: &str) -> bool {
        self.entries.contains_key(name)
    }

    pub fn first_of(&self, names: &[&'static str]) -> Option<&'static str> {
        names.iter().copied().find(|name| self.has(name))
    }

    /// The names of the entries of one kind, sorted.
    pub fn names(&self, kind: FileKind) -> Vec<&str> {
        let of_kind = self.entries.iter().filter(|(_, it)| **it == kind);
        let mut names: Vec<&str> = of_kind.map(|(name, _)| name.as_str()).collect();
        names.sort_unstable();
        names
    }

    /// The path of an entry from the project's root.
    pub fn child(&self, name: &str) -> String {
        if self.is_root() { name.to_owned() } else { format!("{}/{name}", self.path) }
    }

    pub fn absolute(&self) -> PathBuf {
        self.workspace.root().join(&self.path).components().collect()
    }

    /// This folder and those above it, up to the top of the repository or else the project's root.
    pub async fn upwards(&self) -> Vec<PathBuf> {
        let (own, root) = (self.absolute(), self.workspace.root());
        for top in own.ancestors() {
            if self.exists(top.join(".git")).await {
                return own
                    .ancestors()
                    .take_while(|it| it.starts_with(top))
                    .map(Into::into)
                    .collect();
            }
        }
        own.ancestors().take_while(|it| it.starts_with(root)).map(Into::into).collect()
    }

    pub async fn exists(&self, path: PathBuf) -> bool {
        matches!(self.workspace.stat(&path).await, Ok(Some(_)))
    }

    /// The text of a file in the folder, with `\n` line endings. Empty if there is no such file.
    pub async fn text(&self, name: &str) -> String {
        let first = name.trim_start_matches("./").split('/').next().unwrap_or_default();
        if !self.has(first) {
            return String::new();
        }
        self.text_at(self.absolute().join(name)).await
    }

    pub async fn text_at(&self, path: PathBuf) -> String {
        // This also reads UTF-16, which PowerShell writes for `pip freeze > requirements.txt`.
        let bytes = self.workspace.read_after(&path, 0, MAX_BYTES).await.unwrap_or_default();
        String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n")
    }

    pub async fn package(&self) -> Option<Value> {
        serde_json::from_str(&self.text("package.json").await).ok()
    }

    /// The text of the folder's `.env` files, highest precedence first.
    pub async fn env_text(&self) -> String {
        let mut text = String::new();
        for name in [".env.local", ".env.development", ".env", ".flaskenv"] {
            text += &self.text(name).await;
            text.push('\n');
        }
        text
    }
}

/// The value of a variable in the text of `.env` files.
pub(super) fn variable<'a>(env_text: &'a str, name: &str) -> Option<&'a str> {
    env_text.lines().find_map(|line| {
        let (key, value) = line.trim().trim_start_matches("export ").split_once('=')?;
        let value = value.split(" #").next()?.trim().trim_matches(['"', '\'']);
        (key.trim() == name).then_some(value)
    })
}
