//! Going to a page, and waiting until it has arrived and is stable.

use std::time::Duration;

use porthole_cdp::domains::page::{
    GetNavigationHistoryParams, NavigateParams, NavigateToHistoryEntryParams, ReloadParams,
    StopLoadingParams,
};
use porthole_cdp::domains::runtime::EvaluateParams;
use porthole_cdp::{CdpError, Frame};
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokio::time::{Instant, timeout};
use url::Url;

use super::Page;
use crate::address::{self, BLANK};
use crate::state::{Phase, TabState};
use crate::{BrowserError, Result};

/// How long each phase of a navigation is waited for.
const BEGIN_TIMEOUT: Duration = Duration::from_secs(3);
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(15);
/// A dev server compiles a page when it is first asked for it.
pub(crate) const COMPILE_TIMEOUT: Duration = Duration::from_secs(120);
const PARSE_TIMEOUT: Duration = Duration::from_secs(10);
const LOAD_TIMEOUT: Duration = Duration::from_secs(4);
/// A page that redirects itself more often than this is shown as it is.
const MAX_PHASES: usize = 20;

const PROBE_TIMEOUT: Duration = Duration::from_secs(5);
const STABLE_TIMEOUT: Duration = Duration::from_secs(2);

pub(crate) enum Navigation {
    To(Url),
    Back,
    Forward,
    Reload,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct History {
    current_index: i64,
    entries: Vec<HistoryEntry>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct HistoryEntry {
    id: i64,
    url: String,
}

/// A request's event can come late, so an unknown URL gets the longer timeout.
fn response_timeout(url: Option<&str>) -> Duration {
    if url.is_none_or(address::is_local) { COMPILE_TIMEOUT } else { RESPONSE_TIMEOUT }
}

impl Page {
    /// Begins a navigation, and does not wait for it.
    pub async fn navigate(&self, navigation: &Navigation) -> Result<()> {
        let history_entry = match navigation {
            Navigation::Back => Some(self.entry_beside(-1).await?),
            Navigation::Forward => Some(self.entry_beside(1).await?),
            Navigation::To(_) | Navigation::Reload => None,
        };
        let is_users = self.read(|tab| tab.guard.is_none())?;
        let without_login;
        let navigation = match navigation {
            Navigation::To(url) => {
                without_login =
                    Navigation::To(self.store.update(|it| it.take_login(url, is_users)));
                &without_login
            }
            other => other,
        };
        self.record_navigation(navigation);
        let is_capturing = self.store.read(|state| state.is_capturing);
        self.change(|tab, _| {
            tab.phase = Phase::Requested(Instant::now());
            tab.is_user_initiated = tab.guard.is_none() && !is_capturing;
        });
        match (navigation, history_entry) {
            (Navigation::To(url), _) => self.session.send(NavigateParams::new(url.as_str())),
            (_, Some(entry)) => self.session.send(NavigateToHistoryEntryParams::new(entry)),
            (_, None) => self.session.send(ReloadParams::default()),
        }
        Ok(())
    }

    pub fn stop(&self) {
        self.session.send(StopLoadingParams {});
    }

    /// Clears away what would block a navigation, and tells whether the page can make one.
    pub async fn prepare_to_navigate(&self) -> Result<bool> {
        let (crashed, has_dialog, phase) =
            self.read(|tab| (tab.crashed, tab.dialog.is_some(), tab.phase))?;
        if has_dialog {
            // A page that opens one after another then counts as one that hangs.
            self.change(|tab, _| tab.dismisses_until = Some(Instant::now() + 2 * PROBE_TIMEOUT));
            self.answer_dialog(false, None).await?;
        }
        if phase == Phase::Fetching {
            self.stop();
        }
        let can_navigate = !crashed && self.responds().await;
        if can_navigate {
            self.change(|tab, _| tab.dismisses_until = None);
        }
        Ok(can_navigate)
    }

    pub async fn responds(&self) -> bool {
        let probe = EvaluateParams::new("0");
        let reply = self.session.call_within::<IgnoredAny>(PROBE_TIMEOUT, probe).await;
        !matches!(reply, Err(CdpError::Unresponsive | CdpError::Gone))
    }

    /// Waits for a navigation that is under way. A page that never ends loading is taken as it is.
    pub async fn wait_for_navigation(&self) -> Result<()> {
        for _ in 0..MAX_PHASES {
            let Ok(phase) = self.read(|tab| tab.phase) else { break };
            let began = Instant::now();
            let limit = match phase {
                Phase::Idle | Phase::Stalled => break,
                Phase::Requested(at) => BEGIN_TIMEOUT.saturating_sub(at.elapsed()),
                Phase::Fetching => self.time_left(response_timeout(self.fetched_url().as_deref())),
                Phase::Parsing => self.time_left(PARSE_TIMEOUT),
                Phase::Loading => self.time_left(LOAD_TIMEOUT).min(LOAD_TIMEOUT),
            };
            if self.within(limit, |tab| tab.phase != phase).await {
                continue;
            }
            let has_document = matches!(phase, Phase::Parsing | Phase::Loading);
            if !(has_document && self.wait_for_local_code(phase).await) {
                self.stop_waiting(phase, began.elapsed())?;
            }
        }
        Ok(())
    }

    /// Waits while a dev server compiles the page's scripts and styles, and tells whether some came.
    async fn wait_for_local_code(&self, phase: Phase) -> bool {
        let has_come = |tab: &TabState| tab.phase != phase || !tab.awaits_local_code(0);
        !self.read(has_come).unwrap_or(true)
            && self.within(self.time_left(COMPILE_TIMEOUT), has_come).await
    }

    /// What is left of the agent's `timeout`, or else the usual time.
    pub fn time_left(&self, usual: Duration) -> Duration {
        let deadline = self.store.read(|state| state.agent.deadline);
        deadline.map_or(usual, |deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// Whether `holds` came true in time, or the tab closed.
    pub async fn within(&self, time: Duration, holds: impl Fn(&TabState) -> bool) -> bool {
        self.store.within(time, |state| state.tab(&self.id).is_none_or(&holds)).await
    }

    fn stop_waiting(&self, phase: Phase, waited: Duration) -> Result<()> {
        let next = if matches!(phase, Phase::Parsing | Phase::Loading) {
            Phase::Stalled
        } else {
            Phase::Idle
        };
        self.change(|tab, _| tab.phase = next);
        if phase != Phase::Fetching {
            return Ok(());
        }
        let url = self.fetched_url();
        let seconds = waited.as_secs_f64().round() as u64;
        let url = url.map_or("The server".to_owned(), |url| self.secrets().clip(&url, 300));
        self.stop();
        Err(BrowserError::NoAnswer { url, seconds })
    }

    /// The newest document that was asked for.
    fn fetched_url(&self) -> Option<String> {
        let newest = |tab: &TabState| {
            let request = tab.network.requests().rfind(|it| it.entry.kind == "document");
            request.map(|request| request.entry.url.clone())
        };
        self.read(newest).ok().flatten()
    }

    pub fn refresh_history(&self) {
        // No panel shows a flow's replay, whose tab may be gone before the answer.
        if self.store.flows.lock().seal.is_some() {
            return;
        }
        let page = self.clone();
        tokio::spawn(async move {
            let Ok(history) = page.history().await else { return };
            page.change(|tab, _| {
                tab.can_go_back = beside(&history, -1).is_some();
                tab.can_go_forward = beside(&history, 1).is_some();
            });
        });
    }

    async fn history(&self) -> Result<History> {
        Ok(self.session.call(GetNavigationHistoryParams {}).await?)
    }

    async fn entry_beside(&self, step: i64) -> Result<i64> {
        let history = self.history().await?;
        let entry = beside(&history, step).ok_or_else(|| {
            let which = if step < 0 { "earlier" } else { "later" };
            BrowserError::invalid(format!("This tab has no {which} page. Open a URL instead."))
        })?;
        Ok(entry.id)
    }

    /// Returns when a frame's document has stopped changing, or the tab is leaving its page.
    pub async fn wait_until_stable(&self, frame: &Frame) {
        tokio::select! {
            // A failure means that the document has gone, which the caller sees next.
            _ = timeout(STABLE_TIMEOUT, frame.evaluate::<()>("porthole.waitUntilStable()")) => {}
            () = self.until(TabState::is_fetching) => {}
        }
    }
}

/// The blank page with which a tab begins is not one to go back to.
fn beside(history: &History, step: i64) -> Option<&HistoryEntry> {
    let index = usize::try_from(history.current_index + step).ok()?;
    history.entries.get(index).filter(|entry| index > 0 || entry.url != BLANK)
}
