//! Holds every request of every tab, frame and worker until it is judged.
//!
//! A deny rule holds for all of them. Beyond that, the agent needs permission for each document
//! that it loads, and for each new origin that its own scripts send to. Only where the person goes
//! on purpose is not judged.

mod documents;
mod requests;
mod scripted;
mod sockets;
mod verdict;

use std::time::Duration;

use porthole_protocol::TabId;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

pub(crate) use scripted::{Leftover, Scripted};
pub(crate) use sockets::Sockets;

use crate::Browser;
use crate::cdp::{Fields, Session};

/// A request can overtake the news of its sender, which comes from the page's process.
const NEWS: Duration = Duration::from_millis(500);

/// What is about to be sent.
#[derive(Clone, Default)]
struct Outgoing {
    url: String,
    /// The address of the page or worker that sends it, or empty. No script can forge its origin.
    referrer: String,
    /// Its id in a tab's list of requests.
    network_id: Option<String>,
    /// A shared worker or a service worker gives its target's id, and a WebSocket none.
    frame: String,
}

/// A request that Chromium holds until it is told to go on.
struct Paused {
    root: Session,
    id: String,
    request: Outgoing,
}

struct Sender {
    browser: Browser,
    /// None for a worker that serves several tabs, and for a tab that has closed.
    tab: Option<TabId>,
}

pub(crate) fn on_request_paused(browser: &Browser, root: &Session, params: &Value) {
    let request = Outgoing {
        url: params["request"].text("url").to_owned(),
        referrer: params["request"]["headers"].text("Referer").to_owned(),
        network_id: Some(params.text("networkId").to_owned()),
        frame: params.text("frameId").to_owned(),
    };
    let paused = Paused { root: root.clone(), id: params.text("requestId").to_owned(), request };
    if browser.host.storage.answers(root, &paused.id, &paused.request.frame) {
        return;
    }
    match params.text("resourceType") {
        "Document" => documents::hold(browser, paused),
        _ => requests::hold(browser, paused),
    }
}

impl Paused {
    fn resume(&self) {
        self.root.send("Fetch.continueRequest", json!({ "requestId": self.id }));
    }

    fn fail(&self, reason: &str) {
        self.root.send("Fetch.failRequest", json!({ "requestId": self.id, "errorReason": reason }));
    }

    fn known_sender(&self, browser: &Browser) -> Option<Sender> {
        browser.contexts().into_iter().find_map(|browser| {
            let tab = browser
                .store
                .read(|it| Some(it.tab_with_frame(&self.request.frame)?.id.clone()))?;
            Some(Sender { browser, tab: Some(tab) })
        })
    }

    async fn await_sender(&self, browser: &Browser) -> Option<Sender> {
        let deadline = Instant::now() + NEWS;
        loop {
            let sender = self.known_sender(browser);
            if sender.is_some() || Instant::now() > deadline {
                return sender;
            }
            sleep(Duration::from_millis(5)).await;
        }
    }
}

impl Sender {
    /// What nobody owns up to has to pass in every context.
    fn anyone(browser: &Browser) -> Vec<Self> {
        browser.contexts().into_iter().map(|browser| Self { browser, tab: None }).collect()
    }
}
