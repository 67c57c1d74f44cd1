//! A tab's requests.

use std::collections::VecDeque;
use std::time::Duration;

use porthole_cdp::Session;
use porthole_protocol::NetworkEntry;
use porthole_text::clip;
use tokio::time::Instant;

const MAX_REQUESTS: usize = 1000;
const MAX_EARLIER: usize = 200;
/// A body that takes longer than this after its headers is a stream, or the page does not read it.
const BODY_WAIT: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(crate) struct Network {
    requests: VecDeque<Request>,
    /// The documents and API requests of the tab's earlier pages.
    earlier: VecDeque<Request>,
    last_id: u64,
}

#[derive(Clone)]
pub(crate) struct Request {
    pub entry: NetworkEntry,
    /// Chromium's id, which the hops of a redirect share.
    pub key: String,
    pub loader: String,
    pub session: Session,
    pub request_headers: Vec<(String, String)>,
    pub request_body: Option<String>,
    pub response_headers: Vec<(String, String)>,
    /// When the request was sent, in seconds on Chromium's clock.
    pub sent_at: f64,
    pub answered_at: Option<Instant>,
    pub finished: bool,
    /// The store's clock when the request was sent, and at its last change.
    pub created: u64,
    pub changed: u64,
}

impl Request {
    /// Whether the page is likely to change when this request completes.
    pub fn is_awaited(&self) -> bool {
        let matters = matches!(self.entry.kind.as_str(), "fetch" | "xhr" | "script" | "stylesheet");
        matters && !self.finished && self.answered_at.is_none_or(|at| at.elapsed() < BODY_WAIT)
    }

    /// What went wrong with the request, in a line.
    pub fn problem(&self) -> Option<String> {
        let NetworkEntry { method, url, status, failure, .. } = &self.entry;
        // The browser asks for that icon by itself.
        if !self.has_failed() || url.ends_with("/favicon.ico") {
            return None;
        }
        let outcome = failure.clone().or(status.map(|status| status.to_string()))?;
        Some(format!("{method} {} failed: {outcome}", clip(url, 200)))
    }

    pub fn has_failed(&self) -> bool {
        self.entry.failure.is_some() || self.entry.status.is_some_and(|status| status >= 400)
    }
}

impl Network {
    pub fn add(&mut self, mut request: Request) {
        self.last_id += 1;
        request.entry.id = self.last_id;
        if self.requests.len() == MAX_REQUESTS {
            self.requests.pop_front();
        }
        self.requests.push_back(request);
    }

    pub fn change(&mut self, key: &str, clock: u64) -> Option<&mut Request> {
        let request = self.requests.iter_mut().rfind(|request| request.key == key)?;
        request.changed = clock;
        Some(request)
    }

    /// Keeps the requests that brought the new document, and marks them as changed.
    pub fn keep_only(&mut self, loader: &str, clock: u64) {
        let left = self.requests.iter().filter(|request| request.loader != loader);
        let telling =
            left.filter(|it| matches!(it.entry.kind.as_str(), "document" | "fetch" | "xhr"));
        self.earlier.extend(telling.map(|it| Request { finished: true, ..it.clone() }));
        self.earlier.drain(..self.earlier.len().saturating_sub(MAX_EARLIER));
        self.requests.retain(|request| request.loader == loader);
        for request in &mut self.requests {
            request.changed = clock;
        }
    }

    pub fn requests(&self) -> impl DoubleEndedIterator<Item = &Request> {
        self.requests.iter()
    }

    /// The requests of the present page, after those that are kept of earlier ones.
    pub fn history(&self) -> impl Iterator<Item = &Request> {
        self.earlier.iter().chain(&self.requests)
    }

    pub fn changed_after(&self, clock: u64) -> Vec<NetworkEntry> {
        let changed = self.requests().filter(|request| request.changed > clock);
        changed.map(|request| request.entry.clone()).collect()
    }
}
