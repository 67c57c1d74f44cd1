//! A pull request's checks and comments, through `gh`.

use std::time::Duration;

use bstr::ByteSlice;
use porthole_models::secret_variables;
use porthole_project::LoadedProject;
use porthole_protocol::request::{GetCheckLog, GetPullRequest};
use porthole_protocol::{
    CheckState, ErrorCode, Failure, Handle, PullRequestCheck, PullRequestComment, PullRequestStatus,
};
use porthole_workspace::{GitOutput, GitRun, WorktreeError};
use serde::Deserialize;

use crate::explain::explain;
use crate::repo::Repo;
use crate::{Repositories, Result};

const FIELDS: &str =
    "number,url,title,state,isDraft,reviewDecision,headRefOid,statusCheckRollup,comments,reviews";
const TIMEOUT: Duration = Duration::from_secs(60);
const MAX_LOG_LINES: usize = 200;
const MAX_LOG_LINE_BYTES: usize = 400;
const MAX_COMMENT_BYTES: usize = 20_000;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct View {
    number: u64,
    pub url: String,
    title: String,
    pub state: String,
    is_draft: bool,
    review_decision: Option<String>,
    head_ref_oid: String,
    status_check_rollup: Option<Vec<Check>>,
    comments: Option<Vec<Comment>>,
    reviews: Option<Vec<Comment>>,
}

/// A check run, or the status that an older kind of service sets on a commit.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Check {
    #[serde(alias = "context")]
    name: String,
    workflow_name: Option<String>,
    #[serde(alias = "state")]
    conclusion: Option<String>,
    #[serde(alias = "targetUrl")]
    details_url: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Comment {
    #[serde(alias = "user")]
    author: Option<Author>,
    body: String,
    path: Option<String>,
    line: Option<u32>,
    #[serde(rename = "isMinimized")]
    is_hidden: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Author {
    login: String,
}

pub(crate) struct Gh<'a> {
    repo: &'a Repo,
    secret_variables: Vec<String>,
}

impl<'a> Gh<'a> {
    pub fn new(repo: &'a Repo, project: &LoadedProject) -> Self {
        Self { repo, secret_variables: secret_variables(&project.settings) }
    }

    pub fn command(&self, arguments: &[&str]) -> GitRun {
        GitRun {
            is_gh: true,
            arguments: arguments.iter().map(|it| (*it).to_owned()).collect(),
            secret_variables: self.secret_variables.clone(),
            ..GitRun::default()
        }
    }

    async fn output(&self, arguments: &[&str]) -> Result<GitOutput> {
        let running = self.repo.workspace.run_git(self.command(arguments));
        match tokio::time::timeout(TIMEOUT, running).await {
            Ok(Err(WorktreeError::NotInstalled(program))) if program == "gh" => Err(Failure::new(
                ErrorCode::NotFound,
                "Pull requests need gh, the GitHub CLI. Install it from cli.github.com, and run \
                 `gh auth login`",
            )),
            Ok(output) => Ok(output?),
            Err(_) => Err(Failure::new(ErrorCode::Unreachable, "GitHub did not answer. Try again")),
        }
    }

    /// The pull request at `url`, or else that of the branch.
    pub async fn view(&self, url: Option<&str>) -> Result<Option<View>> {
        let mut arguments = vec!["pr", "view", "--json", FIELDS];
        arguments.extend(url);
        let output = self.output(&arguments).await?;
        if output.stderr.contains("no pull requests found") {
            return Ok(None);
        }
        serde_json::from_slice(&stdout_of(output)?).map(Some).map_err(unreadable)
    }

    /// The comments on lines, which `gh pr view` does not give.
    async fn line_comments(&self, view: &View) -> Result<Vec<Comment>> {
        let Some((host, repository, _)) = locate(&view.url) else { return Ok(Vec::new()) };
        let endpoint = format!("repos/{repository}/pulls/{}/comments", view.number);
        let pages =
            stdout_of(self.output(&["api", "--hostname", &host, "--paginate", &endpoint]).await?)?;
        let mut comments = Vec::new();
        // Each page is an array of its own.
        for page in serde_json::Deserializer::from_slice(&pages).into_iter::<Vec<Comment>>() {
            comments.extend(page.map_err(unreadable)?);
        }
        Ok(comments)
    }
}

fn stdout_of(output: GitOutput) -> Result<Vec<u8>> {
    if output.code == Some(0) {
        return Ok(output.stdout);
    }
    let said = output.stderr.trim();
    Err(Failure::new(
        ErrorCode::Config,
        explain(said).unwrap_or_else(|| format!("gh failed: {said}")),
    ))
}

fn unreadable(error: serde_json::Error) -> Failure {
    Failure::new(
        ErrorCode::Config,
        format!("The answer of gh could not be read ({error}). Update gh"),
    )
}

/// A GitHub URL's host, its `owner/name`, and the parts of its path after that.
fn locate(url: &str) -> Option<(String, String, Vec<String>)> {
    let url = url::Url::parse(url).ok()?;
    let mut parts = url.path_segments()?.map(str::to_owned);
    let repository = format!("{}/{}", parts.next()?, parts.next()?);
    Some((url.host_str()?.to_owned(), repository, parts.collect()))
}

