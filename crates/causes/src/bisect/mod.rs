//! Finds the change with which a proof began to fail: first among turns and commits, then among
//! that change's hunks. All of it happens in a scratch worktree and its private repository.

mod hunks;
mod revert;
mod search;
mod trials;
mod versions;

use std::path::PathBuf;

use porthole_project::LoadedProject;
use porthole_proofs::is_for_own_app;
use porthole_protocol::{
    BisectTrial, Bisection, ChangeSource, Failure, FileDiff, HistoryChange, Proof, RevertOutcome,
    bad_request, is_env_file,
};
use porthole_tool::ProjectFiles;
use porthole_workspace::{CommittedFile, Repository, display_path};
use porthole_worktrees::{InstallConsent, PresentCommit, Scratch, Worktrees};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use self::hunks::{Hunk, Hunks, Reverted, subsets};
pub(crate) use self::revert::Revert;
use self::search::Verdict;
use self::trials::Trials;
use self::versions::{History, Version, reapplied};
use crate::Result;

const WORKTREE: &str = "bisect";
const MAX_COMMITS: usize = 1000;
const MAX_HUNK_TRIALS: usize = 24;
const MAX_SHOWN_FILES: usize = 50;

pub(crate) struct Bisect {
    pub worktrees: Worktrees,
    /// Its workspace holds the present files.
    pub project: LoadedProject,
    pub proof: Proof,
    /// The files whose lines may be shown.
    pub files: ProjectFiles,
    pub consent: InstallConsent,
    pub trials: watch::Sender<Vec<BisectTrial>>,
    pub stop: CancellationToken,
}

pub(crate) struct Found {
    pub bisection: Bisection,
    pub revert: Option<Revert>,
}

pub(crate) fn already_running() -> Failure {
    bad_request("A bisect of this project is running. Wait for it, or stop it")
}

impl Bisect {
    pub async fn run(self) -> Result<Found> {
        let repository = self.repository().await?;
        let mut scratch = Scratch::reserve(&self.worktrees, &self.project, &repository, WORKTREE)?
            .ok_or_else(already_running)?;
        let found = async {
            let PresentCommit { now, head } = scratch.create().await?;
            Box::pin(self.search(&mut scratch, now, &head)).await
        };
        let found = found.await;
        let removed = scratch.remove().await;
        found.and_then(|found| removed.map(|()| found))
    }

    async fn repository(&self) -> Result<Repository> {
        if let Some(location) = self.project.workspace.location() {
            return Err(bad_request(format!(
                "The project's files are on {location}. Run `porthole proof bisect` there"
            )));
        }
        if !is_for_own_app(&self.proof) {
            return Err(bad_request(format!(
                "The proof opens {}, which no version of the project serves. Record it on the dev server",
                self.proof.url
            )));
        }
        Repository::around(&self.project.root).await?.ok_or_else(no_history)
    }

    async fn search(&self, scratch: &mut Scratch, now: String, head: &str) -> Result<Found> {
        let repository = &scratch.private_repository()?;
        let mut trials = Trials::begin(self, scratch, &now).await?;
        let span = self.find_change(&mut trials, repository, &now, head).await?;
        let (bad, good) = (&span[0].commit, &span[span.len() - 1].commit);
        let hunks = Hunks::between(repository, good, bad).await?;
        let reverted = hunks.revert(&find_hunks(&mut trials, repository, &hunks, bad).await?);

        let revert = Revert::new(&reverted, repository.prefix());
        let present = without(repository, &now, &reverted).await?;
        let outcome = match present.filter(|_| revert.is_some()) {
            None => RevertOutcome::Conflicts,
            Some(files) => {
                let commit = repository.commit_files(&now, &files).await?;
                match trials.verdict(&commit, "the present files, with the revert".into()).await? {
                    Verdict::Passes => RevertOutcome::Passes,
                    Verdict::Fails | Verdict::Skipped => RevertOutcome::DoesNotPass,
                }
            }
        };
        let ((before, _), (after, message)) =
            (trials.outcome(good).await?, trials.outcome(bad).await?);
        let mut shown = Vec::new();
        for file in reverted.iter().take(MAX_SHOWN_FILES) {
            shown.push(self.diff(file, repository).await);
        }
        let bisection = Bisection {
            changes: changes_with(repository, &span, &reverted).await?,
            before,
            after,
            message,
            hunks: shown,
            revert: outcome,
            trials: self.trials.borrow().clone(),
        };
        let revert = revert.filter(|_| outcome != RevertOutcome::Conflicts);
        Ok(Found { bisection: self.project.mask(bisection).await?, revert })
    }

