//! Frames, and how far their navigations have come.

use serde_json::Value;
use tokio::time::Instant;

use crate::browser::Browser;
use crate::cdp::{Event, Fields};
use crate::page::{Page, script};
use crate::state::{FrameState, Phase};

pub(super) fn frame_attached(page: &Page, Event { session, params, .. }: &Event) {
    page.change(|tab, _| {
        let parent = Some(params.text("parentFrameId").to_owned());
        let frame = tab.frames.entry(params.text("frameId").to_owned());
        frame.or_insert_with(|| FrameState::new(session.clone(), None)).parent = parent;
    });
}

pub(super) fn frame_detached(page: &Page, params: &Value) {
    let moves_to_another_process = params.text("reason") == "swap";
    if !moves_to_another_process {
        page.change(|tab, _| {
            tab.frames.remove(params.text("frameId"));
        });
    }
}

pub(super) fn requested(page: &Page, params: &Value) {
    if is_main(page, params) && params.text("disposition") == "currentTab" {
        page.change(|tab, _| tab.phase = Phase::Requested(Instant::now()));
    }
}

pub(super) fn started(page: &Page, params: &Value) {
    page.change(|tab, clock| {
        if is_main(page, params) {
            if matches!(tab.phase, Phase::Idle | Phase::Requested(_)) {
                tab.phase = Phase::Fetching;
            }
        } else if let Some(frame) = tab.frames.get_mut(params.text("frameId")) {
            frame.loading_since = Some(clock);
        }
    });
}

pub(super) fn committed(browser: &Browser, page: &Page, Event { session, params, .. }: &Event) {
    let described = &params["frame"];
    let (id, unreachable_url) = (described.text("id"), described.text("unreachableUrl"));
    let is_main = id == page.id().as_str();
    // A script can have written these documents.
    let is_made_up =
        ["about:", "blob:", "data:"].iter().any(|it| described.text("url").starts_with(it));
    if is_main && !is_made_up {
        browser.store.update(|state| {
            let scripted = state.tab_mut(page.id()).and_then(|tab| tab.scripted.take());
            state.note_unloaded(scripted);
        });
    }
    page.change(|tab, clock| {
        if is_main {
            tab.begin_document(described.text("loaderId"), clock);
            tab.unreachable = !unreachable_url.is_empty();
        }
        let parent = described["parentId"].as_str().map(str::to_owned);
        let frame = tab.frames.entry(id.to_owned());
        let frame = frame.or_insert_with(|| FrameState::new(session.clone(), parent));
        frame.session = session.clone();
        frame.world = None;
        frame.url = match unreachable_url {
            "" => format!("{}{}", described.text("url"), described.text("urlFragment")),
            url => url.to_owned(),
        };
    });
    if is_main {
        page.refresh_history();
    }
}

pub(super) fn moved_within(page: &Page, params: &Value) {
    page.change(|tab, _| {
        if let Some(frame) = tab.frames.get_mut(params.text("frameId")) {
            frame.url = params.text("url").to_owned();
        }
        if is_main(page, params) && matches!(tab.phase, Phase::Requested(_)) {
            tab.phase = Phase::Idle;
        }
    });
    if is_main(page, params) {
        page.refresh_history();
    }
}

pub(super) fn parsed(page: &Page, event: &Event) {
    page.change(|tab, _| {
        if tab.session == event.session && tab.phase == Phase::Parsing {
            tab.phase = Phase::Loading;
        }
    });
}

pub(super) fn stopped(page: &Page, params: &Value) {
    page.change(|tab, _| {
        if is_main(page, params) {
            // A page that redirects as it loads stops between asking and starting again.
            if !matches!(tab.phase, Phase::Requested(_)) {
                tab.phase = Phase::Idle;
            }
        } else if let Some(frame) = tab.frames.get_mut(params.text("frameId")) {
            frame.loading_since = None;
        }
    });
    // Chromium refuses to tell the history while it swaps one document for another.
    if is_main(page, params) {
        page.refresh_history();
    }
}

pub(super) fn world_created(page: &Page, Event { session, params, .. }: &Event) {
    let context = &params["context"];
    if context.text("name") != script::WORLD {
        return;
    }
    page.change(|tab, _| {
        if let Some(frame) = tab.frames.get_mut(context["auxData"].text("frameId")) {
            frame.session = session.clone();
            frame.world = context["id"].as_i64();
        }
    });
}

pub(super) fn worlds_cleared(page: &Page, event: &Event) {
    page.change(|tab, _| {
        for frame in tab.frames.values_mut().filter(|frame| frame.session == event.session) {
            frame.world = None;
        }
    });
}

fn is_main(page: &Page, params: &Value) -> bool {
    params.text("frameId") == page.id().as_str()
}
