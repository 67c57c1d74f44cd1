//! Tabs, pop-ups and frames with a process of their own, as they come and go.

use porthole_cdp::Session;
use porthole_cdp::domains::browser::{GetWindowForTargetParams, WindowId};
use porthole_cdp::domains::target::{FilterEntry, SetAutoAttachParams, TargetFilter};
use porthole_cdp::domains::{input, inspector, log, network, page, runtime};
use porthole_protocol::TabId;
use serde::Deserialize;
use tokio::time::Instant;

use crate::browser::BrowserContext;
use crate::page::{Page, script};
use crate::state::{Phase, State, TabState, Worker, WorkerKind};

const MAX_JUST_CLOSED: usize = 50;

/// The events about a target, and the reply of `Target.getTargetInfo`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct TargetDescription {
    pub target_info: TargetInfo,
    session_id: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct TargetInfo {
    target_id: String,
    pub r#type: String,
    pub url: String,
    opener_id: String,
    parent_frame_id: Option<String>,
    pub browser_context_id: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Window {
    window_id: Option<WindowId>,
}

/// Attaches to each new target of these types, which then waits until it is set up, so that
/// nothing it does goes unseen.
pub(crate) fn auto_attach(types: &[&str]) -> SetAutoAttachParams {
    let entry = |name: &&str| FilterEntry { r#type: Some((*name).to_owned()), exclude: None };
    SetAutoAttachParams {
        auto_attach: true,
        wait_for_debugger_on_start: true,
        flatten: Some(true),
        filter: Some(TargetFilter::new(types.iter().map(entry).collect::<Vec<_>>())),
    }
}

pub(super) fn attached(context: &BrowserContext, parent: &Session, event: TargetDescription) {
    let session = parent.sibling(&event.session_id);
    let target = event.target_info;
    context.store.update(|state| match target.r#type.as_str() {
        "page" => add_tab(state, &session, &target),
        "iframe" => add_frame(state, parent, &session, &target),
        _ => add_worker(state, parent, &session, &target),
    });
    session.send(runtime::RunIfWaitingForDebuggerParams {});
    if target.r#type == "page" {
        let (store, root) = (context.store.clone(), parent.clone());
        let id = TabId::new(&target.target_id);
        tokio::spawn(async move {
            let command = GetWindowForTargetParams { target_id: Some(target.target_id.into()) };
            let Window { window_id } = root.call(command).await.unwrap_or_default();
            store.update(|state| state.tab_mut(&id).map(|tab| tab.window = window_id));
        });
    }
}

fn add_tab(state: &mut State, session: &Session, target: &TargetInfo) {
    let id = TabId::new(&target.target_id);
    let mut tab = TabState::new(id.clone(), session.clone(), state.clock);
    let opener = state.tab(&TabId::new(&target.opener_id));
    tab.opener = opener.map(|opener| opener.id.clone());
    tab.recorder = opener.map(|it| it.recorder.for_popup(&it.id, &id)).unwrap_or_default();
    // A link that was opened with a modifier key names no opener.
    tab.guard = opener.or(state.active_tab()).and_then(|from| from.guard.clone());
    tab.evaluated = opener.or(state.active_tab()).and_then(|from| from.evaluated.clone());
    if opener.is_some() {
        tab.phase = Phase::Requested(Instant::now());
    }
    set_up(state, session);
    if !state.real_window {
        session.send(input::SetInterceptDragsParams::new(true));
    }
    if state.proofs.is_replay {
        crate::proof::watch_timers(session);
    }
    state.tabs.push(tab);
    state.activate(Some(id));
}

fn add_frame(state: &mut State, parent: &Session, session: &Session, target: &TargetInfo) {
    set_up(state, session);
    let Some(tab) = state.tabs.iter_mut().find(|tab| tab.sessions.contains(parent)) else { return };
    tab.sessions.push(session.clone());
    let parent_frame = target.parent_frame_id.as_deref().unwrap_or(tab.id.as_str());
    tab.frames.commit(&target.target_id, Some(parent_frame), session);
    if !target.url.is_empty() {
        tab.frames.set_url(&target.target_id, &target.url);
    }
}

fn add_worker(state: &mut State, parent: &Session, session: &Session, target: &TargetInfo) {
    let kind = match target.r#type.as_str() {
        "worker" => WorkerKind::Dedicated,
        "shared_worker" => WorkerKind::Shared,
        "service_worker" => WorkerKind::Service,
        _ => return,
    };
    let (id, url) = (target.target_id.clone(), target.url.clone());
    let tab = state.tab_behind(parent);
    super::workers::add(state, Worker { id, kind, url, session: session.clone(), tab });
}

fn set_up(state: &State, session: &Session) {
    let real_window = state.real_window;
    session.send(page::EnableParams::default());
    session.send(runtime::EnableParams {});
    session.send(log::EnableParams {});
    session.send(inspector::EnableParams {});
    session.send(network::EnableParams {
        max_total_buffer_size: Some(30_000_000),
        max_resource_buffer_size: Some(5_000_000),
        max_post_data_size: Some(65_536),
        ..network::EnableParams::default()
    });
    // A server that says nothing about caching would otherwise have its old files shown.
    session.send(network::SetCacheDisabledParams::new(true));
    state.condition_new_page(session);
    script::install(session, !real_window);
    porthole_pick::keep_stacks(session);
    session.send(page::SetInterceptFileChooserDialogParams::new(!real_window));
    session.send(auto_attach(&["iframe", "worker"]));
}

pub(super) fn detached(context: &BrowserContext, parent: &Session, event: TargetDescription) {
    let session = parent.sibling(&event.session_id);
    session.abandon();
    let window_closed = context.store.update(|state| {
        state.workers.retain(|worker| worker.session != session);
        let tab = state.tabs.iter_mut().find(|tab| tab.sessions.contains(&session))?;
        if tab.session != session {
            tab.sessions.retain(|other| *other != session);
            tab.network.abandon(&session);
            // The frame is gone, or is moving back into its parent's process.
            tab.frames.move_frames(&session, parent);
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
        let browser = context.browser.clone();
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
