//! Frames, and how far their navigations have come.

use porthole_cdp::domains::runtime::ExecutionContextId;
use porthole_cdp::{Session, injected};
use serde::Deserialize;
use tokio::time::Instant;

use crate::browser::BrowserContext;
use crate::page::Page;
use crate::state::Phase;

/// The events about one frame. Each has only some of these fields.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct FrameEvent {
    frame_id: String,
    parent_frame_id: String,
    reason: String,
    disposition: String,
    url: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct FrameNavigated {
    frame: NavigatedFrame,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NavigatedFrame {
    id: String,
    parent_id: Option<String>,
    loader_id: String,
    url: String,
    url_fragment: String,
    unreachable_url: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ContextCreated {
    context: ExecutionContext,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ExecutionContext {
    id: ExecutionContextId,
    name: String,
    aux_data: FrameEvent,
}

impl FrameEvent {
    fn is_main(&self, page: &Page) -> bool {
        self.frame_id == page.id().as_str()
    }
}

pub(super) fn frame_attached(page: &Page, session: &Session, event: FrameEvent) {
    page.change(|tab, _| tab.frames.attach(&event.frame_id, &event.parent_frame_id, session));
}

pub(super) fn frame_detached(page: &Page, event: FrameEvent) {
    let moves_to_another_process = event.reason == "swap";
    if !moves_to_another_process {
        page.change(|tab, _| {
            tab.frames.detach(&event.frame_id);
            tab.loading_frames.remove(&event.frame_id);
        });
    }
}

pub(super) fn requested(page: &Page, event: FrameEvent) {
    if event.is_main(page) && event.disposition == "currentTab" {
        page.change(|tab, _| tab.phase = Phase::Requested(Instant::now()));
    }
}

pub(super) fn started(page: &Page, event: FrameEvent) {
    page.change(|tab, clock| {
        if event.is_main(page) {
            if matches!(tab.phase, Phase::Idle | Phase::Requested(_)) {
                tab.phase = Phase::Fetching;
            }
        } else if tab.frames.contains(&event.frame_id) {
            tab.loading_frames.insert(event.frame_id, clock);
        }
    });
}

pub(super) fn committed(
    context: &BrowserContext,
    page: &Page,
    session: &Session,
    event: FrameNavigated,
) {
    let frame = event.frame;
    let is_main = frame.id == page.id().as_str();
    // A script can have written these documents.
    let is_generated = ["about:", "blob:", "data:"].iter().any(|it| frame.url.starts_with(it));
    if is_main && !is_generated {
        context.store.update(|state| {
            let evaluated = state.tab_mut(page.id()).and_then(|tab| tab.evaluated.take());
            state.note_unloaded(evaluated);
        });
    }
    let is_unreachable = !frame.unreachable_url.is_empty();
    let url = if is_unreachable { frame.unreachable_url } else { frame.url + &frame.url_fragment };
    page.change(|tab, clock| {
        if is_main {
            tab.begin_document(&frame.loader_id, clock);
            tab.unreachable = is_unreachable;
        }
        tab.frames.commit(&frame.id, frame.parent_id.as_deref(), session);
        tab.frames.set_url(&frame.id, &url);
    });
    if is_main {
        page.refresh_history();
    }
}

pub(super) fn moved_within(page: &Page, event: FrameEvent) {
    page.change(|tab, _| {
        tab.frames.set_url(&event.frame_id, &event.url);
        if event.is_main(page) && matches!(tab.phase, Phase::Requested(_)) {
            tab.phase = Phase::Idle;
        }
    });
    if event.is_main(page) {
        page.refresh_history();
    }
}

pub(super) fn parsed(page: &Page, session: &Session) {
    page.change(|tab, _| {
        if tab.session == *session && tab.phase == Phase::Parsing {
            tab.phase = Phase::Loading;
        }
    });
}

pub(super) fn stopped(page: &Page, event: FrameEvent) {
    page.change(|tab, _| {
        tab.loading_frames.remove(&event.frame_id);
        // A page that redirects as it loads stops between asking and starting again.
        if event.is_main(page) && !matches!(tab.phase, Phase::Requested(_)) {
            tab.phase = Phase::Idle;
        }
    });
    // Chromium refuses to tell the history while it swaps one document for another.
    if event.is_main(page) {
        page.refresh_history();
    }
}

pub(super) fn world_created(page: &Page, session: &Session, event: ContextCreated) {
    let ExecutionContext { id, name, aux_data } = event.context;
    if name == injected::WORLD {
        page.frame_tree().set_world(&aux_data.frame_id, session, id);
    }
}
