//! What a card's scope lets it change. Paths here are relative to the project.

use std::path::{Path, PathBuf};

use porthole_protocol::CardScope;

use crate::pattern::{Pattern, Subject};

#[derive(Clone, Debug)]
pub struct EditScope {
    files: Vec<Pattern>,
    /// These patterns are in lower case, since the file systems of macOS and Windows ignore case.
    read_only: Vec<Pattern>,
    read_only_paths: Vec<PathBuf>,
}

impl EditScope {
    pub fn new(scope: &CardScope) -> Self {
        let read_only = scope.read_only.iter().map(|entry| stem(entry));
        let whole_paths = read_only.clone().filter(|stem| !stem.contains(['*', '?']));
        Self {
            files: scope.files.iter().flat_map(|entry| patterns(stem(entry))).collect(),
            read_only: read_only.flat_map(|stem| patterns(&stem.to_lowercase())).collect(),
            read_only_paths: whole_paths.map(PathBuf::from).collect(),
        }
    }

    /// Whether the card may change `path`. It also judges what a program changed, which no rule
    /// sees beforehand.
    pub fn allows(&self, path: &Path) -> bool {
        self.lists(path) && !self.is_read_only(path)
    }

    pub(crate) fn limits_files(&self) -> bool {
        !self.files.is_empty()
    }

    pub(crate) fn limits_anything(&self) -> bool {
        self.limits_files() || !self.read_only.is_empty()
    }

    pub(crate) fn lists(&self, path: &Path) -> bool {
        let subject = subject(path.to_string_lossy().into_owned());
        !self.limits_files() || self.files.iter().any(|pattern| pattern.matches(&subject))
    }

    pub(crate) fn is_read_only(&self, path: &Path) -> bool {
        let subject = subject(path.to_string_lossy().to_lowercase());
        self.read_only.iter().any(|pattern| pattern.matches(&subject))
    }

    /// Whether a folder, or a path with unknown parts, may hold something read-only.
    pub(crate) fn might_reach_read_only(&self, path: &Path, shape: Option<&Path>) -> bool {
        let shapes = shape.iter().map(|shape| shape.to_string_lossy().to_lowercase()).collect();
        let subject = Subject { shapes, ..subject(String::new()) };
        let is_root = path.as_os_str().is_empty();
        self.read_only.iter().any(|pattern| pattern.might_match(&subject))
            || !is_root && self.read_only_paths.iter().any(|kept| kept.starts_with(path))
    }

    /// What a sandbox can keep unchanged: whole files and folders, but no patterns.
    pub(crate) fn read_only_paths(&self) -> &[PathBuf] {
        &self.read_only_paths
    }
}

/// `./docs/`, `docs/*` and `docs/**` all mean `docs`.
fn stem(entry: &str) -> &str {
    let entry = entry.trim().trim_start_matches("./");
    let folder = entry.trim_end_matches('*').strip_suffix('/');
    match folder.unwrap_or(entry) {
        "" | "." => "*",
        stem => stem,
    }
}

fn patterns(stem: &str) -> [Pattern; 2] {
    [stem.to_owned(), format!("{stem}/*")].map(|text| Pattern::new(&text, Path::new("/"), None))
}

fn subject(path: String) -> Subject {
    Subject { absolute: Some(Box::default()), ..Subject::named(&path) }
}
