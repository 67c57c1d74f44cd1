//! Long work: it shows its progress, can be stopped, and a checkout does one at a time.

use std::collections::HashMap;
use std::sync::Arc;

use bstr::ByteSlice;
use parking_lot::Mutex;
use porthole_models::secret_variables;
use porthole_project::LoadedProject;
use porthole_protocol::request::{GetGitProgress, RunGitTask, StopGitTask};
use porthole_protocol::{ErrorCode, Failure, GitOutcome, GitProgress, GitRefusal, GitTask, Handle};
use porthole_workspace::{GitOutput, GitRun};
use tokio_util::sync::CancellationToken;

use crate::explain::explain;
use crate::repo::{Repo, key_of, writing};
use crate::{Repositories, Result};

const MAX_PROGRESS_BYTES: usize = 4000;
const MAX_OUTPUT_LINES: usize = 300;
const MAX_OUTPUT_BYTES: usize = 20_000;

/// The running tasks, by their workspaces' keys.
#[derive(Default)]
pub(crate) struct Tasks(Mutex<HashMap<String, Arc<Running>>>);

pub(crate) struct Running {
    progress: Mutex<GitProgress>,
    pub stop: CancellationToken,
}

/// Frees the checkout when it is dropped.
struct Claim<'a>(&'a Tasks, String);

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.0.0.lock().remove(&self.1);
    }
}

impl Tasks {
    pub fn check_idle(&self, key: &str) -> Result<()> {
        if self.0.lock().contains_key(key) { Err(busy()) } else { Ok(()) }
    }

    fn claim(&self, key: String, running: &Arc<Running>) -> Result<Claim<'_>> {
        let mut tasks = self.0.lock();
        if tasks.contains_key(&key) {
            return Err(busy());
        }
        tasks.insert(key.clone(), Arc::clone(running));
        Ok(Claim(self, key))
    }

    fn get(&self, key: &str) -> Option<Arc<Running>> {
        self.0.lock().get(key).cloned()
    }
}

fn busy() -> Failure {
    Failure::new(ErrorCode::Busy, "Git is at work here. Wait for it, or stop it")
}

impl Running {
    pub fn begin(&self, step: &str) {
        *self.progress.lock() = GitProgress { step: step.to_owned(), output: String::new() };
    }

    pub fn print(&self, text: &str) {
        let output = &mut self.progress.lock().output;
        output.push_str(text);
        let surplus = output.floor_char_boundary(output.len().saturating_sub(MAX_PROGRESS_BYTES));
        output.drain(..surplus);
    }
}

/// Why a task did not come to its end.
pub(crate) enum Halt {
    Stopped,
    Refused(GitRefusal, String, String),
}

/// What a step of a task gives.
pub(crate) type Step<T> = std::result::Result<T, Halt>;

impl From<Failure> for Halt {
    fn from(failure: Failure) -> Self {
        refusal(failure.message)
    }
}

pub(crate) fn refusal(message: impl Into<String>) -> Halt {
    Halt::Refused(GitRefusal::Other, message.into(), String::new())
}

pub(crate) fn printed(output: &GitOutput) -> String {
    format!("{}{}", output.stdout.to_str_lossy(), output.stderr).trim().to_owned()
}

pub(crate) struct Job {
    pub repo: Repo,
    pub project: LoadedProject,
    pub running: Arc<Running>,
}

impl Job {
    /// A run that may reach a remote.
    pub fn online(&self, arguments: &[&str]) -> GitRun {
        let secret_variables = secret_variables(&self.project.settings);
        GitRun { network: true, secret_variables, ..writing(arguments, Vec::new()) }
    }

    /// A run that changes the files, for which Git LFS may have to download.
    pub fn checking_out(&self, arguments: &[&str]) -> GitRun {
        GitRun { network: self.repo.checkout.has_lfs, ..self.online(arguments) }
    }

    pub async fn stoppable(&self, step: &str, run: GitRun) -> Step<GitOutput> {
        self.running.begin(step);
        let output = self.running.stop.run_until_cancelled(self.repo.output(run)).await;
        Ok(output.ok_or(Halt::Stopped)??)
    }

    /// For a run that would leave the files half changed if it were stopped.
    pub async fn uninterrupted(&self, step: &str, run: GitRun) -> Step<GitOutput> {
        if self.running.stop.is_cancelled() {
            return Err(Halt::Stopped);
        }
        self.running.begin(step);
        Ok(self.repo.output(run).await?)
    }

    /// Cards and chats are merged by their worktrees' branches.
    pub fn check_not_worktree(&self) -> Step<()> {
        if self.repo.checkout.is_private {
            return Err(refusal(
                "A worktree stays on its branch. Do this in a chat of the project itself",
            ));
        }
        Ok(())
    }
}

