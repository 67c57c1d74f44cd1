//! Requests for the document of a tab or a frame, and each of their redirects.
//!
//! A tab has a judge from the agent's action on it until the person's next input, so what a script
//! begins later is judged too.

use std::time::{Duration, SystemTime};

use porthole_protocol::{ConsoleEntry, ConsoleLevel, TabId};
use serde_json::json;

use super::{Paused, Sender};
use crate::clip::clip;
use crate::state::{Notice, Phase, State};
use crate::{Browser, address};

/// A navigation that begins this soon after the person's click or key is theirs.
const REACTION: Duration = Duration::from_secs(3);

pub(super) fn hold(browser: &Browser, paused: Paused) {
    let page = TabId::new(&paused.request.frame);
    let is_persons = browser.store.update(|state| {
        let had_input =
            state.real_window || state.last_input.is_some_and(|at| at.elapsed() < REACTION);
        let Some(tab) = state.tab_mut(&page) else { return false };
        tab.phase = Phase::Fetching;
        tab.is_led_by_person = tab.judge.is_none() && (tab.is_led_by_person || had_input);
        tab.is_led_by_person
    });
    let browser = browser.clone();
    tokio::spawn(async move {
        if !is_persons && !is_permitted(&browser, &paused).await {
            // Aborting leaves the page that was there, where another error would replace it.
            return paused.fail("Aborted");
        }
        if browser.store.read(|state| state.tab(&page).is_some()) {
            browser.host.storage.copy_for(&browser, &paused.request.url).await;
        }
        paused.resume();
    });
}

async fn is_permitted(browser: &Browser, paused: &Paused) -> bool {
    let senders = paused.await_sender(browser).await.map(|sender| vec![sender]);
    for sender in senders.unwrap_or_else(|| Sender::anyone(browser)) {
        let store = &sender.browser.store;
        // If it may be the agent's doing, it is judged.
        let id = sender.tab.clone().or_else(|| store.read(|state| state.active.clone()));
        let Some(id) = id else { continue };
        let verdict = match store.read(|state| state.tab(&id)?.judge.clone()) {
            Some(judge) => {
                store.update(|state| state.judging += 1);
                let verdict = judge.permit(&paused.request.url).await.map_err(|it| it.to_string());
                store.update(|state| {
                    state.judging -= 1;
                    tell_agent(state, &id, paused, &verdict);
                });
                verdict
            }
            None => sender.permit(&paused.request).await.inspect_err(|refusal| {
                store.update(|state| tell_person(state, &id, paused, refusal));
            }),
        };
        if verdict.is_err() {
            return false;
        }
    }
    true
}

fn describe_refusal(id: &TabId, paused: &Paused, refusal: &str) -> String {
    let what =
        if id.as_str() == paused.request.frame { "The navigation to" } else { "A frame from" };
    format!("{what} {} was blocked. {refusal}", clip(&paused.request.url, 200))
}

fn tell_agent(state: &mut State, id: &TabId, paused: &Paused, verdict: &Result<(), String>) {
    let is_page = id.as_str() == paused.request.frame;
    if let Err(refusal) = verdict {
        state.notify(Notice { text: describe_refusal(id, paused, refusal), failed: is_page });
    }
    let Some(tab) = state.tab_mut(id) else { return };
    if !is_page {
        tab.frame_verdicts.insert(address::origin(&paused.request.url), verdict.is_ok());
    } else if verdict.is_err() && tab.is_empty_popup() {
        paused.root.send("Target.closeTarget", json!({ "targetId": id }));
        state.remove_tab(id);
    }
}

fn tell_person(state: &mut State, id: &TabId, paused: &Paused, refusal: &str) {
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
