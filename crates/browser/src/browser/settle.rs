//! Waits until a page has reacted: by its events, and never for a fixed time.

use std::time::Duration;

use tokio::time::Instant;

use super::BrowserContext;
use crate::Result;
use crate::page::COMPILE_TIMEOUT;
use crate::state::{Phase, TabState};

/// How long the requests that an action set off are waited for.
const SETTLE_TIMEOUT: Duration = Duration::from_secs(3);
const RECHECK: Duration = Duration::from_millis(50);

impl BrowserContext {
    /// Returns when the tab in front has loaded, has the answers to the requests that it sent
    /// after the store's clock read `since`, and has stopped changing.
    pub(crate) async fn settle(&self, since: u64) -> Result<()> {
        let (mut began, mut compiled) = (None, None);
        while let Ok(page) = self.active_page() {
            page.wait_for_navigation().await?;
            if page.read(|tab| tab.error().is_some() || tab.dialog.is_some()).unwrap_or(false) {
                break;
            }
            // A page needs a moment to act on an answer that comes in while it is watched.
            let was_waiting = page.read(|tab| is_reacting(tab, since)).unwrap_or(false);
            page.wait_until_stable(&page.main()).await;

            let is_in_front = self.active_page().is_ok_and(|it| it.id() == page.id());
            let is_done = |tab: &TabState| !is_reacting(tab, since);
            let began = *began.get_or_insert_with(Instant::now);
            if is_in_front && !was_waiting && page.read(is_done).unwrap_or(false) {
                break;
            }
            let compiles = |tab: &TabState| !tab.is_stalled() && tab.awaits_local_code(since);
            if page.read(compiles).unwrap_or(false) {
                // The code that arrives makes its own requests, which get the usual time.
                let limit = page.time_left(COMPILE_TIMEOUT.saturating_sub(began.elapsed()));
                if page.within(limit, |tab| !compiles(tab) || is_navigating(tab)).await {
                    compiled = Some(Instant::now());
                }
            }
            let usual = compiled.unwrap_or(began).min(began + COMPILE_TIMEOUT) + SETTLE_TIMEOUT;
            let deadline = self.store.read(|state| state.agent.deadline).unwrap_or(usual);
            if Instant::now() >= deadline {
                return page.wait_for_navigation().await;
            }
            // Time alone can end the wait for a body, so this looks again now and then.
            let is_over = |tab: &TabState| is_navigating(tab) || is_done(tab) || compiles(tab);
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
