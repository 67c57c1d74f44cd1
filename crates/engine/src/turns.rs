//! The turns that run in this process.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use porthole_agent::{Session, Turn, TurnSetup};
use porthole_hosts::Writer;
use porthole_protocol::{Activity, InboxItem, JobState, Prompt, SessionId};
use porthole_workspace::Workspace;
use tokio_util::sync::CancellationToken;

use crate::opening::Opening;
use crate::{Engine, Result};

#[derive(Default)]
pub(crate) struct Turns {
    running: Mutex<HashMap<SessionId, RunningTurn>>,
    /// Held while a session is opened and put to use, so that two requests do not race for it.
    pub opening: Opening,
}

#[derive(Clone)]
pub(crate) struct RunningTurn {
    pub id: SessionId,
    pub project: PathBuf,
    /// Weak, so that the session's lock goes when the turn does.
    session: Weak<Session>,
    cancel: CancellationToken,
    finished: CancellationToken,
    /// It works in the project's own folder, and not in a worktree.
    writes_checkout: bool,
}

impl Turns {
    /// The session, if a turn runs in it that is neither over nor being stopped. Otherwise it
    /// waits until the session is free.
    pub async fn active(&self, id: &SessionId) -> Option<Arc<Session>> {
        let turn = self.running.lock().get(id).cloned()?;
        let session = turn.session.upgrade();
        let active = session.filter(|session| session.is_in_turn() && !turn.cancel.is_cancelled());
        if active.is_none() {
            turn.finished.cancelled().await;
        }
        active
    }

    pub async fn wait_for(&self, id: &SessionId) {
        let finished = self.running.lock().get(id).map(|turn| turn.finished.clone());
        if let Some(finished) = finished {
            finished.cancelled().await;
        }
    }

    pub fn sessions(&self) -> Vec<SessionId> {
        self.running.lock().keys().cloned().collect()
    }

    pub fn activity(&self, id: &SessionId) -> Activity {
        match self.running.lock().get(id).and_then(|turn| turn.session.upgrade()) {
            Some(session) if session.open_asks().is_empty() => Activity::Working,
            Some(_) => Activity::Waiting,
            None => Activity::Idle,
        }
    }

    /// Who can still write in the project's folder when this turn is over.
    fn writer_besides(&self, turn: &RunningTurn, home: &dyn Workspace) -> Writer {
        let is_another =
            |it: &RunningTurn| it.id != turn.id && it.project == turn.project && it.writes_checkout;
        if self.running.lock().values().any(is_another) {
            Writer::Agent
        } else if home.jobs().borrow().iter().any(|job| job.state == JobState::Running) {
            Writer::Jobs
        } else {
            Writer::Nobody
        }
    }

    /// Returns at once.
    #[cfg(feature = "desktop")]
    pub fn cancel(&self, id: &SessionId) {
        if let Some(turn) = self.running.lock().get(id) {
            turn.cancel.cancel();
        }
    }

    /// Returns when they have ended.
    pub async fn stop_where(&self, is_meant: impl Fn(&RunningTurn) -> bool) {
        let turns: Vec<_> = self.running.lock().values().filter(|t| is_meant(t)).cloned().collect();
        for turn in &turns {
            turn.cancel.cancel();
        }
        for turn in &turns {
            turn.finished.cancelled().await;
        }
    }
}

impl Engine {
    /// Fails as busy while a turn runs in it.
    pub(crate) async fn open_session(&self, id: &SessionId) -> Result<Session> {
        self.turns.active(id).await;
        Session::open(self.store.clone(), id.clone(), self.feed.clone()).await
    }

    /// Opening a session closes a turn that a crash left open, and fails if the turn still runs.
    pub(crate) async fn close_crashed_turn(&self, id: &SessionId) {
        let _opening = self.turns.opening.lock(id).await;
        let _ = self.open_session(id).await;
    }

    pub(crate) async fn inbox(&self) -> Vec<InboxItem> {
        let asks_of =
            |turn: &RunningTurn| Some((turn.id.clone(), turn.session.upgrade()?.open_asks()));
        let mut waiting: Vec<_> = self.turns.running.lock().values().filter_map(asks_of).collect();
        waiting.retain(|(_, asks)| !asks.is_empty());
        waiting.sort_by(|(one, _), (other, _)| one.cmp(other));

        let mut items = Vec::new();
        for (session, asks) in waiting {
            let Ok(summary) = self.store.session(&session).await else {
                continue;
            };
            items.extend(asks.into_iter().map(|(id, ask)| InboxItem {
                id,
                ask,
                session: Some(session.clone()),
                card: None,
                title: summary.title.clone(),
                project: summary.project.clone(),
            }));
        }
        items.extend(self.asks.items());
        items
    }

    /// Returns once the prompt is stored. The turn goes on in a task of its own.
    pub(crate) async fn start_turn(
        &self,
        id: &SessionId,
        prompt: Prompt,
        setup: TurnSetup,
    ) -> Result<()> {
        let session = Arc::new(self.open_session(id).await?);
        let running = RunningTurn {
            id: id.clone(),
            project: setup.project.clone(),
            session: Arc::downgrade(&session),
            cancel: CancellationToken::new(),
            finished: CancellationToken::new(),
            writes_checkout: false,
        };
        let workspace = Arc::clone(&setup.workspace);
        let home = self.workspaces.of_project(&running.project);
        let home = home.filter(|home| Arc::ptr_eq(home, &workspace));
        if let Some(home) = &home {
            self.hosts.set_writer(&running.project, home.as_ref(), Writer::Agent).await;
        }
        let running = RunningTurn { writes_checkout: home.is_some(), ..running };
        let turn = Turn::begin(session, prompt, setup, running.cancel.clone()).await?;
        self.turns.running.lock().insert(id.clone(), running.clone());
        self.feed.note_change();

        let engine = self.clone();
        tokio::spawn(async move {
            turn.run().await;
            if let Some(home) = home {
                let writer = engine.turns.writer_besides(&running, home.as_ref());
                engine.hosts.set_writer(&running.project, home.as_ref(), writer).await;
            }
            engine.turns.running.lock().remove(&running.id);
            running.finished.cancel();
            engine.feed.note_change();
        });
        Ok(())
    }
}
