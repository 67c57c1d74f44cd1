//! Follows the turns of each workspace, and checks their edits when the last one has ended.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use porthole_project::{LoadedProject, Projects};
use porthole_protocol::{Event, Millis, SessionId, SideEffect};
use porthole_workspace::Workspace;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::Result;
use crate::baselines::Baselines;
use crate::check::{Checked, check};
use crate::work::{Work, standing_in};

#[derive(Clone)]
pub struct SideEffects {
    watches: Arc<Mutex<Vec<Watch>>>,
}

/// It is held while a turn runs. The check begins when it is dropped, and nobody waits for that.
pub struct TurnWatch {
    side_effects: SideEffects,
    project: LoadedProject,
}

struct Watch {
    workspace: Weak<dyn Workspace>,
    jobs: UnboundedSender<Job>,
    running_turns: usize,
    /// Ends the replays that are under way or waiting.
    stop: CancellationToken,
}

struct Job {
    task: Task,
    project: LoadedProject,
    stop: CancellationToken,
    _done: DropGuard,
}

enum Task {
    Prepare,
    Begin { session: SessionId, at: Millis, is_alone: bool },
    Check,
    Nothing,
}

/// The turns since the last check. One that was stopped, or cut a check short, is checked with the next.
struct Round {
    /// The fingerprints of the files before the first turn, and after the last.
    before: u64,
    after: Option<u64>,
    turns: Vec<(SessionId, Millis)>,
}

#[derive(Default)]
struct Worker {
    baselines: Baselines,
    round: Option<Round>,
}

impl SideEffects {
    /// A command ends with its turn, so only a process that stays up keeps flows.
    pub fn new(projects: &Projects) -> Self {
        if projects.options.resident {
            projects.browser.keep_flows();
        }
        Self { watches: Arc::default() }
    }

    /// Call it under the session's lock, before the turn's first event.
    pub fn watch_turn(&self, project: &LoadedProject, session: &SessionId) -> Option<TurnWatch> {
        self.queue(project, |watch| {
            watch.running_turns += 1;
            std::mem::replace(&mut watch.stop, project.projects.closing.child_token()).cancel();
            let (session, at) = (session.clone(), porthole_store::now());
            Task::Begin { session, at, is_alone: watch.running_turns == 1 }
        })?;
        Some(TurnWatch { side_effects: self.clone(), project: project.clone() })
    }

    /// Returns when the flows are known as the workspace serves them now.
    pub async fn prepare(&self, project: &LoadedProject) {
        if let Some(done) = self.queue(project, |_| Task::Prepare) {
            done.cancelled().await;
        }
    }

    /// Waits for the workspace's check, and gives the session's side effects that are still there.
    pub async fn standing(
        &self,
        project: &LoadedProject,
        session: &SessionId,
    ) -> Result<Vec<SideEffect>> {
        if let Some(done) = self.queue(project, |_| Task::Nothing) {
            done.cancelled().await;
        }
        Ok(standing_in(&project.projects.store.records(session, 0).await?))
    }

    /// Gives a token that fires when the task is done.
    fn queue(
        &self,
        project: &LoadedProject,
        task: impl FnOnce(&mut Watch) -> Task,
    ) -> Option<CancellationToken> {
        let is_off = project.settings.config.browser.side_effects == Some(false);
        if is_off || !project.projects.options.resident {
            return None;
        }
        let workspace = Arc::downgrade(&project.workspace);
        let mut watches = self.watches.lock();
        watches.retain(|watch| watch.workspace.strong_count() > 0);
        let index = watches.iter().position(|watch| watch.workspace.ptr_eq(&workspace));
        let index = index.unwrap_or_else(|| {
            let (jobs, waiting) = unbounded_channel();
            tokio::spawn(Worker::default().run(waiting));
            let stop = project.projects.closing.child_token();
            watches.push(Watch { workspace, jobs, running_turns: 0, stop });
            watches.len() - 1
        });
        let (watch, done) = (&mut watches[index], CancellationToken::new());
        let (task, project) = (task(watch), project.clone());
        let job = Job { task, project, stop: watch.stop.clone(), _done: done.clone().drop_guard() };
        watch.jobs.send(job).ok().map(|()| done)
    }
}

