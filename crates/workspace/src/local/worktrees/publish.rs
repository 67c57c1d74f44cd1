//! Pushing a branch, and opening a pull request for it.

use tokio::process::Command;

use super::git::{Git, GitCommand};
use super::{Repository, Result, WorktreeError, lfs};
use crate::local::environment::Environment;
use crate::local::git::run::configure;

pub struct PullRequest<'a> {
    pub branch: &'a str,
    pub target: &'a str,
    pub title: &'a str,
    pub body: &'a str,
    /// Variables of Porthole's own environment that hold provider keys.
    pub secret_variables: &'a [String],
}

/// Nobody can answer a prompt, so a sign-in that needs one fails at once.
const NO_PROMPTS: [(&str, &str); 7] = [
    ("GCM_INTERACTIVE", "never"),
    ("GH_NO_UPDATE_NOTIFIER", "1"),
    ("GH_PROMPT_DISABLED", "1"),
    ("GIT_ASKPASS", ""),
    ("NO_COLOR", "1"),
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "force"),
];

impl Git {
    /// Git or `gh` with the person's environment, which holds their way to sign in.
    pub(super) fn online(
        &self,
        program: &str,
        environment: &Environment,
        secret_variables: &[String],
    ) -> Result<Command> {
        let path = environment.find_program(program);
        let mut command =
            Command::new(path.ok_or_else(|| WorktreeError::NotInstalled(program.to_owned()))?);
        command.current_dir(&self.folders.top).env_clear();
        command.envs(environment.for_command(secret_variables)).envs(NO_PROMPTS);
        // Git's messages are matched in English.
        command.env("LC_ALL", "C").env("GIT_WORK_TREE", &self.folders.top);
        command.env("GIT_DIR", &self.folders.own).env("GIT_COMMON_DIR", &self.folders.common);
        command.env_remove("GH_FORCE_TTY").env_remove("CLICOLOR_FORCE");
        let mut settings = self.settings.clone();
        settings.retain(|(key, _)| lfs::OFFLINE.iter().all(|(offline, _)| key != offline));
        // An `ext::` URL is a command line.
        settings.push(("protocol.ext.allow".into(), "never"));
        configure(&mut command, &settings);
        Ok(command)
    }
}

impl Repository {
    /// Gives its URL. For a branch that has one already, the push updates it.
    pub async fn open_pull_request(&self, request: &PullRequest<'_>) -> Result<String> {
        self.publish(request, &Environment::of_this_process()).await
    }

    pub(super) async fn publish(
        &self,
        request: &PullRequest<'_>,
        environment: &Environment,
    ) -> Result<String> {
        let PullRequest { branch, target, title, body, secret_variables } = *request;
        let call = |program: &'static str, words: &[&str]| {
            let command = self.git.online(program, environment, secret_variables)?;
            Ok::<_, WorktreeError>(GitCommand::new(program, command, words))
        };
        let which = ["--head", branch, "--base", target];
        let list = [&["pr", "list", "--json", "url", "--jq", ".[].url"][..], &which].concat();
        // First, so that nothing is pushed where gh is missing or signed out.
        let open = call("gh", &list)?.line().await?;

        let upstream =
            self.git.call(["config", &format!("branch.{target}.remote")]).optional_line().await?;
        let remote = upstream.filter(|name| name != ".").unwrap_or_else(|| "origin".to_owned());
        // This is the work of the pre-push hook, and no hook runs.
        if self.git.has_lfs_objects() {
            call("git", &["lfs", "push", "--", &remote, branch])?.bytes().await?;
        }
        let refs = format!("refs/heads/{branch}:refs/heads/{branch}");
        call("git", &["push", "--force-with-lease", "--", &remote, &refs])?.bytes().await?;
        let url = if open.is_empty() {
            let create = [&["pr", "create", "--title", title, "--body-file", "-"][..], &which];
            call("gh", &create.concat())?.input(body).line().await?
        } else {
            open
        };
        Ok(url.lines().last().unwrap_or_default().to_owned())
    }
}
