//! Keeps the user's keys and logins from commands, and tells a command that missed one.

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use porthole_protocol::Credentials;
use porthole_text::{Redacted, Secret};

use super::git_config::GitConfig;
use super::home::Home;
use super::layout::{Exposure, SandboxContext, real_path};
use super::variables::SecretVariables;
use crate::SandboxLimits;
use crate::local::LocalOptions;
use crate::local::environment::Environment;

/// What ssh, git and others print when they find no login, and name no path.
const MISSING_LOGIN_MESSAGES: [&str; 10] = [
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
const NO_SIGNATURE: &str = "[The commit could not be signed from the sandbox. Do not switch \
    signing off: run it with unsandboxed: true, which asks the user.]\n";
const MAX_NAMES: usize = 5;

/// A project's own settings may name the variable that holds a registry's token.
const PROJECT_SETTINGS: [&str; 3] = [".npmrc", ".yarnrc.yml", "bunfig.toml"];

/// What one command was confined to.
pub(super) struct Confinement {
    pub limits: SandboxLimits,
    pub context: Arc<SandboxContext>,
}

pub(super) struct CredentialGuard {
    pub home: Home,
    variables: SecretVariables,
    root: PathBuf,
    environment: Environment,
    git: Mutex<Option<Arc<GitConfig>>>,
}

impl CredentialGuard {
    pub fn find(options: &LocalOptions, environment: &Environment) -> Self {
        Self {
            home: Home::find(options, environment),
            variables: SecretVariables::find(environment),
            root: options.root.clone(),
            environment: environment.clone(),
            git: Mutex::default(),
        }
    }

    /// The config is read again when one of its files has changed.
    pub fn git_config(&self) -> Arc<GitConfig> {
        let mut kept = self.git.lock();
        let current = kept.take().filter(|config| config.is_current());
        let read = || Arc::new(GitConfig::read(&self.root, &self.environment));
        Arc::clone(kept.insert(current.unwrap_or_else(read)))
    }

    /// The secrets that a command may be given, and might print.
    pub fn secrets(&self, settings: &[(PathBuf, Redacted)]) -> Vec<Secret> {
        let of_files = settings.iter().flat_map(|(_, redacted)| &redacted.secrets);
        self.variables.secrets().chain(of_files).cloned().collect()
    }

    /// The settings of package managers and of git that hold a login.
    pub fn settings(&self) -> Vec<(PathBuf, Redacted)> {
        let redact = |path: PathBuf| {
            let text = String::from_utf8_lossy(&std::fs::read(&path).ok()?).into_owned();
            let redacted =
                porthole_text::redact_credentials(&path.file_name()?.to_string_lossy(), &text);
            (!redacted.secrets.is_empty()).then_some((path, redacted))
        };
        let mut files = self.home.registry_settings();
        files.extend(self.git_config().files.iter().map(|file| real_path(file)));
        files.sort();
        files.dedup();
        files.into_iter().filter_map(redact).collect()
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

    /// What to tell a command whose line or last output shows that it looked for something hidden.
    pub fn notice(
        &self,
        Confinement { limits, context }: &Confinement,
        line: &str,
        output: &str,
        failed: bool,
    ) -> String {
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
            hidden.extend(self.hidden_paths_in(&format!("{line}\n{output}"), limits, context));
        }
        if hidden.is_empty() && MISSING_LOGIN_MESSAGES.iter().any(|sign| output.contains(sign)) {
            hidden
                .push("the user's keys and logins, such as ~/.ssh, ~/.gnupg and ~/.aws".to_owned());
        }
        if hidden.is_empty() {
            return String::new();
        }
        hidden.truncate(MAX_NAMES);
        format!(
            "[The sandbox hid {} from this command. If it needs a path, name it on the line, as in \
             `ls PATH && …`. For a login, run it alone on its line with network: true (for git, ssh, \
             gh or a cloud's tool), or else with unsandboxed: true. Each asks the user.]\n",
            hidden.join(", ")
        )
    }

    fn hidden_paths_in(
        &self,
        text: &str,
        limits: &SandboxLimits,
        context: &SandboxContext,
    ) -> Vec<String> {
        let Some(home) = self.home.folder() else { return Vec::new() };
        let ends_path = |letter: char| letter.is_whitespace() || "'\"`‘’:,;=()[]".contains(letter);
        let place_of = |word: &str| {
            let in_home = word.strip_prefix("~/").or_else(|| word.strip_prefix("$HOME/"));
            let path = in_home.map_or_else(|| self.root.join(word), |rest| home.join(rest));
            let may_leave = in_home.is_some() || word.starts_with(['/', '.']);
            may_leave.then(|| real_path(&path))
        };
        let words = text.split(ends_path).filter(|word| word.contains('/'));
        let mut paths: Vec<PathBuf> = words.filter_map(place_of).collect();
        paths.retain(|path| !path.starts_with(&self.root) && !self.root.starts_with(path));
        paths.retain(|path| self.home.may_hide(path) && path.exists());
        if paths.is_empty() {
            return Vec::new();
        }
        let view = self.home.view(limits, &self.git_config().needed_paths());
        let layout = context.layout(limits, &[], view);
        paths.retain(|path| layout.exposure(path) == Exposure::Private);
        paths.sort_unstable();
        paths.dedup();
        let shown = |path: &PathBuf| match path.strip_prefix(home) {
            Ok(name) => format!("~/{}", name.display()),
            Err(_) => path.display().to_string(),
        };
        paths.iter().map(shown).collect()
    }
}
