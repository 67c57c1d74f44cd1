//! Requests, from being sent to their end. Credentials are hidden before anything is kept.

use porthole_cdp::Session;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::page::{MAX_BODY, Page};
use crate::state::{MAX_URL, Request, SecretFilter};

const MAX_HEADER: usize = 500;
const CREDENTIAL_WORDS: [&str; 8] =
    ["cookie", "auth", "token", "secret", "api-key", "apikey", "session", "password"];
const ABORTED: &str = "net::ERR_ABORTED";
pub(crate) const BODY_HIDDEN: &str = "[hidden, since the user typed a password on this page]";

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

pub(super) fn sent(page: &Page, session: &Session, event: RequestWillBeSent) {
    let request = event.request;
    if request.url.starts_with("data:") {
        return;
    }
    let secrets = page.secrets();
    let url = secrets.clip(&request.url, MAX_URL);
    page.change(|tab, clock| {
        if let Some(response) = &event.redirect_response
            && let Some(hop) = tab.network.change(&event.request_id, clock)
        {
            let headers = headers(&response.headers, &secrets);
            hop.record_response(response.status as u16, headers, event.timestamp);
            hop.finished = true;
        }
        let body = request.post_data.as_deref();
        let body = body.map(|body| if tab.holds_password { BODY_HIDDEN } else { body });
        tab.network.add(Request {
            loader: event.loader_id,
            request_headers: headers(&request.headers, &secrets),
            request_body: body.map(|body| secrets.clip(body, MAX_BODY)),
            sent_at: event.timestamp,
            ..Request::new(event.request_id, &request.method, url, &event.r#type, session, clock)
        });
    });
}

pub(super) fn answered(page: &Page, event: ResponseReceived) {
    let secrets = page.secrets();
    let headers = headers(&event.response.headers, &secrets);
    page.change(|tab, clock| {
        let Some(request) = tab.network.change(&event.request_id, clock) else { return };
        request.record_response(event.response.status as u16, headers, event.timestamp);
        if let Some(problem) = request.problem(&secrets) {
            tab.console.add_problem(problem, Vec::new());
        }
    });
}

pub(super) fn finished(page: &Page, session: &Session, event: LoadingFinished) {
    page.change(|tab, clock| {
        let Some(request) = tab.network.change(&event.request_id, clock) else { return };
        request.record_time(event.timestamp);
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
    let secrets = page.secrets();
    page.change(|tab, clock| {
        let was_cancelled = failure == ABORTED;
        if event.r#type == "Document" && !was_cancelled {
            tab.failure = failure.clone();
        }
        let Some(request) = tab.network.change(&event.request_id, clock) else { return };
        request.record_time(event.timestamp);
        request.finished = true;
        if was_cancelled || request.has_failed() {
            return;
        }
        request.entry.failure = Some(failure.clone());
        if let Some(problem) = request.problem(&secrets) {
            tab.console.add_problem(problem, Vec::new());
        }
    });
}

pub(super) fn headers(
    headers: &Map<String, Value>,
    secrets: &SecretFilter,
) -> Vec<(String, String)> {
    let shown = |(name, value): (&String, &Value)| {
        let name = name.to_lowercase();
        let is_credential = CREDENTIAL_WORDS.iter().any(|word| name.contains(word));
        let value = if is_credential { "[hidden]" } else { value.as_str().unwrap_or_default() };
        (name, secrets.clip(value, MAX_HEADER))
    };
    headers.iter().map(shown).collect()
}
