//! The variables that Porthole was started with, and those that its commands get.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// Nobody is at a terminal: programs must not page, prompt, open windows or hold output back.
const UNATTENDED: [(&str, &str); 7] = [
    ("BROWSER", "none"),
    ("GIT_EDITOR", "true"),
    ("GIT_PAGER", "cat"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("PAGER", "cat"),
    ("PYTHONUNBUFFERED", "1"),
    ("TERM", "dumb"),
];

const TERMINAL: [(&str, &str); 3] =
    [("TERM", "xterm-256color"), ("COLORTERM", "truecolor"), ("TERM_PROGRAM", "Porthole")];

/// How the variables begin that describe Porthole's own window, or the terminal that started it.
const NOT_FOR_A_TERMINAL: [&str; 10] = [
    "ITERM_",
    "KITTY_",
    "TERM_PROGRAM_VERSION",
    "TERM_SESSION_ID",
    "TMUX_PANE",
    "VSCODE_",
    "VTE_VERSION",
    "WEBKIT_DISABLE_",
    "WEZTERM_",
    "ZELLIJ",
];

/// A shorter key is a stand-in for a local server, such as "ollama", and may well be in `PATH`.
const MIN_KEY_LENGTH: usize = 12;

#[derive(Clone, Debug)]
pub(super) struct Environment(pub(super) BTreeMap<OsString, OsString>);

impl Environment {
    pub(super) fn of_this_process() -> Self {
        Self(std::env::vars_os().collect())
    }

    pub(super) fn text(&self, name: &str) -> Option<&str> {
        self.0.get(OsStr::new(name))?.to_str()
    }

    /// The variable's value, if that is an absolute path.
    pub(super) fn path(&self, name: &str) -> Option<PathBuf> {
        let path = Path::new(self.0.get(OsStr::new(name))?);
        path.is_absolute().then(|| path.to_owned())
    }

    /// The absolute folders on the `PATH`. A relative one would let a project supply `bwrap`.
    pub(super) fn program_folders(&self) -> impl Iterator<Item = PathBuf> {
        let list = self.0.get(OsStr::new("PATH"));
        list.into_iter().flat_map(std::env::split_paths).filter(|folder| folder.is_absolute())
    }

    pub(super) fn find_program(&self, name: &str) -> Option<PathBuf> {
        self.program_folders().find_map(|folder| which::which(folder.join(name)).ok())
    }

    pub(super) fn for_command(&self, secret_names: &[String]) -> BTreeMap<OsString, OsString> {
        let mut variables = self.without(secret_names);
        variables.extend(UNATTENDED.map(|(name, value)| (name.into(), value.into())));
        variables
    }

    pub(super) fn for_terminal(&self, secret_names: &[String]) -> BTreeMap<OsString, OsString> {
        let mut variables = self.without(secret_names);
        variables.retain(|name, _| {
            let name = name.to_string_lossy();
            !["COLUMNS", "LINES", "SHLVL", "STY", "TMUX"].contains(&name.as_ref())
                && !NOT_FOR_A_TERMINAL.iter().any(|start| name.starts_with(start))
        });
        variables.extend(TERMINAL.map(|(name, value)| (name.into(), value.into())));
        // With no locale, a shell garbles all that is not ASCII.
        if ["LC_ALL", "LC_CTYPE", "LANG"].iter().all(|name| self.text(name).is_none()) {
            let locale = if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" };
            variables.insert("LANG".into(), locale.into());
        }
        variables
    }

    /// Leaves out the variables that hold keys, and any other that has a copy of one.
    fn without(&self, secret_names: &[String]) -> BTreeMap<OsString, OsString> {
        let keys: Vec<&str> = secret_names
            .iter()
            .filter_map(|name| self.text(name))
            .filter(|key| key.len() >= MIN_KEY_LENGTH)
            .collect();
        let mut variables = self.0.clone();
        variables.retain(|name, value| {
            let is_named = secret_names.iter().any(|secret| name == secret.as_str());
            !is_named && !keys.iter().any(|key| value.to_string_lossy().contains(key))
        });
        variables
    }
}

/// This process's, without its keys.
pub(crate) fn environment_without(secret_names: &[String]) -> BTreeMap<OsString, OsString> {
    Environment::of_this_process().without(secret_names)
}
