//! Requests, from being sent to their end. Credentials are hidden before anything is kept.

use porthole_protocol::NetworkEntry;
use serde_json::Value;
use tokio::time::Instant;

use crate::address;
use crate::cdp::{Event, Fields};
use crate::clip::clip;
use crate::page::{MAX_BODY, Page};
use crate::state::Request;

const MAX_URL: usize = 2000;
const MAX_HEADER: usize = 500;
const CREDENTIAL_WORDS: [&str; 8] =
    ["cookie", "auth", "token", "secret", "api-key", "apikey", "session", "password"];
const ABORTED: &str = "net::ERR_ABORTED";
const BODY_HIDDEN: &str = "[hidden, since the user typed a password on this page]";

pub(super) fn sent(page: &Page, Event { session, params, .. }: &Event) {
    let (key, described) = (params.text("requestId"), &params["request"]);
    if described.text("url").starts_with("data:") {
        return;
    }
    page.change(|tab, clock| {
        if let Some(response) = params.get("redirectResponse")
            && let Some(hop) = tab.network.change(key, clock)
        {
            record_response(hop, response, params);
            hop.finished = true;
        }
        let entry = NetworkEntry {
            id: 0,
            method: described.text("method").to_owned(),
            url: clip(described.text("url"), MAX_URL),
            kind: params.text("type").to_lowercase(),
            status: None,
            failure: None,
            duration_ms: None,
            bytes: 0,
        };
        let body = described["postData"].as_str();
        let body = body.map(|body| if tab.holds_password { BODY_HIDDEN } else { body });
        tab.network.add(Request {
            entry,
            key: key.to_owned(),
            loader: params.text("loaderId").to_owned(),
            session: session.clone(),
            request_headers: headers(described),
            request_body: body.map(|body| clip(body, MAX_BODY)),
            response_headers: Vec::new(),
            sent_at: params.number("timestamp"),
            answered_at: None,
            finished: false,
            created: clock,
            changed: clock,
        });
    });
}

pub(super) fn socket_created(page: &Page, params: &Value) {
    // The rules know a site by its http or https origin.
    let origin = address::origin(&params.text("url").replacen("ws", "http", 1));
    page.change(|tab, _| {
        tab.sockets.entry(origin).or_default();
    });
}

pub(super) fn answered(page: &Page, Event { params, .. }: &Event) {
    page.change(|tab, clock| {
        let Some(request) = tab.network.change(params.text("requestId"), clock) else { return };
        record_response(request, &params["response"], params);
        if let Some(problem) = request.problem() {
            tab.console.add_problem(problem, Vec::new());
        }
    });
}

pub(super) fn finished(page: &Page, Event { session, params, .. }: &Event) {
    page.change(|tab, clock| {
        let Some(request) = tab.network.change(params.text("requestId"), clock) else { return };
        record_time(request, params);
        request.finished = true;
        request.entry.bytes = params.number("encodedDataLength") as u64;
        // A frame's document ends in the frame's own process, which then has the body.
        request.session = session.clone();
    });
}

pub(super) fn failed(page: &Page, params: &Value) {
    let failure = match (params.text("errorText"), params.text("blockedReason")) {
        ("", reason) => format!("blocked ({reason})"),
        // The proxy is Porthole's own, and would send a reader looking for one that they lack.
        ("net::ERR_SOCKS_CONNECTION_FAILED", _) => "net::ERR_CONNECTION_FAILED".to_owned(),
        (error, _) => error.to_owned(),
    };
    page.change(|tab, clock| {
        let was_cancelled = failure == ABORTED;
        if params.text("type") == "Document" && !was_cancelled {
            tab.failure = failure.clone();
        }
        let Some(request) = tab.network.change(params.text("requestId"), clock) else { return };
        record_time(request, params);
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

fn record_response(request: &mut Request, response: &Value, params: &Value) {
    request.entry.status = Some(response.number("status") as u16);
    request.response_headers = headers(response);
    request.answered_at = Some(Instant::now());
    record_time(request, params);
}

fn record_time(request: &mut Request, params: &Value) {
    let seconds = params.number("timestamp") - request.sent_at;
    request.entry.duration_ms = Some((seconds * 1000.0).round() as u64);
}

fn headers(message: &Value) -> Vec<(String, String)> {
    let shown = |(name, value): (&String, &Value)| {
        let name = name.to_lowercase();
        let is_credential = CREDENTIAL_WORDS.iter().any(|word| name.contains(word));
        let value = if is_credential { "[hidden]" } else { value.as_str().unwrap_or_default() };
        (name, clip(value, MAX_HEADER))
    };
    message["headers"].as_object().into_iter().flatten().map(shown).collect()
}
