//! The requests about causes, and the bisects that run.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures::{StreamExt, stream};
use parking_lot::Mutex;
use porthole_project::{LoadedProject, project_root};
use porthole_proofs::{Prover, ReplayOptions, StopButtons};
use porthole_protocol::request::{
    BisectProof, ConfirmFix, RevertHunks, StopBisect, TraceProof, TraceSteps,
};
use porthole_protocol::{
    BisectTrial, Bisection, ErrorCode, Handle, Proof, ProofAuthor, ProofReport, Trace, Update,
    bad_request, failure,
};
use porthole_session::Updates;
use porthole_tool::ProjectFiles;
use porthole_turns::VersionProver;
use porthole_worktrees::{InstallConsent, Worktrees};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::Result;
use crate::bisect::{Bisect, Found, Revert};
use crate::trace::{parse_logpoints, trace};

#[derive(Clone)]
pub struct Causes {
    worktrees: Worktrees,
    stops: StopButtons,
    projects: Arc<Mutex<HashMap<PathBuf, ProjectState>>>,
    tasks: TaskTracker,
}

#[derive(Default)]
struct ProjectState {
    trials: watch::Sender<Vec<BisectTrial>>,
    running: Option<Running>,
    /// By proof, what the user's last bisect offered.
    reverts: HashMap<String, Revert>,
}

#[derive(Clone, Default)]
struct Running {
    stop: CancellationToken,
    ended: CancellationToken,
}

impl Causes {
    pub fn new(worktrees: Worktrees, stops: StopButtons) -> Self {
        Self { worktrees, stops, projects: Arc::default(), tasks: TaskTracker::new() }
    }

    /// Waits until the bisects, which stop when the engine closes, have removed their worktrees.
    pub async fn close(&self) {
        self.tasks.close();
        self.tasks.wait().await;
    }

    pub fn follow(&self, project: &Path) -> Result<Updates> {
        let mut trials = self.trials_of(&project_root(project)?);
        trials.mark_changed();
        let next = |mut trials: watch::Receiver<Vec<BisectTrial>>| async move {
            trials.changed().await.ok()?;
            let update = Update::Bisect { trials: trials.borrow_and_update().clone() };
            Some((update, trials))
        };
        Ok(stream::unfold(trials, next).boxed())
    }

    pub(crate) fn trials_of(&self, root: &Path) -> watch::Receiver<Vec<BisectTrial>> {
        self.with_state(root, |state| state.trials.subscribe())
    }

    /// The search is a task of its own, which stops and cleans up if this future is dropped.
    pub(crate) async fn bisect(
        &self,
        project: LoadedProject,
        proof: Proof,
        files: ProjectFiles,
        consent: InstallConsent,
    ) -> Result<Found> {
        let running =
            Running { stop: project.projects.closing.child_token(), ..Running::default() };
        let (root, causes) = (project.root.clone(), self.clone());
        let trials = self.with_state(&root, |state| match state.running {
            Some(_) => Err(crate::bisect::already_running()),
            None => {
                state.running = Some(running.clone());
                Ok(state.trials.clone())
            }
        })?;
        let (worktrees, stop) = (self.worktrees.clone(), running.stop.clone());
        let _stop_on_drop = stop.clone().drop_guard();
        let bisect = Bisect { worktrees, project, proof, files, consent, trials, stop };
        let task = self.tasks.spawn(async move {
            // The inner task keeps a panic from leaving the project marked as busy.
            let found = tokio::spawn(Box::pin(bisect.run())).await;
            causes.with_state(&root, |state| {
                state.running = None;
                state.trials.send_replace(Vec::new());
            });
            running.ended.cancel();
            found
        });
        task.await.and_then(|found| found).map_err(failure(ErrorCode::Internal))?
    }

    fn with_state<T>(&self, root: &Path, change: impl FnOnce(&mut ProjectState) -> T) -> T {
        change(self.projects.lock().entry(root.to_owned()).or_default())
    }
}

