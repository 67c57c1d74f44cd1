//! Finds the files that hold a project's settings. Source code and docs are never among them.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use futures::future::join_all;
use porthole_workspace::{FileKind, Workspace};
use regex::Regex;

/// The search goes level by level, so a larger tree loses only its deepest folders.
const MAX_FOLDERS: usize = 64;
const MAX_BYTES: u64 = 256 * 1024;

/// Below the first level, only these and the folders in the first three are searched.
const CONTAINERS: [&str; 3] = ["apps", "packages", "services"];
const CONFIG_FOLDERS: [&str; 3] = ["config", ".cargo", ".streamlit"];
const SKIPPED: &str =
    "node_modules vendor target dist build venv docs doc test tests examples fixtures";

static SETTINGS: LazyLock<Regex> = LazyLock::new(|| {
    let names = r"(docker-)?compose(\.override|\.dev|\.local)?|config|settings|appsettings(\.development)?|application(-dev|-local)?|alembic|porthole|proxy\.conf";
    Regex::new(&format!(r"^({names})\.(jsonc?|ya?ml|toml|ini|properties)$")).expect("it is valid")
});

/// Settings files in a folder named `config`, as Rails and node-config have them. Production's are
/// left out.
static IN_CONFIG_FOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let names = "database|cable|redis|mongoid|storage|default|development|local|test";
    Regex::new(&format!(r"^({names})\.(json5?|ya?ml|toml)$")).expect("it is valid")
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Env,
    Settings,
    /// A package manager's settings.
    Packages,
}

pub(crate) struct File {
    /// The path relative to the project's root.
    pub name: String,
    pub kind: Kind,
    pub text: String,
}

pub(crate) async fn read_all(workspace: &dyn Workspace) -> Vec<File> {
    let read = async |(path, kind): (PathBuf, Kind)| {
        let name = porthole_workspace::display_path(workspace.root(), &path);
        Some(File { name, kind, text: read_text(workspace, &path).await? })
    };
    join_all(find(workspace).await.into_iter().map(read)).await.into_iter().flatten().collect()
}

pub(crate) async fn read_text(workspace: &dyn Workspace, path: &Path) -> Option<String> {
    let bytes = workspace.read(path, MAX_BYTES).await.ok()?;
    Some(porthole_text::decode(&bytes).text.into_owned())
}

async fn find(workspace: &dyn Workspace) -> Vec<(PathBuf, Kind)> {
    let (mut found, mut searched) = (Vec::new(), 0);
    let mut level = vec![workspace.root().to_owned()];
    while !level.is_empty() {
        level.truncate(MAX_FOLDERS - searched);
        searched += level.len();
        let listings = join_all(level.iter().map(|folder| workspace.list(folder))).await;
        for (folder, listing) in std::mem::take(&mut level).into_iter().zip(listings) {
            let is_root = folder == workspace.root();
            let parent = folder.file_name().unwrap_or_default().to_string_lossy();
            for entry in listing.map(|listing| listing.items).unwrap_or_default() {
                let (name, path) = (entry.name.to_ascii_lowercase(), folder.join(&entry.name));
                if entry.stat.kind == FileKind::File {
                    found.extend(kind_of(&parent, &name).map(|kind| (path, kind)));
                } else if entry.link.is_none()
                    && is_searched(&name, is_root || CONTAINERS.contains(&&*parent))
                {
                    level.push(path);
                }
            }
        }
    }
    found
}

fn is_searched(name: &str, may_be_an_app: bool) -> bool {
    let is_skipped = name.starts_with('.') || SKIPPED.split(' ').any(|skipped| skipped == name);
    CONFIG_FOLDERS.contains(&name) || (may_be_an_app && !is_skipped)
}

fn kind_of(folder: &str, name: &str) -> Option<Kind> {
    // An example file is documentation, and an agent must not reach production's hosts without
    // asking.
    let is_unused = ["example", "sample", "template", "dist", "prod", "production", "staging"]
        .iter()
        .any(|word| name.split('.').any(|part| part == *word));
    if porthole_protocol::has_env_file_name(name) {
        (!is_unused).then_some(Kind::Env)
    } else if crate::registries::is_package_file(folder, name) {
        Some(Kind::Packages)
    } else {
        let is_settings =
            SETTINGS.is_match(name) || (folder == "config" && IN_CONFIG_FOLDER.is_match(name));
        is_settings.then_some(Kind::Settings)
    }
}
