//! Lists agents, skills, loops and config sections, and works out changes to them.
//!
//! Nothing is written here. A change becomes a [`Proposal`], and the whole project is loaded with it
//! in its file's place before anyone is asked to agree to it.

mod entries;
mod front_matter;
mod propose;

use std::path::{Path, PathBuf};

pub use front_matter::markdown_file;

use crate::{ConfigError, Dirs, LoopError, Settings};

const CONFIG_FILE: &str = "porthole.json";
const OWN_FOLDER: &str = ".porthole";

pub struct Manager<'a> {
    pub dirs: &'a Dirs,
    pub root: &'a Path,
    pub settings: &'a Settings,
}

/// A file as it is, and as it would be. `None` means that there is none.
#[derive(Clone, Debug)]
pub struct Proposal {
    pub path: PathBuf,
    pub before: Option<Vec<u8>>,
    pub after: Option<String>,
    /// All of the project's settings that would then need trust.
    pub needs_trust: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum ConfigChangeError {
    #[error("{0:?} cannot be a name. Use 1 to 64 letters, digits, dashes and underscores")]
    BadName(String),
    #[error("There is a {kind} {name} already ({place}). Update it, or choose another name")]
    Exists { kind: &'static str, name: String, place: String },
    #[error("There is no {kind} {name:?}. These exist: {known}")]
    Unknown { kind: &'static str, name: String, known: String },
    #[error(
        "The {kind} {name} is read-only here ({place}): Porthole writes only the project's \
         porthole.json and .porthole/. Create one under another name"
    )]
    ReadOnly { kind: &'static str, name: String, place: String },
    #[error("A {0} needs {1}")]
    Missing(&'static str, &'static str),
    #[error("`{0}` is not one of the settings of loops. Change a loop with the loop tool or page")]
    NoLoopSetting(String),
    #[error("That would change nothing in {0}")]
    NoChange(String),
    #[error("Nothing was written, since this would be wrong: {0}")]
    Diagnostic(String),
    #[error(transparent)]
    Loop(#[from] LoopError),
    #[error(transparent)]
    File(#[from] ConfigError),
}

impl Manager<'_> {
    fn config_file(&self) -> PathBuf {
        self.root.join(CONFIG_FILE)
    }

    fn shown(&self, path: &Path) -> String {
        path.strip_prefix(self.root).unwrap_or(path).display().to_string()
    }
}
