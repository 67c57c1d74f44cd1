//! Requests of a flow's replay, which its seal answers.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use porthole_cdp::domains::fetch::{FulfillRequestParams, HeaderEntry};
use porthole_cdp::domains::network::ErrorReason;

use super::requests::find_initiators;
use super::verdict::permitted;
use super::{Initiator, PausedRequest};
use crate::proof::{Answer, Asked, Seal};
use crate::{Browser, BrowserContext};

impl BrowserContext {
    pub(super) fn seal(&self) -> Option<Arc<Seal>> {
        self.store.flows.lock().seal.clone()
    }
}

impl PausedRequest {
    fn asked<'a>(&'a self, kind: &'a str, is_main_frame: bool) -> Asked<'a> {
        Asked {
            method: &self.method,
            url: &self.request.url,
            kind,
            body: &self.body,
            is_main_frame,
        }
    }
}

/// Hands the request to `usual`, unless it may be a replay's.
pub(super) fn hold(
    browser: &Browser,
    mut paused: PausedRequest,
    kind: String,
    usual: impl FnOnce(PausedRequest) + Send + 'static,
) {
    let known = paused.known_initiator(browser);
    let suspects = known.as_ref().map_or_else(|| browser.contexts(), |it| vec![it.context.clone()]);
    if suspects.iter().all(|context| context.seal().is_none()) {
        return usual(paused);
    }
    let browser = browser.clone();
    tokio::spawn(async move {
        let initiators = match known {
            Some(initiator) => vec![initiator],
            None => find_initiators(&browser, &mut paused).await,
        };
        match &initiators[..] {
            [initiator] => match initiator.context.seal() {
                Some(seal) => answer(&seal, initiator, paused, &kind).await,
                None => usual(paused),
            },
            _ if paused.asked(&kind, false).is_read() => usual(paused),
            // Nothing tells whose it is, as with a beacon from a page that has gone.
            _ => paused.fail(ErrorReason::Aborted),
        }
    });
}

async fn answer(seal: &Seal, initiator: &Initiator, paused: PausedRequest, kind: &str) {
    if paused.preflight_method().is_some() {
        return fulfil(&paused, 204, &[], &[]);
    }
    let is_main = initiator.tab.as_ref().is_some_and(|it| it.as_str() == paused.request.frame);
    match seal.answer(&paused.asked(kind, is_main)) {
        Answer::Recorded(exchange) => {
            let body = exchange.body.get().map_or(&[][..], Vec::as_slice);
            fulfil(&paused, exchange.status, &exchange.headers, body);
        }
        Answer::Server if permitted(std::slice::from_ref(initiator), &paused.request).await => {
            paused.resume();
        }
        // Aborting leaves the page that was there, where another error would replace it.
        Answer::Server | Answer::Refusal => paused.fail(ErrorReason::Aborted),
    }
}

/// The page may be at another origin than it was recorded at, so CORS is answered anew.
fn fulfil(paused: &PausedRequest, status: u16, recorded: &[(String, String)], body: &[u8]) {
    let cors = [
        ("access-control-allow-credentials", Some("true")),
        ("access-control-allow-origin", paused.header("origin")),
        ("access-control-allow-methods", paused.preflight_method()),
        ("access-control-allow-headers", paused.header("access-control-request-headers")),
    ];
    let mut headers: Vec<_> =
        cors.iter().filter_map(|(name, it)| Some(HeaderEntry::new(*name, (*it)?))).collect();
    for (name, value) in
        recorded.iter().filter(|(name, _)| !name.starts_with("access-control-allow"))
    {
        let value = match value.split(';').next() {
            // Chromium handed the text over decoded.
            Some(kind) if name == "content-type" && is_text(kind) => {
                format!("{kind}; charset=utf-8")
            }
            _ => value.replace('\n', ", "),
        };
        headers.push(HeaderEntry::new(name, value));
    }
    paused.root.send(FulfillRequestParams {
        response_headers: Some(headers),
        response_phrase: Some("Recorded".to_owned()),
        body: Some(BASE64_STANDARD.encode(body).into()),
        ..FulfillRequestParams::new(paused.id.clone(), status)
    });
}

fn is_text(kind: &str) -> bool {
    kind.starts_with("text/") || kind.ends_with("javascript")
}
