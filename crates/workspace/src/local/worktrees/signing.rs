//! The commit that is merged, which is signed where the person's git config says so.

use super::git::GitCommand;
use super::{Repository, Result, WorktreeError};

/// How gpg and ssh-keygen find their keys, their agents and a place to ask for a passphrase.
const SIGNING_VARIABLES: [&str; 12] = [
    "DBUS_SESSION_BUS_ADDRESS",
    "DISPLAY",
    "GNUPGHOME",
    "GPG_TTY",
    "SSH_ASKPASS",
    "SSH_ASKPASS_REQUIRE",
    "SSH_AUTH_SOCK",
    "TERM",
    "USER",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "XDG_RUNTIME_DIR",
];

const PROGRAM_KEYS: &str = r"^gpg\.(.*\.)?(program|defaultkeycommand)$";

pub(super) fn with_signing_variables(mut call: GitCommand) -> GitCommand {
    for name in SIGNING_VARIABLES {
        if let Some(value) = std::env::var_os(name) {
            call = call.env(name, value);
        }
    }
    call
}

impl Repository {
    /// Gives `commit` again, with `message` if there is one, and with the person's signature.
    pub async fn finalize(&self, commit: &str, message: Option<&str>) -> Result<String> {
        let signs =
            self.git.call(["config", "--type=bool", "commit.gpgSign"]).optional_line().await?;
        let signs = signs.as_deref() == Some("true");
        let own_message = self.message_of(commit).await?;
        let message = message.map_or(own_message.as_str(), str::trim);
        if !signs && message == own_message {
            return Ok(commit.to_owned());
        }
        let (tree, parent) = (format!("{commit}^{{tree}}"), format!("{commit}^"));
        let call = self.git.commit_call(&tree, &[&parent], message).await;
        if !signs {
            return call.line().await;
        }
        if let Some(key) = self.own_signing_program().await? {
            return Err(WorktreeError::UntrustedSigner(key));
        }
        with_signing_variables(call).arg("--gpg-sign").line().await.map_err(|error| match error {
            WorktreeError::Failed { said, .. } => WorktreeError::NotSigned(said),
            other => other,
        })
    }

    /// The key by which the repository's own config names a program that signing would run.
    async fn own_signing_program(&self) -> Result<Option<String>> {
        let list = ["config", "--show-scope", "--name-only", "--get-regexp", PROGRAM_KEYS];
        let keys = self.git.call(list).optional_line().await?.unwrap_or_default();
        let mut keys = keys.lines().filter_map(|line| line.split_once('\t'));
        let own = keys.find(|(scope, _)| matches!(*scope, "local" | "worktree"));
        Ok(own.map(|(_, key)| key.to_owned()))
    }

    pub(super) async fn message_of(&self, commit: &str) -> Result<String> {
        self.git.call(["log", "-1", "--format=%B", commit, "--"]).line().await
    }
}
