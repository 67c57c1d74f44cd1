//! Documents in which the agent has run a script.
//!
//! A script can send later what it prepared, so this lasts as long as the document, whoever drives
//! the tab. The origins that the page had used by itself stay open.

use std::collections::HashSet;
use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio::time::Instant;

use super::Outgoing;
use crate::address;
use crate::judge::Judge;
use crate::state::{State, TabState};

/// What a document sends as it is unloaded arrives within this time.
const UNLOADING: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub(crate) struct Scripted {
    pub(super) reach: Reach,
    pub(super) judge: Arc<Judge>,
}

/// The same, of a document that has just gone.
pub(crate) struct Leftover {
    reach: Reach,
    pub(super) judge: Weak<Judge>,
    since: Instant,
}

#[derive(Clone)]
pub(super) struct Reach {
    own: String,
    used: HashSet<String>,
}

impl Reach {
    fn of(tab: &TabState) -> Self {
        let own = address::origin(tab.url());
        let answered = tab.network.requests().filter(|request| request.entry.status.is_some());
        let mut used: HashSet<String> = answered.map(|it| address::origin(&it.entry.url)).collect();
        let sockets = tab.sockets.iter().filter(|(_, was_allowed)| **was_allowed);
        used.extend(sockets.map(|(origin, _)| origin.clone()).chain([own.clone()]));
        Self { own, used }
    }

    pub fn is_exceeded_by(&self, request: &Outgoing) -> bool {
        let referrer = address::origin(&request.referrer);
        let is_of_another_site = referrer.starts_with("http") && referrer != self.own;
        !is_of_another_site && !self.used.contains(&address::origin(&request.url))
    }
}

impl Leftover {
    pub(super) fn may_have_sent(&self, request: &Outgoing) -> bool {
        // A WebSocket has no such id, and ends with its document.
        let can_outlast = request.network_id.is_some();
        can_outlast && self.since.elapsed() < UNLOADING && self.reach.is_exceeded_by(request)
    }
}

impl State {
    /// A script reaches into the other tabs of its origin too.
    pub(crate) fn note_script(&mut self, origin: &str, judge: &Arc<Judge>) {
        self.last_input = None;
        for tab in self.tabs.iter_mut().filter(|tab| address::origin(tab.url()) == origin) {
            let reach = tab.scripted.take().map_or_else(|| Reach::of(tab), |it| it.reach);
            tab.scripted = Some(Scripted { reach, judge: judge.clone() });
            tab.is_led_by_person = false;
        }
    }

    pub(crate) fn note_unloaded(&mut self, scripted: Option<Scripted>) {
        self.leftovers.retain(|leftover| leftover.since.elapsed() < UNLOADING);
        self.leftovers.extend(scripted.map(|Scripted { reach, judge }| Leftover {
            reach,
            judge: Arc::downgrade(&judge),
            since: Instant::now(),
        }));
    }
}
