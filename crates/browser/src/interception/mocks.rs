//! Responses that the agent puts in the place of a server's.
//!
//! A mock answers only the `fetch` and XHR calls of the origin that it was made on, and only after
//! the rules have allowed them. A page may run what it is given, so a document that got a mock is
//! checked like one in which the agent has run a script.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use porthole_cdp::domains::fetch::{FulfillRequestParams, HeaderEntry};
use porthole_protocol::MockInfo;
use serde::de::IgnoredAny;
use tokio::time::sleep;

use super::{EvaluatedDocument, Initiator, PausedRequest};
use crate::address;
use crate::state::{Notice, State};

/// The header by which a tab's list of requests knows a mocked response.
pub(crate) const MOCK_HEADER: &str = "x-porthole-mock";

#[derive(Clone)]
pub(crate) struct MockRule {
    pub method: Option<String>,
    /// A part of a URL, in which `*` stands for any text.
    pub pattern: String,
    /// With no response the server answers, after the delay.
    pub response: Option<MockResponse>,
    pub delay: Duration,
}

#[derive(Clone)]
pub(crate) struct MockResponse {
    pub status: u16,
    pub body: String,
}

pub(crate) struct Mock {
    pub id: u64,
    pub rule: MockRule,
    pub uses: usize,
    /// The origin of the page that the mock was made on.
    pub origin: String,
    pub document: EvaluatedDocument,
}

impl MockRule {
    fn matches(&self, method: &str, url: &str) -> bool {
        let mut parts = self.pattern.split('*');
        let rest = parts.try_fold(url, |rest, part| Some(rest.split_once(part)?.1));
        rest.is_some() && self.method.as_ref().is_none_or(|own| own == method)
    }

    pub fn summary(&self) -> String {
        let method = self.method.as_ref().map(|it| format!("{it} ")).unwrap_or_default();
        let status = self.response.as_ref().map(|response| response.status.to_string());
        let delay = (!self.delay.is_zero()).then(|| format!("{} ms late", self.delay.as_millis()));
        let effects: Vec<String> = status.into_iter().chain(delay).collect();
        format!("{method}{} → {}", self.pattern, effects.join(", "))
    }
}

impl Mock {
    pub fn for_panel(&self) -> MockInfo {
        MockInfo { id: self.id, summary: format!("{}, on {}", self.rule.summary(), self.origin) }
    }
}

impl State {
    pub(crate) fn end_mock_for_user(&mut self, id: u64) {
        let Some(index) = self.mocks.iter().position(|mock| mock.id == id) else { return };
        let summary = self.mocks.remove(index).rule.summary();
        self.notify(Notice::plain(format!("The user ended the mock {summary}.")));
    }
}

/// Sends a request that the rules have allowed on to its server, unless a mock answers it.
pub(super) fn forward(initiator: &Initiator, paused: PausedRequest) {
    let store = &initiator.context.store;
    let may_be_mocked = paused.is_api_call && store.read(|state| !state.mocks.is_empty());
    let rule = may_be_mocked.then(|| store.update(|state| use_mock(state, initiator, &paused)));
    let Some(MockRule { response, delay, .. }) = rule.flatten() else { return paused.resume() };
    tokio::spawn(async move {
        if paused.preflight_method().is_none() {
            sleep(delay).await;
        }
        match response {
            Some(response) => fulfil(&paused, response),
            None => paused.resume(),
        }
    });
}

/// The newest mock that fits the request.
fn use_mock(state: &mut State, initiator: &Initiator, paused: &PausedRequest) -> Option<MockRule> {
    let sender = match &initiator.tab {
        Some(tab) => state.tab(tab)?.frames.get(&paused.request.frame)?.url(),
        None => paused.request.referrer.clone(),
    };
    let origin = address::origin(&sender);
    let method = paused.preflight_method().unwrap_or(&paused.method);
    let fits = |it: &&mut Mock| it.origin == origin && it.rule.matches(method, &paused.request.url);
    let mock = state.mocks.iter_mut().rfind(fits)?;
    mock.uses += usize::from(paused.preflight_method().is_none());
    if mock.rule.response.is_some() {
        // A worker may hand the response to any tab of its origin.
        for tab in &mut state.tabs {
            if initiator.tab.as_ref() == Some(&tab.id) || address::origin(&tab.url()) == origin {
                tab.evaluated.get_or_insert_with(|| mock.document.clone());
            }
        }
    }
    Some(mock.rule.clone())
}

fn fulfil(paused: &PausedRequest, response: MockResponse) {
    let MockResponse { status, body } = match paused.preflight_method() {
        Some(_) => MockResponse { status: 204, body: String::new() },
        None => response,
    };
    let headers = [
        (MOCK_HEADER, Some("1")),
        ("content-type", Some(media_type(&body))),
        ("access-control-allow-credentials", Some("true")),
        ("access-control-allow-origin", paused.header("origin")),
        ("access-control-allow-methods", paused.preflight_method()),
        ("access-control-allow-headers", paused.header("access-control-request-headers")),
        ("access-control-max-age", Some("0")),
    ];
    let headers = headers.iter().filter_map(|(name, it)| Some(HeaderEntry::new(*name, (*it)?)));
    paused.root.send(FulfillRequestParams {
        response_headers: Some(headers.collect()),
        // Chromium refuses a status whose phrase it does not know.
        response_phrase: Some("Mocked".to_owned()),
        body: Some(BASE64_STANDARD.encode(&body).into()),
        ..FulfillRequestParams::new(paused.id.clone(), status)
    });
}

fn media_type(body: &str) -> &'static str {
    if serde_json::from_str::<IgnoredAny>(body).is_ok() {
        "application/json"
    } else if body.trim_start().starts_with('<') {
        "text/html; charset=utf-8"
    } else {
        "text/plain; charset=utf-8"
    }
}
