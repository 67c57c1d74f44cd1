//! Judges the requests of a page in which the agent has run a script.
//!
//! A script can send later what it prepared, so this lasts as long as the document. The origins that
//! the page had used by itself stay open.

use serde_json::{Value, json};

use crate::cdp::{Fields, Session};
use crate::clip::clip;
use crate::page::Page;
use crate::state::Notice;
use crate::{Browser, Result, address};

impl Page {
    pub(crate) async fn hold_requests(&self) -> Result<()> {
        if self.read(|tab| tab.origins_before_script.is_some())? {
            return Ok(());
        }
        self.change(|tab, _| {
            let used = tab.network.requests().map(|request| address::origin(&request.entry.url));
            tab.origins_before_script = Some(used.collect());
        });
        self.session().call("Fetch.enable", json!({})).await.map(drop)
    }

    /// For a new document. Switching off would let go of a request that is being judged.
    pub(crate) fn release_requests(&self, browser: &Browser) {
        let was_held = self.take(|tab, _| tab.origins_before_script.take()).is_some();
        if was_held && browser.store.read(|state| state.judging == 0) {
            self.session().send("Fetch.disable", json!({}));
        }
    }
}

pub(crate) fn on_request_paused(browser: &Browser, page: &Page, session: &Session, params: &Value) {
    let (id, url) = (params.text("requestId"), params["request"].text("url").to_owned());
    // A document is judged like any navigation.
    let is_document = params.text("resourceType") == "Document";
    let judge = page.read(|tab| {
        let is_new = !tab.origins_before_script.as_ref()?.contains(&address::origin(&url));
        tab.judge.clone().filter(|_| is_new && !is_document)
    });
    let request = json!({ "requestId": id });
    let Ok(Some(judge)) = judge else {
        return session.send("Fetch.continueRequest", request);
    };
    let (browser, session) = (browser.clone(), session.clone());
    browser.store.update(|state| state.judging += 1);
    tokio::spawn(async move {
        match judge.permit(&url).await {
            Ok(()) => session.send("Fetch.continueRequest", request),
            Err(refusal) => {
                let text = format!("A request to {} was blocked. {refusal}", clip(&url, 200));
                browser.store.update(|state| state.notify(Notice::plain(&text)));
                let blocked =
                    json!({ "requestId": request["requestId"], "errorReason": "BlockedByClient" });
                session.send("Fetch.failRequest", blocked);
            }
        }
        browser.store.update(|state| state.judging -= 1);
    });
}