impl From<Check> for PullRequestCheck {
    fn from(check: Check) -> Self {
        let conclusion = check.conclusion.unwrap_or_default();
        let state = match conclusion.as_str() {
            "SUCCESS" => CheckState::Passed,
            "SKIPPED" | "NEUTRAL" => CheckState::Skipped,
            "" | "PENDING" | "EXPECTED" | "STALE" => CheckState::Pending,
            _ => CheckState::Failed,
        };
        let name = match check.workflow_name.filter(|it| !it.is_empty()) {
            Some(workflow) => format!("{workflow} / {}", check.name),
            None => check.name,
        };
        let description =
            if conclusion.is_empty() { "running".to_owned() } else { in_words(&conclusion) };
        Self {
            name,
            state,
            description,
            url: check.details_url.filter(|it| it.starts_with("http")),
        }
    }
}

fn in_words(constant: &str) -> String {
    constant.to_lowercase().replace('_', " ")
}

impl Repositories {
    /// The checkout in which `gh` runs, and a card's URL. A card's request is opened from the
    /// user's own checkout, wherever the card runs.
    async fn github_place(
        &self,
        place: &porthole_protocol::GitPlace,
    ) -> Result<(Repo, LoadedProject, Option<Option<String>>)> {
        let (repo, project) = (self.repo(place).await?, self.project(place).await?);
        let Some(card) = self.card(place, &repo).await? else { return Ok((repo, project, None)) };
        let own = Repo::open(project.local.clone()).await?;
        Ok((own.unwrap_or(repo), project, Some(card.run.pull_request)))
    }
}

impl Handle<Repositories> for GetPullRequest {
    async fn handle(self, git: &Repositories) -> Result<Option<PullRequestStatus>> {
        let (repo, project, cards_url) = git.github_place(&self.place).await?;
        if cards_url == Some(None) {
            return Ok(None);
        }
        let gh = Gh::new(&repo, &project);
        let Some(view) = gh.view(cards_url.flatten().as_deref()).await? else { return Ok(None) };
        let on_lines = gh.line_comments(&view).await?;
        let all = [view.reviews, Some(on_lines), view.comments].into_iter().flatten().flatten();
        let comments = all.filter(|it| !it.is_hidden && !it.body.trim().is_empty()).map(|it| {
            PullRequestComment {
                author: it.author.map_or_else(|| "ghost".to_owned(), |author| author.login),
                body: porthole_text::clip(it.body.trim(), MAX_COMMENT_BYTES).into_owned(),
                path: it.path.map(|name| repo.path_of(name.as_bytes()).unwrap_or(name)),
                line: it.line,
            }
        });
        let checks = view.status_check_rollup.into_iter().flatten();
        let mut checks: Vec<PullRequestCheck> = checks.map(Into::into).collect();
        checks.sort_by_key(|check| check.state);
        let state = match view.review_decision.filter(|it| !it.is_empty()) {
            _ if view.state != "OPEN" => in_words(&view.state),
            _ if view.is_draft => "draft".to_owned(),
            decision => in_words(&decision.unwrap_or(view.state)),
        };
        Ok(Some(PullRequestStatus {
            number: view.number,
            url: view.url,
            title: view.title,
            head: view.head_ref_oid,
            comments: comments.collect(),
            state,
            checks,
        }))
    }
}

impl Handle<Repositories> for GetCheckLog {
    async fn handle(self, git: &Repositories) -> Result<Option<String>> {
        let Some((host, repository, rest)) = locate(&self.url) else { return Ok(None) };
        let rest: Vec<&str> = rest.iter().map(String::as_str).collect();
        let ["actions", "runs", _, "job" | "jobs", job] = rest[..] else { return Ok(None) };
        let (repo, project, cards_url) = git.github_place(&self.place).await?;
        let gh = Gh::new(&repo, &project);
        // Whoever sets a check chooses its URL, and gh would take the user's token to that host.
        let view = gh.view(cards_url.flatten().as_deref()).await?;
        if view.and_then(|it| locate(&it.url)).is_none_or(|(own, ..)| own != host) {
            return Ok(None);
        }
        let (job, repository) = (format!("--job={job}"), format!("--repo={host}/{repository}"));
        let log = stdout_of(gh.output(&["run", "view", &job, &repository, "--log-failed"]).await?)?;
        let mut lines: Vec<String> = log.lines().rev().take(MAX_LOG_LINES).map(log_line).collect();
        lines.reverse();
        Ok((!lines.is_empty()).then(|| lines.join("\n")))
    }
}

/// Leaves out the job, the step and the time that each line begins with.
fn log_line(line: &[u8]) -> String {
    let line = line.to_str_lossy();
    let text = line.splitn(3, '\t').last().unwrap_or_default().trim_start_matches('\u{feff}');
    let is_time =
        |word: &str| word.ends_with('Z') && word.starts_with(|it: char| it.is_ascii_digit());
    let text =
        text.split_once(' ').filter(|(first, _)| is_time(first)).map_or(text, |(_, rest)| rest);
    porthole_text::clip(text, MAX_LOG_LINE_BYTES).into_owned()
}
