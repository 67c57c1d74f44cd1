//! Starts turns.

use std::sync::{Arc, Weak};

use futures::stream::BoxStream;
use porthole_config::PLAN_AGENT;
use porthole_hosts::Writer;
use porthole_models::Models;
use porthole_project::{LoadedProject, Projects};
use porthole_protocol::{
    Event, JobState, Mode, ModelRef, Prompt, Record, Seq, SessionId, TurnOptions,
};
use porthole_session::{RunningTurn, Sessions, TurnState};
use porthole_side_effects::SideEffects;
use porthole_tool::Registry;
use porthole_workspace::Workspace;
use porthole_worktrees::Worktrees;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use crate::Result;
use crate::long_sessions::swapped_model;
use crate::loops::attach_loop;
use crate::providers::ToolProviders;
use crate::setup::{TurnRequest, TurnSetup};
use crate::turn::Turn;
use crate::worker::Worker;

#[derive(Clone)]
pub struct Turns {
    pub side_effects: SideEffects,
    pub(crate) sessions: Sessions,
    pub(crate) projects: Arc<Projects>,
    pub(crate) models: Models,
    pub(crate) worktrees: Worktrees,
    pub(crate) providers: Weak<ToolProviders>,
    /// The built-in tools that depend on no setting.
    pub(crate) built_in: Registry,
}

impl Turns {
    pub fn new(worktrees: Worktrees, models: Models, providers: Weak<ToolProviders>) -> Self {
        let projects = worktrees.projects.clone();
        let mut built_in = Registry::default();
        porthole_tools::register(&mut built_in);
        Self {
            side_effects: SideEffects::new(&projects),
            sessions: projects.sessions.clone(),
            projects,
            models,
            worktrees,
            providers,
            built_in,
        }
    }

    pub async fn chosen_worker(
        &self,
        project: &LoadedProject,
        session: &SessionId,
        options: &TurnOptions,
    ) -> Result<Worker> {
        let (config, agent) = (&project.settings.config, project.agent(options.agent.as_deref())?);
        let swapped = swapped_model(project, session).await?;
        let guest = match options.model {
            None => last_guest(project, session).await?,
            Some(_) => None,
        };
        let named = [&options.model, &guest, &swapped, &agent.model, &config.model];
        self.worker(project, named.into_iter().find_map(Option::as_ref)).await
    }

    /// A session that is in a loop moves to its step before the model is first asked.
    pub async fn set_up(
        &self,
        project: &LoadedProject,
        session: &SessionId,
        options: &TurnOptions,
        worker: Worker,
    ) -> Result<TurnSetup> {
        let only_plans = project.agent(options.agent.as_deref())?.name == PLAN_AGENT;
        let mode = match options.mode.unwrap_or_default() {
            Mode::Edit if only_plans => Mode::Plan,
            chosen => chosen,
        };
        let request = TurnRequest {
            turns: self.clone(),
            project: project.clone(),
            session: session.clone(),
            options: options.clone(),
            worker,
            state: TurnState { mode, ..TurnState::default() },
        };
        Box::pin(request.set_up()).await
    }

    /// Returns once the prompt is stored. The turn goes on in a task of its own.
    pub async fn start(&self, id: &SessionId, prompt: Prompt, setup: TurnSetup) -> Result<()> {
        let session = Arc::new(self.sessions.open(id).await?);
        let project = setup.tools.project.clone();
        let checkout = self.projects.workspaces.of_project(&project);
        let checkout = checkout.filter(|checkout| Arc::ptr_eq(checkout, &setup.tools.workspace));
        if let Some(checkout) = &checkout {
            self.projects.hosts.set_writer(&project, checkout.as_ref(), Writer::Agent).await;
        }
        let running = RunningTurn::new(&session, project, checkout.is_some());
        let watch = self.side_effects.watch_turn(&setup.request.project, id);
        let turn = Turn::begin(session, prompt, &setup, running.cancel.clone()).await?;
        self.sessions.mark_running(&running);

        let turns = self.clone();
        let work = async move {
            turn.run(setup).await;
            drop(watch);
            if let Some(checkout) = checkout {
                let writer = turns.writer_after(&running, checkout.as_ref());
                turns.projects.hosts.set_writer(&running.project, checkout.as_ref(), writer).await;
            }
            turns.sessions.mark_finished(&running);
        };
        tokio::spawn(work.in_current_span());
        Ok(())
    }

    /// Starts a turn that `stop` can end. Its records follow, and end with it.
    pub async fn start_and_follow(
        &self,
        project: &LoadedProject,
        session: &SessionId,
        mut prompt: Prompt,
        options: &TurnOptions,
        stop: CancellationToken,
    ) -> Result<BoxStream<'static, Vec<Record>>> {
        attach_loop(project, session, options, &mut prompt).await?;
        let worker = self.chosen_worker(project, session, options).await?;
        let setup = self.set_up(project, session, options, worker).await?;
        let _lock = self.sessions.locks.lock(session).await;
        let last = self.sessions.store.last_seq(session).await?;
        self.start(session, prompt, setup).await?;

        let over = CancellationToken::new();
        tokio::spawn(await_or_cancel(self.sessions.clone(), session.clone(), stop, over.clone()));
        Ok(self.sessions.clone().follow_records(session.clone(), last, over))
    }

    /// Who can still write in the project's folder when this turn is over.
    fn writer_after(&self, turn: &RunningTurn, checkout: &dyn Workspace) -> Writer {
        if self.sessions.has_other_writer(turn) {
            Writer::Agent
        } else if checkout.jobs().borrow().iter().any(|job| job.state == JobState::Running) {
            Writer::Jobs
        } else {
            Writer::Nobody
        }
    }
}

/// A chat stays with its guest, so that it does not pass to another vendor unasked.
async fn last_guest(project: &LoadedProject, session: &SessionId) -> Result<Option<ModelRef>> {
    let store = &project.projects.store;
    let Some(seq) = store.turn_of(session, Seq::MAX).await? else { return Ok(None) };
    let started = store.records_until(session, seq - 1, seq).await?.pop();
    Ok(match started.map(|record| record.event) {
        Some(Event::TurnStarted { model, .. }) if model.is_guest() => Some(model),
        _ => None,
    })
}

async fn await_or_cancel(
    sessions: Sessions,
    id: SessionId,
    stop: CancellationToken,
    over: CancellationToken,
) {
    if stop.run_until_cancelled(sessions.wait_for(&id)).await.is_none() {
        sessions.stop(&id).await;
    }
    over.cancel();
}