    /// The versions from the oldest that fails to the newest that passes.
    async fn find_change(
        &self,
        trials: &mut Trials<'_>,
        repository: &Repository,
        now: &str,
        head: &str,
    ) -> Result<Vec<Version>> {
        let history = History { project: &self.project, repository };
        let commits = repository.first_parents(head, MAX_COMMITS).await?;
        let subject = "Uncommitted edits".to_owned();
        let change = HistoryChange { source: ChangeSource::Uncommitted, subject };
        let now = Version { commit: now.to_owned(), change, logged: None };
        let mut versions = history.between(now, commits.first().ok_or_else(no_history)?).await?;
        versions.extend(commits.into_iter().map(Version::from));
        let Some(mut span) = trials.narrow(&versions).await? else {
            return Err(bad_request(format!(
                "The proof passes in none of the {} versions that were tried, of {}. The app may \
                 never have done this, or its old versions cannot run",
                self.trials.borrow().len(),
                versions.len()
            )));
        };
        // A merge is opened up into its branch's commits, and a commit into its turns.
        while let [bad, good] = &span[..]
            && let (Some(commit), Some(parent)) = (&bad.logged, &good.logged)
        {
            let Some(branch) = commit.parents.get(1) else {
                let mut turns = history.between(bad.clone(), parent).await?;
                turns.push(good.clone());
                return Ok(trials.narrow(&turns).await?.unwrap_or(span));
            };
            let Ok(fork) = repository.merge_base(&parent.hash, branch).await else { break };
            let mut inner = vec![bad.clone()];
            for commit in repository.first_parents(branch, MAX_COMMITS).await? {
                let is_before_branch = repository.is_ancestor(&commit.hash, &fork).await?;
                inner.push(commit.into());
                if is_before_branch {
                    break;
                }
            }
            // Where the branch passes by itself, the merge is what broke it.
            match trials.narrow(&inner).await?.filter(|inner| inner[0].commit != bad.commit) {
                Some(inner) => span = inner,
                None => break,
            }
        }
        Ok(span)
    }

    /// An old `.env` file has secrets that no mask knows, so its lines are never shown.
    async fn diff(&self, file: &Reverted, repository: &Repository) -> FileDiff {
        let root = self.project.workspace.root();
        let top = root.ancestors().nth(repository.prefix().components().count()).unwrap_or(root);
        let path = top.join(&file.path);
        let (without, with) = (file.without.as_ref(), file.with.as_ref());
        let (before, after) = (without.map(|it| &it.content[..]), with.map(|it| &it.content[..]));
        let diff = porthole_text::diff(&display_path(root, &path), before, after);
        if !is_env_file(&path) && self.files.resolve(&path).await.is_some() {
            return diff;
        }
        FileDiff {
            hunks: Vec::new(),
            omitted: Some("its lines may not be shown".to_owned()),
            ..diff
        }
    }
}

fn no_history() -> Failure {
    bad_request("A bisect needs a git repository with a commit. Commit the project first")
}

/// The fewest hunks found without which the version `bad` passes.
async fn find_hunks(
    trials: &mut Trials<'_>,
    repository: &Repository,
    hunks: &Hunks,
    bad: &str,
) -> Result<Vec<Hunk>> {
    let (mut set, mut tried) = (hunks.all.clone(), Vec::new());
    'shrinking: loop {
        let untried = subsets(&set).filter(|subset| !tried.contains(subset));
        let untried: Vec<_> = untried.take(MAX_HUNK_TRIALS - tried.len()).collect();
        for subset in untried {
            let files = hunks.revert(&subset).into_iter().map(|it| (it.path, it.without));
            let commit = repository.commit_files(bad, &files.collect::<Vec<_>>()).await?;
            let label = format!("without {}", hunks.describe(&subset, repository.prefix()));
            tried.push(subset.clone());
            if trials.verdict(&commit, label).await? == Verdict::Passes {
                set = subset;
                continue 'shrinking;
            }
        }
        return Ok(set);
    }
}

/// The files of a commit with the hunks reverted. None where that collides with its other edits.
async fn without(
    repository: &Repository,
    commit: &str,
    reverted: &[Reverted],
) -> Result<Option<Vec<(PathBuf, Option<CommittedFile>)>>> {
    let mut files = Vec::new();
    for Reverted { path, with, without } in reverted {
        let now = repository.file_at(commit, path).await?;
        let Some(next) = reapplied(with.as_ref(), now.as_ref(), without.as_ref()) else {
            return Ok(None);
        };
        files.extend((next != now).then(|| (path.clone(), next)));
    }
    Ok(Some(files))
}

/// The changes of a span that may have brought the hunks in. Versions that cannot run are told
/// apart by their text: one either has the hunks, lacks them, or differs in those very lines.
async fn changes_with(
    repository: &Repository,
    span: &[Version],
    reverted: &[Reverted],
) -> Result<Vec<HistoryChange>> {
    let (mut newest, mut end) = (0, span.len() - 1);
    for (index, version) in span.iter().enumerate().take(end).skip(1) {
        match without(repository, &version.commit, reverted).await? {
            Some(files) if files.is_empty() => {
                end = index;
                break;
            }
            Some(files) if files.len() == reverted.len() => newest = index,
            _ => {}
        }
    }
    Ok(span[newest..end].iter().map(|version| version.change.clone()).collect())
}