impl Drop for TurnWatch {
    fn drop(&mut self) {
        self.side_effects.queue(&self.project, |watch| {
            watch.running_turns = watch.running_turns.saturating_sub(1);
            if watch.running_turns == 0 { Task::Check } else { Task::Nothing }
        });
    }
}

impl Worker {
    async fn run(mut self, mut jobs: UnboundedReceiver<Job>) {
        while let Some(job) = jobs.recv().await {
            let is_idle = self.round.is_none() && matches!(job.task, Task::Check);
            if is_idle || matches!(job.task, Task::Nothing) {
                continue;
            }
            let Ok(files) = job.project.workspace.fingerprint(Vec::new()).await else { continue };
            if let Err(failure) = Box::pin(self.work(&job, files)).await {
                tracing::warn!("side effects were not checked: {failure}");
            }
        }
    }

    /// `files` is the fingerprint of the workspace's files.
    async fn work(&mut self, Job { task, project, stop, .. }: &Job, files: u64) -> Result<()> {
        match task {
            Task::Begin { session, at, is_alone } => {
                // What the user has edited since an unchecked turn would pass for that turn's.
                self.round.take_if(|round| *is_alone && round.after != Some(files));
                let new = Round { before: files, after: None, turns: Vec::new() };
                self.round.get_or_insert(new).turns.push((session.clone(), *at));
            }
            Task::Check => return self.check(project, files, stop).await,
            Task::Prepare | Task::Nothing => {}
        }
        if self.round.as_ref().is_none_or(|round| round.before == files) {
            let refreshing = self.baselines.refresh(project, files);
            stop.run_until_cancelled(refreshing).await.transpose()?;
            tracing::debug!("the flows are known");
        }
        Ok(())
    }

    async fn check(
        &mut self,
        project: &LoadedProject,
        files: u64,
        stop: &CancellationToken,
    ) -> Result<()> {
        let Some(mut round) = self.round.take().filter(|round| round.before != files) else {
            return Ok(());
        };
        round.after = Some(files);
        let checking = self.check_round(project, &round, files, stop);
        if stop.run_until_cancelled(checking).await.transpose()? != Some(true) {
            self.round = Some(round);
        }
        Ok(())
    }

    /// Tells whether the round is over.
    async fn check_round(
        &mut self,
        project: &LoadedProject,
        round: &Round,
        files: u64,
        stop: &CancellationToken,
    ) -> Result<bool> {
        if !self.baselines.has_flows(project)? {
            return Ok(true);
        }
        let work = Arc::new(Work::read(project, &round.turns).await?);
        if work.was_stopped {
            return Ok(false);
        }
        let before = self.baselines.before(project, round.before, work.first_edit)?;
        let Checked { found, gone, flows } = Box::pin(check(project, &work, before)).await?;
        // After an undo or the user's own edit, the findings are of files that are gone.
        if project.workspace.fingerprint(Vec::new()).await.ok() != Some(files) {
            return Ok(true);
        }
        for (index, session) in work.sessions.iter().enumerate() {
            let own = found.iter().filter(|(author, _)| *author == index);
            let found: Vec<_> = own.map(|(_, effect)| effect.clone()).collect();
            if !found.is_empty() || !gone.is_empty() {
                let event = project.mask(Event::SideEffectsChecked { found, gone: gone.clone() });
                if !record(project, session, event.await?, stop).await? {
                    return Ok(false);
                }
            }
        }
        tracing::debug!(flows = flows.len(), found = found.len(), "side effects were checked");
        self.baselines.advance(flows, files);
        Ok(true)
    }
}

/// An event must not come between a running turn's call and its result, so this gives way to a turn.
async fn record(
    project: &LoadedProject,
    id: &SessionId,
    event: Event,
    stop: &CancellationToken,
) -> Result<bool> {
    let sessions = &project.projects.sessions;
    let _lock = sessions.locks.lock(id).await;
    if stop.is_cancelled() {
        return Ok(false);
    }
    sessions.open(id).await?.record(event).await?;
    Ok(true)
}
