//! What a checkpoint of the whole project leaves out. It holds with or without a repository.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::local::read;

/// The rules for projects that have no `.gitignore` yet.
const DEFAULTS: &str = "node_modules/\n__pycache__/\n";

const MAX_FILE_BYTES: u64 = 1_000_000;

/// Build tools and Python's virtual environments put such a file in the folders that they make.
pub(super) const GENERATED_MARKERS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

pub(in crate::local) fn marks_generated_folder(name: &OsStr) -> bool {
    GENERATED_MARKERS.iter().any(|marker| name == *marker)
}

/// One ignore file, over those that it overrides.
pub(super) struct Ignores {
    patterns: Gitignore,
    weaker: Option<Arc<Self>>,
}

impl Ignores {
    /// All but the project's own `.gitignore` files.
    pub(super) fn above(root: &Path) -> Arc<Self> {
        let defaults = Arc::new(Self { patterns: parse(root, DEFAULTS), weaker: None });
        let Some(top) = root.ancestors().find(|top| top.join(".git").exists()) else {
            return defaults;
        };
        let patterns = GitignoreBuilder::new(top).build_global().0;
        let global = Arc::new(Self { patterns, weaker: Some(Arc::clone(&defaults)) });
        let mut ignores = global.with(top, &read_text(&top.join(".git/info/exclude")));
        let way_down: Vec<_> = root.ancestors().take_while(|it| *it != top).collect();
        for folder in way_down.into_iter().rev() {
            let parent = folder.parent().unwrap_or(top);
            ignores = ignores.with(parent, &read_text(&parent.join(".gitignore")));
            // The project is no part of that repository, which may be the home's and ignore all.
            if ignores.cover(folder, true) {
                return defaults;
            }
        }
        ignores
    }

    pub(super) fn with(self: &Arc<Self>, folder: &Path, text: &str) -> Arc<Self> {
        if text.is_empty() {
            return Arc::clone(self);
        }
        Arc::new(Self { patterns: parse(folder, text), weaker: Some(Arc::clone(self)) })
    }

    pub(super) fn cover(&self, path: &Path, is_folder: bool) -> bool {
        let layers = std::iter::successors(Some(self), |layer| layer.weaker.as_deref());
        let mut matches = layers.map(|layer| layer.patterns.matched(path, is_folder));
        matches.find(|found| !found.is_none()).is_some_and(|found| found.is_ignore())
    }
}

/// A file that is missing or cannot be read has no patterns.
pub(super) fn read_text(file: &Path) -> String {
    let bytes = read::whole(file, MAX_FILE_BYTES).unwrap_or_default();
    encoding_rs::UTF_8.decode(&bytes).0.into_owned()
}

fn parse(folder: &Path, text: &str) -> Gitignore {
    let mut builder = GitignoreBuilder::new(folder);
    for line in text.lines() {
        // As in git, a pattern that is not understood matches nothing.
        let _ = builder.add_line(None, line);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
