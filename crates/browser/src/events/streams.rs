//! WebSockets and event streams, and the messages that they carry.

use porthole_cdp::Session;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::network::{BODY_HIDDEN, headers};
use crate::address;
use crate::page::Page;
use crate::state::{MAX_URL, Request};

const MAX_MESSAGE: usize = 1000;
const TEXT_OPCODE: f64 = 1.0;

/// The events about one stream. Each has only some of these fields.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct StreamEvent {
    request_id: String,
    timestamp: f64,
    url: String,
    request: Payload,
    response: Payload,
    error_message: String,
    event_name: String,
    data: String,
}

/// A side of the handshake, or a WebSocket's frame.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Payload {
    status: f64,
    headers: Map<String, Value>,
    opcode: f64,
    payload_data: String,
}

pub(super) fn socket_created(page: &Page, session: &Session, event: StreamEvent) {
    // The rules know a site by its http or https origin.
    let origin = address::origin(&event.url.replacen("ws", "http", 1));
    let url = page.secrets().clip(&event.url, MAX_URL);
    page.change(|tab, clock| {
        tab.sockets.entry(origin).or_default();
        let request = Request::new(event.request_id, "GET", url, "websocket", session, clock);
        tab.network.add(Request { loader: tab.loader.clone(), ..request });
    });
}

pub(super) fn handshake_sent(page: &Page, event: StreamEvent) {
    let headers = headers(&event.request.headers, &page.secrets());
    change(page, &event, |socket| {
        socket.sent_at = event.timestamp;
        socket.request_headers = headers;
    });
}

pub(super) fn handshake_answered(page: &Page, event: StreamEvent) {
    let headers = headers(&event.response.headers, &page.secrets());
    change(page, &event, |socket| {
        socket.record_response(event.response.status as u16, headers, event.timestamp);
    });
}

pub(super) fn frame_sent(page: &Page, event: StreamEvent) {
    let holds_password = page.read(|tab| tab.holds_password).unwrap_or(true);
    let text = if holds_password { BODY_HIDDEN.to_owned() } else { frame_text(&event.response) };
    add_message(page, &event, "sent", &text);
}

pub(super) fn frame_received(page: &Page, event: StreamEvent) {
    add_message(page, &event, "received", &frame_text(&event.response));
}

pub(super) fn event_received(page: &Page, event: StreamEvent) {
    add_message(page, &event, &event.event_name, &event.data);
}

/// The console reports this failure too, so it is not counted as a second problem.
pub(super) fn socket_failed(page: &Page, event: StreamEvent) {
    let failure = page.secrets().clip(&event.error_message, MAX_MESSAGE);
    change(page, &event, |socket| socket.entry.failure = Some(failure));
}

pub(super) fn socket_closed(page: &Page, event: StreamEvent) {
    change(page, &event, |socket| {
        socket.finished = true;
        socket.entry.duration_ms.get_or_insert(0);
        socket.messages.add("(closed)".to_owned());
    });
}

fn frame_text(frame: &Payload) -> String {
    if frame.opcode == TEXT_OPCODE {
        return frame.payload_data.clone();
    }
    let bytes = frame.payload_data.trim_end_matches('=').len() * 3 / 4;
    format!("({bytes} bytes of binary data)")
}

fn add_message(page: &Page, event: &StreamEvent, kind: &str, text: &str) {
    let line = page.secrets().clip(&format!("{kind}: {text}"), MAX_MESSAGE);
    change(page, event, |stream| {
        stream.entry.bytes += text.len() as u64;
        stream.messages.add(line);
    });
}

fn change(page: &Page, event: &StreamEvent, apply: impl FnOnce(&mut Request)) {
    page.take(|tab, clock| tab.network.change(&event.request_id, clock).map(apply));
}