/// `failed` is said where nothing more is known.
pub(crate) fn succeeded(output: GitOutput, failed: &str) -> Step<GitOutput> {
    if output.code == Some(0) {
        return Ok(output);
    }
    let said = printed(&output);
    let message = explain(&said).unwrap_or_else(|| failed.to_owned());
    Err(Halt::Refused(GitRefusal::Other, message, said))
}

pub(crate) fn shortened(text: &str) -> String {
    match porthole_text::ends(text, MAX_OUTPUT_LINES, MAX_OUTPUT_BYTES) {
        Some(ends) => {
            format!("{}\n[{} lines left out]\n{}", ends.head, ends.omitted_lines, ends.tail)
        }
        None => text.to_owned(),
    }
}

impl Handle<Repositories> for RunGitTask {
    async fn handle(self, git: &Repositories) -> Result<GitOutcome> {
        let (repo, project) = (git.repo(&self.place).await?, git.project(&self.place).await?);
        git.check_card_at_rest(&self.place).await?;
        let stop = project.projects.closing.child_token();
        let running = Arc::new(Running { progress: Mutex::default(), stop });
        let _claim = {
            let _editing = git.editing.lock().await;
            git.tasks.claim(key_of(repo.workspace.as_ref()), &running)?
        };
        let job = Job { repo, project, running };
        let ended = Box::pin(git.run(&job, &self)).await;
        // A hook may have changed the files, also where it failed.
        let ran_hooks =
            matches!(self.task, GitTask::Commit { .. }) && !job.repo.checkout.hooks.is_empty();
        if ran_hooks || matches!(self.task, GitTask::Continue | GitTask::Abort) {
            git.note_changed_files(&self.place).await?;
        }
        let outcome = match ended {
            Ok(summary) => GitOutcome::Done { summary },
            Err(Halt::Stopped) => GitOutcome::Stopped,
            Err(Halt::Refused(reason, message, output)) => {
                GitOutcome::Refused { reason, message, output: shortened(&output) }
            }
        };
        job.project.mask(outcome).await
    }
}

impl Repositories {
    async fn run(&self, job: &Job, request: &RunGitTask) -> Step<String> {
        let RunGitTask { place, task, confirmed } = request;
        let changes_files = matches!(
            task,
            GitTask::Switch { .. } | GitTask::Pull | GitTask::Continue | GitTask::Abort
        );
        if changes_files && !confirmed && self.has_running_turn(&job.repo).await {
            let message = "An agent is at work in these files, and they would change under it";
            return Err(Halt::Refused(GitRefusal::TurnRunning, message.into(), String::new()));
        }
        let publishes = matches!(task, GitTask::Push | GitTask::OpenPullRequest { .. });
        if publishes && self.card(place, &job.repo).await?.is_some() {
            return Err(refusal(
                "A card's work is pushed with its pull request. Open that from the card",
            ));
        }
        match task {
            GitTask::Commit { message } => Box::pin(job.commit(message)).await,
            GitTask::Switch { branch, is_remote } => Box::pin(job.switch(branch, *is_remote)).await,
            GitTask::CreateBranch { name } => Box::pin(job.create_branch(name)).await,
            GitTask::Fetch => Box::pin(job.fetch()).await,
            GitTask::Pull => Box::pin(job.pull()).await,
            GitTask::Push => Box::pin(job.push()).await,
            GitTask::Continue => Box::pin(job.go_on()).await,
            GitTask::Abort => Box::pin(job.abort()).await,
            GitTask::OpenPullRequest { title, body, base, is_draft } => {
                let draft = Box::pin(self.draft(place, &job.repo)).await?;
                let body = porthole_card::pull_request::body(body, &draft.evidence);
                let base = base.as_deref().unwrap_or(&draft.base);
                Box::pin(job.open_pull_request(title, &body, base, *is_draft)).await
            }
        }
    }

    async fn has_running_turn(&self, repo: &Repo) -> bool {
        let key = key_of(repo.workspace.as_ref());
        for session in self.changes.sessions.running_ids() {
            let workspace = self.changes.worktrees.workspace_for(&session).await;
            if workspace.is_ok_and(|it| key_of(it.as_ref()) == key) {
                return true;
            }
        }
        false
    }
}

impl Handle<Repositories> for GetGitProgress {
    async fn handle(self, git: &Repositories) -> Result<Option<GitProgress>> {
        let running = git.tasks.get(&key_of(git.workspace(&self.place).await?.as_ref()));
        Ok(running.map(|running| running.progress.lock().clone()))
    }
}

impl Handle<Repositories> for StopGitTask {
    async fn handle(self, git: &Repositories) -> Result<()> {
        if let Some(running) = git.tasks.get(&key_of(git.workspace(&self.place).await?.as_ref())) {
            running.stop.cancel();
        }
        Ok(())
    }
}
