//! Applies what Chromium reports to the state. Events that are not named here are ignored.

mod console;
mod downloads;
mod navigation;
mod network;
mod prompts;
mod targets;

pub(crate) use console::describe_value;

use crate::browser::{Browser, WeakBrowser};
use crate::cdp::{Event, Fields, Handler};
use crate::page::Page;
use crate::state::State;
use crate::traffic;

/// Holds the shared context.
pub(crate) struct Events(pub WeakBrowser);

impl Handler for Events {
    fn event(&self, event: Event) {
        if let Some(shared) = self.0.upgrade() {
            let context = shared.context_where(|state| concerns(state, &event));
            on_event(&context.unwrap_or(shared), event);
        }
    }

    fn closed(&self) {
        if let Some(shared) = self.0.upgrade() {
            tokio::spawn(async move { shared.recover().await });
        }
    }
}

/// Whether an event belongs to the context that has this state.
fn concerns(state: &State, Event { session, method, params, .. }: &Event) -> bool {
    if !session.id().is_empty() {
        return state.tab_with_session(session).is_some();
    }
    match method.as_str() {
        "Target.attachedToTarget" => {
            state.is_context(params["targetInfo"].text("browserContextId"))
        }
        "Target.detachedFromTarget" => {
            state.tab_with_session(&session.sibling(params.text("sessionId"))).is_some()
        }
        "Browser.downloadProgress" => state.downloads.iter().any(|it| it.id == params.text("guid")),
        _ => state.tab_with_frame(params.text("frameId")).is_some(),
    }
}

fn on_event(browser: &Browser, event: Event) {
    let Event { session, method, params, .. } = &event;
    match method.as_str() {
        "Target.attachedToTarget" => targets::attached(browser, session, params),
        "Target.detachedFromTarget" => targets::detached(browser, session, params),
        "Fetch.requestPaused" => traffic::on_request_paused(browser, session, params),
        "Browser.downloadWillBegin" => downloads::began(browser, params),
        "Browser.downloadProgress" => downloads::progressed(browser, params),
        "Page.screencastFrame" => browser.on_screencast_frame(event),
        _ => {
            let page = browser.store.read(|state| {
                state.tab_with_session(session).map(|tab| Page::new(&browser.store, tab))
            });
            if let Some(page) = page {
                on_page_event(browser, &page, &event);
            }
        }
    }
}

fn on_page_event(browser: &Browser, page: &Page, event: &Event) {
    let params = &event.params;
    match event.method.as_str() {
        "Runtime.consoleAPICalled" => console::called(browser, page, event),
        "Runtime.exceptionThrown" => console::thrown(browser, page, params),
        "Log.entryAdded" => console::logged(browser, page, params),

        "Network.webSocketCreated" => network::socket_created(page, params),
        "Network.requestWillBeSent" => network::sent(page, event),
        "Network.responseReceived" => network::answered(page, event),
        "Network.loadingFinished" => network::finished(page, event),
        "Network.loadingFailed" => network::failed(page, params),

        "Page.frameAttached" => navigation::frame_attached(page, event),
        "Page.frameDetached" => navigation::frame_detached(page, params),
        "Page.frameRequestedNavigation" => navigation::requested(page, params),
        "Page.frameStartedLoading" => navigation::started(page, params),
        "Page.frameNavigated" => navigation::committed(browser, page, event),
        "Page.navigatedWithinDocument" => navigation::moved_within(page, params),
        "Page.domContentEventFired" => navigation::parsed(page, event),
        "Page.frameStoppedLoading" => navigation::stopped(page, params),
        "Runtime.executionContextCreated" => navigation::world_created(page, event),
        "Runtime.executionContextsCleared" => navigation::worlds_cleared(page, event),
        "Inspector.targetCrashed" => targets::crashed(page, &event.session),

        "Page.javascriptDialogOpening" => prompts::dialog_opened(page, params),
        "Page.javascriptDialogClosed" => prompts::dialog_closed(browser, page, params),
        "Page.fileChooserOpened" => prompts::file_chooser_opened(page, params),
        "Runtime.bindingCalled" => prompts::reported(browser, page, event),
        "Input.dragIntercepted" => page.change(|tab, _| tab.drag = Some(params["data"].clone())),
        _ => {}
    }
}
