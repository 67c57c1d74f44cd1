//! The versions that a bisect searches: commits, and the files as they were before each turn.

use std::path::PathBuf;

use porthole_project::LoadedProject;
use porthole_protocol::{
    ChangeSource, Event, FileChange, FileVersion, HistoryChange, Millis, SessionSummary,
};
use porthole_session::{Timeline, net_changes};
use porthole_text::{clip, merge};
use porthole_workspace::{Commit, CommittedFile, Repository};

use crate::Result;

const MAX_TURNS: usize = 60;
const MAX_SUBJECT: usize = 100;
/// Git keeps a commit's time in whole seconds.
const COMMIT_PRECISION: Millis = 1000;

#[derive(Clone)]
pub(super) struct Version {
    pub commit: String,
    /// What made it of the next older version.
    pub change: HistoryChange,
    /// Set where the version is one of the project's commits.
    pub logged: Option<Commit>,
}

impl From<Commit> for Version {
    fn from(commit: Commit) -> Self {
        let source =
            ChangeSource::Commit { hash: commit.hash.clone(), author: commit.author.clone() };
        let change = HistoryChange { source, subject: commit.subject.clone() };
        Self { commit: commit.hash.clone(), change, logged: Some(commit) }
    }
}

struct Turn {
    chat: SessionSummary,
    began: Millis,
    ended: Millis,
    prompt: String,
    files: Vec<FileChange>,
}

pub(super) struct History<'a> {
    pub project: &'a LoadedProject,
    pub repository: &'a Repository,
}

impl History<'_> {
    /// The versions from `newer` back to just after the commit `older`, the newest first. Each turn
    /// in that time is taken back in its order, and what is then left stays `newer`'s change.
    pub async fn between(&self, newer: Version, older: &Commit) -> Result<Vec<Version>> {
        let differing = self.repository.changed_paths(&older.hash, &newer.commit).await?;
        if differing.is_empty() {
            return Ok(Vec::new());
        }
        let until = newer.logged.as_ref().map_or(Millis::MAX, |it| it.committed + COMMIT_PRECISION);
        let within = newer.logged.as_ref().map(|commit| commit.hash.clone());
        let (mut versions, mut commit) = (Vec::new(), newer.commit.clone());
        for turn in self.turns(older.committed, until).await? {
            let files = self.taken_back(&turn, &commit, &differing).await?;
            if files.is_empty() {
                continue;
            }
            let before = self.repository.commit_files(&commit, &files).await?;
            let Turn { chat: SessionSummary { id, title, .. }, prompt, .. } = turn;
            let source = ChangeSource::Turn { session: id, chat: title, commit: within.clone() };
            let change = HistoryChange { source, subject: prompt };
            versions.push(Version {
                commit: std::mem::replace(&mut commit, before),
                change,
                logged: None,
            });
        }
        if !self.repository.has_same_files(&commit, &older.hash).await? {
            versions.push(Version { commit, logged: None, ..newer });
        }
        Ok(versions)
    }

    /// The turns that changed files in that time and were not undone, the newest first.
    async fn turns(&self, since: Millis, until: Millis) -> Result<Vec<Turn>> {
        let store = &self.project.projects.store;
        let mut turns = Vec::new();
        for chat in store.sessions(&self.project.root).await? {
            if chat.updated < since || chat.created > until {
                continue;
            }
            let records = store.records(&chat.id, 0).await?;
            let starts = records.iter().enumerate().filter_map(|(index, it)| match &it.event {
                Event::TurnStarted { prompt, .. } => Some((index, prompt)),
                _ => None,
            });
            let (timeline, mut end, mut later) = (Timeline::new(&records), records.len(), 0);
            for (index, prompt) in starts.rev() {
                let is_work = |event: &Event| matches!(event, Event::CallFinished { .. });
                let last_call = records[index..end].iter().rfind(|it| is_work(&it.event));
                let (began, ended) = (records[index].at, last_call.unwrap_or(&records[index]).at);
                if last_call.is_some() && ended < since {
                    break;
                }
                let mut made = timeline.applied_changes(records[index].seq);
                let own = made.len().saturating_sub(later);
                (end, later) = (index, made.len());
                made.truncate(own);
                let (prompt, files) = (subject_of(&prompt.text), net_changes(&made));
                turns.push(Turn { chat: chat.clone(), began, ended, prompt, files });
            }
        }
        let root = self.project.workspace.root();
        turns.retain(|it| it.began <= until && it.files.iter().any(|it| it.path.starts_with(root)));
        turns.sort_by_key(|turn| std::cmp::Reverse(turn.ended));
        turns.truncate(MAX_TURNS);
        Ok(turns)
    }

    /// The turn's files in `commit` without its changes. One whose lines were edited again since,
    /// or whose checkpoint is gone, is left out.
    async fn taken_back(
        &self,
        turn: &Turn,
        commit: &str,
        differing: &[PathBuf],
    ) -> Result<Vec<(PathBuf, Option<CommittedFile>)>> {
        let mut files = Vec::new();
        for FileChange { path, before, after, .. } in &turn.files {
            let Ok(inside) = path.strip_prefix(self.project.workspace.root()) else { continue };
            let path = self.repository.prefix().join(inside);
            // A later turn may have taken this one's change back, so a tracked file counts too.
            let now = self.repository.file_at(commit, &path).await?;
            if now.is_none() && !differing.contains(&path) {
                continue;
            }
            let (Some(before), Some(after)) = (self.read(before).await, self.read(after).await)
            else {
                continue;
            };
            let reverted = reapplied(after.as_ref(), now.as_ref(), before.as_ref());
            files.extend(reverted.filter(|it| *it != now).map(|file| (path, file)));
        }
        Ok(files)
    }

    /// None where the checkpoint is gone.
    async fn read(&self, version: &Option<FileVersion>) -> Option<Option<CommittedFile>> {
        let Some(version) = version else { return Some(None) };
        let content = self.project.workspace.content(version).await.ok()?;
        Some(Some(CommittedFile { mode: version.mode, content }))
    }
}

/// Makes the change from `from` to `to` in the file `now`. None where it collides. An inner None
/// is an absent file.
pub(super) fn reapplied(
    from: Option<&CommittedFile>,
    now: Option<&CommittedFile>,
    to: Option<&CommittedFile>,
) -> Option<Option<CommittedFile>> {
    let is_now =
        |file: Option<&CommittedFile>| file.map(|it| &it.content) == now.map(|it| &it.content);
    match (from, now, to) {
        (Some(from), Some(now), Some(to)) => {
            let content = merge(&from.content, &now.content, &to.content)?;
            let mode = if from.mode == to.mode { now.mode } else { to.mode };
            Some(Some(CommittedFile { mode, content }))
        }
        _ => (is_now(from) || is_now(to)).then(|| to.cloned()),
    }
}

fn subject_of(prompt: &str) -> String {
    let first = prompt.lines().map(str::trim).find(|line| !line.is_empty());
    clip(first.unwrap_or("A prompt with no text"), MAX_SUBJECT).into_owned()
}
