//! Opens sessions, and knows which have a turn running in this process.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use porthole_protocol::{Activity, InboxItem, SessionId, SessionSummary};
use porthole_store::Store;
use tokio_util::sync::CancellationToken;

use crate::Result;
use crate::feed::Feed;
use crate::locks::SessionLocks;
use crate::project_asks::ProjectAsks;
use crate::session::Session;

#[derive(Clone)]
pub struct Sessions {
    pub store: Store,
    pub feed: Arc<Feed>,
    pub asks: Arc<ProjectAsks>,
    /// Held while a session is opened and put to use, so that two requests do not race for it.
    pub locks: Arc<SessionLocks>,
    running: Arc<Mutex<HashMap<SessionId, RunningTurn>>>,
}

#[derive(Clone)]
pub struct RunningTurn {
    pub id: SessionId,
    pub project: PathBuf,
    /// Weak, so that the session's lock goes when the turn does.
    session: Weak<Session>,
    pub cancel: CancellationToken,
    finished: CancellationToken,
    /// The turn works in the project's own folder, and not in a worktree.
    writes_checkout: bool,
}

impl RunningTurn {
    pub fn new(session: &Arc<Session>, project: PathBuf, writes_checkout: bool) -> Self {
        Self {
            id: session.id().clone(),
            project,
            session: Arc::downgrade(session),
            cancel: CancellationToken::new(),
            finished: CancellationToken::new(),
            writes_checkout,
        }
    }
}

impl Sessions {
    /// Without `attended`, nobody is there to answer, and what would ask is refused.
    pub fn new(store: Store, attended: bool) -> Self {
        let feed = Arc::<Feed>::default();
        let asks = Arc::new(ProjectAsks::new(Arc::clone(&feed), attended));
        Self { store, feed, asks, locks: Arc::default(), running: Arc::default() }
    }

    pub fn mark_running(&self, turn: &RunningTurn) {
        self.running.lock().insert(turn.id.clone(), turn.clone());
        self.feed.notify_change();
    }

    pub fn mark_finished(&self, turn: &RunningTurn) {
        self.running.lock().remove(&turn.id);
        turn.finished.cancel();
        self.feed.notify_change();
    }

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

    pub fn running_ids(&self) -> Vec<SessionId> {
        self.running.lock().keys().cloned().collect()
    }

    pub fn activity(&self, id: &SessionId) -> Activity {
        match self.running.lock().get(id).and_then(|turn| turn.session.upgrade()) {
            Some(session) if session.open_asks().is_empty() => Activity::Working,
            Some(_) => Activity::Waiting,
            None => Activity::Idle,
        }
    }

    /// Whether a turn besides this one works in the project's own folder.
    pub fn has_other_writer(&self, turn: &RunningTurn) -> bool {
        let is_another =
            |it: &RunningTurn| it.id != turn.id && it.project == turn.project && it.writes_checkout;
        self.running.lock().values().any(is_another)
    }

    /// Returns at once.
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

    pub async fn stop(&self, id: &SessionId) {
        self.stop_where(|turn| turn.id == *id).await;
    }

    /// Fails as busy while a turn runs in it.
    pub async fn open(&self, id: &SessionId) -> Result<Session> {
        self.active(id).await;
        Session::open(self.store.clone(), id.clone(), self.feed.clone()).await
    }

    /// Opening a session closes a turn that a crash left open, and fails if the turn still runs.
    pub async fn close_crashed_turn(&self, id: &SessionId) {
        let _lock = self.locks.lock(id).await;
        let _ = self.open(id).await;
    }

    pub async fn inbox(&self) -> Vec<InboxItem> {
        let asks_of =
            |turn: &RunningTurn| Some((turn.id.clone(), turn.session.upgrade()?.open_asks()));
        let mut waiting: Vec<_> = self.running.lock().values().filter_map(asks_of).collect();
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

    pub async fn summary(&self, id: &SessionId) -> Result<SessionSummary> {
        Ok(self.with_activity(self.store.session(id).await?))
    }

    pub(crate) fn with_activity(&self, stored: SessionSummary) -> SessionSummary {
        SessionSummary { activity: self.activity(&stored.id), ..stored }
    }
}
