//! Requests for the document of a tab or a frame, and each of their redirects.
//!
//! A tab has a guard from the agent's action on it until the user's next input, so what a script
//! begins later is checked too.

use std::time::{Duration, SystemTime};

use porthole_cdp::domains::network::ErrorReason;
use porthole_protocol::{ConsoleEntry, ConsoleLevel, TabId};
use porthole_text::clip;

use super::{Initiator, PausedRequest};
use crate::page::close_target;
use crate::state::{Notice, Phase, State};
use crate::{Browser, BrowserContext, address};

/// A navigation that begins this soon after the user's click or key is theirs.
const USER_GESTURE_TIME: Duration = Duration::from_secs(3);

pub(super) fn hold(context: &BrowserContext, paused: PausedRequest) {
    let page = TabId::new(&paused.request.frame);
    let is_users = context.store.update(|state| {
        let had_input = state.real_window
            || state.last_input.is_some_and(|at| at.elapsed() < USER_GESTURE_TIME);
        let Some(tab) = state.tab_mut(&page) else { return false };
        tab.phase = Phase::Fetching;
        tab.is_user_initiated = tab.guard.is_none() && (tab.is_user_initiated || had_input);
        tab.is_user_initiated
    });
    let context = context.clone();
    tokio::spawn(async move {
        if !is_users && !is_permitted(&context.browser, &paused).await {
            // Aborting leaves the page that was there, where another error would replace it.
            return paused.fail(ErrorReason::Aborted);
        }
        if context.store.read(|state| state.tab(&page).is_some()) {
            context.browser.storage.copy_for(&context, &paused.request.url).await;
        }
        paused.resume();
    });
}

async fn is_permitted(browser: &Browser, paused: &PausedRequest) -> bool {
    let initiators = paused.await_initiator(browser).await.map(|initiator| vec![initiator]);
    for initiator in initiators.unwrap_or_else(|| Initiator::in_every_context(browser)) {
        let store = &initiator.context.store;
        // A navigation that may be the agent's doing is checked.
        let id = initiator.tab.clone().or_else(|| store.read(|state| state.active.clone()));
        let Some(id) = id else { continue };
        let verdict = match store.read(|state| state.tab(&id)?.guard.clone()) {
            Some(guard) => {
                store.update(|state| state.pending_checks += 1);
                let verdict = guard.permit(&paused.request.url).await.map_err(|it| it.to_string());
                store.update(|state| {
                    state.pending_checks -= 1;
                    notify_agent(state, &id, paused, &verdict);
                });
                verdict
            }
            None => initiator.permit(&paused.request).await.inspect_err(|refusal| {
                store.update(|state| notify_user(state, &id, paused, refusal));
            }),
        };
        if verdict.is_err() {
            return false;
        }
    }
    true
}

fn describe_refusal(id: &TabId, paused: &PausedRequest, refusal: &str) -> String {
    let what =
        if id.as_str() == paused.request.frame { "The navigation to" } else { "A frame from" };
    format!("{what} {} was blocked. {refusal}", clip(&paused.request.url, 200))
}

fn notify_agent(
    state: &mut State,
    id: &TabId,
    paused: &PausedRequest,
    verdict: &Result<(), String>,
) {
    let is_page = id.as_str() == paused.request.frame;
    if let Err(refusal) = verdict {
        state.notify(Notice { text: describe_refusal(id, paused, refusal), failed: is_page });
    }
    let Some(tab) = state.tab_mut(id) else { return };
    if !is_page {
        tab.frame_verdicts.insert(address::origin(&paused.request.url), verdict.is_ok());
    } else if verdict.is_err() && tab.is_empty_popup() {
        paused.root.send(close_target(id));
        state.remove_tab(id);
    }
}

fn notify_user(state: &mut State, id: &TabId, paused: &PausedRequest, refusal: &str) {
    let entry = ConsoleEntry {
        id: state.clock,
        level: ConsoleLevel::Warning,
        text: describe_refusal(id, paused, refusal),
        count: 1,
        stack: Vec::new(),
        source: None,
        at: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64,
    };
    let clock = state.clock;
    if let Some(tab) = state.tab_mut(id) {
        tab.console.add(entry, clock);
    }
}
