//! WebSockets, which Chromium does not pause. They come through the context's proxy.

use async_trait::async_trait;
use porthole_workspace::SocketGuard;

use super::verdict::{Verdict, permitted};
use super::{EVENT_DELAY, Initiator, OutgoingRequest};
use crate::address;
use crate::browser::WeakContext;
use crate::state::{State, TabState};

pub(crate) struct WebSocketGuard(pub WeakContext);

#[async_trait]
impl SocketGuard for WebSocketGuard {
    async fn allows(&self, origin: &str) -> bool {
        let Some(context) = self.0.upgrade().filter(|it| it.seal().is_none()) else { return false };
        let origin = address::origin(origin);
        let request = OutgoingRequest { url: origin.clone(), ..OutgoingRequest::default() };
        let initiator = |tab| Initiator { context: context.clone(), tab };

        // The proxy knows only the context. A tab tells of its own sockets, and a worker does not.
        let has_opened = |tab: &&TabState| tab.sockets.contains_key(&origin);
        let openers = |state: &State| -> Vec<_> {
            state.tabs.iter().filter(has_opened).map(|tab| Some(tab.id.clone())).collect()
        };
        if !matches!(initiator(None).verdict(&request), Verdict::Allow) {
            context.store.within(EVENT_DELAY, |state| !openers(state).is_empty()).await;
        }
        let mut initiators: Vec<_> =
            context.store.read(openers).into_iter().map(initiator).collect();
        if initiators.is_empty() {
            initiators.push(initiator(None));
        }
        let is_allowed = permitted(&initiators, &request).await;
        context.store.update(|state| {
            for tab in &mut state.tabs {
                tab.sockets
                    .entry(origin.clone())
                    .and_modify(|was_allowed| *was_allowed = is_allowed);
            }
        });
        is_allowed
    }
}
