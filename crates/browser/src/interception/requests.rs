//! Requests for subresources: all but documents and WebSockets.

use porthole_cdp::domains::network::ErrorReason;
use porthole_cdp::domains::target::GetTargetInfoParams;

use super::verdict::{Verdict, permitted};
use super::{Initiator, PausedRequest, mocks};
use crate::Browser;
use crate::events::TargetDescription;
use crate::state::State;

pub(super) fn hold(browser: &Browser, mut paused: PausedRequest) {
    // Nearly all requests go on at once, and so keep their order.
    let known = paused.known_initiator(browser);
    if let Some(initiator) = &known
        && matches!(initiator.verdict(&paused.request), Verdict::Allow)
    {
        return mocks::forward(initiator, paused);
    }
    let browser = browser.clone();
    tokio::spawn(async move {
        let initiators = match known {
            Some(initiator) => vec![initiator],
            None => find_initiators(&browser, &mut paused).await,
        };
        if !permitted(&initiators, &paused.request).await {
            return paused.fail(ErrorReason::BlockedByClient);
        }
        // A request whose initiator is unknown may be a replay's, and so gets no mock.
        match &initiators[..] {
            [initiator] => mocks::forward(initiator, paused),
            _ => paused.resume(),
        }
    });
}

pub(super) async fn find_initiators(
    browser: &Browser,
    paused: &mut PausedRequest,
) -> Vec<Initiator> {
    let command = GetTargetInfoParams { target_id: Some(paused.request.frame.clone().into()) };
    let described: TargetDescription = paused.root.call(command).await.unwrap_or_default();
    let target = described.target_info;
    if !target.r#type.ends_with("worker") {
        let initiator = paused.await_initiator(browser).await;
        return initiator
            .map_or_else(|| Initiator::in_every_context(browser), |initiator| vec![initiator]);
    }
    paused.request.referrer = target.url;
    let is_its_context = |state: &State| state.is_context(&target.browser_context_id);
    vec![Initiator { context: browser.context_where(is_its_context), tab: None }]
}
