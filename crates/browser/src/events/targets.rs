//! Tabs, pop-ups and frames with a process of their own, as they come and go.

use porthole_protocol::TabId;
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::browser::Browser;
use crate::cdp::{Fields, Session};
use crate::page::{Page, script};
use crate::state::{FrameState, Phase, State, TabState};

const MAX_JUST_CLOSED: usize = 50;

/// A new target is paused until it is set up, so that nothing it does goes unseen.
pub(super) fn attached(browser: &Browser, parent: &Session, params: &Value) {
    let session = parent.sibling(params.text("sessionId"));
    let target = &params["targetInfo"];
    browser.store.update(|state| match target.text("type") {
        "page" => add_tab(state, &session, target),
        "iframe" => add_frame(state, parent, &session, target),
        _ => {}
    });
    session.send("Runtime.runIfWaitingForDebugger", json!({}));
    if target.text("type") == "page" {
        let (store, root) = (browser.store.clone(), parent.clone());
        let id = TabId::new(target.text("targetId"));
        tokio::spawn(async move {
            let found = root.call("Browser.getWindowForTarget", json!({ "targetId": id })).await;
            let window = found.ok().and_then(|found| found["windowId"].as_i64());
            store.update(|state| state.tab_mut(&id).map(|tab| tab.window = window));
        });
    }
}

fn add_tab(state: &mut State, session: &Session, target: &Value) {
    let id = TabId::new(target.text("targetId"));
    let mut tab = TabState::new(id.clone(), session.clone(), state.clock);
    let opener = state.tab(&TabId::new(target.text("openerId")));
    tab.opener = opener.map(|opener| opener.id.clone());
    tab.recorder = opener.map(|opener| opener.recorder.clone()).unwrap_or_default();
    // A link that was opened with a modifier key names no opener.
    tab.judge = opener.or(state.active_tab()).and_then(|from| from.judge.clone());
    tab.scripted = opener.or(state.active_tab()).and_then(|from| from.scripted.clone());
    if opener.is_some() {
        tab.phase = Phase::Requested(Instant::now());
    }
    set_up(session, state.real_window);
    if !state.real_window {
        session.send("Input.setInterceptDrags", json!({ "enabled": true }));
    }
    state.tabs.push(tab);
    state.activate(Some(id));
}

fn add_frame(state: &mut State, parent: &Session, session: &Session, target: &Value) {
    set_up(session, state.real_window);
    let Some(tab) = state.tabs.iter_mut().find(|tab| tab.sessions.contains(parent)) else { return };
    tab.sessions.push(session.clone());
    let parent_frame = target["parentFrameId"].as_str().unwrap_or(tab.id.as_str()).to_owned();
    let frame = tab.frames.entry(target.text("targetId").to_owned());
    let frame = frame.or_insert_with(|| FrameState::new(session.clone(), Some(parent_frame)));
    frame.session = session.clone();
    frame.world = None;
    if !target.text("url").is_empty() {
        frame.url = target.text("url").to_owned();
    }
}

fn set_up(session: &Session, real_window: bool) {
    for domain in ["Page", "Runtime", "Log", "Inspector"] {
        session.send(&format!("{domain}.enable"), json!({}));
    }
    let buffers = json!({
        "maxTotalBufferSize": 30_000_000,
        "maxResourceBufferSize": 5_000_000,
        "maxPostDataSize": 65_536,
    });
    session.send("Network.enable", buffers);
    script::install(session, !real_window);
    session.send("Page.setInterceptFileChooserDialog", json!({ "enabled": !real_window }));
    let frames = json!({
        "autoAttach": true,
        "waitForDebuggerOnStart": true,
        "flatten": true,
        "filter": [{ "type": "iframe" }, { "type": "worker" }],
    });
    session.send("Target.setAutoAttach", frames);
}

pub(super) fn detached(browser: &Browser, parent: &Session, params: &Value) {
    let session = parent.sibling(params.text("sessionId"));
    session.abandon();
    let window_closed = browser.store.update(|state| {
        let tab = state.tabs.iter_mut().find(|tab| tab.sessions.contains(&session))?;
        if tab.session != session {
            tab.sessions.retain(|other| *other != session);
            // The frame is gone, or is moving back into its parent's process.
            for frame in tab.frames.values_mut().filter(|frame| frame.session == session) {
                frame.session = parent.clone();
                frame.world = None;
            }
            return None;
        }
        let (id, saved) = (tab.id.clone(), tab.save(state.active.as_ref()));
        if state.just_closed.len() == MAX_JUST_CLOSED {
            state.just_closed.remove(0);
        }
        state.just_closed.push((Instant::now(), saved));
        state.remove_tab(&id);
        Some(state.real_window && state.tabs.is_empty() && state.running.is_some())
    });
    if window_closed == Some(true) {
        let browser = browser.clone();
        // A failure shows in the browser's status.
        tokio::spawn(async move { browser.set_real_window(false).await });
    }
}

pub(super) fn crashed(page: &Page, session: &Session) {
    session.abandon();
    page.change(|tab, _| {
        if tab.session == *session {
            tab.crashed = true;
            tab.phase = Phase::Idle;
            tab.dialog = None;
        }
    });
}
