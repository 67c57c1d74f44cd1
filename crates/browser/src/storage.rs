//! Gives a card's context the user's local storage, an origin at a time, before its first page.
//!
//! Chromium opens an origin's storage only to a page of that origin. So a hidden one is opened on
//! each side, and its request is answered here with an empty document: no server sees it.

use std::collections::HashSet;

use parking_lot::Mutex;
use porthole_cdp::domains::browser::BrowserContextId;
use porthole_cdp::domains::fetch::{FulfillRequestParams, HeaderEntry, RequestId};
use porthole_cdp::domains::network::{self, SetBypassServiceWorkerParams};
use porthole_cdp::domains::page::NavigateParams;
use porthole_cdp::domains::runtime::EvaluateParams;
use porthole_cdp::domains::target::{AttachToTargetParams, CloseTargetParams, CreateTargetParams};
use porthole_cdp::{Evaluation, Session};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use url::Url;

use crate::address::BLANK;
use crate::page::CreatedTarget;
use crate::{BrowserContext, Result};

const READ: &str = "Object.entries(localStorage)";

#[derive(Default)]
pub(crate) struct StorageCopier {
    hidden_pages: Mutex<HashSet<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct AttachedTarget {
    session_id: String,
}

impl StorageCopier {
    /// Fulfils a paused request if it is a hidden page's, and tells whether it was.
    pub fn answers(&self, root: &Session, request: &RequestId, frame: &str) -> bool {
        let is_ours = self.hidden_pages.lock().contains(frame);
        if is_ours {
            root.send(FulfillRequestParams {
                response_headers: Some(vec![HeaderEntry::new("content-type", "text/html")]),
                body: Some(String::new().into()),
                ..FulfillRequestParams::new(request.clone(), 200)
            });
        }
        is_ours
    }

    /// Copies the storage of a page that `context` is about to load.
    pub async fn copy_for(&self, context: &BrowserContext, url: &str) {
        let origin = Url::parse(url).ok().map(|url| url.origin()).filter(|it| it.is_tuple());
        let running = context.store.read(|state| state.running.clone());
        let (Some(origin), Some(running), true) = (origin, running, context.inherits()) else {
            return;
        };
        let origin = origin.ascii_serialization();
        let mut inherited = context.inherited.lock().await;
        if inherited.insert(origin.clone())
            && let Err(error) = self.copy(&running.root, running.context, &origin).await
        {
            tracing::warn!(%error, "a card's browser starts without the user's local storage");
        }
    }

    async fn copy(&self, root: &Session, to: Option<BrowserContextId>, origin: &str) -> Result<()> {
        let entries: Vec<(String, String)> = self.evaluate(root, None, origin, READ).await?;
        if entries.is_empty() {
            return Ok(());
        }
        self.replace(root, to, origin, &entries).await
    }

    /// Makes these entries all of an origin's local storage in a context.
    pub async fn replace(
        &self,
        root: &Session,
        context: Option<BrowserContextId>,
        origin: &str,
        entries: &[(String, String)],
    ) -> Result<()> {
        let write = format!(
            "localStorage.clear(); for (const entry of {}) localStorage.setItem(...entry)",
            json!(entries)
        );
        self.evaluate(root, context, origin, &write).await
    }

    async fn evaluate<T: DeserializeOwned>(
        &self,
        root: &Session,
        context: Option<BrowserContextId>,
        origin: &str,
        expression: &str,
    ) -> Result<T> {
        let command = CreateTargetParams {
            browser_context_id: context,
            hidden: Some(true),
            background: Some(true),
            ..CreateTargetParams::new(BLANK)
        };
        let CreatedTarget { target_id } = root.call(command).await?;
        self.hidden_pages.lock().insert(target_id.clone());
        let evaluated = evaluate_in(root, &target_id, origin, expression).await;
        let closed = root.execute(CloseTargetParams::new(target_id.clone())).await;
        self.hidden_pages.lock().remove(&target_id);
        closed?;
        Ok(evaluated?.into_result()?.into_value()?)
    }
}

async fn evaluate_in(
    root: &Session,
    target: &str,
    origin: &str,
    expression: &str,
) -> Result<Evaluation> {
    let command = AttachToTargetParams { target_id: target.to_owned().into(), flatten: Some(true) };
    let page = root.sibling(&root.call::<AttachedTarget>(command).await?.session_id);
    // A service worker would load the app itself.
    page.send(network::EnableParams::default());
    page.send(SetBypassServiceWorkerParams::new(true));
    page.execute(NavigateParams::new(origin)).await?;
    let command = EvaluateParams { return_by_value: Some(true), ..EvaluateParams::new(expression) };
    Ok(page.call(command).await?)
}
