//! Finds plugin files. The script crate interprets them.

use std::path::{Path, PathBuf};

use crate::definitions::children;
use crate::file;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PluginFile {
    pub path: PathBuf,
    /// The source as it was when the user trusted it.
    pub source: String,
}

/// Only Porthole's own folder counts: other agents' plugins are written for other hosts.
pub(crate) fn under(base: &Path, warnings: &mut Vec<String>) -> Vec<PluginFile> {
    let is_script = |path: &PathBuf| {
        let extension = path.extension().unwrap_or_default();
        extension.eq_ignore_ascii_case("js") || extension.eq_ignore_ascii_case("mjs")
    };
    let paths = ["plugin", "plugins"].into_iter().flat_map(|name| children(&base.join(name)));
    let mut plugins = Vec::new();
    for path in paths.filter(is_script) {
        match file::read_lines(&path, warnings) {
            Ok(source) => plugins.extend(source.map(|source| PluginFile { path, source })),
            Err(error) => warnings.push(error.to_string()),
        }
    }
    plugins
}
