//! Going to a page, and waiting until it has arrived and is calm.

use std::time::Duration;

use porthole_protocol::Endpoint;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout};
use url::Url;

use super::{Frame, Page};
use crate::address::BLANK;
use crate::cdp::Fields;
use crate::clip::clip;
use crate::state::{Phase, TabState};
use crate::{BrowserError, Result};

/// How long each phase of a navigation is waited for.
const TO_BEGIN: Duration = Duration::from_secs(3);
const TO_ANSWER: Duration = Duration::from_secs(15);
/// A dev server compiles a page when it is first asked for it.
const TO_COMPILE: Duration = Duration::from_secs(45);
const TO_PARSE: Duration = Duration::from_secs(10);
const TO_LOAD: Duration = Duration::from_secs(4);
/// A page that redirects itself more often than this is shown as it is.
const MAX_PHASES: usize = 20;

const TO_RESPOND: Duration = Duration::from_secs(5);
const TO_CALM: Duration = Duration::from_secs(2);

pub(crate) enum Navigation {
    To(Url),
    Back,
    Forward,
    Reload,
}

/// The news of a request can come after the request itself, so an unknown one gets the longer time.
fn time_to_answer(url: Option<&str>) -> Duration {
    let url = url.and_then(|url| Url::parse(url).ok());
    let host = url.as_ref().and_then(Url::host_str);
    let is_local = host.is_none_or(|host| Endpoint::new(host, 0).is_localhost());
    if is_local { TO_COMPILE } else { TO_ANSWER }
}

impl Page {
    /// Begins a navigation, and does not wait for it.
    pub async fn navigate(&self, navigation: &Navigation) -> Result<()> {
        let (method, params) = match navigation {
            Navigation::To(url) => ("Page.navigate", json!({ "url": url.as_str() })),
            Navigation::Reload => ("Page.reload", json!({})),
            Navigation::Back => ("Page.navigateToHistoryEntry", self.entry_beside(-1).await?),
            Navigation::Forward => ("Page.navigateToHistoryEntry", self.entry_beside(1).await?),
        };
        let from = self.url();
        let is_capturing = self.store.read(|state| state.is_capturing);
        self.change(|tab, _| {
            tab.phase = Phase::Requested(Instant::now());
            tab.is_led_by_person = tab.judge.is_none() && !is_capturing;
            tab.recorder.note_navigation(navigation, &from);
        });
        self.session.send(method, params);
        Ok(())
    }

    pub fn stop(&self) {
        self.session.send("Page.stopLoading", json!({}));
    }

    /// Clears away what would hold up a navigation, and says whether the page can make one.
    pub async fn make_way(&self) -> Result<bool> {
        let (crashed, has_dialog, phase) =
            self.read(|tab| (tab.crashed, tab.dialog.is_some(), tab.phase))?;
        if has_dialog {
            // A page that opens one after another then counts as one that hangs.
            self.change(|tab, _| tab.dismisses_until = Some(Instant::now() + 2 * TO_RESPOND));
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
        let probe = json!({ "expression": "0" });
        let reply = self.session.call_within(TO_RESPOND, "Runtime.evaluate", probe).await;
        !matches!(reply, Err(BrowserError::Unresponsive | BrowserError::Gone))
    }

    /// Waits for a navigation that is under way. A page that never ends loading is taken as it is.
    pub async fn arrive(&self) -> Result<()> {
        for _ in 0..MAX_PHASES {
            let Ok(phase) = self.read(|tab| tab.phase) else { break };
            let patience = match phase {
                Phase::Idle | Phase::Stalled => break,
                Phase::Requested(at) => TO_BEGIN.saturating_sub(at.elapsed()),
                Phase::Fetching => time_to_answer(self.fetched_url().as_deref()),
                Phase::Parsing => TO_PARSE,
                Phase::Loading => TO_LOAD,
            };
            if !self.within(patience, |tab| tab.phase != phase).await {
                self.give_up(phase)?;
            }
        }
        Ok(())
    }

    /// Whether `holds` came true in time, or the tab closed.
    pub async fn within(&self, time: Duration, holds: impl Fn(&TabState) -> bool) -> bool {
        self.store.within(time, |state| state.tab(&self.id).is_none_or(&holds)).await
    }

    fn give_up(&self, phase: Phase) -> Result<()> {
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
        let seconds = time_to_answer(url.as_deref()).as_secs();
        let url = url.map_or("The server".to_owned(), |url| clip(&url, 300));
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
        let page = self.clone();
        tokio::spawn(async move {
            let Ok(history) = page.history().await else { return };
            page.change(|tab, _| {
                tab.can_go_back = beside(&history, -1).is_some();
                tab.can_go_forward = beside(&history, 1).is_some();
            });
        });
    }

    async fn history(&self) -> Result<Value> {
        self.session.call("Page.getNavigationHistory", json!({})).await
    }

    async fn entry_beside(&self, step: isize) -> Result<Value> {
        let history = self.history().await?;
        let entry = beside(&history, step).ok_or_else(|| {
            let which = if step < 0 { "earlier" } else { "later" };
            BrowserError::invalid(format!("This tab has no {which} page. Open a URL instead."))
        })?;
        Ok(json!({ "entryId": entry["id"] }))
    }
}

/// The blank page with which a tab begins is not one to go back to.
fn beside(history: &Value, step: isize) -> Option<&Value> {
    let index = (history.number("currentIndex") as usize).checked_add_signed(step)?;
    history.list("entries").get(index).filter(|entry| index > 0 || entry.text("url") != BLANK)
}

impl Frame {
    /// Returns when the document has stopped changing, or is being left.
    pub async fn calm(&self) {
        tokio::select! {
            // A failure means that the document has gone, which the caller sees next.
            _ = timeout(TO_CALM, self.evaluate("porthole.calm()")) => {}
            () = self.page.until(TabState::is_fetching) => {}
        }
    }
}
