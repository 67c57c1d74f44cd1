//! Documents in which the agent has run a script.
//!
//! A script can send later what it prepared, so this lasts as long as the document, whoever drives
//! the tab. The origins that the page had used by itself stay open.

use std::collections::HashSet;
use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio::time::Instant;

use super::OutgoingRequest;
use crate::address;
use crate::guard::AccessGuard;
use crate::state::{State, TabState};

/// What a document sends as it is unloaded arrives within this time.
const UNLOADING: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub(crate) struct EvaluatedDocument {
    pub(super) origins: KnownOrigins,
    pub(super) guard: Arc<AccessGuard>,
}

/// An evaluated document that has just been unloaded.
pub(crate) struct UnloadedDocument {
    origins: KnownOrigins,
    pub(super) guard: Weak<AccessGuard>,
    since: Instant,
}

#[derive(Clone)]
pub(super) struct KnownOrigins {
    own: String,
    used: HashSet<String>,
}

impl KnownOrigins {
    fn of(tab: &TabState) -> Self {
        let own = address::origin(&tab.url());
        let answered = tab.network.requests().filter(|request| request.entry.status.is_some());
        let mut used: HashSet<String> = answered.map(|it| address::origin(&it.entry.url)).collect();
        let sockets = tab.sockets.iter().filter(|(_, was_allowed)| **was_allowed);
        used.extend(sockets.map(|(origin, _)| origin.clone()).chain([own.clone()]));
        Self { own, used }
    }

    pub fn is_exceeded_by(&self, request: &OutgoingRequest) -> bool {
        let referrer = address::origin(&request.referrer);
        let is_of_another_site = referrer.starts_with("http") && referrer != self.own;
        !is_of_another_site && !self.used.contains(&address::origin(&request.url))
    }
}

impl EvaluatedDocument {
    pub(crate) fn of(tab: &TabState, guard: &Arc<AccessGuard>) -> Self {
        let known = tab.evaluated.as_ref().map(|evaluated| evaluated.origins.clone());
        Self { origins: known.unwrap_or_else(|| KnownOrigins::of(tab)), guard: guard.clone() }
    }
}

impl UnloadedDocument {
    pub(super) fn may_have_sent(&self, request: &OutgoingRequest) -> bool {
        // A WebSocket has no such id, and ends with its document.
        let can_outlast = request.network_id.is_some();
        can_outlast && self.since.elapsed() < UNLOADING && self.origins.is_exceeded_by(request)
    }
}

impl State {
    /// A script reaches into the other tabs of its origin too.
    pub(crate) fn note_script(&mut self, origin: &str, guard: &Arc<AccessGuard>) {
        self.last_input = None;
        for tab in self.tabs.iter_mut().filter(|tab| address::origin(&tab.url()) == origin) {
            tab.evaluated = Some(EvaluatedDocument::of(tab, guard));
            tab.is_user_initiated = false;
        }
    }

    pub(crate) fn note_unloaded(&mut self, evaluated: Option<EvaluatedDocument>) {
        self.unloaded_documents.retain(|unloaded| unloaded.since.elapsed() < UNLOADING);
        self.unloaded_documents.extend(evaluated.map(|EvaluatedDocument { origins, guard }| {
            UnloadedDocument { origins, guard: Arc::downgrade(&guard), since: Instant::now() }
        }));
    }
}
