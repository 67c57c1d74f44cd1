//! Holds every request of every tab, frame and worker until it is checked.
//!
//! A deny rule holds for all of them. Beyond that, the agent needs permission for each document
//! that it loads, and for each new origin that its own scripts send to. Only where the user goes
//! on purpose is not checked.

mod auth;
mod connections;
mod documents;
mod evaluated;
mod mocks;
mod requests;
mod sealed;
mod sockets;
mod verdict;

use std::collections::HashMap;
use std::time::Duration;

pub(crate) use auth::{Challenge, Logins, on_auth_required};
pub(crate) use connections::on_connection_asked;
pub(crate) use evaluated::{EvaluatedDocument, UnloadedDocument};
pub(crate) use mocks::{MOCK_HEADER, Mock, MockResponse, MockRule};
use porthole_cdp::Session;
use porthole_cdp::domains::fetch::{ContinueRequestParams, FailRequestParams, RequestId};
use porthole_cdp::domains::network::ErrorReason;
use porthole_protocol::TabId;
use serde::Deserialize;
pub(crate) use sockets::WebSocketGuard;
use tokio::time::{Instant, sleep};

use crate::{Browser, BrowserContext};

/// A request can overtake the event that names its initiator, which comes from the page's process.
const EVENT_DELAY: Duration = Duration::from_millis(500);

/// A request that is about to be sent.
#[derive(Clone, Default)]
struct OutgoingRequest {
    url: String,
    /// The address of the page or worker that sends it, or empty. No script can forge its origin.
    referrer: String,
    /// The request's id in a tab's list of requests.
    network_id: Option<String>,
    /// A shared worker or a service worker gives its target's id, and a WebSocket none.
    frame: String,
}

/// A request that Chromium holds until it is told to go on.
struct PausedRequest {
    root: Session,
    id: RequestId,
    request: OutgoingRequest,
    method: String,
    headers: HashMap<String, String>,
    body: String,
    /// The request is a `fetch` or an XHR.
    is_api_call: bool,
}

struct Initiator {
    context: BrowserContext,
    /// There is no tab for a worker that serves several, or once the tab has closed.
    tab: Option<TabId>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct RequestPaused {
    request_id: RequestId,
    request: RequestData,
    frame_id: String,
    resource_type: String,
    network_id: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RequestData {
    url: String,
    method: String,
    post_data: String,
    headers: HashMap<String, String>,
}

pub(crate) fn on_request_paused(context: &BrowserContext, root: &Session, event: RequestPaused) {
    let RequestData { url, method, headers, post_data: body } = event.request;
    let headers: HashMap<_, _> =
        headers.into_iter().map(|(name, value)| (name.to_lowercase(), value)).collect();
    let request = OutgoingRequest {
        url,
        referrer: headers.get("referer").cloned().unwrap_or_default(),
        network_id: Some(event.network_id),
        frame: event.frame_id,
    };
    let is_api_call = matches!(event.resource_type.as_str(), "XHR" | "Fetch" | "Preflight");
    let (root, id) = (root.clone(), event.request_id);
    let paused = PausedRequest { root, id, request, method, headers, body, is_api_call };
    if context.browser.storage.answers(&paused.root, &paused.id, &paused.request.frame) {
        return;
    }
    let (own, is_document) = (context.clone(), event.resource_type == "Document");
    sealed::hold(&context.browser, paused, event.resource_type, move |paused| match is_document {
        true => documents::hold(&own, paused),
        false => requests::hold(&own.browser, paused),
    });
}

impl PausedRequest {
    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    /// The method that a CORS preflight asks about.
    fn preflight_method(&self) -> Option<&str> {
        self.header("access-control-request-method")
    }

    fn resume(&self) {
        self.root.send(ContinueRequestParams::new(self.id.clone()));
    }

    fn fail(&self, reason: ErrorReason) {
        self.root.send(FailRequestParams::new(self.id.clone(), reason));
    }

    fn known_initiator(&self, browser: &Browser) -> Option<Initiator> {
        browser.contexts().into_iter().find_map(|context| {
            let tab = context
                .store
                .read(|it| Some(it.tab_with_frame(&self.request.frame)?.id.clone()))?;
            Some(Initiator { context, tab: Some(tab) })
        })
    }

    async fn await_initiator(&self, browser: &Browser) -> Option<Initiator> {
        let deadline = Instant::now() + EVENT_DELAY;
        loop {
            let initiator = self.known_initiator(browser);
            if initiator.is_some() || Instant::now() > deadline {
                return initiator;
            }
            sleep(Duration::from_millis(5)).await;
        }
    }
}

impl Initiator {
    /// A request with no known initiator has to pass in every context.
    fn in_every_context(browser: &Browser) -> Vec<Self> {
        browser.contexts().into_iter().map(|context| Self { context, tab: None }).collect()
    }
}
