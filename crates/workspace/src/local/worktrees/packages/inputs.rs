//! The files that decide what an install leaves.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use bstr::ByteSlice;
use serde_json::Value;

use super::PackageInstall;
use crate::local::read;
use crate::local::worktrees::metadata::is_installed;

const MAX_FILE_BYTES: u64 = 100_000_000;

const MANIFEST: &str = "package.json";
const LOCK_FILES: [&str; 5] =
    ["package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"];
const SETTINGS: [&str; 6] = [
    ".npmrc",
    ".pnpmfile.cjs",
    ".yarnrc",
    "bunfig.toml",
    "npm-shrinkwrap.json",
    "pnpm-workspace.yaml",
];
/// Package managers apply patches, and Prisma's install script generates a client from a schema.
const SOURCE_ENDINGS: [&str; 2] = ["patch", "prisma"];
const INSTALL_SCRIPTS: [&str; 8] = [
    "pnpm:devPreinstall",
    "preinstall",
    "install",
    "postinstall",
    "prepublish",
    "preprepare",
    "prepare",
    "postprepare",
];

/// Paths are from the top of a checkout.
pub(super) struct Inputs {
    pub install: PackageInstall,
    /// The folder of the lock file, or with none that of the install.
    pub root: PathBuf,
    /// That folder, and in a monorepo each below it that has a manifest.
    packages: BTreeSet<PathBuf>,
    sources: BTreeSet<PathBuf>,
    pub has_scripts: bool,
    pub has_lock_file: bool,
}

impl Inputs {
    /// None for an install whose result these files do not decide, or that is not all in `node_modules`.
    pub fn find<'a>(
        install: PackageInstall,
        top: &Path,
        cwd: &Path,
        files: impl Iterator<Item = &'a Path>,
    ) -> Option<Self> {
        let has = |folder: &Path, name: &str| top.join(folder).join(name).exists();
        let is_locked = |folder: &&Path| LOCK_FILES.iter().any(|name| has(folder, name));
        let cwd: PathBuf = cwd.components().filter(|it| *it != Component::CurDir).collect();
        if !cwd.components().all(|part| matches!(part, Component::Normal(_))) {
            return None;
        }
        let locked = cwd.ancestors().find(is_locked);
        let (root, has_lock_file) = (locked.unwrap_or(&cwd).to_owned(), locked.is_some());
        if !has_lock_file && !install.command.starts_with("npm install") {
            return None;
        }
        // Yarn 2 and later keep a part of an install in `.yarn`.
        if has(&root, ".yarnrc.yml") {
            return None;
        }

        let is_workspace = has(&root, "pnpm-workspace.yaml")
            || !json(&top.join(&root).join(MANIFEST))["workspaces"].is_null();
        let (mut packages, mut sources) = (BTreeSet::from([root.clone()]), BTreeSet::new());
        for file in files.filter(|file| file.starts_with(&root)) {
            let ending = file.extension().and_then(OsStr::to_str).unwrap_or_default();
            if is_workspace && file.ends_with(MANIFEST) && !is_installed(file) {
                packages.extend(file.parent().map(Path::to_owned));
            } else if SOURCE_ENDINGS.contains(&ending) && !is_installed(file) {
                sources.insert(file.to_owned());
            }
        }

        let mut has_scripts = false;
        for package in &packages {
            let text = content(&top.join(package).join(MANIFEST));
            // Such a dependency is a copy of files that the lock file has no hash of.
            if text.contains_str("\"file:") || text.contains_str("\"injected\"") {
                return None;
            }
            let manifest = json(&top.join(package).join(MANIFEST));
            has_scripts |= has(package, "binding.gyp")
                || INSTALL_SCRIPTS.iter().any(|name| manifest["scripts"][name].is_string());
        }
        Some(Self { install, root, packages, sources, has_scripts, has_lock_file })
    }

    /// A hash of all inputs, as the checkout at `top` has them.
    pub fn key(&self, top: &Path) -> String {
        let PackageInstall { command, cwd, toolchain } = &self.install;
        let mut hasher = blake3::Hasher::new();
        hasher.update(format!("{command:?} {cwd:?} {toolchain:?}").as_bytes());
        let of_root = LOCK_FILES.iter().chain(&SETTINGS).map(|name| self.root.join(name));
        let manifests = self.packages.iter().map(|package| package.join(MANIFEST));
        for file in of_root.chain(manifests).chain(self.sources.iter().cloned()) {
            hasher.update(file.as_os_str().as_encoded_bytes());
            hasher.update(blake3::hash(&content(&top.join(&file))).as_bytes());
        }
        hasher.finalize().to_hex()[..32].to_owned()
    }

    /// Where the install may put packages.
    pub fn folders(&self) -> Vec<PathBuf> {
        self.packages.iter().map(|package| package.join("node_modules")).collect()
    }

    pub fn has_sources(&self) -> bool {
        !self.sources.is_empty()
    }
}

/// Empty for a file that is missing or cannot be read.
fn content(file: &Path) -> Vec<u8> {
    read::whole(file, MAX_FILE_BYTES).unwrap_or_default()
}

/// Null for a file that holds no JSON.
pub(super) fn json(file: &Path) -> Value {
    serde_json::from_str(&encoding_rs::UTF_8.decode(&content(file)).0).unwrap_or_default()
}
