//! A tab's requests.

use std::collections::VecDeque;
use std::time::Duration;

use porthole_cdp::Session;
use porthole_protocol::NetworkEntry;
use tokio::time::Instant;

use super::SecretFilter;
use crate::address;
use crate::interception::MOCK_HEADER;

pub(crate) const MAX_URL: usize = 2000;
const MAX_REQUESTS: usize = 1000;
const MAX_EARLIER: usize = 200;
const MAX_MESSAGES: usize = 100;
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
    pub messages: Messages,
    /// When the request was sent, in seconds on Chromium's clock.
    pub sent_at: f64,
    pub answered_at: Option<Instant>,
    pub finished: bool,
    /// The store's clock when the request was sent, and at its last change.
    pub created: u64,
    pub changed: u64,
}

/// The newest messages of a WebSocket or an event stream.
#[derive(Clone, Default)]
pub(crate) struct Messages {
    newest: VecDeque<String>,
    total: usize,
}

/// Whether requests of this kind load the page's files, as against being its calls.
pub(crate) fn is_file_kind(kind: &str) -> bool {
    !matches!(kind, "document" | "fetch" | "xhr" | "websocket" | "eventsource" | "ping")
}

impl Messages {
    pub fn add(&mut self, message: String) {
        self.total += 1;
        self.newest.truncate(MAX_MESSAGES - 1);
        self.newest.push_front(message);
    }

    /// As many of the newest as fit, in their order.
    pub fn transcript(&self, bytes: usize) -> Option<String> {
        let note = |count: usize| format!("({count} earlier messages)");
        let mut used = note(self.total).len();
        let fits = |message: &&String| {
            used += message.len() + 1;
            used <= bytes
        };
        let mut lines: Vec<String> = self.newest.iter().take_while(fits).cloned().collect();
        if lines.len() < self.total {
            lines.push(note(self.total - lines.len()));
        }
        lines.reverse();
        (!lines.is_empty()).then(|| lines.join("\n"))
    }
}

impl Request {
    pub fn new(
        key: String,
        method: &str,
        url: String,
        kind: &str,
        session: &Session,
        clock: u64,
    ) -> Self {
        let entry = NetworkEntry {
            id: 0,
            method: method.to_owned(),
            url,
            kind: kind.to_lowercase(),
            status: None,
            failure: None,
            duration_ms: None,
            bytes: 0,
            mocked: false,
        };
        Self {
            entry,
            key,
            loader: String::new(),
            session: session.clone(),
            request_headers: Vec::new(),
            request_body: None,
            response_headers: Vec::new(),
            messages: Messages::default(),
            sent_at: 0.0,
            answered_at: None,
            finished: false,
            created: clock,
            changed: clock,
        }
    }

    pub fn record_response(&mut self, status: u16, headers: Vec<(String, String)>, timestamp: f64) {
        self.entry.status = Some(status);
        self.entry.mocked = headers.iter().any(|(name, _)| name == MOCK_HEADER);
        self.response_headers = headers;
        self.answered_at = Some(Instant::now());
        self.record_time(timestamp);
    }

    pub fn record_time(&mut self, timestamp: f64) {
        let seconds = timestamp - self.sent_at;
        self.entry.duration_ms = Some((seconds * 1000.0).round() as u64);
    }

    /// Whether a dev server may be compiling what this request asks for.
    pub fn awaits_local_code(&self) -> bool {
        // Next.js fetches the route that a link leads to with this header.
        let is_route = || self.request_headers.iter().any(|(name, _)| name == "rsc");
        let is_code = || matches!(self.entry.kind.as_str(), "script" | "stylesheet") || is_route();
        let is_unanswered = !self.finished && self.answered_at.is_none();
        is_unanswered && !self.is_for_worker() && is_code() && address::is_local(&self.entry.url)
    }

    /// The end of such a request is reported by the worker, and never by the tab.
    fn is_for_worker(&self) -> bool {
        self.loader.is_empty()
    }

    /// Whether the page is likely to change when this request completes.
    pub fn is_awaited(&self) -> bool {
        let matters = matches!(self.entry.kind.as_str(), "fetch" | "xhr" | "script" | "stylesheet");
        matters
            && !self.is_for_worker()
            && !self.finished
            && self.answered_at.is_none_or(|at| at.elapsed() < BODY_WAIT)
    }

    /// What went wrong with the request, in a line.
    pub fn problem(&self, secrets: &SecretFilter) -> Option<String> {
        let NetworkEntry { method, url, status, failure, mocked, .. } = &self.entry;
        // The browser asks for that icon by itself.
        if !self.has_failed() || url.ends_with("/favicon.ico") {
            return None;
        }
        let outcome = failure.clone().or(status.map(|status| status.to_string()))?;
        let source = if *mocked { " (mocked)" } else { "" };
        Some(format!("{method} {} failed: {outcome}{source}", secrets.clip(url, 200)))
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
            // A dev server's modules must not push out the page's calls.
            let is_spare = |it: &Request| it.finished && is_file_kind(&it.entry.kind);
            let older = self.requests.iter().take(MAX_REQUESTS / 2).position(is_spare);
            self.requests.remove(older.unwrap_or(0));
        }
        self.requests.push_back(request);
    }

    pub fn change(&mut self, key: &str, clock: u64) -> Option<&mut Request> {
        let request = self.requests.iter_mut().rfind(|request| request.key == key)?;
        request.changed = clock;
        Some(request)
    }

    /// A frame's process has gone, and will not report the end of its requests.
    pub fn abandon(&mut self, session: &Session) {
        for request in self.requests.iter_mut().filter(|request| request.session == *session) {
            request.finished = true;
        }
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
