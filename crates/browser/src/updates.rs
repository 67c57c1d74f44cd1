//! What the panel is told. Each subscriber gets the difference between the state and what it last
//! saw, so a slow one never falls behind and holds nobody up.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::stream::{self, BoxStream, StreamExt};
use porthole_protocol::{BrowserState, BrowserUpdate, TabId};
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{broadcast, watch};
use tokio::time::{Instant, sleep_until};

use crate::browser::{Browser, ContextList, WeakBrowser};
use crate::state::{State, Store};

/// A page that floods its console costs the panel one batch in this time.
const BATCH: Duration = Duration::from_millis(30);

struct Subscriber {
    browser: WeakBrowser,
    context_list: watch::Receiver<ContextList>,
    store: Arc<Store>,
    changes: watch::Receiver<()>,
    transient_updates: broadcast::Receiver<BrowserUpdate>,
    next_batch: Instant,
    seen: Seen,
}

#[derive(Default)]
struct Seen {
    clock: u64,
    state: Option<BrowserState>,
    documents: HashMap<TabId, u64>,
}

impl Browser {
    /// The stream begins with the present state, and ends with the browser's last clone.
    pub fn updates(&self) -> BoxStream<'static, BrowserUpdate> {
        self.shared_context().store.update(|state| state.has_panel = true);
        let (subscriber, present) = Subscriber::begin(self);
        let later = stream::unfold(subscriber, async |mut subscriber| {
            Some((stream::iter(subscriber.next().await?), subscriber))
        });
        stream::iter(present).chain(later.flatten()).boxed()
    }
}

impl Subscriber {
    fn begin(browser: &Browser) -> (Self, Vec<BrowserUpdate>) {
        let context_list = browser.context_list.subscribe();
        let shown = browser.shown_context();
        let mut subscriber = Self {
            browser: browser.downgrade(),
            context_list,
            store: shown.store.clone(),
            changes: shown.store.changes(),
            transient_updates: shown.transient_updates.subscribe(),
            next_batch: Instant::now(),
            seen: Seen::default(),
        };
        let mut present = shown.store.read(|state| subscriber.seen.catch_up(state));
        present.push(subscriber.context_list.borrow().for_panel());
        (subscriber, present)
    }

    async fn next(&mut self) -> Option<Vec<BrowserUpdate>> {
        let changed = async {
            sleep_until(self.next_batch).await;
            self.changes.changed().await
        };
        tokio::select! {
            biased;
            _ = self.context_list.changed() => {
                let (afresh, present) = Self::begin(&self.browser.upgrade()?);
                *self = afresh;
                Some(present)
            }
            transient_updates = self.transient_updates.recv() => match transient_updates {
                Ok(update) => Some(vec![update]),
                Err(RecvError::Lagged(_)) => Some(Vec::new()),
                Err(RecvError::Closed) => None,
            },
            _ = changed => {
                self.next_batch = Instant::now() + BATCH;
                Some(self.store.read(|state| self.seen.catch_up(state)))
            }
        }
    }
}

impl Seen {
    fn catch_up(&mut self, state: &State) -> Vec<BrowserUpdate> {
        let mut updates = Vec::new();
        let shown = state.for_panel();
        if self.state.as_ref() != Some(&shown) {
            self.state = Some(shown.clone());
            updates.push(BrowserUpdate::State { state: shown });
        }
        self.documents.retain(|id, _| state.tab(id).is_some());
        for tab in &state.tabs {
            if self.documents.insert(tab.id.clone(), tab.document) != Some(tab.document) {
                updates.push(BrowserUpdate::Cleared { tab: tab.id.clone() });
            }
            // A row can be attached to a draft, which outlasts the memory of a password.
            let entries = state.secrets.hide_passwords_in(tab.console.changed_after(self.clock));
            let entries = entries.unwrap_or_default();
            if !entries.is_empty() {
                updates.push(BrowserUpdate::Console { tab: tab.id.clone(), entries });
            }
            let entries = state.secrets.hide_passwords_in(tab.network.changed_after(self.clock));
            let entries = entries.unwrap_or_default();
            if !entries.is_empty() {
                updates.push(BrowserUpdate::Network { tab: tab.id.clone(), entries });
            }
        }
        self.clock = state.clock;
        updates
    }
}
