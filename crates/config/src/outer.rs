//! The folders above a project, where it is a subfolder of a repository.

use std::path::{Path, PathBuf};

use crate::source::Source;

/// The sections that say how agents behave. Others, such as `dev` and `gate`, hold commands and
/// paths that work only in their own folder.
const INHERITED_SECTIONS: &[&str] = &[
    "agent",
    "approval",
    "builtin",
    "command",
    "default_agent",
    "internet",
    "loops",
    "model",
    "permission",
    "provider",
    "stream_rules",
    "tools",
    "variant",
];

/// The folders from the top of the repository down to the project's parent.
pub(crate) fn folders(project: &Path) -> Vec<PathBuf> {
    let Some(top) = project.ancestors().find(|folder| folder.join(".git").exists()) else {
        return Vec::new();
    };
    // A home that is a repository of dotfiles does not make everything in it one project.
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    if home.is_some_and(|home| home == top) {
        return Vec::new();
    }
    let above = project.ancestors().skip(1).take_while(|folder| folder.starts_with(top));
    let mut folders: Vec<PathBuf> = above.map(Path::to_owned).collect();
    folders.reverse();
    folders
}

pub(crate) fn keep_inherited(source: &mut Source) {
    source.root.retain(|key, _| INHERITED_SECTIONS.contains(&key));
}
