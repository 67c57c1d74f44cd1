//! A Node.js project's manifest and package manager.

use std::path::Path;

use serde_json::Value;

const LOCK_FILES: [(&str, &str); 5] = [
    ("pnpm-lock.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
    ("package-lock.json", "npm"),
];

/// In a monorepo, a folder above the project names the package manager.
pub(super) fn package_manager(root: &Path) -> &'static str {
    for folder in root.ancestors() {
        let locked = LOCK_FILES.into_iter().find(|(file, _)| folder.join(file).exists());
        if let Some(manager) = declared_manager(folder).or(locked.map(|(_, manager)| manager)) {
            return manager;
        }
        if folder.join(".git").exists() {
            break;
        }
    }
    "npm"
}

/// Only a known name is taken, since it goes into a command.
fn declared_manager(folder: &Path) -> Option<&'static str> {
    let package = package(folder)?;
    let name = package["packageManager"].as_str()?.split('@').next()?;
    LOCK_FILES.into_iter().map(|(_, manager)| manager).find(|manager| *manager == name)
}

pub(super) fn package(folder: &Path) -> Option<Value> {
    let file = Some(folder.join("package.json")).filter(|file| file.is_file())?;
    let bytes = std::fs::read(file).ok()?;
    serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).ok()
}
