use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;

/// A file that cannot be used. It reads "file, line N: what is wrong. What to do."
#[derive(Debug, thiserror::Error)]
pub struct ConfigError {
    pub file: PathBuf,
    pub line: Option<u32>,
    pub message: String,
}

impl ConfigError {
    pub(crate) fn of_file(file: &Path, message: impl Into<String>) -> Self {
        Self { file: file.to_owned(), line: None, message: message.into() }
    }
}

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        if let Some(line) = self.line {
            write!(f, ", line {line}")?;
        }
        write!(f, ": {}", self.message)
    }
}

/// An error or a warning, from code that knows the line but not the file.
#[derive(Debug)]
pub(crate) struct Diagnostic {
    pub line: u32,
    pub message: String,
}

impl Diagnostic {
    pub fn new(line: u32, message: impl Into<String>) -> Self {
        Self { line, message: message.into() }
    }

    pub fn in_file(self, file: &Path) -> ConfigError {
        ConfigError { file: file.to_owned(), line: Some(self.line), message: self.message }
    }
}

/// " Did you mean `model`?", if one of the known names is near enough.
pub(crate) fn did_you_mean<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let allowed = if written.len() > 6 { 2 } else { 1 };
    let written = written.to_lowercase();
    let near = known.into_iter().find(|name| {
        name.len().abs_diff(written.len()) <= allowed
            && strsim::osa_distance(&written, &name.to_lowercase()) <= allowed
    });
    near.map(|name| format!(" Did you mean `{name}`?")).unwrap_or_default()
}

/// Gives one warning for each kind that comes many times, so that they do not bury the rest.
pub(crate) fn summarised(warnings: Vec<String>) -> Vec<String> {
    const MAX_ALIKE: usize = 2;
    static PLACE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^.*?: |[^`\s]*\.(\w+`)").expect("it is valid"));
    let mut kinds: IndexMap<String, Vec<String>> = IndexMap::new();
    for warning in warnings {
        let kind = PLACE.replace_all(&warning, "$1").into_owned();
        kinds.entry(kind).or_default().push(warning);
    }
    let summarise = |alike: Vec<String>| match alike.len() {
        ..=MAX_ALIKE => alike,
        count => vec![format!("{} ({} more places are like it.)", alike[0], count - 1)],
    };
    kinds.into_values().flat_map(summarise).collect()
}
