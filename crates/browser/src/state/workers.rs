//! The workers of a context.

use porthole_cdp::Session;
use porthole_protocol::TabId;

use super::State;

#[derive(Clone)]
pub(crate) struct Worker {
    /// The id of its target, by which its requests name it.
    pub id: String,
    pub kind: WorkerKind,
    pub url: String,
    pub session: Session,
    /// The tab that a dedicated worker ends with.
    pub tab: Option<TabId>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum WorkerKind {
    Dedicated,
    Shared,
    Service,
}

impl State {
    pub fn worker_with_session(&self, session: &Session) -> Option<&Worker> {
        self.workers.iter().find(|worker| worker.session == *session)
    }

    /// Whether a session is that of a tab, a frame or a worker of this context.
    pub fn has_session(&self, session: &Session) -> bool {
        self.tab_with_session(session).is_some() || self.worker_with_session(session).is_some()
    }

    /// The tab that a frame or a dedicated worker belongs to.
    pub fn tab_behind(&self, session: &Session) -> Option<TabId> {
        let own = self.tab_with_session(session).map(|tab| tab.id.clone());
        own.or_else(|| self.worker_with_session(session)?.tab.clone())
    }
}
