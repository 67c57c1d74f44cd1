//! Requests, from being sent to their end. Credentials are hidden before anything is kept.

use porthole_cdp::Session;
use porthole_protocol::NetworkEntry;
use porthole_text::clip;
use serde::Deserialize;
use serde_json::{Map, Value};
use tokio::time::Instant;

use crate::address;
use crate::page::{MAX_BODY, Page};
use crate::state::Request;

const MAX_URL: usize = 2000;
const MAX_HEADER: usize = 500;
const CREDENTIAL_WORDS: [&str; 8] =
    ["cookie", "auth", "token", "secret", "api-key", "apikey", "session", "password"];
const ABORTED: &str = "net::ERR_ABORTED";
const BODY_HIDDEN: &str = "[hidden, since the user typed a password on this page]";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct RequestWillBeSent {
    request_id: String,
    loader_id: String,
    request: RequestData,
    redirect_response: Option<Response>,
    r#type: String,
    timestamp: f64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RequestData {
    url: String,
    method: String,
    headers: Map<String, Value>,
    post_data: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Response {
    status: f64,
    headers: Map<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ResponseReceived {
    request_id: String,
    response: Response,
    timestamp: f64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct LoadingFinished {
    request_id: String,
    encoded_data_length: f64,
    timestamp: f64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct LoadingFailed {
    request_id: String,
    r#type: String,
    error_text: String,
    blocked_reason: String,
    timestamp: f64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct WebSocketCreated {
    url: String,
}

pub(super) fn sent(page: &Page, session: &Session, event: RequestWillBeSent) {
    let request = event.request;
    if request.url.starts_with("data:") {
        return;
    }
    page.change(|tab, clock| {
        if let Some(response) = &event.redirect_response
            && let Some(hop) = tab.network.change(&event.request_id, clock)
        {
            record_response(hop, response, event.timestamp);
            hop.finished = true;
        }
        let entry = NetworkEntry {
            id: 0,
            method: request.method,
            url: clip(&request.url, MAX_URL).into_owned(),
            kind: event.r#type.to_lowercase(),
            status: None,
            failure: None,
            duration_ms: None,
            bytes: 0,
        };
        let body = request.post_data.as_deref();
        let body = body.map(|body| if tab.holds_password { BODY_HIDDEN } else { body });
        tab.network.add(Request {
            entry,
            key: event.request_id,
            loader: event.loader_id,
            session: session.clone(),
            request_headers: headers(&request.headers),
            request_body: body.map(|body| clip(body, MAX_BODY).into_owned()),
            response_headers: Vec::new(),
            sent_at: event.timestamp,
            answered_at: None,
            finished: false,
            created: clock,
            changed: clock,
        });
    });
}

pub(super) fn socket_created(page: &Page, event: WebSocketCreated) {
    // The rules know a site by its http or https origin.
    let origin = address::origin(&event.url.replacen("ws", "http", 1));
    page.change(|tab, _| {
        tab.sockets.entry(origin).or_default();
    });
}

pub(super) fn answered(page: &Page, event: ResponseReceived) {
    page.change(|tab, clock| {
        let Some(request) = tab.network.change(&event.request_id, clock) else { return };
        record_response(request, &event.response, event.timestamp);
        if let Some(problem) = request.problem() {
            tab.console.add_problem(problem, Vec::new());
        }
    });
}

pub(super) fn finished(page: &Page, session: &Session, event: LoadingFinished) {
    page.change(|tab, clock| {
        let Some(request) = tab.network.change(&event.request_id, clock) else { return };
        record_time(request, event.timestamp);
        request.finished = true;
        request.entry.bytes = event.encoded_data_length as u64;
        // A frame's document ends in the frame's own process, which then has the body.
        request.session = session.clone();
    });
}

pub(super) fn failed(page: &Page, event: LoadingFailed) {
    let failure = match (event.error_text.as_str(), &event.blocked_reason) {
        ("", reason) => format!("blocked ({reason})"),
        // The proxy is Porthole's own, and would send a reader looking for one that they lack.
        ("net::ERR_SOCKS_CONNECTION_FAILED", _) => "net::ERR_CONNECTION_FAILED".to_owned(),
        (error, _) => error.to_owned(),
    };
    page.change(|tab, clock| {
        let was_cancelled = failure == ABORTED;
        if event.r#type == "Document" && !was_cancelled {
            tab.failure = failure.clone();
        }
        let Some(request) = tab.network.change(&event.request_id, clock) else { return };
        record_time(request, event.timestamp);
        request.finished = true;
        if was_cancelled || request.has_failed() {
            return;
        }
        request.entry.failure = Some(failure.clone());
        if let Some(problem) = request.problem() {
            tab.console.add_problem(problem, Vec::new());
        }
    });
}

fn record_response(request: &mut Request, response: &Response, timestamp: f64) {
    request.entry.status = Some(response.status as u16);
    request.response_headers = headers(&response.headers);
    request.answered_at = Some(Instant::now());
    record_time(request, timestamp);
}

fn record_time(request: &mut Request, timestamp: f64) {
    let seconds = timestamp - request.sent_at;
    request.entry.duration_ms = Some((seconds * 1000.0).round() as u64);
}

fn headers(headers: &Map<String, Value>) -> Vec<(String, String)> {
    let shown = |(name, value): (&String, &Value)| {
        let name = name.to_lowercase();
        let is_credential = CREDENTIAL_WORDS.iter().any(|word| name.contains(word));
        let value = if is_credential { "[hidden]" } else { value.as_str().unwrap_or_default() };
        (name, clip(value, MAX_HEADER).into_owned())
    };
    headers.iter().map(shown).collect()
}
