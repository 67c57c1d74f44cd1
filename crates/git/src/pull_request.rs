//! Drafts a pull request with its evidence, and opens it.

use bstr::ByteSlice;
use porthole_card::pull_request::Checks;
use porthole_protocol::request::DraftPullRequest;
use porthole_protocol::{
    Event, GitPlace, Handle, Millis, ProofReport, PullRequestDraft, Seq, bad_request,
};
use porthole_session::Timeline;
use porthole_workspace::GitRun;

use crate::github::Gh;
use crate::repo::Repo;
use crate::tasks::{Halt, Job, Step, refusal, succeeded};
use crate::{Repositories, Result};

impl Handle<Repositories> for DraftPullRequest {
    async fn handle(self, git: &Repositories) -> Result<PullRequestDraft> {
        Box::pin(git.draft(&self.place, &git.repo(&self.place).await?)).await
    }
}

impl Repositories {
    pub(crate) async fn draft(&self, place: &GitPlace, repo: &Repo) -> Result<PullRequestDraft> {
        let fork = self.fork(place, repo).await?;
        let base = repo.without_remote(&self.base(place, repo).await?.unwrap_or_default()).await?;
        let branch = repo.status().await?.branch.unwrap_or_default();
        if branch == base {
            return Err(bad_request(format!(
                "You are on {base} itself. Make a branch for the pull request first"
            )));
        }
        let range = format!("{fork}..HEAD");
        let log =
            ["log", "--reverse", "--no-merges", "--max-count=100", "--format=%s%n%b%x00", &range];
        let log = repo.text(&log).await?;
        let commits = log.split('\0').map(str::trim).filter(|message| !message.is_empty());
        let commits: Vec<(&str, &str)> =
            commits.map(|it| it.split_once('\n').unwrap_or((it, ""))).collect();
        let (title, body) = match commits.as_slice() {
            [] => {
                return Err(bad_request(format!(
                    "The branch has no commit that {base} lacks. Commit first"
                )));
            }
            [(subject, body)] => (*subject, (*body).to_owned()),
            [(first, _), ..] => {
                (*first, commits.iter().map(|(it, _)| format!("- {it}\n")).collect())
            }
        };
        let evidence = self.evidence(place, repo, &fork).await?;
        Ok(PullRequestDraft { title: title.to_owned(), body, base, evidence })
    }

    /// What the chat's last gate and proofs showed.
    async fn evidence(&self, place: &GitPlace, repo: &Repo, fork: &str) -> Result<String> {
        let records = match &place.session {
            Some(session) => self.changes.store.records(session, 0).await?,
            None => Vec::new(),
        };
        let timeline = Timeline::new(&records);
        let mut gate = None;
        let mut proofs: &[ProofReport] = &[];
        let (mut gate_time, mut proofs_time) = (None, None);
        for record in timeline.conversation() {
            match &record.event {
                Event::GateFinished { run, .. } if !run.is_hook => {
                    (gate, gate_time) = (Some(run.as_ref()), Some((record.seq, record.at)));
                }
                Event::ProofsFinished { reports } => {
                    (proofs, proofs_time) = (reports.as_slice(), Some((record.seq, record.at)));
                }
                _ => {}
            }
        }
        let outdated = match gate_time.into_iter().chain(proofs_time).min() {
            Some(checked) => why_outdated(repo, &timeline, fork, checked).await?,
            None => None,
        };
        Ok(Checks { gate, proofs, outdated: outdated.map(str::to_owned), ..Checks::default() }
            .to_string())
    }
}

/// A chat's checks run on the working tree, which need not be what is pushed.
async fn why_outdated(
    repo: &Repo,
    timeline: &Timeline<'_>,
    fork: &str,
    (seq, at): (Seq, Millis),
) -> Result<Option<&'static str>> {
    let paths = repo.branch_files(fork).await?.into_iter().map(|file| file.path).collect();
    let stamps = repo.workspace.file_stamps(paths).await?;
    let is_edited = stamps.iter().flatten().any(|stamp| stamp.changed > at);
    if is_edited || !timeline.applied_changes(seq + 1).is_empty() {
        return Ok(Some("files have changed since"));
    }
    let uncommitted = repo.uncommitted_files().await?;
    let has_more = uncommitted.iter().any(|file| !(file.is_untracked && file.is_secret));
    Ok(has_more.then_some("they ran with uncommitted changes that are not in this pull request"))
}

impl Job {
    /// Gives a summary with the request's URL.
    pub async fn open_pull_request(
        &self,
        title: &str,
        body: &str,
        base: &str,
        is_draft: bool,
    ) -> Step<String> {
        if title.trim().is_empty() {
            return Err(refusal("Give the pull request a title"));
        }
        let branch = self.branch_at_rest().await?;
        self.push_remote(&branch).await?;
        let gh = Gh::new(&self.repo, &self.project);
        // First, so that nothing is pushed where gh is missing or signed out.
        self.running.begin("Asking GitHub");
        let known = self.running.stop.run_until_cancelled(gh.view(None)).await;
        let known = known.ok_or(Halt::Stopped)??.filter(|it| it.state == "OPEN");
        self.push().await?;
        if let Some(known) = known {
            return Ok(format!("Pushed to the open pull request {}", known.url));
        }
        let (title, base) = (format!("--title={}", title.trim()), format!("--base={base}"));
        let mut arguments = vec!["pr", "create", &title, &base, "--body-file=-"];
        arguments.extend(is_draft.then_some("--draft"));
        let create = GitRun { input: body.into(), ..gh.command(&arguments) };
        let output = self.stoppable("Opening the pull request", create).await?;
        let output =
            succeeded(output, "The branch was pushed, but gh could not open the pull request")?;
        Ok(format!(
            "Opened {}",
            output.stdout.trim().lines().next_back().unwrap_or_default().to_str_lossy()
        ))
    }
}
