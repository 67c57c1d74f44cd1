//! Applies what Chromium reports to the state. Events that are not named here are ignored.

mod console;
mod downloads;
mod navigation;
mod network;
mod prompts;
mod streams;
mod targets;
mod workers;

pub(crate) use network::BODY_HIDDEN;
use porthole_cdp::domains::{
    browser, fetch, input, inspector, log, network as net, page, runtime, target,
};
use porthole_cdp::{CdpError, Event, Handler, Session};
use serde::Deserialize;
pub(crate) use targets::{TargetDescription, auto_attach};

use crate::browser::{BrowserContext, WeakBrowser};
use crate::interception;
use crate::page::Page;
use crate::state::State;

type Handled = Result<(), CdpError>;

/// The handler of all events.
pub(crate) struct Events(pub WeakBrowser);

/// The fields by which an event on the browser's own session names what it is about.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Subject {
    target_info: targets::TargetInfo,
    session_id: String,
    guid: String,
    frame_id: String,
}

impl Handler for Events {
    fn event(&self, event: &Event) -> Handled {
        let Some(browser) = self.0.upgrade() else { return Ok(()) };
        let context = if event.session.id().is_empty() {
            let subject = event.params()?;
            browser.context_where(|state| has_subject(state, event, &subject))
        } else {
            browser.context_where(|state| state.has_session(&event.session))
        };
        on_event(&context, event)
    }

    fn closed(&self) {
        if let Some(browser) = self.0.upgrade() {
            tokio::spawn(async move { browser.recover().await });
        }
    }
}

/// Whether an event belongs to the context that has this state.
fn has_subject(state: &State, event: &Event, subject: &Subject) -> bool {
    match event.method.as_str() {
        target::EventAttachedToTarget::IDENTIFIER => {
            state.is_context(&subject.target_info.browser_context_id)
        }
        target::EventDetachedFromTarget::IDENTIFIER => {
            state.has_session(&event.session.sibling(&subject.session_id))
        }
        browser::EventDownloadProgress::IDENTIFIER => {
            state.downloads.iter().any(|download| download.id == subject.guid)
        }
        _ => {
            state.tab_with_frame(&subject.frame_id).is_some()
                || state.workers.iter().any(|worker| worker.id == subject.frame_id)
        }
    }
}

fn on_event(context: &BrowserContext, event: &Event) -> Handled {
    let session = &event.session;
    match event.method.as_str() {
        target::EventAttachedToTarget::IDENTIFIER => {
            targets::attached(context, session, event.params()?)
        }
        target::EventDetachedFromTarget::IDENTIFIER => {
            targets::detached(context, session, event.params()?)
        }
        fetch::EventRequestPaused::IDENTIFIER => {
            interception::on_request_paused(context, session, event.params()?)
        }
        fetch::EventAuthRequired::IDENTIFIER => {
            interception::on_auth_required(context, session, event.params()?)
        }
        runtime::EventBindingCalled::IDENTIFIER => {
            prompts::binding_called(context, session, event.params()?)
        }
        browser::EventDownloadWillBegin::IDENTIFIER => downloads::began(context, event.params()?),
        browser::EventDownloadProgress::IDENTIFIER => {
            downloads::progressed(context, event.params()?)
        }
        page::EventScreencastFrame::IDENTIFIER => {
            context.on_screencast_frame(session, event.params()?)
        }
        _ => match page_of(context, session) {
            Some(page) => on_page_event(context, &page, event)?,
            None => workers::on_event(context, event),
        },
    }
    Ok(())
}

fn page_of(context: &BrowserContext, session: &Session) -> Option<Page> {
    context.store.read(|state| Some(Page::new(&context.store, state.tab_with_session(session)?)))
}

fn on_page_event(context: &BrowserContext, page: &Page, event: &Event) -> Handled {
    let session = &event.session;
    crate::proof::observe_for_flows(context, page, event);
    match event.method.as_str() {
        runtime::EventConsoleApiCalled::IDENTIFIER => {
            console::called(context, page, event.params()?, event.dropped)
        }
        runtime::EventExceptionThrown::IDENTIFIER => {
            console::thrown(context, page, event.params()?)
        }
        log::EventEntryAdded::IDENTIFIER => console::logged(context, page, event.params()?),

        net::EventRequestWillBeSent::IDENTIFIER => network::sent(page, session, event.params()?),
        net::EventResponseReceived::IDENTIFIER => network::answered(page, event.params()?),
        net::EventLoadingFinished::IDENTIFIER => network::finished(page, session, event.params()?),
        net::EventLoadingFailed::IDENTIFIER => network::failed(page, event.params()?),

        net::EventWebSocketCreated::IDENTIFIER => {
            streams::socket_created(page, session, event.params()?)
        }
        net::EventWebSocketWillSendHandshakeRequest::IDENTIFIER => {
            streams::handshake_sent(page, event.params()?)
        }
        net::EventWebSocketHandshakeResponseReceived::IDENTIFIER => {
            streams::handshake_answered(page, event.params()?)
        }
        net::EventWebSocketFrameSent::IDENTIFIER => streams::frame_sent(page, event.params()?),
        net::EventWebSocketFrameReceived::IDENTIFIER => {
            streams::frame_received(page, event.params()?)
        }
        net::EventWebSocketFrameError::IDENTIFIER => streams::socket_failed(page, event.params()?),
        net::EventWebSocketClosed::IDENTIFIER => streams::socket_closed(page, event.params()?),
        net::EventEventSourceMessageReceived::IDENTIFIER => {
            streams::event_received(page, event.params()?)
        }

        page::EventFrameAttached::IDENTIFIER => {
            navigation::frame_attached(page, session, event.params()?)
        }
        page::EventFrameDetached::IDENTIFIER => navigation::frame_detached(page, event.params()?),
        page::EventFrameRequestedNavigation::IDENTIFIER => {
            navigation::requested(page, event.params()?)
        }
        page::EventFrameStartedLoading::IDENTIFIER => navigation::started(page, event.params()?),
        page::EventFrameNavigated::IDENTIFIER => {
            navigation::committed(context, page, session, event.params()?)
        }
        page::EventNavigatedWithinDocument::IDENTIFIER => {
            navigation::moved_within(page, event.params()?)
        }
        page::EventDomContentEventFired::IDENTIFIER => navigation::parsed(page, session),
        page::EventFrameStoppedLoading::IDENTIFIER => navigation::stopped(page, event.params()?),
        runtime::EventExecutionContextCreated::IDENTIFIER => {
            navigation::world_created(page, session, event.params()?)
        }
        runtime::EventExecutionContextsCleared::IDENTIFIER => {
            page.frame_tree().clear_worlds(session)
        }
        inspector::EventTargetCrashed::IDENTIFIER => targets::crashed(page, session),

        page::EventJavascriptDialogOpening::IDENTIFIER => {
            prompts::dialog_opened(page, event.params()?)
        }
        page::EventJavascriptDialogClosed::IDENTIFIER => {
            prompts::dialog_closed(context, page, event.params()?)
        }
        page::EventFileChooserOpened::IDENTIFIER => {
            prompts::file_chooser_opened(page, event.params()?)
        }
        input::EventDragIntercepted::IDENTIFIER => prompts::drag_intercepted(page, event.params()?),
        _ => {}
    }
    Ok(())
}
