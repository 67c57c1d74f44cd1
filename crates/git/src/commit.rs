//! Commits, and the end of a merge or a rebase.

use bstr::ByteSlice;
use porthole_protocol::{Comparison, ErrorCode, GitOperation, GitRefusal, failure};
use porthole_workspace::GitRun;
use shell_words::quote;

use crate::Result;
use crate::hooks::Failed;
use crate::repo::{Repo, reading, writing};
use crate::tasks::{Halt, Job, Step, refusal, succeeded};

const MAX_MESSAGE_BYTES: usize = 20_000;
const MESSAGE_FILE: &str = "COMMIT_EDITMSG";

impl Repo {
    /// A file of the git folder. An agent may have put a symlink to a secret there, which is refused.
    pub async fn git_file(&self, name: &str) -> Result<Option<String>> {
        let file = self.checkout.git_folder.join(name);
        if self.workspace.resolve(&file).await.map_err(failure(ErrorCode::Files))? != file {
            return Ok(None);
        }
        let content = self.workspace.read(&file, 10 * MAX_MESSAGE_BYTES as u64).await;
        Ok(content.ok().map(|bytes| bytes.to_str_lossy().into_owned()))
    }
}

impl Job {
    pub async fn commit(&self, message: &str) -> Step<String> {
        let message = message.trim();
        if message.is_empty() || message.len() > MAX_MESSAGE_BYTES || message.contains('\0') {
            return Err(refusal("Write a commit message, of at most 20,000 characters"));
        }
        self.check_committable().await?;
        // Before the hooks, which can take minutes.
        self.repo.run(reading(&["var", "GIT_COMMITTER_IDENT"])).await?;
        self.run_hook("pre-commit", &[], "").await?;
        let message = self.through_message_hooks(message).await?;
        self.check_committable().await?;

        let before = self.repo.commit_of("HEAD").await?;
        let commit = writing(&["commit", "--quiet", "--file", "-"], message.into_bytes());
        match self.stoppable("Committing", GitRun { signs: true, ..commit }).await {
            Ok(output) => drop(succeeded(output, "Git could not commit")?),
            // The stop came too late.
            Err(Halt::Stopped) if self.repo.commit_of("HEAD").await? != before => {}
            Err(halt) => return Err(halt),
        }
        let made = self.repo.text(&["log", "-1", "--format=%h %s"]).await?;
        Ok(self.after("post-commit", &[], format!("Committed {made}")).await)
    }

    async fn check_committable(&self) -> Step<()> {
        let status = self.repo.status().await?;
        if status.has(Comparison::Conflict) {
            return Err(refusal("Resolve the conflicts first, and mark each file as resolved"));
        }
        let is_merge = self.repo.checkout.operation == Some(GitOperation::Merge);
        if !status.has(Comparison::Staged) && !is_merge {
            return Err(refusal("Nothing is staged. Stage a file or a hunk first"));
        }
        Ok(())
    }

    /// Gives the message as the hooks leave it.
    async fn through_message_hooks(&self, message: &str) -> Step<String> {
        if self.hook("prepare-commit-msg").or(self.hook("commit-msg")).is_none() {
            return Ok(message.to_owned());
        }
        let file = self.repo.checkout.git_folder.join(MESSAGE_FILE).to_string_lossy().into_owned();
        let write = format!("printf '%s\\n' {} > {}", quote(message), quote(&file));
        if let Some(Failed { output, .. }) =
            self.in_sandbox("Committing", "commit-msg", &write).await?
        {
            return Err(refusal(format!("The message could not be given to the hooks. {output}")));
        }
        self.run_hook("prepare-commit-msg", &[&file, "message"], "").await?;
        self.run_hook("commit-msg", &[&file], "").await?;
        let left = self.repo.git_file(MESSAGE_FILE).await?;
        left.ok_or_else(|| refusal("A hook removed the commit message. Check the hooks"))
    }

    /// It runs in the sandbox, since a rebase's list of steps can hold commands.
    pub async fn go_on(&self) -> Step<String> {
        let name = self.operation()?;
        if self.repo.status().await?.has(Comparison::Conflict) {
            return Err(refusal("Resolve the conflicts first, and mark each file as resolved"));
        }
        let line = format!("git {name} --continue");
        let failed = self.in_sandbox(&format!("Continuing the {name}"), &line, &line).await?;
        let Some(Failed { output, .. }) = failed else {
            return Ok(format!("Continued the {name}"));
        };
        let message = match self.repo.status().await?.has(Comparison::Conflict) {
            true => format!("The {name} went on, and has stopped at more conflicts"),
            false => format!("The {name} could not go on"),
        };
        Err(Halt::Refused(GitRefusal::Other, message, output))
    }

    pub async fn abort(&self) -> Step<String> {
        let name = self.operation()?;
        let abort = self.checking_out(&[name, "--abort"]);
        let output = self.uninterrupted(&format!("Aborting the {name}"), abort).await?;
        succeeded(output, &format!("Git could not abort the {name}"))?;
        Ok(format!("Aborted the {name}"))
    }

    fn operation(&self) -> Step<&'static str> {
        let operation = self.repo.checkout.operation;
        operation
            .map(GitOperation::command)
            .ok_or_else(|| refusal("No merge or rebase is in progress"))
    }
}
