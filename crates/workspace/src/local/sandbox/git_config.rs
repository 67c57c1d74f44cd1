//! The user's git config: the files that it is made of, and how it signs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::local::checkpoints::Stamp;
use crate::local::environment::Environment;

/// The config keys that name a file or a folder that git needs.
const PATH_KEYS: [&str; 7] = [
    "blame.ignorerevsfile",
    "commit.template",
    "core.attributesfile",
    "core.excludesfile",
    "core.hookspath",
    "gpg.ssh.allowedsignersfile",
    "init.templatedir",
];

#[derive(Default)]
pub(super) struct GitConfig {
    /// All settings, with the repository's, which whoever made the repository may have written.
    all: HashMap<String, String>,
    /// The user's and the system's settings alone.
    own: HashMap<String, String>,
    /// The files that `own` was read from.
    pub files: Vec<PathBuf>,
    stamps: Vec<(PathBuf, Option<Stamp>)>,
    home: PathBuf,
}

impl GitConfig {
    /// The config is empty where there is no git. Listing it runs none of the programs in it.
    pub fn read(root: &Path, environment: &Environment) -> Self {
        let home = environment.path("HOME").unwrap_or_default();
        let mut config = Self { home: home.clone(), ..Self::default() };
        let listing = environment.find_program("git").and_then(|git| {
            let mut git = Command::new(git);
            git.args(["config", "--list", "--null", "--show-scope", "--show-origin"]);
            git.current_dir(root).env_clear().envs(&environment.0).stdin(Stdio::null());
            git.output().ok()
        });
        let listing = listing.map(|output| output.stdout).unwrap_or_default();
        let listing = String::from_utf8_lossy(&listing);
        let fields: Vec<&str> = listing.split('\0').collect();
        let mut watched = vec![home.join(".gitconfig"), home.join(".config/git/config")];
        for [scope, origin, setting] in fields.as_chunks().0 {
            let (key, value) = setting.split_once('\n').unwrap_or((setting, "true"));
            let file = origin.strip_prefix("file:").map(|file| root.join(file));
            config.all.insert(key.to_owned(), value.to_owned());
            if ["global", "system"].contains(scope) {
                config.own.insert(key.to_owned(), value.to_owned());
                config.files.extend(file.clone());
            }
            watched.extend(file);
        }
        config.files.dedup();
        watched.dedup();
        config.stamps = watched.into_iter().map(|file| (file.clone(), stamp(&file))).collect();
        config
    }

    pub fn is_current(&self) -> bool {
        self.stamps.iter().all(|(file, then)| stamp(file) == *then)
    }

    pub fn needed_paths(&self) -> Vec<PathBuf> {
        let named = PATH_KEYS.iter().filter_map(|key| self.own.get(*key));
        let named = named.map(|path| self.expand(path)).filter(|path| path.is_absolute());
        named.chain(self.files.iter().cloned()).collect()
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.all.get(key).map(String::as_str)
    }

    /// Use this for a setting that names a program to run outside the sandbox.
    pub fn get_own(&self, key: &str) -> Option<&str> {
        self.own.get(key).map(String::as_str)
    }

    pub fn signs(&self) -> bool {
        let is_on = |key| {
            let value = self.get(key).unwrap_or_default().to_ascii_lowercase();
            ["1", "on", "true", "yes"].contains(&value.as_str())
        };
        is_on("commit.gpgsign") || is_on("tag.gpgsign") || self.get("user.signingkey").is_some()
    }

    pub fn expand(&self, path: &str) -> PathBuf {
        path.strip_prefix("~/").map_or_else(|| path.into(), |rest| self.home.join(rest))
    }
}

fn stamp(file: &Path) -> Option<Stamp> {
    file.metadata().ok().as_ref().map(Stamp::of)
}
