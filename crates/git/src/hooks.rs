//! The repository's hooks. They run files that an agent can write, so they run in the sandbox.

use std::path::PathBuf;
use std::time::Duration;

use porthole_protocol::{ErrorCode, GitRefusal, failure};
use porthole_workspace::{Ending, Watch};
use shell_words::quote;

use crate::tasks::{Halt, Job, Step};

const TIMEOUT: Duration = Duration::from_secs(30 * 60);

/// A command that did not exit with 0.
pub(crate) struct Failed {
    pub ending: String,
    pub output: String,
}

impl Job {
    pub fn hook(&self, name: &str) -> Option<&PathBuf> {
        self.repo.checkout.hooks.iter().find(|hook| hook.ends_with(name))
    }

    /// Does nothing where there is no such hook.
    pub async fn run_hook(&self, name: &str, arguments: &[&str], input: &str) -> Step<()> {
        let Some(hook) = self.hook(name) else { return Ok(()) };
        let index = self.repo.checkout.git_folder.join("index");
        // Porthole pushes the Git LFS objects itself, since the sandbox has no credentials.
        let line = format!(
            "printf %s {} | GIT_INDEX_FILE={} GIT_LFS_SKIP_PUSH=1 {} {}",
            quote(input),
            quote(&index.to_string_lossy()),
            quote(&hook.to_string_lossy()),
            shell_words::join(arguments)
        );
        match self.in_sandbox(&format!("Running the {name} hook"), name, &line).await? {
            Some(Failed { ending, output }) => Err(Halt::Refused(
                GitRefusal::Hook,
                format!("The {name} hook failed ({ending})"),
                output,
            )),
            None => Ok(()),
        }
    }

    /// Runs a hook that follows the work, and so cannot refuse it. Gives the task's summary.
    pub async fn after(&self, name: &str, arguments: &[&str], summary: String) -> String {
        match self.run_hook(name, arguments, "").await {
            Ok(()) => summary,
            Err(Halt::Stopped) => format!("{summary}. The {name} hook was stopped"),
            Err(Halt::Refused(_, message, _)) => format!("{summary}. {message}"),
        }
    }

    /// Runs a line of Porthole's own at the top of the checkout, with the rights of a gate. The
    /// rules judge it by `name`.
    pub async fn in_sandbox(&self, step: &str, name: &str, line: &str) -> Step<Option<Failed>> {
        self.running.begin(step);
        let checkout = &self.repo.checkout;
        let mut command = Box::pin(self.project.accepted_command(name)).await?;
        command.line = format!("cd {} && {line}", quote(&checkout.top.to_string_lossy()));
        if let Some(limits) = &mut command.limits {
            limits.readable.extend(checkout.hooks_read.iter().cloned());
        }
        let print = |text: &str| self.running.print(text);
        let watch = Watch { timeout: TIMEOUT, cancel: &self.running.stop, output: &print };
        let finished =
            self.repo.workspace.run(command, watch).await.map_err(failure(ErrorCode::Files))?;
        let ending = match finished.ending {
            Ending::Exited(0) => return Ok(None),
            Ending::Cancelled => return Err(Halt::Stopped),
            Ending::Exited(code) => format!("exit {code}"),
            Ending::TimedOut => "timed out".to_owned(),
            Ending::Flooded => "it printed too much".to_owned(),
        };
        let output = self.project.hide_passwords(finished.output.trim().to_owned())?;
        Ok(Some(Failed { ending, output }))
    }
}
