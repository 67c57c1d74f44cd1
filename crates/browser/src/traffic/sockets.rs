//! WebSockets, which Chromium does not pause. They come through the context's proxy.

use async_trait::async_trait;
use porthole_workspace::SocketGuard;

use super::verdict::{Verdict, permitted};
use super::{NEWS, Outgoing, Sender};
use crate::address;
use crate::browser::WeakBrowser;
use crate::state::{State, TabState};

pub(crate) struct Sockets(pub WeakBrowser);

#[async_trait]
impl SocketGuard for Sockets {
    async fn allows(&self, origin: &str) -> bool {
        let Some(browser) = self.0.upgrade() else { return false };
        let origin = address::origin(origin);
        let request = Outgoing { url: origin.clone(), ..Outgoing::default() };
        let sender = |tab| Sender { browser: browser.clone(), tab };

        // The proxy knows only the context. A tab tells of its own sockets, and a worker does not.
        let has_opened = |tab: &&TabState| tab.sockets.contains_key(&origin);
        let openers = |state: &State| -> Vec<_> {
            state.tabs.iter().filter(has_opened).map(|tab| Some(tab.id.clone())).collect()
        };
        if !matches!(sender(None).verdict(&request), Verdict::Allow) {
            browser.store.within(NEWS, |state| !openers(state).is_empty()).await;
        }
        let mut senders: Vec<_> = browser.store.read(openers).into_iter().map(sender).collect();
        if senders.is_empty() {
            senders.push(sender(None));
        }
        let is_allowed = permitted(&senders, &request).await;
        browser.store.update(|state| {
            for tab in &mut state.tabs {
                tab.sockets
                    .entry(origin.clone())
                    .and_modify(|was_allowed| *was_allowed = is_allowed);
            }
        });
        is_allowed
    }
}