impl Handle<Causes> for TraceProof {
    async fn handle(self, causes: &Causes) -> Result<Trace> {
        let project = causes.worktrees.projects.load(&self.project).await?;
        let proof = Prover(&project).file(&self.name).await?.read().await?;
        let tracing = trace_for_user(&project, &proof, ReplayOptions::default(), &self.logpoints);
        causes.stops.run(&project, Some(&self.name), Box::pin(tracing)).await
    }
}

impl Handle<Causes> for TraceSteps {
    async fn handle(self, causes: &Causes) -> Result<Trace> {
        let project = causes.worktrees.projects.load(&self.project).await?;
        let mut proof = Proof { author: ProofAuthor::Person, ..self.proof };
        let mut options = ReplayOptions::default();
        // Steps that are in no file have no kept sign-in, so they borrow the browser's.
        if let Some(name) = proof.sign_in.take() {
            let browser = &project.projects.browser;
            options.sign_in = Some(browser.recorded_sign_in(&name, &proof.url).await?);
        }
        let tracing = trace_for_user(&project, &proof, options, &self.logpoints);
        causes.stops.run(&project, None, Box::pin(tracing)).await
    }
}

async fn trace_for_user(
    project: &LoadedProject,
    proof: &Proof,
    options: ReplayOptions,
    logs: &[String],
) -> Result<Trace> {
    let logpoints = parse_logpoints(project.workspace.root(), logs)?;
    trace(project, proof, options, ProjectFiles::new(project.workspace.clone()), logpoints).await
}

impl Handle<Causes> for BisectProof {
    async fn handle(self, causes: &Causes) -> Result<Bisection> {
        let project = causes.worktrees.projects.load(&self.project).await?;
        let proof = Prover(&project).file(&self.name).await?.read().await?;
        let (root, files) = (project.root.clone(), ProjectFiles::new(project.workspace.clone()));
        causes.with_state(&root, |state| state.reverts.remove(&self.name));
        let Found { bisection, revert } =
            causes.bisect(project, proof, files, InstallConsent::Given).await?;
        causes.with_state(&root, |state| state.reverts.extend(revert.map(|it| (self.name, it))));
        Ok(bisection)
    }
}

impl Handle<Causes> for ConfirmFix {
    /// It is a task of its own, which stops and cleans up if this future is dropped.
    async fn handle(self, causes: &Causes) -> Result<ProofReport> {
        let worktrees = causes.worktrees.clone();
        let project = worktrees.projects.load(&self.project).await?;
        let stop = causes.stops.token(&project, Some(&self.name));
        let _stop_on_drop = stop.clone().drop_guard();
        let task = causes.tasks.spawn(async move {
            let (worktrees, project, stop) = (&worktrees, &project, &stop);
            let versions =
                VersionProver { worktrees, project, consent: InstallConsent::Given, stop };
            Box::pin(versions.confirm_fix(&self.name)).await
        });
        task.await.map_err(failure(ErrorCode::Internal))?
    }
}

impl Handle<Causes> for StopBisect {
    async fn handle(self, causes: &Causes) -> Result<()> {
        let root = project_root(&self.project)?;
        if let Some(Running { stop, ended }) = causes.with_state(&root, |it| it.running.clone()) {
            stop.cancel();
            ended.cancelled().await;
        }
        Ok(())
    }
}

impl Handle<Causes> for RevertHunks {
    async fn handle(self, causes: &Causes) -> Result<()> {
        let project = causes.worktrees.projects.load(&self.project).await?;
        let revert = causes.with_state(&project.root, |it| it.reverts.get(&self.name).cloned());
        let nothing = || bad_request("There is nothing to revert. Bisect the proof again");
        revert.ok_or_else(nothing)?.apply(project.workspace.as_ref()).await?;
        causes.with_state(&project.root, |state| state.reverts.remove(&self.name));
        Ok(())
    }
}
