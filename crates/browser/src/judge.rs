//! Holds each navigation until the rules have judged its origin.
//!
//! Chromium pauses every document request of every tab, frame and pop-up, and each redirect. A tab
//! has a judge from the agent's action on it until the person's next input, so what a script
//! begins later is judged too, and what the person begins is not.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use porthole_protocol::{Access, TabId};
use porthole_tool::{Execute, Gate};
use porthole_workspace::{FileError, Workspace};
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep};

use crate::cdp::{Fields, Session};
use crate::clip::clip;
use crate::state::{Notice, Phase, State, TabState};
use crate::{Browser, BrowserError, Result, address};

const FRAME_NEWS: Duration = Duration::from_millis(500);

/// One call's gate, and what it has answered so far. Nobody is asked the same thing twice.
pub(crate) struct Judge {
    gate: Arc<dyn Gate>,
    workspace: Arc<dyn Workspace>,
    verdicts: Mutex<Vec<(Access, Result<(), String>)>>,
}

impl Judge {
    pub fn new(cx: &Execute, granted: Vec<Access>) -> Self {
        let verdicts = granted.into_iter().map(|access| (access, Ok(()))).collect();
        let (gate, workspace) = (cx.ports().gate.clone(), cx.workspace().clone());
        Self { gate, workspace, verdicts: Mutex::new(verdicts) }
    }

    pub fn with(gate: Arc<dyn Gate>, workspace: Arc<dyn Workspace>) -> Self {
        Self { gate, workspace, verdicts: Mutex::default() }
    }

    pub async fn permit(&self, url: &str) -> Result<()> {
        for access in address::accesses(url)? {
            if let Access::Read { path, .. } = &access {
                if let Some(location) = self.workspace.location() {
                    return Err(BrowserError::Forbidden(format!(
                        "The files are on {location}, and the browser is not. Serve them from a job"
                    )));
                }
                self.refuse_hidden(path).await?;
            }
            self.verdict(access).await.map_err(BrowserError::Forbidden)?;
        }
        Ok(())
    }

    /// Chromium reads files by itself, so the workspace cannot keep Porthole's own secrets from it.
    pub async fn refuse_hidden(&self, path: &Path) -> Result<()> {
        match self.workspace.read(path, 0).await {
            Err(hidden @ FileError::Hidden(_)) => Err(BrowserError::Forbidden(hidden.to_string())),
            _ => Ok(()),
        }
    }

    async fn verdict(&self, access: Access) -> Result<(), String> {
        let mut verdicts = self.verdicts.lock().await;
        if let Some((_, verdict)) = verdicts.iter().find(|(judged, _)| *judged == access) {
            return verdict.clone();
        }
        let verdict = self.gate.require(access.clone()).await.map_err(|no| no.to_string());
        verdicts.push((access, verdict.clone()));
        verdict
    }
}

/// A document request that Chromium holds until it is told to go on.
struct Paused {
    root: Session,
    id: String,
    frame: String,
    url: String,
}

pub(crate) fn on_request_paused(browser: &Browser, root: &Session, params: &Value) {
    let paused = Paused {
        root: root.clone(),
        id: params.text("requestId").to_owned(),
        frame: params.text("frameId").to_owned(),
        url: params["request"].text("url").to_owned(),
    };
    if browser.host.storage.answers(root, &paused.id, &paused.frame) {
        return;
    }
    browser.store.update(|state| {
        if let Some(tab) = state.tab_mut(&TabId::new(&paused.frame)) {
            tab.phase = Phase::Fetching;
        }
    });
    let browser = browser.clone();
    tokio::spawn(async move {
        let allowed = match find_judge(&browser, &paused.frame).await {
            Some((browser, tab, judge)) => {
                browser.store.update(|state| state.judging += 1);
                let verdict = judge.permit(&paused.url).await;
                browser.store.update(|state| {
                    state.judging -= 1;
                    record(state, &tab, &paused, &verdict);
                });
                verdict.is_ok()
            }
            None => true,
        };
        if allowed {
            if browser.store.read(|state| state.tab(&TabId::new(&paused.frame)).is_some()) {
                browser.host.storage.copy_for(&browser, &paused.url).await;
            }
            paused.root.send("Fetch.continueRequest", json!({ "requestId": paused.id }));
        } else {
            // Aborting leaves the page that was there, where another error would replace it.
            let abort = json!({ "requestId": paused.id, "errorReason": "Aborted" });
            paused.root.send("Fetch.failRequest", abort);
        }
    });
}

async fn find_judge(browser: &Browser, frame: &str) -> Option<(Browser, TabId, Arc<Judge>)> {
    let judged = |context: &Browser, tab: Option<&TabState>| {
        let tab = tab?;
        Some((context.clone(), tab.id.clone(), tab.judge.clone()?))
    };
    // A request can overtake the news of its frame, which comes from the page's process.
    let deadline = Instant::now() + FRAME_NEWS;
    while Instant::now() < deadline {
        if let Some(owner) = browser.context_where(|state| state.tab_with_frame(frame).is_some()) {
            return owner.store.read(|state| judged(&owner, state.tab_with_frame(frame)));
        }
        sleep(Duration::from_millis(5)).await;
    }
    // If it may be the agent's doing, it is judged.
    let contexts = browser.contexts();
    contexts.iter().find_map(|it| it.store.read(|state| judged(it, state.active_tab())))
}

fn record(state: &mut State, id: &TabId, paused: &Paused, verdict: &Result<()>) {
    let is_page = id.as_str() == paused.frame;
    if let Err(refusal) = verdict {
        let what = if is_page { "The navigation to" } else { "A frame from" };
        let text = format!("{what} {} was blocked. {refusal}", clip(&paused.url, 200));
        state.notify(Notice { text, failed: is_page });
    }
    let Some(tab) = state.tab_mut(id) else { return };
    if !is_page {
        tab.frame_verdicts.insert(address::origin(&paused.url), verdict.is_ok());
    } else if verdict.is_err() && tab.is_empty_popup() {
        paused.root.send("Target.closeTarget", json!({ "targetId": id }));
        state.remove_tab(id);
    }
}
