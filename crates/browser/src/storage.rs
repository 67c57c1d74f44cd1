//! Gives a card's context the person's local storage, an origin at a time, before its first page.
//!
//! Chromium opens an origin's storage only to a page of that origin. So a hidden one is opened on
//! each side, and its request is answered here with an empty document: no server sees it.

use std::collections::HashSet;

use parking_lot::Mutex;
use serde_json::{Value, json};
use url::Url;

use crate::cdp::{Fields, Session};
use crate::{Browser, Result};

const READ: &str = "Object.entries(localStorage)";

#[derive(Default)]
pub(crate) struct StorageCopier {
    hidden_pages: Mutex<HashSet<String>>,
}

impl StorageCopier {
    /// Tells whether the paused request was a hidden page's.
    pub fn answers(&self, root: &Session, request: &str, frame: &str) -> bool {
        let is_ours = self.hidden_pages.lock().contains(frame);
        if is_ours {
            let headers = json!([{ "name": "content-type", "value": "text/html" }]);
            let empty = json!({
                "requestId": request,
                "responseCode": 200,
                "responseHeaders": headers,
                "body": "",
            });
            root.send("Fetch.fulfillRequest", empty);
        }
        is_ours
    }

    /// For a page that `browser` is about to load.
    pub async fn copy_for(&self, browser: &Browser, url: &str) {
        let origin = Url::parse(url).ok().map(|url| url.origin()).filter(|it| it.is_tuple());
        let running = browser.store.read(|state| state.running.clone());
        let (Some(origin), Some(running), true) = (origin, running, browser.inherits()) else {
            return;
        };
        let origin = origin.ascii_serialization();
        let mut inherited = browser.inherited.lock().await;
        if inherited.insert(origin.clone())
            && let Err(error) = self.copy(&running.root, running.scope(), &origin).await
        {
            tracing::warn!(%error, "a card's browser starts without the person's local storage");
        }
    }

    async fn copy(&self, root: &Session, to: Value, origin: &str) -> Result<()> {
        let entries = self.evaluate(root, json!({}), origin, READ).await?;
        if entries.as_array().is_some_and(|entries| !entries.is_empty()) {
            let write = format!("for (const entry of {entries}) localStorage.setItem(...entry)");
            self.evaluate(root, to, origin, &write).await?;
        }
        Ok(())
    }

    async fn evaluate(
        &self,
        root: &Session,
        mut context: Value,
        origin: &str,
        expression: &str,
    ) -> Result<Value> {
        context["url"] = json!(crate::address::BLANK);
        (context["hidden"], context["background"]) = (json!(true), json!(true));
        let target = root.call("Target.createTarget", context).await?.text("targetId").to_owned();
        self.hidden_pages.lock().insert(target.clone());
        let evaluating = async {
            let attach = json!({ "targetId": target, "flatten": true });
            let page =
                root.sibling(root.call("Target.attachToTarget", attach).await?.text("sessionId"));
            // A service worker would load the app itself.
            page.send("Network.enable", json!({}));
            page.send("Network.setBypassServiceWorker", json!({ "bypass": true }));
            page.call("Page.navigate", json!({ "url": origin })).await?;
            page.call(
                "Runtime.evaluate",
                json!({ "expression": expression, "returnByValue": true }),
            )
            .await
        };
        let evaluated = evaluating.await;
        let closed = root.call("Target.closeTarget", json!({ "targetId": target })).await;
        self.hidden_pages.lock().remove(&target);
        closed.and(evaluated).map(|mut evaluated| evaluated["result"]["value"].take())
    }
}
