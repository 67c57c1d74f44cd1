//! What the requests of a recording or a replay tell: which wrote data, failed or are under way.

use std::sync::LazyLock;

use porthole_protocol::{Endpoint, NetworkEntry, TabId};
use porthole_text::clip;
use regex::Regex;
use url::{Position, Url};

use super::sign_in::mentions_sign_in;
use crate::BrowserContext;
use crate::events::BODY_HIDDEN;
use crate::state::{Request, SecretFilter};

const MAX_LISTED: usize = 10;
const MAX_PATH: usize = 200;

/// A connection that stays open on purpose, or a dev server's own traffic.
static BACKGROUND: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)poll\b|polling|socket\.io|sockjs|signalr|hmr|/__|/_next/|/@vite|favicon";
    Regex::new(pattern).expect("valid")
});

/// These are sent with POST, and change none of the app's data.
static READING: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)\b(search|query|filter|analytics|telemetry|metrics|token|refresh)\b";
    Regex::new(pattern).expect("valid")
});

#[derive(Clone)]
pub(super) struct SentRequest {
    pub entry: NetworkEntry,
    pub is_awaited: bool,
    /// The request goes to the app's own servers, and is none of its background traffic.
    pub is_apps: bool,
    pub problem: Option<String>,
    /// None where Chromium did not give it, or it is hidden.
    body: Option<String>,
}

impl BrowserContext {
    /// The requests that these tabs sent after the store's clock read `since`, oldest first.
    pub(super) fn sent_since(
        &self,
        since: u64,
        is_meant: impl Fn(&TabId) -> bool,
    ) -> Vec<SentRequest> {
        self.store.read(|state| {
            let mut sent = Vec::new();
            for tab in state.tabs.iter().filter(|tab| is_meant(&tab.id)) {
                let page = tab.url();
                let recent = tab.network.history().filter(|request| request.created > since);
                sent.extend(
                    recent.map(|it| (it.created, SentRequest::new(it, &page, &state.secrets))),
                );
            }
            sent.sort_by_key(|(created, _)| *created);
            sent.into_iter().map(|(_, request)| request).collect()
        })
    }

    pub(super) fn all_sent_since(&self, since: u64) -> Vec<SentRequest> {
        self.sent_since(since, |_| true)
    }
}

impl SentRequest {
    fn new(request: &Request, page: &str, secrets: &SecretFilter) -> Self {
        let url = &request.entry.url;
        Self {
            entry: request.entry.clone(),
            is_awaited: request.is_awaited(),
            is_apps: is_same_site(url, page) && !is_background(&request.entry),
            problem: request.problem(secrets),
            body: request.request_body.clone().filter(|body| body != BODY_HIDDEN),
        }
    }

    pub fn is_to_api(&self) -> bool {
        let is_form = self.entry.kind == "document" && self.entry.method != "GET";
        self.is_apps && (is_form || matches!(self.entry.kind.as_str(), "fetch" | "xhr"))
    }

    /// Whether it asks the app to change its data. A sign-in does not.
    pub fn is_write(&self) -> bool {
        let path = path_of(&self.entry.url);
        let body = self.body.as_deref().unwrap_or_default();
        let is_graphql_query = body.contains("\"query\"") && !body.contains("mutation");
        let is_reading = is_graphql_query || READING.is_match(&path);
        matches!(self.entry.method.as_str(), "POST" | "PUT" | "PATCH" | "DELETE")
            && self.is_to_api()
            && !is_reading
            && !mentions_sign_in(&path)
    }

    /// Whether it may have saved this text. Encodings differ, so only its longest word is sought.
    pub fn saves(&self, text: &str) -> bool {
        let words = text.split(|letter: char| !letter.is_ascii_alphanumeric());
        let word = words.max_by_key(|word| word.len()).unwrap_or_default().to_lowercase();
        let has_word = |body: &String| body.to_lowercase().contains(&word);
        self.is_write() && self.problem.is_none() && self.body.as_ref().is_none_or(has_word)
    }

    /// Whether it fits a pattern such as `POST /api/items/*`, in which the method may be left out.
    pub fn fits(&self, pattern: &str) -> bool {
        let pattern = pattern.trim();
        let (method, address) = pattern.split_once(' ').unwrap_or((&self.entry.method, pattern));
        let is_preflight = self.entry.kind == "preflight";
        method.eq_ignore_ascii_case(&self.entry.method)
            && !is_preflight
            && url_fits(&self.entry.url, address.trim())
    }

    pub fn summary(&self) -> String {
        format!("{} {}", self.entry.method, clip(&path_of(&self.entry.url), MAX_PATH))
    }
}

/// A dev server compiles a script when it is first asked for it, so that is worth waiting for.
fn is_background(entry: &NetworkEntry) -> bool {
    entry.kind != "script" && BACKGROUND.is_match(&entry.url)
}

pub(super) fn listed<'a>(
    requests: impl DoubleEndedIterator<Item = &'a SentRequest>,
) -> Vec<String> {
    let mut newest: Vec<String> = Vec::new();
    for summary in requests.rev().map(SentRequest::summary) {
        if newest.len() < MAX_LISTED && !newest.contains(&summary) {
            newest.push(summary);
        }
    }
    newest.reverse();
    newest
}

pub(super) fn writes_among(requests: &[SentRequest]) -> Vec<String> {
    listed(requests.iter().filter(|request| request.is_write() && request.problem.is_none()))
}

/// A pattern is a whole URL, or starts at its path. `*` stands for any text. The query and the
/// fragment count only if the pattern has one of them.
pub(super) fn url_fits(url: &str, pattern: &str) -> bool {
    let Ok(url) = Url::parse(url) else { return false };
    let start =
        if pattern.starts_with('/') { Position::BeforePath } else { Position::BeforeScheme };
    let end =
        if pattern.contains(['?', '#']) { Position::AfterFragment } else { Position::AfterPath };
    let parts: Vec<String> = pattern.split('*').map(regex::escape).collect();
    Regex::new(&format!("^{}$", parts.join(".*"))).is_ok_and(|it| it.is_match(&url[start..end]))
}

pub(super) fn path_of(url: &str) -> String {
    Url::parse(url).map(|url| url.path().to_owned()).unwrap_or_default()
}

pub(super) fn host_of(url: &str) -> String {
    Url::parse(url).ok().and_then(|url| url.host_str().map(str::to_owned)).unwrap_or_default()
}

pub(super) fn is_local(host: &str) -> bool {
    Endpoint::new(host, 0).is_localhost()
}

/// An app's API is often on another port, or on a sibling of its host.
pub(super) fn is_same_site(url: &str, page: &str) -> bool {
    let [host, pages] = [url, page].map(host_of);
    is_local(&host) || host.rsplit('.').take(2).eq(pages.rsplit('.').take(2))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_fits_a_whole_path() {
        let url = "http://localhost:3000/orders/12?tab=paid";
        for pattern in ["/orders/12", "/orders/*", "/orders/12?tab=*", "http://*/orders/12"] {
            assert!(url_fits(url, pattern), "{pattern}");
        }
        for pattern in ["/orders", "/orders/1", "/orders/12?tab=open", "/order./12", "orders"] {
            assert!(!url_fits(url, pattern), "{pattern}");
        }
    }
}
