//! All requests but those for documents and WebSockets.

use serde_json::json;

use super::verdict::{Verdict, permitted};
use super::{Paused, Sender};
use crate::Browser;
use crate::cdp::Fields;

pub(super) fn hold(browser: &Browser, mut paused: Paused) {
    // Nearly all go on at once, and so keep their order.
    let known = paused.known_sender(browser);
    if known.as_ref().is_some_and(|it| matches!(it.verdict(&paused.request), Verdict::Allow)) {
        return paused.resume();
    }
    let browser = browser.clone();
    tokio::spawn(async move {
        let senders = match known {
            Some(sender) => vec![sender],
            None => find_senders(&browser, &mut paused).await,
        };
        if permitted(&senders, &paused.request).await {
            paused.resume();
        } else {
            paused.fail("BlockedByClient");
        }
    });
}

async fn find_senders(browser: &Browser, paused: &mut Paused) -> Vec<Sender> {
    let target =
        paused.root.call("Target.getTargetInfo", json!({ "targetId": paused.request.frame })).await;
    let target = target.unwrap_or_default()["targetInfo"].clone();
    if !target.text("type").ends_with("worker") {
        let sender = paused.await_sender(browser).await;
        return sender.map_or_else(|| Sender::anyone(browser), |sender| vec![sender]);
    }
    target.text("url").clone_into(&mut paused.request.referrer);
    let context = browser.context_where(|state| state.is_context(target.text("browserContextId")));
    vec![Sender { browser: context.unwrap_or_else(|| browser.shared()), tab: None }]
}
