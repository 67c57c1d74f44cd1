//! Whether checkpoints cover one path, by the rules of a scan but without one.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::ignores::{self, GENERATED_MARKERS, Ignores, marks_generated_folder};

/// Tools make these folders anew, as they do those whose names begin with a dot.
const BUILD_FOLDERS: [&str; 9] = [
    "__pycache__",
    "build",
    "cache",
    "coverage",
    "dist",
    "node_modules",
    "out",
    "target",
    "vendor",
];

/// Tools rewrite files with these endings on every run.
const GENERATED_ENDINGS: &str = ".a .class .coverage .d .DS_Store .log .map .o .pid .pyc .so \
    .tsbuildinfo -env.d.ts -journal -shm -wal cache";

#[derive(Clone)]
pub(super) struct Coverage {
    root: PathBuf,
    excluded: Vec<PathBuf>,
    /// The rules inside each folder that was looked at. None for a folder that is not covered.
    folders: HashMap<PathBuf, Option<Arc<Ignores>>>,
}

impl Coverage {
    pub fn new(root: PathBuf, excluded: Vec<PathBuf>) -> Self {
        Self { root, excluded, folders: HashMap::new() }
    }

    pub fn without(mut self, paths: &[PathBuf]) -> Self {
        self.excluded.extend_from_slice(paths);
        self
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn covers(&mut self, path: &Path, is_folder: bool) -> bool {
        let Some(folder) = path.parent().filter(|folder| folder.starts_with(&self.root)) else {
            return false;
        };
        self.rules_in(folder).is_some_and(|rules| !rules.cover(path, is_folder))
            && !path.ends_with(".git")
            && !self.excluded.iter().any(|excluded| excluded == path)
    }

    /// Whether a file is ignored, and yet lies in no folder of packages, caches or build output.
    pub fn is_ignored_data(&mut self, path: &Path) -> bool {
        if !path.starts_with(&self.root) || path.ends_with(".git") || self.covers(path, false) {
            return false;
        }
        let is_generated = |folder: &Path| {
            let name = folder.file_name().unwrap_or_default().to_string_lossy();
            name.starts_with('.')
                || BUILD_FOLDERS.contains(&name.as_ref())
                || GENERATED_MARKERS.iter().any(|marker| folder.join(marker).exists())
        };
        let mut folders = path.ancestors().skip(1).take_while(|folder| *folder != self.root);
        !folders.any(is_generated) && !self.excluded.iter().any(|it| path.starts_with(it))
    }

    /// The outermost ignored folder around `path`. Git's folder and the excluded ones are none.
    pub fn ignored_folder_around(&mut self, path: &Path) -> Option<PathBuf> {
        let mut folder = self.root.clone();
        for name in path.parent()?.strip_prefix(&self.root).ok()? {
            folder.push(name);
            if name == ".git" || self.excluded.contains(&folder) {
                return None;
            }
            if self.rules_in(&folder).is_none() {
                return Some(folder);
            }
        }
        None
    }

    /// Forgets the rules, if `path` is a file that they come from.
    pub fn note_change(&mut self, path: &Path) {
        let name = path.file_name().unwrap_or_default();
        if name == ".gitignore" || marks_generated_folder(name) {
            self.folders.clear();
        }
    }

    fn rules_in(&mut self, folder: &Path) -> Option<Arc<Ignores>> {
        if let Some(known) = self.folders.get(folder) {
            return known.clone();
        }
        let is_generated = || GENERATED_MARKERS.iter().any(|name| folder.join(name).exists());
        let inherited = if folder == self.root {
            Some(Ignores::above(folder))
        } else if self.covers(folder, true) && !is_generated() {
            folder.parent().and_then(|parent| self.rules_in(parent))
        } else {
            None
        };
        let own = || ignores::read_text(&folder.join(".gitignore"));
        let rules = inherited.map(|rules| rules.with(folder, &own()));
        self.folders.insert(folder.to_owned(), rules.clone());
        rules
    }
}

/// Whether an ignored file's content is worth a copy before a command overwrites it.
pub(super) fn is_worth_keeping(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_generated = GENERATED_ENDINGS.split_ascii_whitespace().any(|it| name.ends_with(it));
    // An open SQLite database has its newest rows in the log, so a copy of the file would lack them.
    !is_generated && !write_ahead_log(path).exists()
}

pub(super) fn write_ahead_log(database: &Path) -> PathBuf {
    let mut log = database.as_os_str().to_owned();
    log.push("-wal");
    log.into()
}
