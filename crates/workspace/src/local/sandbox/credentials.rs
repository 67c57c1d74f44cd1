//! Keeps the person's keys and logins from commands, and tells a command that missed one.

use std::path::{Path, PathBuf};

use porthole_protocol::Credentials;
use porthole_text::{Redacted, Secret};

use super::home::{Home, is_private};
use super::variables::SecretVariables;
use crate::SandboxLimits;
use crate::local::environment::Environment;

/// What ssh, git and others print when they find no login, and name no path.
const SIGNS: [&str; 10] = [
    "Permission denied (publickey",
    "Host key verification failed",
    "could not read Username",
    "Authentication failed for",
    "Unable to locate credentials",
    "Could not load credentials",
    "default credentials were not found",
    "gh auth login",
    "code E401",
    "code ENEEDAUTH",
];
const NO_SIGNATURE: &str = "[The sandbox keeps the user's signing key from this command. Do not \
    switch signing off: run it with unsandboxed: true, which asks the user.]\n";
const MOST_NAMES: usize = 5;

/// A project's own settings may name the variable that holds a registry's token.
const PROJECT_SETTINGS: [&str; 3] = [".npmrc", ".yarnrc.yml", "bunfig.toml"];

pub(super) struct Logins {
    pub home: Home,
    variables: SecretVariables,
    root: PathBuf,
}

impl Logins {
    pub fn find(root: &Path, environment: &Environment) -> Self {
        let (home, variables) = (Home::find(root, environment), SecretVariables::find(environment));
        Self { home, variables, root: root.to_owned() }
    }

    /// Those that a command may be given, and might print.
    pub fn secrets(&self, settings: &[(PathBuf, Redacted)]) -> Vec<Secret> {
        let of_files = settings.iter().flat_map(|(_, redacted)| &redacted.secrets);
        self.variables.secrets().chain(of_files).cloned().collect()
    }

    /// The settings of package managers and of git that hold a login.
    pub fn settings(&self) -> Vec<(PathBuf, Redacted)> {
        let redact = |path: PathBuf| {
            let text = String::from_utf8_lossy(&std::fs::read(&path).ok()?).into_owned();
            let redacted =
                porthole_text::redact_logins(&path.file_name()?.to_string_lossy(), &text);
            (!redacted.secrets.is_empty()).then_some((path, redacted))
        };
        self.home.registry_settings().into_iter().filter_map(redact).collect()
    }

    /// Each variable's name, and whether it has to stay set.
    pub fn withheld_variables(&self, limits: &SandboxLimits) -> Vec<(String, bool)> {
        self.variables.withheld(limits, || {
            let of_project = PROJECT_SETTINGS.iter().map(|name| self.root.join(name));
            let files = self.home.registry_settings().into_iter().chain(of_project);
            let files = files.filter(|file| file.is_file());
            files.filter_map(|file| std::fs::read_to_string(file).ok()).collect()
        })
    }

    /// For a command whose line or whose last output shows that it looked for something hidden.
    pub fn notice(&self, limits: &SandboxLimits, line: &str, output: &str, failed: bool) -> String {
        if output.contains("failed to sign the data") || output.contains("Couldn't load public key")
        {
            return NO_SIGNATURE.to_owned();
        } else if limits.credentials == Credentials::All {
            return String::new();
        }
        let is_wanted = |name: &String| {
            [format!("${name}"), format!("${{{name}")].iter().any(|used| line.contains(used))
                || failed && output.contains(name)
        };
        let mut hidden = Vec::new();
        if self.variables.names().any(is_wanted) {
            let withheld = self.withheld_variables(limits).into_iter().map(|(name, _)| name);
            hidden.extend(withheld.filter(is_wanted).map(|name| format!("${name}")));
        }
        if failed || output.contains("No such file") || output.contains("ENOENT") {
            hidden.extend(self.hidden_paths_in(&format!("{line}\n{output}"), limits));
        }
        if hidden.is_empty() && SIGNS.iter().any(|sign| output.contains(sign)) {
            hidden
                .push("the user's keys and logins, such as ~/.ssh, ~/.gnupg and ~/.aws".to_owned());
        }
        if hidden.is_empty() {
            return String::new();
        }
        hidden.truncate(MOST_NAMES);
        format!(
            "[The sandbox hid {} from this command. If it needs that, run it alone on its line with \
             network: true (for git, ssh, gh or a cloud's tool), or else with unsandboxed: true. \
             Both ask the user.]\n",
            hidden.join(", ")
        )
    }

    fn hidden_paths_in(&self, text: &str, limits: &SandboxLimits) -> Vec<String> {
        let Some(home) = self.home.folder() else { return Vec::new() };
        let starts = [format!("{}/.", home.display()), "~/.".to_owned(), "$HOME/.".to_owned()];
        let rests = starts.iter().flat_map(|start| text.split(start.as_str()).skip(1));
        let ends_path = |letter: char| letter.is_whitespace() || "'\":,;)".contains(letter);
        let mut names: Vec<&str> = rests.filter_map(|rest| rest.split(ends_path).next()).collect();
        if names.is_empty() {
            return Vec::new();
        }
        let view = self.home.view(limits);
        let is_hidden =
            |path: PathBuf| path.exists() && is_private(&view, &super::layout::real_path(&path));
        names.retain(|name| is_hidden(home.join(format!(".{name}"))));
        names.sort_unstable();
        names.dedup();
        names.into_iter().map(|name| format!("~/.{name}")).collect()
    }
}
