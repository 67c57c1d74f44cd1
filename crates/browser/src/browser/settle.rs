//! Waits until a page has reacted: by its events, and never for a fixed time.

use std::time::Duration;

use tokio::time::Instant;

use super::BrowserContext;
use crate::Result;
use crate::state::{Phase, TabState};

/// How long the requests that an action set off are waited for.
const SETTLE_TIMEOUT: Duration = Duration::from_secs(3);
const RECHECK: Duration = Duration::from_millis(50);

impl BrowserContext {
    /// Returns when the tab in front has loaded, has the answers to the requests that it sent
    /// after the store's clock read `since`, and has stopped changing.
    pub(crate) async fn settle(&self, since: u64) -> Result<()> {
        let mut deadline = None;
        while let Ok(page) = self.active_page() {
            page.wait_for_navigation().await?;
            if page.read(|tab| tab.error().is_some() || tab.dialog.is_some()).unwrap_or(false) {
                break;
            }
            page.wait_until_stable(&page.main()).await;

            let is_in_front = self.active_page().is_ok_and(|it| it.id() == page.id());
            let is_done = |tab: &TabState| !is_reacting(tab, since);
            let deadline = *deadline.get_or_insert_with(|| Instant::now() + SETTLE_TIMEOUT);
            if is_in_front && page.read(is_done).unwrap_or(false) {
                break;
            }
            if Instant::now() > deadline {
                return page.wait_for_navigation().await;
            }
            // Time alone can end the wait for a body, so this looks again now and then.
            let is_over = |tab: &TabState| is_navigating(tab) || is_done(tab);
            while Instant::now() < deadline && !page.within(RECHECK, is_over).await {}
        }
        Ok(())
    }
}

fn is_navigating(tab: &TabState) -> bool {
    !matches!(tab.phase, Phase::Idle | Phase::Stalled)
}

fn is_reacting(tab: &TabState, since: u64) -> bool {
    is_navigating(tab)
        || tab.loading_frames.values().any(|began| *began > since)
        || tab.network.requests().any(|request| request.created > since && request.is_awaited())
}
